"""What every plot shares: making a figure, drawing a map, and saving."""

from pathlib import Path
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.maps.grid import UNKNOWN, GridMap

matplotlib.rcParams['text.parse_math'] = False  # a `$` in a user's name stays a `$`


def new_figure(width: float, height: float) -> Figure:
    """A figure of that size in inches, which needs no display."""
    return Figure(figsize=(width, height), dpi=110, layout='constrained')


def draw_layer(axes: Axes, grid: GridMap, values: NDArray[Any], **style: Any) -> AxesImage:
    """Draw one value per cell of ``grid`` in the map frame."""
    height, width = np.array(grid.cells.shape) * grid.resolution
    placed = Affine2D().rotate(grid.origin.yaw).translate(*grid.origin[:2]) + axes.transData
    return axes.imshow(
        values, origin='lower', extent=(0, width, 0, height), transform=placed, **style
    )


def draw_map(axes: Axes, grid: GridMap) -> None:
    """Draw a map, framed on its known cells: free white, unknown grey, occupied dark."""
    shade = np.where(grid.cells == UNKNOWN, 20, grid.cells)
    draw_layer(axes, grid, shade, cmap='Greys', vmin=0, vmax=120)
    known = grid.cells != UNKNOWN
    if not known.any():
        known = ~known
    columns, rows = (np.flatnonzero(known.any(axis))[[0, -1]] + (-2, 2) for axis in (0, 1))
    corners = grid.to_world([(column, row) for column in columns for row in rows])
    low, high = corners.min(axis=0), corners.max(axis=0)
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xlabel='x, m', ylabel='y, m')


def save(figure: Figure, path: Path) -> None:
    """Write the figure, making its folder if need be."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        figure.savefig(path, format=path.suffix[1:] or 'png')
    except (OSError, ValueError) as error:
        raise InputError(f'cannot write {path}: {error}') from None
