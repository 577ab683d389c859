"""What the simulated robot publishes: odometry, TF, the scan, its joints and detections."""

import array
from collections.abc import Collection

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node
from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import Header

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros import sim_tf
from hazmat_qplanner.ros.convert import pose_to_msg
from hazmat_qplanner.simulation import lidar
from hazmat_qplanner.simulation.world import SCAN_EVERY, STEP, World


class Sensors:
    """``by_tf`` says whether the map pose travels on TF. If not, odom carries it."""

    def __init__(self, node: Node, world: World, map_frame: str, by_tf: bool) -> None:
        self._world = world
        self._by_tf = by_tf and sim_tf.AVAILABLE
        self._tree = sim_tf.TreePublisher(node, map_frame)
        self._odom_out = node.create_publisher(Odometry, 'odom', 10)
        self._scan_out = node.create_publisher(LaserScan, 'scan', 10)
        self._joints_out = node.create_publisher(JointState, 'joint_states', 10)
        self._goods_out = node.create_publisher(PoseStamped, 'goods_pose', 10)
        # The messages are reused, since making one costs more than sending it.
        self._odom = Odometry(child_frame_id='base_footprint')
        self._odom.header.frame_id = 'odom' if self._by_tf else map_frame
        self._joints = JointState(name=list(world.arm.positions))
        self._scan = LaserScan(
            header=Header(frame_id='base_scan'),
            angle_max=float(lidar.ANGLES[-1]),
            angle_increment=float(lidar.ANGLES[1]),
            scan_time=STEP * SCAN_EVERY,
            range_min=lidar.RANGE_MIN,
            range_max=lidar.RANGE_MAX,
        )

    def publish(self, stamp: Time, cut: Collection[str]) -> None:
        """Publish what is due, except from the sensors in ``cut``."""
        world = self._world
        if 'pose' not in cut:
            self._publish_pose(stamp)
        self._joints.header.stamp = stamp
        self._joints.position = array.array('d', world.arm.positions.values())
        self._joints_out.publish(self._joints)
        if world.ranges is not None:
            self._tree.publish_joints(stamp, world.arm.positions)
            if 'scan' not in cut:
                self._scan.header.stamp = stamp
                self._scan.ranges = array.array('f', world.ranges.astype(np.float32).tobytes())
                self._scan_out.publish(self._scan)
        if 'detections' not in cut and (goods := world.detect()) is not None:
            header = Header(stamp=stamp, frame_id='base_link')
            pose = pose_to_msg(Pose(*goods[:2]), goods[2])
            self._goods_out.publish(PoseStamped(header=header, pose=pose))

    def _publish_pose(self, stamp: Time) -> None:
        base = self._world.base
        odometry = base.odometry if self._by_tf else base.localised
        self._tree.publish_base(stamp, base.localised, odometry)
        self._odom.header.stamp = stamp
        self._odom.pose.pose = pose_to_msg(odometry)
        twist = self._odom.twist.twist
        twist.linear.x, twist.angular.z = float(base.speed), float(base.turn_rate)
        self._odom_out.publish(self._odom)
