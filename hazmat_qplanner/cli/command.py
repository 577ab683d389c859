"""What every command shares: the common options, the settings they give, and the result."""

import argparse
import difflib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.settings import Settings, read_params, refuse_misspelt


@dataclass(frozen=True)
class Report:
    """A command's result: ``data`` for ``--json``, ``text`` for people, and whether it is done."""

    data: dict[str, Any]
    text: str
    done: bool = True


def add_common(
    parser: argparse.ArgumentParser,
    configs: Sequence[type[Settings]],
    nodes: Sequence[str],
    plot: str | None = None,
) -> None:
    """Add the common options for the settings of ``configs``.

    ``nodes`` names the parameter file's sections that apply; ``plot`` says what ``--plot`` draws.
    """
    parser.add_argument(
        '--set', action='append', default=[], metavar='NAME=VALUE', help='a setting; repeatable'
    )
    parser.add_argument('--params', metavar='FILE', help='settings from a ROS parameter file')
    parser.add_argument('--json', action='store_true', help='print one JSON object')
    if plot:
        parser.add_argument('--plot', metavar='FILE', type=Path, help=f'draw {plot}')
    specs = {spec.name: spec for config in configs for spec in fields(config)}
    parser.epilog = 'settings:\n' + '\n'.join(
        f'  {name:<22}{spec.metadata["description"]} [{spec.default}]'
        for name, spec in specs.items()
    )
    parser.set_defaults(setting_names=list(specs), nodes=nodes)


def given_settings(args: argparse.Namespace) -> dict[str, Any]:
    """The values of ``--params`` and then ``--set``, ready for `Settings.pick`."""
    known = args.setting_names
    values = read_params(args.params, args.nodes) if args.params else {}
    refuse_misspelt(values, known)
    for item in args.set:
        name, equals, value = (part.strip() for part in item.replace(':=', '=', 1).partition('='))
        if not equals:
            raise SettingError(f'--set takes NAME=VALUE, not {item!r}')
        if name not in known:
            choices = difflib.get_close_matches(name, known) or known
            raise SettingError(f'unknown setting {name!r}; try {", ".join(choices)}')
        values[name] = value
    return values
