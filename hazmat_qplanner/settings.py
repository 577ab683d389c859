"""One definition per setting: a config field, a ROS parameter and a ``--set`` option at once."""

import difflib
import math
import os
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import Field, dataclass, field, fields
from typing import Any, TypeVar

from hazmat_qplanner.errors import InputError, SettingError
from hazmat_qplanner.files import PathLike, boolean, brief, number, numbers, read_yaml

T = TypeVar('T')
S = TypeVar('S', bound='Settings')


def setting(
    default: T,
    description: str,
    *,
    low: float = -math.inf,
    high: float = math.inf,
    choices: Sequence[object] = (),
    count: int = 0,
) -> T:
    """Declare a field of a `Settings` class. ``count`` fixes the length of a list of numbers."""
    limits = {'low': low, 'high': high, 'choices': choices, 'count': count}
    return field(default=default, metadata={'description': description, **limits})


@dataclass(frozen=True)
class Settings:
    """Base of the config classes. Values may be given as text, and are checked on creation.

    A field is a bool, int, float, str, ``str | None``, ``tuple[float, ...]`` or
    ``tuple[str, ...]``. A subclass checks fields against each other in its own ``__post_init__``.
    """

    def __post_init__(self) -> None:
        for spec in fields(self):
            try:
                object.__setattr__(self, spec.name, _checked(spec, getattr(self, spec.name)))
            except InputError as error:
                raise SettingError(str(error)) from None

    @classmethod
    def pick(cls: type[S], values: Mapping[str, Any]) -> S:
        """The config made of those ``values`` that are its own."""
        return cls(**{spec.name: values[spec.name] for spec in fields(cls) if spec.name in values})


def constraint(spec: 'Field[Any]') -> str:
    """The valid values of a field in words, or '' if any will do."""
    low, high, choices = (spec.metadata[key] for key in ('low', 'high', 'choices'))
    if choices:
        return 'one of ' + ', '.join(map(str, choices))
    if high < math.inf:
        return f'from {low:g} to {high:g}'
    return f'at least {low:g}' if low > -math.inf else ''


def _checked(spec: 'Field[Any]', given: Any) -> Any:
    value = _converted(spec, given)
    limits = spec.metadata
    outside = isinstance(value, int | float) and not limits['low'] <= value <= limits['high']
    if outside or (limits['choices'] and value not in limits['choices']):
        raise SettingError(f'{spec.name} must be {constraint(spec)}, not {brief(given)}')
    return value


def _converted(spec: 'Field[Any]', value: Any) -> Any:
    name, kind = spec.name, spec.type
    if kind is bool:
        return boolean(value, name)
    if kind is float:
        return number(value, name)
    if kind is int:
        if not number(value, name).is_integer():
            raise SettingError(f'{name} must be a whole number, not {brief(value)}')
        return int(float(value))
    if kind in (tuple[float, ...], tuple[str, ...]):
        if isinstance(value, str):
            value = [item.strip(' \'"') for item in value.strip('[]() ').split(',') if item.strip()]
        if kind == tuple[float, ...]:
            return numbers(value, name, [spec.metadata['count']] if spec.metadata['count'] else [])
        if not isinstance(value, Sequence) or not all(isinstance(item, str) for item in value):
            raise SettingError(f'{name} must be a list of names, not {brief(value)}')
        return tuple(value)
    if kind is not str and value in (None, ''):
        return None
    if not isinstance(value, str | os.PathLike):
        raise SettingError(f'{name} must be text, not {brief(value)}')
    return os.fspath(value)


def refuse_misspelt(given: Collection[str], known: Collection[str]) -> None:
    """Refuse a name that is nearly a known one. Other unknown names are other nodes' settings."""
    for name in given:
        close = difflib.get_close_matches(name.lower(), known, n=1, cutoff=0.88)
        if close and name not in known:
            raise SettingError(f'unknown setting {name!r}: did you mean {close[0]!r}?')


def read_params(path: PathLike, nodes: Collection[str]) -> dict[str, Any]:
    """What a ROS parameter file sets for ``nodes``. Their own sections override ``/**``."""
    sections = [(name.rpartition('/')[2], values) for name, values in read_sections(path)]
    shared = [values for node, values in sections if node in ('*', '**')]
    own = [values for node, values in sections if node in nodes]
    if not shared and not own:
        wanted = ', '.join(['/**', *nodes])
        raise SettingError(f'{path}: no ros__parameters under any of {wanted}')
    result = {name: value for values in shared for name, value in values.items()}
    chosen: dict[str, Any] = {}
    for values in own:
        for name, value in values.items():
            if chosen.setdefault(name, value) != value:
                raise SettingError(f'{path}: {name} has different values in two sections')
    return result | chosen


def read_sections(path: PathLike) -> list[tuple[str, dict[str, Any]]]:
    """Each node's name in a ROS parameter file, with its namespaces, and its parameters."""

    def sections(tree: dict[str, Any], name: str) -> Iterator[tuple[str, dict[str, Any]]]:
        for key, value in tree.items():
            if key == 'ros__parameters' and (isinstance(value, dict) or not value):
                yield name, value or {}
            elif isinstance(value, dict):
                yield from sections(value, f'{name}/{key.strip("/")}'.lstrip('/'))
            else:
                raise SettingError(f'{path}: {key!r} is not indented under `ros__parameters:`')

    return list(sections(read_yaml(path), ''))
