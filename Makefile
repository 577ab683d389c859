PYTHON ?= python3
BIN := .venv/bin
KERNELS := $(wildcard hazmat_qplanner/*/*_kernel.py)

export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST
export GZ_IP := 127.0.0.1

.PHONY: demo test lint bench setup

demo: .venv/.installed
	$(BIN)/hazmat-qplanner demo --out out

test: lint
	$(BIN)/pytest

lint: setup
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

# One benchmark alone: make bench BENCH=routes
BENCH ?= $(patsubst benchmarks/bench_%.py,%,$(sort $(wildcard benchmarks/bench_*.py)))
bench: setup
	for name in $(BENCH); do $(BIN)/python -m benchmarks.bench_$$name || exit 1; done

setup: .venv/.installed .venv/.tools

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.installed: setup.py $(KERNELS) | $(BIN)/python
	$(BIN)/pip install --quiet --editable '.[ros]'
	touch $@

.venv/.tools: setup.py | .venv/.installed
	$(BIN)/pip install --quiet --editable '.[ros,test,dev]'
	touch $@
