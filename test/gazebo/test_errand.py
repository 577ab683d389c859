"""A whole errand, judged by Gazebo's ground truth."""

import math

import numpy as np
from launch_harness import Errand, spawn_launch
from nav_msgs.msg import Path

from hazmat_qplanner.ros.bringup import GazeboLaunch
from hazmat_qplanner.simulation.config import WorldConfig
from hazmat_qplanner.simulation.plant import load_plant


def test_the_container_is_carried_around_a_dropped_box_and_set_down_upright(ros, gazebo, tmp_path):
    plant = load_plant()
    (box,), (_, destination) = plant.unmapped, plant.errand
    nodes = spawn_launch(ros, tmp_path, GazeboLaunch)
    gazebo.start_server(WorldConfig.pick(nodes['gazebo_node']))
    gazebo.start_relay()
    plans = ros.record(Path, 'plan')

    errand = Errand(ros, ' '.join(plant.errand))
    errand.reach('carrying')
    errand.until(lambda: gazebo.robot.distance(box.pose) < 2.5, 'the robot near the box')
    route = [(pose.pose.position.x, pose.pose.position.y) for pose in plans[-1].poses]
    assert box.covers(np.array(route)).any(), 'the box would not fall on the route'
    gazebo.drop(box, height=0.2)
    errand.reach('delivered')
    gazebo.wait(1.0)

    error = math.dist(gazebo.container[:3, 3], plant.stations[destination].place)
    tilt = math.degrees(math.acos(min(gazebo.container[2, 2], 1.0)))
    print(f'delivered after {gazebo.time:.0f} s, {1000 * error:.1f} mm off, tilt {tilt:.2f} deg')
    assert error <= 0.02
    assert tilt <= 1.0
    assert gazebo.touched_by('container') == {f'{name}_tray' for name in plant.errand}
    assert gazebo.touched_by('robot') == set()
