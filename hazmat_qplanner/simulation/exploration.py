"""A drive across a floor of which the planner has no map, in the fast simulation."""

from collections.abc import Sequence
from dataclasses import dataclass

from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.planning.navigator import Navigator
from hazmat_qplanner.simulation.drive import SCAN_PERIOD, Drive


@dataclass(frozen=True)
class Exploration:
    """The true poses (n, 3), the routes that were taken up, and why it did not arrive, if so."""

    poses: Floats
    routes: int
    error: HazmatError | None


def explore(drive: Drive, navigator: Navigator, goal: Sequence[float], limit: float) -> Exploration:
    """Drive and replan until the follower or the planner ends, or for ``limit`` seconds."""
    base, follower, routes = drive.base, drive.follower, 0
    try:
        while not routes or (follower.busy and base.time < limit):
            navigator.observe(drive.lidar.scan(base.pose), base.localised, base.time)
            pose = base.localised
            if route := navigator.review(pose) if routes else navigator.go_to(pose, goal):
                follower.follow(route.poses())
                routes += 1
            drive.run(SCAN_PERIOD - 1e-6)
        error = HazmatError(f'not there after {limit:g} s') if follower.busy else follower.error
    except HazmatError as refusal:
        error = refusal
    follower.stop('the exploration has ended')
    drive.finish()
    return Exploration(drive.trace().poses, routes, error)
