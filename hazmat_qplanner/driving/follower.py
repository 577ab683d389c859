"""The follower: it takes plans and readings, gives velocities, and knows when not to move."""

import cmath
import math

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.errors import BlockedError, InvalidPathError, NoProgressError
from hazmat_qplanner.driving.forecast import Forecast
from hazmat_qplanner.driving.pilot import Pilot, Plan
from hazmat_qplanner.driving.senses import Senses
from hazmat_qplanner.driving.shaper import Shaper, Velocity
from hazmat_qplanner.driving.speeds import ramp
from hazmat_qplanner.driving.track import checked_points
from hazmat_qplanner.driving.view import View
from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.geometry import Floats, Pose, wrap
from hazmat_qplanner.maps.grid import GridMap

TIME_JUMP = 2.0  # s between two steps that count as a jump
EMERGENCY = 'the emergency stop is engaged'
_STALL = 8.0  # s of driving at top speed that may leave the pose unchanged


class Follower:
    """Feed ``senses``, and call `step` at ``control_rate``.

    ``state`` is idle, waiting, following, blocked, arrived, stopped or failed, and ``reason`` says
    why. Set ``hold`` to an error to keep the base still for that cause, and to None to let it go.
    """

    def __init__(self, config: FollowerConfig) -> None:
        self.config = config
        self.senses = Senses(config)
        self.speed_mask: GridMap | None = None
        self.hold: HazmatError | None = None
        self.emergency = False
        self.state, self.reason = 'idle', 'no plan yet'
        self.error: HazmatError | None = None
        self._shaper = Shaper(config)
        self._forecast = Forecast(config, self._shaper)
        self._plan: Plan | None = None
        self._pilot: Pilot | None = None
        self._view: View | None = None
        self._ending: tuple[str, str, HazmatError | None] | None = None
        self._last_step: float | None = None
        self._held_for = self._effort = 0.0
        self._anchor = Pose()

    @property
    def has_plan(self) -> bool:
        """Whether there is a plan that has neither ended nor been dropped."""
        return self._plan is not None

    @property
    def busy(self) -> bool:
        """Whether there is a plan, or the base is still coming to rest."""
        return self._plan is not None or self._ending is not None

    @property
    def remaining(self) -> float:
        """The distance still to drive, m."""
        under_way = abs(self._forecast.line[-1] - self._forecast.line[0])
        return self._pilot.remaining + float(under_way) if self._pilot else 0.0

    def follow(self, path: Floats, docking: bool = False) -> None:
        """Drive along (n, 3) poses x, y, yaw. A last yaw of NaN leaves the final heading open.

        A docking move is slow and straight, and in reverse if its poses face against the travel.
        """
        if self.emergency:
            return
        if not len(path):
            self.stop('the plan is empty')
            return
        try:
            plan = _docking_plan(path) if docking else Plan(checked_points(path), path[-1, 2])
        except HazmatError as error:
            self.fail(error)
            return
        if not self.busy:
            self._last_step = None
        if self._plan is None:
            self._held_for = self._effort = 0.0
            self._set('following', 'taking up the plan')
        self._plan, self._ending = plan, None

    def stop(self, reason: str) -> None:
        """Drop the plan, if there is one, and slow down along it."""
        if self._plan is not None:
            self._end('stopped', reason)

    def fail(self, error: HazmatError) -> None:
        """Drop the plan, slow down along it, and then report ``error``."""
        if not self.emergency:
            self._end('failed', str(error), error)

    def halt(self, reason: str) -> None:
        """Drop the plan and command zero from now on, at the price of slosh."""
        self._shaper.cut()
        self._plan = self._pilot = self._ending = None
        self._set('stopped', reason)

    def pause(self, reason: str) -> None:
        """Note that the base was stopped between two steps. The plan goes on from rest."""
        self._shaper.cut()
        self._set('blocked', reason)

    def set_emergency_stop(self, engaged: bool) -> None:
        """Halt and refuse plans, or accept plans again."""
        if engaged != self.emergency:
            self.emergency = engaged
            self.halt(EMERGENCY if engaged else 'the emergency stop is released: send a new plan')

    def step(self, now: float) -> Velocity:
        """The command for the time ``now``, in seconds."""
        tick = 1 / self.config.control_rate
        elapsed = tick if self._last_step is None else now - self._last_step
        self._last_step = now
        if not 0 <= elapsed <= TIME_JUMP:
            self.stop(f'time jumped by {elapsed:+.1f} s')
            self.senses.forget()
            self._pilot = self._view = None
            elapsed = tick
        if jump := self.senses.take_jump():
            if self._pilot is not None and self._plan is not None:
                self.fail(jump)
            self._pilot = self._view = None
        self._shaper.advance(elapsed)
        if not self.busy:
            return Velocity()

        stale = self._observe(now, elapsed)
        problem = self.hold or stale
        wanted = self._steer(problem is not None, tick)
        if self._collision_ahead():
            self._shaper.cut()
            wanted, problem = Velocity(), BlockedError('stopped abruptly for an obstacle')
        command = self._shaper.shape(self._within_limits(wanted, min(elapsed, 2 * tick)))
        self._judge(problem, elapsed)
        return command

    def _observe(self, now: float, elapsed: float) -> HazmatError | None:
        """Update the forecast and the view. Returns what is wrong with the inputs."""
        self._forecast.advance(elapsed)
        if problem := self.senses.pose_problem(now):
            return problem
        starting = self._pilot is None
        stamp, pose = self.senses.locate(math.inf if starting else elapsed)
        if self._shaper.settled and (starting or self.state == 'blocked'):
            self._forecast.reset(pose)
        else:
            self._forecast.correct(pose, max(now - stamp, 0.0), elapsed)
        self._view = self.senses.view()
        self._watch_progress(pose, elapsed)
        if problem := self.senses.scan_problem(now):
            return problem
        if self._plan is not None and (self._pilot is None or self._pilot.plan is not self._plan):
            self._take_up(self._plan)
        return None

    def _take_up(self, plan: Plan) -> None:
        previous = self._pilot
        try:
            self._pilot = Pilot(plan, self.config, self._shaper, self._forecast)
        except InvalidPathError as error:
            self.fail(error)
            return
        # A replan to the goal that has just been reached must not undo the arrival.
        if previous and previous.at_goal and not plan.docking:
            same_goal = abs(plan.points[-1] - previous.plan.points[-1]) < 0.01
            if same_goal and self._pilot.remaining < 0.2:
                self._pilot.skip_to_goal()

    def _steer(self, held: bool, tick: float) -> Velocity:
        if self._pilot is None or self._view is None:
            return Velocity()
        return self._pilot.steer(self._view, self.speed_mask, held or self._plan is None, tick)

    def _collision_ahead(self) -> bool:
        """Whether even the quickest shaped stop would run into something squarely."""
        line, speed = self._forecast.line, self._shaper.demand.speed
        travel = line[-1] - line[0]
        if self._view is None or abs(travel) < 0.01:
            return False
        forward = cmath.rect(math.copysign(1, speed), self._forecast.rest.yaw)
        direction = forward if speed else travel / abs(travel)
        braking = speed**2 / (2 * self.config.max_accel)
        stop = np.append(line, line[-1] + direction * braking * np.array([0.25, 0.5, 0.75, 1.0]))
        beyond = np.append(stop, stop[-1] + direction * np.array([0.04, 0.08]))
        return (
            self._view.first_contact(stop, line[0]) is not None
            and self._view.first_contact(beyond, line[0], depth=0.03) is not None
        )

    def _within_limits(self, wanted: Velocity, elapsed: float) -> Velocity:
        config, (speed, turn_rate) = self.config, self._shaper.demand
        wanted_turn = ramp(0.0, wanted.turn_rate, config.max_turn_rate)
        return Velocity(
            ramp(speed, wanted.speed, config.max_accel * elapsed),
            ramp(turn_rate, wanted_turn, config.max_turn_accel * elapsed),
        )

    def _watch_progress(self, pose: Pose, elapsed: float) -> None:
        speed, turn_rate = self._shaper.demand
        config = self.config
        self._effort += elapsed * max(
            abs(speed) / config.max_speed, abs(turn_rate) / config.max_turn_rate
        )
        if pose.distance(self._anchor) > 0.05 or abs(wrap(pose.yaw - self._anchor.yaw)) > 0.2:
            self._anchor, self._effort, self._held_for = pose, 0.0, 0.0
        if self._effort > _STALL and self._plan is not None:
            self.fail(NoProgressError('the base does not move: check cmd_vel, motors and wheels'))

    def _judge(self, problem: HazmatError | None, elapsed: float) -> None:
        """Set the state."""
        pilot = self._pilot
        if self._ending is not None:
            if self._shaper.settled:
                self._set(*self._ending)
                self._ending = self._pilot = self._view = None
            return
        if problem is None and pilot and pilot.obstacle:
            problem = BlockedError(pilot.obstacle)
        if problem is not None:
            self._set('blocked' if pilot else 'waiting', str(problem))
            self._held_for += elapsed
            if self._held_for > self.config.patience:
                self.fail(type(problem)(f'gave up after {self.config.patience:g} s: {problem}'))
        elif pilot and pilot.finished and self._shaper.settled:
            self._plan = self._pilot = self._view = None
            miss = abs(self._forecast.line[0] - pilot.plan.points[-1])
            self._set('arrived', f'at the goal, within {100 * miss:.1f} cm')
        elif pilot:
            self._set('following', 'docking' if pilot.plan.docking else 'on the way')

    def _end(self, state: str, reason: str, error: HazmatError | None = None) -> None:
        self._plan = None
        if self._shaper.settled:
            self._ending = self._pilot = self._view = None
            self._set(state, reason, error)
        else:
            self._ending = state, reason, error
            self._set('following', f'slowing down: {reason}')

    def _set(self, state: str, reason: str, error: HazmatError | None = None) -> None:
        self.state, self.reason, self.error = state, reason, error


def _docking_plan(path: Floats) -> Plan:
    points, yaw = checked_points(path), path[-1, 2]
    travel = points[-1] - points[0]
    if (abs(((points - points[0]) * travel.conjugate()).imag) > 0.02 * abs(travel)).any():
        raise InvalidPathError('a docking move must be straight')
    reverse = bool((travel * np.exp(-1j * yaw)).real < 0)
    return Plan(points[[0, -1]], yaw, docking=True, reverse=reverse)
