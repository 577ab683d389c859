"""Input shaping, and the motion that is still to come because of it."""

import math
from collections import deque
from typing import Any, NamedTuple

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig

_DETUNING = 0.06  # turn rate over slosh frequency, above which a third stage is needed
_SLICES = 6  # arcs that describe the motion still to come


class Velocity(NamedTuple):
    """Forward speed, m/s, and turn rate, rad/s."""

    speed: float = 0.0
    turn_rate: float = 0.0


class _Signal:
    """The recent samples of speed + i * turn rate, or of its integral."""

    def __init__(self, memory: float) -> None:
        self._memory = memory
        self._times, self._values = deque([0.0]), deque([0j])

    def append(self, time: float, value: complex) -> None:
        self._times.append(time)
        self._values.append(value)
        while self._times[1] < time - self._memory:
            self._times.popleft()
            self._values.popleft()

    def at(self, times: Any) -> Any:
        return np.interp(times, np.array(self._times), np.array(self._values))


class Shaper:
    """Cancels the ringing that a change of velocity would leave in the liquid.

    A stage averages its input with that of half a slosh period ago, so that the two waves cancel.
    Two stages make the ZVD shaper, which also copes with a wrong frequency. They run one after the
    other because that squares the error of interpolating between ticks as well. The liquid does
    not turn with the robot, so a turn shifts its frequency: a slow liquid gets a third stage.

    The output is an average of inputs, and so keeps every limit that they keep.
    """

    def __init__(self, config: FollowerConfig) -> None:
        self._half_period = math.pi / config.slosh_frequency
        detuned = config.max_turn_rate > _DETUNING * config.slosh_frequency
        self._count = count = (3 if detuned else 2) if config.shaping else 0
        self.duration = count * self._half_period
        # The shaper's impulses, each spread by the base's own lag.
        impulses = [math.comb(count, k) / 2**count for k in range(count + 1)]
        lags = config.base_lag * np.array([0.5, 1.0, 1.5])
        self._delays = np.add.outer(self._half_period * np.arange(count + 1), lags).ravel()
        self._weights = np.outer(impulses, np.full(3, 1 / 3)).ravel()
        self._horizon = float(self._delays.max())
        self.spread = math.sqrt(np.cov(self._delays, aweights=self._weights, ddof=0))
        self._memory = self._horizon + config.input_timeout
        self.cut()

    def cut(self) -> None:
        """Forget what is in the shaper, for an abrupt stop."""
        self.demand = Velocity()
        self._output = Velocity()
        self._time, self._quiet, self._total = 0.0, math.inf, 0j
        self._stages = [_Signal(self._half_period) for _ in range(self._count)]
        self._travel = _Signal(self._memory)

    @property
    def settled(self) -> bool:
        """Whether the shaper has drained and the base has had the time to stop."""
        return self._quiet >= self._horizon and self._output == Velocity()

    def advance(self, duration: float) -> None:
        """Let ``duration`` seconds pass under the last demand."""
        self._time += duration
        self._quiet = self._quiet + duration if self.demand == Velocity() else 0.0
        self._total += complex(*self.demand) * duration
        self._travel.append(self._time, self._total)

    def shape(self, demand: Velocity) -> Velocity:
        """The command for this tick."""
        self.demand = demand
        value = complex(*demand)
        for stage in self._stages:
            stage.append(self._time, value)
            value = (value + complex(stage.at(self._time - self._half_period))) / 2
        self._output = Velocity(value.real, value.imag)
        if demand != Velocity():
            self._quiet = 0.0
        return self._output

    def arcs_to_rest(self, age: float) -> list[tuple[float, float]]:
        """Length and angle of the arcs from ``age`` seconds ago to rest, if the demand ends now."""
        times = self._time - age + (self._horizon + age) / _SLICES * np.arange(_SLICES + 1)
        reached = self._travel.at(times[:, None] - self._delays) @ self._weights
        return [(arc.real, arc.imag) for arc in (reached[1:] - reached[:-1]).tolist()]
