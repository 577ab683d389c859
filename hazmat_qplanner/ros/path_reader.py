"""Reading nav_msgs/Path from its wire format, which is quick enough not to delay a command."""

import struct

import numpy as np
from builtin_interfaces.msg import Time
from std_msgs.msg import Header

from hazmat_qplanner.driving.plan import check_finite, check_pose_count
from hazmat_qplanner.geometry import Floats

_HEADER, _POSE = 12, 56  # bytes of a header without its frame's name, and of a pose


class SerialisedPath:
    """A Path's ``header`` and ``count`` of poses. Alignment counts from the encapsulation's end."""

    def __init__(self, data: bytes) -> None:
        self._order = '<' if data[1] & 1 else '>'
        self._body = body = memoryview(data)[4:]
        seconds, nanoseconds, size = struct.unpack_from(self._order + 'iII', body)
        frame = bytes(body[_HEADER : _HEADER + size - 1]).decode(errors='replace')
        self.header = Header(stamp=Time(sec=seconds, nanosec=nanoseconds), frame_id=frame)
        count_at = _aligned(_HEADER + size, 4)
        self.count: int = struct.unpack_from(self._order + 'I', body, count_at)[0]
        self._first_pose = count_at + 4

    def poses(self) -> Floats:
        """The (n, 3) poses x, y, yaw. A quaternion of zeros gives a yaw of NaN."""
        check_pose_count(self.count)
        body, offset, rows = self._body, self._first_pose, []
        frame_size = struct.Struct(self._order + '8xI').unpack_from
        for _ in range(self.count):
            offset = _aligned(offset + _HEADER + frame_size(body, offset)[0], 8) + _POSE
            rows.append(body[offset - _POSE : offset])
        values = np.frombuffer(b''.join(rows), dtype=self._order + 'f8').reshape(-1, 7)
        check_finite(values)
        x, y, z, w = values[:, 3:].T
        yaw = np.arctan2(2 * (x * y + z * w), w * w + x * x - y * y - z * z)
        return np.column_stack([values[:, :2], np.where(values[:, 3:].any(axis=1), yaw, np.nan)])


def _aligned(offset: int, alignment: int) -> int:
    return offset + -offset % alignment
