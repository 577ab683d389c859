"""The arm's paths: level, clear of the body, and checked whole before anything moves.

A path is an array (m, n) of corners in joint space. The arm stops between two paths.
"""

import math
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from hazmat_qplanner.arm.automata import LEVEL, PRECISION, Solver
from hazmat_qplanner.arm.chain import Chain
from hazmat_qplanner.arm.config import ArmConfig, ModelConfig
from hazmat_qplanner.arm.failures import OutOfReachError
from hazmat_qplanner.arm.reaching import out_of_reach, point_text
from hazmat_qplanner.arm.trajectory import along
from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.geometry import Floats

MAX_TILT = math.radians(3.0)  # of a planned path, which leaves 2 degrees to the controller
_CANDIDATES = 8  # solves for the pose at a target
_LINE_STEP = 0.01  # m between the corners of a straight move
_LINE_ERROR = 0.003  # m by which a corner may miss its line at the edge of the workspace
_MAX_CORNER_GAP = 0.8  # rad; a larger jump between two corners is a change of posture
_TOUCH = "touch the floor or the robot's body"
_CHECKS = np.linspace(0, 1, 80)
_UP = np.array([0.0, 0.0, 1.0])


def stow_positions(chain: Chain, config: ModelConfig) -> Floats:
    """The stow pose in the chain's order."""
    if sorted(config.arm_joints) != sorted(chain.names):
        raise SettingError(
            f'arm_joints is {", ".join(config.arm_joints)}, but the joints that lead to '
            f'{config.tip_link} are {", ".join(chain.names)}: set arm_joints and stow_pose'
        )
    stow = np.array([config.stow_pose[config.arm_joints.index(name)] for name in chain.names])
    for joint, position in zip(chain.joints, stow, strict=True):
        if not joint.lower <= position <= joint.upper:
            raise SettingError(f'stow_pose puts {joint.name} past its limit, at {position:g}')
    return stow


@dataclass(frozen=True)
class Visit:
    """The paths to the stand-off, from there to the target, and from there to the stow pose."""

    out: list[Floats]
    approach: list[Floats]
    home: list[Floats]


