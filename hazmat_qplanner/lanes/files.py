"""Reading a lane graph from Nav2's GeoJSON or from a CSV edge list."""

import json
import logging
import math
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.files import PathLike, brief, number, numbers, read_rows, read_text
from hazmat_qplanner.lanes.graph import Lane, LaneGraph, Point, plain

MAX_LANES = 1_000_000
MAX_COST = 1e300  # so that the costs of a whole route have a finite sum

_DECIMAL_COMMA = re.compile(r'(?![1-9]\d{0,2},\d{3}$)\d*,\d+')  # but 1,250 may be a thousand
_COST_BY_ANOTHER_NAME = re.compile(r'(?i)(?=.*\bfrom\b).*(cost|weight|length|distance)')


def load_graph(path: PathLike) -> LaneGraph:
    """The graph in a file: GeoJSON if it is named so or opens with a brace, otherwise CSV."""
    text = read_text(path)
    if Path(path).suffix.lower() in ('.geojson', '.json') or text.lstrip().startswith('{'):
        graph = _from_geojson(text, path)
    elif text.count('\n') > MAX_LANES + 1:
        raise InputError(f'{path}: more rows than the limit of {MAX_LANES:,}')
    else:
        graph = _from_csv(text, path)
    if not graph.names:
        raise InputError(f'{path}: the graph is empty')
    return graph


def _cost(value: Any, place: str) -> float:
    cost = number(value, f'{place}: the cost')
    if cost < 0:
        raise InputError(f'{place}: the cost {cost:g} is negative')
    if cost > MAX_COST:
        raise InputError(f'{place}: the cost {cost:g} is past the limit of {MAX_COST:g}')
    return cost


def _from_csv(text: str, path: PathLike) -> LaneGraph:
    rows = read_rows(path, ['from', 'to'], ['cost'])
    if rows and 'cost' not in rows[0][1]:
        for header in text.splitlines()[: rows[0][0] - 1]:
            if found := _COST_BY_ANOTHER_NAME.match(header):
                raise InputError(f'{path}: name the column with the {found[1]} just "cost"')
    names, nodes = _number_nodes((row[end] for _, row in rows for end in ('from', 'to')), path)
    priced = any(row.get('cost') for _, row in rows)
    decimal_commas = any(_DECIMAL_COMMA.fullmatch(row.get('cost', '')) for _, row in rows)
    lanes = []
    for line, row in rows:
        place = f'{path}: line {line}'
        for column in ['from', 'to', 'cost'] if priced else ['from', 'to']:
            if not row[column]:
                raise InputError(f'{place}: the row has nothing in the column {column!r}')
        start, end, cost = row['from'], row['to'], row['cost'] if priced else '1'
        if start != end and nodes[start] == nodes[end]:
            raise InputError(f'{place}: {brief(start)} and {brief(end)} are too alike; rename one')
        if decimal_commas and '.' in cost:
            raise InputError(f'{place}: {brief(cost)} has a point, other costs a decimal comma')
        cost = cost.replace(',', '.') if decimal_commas else cost
        lanes.append(Lane(nodes[start], nodes[end], _cost(cost, place)))
    return LaneGraph(names, lanes)


def _number_nodes(ids: Iterable[str], path: PathLike) -> tuple[list[str | int], dict[str, int]]:
    """The name of each node, which is its first spelling, and the node of each spelling."""
    names: list[str | int] = []
    by_plain: dict[str, int] = {}
    nodes = {}
    for name in dict.fromkeys(ids):
        nodes[name] = node = by_plain.setdefault(plain(name), len(names))
        if node == len(names):
            names.append(name)
        else:
            logging.warning('%s: %s is read as %s', path, brief(name), brief(names[node]))
    return names, nodes


def _from_geojson(text: str, path: PathLike) -> LaneGraph:
    points: dict[str, Point] = {}
    names, edges = [], []
    for count, feature in enumerate(_features(text, path), 1):
        feature = _members(feature)
        properties, geometry = (_members(feature.get(key)) for key in ('properties', 'geometry'))
        place = f'{path}: feature {count}'
        if 'id' in properties:
            place += f' (id {brief(properties["id"])})'
        kind = str(geometry.get('type')).lower()
        if kind == 'point':
            name = _id(properties, 'id', place)
            if name in points:
                raise InputError(f'{place}: an earlier node has the same id')
            x, y, *_ = numbers(geometry.get('coordinates'), f'{place}: coordinates', (2, 3))
            points[name] = x, y
            names.append(name if isinstance(properties['id'], str) else json.loads(name))
        elif kind.endswith('linestring') or {'startid', 'endid'} & properties.keys():
            edges.append((properties, place))
        elif not geometry:
            raise InputError(f'{place} has no geometry')
    nodes = {name: index for index, name in enumerate(points)}
    lanes = []
    for properties, place in edges:
        start, end = (_id(properties, key, place) for key in ('startid', 'endid'))
        for key, name in (('startid', start), ('endid', end)):
            if name not in nodes:
                raise InputError(f'{place}: {key} {brief(name)} is not a node')
        cost = properties.get('cost')
        if cost in (None, ''):
            cost = math.dist(points[start], points[end])
        lanes.append(Lane(nodes[start], nodes[end], _cost(cost, place)))
    return LaneGraph(names, lanes, list(points.values()))


def _features(text: str, path: PathLike) -> list[Any]:
    try:
        features = _members(json.loads(text)).get('features')
    except json.JSONDecodeError as error:
        raise InputError(f'{path}: line {error.lineno}: not valid JSON: {error.msg}') from None
    except (ValueError, RecursionError) as error:
        raise InputError(f'{path}: not valid JSON: {error}') from None
    if not isinstance(features, list):
        raise InputError(f'{path}: expected a GeoJSON FeatureCollection with a list of "features"')
    return features


def _members(value: Any) -> dict[str, Any]:
    """The members of a JSON object under lower-case keys. Anything else has none."""
    return {key.lower(): item for key, item in value.items()} if isinstance(value, dict) else {}


def _id(properties: dict[str, Any], key: str, place: str) -> str:
    """A node id as text. GIS editors save the number 7 as 7.0 in a column of reals."""
    value = properties.get(key)
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) not in (int, str) or not str(value).strip():
        raise InputError(f'{place}: "properties" needs a whole number or a name as "{key}"')
    return str(value).strip()
