"""Many errands in a row in the fast simulation: are all delivered, and does memory stay flat?

One robot carries one container from station to station in the demo plant, each time to another
chosen at random. Its map pose is off by up to 1 cm. Before each errand an unmapped box moves to a
new random spot in the open middle of the plant. Ground truth is the judge. Memory is the process's
resident set after a garbage collection, at the end of each fifth of the run.
"""

import argparse
import gc
import resource
import time
from pathlib import Path

import numpy as np

from benchmarks.common import print_table
from hazmat_qplanner.simulation.fast_errand import FastRobot
from hazmat_qplanner.simulation.plant import box

PARTS = 5


def resident_mb() -> float:
    gc.collect()
    return int(Path('/proc/self/statm').read_text().split()[1]) * resource.getpagesize() / 1e6


def run_errand(robot: FastRobot, source: str, random: np.random.Generator) -> tuple[str, dict]:
    target = random.choice([name for name in robot.world.stations if name != source])
    x, y = random.uniform((3.5, 1.3), (6.0, 2.3))
    robot.world.set_obstacles([box('box', 'crate', (x, y, x + 0.4, y + 0.4), 0.4)])
    figures = robot.run(f'{source} {target}').figures(target)
    if not figures['delivered']:
        print(f'not delivered from {source} to {target}: {figures["reason"]}')
    return target if figures['delivered'] else source, figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--errands', type=int, default=200)
    each = parser.parse_args().errands // PARTS
    robot = FastRobot({'stray_box': False, 'localisation_error': 0.01})
    random, source, rows = np.random.default_rng(0), 'store', []
    for part in range(PARTS):
        started, results = time.process_time(), []
        for _ in range(each):
            source, figures = run_errand(robot, source, random)
            results.append(figures)
        rows.append(
            [
                f'{part * each + 1} to {(part + 1) * each}',
                sum(figures['delivered'] for figures in results),
                robot.world.collisions,
                1e3 * max(figures['pick_error'] for figures in results),
                1e3 * max(figures['place_error'] for figures in results),
                sum(figures['duration'] for figures in results) / (time.process_time() - started),
                f'{resident_mb():.1f}',
            ]
        )
    header = ['errands', 'delivered', 'collisions so far', 'worst pick, mm', 'worst place, mm']
    print_table('Errands in a row', [*header, 'times real time', 'memory, MB'], rows)


if __name__ == '__main__':
    main()
