"""`hazmat-qplanner experiment epsilon`: the measured table beside the published one."""

import argparse
from typing import Any

from tqdm import tqdm

from hazmat_qplanner.cli.command import Report, add_common, given_settings
from hazmat_qplanner.errors import InputError
from hazmat_qplanner.experiments.worlds import WORLDS
from hazmat_qplanner.learning.textbook import TextbookConfig
from hazmat_qplanner.planning.config import TurnCost

MAX_SEEDS = 1000
COLUMNS = {
    'turns': 'turns',
    'length': 'length',
    'episodes_to_converge': 'episodes',
    'longest_episode': 'longest episode',
    'total_steps': 'total steps',
    'optimal_runs': 'optimal runs',
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--seeds', type=int, default=10, metavar='N', help='runs per world [10]')
    add_common(parser, [TextbookConfig, TurnCost], ['planner_node'], 'routes and learning curves')


def run(args: argparse.Namespace) -> Report:
    from hazmat_qplanner.experiments.epsilon import METHODS, run_all, summarise

    if not 1 <= args.seeds <= MAX_SEEDS:
        raise InputError(f'--seeds must be from 1 to {MAX_SEEDS}, not {args.seeds}')
    settings = given_settings(args)
    TurnCost.pick(settings)  # refuse a bad value before the work starts
    first = TextbookConfig.pick(settings).seed
    results = run_all(settings, range(first, first + args.seeds))
    total = len(METHODS) * len(WORLDS) * args.seeds
    runs = list(tqdm(results, total=total, unit='run', leave=False))
    rows = summarise(runs)
    if args.plot:
        from hazmat_qplanner.cli.epsilon_figures import plot_runs

        plot_runs(runs, args.plot)
    return Report({'rows': rows, 'fixed_epsilon_is': 'the chance to exploit'}, _table(rows))


def _table(rows: list[dict[str, Any]]) -> str:
    lines = [['method', *COLUMNS.values()]]
    for row in rows:
        published = row['published'] or {}
        cells = [f'{row[key]:.1f}' if key == 'turns' else f'{row[key]:.0f}' for key in COLUMNS]
        notes = [f' ({published[key]})' if key in published else '' for key in COLUMNS]
        lines.append([row['method'], *map(str.__add__, cells, notes)])
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    table = '\n'.join('  '.join(map(str.ljust, line, widths)).rstrip() for line in lines)
    return (
        f'{table}\n\nMeans of {rows[0]["runs"]} runs; published figures in brackets. '
        f'The fewest possible turns average {rows[0]["optimal_turns"]:g}.\n'
        'A fixed epsilon is read as the chance to exploit: 0.9 moves at random one time in ten.'
    )
