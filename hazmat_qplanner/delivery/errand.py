"""The order of an errand's steps, and what is said about it. Others carry the steps out."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum

import numpy as np

from hazmat_qplanner.delivery.stations import Station, parse_errand
from hazmat_qplanner.errors import CancelledError, HazmatError
from hazmat_qplanner.geometry import Floats, Pose, wrap

_THERE = 0.05  # m within which the robot needs no drive to a station
_NEAR = 0.15  # m within which it counts as on a station's docking line
_FACING = 0.3  # rad


class ErrandError(HazmatError):
    """An errand is refused or cannot go on. ``code`` may be that of the node which failed."""

    exit_status = 1

    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class Action(Enum):
    """What a step does."""

    STOW = 'stowing'
    FETCH = 'fetching'
    DOCK = 'docking'
    PICK = 'picking'
    UNDOCK = 'undocking'
    CARRY = 'carrying'
    PLACE = 'placing'


DRIVES = (Action.FETCH, Action.CARRY)
DOCKINGS = (Action.DOCK, Action.UNDOCK)


@dataclass(frozen=True)
class Step:
    """One action at, or on the way to, a station."""

    action: Action
    station: Station

    @property
    def goal(self) -> Pose:
        """Where the base is when the step is done."""
        away = self.action in (*DRIVES, Action.UNDOCK)
        return self.station.approach if away else self.station.dock

    def dock_path(self, robot: Pose) -> Floats:
        """The (n, 3) poses of a straight move from the robot to the goal, all with its yaw."""
        count = 2 + int(robot.distance(self.goal) / 0.05)
        return np.linspace((robot.x, robot.y, self.goal.yaw), self.goal, count)


class Courier:
    """Runs one errand at a time. Do ``step``, then call `advance` or `fail`.

    Call `feel` whenever the arm has news, between errands too.
    """

    def __init__(self, stations: Mapping[str, Station]) -> None:
        self.stations = stations
        self.errand: tuple[Station, Station] | None = None
        self.step: Step | None = None
        self.state, self.reason = 'idle', 'send `FROM TO` on errand'
        self.failure: HazmatError | None = None
        self.holding = False
        self._coming: deque[Step] = deque()
        self._origin: Station | None = None  # of the goods in hand, or of those reached for
        self._let_go = ''  # which goods left the gripper since the last errand came, and where

    def accept(self, text: str) -> None:
        """Take the errand ``FROM TO``, or raise the refusal. It starts with `begin`."""
        if self.errand:
            raise ErrandError('another errand is running: wait, or cancel it', 'busy')
        self._let_go = ''
        self.errand, self.failure = parse_errand(self.stations, text), None
        self.state, self.reason = 'starting', ' to '.join(end.name for end in self.errand)

    def feel(self, robot: Pose | None, holding: bool, reaching: bool) -> None:
        """Note the grip, and raise if goods are lost on the way. ``reaching`` is for any pick."""
        held, self.holding = self.holding, holding
        action = self.step.action if self.step else None
        if holding:
            return
        if reaching:
            self._origin = self.step.station if self.step and action is Action.PICK else None
        elif held and action is not Action.PICK:  # fingers that close on nothing seem to hold
            self._let_go, self._origin = self._goods_at(robot), None
            if action not in (None, Action.PLACE):
                raise ErrandError('the goods are lost', 'goods_lost')

    def begin(self, robot: Pose, stowed: bool, may_hold: bool = False) -> None:
        """Lay out the steps from wherever an earlier errand has left the robot."""
        assert self.errand
        source, target = self.errand
        steps = [] if stowed else [Step(Action.STOW, source)]
        if docked := next((s for s in self.stations.values() if _docked(robot, s)), None):
            steps.append(Step(Action.UNDOCK, docked))
        if not (self.holding or (may_hold and source == target)):
            if source == target:
                raise ErrandError(f'FROM and TO are both {source.name}', 'bad_input')
            self._origin = None
            steps += _visit(source, Action.FETCH, Action.PICK)
        elif source not in (self._origin, target):
            raise ErrandError(
                f'the gripper holds goods that are not known to be from {source.name}: '
                'name one station twice to put them down there',
                'holding_goods',
            )
        self._coming = deque(steps + _visit(target, Action.CARRY, Action.PLACE))
        self.advance(robot)

    def advance(self, robot: Pose) -> None:
        """Go on to the next step, or end the errand as delivered."""
        assert self.errand
        if not self._coming:
            self._end('delivered', f'the goods are at {self.errand[1].name}')
            return
        step = self._coming.popleft()
        if step.action in DRIVES and _at(robot, step.goal, _THERE):
            step = self._coming.popleft()
        station = step.station
        if step.action is Action.DOCK and not _at(robot, station.approach, _NEAR):
            raise ErrandError(
                f'the drive ended {robot.distance(station.approach):.2f} m from the approach of '
                f'{station.name}, or askew: it is not safe to dock',
                'off_station',
            )
        self.step, self.state = step, step.action.value
        if step.action is Action.STOW:
            self.reason = 'the arm was left out'
        else:
            self.reason = f'{"on the way to" if step.action in DRIVES else "at"} {station.name}'

    def fail(self, error: HazmatError) -> None:
        """End the errand. The caller halts the robot, and leaves the gripper as it is."""
        during = f' (while {self.state} {self.reason})' if self.step else ''
        self.failure = error
        self._end(
            'cancelled' if isinstance(error, CancelledError) else 'failed', f'{error}{during}'
        )

    def account(self, robot: Pose | None) -> str:
        """The reason, and after a failure where the goods are."""
        if self.failure and self.holding:
            return f'{self.reason}; holding {self._goods_at(robot)}'
        if self.failure and self._let_go:
            return f'{self.reason}; the gripper let go of {self._let_go}'
        return self.reason

    def _goods_at(self, robot: Pose | None) -> str:
        origin = f' from {self._origin.name}' if self._origin else ''
        where = f'x {robot.x:.2f}, y {robot.y:.2f}' if robot else 'an unknown position'
        return f'the goods{origin} at {where}'

    def _end(self, state: str, reason: str) -> None:
        self.errand = self.step = None
        self.state, self.reason = state, reason


def _visit(station: Station, drive: Action, work: Action) -> list[Step]:
    return [Step(action, station) for action in (drive, Action.DOCK, work, Action.UNDOCK)]


def _at(robot: Pose, pose: Pose, tolerance: float) -> bool:
    return robot.distance(pose) <= tolerance and abs(wrap(robot.yaw - pose.yaw)) <= _FACING


def _docked(robot: Pose, station: Station) -> bool:
    """Whether the robot has left the station's approach along its docking line."""
    local = station.approach.inverse().compose(robot)
    length = math.dist(station.approach[:2], station.dock[:2])
    return _THERE < local.x < length + _NEAR and _at(local, Pose(local.x), _NEAR)
