"""A simulated robot on real topics, stepped in time with a follower_node in the same process."""

import contextlib
import math

import numpy as np
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import Odometry, Path
from rclpy.executors import TimeoutException
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.maps.grid import GridMap
from hazmat_qplanner.ros.convert import pose_to_msg
from hazmat_qplanner.ros.follower_node import FollowerNode
from hazmat_qplanner.simulation import lidar
from hazmat_qplanner.simulation.base import BaseConfig, SimulatedBase

TICK = 0.05


def line(start, end, yaw=0.0, frame='map'):
    """A dense straight Path with a zero stamp."""
    count = int(math.dist(start, end) / 0.05) + 2
    poses = [PoseStamped(pose=pose_to_msg(Pose(*p, yaw))) for p in np.linspace(start, end, count)]
    return Path(header=Header(frame_id=frame), poses=poses)


class RosRobot:
    """Its base holds the last command for ever. ``commands`` are (time, speed, turn rate)."""

    def __init__(self, ros, pose_source='odom', **parameters):
        self.ros = ros
        random = np.random.default_rng(0)
        self.base = SimulatedBase(Pose(), BaseConfig(command_timeout=0), random)
        self.lidar = lidar.Lidar(GridMap(np.zeros((2, 2)), 1.0), random)
        self.nanoseconds = 100 * 10**9
        self.commands, self.cut, self.on_tick = [], set(), lambda: None
        self.by_tf = pose_source == 'tf'
        self.node = ros.start(
            FollowerNode, use_sim_time=True, pose_source=pose_source, **parameters
        )
        self.statuses = ros.statuses('follower_node')
        kind = TwistStamped if parameters.get('stamped_cmd_vel', True) else Twist
        ros.probe.create_subscription(kind, 'cmd_vel', self._on_command, 100)
        self._clock = ros.publisher(Clock, '/clock')
        self._odom = ros.publisher(Odometry, 'odom')
        self._scan = ros.publisher(LaserScan, 'scan')
        ros.until(lambda: self.commands and self.statuses, 'the first zero')
        self.run(0.2)

    @property
    def status(self):
        return self.statuses[-1]

    @property
    def stamp(self):
        return Time(nanoseconds=self.nanoseconds).to_msg()

    def speeds(self, since=0):
        return np.array([speed for _, speed, _ in self.commands[since:]])

    def run(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.tick()

    def run_until(self, state, seconds=40.0):
        for _ in range(round(seconds / TICK)):
            self.tick()
            if self.status.state == state:
                return self.status
        raise AssertionError(f'not {state} but {self.status.state}: {self.status.reason}')

    def tick(self):
        for _ in range(4):
            self.base.step(TICK / 4)
        self.nanoseconds += round(TICK * 1e9)
        self.on_tick()
        if 'odom' not in self.cut:
            odometry = Odometry(header=Header(stamp=self.stamp, frame_id='odom'))
            odometry.pose.pose = pose_to_msg(self.base.odometry if self.by_tf else self.base.pose)
            self._odom.publish(odometry)
        if 'scan' not in self.cut and self.nanoseconds % 200_000_000 == 0:
            self._scan.publish(self._sweep())
        self.settle()
        self._clock.publish(Clock(clock=self.stamp))
        self.ros.until(lambda: self.node.get_clock().now().nanoseconds == self.nanoseconds)
        self.settle()

    def settle(self):
        """Spin until nothing is left to do: in one process, DDS delivers at once."""
        with contextlib.suppress(TimeoutException):
            while True:
                handler, _, _ = self.ros.executor.wait_for_ready_callbacks(timeout_sec=0.0005)
                handler()
                handler.result()

    def _sweep(self):
        return LaserScan(
            header=Header(stamp=self.stamp, frame_id='base_scan'),
            angle_increment=float(lidar.ANGLES[1]),
            range_min=lidar.RANGE_MIN,
            range_max=lidar.RANGE_MAX,
            ranges=self.lidar.ranges(self.base.pose).tolist(),
        )

    def _on_command(self, message):
        twist = getattr(message, 'twist', message)
        self.commands.append((self.nanoseconds * 1e-9, twist.linear.x, twist.angular.z))
        self.base.command(twist.linear.x, twist.angular.z)
