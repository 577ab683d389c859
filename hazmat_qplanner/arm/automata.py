"""Joint positions for a known point, found by learning automata with no inverse kinematics."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hazmat_qplanner.arm.chain import Chain
from hazmat_qplanner.compiled import load_kernel
from hazmat_qplanner.errors import InputError, SettingError
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.learning.seed import SeedConfig
from hazmat_qplanner.settings import setting

# The reward and penalty rates of each scheme, in the order in which the kernel numbers them.
SCHEMES = {'linear': (0.5, 0.1), 'discretised': (0.1, 0.05), 'nonlinear': (0.5, 0.1)}
ACTIONS = ('forward', 'backward', 'stay')
PRECISION = 1e-4  # m; a solve ends this near
LEVEL = math.radians(2.0)  # the most tilt that a solution may have
TILT_WEIGHT = 0.2  # m of distance per rad of tilt
_RESTARTS = 60


@dataclass(frozen=True)
class AutomataConfig(SeedConfig):
    """The variant of the automata, and what level means for the gripper."""

    scheme: str = setting('discretised', 'how the automata learn', choices=tuple(SCHEMES))
    actions: int = setting(3, 'forward and backward, or also stay', choices=(2, 3))
    keep_level: bool = setting(True, 'hold the gripper level; false for an arm that cannot')
    tool_up: tuple[float, ...] = setting(
        (0.0, 0.0, 1.0), 'direction in tip_link that points up when the load is upright', count=3
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if not any(self.tool_up):
            raise SettingError('tool_up must be a direction, not zero')


@dataclass(frozen=True)
class Solution:
    """``residual`` is the distance left, m, with the tilt counted in; it bounds the tip's error."""

    joints: Floats
    residual: float
    steps: int


class Solver:
    """One automaton per joint, all rewarded together when the model's tip comes closer."""

    def __init__(self, chain: Chain, config: AutomataConfig | None = None) -> None:
        self.chain, self.config = chain, config or AutomataConfig()
        config = self.config
        self._up = np.array(config.tool_up) / math.hypot(*config.tool_up) * config.keep_level
        self._random = np.random.default_rng(config.seed)
        kernel = load_kernel('arm.automata_kernel')
        self.team = kernel.Team(
            kernel.Model(chain, TILT_WEIGHT * chain.tool[:3, :3] @ self._up),
            list(SCHEMES).index(config.scheme),
            config.actions,
            SCHEMES[config.scheme],
            int(self._random.integers(2**63)),
        )

    def tilt(self, joints: ArrayLike) -> Floats:
        """The load's angle from upright, rad, for positions (..., n); 0 without keep_level."""
        up = self.chain.tip_pose(joints)[..., :3, :3] @ self._up
        return np.arctan2(np.hypot(up[..., 0], up[..., 1]), up[..., 2] + 0.0)

    def refine(self, target: ArrayLike, start: ArrayLike) -> Solution:
        """The best pose downhill from ``start``, which stays near it."""
        joints = np.clip(np.array(start, dtype=float), self.chain.lower, self.chain.upper)
        if np.shape(target) != (3,) or not math.isfinite(np.sum(target) + joints.sum()):
            raise InputError('the target must be three finite numbers, and the start finite')
        return Solution(joints, *self.team.descend(joints, target, PRECISION))

    def solve(
        self, target: ArrayLike, start: ArrayLike, prefer: Callable[[Floats], bool] | None = None
    ) -> Solution:
        """The best pose from ``start`` or, out of a local minimum, from random starts.

        Of the poses that reach the target, one that passes ``prefer`` is taken if any is found.
        """
        found, steps = [], 0
        for _ in range(_RESTARTS):
            solution = self.refine(target, start)
            found.append(solution)
            steps += solution.steps
            if solution.residual <= PRECISION and (prefer is None or prefer(solution.joints)):
                break
            start = self.chain.random_positions(self._random)
        else:
            solution = min(found, key=lambda one: one.residual)
        return Solution(solution.joints, solution.residual, steps)
