"""A planned route."""

from dataclasses import dataclass

import numpy as np

from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.learning.grid import Training

POSE_SPACING = 0.0999  # m; path checkers test poses, not the lines between them


@dataclass(slots=True)
class Route:
    """Straight legs in the map frame."""

    waypoints: Floats  # (n, 2): the start, each corner, the goal
    training: Training
    table: str = 'trained'  # or 'loaded', if it was read from a finished table
    goal_yaw: float | None = None
    goal_offset: float = 0.0  # m by which the goal was moved to where the robot fits

    @property
    def length(self) -> float:
        """Metres."""
        return float(np.hypot(*np.diff(self.waypoints, axis=0).T).sum())

    @property
    def turns(self) -> int:
        """The corners between the start and the goal."""
        return len(self.waypoints) - 2

    def poses(self) -> Floats:
        """Dense poses (n, 3). Each faces along its leg, and the last has the goal's yaw."""
        legs = np.diff(self.waypoints, axis=0)
        counts = np.ceil(np.hypot(*legs.T) / POSE_SPACING).astype(np.intp)
        leg = np.repeat(np.arange(len(legs)), counts)
        share = (np.arange(len(leg)) - (np.cumsum(counts) - counts)[leg]) / counts[leg]
        yaws = np.arctan2(legs[:, 1], legs[:, 0])
        poses = np.empty((len(leg) + 1, 3))
        poses[:-1, :2] = self.waypoints[leg] + share[:, None] * legs[leg]
        poses[:-1, 2] = yaws[leg]
        poses[-1] = *self.waypoints[-1], yaws[-1] if self.goal_yaw is None else self.goal_yaw
        return poses
