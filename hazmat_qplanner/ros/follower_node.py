"""follower_node: drives along ``plan`` without making the liquid slosh."""

import time
from typing import Any

from rclpy.clock import Clock, ClockType

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.driving.shaper import Velocity
from hazmat_qplanner.ros.follower_inputs import FollowerInputs
from hazmat_qplanner.ros.follower_plans import FollowerPlans
from hazmat_qplanner.ros.frames import Frames
from hazmat_qplanner.ros.node import HazmatNode, run
from hazmat_qplanner.ros.once import watch_emergency_stop
from hazmat_qplanner.ros.status import watch_errand
from hazmat_qplanner.ros.velocity import VelocityOutput

WATCH_PERIOD = 0.25  # s of wall time between checks of the clock and of cmd_vel's readers
CLOCK_SILENCE = 3.0  # s of wall time for which simulated time may stand still
EXIT_TIME = 4.0  # s of wall time for the last stop; ros2 launch waits 5


class FollowerNode(HazmatNode):
    """Steps a `Follower` while it has a plan, and sleeps otherwise."""

    def __init__(self, **options: Any) -> None:
        super().__init__('follower_node', **options)
        self._follower = follower = Follower(self.declare(FollowerConfig))
        frames = Frames(self)
        self._plans = FollowerPlans(self, frames, follower, self._report)
        self._inputs = FollowerInputs(self, frames, follower)
        self._output = VelocityOutput(self, frames.base)
        self._command, self._clock_silence = Velocity(), 0.0
        self._timer = self.create_timer(1 / follower.config.control_rate, self._tick)
        self._timer.cancel()
        self.create_timer(WATCH_PERIOD, self._watch, clock=Clock(clock_type=ClockType.STEADY_TIME))
        watch_emergency_stop(self, self._on_emergency_stop)
        watch_errand(self, self._plans.fail)
        self.serve('stop', self._on_stop)
        self._output.send(Velocity())
        self._report()

    def close(self) -> None:
        """Leave the base at rest: by a shaped stop, if the clock still runs."""
        deadline = time.monotonic() + EXIT_TIME
        try:
            while self._follower.busy and self.executor and time.monotonic() < deadline:
                self._plans.stop('the node is shutting down')
                self.executor.spin_once(timeout_sec=0.05)
                if self._clock_silence > WATCH_PERIOD:
                    break
        finally:
            self._follower.halt('the node has shut down')
            self._output.flush()
            self._report()

    def _on_stop(self) -> str:
        self._plans.stop('stop was called')
        return 'slowing down' if self._follower.busy else 'at rest'

    def _on_emergency_stop(self, engaged: bool) -> None:
        self._follower.set_emergency_stop(engaged)
        if engaged:
            self._output.send(Velocity())
            self._plans.stop(self._follower.reason)
        self._report()

    def _tick(self) -> None:
        self._clock_silence = 0.0
        problem = self._inputs.read()
        self._follower.hold = self._output.mismatch or problem
        now = self.get_clock().now()
        self._command = self._follower.step(now.nanoseconds * 1e-9)
        self._output.send(self._command, now)
        if not self._follower.busy:
            self._timer.cancel()
        self._report()

    def _watch(self) -> None:
        # Counted in timer calls, so that a pause of this process is not blamed on the clock.
        self._clock_silence = self._clock_silence + WATCH_PERIOD if self._follower.busy else 0.0
        if self._clock_silence > CLOCK_SILENCE:
            self._follower.pause('simulated time stands still: nothing arrives on /clock')
        if self._clock_silence > CLOCK_SILENCE or self._follower.emergency:
            self._output.send(Velocity())
        self._output.watch(at_rest=not self._follower.busy)
        self._report()

    def _report(self) -> None:
        """Bring the timer, the status and the action up to date with the follower."""
        follower, plans = self._follower, self._plans
        if follower.busy and self._timer.is_canceled():
            self._timer.reset()
        awaited = plans.awaited or (self._output.mismatch if follower.state == 'idle' else None)
        if awaited:
            self.status.report('waiting', str(awaited), plans.header.stamp, serving=plans.serving)
        elif follower.error:
            self.status.fail(follower.error, plans.header.stamp)
        else:
            values = {
                'stopping': follower.busy and follower.plan is None,
                'serving': follower.busy and plans.serving,
            }
            self.status.report(follower.state, follower.reason, plans.header.stamp, **values)
        if plans.action and not plans.awaited:
            plans.action.update(abs(self._command.speed))


def main() -> int:
    """Run the node."""
    return run(FollowerNode)
