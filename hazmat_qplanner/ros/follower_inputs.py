"""The follower's sensors, the speed mask and the arm's state."""

from nav_msgs.msg import OccupancyGrid, Odometry
from sensor_msgs.msg import JointState, LaserScan

from hazmat_qplanner.arm.stow import StowConfig
from hazmat_qplanner.driving.errors import ArmOutError
from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.errors import HazmatError, InputError
from hazmat_qplanner.ros.convert import frame_name, grid_from_msg, pose_from_msg, scan_from_msg
from hazmat_qplanner.ros.frames import Frames
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.polling import JOINT_DEPTH, Inbox
from hazmat_qplanner.ros.status import Status, watch_status
from hazmat_qplanner.ros.topics import subscribe_any


class FollowerInputs:
    """Hands the pose, the scan, the speed mask and the arm's state to a follower."""

    def __init__(self, node: HazmatNode, frames: Frames, follower: Follower) -> None:
        self._frames, self._follower = frames, follower
        self._stow = node.declare(StowConfig)
        self._scans = Inbox(node, LaserScan, 'scan')
        self._joint_states = Inbox(node, JointState, 'joint_states', JOINT_DEPTH)
        by_tf = frames.config.pose_source == 'tf'
        self._odometry = Inbox(node, Odometry, 'odom') if by_tf else None
        self._joints: dict[str, float] = {}
        self._arm_out = False
        self._scan: tuple[float, LaserScan] | None = None
        self._mask_problem: HazmatError | None = None
        subscribe_any(node, OccupancyGrid, 'speed_mask', self._on_mask)
        watch_status(node, 'arm_node', self._on_arm_status)

    def read(self) -> HazmatError | None:
        """Pass on what has arrived. Returns the reason, if there is one, not to move."""
        problems = []
        for read in (self._read_pose, self._read_scan, self._read_arm):
            try:
                read()
            except HazmatError as error:
                problems.append(error)
        return problems[0] if problems else self._mask_problem

    def _read_pose(self) -> None:
        senses = self._follower.senses
        for stamp, message in self._odometry.take() if self._odometry else []:
            senses.odometry(stamp, pose_from_msg(message.pose.pose, 'the pose on odom'))
        pose, stamp = self._frames.robot_pose()
        senses.location(stamp, pose)
        if self._odometry is None:
            senses.odometry(stamp, pose)

    def _read_scan(self) -> None:
        if unread := self._scans.take():
            self._scan = unread[-1]
        if self._scan is not None:
            stamp, message = self._scan
            message.header.stamp.sec = message.header.stamp.nanosec = 0  # the mount is fixed
            scan = scan_from_msg(message, self._frames.scan_mount(message.header))
            self._follower.senses.scan(stamp, scan)
            self._scan = None

    def _read_arm(self) -> None:
        for _, message in self._joint_states.take():
            self._joints.update(zip(message.name, message.position, strict=False))
        if self._arm_out:
            raise ArmOutError('the arm is out, says arm_node: call arm_node/stow')
        if not self._stow.is_stowed(self._joints):
            raise ArmOutError('the arm is out: joint_states shows it away from stow_pose')

    def _on_arm_status(self, status: Status) -> None:
        if 'stowed' in status.values:
            self._arm_out = status.values['stowed'] == 'False'
        if self._arm_out:  # it may come home with a new load
            self._follower.senses.lookout.forget()

    def _on_mask(self, message: OccupancyGrid) -> None:
        frame = frame_name(message.header.frame_id)
        try:
            if frame not in ('', self._frames.map):
                raise InputError(f'the speed mask is in frame {frame!r}, not {self._frames.map!r}')
            self._follower.speed_mask = grid_from_msg(message, 'the speed mask')
            self._mask_problem = None
        except HazmatError as error:
            self._mask_problem = error
