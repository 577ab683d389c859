"""The Gazebo world: a plant's solids, its container and the robot."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.files import shipped
from hazmat_qplanner.gazebo.elements import add, add_system, box_inertia
from hazmat_qplanner.gazebo.robot import robot_urdf
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.maps.grid import OCCUPIED, GridMap
from hazmat_qplanner.simulation.config import WorldConfig
from hazmat_qplanner.simulation.plant import Goods, Solid, box, load_plant
from hazmat_qplanner.simulation.world import World

SERVER = ['gz', 'sim', '-s', '--headless-rendering']  # followed by the world's file
WINDOW = ['gz', 'sim', '-g']
MAX_WALLS = 2000
_WALL_HEIGHT = 0.6  # m
_CONTAINER_MASS = 0.08  # kg
_OUT_OF_THE_WAY = (1000.0, 1000.0, 0.05)
_COLOURS = {
    'wall': (0.8, 0.8, 0.78),
    'bund': (0.9, 0.75, 0.1),
    'tank': (0.55, 0.65, 0.75),
    'rack': (0.15, 0.3, 0.6),
    'pedestal': (0.3, 0.3, 0.32),
    'tray': (0.1, 0.55, 0.3),
    'crate': (0.65, 0.45, 0.25),
    'container': (0.85, 0.1, 0.1),
}


def write_world(config: WorldConfig, folder: Path) -> Path:
    """Write the world that the built-in simulator would start with, and return its file."""
    scene, plant = World(config), load_plant()
    robot_file, world_file = folder / 'robot.urdf', folder / 'world.sdf'
    ElementTree.ElementTree(robot_urdf()).write(robot_file)
    document = ElementTree.parse(shipped('gazebo/world.sdf'))
    world = document.findall('world')[0]
    solids = list(plant.solids) if scene.map.same_as(plant.grid()) else walls(scene.map)
    if config.stations:
        places = [station.place for station in scene.stations.values()]
        solids += [_shelf(index, place, plant.goods) for index, place in enumerate(places)]
    add(add_model(world, 'plant', solids), 'static', True)
    # The world starts only once the container is free of the gripper, so there always is one.
    position = scene.goods.position.tolist() if scene.goods else _OUT_OF_THE_WAY
    _add_container(world, plant.goods, position)
    x, y, yaw = scene.base.pose
    add(
        world,
        'include',
        {'uri': robot_file.resolve(), 'name': 'robot', 'pose': (x, y, 0, 0, 0, yaw)},
    )
    ElementTree.indent(document)
    document.write(world_file)
    return world_file


def walls(grid: GridMap) -> list[Solid]:
    """Boxes that cover the occupied cells: each run in a row, joined with its like above it."""
    occupied = np.pad(grid.cells == OCCUPIED, ((0, 1), (1, 1)))
    solids: list[Solid] = []
    first_rows: dict[tuple[int, int], int] = {}
    for row, cells in enumerate(occupied):
        edges = np.flatnonzero(np.diff(cells)).tolist()
        runs = {run: first_rows.get(run, row) for run in zip(edges[::2], edges[1::2], strict=True)}
        for (left, right), bottom in first_rows.items():
            if (left, right) not in runs:
                corners = [grid.resolution * side for side in (left, bottom, right, row)]
                wall = box(f'wall_{len(solids)}', 'wall', corners, _WALL_HEIGHT)
                solids.append(replace(wall, pose=grid.origin.compose(wall.pose)))
        if len(solids) > MAX_WALLS:
            raise InputError(
                f'the map takes more than {MAX_WALLS} boxes to build in Gazebo: crop it, '
                'or use sim.launch.py'
            )
        first_rows = runs
    return solids


def add_model(parent: Element, name: str, solids: Iterable[Solid]) -> Element:
    """Add a model whose one link is made of ``solids``."""
    model = add(parent, 'model', name=name)
    link = add(model, 'link', name=name)
    for solid in solids:
        x, y, yaw = solid.pose
        height = solid.top - solid.bottom
        shapes: dict[str, Any] = {
            'box': {'size': (*solid.size, height)},
            'cylinder': {'radius': solid.size[0] / 2, 'length': height},
        }
        body = {
            'pose': (x, y, solid.bottom + height / 2, 0, 0, yaw),
            'geometry': {solid.shape: shapes[solid.shape]},
        }
        colour = (*_COLOURS.get(solid.kind, _COLOURS['wall']), 1)
        add(link, 'collision', body, name=solid.name)
        add(
            link,
            'visual',
            {**body, 'material': {'ambient': colour, 'diffuse': colour}},
            name=solid.name,
        )
    return model


def _shelf(index: int, place: Sequence[float], goods: Goods) -> Solid:
    """Something for the goods to stand on, at a station of the user's."""
    x, y, z = place
    top = z - goods.height / 2
    return Solid(f'shelf_{index}', 'tray', 'cylinder', Pose(x, y), (0.1, 0.1), top - 0.01, top)


def _add_container(world: Element, goods: Goods, position: Sequence[float]) -> None:
    """A model whose origin is its centre, and which reports where that is."""
    width, height = 2 * goods.radius, goods.height
    shape = Solid(
        'container', 'container', 'cylinder', Pose(), (width, width), -height / 2, height / 2
    )
    model = add_model(world, 'container', [shape])
    add(model, 'pose', (*position, 0, 0, 0))
    inertia = box_inertia(_CONTAINER_MASS, (width, width, height))
    add(model.findall('link')[0], 'inertial', {'mass': _CONTAINER_MASS, 'inertia': inertia})
    add_system(
        model,
        'PosePublisher',
        publish_model_pose=True,
        publish_nested_model_pose=True,
        publish_link_pose=False,
        update_frequency=20,
    )
