"""How fast the robot may go: along a leg, and toward a place where it must be at rest."""

import math

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.shaper import Shaper
from hazmat_qplanner.driving.track import Leg
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.maps.grid import GridMap

HEADROOM = 0.9  # share of a limit that is planned with; feedback has the rest
_CURVE_CUT = 0.007  # m by which the shaper's averaging may cut a curve


def approach(distance: float, accel: float, tick: float) -> float:
    """The top speed from which braking in ticks ends within ``distance``. Also for angles."""
    distance, accel = max(distance, 0.0), HEADROOM * accel
    half_step = accel * tick / 2
    return min(distance / tick, math.sqrt(half_step**2 + 2 * accel * distance) - half_step)


def ramp(value: float, target: float, step: float) -> float:
    """``value`` moved toward ``target`` by at most ``step``."""
    return min(max(target, value - step), value + step)


def speed_limits(leg: Leg, config: FollowerConfig, shaper: Shaper, mask: GridMap | None) -> Floats:
    """The top speed at each sample, low enough to brake in time for every later one."""
    curvature = np.maximum(abs(leg.curvatures), 1e-6)
    twist = np.maximum(abs(np.gradient(leg.curvatures, leg.spacing)), 1e-6)
    limits = np.minimum.reduce(
        [
            np.full(len(curvature), config.max_speed),
            HEADROOM * config.max_turn_rate / curvature,
            np.sqrt(HEADROOM * config.max_turn_accel / twist),
            np.sqrt(config.max_accel / curvature),
            np.sqrt(2 * _CURVE_CUT / curvature) / max(shaper.spread, 1e-6),
        ]
    )
    if mask is not None:
        # The base trails the demand and averages it, so a zone is widened by what that covers.
        trail = config.max_speed * (shaper.duration / 2 + config.base_lag) + 0.05
        reach = min(math.ceil(trail / leg.spacing), len(limits))
        zones = np.pad(_masked(leg, config, mask), reach, 'edge')
        widened = np.lib.stride_tricks.sliding_window_view(zones, 2 * reach + 1).min(axis=1)
        limits = np.minimum(limits, widened)
    gain = 2 * HEADROOM * config.max_accel * leg.spacing * np.arange(len(limits))
    return np.sqrt(np.minimum.accumulate((limits**2 + gain)[::-1])[::-1] - gain)


def _masked(leg: Leg, config: FollowerConfig, mask: GridMap) -> Floats:
    """As in Nav2, a value of 0, an unknown cell and a limit of 0 percent all mean no limit."""
    values = mask.sample(np.column_stack([leg.points.real, leg.points.imag]), 0).astype(float)
    percent = config.speed_mask_base + config.speed_mask_multiplier * values
    return config.max_speed * np.where((values > 0) & (percent > 0), percent / 100, 1.0)
