"""Learning the best route on a lane graph with the textbook learner."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from hazmat_qplanner.errors import InputError, NoRouteError, SettingError
from hazmat_qplanner.files import brief
from hazmat_qplanner.geometry import Floats, wrap
from hazmat_qplanner.lanes.graph import Lane, LaneGraph
from hazmat_qplanner.learning.textbook import Action, Task, TextbookConfig, TextbookLearner
from hazmat_qplanner.planning.config import TurnCost

STRAIGHT_ON = math.radians(5)  # lanes drawn by hand are never quite in line
ARRIVAL_REWARD = 100.0
MAX_LANE_PAIRS = 20_000_000

# A node, and the heading that the robot arrived with. None means free to face any way.
State = tuple[int, float | None]


@dataclass(frozen=True)
class LaneConfig(TurnCost, TextbookConfig):
    """The settings of a route on a graph."""


@dataclass(frozen=True)
class LaneRoute:
    """A route on a graph, with the learner that found it. Nodes are given by number."""

    nodes: list[int]
    cost: float  # of the lanes alone
    turns: int | None  # None on a graph without positions
    learner: TextbookLearner

    def matrices(self, size: int) -> tuple[Floats, Floats]:
        """The reward and the Q-value of going from each node to each other; NaN for no lane."""
        rewards, q = np.full((2, size, size), np.nan)
        task = self.learner.task
        for node in range(size):
            state = task.index[node, None]
            for index in range(task.first[state], task.first[state + 1]):
                action = task.actions[index]
                cell = node, action.name.end
                rewards[cell] = np.fmax(rewards[cell], action.reward)
                q[cell] = np.fmax(q[cell], self.learner.q[index])
        return rewards, q

    def scores(self) -> Floats:
        """After each episode from 0, the percentage of the learned Q-values that were final."""
        changed_in = self.learner.changed_in[self.learner.changed_in > 0]
        counts = np.bincount(changed_in, minlength=len(self.learner.steps) + 1)
        return 100.0 * counts.cumsum() / max(len(changed_in), 1)


def learn_route(graph: LaneGraph, start: int, goal: int, config: LaneConfig) -> LaneRoute:
    """The route with the least sum of lane costs and turn costs."""
    starts = [(node, None) for node in range(len(graph.names))]
    task = Task(starts, (goal, None), _Rules(graph, goal, config).actions)
    learner = TextbookLearner.solve(task, config)
    value = learner.value((start, None))
    actions = learner.route((start, None))
    if actions is None or value == -math.inf:
        first, last = brief(graph.names[start]), brief(graph.names[goal])
        raise NoRouteError(f'no lanes lead from node {first} to node {last}')
    if config.discount < 1 and actions and value < 1e-250:
        raise SettingError(
            f'a discount of {config.discount:g} leaves nothing of the reward on so costly a route; '
            'raise it, or set it to 1'
        )
    lanes = [action.name for action in actions if action.name]
    headings = [heading for heading in map(graph.heading, lanes) if heading is not None]
    turns = sum(_is_turn(*pair) for pair in pairwise(headings)) if graph.positions else None
    nodes = [start, *(lane.end for lane in lanes)]
    return LaneRoute(nodes, math.fsum(lane.cost for lane in lanes), turns, learner)


def _is_turn(before: float, after: float) -> bool:
    return abs(wrap(after - before)) > STRAIGHT_ON


class _Rules:
    """A graph as states, actions and rewards. An action is named by its lane; a turn by None.

    Without a discount, the reward is minus the cost. With one, only arriving is rewarded, and the
    discount applies per unit of cost. Either way the cheapest route is worth the most.
    """

    def __init__(self, graph: LaneGraph, goal: int, config: LaneConfig) -> None:
        self.goal, self.config = goal, config
        self.exits: list[list[tuple[Lane, float | None]]] = [[] for _ in graph.names]
        for lane in graph.lanes:
            self.exits[lane.start].append((lane, graph.heading(lane) if config.turn_cost else None))
        arrivals = (lane.cost for lane in graph.lanes if lane.end == goal != lane.start)
        self.cheapest_arrival = min(arrivals, default=0.0)
        if graph.positions and config.turn_cost:
            entries = Counter(lane.end for lane in graph.lanes)
            pairs = sum(count * len(self.exits[node]) for node, count in entries.items())
            if pairs > MAX_LANE_PAIRS:
                raise InputError(
                    f'the graph has {pairs:,} ways to pass from one lane to the next; '
                    f'the limit is {MAX_LANE_PAIRS:,} unless turn_cost is 0'
                )

    def actions(self, state: State) -> Iterator[Action]:
        """Turn on the spot, or take a lane that needs no turn."""
        node, facing = state
        if facing is not None:
            yield self._action(None, (node, None), self.config.turn_cost)
        for lane, heading in self.exits[node]:
            if heading is None:
                yield self._action(lane, (lane.end, facing), lane.cost)
            elif facing is None or not _is_turn(facing, heading):
                yield self._action(lane, (lane.end, heading), lane.cost)

    def _action(self, lane: Lane | None, to: State, cost: float) -> Action:
        discount, arrives = self.config.discount, to[0] == self.goal
        if discount == 1:
            reward = 0.0 - cost
        else:
            reward = ARRIVAL_REWARD * discount ** (cost - self.cheapest_arrival) if arrives else 0.0
        return Action(lane, (self.goal, None) if arrives else to, reward, cost)
