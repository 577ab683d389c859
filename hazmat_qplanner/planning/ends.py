"""The two ends of a route, where the robot does not fit at the very point that was asked for."""

import heapq
import math

import numpy as np
from numpy.typing import NDArray

from hazmat_qplanner.errors import GoalBlockedError, StartBlockedError
from hazmat_qplanner.learning.moves import MOVES
from hazmat_qplanner.planning.floor import Floor, Point

LONGEST_ESCAPE = 3.0  # m
GENTLE_ESCAPE = 0.5  # m that the robot may stay in the margin to save a corner
_ROUNDING = 1e-6  # cells


def move_goal(floor: Floor, goal: Point, tolerance: float) -> int:
    """The nearest free cell within ``tolerance`` metres."""
    _, cell = _nearest(floor.free, goal, tolerance / floor.grid.resolution)
    if cell < 0:
        raise GoalBlockedError(
            f'the goal {_describe(floor, goal)}, and the robot fits nowhere within '
            f'goal_tolerance ({tolerance:g} m) of it'
        )
    return cell


def escape(floor: Floor, start: Point, targets: NDArray[np.bool_]) -> list[Point]:
    """A short way from a start in the margin to the centre of one of the free cells ``targets``.

    Clearance never drops below the start's, and only rises until the robot's body is clear.
    """
    own = _cell_under(start)
    if floor.blocked[own[1], own[0]]:
        raise StartBlockedError(f'the start {_describe(floor, start)}')
    clearance = _clearance(floor, start)
    enough = max(clearance, floor.config.robot_radius / floor.grid.resolution)
    beside = [(own[0] + x, own[1] + y) for x, y in ((0, 0), *MOVES)]
    first = [cell for cell in beside if floor.sight.clear(start, cell, clearance)] or [own]
    queue = [(math.dist(start, cell), cell, start) for cell in first]
    heapq.heapify(queue)
    came_from: dict[Point, Point] = {}
    while queue:
        length, cell, previous = heapq.heappop(queue)
        x, y = cell
        if cell in came_from or length * floor.grid.resolution > LONGEST_ESCAPE:
            continue
        came_from[cell] = previous
        if targets[y, x]:
            way: list[Point] = [cell]
            while way[-1] != start:
                way.append(came_from[way[-1]])
            return _taut(floor, way[::-1])
        if floor.free[y, x]:
            continue
        least = min(float(floor.distance[y, x]), enough) - _ROUNDING
        for dx, dy in MOVES:
            if floor.sight.clear(cell, (x + dx, y + dy), least):
                heapq.heappush(queue, (length + math.hypot(dx, dy), (x + dx, y + dy), cell))
    raise StartBlockedError(
        f'the start {_describe(floor, start)}, and every way out leads closer to one'
    )


def join(floor: Floor, way_out: list[Point], route: list[Point]) -> list[Point]:
    """An escape and the route from its end, without the corner between them if that is safe."""
    start, ahead = way_out[-2], route[1]
    share = GENTLE_ESCAPE / floor.grid.resolution / max(math.dist(start, ahead), _ROUNDING)
    clear_from = tuple(a + min(share, 1) * (b - a) for a, b in zip(start, ahead, strict=True))
    direct = (
        floor.config.straighten
        and floor.sight.clear(start, clear_from, _clearance(floor, start))
        and floor.sight.clear(clear_from, ahead, floor.radius)
    )
    return way_out[:-1] + route[direct:]


def _taut(floor: Floor, way: list[Point]) -> list[Point]:
    """The way with only those corners that keep its clearance from dropping."""
    corners = [0]
    while corners[-1] < len(way) - 1:
        here = corners[-1]
        clearance = _clearance(floor, way[here])
        ahead = range(len(way) - 1, here, -1)
        visible = (index for index in ahead if floor.sight.clear(way[here], way[index], clearance))
        corners.append(next(visible, here + 1))
    return [way[index] for index in corners]


def _cell_under(point: Point) -> tuple[int, int]:
    return int(point[0] + 0.5), int(point[1] + 0.5)


def _clearance(floor: Floor, point: Point) -> float:
    """Just under the distance to the nearest blocked centre, and at most the robot's need."""
    return min(_nearest(floor.blocked, point, floor.radius)[0], floor.radius) - _ROUNDING


def _nearest(cells: NDArray[np.bool_], point: Point, reach: float) -> tuple[float, int]:
    """The distance to the nearest of ``cells`` and its index, or (inf, -1) if none is in reach."""
    left, bottom = (max(math.floor(value - reach), 0) for value in point)
    right, top = (math.ceil(value + reach) + 1 for value in point)
    rows, columns = np.nonzero(cells[bottom:top, left:right])
    gaps = np.hypot(columns + left - point[0], rows + bottom - point[1])
    if not len(gaps) or gaps.min() > reach + _ROUNDING:
        return math.inf, -1
    best = gaps.argmin()
    return float(gaps[best]), int((rows[best] + bottom) * cells.shape[1] + columns[best] + left)


def _describe(floor: Floor, point: Point) -> str:
    """Where a point is, and why the robot does not fit there."""
    ((x, y),) = floor.to_world([point])
    column, row = _cell_under(point)
    value = floor.grid.cells[row - 1, column - 1]
    if not floor.blocked[row, column]:
        gap = _clearance(floor, point) * floor.grid.resolution
        cause = f'{gap:.2f} m from an obstacle, where the robot needs {floor.config.keep_away:g} m'
    elif value < 0 and not floor.config.allow_unknown:
        cause = 'in unknown space, which is blocked unless allow_unknown is set'
    elif value >= floor.config.occupied_threshold:
        cause = 'inside an obstacle'
    else:
        cause = 'inside a keep-out zone or an obstacle that the scan shows'
    return f'({x:.2f}, {y:.2f}) is {cause}'
