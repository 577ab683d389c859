"""Timing a path through joint space so that it starts and ends gently, within every speed."""

import math
from dataclasses import dataclass

import numpy as np

from hazmat_qplanner.arm.chain import Chain
from hazmat_qplanner.arm.config import ArmConfig
from hazmat_qplanner.geometry import Floats

PERIOD = 0.05  # s between points, as some controllers do not interpolate
_PEAK_SPEED, _PEAK_ACCEL = 15 / 8, 10 / math.sqrt(3)  # of a unit minimum-jerk move


@dataclass(frozen=True)
class Trajectory:
    """Points for a joint trajectory controller: times (m,) from now, s, and the rest (m, n)."""

    names: tuple[str, ...]
    times: Floats
    positions: Floats
    velocities: Floats

    @classmethod
    def to(cls, names: tuple[str, ...], positions: Floats, duration: float) -> 'Trajectory':
        """One point, at rest."""
        return cls(names, np.array([duration]), positions[None], np.zeros((1, len(names))))


def along(path: Floats, fractions: Floats) -> Floats:
    """The positions at ``fractions`` of the length of a path of corners (m, n)."""
    lengths = np.cumsum(np.linalg.norm(np.diff(path, axis=0, prepend=path[:1]), axis=1))
    return np.column_stack([np.interp(fractions * lengths[-1], lengths, joint) for joint in path.T])


def timed(path: Floats, chain: Chain, config: ArmConfig) -> Trajectory:
    """The path from rest to rest, with the minimum-jerk profile that least stirs a liquid."""
    pieces = 200
    dense = along(path, np.linspace(0, 1, pieces + 1))
    joint_rates = pieces * np.abs(np.diff(dense, axis=0)).max(axis=0)
    tip_rate = pieces * np.linalg.norm(np.diff(chain.tip(dense), axis=0), axis=1).max()
    duration = max(
        _PEAK_SPEED * (joint_rates / np.minimum(chain.speeds, config.joint_speed)).max(),
        _PEAK_SPEED * tip_rate / config.tip_speed,
        math.sqrt(_PEAK_ACCEL * tip_rate / config.tip_accel),
    )
    times = PERIOD * np.arange(math.ceil(duration / PERIOD) + 2)
    u = times / times[-1]
    positions = along(path, u**3 * (10 - 15 * u + 6 * u**2))
    return Trajectory(chain.names, times, positions, _velocities(positions))


def _velocities(positions: Floats) -> Floats:
    """Zero at the ends, and so low that a controller's cubic overshoots no point, nor a limit."""
    slopes = np.diff(positions, axis=0) / PERIOD
    before, after = slopes[:-1], slopes[1:]
    most = 3 * np.minimum(np.abs(before), np.abs(after)) * (before * after > 0)
    return np.pad(np.clip((before + after) / 2, -most, most), ((1, 1), (0, 0)))
