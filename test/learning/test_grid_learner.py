"""The grid route is the exact optimum, whichever way it is learned."""

import math

import numpy as np
import pytest
from floors import (
    MOVES,
    POINT_ROBOT,
    cluttered,
    free_cells,
    least_cost,
    moving_ai_lengths,
    random_points,
    room,
)
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from hazmat_qplanner import GridMap, HazmatError, Planner, PlannerConfig, load_map
from hazmat_qplanner.errors import NoRouteError, TrainingLimitError


def grid_cost(route, turn, first=None, last=None):
    """A grid route's cost in cells, as the learner counts it."""
    legs = np.diff(route.waypoints, axis=0)
    if not legs.any():
        return 0
    moves = [MOVES.index(tuple(leg)) for leg in np.sign(legs).astype(int)]
    length = sum(abs(leg).max() * (17 / 12 if leg.all() else 1) for leg in legs)
    turns = route.turns + (first not in (None, moves[0])) + (last not in (None, moves[-1]))
    return length + turn * turns


def pose(cell, move):
    return (cell[0] + 0.5, cell[1] + 0.5, *(() if move is None else (move * math.pi / 4,)))


@pytest.mark.parametrize('whole', [False, True], ids=['one route', 'whole table'])
@pytest.mark.parametrize('replay', [0, 1, 100])
@given(
    blocked=arrays(
        bool,
        st.tuples(st.integers(1, 14), st.integers(1, 14)),
        elements=st.sampled_from([False, False, False, True]),
        fill=st.nothing(),
    ),
    turn=st.sampled_from([0, 0.25, 1, 2, 5, 1000]),
    headings=st.sampled_from([4, 8]),
    first=st.sampled_from([None, 0, 2]),
    last=st.sampled_from([None, 0, 6]),
    data=st.data(),
)
def test_any_small_map_gives_the_optimum_or_no_route(
    replay, whole, blocked, turn, headings, first, last, data
):
    cells = st.tuples(st.integers(0, blocked.shape[1] - 1), st.integers(0, blocked.shape[0] - 1))
    start, goal = data.draw(cells), data.draw(cells)
    config = PlannerConfig(turn_cost=turn, headings=headings, replay=replay, **POINT_ROBOT)
    planner = Planner(GridMap(blocked * 100, 1.0), config)
    best = least_cost(~blocked, start, goal, turn, headings, first, last)

    try:
        if whole:
            planner.train(pose(goal, last))
        route = planner.plan(pose(start, first), pose(goal, last))
    except NoRouteError:
        assert best == math.inf or blocked[start[::-1]]
    else:
        assert grid_cost(route, turn, first, last) == pytest.approx(best)


@pytest.mark.parametrize('replay', [0, 100])
@pytest.mark.parametrize('turn', [0, 0.5, 3, 20])
@pytest.mark.parametrize('headings', [4, 8])
def test_worlds_like_the_papers_give_the_optimum(replay, turn, headings):
    for seed in range(4):
        grid = cluttered(seed, boxes=24)
        config = PlannerConfig(turn_cost=turn, headings=headings, replay=replay, **POINT_ROBOT)
        planner = Planner(grid, config)
        for start, goal in random_points(grid, 4, seed).reshape(-1, 2, 2):
            cells = (tuple(end.astype(int)) for end in (start, goal))
            best = least_cost(free_cells(grid), *cells, turn, headings)
            if best < math.inf:
                assert grid_cost(planner.plan(start, goal), turn) == pytest.approx(best)


@pytest.mark.parametrize('turn_cost', [0, 0.05, 1])
def test_with_clearance_costs_every_way_of_learning_agrees(turn_cost):
    grid = cluttered(3, shape=(90, 120), resolution=0.05)
    points = random_points(grid, 16, 0, keep_away=0.27)
    tables = [
        Planner(grid, PlannerConfig(turn_cost=turn_cost, replay=replay)) for replay in (0, 100)
    ]
    for planner in tables:
        planner.train(points[0])

    by_episodes, by_replay = (planner.cost_to_go(points[0]) for planner in tables)

    assert np.array_equal(by_episodes, by_replay)
    focused = Planner(grid, PlannerConfig(turn_cost=turn_cost))
    for start in points[1:][np.isfinite(by_replay[grid.cells_under(points[1:])])]:
        looked_up = tables[1].plan(start, points[0])
        if looked_up.length > 2:  # a short route may be certified by an episode, on another tie
            assert np.array_equal(focused.plan(start, points[0]).waypoints, looked_up.waypoints)


