"""A map as the robot meets it: where it fits, and what each cell costs to cross."""

import copy
import hashlib
import math
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hazmat_qplanner.compiled import load_kernel
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.learning.moves import FLAT, terrain_of
from hazmat_qplanner.maps.grid import OCCUPIED, GridMap
from hazmat_qplanner.maps.masks import resample
from hazmat_qplanner.planning.config import PlannerConfig

_distance = load_kernel('maps.distance_kernel')
_sight = load_kernel('planning.sight_kernel')

Point = tuple[float, float]

CLEARANCE_REACH = 0.5  # m beyond the margin over which the clearance cost fades
DISCOURAGEMENT = 4.0  # extra cost per metre of a cell of value 100, were it not blocked
_ROUNDING = 1e-9  # cells


class Floor:
    """Arrays over the map plus a blocked border of one cell.

    Points are (column, row) in those arrays, and lengths are in cells.
    """

    def __init__(self, grid: GridMap, config: PlannerConfig, keepout: GridMap | None) -> None:
        self.grid, self.config = grid, config
        self.radius = max(config.keep_away / grid.resolution, 0.5) - _ROUNDING
        self._reach = CLEARANCE_REACH / grid.resolution
        self._horizon = min(max(math.ceil(self.radius + self._reach) + 2, 48), *grid.cells.shape)
        blocked = grid.cells >= config.occupied_threshold
        if not config.allow_unknown:
            blocked |= grid.cells < 0
        values = grid.cells
        if keepout is not None:
            mask = resample(keepout, grid)
            blocked |= mask >= OCCUPIED
            values = np.maximum(values, mask)
        discouraged = (values > 0) & ~blocked
        self._values = np.pad(values * discouraged, 1) if discouraged.any() else None
        self.blocked = np.pad(blocked, 1, constant_values=True)
        self.height, self.width = self.blocked.shape
        self.distance, self.free, self.terrain = self._survey(np.s_[:, :])
        self.sight = self._new_sight()

    def with_blocked(self, blocked: NDArray[np.bool_]) -> 'Floor':
        """The floor with other blocked cells, surveyed again only around those that differ."""
        differs = blocked != self.blocked
        rows, columns = (np.flatnonzero(differs.any(axis)) for axis in (1, 0))
        if not len(rows):
            return self
        floor = copy.copy(self)
        floor.__dict__.pop('_regions', None)
        floor.__dict__.pop('digest', None)
        floor.blocked = blocked
        # They change the cells within the horizon, whose survey looks as far again.
        changed, seen = (
            tuple(slice(max(i.min() - margin, 0), i.max() + margin + 1) for i in (rows, columns))
            for margin in (self._horizon + 1, 2 * self._horizon + 2)
        )
        inner = tuple(
            slice(c.start - s.start, c.stop - s.start) for c, s in zip(changed, seen, strict=True)
        )
        windows: tuple[Any, ...] = floor._survey(seen)
        for name, window in zip(('distance', 'free', 'terrain'), windows, strict=True):
            setattr(floor, name, getattr(self, name).copy())
            getattr(floor, name)[changed] = window[inner]
        floor.sight = floor._new_sight()
        return floor

    def locate(self, x: float, y: float) -> Point:
        """A map-frame position as a point of the floor."""
        column, row = self.grid.locate(x, y)
        return column + 1, row + 1

    def locate_all(self, positions: Floats) -> list[Point]:
        """`locate` for each of (n, 2) positions."""
        return [self.locate(x, y) for x, y in positions.tolist()]

    def contains(self, point: Point) -> bool:
        """Whether a point is on the map."""
        return 0.5 <= point[0] < self.width - 1.5 and 0.5 <= point[1] < self.height - 1.5

    def centre(self, cell: int) -> Point:
        """The centre of a cell, given by its index in the flattened arrays."""
        return cell % self.width, cell // self.width

    def to_world(self, points: list[Point]) -> list[Point]:
        """Points of the floor in the map frame."""
        (left, bottom, yaw), size = self.grid.origin, self.grid.resolution
        cos, sin = size * math.cos(yaw), size * math.sin(yaw)
        return [
            (left + cos * (x - 0.5) - sin * (y - 0.5), bottom + sin * (x - 0.5) + cos * (y - 0.5))
            for x, y in points
        ]

    def fits(self, start: Point, end: Point) -> bool:
        """Whether the robot fits all along a straight line between two map-frame positions."""
        return bool(self.sight.clear(self.locate(*start), self.locate(*end), self.radius))

    def room_at(self, points: Floats, outside: float) -> Floats:
        """Metres from the cells under map-frame points (n, 2) to the nearest blocked one."""
        highest = np.array(self.distance.shape[::-1]) - 1
        columns, rows = np.clip(self.grid.to_grid(points) + 1.5, 0, highest).astype(np.intp).T
        inside = (rows > 0) & (rows < highest[1]) & (columns > 0) & (columns < highest[0])
        return np.where(inside, self.distance[rows, columns] * self.grid.resolution, outside)

    def region(self, cell: int) -> NDArray[np.bool_]:
        """The cells that moves connect with a free cell."""
        return self._regions == self._regions.flat[cell]

    @cached_property
    def digest(self) -> str:
        """Identifies the map's content and all that the learner reads."""
        digest = hashlib.sha256(self.grid.cells.data)
        digest.update(self.terrain.astype('<u2', copy=False).data)
        return digest.hexdigest()

    @cached_property
    def _regions(self) -> NDArray[np.int32]:
        from scipy.ndimage import label

        return label(self.free)[0]

    def _survey(
        self, window: tuple[slice, ...]
    ) -> tuple[NDArray[np.float32], NDArray[np.bool_], NDArray[np.uint16]]:
        """Distance to the nearest blocked cell up to the horizon, free cells, and terrain."""
        blocked = np.ascontiguousarray(self.blocked[window]).view(np.uint8)
        squared = _distance.squared_distances(blocked, self._horizon)
        free = squared >= min(math.ceil(self.radius**2), 2**31 - 1)
        distance = np.sqrt(squared, dtype=np.float32)
        del squared
        extra = np.float32(1 + self.radius / self._reach) - distance / np.float32(self._reach)
        np.clip(extra, 0, 1, out=extra)
        extra *= extra
        extra *= np.float32(FLAT * self.config.clearance_weight)
        if self._values is not None:
            extra += np.ceil(self._values[window] * np.float32(FLAT * DISCOURAGEMENT / OCCUPIED))
        weights = np.rint(extra, out=extra).astype(np.uint8) + np.uint8(FLAT)
        return distance, free, terrain_of(free, weights, self.config.headings)

    def _new_sight(self) -> Any:
        # Further than this from every blocked cell, all weights are flat.
        flat_from = self.radius + self._reach if self.config.clearance_weight else -math.inf
        return _sight.Sight(
            self.distance,
            self.terrain,
            self.radius,
            flat_from if self._values is None else math.inf,
            self.config.turn_cost / self.grid.resolution,
        )
