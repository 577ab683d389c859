"""One sweep of a planar lidar, with the sensors' many ways to say "nothing" made uniform."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hazmat_qplanner.geometry import Floats, Pose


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
