"""Routes on lane graphs beside networkx's Dijkstra, and the epsilon experiment.

Graphs: every ordered pair of nodes of Nav2's two route graphs, and 20 pairs on each of five
random directed graphs per size, with four lanes a node and costs spread over six decades. A query
learns its table from nothing; times are CPU time with the graph already loaded. "Equal" means
within 1e-9 of Dijkstra's cost over the same lanes, or that both find no route.

On maps: 200 routes between random free cells of the two graphs' own maps, as planner_node plans
them with `route_graph`, after the map's set-up. Pairs that have no grid route are left out.

Experiment: `hazmat-qplanner experiment epsilon` as a user runs it, timed by the wall clock.
"""

import math
import random
import statistics
import subprocess
import sys
import time
from itertools import product

import networkx as nx
import numpy as np

from benchmarks.common import map_file, print_table, reference_dir
from hazmat_qplanner import Planner, load_map
from hazmat_qplanner.errors import NoRouteError
from hazmat_qplanner.lanes.files import load_graph
from hazmat_qplanner.lanes.graph import Lane, LaneGraph
from hazmat_qplanner.lanes.learner import LaneConfig, learn_route
from hazmat_qplanner.lanes.router import LaneRouter


def random_graph(size, rng):
    lanes = [
        Lane(*rng.choices(range(size), k=2), 10 ** rng.uniform(-3, 3)) for _ in range(4 * size)
    ]
    return LaneGraph(list(range(size)), lanes)


def timed(function, *arguments):
    began = time.process_time()
    try:
        result = function(*arguments)
    except (NoRouteError, nx.NetworkXNoPath):
        result = None
    return result, 1000 * (time.process_time() - began)


def compare(graph, pairs, config):
    """For each pair: whether the costs are equal, our time and Dijkstra's."""
    network = nx.empty_graph(len(graph.names), nx.MultiDiGraph)
    network.add_weighted_edges_from(graph.lanes)
    for pair in pairs:
        route, ours = timed(learn_route, graph, *pair, config)
        best, theirs = timed(nx.dijkstra_path_length, network, *pair)
        if route is None or best is None:
            yield route is best, ours, theirs
        else:
            yield math.isclose(route.cost, best, rel_tol=1e-9), ours, theirs


def row(name, results):
    equal, ours, theirs = zip(*results, strict=True)
    medians = statistics.median(ours), statistics.median(theirs)
    return [name, len(equal), sum(equal), medians[0], max(ours), medians[1]]


def experiment():
    began = time.monotonic()
    command = [sys.executable, '-m', 'hazmat_qplanner', 'experiment', 'epsilon']
    table = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    print(f'\n### The epsilon experiment\n\n```\n{table}```\n\n{time.monotonic() - began:.1f} s.')


def graphs():
    rows = []
    for name, turn_cost in product(['depot', 'warehouse'], [0, 1]):
        graph = load_graph(reference_dir() / f'graphs/{name}_graph.geojson')
        pairs = product(range(len(graph.names)), repeat=2)
        results = compare(graph, pairs, LaneConfig(turn_cost=turn_cost))
        rows.append(row(f'{name}, turn_cost={turn_cost}', results))
    rng = random.Random(0)
    for size in (10, 100, 1000):
        results = []
        for _ in range(5):
            pairs = [rng.sample(range(size), 2) for _ in range(20)]
            results += compare(random_graph(size, rng), pairs, LaneConfig())
        rows.append(row(f'random, {size:,} nodes', results))
    header = ['graph', 'queries', 'equal to Dijkstra', 'median ms', 'worst ms', 'Dijkstra ms']
    print_table('Lane graphs', header, rows)


def on_maps():
    rows = []
    for name in ('depot', 'warehouse'):
        planner = Planner(load_map(map_file(f'nav2_{name}')))
        router = LaneRouter(reference_dir() / f'graphs/{name}_graph.geojson')
        cells = np.argwhere(planner.floor.free[1:-1, 1:-1])[:, ::-1]
        pairs = planner.grid.to_world(np.random.default_rng(0).choice(cells, (200, 2)))
        pairs = [pair for pair in pairs if timed(planner.plan, *pair)[0]]
        routes, times = zip(*(timed(router.plan, planner, *pair) for pair in pairs), strict=True)
        rows.append(
            [name, len(pairs), sum(map(bool, routes)), statistics.median(times), max(times)]
        )
    print_table('Lanes on maps', ['map', 'queries', 'routed', 'median ms', 'worst ms'], rows)


if __name__ == '__main__':
    experiment()
    graphs()
    on_maps()
