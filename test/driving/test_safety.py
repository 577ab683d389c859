"""What stops the follower, how gently, and what does not."""

import math
from dataclasses import replace

import numpy as np
import pytest
from driving_rig import dense, gap_to, is_gentle, slosh_left, start, stops, world

from hazmat_qplanner.driving.errors import ArmOutError
from hazmat_qplanner.geometry import Pose, distances_from

STRAIGHT = dense((0, 0), (5, 0))
RADIUS = 0.22


def cruising(*boxes, **settings):
    drive = start(STRAIGHT, *boxes, **settings)
    drive.run(3.0)
    return drive


def alter_scans(drive, change):
    scan = drive.lidar.scan
    drive.lidar.scan = lambda pose: change(scan(pose))


def front_only(scan):
    beams = np.r_[-90:91]
    return replace(scan, angles=np.radians(beams), ranges=scan.ranges[beams])


@pytest.mark.parametrize('settings', [{}, {'container_radius': 0.25}, {'max_speed': 0.8}])
@pytest.mark.parametrize('box', [(2, -0.3, 2.3, 0.3), (2, 0.1, 2.02, 0.12)])
def test_stops_gently_before_an_obstacle_and_goes_on_when_it_has_left(box, settings):
    drive = start(STRAIGHT, box, **settings)
    drive.run(12.0)
    assert (drive.follower.state, drive.follower.reason) == ('blocked', 'an obstacle is in the way')
    assert RADIUS + 0.05 < gap_to(box, drive.trace().poses) < RADIUS + 0.25
    assert is_gentle(drive)
    assert slosh_left(drive) <= 0.1
    drive.lidar.look_at(world())
    drive.finish(30)
    assert drive.follower.state == 'arrived'


@pytest.mark.parametrize(('ahead', 'gentle'), [(0.33, False), (0.5, True)])
def test_stops_abruptly_only_where_a_shaped_stop_would_collide(ahead, gentle):
    drive = cruising(container_radius=0.15, fill_height=0.2)
    drive.run(0.2, until=lambda: round(drive.base.time / 0.05) % 4 == 0)
    box = (drive.base.pose.x + ahead, -0.2, 3, 0.2)
    drive.lidar.look_at(world(box))
    drive.run(3.0)
    assert drive.follower.state == 'blocked'
    assert gap_to(box, drive.trace().poses) > RADIUS
    assert is_gentle(drive) == gentle


@pytest.mark.parametrize('width', [0.02, 0.08])
@pytest.mark.parametrize('ahead', [0.18, 0.235, 0.25])
def test_a_post_that_comes_inside_its_radius_does_not_pass_for_its_own_load(ahead, width):
    drive = cruising((-2, 1, 8, 1.1), patience=3)
    drive.run(0.2, until=lambda: round(drive.base.time / 0.05) % 4 == 0)
    x, y, _ = drive.base.pose
    post = (x + ahead, y - width / 2, x + ahead + width, y + width / 2)
    drive.lidar.look_at(world(post))
    for _ in range(2):
        drive.finish(10)
        assert drive.follower.reason == 'gave up after 3 s: an obstacle is in the way'
        drive.follower.follow(STRAIGHT)
    assert gap_to(post, drive.trace().poses) > ahead - 0.07
    drive.lidar.look_at(world())
    drive.finish(30)
    assert drive.follower.state == 'arrived'


@pytest.mark.parametrize('seed', range(3))
def test_does_not_creep_up_on_a_thin_post_whose_beams_drop_out(seed):
    post, random = (1, 0.05, 1.01, 0.06), np.random.default_rng(seed)
    drive = start(STRAIGHT, post, seed=seed)

    def with_dropouts(scan):
        return replace(scan, ranges=np.where(random.random(360) < 0.3, np.nan, scan.ranges))

    alter_scans(drive, with_dropouts)
    drive.run(20.0)
    assert gap_to(post, drive.trace().poses) > RADIUS + 0.1
    assert is_gentle(drive)


def test_gives_up_when_it_has_been_blocked_too_long():
    drive = start(STRAIGHT, (1, -1, 1.2, 1), patience=5)
    drive.finish(20)
    assert drive.follower.error.code == 'blocked'
    assert drive.follower.reason == 'gave up after 5 s: an obstacle is in the way'


