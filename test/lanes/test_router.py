import json
import math
import random

import numpy as np
import pytest
from floors import clearance, room
from scipy.spatial import KDTree

from hazmat_qplanner import Planner, load_map
from hazmat_qplanner.delivery.stations import load_stations
from hazmat_qplanner.errors import GoalBlockedError, InputError, NoRouteError
from hazmat_qplanner.files import shipped
from hazmat_qplanner.lanes.router import LANE_TOLERANCE, LaneRouter

RING = [(1, 1), (9, 1), (9, 5), (1, 5)]
ANTICLOCKWISE = [(0, 1), (1, 2), (2, 3), (3, 0)]
BOTH_WAYS = ANTICLOCKWISE + [pair[::-1] for pair in ANTICLOCKWISE]


@pytest.fixture
def router(tmp_path):
    def make(edges=BOTH_WAYS, places=RING, costs=()):
        features = [
            {'properties': {'id': index}, 'geometry': {'type': 'Point', 'coordinates': place}}
            for index, place in enumerate(places)
        ]
        for start, end in edges:
            cost = dict(costs).get((start, end))
            features.append({'properties': {'startid': start, 'endid': end, 'cost': cost}})
        (tmp_path / 'lanes.geojson').write_text(json.dumps({'features': features}))
        return LaneRouter(tmp_path / 'lanes.geojson')

    return make


def assert_passes(route, *waypoints):
    assert route.waypoints == pytest.approx(np.array(waypoints), abs=1e-6)


def test_the_route_keeps_to_the_lanes_across_an_empty_room(router):
    route = router().plan(Planner(room()), (3, 1), (9, 4, 0.5))
    assert_passes(route, (3, 1), (9, 1), (9, 4))
    assert route.poses()[-1, 2] == 0.5


def test_it_joins_and_leaves_in_the_middle_of_a_lane(router):
    route = router().plan(Planner(room()), (4, 2), (8, 3))
    assert_passes(route, (4, 2), (4, 1), (9, 1), (9, 3), (8, 3))


def test_a_robot_slightly_beside_the_lane_makes_no_extra_turn(router):
    assert_passes(router().plan(Planner(room()), (3, 1.06), (8, 0.95)), (3, 1.06), (8, 0.95))


def test_one_way_lanes_are_obeyed_even_for_a_goal_just_behind(router):
    route = router(ANTICLOCKWISE).plan(Planner(room()), (5, 1), (4, 1))
    assert_passes(route, (5, 1), (9, 1), (9, 5), (1, 5), (1, 1), (4, 1))


def test_a_dear_lane_is_avoided(router):
    route = router(costs={(0, 1): 100}).plan(Planner(room()), (1, 1), (9, 1))
    assert_passes(route, (1, 1), (1, 5), (9, 5), (9, 1))


@pytest.mark.parametrize('source', ['map', 'keepout', 'scan'])
def test_a_blocked_lane_is_left_the_way_the_robot_came(router, source):
    crate = room((5, 0.9, 5.2, 1.1))
    planner = {
        'map': Planner(crate),
        'keepout': Planner(room(), keepout=crate),
        'scan': Planner(room()).with_obstacles(np.array([(5.0, 1.0)])),
    }[source]
    route = router().plan(planner, (4, 1), (7, 1))
    assert_passes(route, (4, 1), (1, 1), (1, 5), (9, 5), (9, 1), (7, 1))


@pytest.mark.parametrize('start', [(3, 1), (4.8, 1)])
def test_the_robot_does_not_swerve_round_an_obstacle_on_the_only_lane(router, start):
    lanes = router([(0, 1), (1, 0)], [(1, 1), (5.6, 1)])
    with pytest.raises(NoRouteError, match='blocked'):
        lanes.plan(Planner(room((5, 0.9, 5.2, 1.1))), start, (5.6, 1))


def test_a_lane_behind_a_wall_is_not_the_nearest(router):
    route = router().plan(Planner(room((0, 1.5, 8, 1.6))), (4.5, 2.1), (9, 4))
    assert route.waypoints[:, 1].min() > 1.6
    assert route.waypoints[-2] == pytest.approx((9, 5))


def test_a_short_move_far_from_the_lanes_is_direct(router):
    assert_passes(router().plan(Planner(room()), (4, 3), (5, 3)), (4, 3), (5, 3))


def test_a_robot_at_its_goal_stays(router):
    assert router().plan(Planner(room()), (4, 1), (4, 1)).length == 0


@pytest.mark.parametrize('places', [[(1, 1), (2, 1)], [(-500, 1), (-900, 1e7)]])
def test_lanes_out_of_reach_give_no_route(router, places):
    with pytest.raises(NoRouteError, match='can be reached'):
        router([(0, 1)], places).plan(Planner(room((3, 0, 3.1, 6))), (5, 1), (9, 5))


def test_a_blocked_goal_is_refused_as_without_lanes(router):
    with pytest.raises(GoalBlockedError):
        router().plan(Planner(room((4, 2, 6, 4))), (1, 1), (5, 3))


def test_a_graph_without_positions_is_refused():
    with pytest.raises(InputError, match='needs GeoJSON'):
        LaneRouter(shipped('graphs/six_rooms.csv'))


def off_lane_metres(router, route):
    """Measured from dense samples of both."""
    lanes = np.concatenate(
        [np.linspace(a, b, 2 + int(math.dist(a, b) / 0.02)) for a, b in router.segments]
    )
    gaps, _ = KDTree(lanes).query(route.poses()[:, :2])
    return 0.1 * np.count_nonzero(gaps > LANE_TOLERANCE + 0.01)


def test_the_plants_lanes_connect_its_stations_even_past_the_stray_box():
    router = LaneRouter(shipped('graphs/plant_lanes.geojson'))
    planner = Planner(load_map(shipped('plant/map.yaml'))).with_obstacles(np.array([(4.0, 2.7)]))
    stations = load_stations(shipped('plant/stations.yaml')).values()
    for start in stations:
        for goal in stations:
            assert off_lane_metres(router, router.plan(planner, start.approach, goal.approach)) == 0


@pytest.mark.parametrize('name', ['depot', 'warehouse'])
def test_routes_between_the_nodes_of_nav2s_graphs_are_clear_and_on_the_lanes(reference, name):
    router = LaneRouter(reference / f'graphs/{name}_graph.geojson')
    planner = Planner(load_map(reference / f'maps/nav2_{name}/{name}.yaml'))
    rng = random.Random(0)
    for _ in range(10 if name == 'depot' else 3):
        start, goal = rng.sample(router.graph.positions, 2)
        route = router.plan(planner, start, goal)
        assert clearance(planner.grid, route.waypoints) >= planner.config.keep_away - 1e-6
        assert off_lane_metres(router, route) == 0
