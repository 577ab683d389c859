"""Steering the rest pose along one plan: turn on the spot, drive a leg, and so on to the goal."""

import math

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.errors import InvalidPathError
from hazmat_qplanner.driving.forecast import Forecast
from hazmat_qplanner.driving.plan import Plan
from hazmat_qplanner.driving.shaper import Velocity
from hazmat_qplanner.driving.speeds import Pace, approach, ramp
from hazmat_qplanner.driving.track import Leg, Track, from_nearest
from hazmat_qplanner.driving.view import Points, View
from hazmat_qplanner.geometry import wrap
from hazmat_qplanner.maps.grid import GridMap

MAX_JOIN, MAX_DOCK_JOIN = 1.0, 0.15  # m from the robot to a path that it will still join

_OFF_AT_REST, _OFF_MOVING = 0.06, 0.15  # m from the path that steering alone makes up
_GOAL_MISS = 0.03  # m by which a leg may end beside its end, or before it in front of a wall
_NO_WAY = 0.015  # m that are not worth driving
_ALIGNED, _MISALIGNED = 0.12, 0.7  # rad of heading error at which driving starts and stops
_FACING, _STILL_FACING = 0.01, 0.04  # rad at which the last turn ends, and starts again
_HEADING_GAIN = 3.5  # 1/s
_SHAPER_OVERLAP = 1.0  # s for which the shaper may blend a drive with a turn on the spot


