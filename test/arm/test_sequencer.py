import numpy as np
import pytest
from arm_rig import GOODS, PLACE, Rig, pose_at

from hazmat_qplanner.arm.config import ArmConfig
from hazmat_qplanner.arm.sequencer import Sequencer
from hazmat_qplanner.arm.sightings import Sighting
from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.simulation.arm import FINGER, Setpoints


@pytest.fixture
def rig():
    return Rig()


@pytest.fixture
def loaded(rig):
    assert rig.pick() == 'picked'
    rig.commands.clear()
    return rig


def test_goods_are_picked_and_placed_level_and_the_arm_ends_stowed(rig):
    assert rig.pick() == 'picked'
    assert rig.held and rig.sequencer.holding and rig.sequencer.stowed
    assert rig.grasp_error < 0.005
    assert rig.place() == 'placed'
    assert rig.sequencer.stowed and not rig.sequencer.holding
    assert rig.goods == pytest.approx(PLACE, abs=0.001)
    assert max(rig.tilts) < 1
    assert rig.grips == ['open', 'close', 'open']


def test_nothing_moves_without_a_request(rig):
    rig.sequencer.place_at = np.array(PLACE)
    rig.sequencer.cancel()
    rig.sequencer.set_emergency_stop(True)
    rig.sequencer.set_emergency_stop(False)
    rig.wait(5)
    assert not rig.commands and rig.sequencer.state == 'idle'


def test_a_trajectory_starts_at_the_measured_joints(rig):
    rig.arm.setpoints.follow(0, ['joint1', 'joint4'], [1], [[0.4, -0.2]])
    rig.wait(1)
    assert not rig.sequencer.stowed
    assert rig.pick() == 'picked'
    assert rig.commands[1].positions[0] == pytest.approx([0.4, -1, 0.7, -0.2])


def test_the_offset_is_in_the_markers_frame():
    rig = Rig(goods_offset=(0.02, 0.0, -0.03))
    marker = Pose(GOODS[0], GOODS[1] - 0.02, np.pi / 2).matrix()
    marker[2, 3] = GOODS[2] + 0.03
    rig.detect = lambda: rig.sequencer.see(rig.now, Sighting(rig.now, marker))
    assert rig.pick() == 'picked'
    assert rig.grasp_error < 0.001


def test_a_slow_detector_is_waited_for():
    rig = Rig(sigma=0.01)
    rig.detector_rate = 2.0
    assert rig.pick() == 'picked'
    assert rig.grasp_error < 0.005


@pytest.mark.parametrize('restamped', [False, True])
def test_a_frozen_detector_is_not_counted_again(rig, restamped):
    rig.pick(until=lambda: rig.now > 100.4)
    stamp, frozen = rig.now, pose_at(np.add(GOODS, 0.01))
    rig.detect = lambda: rig.sequencer.see(
        rig.now, Sighting(rig.now if restamped else stamp, frozen)
    )
    assert rig.run() == 'target_lost'
    assert 'only repeats' in rig.sequencer.reason and not rig.commands


def test_a_detector_with_no_noise_and_no_stamps_will_do(rig):
    rig.detect = lambda: rig.sequencer.see(rig.now, Sighting(0.0, pose_at(GOODS)))
    assert rig.pick() == 'picked'


@pytest.mark.parametrize('rate', [2.0, 20.0])
def test_goods_moved_while_the_arm_swings_out_are_observed_again(rate):
    rig = Rig(sigma=0.003)
    rig.detector_rate = rate
    rig.pick(until=lambda: rig.commands)
    rig.goods += (0.0, -0.03, 0.0)
    assert rig.run() == 'picked'
    assert rig.grasp_error < 0.005


@pytest.mark.parametrize(
    ('sigma', 'rate', 'outcome'), [(0, 20, 'picked'), (0.002, 0, 'target_lost')]
)
def test_goods_last_seen_elsewhere_are_not_approached_where_they_were(sigma, rate, outcome):
    rig = Rig(sigma=sigma)
    rig.pick(until=lambda: rig.commands)
    nearly_out = rig.now + rig.commands[-1].times[-1] - 0.2
    rig.run(until=lambda: rig.now > nearly_out)
    rig.goods += (0.0, -0.03, 0.0)
    rig.wait(0.15)
    rig.detector_rate = rate
    assert rig.run() == outcome
    assert rig.grasp_error < 0.001 if rate else 'close' not in rig.grips


@pytest.mark.parametrize(
    ('options', 'fault', 'code', 'words'),
    [
        ({'goods': (0.5, 0, 0.2)}, {}, 'out_of_reach', 'short of'),
        ({'goods': (0.2, 0, 0.03)}, {}, 'out_of_reach', 'out of reach'),
        ({'goods': (np.nan, 0, 0.2)}, {}, 'bad_input', 'NaN'),
        ({'sigma': 0.2}, {}, 'too_noisy', '5 mm is needed'),
        ({'sigma': 0.03, 'observe_timeout': 3}, {}, 'too_noisy', '5 mm is needed'),
        ({}, {'detector_rate': 0}, 'target_lost', 'goods_pose'),
        ({}, {'hidden': ['joint3']}, 'bad_joint_states', 'does not list joint3'),
    ],
)
def test_a_pick_that_cannot_work_names_the_cause_and_moves_nothing(options, fault, code, words):
    rig = Rig(**options)
    vars(rig).update(fault)
    assert rig.pick() == code
    assert words in rig.sequencer.reason
    assert not rig.commands and rig.sequencer.stowed


