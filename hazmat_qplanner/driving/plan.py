"""A path as the follower is asked to drive it, checked against the limits."""

from dataclasses import dataclass

import numpy as np

from hazmat_qplanner.driving.errors import InvalidPathError
from hazmat_qplanner.driving.track import distances_along
from hazmat_qplanner.driving.view import Points, complex_points
from hazmat_qplanner.geometry import Floats

MAX_POSES = 100_000
MAX_LENGTH = 10_000.0  # m
_STRAIGHT = 0.02  # m by which a docking move may bend
_SAME_WAY = 0.05  # m within which two docking moves count as one way


def check_pose_count(count: int) -> None:
    """Refuse a path past the limit, before any time is spent on it."""
    if count > MAX_POSES:
        raise InvalidPathError(f'the path has {count:,} poses; the limit is {MAX_POSES:,}')


def check_finite(rows: Floats) -> None:
    """Refuse a path with a NaN or an infinity in one of its rows."""
    if not (finite := (abs(rows) < 1e9).all(axis=1)).all():
        raise InvalidPathError(f'pose {finite.argmin()} of the path holds a NaN or an infinity')


@dataclass(frozen=True, eq=False)
class Plan:
    """Points x + iy to drive along, and the yaw to end with: NaN for any.

    A docking move is slow and straight, and in reverse if its yaw faces against the travel.
    """

    points: Points
    length: float
    yaw: float
    docking: bool

    @classmethod
    def of(cls, path: Floats, docking: bool) -> 'Plan':
        """From (n, 3) poses x, y, yaw."""
        check_pose_count(len(path))
        check_finite(path[:, :2])
        points = complex_points(path)
        if (length := distances_along(points)[-1]) > MAX_LENGTH:
            raise InvalidPathError(
                f'the path is {length:,.0f} m long; the limit is {MAX_LENGTH:,.0f} m'
            )
        if docking:
            travel = points[-1] - points[0]
            if (abs(((points - points[0]) * travel.conj()).imag) > _STRAIGHT * abs(travel)).any():
                raise InvalidPathError('a docking move must be straight')
            points = points[[0, -1]]
        yaw = float(path[-1, 2])
        return cls(points, float(length), yaw if np.isfinite(yaw) else np.nan, docking)

    @property
    def reverse(self) -> bool:
        """Whether the robot backs along it."""
        travel = self.points[-1] - self.points[0]
        return self.docking and bool((travel * np.exp(-1j * self.yaw)).real < 0)

    def undoes(self, other: 'Plan') -> bool:
        """Whether both are docking moves, and this one leads back to where ``other`` began."""
        both = self.docking and other.docking
        return both and bool(abs(self.points[-1] - other.points[0]) < _SAME_WAY)
