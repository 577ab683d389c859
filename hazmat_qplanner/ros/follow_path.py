"""Nav2's ``follow_path`` action, served by the follower."""

from collections.abc import Callable

from rclpy.serialization import serialize_message

from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.ros.actions import ActiveGoal, GoalServer, nav2_actions
from hazmat_qplanner.ros.node import HazmatNode

UNKNOWN, INVALID_CONTROLLER = 100, 101
CONTROLLER_ID = 'FollowPath'
FOLLOW_PATH_CODES = {
    'no_transform': 102,
    'pose_jump': 102,
    'invalid_path': 103,
    'blocked': 104,
    'stale_input': 104,
    'no_progress': 105,
}


class FollowPathServer:
    """Gives each goal's serialised path to ``take``, and ends the goal as the follower ends."""

    def __init__(
        self,
        node: HazmatNode,
        follower: Follower,
        take: Callable[[bytes], None],
        stop: Callable[[str], object],
    ) -> None:
        self._follower, self._take, self._stop = follower, take, stop
        self._server = GoalServer(
            node,
            nav2_actions.FollowPath,
            'follow_path',
            self._on_goal,
            lambda: stop('the goal was cancelled'),
        )

    @property
    def active(self) -> bool:
        """Whether a goal is being followed."""
        return self._server.active is not None

    def update(self, speed: float) -> None:
        """Send feedback, or the result once the follower is at rest."""
        goal, follower = self._server.active, self._follower
        if goal is None:
            return
        if follower.busy:
            goal.feedback(distance_to_goal=follower.remaining, speed=speed)
        elif follower.state == 'arrived':
            goal.succeed()
        else:
            code = (
                FOLLOW_PATH_CODES.get(follower.error.code, UNKNOWN) if follower.error else UNKNOWN
            )
            goal.abort(code, follower.reason)

    def _on_goal(self, goal: ActiveGoal) -> None:
        request = goal.request
        if request.controller_id not in ('', CONTROLLER_ID):
            code = INVALID_CONTROLLER
            reason = f'unknown controller_id {request.controller_id!r}: use {CONTROLLER_ID!r}'
        elif not request.path.poses:
            code, reason = FOLLOW_PATH_CODES['invalid_path'], 'the path is empty'
        else:
            self._take(serialize_message(request.path))
            return
        goal.abort(code, reason)
        self._stop(reason)
