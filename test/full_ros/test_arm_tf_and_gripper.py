"""`arm_node` against real TF and a real GripperCommand server."""

import math
from collections import deque

import numpy as np
import pytest
from arm_rig import GOODS, PLACE
from arm_ros_rig import RosRig
from control_msgs.action import GripperCommand
from geometry_msgs.msg import TransformStamped
from rclpy.action import ActionServer
from std_msgs.msg import Bool
from tf2_ros import TransformBroadcaster

from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import pose_to_msg
from hazmat_qplanner.simulation.arm import FINGER


class PanningCamera(RosRig):
    """The camera swings quickly, and each transform comes five frames after its detection."""

    def __init__(self, ros, **parameters):
        self.broadcaster, self.late = TransformBroadcaster(ros.probe), deque()
        self.frame_id = f'camera{ros.namespace.replace("/", "_")}'
        self.broadcasting = True
        super().__init__(ros, **parameters)

    def detect(self, point):
        camera = Pose(0.05, 0.0, 0.5 * math.sin(6 * self.now))
        message = self.pose((*camera.inverse().apply(point[:2]), point[2]), self.frame_id)
        self.detector.publish(message)
        transform = TransformStamped(child_frame_id=self.frame_id)
        transform.header.stamp, transform.header.frame_id = message.header.stamp, 'base_link'
        transform.transform.translation.x = camera.x
        transform.transform.rotation = pose_to_msg(camera).orientation
        self.late.append(transform)
        if len(self.late) > 5 and self.broadcasting:
            self.broadcaster.sendTransform(self.late.popleft())


def test_goods_are_transformed_at_their_own_stamp_though_tf_is_late(ros):
    rig = PanningCamera(ros)
    assert rig.request('pick').state == 'picked'
    assert rig.grasp_error < 0.005


def test_a_missing_transform_is_a_named_wait_and_then_a_named_failure(ros):
    rig = PanningCamera(ros, target_timeout=2.0)
    rig.broadcasting = False
    status = rig.request('pick')
    assert status.values['code'] == 'no_transform' and rig.frame_id in status.reason
    assert any(one.state == 'waiting' and rig.frame_id in one.reason for one in rig.statuses)
    assert not rig.trajectories


@pytest.fixture
def served(ros):
    """Start a rig whose gripper obeys the action. Returns it and the commands that it gets."""
    servers = []

    def start(**parameters):
        rig, commands = RosRig(ros, **parameters), []

        def execute(goal):
            commands.append(command := goal.request.command)
            rig.arm.setpoints.follow(rig.now, [FINGER], [0.1], [[command.position]])
            goal.abort() if command.position < 0 else goal.succeed()  # as on a stall
            return GripperCommand.Result(stalled=command.position < 0)

        name = 'gripper_controller/gripper_cmd'
        servers.append(ActionServer(ros.probe, GripperCommand, name, execute))
        ros.spin(0.5)
        return rig, commands

    yield start
    for server in servers:
        server.destroy()


@pytest.mark.parametrize('interface', ['auto', 'action'])
def test_the_gripper_action_picks_and_places(served, interface):
    rig, commands = served(gripper_interface=interface, gripper_effort=3.0)
    assert rig.request('pick').state == 'picked'
    rig.send_place(PLACE)
    assert rig.request('place').state == 'placed'
    assert [(c.position, c.max_effort) for c in commands] == [(0.019, 3), (-0.01, 3), (0.019, 3)]
    assert all(FINGER not in message.joint_names for message in rig.trajectories)
    assert rig.goods == pytest.approx(PLACE, abs=0.005)


def test_an_emergency_stop_sends_the_gripper_action_nothing(ros, served):
    rig, commands = served(tip_speed=0.3)
    stop = ros.publisher(Bool, 'emergency_stop')
    rig.request('pick', until='picking')
    ros.until(lambda: rig.held and np.linalg.norm(rig.goods - GOODS) > 0.01, 'the lift')
    stop.publish(Bool(data=True))
    assert rig.outcome().values['code'] == 'emergency_stop'
    ros.spin(0.5)
    assert rig.held and len(commands) == 2


def test_the_action_without_a_server_is_refused(ros):
    RosRig(ros, gripper_interface='action')
    assert 'nothing serves gripper_controller/gripper_cmd' in ros.call('pick').message
