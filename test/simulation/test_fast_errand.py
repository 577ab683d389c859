import pytest

from hazmat_qplanner.simulation.fast_errand import FastRobot
from hazmat_qplanner.simulation.plant import box


def test_errands_in_a_row_serve_every_station_on_an_imperfect_robot():
    robot = FastRobot({'localisation_error': 0.01, 'drive_latency': 0.1, 'simulation_seed': 3})
    for source, target in [('store', 'reactor'), ('reactor', 'lab'), ('lab', 'waste')]:
        figures = robot.run(f'{source} {target}').figures(target)
        assert (figures['delivered'], figures['collisions']) == (True, 0)
        assert figures['pick_error'] < 0.005
        assert figures['place_error'] < 0.02


def test_a_walled_in_robot_holds_the_goods_and_can_take_them_back():
    robot = FastRobot({})
    robot.world.set_obstacles([box('gate', 'crate', (2.4, 1.9, 2.6, 3.9), 0.4)])
    trace = robot.run('store lab')
    assert (trace.state, robot.world.holding, robot.world.at_rest) == ('failed', True, True)
    assert 'holding the goods from store at x' in trace.reason
    assert robot.run('store store').figures('store')['delivered']


def test_an_empty_stand_fails_the_errand_and_the_next_one_backs_out_of_its_dock():
    robot = FastRobot({'goods_station': 'waste'})
    assert 'target lost' in robot.run('store lab').reason
    trace = robot.run('waste store')
    assert trace.moments[0].state == 'undocking'
    assert trace.world.goods.position == pytest.approx((0.35, 1.0, 0.22), abs=0.02)
    assert trace.world.collisions == 0