def test_stale_joint_states_move_nothing(rig):
    rig.tick()
    rig.hidden = rig.arm.chain.names
    rig.wait(1)
    assert rig.pick() == 'bad_joint_states'
    assert 'stale' in rig.sequencer.reason and not rig.commands


@pytest.mark.parametrize(('deaf', 'words'), [('joint1', 'trajectory'), (FINGER, 'does not close')])
def test_a_controller_that_does_not_obey_is_named(rig, deaf, words):
    rig.deaf = [deaf]
    assert rig.pick() == 'arm_not_following'
    assert words in rig.sequencer.reason


def test_a_gripper_that_stays_shut_is_not_driven_into_the_goods(rig):
    rig.arm.setpoints.follow(0, [FINGER], [1], [[-0.01]])
    rig.wait(1)
    rig.deaf = [FINGER]
    assert rig.pick() == 'arm_not_following'
    assert np.linalg.norm(rig.tip - rig.goods) > 0.04


def test_goods_taken_away_are_nothing_grasped_and_the_arm_comes_home(rig):
    rig.pick(until=lambda: len(rig.commands) == 3)
    rig.goods += 1.0
    assert rig.run() == 'nothing_grasped'
    assert rig.sequencer.stowed and not rig.sequencer.holding
    with pytest.raises(HazmatError, match='no goods to place'):
        rig.place()


def test_a_gripper_that_is_not_listed_is_trusted_and_the_status_says_so(rig):
    rig.hidden = [FINGER]
    assert rig.pick() == 'picked'
    assert 'grip unchecked' in rig.sequencer.reason and rig.sequencer.holding
    assert rig.place() == 'placed'
    assert not rig.sequencer.holding


INTERRUPTIONS = {
    'cancelled': lambda rig: rig.sequencer.cancel(),
    'emergency_stop': lambda rig: rig.sequencer.set_emergency_stop(True),
    'bad_joint_states': lambda rig: setattr(rig, 'hidden', rig.arm.chain.names),
}


@pytest.mark.parametrize('delay', [0.1, 1.5, 3.0])
@pytest.mark.parametrize('code', INTERRUPTIONS)
def test_an_interruption_holds_the_arm_still_and_keeps_the_goods(loaded, code, delay):
    began = loaded.now
    loaded.place(until=lambda: loaded.now > began + delay)
    INTERRUPTIONS[code](loaded)
    assert loaded.run() == code
    stopped_at = loaded.tip.copy()
    loaded.sequencer.set_emergency_stop(False)
    loaded.hidden = ()
    loaded.wait(5)
    assert np.linalg.norm(loaded.tip - stopped_at) < 0.015
    assert loaded.held and loaded.sequencer.holding and not loaded.grips

    loaded.sequencer.stow(loaded.now)
    assert loaded.run() == 'idle'
    assert loaded.held and loaded.sequencer.stowed and max(loaded.tilts) < 1


def test_time_that_jumps_back_ends_the_request(rig):
    rig.pick(until=lambda: rig.commands)
    rig.now = 0.0
    assert rig.run() == 'cancelled'
    assert 'time jumped back' in rig.sequencer.reason


@pytest.mark.parametrize(('point', 'code'), [(None, 'target_lost'), ((1, 0, 0.2), 'out_of_reach')])
def test_a_place_that_cannot_work_keeps_the_goods(loaded, point, code):
    assert loaded.place(point) == code
    assert loaded.sequencer.holding and not loaded.commands


def test_a_place_that_is_known_is_not_reported_missing(loaded):
    assert loaded.place(until=lambda: 'place_pose' in loaded.sequencer.reason) == 'placed'


def test_goods_stay_held_when_the_gripper_fails_to_open(loaded):
    loaded.deaf = [FINGER]
    assert loaded.place() == 'arm_not_following'
    assert loaded.sequencer.holding


def test_a_second_pick_never_drops_the_goods_even_after_a_restart(loaded):
    with pytest.raises(HazmatError, match='already holds goods'):
        loaded.pick()
    loaded.sequencer = Sequencer(ArmConfig())
    assert loaded.pick() == 'arm_not_following'
    assert loaded.held and loaded.grips == ['close']
    assert loaded.place() == 'placed'


def test_an_empty_gripper_left_ajar_is_found_empty(rig):
    rig.arm.positions[FINGER] = 0.0
    rig.arm.setpoints = Setpoints(rig.arm.positions)
    assert rig.pick() == 'picked'
    assert rig.grips == ['close', 'open', 'close']


def test_a_pick_works_once_a_dead_gripper_that_was_ajar_is_mended(rig):
    rig.arm.positions[FINGER] = 0.0
    rig.arm.setpoints = Setpoints(rig.arm.positions)
    rig.deaf = [FINGER]
    assert rig.pick() == 'arm_not_following'
    assert rig.grips == ['close'] and rig.sequencer.stowed
    rig.deaf = ()
    assert rig.pick() == 'picked'


def test_requests_are_refused_while_busy_and_during_an_emergency_stop(rig):
    rig.pick(until=lambda: True)
    with pytest.raises(HazmatError, match='busy'):
        rig.sequencer.stow(rig.now)
    rig.sequencer.set_emergency_stop(True)
    with pytest.raises(HazmatError, match='emergency stop'):
        rig.pick()


def test_stowing_a_stowed_arm_leaves_it_where_it_is(rig):
    before = rig.tip.copy()
    rig.sequencer.stow(rig.now)
    assert rig.run() == 'idle'
    assert rig.tip == pytest.approx(before) and not rig.grips
