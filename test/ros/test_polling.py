import itertools
import statistics
import time

import pytest
from rclpy.time import Time
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState
from std_msgs.msg import Header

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


def test_a_timer_on_a_fine_clock_keeps_firing(ros):
    node, fired = start(ros, use_sim_time=True), []
    clock, ticks = ros.publisher(Clock, '/clock'), itertools.count(1)
    node.create_timer(0.05, lambda: fired.append(node.now()))

    def tick():
        clock.publish(Clock(clock=Time(nanoseconds=next(ticks) * 10**6).to_msg()))
        time.sleep(0.001)
        return len(fired) == 10

    ros.until(tick)
    assert statistics.median(b - a for a, b in itertools.pairwise(fired)) < 0.08
