"""The follower on an imperfect robot: accuracy, calm and pace on all kinds of path."""

import math

import numpy as np
import pytest
from driving_rig import dense, is_gentle, slosh_left, start, stops, with_yaw

from hazmat_qplanner.geometry import Pose, distances_from
from hazmat_qplanner.maps.grid import GridMap
from hazmat_qplanner.simulation.base import BaseConfig, SimulatedBase
from hazmat_qplanner.simulation.trial import Outcome, time_bound

ROUTE = np.array([(0, 0), (2.5, 1), (4, 0.8), (4, 3.5)])
CONTAINERS = [{}, {'container_radius': 0.05}, {'container_radius': 0.15, 'fill_height': 0.2}]


def driven(points, yaw=2.0, **options):
    drive = start(dense(*points, yaw=yaw), **options)
    drive.finish(120)
    assert drive.follower.state == 'arrived', drive.follower.reason
    return drive, Outcome.of(drive, np.asarray(points), yaw)


@pytest.mark.parametrize('container', CONTAINERS)
@pytest.mark.parametrize('seed', range(3))
def test_arrives_on_the_path_in_time_and_with_a_calm_liquid(seed, container):
    drive, outcome = driven(ROUTE, seed=seed, **container)
    assert outcome.arrived
    assert outcome.off_path <= 0.05
    assert not outcome.over_limits
    assert outcome.residual_slosh <= 0.04
    assert outcome.duration <= 1.15 * time_bound(ROUTE, 0, 2.0, drive.follower.config)


@pytest.mark.parametrize('container', CONTAINERS)
def test_shaping_halves_the_peak_slosh(container):
    shaped, unshaped = (driven(ROUTE, shaping=on, **container)[1] for on in (True, False))
    assert shaped.peak_slosh <= 0.5 * unshaped.peak_slosh


@pytest.mark.parametrize(
    'settings',
    [
        {'container_radius': 0.2, 'fill_height': 0.01},
        {'max_speed': 1.0},
        {'max_speed': 0.1, 'max_accel': 0.1, 'max_turn_rate': 0.3},
        {'max_speed': 0.22, 'max_accel': 2.5, 'max_turn_rate': 2.84},
        {'control_rate': 10},
        {'base_lag': 0.1},
        {'base_lag': 0.3},
    ],
)
def test_other_robots_and_loads_stay_on_the_path(settings):
    outcome = driven(ROUTE, **settings)[1]
    assert outcome.arrived
    assert outcome.off_path <= 0.06
    assert not outcome.over_limits


def test_a_robot_without_any_lag_arrives_too():
    drive = start(dense(*ROUTE, yaw=2.0))
    ideal = BaseConfig(drive_latency=0, drive_lag=0, wheel_error=0)
    drive.base = SimulatedBase(Pose(), ideal, np.random.default_rng(0))
    drive.finish(120)
    outcome = Outcome.of(drive, ROUTE, 2.0)
    assert outcome.arrived
    assert outcome.residual_slosh <= 0.04


def test_uneven_ticks_do_no_harm():
    drive, random = start(dense(*ROUTE, yaw=2.0), container_radius=0.1), np.random.default_rng(0)
    while drive.follower.busy:
        drive.tick(random.uniform(0.03, 0.07))
    outcome = Outcome.of(drive, ROUTE, 2.0)
    assert outcome.arrived
    assert not outcome.over_limits
    assert outcome.residual_slosh <= 0.1


@pytest.mark.parametrize('tick', [0.1, 0.2])
def test_a_clock_that_is_coarser_than_the_control_rate_costs_no_accuracy(tick):
    drive = start(dense(*ROUTE, yaw=2.0))
    while drive.follower.busy and drive.base.time < 100:
        drive.tick(tick)
    outcome = Outcome.of(drive, ROUTE, 2.0)
    assert outcome.arrived
    assert outcome.off_path <= 0.05
    assert not outcome.over_limits
    assert outcome.duration <= 1.15 * time_bound(ROUTE, 0, 2.0, drive.follower.config)


