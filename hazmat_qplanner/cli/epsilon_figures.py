"""The picture of `hazmat-qplanner experiment epsilon`: routes above, learning curves below."""

from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from hazmat_qplanner.cli.figures import new_figure, save
from hazmat_qplanner.experiments.epsilon import DYNAMIC, METHODS, TURN_AWARE, Run
from hazmat_qplanner.experiments.worlds import GOAL, START, WORLDS

COLOURS = dict(zip(METHODS, ['lightblue', 'tab:blue', 'navy', 'orange', 'tab:red'], strict=True))
ROUTES_SHOWN = (METHODS[1], DYNAMIC, TURN_AWARE)
EARLY_EPISODES = 100


def plot_runs(runs: Sequence[Run], path: Path) -> None:
    """Write the picture to ``path``."""
    figure = new_figure(11, 6.5)
    above, below = figure.subfigures(2, 1, squeeze=False, height_ratios=(3, 4))[:, 0]
    for world, axes in enumerate(above.subplots(1, len(WORLDS))):
        _draw_routes(axes, world, runs)
    whole, early = below.subplots(1, 2, sharey=True)
    for method, colour in COLOURS.items():
        lengths = zip_longest(*(run.steps for run in runs if run.method == method))
        steps = np.array(list(lengths), float)  # episode by run; NaN once a run has converged
        whole.plot(np.nanmean(steps, axis=1), color=colour, lw=1, label=method)
        if method in ROUTES_SHOWN:
            low, median, high = np.nanpercentile(steps[:EARLY_EPISODES], (10, 50, 90), axis=1)
            early.fill_between(range(len(median)), low, high, color=colour, alpha=0.25, lw=0)
            early.plot(median, color=colour)
    whole.set(title='Mean of the runs still learning', xlabel='episode', ylabel='steps')
    whole.set_yscale('log')
    whole.yaxis.set_major_formatter('{x:,.0f}')
    early.set(title='Early search: median and middle 80% of runs', xlabel='episode')
    whole.legend()
    save(figure, path)


def _draw_routes(axes: Axes, world: int, runs: Sequence[Run]) -> None:
    """The routes of the first seed."""
    axes.imshow(WORLDS[world].blocked, origin='lower', cmap='Greys', vmax=1.6)
    turns = []
    for method in ROUTES_SHOWN:
        run = next(run for run in runs if (run.method, run.world) == (method, world))
        axes.plot(*run.route.T, color=COLOURS[method], lw=2 if method == TURN_AWARE else 1.2)
        turns.append(str(run.turns))
    axes.plot(*START, 'go', *GOAL, 'k*')
    axes.set(title=f'World {world + 1}: {", ".join(turns)} turns', xticks=[], yticks=[])
