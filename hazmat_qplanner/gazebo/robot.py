"""The robot for Gazebo: the shipped URDF, given mass, collision shapes and motors."""

import math
from copy import deepcopy
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from hazmat_qplanner.arm.urdf import SHIPPED_URDF
from hazmat_qplanner.files import shipped
from hazmat_qplanner.gazebo.elements import add, add_system, box_inertia, text
from hazmat_qplanner.simulation.arm import SimulatedArm

_DENSITY = 300.0  # kg/m^3, which gives the base about a Waffle's 2 kg
_LIGHTEST = 0.03  # kg; the solver is unsteady with lighter links
_GEARS = 0.02  # kg m^2 that a geared servo adds to the link which it turns
# A finger that is 9 mm short of its target squeezes with 4.5 N: friction alone holds the container.
_GAINS = {
    'revolute': {'p_gain': 100, 'i_gain': 300, 'd_gain': 0, 'i_max': 1, 'i_min': -1},
    'prismatic': {'p_gain': 500, 'i_gain': 0, 'd_gain': 4},
}


def start_positions() -> dict[str, float]:
    """The stowed arm and open gripper. Gazebo starts a joint at zero, so it counts from here."""
    return SimulatedArm().positions


def robot_urdf() -> Element:
    """The whole robot. Each servo takes its target position on ``/servo/<joint>``."""
    robot = ElementTree.parse(shipped(SHIPPED_URDF)).getroot()
    robot.extend(ElementTree.parse(shipped('gazebo/robot.xml')).getroot())
    for link in robot.findall('link[visual]'):
        _make_solid(link)
    plugins = add(robot, 'gazebo')
    _add_drive(robot, plugins)
    start = start_positions()
    for joint in robot.findall('joint[limit]'):
        _add_servo(robot, joint, plugins, start)
    return robot


def _make_solid(link: Element) -> None:
    """Collide as the link looks, and weigh what the box around its first shape would."""
    for visual in link.findall('visual'):
        add(link, 'collision').extend(deepcopy(part) for part in visual if part.tag != 'material')
    shape = _find(link, 'visual/geometry/*')
    size = _numbers(shape, 'size') or 3 * [2 * _numbers(shape, 'radius')[0]]
    mass = max(_LIGHTEST, _DENSITY * math.prod(size))
    inertial = add(link, 'inertial')
    inertial.extend(deepcopy(_find(link, 'visual').findall('origin')))
    add(inertial, 'mass', value=mass)
    add(inertial, 'inertia', **box_inertia(mass, size))


def _add_drive(robot: Element, plugins: Element) -> None:
    # A cylinder's two rims scrub in a turn, so the wheels collide as spheres.
    for side in ('left', 'right'):
        wheel = _find(robot, f"link[@name='wheel_{side}_link']/collision/geometry/cylinder")
        wheel.tag = 'sphere'
        del wheel.attrib['length']
    half_track = _numbers(_find(robot, "joint[@name='wheel_left_joint']/origin"), 'xyz')[1]
    add_system(
        plugins,
        'DiffDrive',
        left_joint='wheel_left_joint',
        right_joint='wheel_right_joint',
        wheel_separation=2 * half_track,
        wheel_radius=wheel.get('radius'),
        max_linear_acceleration=2.5,
        min_linear_acceleration=-2.5,
        topic='/cmd_vel',
    )


def _add_servo(robot: Element, joint: Element, plugins: Element, start: dict[str, float]) -> None:
    name = leader = joint.attrib['name']
    for mimic in joint.findall('mimic'):  # Gazebo's default engine has none: share the target
        leader = mimic.attrib['joint']
        joint.remove(mimic)
    _find(joint, 'limit').attrib.update(effort='10', velocity='4.8')
    if joint.get('type') == 'revolute':
        add(joint, 'dynamics', damping=1.5)  # a d_gain would kick at each step of the target
        link = _find(joint, 'child').get('link')
        inertia = _find(robot, f"link[@name='{link}']/inertial/inertia")
        inertia.attrib.update(dict.fromkeys(('ixx', 'iyy', 'izz'), str(_GEARS)))
    _move_zero(joint, start[leader])
    add_system(
        plugins,
        'JointPositionController',
        joint_name=name,
        topic=f'/servo/{leader}',
        **_GAINS[joint.attrib['type']],
    )


def _move_zero(joint: Element, position: float) -> None:
    """Make ``position`` the joint's zero. The shipped URDF's joints lie along x, y or z."""
    origin, limit = _find(joint, 'origin'), _find(joint, 'limit')
    move = position * np.array(_numbers(_find(joint, 'axis'), 'xyz'))
    if joint.get('type') == 'revolute':
        origin.set('rpy', text(list(move)))
    else:
        origin.set('xyz', text(list(move + _numbers(origin, 'xyz'))))
    for end in ('lower', 'upper'):
        limit.set(end, text(float(limit.get(end)) - position))


def _find(parent: Element, path: str) -> Any:
    return parent.findall(path)[0]


def _numbers(element: Element, attribute: str) -> list[float]:
    return [float(word) for word in element.get(attribute, '').split()]
