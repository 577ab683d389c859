import math
import signal
import subprocess

import numpy as np
import pytest
from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from floors import clearance, room
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from nav_msgs.srv import GetPlan
from rclpy.parameter import Parameter
from ros_harness import LATCHED_HISTORY
from sensor_msgs.msg import LaserScan
from std_msgs.msg import Header
from visualization_msgs.msg import MarkerArray

from hazmat_qplanner import load_map
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import grid_to_msg, pose_from_msg, pose_to_msg
from hazmat_qplanner.ros.planner_node import PlannerNode
from hazmat_qplanner.ros.topics import LATCHED
from hazmat_qplanner.simulation import lidar

WALL = (4.9, 0, 5.1, 4)
START = Pose(1, 1, 0)


class Rig:
    """planner_node with a map and a robot that stands where it is put."""

    def __init__(self, ros, grid=None, pose=START, map_qos=LATCHED, **parameters):
        self.ros, self.pose, self.world = ros, pose, None
        self.node = ros.start(PlannerNode, **{'pose_source': 'odom', **parameters})
        self.paths = ros.record(Path, 'plan', LATCHED_HISTORY)
        self.statuses = ros.statuses('planner_node')
        self.maps = ros.publisher(OccupancyGrid, 'map', map_qos)
        self.goals = ros.publisher(PoseStamped, 'goal_pose')
        self.odometry = ros.publisher(Odometry, 'odom', listeners='pose_source' not in parameters)
        self.scans = ros.publisher(LaserScan, 'scan')
        ros.probe.create_timer(0.05, self.sense)
        ros.spin(0.1)
        if grid:
            self.send_map(grid)
            self.wait_for('idle')

    def sense(self):
        message = Odometry(header=self.header('odom'))
        message.pose.pose = pose_to_msg(self.pose)
        self.odometry.publish(message)
        if self.world:
            ranges = lidar.Lidar(self.world, np.random.default_rng(0)).ranges(self.pose)
            self.scans.publish(
                LaserScan(
                    header=self.header('base_scan'),
                    angle_min=float(lidar.ANGLES[0]),
                    angle_increment=float(lidar.ANGLES[1] - lidar.ANGLES[0]),
                    range_min=lidar.RANGE_MIN,
                    range_max=lidar.RANGE_MAX,
                    ranges=ranges.tolist(),
                )
            )

    def header(self, frame='map'):
        return Header(stamp=self.ros.stamp(), frame_id=frame)

    def stamped(self, pose, frame='map'):
        return PoseStamped(header=self.header(frame), pose=pose_to_msg(Pose(*pose)))

    def send_map(self, grid, frame='map'):
        self.maps.publish(grid_to_msg(grid, self.header(frame)))

    def wait_for(self, state):
        self.ros.until(lambda: self.statuses and self.statuses[-1].state == state, state)
        return self.statuses[-1]

    def after(self, action):
        """The poses (n, 3) of the path that an action brings about."""
        count = len(self.paths)
        action()
        self.ros.until(lambda: len(self.paths) > count, 'a path')
        return poses(self.paths[-1])

    def go(self, goal, frame='map'):
        return self.after(lambda: self.goals.publish(self.stamped(goal, frame)))

    def ask(self, goal, start=None, **fields):
        request = GetPlan.Request(goal=self.stamped(goal), **fields)
        if start:
            request.start = self.stamped(start)
        return poses(self.ros.call('get_plan', GetPlan, request).plan)


def poses(path):
    return np.array([pose_from_msg(item.pose, 'a pose') for item in path.poses]).reshape(-1, 3)


@pytest.mark.parametrize('replay', [100, 0])
def test_a_goal_gets_one_dense_path_with_its_views(ros, ros_home, replay):
    grid = room(WALL)
    rig = Rig(ros, grid, replay=replay)
    costs = ros.record(OccupancyGrid, 'cost_to_go', LATCHED_HISTORY)
    markers = ros.record(MarkerArray, 'markers', LATCHED_HISTORY)
    diagnostics = ros.record(DiagnosticArray, '/diagnostics')

    path = rig.go((9, 1, 2.0))

    assert path[0, :2] == pytest.approx(START[:2])
    assert path[-1] == pytest.approx((9, 1, 2.0))
    assert np.hypot(*np.diff(path[:, :2], axis=0).T).max() <= 0.1
    assert clearance(grid, path) >= 0.27
    assert (int(rig.wait_for('planned').values['replay_updates']) > 0) == (replay > 0)
    ros.until(lambda: costs and markers and diagnostics)
    shades = np.reshape(costs[-1].data, grid.cells.shape)
    assert shades[20, 100] == -1
    assert shades[20, 180] < shades[100, 100] < shades[20, 20]
    assert len(markers[-1].markers[0].points) == 1
    assert len(list(ros_home.rglob('*.qtable'))) == 1
    assert len(rig.paths) == 1


