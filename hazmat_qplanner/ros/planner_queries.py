"""Questions about routes: ``get_plan`` and ``compute_path_to_pose``. They never move a robot."""

import time
from collections.abc import Callable

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from nav_msgs.srv import GetPlan
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.duration import Duration
from rclpy.serialization import deserialize_message
from rclpy.task import Future
from std_msgs.msg import Header

from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.planning.course import Course
from hazmat_qplanner.planning.navigator import Navigator
from hazmat_qplanner.planning.route import Route
from hazmat_qplanner.ros.actions import ActiveGoal, GoalServer, nav2_actions
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.path_cdr import serialise_path
from hazmat_qplanner.ros.planner_inputs import PlannerInputs
from hazmat_qplanner.ros.worker import Worker

UNKNOWN_FAILURE, INVALID_PLANNER = 200, 201
PLANNER_ID = 'GridBased'
NAV2_CODES = {
    'no_transform': 202,
    'start_outside_map': 203,
    'goal_outside_map': 204,
    'start_blocked': 205,
    'goal_blocked': 206,
    'training_limit': 207,
    'no_route': 208,
}


class PlannerQueries:
    """Answers on the planner's worker, around what its scan has shown."""

    def __init__(
        self, node: HazmatNode, navigator: Navigator, worker: Worker, inputs: PlannerInputs
    ) -> None:
        self._node, self._navigator, self._worker, self._inputs = node, navigator, worker, inputs
        self._course: Course | None = None  # Nav2 asks again each second, and must not be flipped
        group = ReentrantCallbackGroup()  # a call that waits must not hold up the node
        node.create_service(GetPlan, 'get_plan', self._get_plan, callback_group=group)
        if nav2_actions:
            kind = nav2_actions.ComputePathToPose
            self._server = GoalServer(node, kind, 'compute_path_to_pose', self._compute, self._drop)

    async def _get_plan(
        self, request: GetPlan.Request, response: GetPlan.Response
    ) -> GetPlan.Response:
        answer = Future()

        def plan(start: Pose, goal: Pose) -> Route:
            return self._navigator.plan(start, goal, self._worker.checkpoint, request.tolerance)

        def refuse(error: HazmatError) -> None:
            self._node.get_logger().warning(f'get_plan: {error}')
            answer.set_result(Path(header=self._header()))

        start = None if request.start == PoseStamped() else request.start
        self._ask(f'query {id(answer)}', (start, request.goal), plan, answer.set_result, refuse)
        response.plan = await answer
        return response

    def _compute(self, goal: ActiveGoal) -> None:
        begun, request = time.monotonic(), goal.request

        def plan(start: Pose, end: Pose) -> Route:
            old = None if request.use_start else self._course
            self._course = self._navigator.renew(old, start, end, self._worker.checkpoint)
            return self._course.route

        def succeed(path: Path) -> None:
            goal.succeed(
                path=path, planning_time=Duration(seconds=time.monotonic() - begun).to_msg()
            )

        def refuse(error: HazmatError) -> None:
            self._node.get_logger().warning(f'compute_path_to_pose: {error}')
            goal.abort(NAV2_CODES.get(error.code, UNKNOWN_FAILURE), str(error))

        self._drop()
        if request.planner_id not in ('', PLANNER_ID):
            goal.abort(INVALID_PLANNER, f'the only planner_id is {PLANNER_ID}')
            return
        ends = request.start if request.use_start else None, request.goal
        self._ask('compute', ends, plan, succeed, refuse)

    def _drop(self) -> None:
        self._inputs.frames.give_up('compute')
        self._worker.cancel('compute')

    def _ask(
        self,
        key: str,
        ends: tuple[PoseStamped | None, PoseStamped],
        plan: Callable[[Pose, Pose], Route],
        succeed: Callable[[Path], None],
        refuse: Callable[[HazmatError], None],
    ) -> None:
        """Plan between two poses once both are known. Without a start, it is the robot's."""
        inputs = self._inputs

        def attempt() -> None:
            goal = inputs.place(ends[1], 'the goal')
            start = inputs.place(ends[0], 'the start') if ends[0] else inputs.robot()[0]
            inputs.need_map()
            self._worker.submit(key, lambda: self._path(plan(start, goal)), succeed, refuse)

        inputs.when_known(key, attempt, refuse)

    def _path(self, route: Route) -> Path:
        return deserialize_message(serialise_path(route.poses(), self._header()), Path)

    def _header(self) -> Header:
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=self._inputs.frames.map)
