"""Reading fast topics in batches: a turn of rclpy's executor costs far more than a message does."""

import time
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.clock import Clock, ClockType
from rclpy.exceptions import InvalidHandle
from rclpy.node import Node
from rclpy.qos import QoSProfile, ReliabilityPolicy
from rclpy.subscription import Subscription
from rosgraph_msgs.msg import Clock as ClockMsg

from hazmat_qplanner.ros.convert import seconds

IDLE_PERIOD = 0.2  # s of wall time between the batches that no request asks for
# Simulated seconds between readings of a fast clock, with a timer running on it and without.
_GRAIN, _IDLE_GRAIN = 0.025, 0.1
_FINE_TICK = 0.011  # s


class Polled(ReentrantCallbackGroup):
    """A subscription that is read on demand. While ``asleep``, the executor leaves it alone."""

    def __init__(self, subscription: Subscription, asleep: bool = True) -> None:
        super().__init__()
        self._subscription, self.asleep = subscription, asleep
        # With Fast DDS, an unread message would wake the executor through the QoS events too.
        for entity in (subscription, *subscription.event_handlers):
            entity.callback_group = self

    def can_execute(self, entity: object) -> bool:
        return not self.asleep

    def unread(self) -> Iterator[tuple[Any, dict[str, Any]]]:
        """Take at most one queueful, each message with the middleware's notes on it."""
        subscription = self._subscription
        with suppress(InvalidHandle), subscription.handle:
            for _ in range(subscription.qos_profile.depth):
                taken = subscription.handle.take_message(subscription.msg_type, subscription.raw)
                if taken is None:
                    return
                yield taken

    def deliver(self) -> None:
        """Pass what has arrived to the subscription's callback."""
        for message, _ in self.unread():
            self._subscription.callback(message)


class Inbox(Polled):
    """The last ``depth`` messages of a sensor."""

    def __init__(self, node: Node, kind: type, topic: str, depth: int = 1) -> None:
        qos = QoSProfile(depth=depth, reliability=ReliabilityPolicy.BEST_EFFORT)
        super().__init__(node.create_subscription(kind, topic, lambda _: None, qos))
        self._clock = node.get_clock()

    def take(self) -> list[tuple[float, Any]]:
        """The unread messages with their stamps. A zero stamp means the time of arrival."""
        return [
            (seconds(message.header.stamp) or self._arrival(notes), message)
            for message, notes in self.unread()
        ]

    def _arrival(self, notes: dict[str, Any]) -> float:
        received = notes['received_timestamp']  # 0 where the middleware does not tell
        queued = time.time_ns() - received if received else 0
        return float(self._clock.now().nanoseconds - queued) * 1e-9


class ClockThinner(Polled):
    """Reads ``/clock`` by a timer while it ticks fast. Gazebo's may tick at 1 kHz."""

    def __init__(self, node: Node, subscription: Subscription) -> None:
        super().__init__(subscription, asleep=False)
        self._set_time, subscription.callback = subscription.callback, self._on_tick
        self._node, self._time = node, 0.0
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_GRAIN, self._poll, clock=steady)
        self._timer.cancel()

    def _on_tick(self, message: ClockMsg) -> None:
        before, self._time = self._time, seconds(message.clock)
        self._set_time(message)
        if not self.asleep and 0 <= self._time - before < _FINE_TICK:
            self.asleep = True
            self._timer.reset()

    def _poll(self) -> None:
        before = self._time
        self.deliver()
        if (passed := self._time - before) > 0:  # a simulation may run faster than real time
            timers = (timer for timer in self._node.timers if timer.clock is self._node.get_clock())
            grain = _IDLE_GRAIN if all(timer.is_canceled() for timer in timers) else _GRAIN
            period = self._timer.timer_period_ns * grain / passed
            self._timer.timer_period_ns = round(min(max(period, 1e6), grain * 1e9))
        else:
            self.asleep = False
            self._timer.cancel()
