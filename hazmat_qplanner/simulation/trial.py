"""An imperfect robot drawn at random, and the measures by which its drive is judged."""

import math
from dataclasses import dataclass

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.geometry import Floats, Pose, distances_from, wrap
from hazmat_qplanner.maps.grid import GridMap
from hazmat_qplanner.simulation.base import BaseConfig, SimulatedBase
from hazmat_qplanner.simulation.drive import Drive
from hazmat_qplanner.simulation.lidar import Lidar
from hazmat_qplanner.simulation.liquid import DAMPING, Liquid

_COASTING = 1.0  # s for the base to stop after the last command
_STILL = 0.005  # m/s and rad/s below which the base is at rest


def imperfect_drive(
    follower: Follower, world: GridMap, start: Pose, seed: int | list[int]
) -> Drive:
    """A drive with 50 to 100 ms of latency, 0.1 s of lag, 3% wheel error, the map pose up to 2 cm
    off, and a liquid that rings up to 10% off the frequency that the follower assumes."""
    random = np.random.default_rng(seed)
    faults = BaseConfig(drive_latency=random.uniform(0.05, 0.1), localisation_error=0.02)
    liquid = Liquid(follower.config.slosh_frequency * random.uniform(0.9, 1.1))
    base = SimulatedBase(start, faults, random)
    return Drive(follower, base, Lidar(world, random, noise=0.01), liquid)


def time_bound(
    waypoints: Floats, start_yaw: float, end_yaw: float, config: FollowerConfig
) -> float:
    """The time to drive each straight run from rest to rest and to turn on the spot between, s."""
    runs = np.diff(waypoints, axis=0)
    headings = [start_yaw, *np.arctan2(runs[:, 1], runs[:, 0]), end_yaw]
    turned = sum(abs(wrap(turn)) for turn in np.diff(headings))
    driven = np.hypot(*runs.T) / config.max_speed + config.max_speed / config.max_accel
    return float(driven.sum() + turned / config.max_turn_rate)


@dataclass(frozen=True)
class Outcome:
    """A drive by ground truth. Slosh is a share of 2a / w^2, the most that one stop can leave."""

    miss: float
    yaw_miss: float
    off_path: float
    over_limits: bool
    residual_slosh: float
    peak_slosh: float
    duration: float

    @property
    def arrived(self) -> bool:
        """Whether the base ended within 5 cm and 0.1 rad of the goal."""
        return self.miss <= 0.05 and self.yaw_miss <= 0.1

    @classmethod
    def of(cls, drive: Drive, waypoints: Floats, end_yaw: float) -> 'Outcome':
        """Judge a drive that has ended, after letting the base come to a full stop."""
        drive.run(_COASTING)
        faded = math.exp(-DAMPING * drive.liquid.frequency * _COASTING)  # no credit for the wait
        trace, config = drive.trace(), drive.follower.config
        ticks = np.diff(trace.times)[:, None]
        motion = np.diff(np.unwrap(trace.poses, axis=0, period=math.tau), axis=0) / ticks
        moving = np.flatnonzero(abs(motion).max(axis=1) > _STILL)
        rates = abs(trace.commands) / (config.max_speed, config.max_turn_rate)
        changes = abs(np.diff(trace.commands, axis=0)) / ticks
        changes /= (config.max_accel, config.max_turn_accel)
        yardstick = 2 * config.max_accel / drive.liquid.frequency**2
        return cls(
            miss=drive.base.pose.distance(waypoints[-1]),
            yaw_miss=abs(wrap(drive.base.pose.yaw - end_yaw)),
            off_path=float(distances_from(waypoints, trace.poses[:, :2]).max()),
            over_limits=bool(max(rates.max(), changes.max()) > 1 + 1e-6),
            residual_slosh=drive.liquid.ringing / faded / yardstick,
            peak_slosh=float(trace.slosh.max()) / yardstick,
            duration=float(trace.times[moving[-1] + 1]) if len(moving) else 0.0,
        )
