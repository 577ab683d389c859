"""The picture of a route over its cost to go, beside the curves of its training."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from hazmat_qplanner.cli.figures import draw_layer, draw_map, new_figure, save
from hazmat_qplanner.learning.grid import Training
from hazmat_qplanner.planning.planner import Planner
from hazmat_qplanner.planning.route import Route


def draw_plan(
    path: Path,
    planner: Planner,
    goal: Sequence[float],
    training: Training,
    route: Route | None = None,
) -> None:
    """Write the picture. A table that was loaded has no curves."""
    figure = new_figure(11, 6)
    axes = figure.subplot_mosaic('mme;mms' if training.episodes else 'm')
    floor = axes['m']
    draw_map(floor, planner.grid)
    costs = np.ma.masked_invalid(planner.cost_to_go(goal))
    layer = draw_layer(floor, planner.grid, costs, cmap='viridis_r', alpha=0.75)
    figure.colorbar(layer, ax=floor, label='cost to go, m', shrink=0.7)
    if route:
        floor.plot(*route.waypoints.T, 'o-', color='crimson', markersize=4, linewidth=2)
        floor.set_title(f'{route.length:.1f} m, {route.turns} turns')
    floor.plot(float(goal[0]), float(goal[1]), '*', color='white', markeredgecolor='k', ms=15)
    if training.episodes:
        _draw_curves(axes['e'], axes['s'], training)
    save(figure, path)


def _draw_curves(epsilon: Axes, steps: Axes, training: Training) -> None:
    episodes = np.arange(1, training.episodes + 1)
    marker = '.' if training.episodes < 100 else ''
    epsilon.plot(episodes, training.epsilons, marker=marker)
    epsilon.set(ylabel='epsilon', ylim=(-0.02, 1), xscale='log')
    epsilon.set_title(
        f'{training.episode_updates:,} updates by episodes\n{training.replay_updates:,} by replay',
        fontsize='medium',
    )
    steps.plot(episodes, training.episode_lengths, marker=marker, linewidth=0.8)
    steps.set(xlabel='episode', ylabel='steps in the episode', xscale='log', ylim=(0, None))
    for axes in (epsilon, steps):
        axes.xaxis.set(major_formatter='{x:,.0f}', minor_formatter='')
