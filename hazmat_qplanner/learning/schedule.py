"""The dynamic epsilon schedule, which both learners follow."""

from dataclasses import dataclass

from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.settings import Settings, setting


@dataclass(frozen=True)
class EpsilonSchedule(Settings):
    """Epsilon is the chance of a random move. It falls from episode to episode."""

    epsilon_start: float = setting(0.5, 'chance of a random move in episode 0', low=0, high=1)
    epsilon_end: float = setting(0.0, 'chance of a random move in the long run', low=0, high=1)
    epsilon_decay: float = setting(
        0.9, 'share of the gap to epsilon_end that each episode leaves', low=0, high=1
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.epsilon_end > self.epsilon_start:
            raise SettingError(
                f'epsilon_end ({self.epsilon_end:g}) exceeds epsilon_start ({self.epsilon_start:g})'
            )

    def epsilon(self, episode: int) -> float:
        """The chance of a random move in an episode, counted from 0."""
        gap = self.epsilon_start - self.epsilon_end
        return self.epsilon_end + gap * self.epsilon_decay**episode
