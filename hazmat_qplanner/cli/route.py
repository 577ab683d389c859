"""`hazmat-qplanner route`: the best route on a lane graph."""

import argparse
import math
from pathlib import Path

from hazmat_qplanner.cli.command import Report, add_common, given_settings
from hazmat_qplanner.errors import InputError
from hazmat_qplanner.files import shipped
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.lanes.files import load_graph
from hazmat_qplanner.lanes.graph import LaneGraph
from hazmat_qplanner.lanes.learner import LaneConfig, learn_route

EXAMPLES = ('six_rooms.csv', 'eight_nodes.csv', 'plant_lanes.geojson')
MAX_MATRIX_NODES = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'graph',
        metavar='GRAPH',
        help=f'Nav2 GeoJSON, CSV with from,to[,cost], or an example: {", ".join(EXAMPLES)}',
    )
    parser.add_argument('--from', dest='start', metavar='ID', required=True, help='the first node')
    parser.add_argument('--to', dest='goal', metavar='ID', required=True, help='the last node')
    parser.add_argument('--undirected', action='store_true', help='open every edge both ways')
    parser.add_argument('--matrices', action='store_true', help='print the reward and Q matrices')
    add_common(parser, [LaneConfig], ['planner_node'], 'the graph, route and training score')


def run(args: argparse.Namespace) -> Report:
    config = LaneConfig.pick(given_settings(args))
    is_example = args.graph in EXAMPLES and not Path(args.graph).exists()
    graph = load_graph(shipped(f'graphs/{args.graph}') if is_example else args.graph)
    if args.undirected:
        graph = graph.undirected()
    if args.matrices and len(graph.names) > MAX_MATRIX_NODES:
        raise InputError(f'--matrices prints at most {MAX_MATRIX_NODES:,} nodes')

    route = learn_route(graph, graph.node(args.start), graph.node(args.goal), config)
    nodes = [graph.names[node] for node in route.nodes]
    with_turns = route.cost + config.turn_cost * (route.turns or 0)
    data = {
        'nodes': nodes,
        'cost': route.cost,
        'turns': route.turns,
        'cost_with_turns': with_turns,
        'episodes': len(route.learner.steps),
    }
    text = f'{" -> ".join(map(str, nodes))}\ncost {route.cost:g}'
    if route.turns is not None:
        text += f', turns {route.turns}, cost with turns {with_turns:g}'
    text += f', episodes {data["episodes"]}'

    if args.matrices:
        data['matrix_nodes'] = graph.names
        for name, matrix in zip(('reward', 'Q'), route.matrices(len(graph.names)), strict=True):
            rows = [[x if math.isfinite(x) else None for x in row] for row in matrix.tolist()]
            data[f'{name.lower()}_matrix'] = rows
            text += f'\n\n{name}, from row to column\n{_matrix_text(graph, matrix)}'
    if args.plot:
        from hazmat_qplanner.cli.lane_figures import plot_route

        plot_route(graph, route, args.plot)
    return Report(data, text)


def _matrix_text(graph: LaneGraph, matrix: Floats) -> str:
    names = [str(name) for name in graph.names]
    rows = [['', *names]]
    for name, row in zip(names, matrix.tolist(), strict=True):
        rows.append([name, *('.' if math.isnan(value) else f'{value:.4g}' for value in row)])
    width = max(len(cell) for row in rows for cell in row)
    return '\n'.join(' '.join(cell.rjust(width) for cell in row) for row in rows)
