"""``hazmat-qplanner demo``: one whole errand in the built-in simulator, drawn and animated."""

import argparse
import sys
from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from hazmat_qplanner.cli.command import Report, add_common, given_settings
from hazmat_qplanner.cli.demo_animation import draw_animation
from hazmat_qplanner.cli.demo_picture import draw_picture
from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.simulation.fast_errand import CONFIGS, FastRobot
from hazmat_qplanner.simulation.trace import Trace
from hazmat_qplanner.simulation.world import World

_NODES = ('planner_node', 'follower_node', 'arm_node', 'simulator_node')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    """Add the command's options."""
    parser.add_argument(
        '--out', metavar='DIR', type=Path, default='out', help='folder for demo.png and demo.gif'
    )
    parser.add_argument('--no-ros', action='store_true', help='use the fast simulation, not nodes')
    parser.add_argument('--unknown', action='store_true', help='give the robot no map')
    add_common(parser, CONFIGS, _NODES, plot='the picture here instead of in the folder')


def run(args: argparse.Namespace) -> Report:
    """Run the errand, then the same without shaping to compare the slosh, and draw both."""
    settings = given_settings(args)
    settings = {name: settings[name] for name in args.setting_names if name in settings}
    if args.unknown:
        settings |= {'publish_map': False, 'allow_unknown': True}
    unshaped = FastRobot({**settings, 'shaping': False})  # made first, to check the settings
    source, target = _choose_stations(unshaped.world)
    picture, animation = args.plot or args.out / 'demo.png', args.out / 'demo.gif'
    args.out.mkdir(parents=True, exist_ok=True)

    with_ros = not args.no_ros and find_spec('rclpy') is not None
    how = (
        'through the five ROS 2 nodes over DDS'
        if with_ros
        else 'in the fast simulation, without ROS'
    )
    print(f'Carrying a container from {source} to {target} {how}...', file=sys.stderr)
    trace = _run_errand(f'{source} {target}', settings, with_ros)
    sloshing = unshaped.run(f'{source} {target}')
    comparison = sloshing.figures(target)
    title = f'From {source} to {target}{" with no map" if args.unknown else ""}: {trace.state}'
    draw_picture(trace, sloshing, title, picture)
    draw_animation(trace, animation)

    data = {
        **trace.figures(target),
        'unshaped_peak_slosh': comparison['peak_slosh'],
        'unshaped_slosh_left': comparison['slosh_left'],
        'ros': with_ros,
        'picture': str(picture),
        'animation': str(animation),
    }
    return Report(data, _summary(data, how), done=data['delivered'] and not data['collisions'])


def _choose_stations(world: World) -> tuple[str, str]:
    """Where the goods are, and the first other station."""
    if len(world.stations) < 2 or not (world.goods and world.goods.station):
        raise SettingError('the demo needs two stations on its map: set stations to their file')
    source = world.goods.station.name
    return source, next(name for name in world.stations if name != source)


def _run_errand(text: str, settings: Mapping[str, Any], with_ros: bool) -> Trace:
    if not with_ros:
        return FastRobot(settings).run(text)
    from hazmat_qplanner.ros.demo_errand import run_errand

    return run_errand(text, settings)


def _summary(data: Mapping[str, Any], how: str) -> str:
    def millimetres(name: str) -> str:
        return 'none' if data[name] is None else f'{1e3 * data[name]:.3f} mm'

    outcome = 'Delivered' if data['delivered'] else 'Not delivered'
    rows = {
        'errand': f'{data["duration"]:.0f} simulated seconds, {data["collisions"]} collisions',
        'turns': f'{data["turns"]} on the route first planned for the goods',
        'replans': data['replans'],
        'pick error': millimetres('pick_error'),
        'place error': millimetres('place_error'),
        'peak slosh': f'{millimetres("peak_slosh")}; unshaped {millimetres("unshaped_peak_slosh")}',
        'slosh left': f'{millimetres("slosh_left")}; unshaped {millimetres("unshaped_slosh_left")}',
        'picture': data['picture'],
        'animation': data['animation'],
    }
    lines = [f'  {name:<13}{text}' for name, text in rows.items()]
    return '\n'.join([f'{outcome} {how}: {data["reason"]}', *lines])
