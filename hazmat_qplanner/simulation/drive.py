"""The fast drive: a follower, the base, the lidar and the liquid in one loop, without ROS."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.simulation.base import SimulatedBase
from hazmat_qplanner.simulation.lidar import Lidar
from hazmat_qplanner.simulation.liquid import Liquid

LOAD_AHEAD = 0.07  # m from the axle to the container in the stowed gripper
SCAN_PERIOD = 0.2  # s
_PHYSICS_STEP = 0.0125  # s, at most


@dataclass(frozen=True)
class Trace:
    """One row a tick: the time, true pose, command, and the liquid's largest displacement."""

    times: Floats
    poses: Floats
    commands: Floats
    slosh: Floats


class Drive:
    """Steps a follower against a simulated robot. Clear a ``*_works`` flag to cut that input."""

    def __init__(
        self, follower: Follower, base: SimulatedBase, lidar: Lidar, liquid: Liquid | None = None
    ) -> None:
        self.follower, self.base, self.lidar = follower, base, lidar
        self.liquid = liquid or Liquid(follower.config.slosh_frequency)
        self.scan_works = self.pose_works = True
        self._next_scan = 0.0
        self._rows: list[tuple[float, ...]] = []

    def tick(self, duration: float | None = None) -> None:
        """Sense, command, and let ``duration`` seconds pass: by default one control period."""
        base, senses = self.base, self.follower.senses
        if self.pose_works:
            senses.odometry(base.time, base.odometry)
            senses.location(base.time, base.localised)
        if self.scan_works and base.time >= self._next_scan:
            senses.scan(base.time, self.lidar.scan(base.pose))
            self._next_scan = base.time + SCAN_PERIOD - 1e-6
        command = self.follower.step(base.time)
        base.command(*command)
        row, slosh = (base.time, *base.pose, *command), 0.0
        duration = duration or 1 / self.follower.config.control_rate
        steps = math.ceil(duration / _PHYSICS_STEP - 1e-6)
        for _ in range(steps):
            base.step(duration / steps)
            self.liquid.step(duration / steps, base.velocity_at(LOAD_AHEAD))
            slosh = max(slosh, abs(self.liquid.displacement))
        self._rows.append((*row, slosh))

    def run(self, seconds: float, until: Callable[[], bool] = lambda: False) -> None:
        """Tick for that long, or until the condition holds."""
        end = self.base.time + seconds
        while self.base.time < end and not until():
            self.tick()

    def finish(self, timeout: float = 3600.0) -> None:
        """Tick until the follower has ended its plan."""
        self.run(timeout, until=lambda: not self.follower.busy)

    def trace(self) -> Trace:
        """Everything so far."""
        rows = np.array(self._rows).reshape(-1, 7)
        return Trace(rows[:, 0], rows[:, 1:4], rows[:, 4:6], rows[:, 6])
