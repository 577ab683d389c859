"""Serving Nav2's actions: accept at once, answer later, and let a new goal preempt the old."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from rclpy.action import ActionServer, CancelResponse
from rclpy.task import Future

from hazmat_qplanner.ros.node import HazmatNode

try:
    from nav2_msgs import action as nav2_actions
except ImportError:
    nav2_actions = None


def nav2_available(node: HazmatNode) -> bool:
    """Whether Nav2's actions can be served. If not, the node's log says why."""
    if nav2_actions is None:
        node.get_logger().info('the Nav2 actions are off: the package nav2_msgs is not installed')
    return nav2_actions is not None


@dataclass
class ActiveGoal:
    """An accepted goal. Only its first ending counts."""

    handle: Any
    kind: Any
    ended: Future = field(default_factory=Future)

    @property
    def request(self) -> Any:
        """The goal message."""
        return self.handle.request

    def feedback(self, **values: Any) -> None:
        """Publish feedback, unless the goal has ended."""
        if not self.ended.done():
            self.handle.publish_feedback(self.kind.Feedback(**values))

    def succeed(self, **values: Any) -> None:
        """End with success."""
        self._end(self.handle.succeed, self.kind.Result(**values))

    def abort(self, code: int, reason: str) -> None:
        """End with one of Nav2's error codes, or as cancelled if the client asked for that."""
        result = self.kind.Result()
        for name, value in (('error_code', code), ('error_msg', reason)):
            if hasattr(result, name):  # the fields differ between Nav2 releases
                setattr(result, name, value)
        self._end(
            self.handle.canceled if self.handle.is_cancel_requested else self.handle.abort, result
        )

    def _end(self, transition: Callable[[], None], result: Any) -> None:
        if not self.ended.done():
            transition()
            self.ended.set_result(result)


class GoalServer:
    """An action server with one goal at a time, whose callbacks return at once.

    ``on_goal`` starts the work, and someone later ends the goal. A goal still active when the next
    arrives is aborted, as in Nav2. ``on_cancel`` stops the work; the goal is then ended here.
    """

    def __init__(
        self,
        node: HazmatNode,
        kind: Any,
        name: str,
        on_goal: Callable[[ActiveGoal], None],
        on_cancel: Callable[[], object],
    ) -> None:
        self._kind, self._on_goal, self._on_cancel = kind, on_goal, on_cancel
        self._goal: ActiveGoal | None = None
        self._results: dict[bytes, Future] = {}
        # rclpy marks a goal as cancelling only after the cancel callback, so finish a turn later.
        self._cancelled = node.create_guard_condition(self._finish_cancel)
        self._server = ActionServer(
            node,
            kind,
            name,
            self._result,
            handle_accepted_callback=self._accept,
            cancel_callback=self._cancel,
            result_timeout=10,
        )

    @property
    def active(self) -> ActiveGoal | None:
        """The goal that has not ended yet, if any."""
        return self._goal if self._goal and not self._goal.ended.done() else None

    def _accept(self, handle: Any) -> None:
        if self.active:
            self.active.abort(0, 'preempted by a new goal')
        self._goal = ActiveGoal(handle, self._kind)
        self._results[bytes(handle.goal_id.uuid)] = self._goal.ended
        handle.execute()
        self._on_goal(self._goal)

    async def _result(self, handle: Any) -> Any:
        return await self._results.pop(bytes(handle.goal_id.uuid))

    def _cancel(self, _: Any) -> CancelResponse:
        self._cancelled.trigger()
        return CancelResponse.ACCEPT

    def _finish_cancel(self) -> None:
        if self.active and self.active.handle.is_cancel_requested:
            self.active.abort(0, 'cancelled')
            self._on_cancel()
