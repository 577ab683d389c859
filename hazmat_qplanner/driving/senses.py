"""The follower's inputs: where the robot is, what it sees, and whether either can be trusted."""

import math
from collections import deque

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.errors import PoseJumpError, StaleInputError
from hazmat_qplanner.driving.lookout import Lookout
from hazmat_qplanner.driving.view import View
from hazmat_qplanner.geometry import Pose, wrap
from hazmat_qplanner.scan import Scan

JUMP_DISTANCE, JUMP_ANGLE = 0.5, 1.0  # m and rad beyond what the limits allow
_SLEW_SPEED, _SLEW_TURN_RATE = 0.05, 0.15  # at which a small correction is taken in, m/s and rad/s


class Senses:
    """Takes stamped readings. The pose is the odometry's, with the localiser's corrections slewed.

    Where the odometry already is in the map frame, give the same pose as both.
    """

    def __init__(self, config: FollowerConfig) -> None:
        self._config = config
        self.forget()

    def forget(self) -> None:
        """Drop every reading, as after a jump in time."""
        self._odometry: deque[tuple[float, Pose]] = deque(maxlen=1000)
        self._location: tuple[float, Pose] | None = None
        self._scan: tuple[float, Scan] | None = None
        self._view: tuple[Pose, View] | None = None
        self._blind = self._viewed = False
        self.lookout = Lookout(self._config.robot_radius)
        self._correction = Pose()
        self._jump: PoseJumpError | None = None

    def odometry(self, stamp: float, pose: Pose) -> None:
        """The base in the odometry frame."""
        if self._odometry and stamp <= self._odometry[-1][0]:
            if stamp == self._odometry[-1][0]:
                return
            self._odometry.clear()
        if self._odometry:
            self._check_jump(self._odometry[-1], stamp, pose)
        self._odometry.append((stamp, pose))

    def location(self, stamp: float, pose: Pose) -> None:
        """The base in the map frame."""
        if self._location:
            self._check_jump(self._location, stamp, pose)
        self._location = stamp, pose

    def scan(self, stamp: float, scan: Scan) -> None:
        """A sweep of the lidar."""
        self._scan, self._viewed = (stamp, scan), False
        self._blind = scan.without_robot(self._config.robot_radius).blind

    def take_jump(self) -> PoseJumpError | None:
        """The jump of the pose since the last call, if there was one."""
        jump, self._jump = self._jump, None
        return jump

    def pose_problem(self, now: float) -> StaleInputError | None:
        """Why the pose cannot be used, if it cannot."""
        odometry = self._odometry[-1][0] if self._odometry else None
        location = self._location[0] if self._location else None
        return self._age('pose on odom', odometry, now) or self._age('map pose', location, now)

    def scan_problem(self, now: float) -> StaleInputError | None:
        """Why the scan cannot be used, if it cannot."""
        stale = self._age('scan', self._scan[0] if self._scan else None, now)
        if not stale and self._blind:
            return StaleInputError('the scan is blind: no beam reaches past the robot')
        return stale

    def locate(self, slew_time: float) -> tuple[float, Pose]:
        """The newest stamp and map pose, after ``slew_time`` seconds more of correction."""
        assert self._location is not None
        stamp, target = self._location
        odometry = self._odometry_at(stamp)
        believed = self._correction.compose(odometry)
        slowest = max(
            believed.distance(target) / _SLEW_SPEED,
            abs(wrap(target.yaw - believed.yaw)) / _SLEW_TURN_RATE,
        )
        share = slew_time / max(min(slowest, 1.0), 1e-9)
        self._correction = believed.toward(target, min(share, 1.0)).compose(odometry.inverse())
        stamp, odometry = self._odometry[-1]
        return stamp, self._correction.compose(odometry)

    def view(self) -> View | None:
        """The last scan that was not blind, in the map frame. Call `locate` first."""
        if self._scan and not self._viewed and not self._blind:
            taken_at = self._odometry_at(self._scan[0])
            self._view, self._viewed = (taken_at, self.lookout.see(*self._scan, taken_at)), True
        if self._view is None:
            return None
        taken_at, view = self._view
        return view.placed(self._correction.compose(taken_at))

    def _odometry_at(self, stamp: float) -> Pose:
        later_stamp, later = self._odometry[-1]
        for earlier_stamp, earlier in reversed(self._odometry):
            if earlier_stamp <= stamp:
                span = later_stamp - earlier_stamp
                return earlier.toward(later, (stamp - earlier_stamp) / span) if span else later
            later_stamp, later = earlier_stamp, earlier
        return later

    def _age(self, what: str, stamp: float | None, now: float) -> StaleInputError | None:
        timeout = self._config.input_timeout
        if stamp is None:
            return StaleInputError(f'no {what} yet')
        if abs(now - stamp) > 1e6:
            return StaleInputError(f'the {what} is stamped by another clock: check use_sim_time')
        if now - stamp > timeout:
            return StaleInputError(f'the {what} is stale: older than {timeout:g} s')
        if stamp - now > timeout + 1:
            return StaleInputError(f'the {what} is stamped in the future: check the clocks')
        return None

    def _check_jump(self, before: tuple[float, Pose], stamp: float, pose: Pose) -> None:
        elapsed = abs(stamp - before[0])
        distance, angle = pose.distance(before[1]), abs(wrap(pose.yaw - before[1].yaw))
        if (
            distance > JUMP_DISTANCE + self._config.max_speed * elapsed
            or angle > JUMP_ANGLE + self._config.max_turn_rate * elapsed
        ):
            self._jump = PoseJumpError(
                f'the pose jumped by {distance:.2f} m and {math.degrees(angle):.0f} degrees'
            )
