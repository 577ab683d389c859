"""The container, by ground truth, and a noisy detector for it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hazmat_qplanner.delivery.stations import Station
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.settings import Settings, setting

BASE_HEIGHT = 0.010  # m from the floor to base_link
_FINGERS = (0.02, 0.02, 0.03)  # m from the tip, along its axes, within which they can take hold
_SLACK = 0.001  # m between the fingers and the goods that still is a grip
_STAND_RADIUS, _SAFE_FALL = 0.05, 0.02  # m from a place within which the goods stay upright
_RANGE, _HALF_VIEW = 1.0, 0.6  # of the detector: m, rad


@dataclass(frozen=True)
class DetectorConfig(Settings):
    """The camera that finds the goods."""

    detection_noise: float = setting(
        0.005, 'standard deviation of a simulated detection on each axis, m', low=0, high=1
    )


class Detector:
    """Sees the goods when they are close and ahead."""

    def __init__(self, config: DetectorConfig, random: np.random.Generator) -> None:
        self._noise, self._random = config.detection_noise, random

    def detect(self, goods: Floats) -> Floats | None:
        """A detection of goods whose true position in the base frame is ``goods``, if in view."""
        x, y, _ = goods
        if math.hypot(x, y) > _RANGE or abs(math.atan2(y, x)) > _HALF_VIEW:
            return None
        return goods + self._random.normal(0.0, self._noise, 3)


class Load:
    """The container. It stands at ``station``, or else it is ``held`` or has been dropped.

    ``position`` is that of its centre in the map frame.
    """

    def __init__(self, radius: float, station: Station, stations: Sequence[Station]) -> None:
        self.position = np.array(station.place)
        self.station: Station | None = station
        self.held = False
        self.pick_error: float | None = None  # m from the tip to the centre, at the last grip
        self.place_error: float | None = None  # m from the place, when last set down
        self._radius, self._stations = radius, stations
        self._in_gripper: Floats | None = None  # its offset from the tip, if between the fingers

    @property
    def whereabouts(self) -> str:
        """'at <station>', 'held' or 'dropped'."""
        return f'at {self.station.name}' if self.station else 'held' if self.held else 'dropped'

    @property
    def between_fingers(self) -> float:
        """The radius on which closing fingers stall, m."""
        return 0.0 if self._in_gripper is None else self._radius

    def step(self, tip: Floats, opening: float) -> None:
        """Follow a gripper at the 4 x 4 pose ``tip`` whose fingers are ``opening`` off its axis."""
        rotation, origin = tip[:3, :3], tip[:3, 3]
        if opening > self._radius + _SLACK:
            if self.held:
                self._let_go()
            offset = (self.position - origin) @ rotation
            self._in_gripper = offset if (np.abs(offset) <= _FINGERS).all() else None
        elif self._in_gripper is not None:
            if not self.held:
                self.held, self.station = True, None
                self.pick_error = math.dist(self.position, origin)
                self._in_gripper[1] = 0.0  # the fingers centre it
            self.position = origin + rotation @ self._in_gripper

    def _let_go(self) -> None:
        nearest = min(self._stations, key=lambda station: math.dist(station.place, self.position))
        x, y, z = self.position - nearest.place
        self.held, self.place_error = False, math.hypot(x, y)
        if self.place_error <= _STAND_RADIUS and abs(z) <= _SAFE_FALL:
            self.station = nearest
        self.position[2] = nearest.place[2] if self.station else self._radius
