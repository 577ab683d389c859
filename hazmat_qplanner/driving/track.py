"""From anyone's dense path to smooth legs, which meet at the corners too sharp to round."""

import math
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hazmat_qplanner.driving.errors import InvalidPathError
from hazmat_qplanner.driving.view import Points
from hazmat_qplanner.geometry import Floats

MAX_POSES = 200_000
MAX_LENGTH = 10_000.0  # m
SPACING = 0.02  # m between the samples of a leg, at most

_SHARP = math.radians(50)  # the largest corner that `_ROUNDING` cuts by less than 2 cm
_CHORD = 0.15  # m to each side over which a corner is measured, so that a wiggle is none
_SHORTEST_LEG = 0.04  # m
_ROUNDING = 0.055  # m, width of the Gaussian that rounds corners
_IRONING = 0.12  # m, width of the one that irons wiggles out
_IRONED_GAP = 0.012  # m by which ironing may move the rounded path


def check_pose_count(count: int) -> None:
    """Refuse a path past the limit, before any time is spent on it."""
    if count > MAX_POSES:
        raise InvalidPathError(f'the path has {count:,} poses; the limit is {MAX_POSES:,}')


def checked_points(path: Floats) -> Points:
    """The positions of (n, 3) poses, which must be finite and within the limits."""
    check_pose_count(len(path))
    finite = (abs(path[:, :2]) < 1e9).all(axis=1) & ~np.isinf(path[:, 2])
    if not finite.all():
        raise InvalidPathError(f'pose {finite.argmin()} of the path holds a NaN or an infinity')
    points = path[:, 0] + 1j * path[:, 1]
    if (length := distances_along(points)[-1]) > MAX_LENGTH:
        raise InvalidPathError(f'the path is {length:,.0f} m long; the limit is {MAX_LENGTH:,.0f}')
    return points


def distances_along(points: Points) -> Floats:
    """The length of a polyline up to each of its points."""
    return np.concatenate([[0.0], np.cumsum(abs(np.diff(points)))])


def from_nearest(points: Points, robot: complex) -> Points:
    """The polyline from where it first passes the robot, so that a loop is not skipped."""
    if len(points) == 1:
        return points
    steps = np.diff(points)
    share = ((robot - points[:-1]) * steps.conj()).real / np.maximum(abs(steps) ** 2, 1e-18)
    feet = points[:-1] + np.clip(share, 0, 1) * steps
    gaps = abs(feet - robot)
    close = gaps.min() + 0.1
    first = int((gaps <= close).argmax())
    leaves = np.append(abs(points[first + 1 : -1] - robot) > close, True)
    nearest = first + int(gaps[first : first + int(leaves.argmax()) + 1].round(3).argmin())
    return np.concatenate([[feet[nearest]], points[nearest + 1 :]])


class Leg:
    """A smooth stretch that is driven without a stop, in samples ``spacing`` metres apart."""

    def __init__(self, given: Points) -> None:
        self.given = given
        self.points, self.length = _resampled(_smoothed(_resampled(given)[0]))
        self.spacing = self.length / (len(self.points) - 1)
        self.headings = np.unwrap(np.angle(np.gradient(self.points)))
        self.directions = np.exp(1j * self.headings)
        self.curvatures = np.gradient(self.headings, self.spacing)

    def project(self, point: complex, index: int) -> tuple[int, complex]:
        """The sample beside ``point``, never one before ``index``, and the point as seen from it.

        Moving forward one sample at a time, this cannot skip to where the path crosses itself.
        """
        while True:
            local = complex((point - self.points[index]) / self.directions[index])
            if local.real <= self.spacing / 2 or index == len(self.points) - 1:
                return index, local
            index += 1


def split_into_legs(points: Points) -> list[Leg]:
    """The legs of a polyline: none if it has no length."""
    points = points[np.append(True, abs(np.diff(points)) > 1e-6)]
    along = distances_along(points)
    before = points - np.interp(along - _CHORD, along, points)
    after = np.interp(along + _CHORD, along, points) - points
    turns = abs(np.angle(after * before.conj()))
    sharp = np.flatnonzero(turns > _SHARP)
    taken = np.minimum(along, along[-1] - along) < _SHORTEST_LEG
    corners = []
    for index in sharp[np.argsort(-(turns * abs(before * after))[sharp], kind='stable')]:
        if not taken[index]:
            corners.append(index)
            start, end = np.searchsorted(along, along[index] + np.array([-0.6, 0.6]) * _CHORD)
            taken[start:end] = True
    pieces = [points[a : b + 1] for a, b in pairwise([0, *sorted(corners), len(points) - 1])]
    return [Leg(piece) for piece in pieces if abs(piece - piece[0]).max() > 0.002]


def _resampled(points: Points) -> tuple[Points, float]:
    along = distances_along(points)
    length = max(float(along[-1]), 1e-6)
    samples = np.linspace(0, length, math.ceil(length / SPACING) + 1)
    return np.interp(samples, along, points), length


def _smoothed(points: Points) -> Points:
    rounded, ironed = _blurred(points, _ROUNDING), _blurred(points, _IRONING)
    too_far = (abs(ironed - rounded) > _IRONED_GAP).astype(float)
    share = _blurred(_blurred(too_far, _IRONING, 'even') < 0.02, _ROUNDING, 'even')
    return rounded + share * (ironed - rounded)


def _blurred(values: ArrayLike, width: float, mirror: str = 'odd') -> NDArray[np.complex128]:
    """A Gaussian blur. The odd mirror keeps a curve's two ends in place."""
    reach = math.ceil(3 * width / SPACING)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * SPACING / width) ** 2)
    padded = np.pad(np.asarray(values) * 1.0, reach, 'reflect', reflect_type=mirror)  # type: ignore
    return np.convolve(padded, kernel / kernel.sum(), 'valid')
