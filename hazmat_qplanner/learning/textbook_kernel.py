"""The inner loop of the textbook learner: one epsilon-greedy episode of Q-learning."""

from typing import Any

import cython
from cython.cimports.libc.math import INFINITY


@cython.final
@cython.cclass
class Agent:
    """Walks a `Task` and updates the arrays of a `TextbookLearner` in place.

    Invariant: in a state that has actions, ``greedy`` is an action with the highest Q-value and
    ``values`` is that value. An equally good action does not displace a learned one, so a table
    that only rises has no circle of greedy actions, even where moves are free.
    """

    first: cython.longlong[::1]
    targets: cython.longlong[::1]
    rewards: cython.double[::1]
    discounts: cython.double[::1]
    q: cython.double[::1]
    values: cython.double[::1]
    greedy: cython.longlong[::1]
    changed_in: cython.longlong[::1]
    initial: cython.double
    learning_rate: cython.double
    random_state: cython.ulonglong
    episodes: cython.longlong
    improved = cython.declare(list, visibility='readonly')  # states that the last episode raised

    def __init__(self, learner: Any) -> None:
        task, config = learner.task, learner.config
        self.first, self.targets, self.rewards = task.first, task.targets, task.rewards
        self.discounts = (config.discount**task.durations).clip(min=1e-300)  # 0 * inf is NaN
        self.q, self.values, self.greedy = learner.q, learner.values, learner.greedy
        self.changed_in = learner.changed_in
        self.initial, self.learning_rate = learner.initial, config.learning_rate
        self.random_state = config.seed
        state: cython.longlong
        for state in range(len(task.states)):
            if self.first[state] < self.first[state + 1]:
                self.choose_greedy(state)

    def episode(
        self,
        state: cython.longlong,
        action: cython.longlong,
        epsilon: cython.double,
        max_steps: cython.longlong,
    ) -> int:
        """Walk from ``state``, opening with ``action`` unless it is -1, and return the steps."""
        steps: cython.longlong = 0
        self.episodes += 1
        self.improved = []
        while steps < max_steps and self.first[state] < self.first[state + 1]:
            if steps > 0 or action < 0:
                action = self.choose(state, epsilon)
            self.update(state, action)
            state = self.targets[action]
            steps += 1
        return steps

    @cython.cfunc
    def choose(self, state: cython.longlong, epsilon: cython.double) -> cython.longlong:
        if self.random() >= epsilon:
            return self.greedy[state]
        count: cython.longlong = self.first[state + 1] - self.first[state]
        return self.first[state] + cython.cast(cython.longlong, self.random() * count)

    @cython.cfunc
    def update(self, state: cython.longlong, action: cython.longlong) -> cython.void:
        """Q(s, a) += learning_rate * (reward + discount * max Q(s', .) - Q(s, a))."""
        old: cython.double = self.q[action]
        ahead: cython.double = self.values[self.targets[action]]
        estimate: cython.double = self.rewards[action] + self.discounts[action] * ahead
        if self.learning_rate < 1 and old > -INFINITY:
            estimate = old + self.learning_rate * (estimate - old)
        if estimate != old:
            self.q[action], self.changed_in[action] = estimate, self.episodes
        if estimate > self.values[state]:
            self.values[state], self.greedy[state] = estimate, action
            self.improved.append(state)
        elif action == self.greedy[state] and (estimate < old or estimate == self.initial):
            self.choose_greedy(state)

    @cython.cfunc
    def choose_greedy(self, state: cython.longlong) -> cython.void:
        """Restore the invariant, drawing evenly among equally good actions."""
        best: cython.double = -INFINITY
        ties: cython.int = 0
        action: cython.longlong
        for action in range(self.first[state], self.first[state + 1]):
            if self.q[action] > best:
                best, ties = self.q[action], 0
            if self.q[action] == best:
                ties += 1
                if self.random() * ties < 1:
                    self.greedy[state] = action
        self.values[state] = best

    @cython.cfunc
    def random(self) -> cython.double:
        """A number in [0, 1), from the high bits of Knuth's 64-bit congruential generator."""
        multiplier: cython.ulonglong = 6364136223846793005
        increment: cython.ulonglong = 1442695040888963407
        self.random_state = self.random_state * multiplier + increment
        return (self.random_state >> 11) / 9007199254740992.0
