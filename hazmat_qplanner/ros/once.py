"""Hearing each message once, however its publisher's quality of service is set."""

from collections import deque
from collections.abc import Callable
from typing import Any

from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from std_msgs.msg import Bool


def subscribe_once(
    node: Node,
    kind: type,
    topic: str,
    callback: Callable[[bytes, int], None],
    profiles: list[QoSProfile],
    latched_since: int = 0,
) -> None:
    """Call back with each serialised message and the wall time of its publication, ns.

    A message that was latched before ``latched_since`` is dropped.
    """
    heard: deque[int] = deque(maxlen=100)

    def listener(earliest: int) -> Callable[[bytes, dict[str, Any]], None]:
        def hear(data: bytes, info: dict[str, Any]) -> None:
            published = info['source_timestamp']
            if published >= earliest and published not in heard:
                if published:  # 0 where the middleware does not tell
                    heard.append(published)
                callback(data, published)

        return hear

    quiet = SubscriptionEventCallbacks(incompatible_qos=lambda _: None)
    for qos in profiles:
        latched = qos.durability == DurabilityPolicy.TRANSIENT_LOCAL
        hear = listener(latched_since if latched else 0)
        node.create_subscription(kind, topic, hear, qos, raw=True, event_callbacks=quiet)


def watch_emergency_stop(node: Node, callback: Callable[[bool], None]) -> None:
    """Call back when the stop is engaged or released. A release older than the stop is none."""
    engaged_at = 0

    def hear(data: bytes, published: int) -> None:
        nonlocal engaged_at
        if deserialize_message(data, Bool).data:
            engaged_at = max(engaged_at, published)
            callback(True)
        elif published >= engaged_at:
            callback(False)

    profiles = [
        QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL),
        QoSProfile(depth=10),
        QoSProfile(depth=10, reliability=ReliabilityPolicy.BEST_EFFORT),
    ]
    subscribe_once(node, Bool, 'emergency_stop', hear, profiles)
