"""``~/status``: how a node tells people and other nodes what it is doing."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.event_handler import SubscriptionEventCallbacks
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.ros.topics import LATCHED

HEARTBEAT = 1.0  # s of wall time between repeats; silence means that the node has died
SILENCE = 3.5  # s of wall time without a status, after which a node counts as dead
_WATCH_PERIOD = 0.5
_LEVELS = {
    'failed': DiagnosticStatus.ERROR,
    'waiting': DiagnosticStatus.WARN,
    'blocked': DiagnosticStatus.WARN,
    'stopped': DiagnosticStatus.WARN,
}
_EVERY_CHANGE = QoSProfile(depth=10, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def stamp_text(stamp: Time) -> str:
    """A stamp as it stands in a status: seconds with nine decimals."""
    return f'{stamp.sec}.{stamp.nanosec:09d}'


class StatusPublisher:
    """Latches the status, logs its changes, and repeats it there and on ``/diagnostics``."""

    def __init__(self, node: Node) -> None:
        self._node = node
        self._status = node.create_publisher(DiagnosticStatus, '~/status', LATCHED)
        self._diagnostics = node.create_publisher(DiagnosticArray, '/diagnostics', 10)
        self._message: DiagnosticStatus | None = None
        self._started = f'{time.time():.6f}'  # tells a restarted node from the one before it
        node.create_timer(HEARTBEAT, self._repeat, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def report(self, state: str, reason: str, stamp: Time | None = None, **values: object) -> None:
        """Set the status. ``stamp`` is that of the request which it answers."""
        pairs = {'state': state, 'reason': reason, 'stamp': stamp_text(stamp or Time()), **values}
        pairs['started'] = self._started
        message = DiagnosticStatus(
            level=_LEVELS.get(state, DiagnosticStatus.OK),
            name=self._node.get_fully_qualified_name(),
            message=f'{state}: {reason}',
            hardware_id='hazmat_qplanner',
            values=[KeyValue(key=key, value=str(value)) for key, value in pairs.items()],
        )
        previous, self._message = self._message, message
        if message == previous:
            return
        self._status.publish(message)
        if previous is None or previous.message != message.message:
            logger = self._node.get_logger()
            if message.level == DiagnosticStatus.OK:
                logger.info(message.message)
            elif message.level == DiagnosticStatus.WARN:
                logger.warning(message.message)
            else:
                logger.error(message.message)

    def fail(self, error: HazmatError, stamp: Time | None = None, **values: object) -> None:
        """Report the state ``failed``, with the error's message and code."""
        self.report('failed', str(error), stamp, code=error.code, **values)

    def _repeat(self) -> None:
        if self._message is not None:
            self._status.publish(self._message)
            array = DiagnosticArray(status=[self._message])
            array.header.stamp = self._node.get_clock().now().to_msg()
            self._diagnostics.publish(array)


@dataclass(frozen=True)
class Status:
    """Another node's status. ``stamp`` compares with `stamp_text`."""

    state: str
    reason: str
    stamp: str
    values: dict[str, str]

    @classmethod
    def of(cls, message: DiagnosticStatus) -> 'Status':
        """Read a status message."""
        values = {pair.key: pair.value for pair in message.values}
        return cls(
            values.get('state', ''), values.get('reason', ''), values.get('stamp', ''), values
        )


def watch_status(node: Node, other: str, callback: Callable[[Status], None]) -> None:
    """Call back with each status, repeats included, of the node ``other`` in this namespace."""
    node.create_subscription(
        DiagnosticStatus,
        f'{other}/status',
        lambda message: callback(Status.of(message)),
        _EVERY_CHANGE,
        event_callbacks=SubscriptionEventCallbacks(use_default_callbacks=False),
    )


class NodeDiedError(HazmatError):
    """Another node has fallen silent, or has been restarted and so has forgotten its work."""

    code = 'node_died'


class Peer:
    """Another node in this namespace. ``status`` is None until it is heard, and once it is dead.

    ``on_death`` gets the error and the node's last status.
    """

    def __init__(
        self,
        node: Node,
        name: str,
        on_death: Callable[[NodeDiedError, Status], None],
        on_status: Callable[[Status], None] = lambda _: None,
    ) -> None:
        self.name = name
        self.status: Status | None = None
        self._on_death, self._on_status = on_death, on_status
        self._silence = 0.0
        watch_status(node, name, self._hear)
        node.create_timer(_WATCH_PERIOD, self._watch, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def _hear(self, status: Status) -> None:
        if self.status and self.status.values.get('started') != status.values.get('started'):
            self._bury(self.status, 'has died and been restarted')
        self.status, self._silence = status, 0.0
        self._on_status(status)

    def _watch(self) -> None:
        # Counted in timer calls, so that a pause of this process is not blamed on the other.
        self._silence += _WATCH_PERIOD
        if self.status and self._silence > SILENCE:
            self._bury(self.status, f'has died: no status for {SILENCE:g} s')

    def _bury(self, last: Status, cause: str) -> None:
        self.status = None
        self._on_death(NodeDiedError(f'{self.name} {cause}'), last)


def watch_errand(node: Node, on_lost: Callable[[HazmatError], None]) -> None:
    """Call back if delivery_node dies in the middle of an errand."""

    def on_death(error: NodeDiedError, last: Status) -> None:
        if last.values.get('busy') == 'True':
            on_lost(error)

    Peer(node, 'delivery_node', on_death)
