"""``goods_pose`` and ``place_pose``, brought into the base frame at their own stamps."""

from collections.abc import Callable

from geometry_msgs.msg import PoseStamped
from rclpy.qos import QoSProfile, ReliabilityPolicy
from std_msgs.msg import Header

from hazmat_qplanner.arm.sequencer import Sequencer
from hazmat_qplanner.arm.sightings import Sighting
from hazmat_qplanner.errors import FrameError, HazmatError, InputError
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.ros.convert import frame_name, matrix_from_msg, seconds
from hazmat_qplanner.ros.frames import Frames
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.topics import subscribe_any

_MAX_WAITING = 200  # goods poses that may await their transform at once
_BURSTS = QoSProfile(depth=_MAX_WAITING, reliability=ReliabilityPolicy.BEST_EFFORT)


class Targets:
    """Feeds a sequencer with usable poses, and tells it what is wrong with the others."""

    def __init__(self, node: HazmatNode, frames: Frames, sequencer: Sequencer) -> None:
        self._node, self._frames, self._sequencer = node, frames, sequencer
        self._count = 0
        self._place: tuple[Header, Floats] | None = None
        self._place_problem: HazmatError | None = None
        node.create_subscription(PoseStamped, 'goods_pose', self._on_goods, _BURSTS)
        subscribe_any(node, PoseStamped, 'place_pose', self._on_place)

    def aim_place(self) -> None:
        """Give the sequencer the place as it lies from where the base stands now."""
        sequencer = self._sequencer
        sequencer.place_at, sequencer.target_problem = None, self._place_problem
        if self._place is not None:
            header, pose = self._place
            try:
                sequencer.place_at = (self._frames.lookup(self._frames.base, header) @ pose)[:3, 3]
            except FrameError as error:
                sequencer.target_problem = error

    def forget_place(self) -> None:
        """A place serves once, as there are goods on it afterwards."""
        self._place = None

    def _on_goods(self, message: PoseStamped) -> None:
        def see(pose: Floats) -> None:
            frame = self._frames.lookup(self._frames.base, message.header)
            sighting = Sighting(seconds(message.header.stamp), pose, frame)
            self._sequencer.see(self._node.now(), sighting)

        if self._sequencer.watching:
            self._count += 1
            key = f'goods_pose {self._count % _MAX_WAITING}'
            if problem := self._take(message, 'goods_pose', key, see):
                self._sequencer.target_problem = problem

    def _on_place(self, message: PoseStamped) -> None:
        def pin(pose: Floats) -> None:
            """To the map, so that it stays put if the base drives on; to the base if need be."""
            frames, header = self._frames, message.header
            frame = frames.base if frame_name(header.frame_id) == frames.base else frames.map
            try:
                transform = frames.lookup(frame, header)
            except FrameError:
                frame, transform = frames.base, frames.lookup(frames.base, header)
            self._place = Header(frame_id=frame), transform @ pose

        self._place = None
        self._frames.give_up('place_pose')
        self._place_problem = self._take(message, 'place_pose', 'place_pose', pin)

    def _take(
        self, message: PoseStamped, topic: str, key: str, use: Callable[[Floats], None]
    ) -> HazmatError | None:
        """Call ``use`` with the pose, now or when its transform comes. Returns what hinders it."""
        try:
            pose = matrix_from_msg(message.pose, topic)
        except InputError as error:
            self._warn(error)
            return error
        return self._frames.keep_trying(key, lambda: use(pose), self._warn)

    def _warn(self, error: HazmatError) -> None:
        self._node.get_logger().warning(f'a pose is ignored: {error}', throttle_duration_sec=5.0)
