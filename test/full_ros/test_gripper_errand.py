"""A whole errand with the gripper behind the GripperCommand action, as on a TurtleBot3."""

from control_msgs.action import GripperCommand
from launch_harness import Errand
from rclpy.action import ActionServer
from rclpy.duration import Duration
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint


def test_the_goods_are_picked_and_placed_through_the_gripper_action(ros, launch):
    launch('sim', gripper_interface='action')
    fingers = ros.probe.create_publisher(JointTrajectory, 'gripper_controller/joint_trajectory', 1)
    truth, positions = ros.statuses('simulator_node'), []

    def move_fingers(goal):
        positions.append(goal.request.command.position)
        point = JointTrajectoryPoint(positions=positions[-1:])
        point.time_from_start = Duration(seconds=0.5).to_msg()
        fingers.publish(JointTrajectory(joint_names=['gripper_left_joint'], points=[point]))
        goal.succeed()
        return GripperCommand.Result()

    ActionServer(ros.probe, GripperCommand, 'gripper_controller/gripper_cmd', move_fingers)
    Errand(ros, 'store waste').reach('delivered')
    assert positions[-2:] == [-0.010, 0.019]
    assert 'waste' in truth[-1].values['goods']
