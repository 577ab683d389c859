"""The robot for Gazebo: the shipped URDF, given mass, collision shapes and motors."""

import math
from copy import deepcopy
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

import numpy as np

from hazmat_qplanner.arm.urdf import SHIPPED_URDF
from hazmat_qplanner.files import shipped
from hazmat_qplanner.gazebo.elements import add, add_system, box_inertia, text
from hazmat_qplanner.gazebo.servos import CONTROLLERS, start_positions

_DENSITY = 300.0  # kg/m^3, which gives the base about a Waffle's 2 kg
_LIGHTEST = 0.03  # kg; the solver is unsteady with lighter links
_GEARS = 0.02  # kg m^2 that a geared servo adds to the link which it turns
_GAINS = {
    # Damped in the joint, since a d_gain would kick at each step of the target.
    'arm': {'p_gain': 100, 'i_gain': 300, 'i_min': -1, 'i_max': 1},
    'gripper': {'p_gain': 500, 'd_gain': 4},
}


def robot_urdf() -> Element:
    """The whole robot, with the plugins that drive it."""
    robot = ElementTree.parse(shipped(SHIPPED_URDF)).getroot()
    robot.extend(ElementTree.parse(shipped('gazebo/robot.xml')).getroot())
    for link in robot.findall('link[visual]'):
        _make_solid(link)
    plugins, start = add(robot, 'gazebo'), start_positions()
    _add_drive(robot, plugins)
    for controller, joints in CONTROLLERS.items():
        plugin = add_system(plugins, 'JointTrajectoryController', topic=f'/{controller}')
        for name, leader in joints.items():
            add(plugin, 'joint_name', name)
            for gain, value in _GAINS[controller].items():
                add(plugin, f'position_{gain}', value)
            _make_servo(robot, _find(robot, f"joint[@name='{name}']"), start[leader])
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


def _make_servo(robot: Element, joint: Element, start: float) -> None:
    """Give a joint its motor, and move its zero to ``start``. Its axis is x, y or z."""
    origin, limit = _find(joint, 'origin'), _find(joint, 'limit')
    lower, upper = (_numbers(limit, end)[0] - start for end in ('lower', 'upper'))
    limit.attrib.update(lower=text(lower), upper=text(upper), effort='10', velocity='4.8')
    move = start * np.array(_numbers(_find(joint, 'axis'), 'xyz'))
    if joint.get('type') == 'revolute':
        origin.set('rpy', text(move.tolist()))
        add(joint, 'dynamics', damping=1.5)
        link = _find(joint, 'child').get('link')
        inertia = _find(robot, f"link[@name='{link}']/inertial/inertia")
        inertia.attrib.update(dict.fromkeys(('ixx', 'iyy', 'izz'), text(_GEARS)))
    else:
        origin.set('xyz', text((move + _numbers(origin, 'xyz')).tolist()))
    for mimic in joint.findall('mimic'):  # Gazebo's default engine has none
        joint.remove(mimic)


def _find(parent: Element, path: str) -> Element:
    return parent.findall(path)[0]


def _numbers(element: Element, attribute: str) -> list[float]:
    return [float(word) for word in element.get(attribute, '').split()]
