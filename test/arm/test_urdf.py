from pathlib import Path

import numpy as np
import pytest

from hazmat_qplanner.arm.urdf import SHIPPED_URDF, load_chain, parse_chain
from hazmat_qplanner.errors import InputError
from hazmat_qplanner.files import shipped

SIX = Path(__file__).with_name('six_joints.urdf')
URDF = shipped(SHIPPED_URDF).read_text()
POSE = (0.3, -0.4, 0.5, 0.6)


@pytest.mark.parametrize(
    ('path', 'tip'), [(shipped(SHIPPED_URDF), 'end_effector_link'), (SIX, 'tool')]
)
def test_forward_kinematics_agrees_with_pinocchio(path, tip):
    pinocchio = pytest.importorskip('pinocchio')
    model = pinocchio.buildModelFromUrdf(str(path))
    chain, data, random = load_chain(path, tip=tip), model.createData(), np.random.default_rng(0)
    columns = [model.joints[model.getJointId(name)].idx_v for name in chain.names]
    for _ in range(100):
        moves = np.zeros(model.nv)
        moves[columns] = chain.random_positions(random)
        joints = pinocchio.integrate(model, pinocchio.neutral(model), moves)
        pinocchio.framesForwardKinematics(model, data, joints)
        base, hand = (data.oMf[model.getFrameId(name)] for name in ('base_link', tip))
        expected = (base.inverse() * hand).homogeneous
        np.testing.assert_allclose(chain.tip_pose(moves[columns]), expected, atol=1e-9)


def test_the_shipped_arm_has_the_published_dimensions_and_limits():
    chain = load_chain()
    assert chain.tip(np.zeros(4)) == pytest.approx([0.194, 0, 0.2955])
    assert chain.lower / np.pi == pytest.approx([-0.9, -0.57, -0.3, -0.57], abs=1e-6)
    assert chain.upper / np.pi == pytest.approx([0.9, 0.5, 0.44, 0.65], abs=1e-6)


def test_the_base_may_be_any_link_that_is_fixed_to_the_mount():
    seen_from_lidar = load_chain(base='base_scan').tip(POSE)
    assert seen_from_lidar + np.array([-0.024, 0, 0.122]) == pytest.approx(load_chain().tip(POSE))


OTHER_TOOLS = """
<ros2_control name="arm"><joint name="joint1"><state_interface/></joint></ros2_control>
<transmission name="t"><joint name="joint2"/></transmission><gazebo reference="link1"/></robot>"""


@pytest.mark.parametrize(
    'saved',
    [
        URDF.encode('utf-8-sig'),
        URDF.encode('utf-16'),
        URDF.replace('\n', '\r\n').encode(),
        ('\n\n' + URDF).encode(),
        URDF.replace('"1.0"?>', '"1.0" encoding="ISO-8859-1"?><!-- é -->').encode('latin-1'),
        URDF.replace('"1.0"?>', '"1.0" encoding="utf-8"?>'),
        URDF.replace('"0.124 0 0"', '"  1.24e-1\n\t0.0   +0 "'),
        URDF.replace('</robot>', OTHER_TOOLS),
        URDF.replace('<robot ', '<robot xmlns:xacro="http://www.ros.org/wiki/xacro" '),
        URDF.replace('<axis xyz="0 1 0"/>', '<axis xyz="0 2 0"/><dynamics spring="1"/>'),
        URDF.replace('<box size="0.07 0.036 0.03"/>', '<capsule radius="1"/>'),
    ],
    ids=range(11),
)
def test_a_description_as_editors_and_exporters_save_it_gives_the_same_arm(saved, capfd):
    assert parse_chain(saved, 'arm').tip(POSE) == pytest.approx(load_chain().tip(POSE))
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ('old', 'new', 'words'),
    [
        (URDF, '', 'not valid XML'),
        ('</robot>', '', 'not valid XML'),
        (URDF, '<sdf/>', "outer tag is 'sdf'"),
        ('</robot>', '<x:include xmlns:x="http://ros.org/wiki/xacro"/></robot>', 'xacro command'),
        ('"0.124 0 0"', '"0.124 0"', "'joint4': origin xyz must be a list of 3"),
        ('"0.124 0 0"', '"0,124 0 0"', 'decimals with a point'),
        ('"0.124 0 0"', '"nan 0 0"', 'finite'),
        ('"0.124 0 0"', '"1e300 0 0"', 'metres'),
        ('"joint2" type="revolute"', '"joint2" type="floating"', "'joint2' is 'floating'"),
        ('"joint2" type="revolute"', '"joint2"', "joint 'joint2'.*type"),
        ('"joint2" type', '"joint1" type', "two joints are called 'joint1'"),
        ('xyz="0 0 1"', 'xyz="0 0 0"', 'zero axis'),
        ('lower="-2.827433"', 'lower="3"', 'lower below upper'),
        ('velocity="4.8"', '', "joint 'joint.'.*velocity"),
        ('<parent link="link3"/>', '', "'joint3' has no parent"),
        ('<parent link="link3"/>', '<parent link="elsewhere"/>', 'no chain of joints'),
        ('<parent link="link3"/>', '<parent link="link5"/>', 'loop'),
        ('<child link="base_scan"/>', '<child link="link3"/>', 'child of two joints'),
        ('type="revolute"', 'type="fixed"', '0 moving joints'),
        ('name="end_effector_link"', 'name="tcp"', 'is not a link; it has .* tcp'),
    ],
    ids=range(20),
)
def test_a_malformed_description_names_the_cause(old, new, words):
    with pytest.raises(InputError, match=f'^arm.urdf: .*{words}'):
        parse_chain(URDF.replace(old, new), 'arm.urdf')
