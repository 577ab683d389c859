"""Between the arm's joints as ROS knows them and as Gazebo's controllers need them."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from hazmat_qplanner.arm.stow import StowConfig
from hazmat_qplanner.simulation.arm import FINGER, Setpoints, SimulatedArm

# Each controller's joints, with the joint whose position each of them takes.
CONTROLLERS = {
    'arm': {name: name for name in StowConfig().arm_joints},
    'gripper': {FINGER: FINGER, 'gripper_right_joint': FINGER},
}
_INTERVAL, _MOST_POINTS = 0.01, 6000  # s between points, unless that would take too many

Points = list[tuple[float, list[float]]]  # seconds from now, and a controller's joint positions


def start_positions() -> dict[str, float]:
    """The stowed arm and open gripper. Gazebo starts a joint at zero, so it counts from here."""
    return SimulatedArm().positions


class Servos:
    """Gazebo's controllers jump from point to point, so they are given dense trajectories.

    Each goes out whole: targets sent one by one would jerk the arm whenever the bridge is late.
    """

    def __init__(self) -> None:
        self._start = start_positions()
        self._setpoints = Setpoints(self._start)
        self.finger_stop = -np.inf  # the fingers close no further, m
        self._ends = dict.fromkeys(self._start, 0.0)

    def follow(
        self, now: float, names: Sequence[str], times: Sequence[float], points: ArrayLike
    ) -> Iterator[tuple[str, Points]]:
        """Each controller that a trajectory concerns, and what to send it."""
        self._setpoints.follow(now, names, times, points)
        self._ends.update(dict.fromkeys(names, now + max([0.0, *times])))
        for controller, joints in CONTROLLERS.items():
            if not joints.keys().isdisjoint(names):
                yield controller, self._sample(now, list(joints.values()))

    def positions(self, counted: Mapping[str, float]) -> dict[str, float]:
        """The joints' positions, from those that Gazebo reports."""
        return {name: counted[name] + start for name, start in self._start.items()}

    def _sample(self, now: float, joints: Sequence[str]) -> Points:
        duration = max(_INTERVAL, *(self._ends[name] - now for name in joints))
        count = min(round(duration / _INTERVAL), _MOST_POINTS)
        points = []
        for time in np.linspace(0.0, duration, count + 1)[1:].tolist():
            at = self._setpoints.at(now + time)
            at[FINGER] = max(at[FINGER], self.finger_stop)
            points.append((time, [at[name] - self._start[name] for name in joints]))
        return points
