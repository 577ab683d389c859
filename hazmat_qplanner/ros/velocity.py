"""``cmd_vel`` in either of its two types, and noticing that the base expects the other."""

from dataclasses import dataclass

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.duration import Duration
from rclpy.time import Time

from hazmat_qplanner.driving.shaper import Velocity
from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.settings import Settings, setting

_ZERO_REPEATS = 3  # calls of `watch` on which a zero is repeated, in case one is lost


@dataclass(frozen=True)
class VelocityConfig(Settings):
    """The type of ``cmd_vel``."""

    stamped_cmd_vel: bool = setting(True, 'cmd_vel is TwistStamped; if false, Twist')


class VelocityOutput:
    """Publishes commands. ``mismatch`` is set while only readers of the other type listen."""

    def __init__(self, node: HazmatNode, frame: str) -> None:
        self._node, self._frame = node, frame
        self._stamped = node.declare(VelocityConfig).stamped_cmd_vel
        self._kind = TwistStamped if self._stamped else Twist
        self._publisher = node.create_publisher(self._kind, 'cmd_vel', 10)
        self._readers = self._zeros_due = 0
        self.mismatch: SettingError | None = None

    def send(self, velocity: Velocity, time: Time | None = None) -> None:
        """Publish one command, stamped with the time for which it is meant: by default now."""
        message = self._kind()
        twist = message.twist if self._stamped else message
        twist.linear.x, twist.angular.z = map(float, velocity)
        if self._stamped:
            message.header.frame_id = self._frame
            message.header.stamp = (self._node.get_clock().now() if time is None else time).to_msg()
        self._publisher.publish(message)
        self._zeros_due = _ZERO_REPEATS

    def flush(self) -> None:
        """Send zero, and give it a moment to arrive."""
        self.send(Velocity())
        self._publisher.wait_for_all_acked(Duration(seconds=0.5))

    def watch(self, at_rest: bool) -> None:
        """Check the readers. A new one gets zero, since it may hold a dead follower's command."""
        readers = self._publisher.get_subscription_count()
        due = _ZERO_REPEATS if readers > self._readers else self._zeros_due
        self._readers = readers
        if at_rest and due:
            self.send(Velocity())
            self._zeros_due = due - 1
        self._check_types()

    def _check_types(self) -> None:
        self.mismatch, sent = None, self._kind.__name__
        for reader in self._node.get_subscriptions_info_by_topic(self._publisher.topic_name):
            expected = reader.topic_type.rsplit('/', 1)[-1]
            if expected == sent:
                continue
            message = (
                f'cmd_vel type mismatch: {reader.node_name} expects {expected}, but {sent} is '
                f'sent: set stamped_cmd_vel:={str(not self._stamped).lower()}'
            )
            if self._readers:
                self._node.get_logger().warning(message, throttle_duration_sec=30)
            else:
                self.mismatch = SettingError(message)
