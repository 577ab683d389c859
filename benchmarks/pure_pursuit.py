"""Pure pursuit at the follower's limits: the peer in bench_drive."""

import math

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.senses import Senses
from hazmat_qplanner.driving.shaper import Velocity
from hazmat_qplanner.driving.speeds import ramp
from hazmat_qplanner.driving.track import distances_along
from hazmat_qplanner.geometry import Floats, Pose, wrap

LOOKAHEAD = 0.25  # m
TURN_FIRST = math.pi / 4  # bearing of the lookahead point above which it turns on the spot
SLOWING_TIME = 0.7  # s: the speed is at most the distance or angle left over this


class PurePursuit:
    """Chases a point ahead on the path, slows for curves and the goal, and ignores the scan."""

    def __init__(self, config: FollowerConfig) -> None:
        self.config, self.senses = config, Senses(config)
        self.busy = self._at_goal = False
        self._command, self._index = Velocity(), 0

    def follow(self, path: Floats) -> None:
        points = path[:, 0] + 1j * path[:, 1]
        along = distances_along(points)
        self._points = np.interp(np.append(np.arange(0, along[-1], 0.01), along[-1]), along, points)
        self._yaw, self.busy = path[-1, 2], True

    def stop(self, _: str) -> None:
        self.busy = False

    def step(self, _: float) -> Velocity:
        config, tick = self.config, 1 / self.config.control_rate
        speed, turn_rate = self._wanted(self.senses.locate(math.inf)[1]) if self.busy else (0, 0)
        turn_rate = ramp(0.0, turn_rate, config.max_turn_rate)
        self._command = Velocity(
            ramp(self._command.speed, speed, config.max_accel * tick),
            ramp(self._command.turn_rate, turn_rate, config.max_turn_accel * tick),
        )
        return self._command

    def _wanted(self, pose: Pose) -> tuple[float, float]:
        robot, ahead = complex(pose.x, pose.y), round(LOOKAHEAD / 0.01)
        self._index += int(abs(self._points[self._index : self._index + ahead] - robot).argmin())
        left = 0.01 * (len(self._points) - 1 - self._index)
        self._at_goal |= left <= 0.02
        if self._at_goal:
            error = wrap(self._yaw - pose.yaw)
            self.busy = abs(error) > 0.04
            return 0.0, error / SLOWING_TIME
        target = self._points[min(self._index + ahead, len(self._points) - 1)] - robot
        bearing = wrap(np.angle(target) - pose.yaw)
        if abs(bearing) > TURN_FIRST:
            return 0.0, bearing / SLOWING_TIME
        curvature = 2 * math.sin(bearing) / max(abs(target), 0.1)
        on_curve = self.config.max_turn_rate / max(abs(curvature), 1e-9)
        speed = min(self.config.max_speed, on_curve, left / SLOWING_TIME)
        return speed, speed * curvature
