"""The whole simulated world: the robot, the goods and the liquid, judged by ground truth."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from hazmat_qplanner.delivery.stations import Station, find_station, load_stations
from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.maps.files import load_map
from hazmat_qplanner.maps.grid import FREE, OCCUPIED, GridMap
from hazmat_qplanner.scan import Scan
from hazmat_qplanner.simulation.arm import SimulatedArm
from hazmat_qplanner.simulation.base import SimulatedBase
from hazmat_qplanner.simulation.config import WorldConfig
from hazmat_qplanner.simulation.goods import BASE_HEIGHT, Detector, Load
from hazmat_qplanner.simulation.lidar import ANGLES, MOUNT, RANGE_MAX, RANGE_MIN, Lidar
from hazmat_qplanner.simulation.liquid import Liquid
from hazmat_qplanner.simulation.plant import Solid, load_plant, with_solids

STEP = 0.05  # s
SCAN_EVERY = 2  # steps
LIDAR_HEIGHT = 0.132  # m; the base passes under whatever is higher
_SUBSTEP = 0.01  # s
_DROP_DISTANCE = 1.3  # m between the loaded robot and the stray box when that falls


class World:
    """What the robot can see and hit is its ``map`` and the ``obstacles``."""

    def __init__(self, config: WorldConfig) -> None:
        self.config = config
        plant = load_plant()
        self.map = load_map(config.map) if config.map else plant.grid()
        in_plant = self.map.same_as(plant.grid())
        self._walls = plant.grid(LIDAR_HEIGHT) if in_plant else self.map
        self._falling = list(plant.unmapped) if in_plant and config.stray_box else []
        self._fallen: list[Solid] = []
        self.stations: dict[str, Station] = plant.stations if in_plant else {}
        if config.stations:
            self.stations = load_stations(config.stations)

        random = np.random.default_rng(config.simulation_seed)
        start = Pose(*config.start_pose) if config.start_pose else None
        start = start or (plant.start if in_plant else _roomiest(self.map))
        self.base = SimulatedBase(start, config, random)
        self.arm = SimulatedArm()
        self.lidar = Lidar(self._walls, random)
        self._detector = Detector(config, random)
        self.liquid = Liquid(config.slosh_frequency * (1 + config.slosh_error))
        self.goods: Load | None = None
        if self.stations:
            home = find_station(self.stations, config.goods_station or next(iter(self.stations)))
            self.goods = Load(plant.goods.radius, home, list(self.stations.values()))

        self.steps = self.collisions = 0
        self.ranges: Floats | None = None  # the lidar's readings, if it swept in this step
        self.detection_error = math.nan  # m, of this step's detection
        self._touching = False
        self.set_obstacles([])
        if self._walls.sample(start[:2], OCCUPIED) != FREE or self._overlap(start):
            raise SettingError(f'the robot does not fit at start_pose {start.x:g}, {start.y:g}')

    @property
    def time(self) -> float:
        """Seconds since the start."""
        return self.base.time

    @property
    def holding(self) -> bool:
        """Whether the goods are in the gripper."""
        return self.goods is not None and self.goods.held

    @property
    def at_rest(self) -> bool:
        """Whether the base stands still."""
        return abs(self.base.speed) < 1e-3 and abs(self.base.turn_rate) < 1e-2

    @property
    def obstacles(self) -> list[Solid]:
        """All that is in the way but not on the map."""
        return self._placed + self._fallen

    def set_obstacles(self, solids: Iterable[Solid]) -> None:
        """Replace the obstacles that were set before."""
        self._placed = list(solids)
        self._solid = with_solids(self._walls, self.obstacles)
        self.lidar.look_at(self._solid)

    def step(self, duration: float = STEP) -> None:
        """Advance by ``duration`` seconds."""
        before, count = self.base.pose, max(1, round(duration / _SUBSTEP))
        for _ in range(count):
            self.base.step(duration / count)
            carried = self.base.velocity_at(self.arm.tip[0, 3]) if self.holding else 0j
            self.liquid.step(duration / count, carried)
        self._collide(before)
        self.arm.step(self.time, duration, self.goods.between_fingers if self.goods else 0.0)
        if self.goods:
            self.goods.step(self.tip(), self.arm.opening)
        for solid in list(self._falling):
            if self.holding and before.distance(solid.pose) < _DROP_DISTANCE:
                self._falling.remove(solid)
                self._fallen.append(solid)
                self.set_obstacles(self._placed)
        self.steps += 1
        self.ranges = None if self.steps % SCAN_EVERY else self.lidar.ranges(self.base.pose)
        self.detection_error = math.nan

    def tip(self) -> Floats:
        """The true 4 x 4 pose of the gripper's tip in the map frame."""
        pose = self.base.pose.matrix() @ self.arm.tip
        pose[2, 3] += BASE_HEIGHT
        return pose

    def scan(self) -> Scan | None:
        """This step's sweep, if there was one, as a node would hand it on."""
        if self.ranges is None:
            return None
        return Scan.clean(MOUNT, ANGLES, self.ranges, RANGE_MIN, RANGE_MAX)

    def detect(self) -> Floats | None:
        """A noisy position of the goods in the base frame, if they stand in view."""
        if self.goods is None or self.goods.held:
            return None
        truth = to_base(self.base.pose, self.goods.position)
        if (detection := self._detector.detect(truth)) is not None:
            self.detection_error = math.dist(detection, truth)
        return detection

    def verdict(self) -> dict[str, Any]:
        """The ground truth on how things stand. Errors are in metres, or None before the event."""
        goods = self.goods
        return {
            'collisions': self.collisions,
            'at_rest': self.at_rest,
            'goods': goods.whereabouts if goods else 'absent',
            'pick_error': goods and goods.pick_error,
            'place_error': goods and goods.place_error,
        }

    def _collide(self, before: Pose) -> None:
        """Count each new contact. The wheels slip while the base pushes into something."""
        overlap = self._overlap(self.base.pose)
        if overlap and not self._touching:
            self.collisions += 1
        self._touching = overlap > 0
        if overlap and overlap > self._overlap(before) > 0:
            self.base.pose = Pose(before.x, before.y, self.base.pose.yaw)

    def _overlap(self, pose: Pose) -> float:
        """How far the centre of an occupied cell lies inside the robot's radius, m."""
        grid, radius = self._solid, self.config.robot_radius
        column, row = grid.locate(pose.x, pose.y)
        reach = radius / grid.resolution
        left, bottom = max(math.ceil(column - reach), 0), max(math.ceil(row - reach), 0)
        right, top = max(int(column + reach) + 1, 0), max(int(row + reach) + 1, 0)
        rows, columns = np.nonzero(grid.cells[bottom:top, left:right] == OCCUPIED)
        if not len(rows):
            return 0.0
        nearest = np.hypot(columns + left - column, rows + bottom - row).min()
        return max(radius - float(nearest) * grid.resolution, 0.0)


def to_base(base: Pose, point: Floats | tuple[float, ...]) -> Floats:
    """A map-frame x, y, z as seen from base_link."""
    x, y, _ = base.inverse().compose(Pose(point[0], point[1]))
    return np.array([x, y, point[2] - BASE_HEIGHT])


def _roomiest(grid: GridMap) -> Pose:
    """The free cell that is furthest from any other kind."""
    from scipy.ndimage import distance_transform_cdt

    room = distance_transform_cdt(np.pad(grid.cells == FREE, 1))[1:-1, 1:-1]
    row, column = np.unravel_index(room.argmax(), room.shape)
    return Pose(*grid.to_world((column, row)).tolist())
