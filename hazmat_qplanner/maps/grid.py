"""An occupancy grid and its place in the map frame."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.files import number, numbers
from hazmat_qplanner.geometry import Floats, Pose

UNKNOWN, FREE, OCCUPIED = -1, 0, 100
MAX_CELLS = 64_000_000
MAX_SIDE = 30_000
_ORIGIN = Pose()


def check_size(width: int, height: int, what: str) -> None:
    """Refuse an empty grid or one past the limits, before any memory is spent on it."""
    if min(width, height) < 1:
        raise InputError(f'{what} is empty: {width} x {height} cells')
    if width * height > MAX_CELLS or max(width, height) > MAX_SIDE:
        raise InputError(
            f'{what} has {width} x {height} cells; '
            f'the limit is {MAX_CELLS:,} cells and {MAX_SIDE:,} a side'
        )


@dataclass(frozen=True, eq=False)
class GridMap:
    """``cells[row, column]`` as in nav_msgs/OccupancyGrid: -1 unknown, 0 free, 100 occupied.

    ``origin`` is the outer corner of cell (0, 0), about which its yaw rotates the grid. In grid
    coordinates (column, row), whole numbers are the centres of cells.
    """

    cells: NDArray[np.int8]
    resolution: float
    origin: Pose = _ORIGIN

    def __post_init__(self) -> None:
        cells = np.ascontiguousarray(self.cells, dtype=np.int8)
        if cells.ndim != 2:
            raise InputError(f'a map has two dimensions, not {cells.ndim}')
        check_size(cells.shape[1], cells.shape[0], 'the map')
        resolution = number(self.resolution, 'resolution')
        if not 1e-4 <= resolution <= 1e3:
            raise InputError(f'resolution must be from 0.0001 to 1000 m, not {resolution:g}')
        object.__setattr__(self, 'cells', cells)
        object.__setattr__(self, 'resolution', resolution)
        object.__setattr__(self, 'origin', Pose(*numbers(self.origin, 'origin', (2, 3))))

    def same_as(self, other: 'GridMap | None') -> bool:
        """Whether content and geometry are equal."""
        return (
            other is not None
            and (self.resolution, self.origin) == (other.resolution, other.origin)
            and np.array_equal(self.cells, other.cells)
        )

    def to_grid(self, points: ArrayLike) -> Floats:
        """Map-frame points (..., 2) in grid coordinates."""
        local = np.asarray(points) - self.origin[:2]
        return Pose(yaw=-self.origin.yaw).apply(local) / self.resolution - 0.5

    def to_world(self, points: ArrayLike) -> Floats:
        """Grid coordinates (..., 2) in the map frame."""
        return self.origin.apply((np.asarray(points) + 0.5) * self.resolution)

    def locate(self, x: float, y: float) -> tuple[float, float]:
        """`to_grid` for one point, at a tenth of its cost."""
        left, bottom, yaw = self.origin
        cos, sin, x, y = math.cos(yaw), math.sin(yaw), x - left, y - bottom
        scale = self.resolution
        return (cos * x + sin * y) / scale - 0.5, (cos * y - sin * x) / scale - 0.5

    def sample(self, points: ArrayLike, outside: int) -> NDArray[np.int8]:
        """The values under map-frame points (..., 2), and ``outside`` beyond the edge."""
        index, inside = self._index(points)
        safe = np.where(inside[..., None], index, 0).astype(np.intp)
        return np.where(inside, self.cells[safe[..., 1], safe[..., 0]], outside).astype(np.int8)

    def cells_under(self, points: ArrayLike) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows and the columns under those map-frame points (n, 2) that are on the grid."""
        index, inside = self._index(points)
        columns, rows = index[inside].astype(np.intp).T
        return rows, columns

    def grown(self, points: Floats, border: float) -> 'GridMap':
        """The map with unknown cells to ``border`` metres beyond itself and the points (n, 2)."""
        size = np.array(self.cells.shape[::-1])
        extent = np.vstack([self.to_grid(points), (0, 0), size - 1])
        before = np.ceil(border / self.resolution - extent.min(axis=0))
        after = np.ceil(border / self.resolution + extent.max(axis=0) - size + 1)
        width, height = map(int, before + size + after)
        check_size(width, height, 'the map with the unknown space around it')
        padding = np.column_stack([before, after])[::-1].astype(int)
        x, y = -before * self.resolution
        cells = np.pad(self.cells, padding, constant_values=UNKNOWN)
        return GridMap(cells, self.resolution, self.origin.compose(Pose(x, y)))

    def _index(self, points: ArrayLike) -> tuple[Floats, NDArray[np.bool_]]:
        index = np.floor(self.to_grid(points) + 0.5)
        return index, np.asarray(((index >= 0) & (index < self.cells.shape[::-1])).all(axis=-1))