def test_a_pose_that_jitters_by_two_centimetres_does_no_harm():
    drive, random = start(dense(*ROUTE, yaw=2.0)), np.random.default_rng(0)
    senses = drive.follower.senses
    drive.pose_works = False
    while drive.follower.busy and drive.base.time < 100:
        pose = Pose(*(drive.base.pose + random.uniform(-0.02, 0.02, 3)))
        senses.odometry(drive.base.time, pose)
        senses.location(drive.base.time, pose)
        drive.tick()
    outcome = Outcome.of(drive, ROUTE, 2.0)
    assert outcome.arrived
    assert outcome.residual_slosh <= 0.04
    assert outcome.duration <= 1.15 * time_bound(ROUTE, 0, 2.0, drive.follower.config)


@pytest.mark.parametrize(('degrees', 'expected_stops'), [(20, 0), (45, 0), (90, 1), (180, 1)])
def test_rounds_a_corner_within_three_centimetres_or_stops_and_turns(degrees, expected_stops):
    angle = math.radians(degrees)
    points = np.array([(0, 0), (1.5, 0), (1.5 + math.cos(angle), math.sin(angle))])
    drive = start(dense(*points), container_radius=0.15, fill_height=0.2)
    drive.base = SimulatedBase(Pose(), BaseConfig(wheel_error=0), np.random.default_rng(0))
    drive.finish(60)
    poses = drive.trace().poses[:, :2]
    assert stops(drive) == expected_stops
    assert distances_from(points, poses).max() <= 0.03
    assert np.hypot(*(poses - points[1]).T).min() <= 0.03


