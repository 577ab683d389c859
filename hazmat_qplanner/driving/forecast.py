"""Where the base will come to rest. Steering this pose takes the delays out of the control loop."""

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.shaper import Shaper
from hazmat_qplanner.geometry import Pose, wrap

_TRUST_TIME = 0.25  # s in which the rest pose takes in a measurement
_LEARNING = 1.5  # 1/s^2, the square of the rate at which the veer is learnt at top speed
_MAX_VEER = 1.0  # rad/m


class Forecast:
    """``rest`` is the pose that the base reaches if the demand drops to zero now.

    It moves with the demand at once, and is drawn toward what the measured pose and the commands
    under way predict. ``veer`` is the learnt curvature of a base told to go straight, in rad/m,
    and ``line`` holds the points x + iy from the measured pose to rest.
    """

    def __init__(self, config: FollowerConfig, shaper: Shaper) -> None:
        self._config, self._shaper = config, shaper
        self.veer = 0.0
        self.reset(Pose())

    def reset(self, pose: Pose) -> None:
        """Take the base to stand still at ``pose``."""
        self.rest = pose
        self.line = np.array([complex(pose.x, pose.y)])

    def advance(self, duration: float) -> None:
        """Let ``duration`` seconds pass under the shaper's last demand."""
        speed, turn_rate = self._shaper.demand
        self.rest = self._after(self.rest, speed * duration, turn_rate * duration)

    def correct(self, pose: Pose, age: float, duration: float) -> None:
        """Take in a pose measured ``age`` seconds ago, for a tick of ``duration`` seconds."""
        poses = [pose]
        for length, angle in self._shaper.arcs_to_rest(age):
            poses.append(self._after(poses[-1], length, angle))
        self.line = np.array([complex(x, y) for x, y, _ in poses])
        surprise = wrap(poses[-1].yaw - self.rest.yaw) * self._shaper.demand.speed
        self.veer += _LEARNING * surprise * duration / self._config.max_speed**2
        self.veer = min(max(self.veer, -_MAX_VEER), _MAX_VEER)
        self.rest = self.rest.toward(poses[-1], min(duration / _TRUST_TIME, 1.0))

    def _after(self, pose: Pose, length: float, angle: float) -> Pose:
        return pose.compose(Pose.arc(length, angle + self.veer * length))
