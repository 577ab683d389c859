"""A serial chain and its forward kinematics. Joint positions are radians, or metres if sliding."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hazmat_qplanner.geometry import Floats


@dataclass(frozen=True, eq=False)
class Joint:
    """A moving joint. ``origin`` is its 4 x 4 pose on the link that the joint before it moves."""

    name: str
    origin: Floats
    axis: Floats
    sliding: bool
    lower: float
    upper: float
    speed: float

    def motion(self, position: Floats) -> Floats:
        """The transforms (..., 4, 4) across the joint at the positions (...)."""
        twist = np.zeros((4, 4))
        amount = position[..., None, None]
        if self.sliding:
            twist[:3, 3] = self.axis
            return np.eye(4) + amount * twist
        x, y, z = self.axis
        twist[:3, :3] = (0, -z, y), (z, 0, -x), (-y, x, 0)
        return np.eye(4) + np.sin(amount) * twist + (1 - np.cos(amount)) * (twist @ twist)


class Chain:
    """The moving joints from the base to the tip. ``tool`` is the tip's pose on the last link."""

    def __init__(self, joints: Sequence[Joint], tool: Floats) -> None:
        self.joints, self.tool = tuple(joints), tool
        self.names = tuple(joint.name for joint in joints)
        self.lower = np.array([joint.lower for joint in joints])
        self.upper = np.array([joint.upper for joint in joints])
        self.speeds = np.array([joint.speed for joint in joints])
        self._span = np.nan_to_num([self.lower, self.upper], neginf=-np.pi, posinf=np.pi)

    def frames(self, positions: ArrayLike) -> Floats:
        """For positions (..., n), the poses (..., n + 1, 4, 4) of each link and then of the tip."""
        values = np.asarray(positions, dtype=float)
        pose, poses = np.eye(4), []
        for index, joint in enumerate(self.joints):
            pose = pose @ joint.origin @ joint.motion(values[..., index])
            poses.append(pose)
        return np.stack([*poses, pose @ self.tool], axis=-3)

    def tip_pose(self, positions: ArrayLike) -> Floats:
        """The tip's poses (..., 4, 4) in the base frame."""
        return self.frames(positions)[..., -1, :, :]

    def tip(self, positions: ArrayLike) -> Floats:
        """The tip's positions (..., 3) in the base frame."""
        return self.tip_pose(positions)[..., :3, 3]

    def random_positions(self, random: np.random.Generator) -> Floats:
        """Positions drawn evenly within the limits, or within one turn if a joint has none."""
        return random.uniform(*self._span)
