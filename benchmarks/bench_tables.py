"""Whole tables, look-ups, `replay=0` and large maps, through the library and the command line.

Times are medians of wall time. The heading graph has a node for each free cell and move, and one
for turning in each cell, and SciPy's Dijkstra is timed without building it. "Ten times the cells"
compares the 4 M-cell map with a corner of it that has a tenth of its cells: making the planner and
training a whole table. Peak memory is that of a process that does just this.
"""

import subprocess
import sys
import time
import tracemalloc
from statistics import median

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra

from benchmarks.bench_routes import cpu_time, ends, tcod_timer
from benchmarks.common import map_file, print_table, reference_queries, wall_time
from hazmat_qplanner import GridMap, Planner, PlannerConfig, load_map
from hazmat_qplanner.experiments.worlds import GOAL, START, WORLDS
from hazmat_qplanner.learning.grid import State
from hazmat_qplanner.learning.moves import CELL_COST, DIAGONAL, MOVES, STRAIGHT


def heading_graph(planner):
    """Reversed edges. Layer 8 is the robot turning, and node layer * cells + cell."""
    floor = planner.floor
    free = np.flatnonzero(floor.free)
    node, terrain, count = np.cumsum(floor.free) - 1, floor.terrain.ravel().astype(int), len(free)
    turn = round(planner.config.turn_cost / floor.grid.resolution * CELL_COST)
    edges = []
    for move, (x, y) in enumerate(MOVES):
        source = free[terrain[free] >> 8 + move & 1 == 1]
        target = source + x + y * floor.width
        cost = (terrain[target] & 255) * (DIAGONAL if x and y else STRAIGHT)
        for layer in (move, 8):
            edges.append((cost, move * count + node[target], layer * count + node[source]))
        cells = np.arange(count)
        edges.append((np.full(count, turn), 8 * count + cells, move * count + cells))
    cost, *pairs = (np.concatenate(part) for part in zip(*edges, strict=True))
    return csr_array((cost.astype(float), [pair.astype(np.int32) for pair in pairs])), node, count


def whole_tables(queries):
    grid = load_map(map_file('nav2_warehouse'))
    planner, time_tcod = Planner(grid), tcod_timer(grid)
    goals = [ends(query)[1] for query in queries]
    ours = median(wall_time(planner.train, goal) for goal in goals[:5])
    graph, node, count = heading_graph(planner)
    cell = planner.floor.sight.anchor(*planner.floor.locate(*goals[0]))
    begun = time.perf_counter()
    exact = dijkstra(graph, indices=node[cell] + count * np.arange(9), min_only=True)[8 * count :]
    theirs = time.perf_counter() - begun
    learned = planner.cost_to_go(goals[0])[planner.floor.free[1:-1, 1:-1]]
    assert np.allclose(learned, exact * grid.resolution / CELL_COST), 'the table is not exact'

    runs = []
    for query in queries:
        planner.train(ends(query)[1])
        runs.append((time_tcod(*ends(query)), cpu_time(planner.plan, *ends(query))[0]))
    tcod, lookup = np.median(runs, axis=0)
    serial = wall_time(lambda planner: [planner.train(goal) for goal in goals], Planner(grid))
    parallel = wall_time(Planner(grid).train_all, goals)
    return [
        ['a whole table, warehouse', ours * 1e3, "SciPy's Dijkstra", theirs * 1e3, ours / theirs],
        ['a trained goal, any start', lookup * 1e3, "tcod's A*", tcod * 1e3, lookup / tcod],
        ['20 tables on all cores', parallel * 1e3, 'one by one', serial * 1e3, parallel / serial],
    ]


def model_free(queries):
    grids = {name: load_map(map_file(name)) for name in ('tb3_world', 'nav2_depot')}
    cases = {name: [(grid, *ends(q)) for q in queries[name]] for name, grid in grids.items()}
    pair = np.add(START, 0.5), np.add(GOAL, 0.5)
    cases['the 50 x 60 worlds'] = [(GridMap(100 * world.blocked, 1.0), *pair) for world in WORLDS]
    rows = []
    for name, runs in cases.items():
        times, optimal = [], 0
        for grid, *pair in runs:
            alone, replayed = Planner(grid, PlannerConfig(replay=0)), Planner(grid)
            times.append(wall_time(alone.plan, *pair))
            states = [State(alone.floor.sight.anchor(*alone.floor.locate(*end))) for end in pair]
            costs = [p._learner.learn_walk(*states, None)[0].cost for p in (alone, replayed)]
            optimal += costs[0] == costs[1]
        rows.append([name, f'{optimal} of {len(times)}', median(times) * 1e3, max(times) * 1e3])
    return rows


def large_map(query):
    path, goal = map_file('nav2_bench_100m'), ends(query)[1]
    grid = load_map(path)
    side = round(grid.cells.shape[0] / 10**0.5)
    corner = GridMap(grid.cells[:side, :side], grid.resolution)
    target = Planner(corner).floor.to_world([np.argwhere(Planner(corner).floor.free)[0][::-1]])[0]

    def prepare(part):
        Planner(part).train(target)

    times, peaks = [], []
    for part in (corner, grid):
        times.append(median(wall_time(prepare, part) for _ in range(7)))
        tracemalloc.start()
        prepare(part)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    code = (
        f'import hazmat_qplanner as h; h.Planner(h.load_map({str(path)!r})).train({goal}); '
        'print(open("/proc/self/status").read().split("VmHWM:")[1].split()[0])'
    )
    peak = int(subprocess.check_output([sys.executable, '-c', code])) * 1024 / 1e6
    ready = median(wall_time(lambda: Planner(load_map(path))) for _ in range(5))
    return [
        ['from a 4 M-cell map file to ready, ms', ready * 1e3],
        ['peak memory with a whole table on it, MB', peak],
        ['ten times the cells: time', times[1] / times[0]],
        ['ten times the cells: memory', peaks[1] / peaks[0]],
    ]


def commands(query):
    (x0, y0), (x1, y1) = ends(query)
    plan = ['plan', map_file('nav2_warehouse'), '--start', x0, y0, '--goal', x1, y1]

    def run(arguments):
        command = [sys.executable, '-m', 'hazmat_qplanner', *map(str, arguments)]
        subprocess.run(command, check=True, capture_output=True)

    return [
        [f'{name}, ms', median(wall_time(run, arguments) for _ in range(7)) * 1e3]
        for name, arguments in (('`--help`', ['--help']), ('`plan` on the warehouse', plan))
    ]


def main():
    queries = reference_queries()
    header = ['measure', 'ms', 'peer', 'peer, ms', 'ratio']
    print_table('Whole tables', header, whole_tables(queries['nav2_warehouse']))
    print_table('replay=0', ['map', 'optimal', 'median, ms', 'worst, ms'], model_free(queries))
    rows = large_map(queries['nav2_bench_100m'][0]) + commands(queries['nav2_warehouse'][0])
    print_table('Large maps and the command line', ['measure', 'value'], rows)


if __name__ == '__main__':
    main()
