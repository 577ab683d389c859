"""What one scan says about the room to drive. Points are complex numbers x + iy."""

import cmath
import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.scan import Scan

Points = NDArray[np.complex128]

MAX_SIDESTEP = 0.04  # m by which the robot leaves its path to pass a close return
_NOISE = 0.01  # m by which a return may seem to lie inside the robot's radius
_ELBOW_ROOM = 0.015  # m that a sidestep tries to leave beyond the radius


def complex_points(rows: Floats) -> Points:
    """Rows that begin with x and y, as points."""
    return rows[:, 0] + 1j * rows[:, 1]


def rows_of(points: Points) -> Floats:
    """Points as (n, 2) rows x, y."""
    return np.column_stack([points.real, points.imag])


@dataclass(frozen=True)
class View:
    """The returns, and the sector that the lidar covers: from ``sensor`` about ``facing``."""

    hits: Points
    sensor: complex
    facing: complex
    half_angle: float
    reach: float
    radius: float

    @classmethod
    def of(cls, scan: Scan, returns: Floats, robot_radius: float) -> 'View':
        """The (n, 2) returns and the sector of a scan, in the base frame."""
        hits = complex_points(returns)
        first, last, beams = scan.angles[0], scan.angles[-1], len(scan.angles)
        half_angle = abs(last - first) / 2 * (beams + 1) / max(beams - 1, 1)
        facing = cmath.rect(1, (first + last) / 2)
        return cls(hits, complex(*scan.sensor), facing, half_angle, scan.range_max, robot_radius)

    def placed(self, base: Pose) -> 'View':
        """The same view, taken with the base at that pose."""
        shift, turn = complex(base.x, base.y), cmath.rect(1, base.yaw)
        hits, sensor = shift + turn * self.hits, shift + turn * self.sensor
        return View(hits, sensor, turn * self.facing, self.half_angle, self.reach, self.radius)

    def clearance(self, line: Points) -> NDArray[np.float64]:
        """The distance from each point to the nearest return, exact up to the radius."""
        near = self._near(line)
        return abs(line[:, None] - near).min(axis=1, initial=math.inf)

    def first_contact(self, line: Points, robot: complex, depth: float = 0.0) -> int | None:
        """The first point of ``line`` at which a return is ``depth`` or more inside the robot.

        A robot that already stands too close to something may move if it gets no closer.
        """
        now = abs(self.hits - robot).min(initial=math.inf)
        touching = self.clearance(line) < min(self.radius - _NOISE, now - _NOISE / 2) - depth
        return int(touching.argmax()) if touching.any() else None

    def would_crash(self, line: Points, planned: bool) -> bool:
        """Whether a stop along ``line`` runs into something squarely, not just brushing it.

        A ``planned`` stop may end right in front of a wall, and gets the benefit of the noise.
        """
        travel = line[-1] - line[0]
        depth = 2 * _NOISE if planned else -2 * _NOISE
        if abs(travel) < 0.01 or self.first_contact(line, line[0], depth) is None:
            return False
        beyond = np.append(line, line[-1] + travel / abs(travel) * np.array([0.03, 0.06]))
        return self.first_contact(beyond, line[0], 3 * _NOISE) is not None

    def first_unseen(self, line: Points, directions: Points) -> int | None:
        """The first point of ``line`` at which the robot's leading edge leaves the sector."""
        edge = (line + self.radius * directions - self.sensor) / self.facing
        unseen = abs(edge) > self.reach
        if self.half_angle < math.pi - 0.1:
            unseen |= abs(np.angle(edge)) > self.half_angle
        return int(unseen.argmax()) if unseen.any() else None

    def sidestep(self, line: Points, directions: Points) -> float:
        """How far to the left of ``line`` the robot passes the returns beside it best, m."""
        local = (self._near(line) - line[:, None]) / directions[:, None]
        beside = local.imag[abs(local.real) < 0.02]
        passable = self.radius - _NOISE - MAX_SIDESTEP
        wanted = self.radius + _ELBOW_ROOM
        most = beside[beside > passable].min(initial=1e3) - wanted
        least = beside[beside < -passable].max(initial=-1e3) + wanted
        best = min(max(0.0, least), most) if least <= most else (least + most) / 2
        return float(min(max(best, -MAX_SIDESTEP), MAX_SIDESTEP))

    def _near(self, line: Points) -> Points:
        middle = line[len(line) // 2]
        return self.hits[abs(self.hits - middle) < abs(line - middle).max() + self.radius + 0.1]
