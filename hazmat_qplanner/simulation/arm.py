"""The simulated arm and gripper: joints that follow trajectories, late and at a limited speed."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from hazmat_qplanner.arm.stow import StowConfig
from hazmat_qplanner.arm.urdf import load_chain
from hazmat_qplanner.errors import InputError
from hazmat_qplanner.geometry import Floats

FINGER = 'gripper_left_joint'
FINGER_OFFSET = 0.021  # m from the gripper's axis to a finger whose joint is at zero
_LAG = 0.04  # s, the time constant of a servo


class Setpoints:
    """Where named joints should be over time. Each follows the last trajectory that named it."""

    def __init__(self, positions: dict[str, float]) -> None:
        self._tracks = {name: (np.zeros(1), np.array([at])) for name, at in positions.items()}

    def at(self, time: float) -> dict[str, float]:
        """The positions at a time, linear between a trajectory's points."""
        return {name: float(np.interp(time, *track)) for name, track in self._tracks.items()}

    def follow(self, now: float, names: Sequence[str], times: ArrayLike, points: ArrayLike) -> None:
        """Pass through ``points`` (m, len(names)) at ``times`` after ``now``."""
        if unknown := [name for name in names if name not in self._tracks]:
            raise InputError(f'the joint {unknown[0]!r} is not one of {", ".join(self._tracks)}')
        try:
            after = np.array(times, dtype=float)
            positions = np.array(points, dtype=float).reshape(len(after), len(names))
        except ValueError:
            raise InputError('each point of a trajectory needs one position a joint') from None
        if not np.isfinite(positions).all() or (np.diff(after) <= 0).any():
            raise InputError('a trajectory needs finite positions and rising times')
        present = self.at(now)
        clock = now + np.append(0.0, np.maximum(after, 1e-6))
        for name, column in zip(names, positions.T, strict=True):
            self._tracks[name] = clock, np.append(present[name], column)


class SimulatedArm:
    """The shipped arm, which starts stowed. ``positions`` includes the finger's."""

    def __init__(self) -> None:
        self.chain = load_chain()
        finger = load_chain(base='link5', tip='gripper_left_link').joints[0]
        self._joints = (*self.chain.joints, finger)
        self.positions = dict(zip(self.chain.names, StowConfig().stow_pose, strict=True))
        self.positions[FINGER] = finger.upper
        self.setpoints = Setpoints(self.positions)
        self.tip = self._tip()

    def step(self, time: float, dt: float, between_fingers: float = 0.0) -> None:
        """Move for ``dt`` s up to ``time``. The fingers stall on a radius ``between_fingers``."""
        wanted, before = self.setpoints.at(time), dict(self.positions)
        wanted[FINGER] = max(wanted[FINGER], between_fingers - FINGER_OFFSET)
        for joint in self._joints:
            error = min(max(wanted[joint.name], joint.lower), joint.upper) - before[joint.name]
            move = error if abs(error) < 1e-5 else error * -math.expm1(-dt / _LAG)
            self.positions[joint.name] += min(max(move, -joint.speed * dt), joint.speed * dt)
        if self.positions != before:
            self.tip = self._tip()

    @property
    def opening(self) -> float:
        """The distance from the gripper's axis to each finger, m."""
        return FINGER_OFFSET + self.positions[FINGER]

    def _tip(self) -> Floats:
        """The tip's 4 x 4 pose on the base."""
        return self.chain.tip_pose([self.positions[name] for name in self.chain.names])
