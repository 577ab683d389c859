"""What each launch file takes and which nodes it starts. Nothing here needs ROS."""

import re
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

from hazmat_qplanner.delivery.stations import load_stations
from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.files import brief, shipped
from hazmat_qplanner.maps.files import load_map
from hazmat_qplanner.settings import Settings, setting

Nodes = dict[str, dict[str, Any]]  # each executable, with the parameters that the launch decides

_NAMESPACE = re.compile(r'/?|(/?[A-Za-z_]\w*)(/[A-Za-z_]\w*)*/?', re.ASCII)


@dataclass(frozen=True)
class MapFiles(Settings):
    """Files in map_server's format. Each goes out on the topic of its own name."""

    map: str | None = setting(None, 'map file (YAML)')
    keepout_mask: str | None = setting(None, 'keep-out mask file (YAML)')
    speed_mask: str | None = setting(None, 'speed mask file (YAML)')

    def given(self) -> dict[str, str]:
        """The files that are set, by topic."""
        paths = {spec.name: getattr(self, spec.name) for spec in fields(MapFiles)}
        return {topic: path for topic, path in paths.items() if path}


@dataclass(frozen=True)
class PlannerLaunch(MapFiles):
    """planner.launch.py. The other launch files take these arguments too."""

    params_file: str | None = setting(None, 'ROS parameter file, applied over the defaults')
    namespace: str = setting('', 'namespace of every node, topic and TF tree')
    use_sim_time: bool = setting(False, "follow a simulator's clock")
    rviz: bool = setting(False, 'start RViz')

    def __post_init__(self) -> None:
        super().__post_init__()
        if not _NAMESPACE.fullmatch(self.namespace):
            raise SettingError(
                f'namespace must be names of letters, digits and _, each not starting with a '
                f'digit, such as robot1 or site/robot1, not {brief(self.namespace)}'
            )
        object.__setattr__(self, 'namespace', self.namespace.strip('/'))

    def nodes(self) -> Nodes:
        """The nodes of this package to start."""
        return {**_map_node(self.given()), 'planner_node': {}}

    def check_files(self) -> None:
        """Read each file, so that a mistake in one is reported before any node starts."""
        for path in self.given().values():
            load_map(path)

    def preset_files(self) -> list[Path]:
        """Parameter files that apply over the defaults and under ``params_file``."""
        return []

    def local_topics(self) -> list[str]:
        """Global topics that move into the namespace, so that robots do not share them."""
        return ['tf', 'tf_static']


@dataclass(frozen=True)
class ErrandLaunch(PlannerLaunch):
    """What the launch files that can run errands share."""

    stations: str | None = setting(None, 'stations file, which enables errands')

    def check_files(self) -> None:
        super().check_files()
        if self.stations:
            load_stations(self.stations)


@dataclass(frozen=True)
class RobotLaunch(ErrandLaunch):
    """robot.launch.py: a physical robot, or a simulator that is already running."""

    preset: str = setting(
        'none', "the robot's size and limits", choices=('none', 'burger', 'waffle_pi', 'waffle_arm')
    )
    drive: bool = setting(False, 'move the robot; otherwise only plan')
    arm: bool = setting(False, 'with drive, start arm_node; preset waffle_arm implies it')

    def nodes(self) -> Nodes:
        nodes = super().nodes()
        if not self.drive:
            return nodes
        nodes['follower_node'] = {}
        if self.arm or self.preset == 'waffle_arm':
            nodes['arm_node'] = {}
        if self.stations:
            if 'arm_node' not in nodes:
                raise SettingError('errands need an arm: add preset:=waffle_arm or arm:=true')
            nodes['delivery_node'] = {}
        return nodes

    def preset_files(self) -> list[Path]:
        return [] if self.preset == 'none' else [shipped(f'presets/{self.preset}.yaml')]


@dataclass(frozen=True)
class SimLaunch(ErrandLaunch):
    """sim.launch.py: the built-in simulator."""

    use_sim_time: bool = setting(True, "follow the simulator's clock")

    def nodes(self) -> Nodes:
        masks = replace(self, map=None).given()  # the simulator publishes the map
        return {**_map_node(masks), **self._robot(), 'simulator_node': {}}

    def local_topics(self) -> list[str]:
        return [*super().local_topics(), 'clock']

    def _robot(self) -> Nodes:
        nodes: Nodes = {'planner_node': {}, 'follower_node': {}, 'arm_node': {}}
        if self.stations or not self.map:
            nodes['delivery_node'] = {}
        return nodes


@dataclass(frozen=True)
class GazeboLaunch(SimLaunch):
    """gazebo.launch.py: the demo plant, or the walls of a map, in Gazebo."""

    gui: bool = setting(True, "show Gazebo's window")
    bridge: bool = setting(True, 'start ros_gz_bridge; false if the topics cross another way')

    def nodes(self) -> Nodes:
        if not self.use_sim_time:
            raise SettingError('Gazebo stamps its messages with its own clock: drop use_sim_time')
        files = {'map': str(shipped('plant/map.yaml')), **self.given()}
        return {**_map_node(files), **self._robot(), 'gazebo_node': {}}


def _map_node(files: dict[str, str]) -> Nodes:
    return {'map_node': {'map': '', **files}} if files else {}
