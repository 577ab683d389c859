"""Benchmarks beside their peers. `make bench` runs every `bench_*.py`."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parent.parent / 'test'))  # for its harnesses and exact solver
