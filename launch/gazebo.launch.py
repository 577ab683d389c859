"""Every node, in Gazebo.

Its arguments: ros2 launch hazmat_qplanner gazebo.launch.py --show-args
"""

from hazmat_qplanner.ros.bringup import GazeboLaunch
from hazmat_qplanner.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(GazeboLaunch)
