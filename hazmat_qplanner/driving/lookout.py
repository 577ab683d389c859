"""From scan after scan to a view that does not lose an obstacle as soon as the lidar does."""

import math

import numpy as np

from hazmat_qplanner.driving.view import View, complex_points
from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.scan import SURFACE_GAP, Scan

_MEMORY = 1.0  # s for which a scan counts as recent
_LEARNING = 0.5  # s after a break in the scans, in which the arm and the load may have changed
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
        """Take what the next scans show within the radius for the robot itself."""
        self._points, self._stamps = np.empty((0, 2)), np.empty(0)  # in the odometry frame
        self._own = np.empty((0, 2))  # in the base frame
        self._last: Scan | None = None
        self._base, self._stamp, self._watched = Pose(), -math.inf, 0.0

    def see(self, stamp: float, scan: Scan, base: Pose) -> View:
        """The view in the base frame, from a scan taken at the odometry pose ``base``."""
        if base.distance(self._base) > self._radius:
            self.forget()
        gap = abs(stamp - self._stamp)
        self._watched = self._watched + gap if gap < _MEMORY else 0.0
        outer, earlier = scan.without_robot(self._radius), base.inverse().apply(self._points)
        inner = scan.ends()[np.isfinite(scan.ranges) & np.isnan(outer.ranges)]
        gaps = abs(complex_points(inner)[:, None] - complex_points(self._own))
        unfamiliar = inner[gaps.min(axis=1, initial=math.inf) > SURFACE_GAP]
        fresh = outer.smoothed_hits()
        if (np.hypot(*earlier.T) < self._radius).any() or self._just_came(unfamiliar):
            fresh = np.vstack([fresh, unfamiliar])
        else:
            self._own = np.vstack([self._own, unfamiliar])

        kept = _unanswered(outer, earlier) & (abs(stamp - self._stamps) < _MEMORY)
        hits = np.vstack([fresh, earlier[kept]])
        self._points = base.apply(hits)
        self._stamps = np.append(np.full(len(fresh), stamp), self._stamps[kept])
        self._last, self._base, self._stamp = outer, base, stamp
        return View.of(outer, hits, self._radius)

    def _just_came(self, points: Floats) -> bool:
        """Whether the last scan saw through the place of these returns."""
        if self._last is None or self._watched < _LEARNING:
            return False
        return bool((~_unanswered(self._last, points)).sum() >= _FEWEST_BEAMS)


def _unanswered(scan: Scan, points: Floats) -> np.ndarray:
    """For which points one of the two nearest beams tells nothing."""
    bearings = np.angle(complex_points(points - scan.sensor))
    return np.interp(bearings, scan.angles, np.isnan(scan.ranges), period=math.tau) > 0
