"""The RViz configuration against the running nodes, since RViz itself cannot be installed."""

import yaml
from launch_harness import PATIENCE, spawn_launch
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from hazmat_qplanner.files import shipped
from hazmat_qplanner.ros.bringup import SimLaunch

CONFIG = yaml.safe_load(shipped('rviz/hazmat.rviz').read_text())
MANAGER = CONFIG['Visualization Manager']

# Names and types as in RViz's Jazzy sources: rviz_default_plugins/plugins_description.xml, and
# panel_factory.cpp and qos_profile_property.cpp in rviz_common.
TYPES = {
    'rviz_default_plugins/LaserScan': 'sensor_msgs/msg/LaserScan',
    'rviz_default_plugins/Map': 'nav_msgs/msg/OccupancyGrid',
    'rviz_default_plugins/MarkerArray': 'visualization_msgs/msg/MarkerArray',
    'rviz_default_plugins/Path': 'nav_msgs/msg/Path',
    'rviz_default_plugins/SetGoal': 'geometry_msgs/msg/PoseStamped',
}
OTHER_CLASSES = {
    *(f'rviz_common/{name}' for name in ('Displays', 'Views')),
    *(f'rviz_default_plugins/{name}' for name in ('Measure', 'MoveCamera', 'Orbit', 'TF')),
    'rviz_default_plugins/SetInitialPose',  # for the user's localiser
}
RELIABILITY = {'Reliable': ReliabilityPolicy.RELIABLE, 'Best Effort': ReliabilityPolicy.BEST_EFFORT}
DURABILITY = {
    'Transient Local': DurabilityPolicy.TRANSIENT_LOCAL,
    'Volatile': DurabilityPolicy.VOLATILE,
}
PUBLISHERS = {
    'map': {'simulator_node'},
    'cost_to_go': {'planner_node'},
    'plan': {'planner_node'},
    'scan': {'simulator_node'},
    'markers': {'planner_node', 'arm_node', 'delivery_node'},
}


def policies(topic):
    return RELIABILITY[topic['Reliability Policy']], DURABILITY[topic['Durability Policy']]


def test_every_class_is_one_that_rviz_ships():
    parts = [
        *CONFIG['Panels'],
        *MANAGER['Displays'],
        *MANAGER['Tools'],
        MANAGER['Views']['Current'],
    ]
    assert {part['Class'] for part in parts} == TYPES.keys() | OTHER_CLASSES


def test_each_topic_type_and_qos_matches_the_running_nodes(ros, tmp_path):
    def endpoints(find, topic, nodes):
        def all_found():
            found = find(f'{ros.namespace}/{topic}')
            return {end.node_name for end in found} == nodes and found

        return ros.until(all_found, f'{nodes} on {topic}', PATIENCE / 10)

    spawn_launch(ros, tmp_path, SimLaunch)
    displays = {part['Topic']['Value']: part for part in MANAGER['Displays'] if 'Topic' in part}
    assert displays.keys() == PUBLISHERS.keys()
    for topic, display in displays.items():
        reliability, durability = policies(display['Topic'])
        for end in endpoints(ros.probe.get_publishers_info_by_topic, topic, PUBLISHERS[topic]):
            assert end.topic_type == TYPES[display['Class']]
            assert end.qos_profile.reliability in (reliability, ReliabilityPolicy.RELIABLE)
            assert end.qos_profile.durability == durability

    (tool,) = (tool for tool in MANAGER['Tools'] if tool['Class'] in TYPES)
    find = ros.probe.get_subscriptions_info_by_topic
    readers = endpoints(find, tool['Topic']['Value'], {'planner_node'})
    assert (TYPES[tool['Class']], *policies(tool['Topic'])) in [
        (end.topic_type, end.qos_profile.reliability, end.qos_profile.durability) for end in readers
    ]
