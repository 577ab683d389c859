"""From a map, a start and a goal to a checked route."""
