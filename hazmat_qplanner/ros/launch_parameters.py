"""Each node's parameters in a launch: the defaults, a preset, the user's file, then arguments.

They are merged and checked here, before anything starts. Given the same files, ROS would let an
earlier file's node section beat a later file's ``/**``, and skip a bare name in a namespace.
"""

import difflib
import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import fields
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any, TypeVar

from hazmat_qplanner.errors import InstallationError, SettingError
from hazmat_qplanner.files import PathLike
from hazmat_qplanner.ros.bringup import MapFiles, Nodes, PlannerLaunch
from hazmat_qplanner.settings import Settings, read_sections, refuse_misspelt

L = TypeVar('L', bound=PlannerLaunch)

NODES = sorted(path.stem for path in Path(__file__).parent.glob('*_node.py'))
_FILES = ('map', 'keepout_mask', 'speed_mask', 'stations')


def resolve(kind: type[L], arguments: Mapping[str, Any]) -> tuple[L, Nodes]:
    """A launch, and its nodes with all their parameters. Any setting may be among ``arguments``."""
    arguments = {name: value for name, value in arguments.items() if value != ''}
    launch = kind.pick(arguments)
    merged: Nodes = {node: {} for node in NODES}
    for path in filter(None, [*launch.preset_files(), launch.params_file]):
        for node, values in _read(path, launch.namespace).items():
            merged[node].update(values)
    # The parameters may name the map or the stations, which decide what there is to start.
    files = {name: own[name] for own in merged.values() for name in _FILES if own.get(name)}
    arguments = files | arguments
    launch = kind.pick(arguments)
    return launch, {
        node: {**_checked(merged[node] | arguments), **decided, 'use_sim_time': launch.use_sim_time}
        for node, decided in launch.nodes().items()
    }


def refuse_unknown(names: Collection[str], launch: type[PlannerLaunch]) -> None:
    """Refuse a name that is neither an argument of ``launch`` nor a node's setting."""
    own = [spec.name for spec in fields(launch)]
    for name in names:
        if name not in own and name not in _setting_names():
            close = difflib.get_close_matches(name.lower(), [*own, *_setting_names()], n=1)
            hint = f'did you mean {close[0]!r}? ' if close else ''
            raise SettingError(
                f'unknown launch argument {name!r}: {hint}'
                f'This file takes {", ".join(own)}, and any setting in config/params.yaml'
            )


def _read(path: PathLike, namespace: str) -> Nodes:
    """What a file sets for each node in a namespace. A node's own section overrides ``/**``."""
    sections = sorted(read_sections(path), key=lambda section: not section[0].endswith('*'))
    found: Nodes = {}
    try:
        for pattern, values in sections:
            refuse_misspelt([pattern.rpartition('/')[2]], NODES)
            for node in NODES:
                if _applies(pattern, namespace, node):
                    refuse_misspelt(values, _setting_names())
                    found.setdefault(node, {}).update(values)
        if not found:
            raise SettingError(f'no section is for a node in /{namespace}: start one with `/**:`')
    except SettingError as error:
        raise SettingError(f'{path}: {error}') from None
    return found


def _applies(pattern: str, namespace: str, node: str) -> bool:
    """ROS's wildcards, and a bare name that fits in any namespace as it does under Nav2."""
    expression = re.escape(f'{pattern}/').replace(r'\*\*/', r'(\w+/)*').replace(r'\*', r'\w+')
    return pattern == node or bool(re.fullmatch(expression, f'{namespace}/{node}/'.lstrip('/')))


def _checked(values: Mapping[str, Any]) -> dict[str, Any]:
    """Those of ``values`` that are settings, in the types that ROS parameters have."""
    checked = {}
    for config in _configs():
        for name, value in vars(config.pick(values)).items():
            if name in values:
                listed = list(value) if isinstance(value, tuple) else value
                checked[name] = '' if listed in (None, []) else listed
    return checked


def _setting_names() -> set[str]:
    return {spec.name for config in _configs() for spec in fields(config)}


@cache
def _configs() -> list[type[Settings]]:
    """The config classes of every node."""
    try:
        for node in NODES:
            import_module(f'{__package__}.{node}')
    except ModuleNotFoundError as error:
        raise InstallationError(
            f'the package {error.name} is not installed: run `rosdep install --from-paths src -i`'
        ) from None
    return [config for config in _subclasses(Settings) if not issubclass(config, MapFiles)]


def _subclasses(base: type[Settings]) -> Iterator[type[Settings]]:
    for config in base.__subclasses__():
        yield config
        yield from _subclasses(config)
