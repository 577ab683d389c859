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
_FIRST_HOP = 4  # cells within which an escape may go straight to any centre
_RIPPLE = 0.05  # cells
_ROUNDING = 1e-9  # cells


def move_goal(floor: Floor, goal: Point, tolerance: float) -> int:
    """The nearest free cell within ``tolerance`` metres."""
    _, cell = _nearest(floor.free, goal, tolerance / floor.grid.resolution)
    if cell < 0:
        raise GoalBlockedError(
            f'the goal {_describe(floor, goal)}, and the robot fits nowhere within '
            f'goal_tolerance ({tolerance:g} m) of it'
        )
    return cell


def escape(floor: Floor, start: Point, goal: int) -> list[Point]:
    """A short way from a start in the margin to the centre of a free cell.

    It leads to the goal's side if it can, and its clearance only rises. Failing that, clearance
    may fall again, but not below the start's, nor so far that the robot's body would touch.
    """
    column, row = _cell_under(start)
    if floor.blocked[row, column]:
        raise StartBlockedError(f'the start {_describe(floor, start)}')
    body = max(clearance(floor, start), floor.config.robot_radius / floor.grid.resolution)
    region = floor.region(goal)
    for targets, enough in ((region, floor.radius), (region, body), (floor.free, body)):
        if way := _search(floor, start, targets, enough):
            return _taut(floor, way)
    raise StartBlockedError(
        f'the start {_describe(floor, start)}, and every way out leads closer to one'
    )


def join(floor: Floor, way_out: list[Point], route: list[Point]) -> list[Point]:
    """An escape and the route from its end, without the corner between them if that is safe."""
    start, ahead = way_out[-2], route[1]
    share = GENTLE_ESCAPE / floor.grid.resolution / max(math.dist(start, ahead), _ROUNDING)
    clear_from = _between(start, ahead, min(share, 1))
    direct = (
        floor.config.straighten
        and floor.sight.clear(clear_from, ahead, floor.radius)
        and _rises(floor, start, clear_from)
    )
    return way_out[:-1] + route[direct:]


def clearance(floor: Floor, point: Point) -> float:
    """Just under the distance to the nearest blocked centre, and at most the robot's need."""
    return min(_nearest(floor.blocked, point, floor.radius)[0] - _ROUNDING, floor.radius)


def _search(
    floor: Floor, start: Point, targets: NDArray[np.bool_], enough: float
) -> list[Point] | None:
    """Dijkstra's way to a target, on which clearance only falls where it is above ``enough``."""
    (column, row), steps = _cell_under(start), range(-_FIRST_HOP, _FIRST_HOP + 1)
    hops = [(column + x, row + y) for x in steps for y in steps]
    queue = sorted((math.dist(start, cell), cell, start) for cell in hops)
    came_from: dict[Point, Point] = {}
    while queue:
        length, cell, previous = heapq.heappop(queue)
        x, y = cell
        if cell in came_from or length * floor.grid.resolution > LONGEST_ESCAPE:
            continue
        if previous is start and not _rises(floor, start, cell):
            continue
        came_from[cell] = previous
        if targets[y, x]:
            way: list[Point] = [cell, previous]
            while way[-1] is not start:
                way.append(came_from[way[-1]])
            return way[::-1]
        if not floor.free[y, x]:
            here = math.sqrt(round(float(floor.distance[y, x]) ** 2))  # exact, unlike a float32
            for dx, dy in MOVES:
                if floor.sight.clear(cell, (x + dx, y + dy), min(here - _ROUNDING, enough)):
                    heapq.heappush(queue, (length + math.hypot(dx, dy), (x + dx, y + dy), cell))
    return None


def _taut(floor: Floor, way: list[Point]) -> list[Point]:
    """The way with only those corners that keep its clearance from dropping."""
    corners = [0]
    while corners[-1] < len(way) - 1:
        here = corners[-1]
        ahead = range(len(way) - 1, here + 1, -1)
        corners.append(next((at for at in ahead if _rises(floor, way[here], way[at])), here + 1))
    return [way[index] for index in corners]


def _rises(floor: Floor, start: Point, end: Point) -> bool:
    """Whether clearance along a line stays at least the start's, and never falls by more than
    the ripple that a row of cell centres makes."""
    least = clearance(floor, start)
    if end == _cell_under(start):  # that line can cross no other cell, however near it starts
        return bool(floor.sight.all_clear([start, end], least))
    if not floor.sight.clear(start, end, least):
        return False
    shares = np.linspace(0, 1, math.ceil(math.dist(start, end)) + 1)
    along = [clearance(floor, _between(start, end, share)) for share in shares]
    return bool((np.maximum.accumulate(along) - along).max() <= _RIPPLE)


def _between(start: Point, end: Point, share: float) -> Point:
    return start[0] + share * (end[0] - start[0]), start[1] + share * (end[1] - start[1])


def _cell_under(point: Point) -> tuple[int, int]:
    return int(point[0] + 0.5), int(point[1] + 0.5)


def _nearest(cells: NDArray[np.bool_], point: Point, reach: float) -> tuple[float, int]:
    """The distance to the nearest of ``cells`` and its index, or (inf, -1) if none is in reach."""
    left, bottom = (max(math.floor(value - reach), 0) for value in point)
    right, top = (math.ceil(value + reach) + 1 for value in point)
    rows, columns = np.nonzero(cells[bottom:top, left:right])
    gaps = np.hypot(columns + left - point[0], rows + bottom - point[1])
    if not len(gaps) or gaps.min() > reach + 1e-6:
        return math.inf, -1
    best = gaps.argmin()
    return float(gaps[best]), int((rows[best] + bottom) * cells.shape[1] + columns[best] + left)


def _describe(floor: Floor, point: Point) -> str:
    """Where a point is, and why the robot does not fit there."""
    ((x, y),) = floor.to_world([point])
    column, row = _cell_under(point)
    value = floor.grid.cells[row - 1, column - 1]
    if not floor.blocked[row, column]:
        gap = clearance(floor, point) * floor.grid.resolution
        cause = f'{gap:.2f} m from an obstacle, where the robot needs {floor.config.keep_away:g} m'
    elif value < 0 and not floor.config.allow_unknown:
        cause = 'in unknown space, which is blocked unless allow_unknown is set'
    elif value >= floor.config.occupied_threshold:
        cause = 'inside an obstacle'
    else:
        cause = 'inside a keep-out zone or an obstacle that the scan shows'
    return f'({x:.2f}, {y:.2f}) is {cause}'
