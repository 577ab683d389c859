import math
from dataclasses import replace

import numpy as np
import pytest
from floors import clearance, room

from hazmat_qplanner.errors import GoalOutsideMapError, NoRouteError
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.planning.config import NavigatorConfig
from hazmat_qplanner.planning.navigator import Navigator
from hazmat_qplanner.simulation.lidar import Lidar

HERE, GOAL = Pose(1, 3, 0), (9, 3)
BOARD = (3, 2.5, 3.05, 3.5)


def navigator_on(grid, **settings):
    navigator = Navigator(NavigatorConfig(**settings))
    navigator.set_map(grid)
    return navigator


def scan_of(world, pose=HERE):
    return Lidar(world, np.random.default_rng(0)).scan(pose)


def test_replans_do_not_flip_between_equal_sides():
    navigator = navigator_on(room((4.5, 2, 5.5, 4)))
    rng = np.random.default_rng(0)

    routes = [navigator.go_to(Pose(*rng.normal(HERE, (0.02, 0.02, 0.5))), GOAL) for _ in range(30)]

    assert len({route.waypoints[1, 1] > 3 for route in routes}) == 1


def test_a_route_gives_way_when_blocked_and_again_when_clearly_beaten():
    navigator = navigator_on(room())
    navigator.go_to(HERE, GOAL)
    world = room((3, 1, 3.05, 5))

    navigator.observe(scan_of(world), HERE, 0)
    assert clearance(world, navigator.review(HERE).waypoints) > 0.22
    assert navigator.review(HERE) is None

    navigator.observe(scan_of(room()), HERE, 2)
    assert navigator.review(HERE).turns == 0


def test_mapped_walls_seen_from_a_poor_pose_change_nothing():
    grid = room((2, 0, 8, 2.65), (2, 3.35, 8, 6))
    navigator = navigator_on(grid)
    navigator.go_to(HERE, GOAL)

    navigator.observe(scan_of(grid), Pose(1.03, 3.04, 0.01), 0)

    assert not len(navigator.obstacles.points)
    assert navigator.review(HERE) is None


def test_an_obstacle_behind_the_robot_does_not_block_it():
    navigator = navigator_on(room())
    navigator.go_to(HERE, GOAL)
    past = Pose(4, 3, 0)

    navigator.observe(scan_of(room(BOARD), past), past, 0)

    assert len(navigator.obstacles.points)
    assert navigator.review(past) is None


def test_with_no_way_through_the_course_ends():
    walls = (0, 0, 10, 2.4), (0, 3.6, 10, 6)
    navigator = navigator_on(room(*walls))
    navigator.go_to(HERE, GOAL)
    navigator.observe(scan_of(room(*walls, BOARD)), HERE, 0)

    with pytest.raises(NoRouteError, match='unreachable'):
        navigator.review(HERE)
    assert navigator.course is None


def test_a_lidar_that_reads_zero_for_nothing_still_clears_after_a_few_scans():
    grid = room((0, 0, 0.1, 6))
    navigator = navigator_on(grid)
    navigator.observe(scan_of(room(BOARD)), HERE, 0)
    empty = scan_of(grid)
    silent = replace(empty, ranges=np.where(np.isinf(empty.ranges), math.nan, empty.ranges))

    counts = []
    for step in range(5):
        navigator.observe(silent, HERE, step)
        counts.append(len(navigator.obstacles.points))

    assert counts[0] == counts[3] > counts[4] == 0


def test_what_is_out_of_sight_is_remembered_until_it_is_old():
    navigator = navigator_on(room(), obstacle_memory=60)
    navigator.observe(scan_of(room(BOARD)), HERE, 0)
    far = Pose(9, 3, math.pi)
    turns = []
    for now in (30, 90):
        navigator.observe(scan_of(room(BOARD), far), far, now)
        navigator.course = None
        turns.append(navigator.go_to(far, HERE).turns)

    assert turns[0] > turns[1] == 0


def test_the_goal_stays_in_place_while_a_slam_map_grows():
    navigator = navigator_on(room())
    navigator.go_to(HERE, GOAL)
    grown = room((7, 2, 7.2, 6), size=(14, 9), resolution=0.1, origin=(-2, -1, 0))

    navigator.set_map(grown)
    route = navigator.review(HERE)

    assert route.waypoints[-1] == pytest.approx(GOAL)
    assert clearance(grown, route.waypoints) >= 0.27


def test_allow_unknown_reaches_beyond_the_edge_of_the_map():
    assert navigator_on(room(), allow_unknown=True).go_to(HERE, (25, -4)).turns == 0
    with pytest.raises(GoalOutsideMapError):
        navigator_on(room()).go_to(HERE, (25, -4))
    with pytest.raises(GoalOutsideMapError, match='limit'):
        navigator_on(room(), allow_unknown=True).go_to(HERE, (1e6, 1e6))
