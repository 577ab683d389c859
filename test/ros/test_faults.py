"""Whatever fails in an errand, the base stops, the goods stay held and the cause is named."""

import signal

import pytest
from builtin_interfaces.msg import Duration
from errand_rig import Robot
from std_msgs.msg import String
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint


def open_the_gripper(ros):
    point = JointTrajectoryPoint(positions=[0.019], time_from_start=Duration(nanosec=10**8))
    gripper = ros.publisher(JointTrajectory, 'gripper_controller/joint_trajectory')
    gripper.publish(JointTrajectory(joint_names=['gripper_left_joint'], points=[point]))


@pytest.mark.parametrize('victim', ['planner', 'arm'])
def test_a_killed_node_is_named_and_after_its_restart_the_goods_can_be_put_back(ros, victim):
    robot = Robot(ros, apart=[victim])
    robot.carry()
    robot.nodes[victim].kill()
    status = robot.reach('failed')
    assert f'{victim}_node has died' in status.reason
    assert 'holding the goods from store at x' in status.reason
    robot.assert_safe()

    robot.spawn(victim)
    first_run = robot.status(victim).values['started']
    ros.until(lambda: robot.status(victim).values['started'] != first_run, 'the restart')
    robot.send('store store')
    robot.reach('delivered')
    robot.assert_safe(goods='at store')


def test_an_arm_node_that_comes_back_from_a_silence_does_not_go_on_by_itself(ros):
    robot = Robot(ros, apart=['arm'], tip_speed=0.01)
    robot.send('store lab')
    ros.until(lambda: robot.status('arm').state == 'picking', 'the reach', timeout=60)
    robot.nodes['arm'].send_signal(signal.SIGSTOP)
    try:
        assert 'arm_node has died' in robot.reach('failed').reason
    finally:
        robot.nodes['arm'].send_signal(signal.SIGCONT)
    ros.until(lambda: robot.status('arm').state in ('failed', 'picked'), 'the end of the pick')
    robot.assert_safe(goods='at store')


def test_goods_taken_out_while_the_arm_node_is_down_are_forgotten_at_the_next_place(ros):
    robot = Robot(ros, apart=['arm'])
    robot.carry()
    robot.nodes['arm'].kill()
    robot.reach('failed')
    open_the_gripper(ros)
    robot.spawn('arm')
    ros.until(lambda: robot.status('arm').values['holding'] == 'False', 'the restart')
    robot.send('store store')
    assert 'nothing grasped' in robot.reach('failed').reason
    ros.until(lambda: robot.status().values['holding'] == 'False', 'an empty gripper')


def test_goods_in_hand_can_be_put_down_after_a_relaunch(ros):
    robot = Robot(ros, apart=['arm', 'delivery'])
    robot.carry()
    for name in ('delivery', 'arm'):
        robot.nodes[name].terminate()
        ros.until(lambda name=name: robot.nodes[name].poll() is not None, 'the exit')
    for name in ('delivery', 'arm'):
        robot.spawn(name)
    ros.until(lambda: robot.status().state == robot.status('arm').state == 'idle', 'the restart')
    ros.until(lambda: robot.status('arm').values['may_hold'] == 'True', 'the joints')
    errands = ros.publisher(String, 'errand')
    errands.publish(String(data='store store'))
    robot.reach('delivered')
    robot.assert_safe(goods='at store')


def test_goods_that_leave_the_gripper_on_the_way_stop_the_robot_there(ros):
    robot = Robot(ros)
    robot.carry()
    open_the_gripper(ros)
    status = robot.reach('failed')
    assert status.values['code'] == 'goods_lost'
    assert 'while carrying on the way to reactor); the gripper let go of' in status.reason
    robot.assert_safe(goods='dropped')


def test_a_killed_follower_is_named_and_even_a_base_without_a_timeout_stops(ros):
    robot = Robot(ros, apart=['follower'], command_timeout=0.0)
    robot.carry('store waste')
    robot.nodes['follower'].kill()
    assert 'follower_node has died' in robot.reach('failed').reason
    robot.assert_safe()


def test_a_killed_delivery_node_is_named_by_the_follower(ros):
    robot = Robot(ros, apart=['delivery'])
    robot.carry()
    robot.nodes['delivery'].kill()
    ros.until(lambda: robot.status('follower').state == 'failed', 'the follower to give up')
    assert robot.status('follower').reason.startswith('delivery_node has died')
    robot.assert_safe()


def test_a_killed_simulator_is_named_and_the_last_command_is_zero(ros):
    robot = Robot(ros, apart=['simulator'])
    robot.carry()
    robot.nodes['simulator'].kill()
    assert robot.reach('failed').reason.startswith('simulator_node has died')
    ros.until(lambda: robot.commands[-1].twist.linear.x == 0, 'a zero command')
    assert robot.status('arm').values['holding'] == 'True'


@pytest.mark.parametrize('sensor', ['scan', 'pose'])
def test_a_cut_sensor_stops_the_base_and_is_named(ros, sensor):
    robot = Robot(ros, patience=3.0)
    robot.carry()
    robot.mishap(cut_sensors=[sensor])
    status = robot.reach('failed')
    assert (status.values['code'], sensor in status.reason) == ('stale_input', True)
    robot.assert_safe()


def test_cut_detections_leave_the_goods_on_their_stand_and_the_errand_can_be_repeated(ros):
    robot = Robot(ros)
    robot.send('store lab')
    robot.reach('docking')
    robot.mishap(cut_sensors=['detections'])
    status = robot.reach('failed')
    assert (status.values['code'], 'goods_pose' in status.reason) == ('target_lost', True)
    robot.assert_safe(goods='at store')
    robot.mishap(cut_sensors='')
    robot.carry('store lab')
    assert robot.world.holding


def test_with_no_way_through_the_robot_stops_and_says_so(ros):
    robot = Robot(ros)
    robot.carry()
    robot.mishap(obstacles=[2.4, 1.9, 2.6, 3.9])
    assert robot.reach('failed').values['code'] == 'no_route'
    robot.assert_safe()
