"""From the descriptions in `bringup` to the actions that ``ros2 launch`` runs."""

import os
import shutil
import sys
import tempfile
from dataclasses import fields
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_packages_with_prefixes
from launch.action import Action
from launch.actions import (
    DeclareLaunchArgument,
    ExecuteProcess,
    OpaqueFunction,
    RegisterEventHandler,
    Shutdown,
)
from launch.event_handlers import OnShutdown
from launch.launch_context import LaunchContext
from launch.launch_description import LaunchDescription
from launch_ros.actions import Node

from hazmat_qplanner.errors import HazmatError, InputError, InstallationError
from hazmat_qplanner.files import shipped
from hazmat_qplanner.gazebo.world import SERVER, WINDOW, write_world
from hazmat_qplanner.ros.bringup import GazeboLaunch, PlannerLaunch
from hazmat_qplanner.ros.launch_parameters import refuse_unknown, resolve
from hazmat_qplanner.settings import constraint
from hazmat_qplanner.simulation.config import WorldConfig

PACKAGE = 'hazmat_qplanner'


def describe(kind: type[PlannerLaunch]) -> LaunchDescription:
    """A launch file whose arguments are the fields of ``kind``."""
    arguments = [
        DeclareLaunchArgument(
            spec.name,
            default_value=str(spec.default).lower() if spec.default is not None else '',
            description='; '.join(filter(None, [spec.metadata['description'], constraint(spec)])),
        )
        for spec in fields(kind)
    ]
    return LaunchDescription([*arguments, OpaqueFunction(function=_start, args=[kind])])


def _start(context: LaunchContext, kind: type[PlannerLaunch]) -> list[Action]:
    # A launch file that includes ours passes on its own arguments, which are not ours to judge.
    if PACKAGE in sys.argv:
        typed = [argument.partition(':=')[0] for argument in context.argv]
        refuse_unknown([name for name in typed if not name.startswith('launch-')], kind)
    launch, nodes = resolve(kind, context.launch_configurations)
    launch.check_files()
    actions = [
        _node(launch, PACKAGE, node, parameters=[parameters], on_exit=_end_on_bad_input)
        for node, parameters in nodes.items()
    ]
    if launch.rviz:
        _require('rviz2', 'leave out rviz:=true')
        actions.append(
            _node(
                launch,
                'rviz2',
                'rviz2',
                arguments=['-d', str(shipped('rviz/hazmat.rviz'))],
                parameters=[{'use_sim_time': launch.use_sim_time}],
            )
        )
    if isinstance(launch, GazeboLaunch):
        actions += _gazebo(launch, nodes['gazebo_node'])
    return actions


def _node(launch: PlannerLaunch, package: str, executable: str, **options: Any) -> Action:
    return Node(
        package=package,
        executable=executable,
        namespace=launch.namespace or None,
        remappings=[(f'/{topic}', topic) for topic in launch.local_topics()],
        output='screen',
        **options,
    )


def _end_on_bad_input(event: Any, _: LaunchContext) -> None:
    """A node that refuses its input ends the launch. After a crash the others stay, to stop."""
    if event.returncode == InputError.exit_status:
        raise HazmatError(f'{event.process_name} refused to start: its error line above says why')


def _gazebo(launch: GazeboLaunch, parameters: dict[str, Any]) -> list[Action]:
    if launch.bridge:
        _require('ros_gz_bridge', 'pass bridge:=false if the topics cross another way')
    if not shutil.which('gz'):
        raise InstallationError(f'Gazebo is not installed: {_how_to_install("ros_gz")}')
    folder = tempfile.TemporaryDirectory(prefix='hazmat_world_')
    world = write_world(WorldConfig.pick(parameters), Path(folder.name))
    partition = {'GZ_PARTITION': launch.namespace} if launch.namespace else {}
    commands = [[*SERVER, str(world)], WINDOW] if launch.gui else [[*SERVER, str(world)]]
    actions: list[Action] = [
        ExecuteProcess(cmd=command, additional_env=partition, output='screen', on_exit=Shutdown())
        for command in commands
    ]
    if launch.bridge:
        config = {'config_file': str(shipped('gazebo/bridge.yaml'))}
        options = {'parameters': [config], 'additional_env': partition}
        actions.append(_node(launch, 'ros_gz_bridge', 'parameter_bridge', **options))
    return [*actions, RegisterEventHandler(OnShutdown(on_shutdown=lambda *_: folder.cleanup()))]


def _require(package: str, alternative: str) -> None:
    if package not in get_packages_with_prefixes():
        raise InstallationError(
            f'the ROS package {package} is not installed: {_how_to_install(package)}, '
            f'or {alternative}'
        )


def _how_to_install(package: str) -> str:
    distribution = os.environ.get('ROS_DISTRO', 'jazzy')
    return f'run `sudo apt install ros-{distribution}-{package.replace("_", "-")}`'
