"""The robot's size and frame, which all parts must agree on."""

from dataclasses import dataclass

from hazmat_qplanner.settings import Settings, setting


@dataclass(frozen=True)
class Footprint(Settings):
    """A route stays at least ``keep_away`` from the centre of every blocked cell."""

    robot_radius: float = setting(0.22, 'radius of the robot and its load, m', low=0, high=10)
    safety_margin: float = setting(0.05, 'gap kept beyond the radius, m', low=0, high=10)

    @property
    def keep_away(self) -> float:
        """Radius plus margin, m."""
        return self.robot_radius + self.safety_margin


@dataclass(frozen=True)
class BaseFrame(Settings):
    """The robot's own frame."""

    base_frame: str = setting('base_link', "frame at the robot's centre of rotation")
