"""The arm on its kinematic model: accuracy under noise, its peers, and the tilt of the load.

Each row has 1,000 random targets that the level gripper can reach, starts from the stow pose, and
is judged against the true target. Noise is Gaussian, per axis. An outlier is thrown up to 0.3 m
further off on each axis. A moved target jumps 30 mm in a random direction after half of the
observations that a still one needs. Times are CPU time, but wall time for the command line.

The published method takes 3,000 fixed steps, one per observation, and ignores tilt; its row is the
variant that does best that way. ikpy solves for a level gripper at one observation. Damped least
squares, in numpy, replaces only the automata's descent: it shares our estimate, restarts and
stopping rule.
"""

import itertools
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import ikpy.chain
import numpy as np

from benchmarks.common import print_table
from hazmat_qplanner.arm.automata import PRECISION, SCHEMES, TILT_WEIGHT, Solution, Solver
from hazmat_qplanner.arm.config import ArmConfig
from hazmat_qplanner.arm.estimate import TargetFilter
from hazmat_qplanner.arm.failures import OutOfReachError
from hazmat_qplanner.arm.paths import Arm
from hazmat_qplanner.arm.reaching import Reacher
from hazmat_qplanner.arm.trajectory import timed
from hazmat_qplanner.arm.trials import Noise, reachable_targets, run_trial
from hazmat_qplanner.arm.urdf import SHIPPED_URDF, load_chain
from hazmat_qplanner.experiments.automata import Run, as_published, score, with_estimator
from hazmat_qplanner.files import shipped

COUNT = 1000
CONFIG, CHAIN = ArmConfig(), load_chain()
SOLVER, STOW = Solver(CHAIN), np.array(CONFIG.stow_pose)
RANDOM = np.random.default_rng(2)
TARGETS = reachable_targets(SOLVER, COUNT, RANDOM)


class DampedLeastSquares(Solver):
    def refine(self, target, start):
        joints, axes = np.array(start), np.array([joint.axis for joint in CHAIN.joints])
        for steps in range(1, 41):  # noqa: B007
            frames = CHAIN.frames(joints)
            tip, up = frames[-1, :3, 3], TILT_WEIGHT * frames[-1, :3, 2]
            error = np.concatenate([target - tip, (0, 0, TILT_WEIGHT) - up])
            if (residual := np.linalg.norm(error)) <= PRECISION:
                break
            turns = np.einsum('jab,jb->ja', frames[:-1, :3, :3], axes)
            jacobian = np.hstack([np.cross(turns, tip - frames[:-1, :3, 3]), np.cross(turns, up)])
            damped = jacobian @ jacobian.T + (0.1 * residual**2 + 1e-8) * np.eye(len(joints))
            step = np.linalg.solve(damped, jacobian @ error)
            joints = np.clip(joints + step, CHAIN.lower, CHAIN.upper)
        return Solution(joints, residual, steps)


def ikpy_solver():
    with warnings.catch_warnings():
        warnings.simplefilter('ignore')
        chain = ikpy.chain.Chain.from_urdf_file(
            shipped(SHIPPED_URDF),
            base_elements=['base_link', 'arm_mount'],
            active_links_mask=[False, False, True, True, True, True, False],
        )
    start = [0, 0, *STOW, 0]
    return lambda point: chain.inverse_kinematics(point, (0, 0, 1), 'Z', initial_position=start)[
        2:6
    ]


def median_ms(solve):
    """The median CPU time of ``solve`` over the targets."""
    times = []
    for target in TARGETS:
        began = time.process_time()
        solve(target)
        times.append(time.process_time() - began)
    return 1e3 * float(np.median(times))


def reach_all(noise, move_at=0):
    """Percent within 5 and 10 mm, percent falsely reached, and the median of observations."""
    results = []
    for target in TARGETS:
        shift = RANDOM.normal(size=3)
        before = noise.around(target + 0.03 * shift / np.linalg.norm(shift), RANDOM)
        stream = itertools.chain(itertools.islice(before, move_at), noise.around(target, RANDOM))
        reacher = Reacher(SOLVER, CONFIG, STOW)
        reached = run_trial(reacher, stream) is None
        error = np.linalg.norm(CHAIN.tip(reacher.solution.joints) - target)
        outcomes = (error <= 0.005, error <= 0.01, error > 0.005, error > 0.01)
        results.append([*(100 * (reached and one) for one in outcomes), reacher.observations])
    return [*np.mean(results, axis=0)[:4].tolist(), int(np.median(results, axis=0)[4])]


