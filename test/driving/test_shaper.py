"""The shaper, and the frequency that it is tuned to."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from hazmat_qplanner.driving.config import Container, FollowerConfig
from hazmat_qplanner.driving.shaper import Shaper, Velocity

TICK = 0.05


def shaped(config, speeds):
    shaper, commands = Shaper(config), []
    for speed in speeds:
        shaper.advance(TICK)
        commands.append(shaper.shape(Velocity(speed)).speed)
    return shaper, np.array(commands)


@pytest.mark.parametrize(('radius', 'height', 'hertz'), [(0.04, 0.1, 3.38), (0.1, 0.02, 1.27)])
def test_the_frequency_follows_from_radius_and_fill(radius, height, hertz):
    frequency = Container(container_radius=radius, fill_height=height).slosh_frequency
    assert frequency / (2 * np.pi) == pytest.approx(hertz, abs=0.01)


@pytest.mark.parametrize('radius', [0.03, 0.05, 0.08, 0.2])
@pytest.mark.parametrize('detuning', [0.9, 1.0, 1.1])
def test_a_step_leaves_almost_no_ringing_even_at_a_wrong_frequency(radius, detuning):
    config = FollowerConfig(container_radius=radius)
    jumps = np.diff(shaped(config, [1.0] * 60)[1], prepend=0)
    phases = detuning * config.slosh_frequency * TICK * np.arange(60)
    assert abs(jumps @ np.exp(1j * phases)) <= 0.05


@given(st.lists(st.floats(-1, 1), min_size=1, max_size=30), st.floats(0.01, 0.3))
def test_keeps_the_limits_and_the_distance_of_its_input(speeds, radius):
    speeds = np.array([0.0, *speeds, *[0.0] * 60])
    shaper, commands = shaped(FollowerConfig(container_radius=radius), speeds)
    assert abs(commands).max() <= abs(speeds).max() + 1e-9
    assert abs(np.diff(commands)).max() <= abs(np.diff(speeds)).max() + 1e-9
    assert commands.sum() == pytest.approx(speeds.sum(), abs=1e-9)
    assert shaper.settled
