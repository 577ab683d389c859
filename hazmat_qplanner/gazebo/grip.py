"""When the gripper has the container. Gazebo would attach it at any distance."""

import math
from collections.abc import Mapping

from hazmat_qplanner.arm.urdf import load_chain
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.simulation.arm import FINGER, FINGER_OFFSET
from hazmat_qplanner.simulation.plant import load_plant

_REACH = 0.015  # m from the tip to the centre of a container that the fingers can take
_SLACK = 0.002  # m between a finger and the container that still is a grip


class Grip:
    """Keep ``container``, its true centre in the base frame, up to date."""

    def __init__(self) -> None:
        self.container: Floats | None = None
        self.held = False
        self.finger_stop = -math.inf  # the position at which closing fingers meet it, m
        self._chain = load_chain()
        self._contact = load_plant().goods.radius - FINGER_OFFSET

    def update(self, positions: Mapping[str, float]) -> None:
        """Follow the measured joints."""
        if positions[FINGER] <= self._contact + _SLACK:
            self.held = self.finger_stop == self._contact
        elif self.container is not None:
            tip = self._chain.tip([positions[name] for name in self._chain.names])
            between = math.dist(tip, self.container) <= _REACH
            self.held, self.finger_stop = False, self._contact if between else -math.inf
