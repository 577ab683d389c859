import numpy as np
import pytest

from hazmat_qplanner.gazebo.grip import Grip
from hazmat_qplanner.gazebo.servos import start_positions
from hazmat_qplanner.simulation.arm import FINGER

STOWED_TIP = np.array([0.070, 0.0, 0.293])


@pytest.mark.parametrize(('miss', 'taken'), [(0.0, True), (0.01, True), (0.03, False)])
def test_closing_fingers_take_only_a_container_that_is_between_them(miss, taken):
    grip, positions = Grip(), start_positions()
    grip.container = STOWED_TIP + np.array([miss, 0.0, 0.0])
    grip.update(positions)
    assert not grip.held
    grip.update(positions | {FINGER: max(-0.01, grip.finger_stop)})
    assert grip.held == taken
    grip.update(positions)
    assert not grip.held
