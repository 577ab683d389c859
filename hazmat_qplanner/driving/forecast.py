"""Where the base will come to rest. Steering this pose takes the delays out of the control loop."""

import cmath

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.shaper import Shaper
from hazmat_qplanner.driving.view import Points
from hazmat_qplanner.geometry import Pose, wrap

_TRUST_TIME = 0.25  # s in which the rest pose takes in a measurement
_LEARNING = 1.5  # 1/s^2, the square of the rate at which the veer is learnt
_BRISK = 0.25  # m/s, below which it is learnt more slowly
_MAX_VEER = 1.0  # rad/m


class Forecast:
    """``rest`` is the pose that the base reaches if the demand drops to zero now.

    It moves with the demand at once, and is drawn toward what the measured pose and the commands
    under way predict. ``veer`` is the learnt curvature of a base told to go straight, in rad/m,
    and ``line`` holds the points x + iy from the measured pose to rest.
    """

    def __init__(self, config: FollowerConfig, shaper: Shaper) -> None:
        self._config, self.shaper = config, shaper
        self.veer = 0.0
        self.reset(Pose(), 0.0)

    def reset(self, pose: Pose, age: float) -> None:
        """Believe a pose measured ``age`` seconds ago, and nothing from before."""
        self.rest = self._predict(pose, age)

    def advance(self, duration: float) -> None:
        """Let ``duration`` seconds pass under the shaper's last demand."""
        speed, turn_rate = self.shaper.demand
        self.rest = self._after(self.rest, speed * duration, turn_rate * duration)

    def correct(self, pose: Pose, age: float, duration: float) -> None:
        """Take in a pose measured ``age`` seconds ago, for a tick of ``duration`` seconds."""
        predicted = self._predict(pose, age)
        surprise, speed = wrap(predicted.yaw - self.rest.yaw), self.shaper.demand.speed
        self.veer += _LEARNING * surprise * duration * speed / max(abs(speed), _BRISK) ** 2
        self.veer = min(max(self.veer, -_MAX_VEER), _MAX_VEER)
        self.rest = self.rest.toward(predicted, min(duration / _TRUST_TIME, 1.0))

    @property
    def under_way(self) -> float:
        """The distance from the measured pose to rest, m."""
        return float(abs(self.line[-1] - self.line[0]))

    def stopping_line(self) -> Points:
        """``line``, and the way on from there while the demand brakes as hard as it may."""
        speed = self.shaper.demand.speed
        braking = cmath.rect(speed * abs(speed) / (2 * self._config.max_accel), self.rest.yaw)
        return np.append(self.line, self.line[-1] + braking * np.array([0.25, 0.5, 0.75, 1.0]))

    def _predict(self, pose: Pose, age: float) -> Pose:
        poses = [pose]
        for length, angle in self.shaper.arcs_to_rest(age):
            poses.append(self._after(poses[-1], length, angle))
        self.line = np.array([complex(x, y) for x, y, _ in poses])
        return poses[-1]

    def _after(self, pose: Pose, length: float, angle: float) -> Pose:
        return pose.compose(Pose.arc(length, angle + self.veer * length))
