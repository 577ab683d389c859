"""The settings of the built-in simulator."""

from dataclasses import dataclass

from hazmat_qplanner.delivery.config import StationsConfig
from hazmat_qplanner.driving.config import Container
from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.robot import Footprint
from hazmat_qplanner.settings import Settings, setting
from hazmat_qplanner.simulation.base import BaseConfig
from hazmat_qplanner.simulation.goods import DetectorConfig

SENSORS = ('scan', 'pose', 'detections')


@dataclass(frozen=True)
class WorldConfig(BaseConfig, DetectorConfig, Container, Footprint, StationsConfig):
    """The world as it starts."""

    map: str | None = setting(None, 'map file of the simulated world; empty for the demo plant')
    publish_map: bool = setting(True, 'give the robot the map; if false, it has only its scans')
    start_pose: tuple[float, ...] = setting(
        (), 'x, y and yaw at the start; empty to have it chosen'
    )
    goods_station: str | None = setting(None, 'where the goods start; empty for the first station')
    stray_box: bool = setting(True, 'in the demo plant, drop a box ahead of the loaded robot')
    slosh_error: float = setting(
        0.05, "share by which the liquid's true frequency is off", low=-0.5, high=0.5
    )
    simulation_seed: int = setting(0, 'seed of the simulated noise and wheel errors', low=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.start_pose) not in (0, 2, 3):
            raise SettingError(f'start_pose must be [x, y, yaw], not {list(self.start_pose)}')


@dataclass(frozen=True)
class Mishaps(Settings):
    """What can go wrong while the simulation runs."""

    obstacles: tuple[float, ...] = setting(
        (), 'boxes that are not on the map: x_min, y_min, x_max, y_max of each'
    )
    cut_sensors: tuple[str, ...] = setting((), f'sensors that are silent: {", ".join(SENSORS)}')

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.obstacles) % 4:
            raise SettingError(f'obstacles needs four numbers a box, not {len(self.obstacles)}')
        if flat := [box for box in self.boxes if box[0] == box[2] or box[1] == box[3]]:
            raise SettingError(f'the box {list(flat[0])} in obstacles has no area')
        if unknown := [name for name in self.cut_sensors if name not in SENSORS]:
            raise SettingError(f'cut_sensors may hold {", ".join(SENSORS)}, not {unknown[0]!r}')

    @property
    def boxes(self) -> list[tuple[float, ...]]:
        """The four numbers of each obstacle."""
        return [self.obstacles[start : start + 4] for start in range(0, len(self.obstacles), 4)]


@dataclass(frozen=True)
class PaceConfig(Settings):
    """How fast simulated time runs."""

    real_time_factor: float = setting(1.0, 'simulated seconds a second', low=0.01, high=1000)
    fast_forward: float = setting(
        3.0, 'the same during a drive or an errand, if that is faster', low=0.01, high=1000
    )
