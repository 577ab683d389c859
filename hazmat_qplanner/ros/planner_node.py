"""``planner_node``: answers each goal with a route, and replans while the robot drives it."""

import logging
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from builtin_interfaces.msg import Time as Stamp
from geometry_msgs.msg import PoseStamped
from rclpy.clock import Clock, ClockType
from rclpy.logging import get_logger

from hazmat_qplanner.driving.errors import PoseJumpError
from hazmat_qplanner.driving.senses import JUMP_DISTANCE
from hazmat_qplanner.errors import CancelledError, FrameError, HazmatError
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.planning.config import LaneConfig, NavigatorConfig
from hazmat_qplanner.planning.navigator import Navigator
from hazmat_qplanner.planning.route import Route
from hazmat_qplanner.planning.tables import default_folder
from hazmat_qplanner.ros.actions import ActiveGoal, nav2_available
from hazmat_qplanner.ros.navigate import NavigateConfig, NavigateServer, NoFollowerError
from hazmat_qplanner.ros.node import HazmatNode, run
from hazmat_qplanner.ros.planner_inputs import PlannerInputs
from hazmat_qplanner.ros.planner_outputs import PlannerOutputs
from hazmat_qplanner.ros.planner_queries import PlannerQueries
from hazmat_qplanner.ros.status import Peer, Status
from hazmat_qplanner.ros.topics import NEWEST
from hazmat_qplanner.ros.worker import Worker

WATCH_PERIOD = 0.05  # s of wall time between looks at the robot while it has a goal
TOP_SPEED = 1.0  # m/s; a pose that changes faster than this, and by JUMP_DISTANCE, has jumped


@dataclass
class _Goal:
    stamp: Stamp
    action: ActiveGoal | None
    plans: list[str] = field(default_factory=list)  # the stamps of the paths that serve it
    last_seen: tuple[Pose, float] | None = None


