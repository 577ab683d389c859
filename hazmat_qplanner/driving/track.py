"""From anyone's dense path to smooth legs, which meet at the corners too sharp to round."""

import math
from collections import deque
from itertools import pairwise
from typing import Any

import numpy as np

from hazmat_qplanner.driving.view import Points, rows_of
from hazmat_qplanner.geometry import Floats, project

SPACING = 0.02  # m between the samples of a leg, at most

_SHARP = math.radians(50)  # the largest corner that `_ROUNDING` cuts by less than 2 cm
_CHORD = 0.15  # m to each side over which a corner is measured, so that a wiggle is none
_SHORTEST_LEG = 0.04  # m
_ROUNDING = 0.055  # m, width of the Gaussian that rounds corners
_IRONING = 0.12  # m, width of the one that irons wiggles out
_IRONED_GAP = 0.012  # m by which ironing may move the rounded path


def distances_along(points: Points) -> Floats:
    """The length of a polyline up to each of its points."""
    return np.concatenate([[0.0], np.cumsum(abs(np.diff(points)))])


def from_nearest(points: Points, robot: complex) -> Points:
    """The polyline from where it first passes the robot, so that a loop is not skipped."""
    if len(points) == 1:
        return points
    feet, gaps = (
        part[0] for part in project(np.array([[robot.real, robot.imag]]), rows_of(points))
    )
    close = gaps.min() + 0.1
    first = int((gaps <= close).argmax())
    leaves = np.append(abs(points[first + 1 : -1] - robot) > close, True)
    nearest = first + int(gaps[first : first + int(leaves.argmax()) + 1].round(3).argmin())
    return np.concatenate([[complex(*feet[nearest])], points[nearest + 1 :]])


class Leg:
    """A smooth stretch that is driven without a stop, and the robot's place on it.

    Its samples are ``spacing`` metres apart. The robot is beside sample ``index``, from where it
    is seen at ``offset``: ahead + i * left.
    """

    def __init__(self, polyline: Points) -> None:
        self.points, self.length = _resampled(_smoothed(_resampled(polyline)[0]))
        self.spacing = self.length / (len(self.points) - 1)
        self._headings = np.unwrap(np.angle(np.gradient(self.points)))
        self.directions = np.exp(1j * self._headings)
        self.curvatures = np.gradient(self._headings, self.spacing)
        self.index, self.offset = 0, 0j

    def follow(self, robot: complex) -> None:
        """Move on to the robot, a sample at a time: this cannot skip to where a path crosses."""
        while True:
            self.offset = complex((robot - self.points[self.index]) / self.directions[self.index])
            if self.offset.real <= self.spacing / 2 or self.index == len(self.points) - 1:
                return
            self.index += 1

    @property
    def to_end(self) -> float:
        """The distance from the robot to the end, m: negative past it."""
        return self.length - self.index * self.spacing - self.offset.real

    def distance_aside(self, sidestep: float) -> float:
        """How far the robot is from the leg, or from ``sidestep`` to its left if that is nearer."""
        across = min(abs(self.offset.imag), abs(self.offset.imag - sidestep))
        return math.hypot(across, max(abs(self.offset.real) - self.spacing / 2, 0.0))

    def heading(self, ahead: float = 0.0) -> float:
        """The direction of the leg that many metres ahead of the robot."""
        place = max(self.index + (self.offset.real + ahead) / self.spacing, 0.0)
        below = min(int(place), len(self.points) - 2)
        first, second = self._headings[below : below + 2]
        return float(first + min(place - below, 1.0) * (second - first))

    def around(self, behind: float, ahead: float) -> slice:
        """The samples within those distances of the robot."""
        first = max(self.index - round(behind / self.spacing), 0)
        return slice(first, self.index + math.ceil(ahead / self.spacing) + 1)


class Track:
    """The legs of a polyline. ``leg`` is the current one, or None when all are driven."""

    def __init__(self, points: Points) -> None:
        points = points[np.append(True, abs(np.diff(points)) > 1e-6)]
        along = distances_along(points)
        ends = [0, *_corners(points, along), len(points) - 1] if len(points) > 1 else []
        self._points, self._along, self._pieces = points, along, deque(pairwise(ends))
        self.mean_leg = float(along[-1]) / max(len(self._pieces), 1)
        self.leg: Leg | None = None
        self._leg_end = len(points) - 1
        self.advance()

    def advance(self) -> None:
        """Go on to the next leg."""
        self.leg = None
        if self._pieces:
            start, self._leg_end = self._pieces.popleft()
            self.leg = Leg(self._points[start : self._leg_end + 1])

    @property
    def beyond(self) -> Points:
        """The polyline after the current leg."""
        return self._points[self._leg_end + 1 :]

    @property
    def remaining(self) -> float:
        """The distance from the robot to the end of the last leg, m."""
        later = float(self._along[-1] - self._along[self._leg_end])
        return max(self.leg.to_end, 0.0) + later if self.leg else 0.0


def _corners(points: Points, along: Floats) -> list[int]:
    """The points at which the robot stops to turn: the most pointed one of each sharp bend."""
    before = points - np.interp(along - _CHORD, along, points)
    after = np.interp(along + _CHORD, along, points) - points
    turns = abs(np.angle(after * before.conj()))
    # Next to an end there is less to cut off, so a corner there must be sharper.
    to_an_end = np.minimum(along, along[-1] - along)
    sharp = np.flatnonzero(turns * np.minimum(to_an_end / (2 * _SHORTEST_LEG), 1) > _SHARP)
    taken = to_an_end < _SHORTEST_LEG
    starts, ends = np.searchsorted(along, [along - 0.6 * _CHORD, along + 0.6 * _CHORD])
    corners = []
    for index in sharp[np.argsort(-(turns * abs(before * after))[sharp], kind='stable')].tolist():
        if not taken[index]:
            corners.append(index)
            taken[starts[index] : ends[index]] = True
    return sorted(corners)


def _resampled(points: Points) -> tuple[Points, float]:
    along = distances_along(points)
    length = max(float(along[-1]), 1e-6)
    samples = np.linspace(0, length, math.ceil(length / SPACING) + 1)
    return np.interp(samples, along, points), length


def _smoothed(points: Points) -> Points:
    """Rounded everywhere, and ironed flat wherever that moves the path only a little more."""
    rounded, ironed = _blurred(points, _ROUNDING, 'odd'), _blurred(points, _IRONING, 'odd')
    too_far = abs(ironed - rounded) > _IRONED_GAP
    share = _blurred(_blurred(too_far, _IRONING, 'even') < 0.02, _ROUNDING, 'even')
    return rounded + share * (ironed - rounded)


def _blurred(values: Any, width: float, mirror: Any) -> Any:
    """A Gaussian blur. The odd mirror keeps the two ends in place."""
    reach = math.ceil(3 * width / SPACING)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * SPACING / width) ** 2)
    padded = np.pad(values, reach, 'reflect', reflect_type=mirror)
    return np.convolve(padded, kernel / kernel.sum(), 'valid')
