"""Driving to a goal with no map, beside the route on the known map.

The first queries of nav2_routes.csv on each map are driven in the fast simulation, by the imperfect
robot of the driving benchmark. The planner has `allow_unknown` and the scan, and no map. Every cell
that is not free is a wall. A collision is the centre of a blocked cell within robot_radius. Turns
are the corners that Douglas-Peucker leaves at 0.1 m, of the true track and of the known route. Then
each map's first goal is walled off by a ring, and the drive must end in "no route".

Usage: python -m benchmarks.bench_unknown [queries per map]
"""

import math
import sys
from multiprocessing import Pool

import numpy as np

from benchmarks.bench_routes import blocked_centres, corners, ends
from benchmarks.common import map_file, print_table, reference_queries
from hazmat_qplanner import GridMap, Planner, load_map
from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.planning.config import NavigatorConfig
from hazmat_qplanner.planning.navigator import Navigator
from hazmat_qplanner.simulation.exploration import explore
from hazmat_qplanner.simulation.trial import imperfect_drive

TIME_LIMIT = 7200.0  # simulated seconds


def drive_unknown(name, index, query, walled_off):
    """(error, collided, metres driven, turns, the known route's metres and turns)."""
    grid = load_map(map_file(name))
    start, goal = ends(query)
    known = Planner(grid).plan(start, goal)
    solid = np.pad(grid.cells[1:-1, 1:-1] != 0, 1, constant_values=True)
    if walled_off:
        angles = np.linspace(0, math.tau, 1000)
        solid[grid.cells_under(goal + 0.6 * np.column_stack([np.cos(angles), np.sin(angles)]))] = 1
    world = GridMap(solid * 100, grid.resolution, grid.origin)
    config = NavigatorConfig(allow_unknown=True)
    drive = imperfect_drive(Follower(FollowerConfig()), world, Pose(*start), index)
    result = explore(drive, Navigator(config), goal, TIME_LIMIT)
    track = result.poses[:, :2]
    code = (
        result.error.code if result.error else '' if math.dist(track[-1], goal) < 0.05 else 'miss'
    )
    if code and not walled_off:
        print(f'{name}, query {index}: {result.error or code}', file=sys.stderr)
    collided = blocked_centres(world).query(track)[0].min() < config.robot_radius
    driven = np.hypot(*np.diff(track, axis=0).T).sum()
    return code, collided, driven, corners(track, 0.1), known.length, corners(known.waypoints, 0.1)


def main():
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 9
    rows, totals, refusals = [], np.zeros(7), []
    with Pool() as pool:
        for name, queries in reference_queries().items():
            jobs = [(name, index, query, False) for index, query in enumerate(queries[:count])]
            *runs, walled = pool.starmap(drive_unknown, [*jobs, (name, 0, queries[0], True)], 1)
            sums = np.array([(1, not code, *rest) for code, *rest in runs]).sum(axis=0)
            totals += sums
            refusals.append(walled[0] == 'no_route' and not walled[1])
            rows.append([name, *np.rint(sums).astype(int), walled[0]])
    rows.append(['all', *np.rint(totals).astype(int), f'{sum(refusals)} of {len(refusals)}'])
    header = ['map', 'queries', 'arrived', 'collided', 'metres', 'turns']
    print_table('Unknown floors', [*header, 'metres, known', 'turns, known', 'walled off'], rows)


if __name__ == '__main__':
    main()
