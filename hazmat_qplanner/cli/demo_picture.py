"""The demo's picture: the routes on the map, the speed, the slosh and the arm's approach."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import Rectangle

from hazmat_qplanner.cli.figures import draw_map, new_figure, save
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.simulation.plant import Solid
from hazmat_qplanner.simulation.trace import Trace
from hazmat_qplanner.simulation.world import World

PLANNED, EMPTY, LOADED, DANGER, STATION = '#1f77b4', '#777777', '#e8820c', '#c62828', '#1b8a4c'


def draw_picture(trace: Trace, unshaped: Trace, title: str, path: Path) -> None:
    """Draw an errand. ``unshaped`` is the same one without slosh shaping."""
    figure = new_figure(12, 6.0)
    panels = figure.subplot_mosaic('ms\nml\nma', width_ratios=(1.7, 1))
    _draw_routes(panels['m'], trace)
    _draw_speed(panels['s'], trace)
    _draw_slosh(panels['l'], trace, unshaped)
    _draw_approach(panels['a'], trace)
    panels['m'].set_title(title)
    key = panels['m'].get_legend_handles_labels()
    figure.legend(*key, loc='outside lower left', ncols=5, frameon=False)
    save(figure, path)


def draw_plant(axes: Axes, world: World) -> None:
    """Draw the stations and the map, which is faint if the robot is not given it."""
    draw_map(axes, world.map)
    axes.images[-1].set_alpha(1.0 if world.config.publish_map else 0.15)
    for station in world.stations.values():
        axes.plot(*station.place[:2], 'D', color=STATION, markersize=5)
        x, y, _ = station.approach.compose(Pose(y=0.4))
        axes.text(x, y, station.name, color=STATION, ha='center', va='center')


def outline(solid: Solid) -> Rectangle:
    """An obstacle that is not on the map."""
    corner = np.subtract(solid.pose[:2], np.divide(solid.size, 2))
    return Rectangle(tuple(corner), *solid.size, color=DANGER)


def _draw_routes(axes: Axes, trace: Trace) -> None:
    draw_plant(axes, trace.world)
    for index, solid in enumerate(trace.world.obstacles):
        axes.add_patch(outline(solid)).set_label('_' if index else 'not on the map')
    if len(returns := trace.returns()):
        axes.plot(*returns.T, 'k.', markersize=1.5, label='seen by the lidar')
    poses, holding = trace.column('pose'), trace.column('holding')
    for shown, colour, label in ((~holding, EMPTY, 'driven empty'), (holding, LOADED, 'carrying')):
        x, y, _ = np.where(shown[:, None], poses, np.nan).T
        axes.plot(x, y, color=colour, linewidth=4, alpha=0.7, label=label)
    for index, route in enumerate(trace.routes):
        axes.plot(*route.T[:2], '--', color=PLANNED, linewidth=1, label='_' if index else 'planned')
    axes.plot(*poses[0, :2], 'o', color=EMPTY)


def _draw_speed(axes: Axes, trace: Trace) -> None:
    times = trace.column('time') - trace.moments[0].time
    axes.plot(times, trace.column('speed'), color=PLANNED)
    if len(loaded := times[trace.column('holding')]):
        axes.axvspan(loaded[0], loaded[-1], color=LOADED, alpha=0.15, linewidth=0)
    axes.set(title='Speed, shaded while carrying', xlabel='time, s', ylabel='m/s')


def _draw_slosh(axes: Axes, trace: Trace, unshaped: Trace) -> None:
    for run, colour, label in ((unshaped, DANGER, 'unshaped'), (trace, PLANNED, 'shaped')):
        holding = run.column('holding')
        times = run.column('time')[holding]
        axes.plot(
            times - times[:1],
            1e3 * run.column('slosh')[holding],
            color=colour,
            linewidth=1,
            label=label,
        )
    axes.set(title='Slosh amplitude', xlabel='time since the grip, s', ylabel='mm')
    axes.legend(loc='upper right', ncols=2, frameon=False)
    axes.margins(y=0.4)
    axes.set_ylim(bottom=0)


def _draw_approach(axes: Axes, trace: Trace) -> None:
    axes.set(title="The arm's approach", xlabel='time in the pick, s', ylabel='mm from the goods')
    times = trace.column('time', 'picking')
    if len(times):
        offsets = trace.column('tip', 'picking') - trace.column('goods', 'picking')
        gaps = 1e3 * np.linalg.norm(offsets, axis=1)
        free = ~trace.column('holding', 'picking')
        times, errors = times - times[0], 1e3 * trace.column('detection_error', 'picking')
        axes.plot(times[free], errors[free], '.', color=EMPTY, markersize=3, label='detections')
        axes.semilogy(times[free], gaps[free], color=PLANNED, label='gripper')
        axes.yaxis.set(major_formatter='{x:g}', minor_formatter='')
        axes.legend(loc='center left', bbox_to_anchor=(0, 0.7), frameon=False, labelspacing=0)
