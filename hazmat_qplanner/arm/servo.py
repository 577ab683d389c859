"""Sending motions to the arm and the gripper, and checking that they are carried out.

A motion is a generator that yields until the next step of time.
"""

from collections.abc import Generator, Iterable

import numpy as np

from hazmat_qplanner.arm.config import ArmConfig
from hazmat_qplanner.arm.failures import ArmNotFollowingError, JointStateError
from hazmat_qplanner.arm.joints import MeasuredJoints
from hazmat_qplanner.arm.paths import Arm
from hazmat_qplanner.arm.trajectory import Trajectory, timed
from hazmat_qplanner.geometry import Floats

Motion = Generator[None, None, None]

_LAG = 1.0  # s by which the arm may trail its trajectory
_SETTLE = 3.0  # s that it then has to arrive
_HOLD = 0.1  # s in which it comes to rest when halted
_EMPTY, _OPEN = 0.07, 0.85  # of the gripper's stroke; between them there may be goods in it
_STILL, _STILL_TIME = 0.01, 0.3  # a gripper that moves less of its stroke in so many s has stalled


class Servo:
    """Whoever steps it sets ``arm`` and ``now``, and sends what it leaves in ``commands``."""

    arm: Arm

    def __init__(self, config: ArmConfig) -> None:
        self._config = config
        self.joints = MeasuredJoints(config.joint_timeout)
        self.commands: list[Trajectory] = []
        self.now = 0.0
        self._closing = self._may_hold = False
        self._gripped_at = 0.0
        self._running: tuple[float, Trajectory] | None = None

    def measured(self) -> Floats:
        """Where the arm's joints are."""
        return self.joints.of(self.arm.chain, self.now)

    @property
    def senses_grip(self) -> bool:
        """Whether joint_states lists the gripper. If not, it is trusted to obey."""
        return self._config.gripper_joint in self.joints.positions

    @property
    def ajar(self) -> bool:
        """Whether the gripper was last seen neither open nor closed on nothing."""
        if not self.senses_grip:
            return False
        opening = self._share(self.joints.positions[self._config.gripper_joint])
        return not (opening <= _EMPTY or opening >= _OPEN)

    @property
    def holding(self) -> bool:
        """Whether the gripper has closed on something, and has not let go of it."""
        return self._may_hold and (self.ajar or not self.senses_grip)

    def follow(self, paths: Iterable[Floats]) -> Motion:
        """Move along each path in turn, from the measured position, and arrive at its end."""
        for path in paths:
            trajectory = timed(np.vstack([self.measured(), path[1:]]), self.arm.chain, self._config)
            self.commands.append(trajectory)
            self._running = self.now, trajectory
            while not self._has_arrived(*self._running):
                yield
            self._running = None

    def hold(self) -> None:
        """Bring a moving arm to rest where it is. The gripper keeps its last command."""
        if self._running is None:
            return
        (began, trajectory), self._running = self._running, None
        try:
            here = self.measured()
        except JointStateError:  # an old measurement would pull the arm back
            here = trajectory.positions[np.abs(trajectory.times - (self.now - began)).argmin()]
        self.commands.append(Trajectory.to(trajectory.names, here, _HOLD))

    def grip(self, close: bool) -> None:
        """Tell the gripper to close or to open."""
        config = self._config
        position = np.array([config.gripper_closed if close else config.gripper_open])
        self.commands.append(Trajectory.to((config.gripper_joint,), position, config.gripper_time))
        self._closing, self._may_hold, self._gripped_at = close, close or self.holding, self.now

    def await_grip(self) -> Motion:
        """Wait until the gripper has done as it was told, or has closed on something."""
        due = self._gripped_at + self._config.gripper_time
        while self.now < due:
            yield
        rest, resting_since = np.inf, self.now
        while self.senses_grip:
            opening = self._share(self.joints.position(self._config.gripper_joint, self.now))
            if abs(opening - rest) > _STILL:
                rest, resting_since = opening, self.now
            stalled = opening < _OPEN and self.now - resting_since >= _STILL_TIME
            if (opening <= _EMPTY or stalled) if self._closing else opening >= _OPEN:
                break
            if self.now > due + _SETTLE:
                verb = 'close' if self._closing else 'open'
                raise ArmNotFollowingError(
                    f'arm not following: the gripper does not {verb}'
                    '; check its controller and gripper_interface'
                )
            yield
        self._may_hold = self._closing

    def _share(self, position: float) -> float:
        closed = self._config.gripper_closed
        return (position - closed) / (self._config.gripper_open - closed)

    def _has_arrived(self, began: float, trajectory: Trajectory) -> bool:
        chain, here, end = self.arm.chain, self.measured(), trajectory.positions[-1]
        elapsed = min(self.joints.stamps[name] for name in chain.names) - began
        duration = trajectory.times[-1]
        errors = np.abs(
            trajectory.positions[trajectory.times >= min(elapsed - _LAG, duration)] - here
        )
        nearest = errors[errors.max(axis=1).argmin()]
        if nearest.max() > self._config.follow_tolerance:
            raise ArmNotFollowingError(
                f'arm not following: {chain.names[nearest.argmax()]} is {nearest.max():.2f} off '
                'its trajectory; check arm_controller, and that nothing is in the way'
            )
        if elapsed < duration:
            return False
        miss = float(np.linalg.norm(chain.tip(here) - chain.tip(end)))
        if miss <= self._config.grasp_tolerance / 2:
            return True
        if elapsed > duration + _SETTLE:
            raise ArmNotFollowingError(
                f'arm not following: the tip stays {miss * 1e3:.0f} mm from its goal, which is '
                'more than half of grasp_tolerance'
            )
        return False
