"""Frames, through the real tf2_ros."""

import math

import pytest
from nav_harness import Robot, end_of, stamped, transform
from rclpy.time import Time
from ros_harness import LATCHED_HISTORY
from tf2_msgs.msg import TFMessage
from tf2_ros import Buffer
from urdf_parser_py.urdf import URDF

from hazmat_qplanner.arm.urdf import SHIPPED_URDF
from hazmat_qplanner.files import shipped


@pytest.fixture
def robot(ros, launch):
    launch('planner', map=shipped('plant/map.yaml'), transform_timeout=5)
    robot = Robot(ros)
    robot.stand_at(1.6, 2.7)
    robot.ready()
    return robot


def test_a_goal_waits_for_its_frame_and_is_transformed_at_its_own_stamp(ros, robot):
    tf = ros.publisher(TFMessage, 'tf')
    robot.send(stamped(0.5, 0.0, frame='trolley', at=101.0))
    robot.until(lambda: robot.planner[-1].state == 'waiting', 'the wait')
    assert 'trolley' in robot.planner[-1].reason
    for at, x in ((100.0, 4.0), (104.0, 6.0)):
        tf.publish(transform('map', 'trolley', (x, 1.5, math.pi / 2), at))
    robot.until(lambda: robot.plans and robot.plans[-1].poses, 'a plan')
    assert end_of(robot.plans[-1]) == pytest.approx((4.5, 2.0, math.pi / 2), abs=0.01)


def test_a_frame_that_never_comes_is_a_named_failure(robot):
    assert not robot.plan(stamped(0.5, 0.0, frame='nowhere')).poses
    robot.until(lambda: robot.planner[-1].state == 'failed', 'the failure')
    assert robot.planner[-1].values['code'] == 'no_transform'
    assert 'nowhere' in robot.planner[-1].reason
    assert robot.plan(stamped(1.0, 0.0, frame='/base_link')).poses


def test_the_simulator_publishes_every_link_from_the_map_down(ros, launch):
    launch('sim')
    tree = Buffer()
    for topic, qos, store in [
        ('tf', 100, tree.set_transform),
        ('tf_static', LATCHED_HISTORY, tree.set_transform_static),
    ]:
        ros.probe.create_subscription(
            TFMessage, topic, lambda m, store=store: [store(t, '') for t in m.transforms], qos
        )
    links = URDF.from_xml_string(shipped(SHIPPED_URDF).read_bytes()).link_map
    Robot(ros).until(lambda: all(tree.can_transform('map', k, Time()) for k in links), 'the tree')
    tip = tree.lookup_transform('odom', 'end_effector_link', Time()).transform.translation
    assert (tip.x, tip.y, tip.z) == pytest.approx((0.07, 0.0, 0.303), abs=0.005)
