"""Lane graphs: their files, the best route on one, and keeping a robot to the lanes."""
