"""The follow_path action, with a real client."""

import numpy as np
import pytest
from action_msgs.msg import GoalStatus
from nav2_msgs.action import FollowPath
from nav_msgs.msg import Path
from rclpy.action import ActionClient
from ros_robot import RosRobot, line

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.maps.grid import GridMap

LONG = line((0, 0), (5, 0))


class Client:
    def __init__(self, ros, **parameters):
        self.ros, self.robot, self.feedback = ros, RosRobot(ros, **parameters), []
        self._client = ActionClient(ros.probe, FollowPath, 'follow_path')
        ros.until(self._client.server_is_ready)

    def send(self, path, controller='FollowPath'):
        goal = FollowPath.Goal(path=path, controller_id=controller)
        sent = self._client.send_goal_async(goal, lambda m: self.feedback.append(m.feedback))
        self.ros.until(sent.done)
        assert sent.result().accepted
        return sent.result()

    def outcome(self, handle):
        result = handle.get_result_async()
        for _ in range(1000):
            self.robot.tick()
            if result.done():
                return result.result().status, result.result().result.error_code
        raise AssertionError(f'no result: {self.robot.status}')


@pytest.fixture
def client(ros):
    return Client(ros, patience=2.0, transform_timeout=0.1)


def test_succeeds_at_the_goal_and_counts_the_distance_down(client):
    assert client.outcome(client.send(line((0, 0), (1, 0)))) == (GoalStatus.STATUS_SUCCEEDED, 0)
    assert client.robot.base.pose.distance((1, 0)) < 0.04
    distances = [feedback.distance_to_goal for feedback in client.feedback if feedback.speed]
    assert distances[0] == pytest.approx(1, abs=0.05)
    assert distances[-1] < 0.05
    assert max(feedback.speed for feedback in client.feedback) == pytest.approx(0.26)


def test_the_first_feedback_does_not_say_that_the_goal_is_near(client):
    client.send(LONG)
    client.robot.run(0.2)
    assert min(feedback.distance_to_goal for feedback in client.feedback) > 4.9


@pytest.mark.parametrize('trimmed', [False, True])
def test_a_goal_each_second_preempts_the_last_without_slowing_the_robot(client, trimmed):
    handles = []
    for _ in range(5):
        start = client.robot.base.pose[:2] if trimmed else (0, 0)
        handles.append(client.send(line(start, (2, 0))))
        client.robot.run(1.0)
    speeds = client.robot.speeds()
    assert np.diff(speeds).min() > -1e-3
    assert client.outcome(handles[0])[0] == GoalStatus.STATUS_ABORTED
    assert client.outcome(handles[-1])[0] == GoalStatus.STATUS_SUCCEEDED


def test_cancelling_slows_down_gently(client, ros):
    handle = client.send(LONG)
    client.robot.run(2.0)
    ros.until(handle.cancel_goal_async().done)
    assert client.outcome(handle)[0] == GoalStatus.STATUS_CANCELED
    client.robot.run_until('stopped', seconds=2)
    assert abs(np.diff(client.robot.speeds())).max() <= 0.5 * 0.05 + 1e-9


def test_a_plan_on_the_topic_cannot_take_over_but_an_empty_one_stops(client, ros):
    plans, handle = ros.publisher(Path, 'plan'), client.send(LONG)
    plans.publish(line((0, 0), (0, 3)))
    client.robot.run(2.0)
    assert client.robot.base.pose.x > 0.2
    plans.publish(Path())
    assert client.outcome(handle) == (GoalStatus.STATUS_ABORTED, 100)


@pytest.mark.parametrize(
    ('path', 'controller', 'code'),
    [
        (LONG, 'Elsewhere', FollowPath.Result.INVALID_CONTROLLER),
        (line((0, 0), (1, 0), frame='moon'), '', FollowPath.Result.TF_ERROR),
        (Path(), '', FollowPath.Result.INVALID_PATH),
        (line((5, 5), (6, 5)), '', FollowPath.Result.INVALID_PATH),
    ],
)
def test_a_bad_goal_is_aborted_with_nav2s_code(client, path, controller, code):
    assert client.outcome(client.send(path, controller)) == (GoalStatus.STATUS_ABORTED, code)


def test_a_blocked_way_exceeds_the_patience_and_the_same_path_may_be_tried_again(client):
    client.robot.lidar.look_at(GridMap(np.full((1, 1), 100), 1.0, Pose(0.7, -0.5)))
    path = line((0, 0), (1, 0))
    path.header.stamp = client.robot.stamp
    assert client.outcome(client.send(path))[1] == FollowPath.Result.PATIENCE_EXCEEDED
    client.robot.lidar.look_at(GridMap(np.zeros((1, 1)), 1.0))
    assert client.outcome(client.send(path))[0] == GoalStatus.STATUS_SUCCEEDED


def test_a_base_that_does_not_move_makes_no_progress(client):
    client.robot.base.command = lambda *_: None
    assert client.outcome(client.send(LONG))[1] == FollowPath.Result.FAILED_TO_MAKE_PROGRESS
