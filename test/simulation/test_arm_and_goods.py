import numpy as np
import pytest

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.geometry import rigid_transform
from hazmat_qplanner.simulation.arm import FINGER, Setpoints, SimulatedArm
from hazmat_qplanner.simulation.goods import Detector, DetectorConfig, Load
from hazmat_qplanner.simulation.plant import load_plant

STATIONS = load_plant().stations
STORE, LAB = STATIONS['store'], STATIONS['lab']
OPEN, SHUT = 0.04, 0.02


def tip(station, offset=(0, 0, 0)):
    return rigid_transform(np.add(station.place, offset), (0, 0, 0, 1))


def gripped(offset=(0, 0, 0), openings=(OPEN, SHUT)):
    load = Load(0.02, STORE, list(STATIONS.values()))
    for opening in openings:
        load.step(tip(STORE, offset), opening)
    return load


def test_a_trajectory_starts_where_the_last_had_got_to_and_leaves_other_joints_alone():
    setpoints = Setpoints({'a': 0.0, 'b': 0.0})
    setpoints.follow(0.0, ['b', 'a'], [2.0], [[4.0, 2.0]])
    setpoints.follow(1.0, ['a'], [1.0], [[0.0]])
    assert setpoints.at(1.5) == {'a': 0.5, 'b': 3.0}


@pytest.mark.parametrize(
    ('names', 'times', 'points'),
    [
        (['c'], [1], [[0]]),
        (['a'], [1], [[]]),
        (['a'], [1], [[np.nan]]),
        (['a'], [2, 1], [[1], [2]]),
    ],
)
def test_a_bad_trajectory_moves_nothing(names, times, points):
    setpoints = Setpoints({'a': 0.0})
    with pytest.raises(InputError):
        setpoints.follow(0.0, names, times, points)
    assert setpoints.at(5.0) == {'a': 0.0}


def test_joints_keep_to_their_limits_and_the_fingers_stall_on_the_goods():
    arm = SimulatedArm()
    arm.setpoints.follow(0.0, ['joint1', FINGER], [0.0], [[9.0, -0.01]])
    arm.step(0.05, 0.05, 0.02)
    assert arm.positions['joint1'] == pytest.approx(4.8 * 0.05)
    for step in range(2, 40):
        arm.step(step * 0.05, 0.05, 0.02)
    assert arm.positions['joint1'] == pytest.approx(0.9 * np.pi)
    assert arm.opening == pytest.approx(0.02)


def test_goods_between_closing_fingers_are_held_and_set_down_at_a_station():
    load = gripped((0.01, 0, 0))
    assert (load.whereabouts, load.pick_error) == ('held', pytest.approx(0.01))
    load.step(tip(LAB), SHUT)
    load.step(tip(LAB), OPEN)
    assert (load.whereabouts, load.place_error) == ('at lab', pytest.approx(0.01))


def test_fingers_that_miss_or_arrive_shut_hold_nothing():
    assert gripped((0.03, 0, 0)).whereabouts == 'at store'
    assert gripped(openings=[SHUT, SHUT]).whereabouts == 'at store'


@pytest.mark.parametrize('offset', [(0.1, 0, 0), (0, 0, 0.05)])
def test_goods_let_go_beside_or_above_a_stand_are_dropped(offset):
    load = gripped()
    load.step(tip(LAB, offset), SHUT)
    load.step(tip(LAB, offset), OPEN)
    assert load.whereabouts == 'dropped'


def test_detections_are_noisy_and_only_of_what_is_close_ahead():
    detector = Detector(DetectorConfig(detection_noise=0.01), np.random.default_rng(0))
    seen = np.array([detector.detect(np.array([0.25, 0, 0.2])) for _ in range(1000)])
    assert seen.mean(axis=0) == pytest.approx([0.25, 0, 0.2], abs=0.002)
    assert seen.std(axis=0) == pytest.approx(0.01, rel=0.1)
    assert detector.detect(np.array([2.0, 0, 0.2])) is None
    assert detector.detect(np.array([-0.25, 0, 0.2])) is None
