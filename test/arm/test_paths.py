from pathlib import Path

import numpy as np
import pytest
from arm_rig import pose_at
from scipy.interpolate import CubicHermiteSpline

from hazmat_qplanner.arm.automata import Solver
from hazmat_qplanner.arm.chain import Chain, Joint
from hazmat_qplanner.arm.config import ArmConfig
from hazmat_qplanner.arm.failures import OutOfReachError
from hazmat_qplanner.arm.paths import Arm
from hazmat_qplanner.arm.trajectory import timed
from hazmat_qplanner.arm.trials import reachable_targets
from hazmat_qplanner.arm.urdf import load_chain
from hazmat_qplanner.errors import SettingError


def shipped_arm(**settings):
    return Arm(load_chain(), ArmConfig(**settings))


def six_joint_arm():
    chain = load_chain(Path(__file__).with_name('six_joints.urdf'), tip='tool')
    tool = {'tool_up': (-1, 0, 0), 'tool_forward': (0, 0, 1)}
    solver = Solver(chain, ArmConfig(**tool))
    stow = solver.solve((0.2, 0.0, 0.45), (0.05, 0, -2, 2, 0, 0)).joints
    return Arm(chain, ArmConfig(arm_joints=chain.names, stow_pose=stow, **tool))


def points(arm, paths):
    return np.vstack([timed(path, arm.chain, arm.config).positions for path in paths])


@pytest.mark.parametrize('placing', [False, True])
@pytest.mark.parametrize('make_arm', [shipped_arm, six_joint_arm])
def test_whole_motions_are_level_clear_and_within_limits_and_speeds(make_arm, placing):
    arm, planned = make_arm(), 0
    chain, config = arm.chain, arm.config
    for target in reachable_targets(arm.solver, 30, np.random.default_rng(0)):
        try:
            visit = arm.visit(arm.stow, arm.pose_at(target), placing)
        except OutOfReachError:
            continue
        planned += 1
        poses = points(arm, visit.out + visit.approach + visit.home)
        np.testing.assert_allclose(poses[[0, -1]], [arm.stow] * 2, atol=1e-9)
        assert chain.tip(visit.approach[-1][-1]) == pytest.approx(target, abs=0.003)
        assert (chain.lower - 1e-9 <= poses).all() and (poses <= chain.upper + 1e-9).all()
        speeds = np.abs(np.diff(poses, axis=0)) / 0.05
        assert (speeds <= np.minimum(chain.speeds, config.joint_speed)).all()
        assert config.clearance(chain, poses).min() > -0.001
        loaded = points(arm, visit.out + visit.approach if placing else visit.home)
        assert np.degrees(arm.solver.tilt(loaded).max()) < 5
    assert planned >= 15


def test_an_arm_with_a_spherical_wrist_neither_turns_it_over_nor_comes_in_sideways():
    shifts = [(0, 0, 0.16), (0, 0, 0.1), (0, 0, 0.25), (0.1, 0, 0), (0.12, 0, 0), (0.05, 0, 0)]
    joints = [
        Joint(f'j{index}', pose_at(shifts[index]), np.eye(3)[axis], False, -2.8, 2.8, 1.0)
        for index, axis in enumerate((2, 1, 1, 0, 1, 0))
    ]
    chain = Chain(joints, pose_at((0.08, 0, 0)))
    arm = Arm(chain, ArmConfig(arm_joints=chain.names, stow_pose=(0, -0.7, 1.2, 0, -0.5, 0)))
    for angle in np.linspace(-1.5, 1.5, 30):
        outward = np.array([np.cos(angle), np.sin(angle), 0])
        pose = arm.pose_at(0.4 * outward + (0, 0, 0.2))
        assert chain.tip_pose(pose)[:3, 0] @ outward > np.cos(np.radians(45))
        assert np.abs(pose[3:] - arm.stow[3:]).max() < np.pi / 2


def test_a_controllers_cubic_between_the_points_stays_within_the_limits():
    arm = shipped_arm()
    limit = arm.chain.upper[0]
    path = np.array([[limit - 0.3, 0, 0, 0], [limit, 0.1, 0, 0], [limit, 0.5, 0, 0]])
    trajectory = timed(path, arm.chain, arm.config)
    cubic = CubicHermiteSpline(trajectory.times, trajectory.positions, trajectory.velocities)
    assert cubic(np.linspace(0, trajectory.times[-1], 2000))[:, 0].max() <= limit + 1e-12


@pytest.mark.parametrize(
    'target', [(0.25, 0, 0.21), (0.2, 0.15, 0.16), (0.25, 0, 0.1), (0, 0.25, 0.2)]
)
def test_the_gripper_keeps_off_the_goods_until_its_straight_approach(target):
    arm = shipped_arm()
    visit = arm.visit(arm.stow, arm.pose_at(np.array(target)), placing=False)
    swing = arm.chain.tip(points(arm, visit.out))
    assert np.linalg.norm(swing[:, :2] - target[:2], axis=1).min() > 0.045
    assert np.ptp(arm.chain.tip(points(arm, visit.approach[:1]))[:, 2]) < 0.001


def test_clearance_is_the_gap_to_the_floor_or_the_nearest_box():
    chain, level = load_chain(), np.zeros(4)  # the tip is at (0.194, 0, 0.2955)
    bare = ArmConfig(body_boxes=())
    assert bare.clearance(chain, level) == pytest.approx(0.1675 + 0.01 - 0.02)
    shelf = ArmConfig(body_boxes=(0.15, -1, 0, 1, 1, 0.25))
    assert shelf.clearance(chain, level) == pytest.approx(0.0255)
    assert shelf.clearance(chain, level, loaded=True) == pytest.approx(-0.0045)


@pytest.mark.parametrize(
    ('settings', 'target', 'words'),
    [
        ({}, (0.16, 0, 0.05), "touch the floor or the robot's body"),
        ({'floor_height': 0.12}, (0.25, 0, 0.15), "touch the floor or the robot's body"),
        ({}, (0.2, 0, 0.355), 'no room to approach and lift'),
    ],
)
def test_a_pose_with_no_safe_way_there_is_out_of_reach(settings, target, words):
    arm = shipped_arm(**settings)
    with pytest.raises(OutOfReachError, match=words):
        arm.visit(arm.stow, arm.pose_at(np.array(target)), placing=False)


@pytest.mark.parametrize(
    ('settings', 'words'),
    [
        ({'stow_pose': (0, 0, 0, 0.5)}, 'tilts the load by 29 degrees'),
        ({'stow_pose': (3, 0, 0, 0)}, 'joint1 past its limit'),
        ({'stow_pose': (0, 0)}, '2 values for 4 arm_joints'),
        ({'body_boxes': (0, 0, 0, 1)}, 'six numbers a box'),
    ],
)
def test_settings_that_do_not_fit_the_arm_are_named(settings, words):
    with pytest.raises(SettingError, match=words):
        shipped_arm(**settings)
