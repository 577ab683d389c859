from itertools import pairwise

import pytest
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

from hazmat_qplanner.arm.stow import StowConfig
from hazmat_qplanner.ros.arm_node import ArmNode
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.polling import Inbox


def start(ros, **parameters):
    return ros.start(lambda **options: HazmatNode('reader', **options), **parameters)


def test_an_inbox_gives_its_newest_messages_once_and_in_order(ros):
    inbox = Inbox(start(ros), JointState, 'joint_states', depth=3)
    publisher, heard = (
        ros.publisher(JointState, 'joint_states'),
        ros.record(JointState, 'joint_states'),
    )
    for second in range(1, 6):
        publisher.publish(JointState(header=Header(stamp=Time(seconds=second).to_msg())))
    ros.until(lambda: len(heard) == 5)
    assert [stamp for stamp, _ in inbox.take()] == [3, 4, 5]
    assert inbox.take() == []


def test_a_message_without_a_stamp_is_as_old_as_its_arrival(ros):
    node = start(ros)
    inbox = Inbox(node, JointState, 'joint_states')
    publisher, before = ros.publisher(JointState, 'joint_states'), node.now()
    publisher.publish(JointState())
    after = node.now()
    ros.spin(0.6)
    ((stamp, _),) = inbox.take()
    assert before - 0.3 < stamp < after + 0.3


def test_a_clock_is_followed_through_fine_ticks_a_pause_and_a_reset(ros):
    node = start(ros, use_sim_time=True)
    clock = ros.publisher(Clock, '/clock')
    for ticks in (range(1, 200), [199] * 5, [250], [300], range(5, 50)):
        for tick in ticks:
            clock.publish(Clock(clock=Time(nanoseconds=tick * 10**6).to_msg()))
            ros.spin(0.001)
        ros.until(lambda end=ticks[-1]: node.now() == pytest.approx(end / 1000))
    assert node.now() == pytest.approx(0.049)


def test_a_running_timer_gets_every_tick_of_a_fine_clock(ros):
    node, fired = start(ros, use_sim_time=True), []
    clock = ros.publisher(Clock, '/clock')
    timer = node.create_timer(0.05, lambda: fired.append(round(1000 * node.now())))
    timer.cancel()
    for tick in range(1, 300):
        if tick == 3:
            timer.reset()
        clock.publish(Clock(clock=Time(nanoseconds=tick * 10**6).to_msg()))
        if tick >= 3:
            ros.until(lambda tick=tick: round(1000 * node.now()) == tick, timeout=5)
        ros.spin(0.001)
    assert len(fired) == 5
    assert all(abs(later - earlier - 50) <= 1 for earlier, later in pairwise(fired))


def test_on_a_fast_simulation_a_message_without_a_stamp_ages_by_its_clock(ros):
    node = start(ros, use_sim_time=True)
    inbox = Inbox(node, JointState, 'joint_states')
    joints, clock = ros.publisher(JointState, 'joint_states'), ros.publisher(Clock, '/clock')
    inbox.take()
    joints.publish(JointState())
    ros.spin(0.5)
    clock.publish(Clock(clock=Time(seconds=100).to_msg()))
    ros.until(lambda: node.now() == pytest.approx(100))
    ((stamp, _),) = inbox.take()
    assert stamp < 50


def test_a_flood_of_wheel_states_does_not_hide_an_arm_that_is_out(ros):
    ros.start(ArmNode, pose_source='odom')
    statuses, joints = ros.statuses('arm_node'), ros.publisher(JointState, 'joint_states', 300)
    ros.until(lambda: statuses)
    joints.publish(JointState(name=StowConfig().arm_joints, position=[1.5, -1.0, 0.7, 0.3]))
    for _ in range(200):
        joints.publish(JointState(name=['wheel'], position=[0.0]))
    ros.until(lambda: statuses[-1].values['stowed'] == 'False')
    assert statuses[0].values['stowed'] == 'True'
