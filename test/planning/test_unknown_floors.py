import math

import numpy as np
import pytest
from floors import clearance, room

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.planning.config import NavigatorConfig
from hazmat_qplanner.planning.navigator import Navigator
from hazmat_qplanner.simulation.exploration import explore
from hazmat_qplanner.simulation.trial import imperfect_drive

OUTER_WALLS = (0, 0, 12, 0.1), (0, 5.9, 12, 6), (0, 0, 0.1, 6), (11.9, 0, 12, 6)
GOAL = (10.5, 3)


def cross(*walls):
    world = room(*OUTER_WALLS, *walls, size=(12, 6))
    drive = imperfect_drive(Follower(FollowerConfig()), world, Pose(1, 3, 0), seed=0)
    result = explore(drive, Navigator(NavigatorConfig(allow_unknown=True)), GOAL, limit=600)
    assert clearance(world, result.poses[::4]) > 0.22
    return result


@pytest.mark.parametrize(
    'walls',
    [
        [(8, 1.5, 8.1, 4.5), (4, 1.5, 8, 1.6), (4, 4.4, 8, 4.5)],
        [(6, 0, 6.3, 4.5), (6, 5.15, 6.3, 6)],
    ],
    ids=['out of a dead end', 'through a narrow door'],
)
def test_with_no_map_the_robot_learns_the_floor_and_arrives(walls):
    result = cross(*walls)

    assert result.error is None
    assert result.routes > 1
    assert math.dist(result.poses[-1, :2], GOAL) < 0.05


def test_a_goal_that_is_walled_off_ends_in_no_route():
    result = cross((8, 0, 8.1, 6))

    assert result.error.code == 'no_route'
    assert np.ptp(result.poses[-3:], axis=0).max() < 0.005
