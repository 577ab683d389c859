"""``gazebo_node``: the firmware, localiser and camera of the robot in Gazebo."""

from typing import Any

import numpy as np
from geometry_msgs.msg import PoseStamped, Twist
from nav_msgs.msg import Odometry
from rclpy.clock import Clock as RclpyClock
from rclpy.clock import ClockType
from rclpy.duration import Duration
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Empty, Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from hazmat_qplanner.gazebo.grip import Grip
from hazmat_qplanner.gazebo.servos import CONTROLLERS, Servos
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import pose_from_msg, pose_to_msg, seconds
from hazmat_qplanner.ros.node import HazmatNode, run
from hazmat_qplanner.ros.polling import Inbox
from hazmat_qplanner.ros.sim_commands import Commands
from hazmat_qplanner.ros.sim_tf import TreePublisher
from hazmat_qplanner.ros.topics import SENSOR
from hazmat_qplanner.simulation.goods import Detector, DetectorConfig
from hazmat_qplanner.simulation.world import to_base

COMMAND_TIMEOUT = 0.5  # s; Gazebo's drive would hold its last command for ever


class GazeboNode(HazmatNode):
    """Steps with each message on ``odom``, which is the true pose and Gazebo's time."""

    def __init__(self, **options: Any) -> None:
        super().__init__('gazebo_node', **options)
        self._detector = Detector(self.declare(DetectorConfig), np.random.default_rng(0))
        self._tree = TreePublisher(self)
        self._servos, self._grip = Servos(), Grip()
        self._time = self._commanded_at = 0.0
        self._pose = Pose()
        self._clock_out = self.create_publisher(Clock, '/clock', 1)
        self._joints_out = self.create_publisher(JointState, 'joint_states', 10)
        self._goods_out = self.create_publisher(PoseStamped, 'goods_pose', 10)
        self._wheels = self.create_publisher(Twist, 'gazebo/cmd_vel', 1)
        self._controllers = {
            name: self.create_publisher(JointTrajectory, f'gazebo/{name}', 1)
            for name in CONTROLLERS
        }
        self._attach = self.create_publisher(Empty, 'gazebo/attach', 1)
        self._detach = self.create_publisher(Empty, 'gazebo/detach', 1)
        # The world is paused until the container, which starts attached, has been let go.
        steady = RclpyClock(clock_type=ClockType.STEADY_TIME)
        self._starter = self.create_timer(0.2, lambda: self._detach.publish(Empty()), clock=steady)
        self.create_subscription(Odometry, 'odom', self._step, SENSOR)
        self._joints = Inbox(self, JointState, 'gazebo/joint_states')  # five to each odom
        self.create_subscription(PoseStamped, 'gazebo/container', self._detect, SENSOR)
        Commands(self, self._drive, self._follow)
        self.status.report('waiting', 'no odom from Gazebo yet: is the bridge running?')

    def close(self) -> None:
        """Leave the base at rest."""
        self._wheels.publish(Twist())

    def _drive(self, speed: float, turn_rate: float) -> None:
        twist = Twist()
        twist.linear.x, twist.angular.z = speed, turn_rate
        self._wheels.publish(twist)
        self._commanded_at = self._time

    def _follow(self, *trajectory: Any) -> None:
        self._servos.finger_stop = self._grip.finger_stop
        for controller, points in self._servos.follow(self._time, *trajectory):
            message = JointTrajectory(joint_names=list(CONTROLLERS[controller]))
            message.points = [
                JointTrajectoryPoint(positions=at, time_from_start=Duration(seconds=t).to_msg())
                for t, at in points
            ]
            self._controllers[controller].publish(message)

    def _step(self, odometry: Odometry) -> None:
        stamp = odometry.header.stamp
        before, self._time = self._time, seconds(stamp)
        if not 0 < before <= self._time:  # the first step, or the world was reset
            self._servos, self._grip = Servos(), Grip()
            self._starter.cancel()
            self._detach.publish(Empty())
            self.status.report('running', 'Gazebo is running')
        if not 0 <= self._time - self._commanded_at <= COMMAND_TIMEOUT:
            self._drive(0.0, 0.0)
        self._pose = pose_from_msg(odometry.pose.pose, 'the pose on odom')
        self._tree.publish_base(stamp, self._pose, self._pose)
        for _, joints in self._joints.take():
            self._publish_joints(joints)
        self._clock_out.publish(Clock(clock=stamp))

    def _publish_joints(self, message: JointState) -> None:
        counted = dict(zip(message.name, message.position, strict=True))
        positions = self._servos.positions(counted)
        held = self._grip.held
        self._grip.update(positions)
        if self._grip.held != held:
            (self._detach if held else self._attach).publish(Empty())
        header = Header(stamp=message.header.stamp)
        self._joints_out.publish(
            JointState(header=header, name=list(positions), position=list(positions.values()))
        )
        self._tree.publish_joints(header.stamp, counted | positions)

    def _detect(self, container: PoseStamped) -> None:
        centre = container.pose.position
        self._grip.container = to_base(self._pose, (centre.x, centre.y, centre.z))
        goods = self._detector.detect(self._grip.container)
        if goods is not None:
            header = Header(stamp=container.header.stamp, frame_id='base_link')
            pose = pose_to_msg(Pose(*goods[:2]), goods[2])
            self._goods_out.publish(PoseStamped(header=header, pose=pose))


def main() -> int:
    """Run the node."""
    return run(GazeboNode)
