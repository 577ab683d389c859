"""`hazmat-qplanner train`: whole tables for a goal or for stations, stored for later."""

import argparse

from hazmat_qplanner.cli.command import Report
from hazmat_qplanner.cli.plan import (
    add_map_arguments,
    add_pose_option,
    counts,
    describe,
    make_planner,
    progress_bar,
)
from hazmat_qplanner.errors import HazmatError, InputError, SettingError
from hazmat_qplanner.planning.tables import MEGABYTE, default_folder


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The options of `train`."""
    add_map_arguments(parser, "the first goal's cost to go, and its training curves")
    goals = parser.add_mutually_exclusive_group(required=True)
    add_pose_option(goals, 'goal', required=False)
    goals.add_argument('--stations', metavar='FILE', help="train for each station's approach pose")


def run(args: argparse.Namespace) -> Report:
    """Train into ``table_dir``, which by default is where planner_node looks."""
    planner = make_planner(args, table_dir=default_folder())
    config, goals = planner.config, {'goal': args.goal}
    if not config.table_dir:
        raise SettingError('train needs a table_dir to store its tables in')
    if args.stations:
        from hazmat_qplanner.delivery.stations import load_stations

        goals = {name: station.approach for name, station in load_stations(args.stations).items()}
        for name, goal in goals.items():
            try:
                planner.check_goal(goal)
            except HazmatError as error:
                raise InputError(f'{args.stations}: station {name!r}: {error}') from None
    needed = len(goals) * (4 * planner.floor.free.size + 1000) / MEGABYTE
    if len(goals) > 1 and needed > config.table_disk:
        raise SettingError(f'these tables need {needed:.0f} MB: raise table_disk')
    with progress_bar(planner, len(goals)) as progress:
        tables = dict(zip(goals, planner.train_all(list(goals.values()), progress), strict=True))
    if not all(table.path for table in tables.values()):
        raise InputError(f'cannot store the tables in {config.table_dir}')
    if args.plot:
        from hazmat_qplanner.cli.route_figures import draw_plan

        first = next(iter(goals))
        draw_plan(args.plot, planner, goals[first], tables[first].training)
    data = {
        'tables': [str(table.path) for table in tables.values()],
        'training': [counts(table.training) for table in tables.values()],
    }
    lines = [f'{name}: {describe(t.training)}\n  {t.path}' for name, t in tables.items()]
    return Report(data, '\n'.join(lines))
