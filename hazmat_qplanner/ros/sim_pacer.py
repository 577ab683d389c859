"""Holding simulated time back for nodes that are slow, but not for dead ones."""

import time
from collections.abc import Callable

from rcl_interfaces.srv import GetParameterTypes
from rclpy.node import Node
from rclpy.task import Future

from hazmat_qplanner.ros.status import Peer

_ROLL_CALL_EVERY = 3  # steps, so that no node falls more than twice as many behind
_ANSWER_WAIT = 1.0  # s of wall time, after which time goes on regardless


class _Member:
    """A node that can be asked if it has caught up: it answers after all that came before."""

    def __init__(self, node: Node, name: str, on_answer: Callable[[], None]) -> None:
        self.peer = Peer(node, name, lambda *_: self._forget())
        self._client = node.create_client(GetParameterTypes, f'{name}/get_parameter_types')
        self._on_answer = on_answer
        self._question: Future | None = None
        self._asked_at = self._repeated_at = 0.0

    @property
    def awaited(self) -> bool:
        """Whether an answer is due."""
        return self._question is not None and not self.missing

    @property
    def missing(self) -> bool:
        """Whether an answer is overdue, or the node is heard but cannot be asked yet."""
        if self._question is None:
            return self.peer.status is not None and not self._client.service_is_ready()
        return time.monotonic() > self._asked_at + _ANSWER_WAIT

    def ask(self) -> None:
        """Ask, unless the node is absent or has been asked just now. An answer may get lost."""
        now, is_new = time.monotonic(), self._question is None
        due = is_new or now > self._repeated_at + _ANSWER_WAIT
        if due and self.peer.status and self._client.service_is_ready():
            self._forget()
            self._question = self._client.call_async(GetParameterTypes.Request())
            self._question.add_done_callback(self._hear)
            self._asked_at, self._repeated_at = now if is_new else self._asked_at, now

    def _hear(self, _: Future) -> None:
        self._question = None
        self._on_answer()

    def _forget(self) -> None:
        if self._question is not None:
            self._client.remove_pending_request(self._question)
            self._question = None


class Pacer:
    """``on_answer`` is called whenever `ready` may have become true."""

    def __init__(self, node: Node, on_answer: Callable[[], None]) -> None:
        self._on_answer = on_answer
        names = ('follower_node', 'delivery_node', 'planner_node', 'arm_node')
        self._members = [_Member(node, name, on_answer) for name in names]
        self._follower, self._delivery = self._members[:2]
        self._steps = 0
        # Answers after which the follower is known to have no command for this step: it gives
        # the first as it reads the clock, and the second after its timer has had its turn.
        self._answers_due = 2

    @property
    def busy(self) -> bool:
        """Whether a drive or an errand is in progress."""
        errand = self._delivery.peer.status
        return self._driving or (errand is not None and errand.values.get('busy') == 'True')

    @property
    def missing(self) -> bool:
        """Whether a node is no longer waited for."""
        return any(member.missing for member in self._members)

    def ready(self) -> bool:
        """Whether the next step may be taken. While it drives, the follower gets every step."""
        if self._driving and self._answers_due and not self._follower.awaited:
            self._answers_due -= 1
            self._follower.ask()
        if self._driving and self._follower.awaited:
            return False
        roll_is_due = self._steps % _ROLL_CALL_EVERY == 0
        return not (roll_is_due and any(member.awaited for member in self._members))

    def note_command(self) -> None:
        """The follower has sent its velocity for this step."""
        self._answers_due = 0
        self._on_answer()

    def note_step(self, hurried: bool) -> None:
        """A step has been taken. The roll is called only where time could run away."""
        if hurried and self._steps % _ROLL_CALL_EVERY == 0:
            for member in self._members:
                member.ask()
        self._steps += 1
        self._answers_due = 2

    @property
    def _driving(self) -> bool:
        status = self._follower.peer.status
        return status is not None and status.state == 'following'
