"""`hazmat-qplanner experiment`: chooses one of the papers' experiments."""

import argparse

from hazmat_qplanner.cli import experiment_automata, experiment_epsilon
from hazmat_qplanner.cli.command import Report

EXPERIMENTS = {
    'epsilon': (experiment_epsilon, 'fixed and dynamic epsilon beside the turn-aware learner'),
    'automata': (experiment_automata, "the arm's six automata under noise"),
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    choices = ' | '.join(EXPERIMENTS)
    experiments = parser.add_subparsers(dest='experiment', metavar=choices, required=True)
    for name, (module, summary) in EXPERIMENTS.items():
        module.add_arguments(experiments.add_parser(name, help=summary, description=summary))


def run(args: argparse.Namespace) -> Report:
    module, _ = EXPERIMENTS[args.experiment]
    return module.run(args)
