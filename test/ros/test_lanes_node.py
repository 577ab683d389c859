import numpy as np
import pytest
from floors import clearance
from ros.test_planner_node import Rig

from hazmat_qplanner import GridMap, HazmatError, load_map
from hazmat_qplanner.files import shipped
from hazmat_qplanner.geometry import Pose

PLANT = load_map(shipped('plant/map.yaml'))
LANES = str(shipped('graphs/plant_lanes.geojson'))
REACTOR = (7.1, 4.6, 0.0)


def plant_with(left, bottom, right, top):
    cells = PLANT.cells.copy()
    cells[round(bottom * 20) : round(top * 20), round(left * 20) : round(right * 20)] = 100
    return GridMap(cells, PLANT.resolution)


def corners(path):
    return path[1:-1][np.abs(np.diff(path[:-1, 2])) > 1e-3, :2]


def test_a_goal_and_a_query_both_keep_to_the_lanes(ros):
    rig = Rig(ros, PLANT, Pose(2.0, 3.3, 0), route_graph=LANES)
    for path in (rig.go(REACTOR), rig.ask(REACTOR)):
        assert corners(path) == pytest.approx(np.array([(2.0, 2.7), (7.1, 2.7)]), abs=1e-3)
        assert path[-1] == pytest.approx(REACTOR)


def test_a_lane_that_the_scan_shows_blocked_is_given_up_for_another(ros):
    rig = Rig(ros, PLANT, Pose(2.5, 2.7, 0), route_graph=LANES)
    assert rig.go(REACTOR)[:, 1].min() == pytest.approx(2.7, abs=1e-3)
    world = plant_with(4.4, 2.5, 4.8, 2.9)

    path = rig.after(lambda: setattr(rig, 'world', world))

    detour = [(3.4, 2.7), (3.4, 1.4), (7.1, 1.4)]
    assert corners(path) == pytest.approx(np.array(detour), abs=1e-3)
    assert clearance(world, path) >= 0.27


def test_with_every_lane_blocked_the_plan_is_withdrawn(ros):
    rig = Rig(ros, PLANT, Pose(0.9, 1.0, 0), route_graph=LANES)
    assert len(rig.go(REACTOR))

    assert len(rig.after(lambda: rig.send_map(plant_with(7.0, 3.5, 7.2, 3.7)))) == 0

    status = rig.wait_for('failed')
    assert status.values['code'] == 'no_route'
    assert 'lane' in status.reason


def test_the_node_does_not_plan_freely_when_its_lanes_cannot_be_read(ros, tmp_path):
    with pytest.raises(HazmatError, match=r'missing\.geojson'):
        Rig(ros, PLANT, route_graph=str(tmp_path / 'missing.geojson'))
