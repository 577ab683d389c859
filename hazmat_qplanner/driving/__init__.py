"""From a path, a pose and a scan to a velocity that leaves the liquid calm."""
