"""Training and reading the compiled grid learner."""

import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from hazmat_qplanner.compiled import load_kernel
from hazmat_qplanner.errors import SettingError, TrainingLimitError
from hazmat_qplanner.learning.moves import ANY_MOVE, CELL_COST, MAX_TURN, NEVER
from hazmat_qplanner.learning.schedule import EpsilonSchedule

if TYPE_CHECKING:
    from hazmat_qplanner.planning.config import PlannerConfig

_kernel = load_kernel('learning.grid_kernel')
_UPDATES_PER_CALL = 500_000  # a few milliseconds between chances to report or to cancel
_SAMPLED_STARTS = 1000

Values = NDArray[np.intc]
# Called during long training with the number of cells learned since. It may raise to cancel.
Progress = Callable[[int], object]


class State(NamedTuple):
    """A cell, and the move along which the robot faces there."""

    cell: int
    move: int = ANY_MOVE


class Walk(NamedTuple):
    """The greedy route: its cost, and the cells at which it starts, turns and ends."""

    cost: int
    cells: list[int]


@dataclass(slots=True)
class Training:
    """What one training did. It is empty for a route that was read from a finished table."""

    schedule: EpsilonSchedule
    episode_lengths: list[int]
    replay_updates: int = 0

    @property
    def episodes(self) -> int:
        """The episodes until the certificate."""
        return len(self.episode_lengths)

    @property
    def episode_updates(self) -> int:
        """Each step is updated as it is taken, and again when the walk is replayed backward."""
        return 2 * sum(self.episode_lengths)

    @property
    def epsilons(self) -> list[float]:
        """The chance of a random move in each episode."""
        return [self.schedule.epsilon(episode) for episode in range(self.episodes)]


class GridLearner:
    """Learns on one terrain. Whole tables can be learned on several threads at once."""

    def __init__(self, terrain: NDArray[np.uint16], config: 'PlannerConfig', cell_size: float):
        self._terrain, self._config = terrain, config
        self.turn = round(config.turn_cost / cell_size * CELL_COST)
        if self.turn > MAX_TURN:
            most = MAX_TURN / CELL_COST * cell_size
            raise SettingError(f'turn_cost can be at most {most:.4g} m at this resolution')
        self._free_cells = 0 if config.replay else int(np.count_nonzero(terrain >> 8))
        self._table = self._over(self._blank())
        self._in_use = threading.Lock()

    def learn_walk(
        self, start: State, goal: State, progress: Progress | None
    ) -> tuple[Walk | None, Training]:
        """Learn just enough to certify the best route from one start, if there is any."""
        with self._in_use:
            training = self._train(self._table, start, goal, progress)
            found = self._table.read(*start)
        return found and Walk(*found), training

    def learn_table(
        self, goal: State, starts: State | NDArray[np.bool_], progress: Progress | None
    ) -> tuple[Values, Training]:
        """Learn a table to keep, for one start or many. With replay=0, all must have a route."""
        values = self._blank()
        origins = starts if isinstance(starts, State) else self._episode_starts(starts, goal)
        return values, self._train(self._over(values), origins, goal, progress)

    def read(self, values: Values, start: State, goal: State) -> Walk | None:
        """The route in a finished table; None if there is none that this terrain allows."""
        table = self._over(values)
        table.aim(*goal)
        found = table.read(*start)
        return found and Walk(*found)

    def _episode_starts(self, cells: NDArray[np.bool_], goal: State) -> NDArray[np.intp]:
        """All the cells in random order, or an even sample where replay reaches all anyway."""
        if not self._config.replay:
            return np.random.default_rng(self._config.seed).permutation(np.flatnonzero(cells))
        stride = cells.size // _SAMPLED_STARTS + 1
        return np.append(np.flatnonzero(cells.ravel()[::stride]) * stride, goal.cell)

    def _blank(self) -> Values:
        return np.full(self._terrain.shape, NEVER, np.intc)

    def _over(self, values: Values) -> Any:
        return _kernel.QTable(self._terrain, values, self.turn, self._config.headings)

    def _train(
        self,
        table: Any,
        starts: State | NDArray[np.intp],
        goal: State,
        progress: Progress | None,
    ) -> Training:
        config = self._config
        table.configure(config, self._free_cells)
        table.aim(*goal)
        if isinstance(starts, State):
            table.begin(*starts)
        else:
            table.begin(-1, ANY_MOVE, starts.astype(np.intc))
        reported = 0
        while not table.train(min(_UPDATES_PER_CALL, config.max_steps)):
            if table.overflowed:
                raise TrainingLimitError(
                    'the cost of the route overflows the table: lower turn_cost or clearance_weight'
                )
            if not config.replay and table.steps >= config.max_steps:
                raise TrainingLimitError(
                    f'the map is too large for replay=0: no certificate after {table.steps:,} '
                    'steps; set replay to 200, or raise max_steps'
                )
            if progress:
                progress(table.known - reported)
                reported = table.known
        return Training(config, table.episode_lengths(), table.replay_updates)
