"""The demo plant, from its one description. Run this module to rewrite its map and stations."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import yaml
from numpy.typing import NDArray
from PIL import Image

from hazmat_qplanner.delivery.stations import Station
from hazmat_qplanner.files import number, numbers, read_yaml, shipped
from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.maps.grid import FREE, OCCUPIED, GridMap

# A stand is a tray on a pedestal. The tray overhangs the lidar's plane, so that the goods are
# within the arm's short reach while all that the lidar sees is outside the robot's radius.
TRAY_BOTTOM, TRAY_TOP = 0.16, 0.17
_STAND_WIDTH = 0.3
_TRAY, _PEDESTAL = (-0.05, 0.25), (0.05, 0.25)  # near and far edge, m beyond the goods
_DOCK, _APPROACH = 0.25, 0.55  # m short of the goods


@dataclass(frozen=True)
class Solid:
    """An upright box or cylinder: its centre, its size along its own x and y, and its z range."""

    name: str
    kind: str
    shape: str
    pose: Pose
    size: tuple[float, float]
    bottom: float
    top: float

    def covers(self, points: Floats) -> NDArray[np.bool_]:
        """Which map-frame points (..., 2) lie in its outline."""
        local = np.abs(self.pose.inverse().apply(points)) / self.size * 2
        return np.linalg.norm(local, np.inf if self.shape == 'box' else 2, axis=-1) <= 1


@dataclass(frozen=True)
class Goods:
    """The container, an upright cylinder, and the station at whose ``place`` its centre starts."""

    station: str
    radius: float
    height: float


@dataclass(frozen=True)
class Plant:
    """``solids`` are on the map, stands included. ``unmapped`` ones lie on the errand's route."""

    size: tuple[float, ...]
    resolution: float
    start: Pose
    solids: tuple[Solid, ...]
    unmapped: tuple[Solid, ...]
    stations: dict[str, Station]
    goods: Goods
    errand: tuple[str, ...]

    def grid(self, height: float | None = None) -> GridMap:
        """The map. With ``height``, only what a level cut that far above the floor meets."""
        columns, rows = (round(side / self.resolution) for side in self.size)
        empty = GridMap(np.full((rows, columns), FREE, dtype=np.int8), self.resolution)
        cut = [s for s in self.solids if height is None or s.bottom <= height <= s.top]
        return with_solids(empty, cut)


def with_solids(grid: GridMap, solids: Iterable[Solid]) -> GridMap:
    """A copy of ``grid`` in which the cells whose centres lie in a solid are occupied."""
    cells = grid.cells.copy()
    for solid in solids:
        centre = np.array(grid.locate(*solid.pose[:2]))
        reach = math.hypot(*solid.size) / 2 / grid.resolution + 1
        low, high = np.clip([centre - reach, centre + reach], 0, cells.shape[::-1]).astype(int)
        window = np.s_[low[1] : high[1], low[0] : high[0]]
        centres = grid.to_world(np.moveaxis(np.mgrid[window][::-1], 0, -1))
        cells[window][solid.covers(centres)] = OCCUPIED
    return GridMap(cells, grid.resolution, grid.origin)


def box(name: str, kind: str, corners: Iterable[float], height: float) -> Solid:
    """A box on the floor, from its x_min, y_min, x_max, y_max."""
    left, bottom, right, top = corners
    centre = Pose((left + right) / 2, (bottom + top) / 2)
    return Solid(name, kind, 'box', centre, (abs(right - left), abs(top - bottom)), 0.0, height)


def load_plant() -> Plant:
    """The plant that the package ships."""
    text = read_yaml(shipped('plant/plant.yaml'))
    radius, height = (number(text['goods'][key], key) for key in ('radius', 'height'))
    solids = [_solid(*item) for item in text['solids'].items()]
    stations = {}
    for name, value in text['stands'].items():
        spot = Pose(*numbers(value, name, [3]))
        solids += [
            _stand_part(name, 'pedestal', spot, _PEDESTAL, (0.0, TRAY_BOTTOM)),
            _stand_part(name, 'tray', spot, _TRAY, (TRAY_BOTTOM, TRAY_TOP)),
        ]
        approach, dock = spot.compose(Pose(-_APPROACH)), spot.compose(Pose(-_DOCK))
        stations[name] = Station(name, approach, dock, (spot.x, spot.y, TRAY_TOP + height / 2))
    return Plant(
        size=numbers(text['size'], 'size', [2]),
        resolution=number(text['resolution'], 'resolution'),
        start=Pose(*numbers(text['start'], 'start', [3])),
        solids=tuple(solids),
        unmapped=tuple(_solid(*item) for item in text['unmapped'].items()),
        stations=stations,
        goods=Goods(text['goods']['station'], radius, height),
        errand=tuple(text['errand']),
    )


def _solid(name: str, entry: dict[str, Any]) -> Solid:
    height = number(entry['height'], f'the height of {name}')
    if 'box' in entry:
        return box(name, entry['kind'], numbers(entry['box'], name, [4]), height)
    x, y, radius = numbers(entry['cylinder'], name, [3])
    return Solid(name, entry['kind'], 'cylinder', Pose(x, y), (2 * radius, 2 * radius), 0.0, height)


def _stand_part(
    station: str, kind: str, spot: Pose, edges: tuple[float, float], span: tuple[float, float]
) -> Solid:
    near, far = edges
    centre = spot.compose(Pose((near + far) / 2))
    return Solid(f'{station}_{kind}', kind, 'box', centre, (far - near, _STAND_WIDTH), *span)


def write_files(plant: Plant, folder: Path) -> None:
    """Write map.yaml, map.png and stations.yaml."""
    greys = np.where(plant.grid().cells[::-1] == FREE, 254, 0).astype(np.uint8)
    Image.fromarray(greys).save(folder / 'map.png')
    description = {
        'image': 'map.png',
        'resolution': plant.resolution,
        'origin': [0.0, 0.0, 0.0],
        'negate': 0,
        'occupied_thresh': 0.65,
        'free_thresh': 0.196,
    }
    stations = {
        name: {
            field: np.round(getattr(station, field), 5).tolist()
            for field in ('approach', 'dock', 'place')
        }
        for name, station in plant.stations.items()
    }
    legend = "# approach and dock: the robot's x, y, yaw. place: x, y, z of the goods' centre.\n"
    for name, comment, data in [
        ('map.yaml', '', description),
        ('stations.yaml', legend, {'stations': stations}),
    ]:
        body = yaml.safe_dump(data, default_flow_style=None, sort_keys=False)
        (folder / name).write_text(f'# Made from plant.yaml.\n{comment}{body}')


if __name__ == '__main__':
    write_files(load_plant(), shipped('plant'))
