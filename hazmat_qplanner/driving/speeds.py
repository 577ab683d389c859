"""How fast the robot may go: along a leg, and toward a place where it must be at rest."""

import math

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.shaper import Shaper
from hazmat_qplanner.driving.track import Leg
from hazmat_qplanner.driving.view import rows_of
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.maps.grid import GridMap

_HEADROOM = 0.9  # share of a limit that is planned with; feedback has the rest
_LONGEST_RAMP = 1.8  # times the ramp at max_accel
_TIME_FOR_SHAPING = 0.07  # share of a leg's time that the shaper and longer ramps may cost
_DOCK_ACCEL = 0.08  # m/s^2: so gentle that an error in base_lag shows before the end
_OVERLAP = 0.25  # s by which the end of a drive and a turn on the spot may overlap
_CLOSE = 0.002  # m from its end at which a leg counts as driven
_CURVE_CUT = 0.007  # m by which the shaper's averaging may cut a curve


def approach(distance: float, accel: float, tick: float) -> float:
    """The top speed from which braking in ticks ends within ``distance``. Also for angles."""
    distance, accel = max(distance, 0.0), _HEADROOM * accel
    half_step = accel * tick / 2
    return min(distance / tick, math.sqrt(half_step**2 + 2 * accel * distance) - half_step)


def ramp(value: float, target: float, step: float) -> float:
    """``value`` moved toward ``target`` by at most ``step``."""
    return min(max(target, value - step), value + step)


class Pace:
    """The speeds of one plan, whose legs are ``mean_leg`` metres long on average.

    The shaper removes the ringing, but the liquid still tilts with the acceleration. So shaping
    also lowers ``accel``, that of planned starts and stops, as far as that costs little time.
    """

    def __init__(
        self, config: FollowerConfig, shaper: Shaper, mean_leg: float, docking: bool
    ) -> None:
        self._config, self._shaper, self._docking = config, shaper, docking
        self._top = min(config.max_speed, config.dock_speed if docking else math.inf)
        ramp_time = self._top / config.max_accel
        if config.shaping:
            spare = max(_TIME_FOR_SHAPING * mean_leg / self._top - shaper.duration, 0.0)
            ramp_time = min(ramp_time + spare, _LONGEST_RAMP * ramp_time)
        self.accel = min(self._top / ramp_time, _DOCK_ACCEL if docking else math.inf)
        self.creep = _OVERLAP * self.accel  # the speed below which a turn on the spot may begin
        self.braking_distance = self._top**2 / (2 * _HEADROOM * self.accel)
        self.settling = min(max(self._top, 0.08), 0.5)  # m in which a sideways error falls to 1/e
        self._limits: tuple[Leg, GridMap | None, Floats] | None = None

    def speed(self, leg: Leg, mask: GridMap | None, distance: float, tick: float) -> float:
        """The speed for this tick, with ``distance`` metres left until the robot must rest."""
        if self._limits is None or self._limits[0] is not leg or self._limits[1] is not mask:
            self._limits = leg, mask, self._limits_along(leg, mask)
        return min(
            self._top,
            abs(self._shaper.demand.speed) + self.accel * tick,
            float(self._limits[2][leg.index : leg.index + 2].min()),
            approach(distance, self.accel, tick),
        )

    def handover(self, speed: float) -> float:
        """The distance from a leg's end at which the turn to the next may begin, m."""
        if self._docking:
            return _CLOSE
        return _CLOSE + speed**2 / (2 * self.accel) if speed <= self.creep else -math.inf

    def _limits_along(self, leg: Leg, mask: GridMap | None) -> Floats:
        """The top speed at each sample, low enough to brake in time for every later one."""
        config = self._config
        curvature = np.maximum(abs(leg.curvatures), 1e-6)
        twist = np.maximum(abs(np.gradient(leg.curvatures, leg.spacing)), 1e-6)
        limits = np.minimum.reduce(
            [
                np.full(len(curvature), self._top),
                _HEADROOM * config.max_turn_rate / curvature,
                np.sqrt(_HEADROOM * config.max_turn_accel / twist),
                np.sqrt(_HEADROOM * self.accel / curvature),
                np.sqrt(2 * _CURVE_CUT / curvature) / max(self._shaper.spread, 1e-6),
            ]
        )
        if mask is not None:
            limits = np.minimum(limits, self._zones(leg, mask))
        gain = 2 * _HEADROOM * self.accel * leg.spacing * np.arange(len(limits))
        return np.sqrt(np.minimum.accumulate((limits**2 + gain)[::-1])[::-1] - gain)

    def _zones(self, leg: Leg, mask: GridMap) -> Floats:
        """As in Nav2, a value of 0, an unknown cell and a limit of 0 percent all mean no limit."""
        config = self._config
        values = mask.sample(rows_of(leg.points), 0).astype(float)
        percent = config.speed_mask_base + config.speed_mask_multiplier * values
        limits = config.max_speed * np.where((values > 0) & (percent > 0), percent / 100, 1.0)
        # The base trails the demand and averages it, so a zone is widened by what that covers.
        trail = self._top * (self._shaper.duration / 2 + config.base_lag) + 0.05
        reach = min(math.ceil(trail / leg.spacing), len(limits))
        padded = np.pad(limits, reach, 'edge')
        return np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1).min(axis=1)
