"""planner_node through DDS on the warehouse map, under load, and every node at idle.

The node runs as its own process. A time is wall time from a client's publication or call to the
arrival of the answer's bytes. What ROS adds is that, less the library's time for the same query.
For the replan, a board appears 2 m ahead on the route, and the time runs from the scan that shows
it. Idle is the CPU time over 5 s with odometry and joint states at 50 Hz and a scan at 5 Hz, on
wall time and then on a simulated clock that ticks at 1 kHz.
"""

import os
import subprocess
import tempfile
import time
from pathlib import Path as FilePath
from statistics import median

import numpy as np
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Odometry, Path
from nav_msgs.srv import GetPlan
from ros_harness import RosHarness
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import JointState, LaserScan
from std_msgs.msg import Header

from benchmarks.bench_routes import ends
from benchmarks.common import map_file, print_table, reference_queries, wall_time
from hazmat_qplanner import GridMap, Planner, load_map
from hazmat_qplanner.arm.stow import StowConfig
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import grid_to_msg, pose_to_msg
from hazmat_qplanner.ros.path_reader import SerialisedPath
from hazmat_qplanner.ros.topics import LATCHED
from hazmat_qplanner.simulation import lidar

QUIET = {'pose_source': 'odom', 'stderr': subprocess.DEVNULL}


def memory(process, field):
    """MB."""
    status = FilePath(f'/proc/{process.pid}/status').read_text()
    return int(status.split(f'{field}:')[1].split()[0]) * 1024 / 1e6


def cpu_seconds(process):
    fields = FilePath(f'/proc/{process.pid}/stat').read_text().rsplit(')')[1].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf('SC_CLK_TCK')


class Client:
    """Starts planner_node and plays the robot."""

    def __init__(self, ros, options=QUIET):
        self.ros, self.paths = ros, []
        self.process = ros.spawn('planner_node', **options)
        ros.probe.create_subscription(Path, 'plan', self.paths.append, LATCHED, raw=True)
        self.maps = ros.publisher(OccupancyGrid, 'map', LATCHED)
        self.goals = ros.publisher(PoseStamped, 'goal_pose')
        self.odometry = ros.publisher(Odometry, 'odom', listeners=0)
        self.scans = ros.publisher(LaserScan, 'scan')
        self.service = ros.probe.create_client(GetPlan, 'get_plan')
        statuses = ros.statuses('planner_node')
        ros.until(lambda: len(statuses) > 2)  # by now it has discovered this client too

    def header(self, frame='map'):
        return Header(stamp=self.ros.stamp(), frame_id=frame)

    def stamped(self, point):
        return PoseStamped(header=self.header(), pose=pose_to_msg(Pose(*point)))

    def stand(self, point, wait=0.4):
        message = Odometry(header=self.header('odom'))
        message.pose.pose = pose_to_msg(Pose(*point))
        self.odometry.publish(message)
        self.ros.spin(wait)

    def scan(self, ranges):
        return LaserScan(
            header=self.header('base_scan'),
            angle_increment=float(lidar.ANGLES[1]),
            range_min=lidar.RANGE_MIN,
            range_max=lidar.RANGE_MAX,
            ranges=list(ranges),
        )

    def leads_to(self, goal):
        poses = SerialisedPath(self.paths[-1]).poses()
        return len(poses) > 0 and np.allclose(poses[-1, :2], goal)

    def time_to_plan(self, publisher, message):
        count = len(self.paths)
        return wall_time(
            lambda: (publisher.publish(message), self.ros.until(lambda: len(self.paths) > count))
        )

    def time_to_answer(self, start, goal):
        request = GetPlan.Request(start=self.stamped(start), goal=self.stamped(goal))
        return wall_time(lambda: self.ros.until(self.service.call_async(request).done))


def with_board(grid, pose):
    cells = grid.cells.copy()
    cells[grid.cells_under(pose.apply([(0, y) for y in np.arange(-0.3, 0.3, 0.01)]))] = 100
    return GridMap(cells, grid.resolution, grid.origin)


def latencies(client, queries):
    grid = load_map(map_file('nav2_warehouse'))
    planner, random = Planner(grid), np.random.default_rng(0)
    client.maps.publish(grid_to_msg(grid, client.header()))
    library, topic, service, replan = [], [], [], []
    for start, goal in map(ends, queries):
        client.stand(start)
        library.append(wall_time(planner.plan, (*start, 0), (*goal, 0)))
        service.append(client.time_to_answer(start, goal))
        topic.append(client.time_to_plan(client.goals, client.stamped(goal)))
        world = with_board(grid, Pose(*SerialisedPath(client.paths[-1]).poses()[20]))
        client.stand(start)
        client.stand(start, wait=0.02)
        blocked, free = (lidar.Lidar(w, random).ranges(Pose(*start)) for w in (world, grid))
        replan.append(client.time_to_plan(client.scans, client.scan(blocked)))
        client.stand(start, wait=0.02)
        client.scans.publish(client.scan(np.full_like(free, np.inf)))
    return [
        ['`goal_pose` to `plan`, ms', median(topic) * 1e3],
        ['of which ROS adds, ms', median(np.subtract(topic, library)) * 1e3],
        ['`get_plan`, with reading the reply, ms', median(service) * 1e3],
        ['a blocking scan to the new `plan`, ms', median(replan) * 1e3],
    ]


