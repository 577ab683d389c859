"""Quality of service, and subscribing to a topic whether or not its publisher latches."""

from collections.abc import Callable
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy

LATCHED = QoSProfile(depth=1, durability=DurabilityPolicy.TRANSIENT_LOCAL)
NEWEST = QoSProfile(depth=1)
SENSOR = QoSProfile(depth=1, reliability=ReliabilityPolicy.BEST_EFFORT)


def subscribe_any(node: Node, kind: type, topic: str, callback: Callable[[Any], None]) -> None:
    """Hear latched and volatile publishers alike.

    A message from a latched publisher can arrive twice, so ``callback`` must tolerate a repeat.
    """
    expected = SubscriptionEventCallbacks(incompatible_qos=lambda _: None)
    node.create_subscription(kind, topic, callback, LATCHED, event_callbacks=expected)
    node.create_subscription(kind, topic, callback, NEWEST)
