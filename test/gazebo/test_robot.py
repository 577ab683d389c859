"""The robot in Gazebo with gazebo_node alone, and the judge's own senses."""

import pytest
from geometry_msgs.msg import TwistStamped
from launch_harness import PATIENCE

from hazmat_qplanner.ros.gazebo_node import GazeboNode
from hazmat_qplanner.simulation.config import WorldConfig

WALL, SPEED = 7.9, 0.25


def test_the_base_stops_without_commands_and_a_touch_of_the_wall_is_noticed(ros, gazebo):
    ros.start(GazeboNode)
    gazebo.start_server(WorldConfig(start_pose=(WALL - 0.7, 2.0, 0.0)))
    gazebo.start_relay()
    scan = gazebo.scans[-1]
    ahead = scan.ranges[round(-scan.angle_min / scan.angle_increment)]
    assert ahead == pytest.approx(0.7 + 0.024, abs=0.03)

    wheels, forward = ros.publisher(TwistStamped, 'cmd_vel'), TwistStamped()
    forward.twist.linear.x = SPEED

    def drive():
        wheels.publish(forward)
        gazebo.wait(0.05)
        return True

    ros.until(lambda: drive() and gazebo.robot.x > WALL - 0.69, 'motion', PATIENCE)
    ros.until(lambda: abs(gazebo.odometry[-1].twist.twist.linear.x) < 1e-3, 'rest', PATIENCE)
    assert gazebo.touched_by('robot') == set()

    ros.until(lambda: drive() and gazebo.touched_by('robot'), 'the wall', PATIENCE)
    assert gazebo.touched_by('robot') == {'wall_east'}
