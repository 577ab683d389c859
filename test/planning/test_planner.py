import contextlib
import math
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from floors import clearance, cluttered, random_points, room
from hypothesis import given
from hypothesis import strategies as st

from hazmat_qplanner import GridMap, Planner, PlannerConfig, errors
from hazmat_qplanner.geometry import Pose

PILLAR = (4.5, 2.5, 5.5, 3.5)


def clearances(grid, route):
    along = np.linspace(*route.waypoints[:2], 30)
    return np.array([clearance(grid, [point]) for point in along])


@given(
    seed=st.integers(0, 50),
    radius=st.sampled_from([0, 0.03, 0.1, 0.15, 0.22]),
    weight=st.sampled_from([0, 2]),
    straighten=st.booleans(),
    yaw=st.sampled_from([0, 0.4, 3.14]),
    shift=st.tuples(*[st.floats(-0.0249, 0.0249)] * 2),
)
def test_every_route_keeps_its_distance(seed, radius, weight, straighten, yaw, shift):
    cells = cluttered(seed, shape=(70, 90)).cells
    cells[np.random.default_rng(seed).random(cells.shape) < 0.003] = 100
    grid = GridMap(cells, 0.05, Pose(-3, 2, yaw))
    config = PlannerConfig(
        robot_radius=radius, safety_margin=0, clearance_weight=weight, straighten=straighten
    )
    start, goal = random_points(grid, 2, seed, keep_away=radius + 0.04) + shift

    with contextlib.suppress(errors.NoRouteError):
        route = Planner(grid, config).plan(start, goal)

        assert route.waypoints[0] == pytest.approx(start)
        assert math.dist(route.waypoints[-1], goal) == route.goal_offset <= 0.1
        assert clearance(grid, route.waypoints) >= radius - 1e-9


@given(seed=st.integers(0, 10**6), radius=st.floats(0.71, 9))
def test_the_line_check_agrees_with_brute_force(seed, radius):
    rng = np.random.default_rng(seed)
    grid = GridMap((rng.random((60, 80)) < 0.002) * 100, 1.0)
    floor = Planner(grid, PlannerConfig(robot_radius=radius, safety_margin=0)).floor
    for line in rng.uniform(0, (80, 60), (40, 2, 2)):
        if rng.random() < 0.3:
            line[1, seed % 2] = line[0, seed % 2]
        assert floor.fits(*line) == (clearance(grid, line) >= radius)


@pytest.mark.parametrize('shape', [(1, 1), (1, 9), (9, 1), (3, 3)])
@pytest.mark.parametrize('value', [0, 100, -1])
@pytest.mark.parametrize('radius', [0, 0.5, 10])
def test_tiny_maps_and_poses_on_their_border_give_a_route_or_an_error(shape, value, radius):
    config = PlannerConfig(robot_radius=radius, safety_margin=0)
    planner = Planner(GridMap(np.full(shape, value), 1.0), config)
    corner = np.array(shape[::-1]) - 1e-9

    if value == 0 and radius <= 0.5:
        assert planner.plan((0, 0), corner).waypoints[-1] == pytest.approx(corner)
    else:
        with pytest.raises(errors.NoRouteError):
            planner.plan((0, 0), corner)


@pytest.mark.parametrize('gap', [0.26, 0.2, 0.1, 0.03])
@pytest.mark.parametrize('goal', [(9, 1), (1, 1), (4.1, 5.5)])
def test_a_start_in_the_margin_leaves_it_without_coming_closer(gap, goal):
    grid = room((4.5, 0, 5.5, 4))

    route = Planner(grid).plan((4.525 - gap, 2.025), goal)

    assert clearance(grid, route.waypoints) >= gap - 1e-6
    assert (np.diff(np.minimum(clearances(grid, route), 0.27)) > -0.005).all()
    assert clearance(grid, route.poses()[7:]) >= 0.27 - 1e-9


