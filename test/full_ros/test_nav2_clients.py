"""Nav2's three actions on the simulated robot, used as its behaviour tree and commander do."""

import pytest
import rclpy
from action_msgs.msg import GoalStatus
from nav2_msgs.action import ComputePathToPose, FollowPath, NavigateToPose
from nav2_simple_commander.robot_navigator import BasicNavigator, TaskResult
from nav_harness import Action, Robot, end_of, stamped

from hazmat_qplanner.ros.convert import pose_from_msg, seconds

SUCCEEDED, ABORTED = GoalStatus.STATUS_SUCCEEDED, GoalStatus.STATUS_ABORTED
NEAR, FAR, IN_A_TANK = stamped(1.6, 1.2, -1.57), stamped(7.0, 2.7), stamped(0.9, 4.95)


@pytest.fixture
def robot(ros, launch):
    launch('sim')
    robot = Robot(ros)
    robot.ready(robot.follower)
    robot.until(lambda: robot.odometry, 'the simulator')
    return robot


@pytest.fixture
def compute(ros, robot):
    return Action(ros, ComputePathToPose, 'compute_path_to_pose')


@pytest.fixture
def follow(ros, robot):
    return Action(ros, FollowPath, 'follow_path')


@pytest.fixture
def navigate(ros, robot):
    return Action(ros, NavigateToPose, 'navigate_to_pose')


def path_to(compute, goal):
    status, result = compute.outcome(compute.send(goal=goal, planner_id='GridBased'))
    assert status == SUCCEEDED
    return result.path


def test_computing_a_path_moves_nothing_and_fails_with_nav2s_codes(robot, compute):
    assert end_of(path_to(compute, FAR)).distance((7.0, 2.7)) < 0.01
    outside, codes = stamped(-5.0, 0.0), ComputePathToPose.Result
    for fields, code in [
        ({'goal': FAR, 'planner_id': 'Nonesuch'}, codes.INVALID_PLANNER),
        ({'goal': stamped(1.0, 1.0, frame='nowhere')}, codes.TF_ERROR),
        ({'goal': FAR, 'start': outside, 'use_start': True}, codes.START_OUTSIDE_MAP),
        ({'goal': outside}, codes.GOAL_OUTSIDE_MAP),
        ({'goal': FAR, 'start': IN_A_TANK, 'use_start': True}, codes.START_OCCUPIED),
        ({'goal': IN_A_TANK}, codes.GOAL_OCCUPIED),
    ]:
        status, result = compute.outcome(compute.send(**fields))
        assert (status, result.error_code) == (ABORTED, code)
    assert {status.state for status in robot.follower} <= {'waiting', 'idle'}


def test_replanning_each_second_as_the_behaviour_tree_does_never_halts_the_robot(
    robot, compute, follow
):
    def now():
        return seconds(robot.odometry[-1].header.stamp)

    handles = []
    while not follow.feedback or follow.feedback[-1].distance_to_goal > 0.5:
        handles.append(follow.send(path=path_to(compute, NEAR), controller_id='FollowPath'))
        due = now() + 1
        robot.until(lambda due=due: now() >= due, 'a second')
    assert follow.outcome(handles[-1])[0] == SUCCEEDED
    assert follow.outcome(handles[-2])[0] == ABORTED
    speeds = [odom.twist.twist.linear.x for odom in robot.odometry]
    cruise = [index for index, speed in enumerate(speeds) if speed > 0.2]
    assert min(speeds[cruise[0] : cruise[-1]]) > 0.15


def test_navigation_is_preempted_cancelled_refused_and_completed(robot, navigate):
    first = navigate.send(pose=FAR)
    robot.until(lambda: navigate.feedback and robot.speed > 0.2, 'motion')
    assert 3 < navigate.feedback[-1].distance_remaining < 7
    second = navigate.send(pose=stamped(7.0, 2.0))
    assert navigate.outcome(first)[0] == ABORTED
    second.cancel_goal_async()
    assert navigate.outcome(second)[0] == GoalStatus.STATUS_CANCELED
    robot.until(lambda: robot.follower[-1].state == 'stopped', 'rest')

    status, result = navigate.outcome(navigate.send(pose=IN_A_TANK))
    assert (status, result.error_code) == (ABORTED, ComputePathToPose.Result.GOAL_OCCUPIED)

    assert navigate.outcome(navigate.send(pose=NEAR))[0] == SUCCEEDED
    last = pose_from_msg(navigate.feedback[-1].current_pose.pose, 'the robot')
    assert last.distance((1.6, 1.2)) < 0.1


def test_navigation_ends_when_follow_path_has_the_robot(robot, compute, follow, navigate):
    path = path_to(compute, FAR)
    before = navigate.send(pose=stamped(7.0, 2.0))
    robot.until(lambda: robot.speed > 0.2, 'motion')
    handle = follow.send(path=path)
    assert navigate.outcome(before)[0] == ABORTED
    assert navigate.outcome(navigate.send(pose=NEAR))[0] == ABORTED
    assert follow.outcome(handle)[0] == SUCCEEDED
    assert navigate.outcome(navigate.send(pose=stamped(6.5, 2.7)))[0] == SUCCEEDED


def test_nav2_simple_commander_plans_follows_and_navigates(ros, robot):
    def finish():
        robot.until(commander.isTaskComplete, 'the task')
        return commander.getResult()

    rclpy.init()
    commander = BasicNavigator(namespace=ros.namespace)
    try:
        commander.followPath(commander.getPath(stamped(0.0, 0.0), NEAR))
        assert finish() == TaskResult.SUCCEEDED
        commander.goToPose(stamped(1.6, 2.0, 1.57))
        assert finish() == TaskResult.SUCCEEDED
        assert commander.getFeedback().distance_remaining < 0.1
    finally:
        commander.destroy_node()
        rclpy.shutdown()
