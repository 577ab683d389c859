"""A lidar like the TurtleBot3's, in a world that is a grid."""

import math

import numpy as np

from hazmat_qplanner.compiled import load_kernel
from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.maps.grid import OCCUPIED, GridMap
from hazmat_qplanner.scan import Scan

MOUNT = Pose(-0.024)
ANGLES = np.arange(360, dtype=np.float64) * (math.tau / 360)
RANGE_MIN, RANGE_MAX = 0.12, 3.5


class Lidar:
    """Sees the occupied cells of its world as squares. ``noise`` is a standard deviation, m."""

    def __init__(self, world: GridMap, random: np.random.Generator, noise: float = 0.005) -> None:
        self._cast = load_kernel('simulation.lidar_kernel').cast
        self._random, self._noise = random, noise
        self.look_at(world)

    def look_at(self, world: GridMap) -> None:
        """Change the world, as when an obstacle appears or leaves."""
        self._world = world
        self._solid = (world.cells == OCCUPIED).view(np.uint8)

    def ranges(self, base: Pose) -> Floats:
        """The readings at `ANGLES` with the base at that pose: ``inf`` for no return."""
        sensor, cell = base.compose(MOUNT), self._world.resolution
        column, row = self._world.locate(sensor.x, sensor.y)
        angles = ANGLES + (sensor.yaw - self._world.origin.yaw)
        ranges = np.empty(len(ANGLES))
        self._cast(self._solid, column + 0.5, row + 0.5, angles, RANGE_MAX / cell, ranges)
        ranges = ranges * cell + self._random.normal(0, self._noise, len(ranges))
        ranges[ranges < RANGE_MIN] = -np.inf
        return ranges

    def scan(self, base: Pose) -> Scan:
        """The same sweep as a node would hand it on."""
        return Scan.clean(MOUNT, ANGLES, self.ranges(base), RANGE_MIN, RANGE_MAX)
