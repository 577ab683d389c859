"""The planner, the follower and the arm, as delivery_node commands and hears them."""

import time
from collections.abc import Callable, Collection

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.task import Future
from std_msgs.msg import Header
from std_srvs.srv import Trigger

from hazmat_qplanner.delivery.errand import DOCKINGS, DRIVES, Action, ErrandError, Step
from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.brake import Brake
from hazmat_qplanner.ros.convert import pose_to_msg
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.path_cdr import serialise_path
from hazmat_qplanner.ros.status import NodeDiedError, Peer, Status, stamp_text

_ARM_SERVICES = {Action.STOW: 'arm_node/stow', Action.PICK: 'pick', Action.PLACE: 'place'}
_HALTS = {
    'planner_node': 'planner_node/cancel',
    'follower_node': 'stop',
    'arm_node': 'arm_node/cancel',
}
_ARM_AT_REST = ('idle', 'picked', 'placed', 'failed')
_BASE_UNDER_WAY = ('following', 'blocked')
_REPLY_WAIT = 1.0  # s; Fast DDS drops the reply to a client that it has yet to discover


class Crew:
    """Hands one step at a time to the node that does it, and reads the outcome from statuses."""

    def __init__(
        self, node: HazmatNode, on_news: Callable[[], None], on_death: Callable[[HazmatError], None]
    ) -> None:
        self._on_news, self._on_death = on_news, on_death
        self._brake = Brake(node)
        self._planner = Peer(node, 'planner_node', self._bury, self._hear_planner)
        self._follower = Peer(node, 'follower_node', self._bury_follower, self._hear_follower)
        self._arm = Peer(node, 'arm_node', self._bury, self._hear_arm)
        self._peers = (self._planner, self._follower, self._arm)
        for simulator in ('simulator_node', 'gazebo_node'):
            Peer(node, simulator, self._bury)
        self.may_hold, self.reaching, self.stowed = False, False, True
        self._holder: str | None = None  # the run of arm_node that last said it holds goods
        self._goal = node.create_publisher(PoseStamped, 'goal_pose', 1)
        self._dock = node.create_publisher(Path, 'dock_plan', 1)
        self._place = node.create_publisher(PoseStamped, 'place_pose', 1)
        names = (*_ARM_SERVICES.values(), *_HALTS.values())
        self._clients = {name: node.create_client(Trigger, name) for name in names}
        self._halts: list[Future] = []
        self._halted_at = 0.0
        self._arm_call = Future()
        self._action: Action | None = None  # of the step in hand
        self._request = ''  # the stamp under which the step in hand is reported
        self._plans: set[str] = set()  # the stamps of the paths that serve it
        self._goal_stamp = ''  # of the planner's last goal
        self._plan_stamp = ''  # of the follower's last path before the step in hand
        self._superseded = False

    @property
    def diverted(self) -> bool:
        """Whether the follower has a path that is not known to serve the step in hand."""
        status = self._follower.status
        return status is not None and status.stamp not in (self._plan_stamp, *self._plans)

    @property
    def holding(self) -> bool:
        """Whether there are goods in hand. A restarted arm_node knows only once it has worked."""
        return self._holder is not None

    def awaited(self) -> str:
        """What keeps an errand from starting, or ''."""
        for peer in self._peers:
            if peer.status is None:
                return f'no status from {peer.name}: is it running in this namespace?'
        for publisher in (self._goal, self._dock, self._place):
            if not publisher.get_subscription_count():
                return f'nothing listens on {publisher.topic_name}'
        for name, client in self._clients.items():
            if not client.service_is_ready():
                return f'the service {name} is missing'
        if not all(call.done() for call in self._halts):
            if time.monotonic() > self._halted_at + _REPLY_WAIT:
                self.halt()
            return 'a node has not answered the call to stop'
        if self._follower.status and self._follower.status.state in _BASE_UNDER_WAY:
            return 'the base is still under way'
        if self._arm.status and self._arm.status.state not in _ARM_AT_REST:
            return f'arm_node is {self._arm.status.state}: {self._arm.status.reason}'
        return ''

    def order(self, step: Step, robot: Pose, header: Header) -> None:
        """Start a step. The header's stamp must differ from that of the step before."""
        self._action, self._request, self._plans = step.action, stamp_text(header.stamp), set()
        self._plan_stamp = self._follower.status.stamp if self._follower.status else ''
        self._superseded = False
        if step.action is Action.PLACE:
            x, y, z = step.station.place
            self._place.publish(PoseStamped(header=header, pose=pose_to_msg(Pose(x, y), z)))
        if step.action in DRIVES:
            self._goal.publish(PoseStamped(header=header, pose=pose_to_msg(step.goal)))
        elif step.action in DOCKINGS:
            self._plans.add(self._request)
            self._dock.publish(serialise_path(step.dock_path(robot), header))
        else:
            self._arm_call = self._call(_ARM_SERVICES[step.action])

    def progress(self) -> tuple[str, str]:
        """The state and the reason of the node that has the step. Raises if it has failed."""
        if self._superseded:
            raise ErrandError('planner_node was given another goal', 'superseded')
        if self._action in _ARM_SERVICES:
            reply = self._arm_call.result()
            if reply and not reply.success:
                if reply.message.startswith('nothing grasped'):
                    self._holder = None
                raise ErrandError(f'arm_node: {reply.message}', 'refused')
            return _word(self._arm, self._arm_request)
        if self._action in DRIVES:
            state, reason = _word(self._planner, [self._request])
            if not self._plans:
                if state == 'idle':
                    raise ErrandError(reason, 'cancelled')
                return state, reason
        return _word(self._follower, self._plans)

    def halt(self) -> None:
        """Stop the base gently and the arm where it is. The grip stays."""
        self._action, self._halted_at = None, time.monotonic()
        services = [_HALTS[peer.name] for peer in self._peers if peer.status]
        ready = [name for name in services if self._clients[name].service_is_ready()]
        self._halts = [self._call(name) for name in ready]

    @property
    def _arm_request(self) -> list[str]:
        """The stamp that ends the arm's answer to its last call, once there is one."""
        reply = self._arm_call.result()
        return reply.message.split()[-1:] if reply else []

    def _halt_if_overtaken(self, at_work: Status) -> None:
        """A call to stop skips a silent node, and can arrive before the order that it undoes."""
        if self._action is None and at_work.stamp in (self._request, *self._arm_request):
            self.halt()

    def _call(self, service: str) -> Future:
        call = self._clients[service].call_async(Trigger.Request())
        call.add_done_callback(lambda _: self._on_news())
        return call

    def _hear_planner(self, status: Status) -> None:
        if status.stamp == self._request and 'plan_stamp' in status.values:
            self._plans.add(status.values['plan_stamp'])
        if status.state in ('planning', 'planned'):
            self._superseded |= status.stamp not in (self._request, self._goal_stamp)
            self._halt_if_overtaken(status)
        self._goal_stamp = status.stamp
        self._on_news()

    def _hear_follower(self, status: Status) -> None:
        self._brake.release()
        if status.state in _BASE_UNDER_WAY and status.values.get('stopping') != 'True':
            self._halt_if_overtaken(status)
        self._on_news()

    def _hear_arm(self, status: Status) -> None:
        run = status.values.get('started', '')
        if status.values.get('holding') == 'True':
            self._holder = run
        elif run == self._holder or status.state in ('picking', 'placed'):
            self._holder = None
        self.may_hold = status.values.get('may_hold') == 'True'
        self.reaching = status.state == 'picking'
        self.stowed = status.values.get('stowed') == 'True'
        if status.state not in _ARM_AT_REST:
            self._halt_if_overtaken(status)
        self._on_news()

    def _bury(self, error: NodeDiedError, _: Status) -> None:
        self._on_death(error)

    def _bury_follower(self, error: NodeDiedError, last: Status) -> None:
        if last.state in _BASE_UNDER_WAY:
            self._brake.apply()
        self._on_death(error)


def _word(peer: Peer, stamps: Collection[str]) -> tuple[str, str]:
    """What a node says about a request with one of these stamps."""
    status = peer.status
    if status is None or status.stamp not in stamps:
        return 'unanswered', f'{peer.name} has not taken up the step'
    reason = f'{peer.name}: {status.reason}'
    if status.state in ('failed', 'stopped'):
        raise ErrandError(reason, status.values.get('code', 'stopped'))
    return status.state, reason
