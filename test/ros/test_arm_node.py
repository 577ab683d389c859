import numpy as np
import pytest
from arm_rig import GOODS, PLACE
from arm_ros_rig import RosRig
from nav_msgs.msg import Odometry
from std_msgs.msg import Bool, String
from visualization_msgs.msg import MarkerArray

from hazmat_qplanner.arm.urdf import SHIPPED_URDF
from hazmat_qplanner.files import shipped
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros import arm_outputs
from hazmat_qplanner.ros.convert import pose_to_msg
from hazmat_qplanner.ros.topics import LATCHED, SENSOR

URDF = shipped(SHIPPED_URDF).read_text()


def test_goods_are_picked_and_placed_through_topics_and_services(ros):
    rig = RosRig(ros)
    markers = ros.record(MarkerArray, 'markers', LATCHED)
    picked = rig.request('pick')
    assert (picked.state, picked.values['holding'], picked.values['stowed']) == (
        'picked',
        'True',
        'True',
    )
    assert rig.grasp_error < 0.005
    moving = [status for status in rig.statuses if status.state == 'picking']
    assert moving and all(status.values['stowed'] == 'False' for status in moving)
    dot, ball = markers[-1].markers
    assert [getattr(dot.pose.position, axis) for axis in 'xyz'] == pytest.approx(GOODS, abs=0.005)
    assert (ball.ns, ball.header.frame_id) == ('goods_uncertainty', 'base_link')
    assert 0 < ball.scale.x < 0.012

    rig.send_place(PLACE)
    assert rig.request('place').state == 'placed'
    assert rig.goods == pytest.approx(PLACE, abs=0.005)
    assert not rig.held and max(rig.tilts) < 5


def test_a_place_in_the_map_stays_put_while_the_base_drives(ros):
    rig = RosRig(ros, pose_source='odom')
    base = [Pose()]
    odom = ros.publisher(Odometry, 'odom')

    def publish_odometry():
        message = Odometry()
        message.header.stamp, message.pose.pose = ros.stamp(), pose_to_msg(base[0])
        odom.publish(message)

    ros.probe.create_timer(0.02, publish_odometry)
    dock = Pose(3.0, 1.0, 1.2)
    ros.spin(0.1)
    rig.send_place((*dock.apply(PLACE[:2]), PLACE[2]), 'map')
    rig.request('pick', until='picking')
    base[0] = dock
    assert rig.outcome().state == 'picked'
    assert rig.request('place').state == 'placed'
    assert rig.goods == pytest.approx(PLACE, abs=0.005)


def test_the_emergency_stop_holds_the_arm_and_the_goods(ros):
    rig = RosRig(ros, tip_speed=0.3)
    stop = ros.publisher(Bool, 'emergency_stop', SENSOR)
    rig.request('pick', until='picking')
    ros.until(lambda: rig.held and rig.tip[2] > GOODS[2] + 0.01, 'the lift')
    stop.publish(Bool(data=True))
    status = rig.outcome()
    assert (status.values['code'], status.values['holding']) == ('emergency_stop', 'True')
    ros.until(lambda: len(rig.trajectories[-1].points) == 1, 'the hold')
    assert 'emergency stop' in ros.call('arm_node/stow').message
    stop.publish(Bool(data=False))
    ros.spin(0.3)
    assert len(rig.trajectories[-1].points) == 1
    assert rig.request('arm_node/stow').values['stowed'] == 'True'
    assert rig.held


def test_cancel_ends_the_request(ros):
    rig = RosRig(ros)
    rig.request('pick', until='picking')
    assert ros.call('arm_node/cancel').success
    assert rig.outcome().values['code'] == 'cancelled'


@pytest.mark.parametrize(
    ('fault', 'code', 'words'),
    [
        ({'frame': 'camera'}, 'no_transform', "frame 'camera'"),
        ({'goods': np.full(3, np.nan)}, 'bad_input', 'NaN'),
        ({'joint_age': 60.0}, 'bad_joint_states', 'stale'),
    ],
)
def test_bad_input_is_a_named_wait_and_then_a_named_failure(ros, fault, code, words):
    rig = RosRig(ros, fault, target_timeout=1.0)
    status = rig.request('pick')
    assert status.values['code'] == code and words in status.reason
    assert any(one.state == 'waiting' and words in one.reason for one in rig.statuses)
    assert not rig.trajectories


@pytest.mark.parametrize(
    ('parameters', 'words'),
    [
        ({'robot_description': URDF[:900]}, 'not valid XML'),
        ({'urdf': '/no/such.urdf'}, 'No such file'),
        ({'tip_link': 'hand'}, "tip_link 'hand' is not a link"),
        ({'arm_joints': ['joint1', 'joint2', 'joint3', 'wrist']}, 'wrist'),
    ],
)
def test_a_bad_description_is_named_and_refuses_requests(ros, parameters, words):
    rig = RosRig(ros, **parameters)
    assert rig.statuses[-1].state == 'failed' and words in rig.statuses[-1].reason
    reply = ros.call('pick')
    assert not reply.success and words in reply.message


def test_the_arm_is_taken_from_the_robot_description_topic(ros):
    rig = RosRig(ros, tip_link='tool')
    assert rig.statuses[-1].state == 'failed'
    description = ros.publisher(String, 'robot_description', LATCHED)
    description.publish(String(data=URDF.replace('end_effector_link', 'tool')))
    ros.until(lambda: rig.statuses[-1].state == 'idle', 'the new description')
    assert rig.request('pick', until='picking').state == 'picking'


def test_the_gripper_action_is_refused_with_the_reason_when_it_is_not_there(ros):
    RosRig(ros, gripper_interface='action')
    reply = ros.call('pick')
    missing = 'nothing serves' if arm_outputs.GripperCommand else 'control_msgs is not installed'
    assert not reply.success and missing in reply.message
