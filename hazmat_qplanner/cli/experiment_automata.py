"""``hazmat-qplanner experiment automata``: six variants, as published and with our estimator."""

import argparse
from dataclasses import asdict

from tqdm import tqdm

from hazmat_qplanner.arm.automata import SCHEMES
from hazmat_qplanner.arm.config import ModelConfig
from hazmat_qplanner.arm.trials import Noise
from hazmat_qplanner.arm.urdf import BASE, load_chain
from hazmat_qplanner.cli.command import Report, add_common, given_settings
from hazmat_qplanner.errors import InputError
from hazmat_qplanner.experiments.automata import Row, compare
from hazmat_qplanner.files import number

MAX_TRIALS = 10_000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The size of the experiment, and the common options."""
    parser.add_argument('--trials', type=int, default=100, help='targets at each noise level [100]')
    parser.add_argument(
        '--noise',
        metavar='SIGMA',
        nargs='+',
        default=[0, 0.002, 0.005, 0.01, 0.02],
        help='noise levels on each axis, m [0 0.002 0.005 0.01 0.02]',
    )
    add_common(parser, [ModelConfig], ['arm_node'], 'success, error and steps against the noise')


def run(args: argparse.Namespace) -> Report:
    """Run every variant on the same targets."""
    config = ModelConfig.pick(given_settings(args))
    if not 0 < args.trials <= MAX_TRIALS:
        raise InputError(f'--trials must be from 1 to {MAX_TRIALS}, not {args.trials}')
    sigmas = sorted({Noise(number(sigma, '--noise')).sigma for sigma in args.noise})
    chain = load_chain(config.urdf, BASE, config.tip_link)
    coming = compare(chain, config, args.trials, sigmas)
    rows = list(tqdm(coming, total=4 * len(SCHEMES), unit='variant', leave=False, disable=None))
    if args.plot:
        from hazmat_qplanner.cli.arm_figures import draw_variants

        draw_variants(rows, args.plot)
    header = f'{"noise on each axis":<40}' + ''.join(f'{sigma * 1e3:>16g} mm' for sigma in sigmas)
    legend = f'Of {args.trials} targets: share within 5 mm, median error in mm, median steps.'
    text = '\n'.join([header, *map(_line, rows), legend])
    return Report({'rows': [asdict(row) for row in rows]}, text)


def _line(row: Row) -> str:
    return f'{row.method:<40}' + ''.join(
        f'{level["success"]:>7.0%}{level["error"] * 1e3:>6.1f}{level["steps"]:>6.0f}'
        for level in row.levels
    )
