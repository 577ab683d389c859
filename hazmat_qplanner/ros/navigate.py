"""``navigate_to_pose``: a planner's goal that ends when the follower has arrived."""

import time
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from geometry_msgs.msg import PoseStamped
from rclpy.duration import Duration
from std_msgs.msg import Header

from hazmat_qplanner.errors import FrameError, HazmatError
from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.ros.actions import ActiveGoal, GoalServer, nav2_actions
from hazmat_qplanner.ros.convert import pose_to_msg
from hazmat_qplanner.ros.follow_path import FOLLOW_PATH_CODES
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.planner_queries import NAV2_CODES
from hazmat_qplanner.settings import Settings, setting

FEEDBACK_PERIOD = 0.2  # s of wall time


@dataclass(frozen=True)
class NavigateConfig(Settings):
    """Whether the planner leads the robot, or only answers questions."""

    navigate: bool = setting(
        True, "act on goal_pose and navigate_to_pose; turn off beside Nav2's bt_navigator"
    )


class NoFollowerError(FrameError):
    """Nothing would drive the route. A goal waits for the follower as it does for a transform."""

    code = 'no_follower'

    def __init__(self) -> None:
        super().__init__('follower_node is not running: launch with drive:=true')


class NavigateServer:
    """``start`` gives the planner a goal, and ``cancel`` takes it back."""

    def __init__(
        self,
        node: HazmatNode,
        start: Callable[[PoseStamped, ActiveGoal], None],
        cancel: Callable[[], object],
    ) -> None:
        self._node, self._start = node, start
        self._begun = self._fed_back = 0.0
        self._first_distance: float | None = None
        kind = nav2_actions.NavigateToPose
        self._server = GoalServer(node, kind, 'navigate_to_pose', self._on_goal, cancel)

    @staticmethod
    def abort(goal: ActiveGoal, cause: HazmatError) -> None:
        """End a goal with the planner's or the follower's error code, as Nav2 does."""
        goal.abort((FOLLOW_PATH_CODES | NAV2_CODES).get(cause.code, 0), str(cause))

    def feed_back(self, pose: Pose, ahead: Floats, header: Header) -> None:
        """Tell the client where the robot is, and how much of its route is ahead."""
        goal = self._server.active
        if goal is None or time.monotonic() - self._fed_back < FEEDBACK_PERIOD:
            return
        self._fed_back = time.monotonic()
        distance = float(np.hypot(*np.diff(ahead, axis=0).T).sum())
        self._first_distance = self._first_distance or distance
        elapsed, covered = max(self._node.now() - self._begun, 0), self._first_distance - distance
        remaining = elapsed * distance / covered if covered > 0.1 else 0
        goal.feedback(
            current_pose=PoseStamped(header=header, pose=pose_to_msg(pose)),
            navigation_time=Duration(seconds=elapsed).to_msg(),
            estimated_time_remaining=Duration(seconds=remaining).to_msg(),
            distance_remaining=distance,
        )

    def _on_goal(self, goal: ActiveGoal) -> None:
        self._begun, self._first_distance = self._node.now(), None
        self._start(goal.request.pose, goal)
