import numpy as np
import pytest

from hazmat_qplanner.delivery.errand import Action, Courier, ErrandError, Step
from hazmat_qplanner.errors import CancelledError, NoRouteError
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.simulation.plant import load_plant

STATIONS = load_plant().stations
STORE = STATIONS['store']
AWAY = Pose(3.0, 3.0)
FETCH = ['fetching store', 'docking store', 'picking store', 'undocking store']
CARRY = ['carrying lab', 'docking lab', 'placing lab', 'undocking lab']


def started(text='store lab', robot=AWAY, holding=False, stowed=True, courier=None):
    courier = courier or Courier(STATIONS)
    courier.accept(text)
    courier.feel(robot, holding, reaching=False)
    courier.begin(robot, stowed)
    return courier


def grasp(courier):
    for holding in (False, True):
        courier.feel(STORE.dock, holding, reaching=True)


def steps(courier, until='delivered'):
    """Do each step perfectly, and list them."""
    done = []
    while courier.state != until:
        done.append(f'{courier.state} {courier.step.station.name}')
        if courier.state == 'picking':
            grasp(courier)
        elif courier.state == 'placing':
            courier.feel(courier.step.goal, holding=False, reaching=False)
        courier.advance(courier.step.goal)
    return done


def stranded():
    courier = started()
    steps(courier, until='carrying')
    courier.fail(NoRouteError('no way through'))
    return courier


def test_an_errand_is_fetch_pick_carry_place():
    assert steps(started()) == FETCH + CARRY


def test_a_robot_at_the_approach_docks_at_once():
    assert steps(started(robot=STORE.approach)) == FETCH[1:] + CARRY


def test_a_robot_left_in_a_dock_stows_and_backs_out_before_it_turns():
    courier = started(robot=STATIONS['waste'].dock, stowed=False)
    assert steps(courier) == ['stowing store', 'undocking waste', *FETCH, *CARRY]


def test_a_second_errand_is_refused_and_the_first_goes_on():
    courier = started()
    with pytest.raises(ErrandError, match='another errand is running'):
        courier.accept('lab store')
    assert steps(courier) == FETCH + CARRY


def test_a_drive_that_ends_elsewhere_is_not_followed_by_docking():
    with pytest.raises(ErrandError, match='not safe to dock'):
        started().advance(STORE.approach.compose(Pose(y=0.2)))


def test_a_failure_with_goods_in_hand_says_where_they_are():
    assert stranded().account(Pose(3.2, 2.5)) == (
        'no way through (while carrying on the way to lab); '
        'holding the goods from store at x 3.20, y 2.50'
    )


@pytest.mark.parametrize('text', ['store lab', 'lab lab'])
def test_goods_in_hand_are_carried_on_without_another_pick(text):
    assert steps(started(text, holding=True, courier=stranded())) == CARRY


@pytest.mark.parametrize('courier', [stranded(), Courier(STATIONS)], ids=['other', 'unknown'])
def test_goods_in_hand_are_never_delivered_as_those_of_another_station(courier):
    with pytest.raises(ErrandError, match='not known to be from waste'):
        started('waste lab', holding=True, courier=courier)


def test_goods_grasped_by_a_pick_that_is_cut_short_are_known_to_be_from_its_station():
    courier = started()
    steps(courier, until='picking')
    grasp(courier)
    courier.fail(CancelledError('cancelled'))
    assert steps(started(holding=True, courier=courier)) == CARRY


def test_goods_that_a_pick_finds_in_the_gripper_are_of_unknown_origin():
    courier = started()
    steps(courier, until='picking')
    courier.feel(STORE.dock, holding=True, reaching=False)
    courier.fail(CancelledError('the gripper does not close'))
    with pytest.raises(ErrandError, match='not known to be from store'):
        started(holding=True, courier=courier)


def test_goods_picked_outside_an_errand_are_not_taken_for_those_before_them():
    courier = started()
    steps(courier)
    grasp(courier)
    with pytest.raises(ErrandError, match='not known to be from store'):
        started(holding=True, courier=courier)


@pytest.mark.parametrize('state', ['undocking', 'carrying'])
def test_goods_lost_on_the_way_fail_the_errand_and_the_spot_is_kept(state):
    courier = started()
    steps(courier, until=state)
    with pytest.raises(ErrandError) as caught:
        courier.feel(Pose(3.2, 2.5), holding=False, reaching=False)
    courier.fail(caught.value)
    assert caught.value.code == 'goods_lost'
    assert courier.account(AWAY).endswith('let go of the goods from store at x 3.20, y 2.50')


def test_a_failure_after_the_release_says_where_the_goods_were_left():
    courier = started('lab lab', holding=True)
    steps(courier, until='undocking')
    courier.fail(CancelledError('cancelled'))
    assert courier.account(AWAY).endswith('let go of the goods at x 6.90, y 0.60')


def test_an_errand_to_its_own_source_is_refused():
    with pytest.raises(ErrandError, match='both store'):
        started('store store')


def test_a_cancelled_errand_makes_room_for_the_next():
    courier = started()
    courier.fail(CancelledError('cancelled'))
    assert (courier.state, courier.step) == ('cancelled', None)
    assert steps(started(courier=courier)) == FETCH + CARRY


def test_undocking_faces_against_the_travel():
    path = Step(Action.UNDOCK, STORE).dock_path(STORE.dock)
    assert np.allclose(path[[0, -1]], [STORE.dock, STORE.approach])
    assert np.allclose(path[:, 2], STORE.dock.yaw)
