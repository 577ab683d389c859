"""The arm: its chain, the learning automata, the target estimate, and pick and place."""
