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
JOINT_DEPTH = 250  # a fast publisher of the wheels must not push a slow arm out of the queue
_GRAIN = 0.1  # s of simulated time between an idle node's readings of a fine clock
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
        self._taken_at = self._clock.now().nanoseconds, time.time_ns()

    def take(self) -> list[tuple[float, Any]]:
        """The unread messages with their stamps. A zero stamp means the time of arrival."""
        unread = list(self.unread())
        then, wall_then = self._taken_at
        now, wall = self._taken_at = self._clock.now().nanoseconds, time.time_ns()
        pace = max((now - then) / max(wall - wall_then, 1), 1.0)  # a simulation may be faster

        def arrival(received: int) -> float:
            queued = wall - received if received else 0  # the middleware may not tell
            return float(now - pace * queued) * 1e-9

        return [
            (seconds(message.header.stamp) or arrival(notes['received_timestamp']), message)
            for message, notes in unread
        ]


class ClockThinner(Polled):
    """Skips most ticks of a fine ``/clock``, such as Gazebo's at 1 kHz, while no timer needs it.

    A running timer gets every tick, since uneven commands would spoil the shaping.
    """

    def __init__(self, node: Node, subscription: Subscription) -> None:
        super().__init__(subscription, asleep=False)
        self._set_time, subscription.callback = subscription.callback, self._on_tick
        self._node, self._time = node, 0.0
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = node.create_timer(_GRAIN, self._poll, clock=steady)
        self._timer.cancel()

    def can_execute(self, entity: object) -> bool:
        clock, timers = self._node.get_clock(), self._node.timers
        return not self.asleep or any(t.clock is clock and not t.is_canceled() for t in timers)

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
            period = self._timer.timer_period_ns * _GRAIN / passed
            self._timer.timer_period_ns = round(min(max(period, 1e6), _GRAIN * 1e9))
        else:
            self.asleep = False
            self._timer.cancel()
