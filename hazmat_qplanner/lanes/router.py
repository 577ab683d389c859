"""Routes on a map that keep to lanes: a grid route onto them, the lanes, a grid route off them."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from hazmat_qplanner.errors import InputError, NoRouteError
from hazmat_qplanner.files import PathLike
from hazmat_qplanner.geometry import Floats, project
from hazmat_qplanner.lanes.files import load_graph
from hazmat_qplanner.lanes.graph import SAME_PLACE, Lane, LaneGraph, Point
from hazmat_qplanner.lanes.learner import LaneConfig, learn_route
from hazmat_qplanner.learning.grid import Progress, Training
from hazmat_qplanner.planning.floor import Floor
from hazmat_qplanner.planning.planner import Planner
from hazmat_qplanner.planning.route import Route

RAMP_SLACK = 0.5  # m by which a way on or off the lanes may exceed the shortest
RAMP_WEIGHT = 3.0  # cost of a metre off the lanes, in metres of the dearest lane
LANE_TOLERANCE = 0.1  # m by which a route may stray to save a corner
MAX_RAMP_TRIES = 32


class Ramp(NamedTuple):
    """A grid route to or from the point that lies ``share`` of the way along a lane."""

    lane: int
    share: float
    route: Route


class LaneRouter:
    """Plans like a `Planner`, but on the lanes of a GeoJSON graph."""

    def __init__(self, path: PathLike) -> None:
        self.graph = graph = load_graph(path)
        if not graph.positions or not graph.lanes:
            raise InputError(f'{path}: route_graph needs GeoJSON with nodes and lanes between them')
        self.segments = np.array(graph.positions)[[[*lane[:2]] for lane in graph.lanes]]
        self._lengths = np.hypot(*(self.segments[:, 1] - self.segments[:, 0]).T)
        rates = [
            lane.cost / length
            for lane, length in zip(graph.lanes, self._lengths.tolist(), strict=True)
            if length > SAME_PLACE
        ]
        self._ramp_rate = RAMP_WEIGHT * max([1.0, *rates])

    def plan(
        self,
        planner: Planner,
        start: Sequence[float],
        goal: Sequence[float],
        progress: Progress | None = None,
        tolerance: float | None = None,
    ) -> Route:
        """The best route over the lanes along which the robot fits on the planner's floor."""

        def grid_route(begin: Sequence[float], end: Sequence[float]) -> Route:
            return planner.plan(begin, end, store=False, tolerance=tolerance, progress=progress)

        floor = planner.floor
        direct = grid_route(start, goal)  # which also refuses a bad start or goal
        first, last = direct.waypoints[[0, -1]]
        joins = self._ramps(floor, first, lambda point: grid_route(start, point))
        leaves = self._ramps(floor, last, lambda point: grid_route(point, goal))
        if not joins or not leaves:
            raise NoRouteError('no route: no lane of route_graph can be reached from the start')
        if direct.length <= joins[0].route.length + leaves[0].route.length:
            return direct

        graph, ways = self._open_graph(floor, joins, leaves)
        config = LaneConfig.pick(vars(planner.config))
        try:
            found = learn_route(graph, len(graph.names) - 2, len(graph.names) - 1, config)
        except NoRouteError:
            raise NoRouteError(
                'no route: every lane toward the goal is blocked, one-way or unconnected'
            ) from None
        points = [point for step in pairwise(found.nodes) for point in ways[step]]
        training = Training(config, found.learner.steps)
        return replace(
            direct, waypoints=_corners(floor, points), training=training, table='trained'
        )

    def _ramps(self, floor: Floor, end: Floats, connect: Callable[[Point], Route]) -> list[Ramp]:
        """The shortest grid routes between an end of the route and the lanes, shortest first."""
        # Taken as one line, the segments are its even legs.
        feet, gaps = (part[0, ::2] for part in project(end[None], self.segments.reshape(-1, 2)))
        along = np.hypot(*(feet - self.segments[:, 0]).T)
        shares = (along / self._lengths.clip(min=SAME_PLACE)).round(12).clip(max=1)
        routes: dict[Point, Route | None] = {}
        ramps, limit = [], math.inf
        for lane in np.argsort(gaps).tolist():
            if gaps[lane] > limit:
                break
            for share in self._free_shares(floor, lane, float(shares[lane])):
                point = self._point(lane, share)
                if math.dist(point, end) > limit:
                    continue
                if point not in routes and len(routes) < MAX_RAMP_TRIES:
                    try:
                        routes[point] = connect(point)
                    except NoRouteError:
                        routes[point] = None
                if route := routes.get(point):
                    ramps.append(Ramp(lane, share, route))
                    limit = min(limit, route.length + RAMP_SLACK)
        ramps.sort(key=lambda ramp: ramp.route.length)
        return [ramp for ramp in ramps if ramp.route.length <= limit]

    def _free_shares(self, floor: Floor, lane: int, nearest: float) -> Iterator[float]:
        """Where the robot fits on a lane: first on each side of ``nearest``, then at its nodes."""

        def fits(share: float) -> bool:
            point = self._point(lane, share)
            return _fits(floor, point, point)

        cells = min(self._lengths[lane] / floor.grid.resolution, sum(floor.free.shape))
        for node in (0.0, 1.0):
            shares = np.linspace(nearest, node, 2 + int(cells * abs(node - nearest))).tolist()
            if (share := next(filter(fits, shares), None)) is not None:
                yield share
        yield from filter(fits, (0.0, 1.0))

    def _open_graph(
        self, floor: Floor, joins: list[Ramp], leaves: list[Ramp]
    ) -> tuple[LaneGraph, dict[tuple[int, int], list[Point]]]:
        """The lanes, cut at the ramps and without their blocked pieces, and each piece's points.

        The ramps are lanes too. The last two nodes are the start and the goal.
        """
        positions = list(self.graph.positions or ())
        cuts: dict[int, set[float]] = defaultdict(set)
        for ramp in joins + leaves:
            cuts[ramp.lane].add(ramp.share)
        nodes, lanes, ways = {}, [], {}
        for index, lane in enumerate(self.graph.lanes):
            shares = sorted({0.0, 1.0, *cuts[index]})
            nodes[index, 0.0], nodes[index, 1.0] = lane.start, lane.end
            for share in shares[1:-1]:
                nodes[index, share] = len(positions)
                positions.append(self._point(index, share))
            for low, high in pairwise(shares):
                begin, end = nodes[index, low], nodes[index, high]
                if _fits(floor, positions[begin], positions[end]):
                    lanes.append(Lane(begin, end, lane.cost * (high - low)))
                    ways[begin, end] = [positions[begin], positions[end]]
        start, goal = len(positions), len(positions) + 1
        positions += [tuple(joins[0].route.waypoints[0]), tuple(leaves[0].route.waypoints[-1])]
        routes = {(start, nodes[ramp.lane, ramp.share]): ramp.route for ramp in joins}
        routes |= {(nodes[ramp.lane, ramp.share], goal): ramp.route for ramp in leaves}
        for step, route in routes.items():
            lanes.append(Lane(*step, self._ramp_rate * route.length))
            ways[step] = route.waypoints.tolist()
        return LaneGraph(list(range(len(positions))), lanes, positions), ways

    def _point(self, lane: int, share: float) -> Point:
        """A point of a lane, rounded so that a lane and its twin the other way agree on it."""
        x, y = (np.array([1 - share, share]) @ self.segments[lane]).round(9).tolist()
        return x, y


def _fits(floor: Floor, begin: Point, end: Point) -> bool:
    on_map = all(floor.contains(floor.locate(*point)) for point in (begin, end))
    return on_map and floor.fits(begin, end)


def _corners(floor: Floor, points: list[Point]) -> Floats:
    """The polyline without those points that a clear line passes within the tolerance."""
    points = points[:1] + [b for a, b in pairwise(points) if math.dist(a, b) > SAME_PLACE]
    kept = [0]
    for index in range(1, len(points) - 1):
        begin, end = points[kept[-1]], points[index + 1]
        _, gaps = project(np.array(points[kept[-1] : index + 1]), np.array([begin, end]))
        if gaps.max() > LANE_TOLERANCE or not floor.fits(begin, end):
            kept.append(index)
    return np.array([points[index] for index in (*kept, -1)])
