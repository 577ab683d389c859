"""The six variants of the learning automata under noise, with and without our changes.

Every run starts from the stow pose, and is judged by the tip's distance from the true target.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from hazmat_qplanner.arm.automata import SCHEMES, Solver
from hazmat_qplanner.arm.chain import Chain
from hazmat_qplanner.arm.config import ModelConfig
from hazmat_qplanner.arm.reaching import Reacher
from hazmat_qplanner.arm.trials import Noise, reachable_targets, run_trial, start_pose
from hazmat_qplanner.geometry import Floats

SUCCESS = 0.005  # m
PUBLISHED_STEPS = 3000


@dataclass(frozen=True)
class Run:
    """Where one run ended, what it took, and whether the method claims to have arrived."""

    joints: Floats
    steps: int
    observations: int
    claimed: bool = True


@dataclass(frozen=True)
class Row:
    """One variant's `score` at each noise level, and over all of them."""

    method: str
    scheme: str
    actions: int
    estimator: bool
    levels: list[dict[str, float]]
    success: float
    error: float
    steps: float
    observations: float


Method = Callable[[Floats, float], Run]  # from the true target and the noise on each axis


def as_published(chain: Chain, config: ModelConfig) -> Method:
    """One step of fixed size for each raw observation, with no regard for the gripper's tilt."""
    team = Solver(chain, replace(config, keep_level=False)).team
    random, start = np.random.default_rng(config.seed), start_pose(chain, config)

    def run(target: Floats, sigma: float) -> Run:
        joints = start.copy()
        step = min(0.002 + 10 * sigma, 0.1)  # rad; the paper gives none, and this errs least
        team.wander(joints, random.normal(target, sigma, (PUBLISHED_STEPS, 3)), step)
        return Run(joints, PUBLISHED_STEPS, PUBLISHED_STEPS)

    return run


def with_estimator(solver: Solver, config: ModelConfig) -> Method:
    """What the product does."""
    random, start = np.random.default_rng(config.seed), start_pose(solver.chain, config)

    def run(target: Floats, sigma: float) -> Run:
        reacher = Reacher(solver, config, start)
        failure = run_trial(reacher, Noise(sigma).around(target, random))
        solution = reacher.solution
        return Run(solution.joints, solution.steps, reacher.observations, failure is None)

    return run


def score(chain: Chain, runs: Sequence[Run], targets: Floats) -> dict[str, float]:
    """The share that succeeds, and the medians of the error, m, the steps and the observations."""
    errors = np.linalg.norm(chain.tip([run.joints for run in runs]) - targets, axis=1)
    return {
        'success': float(np.mean((errors <= SUCCESS) & [run.claimed for run in runs])),
        'error': float(np.median(errors)),
        'steps': float(np.median([run.steps for run in runs])),
        'observations': float(np.median([run.observations for run in runs])),
    }


def compare(
    chain: Chain, config: ModelConfig, count: int, sigmas: Sequence[float]
) -> Iterator[Row]:
    """Twelve rows, each on the same ``count`` random reachable targets at each noise level."""
    targets = reachable_targets(
        Solver(chain, config), count, np.random.default_rng([config.seed, 1])
    )
    for scheme, actions, estimator in product(SCHEMES, (2, 3), (False, True)):
        variant = replace(config, scheme=scheme, actions=actions)
        if estimator:
            method, how = with_estimator(Solver(chain, variant), variant), 'with estimator'
        else:
            method, how = as_published(chain, variant), 'as published'
        runs = {sigma: [method(target, sigma) for target in targets] for sigma in sigmas}
        levels = [{'noise': sigma, **score(chain, runs[sigma], targets)} for sigma in runs]
        every_run = [run for level in runs.values() for run in level]
        overall = score(chain, every_run, np.tile(targets, (len(runs), 1)))
        name = f'{scheme}, {actions} actions, {how}'
        yield Row(name, scheme, actions, estimator, levels, **overall)
