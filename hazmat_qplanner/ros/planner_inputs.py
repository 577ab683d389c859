"""The planner's inputs: the map, the keep-out mask and the scan, and poses in any frame."""

from collections.abc import Callable
from functools import partial

from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from hazmat_qplanner.errors import FrameError, HazmatError, InputError
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.maps.grid import GridMap
from hazmat_qplanner.planning.navigator import Navigator
from hazmat_qplanner.ros.convert import frame_name, grid_from_msg, matrix_from_msg, scan_from_msg
from hazmat_qplanner.ros.frames import Frames
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.topics import SENSOR, subscribe_any
from hazmat_qplanner.ros.worker import Worker


class NoMapError(FrameError):
    """Without a map, its frame means nothing yet; a request waits for both alike."""

    code = 'no_map'


class PlannerInputs:
    """Feeds the navigator on the worker's thread.

    ``on_change`` is called when it knows more, and ``on_error`` for a map that is refused.
    """

    def __init__(
        self,
        node: HazmatNode,
        navigator: Navigator,
        worker: Worker,
        on_change: Callable[[], None],
        on_error: Callable[[HazmatError], None],
    ) -> None:
        self.frames = Frames(node)
        self._node, self._navigator, self._worker = node, navigator, worker
        self._on_change, self._on_error = on_change, on_error
        self._grids: dict[str, GridMap] = {}
        self._scan_waits = False
        self._mask_problem = ''
        for topic in ('map', 'keepout_mask'):
            subscribe_any(node, OccupancyGrid, topic, partial(self._on_grid, topic))
        node.create_subscription(LaserScan, 'scan', self._on_scan, SENSOR)

    @property
    def has_map(self) -> bool:
        """Whether a map has arrived, or the floor may be learned without one."""
        return 'map' in self._grids or self._navigator.config.allow_unknown

    def when_known(
        self, key: str, attempt: Callable[[], None], refuse: Callable[[HazmatError], None]
    ) -> FrameError | None:
        """`Frames.keep_trying`, where bad input is refused at once."""

        def checked() -> None:
            try:
                attempt()
            except InputError as error:
                refuse(error)

        return self.frames.keep_trying(key, checked, refuse)

    def need_map(self) -> None:
        """Raise unless `has_map`, or while the keep-out zones are in doubt."""
        if self._mask_problem:
            raise InputError(f'no route is planned until a valid mask comes: {self._mask_problem}')
        if not self.has_map:
            raise NoMapError(f'no map has arrived on {self._node.resolve_topic_name("map")}')

    def robot(self) -> tuple[Pose, float]:
        """Where the robot is, and when. A localiser that has fallen silent does not know."""
        pose, stamp = self.frames.robot_pose()
        config, age = self.frames.config, self._node.now() - stamp
        if config.pose_source == 'tf' and age > max(config.transform_timeout, 1.0):
            raise FrameError(f"the robot's pose in TF is {age:.1f} s old")
        return pose, stamp

    def place(self, message: PoseStamped, what: str) -> Pose:
        """A stamped pose in the map frame."""
        pose = matrix_from_msg(message.pose, what)
        return Pose.of(self.frames.lookup(self.frames.map, message.header) @ pose)

    def _on_grid(self, topic: str, message: OccupancyGrid) -> None:
        try:
            frame = frame_name(message.header.frame_id)
            if frame not in ('', self.frames.map):
                raise InputError(
                    f'{topic} is in frame {frame!r}, not map_frame {self.frames.map!r}'
                )
            grid = grid_from_msg(message, topic)
        except HazmatError as error:
            if topic == 'keepout_mask':
                self._mask_problem = str(error)
            self._on_error(error)
            return
        if topic == 'keepout_mask':
            self._mask_problem = ''
        if grid.same_as(self._grids.get(topic)):
            return
        self._grids[topic] = grid
        grids, navigator = self._grids, self._navigator

        def take() -> None:
            if 'keepout_mask' in grids:
                navigator.set_keepout(grids['keepout_mask'])
            if 'map' in grids:
                navigator.set_map(grids['map'])
                navigator.mapped()

        # Each map keeps its place before later goals, and takes the newest grids when it runs.
        self._worker.submit(object(), take, lambda _: self._on_change(), self._on_error)

    def _on_scan(self, message: LaserScan) -> None:
        frames = self.frames

        def place() -> None:
            base = Header(stamp=message.header.stamp, frame_id=frames.base)
            pose, mount = (
                Pose.of(frames.lookup(frames.map, base)),
                frames.scan_mount(message.header),
            )
            self._scan_waits, now = False, self._node.now()
            self._worker.submit(
                'scan',
                lambda: self._navigator.observe(scan_from_msg(message, mount), pose, now),
                lambda _: self._on_change(),
                self._skip_scan,
            )

        # A scan that waits for its transform keeps its turn, or a late TF would starve them all.
        if self.has_map and not self._scan_waits:
            self._scan_waits = bool(frames.keep_trying('scan', place, self._skip_scan))

    def _skip_scan(self, error: HazmatError) -> None:
        self._scan_waits = False
        self._node.get_logger().warning(f'a scan is ignored: {error}', throttle_duration_sec=10.0)
