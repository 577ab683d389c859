"""Turn-minimised routes, slosh-free driving and noisy grasping for hazardous goods."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from hazmat_qplanner.errors import HazmatError

if TYPE_CHECKING:
    from hazmat_qplanner.maps.files import load_map
    from hazmat_qplanner.maps.grid import GridMap
    from hazmat_qplanner.planning.config import PlannerConfig
    from hazmat_qplanner.planning.planner import Planner
    from hazmat_qplanner.planning.route import Route

# Imported on first use, so that `hazmat-qplanner --help` does not wait for numpy.
_HOMES = {
    'GridMap': 'maps.grid',
    'Planner': 'planning.planner',
    'PlannerConfig': 'planning.config',
    'Route': 'planning.route',
    'load_map': 'maps.files',
}

__all__ = ['GridMap', 'HazmatError', 'Planner', 'PlannerConfig', 'Route', 'load_map']


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f'module {__name__!r} has no attribute {name!r}')
    return getattr(import_module(f'{__name__}.{_HOMES[name]}'), name)
