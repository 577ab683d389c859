"""The quick reader of Paths against rclpy's own serialisation."""

import math

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from hypothesis import given
from hypothesis import strategies as st
from nav_msgs.msg import Path
from rclpy.serialization import serialize_message
from std_msgs.msg import Header

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import pose_to_msg
from hazmat_qplanner.ros.path_reader import SerialisedPath

FRAMES = st.text('map/_é', max_size=12)
POSES = st.tuples(st.floats(-1e3, 1e3), st.floats(-1e3, 1e3), st.floats(-3, 3))


@given(FRAMES, st.lists(st.tuples(FRAMES, POSES), max_size=5))
def test_reads_what_rclpy_writes_whatever_the_frames(frame, entries):
    path = Path(header=Header(stamp=Time(sec=7, nanosec=9), frame_id=frame))
    path.poses = [
        PoseStamped(header=Header(frame_id=name), pose=pose_to_msg(Pose(*pose)))
        for name, pose in entries
    ]
    read = SerialisedPath(serialize_message(path))
    assert (read.header, read.count) == (path.header, len(entries))
    assert np.allclose(read.poses(), np.reshape([pose for _, pose in entries], (-1, 3)))


def test_a_quaternion_of_zeros_leaves_the_yaw_open():
    pose = PoseStamped()
    pose.pose.orientation.w = 0.0
    assert math.isnan(SerialisedPath(serialize_message(Path(poses=[pose]))).poses()[0, 2])
