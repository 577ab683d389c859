"""nav_msgs/Path in its wire format, filled by numpy: far quicker than a message per pose."""

import struct

import numpy as np
from std_msgs.msg import Header

from hazmat_qplanner.geometry import Floats


def serialise_path(poses: Floats, header: Header) -> bytes:
    """The CDR of a Path of (n, 3) poses x, y, yaw, for ``Publisher.publish``."""
    frame = header.frame_id.encode() + b'\0'
    stamped = struct.pack('<iII', header.stamp.sec, header.stamp.nanosec, len(frame)) + frame
    head = b'\0\1\0\0' + _padded(stamped, 4) + struct.pack('<I', len(poses))
    if not len(poses):
        return head
    values = np.zeros((len(poses), 7), dtype='<f8')
    values[:, :2] = poses[:, :2]
    values[:, 5], values[:, 6] = np.sin(poses[:, 2] / 2), np.cos(poses[:, 2] / 2)
    # Doubles are aligned to 8 bytes from the end of the 4-byte encapsulation. After the first
    # pose, every header starts aligned, so the remaining poses are rows of one width.
    first = head[:4] + _padded(head[4:] + stamped, 8) + values[0].tobytes()
    prefix = np.frombuffer(_padded(stamped, 8), dtype=np.uint8)
    rest = values[1:].view(np.uint8)
    return first + np.hstack([np.broadcast_to(prefix, (len(rest), len(prefix))), rest]).tobytes()


def _padded(data: bytes, alignment: int) -> bytes:
    return data + bytes(-len(data) % alignment)
