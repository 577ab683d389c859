"""``hazmat-qplanner reach``: bring the model of the arm to targets that are seen through noise."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hazmat_qplanner.arm.automata import Solver
from hazmat_qplanner.arm.config import ModelConfig
from hazmat_qplanner.arm.reaching import Reacher, point_text
from hazmat_qplanner.arm.trials import Noise, run_trial, start_pose
from hazmat_qplanner.arm.urdf import load_chain
from hazmat_qplanner.cli.command import Report, add_common, given_settings
from hazmat_qplanner.errors import InputError
from hazmat_qplanner.files import number, read_rows
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.robot import BaseFrame

MAX_TARGETS = 100_000
MAX_DISTANCE = 20.0  # m; a larger coordinate is in another unit


@dataclass(frozen=True)
class ReachConfig(BaseFrame, ModelConfig):
    """The arm, and the frame of the targets."""


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The targets, the noise and the common options."""
    parser.add_argument(
        '--targets', metavar='FILE', required=True, help='CSV with the header x,y,z, in metres'
    )
    parser.add_argument(
        '--noise', metavar='SIGMA', default='0', help='standard deviation on each axis, m [0]'
    )
    plot = "the first target's distance and action probabilities over time"
    add_common(parser, [ReachConfig], ['arm_node'], plot)


def read_targets(path: str) -> Floats:
    """The targets (n, 3) of a CSV file."""
    rows = read_rows(path, ('x', 'y', 'z'))
    if not 0 < len(rows) <= MAX_TARGETS:
        raise InputError(f'{path}: {len(rows)} targets; from 1 to {MAX_TARGETS} can be tried')
    targets = []
    for line, row in rows:
        targets.append([number(row[axis], f'{path}: line {line}: {axis}') for axis in 'xyz'])
        if max(map(abs, targets[-1])) > MAX_DISTANCE:
            raise InputError(f'{path}: line {line} is over {MAX_DISTANCE:g} m away; give metres')
    return np.array(targets)


def run(args: argparse.Namespace) -> Report:
    """Try each target from the stow pose."""
    config = ReachConfig.pick(given_settings(args))
    noise = Noise(number(args.noise, '--noise'))
    targets = read_targets(args.targets)
    solver = Solver(load_chain(config.urdf, config.base_frame, config.tip_link), config)
    chain, start = solver.chain, start_pose(solver.chain, config)
    random = np.random.default_rng(config.seed)
    trials: list[dict[str, Any]] = []
    for target in targets:
        plotted = args.plot and not trials
        solver.team.history = [] if plotted else None
        reacher = Reacher(solver, config, start)
        failure = run_trial(reacher, noise.around(target, random))
        trials.append(
            {
                'target': target.tolist(),
                'reached': failure is None,
                'joints': reacher.solution.joints.tolist(),
                'observations': reacher.observations,
                'steps': reacher.solution.steps,
                'failure': failure and failure.code,
                'reason': failure and str(failure),
            }
        )
        if plotted:
            _plot(solver, target, args.plot)
    joints = np.array([trial['joints'] for trial in trials])
    errors = np.linalg.norm(chain.tip(joints) - targets, axis=1)
    measures = zip(errors, solver.tilt(joints), config.clearance(chain, joints), strict=True)
    for trial, (error, tilt, gap) in zip(trials, measures, strict=True):
        trial.update(error=float(error), tilt=float(tilt), clear=bool(gap >= 0))
    reached = sum(trial['reached'] for trial in trials)
    text = '\n'.join([*map(_line, trials), f'reached {reached} of {len(trials)}'])
    return Report({'joint_names': chain.names, 'trials': trials}, text, reached == len(trials))


def _line(trial: dict[str, Any]) -> str:
    outcome = trial['reason'] or (
        f'{trial["error"] * 1e3:.1f} mm off after {trial["observations"]} observations, joints '
        + ' '.join(f'{position:.3f}' for position in trial['joints'])
        + ('' if trial['clear'] else '; too near the floor or the body for a pick')
    )
    return f'{point_text(trial["target"])}  {outcome}'


def _plot(solver: Solver, target: Floats, path: Path) -> None:
    from hazmat_qplanner.cli.arm_figures import draw_learning

    draw_learning(solver, target, path)