class Arm:
    """One arm on one body. Each method raises `OutOfReachError` if it finds no good path."""

    def __init__(self, chain: Chain, config: ArmConfig) -> None:
        self.chain, self.config = chain, config
        self.solver = Solver(chain, config)
        self.stow = stow_positions(chain, config)
        if (tilt := self.solver.tilt(self.stow)) > LEVEL:
            raise SettingError(
                f'stow_pose tilts the load by {math.degrees(tilt):.0f} degrees: check tool_up'
            )

    def is_clear(self, joints: Floats) -> bool:
        """Whether a pose keeps the arm and a load off the floor and the body."""
        return bool(self.config.clearance(self.chain, joints, loaded=True) >= 0)

    def pose_at(self, point: Floats) -> Floats:
        """A level pose with the tip at a point: of several, the nearest to the stow pose.

        With joints to spare, a single solve may come in sideways or with the wrist turned over.
        """
        found = [self.solver.solve(point, self.stow, self.is_clear) for _ in range(_CANDIDATES)]
        slack = min(self.config.grasp_tolerance / 2, _LINE_ERROR)
        best = min(found, key=lambda one: one.residual)
        if best.residual > slack:
            raise out_of_reach(point, best)
        poses = [one.joints for one in found if one.residual <= best.residual + PRECISION]
        return min(poses, key=lambda pose: (not self.is_clear(pose), abs(pose - self.stow).sum()))

    def visit(self, start: Floats, target: Floats, placing: bool) -> Visit:
        """The paths of a pick or a place at the pose ``target``."""
        if not self.is_clear(target):
            raise self._refusal(_TOUCH, target)
        loaded, empty = self._exit(target, loaded=True), self._exit(target, loaded=False)
        entry, leave = (loaded, empty) if placing else (empty, loaded)
        out = self._withdraw(start, placing)
        out.append(self._swing(out[-1][-1] if out else start, entry[-1][-1], placing))
        home = [*leave, self._swing(leave[-1][-1], self.stow, not placing)]
        return Visit(out, [path[::-1] for path in reversed(entry)], home)

    def home(self, start: Floats, loaded: bool) -> list[Floats]:
        """The paths from anywhere to the stow pose."""
        paths = self._withdraw(start, loaded)
        return [*paths, self._swing(paths[-1][-1] if paths else start, self.stow, loaded)]

    def _withdraw(self, start: Floats, loaded: bool) -> list[Floats]:
        """An arm that was halted may be at the goods, so it leaves as it would after a grasp."""
        stowed = self.config.is_stowed(dict(zip(self.chain.names, start, strict=True)))
        if not stowed and self.solver.tilt(start) <= MAX_TILT:
            with suppress(OutOfReachError):
                return self._exit(start, loaded)
        return []

    def _exit(self, start: Floats, loaded: bool) -> list[Floats]:
        """Straight up if there is a load, then straight back; higher if the body is behind."""
        forward = self.chain.tip_pose(start)[:3, :3] @ self.config.tool_forward
        back = -self.config.stand_off * forward / np.linalg.norm(forward)
        failures = []
        for lift in self.config.lift_height * np.arange(int(loaded), 4):
            try:
                up = [self._line(start, lift * _UP, loaded)] if lift else []
                return [*up, self._line(up[0][-1] if up else start, back, loaded)]
            except OutOfReachError as failure:
                failures.append(failure)
        raise failures[0]

    def _line(self, start: Floats, shift: Floats, loaded: bool) -> Floats:
        origin, corners = self.chain.tip(start), [start]
        count = max(1, math.ceil(np.linalg.norm(shift) / _LINE_STEP))
        for point in np.linspace(origin, origin + shift, count + 1)[1:]:
            solution = self.solver.refine(point, corners[-1])
            jump = np.abs(solution.joints - corners[-1]).max()
            if solution.residual > _LINE_ERROR or jump > _MAX_CORNER_GAP:
                raise OutOfReachError(
                    f'out of reach: no room to approach and lift at {point_text(origin)}'
                )
            corners.append(solution.joints)
        return self._checked(np.array(corners), loaded)

    def _swing(self, start: Floats, end: Floats, loaded: bool) -> Floats:
        """Directly through joint space or, if the body is in the way, over the lower end."""
        with suppress(OutOfReachError):
            return self._checked(np.array([start, *self._levelled(start, end)]), loaded)
        poses = np.array([start, end])
        tips = self.chain.tip(poses)
        low = tips[:, 2].argmin()
        via = self.solver.refine((*tips[low, :2], tips[:, 2].mean()), poses[low]).joints
        corners = [start, *self._levelled(start, via), *self._levelled(via, end)]
        return self._checked(np.array(corners), loaded)

    def _levelled(self, start: Floats, end: Floats, depth: int = 6) -> list[Floats]:
        """The corners after ``start``: halve the way, and level the middle, while it tilts."""
        tilts = self.solver.tilt(np.linspace(start, end, 9))
        if not depth or tilts.max() <= max(LEVEL, tilts[0], tilts[-1]):
            return [end]
        halfway = (start + end) / 2
        middle = self.solver.refine(self.chain.tip(halfway), halfway).joints
        return self._levelled(start, middle, depth - 1) + self._levelled(middle, end, depth - 1)

    def _checked(self, path: Floats, loaded: bool) -> Floats:
        """The path, unless it tilts or touches more than its first pose already does."""
        poses = along(path, _CHECKS)
        gaps, tilts = self.config.clearance(self.chain, poses, loaded), self.solver.tilt(poses)
        if gaps[-1] < 0 or gaps.min() < min(gaps[0], 0):
            raise self._refusal(_TOUCH, poses[gaps.argmin()])
        if loaded and tilts.max() > max(tilts[0], MAX_TILT):
            raise self._refusal('tilt its load', poses[tilts.argmax()])
        return path

    def _refusal(self, problem: str, pose: Floats) -> OutOfReachError:
        point = point_text(self.chain.tip(pose))
        return OutOfReachError(f'out of reach: the arm would {problem} with its tip at {point}')
