"""What the benchmarks share: the reference maps and queries, and printing."""

import csv
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path


def reference_dir() -> Path:
    """The folder of third-party maps. A benchmark that needs it skips without it."""
    if not os.environ.get('HAZMAT_REFERENCE_DIR'):
        print('skipped: set HAZMAT_REFERENCE_DIR to the folder of reference maps')
        sys.exit(0)
    return Path(os.environ['HAZMAT_REFERENCE_DIR'])


def map_file(name: str) -> Path:
    """The description of a reference map, not of one of its masks."""
    return min((reference_dir() / 'maps' / name).glob('*.yaml'), key=lambda path: len(path.name))


def reference_queries() -> dict[str, list[dict[str, float]]]:
    """The rows of nav2_routes.csv by map. Where a planner failed, its columns are absent."""
    queries = defaultdict(list)
    with (reference_dir() / 'reference/nav2_routes.csv').open() as file:
        for row in csv.DictReader(file):
            queries[row.pop('map')].append({key: float(v) for key, v in row.items() if v})
    return dict(queries)


def wall_time(function: Callable[..., object], *arguments: object) -> float:
    """The seconds that one call takes."""
    begun = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - begun


def print_table(title: str, header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a Markdown table, with three significant digits."""
    print(f'\n### {title}\n')
    for row in [header, ['---'] * len(header), *rows]:
        cells = [f'{float(f"{cell:.3g}"):g}' if isinstance(cell, float) else cell for cell in row]
        print('| ' + ' | '.join(map(str, cells)) + ' |', flush=True)
