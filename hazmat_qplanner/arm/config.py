"""The settings of a whole pick and place."""

from dataclasses import dataclass

from hazmat_qplanner.arm.body import BodyConfig
from hazmat_qplanner.arm.reaching import ReachConfig
from hazmat_qplanner.arm.stow import StowConfig
from hazmat_qplanner.arm.urdf import TIP
from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.settings import setting


@dataclass(frozen=True)
class ModelConfig(ReachConfig, BodyConfig, StowConfig):
    """Which arm it is and how it reaches: all that is needed with no real arm."""

    urdf: str | None = setting(None, 'URDF file; by default an OpenMANIPULATOR-X on a Waffle')
    tip_link: str = setting(TIP, 'link of the URDF that lies between the fingers')


@dataclass(frozen=True)
class ArmConfig(ModelConfig):
    """The motions, the gripper, and how long to wait for what."""

    goods_offset: tuple[float, ...] = setting(
        (0.0, 0.0, 0.0),
        "from the detected marker to the grasp point, in the marker's frame, m",
        count=3,
    )
    tool_forward: tuple[float, ...] = setting(
        (1.0, 0.0, 0.0), 'direction in tip_link along which the gripper approaches', count=3
    )
    stand_off: float = setting(0.05, 'length of the straight approach, m', low=0, high=1)
    lift_height: float = setting(0.03, 'straight lift after the grasp, m', low=0, high=1)
    joint_speed: float = setting(
        1.5, "cap on the URDF's joint speeds, rad/s or m/s", low=0.01, high=20
    )
    tip_speed: float = setting(0.15, 'top speed of the gripper, m/s', low=0.005, high=5)
    tip_accel: float = setting(0.4, 'its acceleration along the path, m/s^2', low=0.01, high=20)
    follow_tolerance: float = setting(
        0.15, 'how far a joint may stray from its trajectory, rad or m', low=0.001, high=10
    )
    joint_timeout: float = setting(0.5, 'age at which joint_states is stale, s', low=0.01, high=60)
    target_timeout: float = setting(
        3.0, 'longest wait for a usable goods_pose or place_pose, s', low=0.1, high=3600
    )
    observe_timeout: float = setting(300.0, 'longest time to observe the goods, s', low=1)
    gripper_joint: str = setting('gripper_left_joint', "the gripper's joint in joint_states")
    gripper_open: float = setting(0.019, 'its position when open, m or rad')
    gripper_closed: float = setting(-0.010, 'its position when closed on nothing, m or rad')
    gripper_time: float = setting(1.0, 'time that it takes to open or close, s', low=0.05, high=60)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.gripper_open == self.gripper_closed:
            raise SettingError('gripper_open and gripper_closed must differ')
        if not any(self.tool_forward):
            raise SettingError('tool_forward must be a direction, not zero')
