"""The follower beside itself without shaping, and beside pure pursuit at the same limits.

On each reference map, starts and goals are drawn from the free cells, up to 12 m apart and with
random headings, and the planner's default routes of 2 to 20 m are kept. Each is driven in the fast
simulation by a robot with 50 to 100 ms of latency, 0.1 s of lag, up to 3% error on each wheel,
drifting odometry, a map pose up to 2 cm off, 1 cm of lidar noise, and a liquid that rings up to 10%
off the assumed frequency. All controllers meet the same robot on a route. Every cell that is not
free is a wall, for the lidar too.

All is judged by ground truth. A collision is the centre of a blocked cell within robot_radius.
Slosh is a share of 2a / w^2, at max_accel a. The bound on time is the sum of length / v + v / a
over the straight runs, plus the angle turned over max_turn_rate. Each route is driven a second
time, and stopped after 1 to 8 s.

The unshaped follower has neither the shaper nor the longer ramps that go with it, so the ratio of
peak slosh is the gain of both.

Usage: python -m benchmarks.bench_drive [routes per map]
"""

import math
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product
from multiprocessing import Pool

import numpy as np
from scipy.spatial import KDTree

from benchmarks.common import map_file, print_table, reference_dir
from benchmarks.pure_pursuit import PurePursuit
from hazmat_qplanner import HazmatError, Planner, PlannerConfig, load_map
from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.maps.grid import FREE, OCCUPIED, GridMap
from hazmat_qplanner.planning.route import Route
from hazmat_qplanner.simulation.drive import Drive
from hazmat_qplanner.simulation.trial import Outcome, imperfect_drive, time_bound

CONTAINERS = {
    'the default bottle (radius 2 cm)': FollowerConfig(),
    'a pail (radius 12 cm)': FollowerConfig(container_radius=0.12, fill_height=0.2),
}
CONTROLLERS = {
    'follower': Follower,
    'unshaped': lambda config: Follower(replace(config, shaping=False)),
    'pure pursuit': PurePursuit,
}


def random_routes(grid: GridMap, walls: KDTree) -> Iterator[tuple[Pose, Route]]:
    """One start and its route after another."""
    random, config = np.random.default_rng(0), PlannerConfig()
    planner, free = Planner(grid, config), np.argwhere(grid.cells == FREE)[:, ::-1]
    while True:
        ends = grid.to_world(random.choice(free, 2))
        if math.dist(*ends) > 12 or walls.query(ends)[0].min() < config.keep_away:
            continue
        start, goal = (Pose(*end.tolist(), random.uniform(-math.pi, math.pi)) for end in ends)
        try:
            route = planner.plan(start, goal)
        except HazmatError:
            continue
        if 2 <= route.length <= 20:
            yield start, route


def measure(drive: Drive, stopped: Drive, route: Route, walls: KDTree) -> dict:
    """Drive a route to its goal, and once more with a stop on the way."""
    path, config = route.poses(), drive.follower.config
    bound = time_bound(route.waypoints, drive.base.pose.yaw, path[-1, 2], config)
    began = time.process_time()
    drive.follower.follow(path)
    drive.finish(3 * bound)
    cpu = (time.process_time() - began) / drive.base.time
    stopped.follower.follow(path)
    stopped.run(1 + route.length % 1 * 7)
    stopped.follower.stop('benchmark')
    stopped.finish()
    outcome, early = (Outcome.of(d, route.waypoints, path[-1, 2]) for d in (drive, stopped))
    return vars(outcome) | {
        'arrived': outcome.arrived,
        'collided': walls.query(drive.trace().poses[:, :2])[0].min() < config.robot_radius,
        'stop_slosh': early.residual_slosh,
        'time': outcome.duration / bound,
        'cpu': cpu,
    }


def drive_map(name: str, count: int) -> list[dict]:
    """One record for each route, container and controller."""
    grid = load_map(map_file(name))
    world = replace(grid, cells=np.where(grid.cells == FREE, FREE, OCCUPIED))
    blocked = np.argwhere(np.pad(world.cells, 1, constant_values=OCCUPIED))[:, ::-1] - 1
    walls, records = KDTree(grid.to_world(blocked)), []
    for number, (start, route) in enumerate(islice(random_routes(grid, walls), count)):
        seed = [number, *name.encode()]
        for container, controller in product(CONTAINERS, CONTROLLERS):
            make, config = CONTROLLERS[controller], CONTAINERS[container]
            drives = [imperfect_drive(make(config), world, start, seed) for _ in range(2)]
            labels = {'container': container, 'controller': controller}
            records.append(labels | measure(*drives, route, walls))
    return records


def summary(records: list[dict], unshaped: list[dict]) -> dict[str, object]:
    """One column of the table."""
    of = {key: np.array([record[key] for record in records]) for key in records[0]}
    peaks = of['peak_slosh'] / [record['peak_slosh'] for record in unshaped]
    return {
        'arrivals within 5 cm and 0.1 rad, %': 100 * float(of['arrived'].mean()),
        'routes with a collision': int(of['collided'].sum()),
        'routes with a command beyond the limits': int(of['over_limits'].sum()),
        'routes more than 5 cm off the path': int((of['off_path'] > 0.05).sum()),
        'distance from the path, worst, cm': 100 * float(of['off_path'].max()),
        'slosh left at the goal, median, %': 100 * float(np.median(of['residual_slosh'])),
        'slosh left at the goal, worst, %': 100 * float(of['residual_slosh'].max()),
        'slosh left by a stop on the way, median, %': 100 * float(np.median(of['stop_slosh'])),
        'slosh left by a stop on the way, worst, %': 100 * float(of['stop_slosh'].max()),
        'peak slosh over the unshaped, median': float(np.median(peaks)),
        'time over the bound, median': float(np.median(of['time'])),
        'time over the bound, worst': float(of['time'].max()),
        'simulated seconds per CPU second': 1 / float(np.median(of['cpu'])),
    }


def main() -> None:
    count = int(sys.argv[1]) if len(sys.argv) > 1 else 17
    names = sorted(path.name for path in (reference_dir() / 'maps').iterdir() if path.is_dir())
    with Pool() as pool:
        by_map = pool.starmap(drive_map, [(name, count) for name in names], chunksize=1)
    for container in CONTAINERS:
        mine = [r for records in by_map for r in records if r['container'] == container]
        groups = {name: [r for r in mine if r['controller'] == name] for name in CONTROLLERS}
        columns = [summary(group, groups['unshaped']) for group in groups.values()]
        print_table(
            f'Driving {count * len(names)} routes with {container}',
            ['measure', *CONTROLLERS],
            [[row, *(column[row] for column in columns)] for row in columns[0]],
        )


if __name__ == '__main__':
    main()
