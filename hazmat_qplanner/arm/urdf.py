"""Reading a serial chain out of a URDF robot description."""

import math
from typing import Any
from xml.etree import ElementTree

import numpy as np
from urdf_parser_py import urdf

from hazmat_qplanner.arm.chain import Chain, Joint
from hazmat_qplanner.errors import InputError
from hazmat_qplanner.files import PathLike, brief, number, numbers, read_bytes, shipped
from hazmat_qplanner.geometry import Floats, rigid_transform

MAX_URDF_BYTES = 8 << 20
MAX_JOINTS = 16
SHIPPED_URDF = 'robot/open_manipulator_waffle.urdf'
BASE, TIP = 'base_link', 'end_effector_link'
_MAX_VALUE = 20.0
_KINDS = ('revolute', 'continuous', 'prismatic', 'fixed')
_KINEMATIC_TAGS = ('parent', 'child', 'origin', 'axis', 'limit', 'mimic')

urdf.xmlr.core.on_error = lambda _: None  # it would print each attribute that it does not know


def load_chain(path: PathLike | None = None, base: str = BASE, tip: str = TIP) -> Chain:
    """The chain between two links of a URDF file; by default, of the shipped OpenMANIPULATOR-X."""
    path = path or shipped(SHIPPED_URDF)
    return parse_chain(read_bytes(path, MAX_URDF_BYTES), str(path), base, tip)


def parse_chain(description: bytes | str, source: str, base: str = BASE, tip: str = TIP) -> Chain:
    """The chain between two links of a description. ``source`` names it in errors."""
    try:
        return _chain(_robot(description), base, tip)
    except InputError as error:
        raise InputError(f'{source}: {error}') from None


def _robot(description: bytes | str) -> ElementTree.Element:
    if len(description) > MAX_URDF_BYTES:
        raise InputError(f'larger than the limit of {MAX_URDF_BYTES >> 20} MiB')
    try:
        robot = ElementTree.fromstring(description.lstrip())
    except (ElementTree.ParseError, LookupError, ValueError) as error:
        raise InputError(f'the URDF is not valid XML: {error}') from None
    if robot.tag != 'robot':
        raise InputError(f'not a URDF: the outer tag is {brief(robot.tag)}, not robot')
    if any('xacro' in element.tag for element in robot.iter()):
        raise InputError('this is xacro, not URDF: expand it with the xacro command first')
    return robot


def _chain(robot: ElementTree.Element, base: str, tip: str) -> Chain:
    links = [link.get('name', '') for link in robot.findall('link')]
    for name, role in ((base, 'base_frame'), (tip, 'tip_link')):
        if name not in links:
            raise InputError(f'{role} {name!r} is not a link; it has {", ".join(links[:30])}')
    up, down = _ancestry(robot, base), _ancestry(robot, tip)
    while up and down and up[-1] is down[-1]:
        up.pop(), down.pop()
    rising, falling = ([_parsed(element) for element in side] for side in (up, down))
    top_of_base = rising[-1].parent if rising else base
    top_of_tip = falling[-1].parent if falling else tip
    if top_of_base != top_of_tip or any(joint.type != 'fixed' for joint in rising):
        raise InputError(f'no chain of joints leads from {base!r} to {tip!r}')
    pose, joints = np.eye(4), []
    for joint in rising:
        pose = pose @ np.linalg.inv(_origin(joint))
    for joint in reversed(falling):
        pose = pose @ _origin(joint)
        if joint.type != 'fixed':
            joints.append(_moving(joint, pose))
            pose = np.eye(4)
    if not 0 < len(joints) <= MAX_JOINTS:
        count = f'{len(joints)} moving joints between {base!r} and {tip!r}'
        raise InputError(f'{count}; an arm has from 1 to {MAX_JOINTS}')
    names = [joint.name for joint in joints]
    if names.count(twice := max(names, key=names.count)) > 1:
        raise InputError(f'two joints are called {twice!r}')
    return Chain(joints, pose)


def _ancestry(robot: ElementTree.Element, link: str) -> list[ElementTree.Element]:
    """The joints from a link up to the root."""
    above: dict[str, ElementTree.Element] = {}
    for joint in robot.findall('joint'):
        if above.setdefault(child := _link_of(joint, 'child'), joint) is not joint:
            raise InputError(f'link {child!r} is the child of two joints')
    joints: list[ElementTree.Element] = []
    while link in above:
        if len(joints) == len(above):
            raise InputError(f'the joints form a loop through link {link!r}')
        joints.append(above[link])
        link = _link_of(above[link], 'parent')
    return joints


def _link_of(joint: ElementTree.Element, role: str) -> str:
    element = joint.find(f'{role}[@link]')
    if element is None:
        raise InputError(f'joint {joint.get("name")!r} has no {role} link')
    return element.attrib['link']


def _parsed(element: ElementTree.Element) -> Any:
    """One joint, without the tags of other tools, on which the parser may trip."""
    bare = ElementTree.Element('joint', element.attrib)
    bare.extend(child for child in element if child.tag in _KINEMATIC_TAGS)
    what = f'joint {element.get("name")!r}'
    for child in bare:
        for key in child.attrib.keys() & {'xyz', 'rpy'}:
            values = numbers(child.attrib[key].split(), f'{what}: {child.tag} {key}', [3])
            if max(map(abs, values)) > _MAX_VALUE:
                raise InputError(f'{what}: {child.tag} {key} is too large for metres and radians')
            child.set(key, ' '.join(map(repr, values)))
        for key in child.attrib.keys() & {'lower', 'upper', 'velocity'}:
            number(child.get(key), f'{what}: {child.tag} {key}')
    try:
        joint = urdf.Joint.from_xml_string(ElementTree.tostring(bare))
    except Exception as error:  # the parser raises plain Exception and AssertionError
        raise InputError(f'{what}: {str(error).splitlines()[-1]}') from None
    if joint.type not in _KINDS:
        raise InputError(f'{what} is {brief(joint.type)}; an arm may have {", ".join(_KINDS)}')
    return joint


def _origin(joint: Any) -> Floats:
    origin = joint.origin or urdf.Pose()
    pose = rigid_transform(origin.xyz or (0, 0, 0), (0, 0, 0, 1))
    for axis, angle in reversed(list(zip(np.eye(3), origin.rpy or (0, 0, 0), strict=True))):
        turn = (*axis * math.sin(angle / 2), math.cos(angle / 2))
        pose = pose @ rigid_transform((0, 0, 0), turn)
    return pose


def _moving(joint: Any, origin: Floats) -> Joint:
    what, limit = f'joint {joint.name!r}', joint.limit
    axis = np.array(joint.axis or (1.0, 0.0, 0.0))
    if not axis.any():
        raise InputError(f'{what} has a zero axis')
    if joint.mimic:
        raise InputError(f'{what} mimics another, so it cannot be part of the arm: check tip_link')
    lower, upper = -math.inf, math.inf
    if joint.type != 'continuous':
        if limit is None or not (limit.lower or 0) < (limit.upper or 0):
            raise InputError(f'{what} needs a limit with lower below upper')
        lower, upper = limit.lower or 0.0, limit.upper or 0.0
    speed = limit.velocity if limit and limit.velocity > 0 else math.inf  # exporters write 0
    sliding = joint.type == 'prismatic'
    return Joint(joint.name, origin, axis / np.linalg.norm(axis), sliding, lower, upper, speed)
