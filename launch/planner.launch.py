"""The planner alone, on a map file or on the `map` topic.

Its arguments: ros2 launch hazmat_qplanner planner.launch.py --show-args
"""

from hazmat_qplanner.ros.bringup import PlannerLaunch
from hazmat_qplanner.ros.launching import describe
from launch import LaunchDescription


def generate_launch_description() -> LaunchDescription:
    return describe(PlannerLaunch)
