"""What `arm_node` sends: trajectories, gripper commands, and the goods estimate as markers."""

from dataclasses import dataclass

from geometry_msgs.msg import Point, Vector3
from rclpy.action import ActionClient
from rclpy.duration import Duration
from std_msgs.msg import ColorRGBA, Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint
from visualization_msgs.msg import Marker, MarkerArray

from hazmat_qplanner.arm.estimate import Estimate
from hazmat_qplanner.arm.failures import ArmNotFollowingError
from hazmat_qplanner.arm.trajectory import Trajectory
from hazmat_qplanner.errors import InstallationError
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.settings import Settings, setting

try:
    from control_msgs.action import GripperCommand
except ImportError:
    GripperCommand = None

GRIPPER_ACTION = 'gripper_controller/gripper_cmd'
GRIPPER_TOPIC = 'gripper_controller/joint_trajectory'


@dataclass(frozen=True)
class GripperConfig(Settings):
    """How commands get to the gripper."""

    gripper_interface: str = setting(
        'auto',
        'the GripperCommand action or a joint trajectory; auto takes the action if it is served',
        choices=('auto', 'action', 'trajectory'),
    )
    gripper_effort: float = setting(5.0, 'max_effort of the GripperCommand action, N', low=0)


class GripperLink:
    """Sends the gripper's commands. Whether they worked is judged from joint_states."""

    def __init__(self, node: HazmatNode) -> None:
        self._config = node.declare(GripperConfig)
        self._publisher = node.create_publisher(JointTrajectory, GRIPPER_TOPIC, 10)
        self._client = None
        interface = self._config.gripper_interface
        if GripperCommand is not None and interface != 'trajectory':
            self._client = ActionClient(node, GripperCommand, GRIPPER_ACTION)
        elif interface == 'auto':
            node.get_logger().info(
                f'the gripper is driven on {GRIPPER_TOPIC}: control_msgs is not installed'
            )

    def check(self) -> None:
        """Raise the reason, if the interface that was asked for is not there."""
        if self._config.gripper_interface != 'action':
            return
        if self._client is None:
            raise InstallationError(
                'the package control_msgs is not installed: install it, or set '
                'gripper_interface:=trajectory'
            )
        if not self._client.server_is_ready():
            raise ArmNotFollowingError(f'nothing serves {GRIPPER_ACTION}: start its controller')

    def send(self, command: Trajectory) -> None:
        """Send a command of one point."""
        if self._client is None or not self._client.server_is_ready():
            self._publisher.publish(trajectory_to_msg(command))
            return
        goal = GripperCommand.Goal()
        goal.command.position = float(command.positions[-1, 0])
        goal.command.max_effort = self._config.gripper_effort
        self._client.send_goal_async(goal)


def trajectory_to_msg(trajectory: Trajectory) -> JointTrajectory:
    """The message has a zero stamp, which tells a controller to start on receipt."""
    rows = zip(trajectory.times, trajectory.positions, trajectory.velocities, strict=True)
    points = [
        JointTrajectoryPoint(
            time_from_start=Duration(nanoseconds=round(time * 1e9)).to_msg(),
            positions=positions.tolist(),
            velocities=velocities.tolist(),
        )
        for time, positions, velocities in rows
    ]
    return JointTrajectory(joint_names=list(trajectory.names), points=points)


def estimate_to_markers(estimate: Estimate, header: Header) -> MarkerArray:
    """A dot at the estimate, and a clear ball that holds the goods with 99% confidence."""
    markers = []
    for name, size, alpha in (
        ('goods_estimate', 0.004, 1.0),
        ('goods_uncertainty', min(max(2 * estimate.radius, 0.001), 1.0), 0.35),
    ):
        marker = Marker(header=header, ns=name, type=Marker.SPHERE)
        marker.pose.position = Point(**dict(zip('xyz', estimate.position.tolist(), strict=True)))
        marker.scale = Vector3(x=size, y=size, z=size)
        marker.color = ColorRGBA(r=1.0, g=0.5, b=0.0, a=alpha)
        markers.append(marker)
    return MarkerArray(markers=markers)
