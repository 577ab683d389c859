"""Textbook Q-learning, for any states, actions and rewards."""

import heapq
import math
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from hazmat_qplanner.compiled import load_kernel
from hazmat_qplanner.learning.schedule import EpsilonSchedule
from hazmat_qplanner.learning.seed import SeedConfig
from hazmat_qplanner.settings import setting

SWEEP_EPISODE_STEPS = 16


@dataclass(frozen=True)
class TextbookConfig(EpsilonSchedule, SeedConfig):
    """The settings of the textbook learner."""

    learning_rate: float = setting(
        1.0, 'share of each surprise that the textbook learner takes on', low=0.001, high=1
    )
    discount: float = setting(
        1.0, 'worth of a reward one move later, to the textbook learner', low=0, high=1
    )


class Action(NamedTuple):
    """A choice in a state. What follows it is discounted once per unit of ``duration``."""

    name: Any
    to: Hashable
    reward: float
    duration: float = 1.0


class Task:
    """Every state that can be reached from ``starts``, with the actions that it offers.

    States are any hashable values, numbered in ``index``. State s owns the actions from
    ``first[s]`` up to ``first[s + 1]``. The goal, which is state 0, has none.
    """

    def __init__(
        self,
        starts: Iterable[Hashable],
        goal: Hashable,
        actions_of: Callable[[Any], Iterable[Action]],
    ) -> None:
        self.states = list(dict.fromkeys([goal, *starts]))
        self.index = {state: number for number, state in enumerate(self.states)}
        self.actions: list[Action] = []
        first = [0]
        for state in self.states:  # the list grows as states are found
            for action in actions_of(state) if state != goal else ():
                if action.to not in self.index:
                    self.index[action.to] = len(self.states)
                    self.states.append(action.to)
                self.actions.append(action)
            first.append(len(self.actions))
        self.first = np.array(first, np.int64)
        self.targets = np.array([self.index[action.to] for action in self.actions], np.int64)
        self.rewards = np.array([action.reward for action in self.actions], float)
        self.durations = np.array([action.duration for action in self.actions], float)


class TextbookLearner:
    """A Q-value for each action of a task, starting at ``initial``. Higher is better.

    ``steps`` has the length of each episode so far, and ``changed_in`` the episode, counted from
    1, that last changed each Q-value.
    """

    def __init__(self, task: Task, config: TextbookConfig, initial: float = 0.0) -> None:
        self.task, self.config, self.initial = task, config, initial
        self.q = np.full(len(task.actions), initial, float)
        self.changed_in = np.zeros(len(task.actions), np.int64)
        self.values = np.full(len(task.states), initial, float)
        self.values[0] = 0.0
        self.greedy = np.full(len(task.states), -1, np.int64)
        self.steps: list[int] = []
        self._agent = load_kernel('learning.textbook_kernel').Agent(self)

    @classmethod
    def solve(cls, task: Task, config: TextbookConfig) -> 'TextbookLearner':
        """Learn the whole table, ending on a certificate: no update would change any entry.

        Entries start at minus infinity and only rise. When the value of a state rises, each
        action that leads to it opens a short episode, the best state first. No circle of actions
        may gain reward.
        """
        learner = cls(task, config, initial=-math.inf)
        owners = np.repeat(np.arange(len(task.states)), np.diff(task.first)).tolist()
        leading_to: list[list[int]] = [[] for _ in task.states]
        for action, target in enumerate(task.targets.tolist()):
            leading_to[target].append(action)
        risen = [(0.0, 0)]
        while risen:
            negated, state = heapq.heappop(risen)
            if -negated < learner.values[state]:
                continue  # it has risen again since
            for action in leading_to[state]:
                for other in learner._settle(owners[action], action):
                    heapq.heappush(risen, (-learner.values.item(other), other))
        return learner

    def episode(self, start: Hashable, max_steps: int) -> None:
        """Walk epsilon-greedily from ``start``, learning at each step, until no action is left."""
        self._walk(self.task.index[start], -1, max_steps)

    def value(self, state: Hashable) -> float:
        """The highest Q-value of a state."""
        return self.values.item(self.task.index[state])

    def route(self, start: Hashable) -> list[Action] | None:
        """The greedy actions from ``start`` to the goal, or None if they do not get there."""
        taken: dict[int, int] = {}
        state = self.task.index[start]
        while state != 0:
            action = self.greedy.item(state)
            if action < 0 or state in taken:
                return None
            taken[state] = action
            state = self.task.targets.item(action)
        return [self.task.actions[action] for action in taken.values()]

    def _walk(self, state: int, opening: int, max_steps: int) -> None:
        epsilon = self.config.epsilon(len(self.steps))
        self.steps.append(self._agent.episode(state, opening, epsilon, max_steps))

    def _settle(self, state: int, action: int) -> set[int]:
        """Open episodes with an action until it has caught up. Returns the states that rose."""
        improved = set()
        while True:
            self._walk(state, action, SWEEP_EPISODE_STEPS)
            improved.update(self._agent.improved)
            if self.config.learning_rate == 1 or self.changed_in[action] < len(self.steps):
                return improved
