"""A goal, the route to it, and how far along that route the robot is."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hazmat_qplanner.geometry import Floats, Pose, distances_from, project
from hazmat_qplanner.planning.floor import Floor
from hazmat_qplanner.planning.route import Route

ON_ROUTE = 0.2  # m from the route within which the robot counts as following it
CLEARLY_BETTER = 0.85  # share of a route's cost below which another takes its place


class Course:
    """``ahead`` is what is left of the route, from the point on it nearest to the robot."""

    def __init__(self, goal: Sequence[float], route: Route) -> None:
        self.goal, self.route = tuple(goal), route
        self.ahead = route.waypoints

    def advance(self, pose: Pose) -> None:
        """Move on to the robot's place, by the first leg that is about as near as any."""
        feet, gaps = (part[0] for part in project(np.array([pose[:2]]), self.ahead))
        leg = int(np.argmax(gaps <= gaps.min() + 0.01))
        if gaps[leg] <= ON_ROUTE:
            self.ahead = np.vstack([feet[leg], self.ahead[leg + 1 :]])

    def near(self, points: Floats, distance: float) -> np.ndarray:
        """Which of the points (n, 2) are closer than ``distance`` to the way ahead."""
        return distances_from(self.ahead, points) < distance

    def is_clear(self, floor: Floor) -> bool:
        """Whether the robot fits all along the way ahead."""
        return bool(floor.sight.all_clear(floor.locate_all(self.ahead), floor.radius))

    def is_beaten_by(self, route: Route, floor: Floor) -> bool:
        """Whether another route is so much cheaper that changing to it is no flip-flop."""
        new, old = (
            floor.sight.cost(floor.locate_all(way)) for way in (route.waypoints, self.ahead)
        )
        return bool(new < CLEARLY_BETTER * old - floor.config.turn_cost / floor.grid.resolution / 2)

    def resume(self, pose: Pose, fresh: Route, floor: Floor) -> Route:
        """The rest of this route from ``pose``, unless it is left, blocked or clearly beaten."""
        self.advance(pose)
        same_end = math.dist(self.ahead[-1], fresh.waypoints[-1]) < 1e-6
        if same_end and pose.distance(self.ahead[0]) <= ON_ROUTE:
            passed = 2 if len(self.ahead) > 2 and pose.distance(self.ahead[1]) < 0.02 else 1
            self.ahead = np.vstack([pose[:2], self.ahead[passed:]])
            if self.is_clear(floor) and not self.is_beaten_by(fresh, floor):
                return replace(fresh, waypoints=self.ahead)
        return fresh
