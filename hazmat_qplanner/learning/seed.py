"""The seed, which the route learners and the arm's automata share."""

from dataclasses import dataclass

from hazmat_qplanner.settings import Settings, setting


@dataclass(frozen=True)
class SeedConfig(Settings):
    """Where a learner's random numbers start."""

    seed: int = setting(0, 'the same seed and input give the same result', low=0, high=2**32 - 1)
