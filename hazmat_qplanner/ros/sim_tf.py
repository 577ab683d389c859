"""The whole TF tree of a simulated robot: map, odom, and every link of the shipped URDF."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from builtin_interfaces.msg import Time
from geometry_msgs.msg import TransformStamped
from rclpy.node import Node
from std_msgs.msg import Header
from urdf_parser_py.urdf import URDF

from hazmat_qplanner.arm.urdf import SHIPPED_URDF
from hazmat_qplanner.files import shipped
from hazmat_qplanner.geometry import Pose, yaw_quaternion

try:
    import tf2_ros
except ImportError:
    tf2_ros = None

AVAILABLE = tf2_ros is not None


class TreePublisher:
    """Publishes nothing where tf2_ros is not installed."""

    def __init__(self, node: Node, map_frame: str = 'map') -> None:
        self._broadcaster = None
        if tf2_ros is None:
            return
        # The shipped URDF's joints are offset but never rotated.
        robot = URDF.from_xml_string(shipped(SHIPPED_URDF).read_bytes())
        self._moving = [joint for joint in robot.joints if joint.type != 'fixed']
        self._map, self._odom = _link(map_frame, 'odom'), _link('odom', robot.get_root())
        self._links = [_link(j.parent, j.child, j.origin.xyz) for j in self._moving]
        self._positions: dict[str, float] = {}
        self._broadcaster = tf2_ros.TransformBroadcaster(node)
        self._static = tf2_ros.StaticTransformBroadcaster(node)
        fixed = [joint for joint in robot.joints if joint.type == 'fixed']
        self._static.sendTransform([_link(j.parent, j.child, j.origin.xyz) for j in fixed])

    def publish_base(self, stamp: Time, located: Pose, odometry: Pose) -> None:
        """Publish map to odom to the base, whose poses in those two frames are given."""
        if self._broadcaster is None:
            return
        correction = located.compose(odometry.inverse())
        for link, pose in ((self._map, correction), (self._odom, odometry)):
            _place(link, (pose.x, pose.y, 0.0), yaw_quaternion(pose.yaw))
            link.header.stamp = stamp
        self._broadcaster.sendTransform([self._map, self._odom])

    def publish_joints(self, stamp: Time, positions: Mapping[str, float]) -> None:
        """Publish the links beyond the moving joints. A joint that is not listed is at zero."""
        if self._broadcaster is None:
            return
        for joint, link in zip(self._moving, self._links, strict=True):
            position = positions.get(joint.mimic.joint if joint.mimic else joint.name, 0.0)
            link.header.stamp = stamp
            if self._positions.get(joint.name) == position:
                continue
            self._positions[joint.name], axis = position, np.array(joint.axis)
            if joint.type == 'prismatic':
                _place(link, joint.origin.xyz + axis * position)
            else:
                _place(link, joint.origin.xyz, (*axis * np.sin(position / 2), np.cos(position / 2)))
        self._broadcaster.sendTransform(self._links)


def _link(parent: str, child: str, offset: Any = (0, 0, 0)) -> TransformStamped:
    link = TransformStamped(header=Header(frame_id=parent), child_frame_id=child)
    _place(link, offset)
    return link


def _place(link: TransformStamped, offset: Any, quaternion: Any = (0, 0, 0, 1)) -> None:
    t, q = link.transform.translation, link.transform.rotation
    t.x, t.y, t.z = map(float, offset)
    q.x, q.y, q.z, q.w = map(float, quaternion)