@pytest.mark.parametrize('seed', range(6))
def test_no_start_ever_loses_clearance(seed):
    grid = cluttered(seed, shape=(80, 80), boxes=12, resolution=0.05)
    grid.cells[25, :25] = grid.cells[31, 33:] = 100  # a gap that only just admits the robot
    planner, rng = Planner(grid), np.random.default_rng(seed)
    starts = [*rng.uniform(0, 4, (40, 2)), *rng.normal((1.45, 1.43), 0.01, (20, 2))]
    routes = []
    for start, goal in zip(starts, random_points(grid, 60, seed, keep_away=0.27), strict=True):
        with contextlib.suppress(errors.NoRouteError):
            routes.append(planner.plan(start, goal).waypoints)

    assert len(routes) > 5
    for route in routes:
        assert clearance(grid, route) >= min(clearance(grid, route[:1]), 0.27) - 1e-9


def test_a_start_in_a_narrow_passage_backs_out_on_the_goals_side():
    grid = room((4.5, 0, 5.5, 2.8), (4.5, 3.2, 5.5, 6))
    for goal in [(1, 3), (9, 3)]:
        assert clearance(grid, Planner(grid).plan((4.8, 2.95), goal).waypoints) >= 0.175


def test_the_margin_is_no_licence_to_squeeze_through_a_gap():
    grid = room((4.5, 0, 4.7, 2.85), (4.5, 3.15, 4.7, 6))

    with pytest.raises(errors.NoRouteError, match='unreachable'):
        Planner(grid).plan((4.45, 2.5), (9, 3))


def test_a_goal_is_moved_only_within_the_tolerance_and_the_offset_is_reported():
    planner = Planner(room(PILLAR))

    route = planner.plan((1, 3), (4.3, 3))

    assert route.goal_offset == pytest.approx(math.dist(route.waypoints[-1], (4.3, 3)))
    assert 0.045 <= route.goal_offset <= 0.1
    with pytest.raises(errors.GoalBlockedError, match=r'0\.08 m from an obstacle.*goal_tolerance'):
        planner.plan((1, 3), (4.45, 3))


@pytest.mark.parametrize('replay', [0, 100])
@pytest.mark.parametrize(
    ('start', 'goal', 'error', 'words'),
    [
        ((1, 1), (math.nan, 1), errors.InputError, 'goal must be a finite number'),
        ((1, 1, math.inf), (2, 1), errors.InputError, 'start must be a finite number'),
        ((1,), (2, 1), errors.InputError, 'start must be a list of 2 or 3'),
        ((-1, 1), (2, 1), errors.StartOutsideMapError, 'outside the map'),
        ((1, 1), (1e300, 1), errors.GoalOutsideMapError, 'outside the map'),
        ((5, 1), (2, 1), errors.StartBlockedError, 'inside an obstacle'),
        ((1, 1), (5, 1), errors.GoalBlockedError, 'inside an obstacle'),
        ((1, 1), (9, 1), errors.NoRouteError, 'unreachable'),
    ],
)
def test_a_bad_request_names_its_cause(replay, start, goal, error, words):
    planner = Planner(room((4.5, 0, 5.5, 6)), PlannerConfig(replay=replay))

    with pytest.raises(error, match=words):
        planner.plan(start, goal)
    assert planner.plan((1, 1), (3, 3)).turns == 0


def test_unknown_space_is_blocked_unless_allowed():
    grid = room((4, 0, 6, 5), value=-1)

    assert clearance(grid, Planner(grid).plan((1, 1), (9, 1)).waypoints) >= 0.27
    assert Planner(grid, PlannerConfig(allow_unknown=True)).plan((1, 1), (9, 1)).turns == 0
    with pytest.raises(errors.GoalBlockedError, match='allow_unknown'):
        Planner(grid).plan((1, 1), (5, 1))


@pytest.mark.parametrize('side', [1, -1])
def test_the_headings_choose_between_equal_sides(side):
    planner = Planner(room((4.5, 1.5, 5.5, 4.55), size=(10, 6.05)))
    start, goal, slant = (2, 3.025), (8, 3.025), side * math.pi / 4

    for route in (planner.plan((*start, slant), goal), planner.plan(start, (*goal, -slant))):
        assert np.sign(route.waypoints[1, 1] - 3) == side


@pytest.mark.parametrize('angle', np.arange(0.05, math.tau, 0.37))
def test_open_space_gives_one_segment_at_any_angle(angle):
    goal = (5.01 + 4 * math.cos(angle), 5 + 4 * math.sin(angle), 1.0)

    route = Planner(room(size=(10, 10))).plan((5.01, 5, 0), goal)

    assert route.turns == 0
    assert route.poses()[-1] == pytest.approx(goal)


