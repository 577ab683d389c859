"""The stations file: where the robot stops, docks, and sets goods down."""

import difflib
import math
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.files import PathLike, brief, numbers, read_yaml
from hazmat_qplanner.geometry import Pose, wrap

MAX_STATIONS = 1000
MAX_DOCKING = 2.0  # m from the approach to the dock, and from the dock to the place
_SIDEWAYS = 0.05  # m by which the dock may lie off the approach's line
_TURNED = 0.1  # rad by which their yaws may differ
_FIELDS = {'approach': ('x', 'y', 'yaw'), 'dock': ('x', 'y', 'yaw'), 'place': ('x', 'y', 'z')}


@dataclass(frozen=True)
class Station:
    """In the map frame. Routes end at ``approach``, from where ``dock`` is straight ahead.

    ``place`` is the x, y, z of the gripper's tip when it lets go.
    """

    name: str
    approach: Pose
    dock: Pose
    place: tuple[float, ...]


def load_stations(path: PathLike) -> dict[str, Station]:
    """Read a stations file. A mistake in it is an `InputError` that names the station and field."""
    entries = read_yaml(path).get('stations')
    if not isinstance(entries, dict) or not entries:
        raise InputError(f'{path}: expected `stations:`, with each `name:` indented under it')
    if len(entries) > MAX_STATIONS:
        raise InputError(f'{path}: {len(entries)} stations; the limit is {MAX_STATIONS}')
    stations: dict[str, Station] = {}
    for key, entry in entries.items():
        name = _spelling(key)
        try:
            if not name or name in stations:
                raise InputError('the name is empty or given twice')
            stations[name] = _station(name, entry)
        except InputError as error:
            raise InputError(f'{path}: station {name!r}: {error}') from None
    return stations


def find_station(stations: Mapping[str, Station], name: str) -> Station:
    """The station of that name, or an error that suggests others."""
    if (station := stations.get(_spelling(name))) is None:
        choices = difflib.get_close_matches(name, stations) or list(stations)[:10]
        raise InputError(f'unknown station {brief(name)}; try {", ".join(choices)}')
    return station


def parse_errand(stations: Mapping[str, Station], text: str) -> tuple[Station, Station]:
    """The two stations of ``FROM TO``. Their names may hold spaces."""
    words = _spelling(text).split()
    if len(words) == 2:
        return find_station(stations, words[0]), find_station(stations, words[1])
    line = ' '.join(words)
    pairs = [
        (station, stations[rest])
        for name, station in stations.items()
        if line.startswith(f'{name} ') and (rest := line[len(name) + 1 :]) in stations
    ]
    if len(pairs) != 1:
        problem = 'can be read in several ways' if pairs else 'is not two station names, FROM TO'
        raise InputError(f'the errand {brief(text)} {problem}')
    return pairs[0]


def _spelling(name: str) -> str:
    """One form for names that look the same."""
    return ' '.join(unicodedata.normalize('NFC', name).split())


def _station(name: str, entry: Any) -> Station:
    if not isinstance(entry, dict):
        raise InputError(f'expected {", ".join(_FIELDS)} indented under it, not {brief(entry)}')
    approach, dock = _pose(entry, 'approach'), _pose(entry, 'dock')
    place = _triple(entry, 'place')
    move = approach.inverse().compose(dock)
    if move.x < -1e-3 or abs(move.y) > _SIDEWAYS or abs(move.yaw) > _TURNED:
        raise InputError(
            'dock must be straight ahead of approach, with the same yaw; it is '
            f'{move.x:.2f} m ahead, {move.y:.2f} m to the left and turned by {move.yaw:.2f} rad'
        )
    if move.x > MAX_DOCKING:
        raise InputError(f'dock is {move.x:.2f} m from approach; the limit is {MAX_DOCKING:g} m')
    if (reach := math.dist(place, (dock.x, dock.y, 0.0))) > MAX_DOCKING:
        raise InputError(f'place is {reach:.2f} m from dock; the limit is {MAX_DOCKING:g} m')
    return Station(name, approach, dock, place)


def _pose(entry: dict[str, Any], field: str) -> Pose:
    x, y, yaw = _triple(entry, field)
    if abs(yaw) > math.tau + 0.02:
        raise InputError(f'{field} has the yaw {yaw:g}; write it in radians, not degrees')
    return Pose(x, y, wrap(yaw))


def _triple(entry: dict[str, Any], field: str) -> tuple[float, ...]:
    """Three numbers, given as a list or by their names."""
    names = _FIELDS[field]
    what = f'{field} [{", ".join(names)}]'
    if field not in entry:
        raise InputError(f'{what} is missing')
    value = entry[field]
    if isinstance(value, dict) and value.keys() == set(names):
        value = [value[name] for name in names]
    return numbers(value, what, [3])
