"""The planner's settings."""

from dataclasses import dataclass

from hazmat_qplanner.learning.textbook import TextbookConfig
from hazmat_qplanner.robot import Footprint
from hazmat_qplanner.settings import Settings, setting


@dataclass(frozen=True)
class TurnCost(Settings):
    """What a turn costs, on grids and on lane graphs."""

    turn_cost: float = setting(1.0, 'detour worth taking to save one turn, m', low=0, high=1000)


@dataclass(frozen=True)
class PlannerConfig(TextbookConfig, TurnCost, Footprint):
    """Everything that shapes a route, its training and its stored table."""

    clearance_weight: float = setting(
        2.0, 'extra cost per metre at the margin, fading over 0.5 m; 0 is off', low=0, high=10
    )
    headings: int = setting(8, 'moves of the grid learner', choices=(4, 8))
    straighten: bool = setting(True, 'pull the grid route to any angle')
    allow_unknown: bool = setting(False, 'plan through unknown cells')
    occupied_threshold: int = setting(65, 'map value from which a cell is blocked', low=1, high=100)
    goal_tolerance: float = setting(
        0.1, 'how far a goal where the robot does not fit may be moved, m', low=0, high=10
    )
    replay: int = setting(
        200, 'replay updates per step of an episode; 0 is model-free', low=0, high=1_000_000
    )
    max_steps: int = setting(
        200_000_000, 'episode steps after which replay=0 gives up', low=1, high=1e15
    )
    table_dir: str | None = setting(None, 'folder in which tables are stored and loaded')
    table_memory: float = setting(64.0, 'tables kept in memory, MB', low=0)
    table_disk: float = setting(2000.0, 'tables kept in table_dir, MB', low=0)


@dataclass(frozen=True)
class LaneConfig(Settings):
    """Where the robot may drive."""

    route_graph: str | None = setting(None, 'GeoJSON file of the lanes to keep to')


@dataclass(frozen=True)
class NavigatorConfig(LaneConfig, PlannerConfig):
    """The planner's settings, and those for keeping a moving robot on a route."""

    obstacle_memory: float = setting(
        120.0, 'age at which a new goal forgets an obstacle that is out of sight, s', low=0
    )
