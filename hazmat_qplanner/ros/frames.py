"""Where the robot is, and how to get from one frame to another: by TF or by odometry."""

from bisect import bisect_left
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from builtin_interfaces.msg import Time as Stamp
from nav_msgs.msg import Odometry
from rclpy.clock import Clock, ClockType, JumpThreshold
from rclpy.duration import Duration
from rclpy.time import Time
from std_msgs.msg import Header

from hazmat_qplanner.errors import FrameError, InputError
from hazmat_qplanner.geometry import Floats, Pose, rigid_transform
from hazmat_qplanner.robot import BaseFrame
from hazmat_qplanner.ros.convert import frame_name, pose_from_msg, seconds
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.polling import IDLE_PERIOD, Inbox, Polled
from hazmat_qplanner.settings import setting

try:
    import tf2_ros
except ImportError:
    tf2_ros = None

_NO_TF = 'the package tf2_ros is not installed: install it, or set pose_source:=odom'
_ODOM_LAG = 0.1  # s by which a stamp may lie outside the odometry that has been received


@dataclass(frozen=True)
class FrameConfig(BaseFrame):
    """Frames, and the source of the robot's pose."""

    pose_source: str = setting(
        'tf', 'tf, or odom if that topic is already in the map frame', choices=('tf', 'odom')
    )
    map_frame: str = setting('map', 'frame of the map and of plans')
    scan_offset: tuple[float, ...] = setting(
        (-0.024, 0.0, 0.0), 'x, y and yaw of the lidar on the base, with pose_source odom', count=3
    )
    transform_timeout: float = setting(2.0, 'wait for a late transform, s', low=0, high=600)


@dataclass(frozen=True)
class _Wait:
    attempt: Callable[[], None]
    on_failure: Callable[[FrameError], None]
    deadline: Time


