PYTHON ?= python3
BIN := .venv/bin
KERNELS := $(wildcard hazmat_qplanner/*/*_kernel.py)

export ROS_AUTOMATIC_DISCOVERY_RANGE := LOCALHOST
export GZ_IP := 127.0.0.1

.PHONY: demo test test-gazebo test-ros gazebo-picture lint bench setup

demo: .venv/.installed
	$(BIN)/hazmat-qplanner demo --out out

test: lint
	$(BIN)/pytest

# A conda environment with Gazebo and its Python bindings; made if it is not there.
GAZEBO_PREFIX ?= $(CURDIR)/.gazebo
CONDA ?= $(shell command -v micromamba || command -v mamba || command -v conda)
export GAZEBO_PREFIX

test-gazebo: setup $(GAZEBO_PREFIX)/bin/gz
	$(BIN)/pytest test/gazebo $(PYTEST_ARGS)

gazebo-picture: setup $(GAZEBO_PREFIX)/bin/gz
	$(BIN)/pytest test/gazebo/picture.py

$(GAZEBO_PREFIX)/bin/gz: | $(BIN)/python
	$(if $(CONDA),,$(error install micromamba or conda, or set GAZEBO_PREFIX))
	$(CONDA) create --quiet --yes --prefix $(GAZEBO_PREFIX) --override-channels -c conda-forge \
		python=$$($(BIN)/python -c 'import sys; print("%d.%d" % sys.version_info[:2])') \
		gz-sim9 gz-transport14-python gz-msgs11-python

# Runs in the ROS 2 installation that has been sourced, not in .venv.
test-ros:
	$(PYTHON) test/full_ros/prerequisites.py
	rm -rf .colcon
	colcon --log-base /dev/null build --build-base .colcon/build --install-base .colcon/install
	. .colcon/install/setup.sh && cd .colcon && $(PYTHON) -m pytest ../test/full_ros $(PYTEST_ARGS)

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
