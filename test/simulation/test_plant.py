import numpy as np
import pytest

from hazmat_qplanner import load_map
from hazmat_qplanner.delivery.stations import load_stations
from hazmat_qplanner.files import shipped
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.maps.grid import GridMap
from hazmat_qplanner.robot import Footprint
from hazmat_qplanner.simulation.plant import box, load_plant, with_solids

PLANT = load_plant()


def clearance(grid, pose):
    blocked = grid.to_world(np.argwhere(grid.cells)[:, ::-1])
    return np.linalg.norm(blocked - pose[:2], axis=1).min()


def test_the_shipped_map_is_the_description():
    assert load_map(shipped('plant/map.yaml')).same_as(PLANT.grid())


def test_the_shipped_stations_are_the_description():
    stations = load_stations(shipped('plant/stations.yaml'))
    assert list(stations) == list(PLANT.stations)
    for name, station in stations.items():
        for field in ('approach', 'dock', 'place'):
            described = getattr(PLANT.stations[name], field)
            assert getattr(station, field) == pytest.approx(described, abs=1e-4)


@pytest.mark.parametrize('station', PLANT.stations.values(), ids=PLANT.stations)
def test_a_dock_is_inside_the_planning_margin_but_clear_of_what_the_lidar_sees(station):
    keep_away = Footprint().keep_away
    assert clearance(PLANT.grid(), station.dock) < keep_away
    assert clearance(PLANT.grid(), station.approach) > keep_away
    assert clearance(PLANT.grid(height=0.132), station.dock) > keep_away


def test_a_box_is_drawn_on_a_rotated_map_and_clipped_at_its_edge():
    grid = GridMap(np.zeros((10, 10)), 0.1, Pose(1.0, 0.0, np.pi / 2))
    boxes = [box('edge', 'crate', (0.8, -5, 7, 0.3), 1), box('away', 'crate', (8, 8, 9, 9), 1)]
    expected = np.zeros((10, 10))
    expected[:2, :3] = 100
    assert np.array_equal(with_solids(grid, boxes).cells, expected)