def under_load(client, query):
    """Bursts of 1,000 goals on the 4 M-cell map, while a changed map arrives twice a second."""
    grid, (start, goal) = load_map(map_file('nav2_bench_100m')), ends(query)
    client.stand(start)
    message = grid_to_msg(grid, client.header())
    ready = wall_time(lambda: (client.maps.publish(message), client.time_to_answer(start, start)))
    client.ros.spin(1)
    planner, random = Planner(grid), np.random.default_rng(0)
    goals = planner.floor.to_world(random.choice(np.argwhere(planner.floor.free), 1000)[:, ::-1])

    def change_map():
        message.data[random.integers(1000)] ^= 100
        client.maps.publish(message)

    for other in goals[:20]:
        client.time_to_plan(client.goals, client.stamped(other))
        client.ros.spin(0.4)
    timer = client.ros.probe.create_timer(0.5, change_map)
    last_won, sizes = 0, []
    for _ in range(10):
        for other in [*goals[1:], goal]:
            client.goals.publish(client.stamped(other))
            client.ros.executor.spin_once(timeout_sec=0)
        client.ros.until(lambda: client.leads_to(goal), 'the route to the last goal')
        client.ros.spin(2)
        last_won += client.leads_to(goal)
        sizes.append(memory(client.process, 'VmRSS'))
    timer.cancel()
    return [
        ['a new 4 M-cell map to the first answer, ms', ready * 1e3],
        ['bursts of 1,000 goals that the last one won', f'{last_won} of 10'],
        ['memory in bursts 1 to 5, and 6 to 10, MB', f'{max(sizes[:5]):.0f}, {max(sizes[5:]):.0f}'],
        ['peak memory, MB', memory(client.process, 'VmHWM')],
    ]


def idle(ros, state, settings, period=1, send=lambda: None):
    """Beside the sensors, ``send`` is called every ``period`` milliseconds."""
    options = QUIET | settings
    client = Client(ros, options)
    names = ('follower_node', 'arm_node', 'delivery_node')
    processes = {'planner_node': client.process} | {n: ros.spawn(n, **options) for n in names}
    grid, stow = load_map(map_file('tb3_world')), StowConfig()
    client.maps.publish(grid_to_msg(grid, client.header()))
    joints = ros.publisher(JointState, 'joint_states')
    ranges = lidar.Lidar(grid, np.random.default_rng(0)).ranges(Pose(-2, -0.5))

    def sense(seconds):
        begun = time.monotonic()
        for tick in range(1000 * seconds):
            if tick % period == 0:
                send()
            if tick % 20 == 0:
                arm = {'name': list(stow.arm_joints), 'position': list(stow.stow_pose)}
                joints.publish(JointState(header=client.header(), **arm))
                client.stand((-2, -0.5), wait=0)
            if tick % 200 == 0:
                client.scans.publish(client.scan(ranges))
            time.sleep(max(begun + (tick + 1) / 1000 - time.monotonic(), 0))

    sense(3)
    return loads(processes, state, lambda: sense(5))


def loads(processes, state, wait):
    before = [cpu_seconds(process) for process in processes.values()]
    elapsed = wall_time(wait)
    return [
        [f'{name} {state}, % of a core', 100 * (cpu_seconds(process) - used) / elapsed]
        for (name, process), used in zip(processes.items(), before, strict=True)
    ]


def idle_simulator(ros):
    simulator = ros.spawn('simulator_node', **QUIET)
    ros.spin(3)
    return loads({'simulator_node': simulator}, 'idle', lambda: ros.spin(5))


def idle_with_fine_clock(ros):
    clock = ros.probe.create_publisher(Clock, '/clock', 1)

    def tick():
        clock.publish(Clock(clock=ros.stamp()))

    return idle(ros, 'idle with `/clock` at 1 kHz', {'use_sim_time': True}, send=tick)


def measure_all(title, parts):
    """Print the rows that each part returns, given a harness of its own."""
    rows = []
    os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE='LOCALHOST', ROS_DOMAIN_ID='97')
    for part in parts:
        with tempfile.TemporaryDirectory() as os.environ['ROS_HOME']:
            ros = RosHarness()
            try:
                rows += part(ros)
            finally:
                ros.close()
    print_table(title, ['measure', 'value'], rows)


def main():
    queries = reference_queries()
    parts = [
        lambda ros: latencies(Client(ros), queries['nav2_warehouse']),
        lambda ros: under_load(Client(ros), queries['nav2_bench_100m'][0]),
        lambda ros: idle(ros, 'idle', {}),
        idle_simulator,
        idle_with_fine_clock,
    ]
    measure_all('The nodes', parts)


if __name__ == '__main__':
    main()
