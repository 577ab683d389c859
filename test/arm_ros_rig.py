"""`arm_node` beside a controller and a detector that put the simulated arm on ROS topics."""

import numpy as np
from arm_rig import Bench
from geometry_msgs.msg import PoseStamped
from rclpy.duration import Duration
from sensor_msgs.msg import JointState
from trajectory_msgs.msg import JointTrajectory

from hazmat_qplanner.ros.arm_node import ArmNode
from hazmat_qplanner.ros.convert import seconds

# Quick motions, and patience with a loaded machine.
QUICK = {
    'tip_speed': 1.0,
    'tip_accel': 10.0,
    'joint_speed': 4.0,
    'gripper_time': 0.2,
    'joint_timeout': 10.0,
    'target_timeout': 10.0,
}


class RosRig(Bench):
    def __init__(self, ros, fault=(), **parameters):
        super().__init__()
        self.ros, self.frame, self.joint_age = ros, 'base_link', 0.0
        vars(self).update(fault)
        self.random = np.random.default_rng(0)
        self.trajectories = []
        self.statuses = ros.statuses('arm_node')
        ros.start(ArmNode, **QUICK | parameters)
        for controller in ('arm_controller', 'gripper_controller'):
            topic = f'{controller}/joint_trajectory'
            reader = ros.probe.create_subscription(JointTrajectory, topic, self.follow, 10)
            ros.until(reader.get_publisher_count, topic)
        self.joints = ros.publisher(JointState, 'joint_states')
        self.detector = ros.publisher(PoseStamped, 'goods_pose')
        self.places = ros.publisher(PoseStamped, 'place_pose')
        self.now = seconds(ros.stamp())
        ros.probe.create_timer(0.02, self.tick)
        ros.until(lambda: self.statuses, 'a status')

    def follow(self, message):
        self.trajectories.append(message)
        times = [seconds(point.time_from_start) for point in message.points]
        points = [point.positions for point in message.points]
        self.arm.setpoints.follow(seconds(self.ros.stamp()), message.joint_names, times, points)

    def tick(self):
        before, self.now = self.now, seconds(self.ros.stamp())
        self.step(self.now, self.now - before)
        names, positions = self.joint_states()
        message = JointState(name=names, position=positions)
        stamp = self.ros.probe.get_clock().now() - Duration(seconds=self.joint_age)
        message.header.stamp = stamp.to_msg()
        self.joints.publish(message)
        self.detect(self.goods + self.random.normal(0, 0.002, 3))

    def detect(self, point):
        self.detector.publish(self.pose(point, self.frame))

    def pose(self, point, frame):
        message = PoseStamped()
        message.header.stamp, message.header.frame_id = self.ros.stamp(), frame
        position = message.pose.position
        position.x, position.y, position.z = map(float, point)
        return message

    def send_place(self, point, frame='base_link'):
        self.places.publish(self.pose(point, frame))

    def request(self, service, until=None):
        """Call the service, and return the status that ends it or that has the state ``until``."""
        reply = self.ros.call(service)
        assert reply.success, reply.message
        self.stamp = reply.message.split()[-1]
        return self.outcome(until)

    def outcome(self, until=None):
        ends = ('picked', 'placed', 'idle', 'failed', until)
        return self.ros.until(
            lambda: [s for s in self.statuses if s.stamp == self.stamp and s.state in ends],
            'the end of the request',
            timeout=60,
        )[0]
