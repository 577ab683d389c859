import numpy as np
import pytest
from builtin_interfaces.msg import Time
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import Path
from rclpy.serialization import deserialize_message
from std_msgs.msg import Header

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import pose_to_msg
from hazmat_qplanner.ros.path_cdr import serialise_path


@pytest.mark.parametrize('frame', ['', 'm', 'map', 'odom', 'robot_1/map', 'carte_étage'])
@pytest.mark.parametrize('count', [0, 1, 2, 7])
def test_rclpy_reads_back_the_same_path(frame, count):
    header = Header(stamp=Time(sec=12, nanosec=345), frame_id=frame)
    poses = np.arange(3.0 * count).reshape(count, 3) * (1, -1, 0)
    expected = [PoseStamped(header=header, pose=pose_to_msg(Pose(*pose))) for pose in poses]

    path = deserialize_message(serialise_path(poses, header), Path)

    assert path == Path(header=header, poses=expected)
