from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from hazmat_qplanner.arm.urdf import load_chain

TARGETS = [(0.25, 0.0, 0.2), (0.1, -0.2, 0.15)]
CLEAN = 'x,y,z\n0.25,0,0.2\n0.1,-0.2,0.15\n'


@pytest.fixture
def reach(cli, tmp_path):
    def run(text, *options):
        path = tmp_path / 'targets é.csv'
        path.write_bytes(text.encode())
        return cli('reach', '--targets', path, '--noise', 0.01, '--json', *options)

    return run


def test_targets_are_reached_level_and_plotted(reach, tmp_path):
    outcome = reach(CLEAN, '--plot', tmp_path / 'reach.png')
    trials = outcome.json['trials']
    joints = np.array([trial['joints'] for trial in trials])
    assert outcome.status == 0 and all(trial['reached'] for trial in trials)
    assert np.linalg.norm(load_chain().tip(joints) - TARGETS, axis=1).max() < 0.005
    assert joints[:, 1:].sum(axis=1) == pytest.approx([0, 0], abs=0.001)
    assert all(20 <= trial['observations'] < 150 for trial in trials)
    assert Image.open(tmp_path / 'reach.png').width > 500


@pytest.mark.parametrize(
    'text',
    [
        '\ufeffX;Y;Z\r\n0.25;0;0.2\r\n;;\r\n0.1;-0.2;0.15\r\n',
        'Shelf 3\n\nname\tz\ty\tx\na\t2e-1\t0\t.25\nb\t0.15\t-0.2\t0.1',
    ],
)
def test_a_file_as_a_spreadsheet_saves_it_gives_the_same_result(reach, text):
    assert reach(text).json == reach(CLEAN).json


def test_a_target_out_of_reach_gives_status_1_and_the_others_are_still_tried(reach):
    outcome = reach('x,y,z\n0.9,0,0.2\n0.25,0,0.2\n')
    assert outcome.status == 1
    assert [trial['failure'] for trial in outcome.json['trials']] == ['out_of_reach', None]


def test_a_pose_that_touches_the_body_is_marked(reach):
    trials = reach('x,y,z\n0.16,0,0.05\n0.25,0,0.2\n').json['trials']
    assert [trial['clear'] for trial in trials] == [False, True]


def test_another_arm_needs_only_its_file_and_its_tool(reach):
    urdf = Path(__file__).with_name('six_joints.urdf')
    settings = (f'urdf={urdf}', 'tip_link=tool', 'tool_up=-1,0,0')
    outcome = reach('x,y,z\n0.35,0.1,0.3\n', *(f'--set={setting}' for setting in settings))
    assert outcome.status == 0
    tip = load_chain(urdf, tip='tool').tip(outcome.json['trials'][0]['joints'])
    assert tip == pytest.approx((0.35, 0.1, 0.3), abs=0.005)


@pytest.mark.parametrize(
    ('text', 'options', 'words'),
    [
        ('x,y,z\n', (), '0 targets'),
        ('x,y\n1,2\n', (), 'no header line with the columns x,y,z'),
        ('x,y,z\n0.2,nan,0.2\n', (), 'line 2: y must be a finite number'),
        ('x,y,z\n250,0,200\n', (), 'give metres'),
        (CLEAN, ('--noise', '-1'), 'from 0 to 1 m'),
        (CLEAN, ('--set', 'base_frame=chassis'), "'chassis' is not a link"),
        (CLEAN, ('--set', 'arm_joints=a,b,c,d'), 'are joint1, joint2'),
        (CLEAN, ('--set', 'scheme=best'), 'one of linear, discretised, nonlinear'),
    ],
)
def test_bad_input_is_one_line_and_status_2(reach, text, options, words):
    outcome = reach(text, *options)
    assert outcome.status == 2 and words in outcome.err and outcome.err.count('\n') == 1
