"""Reading nav_msgs/Path from its wire format, which is quick enough not to delay a command."""

import struct

import numpy as np
from builtin_interfaces.msg import Time
from std_msgs.msg import Header

from hazmat_qplanner.driving.errors import InvalidPathError
from hazmat_qplanner.driving.track import check_pose_count
from hazmat_qplanner.geometry import Floats


def path_header(data: bytes) -> Header:
    """The header of a serialised Path."""
    return _header(memoryview(data)[4:], _byte_order(data))[0]


def path_poses(data: bytes) -> Floats:
    """The (n, 3) poses x, y, yaw of a serialised Path. A quaternion of zeros gives a NaN yaw."""
    body, order = memoryview(data)[4:], _byte_order(data)
    count_at = _aligned(_header(body, order)[1], 4)
    unsigned = struct.Struct(order + 'I').unpack_from
    count, offset = unsigned(body, count_at)[0], count_at + 4
    check_pose_count(count)
    rows = []
    for _ in range(count):
        offset = _aligned(offset + 12 + unsigned(body, offset + 8)[0], 8) + 56
        rows.append(body[offset - 56 : offset])
    values = np.frombuffer(b''.join(rows), dtype=order + 'f8').reshape(-1, 7)
    if not (finite := (abs(values) < 1e9).all(axis=1)).all():
        raise InvalidPathError(f'pose {finite.argmin()} of the path holds a NaN or an infinity')
    x, y, z, w = values[:, 3:].T
    yaw = np.arctan2(2 * (x * y + z * w), w * w + x * x - y * y - z * z)
    return np.column_stack([values[:, :2], np.where(values[:, 3:].any(axis=1), yaw, np.nan)])


def _byte_order(data: bytes) -> str:
    return '<' if data[1] & 1 else '>'


def _header(body: memoryview, order: str) -> tuple[Header, int]:
    seconds, nanoseconds, size = struct.unpack_from(order + 'iII', body)
    end = 12 + size
    frame = bytes(body[12 : end - 1]).decode(errors='replace')
    return Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame), end


def _aligned(offset: int, alignment: int) -> int:
    return offset + -offset % alignment
