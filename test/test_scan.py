"""Reading a lidar's beams, and telling the robot's own parts from what is near it."""

import numpy as np

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.scan import Scan

ANGLES = np.radians(np.arange(360))


def scan(ranges):
    return Scan.clean(Pose(), ANGLES[: len(ranges)], ranges, 0.12, 3.5)


def test_zero_and_nan_are_no_returns_and_minus_infinity_is_a_close_one():
    assert np.hypot(*scan([0.0, np.nan, np.inf, -np.inf, 2.0]).hits().T).round(6).tolist() == [
        0.12,
        2.0,
    ]


def test_the_arm_and_the_load_are_filtered_and_a_post_just_outside_is_kept():
    ranges = np.full(360, np.inf)
    ranges[:10] = ranges[-10:] = 0.18
    ranges[170:190] = -np.inf
    ranges[90:93] = 0.23
    assert np.flatnonzero(np.isfinite(scan(ranges).without_robot(0.22).ranges)).tolist() == [
        90,
        91,
        92,
    ]


def test_a_wall_that_cuts_into_the_radius_is_kept_whole():
    wall = scan(np.where(np.cos(ANGLES) > 0.1, 0.15 / np.cos(ANGLES), np.inf))
    assert np.array_equal(wall.without_robot(0.22).ranges, wall.ranges)
