"""follower_node through its topics and services."""

import math
import signal

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticStatus, KeyValue
from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from rclpy import create_node
from rclpy.qos import qos_profile_sensor_data
from ros_robot import RosRobot, line
from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import Bool, Header

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.maps.grid import GridMap
from hazmat_qplanner.ros.convert import grid_to_msg
from hazmat_qplanner.ros.path_cdr import serialise_path
from hazmat_qplanner.ros.status import stamp_text
from hazmat_qplanner.ros.topics import LATCHED

LONG = line((0, 0), (5, 0))


@pytest.fixture
def robot(ros):
    return RosRobot(ros)


@pytest.fixture
def plans(robot, ros):
    return ros.publisher(Path, 'plan')


@pytest.fixture
def cruising(robot, plans):
    plans.publish(LONG)
    robot.run(1.5)
    assert robot.speeds()[-1] == pytest.approx(0.26)
    return robot


def assert_gentle(robot):
    assert abs(np.diff(robot.speeds())).max() <= 0.5 * 0.05 + 1e-9


@pytest.mark.parametrize(('qos', 'stamped'), [(10, True), (LATCHED, False)])
def test_drives_a_plan_and_answers_with_its_stamp(ros, qos, stamped):
    robot = RosRobot(ros, stamped_cmd_vel=stamped)
    path = line((0, 0), (0.6, 0.3), yaw=1.0)
    path.header.stamp = robot.stamp
    ros.publisher(Path, 'plan', qos).publish(path)
    assert robot.run_until('arrived').stamp == stamp_text(path.header.stamp)
    assert robot.base.pose == pytest.approx((0.6, 0.3, 1.0), abs=0.04)
    assert_gentle(robot)


def test_never_acts_on_a_plan_latched_before_it_started(ros):
    latched = ros.publisher(Path, 'plan', LATCHED, listeners=0)
    latched.publish(LONG)
    robot = RosRobot(ros)
    ros.until(lambda: latched.get_subscription_count() == 2)
    ros.spin(0.3)
    robot.run(1.0)
    assert robot.status.state == 'idle'
    assert not robot.speeds().any()


def test_takes_a_new_latched_plan_that_was_sent_before_discovery(robot, ros):
    ros.publisher(Path, 'plan', LATCHED, listeners=0).publish(LONG)
    robot.run_until('following')


def test_a_path_sent_again_each_second_does_not_restart_the_motion(robot, plans):
    there_and_back = Path(header=LONG.header)
    there_and_back.poses = line((0, 0), (0.6, 0)).poses + line((0.6, 0), (0, 0), math.pi).poses
    for _ in range(13):
        there_and_back.header = Header(frame_id='map', stamp=robot.stamp)
        plans.publish(there_and_back)
        robot.run(1.0)
    assert robot.status.state == 'arrived'
    assert robot.speeds().sum() * 0.05 == pytest.approx(1.2, abs=0.08)


@pytest.mark.parametrize('how', ['service', 'empty plan'])
def test_stop_and_an_empty_plan_slow_down_gently(cruising, plans, ros, how):
    if how == 'service':
        assert ros.call('stop').success
    else:
        plans.publish(Path())
    ros.until(lambda: cruising.status.values['stopping'] == 'True')
    cruising.run_until('stopped', seconds=2)
    assert abs(cruising.base.speed) < 0.02
    assert_gentle(cruising)


@pytest.mark.parametrize('qos', [10, LATCHED, qos_profile_sensor_data])
def test_the_emergency_stop_latches_and_the_old_plan_does_not_resume(cruising, plans, ros, qos):
    button = ros.publisher(Bool, 'emergency_stop', qos)
    button.publish(Bool(data=True))
    ros.until(lambda: cruising.status.state == 'stopped' and cruising.speeds()[-1] == 0)
    since = len(cruising.commands)
    plans.publish(line((0, 0), (4, 0)))
    cruising.run(1.0)
    assert 'emergency' in cruising.status.reason
    button.publish(Bool(data=False))
    cruising.run(1.0)
    assert not cruising.speeds(since).any()
    plans.publish(LONG)
    cruising.run_until('following')


def test_an_emergency_stop_latched_before_the_start_holds(ros):
    ros.publisher(Bool, 'emergency_stop', LATCHED, listeners=0).publish(Bool(data=True))
    robot = RosRobot(ros)
    ros.until(lambda: 'emergency' in robot.status.reason)


@pytest.mark.parametrize('topic', ['scan', 'odom'])
def test_a_cut_input_stops_the_base_and_is_named(cruising, topic):
    cruising.cut.add(topic)
    cruising.run(2.0)
    assert cruising.status.state == 'blocked'
    assert f'{topic} is stale' in cruising.status.reason
    assert cruising.speeds()[-1] == 0
    assert_gentle(cruising)
    cruising.cut.clear()
    cruising.run_until('following', seconds=1)


@pytest.mark.parametrize('seconds', [-50, 50])
def test_a_jump_in_time_drops_the_plan_and_the_next_one_is_driven(cruising, plans, seconds):
    cruising.nanoseconds += seconds * 10**9
    assert 'time jumped' in cruising.run_until('stopped', seconds=2).reason
    plans.publish(line((0.5, 0), (1, 0)))
    cruising.run_until('arrived')


