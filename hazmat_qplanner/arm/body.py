"""What the arm and its load must keep clear of: the floor and the robot's own body."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from hazmat_qplanner.arm.chain import Chain
from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.settings import Settings, setting

_CHASSIS = (-0.197, -0.133, -0.010, 0.069, 0.133, 0.094)
_WHEELS = (-0.033, -0.153, -0.010, 0.033, 0.153, 0.056)
_LIDAR = (-0.057, -0.033, 0.094, 0.009, 0.033, 0.132)
_SAMPLES = np.linspace(0, 1, 9)[:, None, None]  # along each link


@dataclass(frozen=True)
class BodyConfig(Settings):
    """The body as boxes in the base frame, and the arm as rods between its joints."""

    body_boxes: tuple[float, ...] = setting(
        (*_CHASSIS, *_WHEELS, *_LIDAR), 'low x, y, z and high x, y, z of each box of the body, m'
    )
    floor_height: float = setting(-0.010, 'z of the floor in base_frame, m')
    link_radius: float = setting(0.02, "half the thickness of the arm's links and load, m", low=0)
    load_depth: float = setting(0.05, 'how far the load reaches below the grasp point, m', low=0)

    def __post_init__(self) -> None:
        super().__post_init__()
        boxes = self.body_boxes
        if len(boxes) % 6 or (np.diff(np.reshape(boxes, (-1, 2, 3)), axis=1) < 0).any():
            raise SettingError('body_boxes takes six numbers a box: its low corner, then its high')

    def clearance(self, chain: Chain, joints: ArrayLike, loaded: bool = False) -> Floats:
        """The least gap, m, for positions (..., n). The link on the first joint is the mount."""
        corners = chain.frames(joints)[..., min(1, len(chain.joints) - 1) :, :3, 3]
        if loaded:
            drop = max(self.load_depth - self.link_radius, 0.0)
            corners = np.concatenate([corners, corners[..., -1:, :] - (0, 0, drop)], axis=-2)
        points = corners[..., None, :-1, :] + _SAMPLES * np.diff(corners, axis=-2)[..., None, :, :]
        gap = points[..., 2] - self.floor_height
        for low, high in np.reshape(self.body_boxes, (-1, 2, 3)):
            beyond = np.maximum(low - points, points - high)
            outside = np.linalg.norm(np.maximum(beyond, 0), axis=-1)
            gap = np.minimum(gap, outside + np.minimum(beyond.max(axis=-1), 0))
        return gap.min(axis=(-2, -1)) - self.link_radius
