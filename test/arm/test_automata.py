from pathlib import Path

import numpy as np
import pytest

from hazmat_qplanner.arm.automata import PRECISION, SCHEMES, AutomataConfig, Solver
from hazmat_qplanner.arm.trials import reachable_targets
from hazmat_qplanner.arm.urdf import load_chain
from hazmat_qplanner.errors import InputError

CHAIN, STOW = load_chain(), (0.0, -1.0, 0.7, 0.3)
VARIANTS = [AutomataConfig(scheme=scheme, actions=n) for scheme in SCHEMES for n in (2, 3)]


def assert_solves(solver, start):
    chain = solver.chain
    for target in reachable_targets(solver, 40, np.random.default_rng(0)):
        joints = solver.solve(target, start).joints
        assert np.linalg.norm(chain.tip(joints) - target) <= PRECISION
        assert solver.tilt(joints) < 0.001
        assert (chain.lower <= joints).all() and (joints <= chain.upper).all()


@pytest.mark.parametrize('variant', VARIANTS)
def test_each_variant_reaches_level_and_within_the_limits(variant):
    assert_solves(Solver(CHAIN, variant), STOW)


def test_a_six_joint_arm_with_a_turned_tool_is_solved():
    chain = load_chain(Path(__file__).with_name('six_joints.urdf'), tip='tool')
    assert_solves(Solver(chain, AutomataConfig(tool_up=(-1, 0, 0))), np.zeros(6))


def test_without_keep_level_the_gripper_may_tilt_to_reach_further():
    target = CHAIN.tip((0.0, 0.0, -0.9, -0.6))
    assert Solver(CHAIN).solve(target, STOW).residual > 0.02
    assert Solver(CHAIN, AutomataConfig(keep_level=False)).solve(target, STOW).residual <= PRECISION


@pytest.mark.parametrize(
    ('scheme', 'rewarded', 'penalised'),
    [
        ('linear', [1 / 6, 1 / 6, 2 / 3], [0.3, 0.35, 0.35]),
        ('discretised', [17 / 60, 17 / 60, 26 / 60], [17 / 60, 43 / 120, 43 / 120]),
        ('nonlinear', [5 / 18, 5 / 18, 8 / 18], [29 / 90, 61 / 180, 61 / 180]),
    ],
)
def test_one_response_updates_every_automaton_by_the_scheme(scheme, rewarded, penalised):
    team = Solver(CHAIN, AutomataConfig(scheme=scheme)).team
    for distances, expected in (((9.0, 1.0), rewarded), ((1.0, 9.0), penalised)):
        team.history = []
        team.wander(np.array(STOW), np.outer(distances, (1.0, 0.0, 0.0)), 0.01)
        np.testing.assert_allclose(np.sort(team.history[-1][1]), [expected] * 4)


@pytest.mark.parametrize('variant', VARIANTS)
def test_the_chances_stay_probabilities(variant):
    solver = Solver(CHAIN, variant)
    solver.team.history = []
    solver.refine((0.5, 0.3, 0.1), STOW)
    chances = np.array([step[1] for step in solver.team.history])
    assert chances.min() > -1e-12
    np.testing.assert_allclose(chances.sum(axis=2), 1)


def test_the_seed_fixes_the_result():
    a, b, c = (Solver(CHAIN, AutomataConfig(seed=n)).solve((0.2, 0, 0.2), STOW) for n in (1, 1, 2))
    assert a.joints.tolist() == b.joints.tolist() != c.joints.tolist()


@pytest.mark.parametrize('target', [(np.nan, 0, 0), (np.inf, 0, 0), (0.2, 0.1)])
def test_a_malformed_target_is_refused(target):
    with pytest.raises(InputError, match='three finite numbers'):
        Solver(CHAIN).solve(target, STOW)


def test_a_start_of_the_wrong_length_is_refused():
    with pytest.raises(ValueError, match='3 positions for 4 joints'):
        Solver(CHAIN).team.descend(np.zeros(3), (0.2, 0, 0.2), PRECISION)


def test_a_target_far_enough_to_overflow_ends_the_search():
    assert np.isfinite(Solver(CHAIN).solve((1e300, 0, 0), STOW).joints).all()
