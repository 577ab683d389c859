import math
import time
from itertools import pairwise

import pytest
from errand_rig import Robot
from geometry_msgs.msg import PoseStamped, Twist, TwistStamped
from nav_msgs.msg import OccupancyGrid, Odometry
from rclpy.parameter import Parameter
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import grid_from_msg, pose_to_msg, seconds
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.simulator_node import SimulatorNode
from hazmat_qplanner.ros.topics import LATCHED
from hazmat_qplanner.simulation.plant import load_plant

FAST = {'use_sim_time': True, 'pose_source': 'odom', 'real_time_factor': 20.0}
DOCKED = [0.6, 1.0, math.pi]


def test_it_publishes_the_map_and_every_sensor_on_its_own_clock(ros):
    maps = ros.record(OccupancyGrid, 'map', LATCHED)
    kinds = {'odom': Odometry, 'scan': LaserScan, 'joint_states': JointState}
    heard = {t: ros.record(kind, t) for t, kind in {**kinds, 'goods_pose': PoseStamped}.items()}
    clock = ros.record(Clock, '/clock')
    ros.start(SimulatorNode, start_pose=DOCKED, **FAST)
    ros.until(lambda: maps and all(heard.values()) and len(clock) > 20)
    assert grid_from_msg(maps[0], 'map').same_as(load_plant().grid())
    assert heard['odom'][0].pose.pose.position.x == pytest.approx(0.6)
    assert heard['scan'][0].ranges[0] == pytest.approx(0.324, abs=0.03)
    assert heard['joint_states'][0].position[:4].tolist() == [0.0, -1.0, 0.7, 0.3]
    assert heard['goods_pose'][0].pose.position.x == pytest.approx(0.25, abs=0.03)
    assert all(seconds(m[0].header.stamp) <= seconds(clock[-1].clock) for m in heard.values())


def test_the_map_and_the_pose_are_in_map_frame(ros):
    maps, odom = ros.record(OccupancyGrid, 'map', LATCHED), ros.record(Odometry, 'odom')
    ros.start(SimulatorNode, map_frame='world', **FAST)
    ros.until(lambda: maps and odom)
    assert (maps[0].header.frame_id, odom[0].header.frame_id) == ('world', 'world')


def test_without_use_sim_time_its_stamps_are_those_of_the_wall_clock(ros):
    before = time.time()
    odom = ros.record(Odometry, 'odom')
    ros.start(SimulatorNode)
    assert before < seconds(ros.until(lambda: odom)[0].header.stamp) < time.time()


@pytest.mark.parametrize('stamped', [True, False])
def test_the_base_obeys_cmd_vel_and_stops_by_itself_when_that_falls_silent(ros, stamped):
    world = ros.start(SimulatorNode, stamped_cmd_vel=stamped, **FAST).world
    start, twist = world.base.pose, Twist()
    twist.linear.x = 0.2
    message = TwistStamped(twist=twist) if stamped else twist
    ros.publisher(type(message), 'cmd_vel').publish(message)
    ros.until(lambda: not world.at_rest)
    ros.until(lambda: world.at_rest)
    assert start.distance(world.base.pose) == pytest.approx(0.2 * 0.5, abs=0.01)


def test_bad_commands_move_nothing_and_the_next_good_one_is_obeyed(ros):
    world = ros.start(SimulatorNode, **FAST).world
    start, command = world.base.pose, TwistStamped()
    command.twist.linear.x = math.nan
    ros.publisher(TwistStamped, 'cmd_vel').publish(command)
    arm = ros.publisher(JointTrajectory, 'arm_controller/joint_trajectory')
    for name, position in [('elbow', 1.0), ('joint2', math.nan), ('joint1', 0.5)]:
        point = JointTrajectoryPoint(positions=[position])
        arm.publish(JointTrajectory(joint_names=[name], points=[point]))
    ros.until(lambda: world.arm.positions['joint1'] == 0.5)
    assert (world.base.pose, world.arm.positions['joint2']) == (pytest.approx(start), -1.0)


def test_an_obstacle_can_be_set_while_it_runs(ros):
    scans = ros.record(LaserScan, 'scan')
    node = ros.start(SimulatorNode, start_pose=[3.0, 2.5, 0.0], **FAST)
    assert ros.until(lambda: scans)[0].ranges[0] == math.inf
    for bad in ([4.0], [4.0, 2.3, 4.0, 2.7]):
        assert not node.set_parameters([Parameter('obstacles', value=bad)])[0].successful
    node.set_parameters([Parameter('obstacles', value=[4.0, 2.3, 4.4, 2.7])])
    ros.until(lambda: scans[-1].ranges[0] == pytest.approx(1.024, abs=0.03))


def test_time_waits_for_a_node_that_is_slow(ros):
    slow = ros.start(lambda **options: HazmatNode('arm_node', **options))
    slow.status.report('idle', 'slow')
    heard = ros.statuses('arm_node')
    world = ros.start(SimulatorNode, **FAST).world
    ros.until(lambda: len(heard) > 1 and world.time > 5)
    ros.executor.remove_node(slow)
    stalled_at, since = world.time, time.monotonic()
    ros.until(lambda: world.time > stalled_at + 0.45)
    assert time.monotonic() - since > 0.5


def test_time_does_not_run_ahead_of_a_node_that_cannot_be_asked(ros):
    deaf = ros.start(lambda **o: HazmatNode('arm_node', start_parameter_services=False, **o))
    deaf.status.report('idle', 'half discovered')
    world = ros.start(SimulatorNode, **FAST).world
    ros.until(lambda: world.time > 0.5)
    then, since = world.time, time.monotonic()
    ros.until(lambda: world.time > then + 1)
    assert time.monotonic() - since > 0.5


def test_a_second_simulator_follows_the_clock_of_the_first_and_keeps_its_own_robot(ros):
    clock = ros.record(Clock, '/clock', 1000)
    settings = {**FAST, 'real_time_factor': 2.0}
    first = ros.start(SimulatorNode, **settings).world
    second = ros.start(SimulatorNode, namespace=f'{ros.namespace}_b', **settings).world
    ros.until(lambda: first.steps and second.steps)
    command = TwistStamped()
    command.twist.linear.x = 0.2
    ros.publisher(TwistStamped, 'cmd_vel').publish(command)
    ros.until(lambda: not first.at_rest and second.time > 1)
    assert second.base.pose == pytest.approx(load_plant().start)
    assert all(seconds(a.clock) < seconds(b.clock) for a, b in pairwise(clock))


def test_a_goal_on_a_users_own_map_is_driven_to(ros, reference):
    robot = Robot(ros, map=str(next((reference / 'maps/tb3_world').glob('*.yaml'))), start_pose='')
    goal = PoseStamped(header=Header(frame_id='map'), pose=pose_to_msg(Pose(1.8, 0.55)))
    ros.publisher(PoseStamped, 'goal_pose').publish(goal)
    ros.until(lambda: robot.status('follower').state == 'arrived', 'the arrival', timeout=120)
    assert robot.world.base.pose.distance((1.8, 0.55)) < 0.05
    assert robot.world.collisions == 0
