"""Straight lines on a floor: the exact collision check, their cost, and straightening a route.

Points are (column, row) with whole numbers at the centres of cells, and lengths are in cells.
"""

# mypy: disable-error-code="attr-defined, valid-type"

from typing import Any

import cython
from cython.cimports.cpython.bytearray import PyByteArray_AS_STRING
from cython.cimports.libc.math import sqrt

from hazmat_qplanner.learning import moves

Point = cython.struct(x=cython.double, y=cython.double)

FLAT = cython.declare(cython.double, moves.FLAT)
BLOCKED = cython.declare(cython.double, 1e30)  # the cost of a line that is not clear
OFF_CENTRE = cython.declare(cython.double, 0.72)  # no point is further from its cell's centre
CELL_CORNER = cython.declare(
    cython.double, 0.70711
)  # a line this far from a centre misses the cell
ROUNDS = cython.declare(cython.int, 4)
SETTLED = cython.declare(cython.double, 2)  # strides gained in a round, below which it is the last


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _length(a: Point, b: Point) -> cython.double:
    return sqrt((b.x - a.x) * (b.x - a.x) + (b.y - a.y) * (b.y - a.y))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _between(a: Point, b: Point, share: cython.double) -> Point:
    return Point(a.x + share * (b.x - a.x), a.y + share * (b.y - a.y))


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _gap(point: Point, a: Point, b: Point) -> cython.double:
    """The distance from a point to the segment from a to b."""
    x: cython.double = b.x - a.x
    y: cython.double = b.y - a.y
    share: cython.double = ((point.x - a.x) * x + (point.y - a.y) * y) / max(x * x + y * y, 1e-30)
    return _length(point, _between(a, b, min(max(share, 0.0), 1.0)))


