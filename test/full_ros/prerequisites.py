"""Stops `make test-ros` with one line if the ROS 2 installation lacks something that it needs."""

import sys
from importlib.util import find_spec

MODULES = [
    *('colcon_core', 'Cython', 'hypothesis', 'pytest'),
    *('control_msgs', 'launch_ros', 'nav2_msgs', 'nav2_simple_commander', 'rclpy', 'ros2launch'),
    'tf2_ros',
]

if missing := [name for name in MODULES if find_spec(name) is None]:
    sys.exit(
        f'error: missing {", ".join(missing)}: source your ROS 2 installation, '
        'and run `rosdep install --from-paths . -i`'
    )
