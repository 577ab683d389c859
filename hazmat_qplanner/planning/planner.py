"""The planner: learn or load a table, read the route from it, straighten it and check it."""

import copy
import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from hazmat_qplanner.errors import (
    GoalOutsideMapError,
    InputError,
    NoRouteError,
    StartOutsideMapError,
)
from hazmat_qplanner.files import brief, numbers
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.learning.grid import GridLearner, Progress, State, Training, Values, Walk
from hazmat_qplanner.learning.moves import ANY_MOVE, CELL_COST, NEVER, nearest_move
from hazmat_qplanner.maps.grid import GridMap
from hazmat_qplanner.planning import ends
from hazmat_qplanner.planning.config import PlannerConfig
from hazmat_qplanner.planning.floor import Floor, Point
from hazmat_qplanner.planning.route import Route
from hazmat_qplanner.planning.tables import Key, Tables

_SAME_POINT = 1e-10  # cells


@dataclass(frozen=True)
class Trained:
    """A whole table: how it was learned, and its file if it is stored."""

    training: Training
    path: Path | None


class Planner:
    """Plans on one map. A start or a goal is (x, y) or (x, y, yaw) in the map frame."""

    def __init__(
        self, grid: GridMap, config: PlannerConfig | None = None, keepout: GridMap | None = None
    ) -> None:
        if not isinstance(grid, GridMap):
            raise InputError(f'a Planner takes the result of load_map, not {brief(grid)}')
        self.grid, self.config = grid, config or PlannerConfig()
        self.floor = Floor(grid, self.config, keepout)
        self._learner = GridLearner(self.floor.terrain, self.config, grid.resolution)
        self._tables = Tables(self.floor)
        self._base: Planner | None = None

    @property
    def _mapped(self) -> 'Planner':
        """The planner for the map alone, whose tables these are."""
        return self._base or self

    def with_obstacles(self, points: Floats) -> 'Planner':
        """A planner that avoids the map's obstacles and the map-frame points (n, 2).

        It reads this one's tables while they still hold, and stores none.
        """
        blocked = self._mapped.floor.blocked.copy()
        blocked[1:-1, 1:-1][self.grid.cells_under(points)] = True
        if np.array_equal(blocked, self._mapped.floor.blocked):
            return self._mapped
        floor = self.floor.with_blocked(blocked)
        planner = copy.copy(self._mapped)
        planner._base, planner.floor = self._mapped, floor
        planner._learner = GridLearner(floor.terrain, self.config, self.grid.resolution)
        return planner

    def plan(
        self,
        start: Sequence[float],
        goal: Sequence[float],
        *,
        store: bool = True,
        tolerance: float | None = None,
        progress: Progress | None = None,
    ) -> Route:
        """The best route, read from a finished table or else learned now.

        With a ``table_dir``, a missing table is learned whole and stored, unless ``store`` is off.
        ``tolerance`` takes the place of ``goal_tolerance``.
        """
        floor = self.floor
        start, origin, heading = self._locate(start, 'start', StartOutsideMapError)
        goal, end, arrival, moved = self._goal(goal, tolerance)
        way_out, cell = [origin], floor.sight.anchor(*origin)
        if cell < 0:
            way_out = ends.escape(floor, origin, arrival.cell)
            cell, heading = floor.sight.anchor(*way_out[-1]), ANY_MOVE
        walk, training = self._walk(State(cell, heading), arrival, store, progress)
        if walk is None:
            raise NoRouteError(
                f'no route: the goal ({goal[0]:.2f}, {goal[1]:.2f}) is unreachable from '
                f'({start[0]:.2f}, {start[1]:.2f}) with {self.config.keep_away:g} m of clearance'
            )
        points = self._shape(way_out[-1], [floor.centre(cell) for cell in walk.cells], end)
        safe = floor.sight.all_clear(points, floor.radius)
        if len(way_out) > 1:
            points = ends.join(floor, way_out, points)
            safe = safe and floor.sight.all_clear(points, ends.clearance(floor, origin))
        if not safe:
            raise NoRouteError('no route: the learned route failed the final collision check')
        waypoints = floor.to_world(points)
        waypoints[0] = start[0], start[1]
        if not moved:
            waypoints[-1] = goal[0], goal[1]
        return Route(
            np.array(waypoints),
            training,
            'trained' if training.episode_lengths else 'loaded',
            goal[2] if len(goal) == 3 else None,
            math.dist(waypoints[-1], goal[:2]),
        )

    def check_goal(self, goal: Sequence[float]) -> None:
        """Raise the error that a goal off the map or in an obstacle would give."""
        self._goal(goal)

    def train(self, goal: Sequence[float], progress: Progress | None = None) -> Trained:
        """Learn or load the whole table for a goal, after which any start is a look-up."""
        mapped, tables = self._mapped, self._tables
        key = Key(mapped._goal(goal)[2])
        training = Training(self.config, [])
        found = tables.find(key)
        if found is None:
            values, training = mapped._learn_table(key, progress)
            tables.keep(key, values)
        stored = tables.folder and tables.path(key).exists()
        return Trained(training, tables.path(key) if stored else None)

    def train_all(
        self, goals: Sequence[Sequence[float]], progress: Progress | None = None
    ) -> list[Trained]:
        """`train` for each goal, on all cores."""
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            return list(pool.map(lambda goal: self.train(goal, progress), goals))

    def cost_to_go(
        self, goal: Sequence[float], progress: Progress | None = None
    ) -> NDArray[np.float32]:
        """The cost from each cell of the map to a goal in metres, and inf where there is no route.

        It comes from the goal's whole table. With replay=0 and none at hand, replay fills one in
        for this answer alone.
        """
        mapped = self._mapped
        key = Key(mapped._goal(goal)[2])
        found = self._tables.find(key, Key(State(key.goal.cell)))
        if found:
            values = found[1]
        elif self.config.replay:
            values = mapped._learn_table(key, progress)[0]
            self._tables.keep(key, values)
        else:
            config = replace(self.config, replay=PlannerConfig.replay)
            learner = GridLearner(mapped.floor.terrain, config, self.grid.resolution)
            values = learner.learn_table(key.goal, mapped.floor.free, progress)[0]
        metres = values[1:-1, 1:-1].astype(np.float32)
        metres *= self.grid.resolution / CELL_COST
        metres[values[1:-1, 1:-1] == NEVER] = np.inf
        return metres

    def _locate(
        self, pose: Sequence[float], name: str, outside: type[InputError]
    ) -> tuple[tuple[float, ...], Point, int]:
        """The checked pose, its point on the floor, and the move along which it faces."""
        pose = numbers(pose, name, (2, 3))
        point = self.floor.locate(pose[0], pose[1])
        if not self.floor.contains(point):
            raise outside(f'the {name} ({pose[0]:g}, {pose[1]:g}) is outside the map')
        if len(pose) == 2:
            return pose, point, ANY_MOVE
        return pose, point, nearest_move(pose[2] - self.grid.origin.yaw, self.config.headings)

    def _goal(
        self, pose: Sequence[float], tolerance: float | None = None
    ) -> tuple[tuple[float, ...], Point, State, bool]:
        """The checked pose, where the route ends, the learner's goal, and whether it was moved."""
        pose, point, move = self._locate(pose, 'goal', GoalOutsideMapError)
        cell = self.floor.sight.anchor(*point)
        if cell >= 0:
            return pose, point, State(cell, move), False
        config = replace(self.config, goal_tolerance=tolerance) if tolerance else self.config
        cell = ends.move_goal(self.floor, point, config.goal_tolerance)
        return pose, self.floor.centre(cell), State(cell, move), True

    def _walk(
        self, start: State, goal: State, store: bool, progress: Progress | None
    ) -> tuple[Walk | None, Training]:
        """The optimal grid route, if there is any, and the training that it took."""
        config = self.config
        if not config.replay and not self.floor.region(goal.cell).flat[start.cell]:
            return None, Training(config, [])  # episodes alone could never prove that
        if not self._tables:
            return self._learner.learn_walk(start, goal, progress)
        key = Key(goal, None if config.replay else start)
        if found := self._tables.find(Key(goal), Key(State(goal.cell)), key):
            (known, _), values = found
            walk = self._mapped._learner.read(values, start, known)
            if walk is None and values.flat[start.cell] < NEVER:
                self._tables.forget(found[0])
            elif walk is None or self is self._mapped:
                return walk, Training(config, [])
            else:
                # Obstacles only raise costs, so a route whose cost they leave alone is still best.
                same = self._learner.read(values, start, known)
                if same and same.cost == walk.cost:
                    return same, Training(config, [])
        if store and self._tables.folder and self is self._mapped:
            values, training = self._learn_table(key, progress)
            self._tables.keep(key, values)
            return self._learner.read(values, start, goal), training
        return self._learner.learn_walk(start, goal, progress)

    def _learn_table(self, key: Key, progress: Progress | None) -> tuple[Values, Training]:
        if key.start:
            return self._learner.learn_table(key.goal, key.start, progress)
        starts = self.floor.free if self.config.replay else self.floor.region(key.goal.cell)
        return self._learner.learn_table(key.goal, starts, progress)

    def _shape(self, start: Point, corners: list[Point], end: Point) -> list[Point]:
        """The line from the very start to the very end, by the corners of a grid route."""
        sight = self.floor.sight
        points = [start, *corners, end]
        # The centres of the first and the last cell are corners only where a line needs them.
        for tip, centre, beyond in ((0, 1, 2), (-1, -2, -3)):
            if len(points) > 2 and (
                math.dist(points[tip], points[centre]) < _SAME_POINT
                or sight.clear(points[tip], points[beyond], self.floor.radius)
            ):
                del points[centre]
        return sight.straighten(points) if self.config.straighten else points
