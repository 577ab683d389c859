"""What a simulated robot listens to: ``cmd_vel`` and joint trajectories."""

import math
from collections.abc import Callable, Sequence

from geometry_msgs.msg import Twist, TwistStamped
from trajectory_msgs.msg import JointTrajectory

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.ros.convert import seconds
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.velocity import VelocityConfig

_ABSURD = 100.0  # m/s or rad/s


class Commands:
    """Calls ``drive(speed, turn_rate)`` and ``follow(names, times, points)``.

    A command that is malformed, or that ``follow`` refuses with an `InputError`, is logged.
    """

    def __init__(
        self,
        node: HazmatNode,
        drive: Callable[[float, float], None],
        follow: Callable[[Sequence[str], list[float], list[Sequence[float]]], None],
    ) -> None:
        self._logger, self._drive, self._follow = node.get_logger(), drive, follow
        if node.declare(VelocityConfig).stamped_cmd_vel:
            node.create_subscription(TwistStamped, 'cmd_vel', lambda m: self._on_twist(m.twist), 10)
        else:
            node.create_subscription(Twist, 'cmd_vel', self._on_twist, 10)
        for controller in ('arm_controller', 'gripper_controller'):
            topic = f'{controller}/joint_trajectory'
            node.create_subscription(JointTrajectory, topic, self._on_trajectory, 10)

    def _on_twist(self, twist: Twist) -> None:
        speed, turn_rate = twist.linear.x, twist.angular.z
        if not math.hypot(speed, turn_rate) < _ABSURD:
            self._refuse(f'cmd_vel is {speed:g} m/s and {turn_rate:g} rad/s')
            speed = turn_rate = 0.0
        self._drive(speed, turn_rate)

    def _on_trajectory(self, message: JointTrajectory) -> None:
        times = [seconds(point.time_from_start) for point in message.points]
        try:
            self._follow(message.joint_names, times, [point.positions for point in message.points])
        except InputError as error:
            self._refuse(str(error))

    def _refuse(self, cause: str) -> None:
        self._logger.error(f'command refused: {cause}', throttle_duration_sec=1.0)