def accuracy():
    rows = []
    for mm in (0, 2, 5, 10, 20):
        sigma = mm / 1e3
        rows.append(['independent', mm, *reach_all(Noise(sigma))])
        if mm:
            midway = rows[-1][-1] // 2
            rows.append(['10% outliers', mm, *reach_all(Noise(sigma, outliers=0.1))])
            rows.append(['moved midway', mm, *reach_all(Noise(sigma), midway)])
            rows.append(['correlation 0.8', mm, *reach_all(Noise(sigma, correlation=0.8))])
    header = ['noise', 'sigma, mm', 'within 5 mm, %', 'within 10 mm, %']
    header += ['"reached" past 5 mm, %', 'past 10 mm, %', 'observations']
    print_table('Arm: reaching a noisy target', header, sorted(rows, key=lambda row: row[0]))


def statistical_floor():
    rows = []
    for mm, count in itertools.product((5, 20), (10, 50, 200)):
        joints = []
        for target in TARGETS:
            estimator = TargetFilter()
            for point in RANDOM.normal(target, mm / 1e3, (count, 3)):
                estimator.add(point)
            joints.append(SOLVER.solve(estimator.estimate().position, STOW).joints)
        rms = 1e3 * np.sqrt(((CHAIN.tip(joints) - TARGETS) ** 2).sum(axis=1).mean())
        floor = mm * (3 / count) ** 0.5
        rows.append([mm, count, rms, floor, 1.1 * floor + 0.5])
    header = ['sigma, mm', 'n', 'RMS error, mm', 'floor, mm', 'target, mm']
    print_table('Arm: error after n observations', header, rows)


def peers():
    dls, ik = DampedLeastSquares(CHAIN), ikpy_solver()
    methods = {
        'automata on our estimate': with_estimator(SOLVER, CONFIG),
        'damped least squares on our estimate': with_estimator(dls, CONFIG),
        'ikpy on one observation': lambda at, sigma: Run(ik(RANDOM.normal(at, sigma)), 0, 1),
        'automata as published': as_published(CHAIN, ArmConfig(scheme='nonlinear', actions=2)),
    }
    rows = []
    for (name, method), mm in itertools.product(methods.items(), (0, 10, 20)):
        scores = score(CHAIN, [method(target, mm / 1e3) for target in TARGETS], TARGETS)
        success, error, _, observations = scores.values()
        rows.append([name, mm, 100 * success, 1e3 * error, int(observations)])
    header = ['method', 'sigma, mm', 'within 5 mm, %', 'median error, mm', 'observations']
    print_table('Arm: beside its peers', header, rows)

    solvers = {
        f'{scheme}, {actions} actions': Solver(CHAIN, ArmConfig(scheme=scheme, actions=actions))
        for scheme, actions in itertools.product(SCHEMES, (2, 3))
    }
    rows = []
    for name, solver in (solvers | {'damped least squares, in numpy': dls}).items():
        steps = int(np.mean([solver.solve(target, STOW).steps for target in TARGETS]))
        rows.append([name, steps, median_ms(lambda at, solver=solver: solver.solve(at, STOW))])
    rows.append(['ikpy', '', median_ms(ik)])
    print_table('Arm: one solve on the model', ['solver', 'mean steps', 'median ms'], rows)


def whole_motion():
    arm, tilts, gaps, times = Arm(CHAIN, CONFIG), [], [], []
    candidates = iter(reachable_targets(SOLVER, 3 * COUNT, RANDOM))
    while len(tilts) < COUNT:
        began = time.process_time()
        try:
            pose = arm.pose_at(next(candidates))
            visits = [arm.visit(STOW, pose, placing) for placing in (False, True)]
        except OutOfReachError:
            continue
        times.append((time.process_time() - began) / 2)
        paths = [path for visit in visits for path in visit.out + visit.approach + visit.home]
        poses = np.vstack([timed(path, CHAIN, CONFIG).positions for path in paths])
        tilts.append(np.degrees(SOLVER.tilt(poses).max()))
        gaps.append(1e3 * CONFIG.clearance(CHAIN, poses).min())
    header = ['worst tilt, degrees', 'least clearance, mm', 'median planning, ms']
    row = [max(tilts), min(gaps), 1e3 * np.median(times)]
    print_table(f'Arm: every trajectory point of {COUNT} picks and places', header, [row])


def command_line():
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, 'targets.csv')
        command = [sys.executable, '-m', 'hazmat_qplanner', 'reach', '--noise', '0.01', '--targets']
        for count in (1, COUNT):
            np.savetxt(path, TARGETS[:count], delimiter=',', header='x,y,z', comments='')
            began = time.perf_counter()
            result = subprocess.run([*command, path], capture_output=True, text=True)
            rows.append([result.stdout.splitlines()[-1], time.perf_counter() - began])
    print_table('Arm: `hazmat-qplanner reach --noise 0.01`', ['targets', 'seconds'], rows)


if __name__ == '__main__':
    for table in (accuracy, statistical_floor, peers, whole_motion, command_line):
        table()
