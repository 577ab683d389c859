"""``delivery_node``: turns an errand into goals for the planner, the follower and the arm."""

from typing import Any

from rclpy.clock import Clock, ClockType
from rclpy.time import Time
from std_msgs.msg import Header, String
from visualization_msgs.msg import MarkerArray

from hazmat_qplanner.delivery.config import DeliveryConfig
from hazmat_qplanner.delivery.errand import Courier, ErrandError
from hazmat_qplanner.delivery.stations import load_stations
from hazmat_qplanner.errors import CancelledError, FrameError, HazmatError
from hazmat_qplanner.files import brief, shipped
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.crew import Crew
from hazmat_qplanner.ros.frames import Frames
from hazmat_qplanner.ros.node import HazmatNode, run
from hazmat_qplanner.ros.station_markers import station_markers
from hazmat_qplanner.ros.topics import LATCHED

_TICK = 0.2  # s of wall time
_WORTH_SAYING = 0.5  # s of waiting for a node
_PLAN_GRACE = 1.0  # s in which the planner names a path that the follower already has
_DONE = ('arrived', 'picked', 'placed', 'idle')


class DeliveryNode(HazmatNode):
    """Runs the `Courier`'s steps through the `Crew`, and halts the robot when one fails."""

    def __init__(self, **options: Any) -> None:
        super().__init__('delivery_node', **options)
        self._config = self.declare(DeliveryConfig)
        stations = load_stations(self._config.stations or shipped('plant/stations.yaml'))
        self._courier = Courier(stations)
        self._frames = Frames(self)
        self._crew = Crew(self, self._update, self._on_death)
        self._text, self._received = '', Time().to_msg()  # of the last errand that was not refused
        self._awaited = ''  # what is in the way of the step in hand
        self._refusal = ''
        self._waited = 0.0  # s for which no node has been at work on that step
        self._diverted = 0.0  # s for which the follower has had another path
        self._last_order = 0  # its stamp, ns
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._timer = self.create_timer(_TICK, self._tick, clock=steady)
        markers = station_markers(stations.values(), self._frames.map)
        self.create_publisher(MarkerArray, 'markers', LATCHED).publish(markers)
        self.create_subscription(String, 'errand', self._on_errand, 10)
        self.serve('~/cancel', self._cancel)
        self._report()

    def close(self) -> None:
        """Leave no errand running with nobody to watch it."""
        if self._courier.errand:
            self._fail(CancelledError('delivery_node was shut down'))

    def _on_errand(self, message: String) -> None:
        running = self._courier.errand
        if not running:
            self._text, self._received = message.data[:200], self.get_clock().now().to_msg()
            self._waited, self._refusal = 0.0, ''
        try:
            self._courier.accept(message.data)
        except HazmatError as error:
            if running:
                self._refusal = f'refused {brief(message.data)}: {error}'
            else:
                self._courier.fail(error)
        else:
            self._timer.reset()
            self._crew.halt()  # whatever the robot was doing
        self._update()

    def _cancel(self) -> str:
        if not self._courier.errand:
            raise ErrandError('no errand is running', 'idle')
        self._fail(CancelledError('the errand was cancelled'))
        return self._courier.reason

    def _on_death(self, error: HazmatError) -> None:
        if self._courier.errand:
            self._fail(error)
        else:
            self.get_logger().warning(str(error))

    def _tick(self) -> None:
        if self._courier.errand:
            self._waited += _TICK
            self._diverted = self._diverted + _TICK if self._crew.diverted else 0.0
            self._update()
        else:
            self._timer.cancel()

    def _update(self) -> None:
        try:
            self._courier.feel(self._robot(), self._crew.holding, self._crew.reaching)
            if self._courier.step:
                self._watch_step()
            elif self._courier.errand:
                self._try_to_begin()
        except FrameError as error:
            self._awaited = str(error)
        except HazmatError as error:
            self._fail(error)
        if self._courier.errand and self._waited > self._config.answer_timeout:
            waited = f'gave up after {self._config.answer_timeout:g} s'
            self._fail(ErrandError(f'{waited}: {self._awaited}', 'no_answer'))
        self._report()

    def _try_to_begin(self) -> None:
        if awaited := self._crew.awaited():
            self._await(awaited)
        else:
            robot, _ = self._frames.robot_pose()
            self._courier.begin(robot, self._crew.stowed, self._crew.may_hold)
            self._order(robot)

    def _watch_step(self) -> None:
        state, reason = self._crew.progress()
        if self._crew.diverted:
            if self._diverted > _PLAN_GRACE:
                raise ErrandError('follower_node was given another path', 'superseded')
        elif state in _DONE:
            robot, _ = self._frames.robot_pose()
            self._courier.advance(robot)
            self._order(robot)
        elif state in ('unanswered', 'waiting'):
            self._await(reason)
        else:
            self._awaited, self._waited = reason if state == 'blocked' else '', 0.0

    def _await(self, reason: str) -> None:
        if self._waited > _WORTH_SAYING:
            self._awaited = reason

    def _order(self, robot: Pose) -> None:
        self._awaited = self._refusal = ''
        self._waited = self._diverted = 0.0
        if step := self._courier.step:
            self._last_order = max(self.get_clock().now().nanoseconds, self._last_order + 1)
            stamp = Time(nanoseconds=self._last_order).to_msg()
            self._crew.order(step, robot, Header(stamp=stamp, frame_id=self._frames.map))

    def _fail(self, error: HazmatError) -> None:
        self._courier.fail(error)
        self._crew.halt()
        self._awaited = self._refusal = ''
        self._report()

    def _robot(self) -> Pose | None:
        try:
            return self._frames.robot_pose()[0]
        except FrameError:
            return None

    def _report(self) -> None:
        courier = self._courier
        parts = [courier.account(self._robot()), self._awaited, self._refusal]
        reason = '; '.join(filter(None, parts))
        values = {'errand': self._text, 'busy': bool(courier.errand), 'holding': courier.holding}
        if courier.failure:
            values['code'] = courier.failure.code
        self.status.report(courier.state, reason, self._received, **values)


def main() -> int:
    """Run the node."""
    return run(DeliveryNode)
