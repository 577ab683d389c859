"""The measured joints, matched by name."""

import math
from collections.abc import Sequence

import numpy as np

from hazmat_qplanner.arm.chain import Chain
from hazmat_qplanner.arm.failures import JointStateError
from hazmat_qplanner.geometry import Floats

_PAST_LIMIT = 0.1  # rad or m; further than this, the description does not fit the arm


class MeasuredJoints:
    """The newest position of each joint. Several publishers may each list some of them."""

    def __init__(self, timeout: float) -> None:
        self.positions: dict[str, float] = {}
        self.stamps: dict[str, float] = {}
        self._timeout = timeout

    def update(self, stamp: float, names: Sequence[str], positions: Sequence[float]) -> None:
        """Take one message. One without a position for each name says nothing."""
        if len(names) == len(positions):
            self.positions.update(zip(names, positions, strict=True))
            self.stamps.update(dict.fromkeys(names, stamp))

    def position(self, name: str, now: float) -> float:
        """One joint's position, which must be fresh and finite."""
        if not self.positions:
            raise JointStateError('no positions on joint_states yet')
        if name not in self.positions:
            listed = ', '.join(list(self.positions)[:20])
            raise JointStateError(f'joint_states does not list {name}, only {listed}')
        if abs(age := now - self.stamps[name]) > self._timeout:
            hint = '; check use_sim_time' if abs(age) > 1e6 else ''
            raise JointStateError(
                f'joint_states is stale: {name} is stamped over {self._timeout:g} s from now{hint}'
            )
        if not math.isfinite(self.positions[name]):
            raise JointStateError(f'joint_states has a NaN or an infinity for {name}')
        return self.positions[name]

    def of(self, chain: Chain, now: float) -> Floats:
        """The positions of a chain's joints, brought within its limits."""
        measured = np.array([self.position(name, now) for name in chain.names])
        within = np.clip(measured, chain.lower, chain.upper)
        if (past := np.abs(measured - within)).max() > _PAST_LIMIT:
            name = chain.names[past.argmax()]
            raise JointStateError(f'joint_states has {name} {past.max():.2f} past its URDF limit')
        return within
