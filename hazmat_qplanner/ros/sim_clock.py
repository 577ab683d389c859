"""When the simulator steps: on ``/clock``, as fast as the other nodes keep up."""

import time
from collections.abc import Callable

from rclpy.clock import Clock, ClockType
from rclpy.time import Time
from rosgraph_msgs.msg import Clock as ClockMsg

from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.sim_pacer import Pacer
from hazmat_qplanner.simulation.config import PaceConfig
from hazmat_qplanner.simulation.world import STEP

_STEP_NS = round(STEP * 1e9)
_LONGEST_STEP = 0.5  # s
_LISTEN = 1.0  # s of wall time in which another publisher of the clock is noticed


class SimClock:
    """Calls ``on_step(stamp, duration)``.

    With ``use_sim_time`` or a ``real_time_factor`` it makes the time, unless another simulator
    already does. Otherwise it follows the node's clock, so that all nodes' stamps agree.
    """

    def __init__(self, node: HazmatNode, on_step: Callable[[Time, float], None]) -> None:
        self._node, self._on_step = node, on_step
        self._config = node.declare(PaceConfig, self._configure)
        self.pacer = Pacer(node, self._lead)
        self._publisher = node.create_publisher(ClockMsg, '/clock', 1)
        self._message = ClockMsg()
        self._time = 0  # ns
        self._due = False
        self._born = time.monotonic()
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._simulated = node.get_parameter('use_sim_time').value
        self._timer = node.create_timer(STEP, self._choose_role, clock=self._steady)

    def _configure(self, config: PaceConfig) -> None:
        self._config = config

    def _choose_role(self) -> None:
        node, topic = self._node, self._publisher.topic_name
        leads = node.now() == 0 if self._simulated else self._config.real_time_factor != 1
        # Simulators that start together take turns by name, so that one hears the other.
        makers = node.get_publishers_info_by_topic(topic)
        turn = sum(maker.node_namespace < node.get_namespace() for maker in makers)
        if leads and topic == '/clock' and time.monotonic() < self._born + _LISTEN * (1 + turn):
            return
        node.destroy_timer(self._timer)
        if leads:
            self._timer = node.create_timer(STEP, self._tick, clock=self._steady)
        else:
            self._time = node.get_clock().now().nanoseconds
            self._timer = node.create_timer(STEP, self._follow)

    def _follow(self) -> None:
        before, self._time = self._time, self._node.get_clock().now().nanoseconds
        if self._time > before:
            self._on_step(
                Time(nanoseconds=self._time), min((self._time - before) / 1e9, _LONGEST_STEP)
            )
            if not self._simulated and self._alone():
                self._publish()

    def _tick(self) -> None:
        self._due = True
        self._lead()
        if self._due:  # an answer will release the step, so do not poll for it
            self._timer.timer_period_ns = _STEP_NS

    def _lead(self) -> None:
        if not (self._due and self.pacer.ready()):
            return
        self._due = False
        self._time += _STEP_NS
        self._on_step(Time(nanoseconds=self._time), STEP)
        self._publish()
        factor, busy = self._config.real_time_factor, self.pacer.busy
        if self.pacer.missing:
            factor = min(factor, 1.0)
        elif busy and self._alone():  # another robot's nodes are not waited for
            factor = max(factor, self._config.fast_forward)
        self.pacer.note_step(hurried=busy or self._config.real_time_factor > 1)
        if self._timer.timer_period_ns != (period := round(_STEP_NS / factor)):
            self._timer.timer_period_ns = period
            self._timer.reset()

    def _alone(self) -> bool:
        return bool(self._node.count_publishers(self._publisher.topic_name) <= 1)

    def _publish(self) -> None:
        self._message.clock.sec, self._message.clock.nanosec = divmod(self._time, 10**9)
        self._publisher.publish(self._message)
