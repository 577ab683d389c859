"""From scan after scan to a view that does not lose an obstacle as soon as the lidar does."""

import math

import numpy as np

from hazmat_qplanner.driving.view import View, complex_points
from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.scan import SURFACE_GAP, Scan

_MEMORY = 1.0  # s for which a scan counts as recent
_FEWEST_BEAMS = 3  # that show an intruder, and not the flickering edge of the robot's own parts


class Lookout:
    """Adds to a scan's returns what only the scans before it can tell.

    A return outlasts a dropout of its beam for a moment. And a small thing within the robot's
    radius, which one scan takes for the arm or the load, is an obstacle if it came from outside.
    """

    def __init__(self, robot_radius: float) -> None:
        self._radius = robot_radius
        self.forget()

    def forget(self) -> None:
        """Take what the next scan shows within the radius for the robot itself."""
        self._points, self._stamps = np.empty((0, 2)), np.empty(0)  # in the odometry frame
        self._own = np.empty((0, 2))  # in the base frame
        self._last: tuple[float, Scan] | None = None
        self._base = Pose()

    def see(self, stamp: float, scan: Scan, base: Pose) -> View:
        """The view in the base frame, from a scan taken at the odometry pose ``base``."""
        if base.distance(self._base) > self._radius:
            self.forget()
        outer, earlier = scan.without_robot(self._radius), base.inverse().apply(self._points)
        inner = scan.ends()[np.isfinite(scan.ranges) & np.isnan(outer.ranges)]
        gaps = abs(complex_points(inner)[:, None] - complex_points(self._own))
        unfamiliar = inner[gaps.min(axis=1, initial=math.inf) > SURFACE_GAP]
        fresh = outer.smoothed_hits()
        if (np.hypot(*earlier.T) < self._radius).any() or self._just_came(unfamiliar, stamp):
            fresh = np.vstack([fresh, unfamiliar])
        else:
            self._own = np.vstack([self._own, unfamiliar])

        kept = _unanswered(outer, earlier) & (abs(stamp - self._stamps) < _MEMORY)
        hits = np.vstack([fresh, earlier[kept]])
        self._points = base.apply(hits)
        self._stamps = np.append(np.full(len(fresh), stamp), self._stamps[kept])
        self._last, self._base = (stamp, outer), base
        return View.of(outer, hits, self._radius)

    def _just_came(self, points: Floats, stamp: float) -> bool:
        """Whether a recent scan saw through the place of these returns."""
        if self._last is None or abs(stamp - self._last[0]) >= _MEMORY:
            return False
        return bool((~_unanswered(self._last[1], points)).sum() >= _FEWEST_BEAMS)


def _unanswered(scan: Scan, points: Floats) -> np.ndarray:
    """For which points one of the two nearest beams tells nothing."""
    bearings = np.angle(complex_points(points - scan.sensor))
    return np.interp(bearings, scan.angles, np.isnan(scan.ranges), period=math.tau) > 0
