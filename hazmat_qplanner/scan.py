"""One sweep of a planar lidar, with the sensors' many ways to say "nothing" made uniform."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from hazmat_qplanner.geometry import Floats, Pose

SURFACE_GAP = 0.04  # m: neighbouring returns closer than this lie on one surface


@dataclass(frozen=True)
class Scan:
    """Beams in the robot's base frame.

    A range is finite for a return, ``inf`` where the beam saw nothing up to ``range_max``, and
    NaN where it tells nothing at all.
    """

    sensor: tuple[float, float]
    angles: Floats
    ranges: Floats
    range_max: float

    @classmethod
    def clean(
        cls, sensor: Pose, angles: Floats, ranges: ArrayLike, range_min: float, range_max: float
    ) -> 'Scan':
        """From raw readings at ``angles`` in the frame of the lidar, which stands at ``sensor``."""
        raw = np.asarray(ranges, dtype=np.float64)
        cleaned = np.where((raw > 0) & (raw >= range_min), raw, np.nan)
        cleaned[raw >= range_max] = np.inf
        cleaned[raw == -np.inf] = range_min  # REP 117: an object too close to measure
        return cls((sensor.x, sensor.y), angles + sensor.yaw, cleaned, range_max)

    @property
    def blind(self) -> bool:
        """Whether no beam tells anything."""
        return bool(np.isnan(self.ranges).all())

    def ends(self) -> Floats:
        """Where each beam ends, (n, 2): at its return, at ``range_max``, or NaN."""
        reach = np.minimum(self.ranges, self.range_max)[:, None]
        return self.sensor + reach * np.column_stack([np.cos(self.angles), np.sin(self.angles)])

    def hits(self) -> Floats:
        """The returns, (m, 2)."""
        return self.ends()[np.isfinite(self.ranges)]

    def smoothed_hits(self) -> Floats:
        """The returns, with their noise averaged along each surface."""
        hits = self.hits()
        before, after = np.roll(hits, 1, axis=0), np.roll(hits, -1, axis=0)
        gaps = np.maximum(np.hypot(*(before - hits).T), np.hypot(*(after - hits).T))
        return np.where(gaps[:, None] < SURFACE_GAP, (before + hits + after) / 3, hits)

    def without_robot(self, robot_radius: float) -> 'Scan':
        """The scan with NaN for the returns from the robot's own arm and load.

        Those are the surfaces that lie within ``robot_radius``, but for noise. A wall or a box that
        cuts into that circle also reaches out of it, and so is kept whole.
        """
        hits = self.hits()
        outside = np.hypot(*hits.T) > robot_radius
        if outside.all():
            return self
        starts = np.hypot(*(hits - np.roll(hits, 1, axis=0)).T) > SURFACE_GAP
        surface = np.cumsum(starts) % max(starts.sum(), 1)  # the last one wraps round to the first
        # A return that is outside may be noise, unless its neighbours on the surface are too.
        outside &= (starts | np.roll(outside, 1)) & np.roll(starts | outside, -1)
        own = np.bincount(surface, weights=outside)[surface] == 0
        ranges = self.ranges.copy()
        ranges[np.flatnonzero(np.isfinite(ranges))[own]] = np.nan
        return replace(self, ranges=ranges)
