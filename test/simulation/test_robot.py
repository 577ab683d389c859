"""The simulated base, lidar and liquid against what theory says of them."""

import numpy as np
import pytest

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.maps.grid import GridMap
from hazmat_qplanner.simulation import lidar
from hazmat_qplanner.simulation.base import BaseConfig, SimulatedBase
from hazmat_qplanner.simulation.liquid import Liquid


def driven(seconds, **faults):
    base = SimulatedBase(Pose(1, 2, 0), BaseConfig(**faults), np.random.default_rng(1))
    base.command(0.2, 0.0)
    for _ in range(round(seconds / 0.01)):
        base.step(0.01)
    return base


def test_latency_and_lag_delay_the_motion():
    base = driven(2.0, wheel_error=0, command_timeout=0)
    assert base.pose.x == pytest.approx(1 + 0.2 * (2 - 0.05 - 0.1), abs=0.002)


def test_the_base_stops_by_itself_only_with_a_timeout():
    assert driven(2.0, command_timeout=0.5).speed < 1e-3
    assert driven(2.0, command_timeout=0).speed > 0.19


def test_odometry_drifts_and_the_localiser_stays_within_its_error():
    base = driven(20.0, command_timeout=0, localisation_error=0.02)
    assert Pose(1, 2, 0).compose(base.odometry).distance(base.pose) > 0.05
    assert 0 < base.localised.distance(base.pose) <= 0.02


@pytest.mark.parametrize('yaw', [0.0, 0.7])
def test_the_lidar_measures_a_wall_on_a_rotated_map(yaw):
    cells = np.zeros((200, 60))
    cells[:, 40] = 100
    origin = Pose(3, -1, yaw)
    sensor = lidar.Lidar(GridMap(cells, 0.05, origin), np.random.default_rng(0), noise=0)
    ranges = sensor.ranges(origin.compose(Pose(1 - lidar.MOUNT.x, 5, 0)))
    expected = 1 / np.cos(lidar.ANGLES)
    expected[(expected < 0) | (expected > lidar.RANGE_MAX)] = np.inf
    assert ranges == pytest.approx(expected)


def test_a_sudden_acceleration_tilts_the_liquid_by_twice_its_balance():
    liquid, peak = Liquid(10.0), 0.0
    for step in range(1, 100):
        liquid.step(0.005, 0.5j * 0.005 * step)
        peak = max(peak, abs(liquid.displacement))
    assert peak == pytest.approx(2 * 0.5 / 10.0**2, rel=0.01)
