"""The follower's three sources of paths, and which of them it is to act on."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from nav_msgs.msg import Path
from std_msgs.msg import Header

from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.ros.actions import nav2_available
from hazmat_qplanner.ros.convert import seconds
from hazmat_qplanner.ros.follow_path import FollowPathServer
from hazmat_qplanner.ros.frames import Frames
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.once import subscribe_once
from hazmat_qplanner.ros.path_reader import SerialisedPath
from hazmat_qplanner.ros.topics import LATCHED, NEWEST

RESEND_WINDOW = 2.0  # s within which the same path again is a repeat, not a new request


@dataclass(frozen=True)
class _Request:
    poses: Floats
    header: Header
    docking: bool
    received: float

    def same_way(self, other: '_Request') -> bool:
        alike = (self.docking, self.header.frame_id) == (other.docking, other.header.frame_id)
        return alike and np.array_equal(self.poses, other.poses, equal_nan=True)


class FollowerPlans:
    """Hands ``plan``, ``dock_plan`` and ``follow_path`` to a follower, in the map frame.

    ``header`` is the last path's, and ``awaited`` the transform that it lacks, if any.
    """

    def __init__(
        self, node: HazmatNode, frames: Frames, follower: Follower, on_change: Callable[[], None]
    ) -> None:
        self._node, self._frames, self._follower = node, frames, follower
        self._on_change = on_change
        self._last: _Request | None = None
        self.header = Header()
        self.awaited: HazmatError | None = None
        subscribe_once(node, Path, 'plan', self._on_plan, [LATCHED, NEWEST], time.time_ns())
        node.create_subscription(
            Path, 'dock_plan', lambda data: self._on_topic(data, docking=True), NEWEST, raw=True
        )
        self.action = None
        if nav2_available(node):
            self.action = FollowPathServer(node, follower, self._take, self.stop)

    def stop(self, reason: str) -> None:
        """Drop the plan, be it driven or waiting for its transform."""
        if self.awaited and not self._follower.busy:
            self._follower.halt(reason)
        self._follower.stop(reason)
        self._give_up_waiting()

    def fail(self, error: HazmatError) -> None:
        """Drop the plan, and have the follower report ``error``."""
        self._follower.fail(error)
        self._give_up_waiting()

    def _give_up_waiting(self) -> None:
        self.awaited = None
        self._frames.give_up('plan')
        self._on_change()

    @property
    def serving(self) -> bool:
        """Whether a follow_path goal is active."""
        return self.action is not None and self.action.active

    def _on_plan(self, data: bytes, _: int) -> None:
        # Nav2's planner shows each path on this topic, whether or not anyone wants it driven.
        publishers = self._node.get_publishers_info_by_topic(self._node.resolve_topic_name('plan'))
        if any(publisher.node_name == 'planner_server' for publisher in publishers):
            self._node.get_logger().info(
                "Nav2's planner_server publishes on plan: only follow_path is followed", once=True
            )
        else:
            self._on_topic(data, docking=False)

    def _on_topic(self, data: bytes, docking: bool) -> None:
        """A path on a topic can stop a follow_path goal, but not take its place."""
        if self.serving and SerialisedPath(data).count:
            self._node.get_logger().warning(
                'ignoring a plan: a follow_path goal is active', throttle_duration_sec=30
            )
        else:
            self._take(data, docking)

    def _take(self, data: bytes, docking: bool = False) -> None:
        path = SerialisedPath(data)
        if not path.count:
            self.stop('the plan is empty')
            return
        self.header = path.header
        try:
            request = _Request(path.poses(), path.header, docking, self._node.now())
        except HazmatError as error:
            self._last = None
            self.fail(error)
            return
        if not self._is_repeat(request):
            self.awaited = self._frames.keep_trying('plan', lambda: self._start(request), self.fail)
            if self.awaited:
                self._follower.stop('a new plan waits for its transform')
        self._last = request
        self._on_change()

    def _is_repeat(self, new: _Request) -> bool:
        """Whether a request only re-sends the last one, and so must not restart the motion."""
        old = self._last
        if old is None or not new.same_way(old):
            return False
        if self._follower.plan or self.awaited:
            return True
        if not 0 <= new.received - old.received <= RESEND_WINDOW:
            return False
        # A plan that was dropped stays so, unless a new stamp or a new goal asks for it again.
        same_stamp = seconds(new.header.stamp) == seconds(old.header.stamp) > 0
        return self._follower.state == 'arrived' or (same_stamp and not self.serving)

    def _start(self, request: _Request) -> None:
        frame = Pose.of(self._frames.lookup(self._frames.map, request.header))
        points, yaws = frame.apply(request.poses[:, :2]), request.poses[:, 2] + frame.yaw
        self.awaited = None
        self._follower.follow(np.column_stack([points, yaws]), request.docking)
        self._on_change()