class PlannerNode(HazmatNode):
    """Holds one goal at a time. Only the worker's thread changes the navigator."""

    def __init__(self, **options: Any) -> None:
        super().__init__('planner_node', **options)
        self.declare(LaneConfig)  # first, which makes it read-only
        config = self.declare(NavigatorConfig, self._configure, table_dir=default_folder())
        self._navigator = Navigator(config)
        self._goal: _Goal | None = None
        self._ready = False
        self._worker = Worker(self)
        self._inputs = PlannerInputs(self, self._navigator, self._worker, self._review, self._fail)
        self._outputs = PlannerOutputs(self, self._inputs.frames.map)
        self._queries = PlannerQueries(self, self._navigator, self._worker, self._inputs)
        self._follower = Peer(self, 'follower_node', self._on_follower_death, self._on_follower)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._watch = self.create_timer(WATCH_PERIOD, self._review, clock=steady)
        self._navigate = None
        with_nav2 = nav2_available(self)
        if self.declare(NavigateConfig).navigate:
            self.create_subscription(PoseStamped, 'goal_pose', self._on_goal, NEWEST)
            self._navigate = (
                NavigateServer(self, self._on_goal, self._cancel) if with_nav2 else None
            )
        self.serve('~/cancel', self._cancel)
        self.status.report('waiting', f'for a map on {self.resolve_topic_name("map")}')
        self._review()

    def close(self) -> None:
        """Withdraw the route, which nobody would keep clear any more."""
        self._cancel()
        self._worker.close()
        self._outputs.close()

    def _configure(self, config: NavigatorConfig) -> None:
        self._worker.submit(
            object(), lambda: self._navigator.configure(config), lambda _: None, self._fail
        )

    def _on_goal(self, message: PoseStamped, action: ActiveGoal | None = None) -> None:
        self._drop(CancelledError('preempted by a new goal'))
        self._worker.cancel('table')
        self._outputs.stop_learning()
        goal = self._goal = _Goal(message.header.stamp, action)
        inputs, navigator, worker = self._inputs, self._navigator, self._worker

        def attempt() -> None:
            end = inputs.place(message, 'the goal')
            inputs.need_map()
            start, _ = goal.last_seen = inputs.robot()
            if action and self._follower.status is None:
                raise NoFollowerError()
            worker.submit(
                'goal',
                lambda: navigator.go_to(start, end, worker.checkpoint),
                self._show,
                self._fail,
            )
            self.status.report('planning', f'to ({end.x:.2f}, {end.y:.2f})', goal.stamp)

        if awaited := inputs.when_known('goal', attempt, self._fail):
            self.status.report('waiting', str(awaited), goal.stamp)

    def _review(self) -> None:
        """Replan if need be. Called as the navigator learns more, and by the watch timer."""
        goal, navigator, worker = self._goal, self._navigator, self._worker
        if not self._ready and self._inputs.has_map:
            self._ready = True
            if goal is None:
                self.status.report('idle', 'ready for a goal')
        if not (goal and goal.plans and goal.last_seen):
            self._watch.cancel()
            return
        try:
            pose, stamp = self._inputs.robot()
        except FrameError:
            return  # the follower stops for that, and says so
        (before, then), goal.last_seen = goal.last_seen, (pose, stamp)
        if stamp < then:
            self._fail(PoseJumpError(f'time jumped back by {then - stamp:.1f} s'))
        elif pose.distance(before) > JUMP_DISTANCE + TOP_SPEED * (stamp - then):
            self._fail(PoseJumpError(f'the pose jumped by {pose.distance(before):.2f} m'))
        elif not worker.busy_with('goal'):
            if self._navigate and (course := navigator.course):
                self._navigate.feed_back(pose, course.ahead, self._outputs.header())
            worker.submit(
                'goal', lambda: navigator.review(pose, worker.checkpoint), self._show, self._fail
            )

    def _show(self, route: Route | None) -> None:
        goal, course = self._goal, self._navigator.course
        if not (route and goal and course) or self._yield_to_follow_path(goal):
            return
        goal.plans.append(self._outputs.publish(route))
        moved = f'; the goal was moved {route.goal_offset:.2f} m' if route.goal_offset else ''
        self.status.report(
            'planned',
            f'{route.length:.1f} m with {route.turns} turns, table {route.table}{moved}',
            goal.stamp,
            plan_stamp=goal.plans[-1],
            table=route.table,
            goal_offset=round(route.goal_offset, 4),
            episodes=route.training.episodes,
            episode_updates=route.training.episode_updates,
            replay_updates=route.training.replay_updates,
        )
        if len(goal.plans) == 1:
            self._watch.reset()
            learn = partial(self._outputs.learn_whole_table, course.goal)
            self._worker.submit('table', self._navigator.mapped, learn, self._fail)

    def _on_follower(self, status: Status) -> None:
        goal = self._goal
        if goal is None or not goal.plans or self._yield_to_follow_path(goal):
            return
        if status.stamp not in goal.plans:
            return
        current = status.stamp == goal.plans[-1]
        if status.state == 'arrived' and current:
            if goal.action:
                goal.action.succeed()
            self._retire(goal, CancelledError('arrived'))
        elif status.state in ('stopped', 'failed') or status.values.get('stopping') == 'True':
            error = CancelledError(f'follower_node has stopped: {status.reason}')
            error.code = status.values.get('code', 'stopped')
            if not current:
                self._outputs.publish(None)  # a later route must not set the robot off again
            self._retire(goal, error)

    def _yield_to_follow_path(self, goal: _Goal) -> bool:
        """End the goal if the follower will not drive it. An empty plan would stop the robot."""
        status = self._follower.status
        if status is None or status.values.get('serving') != 'True':
            return False
        error = CancelledError('follower_node has a follow_path goal: cancel that first')
        self._retire(goal, error)
        return True

    def _on_follower_death(self, error: HazmatError, last: Status) -> None:
        if self._goal and last.stamp in self._goal.plans:
            self._fail(error)

    def _cancel(self) -> str:
        if self._goal is None:
            return 'there is no goal'
        self._outputs.publish(None)
        self.status.report('idle', 'the goal was cancelled', self._goal.stamp)
        self._drop(CancelledError('the goal was cancelled'))
        return 'cancelled'

    def _fail(self, error: HazmatError) -> None:
        if self._goal:
            self._outputs.publish(None)
        self.status.fail(error, self._goal and self._goal.stamp)
        self._drop(error)

    def _retire(self, goal: _Goal, cause: CancelledError) -> None:
        """End the goal without a failure, and leave its plan as it is."""
        self._drop(cause)
        self.status.report('idle', str(cause), goal.stamp)

    def _drop(self, cause: HazmatError) -> None:
        """End the goal and all work for it."""
        goal, self._goal = self._goal, None
        self._inputs.frames.give_up('goal')
        self._worker.cancel('goal')
        if goal and goal.action:
            NavigateServer.abort(goal.action, cause)


class _RosLog(logging.Handler):
    """Passes the library's warnings, such as of a stale table, to the ROS log."""

    def emit(self, record: logging.LogRecord) -> None:
        get_logger('planner_node').warning(record.getMessage())


def main() -> int:
    """Run the node."""
    logging.getLogger('hazmat_qplanner').addHandler(_RosLog())
    return run(PlannerNode)
