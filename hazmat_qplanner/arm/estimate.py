"""Where a target is, and how surely, from observations that are noisy, correlated or wrong."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from hazmat_qplanner.geometry import Floats

_GATE = 4.0  # robust standard deviations beyond which an observation is an outlier
_CORE = 3.3  # standard deviations within which it enters the mean; 99% of plain noise does
_MIN_SPREAD = 5e-4  # m; less than this is neither an outlier nor a move
_RUN = 6  # so many outliers in a row are a target that has moved
_MOVED = 36.0  # the chi-squared of a step in the mean that counts as a move
_Z99 = 2.45  # a normal quantile a little past 99%, as observing stops at the first good moment


@dataclass(frozen=True)
class Estimate:
    """The target lies within ``radius`` of ``position`` with 99% confidence. Metres.

    ``count`` observations went in. ``likely_radius`` has no allowance for a short record, and
    ``steady`` is false while the newest observation is an outlier.
    """

    position: Floats
    radius: float
    likely_radius: float
    count: int
    steady: bool


class TargetFilter:
    """A median-gated mean of the observations since the target last moved."""

    def __init__(self) -> None:
        self._points = np.empty((0, 3))
        self._new: list[ArrayLike] = []

    def add(self, point: ArrayLike) -> None:
        """Take one observation. The work is left to `estimate`."""
        self._new.append(point)

    def estimate(self) -> Estimate:
        """The estimate from everything added so far, which must be at least one observation."""
        points = np.concatenate([self._points, np.array(self._new).reshape(-1, 3)])
        self._new.clear()
        inliers = _inliers(points)
        while move := _last_move(points, inliers):
            points = points[move:]
            inliers = _inliers(points)
        self._points, kept = points, points[inliers]
        radii = _radii(kept - kept.mean(axis=0))
        return Estimate(_core_mean(kept), *radii, len(kept), inliers[-1] == len(points) - 1)


def _median(values: Floats) -> Floats:
    """Of each column. For short records this is several times quicker than `numpy.median`."""
    ordered = np.sort(values, axis=0)
    return (ordered[len(values) // 2] + ordered[(len(values) - 1) // 2]) / 2


def _within(gate: float, offsets: Floats, spread: Floats) -> NDArray[np.intp]:
    """The indices of the offsets within ``gate`` times the spread of each axis; at least one."""
    spread = np.maximum(spread, max(0.8 * spread.mean(), _MIN_SPREAD))
    squares = ((offsets / spread) ** 2).sum(axis=1)
    return np.flatnonzero(squares <= max(gate**2, squares.min()))


def _inliers(points: Floats) -> NDArray[np.intp]:
    offsets = points - _median(points)
    return _within(_GATE, offsets, 1.4826 * _median(np.abs(offsets)))


def _core_mean(points: Floats) -> Floats:
    """A clipped mean. Outliers on one side widen and shift the first gate, so some pass it."""
    core = points
    for _ in range(3):
        core = points[_within(_CORE, points - core.mean(axis=0), core.std(axis=0))]
    return core.mean(axis=0)


def _last_move(points: Floats, inliers: NDArray[np.intp]) -> int:
    """The index from which the target is somewhere else, or 0.

    A long move shows as a run of outliers, and a short one as a peak in the cumulative sum.
    """
    if len(points) - inliers[-1] > _RUN:
        return int(inliers[-1]) + 1
    count = len(inliers)
    if count < 2 * _RUN:
        return 0
    offsets = points[inliers] - points[inliers].mean(axis=0)
    before = np.arange(1, count)
    steps = (np.cumsum(offsets, axis=0)[:-1] ** 2).sum(axis=1) * count / (before * (count - before))
    split = int(steps.argmax()) + 1
    for part in (offsets[:split], offsets[split:]):
        part -= part.mean(axis=0)
    variance = _effective_noise(offsets.T @ offsets / count)[0] + _MIN_SPREAD**2
    moved = steps.max() > _MOVED * variance * _inflation(offsets, cautious=True)
    return int(inliers[split]) if moved else 0


def _effective_noise(covariance: Floats) -> tuple[float, float]:
    """The variance and the number of equal axes that would give the same squared error."""
    total, squares = float(covariance.trace()), float((covariance**2).sum())
    return (squares / total, total**2 / squares) if squares else (0.0, 3.0)


def _inflation(offsets: Floats, cautious: bool) -> float:
    """(1 + r) / (1 - r), by which a lag-one correlation r widens the variance of a mean.

    A short record understates r, so caution adds that bias, and more standard errors the
    higher r is: at 0.8, a small error in r is a large one in the radius.
    """
    count, power = len(offsets), float((offsets**2).sum())
    r = float((offsets[1:] * offsets[:-1]).sum()) / power if power else 0.0
    if cautious:
        r += (1 + 4 * max(r, 0)) * (math.sqrt((1 - r * r) / (3 * count)) + 1 / count)
    r = min(max(r, 0.0), 0.98)
    return (1 + r) / (1 - r)


def _radii(offsets: Floats) -> tuple[float, float]:
    """The mean's 99% radius with and without caution, by Wilson and Hilferty's chi-squared."""
    count = len(offsets)
    if count < 3:
        return math.inf, math.inf
    variance, axes = _effective_noise(offsets.T @ offsets / (count - 1))
    square = variance / count * axes * (1 - 2 / (9 * axes) + _Z99 * math.sqrt(2 / (9 * axes))) ** 3
    return (
        math.sqrt(square * _inflation(offsets, cautious=True)),
        math.sqrt(square * _inflation(offsets, cautious=False)),
    )
