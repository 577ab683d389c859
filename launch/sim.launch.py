"""Every node, in the built-in simulator.

Its arguments: ros2 launch hazmat_qplanner sim.launch.py --show-args
"""

from hazmat_qplanner.ros.bringup import SimLaunch
from hazmat_qplanner.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(SimLaunch)
