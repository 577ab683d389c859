"""Small maps for tests, and measures that share no code with the planner."""

import heapq
import math

import numpy as np
import yaml
from PIL import Image
from scipy.ndimage import distance_transform_edt

from hazmat_qplanner import GridMap, Planner, PlannerConfig
from hazmat_qplanner.geometry import Pose

POINT_ROBOT = {'robot_radius': 0, 'safety_margin': 0, 'clearance_weight': 0, 'straighten': False}
MOVES = [(1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)]


def room(*boxes, size=(10, 6), resolution=0.05, origin=(0, 0, 0), value=100):
    """A free floor of that size in metres, with boxes (left, bottom, right, top) on it."""
    cells = np.zeros((round(size[1] / resolution), round(size[0] / resolution)), np.int8)
    for box in boxes:
        left, bottom, right, top = (round(edge / resolution) for edge in box)
        cells[bottom:top, left:right] = value
    return GridMap(cells, resolution, Pose(*origin))


def cluttered(seed, shape=(50, 60), boxes=14, resolution=1.0):
    """Random rectangles and circles."""
    rng = np.random.default_rng(seed)
    rows, columns = np.indices(shape)
    cells = np.zeros(shape, np.int8)
    for index in range(boxes):
        y, x = rng.integers(shape)
        a, b = rng.integers(1, max(min(shape) // 7, 2), 2)
        box = (abs(rows - y) < a) & (abs(columns - x) < b)
        cells[box if index % 2 else np.hypot(rows - y, columns - x) < a] = 100
    return GridMap(cells, resolution)


def save_map(grid, folder, name='map'):
    grey = np.select([grid.cells == 100, grid.cells < 0], [0, 205], 254).astype(np.uint8)
    Image.fromarray(grey[::-1]).save(folder / f'{name}.pgm')
    description = {
        'image': f'{name}.pgm',
        'resolution': grid.resolution,
        'origin': list(grid.origin),
        'negate': 0,
        'occupied_thresh': 0.65,
        'free_thresh': 0.196,
    }
    (folder / f'{name}.yaml').write_text(yaml.safe_dump(description))
    return folder / f'{name}.yaml'


def blocked_centres(grid):
    blocked = np.pad(grid.cells != 0, 1, constant_values=True)
    return grid.to_world(np.argwhere(blocked)[:, ::-1] - 1)


def clearance(grid, line):
    """The exact least distance from a polyline to the centre of a blocked cell."""
    centres, least = blocked_centres(grid), math.inf
    line = np.asarray(line, float)[:, :2]
    for a, b in zip(line, line[1:] if len(line) > 1 else line, strict=False):
        share = np.clip((centres - a) @ (b - a) / max((b - a) @ (b - a), 1e-30), 0, 1)
        least = min(least, np.hypot(*(centres - a - share[:, None] * (b - a)).T).min())
    return least


def free_cells(grid, keep_away=0):
    gaps = distance_transform_edt(np.pad(grid.cells == 0, 1))[1:-1, 1:-1] * grid.resolution
    return (gaps > 0) & (gaps >= keep_away - 1e-9)


def random_points(grid, count, seed, keep_away=0):
    cells = np.argwhere(free_cells(grid, keep_away))[:, ::-1]
    return grid.to_world(np.random.default_rng(seed).choice(cells, count))


def least_cost(free, start, goal, turn, headings=8, first=None, last=None, diagonal=17 / 12):
    """Dijkstra over (cell, heading), in cells. The moves ``first`` and ``last`` are no turn."""

    def is_free(x, y):
        return 0 <= y < free.shape[0] and 0 <= x < free.shape[1] and free[y, x]

    queue, done, best = [(0.0, start, -1 if first is None else first)], set(), math.inf
    while queue and queue[0][0] < best:
        cost, (x, y), heading = heapq.heappop(queue)
        if ((x, y), heading) in done:
            continue
        done.add(((x, y), heading))
        if (x, y) == goal:
            best = min(best, cost + turn * (last not in (None, heading) and start != goal))
        for move in range(0, 8, 8 // headings):
            dx, dy = MOVES[move]
            if is_free(x + dx, y + dy) and is_free(x + dx, y) and is_free(x, y + dy):
                step = (diagonal if move % 2 else 1) + turn * (heading not in (-1, move))
                heapq.heappush(queue, (cost + step, (x + dx, y + dy), move))
    return best


def moving_ai_lengths(path):
    """Our shortest route's length and the published optimum, for each query on a Moving AI map."""
    rows = path.read_text().splitlines()[4:]
    grid = GridMap(np.array([[100 * (c != '.') for c in row] for row in rows]), 1.0)
    planner = Planner(grid, PlannerConfig(turn_cost=0, **POINT_ROBOT))
    for line in path.with_name(f'{path.stem}-random-1.scen').read_text().splitlines()[1:]:
        *ends, optimum = map(float, line.split()[4:])
        yield planner.plan(*(np.reshape(ends, (2, 2)) + 0.5)).length, optimum
