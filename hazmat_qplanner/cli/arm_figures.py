"""The plots of ``reach`` and of ``experiment automata``."""

from pathlib import Path

import numpy as np
from matplotlib.axes import Axes

from hazmat_qplanner.arm.automata import ACTIONS, Solver
from hazmat_qplanner.arm.reaching import point_text
from hazmat_qplanner.cli.figures import new_figure, save
from hazmat_qplanner.experiments.automata import Row
from hazmat_qplanner.geometry import Floats


def _log_scale(axes: Axes) -> None:
    axes.set_yscale('log')
    axes.yaxis.set(major_formatter='{x:g}', minor_formatter='')


def draw_learning(solver: Solver, target: Floats, path: Path) -> None:
    """The tip's distance and each automaton's probabilities, from the team's history."""
    names, history = solver.chain.names, solver.team.history
    joints = np.reshape([step[0] for step in history], (-1, len(names)))
    chances = np.reshape([step[1] for step in history], (-1, len(names), solver.config.actions))
    figure = new_figure(8, 2.8 + 0.9 * len(names))
    top, *rows = figure.subplots(1 + len(names), sharex=True, height_ratios=[3] + [1] * len(names))
    top.margins(x=0)
    top.plot(1e3 * np.linalg.norm(solver.chain.tip(joints) - target, axis=1), color='black')
    top.set(title=f'Reaching {point_text(target)}', ylabel='tip to true target, mm')
    top.grid(alpha=0.3)
    _log_scale(top)
    for index, axes in enumerate(rows):
        bands = axes.stackplot(range(len(history)), chances[:, index].T, linewidth=0)
        axes.set(ylabel=names[index], ylim=(0, 1), xmargin=0)
    rows[-1].set_xlabel('steps on the model')
    figure.legend(bands, ACTIONS, title='probability of', loc='outside lower center', ncols=3)
    save(figure, path)


def draw_variants(rows: list[Row], path: Path) -> None:
    """Success, error and steps against the noise: dashed as published, solid with the estimator."""
    figure = new_figure(11, 4.4)
    success, error, steps = figure.subplots(1, 3)
    for index, row in enumerate(rows):
        style = {'color': f'C{index // 2}', 'linestyle': '-' if row.estimator else '--'}
        for axes, key, scale in (
            (success, 'success', 100),
            (error, 'error', 1e3),
            (steps, 'steps', 1),
        ):
            noise, values = np.array([(level['noise'], level[key]) for level in row.levels]).T
            axes.plot(1e3 * noise, scale * values, marker='.', **style)
        success.lines[-1].set_label(row.method)
    success.set(title='ends within 5 mm, %')
    error.set(title='median error, mm')
    _log_scale(error)
    steps.set(title='median steps', ylim=0)
    for axes in figure.axes:
        axes.set_xlabel('noise on each axis, mm')
        axes.grid(alpha=0.3)
    figure.legend(loc='outside lower center', ncols=3, fontsize='small')
    save(figure, path)
