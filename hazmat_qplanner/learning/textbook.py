"""Textbook Q-learning, for any states, actions and rewards."""

from dataclasses import dataclass

from hazmat_qplanner.learning.schedule import EpsilonSchedule
from hazmat_qplanner.settings import setting


@dataclass(frozen=True)
class TextbookConfig(EpsilonSchedule):
    """The settings of the textbook learner."""

    learning_rate: float = setting(
        1.0, 'share of each surprise that the textbook learner takes on', low=0.001, high=1
    )
    discount: float = setting(
        1.0, 'worth of a reward one move later, to the textbook learner', low=0, high=1
    )
    seed: int = setting(0, 'the same seed and input give the same route', low=0, high=2**32 - 1)