def test_a_clock_that_stands_still_stops_the_base(cruising, ros):
    ros.until(lambda: '/clock' in cruising.status.reason and cruising.speeds()[-1] == 0)


def test_stays_put_while_the_arm_is_out_even_if_arm_node_dies(robot, plans, ros):
    arm = ros.publisher(DiagnosticStatus, 'arm_node/status', LATCHED)
    arm.publish(DiagnosticStatus(values=[KeyValue(key='stowed', value='False')]))
    robot.run(0.2)
    ros.probe.destroy_publisher(arm)
    plans.publish(LONG)
    robot.run(2.0)
    assert 'arm is out' in robot.status.reason
    assert not np.array(robot.commands)[:, 1:].any()


def test_waits_until_joint_states_shows_the_arm_stowed(robot, plans, ros):
    joints = ros.publisher(JointState, 'joint_states')
    joints.publish(JointState(name=['wheel', 'joint2'], position=[5.0, 0.3]))
    robot.run(0.1)
    plans.publish(LONG)
    assert 'arm is out' in robot.run_until('blocked').reason
    assert not robot.speeds().any()
    joints.publish(JointState(name=['joint2'], position=[-1.0]))
    robot.run_until('following', seconds=1)


def test_obeys_the_speed_mask(robot, plans, ros):
    mask = GridMap(np.full((4, 4), 60), 5.0, Pose(-10, -10))
    ros.publisher(OccupancyGrid, 'speed_mask', LATCHED).publish(grid_to_msg(mask, LONG.header))
    robot.run(0.1)
    plans.publish(LONG)
    robot.run(2.0)
    assert robot.speeds().max() == pytest.approx(0.4 * 0.26)


def test_undocks_in_reverse(robot, ros):
    ros.publisher(Path, 'dock_plan').publish(line((0, 0), (-0.3, 0)))
    robot.run_until('arrived')
    assert robot.base.pose == pytest.approx((-0.3, 0, 0), abs=0.015)
    assert -0.08 <= robot.speeds().min() < robot.speeds().max() <= 0


@pytest.mark.parametrize(
    ('poses', 'frame', 'cause'),
    [
        ([[0, 0, 0], [math.nan, 0, 0]], 'map', 'pose 1 of the path holds a NaN'),
        ([[0, 0, 0], [1e6, 0, 0]], 'map', 'the limit is 10,000'),
        (np.zeros((100_001, 3)), 'map', 'the limit is 100,000'),
        ([[9, 9, 0], [9, 10, 0]], 'map', 'm from the robot'),
        ([[0, 0, 0], [1, 0, 0]], 'elsewhere', "'elsewhere'"),
    ],
)
def test_a_bad_plan_stops_the_old_one_and_is_named(ros, poses, frame, cause):
    robot = RosRobot(ros, transform_timeout=0.1)
    plans = ros.publisher(Path, 'plan')
    plans.publish(LONG)
    robot.run(1.0)
    plans.publish(serialise_path(np.array(poses, dtype=float), Header(frame_id=frame)))
    ros.spin(0.2)
    assert cause in robot.run_until('failed').reason
    assert_gentle(robot)
    assert robot.speeds()[-1] == 0


def test_does_not_drive_what_nav2s_planner_only_shows(robot, ros):
    nav2 = create_node('planner_server', namespace=ros.namespace, context=ros.context)
    shown = nav2.create_publisher(Path, 'plan', 1)
    ros.until(lambda: shown.get_subscription_count() and ros.probe.count_publishers('plan'))
    shown.publish(LONG)
    robot.run(1.0)
    nav2.destroy_node()
    assert not robot.speeds().any()


def test_reports_a_base_that_expects_the_other_type(ros):
    ros.record(Twist, 'cmd_vel')
    statuses = ros.statuses('follower_node')
    ros.spawn('follower_node', pose_source='odom')
    ros.until(lambda: statuses and 'set stamped_cmd_vel:=false' in statuses[-1].reason)


@pytest.mark.parametrize('ending', [signal.SIGINT, signal.SIGTERM])
def test_sends_zero_when_it_starts_and_slows_to_zero_when_it_exits(ros, ending):
    commands = ros.record(TwistStamped, 'cmd_vel')
    process = ros.spawn('follower_node', pose_source='odom', input_timeout=5.0)
    assert ros.until(lambda: commands)[0].twist == Twist()
    odom, scan = ros.publisher(Odometry, 'odom'), ros.publisher(LaserScan, 'scan')
    plans = ros.publisher(Path, 'plan')

    def feed():
        odom.publish(Odometry())
        scan.publish(LaserScan(angle_increment=0.1, range_max=3.0, ranges=[2.0] * 63))
        plans.publish(LONG)

    ros.probe.create_timer(0.1, feed)
    ros.until(lambda: commands[-1].twist.linear.x > 0.2)
    process.send_signal(ending)
    ros.until(lambda: process.poll() == 0 and commands[-1].twist == Twist())
    assert abs(np.diff([command.twist.linear.x for command in commands])).max() < 0.1
