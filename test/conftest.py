"""Fixtures for every test: an isolated ROS environment, the reference data and the command line."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from hazmat_qplanner.cli.main import main

os.environ['ROS_AUTOMATIC_DISCOVERY_RANGE'] = 'LOCALHOST'
os.environ['GZ_IP'] = '127.0.0.1'
os.environ['ROS_DOMAIN_ID'] = str(1 + os.getpid() % 98)

settings.register_profile(
    'seeded',
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile('seeded')


@pytest.fixture(autouse=True)
def ros_home(tmp_path, monkeypatch):
    """Keep logs and stored tables out of the user's own ROS folder."""
    monkeypatch.setenv('ROS_HOME', str(tmp_path / 'ros_home'))
    return tmp_path / 'ros_home'


@pytest.fixture(scope='session')
def reference():
    """The folder of third-party maps, graphs and reference routes."""
    if not os.environ.get('HAZMAT_REFERENCE_DIR'):
        pytest.skip('HAZMAT_REFERENCE_DIR is not set')
    return Path(os.environ['HAZMAT_REFERENCE_DIR'])


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def cli(capsys):
    """Run `hazmat-qplanner` with the given arguments."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return run


@pytest.fixture
def ros():
    """A `RosHarness` in a namespace of its own."""
    from ros_harness import RosHarness

    harness = RosHarness()
    yield harness
    harness.close()
