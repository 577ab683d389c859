"""Nav2's actions on the warehouse map, and the idle nodes with the pose from TF.

It needs a sourced ROS 2 installation with nav2_msgs and tf2_ros, and skips without one. A time is
wall time in the client, from sending a goal to its acknowledgement or to its decoded result. Each
action gets the 20 queries in turn, so that a goal preempts the one before. Idle is as in
bench_nodes, with 150 messages a second on /tf.
"""

import time
from importlib.util import find_spec
from statistics import median

from benchmarks.bench_nodes import QUIET, Client, idle, measure_all
from benchmarks.bench_routes import ends
from benchmarks.common import map_file, reference_queries, wall_time
from hazmat_qplanner import load_map
from hazmat_qplanner.ros.convert import grid_to_msg


def actions(ros):
    from nav2_msgs.action import ComputePathToPose, FollowPath, NavigateToPose
    from nav_harness import Action

    client = Client(ros)
    ros.spawn('follower_node', **QUIET)
    client.maps.publish(grid_to_msg(load_map(map_file('nav2_warehouse')), client.header()))
    kinds = {
        'compute_path_to_pose': ComputePathToPose,
        'follow_path': FollowPath,
        'navigate_to_pose': NavigateToPose,
    }
    compute, follow, navigate = (Action(ros, kind, name) for name, kind in kinds.items())
    delays, answers = {name: [] for name in kinds}, []
    queries = [ends(query) for query in reference_queries()['nav2_warehouse']]
    paths = []
    for start, goal in queries:
        client.stand(start)
        begun = time.perf_counter()
        handle = compute.send(goal=client.stamped(goal))
        delays['compute_path_to_pose'].append(time.perf_counter() - begun)
        paths.append(compute.outcome(handle)[1].path)
        answers.append(time.perf_counter() - begun)
    for start, goal in queries:
        client.stand(start)
        pose = client.stamped(goal)
        delays['navigate_to_pose'].append(wall_time(lambda pose=pose: navigate.send(pose=pose)))
    for (start, _), path in zip(queries, paths, strict=True):
        client.stand(start)
        delays['follow_path'].append(wall_time(lambda path=path: follow.send(path=path)))
    rows = {f'`{name}` acknowledged': times for name, times in delays.items()}
    rows['`compute_path_to_pose` answered'] = answers
    return [
        [f'{name}: median and worst, ms', f'{median(times) * 1e3:.1f}, {max(times) * 1e3:.1f}']
        for name, times in rows.items()
    ]


def idle_with_tf(ros):
    from nav_harness import TFMessage, transform

    publisher = ros.probe.create_publisher(TFMessage, '/tf', 100)

    def localise():
        publisher.publish(transform('map', 'odom', (0, 0, 0), time.time()))
        publisher.publish(transform('odom', 'base_link', (-2, -0.5, 0), time.time()))
        publisher.publish(transform('base_link', 'base_scan', (0, 0, 0), time.time()))

    return idle(ros, 'idle with TF', {'pose_source': 'tf'}, 20, localise)


def main():
    if find_spec('nav2_msgs') and find_spec('tf2_ros'):
        measure_all('Actions and TF', [actions, idle_with_tf])
    else:
        print('\nskipped: the actions and TF need nav2_msgs and tf2_ros')


if __name__ == '__main__':
    main()