@pytest.mark.parametrize('seed', range(3))
@pytest.mark.parametrize(
    'walls',
    [
        [(0.5, 0.24, 4, 1), (0.5, -1, 4, -0.24)],
        [(1, 0.2, 2, 1), (3, -1, 4, -0.2)],
        [(5.24, -1, 6, 1)],
    ],
    ids=['corridor', 'close on one side', 'behind the goal'],
)
def test_does_not_stall_beside_walls_as_close_as_a_plan_may_pass(walls, seed):
    drive = start(STRAIGHT, *walls, seed=seed)
    drive.finish(23)
    assert drive.follower.state == 'arrived'
    assert is_gentle(drive)
    assert stops(drive) == 0
    assert min(gap_to(wall, drive.trace().poses) for wall in walls) > RADIUS - 0.01


def test_leaves_a_wall_that_it_starts_too_close_to():
    drive = start(dense((0, 0), (0.2, -0.15), (2, -0.15)), (-1, 0.19, 3, 1))
    drive.finish(15)
    assert drive.follower.state == 'arrived'


def test_does_not_drive_into_a_wall_that_is_already_inside_its_radius():
    drive = start(STRAIGHT, (0.18, -1, 1, 1))
    drive.run(2.0)
    assert drive.follower.state == 'blocked'
    assert not drive.trace().commands[:, 0].any()


@pytest.mark.parametrize('reading', [0.17, 0.225], ids=['well inside', 'at the rim'])
def test_its_own_arm_and_load_are_no_obstacle(reading):
    drive = start(STRAIGHT, (-2, 1, 8, 1.1))
    own, random = np.arange(360) < 20, np.random.default_rng(0)

    def with_load(scan):
        return replace(scan, ranges=np.where(own, random.normal(reading, 0.005, 360), scan.ranges))

    alter_scans(drive, with_load)
    drive.finish(25)
    assert drive.follower.state == 'arrived'
    assert stops(drive) == 0


def test_goes_on_when_something_that_touched_its_load_has_left():
    drive, ranges = start(STRAIGHT), np.full(360, np.inf)
    alter_scans(drive, lambda scan: replace(scan, ranges=ranges.copy()))
    ranges[:20] = 0.21
    drive.run(1.0)
    ranges[20:40] = np.linspace(0.22, 0.3, 20)
    drive.run(2.0)
    assert drive.follower.state == 'blocked'
    ranges[20:40] = np.inf
    drive.finish(25)
    assert drive.follower.state == 'arrived'


def test_a_load_that_was_put_on_just_before_the_plan_is_no_obstacle():
    drive, own = start(STRAIGHT), np.arange(360) < 20
    drive.tick()
    alter_scans(drive, lambda scan: replace(scan, ranges=np.where(own, 0.17, scan.ranges)))
    drive.finish(25)
    assert drive.follower.state == 'arrived'


def test_an_arm_that_comes_home_through_the_scan_is_no_obstacle():
    drive, arm = start(STRAIGHT), np.full(360, np.inf)
    alter_scans(drive, lambda scan: replace(scan, ranges=arm.copy()))
    drive.follower.hold = ArmOutError('the arm is out')
    for reading in (np.inf, 0.3, 0.26, 0.23, 0.2):
        arm[:20] = reading
        drive.run(0.4)
    drive.follower.hold = None
    drive.finish(25)
    assert drive.follower.state == 'arrived'


def test_beams_without_a_return_are_no_obstacle():
    drive = start(STRAIGHT, (-2, 1, 8, 1.1))
    alter_scans(drive, lambda s: replace(s, ranges=np.where(np.isinf(s.ranges), np.nan, s.ranges)))
    drive.finish(25)
    assert drive.follower.state == 'arrived'


@pytest.mark.parametrize('reading', [math.nan, 0.12], ids=['invalid', 'covered'])
def test_a_blind_scan_stops_it(reading):
    drive = cruising()
    alter_scans(drive, lambda scan: replace(scan, ranges=np.full(360, reading)))
    drive.run(2.0)
    assert 'blind' in drive.follower.reason
    assert abs(drive.base.speed) < 1e-3


@pytest.mark.parametrize(('flag', 'name'), [('scan_works', 'scan'), ('pose_works', 'pose')])
def test_a_cut_input_ends_at_rest_short_of_what_was_seen(flag, name):
    box = (1.2, -0.3, 2, 0.3)
    drive = start(STRAIGHT, box, container_radius=0.15, patience=3)
    drive.run(2.5)
    setattr(drive, flag, False)
    drive.finish(10)
    assert drive.follower.error.code == 'stale_input'
    assert name in drive.follower.reason
    assert gap_to(box, drive.trace().poses) > RADIUS
    assert is_gentle(drive)
    assert slosh_left(drive) <= 0.1


