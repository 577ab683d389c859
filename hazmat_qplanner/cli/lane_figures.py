"""The picture of `hazmat-qplanner route`: the graph with its route, and the training score."""

from pathlib import Path

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from hazmat_qplanner.cli.figures import new_figure, save
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.lanes.graph import LaneGraph
from hazmat_qplanner.lanes.learner import LaneRoute

MAX_LABELS = 120
MAX_SPRING_NODES = 400
MAX_DRAWN_LANES = 20_000


def plot_route(graph: LaneGraph, route: LaneRoute, path: Path) -> None:
    """Write the picture to ``path``."""
    figure = new_figure(11, 5.5)
    left, right = figure.subplots(1, 2, width_ratios=(2, 1))
    _draw_graph(left, graph, route)
    right.plot(route.scores())
    right.set(title='Training score', xlabel='episode', ylabel='Q-values at their final value, %')
    save(figure, path)


def _draw_graph(axes: Axes, graph: LaneGraph, route: LaneRoute) -> None:
    places = np.array(graph.positions) if graph.positions else _layout(graph)
    pairs = {(lane.start, lane.end) for lane in graph.lanes}
    drawn = list(pairs)[:MAX_DRAWN_LANES]
    axes.add_collection(LineCollection([places[[*pair]] for pair in drawn], colors='0.7', lw=1))
    axes.plot(*places[route.nodes].T, color='tab:red', lw=3)
    axes.plot(*places.T, '.', ms=3, color='0.4')
    if len(places) <= MAX_LABELS:
        for start, end in pairs:
            if (end, start) not in pairs:
                tail, head = (places[start] + t * (places[end] - places[start]) for t in (0.5, 0.6))
                arrow = {'arrowstyle': '-|>', 'color': '0.4', 'shrinkA': 0, 'shrinkB': 0}
                axes.annotate('', head, tail, arrowprops=arrow)
    first, last = route.nodes[0], route.nodes[-1]
    for node in range(len(places)) if len(places) <= MAX_LABELS else (first, last):
        colour = {first: 'lightgreen', last: 'gold'}.get(node, 'white')
        box = {'boxstyle': 'round,pad=0.2', 'facecolor': colour, 'edgecolor': '0.6'}
        size = 10 if len(places) < 30 else 6
        x, y = places[node]
        axes.text(x, y, str(graph.names[node]), ha='center', va='center', size=size, bbox=box)
    axes.set_title(f'{graph.names[first]} to {graph.names[last]}: cost {route.cost:g}')
    axes.set_aspect('equal', adjustable='datalim')
    if graph.positions:
        axes.set(xlabel='x, m', ylabel='y, m')
    else:
        axes.set_axis_off()


def _layout(graph: LaneGraph) -> Floats:
    """Places for nodes that have none: by springs, or on a circle when that would be slow."""
    network = nx.empty_graph(len(graph.names))
    if len(network) <= MAX_SPRING_NODES:
        network.add_edges_from(lane[:2] for lane in graph.lanes)
        places = nx.spring_layout(network, seed=0)
    else:
        places = nx.circular_layout(network)
    return np.array([places[node] for node in network])
