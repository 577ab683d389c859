"""The whole pick and place, stepped with a time and fed with joints and sightings."""

from collections.abc import Generator

import numpy as np

from hazmat_qplanner.arm.config import ArmConfig
from hazmat_qplanner.arm.estimate import Estimate
from hazmat_qplanner.arm.failures import (
    ArmError,
    ArmNotFollowingError,
    EmergencyStopError,
    JointStateError,
    NothingGraspedError,
    TargetLostError,
)
from hazmat_qplanner.arm.paths import Arm
from hazmat_qplanner.arm.reaching import Reacher, point_text
from hazmat_qplanner.arm.servo import Motion, Servo
from hazmat_qplanner.arm.sightings import RepeatFilter, Sighting
from hazmat_qplanner.arm.trajectory import Trajectory
from hazmat_qplanner.arm.urdf import BASE, load_chain, parse_chain
from hazmat_qplanner.errors import CancelledError, HazmatError, InputError
from hazmat_qplanner.geometry import Floats

_READY = 'ready to pick'
_JOINTS_WAIT = 2.0  # s for joint_states to come after a request
_IN_FLIGHT = 0.25  # s by which a message may trail the request that it belongs to
_QUIET = 1.0  # s of silence after which observing is reported as waiting


class Sequencer:
    """Carries out one request at a time, and moves nothing without one.

    Feed ``joints``, `see` and ``place_at``, and send what `step` returns. ``target_problem`` may
    be set to why the last pose was unusable; it names the wait, and then the failure.
    """

    def __init__(self, config: ArmConfig) -> None:
        self._config = config
        self._servo = Servo(config)
        self.joints = self._servo.joints
        self.state, self.reason = 'idle', _READY
        self.error: HazmatError | None = None
        self.place_at: Floats | None = None
        self.target_problem: HazmatError | None = None
        self._script: Motion | None = None
        self._reacher: Reacher | None = None
        self._repeats = RepeatFilter()
        self._emergency_stop = False
        self._grasped = False  # whether it was a pick that last closed the gripper
        self._requested_at = self._seen_at = 0.0
        self._unusable: HazmatError | None = None
        self.describe(None)

    @property
    def busy(self) -> bool:
        """Whether a request is under way."""
        return self._script is not None

    @property
    def watching(self) -> bool:
        """Whether sightings are of use now."""
        return self._reacher is not None

    @property
    def estimate(self) -> Estimate | None:
        """Where the goods are thought to be, while they are watched."""
        return self._reacher.estimate if self._reacher else None

    @property
    def holding(self) -> bool:
        """Whether there are goods in the gripper."""
        return self._servo.holding

    @property
    def may_hold(self) -> bool:
        """Whether `place` would be tried: a gripper left ajar may hold goods from before."""
        return self.holding or self._servo.ajar

    @property
    def stowed(self) -> bool:
        """Whether the base may drive."""
        return not self.busy and self._config.is_stowed(self.joints.positions)

    def describe(self, urdf: str | None, base: str = BASE) -> None:
        """Take the arm from URDF text, or else from the settings. A bad one refuses requests."""
        self.halt(CancelledError('cancelled: robot_description has changed'))
        config = self._config
        try:
            if urdf is None:
                chain = load_chain(config.urdf, base, config.tip_link)
            else:
                chain = parse_chain(urdf, 'robot_description', base, config.tip_link)
            self._servo.arm = Arm(chain, config)
        except HazmatError as error:
            self._unusable = error
            self._end(error)
        else:
            if self._unusable:
                self.state, self.reason, self.error, self._unusable = 'idle', _READY, None, None

    def pick(self, now: float) -> None:
        """Start to observe, approach, grasp, lift and stow. A refusal is raised."""
        self._refuse_if_unable()
        if self.holding and self._grasped:
            raise ArmError('the gripper already holds goods: place them first')
        self._begin(now, self._pick())

    def place(self, now: float) -> None:
        """Start to set the goods down at ``place_at``, a point in the base frame, and stow."""
        self._refuse_if_unable()
        if not self.may_hold:
            raise NothingGraspedError('nothing grasped: there are no goods to place')
        self._begin(now, self._place())

    def stow(self, now: float) -> None:
        """Start to bring the arm home, with the grip unchanged."""
        self._refuse_if_unable()
        self._begin(now, self._stow())

    def cancel(self) -> None:
        """End the request, if there is one."""
        self.halt(CancelledError('cancelled: the arm holds still'))

    def set_emergency_stop(self, engaged: bool) -> None:
        """Halt, and refuse requests until it is released. Releasing it resumes nothing."""
        self._emergency_stop = engaged
        if engaged:
            self.halt(EmergencyStopError('emergency stop: the arm holds still'))

    def halt(self, error: HazmatError) -> None:
        """Fail the request, if there is one. The arm holds still and the grip stays as it is."""
        if self.busy:
            self._servo.hold()
            self._end(error)

    def see(self, now: float, sighting: Sighting) -> None:
        """Take one detection. One from before the request may show the goods from elsewhere."""
        if self._reacher is None:
            return
        point = sighting.grasp_point(self._config.goods_offset)
        if not np.isfinite(point).all():
            self.target_problem = InputError('goods_pose holds a NaN or an infinity')
        elif 0 < sighting.stamp < self._requested_at - _IN_FLIGHT:
            self.target_problem = TargetLostError(
                'target lost: goods_pose is stamped before the request; check its clock'
            )
        elif self._repeats.is_new(now, sighting):
            self._reacher.add(point)
            self._seen_at, self.target_problem = now, None
        elif now - self._seen_at > 2 * _QUIET:  # by now a detector with no noise has been believed
            self.target_problem = TargetLostError(
                'target lost: goods_pose only repeats a stamp or a position; check the detector'
            )

    def step(self, now: float) -> list[Trajectory]:
        """Advance to ``now``, s, and return what to send to the arm and to the gripper."""
        if now < self._servo.now:
            self.halt(CancelledError('cancelled: time jumped back'))
        self._servo.now = now
        if self._script is not None:
            try:
                next(self._script)
            except StopIteration:
                self._script = None
            except HazmatError as error:
                self.halt(error)
        commands, self._servo.commands = self._servo.commands, []
        return commands

    def _end(self, error: HazmatError) -> None:
        self._script = self._reacher = None
        self.state, self.reason, self.error = 'failed', str(error), error

    def _refuse_if_unable(self) -> None:
        if self._unusable:
            raise self._unusable
        if self._emergency_stop:
            raise EmergencyStopError('the emergency stop is engaged')
        if self.busy:
            raise ArmError(f'the arm is busy {self.state}: cancel that first')

    def _begin(self, now: float, script: Motion) -> None:
        self._servo.now = self._requested_at = now
        self._script, self.error, self.target_problem = script, None, None
        self.state, self.reason = 'waiting', 'starting'

    def _pick(self) -> Motion:
        servo = self._servo
        yield from self._prepare()
        if self.holding:
            raise ArmNotFollowingError(
                'arm not following: the gripper does not close; place the goods if it holds any, '
                'or else check its controller and gripper_interface'
            )
        reacher = Reacher(servo.arm.solver, self._config, servo.arm.stow)
        self._reacher, self._repeats = reacher, RepeatFilter()
        while True:
            aim = yield from self._observe(reacher)
            visit = servo.arm.visit(servo.measured(), servo.arm.pose_at(aim), placing=False)
            self.state, self.reason = 'picking', f'reaching for {point_text(aim)}'
            servo.grip(close=False)
            yield from servo.follow(visit.out)
            yield from servo.await_grip()
            while not reacher.look().steady and servo.now - self._seen_at < _QUIET:
                yield
            latest, slack = reacher.look(), self._config.grasp_tolerance / 2
            if latest.steady and np.linalg.norm(latest.position - aim) <= slack:
                break
        self._reacher = None  # from here on the gripper may hide the marker
        yield from servo.follow(visit.approach)
        servo.grip(close=True)
        self._grasped = True
        yield from servo.await_grip()
        self.reason = 'lifting and stowing'
        yield from servo.follow(visit.home)
        if not self.holding:
            raise NothingGraspedError('nothing grasped: the gripper closed all the way')
        unchecked = f'; grip unchecked, as joint_states does not list {self._config.gripper_joint}'
        self.state, self.reason = 'picked', 'stowed' + ('' if servo.senses_grip else unchecked)

    def _place(self) -> Motion:
        servo = self._servo
        yield from self._prepare()
        self._require_goods()
        self._seen_at = self._servo.now
        while self.place_at is None or servo.now < self._requested_at + _IN_FLIGHT:
            if self.place_at is None:
                self._await_target('place_pose')
            yield
        target = servo.arm.pose_at(self.place_at)
        visit = servo.arm.visit(servo.measured(), target, placing=True)
        self.state, self.reason = 'placing', f'reaching for {point_text(self.place_at)}'
        yield from servo.follow(visit.out + visit.approach)
        self._require_goods()
        servo.grip(close=False)
        self.place_at = None
        yield from servo.await_grip()
        self.reason = 'stowing'
        yield from servo.follow(visit.home)
        self.state, self.reason = 'placed', 'stowed'

    def _stow(self) -> Motion:
        yield from self._await_joints()
        self.state, self.reason = 'stowing', 'the grip stays as it is'
        yield from self._servo.follow(self._servo.arm.home(self._servo.measured(), self.may_hold))
        self.state, self.reason = 'idle', 'stowed'

    def _prepare(self) -> Motion:
        """A gripper left ajar may hold goods from before a restart; closing it tells."""
        yield from self._await_joints()
        if self._servo.ajar and not (self.holding and self._grasped):
            self.reason, self._grasped = 'checking the grip', False
            self._servo.grip(close=True)
            yield from self._servo.await_grip()

    def _await_joints(self) -> Motion:
        while True:
            try:
                self._servo.measured()
                return
            except JointStateError as error:
                if self._servo.now > self._requested_at + _JOINTS_WAIT:
                    raise
                self.reason = str(error)
            yield

    def _observe(self, reacher: Reacher) -> Generator[None, None, Floats]:
        self._seen_at = self._servo.now
        while not reacher.reached():
            under_way = reacher.observations or not self.target_problem
            if under_way and self._servo.now - self._seen_at < _QUIET:
                self.state, self.reason = 'observing', 'estimating where the goods are'
            else:
                self._await_target('goods_pose')
            if self._servo.now > self._requested_at + self._config.observe_timeout:
                raise reacher.failure()
            yield
        return reacher.look().position

    def _await_target(self, topic: str) -> None:
        self.state, self.reason = 'waiting', str(self.target_problem or f'no new {topic}')
        if self._servo.now - self._seen_at > (timeout := self._config.target_timeout):
            lost = TargetLostError(f'target lost: no new {topic} for {timeout:g} s')
            raise self.target_problem or lost

    def _require_goods(self) -> None:
        if not self.holding:
            raise NothingGraspedError('nothing grasped: the gripper is empty')
