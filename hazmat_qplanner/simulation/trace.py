"""The ground truth of one errand, step by step, for pictures and figures."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.simulation.plant import Solid
from hazmat_qplanner.simulation.world import World


@dataclass(frozen=True)
class Moment:
    """Positions are in the map frame. ``slosh`` is the liquid's amplitude, m."""

    time: float
    state: str
    pose: Pose
    speed: float
    slosh: float
    holding: bool
    tip: Floats
    goods: Floats
    detection_error: float
    obstacles: list[Solid]
    returns: Floats  # (n, 2) of the lidar, kept only where the robot has no map
    routes: int  # how many had been planned


@dataclass
class Trace:
    """``routes`` holds the (n, 3) poses of each plan. ``state`` and ``reason`` are the errand's."""

    world: World
    moments: list[Moment] = field(default_factory=list)
    routes: list[Floats] = field(default_factory=list)
    state: str = ''
    reason: str = ''

    def record(self) -> None:
        """Note the world as it is, once a step."""
        world = self.world
        if world.goods is None or (self.moments and self.moments[-1].time == world.time):
            return
        scan = None if world.config.publish_map else world.scan()
        moment = Moment(
            time=world.time,
            state=self.state,
            pose=world.base.pose,
            speed=world.base.speed,
            slosh=world.liquid.ringing,
            holding=world.holding,
            tip=world.tip()[:3, 3],
            goods=world.goods.position.copy(),
            detection_error=world.detection_error,
            obstacles=world.obstacles,
            returns=world.base.pose.apply(scan.hits()) if scan else np.zeros((0, 2)),
            routes=len(self.routes),
        )
        self.moments.append(moment)

    def returns(self, moments: slice = slice(None)) -> Floats:
        """The lidar's returns in those moments, (n, 2), thinned to one in 2 cm."""
        points = np.vstack([np.zeros((0, 2)), *(m.returns for m in self.moments[moments])])
        return np.unique(np.round(points / 0.02), axis=0) * 0.02

    def column(self, name: str, state: str | None = None) -> NDArray[Any]:
        """One field of every moment, or of those in one state of the errand."""
        return np.array([getattr(m, name) for m in self.moments if state in (None, m.state)])

    def figures(self, target: str) -> dict[str, Any]:
        """An errand to ``target`` in numbers. ``turns`` are those of the goods' first route."""
        verdict = self.world.verdict()
        fetched = max((m.routes for m in self.moments if m.state == 'picking'), default=0)
        carried = self.routes[fetched:] if 'carrying' in self.column('state') else []
        bends = (
            np.diff(carried[0][:-1, 2]) if carried else np.zeros(0)
        )  # the last yaw is the goal's
        return {
            'delivered': self.state == 'delivered' and verdict['goods'] == f'at {target}',
            'reason': self.reason,
            'collisions': verdict['collisions'],
            'turns': int(np.count_nonzero(abs(bends) > 1e-6)),
            'replans': len(carried[1:]),
            'pick_error': verdict['pick_error'],
            'place_error': verdict['place_error'],
            'peak_slosh': float(self.column('slosh').max()),
            'slosh_left': next((m.slosh for m in self.moments if m.state == 'placing'), None),
            'duration': self.moments[-1].time - self.moments[0].time,
        }