@pytest.mark.parametrize('name', ['Berlin_1_256', 'maze-128-128-2', 'warehouse-10-20-10-2-1'])
def test_lengths_match_the_moving_ai_optima(reference, name):
    for length, optimum in moving_ai_lengths(reference / f'movingai/{name}.map'):
        assert optimum - 1e-5 <= length <= 1.002 * optimum


@pytest.mark.parametrize('name', ['tb3_world/map.yaml', 'nav2_depot/depot.yaml'])
def test_episodes_alone_reach_the_optimum_on_real_maps(reference, name):
    grid = load_map(reference / 'maps' / name)
    settings = {'clearance_weight': 0, 'straighten': False}
    planners = [Planner(grid, PlannerConfig(replay=replay, **settings)) for replay in (0, 100)]
    for start, goal in random_points(grid, 6, 1, keep_away=0.45).reshape(-1, 2, 2):
        alone, replayed = (planner.plan(start, goal) for planner in planners)
        assert alone.training.replay_updates == 0 < alone.training.episode_updates
        assert alone.length + alone.turns == pytest.approx(replayed.length + replayed.turns, 2e-3)


def test_the_report_follows_the_schedule_and_counts_both_kinds_of_update():
    config = PlannerConfig(epsilon_start=0.8, epsilon_end=0.1, epsilon_decay=0.5)

    training = Planner(room((4.9, 0, 5.1, 5)), config).plan((1, 1), (9, 1)).training

    assert training.epsilons[:3] == pytest.approx([0.8, 0.45, 0.275])
    assert len(training.epsilons) == training.episodes
    assert training.replay_updates > 10 * training.episode_updates > 0


def test_epsilon_sets_how_much_an_episode_wanders():
    def first_episode(epsilon):
        config = PlannerConfig(replay=0, epsilon_start=epsilon, **POINT_ROBOT)
        return Planner(room(), config).plan((1.025, 1.025), (6.025, 1.025)).training

    assert first_episode(0).episode_lengths == [100]
    assert first_episode(0.7).episode_lengths[0] > 200


def test_the_seed_alone_decides_the_episodes():
    def lengths(planner):
        return planner.plan((1, 1), (9, 1)).training.episode_lengths

    one, other = (Planner(room((4, 0, 5, 3)), PlannerConfig(replay=0, seed=s)) for s in (1, 2))

    assert lengths(one) == lengths(one) != lengths(other)


def test_a_map_too_large_for_episodes_alone_says_so():
    planner = Planner(room((4.9, 0, 5.1, 5)), PlannerConfig(replay=0, max_steps=1000))

    with pytest.raises(TrainingLimitError, match=r'too large for replay=0.*set replay'):
        planner.plan((1, 1), (9, 1))


@pytest.mark.parametrize('replay', [0, 100])
def test_costs_that_overflow_are_an_error_and_never_a_wrong_route(replay):
    cells = np.zeros((5, 200), np.int8)
    cells[:4, 1::4] = cells[1:, 3::4] = 100
    config = PlannerConfig(turn_cost=1000, replay=replay, **POINT_ROBOT)
    planner = Planner(GridMap(cells, 0.01), config)

    assert planner.plan((0.005, 0.005), (0.085, 0.005)).turns == 7
    with pytest.raises(TrainingLimitError, match='overflows'):
        planner.plan((0.005, 0.005), (1.985, 0.005))
    with pytest.raises(HazmatError, match='turn_cost can be at most'):
        Planner(GridMap(cells, 0.0001), config)
