"""`hazmat-qplanner plan`: one route on a map."""

import argparse
from collections.abc import Iterator
from contextlib import contextmanager

from hazmat_qplanner.cli.command import Report, add_common, given_settings
from hazmat_qplanner.learning.grid import Progress, Training
from hazmat_qplanner.maps.files import load_map
from hazmat_qplanner.planning.config import PlannerConfig
from hazmat_qplanner.planning.planner import Planner


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """The options of `plan`."""
    add_map_arguments(parser, 'the route over the cost to go, and the training curves')
    for end in ('start', 'goal'):
        add_pose_option(parser, end, required=True)


def run(args: argparse.Namespace) -> Report:
    """Plan, and draw if asked."""
    planner = make_planner(args)
    with progress_bar(planner) as progress:
        route = planner.plan(args.start, args.goal, progress=progress)
    if args.plot:
        from hazmat_qplanner.cli.route_figures import draw_plan

        draw_plan(args.plot, planner, args.goal, route.training, route)
    lines = [f'{route.length:.2f} m, {route.turns} turns; {describe(route.training)}']
    if route.goal_offset:
        lines.append(f'the goal was moved {route.goal_offset:.2f} m to where the robot fits')
    lines += [f'{x:9.3f} {y:9.3f}' for x, y in route.waypoints]
    data = {
        'waypoints': route.waypoints.tolist(),
        'length': route.length,
        'turns': route.turns,
        'goal_yaw': route.goal_yaw,
        'goal_offset': route.goal_offset,
        'table': route.table,
        'epsilons': route.training.epsilons,
        **counts(route.training),
    }
    return Report(data, '\n'.join(lines))


def add_map_arguments(parser: argparse.ArgumentParser, plot: str) -> None:
    """The arguments from which `make_planner` makes a planner."""
    parser.add_argument('map', metavar='MAP', help="the map's YAML file")
    parser.add_argument('--keepout', metavar='MASK', help="a keep-out mask's YAML file")
    add_common(parser, [PlannerConfig], ['planner_node'], plot)


def add_pose_option(parser: argparse._ActionsContainer, name: str, required: bool) -> None:
    """An option that takes X Y [YAW]."""
    parser.add_argument(
        f'--{name}', nargs='+', required=required, metavar=('X Y', 'YAW'), help='m, m and rad'
    )


def make_planner(args: argparse.Namespace, **defaults: str) -> Planner:
    """The planner for a command's map, mask and settings."""
    config = PlannerConfig.pick(defaults | given_settings(args))
    return Planner(load_map(args.map), config, load_map(args.keepout) if args.keepout else None)


@contextmanager
def progress_bar(planner: Planner, tables: int = 1) -> Iterator[Progress]:
    """A bar of the cells whose cost to go is known, which shows once training takes a while."""
    from tqdm import tqdm

    total = tables * int(planner.floor.free.sum())
    with tqdm(
        total=total, desc='training', unit='cell', unit_scale=True, delay=1, leave=False
    ) as bar:
        yield bar.update


def counts(training: Training) -> dict[str, int]:
    """A training's counts, as JSON keys."""
    names = ('episodes', 'episode_updates', 'replay_updates')
    return {name: getattr(training, name) for name in names}


def describe(training: Training) -> str:
    """A training in a few words."""
    if not training.episodes:
        return 'table loaded'
    return (
        f'table trained: {training.episodes:,} episodes made {training.episode_updates:,} updates, '
        f'replay made {training.replay_updates:,}'
    )
