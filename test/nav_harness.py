"""A user of the launched nodes: goals, transforms and Nav2's actions. Needs a full ROS 2."""

from functools import partial

from geometry_msgs.msg import PoseStamped, TransformStamped
from launch_harness import PATIENCE
from nav_msgs.msg import Odometry, Path
from rclpy.action import ActionClient
from rclpy.time import Time
from ros_harness import LATCHED_HISTORY
from tf2_msgs.msg import TFMessage

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import pose_from_msg, pose_to_msg


def stamped(x, y, yaw=0.0, frame='map', at=0.0):
    message = PoseStamped(pose=pose_to_msg(Pose(x, y, yaw)))
    message.header.frame_id, message.header.stamp = frame, Time(seconds=at).to_msg()
    return message


def end_of(path):
    return pose_from_msg(path.poses[-1].pose, 'the end')


def transform(parent, child, pose, at=0.0):
    placed = stamped(*pose, frame=parent, at=at)
    link = TransformStamped(header=placed.header, child_frame_id=child)
    link.transform.translation.x, link.transform.translation.y = map(float, pose[:2])
    link.transform.rotation = placed.pose.orientation
    return TFMessage(transforms=[link])


class Robot:
    """The nodes in one namespace, by default the harness's."""

    def __init__(self, ros, namespace=None):
        self.ros, self.namespace = ros, namespace or ros.namespace
        self.plans = ros.record(Path, f'{self.namespace}/plan', LATCHED_HISTORY)
        self.odometry = ros.record(Odometry, f'{self.namespace}/odom')
        self.planner = ros.statuses(f'{self.namespace}/planner_node')
        self.follower = ros.statuses(f'{self.namespace}/follower_node')
        self.until = partial(ros.until, timeout=PATIENCE / 5)
        self._goals = ros.probe.create_publisher(PoseStamped, f'{self.namespace}/goal_pose', 1)

    @property
    def speed(self):
        return self.odometry[-1].twist.twist.linear.x

    def stand_at(self, x, y):
        """Be the localiser of a robot that never moves."""
        publisher = self.ros.probe.create_publisher(TFMessage, 'tf_static', LATCHED_HISTORY)
        publisher.publish(transform('map', 'base_link', (x, y, 0.0)))

    def ready(self, *statuses):
        """Wait until the planner, and the nodes of ``statuses``, are idle."""
        for heard in (self.planner, *statuses):
            self.until(lambda heard=heard: heard and heard[-1].state == 'idle', 'an idle node')
        self.until(self._goals.get_subscription_count, 'a reader of goal_pose')

    def send(self, goal):
        self._goals.publish(goal)

    def plan(self, goal):
        """The Path that answers a goal."""
        self.plans.clear()
        self.send(goal)
        return self.until(lambda: self.plans, 'a plan')[0]

    def arrive(self):
        self.until(lambda: self.follower[-1].state in ('arrived', 'failed'), 'arrival')
        assert self.follower[-1].state == 'arrived', self.follower[-1].reason


class Action:
    """A client of one action."""

    def __init__(self, ros, kind, name):
        self.kind, self.feedback = kind, []
        self._until = partial(ros.until, timeout=PATIENCE / 5)
        self._client = ActionClient(ros.probe, kind, name)
        self._until(self._client.server_is_ready, f'the action {name}')

    def send(self, **fields):
        """The handle of an accepted goal."""
        goal = self.kind.Goal(**fields)
        future = self._client.send_goal_async(goal, lambda m: self.feedback.append(m.feedback))
        self._until(future.done, 'the acknowledgement')
        assert future.result().accepted
        return future.result()

    def outcome(self, handle):
        """The goal's last status, and its result."""
        future = handle.get_result_async()
        self._until(future.done, 'the result')
        return future.result().status, future.result().result
