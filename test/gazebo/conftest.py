"""Real, headless Gazebo. These tests run without launch, and so without TF."""

import pytest
from gazebo_harness import GazeboHarness


@pytest.fixture
def gazebo(ros, tmp_path):
    harness = GazeboHarness(ros, tmp_path)
    yield harness
    harness.close()
