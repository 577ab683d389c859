"""follower_node: drives along ``plan`` without making the liquid slosh."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
from nav_msgs.msg import Path
from rclpy.clock import Clock, ClockType
from rclpy.serialization import deserialize_message
from std_msgs.msg import Bool, Header

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.driving.shaper import Velocity
from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.ros.actions import nav2_available
from hazmat_qplanner.ros.convert import seconds
from hazmat_qplanner.ros.follow_path import FollowPathServer
from hazmat_qplanner.ros.follower_inputs import (
    LATCHED_ALL,
    LOSSY_ALL,
    VOLATILE_ALL,
    FollowerInputs,
    subscribe_once,
)
from hazmat_qplanner.ros.frames import Frames
from hazmat_qplanner.ros.node import HazmatNode, run
from hazmat_qplanner.ros.path_reader import SerialisedPath
from hazmat_qplanner.ros.status import watch_errand
from hazmat_qplanner.ros.topics import LATCHED, NEWEST
from hazmat_qplanner.ros.velocity import VelocityOutput

WATCH_PERIOD = 0.25  # s of wall time between checks of the clock and of cmd_vel's readers
CLOCK_SILENCE = 3.0  # s of wall time for which simulated time may stand still
EXIT_TIME = 4.0  # s of wall time for the last stop; ros2 launch waits 5
RESEND_WINDOW = 2.0  # s within which the same path again is a repeat, not a new request


@dataclass(frozen=True)
class _Request:
    poses: Floats
    header: Header
    docking: bool
    received: float


class FollowerNode(HazmatNode):
    """Converts messages for a `Follower`, and steps it while it has a plan."""

    def __init__(self, **options: Any) -> None:
        self._started = time.time_ns()
        super().__init__('follower_node', **options)
        self._follower = Follower(self.declare(FollowerConfig))
        self._frames = Frames(self)
        self._output = VelocityOutput(self, self._frames.base)
        self._inputs = FollowerInputs(self, self._frames, self._follower)
        self._request: _Request | None = None
        self._header = Header()
        self._awaited: HazmatError | None = None
        self._command = Velocity()
        self._engaged_at, self._clock_silence = 0, 0.0
        self._timer = self.create_timer(1 / self._follower.config.control_rate, self._tick)
        self._timer.cancel()
        self.create_timer(WATCH_PERIOD, self._watch, clock=Clock(clock_type=ClockType.STEADY_TIME))

        every_kind = [LATCHED_ALL, VOLATILE_ALL, LOSSY_ALL]
        subscribe_once(self, Bool, 'emergency_stop', self._on_emergency_stop, every_kind)
        subscribe_once(self, Path, 'plan', self._on_plan, [LATCHED, NEWEST])
        self.create_subscription(
            Path, 'dock_plan', lambda data: self._on_path(data, docking=True), NEWEST, raw=True
        )
        self.serve('stop', lambda: self._stop('stop was called'))
        watch_errand(self, self._fail)
        self._action = None
        if nav2_available(self):
            self._action = FollowPathServer(self, self._follower, self._take, self._stop)
        self._output.send(Velocity())
        self._report()

    def close(self) -> None:
        """Leave the base at rest: by a shaped stop, if the clock still runs."""
        deadline = time.monotonic() + EXIT_TIME
        try:
            while self._follower.busy and self.executor and time.monotonic() < deadline:
                self._follower.stop('the node is shutting down')
                self.executor.spin_once(timeout_sec=0.05)
                if self._clock_silence > WATCH_PERIOD:
                    break
        finally:
            self._follower.halt('the node has shut down')
            self._output.flush()
            self._report()

    def _on_plan(self, data: bytes, published: int, latched: bool) -> bool:
        if latched and published < self._started:
            return False
        # Nav2's planner shows each path on this topic, whether or not anyone wants it driven.
        publishers = self.get_publishers_info_by_topic(self.resolve_topic_name('plan'))
        if any(publisher.node_name == 'planner_server' for publisher in publishers):
            self.get_logger().info(
                "Nav2's planner_server publishes on plan: only follow_path is followed", once=True
            )
        else:
            self._on_path(data, docking=False)
        return True

    def _on_path(self, data: bytes, docking: bool) -> None:
        """A path on a topic can stop a follow_path goal, but not take its place."""
        if self._action and self._action.active and SerialisedPath(data).count:
            self.get_logger().warning('ignoring a plan: a follow_path goal is active', once=True)
        else:
            self._take(data, docking)

    def _take(self, data: bytes, docking: bool = False) -> None:
        path = SerialisedPath(data)
        header = path.header
        try:
            request = _Request(path.poses(), header, docking, self.now())
        except HazmatError as error:
            self._header = header
            self._fail(error)
            return
        if not len(request.poses):
            self._stop('the plan is empty')
            return
        repeat = self._repeats(request)
        self._request, self._header = request, header
        if not repeat:
            self._awaited = self._frames.keep_trying(
                'plan', lambda: self._start(request), self._fail
            )
            if self._awaited:
                self._follower.stop('a new plan waits for its transform')
        self._report()

    def _repeats(self, new: _Request) -> bool:
        """Whether a request only re-sends the last one, and so must not restart the motion."""
        old = self._request
        if old is None or (old.docking, old.header.frame_id) != (new.docking, new.header.frame_id):
            return False
        if not np.array_equal(old.poses, new.poses, equal_nan=True):
            return False
        if self._follower.plan or self._awaited:
            return True
        same_stamp = old.header.stamp == new.header.stamp and seconds(new.header.stamp) > 0
        recent = 0 <= new.received - old.received <= RESEND_WINDOW
        retry = self._action is not None and self._action.active
        return recent and (self._follower.state == 'arrived' or (same_stamp and not retry))

    def _start(self, request: _Request) -> None:
        frame = Pose.of(self._frames.lookup(self._frames.map, request.header))
        self._awaited = None
        poses = np.column_stack(
            [frame.apply(request.poses[:, :2]), request.poses[:, 2] + frame.yaw]
        )
        self._follower.follow(poses, request.docking)
        if self._timer.is_canceled():
            self._timer.reset()

    def _stop(self, reason: str) -> str:
        if self._awaited:
            self._drop_wait()
            if not self._follower.busy:
                self._follower.halt(reason)
        self._follower.stop(reason)
        self._report()
        return 'slowing down' if self._follower.busy else 'at rest'

    def _fail(self, error: HazmatError) -> None:
        self._drop_wait()
        self._follower.fail(error)
        self._report()

    def _drop_wait(self) -> None:
        self._awaited = None
        self._frames.give_up('plan')

    def _on_emergency_stop(self, data: bytes, published: int, latched: bool) -> bool:
        if deserialize_message(data, Bool).data:
            self._engaged_at = max(self._engaged_at, published)
            self._drop_wait()
            self._follower.set_emergency_stop(True)
            self._output.send(Velocity())
        elif published > self._engaged_at:  # an older release, latched somewhere, is none
            self._follower.set_emergency_stop(False)
        self._report()
        return True

    def _tick(self) -> None:
        self._clock_silence = 0.0
        self._follower.hold = self._inputs.read() or self._output.mismatch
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
        follower, stamp = self._follower, self._header.stamp
        awaited = self._awaited or (self._output.mismatch if follower.state == 'idle' else None)
        if awaited:
            self.status.report('waiting', str(awaited), stamp)
        elif follower.error:
            self.status.fail(follower.error, stamp)
        else:
            stopping = follower.busy and follower.plan is None
            self.status.report(follower.state, follower.reason, stamp, stopping=stopping)
        if self._action and not self._awaited:
            self._action.update(abs(self._command.speed))


def main() -> int:
    """Run the node."""
    return run(FollowerNode)
