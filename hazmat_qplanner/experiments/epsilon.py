"""The dynamic epsilon paper's experiment: fixed and dynamic epsilon beside our own learner."""

import math
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hazmat_qplanner.errors import TrainingLimitError
from hazmat_qplanner.experiments.worlds import GOAL, START, WORLDS
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.learning.textbook import Action, Task, TextbookConfig, TextbookLearner
from hazmat_qplanner.maps.grid import OCCUPIED, GridMap
from hazmat_qplanner.planning.config import PlannerConfig
from hazmat_qplanner.planning.planner import Planner

DYNAMIC, TURN_AWARE = 'dynamic epsilon', 'turn-aware'
GREEDY_CHANCES = {f'fixed epsilon {chance}': chance for chance in (0.95, 0.9, 0.85)}
METHODS = (*GREEDY_CHANCES, DYNAMIC, TURN_AWARE)
MAX_STEPS = 20_000_000  # of one baseline run; the default settings need under a million

# The textbook learner needs about a thousand episodes, so its epsilon falls over as many.
DYNAMIC_SCHEDULE = {'epsilon_start': 0.95, 'epsilon_decay': 0.997}

# The paper's robot: a point that makes four moves, and learns from its episodes alone.
POINT_ROBOT = {
    'robot_radius': 0,
    'safety_margin': 0,
    'clearance_weight': 0,
    'headings': 4,
    'straighten': False,
    'replay': 0,
}

# The paper gives one set of means for its three fixed values.
_FIXED = {'turns': 43.5, 'length': 71, 'episodes_to_converge': 3000, 'longest_episode': 2620}
PUBLISHED = dict.fromkeys(GREEDY_CHANCES, _FIXED) | {
    DYNAMIC: {'turns': 19.3, 'length': 71, 'episodes_to_converge': 1800, 'longest_episode': 1593}
}


@dataclass(frozen=True)
class Run:
    """One method trained once on one world."""

    method: str
    world: int
    route: NDArray[Any]  # (n, 2) cells from the start to the goal, joined by straight lines
    steps: list[int]  # of each episode, up to convergence

    @property
    def length(self) -> int:
        return round(np.abs(np.diff(self.route, axis=0)).sum())

    @property
    def turns(self) -> int:
        directions = np.sign(np.diff(self.route, axis=0))
        return int(np.diff(directions, axis=0).any(axis=1).sum())


def run_all(settings: Mapping[str, Any], seeds: Sequence[int]) -> Iterator[Run]:
    """Every method on every world with every seed, spread over the cores."""
    with ProcessPoolExecutor() as pool:
        jobs = [
            pool.submit(run_one, method, world, {**settings, 'seed': seed})
            for method, world, seed in product(METHODS, range(len(WORLDS)), seeds)
        ]
        try:
            yield from (job.result() for job in jobs)
        finally:
            pool.shutdown(cancel_futures=True)


def run_one(method: str, world: int, settings: Mapping[str, Any]) -> Run:
    """Train until the table certifies its own greedy route."""
    if method == TURN_AWARE:
        grid = GridMap(WORLDS[world].blocked * np.int8(OCCUPIED), 1.0, Pose(-0.5, -0.5))
        route = Planner(grid, PlannerConfig.pick({**settings, **POINT_ROBOT})).plan(START, GOAL)
        return Run(method, world, route.waypoints.round(), route.training.episode_lengths)
    config = TextbookConfig.pick({**DYNAMIC_SCHEDULE, **settings})
    if method in GREEDY_CHANCES:
        epsilon = 1 - GREEDY_CHANCES[method]
        config = replace(config, epsilon_start=epsilon, epsilon_end=epsilon)
    learner = TextbookLearner(_task(world), config)
    steps_left = MAX_STEPS
    while steps_left:
        learner.episode(START, steps_left)
        steps_left -= learner.steps[-1]
        actions = learner.route(START)
        if actions and _is_certified(len(actions), learner.value(START), config.discount):
            return Run(method, world, np.array([START, *(a.to for a in actions)]), learner.steps)
    raise TrainingLimitError(
        f'{method} did not converge in {MAX_STEPS:,} steps with these settings'
    )


def summarise(runs: Sequence[Run]) -> list[dict[str, Any]]:
    """For each method, the means over its runs and what the paper published."""
    optima = [world.optimum() for world in WORLDS]
    rows = []
    for method in METHODS:
        own = [run for run in runs if run.method == method]
        rows.append(
            {
                'method': method,
                'turns': fmean(run.turns for run in own),
                'optimal_turns': fmean(optima[run.world][1] for run in own),
                'length': fmean(run.length for run in own),
                'episodes_to_converge': fmean(len(run.steps) for run in own),
                'longest_episode': fmean(max(run.steps) for run in own),
                'total_steps': fmean(sum(run.steps) for run in own),
                'optimal_runs': sum((run.length, run.turns) == optima[run.world] for run in own),
                'runs': len(own),
                'published': PUBLISHED.get(method),
            }
        )
    return rows


@cache
def _task(world: int) -> Task:
    """Each move costs 1, so a table of zeros is hopeful and draws the agent to untried moves."""
    moves = WORLDS[world].moves
    return Task([START], GOAL, lambda cell: [Action(move, to, -1.0) for move, to in moves(cell)])


def _is_certified(moves: int, value: float, discount: float) -> bool:
    """Whether the start's value, which never falls below the truth, rules out a shorter route."""
    return value < -math.fsum(discount**move for move in range(moves - 1)) - 1e-9
