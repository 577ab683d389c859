"""A differential drive with the faults of a real one."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.settings import Settings, setting

WHEEL_SEPARATION = 0.288  # m, of a TurtleBot3 Waffle
FIX_PERIOD = 1.0  # s between two corrections of the localiser


@dataclass(frozen=True)
class BaseConfig(Settings):
    """How far the simulated base is from an ideal one."""

    drive_latency: float = setting(0.05, 'time until a command takes effect, s', low=0, high=2)
    drive_lag: float = setting(0.1, 'time constant of the wheel speeds, s', low=0, high=2)
    wheel_error: float = setting(0.03, "largest share of a wheel's speed error", low=0, high=0.5)
    odometry_drift: float = setting(
        0.3, 'share of the wheel error that the odometry does not see', low=0, high=1
    )
    localisation_error: float = setting(0.0, 'largest error of the map pose, m', low=0, high=1)
    command_timeout: float = setting(
        0.5, 'silence on cmd_vel after which the base stops, s; 0 for never', low=0
    )


class SimulatedBase:
    """``pose`` is the truth, ``odometry`` starts at zero and drifts, ``localised`` is the map pose.

    The localiser's error wanders within ``localisation_error``, by a jump at each correction.
    """

    def __init__(self, pose: Pose, config: BaseConfig, random: np.random.Generator) -> None:
        self.config = config
        self.time = 0.0
        self.pose = pose
        self.odometry = Pose()
        self.speed = self.turn_rate = 0.0
        self._random = random
        self._wheel_errors = random.uniform(-config.wheel_error, config.wheel_error, 2).tolist()
        self._in_transit: deque[tuple[float, float, float]] = deque()
        self._target = self._response = (0.0, 0.0)
        self._commanded_at = self._next_fix = 0.0
        self._error = random.normal(size=3)
        self._fix()

    @property
    def localised(self) -> Pose:
        """Where the localiser believes the base to be."""
        x, y, yaw = self._offset
        return Pose(self.pose.x + x, self.pose.y + y, self.pose.yaw + yaw)

    def velocity_at(self, ahead: float) -> complex:
        """The velocity, x + iy in the map frame, of the point ``ahead`` metres along the body."""
        heading = complex(math.cos(self.pose.yaw), math.sin(self.pose.yaw))
        return complex(self.speed, self.turn_rate * ahead) * heading

    def command(self, speed: float, turn_rate: float) -> None:
        """Send a velocity, m/s and rad/s."""
        self._in_transit.append((self.time + self.config.drive_latency, speed, turn_rate))

    def step(self, duration: float) -> None:
        """Advance by ``duration`` seconds, which should be 0.02 or less."""
        middle = self.time + duration / 2
        while self._in_transit and self._in_transit[0][0] <= middle:
            self._commanded_at, speed, turn_rate = self._in_transit.popleft()
            self._target = speed, turn_rate
        if 0 < self.config.command_timeout < middle - self._commanded_at:
            self._target = (0.0, 0.0)
        lag = self.config.drive_lag
        kept = math.exp(-duration / lag) if lag else 0.0
        self._response = (
            self._target[0] + kept * (self._response[0] - self._target[0]),
            self._target[1] + kept * (self._response[1] - self._target[1]),
        )
        self.speed, self.turn_rate = self._on_wheels(1.0)
        self.pose = self.pose.compose(Pose.arc(self.speed * duration, self.turn_rate * duration))
        speed, turn_rate = self._on_wheels(1 - self.config.odometry_drift)
        self.odometry = self.odometry.compose(Pose.arc(speed * duration, turn_rate * duration))
        self.time += duration
        if self.time >= self._next_fix:
            self._fix()

    def _on_wheels(self, share: float) -> tuple[float, float]:
        """The speed and turn rate with that share of the wheels' errors."""
        speed, turn_rate = self._response
        left = (speed - turn_rate * WHEEL_SEPARATION / 2) * (1 + share * self._wheel_errors[0])
        right = (speed + turn_rate * WHEEL_SEPARATION / 2) * (1 + share * self._wheel_errors[1])
        return (left + right) / 2, (right - left) / WHEEL_SEPARATION

    def _fix(self) -> None:
        self._error += self._random.normal(scale=0.3, size=3)
        self._error /= max(1.0, float(np.linalg.norm(self._error)))
        # One radian of yaw error goes with two metres of position error.
        self._offset = (self._error * (1, 1, 0.5) * self.config.localisation_error).tolist()
        self._next_fix = self.time + FIX_PERIOD
