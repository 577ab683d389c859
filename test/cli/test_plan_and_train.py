import subprocess
import sys
from pathlib import Path

import pytest
from floors import room, save_map
from PIL import Image

from hazmat_qplanner.files import shipped

ENDS = ['--start', 1, 1, '--goal', 9, 1]


@pytest.fixture
def walled(tmp_path):
    return save_map(room((4.9, 0, 5.1, 4), (8, 4, 10, 4.2), (8, 4, 8.2, 6)), tmp_path)


@pytest.mark.parametrize('replay', [0, 100])
def test_plan_trains_then_loads(cli, walled, tmp_path, replay):
    options = ['--set', f'table_dir={tmp_path}', '--set', f'replay={replay}', '--json']

    first = cli('plan', walled, *ENDS, *options, '--plot', tmp_path / 'new/route.png').json
    second = cli('plan', walled, *ENDS, *options, '--plot', tmp_path / 'loaded.png').json

    assert (first['table'], second['table']) == ('trained', 'loaded')
    assert len(first['epsilons']) == first['episodes'] > second['episodes'] == 0
    assert first['waypoints'] == second['waypoints']
    assert first['turns'] == len(first['waypoints']) - 2
    assert Image.open(tmp_path / 'new/route.png').width > 1000


def test_train_stores_a_table_for_each_station_where_the_node_looks(cli, ros_home):
    files = shipped('plant/map.yaml'), '--stations', shipped('plant/stations.yaml')

    paths = [Path(path) for path in cli('train', *files, '--json').json['tables']]

    assert len(paths) > 1
    assert sorted(paths) == sorted(ros_home.rglob('*.qtable'))


def test_train_fails_if_it_cannot_store(cli, walled):
    outcome = cli('train', walled, '--goal', 1, 1, '--set', f'table_dir={walled}')

    assert outcome.status == 2
    assert 'cannot store' in outcome.err


@pytest.mark.parametrize(
    'text',
    [
        'planner_node:\n  ros__parameters:\n    headings: 4\n    straighten: false\n',
        '\ufeff/**:\r\n  ros__parameters: {headings: 4, straighten: False, max_speed: 1}\r\n',
        '/**: {ros__parameters: {headings: 8, straighten: false}}\n'
        'robot: {planner_node: {ros__parameters: {headings: 4.0}}}\n'
        'amcl: {ros__parameters: {headings: 7}}\n',
    ],
)
def test_a_parameter_file_sets_what_set_does(cli, walled, tmp_path, text):
    (tmp_path / 'params.yaml').write_bytes(text.encode())
    direct = cli('plan', walled, *ENDS, '--set', 'headings=4', '--set', 'straighten=false')

    assert cli('plan', walled, *ENDS, '--params', tmp_path / 'params.yaml').out == direct.out
    assert direct.out != cli('plan', walled, *ENDS).out


@pytest.mark.parametrize(
    ('text', 'words'),
    [
        ('robot_radius: 0.3', 'ros__parameters'),
        ('planer_node: {ros__parameters: {robot_radius: 0.3}}', 'planner_node'),
        ('planner_node: {ros__parameters: {robot_raduis: 0.3}}', "mean 'robot_radius'"),
        (
            'a/planner_node: {ros__parameters: {seed: 1}}\n'
            'b/planner_node: {ros__parameters: {seed: 2}}',
            'two sections',
        ),
    ],
)
def test_a_parameter_file_that_would_be_ignored_is_refused(cli, walled, tmp_path, text, words):
    (tmp_path / 'params.yaml').write_text(text)

    outcome = cli('plan', walled, *ENDS, '--params', tmp_path / 'params.yaml')

    assert outcome.status == 2
    assert words in outcome.err


@pytest.mark.parametrize(
    ('options', 'status', 'words'),
    [
        (['--goal', 9, 5], 1, 'unreachable'),
        (['--goal', 5, 1], 1, 'inside an obstacle'),
        (['--goal', '-1e-3', 1], 2, 'outside the map'),
        (['--goal', 'nan', 1], 2, 'finite'),
        (['--goal', 1], 2, '2 or 3 numbers'),
        (['--set', 'turncost=1'], 2, 'turn_cost'),
        (['--set', 'headings=6'], 2, 'one of 4, 8'),
        (['--set', 'straighten=maybe'], 2, 'true or false'),
        (['--set', 'replay=1.5'], 2, 'whole number'),
        (['--set', 'seed'], 2, 'NAME=VALUE'),
        (['--keepout', 'gone.yaml'], 2, 'gone.yaml: No such file'),
        (['--plot', 'route.nonsense'], 2, 'cannot write'),
        (['--speed'], 2, '--speed'),
    ],
)
def test_an_error_is_one_line_and_an_exit_status(cli, walled, options, status, words):
    outcome = cli('plan', walled, *ENDS, *options)

    assert outcome.status == status
    assert words in outcome.err
    assert outcome.err.count('\n') == 1


def test_help_imports_nothing_heavy():
    command = [sys.executable, '-X', 'importtime', '-m', 'hazmat_qplanner', '--help']

    result = subprocess.run(command, capture_output=True, text=True, check=True)

    assert 'plan' in result.stdout
    assert 'numpy' not in result.stderr
