"""Steering the rest pose along one path: turn on the spot, drive a leg, and so on to the goal."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.errors import InvalidPathError
from hazmat_qplanner.driving.forecast import Forecast
from hazmat_qplanner.driving.shaper import Shaper, Velocity
from hazmat_qplanner.driving.speeds import approach, speed_limits
from hazmat_qplanner.driving.track import Leg, from_nearest, split_into_legs
from hazmat_qplanner.driving.view import Points, View
from hazmat_qplanner.geometry import Floats, wrap
from hazmat_qplanner.maps.grid import GridMap

MAX_JOIN = 1.0  # m from the robot to a path that it will still join
_OFF_AT_REST, _OFF_MOVING = 0.06, 0.15  # m beside the path that steering alone makes up
_MISALIGNED = 0.7  # rad of heading error at which the robot stops to turn
_HEADING_GAIN = 3.5  # 1/s
_OVERLAP = 0.25  # s by which the end of a drive and a turn on the spot may overlap
_SAFE_SHAPER = 0.6  # s of a shaper's duration by which they may overlap besides
_SHORT_STOP = 0.03  # m by which a leg may end early in front of a wall
_DOCK_BRAKING = 0.08  # m/s^2: gentle, so that an error in base_lag has the time to show


@dataclass(frozen=True)
class Plan:
    """Points x + iy to drive along, and the yaw to end with, NaN for any."""

    points: Points
    yaw: float
    docking: bool = False
    reverse: bool = False


class Pilot:
    """Gives the velocity that the rest pose should have. ``obstacle`` says what holds it up."""

    def __init__(
        self, plan: Plan, config: FollowerConfig, shaper: Shaper, forecast: Forecast
    ) -> None:
        self.plan = plan
        self.obstacle = ''
        self._config, self._shaper, self._forecast = config, shaper, forecast
        self._sign = -1 if plan.reverse else 1
        self._top_speed = min(config.max_speed, config.dock_speed if plan.docking else math.inf)
        self._settling = max(self._top_speed, 0.08)  # m in which a sideways error falls by 1/e
        self._limits: tuple[Leg, GridMap | None, Floats] | None = None
        self._index, self._pause, self._facing = 0, 0.0, False
        points = from_nearest(plan.points, forecast.line[0])
        if (gap := abs(points[0] - forecast.line[0])) > MAX_JOIN:
            raise InvalidPathError(
                f'the path is {gap:.2f} m from the robot; it must pass within {MAX_JOIN:g} m'
            )
        self._take(points)
        if not self._legs and abs(points[-1] - self._position) > _SHORT_STOP:
            self._take(np.array([self._position, points[-1]]))
        self._driving = shaper.demand.speed * self._sign > _OVERLAP * config.max_accel

    @property
    def at_goal(self) -> bool:
        """Whether only the last turn is left. This never becomes false again."""
        return not self._legs

    @property
    def finished(self) -> bool:
        """Whether the last turn is done too."""
        return self.at_goal and self._facing

    @property
    def remaining(self) -> float:
        """The distance still to drive, m."""
        done = self._index * self._legs[0].spacing if self._legs else 0.0
        return sum(leg.length for leg in self._legs) - done

    def steer(self, view: View, mask: GridMap | None, halt: bool, tick: float) -> Velocity:
        """The wanted velocity. With ``halt`` the robot slows down along the path."""
        self._pause -= tick
        if self._pause > 0:
            return Velocity()
        if not self._legs:
            return Velocity() if halt else self._face_goal(tick)
        config, leg, speed = self._config, self._legs[0], abs(self._shaper.demand.speed)
        self._index, local = leg.project(self._position, self._index)
        to_end = leg.length - self._index * leg.spacing - local.real
        sidestep = 0.0 if self.plan.docking else self._sidestep(view)
        aside = local.imag - sidestep
        astray = math.hypot(aside, max(abs(local.real) - leg.spacing, 0.0))
        if speed == 0 and astray > _OFF_AT_REST and not (halt or self.plan.docking):
            self._rejoin(view, astray)
            return Velocity()

        room, to_end = self._room(view, sidestep, aside, to_end)
        braking = min(config.max_accel, _DOCK_BRAKING if self.plan.docking else math.inf)
        slow = speed <= _OVERLAP * config.max_accel
        lead = 0.0 if self.plan.docking else speed**2 / (2 * config.max_accel)
        if slow and to_end <= lead + 0.002 and abs(aside) <= _OFF_MOVING:
            self._legs.popleft()
            self._index = 0
            self._switch(driving=False)
            return self.steer(view, mask, halt, tick)

        heading = leg.headings[self._index] + leg.curvatures[self._index] * local.real
        heading += math.pi * self.plan.reverse - math.atan(aside / self._settling)
        error = wrap(heading - self._forecast.rest.yaw)
        if abs(error) > _MISALIGNED or (astray > _OFF_MOVING and not self.plan.docking):
            self._driving = False
        elif not self._driving and abs(error) <= self._turn_lead():
            self._switch(driving=True)
        if not self._driving:
            self.obstacle = ''
            return Velocity(0.0, self._turn(error, tick) if slow and not halt else 0.0)

        wanted = min(
            0.0 if halt or self._pause > 0 else self._top_speed,
            self._limit(leg, mask),
            approach(to_end, braking, tick),
            approach(room, config.max_accel, tick),
        )
        if wanted == speed == 0:
            return Velocity()
        ahead = min(self._index + round(speed * tick / leg.spacing), len(leg.points) - 1)
        curve = speed * (leg.curvatures[ahead] - self._sign * self._forecast.veer)
        gentle = abs(self._turn(error, tick))
        feedback = math.copysign(min(_HEADING_GAIN * abs(error), gentle), error)
        return Velocity(self._sign * wanted, float(curve + feedback))

    def skip_to_goal(self) -> None:
        """Leave only the last turn."""
        self._legs.clear()

    @property
    def _position(self) -> complex:
        return complex(*self._forecast.rest[:2])

    def _take(self, points: Points) -> None:
        self._legs = deque(split_into_legs(points))
        self._index = 0

    def _switch(self, driving: bool) -> None:
        self._driving = driving
        if self._shaper.duration > _SAFE_SHAPER and not self._shaper.settled:
            self._pause = self._shaper.duration - _SAFE_SHAPER

    def _turn(self, error: float, tick: float) -> float:
        rate = approach(abs(error), self._config.max_turn_accel, tick)
        return math.copysign(min(rate, self._config.max_turn_rate), error)

    def _turn_lead(self) -> float:
        """The heading error at which a turn on the spot hands over to driving."""
        return min(0.15, self._config.max_turn_accel * _OVERLAP**2 / 2 + 0.03)

    def _face_goal(self, tick: float) -> Velocity:
        error = 0.0 if math.isnan(self.plan.yaw) else wrap(self.plan.yaw - self._forecast.rest.yaw)
        self.obstacle = ''
        self._facing = abs(error) < (0.04 if self._facing else 0.01)
        return Velocity(0.0, 0.0 if self._facing else self._turn(error, tick))

    def _limit(self, leg: Leg, mask: GridMap | None) -> float:
        if self._limits is None or self._limits[0] is not leg or self._limits[1] is not mask:
            self._limits = leg, mask, speed_limits(leg, self._config, self._shaper, mask)
        return float(self._limits[2][self._index : self._index + 2].min())

    def _sidestep(self, view: View) -> float:
        leg = self._legs[0]
        behind = round(abs(self._position - self._forecast.line[0]) / leg.spacing)
        ahead = round(2.5 * self._settling / leg.spacing)
        window = slice(max(self._index - behind, 0), self._index + ahead)
        return view.sidestep(leg.points[window], leg.directions[window])

    def _room(
        self, view: View, sidestep: float, aside: float, to_end: float
    ) -> tuple[float, float]:
        """How far the scan lets the rest pose go, and how far it is to the leg's reachable end."""
        config, leg = self._config, self._legs[0]
        sight = self._top_speed**2 / config.max_accel + config.stop_gap + 0.1
        window = slice(self._index, self._index + math.ceil(sight / leg.spacing) + 1)
        directions = leg.directions[window]
        along = leg.spacing * np.arange(len(directions))
        offsets = sidestep + aside * np.exp(-along / self._settling)
        line = leg.points[window] + 1j * directions * offsets
        at_index = leg.length - self._index * leg.spacing - to_end
        room, cause = math.inf, ''
        if (unseen := view.first_unseen(line, directions)) is not None:
            room, cause = along[unseen] - leg.spacing - at_index, 'the scan does not cover the way'
        if (contact := view.first_contact(line, self._forecast.line[0])) is not None:
            free = along[contact] - at_index
            if to_end - free <= _SHORT_STOP and not self.plan.docking:
                to_end = free - leg.spacing / 2
            elif free - config.stop_gap < room:
                room, cause = free - config.stop_gap, 'an obstacle is in the way'
        # Once halted, the robot waits for more room than a noisy scan can feign.
        halted = room < (0.05 if self.obstacle else 0.005)
        self.obstacle = cause if halted else ''
        return (0.0 if halted else float(room)), float(to_end)

    def _rejoin(self, view: View, astray: float) -> None:
        """Lead back to the path: at a slant if the scan shows that to be clear."""
        leg, *later = self._legs
        for slant in (3.0, 1.0, 0.0):
            index = min(self._index + round(slant * astray / leg.spacing), len(leg.points) - 1)
            way = np.linspace(self._position, leg.points[index], 30, dtype=np.complex128)
            if view.clearance(way[5:]).min() >= self._config.keep_away:
                break
        rest = [way[:1], leg.points[index:], *(leg.given for leg in later)]
        self._take(np.concatenate(rest))
        self._driving = False
