"""Each launch file, as a user starts it."""

import math
import os
from pathlib import Path

import numpy as np
import pytest
from ament_index_python.packages import get_packages_with_prefixes
from gazebo_harness import GazeboHarness
from geometry_msgs.msg import Twist
from launch_harness import Errand
from nav_harness import Robot, end_of, stamped
from nav_msgs.msg import OccupancyGrid
from rcl_interfaces.srv import GetParameters
from std_msgs.msg import Header

from hazmat_qplanner.files import shipped
from hazmat_qplanner.ros.convert import grid_to_msg
from hazmat_qplanner.ros.topics import LATCHED
from hazmat_qplanner.simulation.plant import load_plant

MAP, PLANT = shipped('plant/map.yaml'), load_plant()


def test_the_planner_answers_a_goal_on_a_map_file_and_ends_cleanly(ros, launch):
    launched, robot = launch('planner', map=MAP), Robot(ros)
    robot.stand_at(1.6, 2.7)
    robot.ready()
    assert end_of(robot.plan(stamped(7.0, 4.6))).distance((7.0, 4.6)) < 0.01
    assert launched.interrupt() == 0
    assert launched.output.count('finished cleanly') == 2
    assert 'Traceback' not in launched.output


def test_a_robot_takes_a_live_map_and_only_plans_by_default(ros, launch):
    launch('robot', preset='waffle_arm')
    robot = Robot(ros)
    robot.stand_at(1.6, 2.7)
    robot.until(lambda: robot.planner and 'map' in robot.planner[-1].reason, 'a named wait')
    slam = ros.probe.create_publisher(OccupancyGrid, 'map', LATCHED)
    slam.publish(grid_to_msg(PLANT.grid(), Header(frame_id='map')))
    robot.ready()
    assert robot.plan(stamped(7.0, 4.6)).poses
    for topic in ('cmd_vel', 'arm_controller/joint_trajectory'):
        assert not ros.probe.count_publishers(f'{ros.namespace}/{topic}')


def test_a_robot_that_is_already_running_is_driven_when_asked(ros, ros2, launch):
    remaps = [f'__ns:={ros.namespace}', '/tf:=tf', '/tf_static:=tf_static']
    arguments = [word for remap in remaps for word in ('-r', remap)]
    ros2(
        'run',
        'hazmat_qplanner',
        'simulator_node',
        '--ros-args',
        *arguments,
        '-p',
        'use_sim_time:=true',
    )
    launch('robot', preset='waffle_pi', drive=True, use_sim_time=True, max_speed=0.1)
    robot = Robot(ros)
    robot.ready(robot.follower)
    robot.send(stamped(1.6, 2.0, -1.57))
    robot.arrive()
    assert 0.08 < max(odom.twist.twist.linear.x for odom in robot.odometry) < 0.11


def test_a_users_file_overrides_the_preset_and_an_argument_overrides_both(ros, launch, tmp_path):
    params = tmp_path / 'my params.yaml'
    params.write_text('follower_node:\n  ros__parameters: {max_speed: 0.15, max_accel: 0.2}\n')
    launch('robot', preset='burger', drive=True, params_file=params, max_accel=0.1)
    request = GetParameters.Request(names=['robot_radius', 'max_speed', 'max_accel'])
    robot = Robot(ros)
    robot.until(lambda: robot.follower, 'the follower')
    reply = ros.call('follower_node/get_parameters', GetParameters, request)
    assert [value.double_value for value in reply.values] == [0.1, 0.15, 0.1]


def test_a_base_that_expects_twist_is_named_with_the_remedy(ros, launch):
    ros.record(Twist, 'cmd_vel')
    launched = launch('robot', map=MAP, drive=True)
    Robot(ros).until(lambda: 'set stamped_cmd_vel:=false' in launched.output, 'the remedy')


def test_two_simulated_robots_run_errands_side_by_side(ros, launch):
    errands = {'left': 'store waste', 'right': 'store lab'}
    for name in errands:
        launch('sim', namespace=f'{ros.namespace}/{name}')
    truths = {name: ros.statuses(f'{name}/simulator_node') for name in errands}
    for errand in [Errand(ros, text, f'{name}/') for name, text in errands.items()]:
        errand.reach('delivered')
    for name, text in errands.items():
        assert text.split()[1] in truths[name][-1].values['goods']
        assert truths[name][-1].values['collisions'] == '0'
    for topic in ('/tf', '/tf_static', '/clock'):
        assert not ros.probe.count_publishers(topic)


def test_gazebo_runs_an_errand_with_the_pose_from_tf(ros, launch, tmp_path):
    if not Path(os.environ.get('GAZEBO_PREFIX', ''), 'bin/gz').exists():
        pytest.skip('no Gazebo in GAZEBO_PREFIX: run `make test-gazebo` first')
    gazebo = GazeboHarness(ros, tmp_path)
    launched = launch('gazebo', variables=gazebo.variables, gui=False, bridge=False)
    try:
        gazebo.start_relay()
        Errand(ros, 'store waste').reach('delivered')
        assert math.dist(gazebo.container[:3, 3], PLANT.stations['waste'].place) <= 0.02
        assert gazebo.container[2, 2] > np.cos(np.radians(1))
    finally:
        gazebo.close()
    assert launched.interrupt() == 0


def test_a_node_that_refuses_its_input_ends_the_launch(launch):
    launched = launch('sim', start_pose='[0.9, 4.95, 0]')
    assert launched.wait() == 1
    assert 'the robot does not fit at start_pose' in launched.output


@pytest.mark.parametrize(
    ('name', 'arguments', 'message'),
    [
        ('planner', {'map': 'nowhere.yaml'}, 'nowhere.yaml: No such file or directory'),
        ('sim', {'stations': MAP}, 'map.yaml: expected `stations:`'),
        ('sim', {'params_file': 'nowhere.yaml'}, 'nowhere.yaml: No such file or directory'),
        ('robot', {'dirve': True}, "unknown launch argument 'dirve': did you mean 'drive'?"),
        ('robot', {'drive': 'maybe'}, "drive must be true or false, not 'maybe'"),
        ('robot', {'preset': 'waffel'}, 'one of none, burger, waffle_pi, waffle_arm'),
        ('planner', {'rviz': True}, 'rviz2 is not installed: run `sudo apt install ros-'),
        ('gazebo', {}, 'ros_gz_bridge is not installed: run `sudo apt install ros-'),
    ],
)
def test_bad_input_ends_the_launch_with_what_to_do(launch, name, arguments, message):
    if message.split()[0] in get_packages_with_prefixes():
        pytest.skip('this package is installed')
    launched = launch(name, **arguments)
    assert launched.wait() == 1
    assert message in launched.output
    assert 'Traceback' not in launched.output
