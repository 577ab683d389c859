"""Reading the files that users write (YAML and CSV), and finding those that the package ships."""

import csv
import io
import math
import os
import reprlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from hazmat_qplanner.errors import InputError, InstallationError

PathLike = str | os.PathLike[str]

MAX_YAML_BYTES = 1 << 20
MAX_TABLE_BYTES = 32 << 20


def shipped(name: str) -> Path:
    """The path of ``config/<name>``, in a checkout or under the installation's prefix."""
    package = Path(__file__).parent
    folders = [prefix / 'share/hazmat_qplanner/config' for prefix in package.parents]
    for folder in [package.parent / 'config', *folders]:
        if (folder / name).exists():
            return folder / name
    raise InstallationError(f'config/{name} is not installed: reinstall hazmat_qplanner')


def read_bytes(path: PathLike, limit: int) -> bytes:
    """A whole file of at most ``limit`` bytes."""
    try:
        with Path(path).expanduser().open('rb') as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f'{path}: {error.strerror}') from None
    if len(data) > limit:
        raise InputError(f'{path}: larger than the limit of {limit / 2**20:g} MiB')
    return data


def read_text(path: PathLike, limit: int = MAX_TABLE_BYTES) -> str:
    """A UTF-8 file, with or without a byte-order mark."""
    try:
        return read_bytes(path, limit).decode('utf-8-sig')
    except UnicodeDecodeError as error:
        raise InputError(f'{path}: byte {error.start} is not UTF-8; save it as UTF-8') from None


class _TextLoader(yaml.BaseLoader):
    """Leaves every scalar as typed, and refuses a key that is given twice."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                problem = f'{key.value!r} is given twice'
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return {**mapping.pop('<<', {}), **mapping}


def read_yaml(path: PathLike) -> dict[str, Any]:
    """A YAML mapping whose scalars are all strings; the caller knows which are numbers.

    So ``5e-2`` is a number where one is due, and a station called ``no`` or ``007`` keeps its name.
    """
    try:
        document = yaml.load(read_bytes(path, MAX_YAML_BYTES), _TextLoader)
    except yaml.MarkedYAMLError as error:
        line = f' line {error.problem_mark.line + 1}:' if error.problem_mark else ''
        raise InputError(f'{path}:{line} not valid YAML: {error.problem}') from None
    except (yaml.YAMLError, RecursionError, TypeError) as error:
        raise InputError(f'{path}: not valid YAML: {str(error).splitlines()[0]}') from None
    if not isinstance(document, dict):
        raise InputError(f'{path}: expected YAML with `key: value` lines')
    return document


def read_rows(
    path: PathLike, required: Sequence[str], optional: Sequence[str] = ()
) -> list[tuple[int, dict[str, str]]]:
    """A CSV file's rows, each as (line number, {column: text}).

    The header is the first line that names every required column, in any letter case and order,
    separated by commas, semicolons or tabs. Empty rows and other columns are skipped.
    """
    text = read_text(path)
    for delimiter in ',;\t':
        reader = csv.reader(
            io.StringIO(text, newline=''), delimiter=delimiter, skipinitialspace=True
        )
        try:
            names = ([cell.strip().lower() for cell in row] for row in reader)
            header = next((row for row in names if set(required) <= set(row)), None)
            rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
        except csv.Error as error:
            raise InputError(f'{path}: line {reader.line_num}: {error}') from None
        if header:
            break
    else:
        raise InputError(f'{path}: no header line with the columns {",".join(required)}')
    columns = [name for name in (*required, *optional) if name in header]
    for name in columns:
        if header.count(name) > 1:
            raise InputError(f'{path}: the header has the column {name!r} twice')
    table = []
    for line, row in rows:
        if any(row[len(header) :]):
            raise InputError(f'{path}: line {line} has more values than the header has columns')
        if any(row):
            cells = dict(zip(header, row, strict=False))
            table.append((line, {name: cells.get(name, '') for name in columns}))
    return table


def number(value: Any, what: str) -> float:
    """A finite number from text or from a number. ``what`` names its place in the error."""
    try:
        result = math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError, OverflowError):
        result = math.nan
    if not math.isfinite(result):
        hint = '; write decimals with a point' if isinstance(value, str) and ',' in value else ''
        raise InputError(f'{what} must be a finite number, not {brief(value)}{hint}')
    return result


def numbers(value: Any, what: str, counts: Sequence[int] = ()) -> tuple[float, ...]:
    """A list of finite numbers, of one of the lengths in ``counts`` if any are given."""
    listed = hasattr(value, '__len__') and not isinstance(value, (str, bytes, dict))
    if not listed or (counts and len(value) not in counts):
        count = ' or '.join(map(str, counts)) + ' ' if counts else ''
        raise InputError(f'{what} must be a list of {count}numbers, not {brief(value)}')
    return tuple([number(item, what) for item in value])


def boolean(value: Any, what: str) -> bool:
    """True or false, however YAML or a command line spells it."""
    text = str(value).strip().lower() if isinstance(value, str | int) else ''
    if text not in ('true', 'yes', 'on', '1', 'false', 'no', 'off', '0'):
        raise InputError(f'{what} must be true or false, not {brief(value)}')
    return text in ('true', 'yes', 'on', '1')


def brief(value: Any) -> str:
    """A user's value, short enough for a one-line message."""
    return reprlib.repr(value) if isinstance(value, str | list | dict) else str(value)[:60]