def test_does_not_start_without_a_scan():
    drive = start(STRAIGHT)
    drive.scan_works = False
    drive.run(2.0)
    assert (drive.follower.state, drive.follower.reason) == ('waiting', 'no scan yet')
    assert not drive.trace().commands.any()


def test_a_short_sighted_lidar_never_lets_it_outrun_what_it_has_seen():
    wall = (3, -1, 3.2, 1)
    drive = start(STRAIGHT, wall, max_speed=1.0)

    def shorten(scan):
        return replace(scan, range_max=0.6, ranges=np.where(scan.ranges < 0.6, scan.ranges, np.inf))

    alter_scans(drive, shorten)
    drive.run(15.0)
    assert RADIUS < gap_to(wall, drive.trace().poses) < 0.5
    assert is_gentle(drive)


def test_backs_into_unseen_space_only_the_way_it_came():
    drive = start(dense((0, 0), (-0.3, 0), yaw=0.0), docking=True)
    alter_scans(drive, front_only)
    drive.run(2.0)
    assert drive.follower.reason == 'the scan does not cover the way'
    assert not drive.trace().commands[:, 0].any()
    for move in ([(0, 0), (0.3, 0)], [(0.3, 0), (0, 0)]):
        drive.follower.follow(dense(*move, yaw=0.0), docking=True)
        drive.finish(10)
        assert drive.follower.state == 'arrived'


def test_a_front_only_lidar_is_enough_to_turn_round_and_drive():
    drive = start(dense((0, 0), (-1, 0), (-1, 1)))
    alter_scans(drive, front_only)
    drive.finish(20)
    assert drive.follower.state == 'arrived'


@pytest.mark.parametrize('when', [0.3, 1.0, 4.1, 6.0])
def test_a_stop_slows_down_along_the_path(when):
    points = np.array([(0, 0), (1, 0), (2, 0.8)])
    drive = start(dense(*points), container_radius=0.1)
    drive.run(when)
    drive.follower.stop('cancelled')
    drive.finish(3)
    assert (drive.follower.state, drive.follower.reason) == ('stopped', 'cancelled')
    assert distances_from(points, drive.trace().poses[:, :2]).max() <= 0.05
    assert is_gentle(drive)
    assert slosh_left(drive) <= 0.1


def test_the_emergency_stop_is_at_once_and_the_plan_is_gone():
    drive = cruising()
    drive.follower.set_emergency_stop(True)
    since = len(drive.trace().times)
    drive.follower.follow(STRAIGHT)
    drive.run(1.0)
    drive.follower.set_emergency_stop(False)
    drive.run(1.0)
    assert drive.follower.state == 'stopped'
    assert not drive.trace().commands[since:].any()


def test_a_hold_stops_it_gently_until_it_is_lifted():
    drive = cruising()
    drive.follower.hold = ArmOutError('the arm is out')
    drive.run(2.0)
    assert (drive.follower.state, drive.follower.reason) == ('blocked', 'the arm is out')
    assert not drive.trace().commands[-1].any()
    drive.follower.hold = None
    drive.finish(30)
    assert drive.follower.state == 'arrived'
    assert is_gentle(drive)


def test_a_jump_of_the_pose_drops_the_plan():
    drive = cruising()
    drive.base.pose = Pose(1, 2, 0)
    drive.finish(3)
    assert drive.follower.error.code == 'pose_jump'
    assert is_gentle(drive)


def test_a_base_that_does_not_move_is_reported():
    drive = start(STRAIGHT)
    drive.base.command = lambda *_: None
    drive.finish(20)
    assert drive.follower.error.code == 'no_progress'


@pytest.mark.parametrize(
    ('path', 'cause'),
    [(dense((0, 0), (0.3, 0), (0.3, 0.3)), 'straight'), (dense((0, 0.3), (1, 0.3)), '0.15 m')],
)
def test_refuses_a_docking_move_that_is_bent_or_elsewhere(path, cause):
    drive = start(path, docking=True)
    drive.finish(1)
    assert drive.follower.error.code == 'invalid_path'
    assert cause in drive.follower.reason


@pytest.mark.parametrize('length', [0.05, 0.1, 0.2])
def test_a_short_move_beside_a_close_wall_ends(length):
    drive = start(dense((0, 0), (length, 0), yaw=0.0), (-1, 0.2, 1, 1))
    drive.finish(4)
    assert drive.follower.state == 'arrived'
