"""Carries the topics of config/gazebo/bridge.yaml, where ros_gz_bridge cannot be installed.

Run it with the folder of Gazebo's Python bindings, and then any ROS arguments.
"""

import sys
from importlib import import_module

# Gazebo comes first, as it needs a newer C++ runtime than the one that ROS would load.
sys.path.append(sys.argv[1])
transport = import_module('gz.transport14')

import rclpy  # noqa: E402
import yaml  # noqa: E402

from hazmat_qplanner.files import shipped  # noqa: E402


def copy(source, target, fields):
    for field in fields:
        setattr(target, field, getattr(source, field))


def header_data(gz, key):
    return next((pair.value[0] for pair in gz.header.data if pair.key == key), '')


def copy_pose(gz, ros):
    copy(gz.position, ros.position, 'xyz')
    copy(gz.orientation, ros.orientation, 'xyzw')


def copy_twist(source, target):
    copy(source.linear, target.linear, 'xyz')
    copy(source.angular, target.angular, 'xyz')


def copy_odometry(gz, ros):
    ros.child_frame_id = header_data(gz, 'child_frame_id')
    copy_pose(gz.pose, ros.pose.pose)
    copy_twist(gz.twist, ros.twist.twist)


def copy_scan(gz, ros):
    copy(gz, ros, ['angle_min', 'angle_max', 'range_min', 'range_max'])
    ros.header.frame_id, ros.angle_increment = gz.frame, gz.angle_step
    ros.ranges.extend(gz.ranges)


def copy_joints(gz, ros):
    ros.name = [joint.name for joint in gz.joint]
    ros.position.extend(joint.axis1.position for joint in gz.joint)
    ros.velocity.extend(joint.axis1.velocity for joint in gz.joint)


def copy_trajectory(ros, gz):
    gz.joint_names.extend(ros.joint_names)
    for point in ros.points:
        time = gz.points.add(positions=point.positions).time_from_start
        time.sec, time.nsec = point.time_from_start.sec, point.time_from_start.nanosec


# By ROS type and Gazebo type, each pair being one that ros_gz_bridge converts.
COPIERS = {
    ('geometry_msgs/msg/PoseStamped', 'gz.msgs.Pose'): lambda gz, ros: copy_pose(gz, ros.pose),
    ('geometry_msgs/msg/Twist', 'gz.msgs.Twist'): copy_twist,
    ('nav_msgs/msg/Odometry', 'gz.msgs.Odometry'): copy_odometry,
    ('sensor_msgs/msg/JointState', 'gz.msgs.Model'): copy_joints,
    ('sensor_msgs/msg/LaserScan', 'gz.msgs.LaserScan'): copy_scan,
    ('std_msgs/msg/Empty', 'gz.msgs.Empty'): lambda ros, gz: None,
    ('trajectory_msgs/msg/JointTrajectory', 'gz.msgs.JointTrajectory'): copy_trajectory,
}


def connect(ros_node, gz_node, entry):
    package, _, ros_name = entry['ros_type_name'].split('/')
    gz_name = entry['gz_type_name'].removeprefix('gz.msgs.')
    ros_type = getattr(import_module(f'{package}.msg'), ros_name)
    module = gz_name.replace('Trajectory', '_trajectory').lower()
    gz_type = getattr(import_module(f'gz.msgs11.{module}_pb2'), gz_name)
    fill = COPIERS[entry['ros_type_name'], entry['gz_type_name']]

    def to_ros(gz):
        ros = ros_type()
        ros.header.stamp.sec, ros.header.stamp.nanosec = gz.header.stamp.sec, gz.header.stamp.nsec
        ros.header.frame_id = header_data(gz, 'frame_id')
        fill(gz, ros)
        publisher.publish(ros)

    def to_gazebo(ros):
        gz = gz_type()
        fill(ros, gz)
        publisher.publish(gz)

    if {'GZ_TO_ROS': True, 'ROS_TO_GZ': False}[entry['direction']]:
        publisher = ros_node.create_publisher(ros_type, entry['ros_topic_name'], 10)
        assert gz_node.subscribe(gz_type, entry['gz_topic_name'], to_ros)
    else:
        publisher = gz_node.advertise(entry['gz_topic_name'], gz_type)
        ros_node.create_subscription(ros_type, entry['ros_topic_name'], to_gazebo, 10)


if __name__ == '__main__':
    rclpy.init(signal_handler_options=rclpy.SignalHandlerOptions.NO)
    nodes = rclpy.create_node('relay'), transport.Node()
    for entry in yaml.safe_load(shipped('gazebo/bridge.yaml').read_text()):
        connect(*nodes, entry)
    rclpy.spin(nodes[0])
