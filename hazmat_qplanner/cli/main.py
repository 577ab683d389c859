"""The entry point: parses the arguments, runs one command, and prints its result or its error."""

import argparse
import json
import logging
import re
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any, NoReturn

from hazmat_qplanner.errors import HazmatError, InputError

# Each is a module of this package with `add_arguments(parser)` and `run(args) -> Report`.
# Only the one that is asked for is imported, which keeps `--help` quick.
COMMANDS = {
    'demo': 'run a whole errand in the built-in simulator and draw it',
    'plan': 'plan a turn-minimised route on a map',
    'train': 'learn and store whole Q-tables for a goal or for stations',
    'reach': 'bring the arm to noisy targets with learning automata',
    'route': 'learn the best route on a lane graph',
    'experiment': "repeat the papers' experiments",
}


class _Parser(argparse.ArgumentParser):
    """Reports a mistake in one line, and takes `-1e-3` for a number rather than an option."""

    def __init__(self, **options: Any) -> None:
        super().__init__(formatter_class=argparse.RawDescriptionHelpFormatter, **options)
        self._negative_number_matcher = re.compile(r'-(\.?\d|inf|nan)')

    def error(self, message: str) -> NoReturn:
        raise InputError(f'{message} (see {self.prog} --help)')


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = _Parser(
        prog='hazmat-qplanner',
        description='Routes, driving and grasping for robots that carry hazardous goods.',
        epilog='Exit status: 0 done, 1 no route or not reached, 2 bad input.',
    )
    commands = parser.add_subparsers(metavar='COMMAND', required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        if argv and argv[0] == name:
            module = import_module(f'hazmat_qplanner.cli.{name}')
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command line and return its exit status."""
    argv = sys.argv[1:] if argv is None else argv
    logging.basicConfig(format='%(message)s')
    try:
        args = _parse(argv)
        report = args.run(args)
    except (HazmatError, OSError) as error:
        message = ' '.join(str(error).splitlines())
        print(f'error: {message}', file=sys.stderr)
        if '--json' in argv:
            print(json.dumps({'error': message}))
        return getattr(error, 'exit_status', 2)
    except KeyboardInterrupt:
        return 130
    print(json.dumps(report.data, allow_nan=False) if args.json else report.text)
    return 0 if report.done else 1
