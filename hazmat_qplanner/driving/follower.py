"""The follower: it takes plans and readings, gives velocities, and knows when not to move."""

import math
from collections import deque
from statistics import median

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.errors import (
    ArmOutError,
    BlockedError,
    InvalidPathError,
    NoProgressError,
)
from hazmat_qplanner.driving.forecast import Forecast
from hazmat_qplanner.driving.pilot import Pilot
from hazmat_qplanner.driving.plan import Plan
from hazmat_qplanner.driving.senses import Senses
from hazmat_qplanner.driving.shaper import Shaper, Velocity
from hazmat_qplanner.driving.speeds import ramp
from hazmat_qplanner.driving.view import View
from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.geometry import Floats, Pose, wrap
from hazmat_qplanner.maps.grid import GridMap

TIME_JUMP = 2.0  # s between two steps that count as a jump
STALL = 8.0  # s of commands at top speed that may leave the pose unchanged
_TICK_MEMORY = 10  # steps whose median spacing is taken for the next one
_MOVED, _TURNED = 0.05, 0.2  # m and rad that count as a change of pose


class Follower:
    """Feed ``senses``, and call `step` at ``control_rate`` while `busy`.

    ``state`` is idle, waiting, following, blocked, arrived, stopped or failed, and ``reason`` says
    why. Set ``hold`` to an error to keep the base still for that cause, and to None to let it go.
    """

    def __init__(self, config: FollowerConfig) -> None:
        self.config = config
        self.senses = Senses(config)
        self.speed_mask: GridMap | None = None
        self.hold: HazmatError | None = None
        self.emergency = False
        self.plan: Plan | None = None
        self.state, self.reason = 'idle', 'no plan yet'
        self.error: HazmatError | None = None
        self._shaper = Shaper(config)
        self._forecast = Forecast(config, self._shaper)
        self._pilot: Pilot | None = None
        self._last_pilot: Pilot | None = None
        self._view: View | None = None
        self._ending: tuple[str, str, HazmatError | None] | None = None
        self._last_step: float | None = None
        self._spacings = deque([1 / config.control_rate], maxlen=_TICK_MEMORY)
        self._anchor, self._held_for, self._effort = Pose(), 0.0, 0.0

    @property
    def busy(self) -> bool:
        """Whether there is a plan, or the base is still coming to rest."""
        return self.plan is not None or self._ending is not None

    @property
    def remaining(self) -> float:
        """The distance still to drive, m."""
        if self._pilot is None:
            return self.plan.length if self.plan else 0.0
        return self._pilot.track.remaining + self._forecast.under_way

    def follow(self, path: Floats, docking: bool = False) -> None:
        """Drive along (n, 3) poses x, y, yaw, as a `Plan`. An empty path is a `stop`."""
        if self.emergency or not len(path):
            self.stop('the plan is empty')
            return
        try:
            plan = Plan.of(path, docking)
        except InvalidPathError as error:
            self.fail(error)
            return
        if not self.busy:
            self._last_step = None
        if self.plan is None:
            self._held_for = self._effort = 0.0
            self._set('following', 'taking up the plan')
        self.plan, self._ending = plan, None

    def stop(self, reason: str) -> None:
        """Drop the plan, if there is one, and slow down along it."""
        if self.plan is not None:
            self._end('stopped', reason)

    def fail(self, error: HazmatError) -> None:
        """Drop the plan, slow down along it, and then report ``error``."""
        if not self.emergency:
            self._end('failed', str(error), error)

    def halt(self, reason: str) -> None:
        """Drop the plan and command zero from now on, at the price of slosh."""
        self._shaper.cut()
        self._end('stopped', reason)

    def pause(self, reason: str) -> None:
        """Note that the base was stopped between two steps. The plan goes on from rest."""
        self._shaper.cut()
        self._set('blocked', reason)

    def set_emergency_stop(self, engaged: bool) -> None:
        """Halt and refuse plans, or accept plans again."""
        if engaged != self.emergency:
            self.emergency = engaged
            self.halt(f'the emergency stop is {"engaged" if engaged else "released"}')

    def step(self, now: float) -> Velocity:
        """The command for the time ``now``, in seconds."""
        period = 1 / self.config.control_rate
        elapsed = self._elapsed(now, period)
        self._spacings.append(elapsed)
        tick = max(period, median(self._spacings))  # a coarse /clock makes every step late
        if (jump := self.senses.take_jump()) and self._pilot is not None:
            self._pilot = self._view = None
            self.fail(jump)
        if not self.busy:
            return Velocity()
        self._shaper.advance(elapsed)
        stale = self._observe(now, elapsed)
        problem, wanted = self.hold or stale, Velocity()
        planned = self._pilot is not None and self._pilot.between_legs
        if self._view and self._view.would_crash(self._forecast.stopping_line(), planned):
            self._shaper.cut()
            problem = BlockedError('stopped abruptly for an obstacle')
        elif self._view and self._pilot:
            halt = problem is not None or self.plan is None
            wanted = self._pilot.steer(self._view, self.speed_mask, halt, tick)
        command = self._shaper.shape(self._within_limits(wanted, min(elapsed, 2 * tick)))
        self._judge(problem, elapsed)
        return command

    def _elapsed(self, now: float, period: float) -> float:
        """The time since the last step. After a jump in time, every reading is void."""
        elapsed = period if self._last_step is None else now - self._last_step
        self._last_step = now
        if 0 <= elapsed <= TIME_JUMP:
            return elapsed
        self.stop(f'time jumped by {elapsed:+.1f} s')
        self.senses.forget()
        self._pilot = self._view = None
        return period

    def _observe(self, now: float, elapsed: float) -> HazmatError | None:
        """Update the forecast, the view and the pilot. Returns what is wrong with the inputs."""
        self._forecast.advance(elapsed)
        if problem := self.senses.pose_problem(now):
            return problem
        starting = self._pilot is None
        stamp, pose = self.senses.locate(math.inf if starting else elapsed)
        if starting or (self._shaper.settled and self.state == 'blocked'):
            self._forecast.reset(pose, max(now - stamp, 0.0))
        else:
            self._forecast.correct(pose, max(now - stamp, 0.0), elapsed)
        self._view = self.senses.view()
        if isinstance(self.hold, ArmOutError):
            self.senses.lookout.forget()  # or the arm, as it comes home, would be an intruder
        self._watch_progress(pose, elapsed)
        if problem := self.senses.scan_problem(now):
            return problem
        if self.plan is not None and (self._pilot is None or self._pilot.plan is not self.plan):
            try:
                self._pilot = Pilot(self.plan, self.config, self._forecast, self._last_pilot)
                self._last_pilot = self._pilot
            except InvalidPathError as error:
                self.fail(error)
        return None

    def _within_limits(self, wanted: Velocity, elapsed: float) -> Velocity:
        config, (speed, turn_rate) = self.config, self._shaper.demand
        wanted_turn = ramp(0.0, wanted.turn_rate, config.max_turn_rate)
        return Velocity(
            ramp(speed, wanted.speed, config.max_accel * elapsed),
            ramp(turn_rate, wanted_turn, config.max_turn_accel * elapsed),
        )

    def _watch_progress(self, pose: Pose, elapsed: float) -> None:
        config, (speed, turn_rate) = self.config, self._shaper.demand
        self._effort += elapsed * max(
            abs(speed) / config.max_speed, abs(turn_rate) / config.max_turn_rate
        )
        if pose.distance(self._anchor) > _MOVED or abs(wrap(pose.yaw - self._anchor.yaw)) > _TURNED:
            self._anchor, self._held_for, self._effort = pose, 0.0, 0.0
        if self._effort > STALL and self.plan is not None:
            self.fail(NoProgressError('the base does not move: check cmd_vel, motors and wheels'))

    def _judge(self, problem: HazmatError | None, elapsed: float) -> None:
        """Set the state."""
        pilot = self._pilot
        if problem is None and pilot and pilot.obstacle:
            problem = BlockedError(pilot.obstacle)
        if self.plan is None:
            if self._ending is not None:
                self._end(*self._ending)
        elif problem is not None:
            self._set('blocked' if pilot else 'waiting', str(problem))
            self._held_for += elapsed
            if self._held_for > self.config.patience:
                self.fail(type(problem)(f'gave up after {self.config.patience:g} s: {problem}'))
        elif pilot and pilot.finished and self._shaper.settled:
            miss = abs(self._forecast.line[0] - self.plan.points[-1])
            self._end('arrived', f'{100 * miss:.1f} cm from the goal')
        else:
            self._set('following', 'docking' if self.plan.docking else 'on the way')

    def _end(self, state: str, reason: str, error: HazmatError | None = None) -> None:
        """Drop the plan, and take that state once the base is at rest."""
        self.plan = None
        if self._shaper.settled:
            self._ending = self._pilot = self._view = None
            self._set(state, reason, error)
        else:
            self._ending = state, reason, error
            self._set('following', f'slowing down: {reason}')

    def _set(self, state: str, reason: str, error: HazmatError | None = None) -> None:
        self.state, self.reason, self.error = state, reason, error
