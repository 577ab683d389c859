"""The Gazebo world as a file; test/gazebo runs it."""

from xml.etree import ElementTree

import numpy as np
import pytest
import yaml

from hazmat_qplanner import GridMap, HazmatError
from hazmat_qplanner.files import shipped
from hazmat_qplanner.gazebo.robot import robot_urdf
from hazmat_qplanner.gazebo.servos import Servos
from hazmat_qplanner.gazebo.world import walls, write_world
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.simulation.config import WorldConfig
from hazmat_qplanner.simulation.plant import load_plant, with_solids


def test_the_world_holds_each_solid_of_the_plant_and_downloads_nothing(tmp_path):
    world = ElementTree.parse(write_world(WorldConfig(), tmp_path))
    shapes = world.findall("world/model[@name='plant']/link/collision")
    assert [shape.get('name') for shape in shapes] == [s.name for s in load_plant().solids]
    assert not any('://' in path.read_text() for path in tmp_path.glob('*.*'))


@pytest.mark.parametrize('seed', range(5))
def test_walls_cover_exactly_the_occupied_cells_of_a_rotated_map(seed):
    cells = np.random.default_rng(seed).choice([0, 100], (12, 17)).repeat(2, axis=0)
    grid = GridMap(cells, 0.05, Pose(-1.0, 2.0, 0.4))
    empty = GridMap(np.zeros_like(cells), grid.resolution, grid.origin)
    assert with_solids(empty, walls(grid)).same_as(grid)
    assert all(wall.size[1] > 0.09 for wall in walls(grid))


def test_a_map_of_too_many_pieces_is_refused():
    with pytest.raises(HazmatError, match='crop it'):
        walls(GridMap(np.indices((200, 200)).sum(axis=0) % 2 * 100, 0.05))


def test_every_topic_of_the_robot_is_bridged():
    bridged = {
        e['gz_topic_name'] for e in yaml.safe_load(shipped('gazebo/bridge.yaml').read_text())
    }
    topics = {topic.text for topic in robot_urdf().iter('topic')}
    assert {'/arm', '/gripper', '/scan'} <= topics <= bridged


def test_a_trajectory_is_made_dense_and_counted_from_the_start_pose():
    servos = Servos()
    ((controller, points),) = servos.follow(5.0, ['joint2'], [1.0], [[0.0]])
    assert controller == 'arm' and len(points) == 100
    assert points[49] == (pytest.approx(0.5), pytest.approx([0.0, 0.5, 0.0, 0.0]))
    ((_, points),) = servos.follow(5.5, ['joint1'], [0.1], [[0.2]])
    assert points[-1] == (pytest.approx(0.5), pytest.approx([0.2, 1.0, 0.0, 0.0]))
