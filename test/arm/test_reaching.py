from itertools import chain, islice

import numpy as np
import pytest

from hazmat_qplanner.arm.automata import Solver
from hazmat_qplanner.arm.estimate import TargetFilter
from hazmat_qplanner.arm.reaching import ReachConfig, Reacher
from hazmat_qplanner.arm.trials import Noise, reachable_targets, run_trial
from hazmat_qplanner.arm.urdf import load_chain

CHAIN, STOW = load_chain(), (0.0, -1.0, 0.7, 0.3)


def reach_many(noise, move_at=0):
    """For 300 targets: the error of each that is declared reached, and the observations used."""
    solver, random, errors, counts = Solver(CHAIN), np.random.default_rng(3), [], []
    for target in reachable_targets(solver, 300, random):
        before = islice(noise.around(target + np.array([0, 0.018, 0.024]), random), move_at)
        reacher = Reacher(solver, ReachConfig(), STOW)
        if run_trial(reacher, chain(before, noise.around(target, random))) is None:
            errors.append(np.linalg.norm(CHAIN.tip(reacher.solution.joints) - target))
        counts.append(reacher.observations)
    return np.array(errors), counts


@pytest.mark.parametrize(
    ('noise', 'move_at', 'share'),
    [
        (Noise(0.0), 0, 1.0),
        (Noise(0.02), 0, 0.985),
        (Noise(0.01, outliers=0.1), 0, 0.98),
        (Noise(0.002), 10, 0.98),
        (Noise(0.02), 110, 0.98),
        (Noise(0.005, correlation=0.8), 0, 0.985),
    ],
)
def test_the_tip_ends_within_5_mm_and_is_rarely_wrong_about_it(noise, move_at, share):
    errors, _ = reach_many(noise, move_at)
    assert (errors <= 0.005).sum() >= share * 300
    assert (errors > 0.005).sum() <= 3


def test_outliers_on_one_side_do_not_pull_the_estimate_there():
    random, estimator = np.random.default_rng(0), TargetFilter()
    points = random.normal(0, 0.02, (50_000, 3))
    points[::10, 0] += 5 * 0.02
    for point in points:
        estimator.add(point)
    assert np.linalg.norm(estimator.estimate().position) < 0.0005


def test_10_mm_of_noise_takes_at_most_70_observations():
    assert np.median(reach_many(Noise(0.01))[1]) <= 70


@pytest.mark.parametrize('count', [1, 2, 5, 20, 200])
def test_the_estimate_is_at_the_statistical_floor(count):
    random, squares = np.random.default_rng(0), []
    for _ in range(400):
        estimator = TargetFilter()
        for point in random.normal(0, 0.02, (count, 3)):
            estimator.add(point)
        squares.append((estimator.estimate().position ** 2).sum())
    assert np.sqrt(np.mean(squares)) <= 1.1 * 0.02 * np.sqrt(3 / count) + 0.0005


def test_the_radius_holds_when_the_noise_is_all_in_depth():
    random, inside = np.random.default_rng(0), 0
    for _ in range(500):
        estimator = TargetFilter()
        for point in random.normal(0, (0.02, 0.001, 0.001), (60, 3)):
            estimator.add(point)
        estimate = estimator.estimate()
        inside += np.linalg.norm(estimate.position) <= estimate.radius
    assert inside >= 490


@pytest.mark.parametrize(
    ('target', 'sigma', 'code'),
    [((0.6, 0.0, 0.2), 0.01, 'out_of_reach'), ((0.2, 0.0, 0.2), 0.3, 'too_noisy')],
)
def test_a_hopeless_target_is_given_up_early(target, sigma, code):
    reacher = Reacher(Solver(CHAIN), ReachConfig(), STOW)
    stream = Noise(sigma).around(np.array(target), np.random.default_rng(0))
    assert run_trial(reacher, stream).code == code
    assert reacher.observations <= 30


def test_a_target_just_out_of_reach_is_never_called_reached():
    reacher = Reacher(Solver(CHAIN), ReachConfig(), STOW)
    stream = Noise(0.005).around(np.array([0.301, 0.0, 0.1675]), np.random.default_rng(0))
    assert run_trial(reacher, stream).code == 'out_of_reach'
