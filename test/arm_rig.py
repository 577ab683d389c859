"""The simulated arm with a container before it, and a sequencer that drives it in model time."""

import numpy as np

from hazmat_qplanner.arm.config import ArmConfig
from hazmat_qplanner.arm.sequencer import Sequencer
from hazmat_qplanner.arm.sightings import Sighting
from hazmat_qplanner.arm.trials import Noise
from hazmat_qplanner.geometry import rigid_transform
from hazmat_qplanner.simulation.arm import FINGER, SimulatedArm

GOODS = (0.24, 0.03, 0.19)
PLACE = (0.22, -0.08, 0.16)
RADIUS = 0.02
TICK = 0.05


def pose_at(point):
    return rigid_transform(point, (0, 0, 0, 1))


class Bench:
    """The arm and the container. ``goods`` follows the tip while the fingers are on it."""

    def __init__(self, goods=GOODS):
        self.arm, self.goods = SimulatedArm(), np.array(goods)
        self.held = False
        self.grasp_error = None
        self.tilts = [0.0]

    @property
    def tip(self):
        return self.arm.tip[:3, 3]

    def step(self, now, dt):
        distance = np.linalg.norm(self.tip - self.goods)
        between = self.held or distance < RADIUS
        self.arm.step(now, dt, RADIUS * between)
        was_held, self.held = self.held, between and self.arm.opening < RADIUS + 0.001
        if self.held:
            self.grasp_error = self.grasp_error if was_held else distance
            self.goods = self.tip.copy()
            self.tilts.append(np.degrees(np.arccos(min(self.arm.tip[2, 2], 1.0))))

    def joint_states(self, hidden=()):
        """Names and positions, with a wheel among them and in reverse order."""
        listed = {**self.arm.positions, 'wheel_left_joint': 12.0}
        names = [name for name in reversed(listed) if name not in hidden]
        return names, [float(listed[name]) for name in names]


class Rig(Bench):
    """Change ``detector_rate``, ``hidden`` or ``deaf`` to break something at any time."""

    def __init__(self, goods=GOODS, sigma=0.005, **settings):
        super().__init__(goods)
        self.sequencer = Sequencer(ArmConfig(**settings))
        self.noise = Noise(sigma).around(np.zeros(3), np.random.default_rng(1))
        self.now, self.detected_at = 100.0, 0.0
        self.detector_rate, self.hidden, self.deaf = 20.0, (), ()
        self.commands = []

    def detect(self):
        if (self.now - self.detected_at) * self.detector_rate > 0.999:
            self.detected_at = self.now
            self.sequencer.see(self.now, Sighting(self.now, pose_at(self.goods + next(self.noise))))

    def tick(self):
        self.now += TICK
        self.step(self.now, TICK)
        self.sequencer.joints.update(self.now, *self.joint_states(self.hidden))
        self.detect()
        for command in self.sequencer.step(self.now):
            self.commands.append(command)
            if command.names[0] not in self.deaf:
                self.arm.setpoints.follow(self.now, command.names, command.times, command.positions)

    def run(self, until=lambda: False):
        """Until the condition holds or the request ends. Returns the code or the state."""
        self.tick()
        while self.sequencer.busy and not until():
            self.tick()
        return self.sequencer.error.code if self.sequencer.error else self.sequencer.state

    def wait(self, seconds):
        for _ in range(round(seconds / TICK)):
            self.tick()

    def pick(self, until=lambda: False):
        self.sequencer.pick(self.now)
        return self.run(until)

    def place(self, point=PLACE, until=lambda: False):
        self.sequencer.place_at = None if point is None else np.array(point)
        self.sequencer.place(self.now)
        return self.run(until)

    @property
    def grips(self):
        """Each command to the gripper so far."""
        sent = [command for command in self.commands if command.names == (FINGER,)]
        return ['open' if command.positions[0, 0] > 0 else 'close' for command in sent]
