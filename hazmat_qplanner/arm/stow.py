"""The pose in which the arm travels, which the arm and the follower must agree on."""

from collections.abc import Mapping
from dataclasses import dataclass

from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.settings import Settings, setting


@dataclass(frozen=True)
class StowConfig(Settings):
    """The arm's joints and where they rest while the base drives."""

    arm_joints: tuple[str, ...] = setting(
        ('joint1', 'joint2', 'joint3', 'joint4'), "names of the arm's moving joints"
    )
    stow_pose: tuple[float, ...] = setting(
        (0.0, -1.0, 0.7, 0.3), 'position of each of arm_joints for driving, rad or m'
    )
    stow_tolerance: float = setting(
        0.1, 'largest joint error that counts as stowed, rad or m', low=0.001, high=10
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if len(self.stow_pose) != len(self.arm_joints):
            raise SettingError(
                f'stow_pose has {len(self.stow_pose)} values for {len(self.arm_joints)} arm_joints'
            )

    def is_stowed(self, positions: Mapping[str, float]) -> bool:
        """Whether no arm joint in ``positions`` is away from the stow pose. NaN counts as away.

        Joints that are not listed do not count, so a robot without an arm is stowed.
        """
        return all(
            abs(positions[name] - rest) <= self.stow_tolerance
            for name, rest in zip(self.arm_joints, self.stow_pose, strict=True)
            if name in positions
        )