def test_the_clearance_cost_survives_straightening():
    grid = room(PILLAR)
    tight, wide = (
        clearance(
            grid, Planner(grid, PlannerConfig(clearance_weight=w)).plan((1, 3), (9, 3)).waypoints
        )
        for w in (0, 2)
    )
    assert 0.27 <= tight < 0.3 < 0.5 < wide


def test_turn_cost_buys_fewer_turns_with_length():
    posts = [(x, 2.2 + 0.8 * (x % 2), x + 0.1, 3.0 + 0.8 * (x % 2)) for x in range(2, 9)]
    grid = room((1.5, 2.0, 8.5, 2.2), (1.5, 3.8, 8.5, 4.0), *posts)
    short, calm = (
        Planner(grid, PlannerConfig(turn_cost=cost, robot_radius=0.1, clearance_weight=0)).plan(
            (1.7, 3), (8.4, 3)
        )
        for cost in (0, 3)
    )
    assert calm.turns < short.turns
    assert calm.length > short.length


def test_a_rotated_map_gives_the_rotated_route():
    origin = Pose(25.9, 48.5, 2.1)
    ends = np.array([(1, 3.2), (9, 3.2)])

    plain = Planner(room(PILLAR)).plan(*ends)
    rotated = Planner(room(PILLAR, origin=origin)).plan(*origin.apply(ends + 1e-9))

    assert rotated.waypoints == pytest.approx(origin.apply(plain.waypoints), abs=0.05)


@pytest.mark.parametrize(
    'mask',
    [
        room((4, 0, 6, 4)),
        room((0, 0, 2, 4), size=(2, 4), resolution=0.25, origin=(4, 0, 0)),
        room((0, 0, 4, 0.01), size=(4, 1), resolution=0.01, origin=(5.01, 0, math.pi / 2)),
    ],
    ids=['same grid', 'coarse and shifted', 'a thin rotated line'],
)
def test_a_keepout_mask_forbids_by_position(mask):
    route = Planner(room(), keepout=mask).plan((1, 1), (9, 1))

    assert route.waypoints[:, 1].max() >= 4.2


def test_a_discouraged_zone_is_crossed_only_where_there_is_no_other_way():
    def highest(zone):
        planner = Planner(room(), keepout=room(zone, value=80))
        return planner.plan((1, 1), (9, 1)).waypoints[:, 1].max()

    assert highest((4, 0, 6, 2)) >= 2
    assert highest((4, 0, 6, 6)) == 1


def test_added_obstacles_give_the_floor_of_a_map_that_has_them():
    grid = cluttered(1, shape=(300, 400), resolution=0.05)
    for points in (random_points(grid, 1, 0), random_points(grid, 9, 1), [(0.01, 0.01)]):
        cells = grid.cells.copy()
        cells[grid.cells_under(points)] = 100
        patched = Planner(grid).with_obstacles(np.array(points)).floor
        whole = Planner(GridMap(cells, 0.05)).floor
        assert np.array_equal(patched.terrain, whole.terrain)
        assert np.array_equal(patched.distance, whole.distance)


def test_a_trained_table_is_reused_unless_an_obstacle_touches_its_route():
    planner = Planner(room())
    planner.train((9, 3))

    aside = planner.with_obstacles(np.array([(5, 5.0)])).plan((1, 3), (9, 3))
    ahead = planner.with_obstacles(np.array([(5, 3.0)])).plan((1, 3), (9, 3))

    assert (aside.table, aside.turns) == ('loaded', 0)
    assert (ahead.table, ahead.turns) == ('trained', 1)


def test_threads_may_share_a_planner():
    planner = Planner(room(PILLAR))
    queries = [((1, 1 + step / 10), (9, 5 - step / 10)) for step in range(40)]

    with ThreadPoolExecutor(4) as pool:
        lengths = list(pool.map(lambda query: planner.plan(*query).length, queries))

    assert lengths == [planner.plan(*query).length for query in queries]


def test_a_route_to_the_start_itself_is_one_pose():
    route = Planner(room()).plan((1.01, 1), (1.01, 1, 2))

    assert (route.length, route.turns) == (0, 0)
    assert route.poses().tolist() == [[1.01, 1, 2]]
