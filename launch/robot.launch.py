"""Joins a robot or a simulator that is running. It only plans until it is given drive:=true.

Its arguments: ros2 launch hazmat_qplanner robot.launch.py --show-args
"""

from hazmat_qplanner.ros.bringup import RobotLaunch
from hazmat_qplanner.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(RobotLaunch)
