"""Keeps a moving robot's route valid as the map, the scan and the goal change."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hazmat_qplanner.driving.view import MAX_SIDESTEP
from hazmat_qplanner.errors import GoalOutsideMapError, InputError, NoRouteError
from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.lanes.router import LaneRouter
from hazmat_qplanner.learning.grid import Progress
from hazmat_qplanner.maps.grid import UNKNOWN, GridMap
from hazmat_qplanner.planning.config import NavigatorConfig
from hazmat_qplanner.planning.course import Course
from hazmat_qplanner.planning.obstacles import Obstacles, behind_surface
from hazmat_qplanner.planning.planner import Planner
from hazmat_qplanner.planning.route import Route
from hazmat_qplanner.scan import Scan

MAPPED_WITHIN = 0.1  # m: a return this near a blocked cell is that cell, seen from a poor pose
UNKNOWN_BORDER = 10.0  # m of unknown space put around a map that is still being made
LEAST_BORDER = 3.0  # m of it that are left when the map is widened again
ALMOST_THERE = 0.15  # m from the goal, within which the route stays as it is
RETHINK_PERIOD = 1.0  # s between looks for a better route, after obstacles have gone
_NO_MAP = GridMap(np.full((1, 1), UNKNOWN), 0.05)


class Navigator:
    """For one thread at a time. It prepares a map when it first needs it."""

    def __init__(self, config: NavigatorConfig) -> None:
        self.course: Course | None = None
        self.obstacles = Obstacles()
        self._grid: GridMap | None = None
        self._keepout: GridMap | None = None
        self._growing = False
        self._mapped: Planner | None = None
        self._current: Planner | None = None
        self._blocked = self._map_changed = self._marks_changed = self._opened = False
        self._now = self._rethought = 0.0
        self.lanes = LaneRouter(config.route_graph) if config.route_graph else None
        self.configure(config)

    def configure(self, config: NavigatorConfig) -> None:
        """Take new settings. The lanes stay as they were read."""
        self.config = config
        self._rebuild()

    def set_map(self, grid: GridMap) -> None:
        """Take a new map. The same one again changes nothing."""
        old = self._grid
        if not grid.same_as(old):
            self._growing |= old is not None and old.cells.shape != grid.cells.shape
            self._grid = grid
            self._rebuild()

    def set_keepout(self, mask: GridMap) -> None:
        """Take a new keep-out mask."""
        if not mask.same_as(self._keepout):
            self._keepout = mask
            self._rebuild()

    def mapped(self) -> Planner:
        """The planner for the map and the mask, without what the scan shows."""
        if self._mapped is None:
            if self._grid is None and not self.config.allow_unknown:
                raise InputError('there is no map yet')
            self._mapped = Planner(self._grid or _NO_MAP, self.config, self._keepout)
        return self._mapped

    def observe(self, scan: Scan, pose: Pose, now: float) -> None:
        """Take in a scan from a robot at ``pose``."""
        self._now = now
        if self._grid is None and not self.config.allow_unknown:
            return
        floor, course = self.mapped().floor, self.course
        if self.obstacles.clear(scan, pose):
            self._marks_changed = self._opened = True
        scan = scan.without_robot(self.config.robot_radius)
        hits = marks = pose.apply(scan.hits())
        if self.config.allow_unknown:
            marks = pose.apply(behind_surface(scan, floor.grid.resolution / 2))
        room = floor.room_at(hits, outside=math.inf if self.config.allow_unknown else 0.0)
        news = room > MAPPED_WITHIN + floor.grid.resolution / 2
        if course:
            course.advance(pose)
            in_the_way = (room > 0) & course.near(hits, self.config.robot_radius - MAX_SIDESTEP)
            marks, news = np.where(in_the_way[:, None], hits, marks), news | in_the_way
        cells = self.obstacles.mark(marks[news], floor.grid, now)
        if len(cells):
            self._marks_changed = True
            self._blocked |= bool(course and course.near(cells, self.config.keep_away).any())

    def plan(
        self,
        start: Sequence[float],
        goal: Sequence[float],
        progress: Progress | None = None,
        tolerance: float | None = None,
    ) -> Route:
        """A route around all that is known now. It leaves the course alone."""
        planner = self._planner_for(start, goal)
        if self.lanes:
            return self.lanes.plan(planner, start, goal, progress, tolerance)
        # With replay, a quick partial table answers now, and the whole one is learned afterwards.
        store = not self.config.replay
        return planner.plan(start, goal, store=store, tolerance=tolerance, progress=progress)

    def renew(
        self, old: Course | None, pose: Pose, goal: Sequence[float], progress: Progress | None
    ) -> Course:
        """The course to a goal, which keeps to ``old`` if that still leads there well."""
        self._marks_changed |= self.obstacles.expire(self._now, self.config.obstacle_memory)
        route = self.plan(pose, goal, progress)
        if old and not self.lanes:
            route = old.resume(pose, route, self._planner_for(pose, goal).floor)
        return Course(goal, route)

    def go_to(self, pose: Pose, goal: Sequence[float], progress: Progress | None = None) -> Route:
        """Set out for a goal. If that fails, there is no course."""
        old, self.course = self.course, None
        self.course = self.renew(old, pose, goal, progress)
        self._blocked = self._map_changed = self._opened = False
        return self.course.route

    def review(self, pose: Pose, progress: Progress | None = None) -> Route | None:
        """A new route if the course is blocked or clearly beaten. Raises if no way is left."""
        course = self.course
        if course is None or pose.distance(course.ahead[-1]) < ALMOST_THERE:
            return None
        course.advance(pose)
        if self._map_changed:
            self._map_changed, self._opened = False, True
            self._blocked |= not course.is_clear(self._planner_for(pose, course.goal).floor)
        due = self._opened and not 0 <= self._now - self._rethought < RETHINK_PERIOD
        if not (self._blocked or due):
            return None
        try:
            route = self.plan(pose, course.goal, progress)
        except NoRouteError:
            if self._blocked:
                self.course = None
                raise
            route = None
        blocked, self._blocked, self._opened, self._rethought = (
            self._blocked,
            False,
            False,
            self._now,
        )
        if route and (blocked or course.is_beaten_by(route, self._planner_for(pose, pose).floor)):
            self.course = Course(course.goal, route)
            return route
        return None

    def _rebuild(self) -> None:
        self._mapped = self._current = None
        self._map_changed, self._rethought = True, -math.inf

    def _planner_for(self, start: Sequence[float], goal: Sequence[float]) -> Planner:
        """The planner with the scan's obstacles."""
        if self.config.allow_unknown:
            self._make_room(np.array([start[:2], goal[:2]]))
        if self._current is None or self._marks_changed:
            self._current = (self._current or self.mapped()).with_obstacles(self.obstacles.points)
            self._marks_changed = False
        return self._current

    def _make_room(self, ends: Floats) -> None:
        """Where the map's edge is only the edge of what is known, keep it clear of every route."""
        floor = self.mapped().floor
        given = floor.grid is self._grid
        if given and not self._growing and all(map(floor.contains, floor.locate_all(ends))):
            return
        points = np.vstack([ends, self.obstacles.points])
        cells, border = floor.grid.to_grid(points), LEAST_BORDER / floor.grid.resolution
        if given or cells.min() < border or (cells + border > floor.grid.cells.shape[::-1]).any():
            known = self._grid or replace(_NO_MAP, origin=Pose(*np.floor(ends[0])))
            try:
                grid = known.grown(points, UNKNOWN_BORDER)
            except InputError as error:
                raise GoalOutsideMapError(f'the goal is too far outside the map: {error}') from None
            self._mapped, self._current = Planner(grid, self.config, self._keepout), None