class Frames:
    """Transforms for one node. Nothing here blocks: what is not known yet is a `FrameError`."""

    def __init__(self, node: HazmatNode) -> None:
        self.config = node.declare(FrameConfig)
        self.map = frame_name(self.config.map_frame)
        self.base = frame_name(self.config.base_frame)
        self._node = node
        self._odometry: deque[tuple[float, Pose]] = deque(maxlen=1000)
        self._odometry_problem = 'no message on odom yet'
        self._waits: dict[str, _Wait] = {}
        self._steady = Clock(clock_type=ClockType.STEADY_TIME)
        self._retry = node.create_timer(0.02, self._retry_waits, clock=self._steady)
        self._retry.cancel()
        self._buffer = self._tf = self._odom = None
        if tf2_ros is not None:
            self._buffer = tf2_ros.Buffer()
            self._listener = tf2_ros.TransformListener(self._buffer, node, qos=1000)
            self._tf = Polled(self._listener.tf_sub)
        if self.config.pose_source == 'odom':
            self._odom = Inbox(node, Odometry, 'odom', depth=100)
        node.create_timer(IDLE_PERIOD, self._catch_up, clock=self._steady)
        backward = JumpThreshold(min_forward=None, min_backward=Duration(nanoseconds=-1))
        self._jump = node.get_clock().create_jump_callback(backward, post_callback=self._forget)

    def robot_pose(self) -> tuple[Pose, float]:
        """The newest pose of the base in the map frame, and its stamp in seconds."""
        self._catch_up()
        if self.config.pose_source == 'tf':
            matrix, stamp = self._from_tf(self.map, self.base, Stamp())
            return Pose.of(matrix), stamp
        if not self._odometry:
            raise FrameError(f"the robot's pose is unknown: {self._odometry_problem}")
        stamp, pose = self._odometry[-1]
        return pose, stamp

    def lookup(self, target: str, header: Header) -> Floats:
        """The 4 x 4 transform from the header's frame to ``target``, at the header's stamp.

        A zero stamp means the newest transform.
        """
        source = frame_name(header.frame_id)
        if not source:
            raise FrameError(f'the message has no frame_id: set it, for instance to {target!r}')
        if source == target:
            return np.eye(4)
        self._catch_up()
        if self.config.pose_source == 'tf' or target not in (self.map, self.base):
            return self._from_tf(target, source, header.stamp)[0]
        if source == self.map:
            return self._odometry_at(seconds(header.stamp)).inverse().matrix()
        on_base = np.eye(4)
        if source != self.base:
            try:
                on_base = self._from_tf(self.base, source, header.stamp)[0]
            except FrameError as error:
                known = f'pose_source odom knows {self.map!r} and {self.base!r}'
                raise FrameError(f'{known}, and there is {error}') from None
        if target == self.base:
            return on_base
        return self._odometry_at(seconds(header.stamp)).matrix() @ on_base

    def scan_mount(self, header: Header) -> Floats:
        """The 4 x 4 pose on the base of the lidar that sent ``header``."""
        if self.config.pose_source == 'odom' and frame_name(header.frame_id) != self.base:
            return Pose(*self.config.scan_offset).matrix()
        return self.lookup(self.base, header)

    def keep_trying(
        self, key: str, attempt: Callable[[], None], on_failure: Callable[[FrameError], None]
    ) -> FrameError | None:
        """Call ``attempt`` now, and again until it raises no `FrameError` or the timeout passes.

        Returns what is awaited, or None if the first call went through. A later call with the
        same ``key`` replaces this one.
        """
        self.give_up(key)
        try:
            attempt()
        except FrameError as error:
            deadline = self._steady.now() + Duration(seconds=self.config.transform_timeout)
            self._waits[key] = _Wait(attempt, on_failure, deadline)
            if self._retry.is_canceled():
                self._retry.reset()
            return error
        return None

    def give_up(self, key: str) -> None:
        """Drop the wait under ``key``, if there is one."""
        self._waits.pop(key, None)

    def _retry_waits(self) -> None:
        for key, wait in list(self._waits.items()):
            if self._waits.get(key) is not wait:
                continue
            del self._waits[key]
            try:
                wait.attempt()
            except FrameError as error:
                if self._steady.now() < wait.deadline:
                    self._waits[key] = wait
                else:
                    wait.on_failure(error)
        if not self._waits:
            self._retry.cancel()

    def _from_tf(self, target: str, source: str, stamp: Stamp) -> tuple[Floats, float]:
        missing = f'no transform from frame {source!r} to {target!r}'
        if self._buffer is None:
            by_tf = self.config.pose_source == 'tf'
            raise FrameError(f'{missing}: {_NO_TF if by_tf else "tf2_ros is not installed"}')
        try:
            found = self._buffer.lookup_transform(target, source, Time.from_msg(stamp))
        except tf2_ros.ExtrapolationException:
            raise FrameError(f"{missing} at the message's stamp: TF is late or ahead") from None
        except tf2_ros.TransformException as error:
            raise FrameError(f'{missing}: {" ".join(str(error).split())}') from None
        t, q = found.transform.translation, found.transform.rotation
        # A chain of static transforms has no stamp, and is as true now as ever.
        when = seconds(found.header.stamp) or self._node.now()
        return rigid_transform((t.x, t.y, t.z), (q.x, q.y, q.z, q.w)), when

    def _catch_up(self) -> None:
        if self._tf:
            self._tf.deliver()
        for stamp, message in self._odom.take() if self._odom else []:
            self._on_odometry(stamp, message)

    def _on_odometry(self, stamp: float, message: Odometry) -> None:
        try:
            pose = pose_from_msg(message.pose.pose, 'the pose on odom')
        except InputError as error:
            self._odometry.clear()
            self._odometry_problem = str(error)
            return
        if self._odometry and stamp < self._odometry[-1][0]:
            self._odometry.clear()
        self._odometry.append((stamp, pose))

    def _odometry_at(self, stamp: float) -> Pose:
        newest, newest_stamp = self.robot_pose()
        oldest_stamp, oldest = self._odometry[0]
        if stamp and not oldest_stamp - _ODOM_LAG <= stamp <= newest_stamp + _ODOM_LAG:
            raise FrameError("no pose on odom at the message's stamp: odom is late or ahead")
        if not stamp or stamp >= newest_stamp:
            return newest
        if stamp <= oldest_stamp:
            return oldest
        index = bisect_left(self._odometry, stamp, key=lambda entry: entry[0])
        (t0, before), (t1, after) = self._odometry[index - 1], self._odometry[index]
        return before.toward(after, (stamp - t0) / (t1 - t0))

    def _forget(self, _: object) -> None:
        self._catch_up()  # or what is queued would come back from before the jump
        self._odometry.clear()
        if self._buffer is not None:
            self._buffer.clear()
