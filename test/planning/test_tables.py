import errno
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from floors import clearance, room, save_map
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from hazmat_qplanner import GridMap, Planner, PlannerConfig
from hazmat_qplanner.learning.grid import State
from hazmat_qplanner.planning.tables import Key, Tables

WALL = (1.4, 0, 1.6, 1.2)
GRID = room(WALL, size=(3, 2), resolution=0.1)
START, GOAL = (0.55, 0.55), (2.45, 0.55)


def plan(folder, grid=GRID, start=START, goal=GOAL, keepout=None, **values):
    return Planner(grid, PlannerConfig(table_dir=folder, **values), keepout).plan(start, goal)


def tables(folder):
    return sorted(folder.glob('*.qtable'))


@pytest.mark.parametrize('replay', [0, 100])
def test_a_stored_table_gives_the_same_route_without_training(tmp_path, replay):
    trained, loaded = (plan(tmp_path, replay=replay) for _ in range(2))

    assert (trained.table, loaded.table) == ('trained', 'loaded')
    assert loaded.training.episodes == 0
    assert np.array_equal(trained.waypoints, loaded.waypoints)


def test_a_whole_table_serves_any_start_and_any_yaw(tmp_path):
    Planner(GRID, PlannerConfig(table_dir=tmp_path)).train(GOAL)

    route = plan(tmp_path, start=(0.5, 1.5, 1), goal=(*GOAL, 2))

    assert route.table == 'loaded'
    assert route.poses()[-1, 2] == 2


def test_a_table_of_format_version_1_opens(tmp_path):
    shutil.copytree(Path(__file__).parent / 'table_v1', tmp_path, dirs_exist_ok=True)

    route = plan(tmp_path)

    assert route.table == 'loaded'
    assert np.array_equal(route.waypoints, plan(None).waypoints)


@pytest.mark.parametrize(
    'change',
    [
        {'grid': room(WALL, (0, 1.9, 0.1, 2), size=(3, 2), resolution=0.1)},
        {'grid': room(WALL, size=(3.5, 2), resolution=0.1)},
        {'grid': room(WALL, size=(3, 2), resolution=0.1, origin=(0.001, 0, 0))},
        {'grid': GridMap(GRID.cells, 0.1001)},
        {'keepout': room((0, 1.8, 0.2, 2))},
        {'robot_radius': 0.221},
        {'safety_margin': 0},
        {'clearance_weight': 1},
        {'turn_cost': 2},
        {'headings': 4},
        {'allow_unknown': True},
    ],
    ids=str,
)
def test_a_stale_table_is_retrained_with_a_log_line_and_kept(tmp_path, caplog, change):
    plan(tmp_path)

    assert plan(tmp_path, **change).table == 'trained'

    assert 'stale' in caplog.text
    assert plan(tmp_path).table == 'loaded'


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(data=st.data())
def test_a_damaged_table_is_retrained_with_a_log_line(tmp_path, caplog, data):
    good = plan(tmp_path)
    (path,) = tables(tmp_path)
    whole = path.read_bytes()
    at = data.draw(st.integers(0, len(whole) - 1))
    flipped = whole[:at] + bytes([whole[at] ^ 1]) + whole[at + 1 :]
    path.write_bytes(data.draw(st.sampled_from([flipped, whole[:at], whole + b'\0'])))
    caplog.clear()

    route = plan(tmp_path)

    assert route.table == 'trained'
    assert 'damaged' in caplog.text
    assert np.array_equal(route.waypoints, good.waypoints)
    assert path.read_bytes() == whole


@pytest.mark.parametrize('seed', range(30))
def test_nonsense_under_a_valid_checksum_cannot_trap_or_mislead_the_walk(tmp_path, seed):
    planner = Planner(GRID, PlannerConfig(table_dir=tmp_path))
    floor, rng = planner.floor, np.random.default_rng(seed)
    values = rng.integers([-5, 0, 0][seed % 3], 10 ** (seed % 10) + 1, floor.terrain.shape, np.intc)
    Tables(floor).store(Key(State(floor.sight.anchor(*floor.locate(*GOAL)))), values)

    route = planner.plan(START, GOAL)

    assert route.waypoints[-1] == pytest.approx(GOAL)
    assert clearance(GRID, route.waypoints) >= 0.27


def test_memory_and_disk_are_bounded_and_other_files_are_left_alone(tmp_path):
    (tmp_path / 'notes.txt').write_text('mine')
    planner = Planner(GRID, PlannerConfig(table_dir=tmp_path, table_disk=0.011))
    forgetful = Planner(GRID, PlannerConfig(table_memory=0.006))
    goals = [(0.55, 0.55 + step / 10) for step in range(8)]
    for step, goal in enumerate(goals):
        os.utime(planner.train(goal).path, (step, step))
        forgetful.train(goal)

    assert [path.name[:14] for path in tables(tmp_path)] == [
        f'goal_0.55_{y:.2f}' for _, y in goals[-3:]
    ]
    assert (tmp_path / 'notes.txt').exists()
    assert [forgetful.plan(GOAL, goal).table for goal in goals[-3:]] == ['trained'] + ['loaded'] * 2


@pytest.mark.parametrize('number', [errno.ENOSPC, errno.EROFS])
def test_planning_goes_on_when_the_disk_refuses(tmp_path, monkeypatch, caplog, number):
    def refuse(_):
        raise OSError(number, os.strerror(number))

    plan(tmp_path)
    before = list(tmp_path.iterdir())
    monkeypatch.setattr(os, 'fsync', refuse)

    assert plan(tmp_path, goal=(2.5, 1.5)).table == 'trained'

    assert os.strerror(number) in caplog.text
    assert list(tmp_path.iterdir()) == before
    assert plan(tmp_path).table == 'loaded'


def test_planning_goes_on_when_table_dir_is_a_file(tmp_path, caplog):
    (tmp_path / 'file').touch()

    assert plan(tmp_path / 'file').table == 'trained'
    assert 'cannot store' in caplog.text


def train_in_child(folder, prelude=''):
    code = f'import os, sys\n{prelude}\nfrom hazmat_qplanner.cli.main import main\nsys.exit(main())'
    options = ['--goal', *map(str, GOAL), '--set', f'table_dir={folder}']
    return subprocess.Popen([sys.executable, '-c', code, 'train', folder / 'map.yaml', *options])


def test_a_kill_during_a_write_leaves_no_broken_table(tmp_path):
    save_map(GRID, tmp_path)
    child = train_in_child(tmp_path, 'os.fsync = lambda _: os.kill(os.getpid(), 9)')
    assert child.wait() == -signal.SIGKILL
    assert not tables(tmp_path)
    (partial,) = tmp_path.glob('.*.partial')
    os.utime(partial, (0, 0))

    assert [plan(tmp_path).table for _ in range(2)] == ['trained', 'loaded']
    assert not partial.exists()


def test_processes_may_share_a_folder(tmp_path):
    save_map(GRID, tmp_path)

    assert [child.wait() for child in [train_in_child(tmp_path) for _ in range(3)]] == [0] * 3

    assert len(tables(tmp_path)) == 1
    assert plan(tmp_path).table == 'loaded'


def test_a_stale_table_is_logged_once_for_a_route_and_its_cost_to_go(tmp_path, caplog):
    plan(tmp_path)
    planner = Planner(GRID, PlannerConfig(table_dir=str(tmp_path), turn_cost=2))
    planner.plan(START, GOAL, store=False)
    planner.cost_to_go(GOAL)
    assert caplog.text.count('stale') == 1
