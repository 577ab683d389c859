import os

import pytest
from PIL import Image


def test_the_demo_delivers_through_the_real_nodes_and_draws_it(cli, tmp_path):
    environment = dict(os.environ)
    outcome = cli('demo', '--out', tmp_path / 'new folder', '--json')
    result = outcome.json
    assert (outcome.status, result['ros'], result['delivered']) == (0, True, True)
    assert (result['collisions'], result['turns']) == (0, 2)
    assert result['replans'] >= 1
    assert result['pick_error'] < 0.005
    assert result['peak_slosh'] < result['unshaped_peak_slosh']
    with Image.open(result['picture']) as picture, Image.open(result['animation']) as animation:
        assert (picture.format, animation.n_frames > 50) == ('PNG', True)
    assert dict(os.environ) == environment


def test_without_ros_the_demo_says_so(cli, tmp_path):
    outcome = cli('demo', '--no-ros', '--out', tmp_path, '--plot', tmp_path / 'errand.svg')
    assert outcome.out.startswith('Delivered in the fast simulation, without ROS')
    assert '<svg' in (tmp_path / 'errand.svg').read_text()


def test_with_no_map_the_robot_finds_its_way_by_its_scans(cli, tmp_path):
    result = cli('demo', '--unknown', '--no-ros', '--out', tmp_path, '--json').json
    assert (result['delivered'], result['collisions']) == (True, 0)
    assert result['replans'] > 1


@pytest.mark.parametrize('mode', [[], ['--no-ros']])
def test_an_errand_that_fails_names_the_cause_and_exits_with_1(cli, tmp_path, mode):
    outcome = cli('demo', *mode, '--out', tmp_path, '--json', '--set', 'safety_margin=0.8')
    assert (outcome.status, outcome.json['delivered']) == (1, False)
    assert 'while fetching' in outcome.json['reason']


@pytest.mark.parametrize(
    ('setting', 'named'), [('max_speed=-1', 'max_speed'), ('urdf=absent.urdf', 'absent.urdf')]
)
def test_a_bad_setting_is_refused_before_anything_runs(cli, tmp_path, setting, named):
    outcome = cli('demo', '--out', tmp_path / 'out', '--set', setting)
    assert (outcome.status, outcome.err.count('\n')) == (2, 1)
    assert named in outcome.err
    assert not (tmp_path / 'out').exists()
