"""``arm_node``: picks goods at a noisy pose, and places them."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from builtin_interfaces.msg import Time
from rclpy.clock import Clock, ClockType
from sensor_msgs.msg import JointState
from std_msgs.msg import Header, String
from trajectory_msgs.msg import JointTrajectory
from visualization_msgs.msg import MarkerArray

from hazmat_qplanner.arm.config import ArmConfig
from hazmat_qplanner.arm.estimate import Estimate
from hazmat_qplanner.arm.sequencer import Sequencer
from hazmat_qplanner.arm.trajectory import PERIOD
from hazmat_qplanner.errors import CancelledError
from hazmat_qplanner.ros.arm_outputs import GripperLink, estimate_to_markers, trajectory_to_msg
from hazmat_qplanner.ros.arm_targets import Targets
from hazmat_qplanner.ros.frames import Frames
from hazmat_qplanner.ros.node import HazmatNode, run
from hazmat_qplanner.ros.once import watch_emergency_stop
from hazmat_qplanner.ros.polling import IDLE_PERIOD, JOINT_DEPTH, Inbox
from hazmat_qplanner.ros.status import stamp_text
from hazmat_qplanner.ros.topics import LATCHED, subscribe_any
from hazmat_qplanner.settings import Settings, setting


@dataclass(frozen=True)
class DescriptionConfig(Settings):
    """The other way to name the arm, beside ``urdf``."""

    robot_description: str | None = setting(
        None, 'URDF as text; without it or urdf, the topic of this name is heard'
    )


class ArmNode(HazmatNode):
    """Converts messages for a `Sequencer`, and steps it while it is busy."""

    def __init__(self, **options: Any) -> None:
        super().__init__('arm_node', **options)
        self._config = self.declare(ArmConfig)
        self._frames = Frames(self)
        self._gripper = GripperLink(self)
        self._sequencer = Sequencer(self._config)
        self._targets = Targets(self, self._frames, self._sequencer)
        self._description: str | None = None
        self._request = Time()
        self._placing = False
        self._reported: tuple[object, ...] = ()
        self._drawn: Estimate | None = None

        self._arm = self.create_publisher(JointTrajectory, 'arm_controller/joint_trajectory', 10)
        self._markers = self.create_publisher(MarkerArray, 'markers', LATCHED)
        self._timer = self.create_timer(PERIOD, self._step)
        self._timer.cancel()
        self._joint_states = Inbox(self, JointState, 'joint_states', JOINT_DEPTH)
        steady = Clock(clock_type=ClockType.STEADY_TIME)
        self.create_timer(IDLE_PERIOD, self._watch_joints, clock=steady)
        watch_emergency_stop(self, self._on_emergency_stop)
        description = self.declare(DescriptionConfig).robot_description
        if not (self._config.urdf or description):
            subscribe_any(self, String, 'robot_description', self._on_description)
        self._describe(None if self._config.urdf else description)
        self.serve('pick', lambda: self._start('pick', self._sequencer.pick))
        self.serve('place', lambda: self._start('place', self._sequencer.place))
        self.serve('~/stow', lambda: self._start('stow', self._sequencer.stow))
        self.serve('~/cancel', self._cancel)

    def close(self) -> None:
        """Leave the arm at rest and the grip as it is."""
        self._sequencer.halt(CancelledError('cancelled: arm_node is shutting down'))
        self._step()

    def _describe(self, urdf: str | None) -> None:
        self._description = urdf
        self._sequencer.describe(urdf, self._frames.base)
        self._step()

    def _on_description(self, message: String) -> None:
        if message.data != self._description:
            self._describe(message.data)

    def _start(self, name: str, begin: Callable[[float], None]) -> str:
        if name != 'stow':
            self._gripper.check()
        self._read_joints()
        begin(self.now())
        self._request, self._placing = self.get_clock().now().to_msg(), name == 'place'
        self._timer.reset()
        self._step()
        return f'{name} accepted at {stamp_text(self._request)}'

    def _cancel(self) -> str:
        reply = 'cancelled' if self._sequencer.busy else 'nothing to cancel'
        self._sequencer.cancel()
        self._step()
        return reply

    def _on_emergency_stop(self, engaged: bool) -> None:
        self._sequencer.set_emergency_stop(engaged)
        self._step()

    def _read_joints(self) -> None:
        for stamp, message in self._joint_states.take():
            self._sequencer.joints.update(stamp, message.name, message.position)

    def _watch_joints(self) -> None:
        self._read_joints()
        self._report()

    def _step(self) -> None:
        sequencer = self._sequencer
        self._read_joints()
        if self._placing and sequencer.state == 'waiting':
            self._targets.aim_place()
        for command in sequencer.step(self.now()):
            if command.names == (self._config.gripper_joint,):
                self._gripper.send(command)
            else:
                self._arm.publish(trajectory_to_msg(command))
        if self._placing and sequencer.state == 'placing' and not sequencer.holding:
            self._targets.forget_place()
            self._placing = False
        if sequencer.estimate is not None and sequencer.estimate is not self._drawn:
            self._drawn = sequencer.estimate
            header = Header(frame_id=self._frames.base, stamp=self.get_clock().now().to_msg())
            self._markers.publish(estimate_to_markers(self._drawn, header))
        if not sequencer.busy:
            self._timer.cancel()
        self._report()

    def _report(self) -> None:
        sequencer = self._sequencer
        values = {name: getattr(sequencer, name) for name in ('stowed', 'holding', 'may_hold')}
        report = (sequencer.state, sequencer.reason, values, self._request)
        if report == self._reported:
            return
        self._reported = report
        if sequencer.error:
            self.status.fail(sequencer.error, self._request, **values)
        else:
            self.status.report(sequencer.state, sequencer.reason, self._request, **values)


def main() -> int:
    """Run the node."""
    return run(ArmNode)
