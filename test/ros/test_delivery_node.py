import re
import subprocess

import pytest
from errand_rig import Robot
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from std_msgs.msg import Bool, Header, String
from visualization_msgs.msg import Marker, MarkerArray

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import pose_to_msg
from hazmat_qplanner.ros.delivery_node import DeliveryNode
from hazmat_qplanner.ros.topics import LATCHED


def test_an_errand_refuses_a_second_can_be_cancelled_and_goes_on_when_sent_again(ros):
    robot = Robot(ros)
    robot.carry('store waste')
    robot.send('lab store')
    ros.until(lambda: "refused 'lab store'" in robot.status().reason, 'the refusal')
    assert (robot.status().state, robot.status().values['errand']) == ('carrying', 'store waste')

    assert ros.call('delivery_node/cancel').success
    robot.reach('cancelled')
    robot.assert_safe()
    said = re.search(r'holding the goods from store at x (\S+), y (\S+)', robot.status().reason)
    assert robot.world.base.pose.distance([float(value) for value in said.groups()]) < 0.05

    robot.send('store waste')
    robot.reach('delivered')
    robot.assert_safe(goods='at waste')
    assert robot.world.goods.place_error < 0.02


def test_an_errand_cancelled_as_the_goods_are_lifted_goes_on_when_sent_again(ros):
    robot = Robot(ros)
    robot.send('store waste')
    ros.until(lambda: robot.status('arm').reason == 'lifting and stowing', 'the lift', timeout=60)
    assert ros.call('delivery_node/cancel').success
    assert (
        'while picking at store); holding the goods from store' in robot.reach('cancelled').reason
    )
    robot.carry('store waste')
    assert robot.world.holding


def test_a_goal_that_arrives_after_its_errand_was_cancelled_is_cancelled_too(ros):
    goals = ros.record(PoseStamped, 'goal_pose')
    robot = Robot(ros, start_pose=[5.0, 2.0, 0.0])
    robot.send('store lab')
    ros.until(lambda: goals)
    ros.call('delivery_node/cancel')
    ros.until(lambda: robot.status('planner').state == 'idle')
    plans = ros.statuses('planner_node')
    ros.publisher(PoseStamped, 'goal_pose', listeners=2).publish(goals[0])
    ros.until(lambda: len({s.state for s in plans}) > 1 and plans[-1].state == 'idle')
    assert plans[-1].reason == 'the goal was cancelled'
    robot.assert_safe(goods='at store')


def test_shutting_down_in_an_errand_stops_the_robot(ros):
    robot = Robot(ros, apart=['delivery'])
    robot.carry()
    robot.nodes['delivery'].terminate()
    ros.until(lambda: robot.status('follower').state in ('stopped', 'failed'))
    robot.assert_safe()


def test_the_emergency_stop_ends_the_errand_and_its_release_resumes_nothing(ros):
    robot = Robot(ros)
    button = ros.publisher(Bool, 'emergency_stop', listeners=2)
    robot.carry()
    button.publish(Bool(data=True))
    assert 'emergency stop' in robot.reach('failed').reason
    button.publish(Bool(data=False))
    robot.assert_safe()


def test_a_goal_from_someone_else_ends_the_errand(ros):
    robot = Robot(ros)
    goals = ros.publisher(PoseStamped, 'goal_pose')
    robot.carry()
    header = Header(frame_id='map', stamp=robot.nodes['delivery'].get_clock().now().to_msg())
    goals.publish(PoseStamped(header=header, pose=pose_to_msg(Pose(1.0, 3.0))))
    assert robot.reach('failed').values['code'] == 'superseded'
    robot.assert_safe()


def test_a_path_from_someone_else_ends_the_errand(ros):
    robot = Robot(ros)
    paths = ros.publisher(Path, 'plan')
    robot.carry()
    x, y, _ = robot.world.base.pose
    poses = [PoseStamped(pose=pose_to_msg(Pose(x, y + 0.05 * i))) for i in range(20)]
    paths.publish(Path(header=Header(frame_id='map'), poses=poses))
    assert robot.reach('failed').values['code'] == 'superseded'
    robot.assert_safe()


@pytest.mark.parametrize(
    ('text', 'cause'),
    [('store reacter', 'try reactor'), ('store lab', 'no status from planner_node')],
)
def test_an_errand_that_cannot_start_names_the_cause(ros, text, cause):
    heard = ros.statuses('delivery_node')
    ros.start(DeliveryNode, answer_timeout=1.0)
    ros.publisher(String, 'errand').publish(String(data=text))
    ros.until(lambda: heard and heard[-1].state == 'failed')
    assert cause in heard[-1].reason
    assert ros.call('delivery_node/cancel').message == 'no errand is running'


def test_the_stations_are_drawn(ros):
    ros.start(DeliveryNode)
    drawn = ros.record(MarkerArray, 'markers', LATCHED)
    markers = ros.until(lambda: drawn)[0].markers
    names = {m.text: m.pose.position.x for m in markers if m.type == Marker.TEXT_VIEW_FACING}
    assert names == {'store': 0.35, 'reactor': 7.65, 'lab': 6.9, 'waste': 4.0}


def test_a_malformed_stations_file_is_refused_at_the_start(ros, tmp_path):
    path = tmp_path / 'stations.yaml'
    path.write_text('stations:\n  store: {approach: [1, 0, 0], place: [1.5, 0, 0.2]}\n')
    node = ros.spawn('delivery_node', stderr=subprocess.PIPE, stations=path)
    assert node.wait(timeout=60) == 2
    assert node.stderr.read() == f"error: {path}: station 'store': dock [x, y, yaw] is missing\n"
