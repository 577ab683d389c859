"""From the detector's stream to observations of the grasp point, each counted once."""

from dataclasses import dataclass, field

import numpy as np

from hazmat_qplanner.geometry import Floats

_EXACT_AFTER = 1.5  # s


@dataclass(frozen=True)
class Sighting:
    """The marker's 4 x 4 ``pose`` in some frame, which ``frame`` places on the base.

    ``stamp`` is when it was seen, s, or 0 if the detector does not say.
    """

    stamp: float
    pose: Floats
    frame: Floats = field(default_factory=lambda: np.eye(4))

    def grasp_point(self, offset: tuple[float, ...]) -> Floats:
        """The point at ``offset`` from the marker, in the base frame."""
        return (self.frame @ self.pose @ (*offset, 1.0))[:3]


class RepeatFilter:
    """Drops a sighting with a known stamp, or with the very position of the one before.

    The second kind comes from a relay that re-stamps a slow or frozen detector. But a detector
    that has only ever shown one position, or two, has no noise, and then its repeats do count.
    """

    def __init__(self) -> None:
        self._stamps: set[float] = set()
        self._position: list[float] = []
        self._changes = 0
        self._changed_at = 0.0

    def is_new(self, now: float, sighting: Sighting) -> bool:
        """Whether the sighting adds to what is known."""
        if sighting.stamp and sighting.stamp in self._stamps:
            return False
        self._stamps.add(sighting.stamp)
        position = sighting.pose[:3, 3].tolist()
        if position != self._position:
            self._position, self._changed_at = position, now
            self._changes += 1
            return True
        if self._changes > 2 or now - self._changed_at < _EXACT_AFTER:
            return False
        self._changes = 1
        return True
