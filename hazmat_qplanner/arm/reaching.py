"""Reaching a noisy target: observe it until the estimate and the automata agree on a pose."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hazmat_qplanner.arm.automata import LEVEL, PRECISION, AutomataConfig, Solution, Solver
from hazmat_qplanner.arm.estimate import Estimate, TargetFilter
from hazmat_qplanner.arm.failures import OutOfReachError, TooNoisyError
from hazmat_qplanner.settings import setting

MIN_OBSERVATIONS = 20  # fewer say too little about the noise


@dataclass(frozen=True)
class ReachConfig(AutomataConfig):
    """When a target counts as reached, and when to give up."""

    grasp_tolerance: float = setting(
        0.010, 'error that the gripper forgives, m; the estimate gets half', low=0.001, high=1
    )
    max_observations: int = setting(
        4000, 'most observations to spend on one target', low=MIN_OBSERVATIONS, high=100_000
    )


def point_text(point: ArrayLike) -> str:
    """A position for a message."""
    return '({:.3f}, {:.3f}, {:.3f})'.format(*np.asarray(point))


def out_of_reach(point: ArrayLike, best: Solution) -> OutOfReachError:
    """The failure of the best pose that was found."""
    short = f'{best.residual * 1e3:.0f} mm short of {point_text(point)}'
    return OutOfReachError(f'out of reach: the level gripper stays {short}')


class Reacher:
    """One attempt at one target. ``solution`` is the best pose so far, reached or not."""

    def __init__(self, solver: Solver, config: ReachConfig, start: ArrayLike) -> None:
        self._solver, self._config = solver, config
        self._filter = TargetFilter()
        self._next_look = MIN_OBSERVATIONS
        self._goal = config.grasp_tolerance / 2
        self.solution = Solution(np.array(start, dtype=float), np.inf, 0)
        self.estimate: Estimate | None = None
        self.observations = 0

    def add(self, point: ArrayLike) -> None:
        """Take one observation of the target, in the base frame."""
        self._filter.add(point)
        self.observations += 1

    def look(self) -> Estimate:
        """Bring the estimate up to date."""
        self.estimate = self._filter.estimate()
        return self.estimate

    def reached(self) -> bool:
        """Whether the estimate puts the solution's tip within half of the grasp tolerance.

        Raises `OutOfReachError` or `TooNoisyError` once more observations would not help. It is
        cheap to ask often: the estimate is renewed only when it might be good enough.
        """
        if self.observations < self._next_look:
            return False
        estimate, room = self.look(), self._goal - PRECISION
        if estimate.count >= MIN_OBSERVATIONS and estimate.steady:
            if estimate.radius <= room or not self.solution.steps:
                room = self._aim(estimate)
                if estimate.radius <= room:
                    return True
            needed = estimate.count * (estimate.likely_radius / self._goal) ** 2
            doubt = 1 + 2 * MIN_OBSERVATIONS / estimate.count  # an early forecast is rough
            if needed > doubt * self._config.max_observations:
                raise self.failure()
        if self.observations >= self._config.max_observations:
            raise self.failure()
        missing = estimate.count * ((estimate.radius / max(room, PRECISION)) ** 2 - 1)
        skip = max(1, int(min(missing / 3, estimate.count / 4)))
        self._next_look = min(self.observations + skip, self._config.max_observations)
        return False

    def failure(self) -> OutOfReachError | TooNoisyError:
        """Why the target has not been reached so far."""
        if not self.observations:
            return TooNoisyError('too noisy: there is no observation')
        estimate = self.look()
        if estimate.radius <= self._goal and PRECISION < self.solution.residual < np.inf:
            return out_of_reach(estimate.position, self.solution)
        return TooNoisyError(
            f'too noisy: {self.observations} observations fix the target to '
            f'{estimate.radius * 1e3:.1f} mm, and {self._goal * 1e3:g} mm is needed'
        )

    def _aim(self, estimate: Estimate) -> float:
        """Solve for the estimate, and return the room that is left for its radius."""
        found = self._solver.solve(estimate.position, self.solution.joints)
        self.solution = Solution(found.joints, found.residual, self.solution.steps + found.steps)
        if found.residual > self._goal + 2 * estimate.radius:
            raise out_of_reach(estimate.position, self.solution)
        level = found.residual <= PRECISION or self._solver.tilt(found.joints) <= LEVEL
        return self._goal - found.residual if level else -1.0
