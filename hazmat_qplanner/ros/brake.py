"""Zero velocity in the place of a follower that has died, for a base that holds its command."""

from typing import Any

from geometry_msgs.msg import Twist, TwistStamped
from rclpy.clock import Clock, ClockType
from rclpy.node import Node

_KINDS = {'geometry_msgs/msg/Twist': Twist, 'geometry_msgs/msg/TwistStamped': TwistStamped}
_PERIOD, _REPEATS = 0.05, 40  # long enough for the base to discover a new publisher


class Brake:
    """Has a publisher on cmd_vel only while it brakes, of the type that the base listens for."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._publisher: Any = None
        self._left = 0
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_PERIOD, self._send, clock=steady)
        self._timer.cancel()

    def apply(self) -> None:
        """Send zero for two seconds."""
        readers = self._node.get_subscriptions_info_by_topic(
            self._node.resolve_topic_name('cmd_vel')
        )
        kinds = [_KINDS[reader.topic_type] for reader in readers if reader.topic_type in _KINDS]
        if kinds:
            self._publisher = self._publisher or self._node.create_publisher(kinds[0], 'cmd_vel', 1)
            self._left = _REPEATS
            self._timer.reset()

    def release(self) -> None:
        """Leave cmd_vel to others."""
        if self._publisher:
            self._timer.cancel()
            self._node.destroy_publisher(self._publisher)
            self._publisher = None

    def _send(self) -> None:
        if self._publisher is None:
            return
        zero = self._publisher.msg_type()
        if isinstance(zero, TwistStamped):
            zero.header.stamp = self._node.get_clock().now().to_msg()
        self._publisher.publish(zero)
        self._left -= 1
        if not self._left:
            self.release()