def test_a_restarted_node_loads_the_stored_table(ros, ros_home):
    rig = Rig(ros, room(WALL))
    rig.go((9, 1))
    ros.until(lambda: list(ros_home.rglob('*.qtable')), 'the stored table')
    ros.executor.remove_node(rig.node)

    again = Rig(ros, room(WALL), pose=Pose(2, 2))
    ros.until(lambda: again.goals.get_subscription_count() == 2)
    again.go((9, 1))

    assert again.wait_for('planned').values['table'] == 'loaded'


@pytest.mark.parametrize(
    ('goal', 'frame', 'code', 'words'),
    [
        ((math.nan, 1), 'map', 'bad_input', 'NaN'),
        ((30, 1), 'map', 'goal_outside_map', 'outside the map'),
        ((5, 1), 'map', 'goal_blocked', 'inside an obstacle'),
        ((9, 5), 'map', 'no_route', 'unreachable'),
        ((2, 2), 'moon', 'no_transform', 'moon'),
        ((2, 2), '', 'no_transform', 'frame_id'),
    ],
)
def test_a_refused_goal_withdraws_the_path_and_the_next_is_served(ros, goal, frame, code, words):
    rig = Rig(ros, room(WALL, (8, 4, 10, 4.2), (8, 4, 8.2, 6)), transform_timeout=0.3)
    assert len(rig.go((3, 3)))

    assert not len(rig.go(goal, frame))

    status = rig.wait_for('failed')
    assert status.values['code'] == code
    assert words in status.reason
    assert len(rig.go((3, 2)))


@pytest.mark.parametrize('qos', [LATCHED, 1], ids=['latched', 'volatile'])
def test_it_says_that_it_awaits_the_map_and_takes_it_from_any_publisher(ros, qos):
    rig = Rig(ros, map_qos=qos, transform_timeout=30.0)
    assert '/map' in rig.wait_for('waiting').reason
    rig.goals.publish(rig.stamped((3, 3)))
    ros.until(lambda: 'no map has arrived' in rig.statuses[-1].reason)

    assert len(rig.after(lambda: rig.send_map(room(), frame='/map')))


def test_a_goal_is_transformed_from_its_own_frame(ros):
    rig = Rig(ros, room(), pose=Pose(2, 1, math.pi / 2))

    assert rig.go((3, 0, 0), 'base_link')[-1] == pytest.approx((2, 4, math.pi / 2))
    assert rig.go((3, 2, 0), '/map')[-1] == pytest.approx((3, 2, 0))


def test_without_tf2_ros_the_default_pose_source_says_what_to_do(ros):
    from hazmat_qplanner.ros import frames

    rig = Rig(ros, room(), pose_source='tf', transform_timeout=0.1)

    assert not len(rig.go((3, 3)))
    assert ('base_link' if frames.tf2_ros else 'pose_source:=odom') in rig.wait_for('failed').reason


def test_a_malformed_map_is_refused_and_the_last_good_one_serves(ros):
    rig = Rig(ros, room(WALL))
    rig.go((3, 3))
    short = grid_to_msg(room(), rig.header())
    short.data = short.data[:-1]

    assert not len(rig.after(lambda: rig.maps.publish(short)))

    assert 'cells' in rig.wait_for('failed').reason
    assert clearance(room(WALL), rig.go((9, 1))) >= 0.27


def test_after_a_refused_mask_nothing_is_planned_until_a_good_one_comes(ros):
    rig = Rig(ros, room())
    masks = ros.publisher(OccupancyGrid, 'keepout_mask', LATCHED)
    masks.publish(grid_to_msg(room(WALL), rig.header('elsewhere')))
    rig.wait_for('failed')

    assert not len(rig.go((9, 1)))

    masks.publish(grid_to_msg(room(WALL), rig.header()))
    ros.until(lambda: len(rig.ask((9, 1))))
    assert clearance(room(WALL), rig.go((9, 1))) >= 0.27


def test_get_plan_answers_and_publishes_nothing(ros):
    rig = Rig(ros, room(WALL))

    assert rig.ask((9, 1), start=(2, 2))[0, :2] == pytest.approx((2, 2))
    assert rig.ask((9, 1))[0, :2] == pytest.approx(START[:2])
    assert not len(rig.ask((5, 1)))
    assert len(rig.ask((5, 1), tolerance=0.6))
    ros.spin(0.2)
    assert not rig.paths


def test_the_last_goal_of_a_burst_wins(ros):
    rig = Rig(ros, room(WALL))
    for step in range(200):
        rig.goals.publish(rig.stamped((9, 1 + step / 50)))
        ros.executor.spin_once(timeout_sec=0)
    rig.goals.publish(rig.stamped((3, 5)))

    ros.until(lambda: rig.paths and poses(rig.paths[-1])[-1, 1] == 5)
    ros.spin(0.3)
    assert poses(rig.paths[-1])[-1, :2] == pytest.approx((3, 5))


