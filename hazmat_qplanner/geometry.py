"""Poses in the plane and rigid transforms in space. Metres and radians."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


def wrap(angle: float) -> float:
    """The same angle in [-pi, pi]."""
    return math.remainder(angle, math.tau)


class Pose(NamedTuple):
    """A pose in the plane, which is also the transform from its own frame to its parent's."""

    x: float = 0.0
    y: float = 0.0
    yaw: float = 0.0

    def compose(self, local: 'Pose') -> 'Pose':
        """``local``, given in this pose's frame, as seen from the parent frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return Pose(
            self.x + cos * local.x - sin * local.y,
            self.y + sin * local.x + cos * local.y,
            wrap(self.yaw + local.yaw),
        )

    def inverse(self) -> 'Pose':
        """The parent frame as seen from this pose."""
        return Pose(yaw=-self.yaw).compose(Pose(-self.x, -self.y))

    def apply(self, points: ArrayLike) -> Floats:
        """Points (..., 2) given in this pose's frame, as seen from the parent frame."""
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return np.asarray(points) @ np.array([[cos, sin], [-sin, cos]]) + (self.x, self.y)

    def distance(self, other: Sequence[float]) -> float:
        """The distance to another pose or point."""
        return math.hypot(other[0] - self.x, other[1] - self.y)

    def toward(self, other: 'Pose', fraction: float) -> 'Pose':
        """The pose that lies ``fraction`` of the way to ``other``."""
        return Pose(
            self.x + fraction * (other.x - self.x),
            self.y + fraction * (other.y - self.y),
            wrap(self.yaw + fraction * wrap(other.yaw - self.yaw)),
        )

    def matrix(self) -> Floats:
        """This pose as a 4 x 4 transform on the floor."""
        return rigid_transform((self.x, self.y, 0.0), yaw_quaternion(self.yaw))

    @classmethod
    def arc(cls, length: float, angle: float) -> 'Pose':
        """Where a short arc from the origin ends."""
        return cls(length * math.cos(angle / 2), length * math.sin(angle / 2), angle)

    @classmethod
    def of(cls, matrix: Floats) -> 'Pose':
        """A 4 x 4 transform as seen from above."""
        yaw = math.atan2(matrix[1, 0], matrix[0, 0])
        return cls(float(matrix[0, 3]), float(matrix[1, 3]), yaw)


def project(points: Floats, line: Floats) -> tuple[Floats, Floats]:
    """Each point's nearest point on each leg of a line, (n, legs, 2), and the distance to it."""
    legs = np.diff(line, axis=0)
    offsets = points[:, None] - line[:-1]
    share = (offsets * legs).sum(axis=2) / np.maximum((legs * legs).sum(axis=1), 1e-18)
    feet = line[:-1] + np.clip(share, 0, 1)[..., None] * legs
    return feet, np.linalg.norm(points[:, None] - feet, axis=2)


def distances_from(line: Floats, points: Floats) -> Floats:
    """The distance of each of (n, 2) points from an (m, 2) line."""
    return project(points, line)[1].min(axis=1)


def yaw_quaternion(yaw: float) -> tuple[float, float, float, float]:
    """The rotation about z as (x, y, z, w)."""
    return 0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)


def rigid_transform(translation: Sequence[float], quaternion: Sequence[float]) -> Floats:
    """A 4 x 4 transform. The quaternion (x, y, z, w) may have any norm; zero is no rotation."""
    x, y, z, w = quaternion
    s = 2 / (x * x + y * y + z * z + w * w or 1.0)
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), translation[0]],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), translation[1]],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), translation[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )
