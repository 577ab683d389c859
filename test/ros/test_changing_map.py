from errand_rig import Robot
from geometry_msgs.msg import PoseStamped
from nav_msgs.msg import OccupancyGrid, Path
from std_msgs.msg import Header

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import grid_to_msg, pose_to_msg
from hazmat_qplanner.ros.topics import LATCHED
from hazmat_qplanner.simulation.plant import load_plant


def test_a_new_map_twice_a_second_neither_replans_nor_stops_a_drive(ros):
    robot = Robot(ros, publish_map=False, stray_box=False, fast_forward=5.0)
    plans, maps = ros.record(Path, 'plan'), ros.publisher(OccupancyGrid, 'map', LATCHED)
    message = grid_to_msg(load_plant().grid(), Header(frame_id='map'))
    maps.publish(message)
    goal = PoseStamped(header=Header(frame_id='map'), pose=pose_to_msg(Pose(7.1, 4.6)))
    ros.publisher(PoseStamped, 'goal_pose').publish(goal)
    ros.until(lambda: robot.status('follower').state == 'following')
    first, sent = len(robot.heard['follower']), 0
    while robot.status('follower').state == 'following':
        message.data[sent] = -1  # a cell of the outer wall
        maps.publish(message)
        sent, due = sent + 1, robot.world.time + 0.5
        ros.until(lambda due=due: robot.world.time >= due)
    assert {status.state for status in robot.heard['follower'][first:]} == {'following', 'arrived'}
    assert sent > 40 and len(plans) == 1
    assert robot.world.base.pose.distance((7.1, 4.6)) < 0.05 and robot.world.collisions == 0