def test_a_new_goal_interrupts_long_training(ros):
    maze = [(x, 2 * (x % 8 == 4), x + 0.2, 38 + 2 * (x % 8 == 4)) for x in range(4, 40, 4)]
    rig = Rig(ros, room(*maze, size=(40, 40)), replay=0, max_steps=10**14)
    rig.goals.publish(rig.stamped((39, 39)))
    rig.wait_for('planning')

    assert rig.go((2, 2))[-1, :2] == pytest.approx((2, 2))


def test_a_changed_map_or_mask_brings_a_new_route_only_if_it_blocks(ros):
    rig = Rig(ros, room(), pose=Pose(1, 3))
    rig.go((9, 3))
    rig.send_map(room((4, 0, 5, 1)))
    ros.spin(0.3)
    assert len(rig.paths) == 1

    blocked = room((4, 0, 5, 4))
    assert clearance(blocked, rig.after(lambda: rig.send_map(blocked))) >= 0.27

    masks = ros.publisher(OccupancyGrid, 'keepout_mask', LATCHED)
    mask = grid_to_msg(room((4, 3, 5, 6), resolution=0.2), rig.header())
    assert not len(rig.after(lambda: masks.publish(mask)))
    assert rig.wait_for('failed').values['code'] == 'no_route'


def test_it_replans_around_what_the_scan_shows_and_forgets_it(ros):
    rig = Rig(ros, room(), pose=Pose(1, 3))
    rig.go((9, 3))
    world = room((3, 2.5, 3.05, 3.5))

    detour = rig.after(lambda: setattr(rig, 'world', world))

    assert clearance(world, detour) > 0.22
    rig.world = room()
    ros.until(lambda: np.ptp(rig.ask((9, 3))[:, 1]) < 1e-9, 'a straight route')


def test_a_pose_jump_drops_the_goal(ros):
    rig = Rig(ros, room())
    rig.go((9, 1))

    assert not len(rig.after(lambda: setattr(rig, 'pose', Pose(8, 5))))
    assert rig.wait_for('failed').values['code'] == 'pose_jump'


@pytest.mark.parametrize('state', ['arrived', 'stopped', 'failed'])
def test_no_replan_restarts_a_robot_whose_follower_has_ended(ros, state):
    rig = Rig(ros, room(), pose=Pose(1, 3))
    follower = ros.publisher(DiagnosticStatus, 'follower_node/status', LATCHED)
    rig.go((9, 3))
    values = {'state': state, 'stamp': rig.wait_for('planned').values['plan_stamp']}
    follower.publish(DiagnosticStatus(values=[KeyValue(key=k, value=v) for k, v in values.items()]))
    rig.wait_for('idle')

    rig.send_map(room((4, 0, 5, 4)))
    ros.spin(0.3)

    assert len(rig.paths) == 1


def test_parameters_are_described_validated_and_take_effect(ros):
    rig = Rig(ros, room((4.9, 0, 5.1, 2.6), (4.9, 3.4, 5.1, 6)))
    assert 'detour' in rig.node.describe_parameter('turn_cost').description
    assert len(rig.ask((9, 1)))

    refused, taken = rig.node.set_parameters(
        [Parameter('headings', value=5), Parameter('robot_radius', value=0.5)]
    )

    assert 'one of 4, 8' in refused.reason
    assert taken.successful
    assert rig.node.describe_parameter('route_graph').read_only
    assert not len(rig.ask((9, 1)))


@pytest.mark.parametrize(
    ('parameters', 'words'),
    [({'turn_cost': -1}, 'turn_cost must be'), ({'safety_margn': 1}, 'safety_margin')],
)
def test_a_bad_parameter_stops_the_start_with_one_line(ros, parameters, words):
    process = ros.spawn('planner_node', stderr=subprocess.PIPE, **parameters)

    errors = process.communicate(timeout=60)[1]

    assert process.returncode == 2
    assert words in errors
    assert 'Traceback' not in errors


def test_it_exits_cleanly_however_often_it_is_interrupted(ros):
    process = ros.spawn('planner_node', stderr=subprocess.PIPE)
    statuses = ros.statuses('planner_node')
    ros.until(lambda: statuses)

    ros.until(lambda: process.send_signal(signal.SIGINT) or process.poll() is not None)

    assert 'Traceback' not in process.communicate(timeout=30)[1]
    assert process.returncode == 0


def test_it_answers_on_the_real_warehouse(ros, reference):
    grid = load_map(reference / 'maps/nav2_warehouse/warehouse.yaml')
    rig = Rig(ros, grid, pose=Pose(-12, -22))

    path = rig.go((12, 20))

    assert path[-1, :2] == pytest.approx((12, 20))
    assert clearance(grid, path[::5]) > 0.1
