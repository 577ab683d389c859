"""Errands without ROS: the nodes' own controllers and the simulated world, in one loop."""

from collections.abc import Iterator, Mapping
from typing import Any

from hazmat_qplanner.arm.config import ArmConfig
from hazmat_qplanner.arm.sequencer import Sequencer
from hazmat_qplanner.arm.sightings import Sighting
from hazmat_qplanner.delivery.errand import DOCKINGS, DRIVES, Action, Courier, ErrandError, Step
from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.geometry import rigid_transform
from hazmat_qplanner.planning.config import NavigatorConfig
from hazmat_qplanner.planning.navigator import Navigator
from hazmat_qplanner.planning.route import Route
from hazmat_qplanner.simulation.config import WorldConfig
from hazmat_qplanner.simulation.trace import Trace
from hazmat_qplanner.simulation.world import World, to_base

CONFIGS = (NavigatorConfig, FollowerConfig, ArmConfig, WorldConfig)


class FastRobot:
    """Runs errands one after another. ``settings`` holds any of those of `CONFIGS`."""

    def __init__(self, settings: Mapping[str, Any]) -> None:
        self.world = World(WorldConfig.pick(settings))
        self._navigator = Navigator(NavigatorConfig.pick(settings))
        if self.world.config.publish_map:
            self._navigator.set_map(self.world.map)
        self._follower = Follower(FollowerConfig.pick(settings))
        self._arm = Sequencer(ArmConfig.pick(settings))
        if self._arm.error:  # its description is unusable
            raise self._arm.error
        self._courier = Courier(self.world.stations)
        self._trace = Trace(self.world)
        self._tick()

    def run(self, text: str) -> Trace:
        """Run the errand ``FROM TO`` to its end, and until the base is at rest."""
        courier, base = self._courier, self.world.base
        trace = self._trace = Trace(self.world)
        try:
            courier.accept(text)
            courier.begin(base.localised, self._arm.stowed)
            while courier.step:
                trace.state = courier.state
                for _ in self._carry_out(courier.step):
                    self._tick()
                    courier.feel(base.localised, self._arm.holding, self._arm.state == 'picking')
                courier.advance(base.localised)
        except HazmatError as error:
            courier.fail(error)
            self._follower.stop(str(error))
            while self._follower.busy or not self.world.at_rest:
                self._tick()
        trace.state, trace.reason = courier.state, courier.account(base.localised)
        self._tick()
        return trace

    def _carry_out(self, step: Step) -> Iterator[None]:
        """Start a step, and yield for as long as it lasts."""
        base, follower, arm = self.world.base, self._follower, self._arm
        if step.action in (*DRIVES, *DOCKINGS):
            if step.action in DRIVES:
                self._follow(self._navigator.go_to(base.localised, step.goal))
            else:
                follower.follow(step.dock_path(base.localised), docking=True)
            while follower.busy:
                yield
                if step.action in DRIVES and follower.plan:
                    self._follow(self._navigator.review(base.localised))
            if follower.state != 'arrived':
                raise follower.error or ErrandError(follower.reason, 'stopped')
        else:
            arm.place_at = to_base(base.localised, step.station.place)
            begin = {Action.STOW: arm.stow, Action.PICK: arm.pick, Action.PLACE: arm.place}
            begin[step.action](self.world.time)
            while arm.busy:
                yield
            if arm.error:
                raise arm.error

    def _follow(self, route: Route | None) -> None:
        if route:
            self._trace.routes.append(route.poses())
            self._follower.follow(self._trace.routes[-1])

    def _tick(self) -> None:
        """Step the world, hand its readings to the controllers, and their commands back."""
        world, senses, arm = self.world, self._follower.senses, self._arm
        world.step()
        now, base, joints = world.time, world.base, world.arm.positions
        senses.odometry(now, base.odometry)
        senses.location(now, base.localised)
        if scan := world.scan():
            senses.scan(now, scan)
            self._navigator.observe(scan, base.localised, now)
        arm.joints.update(now, list(joints), list(joints.values()))
        if arm.watching and (goods := world.detect()) is not None:
            arm.see(now, Sighting(now, rigid_transform(goods.tolist(), (0, 0, 0, 1))))
        base.command(*self._follower.step(now))
        for command in arm.step(now):
            world.arm.setpoints.follow(now, command.names, command.times, command.positions)
        self._trace.record()