def wiggly_paths():
    x = np.arange(0, 4, 0.025)
    noise = np.random.default_rng(0).uniform(-0.012, 0.012, (len(x), 2))
    cells = np.arange(81)
    return {
        'noise': np.column_stack([x, 0 * x]) + noise,
        'waves': np.column_stack([x, 0.02 * np.sin(x * math.tau / 0.3)]),
        'eight moves': np.column_stack([cells, np.round(cells * 0.3)]) * 0.05,
        'four moves': np.column_stack([(cells + 1) // 2, cells // 2]) * 0.05,
    }


@pytest.mark.parametrize('name', wiggly_paths())
def test_a_wiggly_path_is_driven_at_speed_without_a_stop(name):
    points = wiggly_paths()[name]
    drive = start(with_yaw(points))
    drive.finish(60)
    assert drive.follower.state == 'arrived'
    assert stops(drive) == 0
    assert distances_from(points, drive.trace().poses[:, :2]).max() <= 0.05
    assert drive.base.time <= math.dist(points[0], points[-1]) / 0.26 + 3


@pytest.mark.parametrize('shape', ['figure of eight', 'ring'])
def test_a_path_that_crosses_itself_is_driven_whole(shape):
    t = np.linspace(0, math.tau, 200)
    y = np.sin(2 * t) / 2 if shape == 'figure of eight' else 1 - np.cos(t)
    points = np.column_stack([np.sin(t), y])
    drive = start(with_yaw(points))
    drive.finish(90)
    assert drive.follower.state == 'arrived'
    assert distances_from(drive.trace().poses[:, :2], points).max() <= 0.05


@pytest.mark.parametrize('length', [0.05, 0.3, 2.0])
def test_does_not_overshoot_the_goal(length):
    drive, _ = driven([(0, 0), (length, 0)], yaw=0.0)
    assert drive.trace().poses[:, 0].max() <= length + 0.03


def test_arrival_latches_so_that_a_shift_during_the_last_turn_starts_no_loop():
    drive = start(dense((0, 0), (1, 0), yaw=3.0))
    drive.run(60, until=lambda: drive.base.pose.yaw > 1)
    drive.base.pose = drive.base.pose._replace(y=0.08)
    since = len(drive.trace().times)
    drive.run(0.5)
    drive.follower.follow(dense(drive.base.pose[:2], (1, 0), yaw=3.0))
    drive.finish(10)
    assert drive.follower.state == 'arrived'
    assert abs(drive.trace().commands[since:, 0]).max() < 1e-3


@pytest.mark.parametrize(
    'points', [[(0, 0)], [(0, 0), (0, 0)], [(0.5, -0.4)], [(0.4, 0.5), (2, 0.5)], [(-2, 0), (1, 0)]]
)
def test_joins_a_path_from_nearby_even_if_it_is_one_pose(points):
    drive = start(with_yaw(np.array(points, dtype=float), 1.0))
    drive.finish(30)
    assert drive.follower.state == 'arrived'
    assert drive.base.pose == pytest.approx((*points[-1], 1.0), abs=0.05)
    assert drive.trace().poses[:, 0].min() > -0.03


def test_a_replan_each_second_does_not_slow_the_robot():
    drive = start(dense((0, 0), (5, 0)))
    while drive.follower.busy:
        drive.follower.follow(dense(drive.base.localised[:2], (5, 0)))
        drive.run(1.0, until=lambda: not drive.follower.busy)
    assert drive.follower.state == 'arrived'
    assert stops(drive) == 0
    assert drive.base.time < 5 / 0.26 + 2.5


@pytest.mark.parametrize(
    ('turn', 'most_stops'), [((2, 0.6), 0), ((1, 1), 2), ((0, 2), 2), ((-1.5, 0), 2), ((0, 0), 2)]
)
def test_a_new_plan_while_moving_is_taken_up_smoothly(turn, most_stops):
    drive = start(dense((0, 0), (5, 0)), container_radius=0.05)
    drive.run(4.0)
    here = np.array(drive.base.localised[:2])
    drive.follower.follow(dense(here, here + turn))
    drive.finish(30)
    assert drive.follower.state == 'arrived'
    assert drive.base.pose.distance(here + turn) <= 0.05
    assert stops(drive) <= most_stops
    assert is_gentle(drive)
    assert slosh_left(drive) <= 0.04


def test_a_correction_of_the_localiser_does_not_jolt_the_load():
    drive = start(dense((0, 0), (4, 0)))
    drive.run(5.0)
    drive.base.pose = drive.base.pose._replace(y=0.1)  # the odometry does not see this
    since = len(drive.trace().times)
    drive.run(5.0)
    commands = drive.trace().commands[since:]
    assert commands[:, 0].min() > 0.25
    assert abs(commands[:, 1]).max() < 0.4
    assert abs(drive.base.pose.y) < 0.03


@pytest.mark.parametrize('container', CONTAINERS)
def test_is_slow_all_through_a_speed_zone(container):
    drive = start(dense((0, 0), (4, 0)), **container)
    drive.follower.speed_mask = GridMap(np.array([[0, 70, -1]]), 1.0, Pose(0.5, -0.5))
    drive.finish(60)
    trace = drive.trace()
    x, speeds = trace.poses[1:, 0], np.diff(trace.poses[:, 0]) / np.diff(trace.times)
    assert speeds[(x > 1.5) & (x < 2.5)].max() <= 0.3 * 0.26 * 1.04
    assert speeds[x > 2.5].max() > 0.24


@pytest.mark.parametrize('seed', range(4))
@pytest.mark.parametrize('travel', [0.3, -0.3])
def test_docks_and_undocks_slowly_to_a_centimetre(travel, seed):
    pedestal = (0.54, -0.1, 0.7, 0.1)
    path = dense((0, 0), (travel, 0), yaw=0.0)
    drive = start(path, pedestal, docking=True)
    drive.base = SimulatedBase(Pose(0, 0.02, 0.05), BaseConfig(), np.random.default_rng(seed))
    drive.finish(30)
    assert drive.follower.state == 'arrived'
    assert drive.base.pose.distance((travel, 0)) <= 0.01
    assert abs(drive.base.pose.yaw) <= 0.03
    assert abs(drive.trace().commands[:, 0]).max() <= 0.08 + 1e-9
    assert abs(drive.trace().poses[:, 2]).max() < 0.4


@pytest.mark.parametrize('seed', range(12))
def test_any_scribble_ends_at_its_last_pose(seed):
    random = np.random.default_rng(seed)
    steps = random.normal(0, [0.003, 0.02, 0.06, 0.15][seed % 4], (random.integers(1, 10), 2))
    points = np.cumsum(steps, axis=0)
    drive = start(with_yaw(points, 1.0), seed=seed)
    drive.finish(90)
    assert drive.follower.state == 'arrived'
    assert drive.base.pose.distance(points[-1]) <= 0.05
    assert is_gentle(drive)