@cython.final
@cython.cclass
class Sight:
    """Lines over one floor, whose border is blocked. It keeps no state, so threads may share it."""

    distance: cython.float[:, ::1]
    terrain: cython.ushort[:, ::1]
    radius: cython.double
    line_radius: cython.double  # so that even a robot of no size crosses no blocked cell
    flat_from: cython.double
    stride: cython.double  # between samples of the weights
    turn: cython.double

    def __init__(
        self, distance: Any, terrain: Any, radius: float, flat_from: float, turn: float
    ) -> None:
        self.distance, self.terrain = distance, terrain
        self.radius, self.flat_from, self.turn = radius, flat_from, turn
        # The clearance cost changes smoothly, but a discouraged zone may be one cell wide.
        self.stride = max((flat_from - radius) / 5, 1) if flat_from < BLOCKED else 1
        self.line_radius = max(self.radius, CELL_CORNER)

    def clear(self, a: Any, b: Any, radius: float) -> cython.bint:
        """Whether a line misses every blocked cell, and stays ``radius`` from its centre."""
        return self._clear(Point(a[0], a[1]), Point(b[0], b[1]), max(radius, CELL_CORNER))

    def anchor(self, x: float, y: float) -> cython.int:
        """The index of a cell whose centre the robot can reach from a point beside it, or -1."""
        column: cython.int = cython.cast(cython.int, x + 0.5)
        row: cython.int = cython.cast(cython.int, y + 0.5)
        other: cython.int
        for other in range(4):
            centre: Point = Point(
                column + other % 2 * (1 if x > column else -1),
                row + other // 2 * (1 if y > row else -1),
            )
            if self._clear(Point(x, y), centre, self.line_radius if other else self.radius):
                return cython.cast(cython.int, centre.y * self.distance.shape[1] + centre.x)
        return -1

    def all_clear(self, points: list, radius: float) -> cython.bint:
        """Whether a whole route stays ``radius`` from the centre of every blocked cell."""
        a: Point = Point(points[0][0], points[0][1])
        for x, y in points:
            if not self._clear(a, Point(x, y), radius):
                return False
            a = Point(x, y)
        return True

    def cost(self, points: list) -> float:
        """A route's length, weighted by the terrain, plus the cost of its corners."""
        total: cython.double = self.turn * max(len(points) - 2, 0)
        a: Point = Point(points[0][0], points[0][1])
        for x, y in points:
            if not (self._inside(a) and self._inside(Point(x, y))):
                return BLOCKED
            total += self._cost(a, Point(x, y), BLOCKED)
            a = Point(x, y)
        return total

    def straighten(self, points: list) -> list:
        """The route with fewer and better corners. No step raises its cost or breaks clearance."""
        count: cython.int = len(points)
        buffer = bytearray(count * cython.sizeof(Point))
        route: cython.pointer(Point) = cython.cast(
            cython.pointer(Point), PyByteArray_AS_STRING(buffer)
        )
        index: cython.int
        for index in range(count):
            route[index] = Point(points[index][0], points[index][1])
        with cython.nogil:
            count = self._drop_corners(route, count)
            for _ in range(ROUNDS):
                gain: cython.double = 0
                for index in range(1, count - 1):
                    gain += self._slide(route + index)
                before: cython.int = count
                count = self._drop_corners(route, count)
                if count == before and (gain < SETTLED * self.stride or count == 3):
                    break
        return [(route[index].x, route[index].y) for index in range(count)]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _inside(self, point: Point) -> cython.bint:
        return (
            0 <= point.x <= self.distance.shape[1] - 1
            and 0 <= point.y <= self.distance.shape[0] - 1
        )

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _room(self, point: Point) -> cython.double:
        """The distance to the nearest blocked cell, give or take OFF_CENTRE."""
        return self.distance[
            cython.cast(cython.int, point.y + 0.5), cython.cast(cython.int, point.x + 0.5)
        ]

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _clear(self, a: Point, b: Point, radius: cython.double) -> cython.bint:
        """Stride by the room that the distances prove; where that is tight, test cell by cell."""
        if not (self._inside(a) and self._inside(b)):
            return False
        length: cython.double = _length(a, b)
        per_cell: cython.double = 1 / max(length, 1e-30)
        tight_from: cython.double = length
        tight_to: cython.double = -1
        along: cython.double = 0
        while along <= length:
            spare: cython.double = self._room(_between(a, b, along * per_cell)) - radius
            if spare < -OFF_CENTRE:
                return False
            if spare >= OFF_CENTRE + 0.5:
                if tight_to >= 0 and self._touches(a, b, tight_from, tight_to, radius):
                    return False
                tight_from, tight_to = length, -1
                along += spare - OFF_CENTRE
            else:
                tight_from, tight_to = min(tight_from, along), min(along + 1, length)
                along += 1
        return tight_to < 0 or not self._touches(a, b, tight_from, tight_to, radius)

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _touches(
        self, a: Point, b: Point, begin: cython.double, end: cython.double, radius: cython.double
    ) -> cython.bint:
        """Whether a blocked centre is within ``radius`` of the stretch begin..end of a line."""
        per_cell: cython.double = 1 / max(_length(a, b), 1e-30)
        p: Point = _between(a, b, begin * per_cell)
        q: Point = _between(a, b, end * per_cell)
        if p.y > q.y:
            p, q = q, p
        per_row: cython.double = 1 / max(q.y - p.y, 1e-9)
        row: cython.int
        for row in range(
            cython.cast(cython.int, max(p.y - radius + 1, 0.0)),
            cython.cast(cython.int, min(q.y + radius + 1, self.distance.shape[0])),
        ):
            # Only the part of the stretch within `radius` of this row can touch it.
            x0: cython.double = _between(p, q, min(max((row - radius - p.y) * per_row, 0), 1)).x
            x1: cython.double = _between(p, q, min(max((row + radius - p.y) * per_row, 0), 1)).x
            column: cython.int = cython.cast(cython.int, max(min(x0, x1) - radius, 0.0))
            last: cython.double = min(max(x0, x1) + radius, self.distance.shape[1] - 1)
            while column <= last:
                room: cython.int = cython.cast(cython.int, self.distance[row, column])
                if room == 0 and _gap(Point(column, row), a, b) < radius:
                    return True
                column += max(room, 1)
        return False

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _cost(self, a: Point, b: Point, limit: cython.double) -> cython.double:
        """The weights summed along a line; any number above ``limit`` once that is passed."""
        length: cython.double = _length(a, b)
        if self.flat_from < 0 or length > limit:
            return length
        samples: cython.int = cython.cast(cython.int, length / self.stride) + 1
        step: Point = Point((b.x - a.x) / samples, (b.y - a.y) / samples)
        scale: cython.double = length / samples / FLAT
        allowed: cython.double = (limit - length) / max(scale, 1e-30)
        flat: cython.int = cython.cast(cython.int, FLAT)
        per_cell: cython.double = 1 / self.stride
        extra: cython.int = 0
        sample: cython.int = 0
        while sample < samples and extra <= allowed:
            column: cython.int = cython.cast(cython.int, a.x + 0.5 + (sample + 0.5) * step.x)
            row: cython.int = cython.cast(cython.int, a.y + 0.5 + (sample + 0.5) * step.y)
            weight: cython.int = (self.terrain[row, column] & 255) - flat
            extra += weight
            sample += 1
            if weight == 0 and self.distance[row, column] > self.flat_from + 2 + self.stride:
                sample += cython.cast(
                    cython.int, (self.distance[row, column] - self.flat_from - 1) * per_cell
                )
        return length + extra * scale

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _via(self, a: Point, corner: Point, b: Point, limit: cython.double) -> cython.double:
        """The cost from a to b by a corner, if that is clear and below ``limit``, else BLOCKED."""
        if not self._inside(corner) or self._room(corner) < self.radius - OFF_CENTRE:
            return BLOCKED
        cost: cython.double = self._cost(a, corner, limit - _length(corner, b))
        cost += self._cost(corner, b, limit - cost)
        if cost < limit and self._clear(corner, a, self.line_radius):
            return cost if self._clear(corner, b, self.line_radius) else BLOCKED
        return BLOCKED

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _drop_corners(self, route: cython.pointer(Point), count: cython.int) -> cython.int:
        """Drop corners, and replace pairs by one, wherever that pays. Returns the new count."""
        kept: cython.int = 1
        index: cython.int
        for index in range(1, count):
            route[kept] = route[index]
            kept += 1
            while kept >= 3 and self._shorten_tail(route, kept):
                kept -= 1
                route[kept - 1] = route[kept]
        return kept

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _shorten_tail(self, route: cython.pointer(Point), count: cython.int) -> cython.bint:
        """Whether the last corner of ``route[:count]`` can go, perhaps by moving the one before."""
        b: Point = route[count - 3]
        c: Point = route[count - 2]
        d: Point = route[count - 1]
        limit: cython.double = self._cost(b, c, BLOCKED) + self._cost(c, d, BLOCKED) + self.turn
        if self._via(b, d, d, limit + 1e-6) < BLOCKED:
            return True
        if count < 4:
            return False
        a: Point = route[count - 4]
        limit += self._cost(a, b, BLOCKED)
        # Try where the outer legs meet, then points along each of them, prolonged.
        cross: cython.double = (b.x - a.x) * (d.y - c.y) - (b.y - a.y) * (d.x - c.x)
        meet: cython.double = (c.x - a.x) * (d.y - c.y) - (c.y - a.y) * (d.x - c.x)
        gap: cython.double = _length(b, c)
        found: cython.bint = False
        attempt: cython.int
        for attempt in range(8):
            corner: Point = _between(b, c, 0.5)
            if attempt == 0 and cross != 0:
                corner = _between(a, b, meet / cross)
            elif attempt >= 2:
                beyond: cython.double = gap * (1 << attempt // 2) / 4
                if attempt % 2:
                    corner = _between(b, a, -beyond / max(_length(a, b), 1e-9))
                else:
                    corner = _between(c, d, -beyond / max(_length(c, d), 1e-9))
            cost: cython.double = self._via(a, corner, d, limit)
            if cost < limit:
                route[count - 3], limit, found = corner, cost, True
        return found

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _slide(self, corner: cython.pointer(Point)) -> cython.double:
        """Move a corner along its legs and across, in halving steps. Returns the cost saved."""
        a: Point = (corner - 1)[0]
        b: Point = corner[1]
        before: cython.double = self._cost(a, corner[0], BLOCKED) + self._cost(
            corner[0], b, BLOCKED
        )
        cost: cython.double = before
        step: cython.double = min(32.0, max(_length(a, corner[0]), _length(corner[0], b)) / 2)
        while step >= 0.7 * self.stride:
            way: cython.int
            for way in range(6):
                target: Point = a if way < 2 else b
                if way >= 4:
                    target = Point(corner[0].x + a.y - b.y, corner[0].y + b.x - a.x)
                share: cython.double = step / max(_length(corner[0], target), 1e-9)
                moved: Point = _between(corner[0], target, -share if way % 2 else share)
                trial: cython.double = self._via(a, moved, b, cost - 0.01)
                if trial < cost:
                    corner[0], cost = moved, trial
            step /= 2
        return before - cost
