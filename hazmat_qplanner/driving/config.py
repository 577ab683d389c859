"""The follower's settings."""

import math
from dataclasses import dataclass

from hazmat_qplanner.robot import Footprint
from hazmat_qplanner.settings import Settings, setting

GRAVITY = 9.81
FIRST_MODE = 1.8412  # the first zero of the derivative of the Bessel function J1


@dataclass(frozen=True)
class Container(Settings):
    """An upright cylinder of liquid."""

    container_radius: float = setting(0.02, 'inner radius of the container, m', low=0.001, high=1)
    fill_height: float = setting(0.06, 'depth of the liquid, m', low=0.001, high=10)

    @property
    def slosh_frequency(self) -> float:
        """The angular frequency at which the liquid rings, rad/s."""
        wave_number = FIRST_MODE / self.container_radius
        return math.sqrt(GRAVITY * wave_number * math.tanh(wave_number * self.fill_height))


@dataclass(frozen=True)
class FollowerConfig(Container, Footprint):
    """Limits and margins. The defaults suit a TurtleBot3 Waffle with its arm."""

    max_speed: float = setting(0.26, 'top speed, m/s', low=0.01, high=2)
    max_accel: float = setting(0.5, 'top acceleration and braking, m/s^2', low=0.01, high=10)
    max_turn_rate: float = setting(1.0, 'top turn rate, rad/s', low=0.05, high=10)
    max_turn_accel: float = setting(3.0, 'top angular acceleration, rad/s^2', low=0.05, high=50)
    dock_speed: float = setting(0.08, 'top speed of a docking move, m/s', low=0.005, high=2)
    shaping: bool = setting(True, 'shape the motion against slosh')
    base_lag: float = setting(0.15, 'mean delay from a command to the motion, s', low=0, high=1)
    control_rate: float = setting(20.0, 'commands per second', low=10, high=200)
    stop_gap: float = setting(0.15, 'room left in front of an obstacle, m', low=0.02, high=10)
    input_timeout: float = setting(0.5, 'age at which a pose or scan is stale, s', low=0.05, high=5)
    patience: float = setting(30.0, 'time held up before a plan is given up, s', low=0.1)
    speed_mask_base: float = setting(100.0, 'speed limit at mask value 0, percent of max_speed')
    speed_mask_multiplier: float = setting(-1.0, 'change of that limit per mask value, percent')
