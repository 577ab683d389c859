"""follower_node with its pose from TF."""

import pytest
from geometry_msgs.msg import TransformStamped
from nav_msgs.msg import Path
from ros_robot import RosRobot, line
from tf2_ros import StaticTransformBroadcaster, TransformBroadcaster

from hazmat_qplanner.geometry import Pose, yaw_quaternion
from hazmat_qplanner.simulation.lidar import MOUNT


def transform(stamp, parent, child, pose):
    message = TransformStamped(child_frame_id=child)
    message.header.stamp, message.header.frame_id = stamp, parent
    shift, turn = message.transform.translation, message.transform.rotation
    shift.x, shift.y = float(pose.x), float(pose.y)
    turn.x, turn.y, turn.z, turn.w = yaw_quaternion(pose.yaw)
    return message


@pytest.fixture
def robot(ros):
    """Its odometry starts at zero and drifts, far from the map's origin."""
    robot = RosRobot(ros, pose_source='tf')
    base, moving = robot.base, TransformBroadcaster(ros.probe)
    base.pose = Pose(3, 4, 1.0)
    robot.fixed = StaticTransformBroadcaster(ros.probe)
    robot.fixed.sendTransform(
        [
            transform(robot.stamp, 'base_link', 'base_scan', MOUNT),
            transform(robot.stamp, 'map', 'bay', Pose(3, 4, 1.0)),
        ]
    )

    def publish():
        moving.sendTransform(transform(robot.stamp, 'odom', 'base_link', base.odometry))
        if 'localiser' not in robot.cut:
            correction = base.pose.compose(base.odometry.inverse())
            moving.sendTransform(transform(robot.stamp, 'map', 'odom', correction))

    robot.on_tick = publish
    robot.run(0.5)
    return robot


def test_drives_a_plan_given_in_another_frame(robot, ros):
    ros.publisher(Path, 'plan').publish(line((0, 0), (2, 0), yaw=0.5, frame='/bay'))
    robot.run_until('arrived')
    assert robot.base.pose == pytest.approx(Pose(3, 4, 1.0).compose(Pose(2, 0, 0.5)), abs=0.03)


@pytest.mark.parametrize(('cut', 'name'), [('localiser', 'map pose'), ('odom', 'odom')])
def test_stops_when_the_localiser_or_the_odometry_falls_silent(robot, ros, cut, name):
    ros.publisher(Path, 'plan').publish(line((3, 4), (5, 7)))
    robot.run(2.0)
    robot.cut.add(cut)
    robot.run(2.0)
    assert f'{name} is stale' in robot.status.reason
    assert robot.speeds()[-1] == 0
