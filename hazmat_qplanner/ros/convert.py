"""Between ROS messages and the library's types."""

import array
import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import Pose as PoseMsg
from nav_msgs.msg import OccupancyGrid
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.geometry import Floats, Pose, rigid_transform, yaw_quaternion
from hazmat_qplanner.maps.grid import GridMap, check_size
from hazmat_qplanner.scan import Scan


def seconds(stamp: Time) -> float:
    """A stamp or a duration in seconds."""
    return float(stamp.sec + stamp.nanosec * 1e-9)


def frame_name(frame: str) -> str:
    """A frame without ROS 1's leading slash."""
    return frame.lstrip('/')


def matrix_from_msg(pose: PoseMsg, what: str) -> Floats:
    """A pose message as a 4 x 4 transform. ``what`` names it in the error."""
    p, q = pose.position, pose.orientation
    position, rotation = (p.x, p.y, p.z), (q.x, q.y, q.z, q.w)
    if not all(abs(value) < 1e12 for value in (*position, *rotation)):
        raise InputError(f'{what} holds a NaN, an infinity or a number beyond 1e12')
    return rigid_transform(position, rotation)


def pose_from_msg(pose: PoseMsg, what: str) -> Pose:
    """A pose message as seen from above."""
    return Pose.of(matrix_from_msg(pose, what))


def pose_to_msg(pose: Pose, z: float = 0.0) -> PoseMsg:
    """A planar pose as a message, ``z`` above the floor."""
    message = PoseMsg()
    p, q = message.position, message.orientation
    p.x, p.y, p.z = float(pose.x), float(pose.y), float(z)
    q.x, q.y, q.z, q.w = yaw_quaternion(pose.yaw)
    return message


def grid_from_msg(message: OccupancyGrid, what: str) -> GridMap:
    """An OccupancyGrid as a map, without a copy. ``what`` names it in the error."""
    info = message.info
    check_size(info.width, info.height, what)
    if len(message.data) != info.width * info.height:
        raise InputError(f'{what} is {info.width} x {info.height}, with {len(message.data)} cells')
    cells = np.frombuffer(message.data, dtype=np.int8).reshape(info.height, info.width)
    # The message holds a float32; its shortest decimal is what the map file said.
    resolution = float(str(np.float32(info.resolution)))
    return GridMap(cells, resolution, pose_from_msg(info.origin, f'the origin of {what}'))


def grid_to_msg(grid: GridMap, header: Header) -> OccupancyGrid:
    """A map as an OccupancyGrid."""
    message = OccupancyGrid(header=header)
    message.info.height, message.info.width = grid.cells.shape
    message.info.resolution = grid.resolution
    message.info.origin = pose_to_msg(grid.origin)
    message.data = array.array('b', grid.cells.tobytes())
    return message


def scan_from_msg(message: LaserScan, mount: Floats) -> Scan:
    """A LaserScan from a lidar whose 4 x 4 pose on the base is ``mount``, upright or inverted."""
    if not math.isfinite(message.angle_min + message.angle_increment + message.range_min):
        raise InputError('the scan has a NaN or an infinity in its angles or range_min')
    if not message.range_max > 0:
        raise InputError(f'the scan has range_max {message.range_max:g}')
    angles = message.angle_min + message.angle_increment * np.arange(len(message.ranges))
    return Scan.clean(
        Pose.of(mount),
        angles if mount[2, 2] >= 0 else -angles,
        np.frombuffer(message.ranges, dtype=np.float32),
        message.range_min,
        min(message.range_max, 1e3),
    )