class Pilot:
    """Gives the velocity that the rest pose should have. ``obstacle`` says what holds it up.

    ``previous`` is the pilot of the plan before, if there was one.
    """

    def __init__(
        self,
        plan: Plan,
        config: FollowerConfig,
        forecast: Forecast,
        previous: 'Pilot | None',
    ) -> None:
        self.plan = plan
        self.obstacle = ''
        self._config, self._forecast, self._shaper = config, forecast, forecast.shaper
        self._sign = -1 if plan.reverse else 1
        self._pause, self._facing = 0.0, False
        # The way by which the robot came into a dock has been shown to be free.
        self._known_way = previous is not None and plan.undoes(previous.plan)
        self._take(self._way_to_go(previous))
        self._driving = self._shaper.demand.speed * self._sign > self._pace.creep

    @property
    def finished(self) -> bool:
        """Whether all legs and the last turn are done."""
        return self.track.leg is None and self._facing

    @property
    def between_legs(self) -> bool:
        """Whether the robot is braking for the end of a leg, or turning on the spot."""
        leg = self.track.leg
        if leg is None or not self._driving:
            return self._speed <= self._pace.creep
        return leg.to_end <= self._pace.braking_distance + _GOAL_MISS

    def steer(self, view: View, mask: GridMap | None, halt: bool, tick: float) -> Velocity:
        """The wanted velocity. With ``halt`` the robot slows down along the path."""
        self._pause -= tick
        leg = self.track.leg
        if leg is None:
            return self._on_the_spot(self._goal_error(), halt, tick)
        leg.follow(self._position)
        sidestep = 0.0 if self.plan.docking else self._sidestep(leg, view)
        room, to_end = self._room(leg, view, sidestep)
        astray = 0.0 if self.plan.docking else leg.distance_aside(sidestep)
        at_end = to_end <= self._pace.handover(self._speed)
        if at_end and astray <= (_OFF_AT_REST if len(self.track.beyond) else _GOAL_MISS):
            self.track.advance()
            self._switch(driving=False)
            return self.steer(view, mask, halt, tick)
        if self._speed == 0 and not halt and (at_end or astray > _OFF_AT_REST):
            self._rejoin(leg, view, astray)
            return Velocity()

        heading = leg.heading() - math.atan((leg.offset.imag - sidestep) / self._pace.settling)
        error = wrap(heading + math.pi * self.plan.reverse - self._forecast.rest.yaw)
        if abs(error) > _MISALIGNED or astray > _OFF_MOVING:
            self._driving = False
        elif not self._driving and abs(error) <= _ALIGNED:
            self._switch(driving=True)
        if not self._driving:
            return self._on_the_spot(error, halt, tick)
        held = halt or self._pause > 0
        speed = 0.0 if held else self._pace.speed(leg, mask, min(room, to_end), tick)
        return self._along(leg, speed, error, tick)

    @property
    def _position(self) -> complex:
        return complex(*self._forecast.rest[:2])

    @property
    def _speed(self) -> float:
        return abs(self._shaper.demand.speed)

    def _way_to_go(self, previous: 'Pilot | None') -> Points:
        plan, robot = self.plan, self._forecast.line[0]
        points = from_nearest(plan.points, robot)
        limit = MAX_DOCK_JOIN if plan.docking else MAX_JOIN
        if (gap := abs(points[0] - robot)) > limit:
            raise InvalidPathError(
                f'the path is {gap:.2f} m from the robot; it must pass within {limit:g} m'
            )
        if plan.docking:
            return points
        # A new plan to the same goal must not undo the arrival during the last turn.
        again = previous is not None and previous._has_reached(points[-1])
        if abs(points - self._position).max() <= (_OFF_MOVING if again else _NO_WAY):
            return points[-1:]
        has_length = abs(points - points[0]).max() > _NO_WAY
        return points if has_length else np.array([self._position, points[-1]])

    def _has_reached(self, goal: complex) -> bool:
        turning = self.track.leg is None and not self._shaper.settled
        return turning and abs(goal - self.plan.points[-1]) < _NO_WAY

    def _take(self, points: Points) -> None:
        self.track = Track(points)
        self._pace = Pace(self._config, self._shaper, self.track.mean_leg, self.plan.docking)

    def _switch(self, driving: bool) -> None:
        """Between driving and turning on the spot, which a long shaper would blend into an arc."""
        self._driving = driving
        if not self._shaper.settled:
            self._pause = self._shaper.duration - _SHAPER_OVERLAP

    def _turn(self, error: float, tick: float) -> float:
        return math.copysign(approach(abs(error), self._config.max_turn_accel, tick), error)

    def _on_the_spot(self, error: float, halt: bool, tick: float) -> Velocity:
        self.obstacle = ''
        if halt or self._pause > 0 or self._speed > self._pace.creep:
            return Velocity()
        braked = ramp(self._shaper.demand.speed, 0.0, self._pace.accel * tick)
        return Velocity(braked, self._turn(error, tick))

    def _along(self, leg: Leg, speed: float, error: float, tick: float) -> Velocity:
        """Turn as the leg bends, against the base's veer, and to make up the heading error."""
        if speed == self._speed == 0:
            return Velocity()
        bend = (leg.heading(self._speed * tick) - leg.heading()) / tick
        veer = self._shaper.demand.speed * self._forecast.veer
        feedback = ramp(0.0, _HEADING_GAIN * error, abs(self._turn(error, tick)))
        return Velocity(self._sign * speed, bend - veer + feedback)

    def _goal_error(self) -> float:
        error = 0.0 if math.isnan(self.plan.yaw) else wrap(self.plan.yaw - self._forecast.rest.yaw)
        self._facing = abs(error) < (_STILL_FACING if self._facing else _FACING)
        return 0.0 if self._facing else error

    def _sidestep(self, leg: Leg, view: View) -> float:
        window = leg.around(abs(self._position - self._forecast.line[0]), 2.5 * self._pace.settling)
        return view.sidestep(leg.points[window], leg.directions[window])

    def _room(self, leg: Leg, view: View, sidestep: float) -> tuple[float, float]:
        """How far the scan lets the rest pose go, and how far it is to the leg's reachable end."""
        stop_gap, to_end = self._config.stop_gap, leg.to_end
        window = leg.around(0.0, self._pace.braking_distance + stop_gap + 0.1)
        directions = leg.directions[window]
        along = leg.spacing * np.arange(len(directions))
        left = sidestep + (leg.offset.imag - sidestep) * np.exp(-along / self._pace.settling)
        line = leg.points[window] + 1j * directions * left
        along -= leg.offset.real
        room, cause = math.inf, ''
        if not self._known_way and (unseen := view.first_unseen(line, directions)) is not None:
            room, cause = along[unseen] - leg.spacing, 'the scan does not cover the way'
        if (contact := view.first_contact(line, self._forecast.line[0])) is not None:
            if to_end - along[contact] <= _GOAL_MISS and not self.plan.docking:
                to_end = along[contact] - leg.spacing / 2
            elif along[contact] - stop_gap < room:
                room, cause = along[contact] - stop_gap, 'an obstacle is in the way'
        # Once halted, the robot waits for more room than a noisy scan can feign.
        halted = room < (0.05 if self.obstacle else 0.005)
        self.obstacle = cause if halted else ''
        return 0.0 if halted else float(room), float(to_end)

    def _rejoin(self, leg: Leg, view: View, astray: float) -> None:
        """Lead back to the path: at a slant where the scan shows that to be clear."""
        for slant in (3.0, 1.0, 0.0):
            index = min(leg.index + round(slant * astray / leg.spacing), len(leg.points) - 1)
            way = np.linspace(self._position, leg.points[index], 30, dtype=np.complex128)
            if view.clearance(way[5:]).min() >= self._config.keep_away:
                break
        self._take(np.concatenate([way[:1], leg.points[index:], self.track.beyond]))
        self._driving = False
