"""The planner's outputs: the plan, and for RViz its corners and the cost to go."""

from collections.abc import Sequence

import numpy as np
from geometry_msgs.msg import Point, Vector3
from nav_msgs.msg import OccupancyGrid, Path
from numpy.typing import NDArray
from rclpy.time import Time
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.geometry import Floats
from hazmat_qplanner.maps.grid import UNKNOWN, GridMap
from hazmat_qplanner.planning.planner import Planner
from hazmat_qplanner.planning.route import Route
from hazmat_qplanner.ros.convert import grid_to_msg
from hazmat_qplanner.ros.node import HazmatNode
from hazmat_qplanner.ros.path_cdr import serialise_path
from hazmat_qplanner.ros.status import stamp_text
from hazmat_qplanner.ros.topics import LATCHED
from hazmat_qplanner.ros.worker import Worker

_COLD, _HOT = 1, 98  # the range that RViz's costmap colours shade from blue to red


class PlannerOutputs:
    """Whole tables are learned on a thread of their own, so that no route waits for one."""

    def __init__(self, node: HazmatNode, frame: str) -> None:
        self._node, self._frame = node, frame
        self._plan = node.create_publisher(Path, 'plan', LATCHED)
        self._costs = node.create_publisher(OccupancyGrid, 'cost_to_go', LATCHED)
        self._markers = node.create_publisher(MarkerArray, 'markers', LATCHED)
        self._learner = Worker(node)
        self._last_stamp = 0

    def header(self) -> Header:
        """The map frame, now."""
        return Header(stamp=self._node.get_clock().now().to_msg(), frame_id=self._frame)

    def publish(self, route: Route | None) -> str:
        """Publish a route, or with None withdraw it. Returns the path's stamp, which is unique."""
        now = self._node.get_clock().now().nanoseconds
        self._last_stamp = self._last_stamp + 1 if 0 <= self._last_stamp - now < 1000 else now
        header = Header(stamp=Time(nanoseconds=self._last_stamp).to_msg(), frame_id=self._frame)
        self._plan.publish(serialise_path(route.poses() if route else np.empty((0, 3)), header))
        corners = route.waypoints[1:-1] if route else np.empty((0, 2))
        self._markers.publish(_corner_markers(corners, header))
        return stamp_text(header.stamp)

    def learn_whole_table(self, goal: Sequence[float], planner: Planner) -> None:
        """Learn or load the goal's whole table, which stores it, and show its cost to go."""

        def learn() -> None:
            costs = planner.cost_to_go(goal, self._learner.checkpoint)
            self._learner.checkpoint()
            self._costs.publish(_cost_grid(costs, planner.grid, self.header()))

        def warn(error: HazmatError) -> None:
            self._node.get_logger().warning(f'no cost_to_go: {error}')

        self._learner.submit('table', learn, lambda _: None, warn)

    def stop_learning(self) -> None:
        """Leave the cores to a new goal."""
        self._learner.cancel('table')

    def close(self) -> None:
        """Stop the thread."""
        self._learner.close()


def _corner_markers(corners: Floats, header: Header) -> MarkerArray:
    """A sphere at each of the corners (n, 2). With none, the old ones are deleted."""
    marker = Marker(
        header=header,
        ns='corners',
        type=Marker.SPHERE_LIST,
        action=Marker.ADD if len(corners) else Marker.DELETE,
        scale=Vector3(x=0.15, y=0.15, z=0.15),
        color=ColorRGBA(r=1.0, g=0.5, b=0.0, a=1.0),
        points=[Point(x=x, y=y) for x, y in corners.tolist()],
    )
    return MarkerArray(markers=[marker])


def _cost_grid(costs: NDArray[np.float32], grid: GridMap, header: Header) -> OccupancyGrid:
    """1 at the goal to 98 at the dearest cell, and unknown without a route. Uses up ``costs``."""
    reachable = np.isfinite(costs)
    highest = float(costs.max(where=reachable, initial=1e-9))
    costs *= (_HOT - _COLD) / highest
    costs += _COLD
    costs[~reachable] = UNKNOWN
    return grid_to_msg(GridMap(costs.astype(np.int8), grid.resolution, grid.origin), header)
