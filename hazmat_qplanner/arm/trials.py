"""Reaching on the model with a simulated detector, for the command line and the experiments."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from hazmat_qplanner.arm.automata import PRECISION, Solver
from hazmat_qplanner.arm.chain import Chain
from hazmat_qplanner.arm.config import ModelConfig
from hazmat_qplanner.arm.failures import ArmError
from hazmat_qplanner.arm.paths import stow_positions
from hazmat_qplanner.arm.reaching import Reacher
from hazmat_qplanner.errors import InputError
from hazmat_qplanner.geometry import Floats


@dataclass(frozen=True)
class Noise:
    """Gaussian noise of ``sigma`` m per axis, with a lag-one ``correlation``.

    The share ``outliers`` of the observations is thrown up to 0.3 m further off on each axis.
    """

    sigma: float
    correlation: float = 0.0
    outliers: float = 0.0

    def __post_init__(self) -> None:
        if not 0 <= self.sigma <= 1:
            raise InputError(f'the noise must be from 0 to 1 m, not {self.sigma:g}; 10 mm is 0.01')

    def around(self, target: Floats, random: np.random.Generator) -> Iterator[Floats]:
        """An endless stream of observations of ``target``."""
        error = random.normal(0, self.sigma, 3)
        while True:
            errors = random.normal(0, self.sigma * math.sqrt(1 - self.correlation**2), (64, 3))
            if self.correlation:
                for row in errors:
                    row += self.correlation * error
                    error = row
            wild = random.random((64, 1)) < self.outliers
            yield from target + errors + wild * random.uniform(-0.3, 0.3, (64, 3))


def start_pose(chain: Chain, config: ModelConfig) -> Floats:
    """The stow pose, or zero for another arm whose joints the settings do not name."""
    if config.arm_joints == ModelConfig.arm_joints != chain.names:
        return np.clip(0.0, chain.lower, chain.upper)
    return stow_positions(chain, config)


def run_trial(reacher: Reacher, observations: Iterable[Floats]) -> ArmError | None:
    """Observe until the target is reached, and return None, or else the failure."""
    try:
        for point in observations:
            reacher.add(point)
            if reacher.reached():
                return None
    except ArmError as failure:
        return failure
    return reacher.failure()


def reachable_targets(solver: Solver, count: int, random: np.random.Generator) -> Floats:
    """The tips (count, 3) of random poses, of those that are nearly level, once made level."""
    chain = solver.chain
    targets: list[Floats] = []
    batches = 0
    while len(targets) < count:
        batches += 1
        if batches > 100 and not targets:
            raise InputError('this arm has no level pose: check tool_up, or set keep_level=false')
        poses = np.array([chain.random_positions(random) for _ in range(500)])
        for pose in poses[solver.tilt(poses) < 0.1]:
            levelled = solver.refine(chain.tip(pose), pose)
            if levelled.residual <= PRECISION:
                targets.append(chain.tip(levelled.joints))
    return np.array(targets[:count])
