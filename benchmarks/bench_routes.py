"""Route quality against Nav2's Theta*, and planning time against tcod's A*.

The queries and Theta*'s routes are those of nav2_routes.csv: 20 on each of 12 real maps. Turns are
the corners left by Douglas-Peucker at one cell, clearance is the least distance to the centre of a
blocked cell, and both ratios and that of length are pooled over all queries. A time is the CPU time
of one `Planner.plan` for a goal that it has not seen, right after tcod's for the same query. A
map's ratio is that of the medians, and the whole is their geometric mean.
"""

import math
import time
from statistics import geometric_mean, median

import numpy as np
import tcod.path
from floors import moving_ai_lengths
from scipy.spatial import KDTree

from benchmarks.common import map_file, print_table, reference_dir, reference_queries
from hazmat_qplanner import Planner, PlannerConfig, load_map

MATCHED = PlannerConfig(robot_radius=0.22, safety_margin=0, clearance_weight=0)
SETTINGS = {'matched': (MATCHED, 'theta'), 'default': (PlannerConfig(), 'theta_inflated')}


def ends(query):
    return (query['start_x'], query['start_y']), (query['goal_x'], query['goal_y'])


def cpu_time(function, *arguments):
    """(seconds, result) of one call."""
    begun = time.process_time()
    result = function(*arguments)
    return time.process_time() - begun, result


def tcod_timer(grid):
    """A function that times tcod's A* on the map, blocked within 0.22 m of every obstacle."""
    free = Planner(grid, MATCHED).floor.free[1:-1, 1:-1]
    astar = tcod.path.AStar(np.ascontiguousarray(free, np.int8), diagonal=math.sqrt(2))

    def timed(start, goal):
        cells = np.rint(grid.to_grid([start, goal]))[:, ::-1].astype(int).ravel().tolist()
        return cpu_time(astar.get_path, *cells)[0]

    return timed


def corners(points, tolerance):
    """The interior vertices that Douglas-Peucker keeps."""
    if len(points) < 3:
        return 0
    chord, offsets = points[-1] - points[0], points - points[0]
    share = np.clip(offsets @ chord / (chord @ chord), 0, 1)
    gaps = np.hypot(*(offsets - share[:, None] * chord).T)
    far = gaps.argmax()
    if gaps[far] <= tolerance:
        return 0
    return 1 + corners(points[: far + 1], tolerance) + corners(points[far:], tolerance)


def clearance(points, blocked, cell):
    along = np.r_[0, np.cumsum(np.hypot(*np.diff(points, axis=0).T))]
    marks = np.union1d(along, np.arange(0, along[-1], cell / 4))
    samples = np.column_stack([np.interp(marks, along, axis) for axis in points.T])
    return blocked.query(samples)[0].min()


def blocked_centres(grid):
    blocked = np.pad(grid.cells != 0, 1, constant_values=True)
    inner = np.roll(blocked, 1, 0) & np.roll(blocked, -1, 0)
    inner &= np.roll(blocked, 1, 1) & np.roll(blocked, -1, 1)
    return KDTree(grid.to_world(np.argwhere(blocked & ~inner)[:, ::-1] - 1))


def main():
    sums = {name: np.zeros((2, 3)) for name in SETTINGS}
    too_close = dict.fromkeys(SETTINGS, 0)
    rows = []
    for map_name, queries in reference_queries().items():
        grid = load_map(map_file(map_name))
        blocked, time_tcod = blocked_centres(grid), tcod_timer(grid)
        row = [map_name]
        for name, (config, peer) in SETTINGS.items():
            planner = Planner(grid, config)
            runs = [(time_tcod(*ends(q)), *cpu_time(planner.plan, *ends(q))) for q in queries]
            theirs, ours, routes = zip(*runs, strict=True)
            row += [median(ours) * 1e3, median(ours) / median(theirs)]
            for query, route in zip(queries, routes, strict=True):
                gap = clearance(route.waypoints, blocked, grid.resolution)
                too_close[name] += gap < config.keep_away - 1e-9
                if f'{peer}_turns' in query:
                    sums[name][0] += corners(route.waypoints, grid.resolution), route.length, gap
                    sums[name][1] += [
                        query[f'{peer}_{m}'] for m in ('turns', 'length', 'clearance')
                    ]
        rows.append(row)
    print_table(
        'Routes, as a ratio to Theta*',
        ['settings', 'turns', 'length', 'clearance', 'routes too close'],
        [[name, *(sums[name][0] / sums[name][1]), too_close[name]] for name in SETTINGS],
    )
    means = [geometric_mean(row[column] for row in rows) for column in range(1, 5)]
    print_table(
        'A new goal',
        ['map', 'matched, ms', 'ratio to tcod', 'default, ms', 'ratio to tcod'],
        [*rows, ['geometric mean', *means]],
    )
    rows = []
    for path in sorted(reference_dir().glob('movingai/*.map')):
        excess = [100 * (ours / best - 1) for ours, best in moving_ai_lengths(path) if best]
        rows.append([path.stem, len(excess), f'{max(excess):.3f}'])
    print_table('Moving AI', ['map', 'queries', 'most over the optimum, %'], rows)


if __name__ == '__main__':
    main()
