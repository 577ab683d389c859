"""``~/status``: how a node tells people and other nodes what it is doing."""

from collections.abc import Callable
from dataclasses import dataclass

from builtin_interfaces.msg import Time
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from rclpy.clock import Clock, ClockType
from rclpy.node import Node
from rclpy.qos import DurabilityPolicy, QoSProfile

from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.ros.topics import LATCHED

HEARTBEAT = 1.0  # s of wall time between repeats; silence means that the node has died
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
        node.create_timer(HEARTBEAT, self._repeat, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def report(self, state: str, reason: str, stamp: Time | None = None, **values: object) -> None:
        """Set the status. ``stamp`` is that of the request which it answers."""
        pairs = {'state': state, 'reason': reason, 'stamp': stamp_text(stamp or Time()), **values}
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
    )
