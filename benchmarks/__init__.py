"""Benchmarks beside their peers. `make bench` runs every `bench_*.py`."""
