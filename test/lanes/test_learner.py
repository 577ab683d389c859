import math
import random
from itertools import pairwise

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazmat_qplanner.errors import InputError, NoRouteError, SettingError
from hazmat_qplanner.lanes.files import load_graph
from hazmat_qplanner.lanes.graph import Lane, LaneGraph
from hazmat_qplanner.lanes.learner import STRAIGHT_ON, LaneConfig, learn_route


def graph_of(size, lanes):
    return LaneGraph(list(range(size)), [Lane(*lane) for lane in lanes])


def drawn(positions, pairs):
    lanes = [Lane(a, b, math.dist(positions[a], positions[b])) for a, b in pairs]
    return LaneGraph(list(range(len(positions))), lanes, positions)


def dijkstra(graph, start):
    network = nx.empty_graph(len(graph.names), nx.MultiDiGraph)
    network.add_weighted_edges_from(graph.lanes)
    return nx.single_source_dijkstra_path_length(network, start)


def assert_as_cheap_as_dijkstra(graph, start, goal, config):
    best = dijkstra(graph, start).get(goal)
    if best is None:
        with pytest.raises(NoRouteError):
            learn_route(graph, start, goal, config)
        return
    route = learn_route(graph, start, goal, config)
    assert route.cost == pytest.approx(best, rel=1e-9, abs=0)
    assert (route.nodes[0], route.nodes[-1]) == (start, goal)
    assert set(pairwise(route.nodes)) <= {lane[:2] for lane in graph.lanes}
    assert len(set(route.nodes)) == len(route.nodes)


nodes = st.integers(0, 7)
any_cost = st.sampled_from([0.0, 0.0, 1e-30, 1e-9, 0.1, 0.2, 0.3, 1.0, 1e15, 1e300])


@given(st.lists(st.tuples(nodes, nodes, any_cost), min_size=10, max_size=40), nodes, nodes)
def test_loops_parallel_lanes_and_extreme_costs_give_dijkstras_cost(lanes, start, goal):
    assert_as_cheap_as_dijkstra(graph_of(8, lanes), start, goal, LaneConfig())


@given(
    st.lists(st.tuples(nodes, nodes, st.sampled_from([0, 0.5, 1, 7])), min_size=10, max_size=40),
    st.sampled_from([1, 0.8, 0.1]),
    st.sampled_from([1, 0.99, 0.5]),
    st.sampled_from([0, 0.5]),
)
def test_no_learning_setting_changes_the_cost(lanes, rate, discount, epsilon):
    config = LaneConfig(learning_rate=rate, discount=discount, epsilon_end=epsilon)
    assert_as_cheap_as_dijkstra(graph_of(8, lanes), 0, 7, config)


@pytest.mark.parametrize('seed', range(5))
def test_a_thousand_random_nodes_give_dijkstras_cost(seed):
    rng = random.Random(seed)
    lanes = [(*rng.choices(range(1000), k=2), 10 ** rng.uniform(-3, 3)) for _ in range(4000)]
    assert_as_cheap_as_dijkstra(graph_of(1000, lanes), 0, 1, LaneConfig(seed=seed))


def test_a_long_chain_with_tempting_shortcuts_takes_about_one_episode_a_lane():
    size = 5000
    lanes = [(node, node - 1, 1) for node in range(1, size)]
    lanes += [(node, 0, 3 * size - node) for node in range(2, size)]
    route = learn_route(graph_of(size, lanes), size - 1, 0, LaneConfig())
    assert route.cost == size - 1
    assert len(route.learner.steps) < 1.1 * len(lanes)


@pytest.mark.parametrize('name', ['depot', 'warehouse'])
def test_nav2s_graphs_give_dijkstras_cost(reference, name):
    graph = load_graph(reference / f'graphs/{name}_graph.geojson')
    for start in range(0, len(graph.names), 9):
        for goal in range(len(graph.names)):
            assert_as_cheap_as_dijkstra(graph, start, goal, LaneConfig(turn_cost=0))


def test_a_detour_is_taken_when_it_saves_enough_turns():
    stairs = [(0, 0), (1, 0), (1, 1), (2, 1), (2, 2)]
    graph = drawn([*stairs, (0, 3)], [*pairwise(range(5)), (0, 5), (5, 4)])
    short = learn_route(graph, 0, 4, LaneConfig(turn_cost=0.6))
    smooth = learn_route(graph, 0, 4, LaneConfig(turn_cost=0.7))
    assert (short.cost, short.turns) == (4, 3)
    assert (smooth.nodes, smooth.turns) == ([0, 5, 4], 1)


def test_a_lane_of_no_length_neither_makes_nor_hides_a_turn():
    graph = drawn([(0, 0), (0, 1), (0, 1), (0, 2), (1, 1)], [(0, 1), (1, 2), (2, 3), (2, 4)])
    ahead, aside = (learn_route(graph, 0, goal, LaneConfig()) for goal in (3, 4))
    assert (ahead.turns, ahead.learner.value((0, None))) == (0, -2)
    assert (aside.turns, aside.learner.value((0, None))) == (1, -3)


@pytest.mark.parametrize('seed', range(20))
def test_turn_costs_give_dijkstras_cost_over_pairs_of_lanes(seed):
    rng = random.Random(seed)
    lattice = nx.grid_2d_graph(5, 5).to_directed()
    places = [(x + rng.gauss(0, 0.03), y + rng.gauss(0, 0.03)) for x, y in lattice]
    edges = nx.convert_node_labels_to_integers(lattice).edges
    graph = drawn(places, [edge for edge in edges if rng.random() < 0.9])
    pairs = nx.DiGraph()
    for lane in graph.lanes:
        if lane.start == 6:
            pairs.add_edge('start', lane, weight=lane.cost)
        if lane.end == 18:
            pairs.add_edge(lane, 'goal', weight=0)
        for after in (other for other in graph.lanes if other.start == lane.end):
            turns = math.cos(graph.heading(after) - graph.heading(lane)) < math.cos(STRAIGHT_ON)
            pairs.add_edge(lane, after, weight=after.cost + 2 * turns)
    route = learn_route(graph, 6, 18, LaneConfig(turn_cost=2))
    best = nx.dijkstra_path_length(pairs, 'start', 'goal')
    assert route.cost + 2 * route.turns == pytest.approx(best)


def test_a_discount_that_drowns_the_reward_is_refused():
    graph = graph_of(3, [(0, 1, 5000), (1, 2, 1)])
    with pytest.raises(SettingError, match='discount'):
        learn_route(graph, 0, 2, LaneConfig(discount=0.5))


def test_a_hub_with_too_many_turns_is_refused():
    places = [(node, 1) for node in range(5001)]
    graph = drawn(places, [(0, node) for node in range(1, 5001)]).undirected()
    with pytest.raises(InputError, match='unless turn_cost is 0'):
        learn_route(graph, 1, 2, LaneConfig())
    assert learn_route(graph, 1, 2, LaneConfig(turn_cost=0)).nodes == [1, 0, 2]


def test_the_training_score_climbs_from_nothing_to_complete():
    scores = learn_route(
        graph_of(5, [(n, n + 1, 1) for n in range(4)]), 0, 4, LaneConfig()
    ).scores()
    assert scores.tolist() == [0, 25, 50, 75, 100]
