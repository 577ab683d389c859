import numpy as np
import pytest
from PIL import Image

from hazmat_qplanner.experiments.epsilon import METHODS, Run, run_one
from hazmat_qplanner.experiments.worlds import GOAL, START, WORLDS, World


def test_every_world_is_50_by_60_with_a_shortest_route_of_71():
    assert [world.blocked.shape for world in WORLDS] == [(50, 60)] * 4
    assert [world.optimum() for world in WORLDS] == [(71, 3), (71, 3), (71, 4), (71, 4)]


def test_the_optimum_goes_round_an_obstacle():
    assert World([], []).optimum() == (71, 1)
    assert World([(30, 0, 30, 44)], []).optimum() == (81, 2)


def test_turns_and_length_are_read_from_the_route():
    run = Run('any', 0, np.array([(0, 0), (1, 0), (4, 0), (4, 2), (5, 2)]), [])
    assert (run.length, run.turns) == (7, 2)


@pytest.mark.parametrize('settings', [{}, {'learning_rate': 0.7, 'discount': 0.95}])
def test_a_baseline_stops_only_on_a_shortest_route(settings):
    run = run_one('dynamic epsilon', 3, settings)
    assert (tuple(run.route[0]), tuple(run.route[-1]), run.length) == (START, GOAL, 71)
    assert not WORLDS[3].blocked[run.route[:, 1], run.route[:, 0]].any()


@pytest.mark.parametrize('world', range(4))
def test_no_turn_aware_episode_is_cut_short_by_the_step_limit(world):
    longest = max(max(run_one('turn-aware', world, {'seed': seed}).steps) for seed in range(10))
    assert longest < np.count_nonzero(~WORLDS[world].blocked)


def test_the_turn_aware_learner_meets_its_targets_beside_the_baselines(cli, tmp_path):
    result = cli('experiment', 'epsilon', '--json', '--plot', tmp_path / 'epsilon.png')
    *baselines, ours = rows = result.json['rows']
    assert [row['method'] for row in rows] == list(METHODS)
    assert all(row['length'] == 71 for row in rows)
    assert (ours['method'], ours['optimal_runs']) == ('turn-aware', 40)
    assert ours['turns'] == ours['optimal_turns']
    assert ours['episodes_to_converge'] <= 400
    assert ours['longest_episode'] < 800
    assert baselines[-1]['published']['turns'] == 19.3
    assert Image.open(tmp_path / 'epsilon.png').width > 800


def test_the_table_shows_the_published_figures_and_a_progress_bar(cli):
    result = cli('experiment', 'epsilon', '--seeds', 1)
    assert '(19.3)' in result.out
    assert 'chance to exploit' in result.out
    assert '/20' in result.err


@pytest.mark.parametrize('option', [('--seeds', 0), ('--set', 'discount=2')])
def test_a_bad_option_is_refused_before_any_work(cli, option):
    result = cli('experiment', 'epsilon', *option)
    assert (result.status, result.err.count('\n'), result.err[:6]) == (2, 1, 'error:')
