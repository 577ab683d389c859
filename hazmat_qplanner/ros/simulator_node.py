"""``simulator_node``: the built-in robot and its world, on the topics of a real one."""

from collections.abc import Sequence
from typing import Any

from nav_msgs.msg import OccupancyGrid
from numpy.typing import ArrayLike
from rclpy.time import Time
from std_msgs.msg import Header

from hazmat_qplanner.ros.convert import frame_name, grid_to_msg
from hazmat_qplanner.ros.frames import FrameConfig
from hazmat_qplanner.ros.node import HazmatNode, run
from hazmat_qplanner.ros.sim_clock import SimClock
from hazmat_qplanner.ros.sim_commands import Commands
from hazmat_qplanner.ros.sim_sensors import Sensors
from hazmat_qplanner.ros.topics import LATCHED
from hazmat_qplanner.simulation.config import Mishaps, WorldConfig
from hazmat_qplanner.simulation.plant import box
from hazmat_qplanner.simulation.world import World


class SimulatorNode(HazmatNode):
    """Steps a `World`, and reports its ground truth on ``~/status``."""

    def __init__(self, **options: Any) -> None:
        super().__init__('simulator_node', **options)
        self.world = World(self.declare(WorldConfig))
        self._apply(self.declare(Mishaps, self._apply))
        frames = self.declare(FrameConfig)
        map_frame = frame_name(frames.map_frame)
        self._sensors = Sensors(self, self.world, map_frame, frames.pose_source == 'tf')
        self._pacer = SimClock(self, self._step).pacer
        self._verdict: dict[str, Any] = {}
        Commands(self, self._drive, self._move_joints)
        if self.world.config.publish_map:
            grid = grid_to_msg(self.world.map, Header(frame_id=map_frame))
            self.create_publisher(OccupancyGrid, 'map', LATCHED).publish(grid)
        self._report()

    def _apply(self, mishaps: Mishaps) -> None:
        self._cut = mishaps.cut_sensors
        self.world.set_obstacles(box('obstacle', 'crate', sides, 0.4) for sides in mishaps.boxes)

    def _drive(self, speed: float, turn_rate: float) -> None:
        self.world.base.command(speed, turn_rate)
        self._pacer.note_command()

    def _move_joints(self, names: Sequence[str], times: ArrayLike, points: ArrayLike) -> None:
        self.world.arm.setpoints.follow(self.world.time, names, times, points)

    def _step(self, stamp: Time, duration: float) -> None:
        self.world.step(duration)
        self._sensors.publish(stamp.to_msg(), self._cut)
        self._report()

    def _report(self) -> None:
        verdict = self.world.verdict()
        if verdict != self._verdict:
            self._verdict = verdict
            reason = f'goods {verdict["goods"]}, {verdict["collisions"]} collisions'
            self.status.report('running', reason, **verdict)


def main() -> int:
    """Run the node."""
    return run(SimulatorNode)
