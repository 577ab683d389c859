"""The first slosh mode of the liquid, as a linear oscillator."""

import cmath
import math

DAMPING = 0.005


class Liquid:
    """x'' + 2 zeta w x' + w^2 x = -(the container's acceleration), along both floor axes.

    Horizontal vectors are complex numbers x + iy. ``displacement`` is in metres.
    """

    def __init__(self, frequency: float) -> None:
        self.frequency = frequency
        self.displacement = 0j
        self._rate = self._velocity = 0j
        self._pole = complex(-DAMPING, math.sqrt(1 - DAMPING**2)) * frequency

    @property
    def ringing(self) -> float:
        """The amplitude with which the liquid would go on ringing if left alone, m."""
        return math.hypot(abs(self.displacement), abs(self._rate) / self.frequency)

    def step(self, duration: float, velocity: complex) -> None:
        """Advance by ``duration`` seconds, in which the container reaches ``velocity`` evenly."""
        balance = (self._velocity - velocity) / duration / self.frequency**2
        self._velocity = velocity
        decay, pitch = self._pole.real, self._pole.imag
        turn = cmath.exp(self._pole * duration)
        along = self.displacement - balance
        across = (self._rate - decay * along) / pitch
        free = along * turn.real + across * turn.imag
        self.displacement = balance + free
        self._rate = decay * free + pitch * (across * turn.real - along * turn.imag)
