"""The finished tables of one floor, in memory and in ``table_dir``, each within its bound."""

import contextlib
import logging
import os
import threading
import time
from collections import OrderedDict
from pathlib import Path
from typing import Any, NamedTuple

from hazmat_qplanner.learning.grid import State, Values
from hazmat_qplanner.learning.table_file import UnusableTable, fingerprint, read_table, write_table
from hazmat_qplanner.planning.floor import Floor

log = logging.getLogger(__name__)

MEGABYTE = 1e6
_NAMES = 'goal_*.qtable'
_ABANDONED_AFTER = 600.0  # s, after which a partial file's writer must have died
_SHAPING = (
    'allow_unknown',
    'clearance_weight',
    'headings',
    'occupied_threshold',
    'robot_radius',
    'safety_margin',
    'turn_cost',
)


def default_folder() -> str:
    """Where planner_node and `train` keep tables unless told otherwise."""
    return str(Path(os.environ.get('ROS_HOME') or '~/.ros', 'hazmat_qplanner/tables'))


class Key(NamedTuple):
    """Which table: a whole one for a goal, or one that is certified for a single start."""

    goal: State
    start: State | None = None


class Tables:
    """The least recently used go first. The newest always stays, whatever the bounds."""

    def __init__(self, floor: Floor) -> None:
        self._floor, self._config = floor, floor.config
        folder = floor.config.table_dir
        self.folder = Path(folder).expanduser() if folder else None
        self._memory: OrderedDict[Key, Values] = OrderedDict()
        self._missed: Key | None = None  # a route and its cost to go ask for the same table
        self._lock = threading.Lock()

    def __bool__(self) -> bool:
        """Whether there can be any table to find."""
        return bool(self._memory or self.folder)

    def find(self, *keys: Key) -> tuple[Key, Values] | None:
        """The first of these tables that is in memory or is stored intact."""
        for key in dict.fromkeys(keys):
            values = self._memory.get(key)
            if values is None and self.folder:
                values = self._load(key)
            if values is not None:
                self._remember(key, values)
                return key, values
        if self.folder and keys[0] != self._missed and not any(self.path(k).exists() for k in keys):
            self._missed = keys[0]
            for other in self.folder.glob(f'{self._place(keys[0])}_*.qtable'):
                log.warning(
                    'stored table %s is stale here: it is for another map, heading, start or '
                    'setting; retraining',
                    other.name,
                )
                break
        return None

    def keep(self, key: Key, values: Values) -> None:
        """Remember a table, and store it if there is a folder. A failure to store is logged."""
        self._remember(key, values)
        try:
            self.store(key, values)
        except OSError as error:
            log.warning('cannot store a table in %s: %s', self.folder, error.strerror)

    def store(self, key: Key, values: Values) -> None:
        """Write a table to the folder, if there is one, and then make room."""
        if self.folder:
            self.folder.mkdir(parents=True, exist_ok=True)
            write_table(self.path(key), self._identity(key), values)
            self._trim(self.folder, self.path(key))

    def forget(self, key: Key) -> None:
        """Drop a table that has proved wrong."""
        log.warning('a stored table is damaged: its costs contradict the map; retraining')
        self._memory.pop(key, None)
        if self.folder:
            with contextlib.suppress(OSError):
                self.path(key).unlink()

    def path(self, key: Key) -> Path:
        """Where a table is stored."""
        assert self.folder
        return self.folder / f'{self._place(key)}_{fingerprint(self._identity(key))}.qtable'

    def _place(self, key: Key) -> str:
        ((x, y),) = self._floor.to_world([self._floor.centre(key.goal.cell)])
        return f'goal_{x:.2f}_{y:.2f}'

    def _identity(self, key: Key) -> dict[str, Any]:
        floor = self._floor
        return {
            'map': floor.digest,
            'shape': floor.terrain.shape,
            'resolution': floor.grid.resolution,
            # To a micrometre, so that a map file and its OccupancyGrid are the same map.
            'origin': [round(value, 6) + 0.0 for value in floor.grid.origin],
            'settings': {name: getattr(self._config, name) for name in _SHAPING},
            **key._asdict(),
        }

    def _load(self, key: Key) -> Values | None:
        path = self.path(key)
        try:
            values = read_table(path, self._identity(key))
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (UnusableTable, OSError) as error:
            log.warning('stored table %s is not used: %s; retraining', path.name, error)
            return None
        with contextlib.suppress(OSError):  # a read-only folder still serves its tables
            path.touch()
        return values

    def _remember(self, key: Key, values: Values) -> None:
        room = max(int(self._config.table_memory * MEGABYTE // values.nbytes), 1)
        with self._lock:
            self._memory[key] = values
            self._memory.move_to_end(key)
            while len(self._memory) > room:
                self._memory.popitem(last=False)

    def _trim(self, folder: Path, newest: Path) -> None:
        files = []
        for path in [*folder.glob(_NAMES), *folder.glob(f'.{_NAMES}.*.partial')]:
            with contextlib.suppress(FileNotFoundError):  # another process is trimming too
                info = path.stat()
                if path.suffix == '.qtable':
                    files.append((path == newest, info.st_mtime, info.st_size, path))
                elif time.time() - info.st_mtime > _ABANDONED_AFTER:
                    path.unlink()
        used = 0
        for is_newest, _, size, path in sorted(files, reverse=True):
            used += size
            if used > self._config.table_disk * MEGABYTE and not is_newest:
                log.warning('removing %s to keep table_dir within table_disk', path.name)
                path.unlink(missing_ok=True)
