"""``map_node``: publishes a map file and its masks, so that no Nav2 map server is needed."""

from typing import Any

from nav_msgs.msg import OccupancyGrid
from std_msgs.msg import Header

from hazmat_qplanner.errors import SettingError
from hazmat_qplanner.maps.files import load_map
from hazmat_qplanner.ros.bringup import MapFiles
from hazmat_qplanner.ros.convert import frame_name, grid_to_msg
from hazmat_qplanner.ros.frames import FrameConfig
from hazmat_qplanner.ros.node import HazmatNode, run
from hazmat_qplanner.ros.topics import LATCHED


class MapNode(HazmatNode):
    """Latches each file on the topic that has its setting's name."""

    def __init__(self, **options: Any) -> None:
        super().__init__('map_node', **options)
        files = self.declare(MapFiles).given()
        frame = frame_name(self.declare(FrameConfig).map_frame)
        if not files:
            raise SettingError('nothing to publish: set map, keepout_mask or speed_mask to a file')
        # Every file is read before any goes out, and the masks go first: no route without them.
        grids = {topic: load_map(path) for topic, path in files.items()}
        header = Header(frame_id=frame, stamp=self.get_clock().now().to_msg())
        for topic, grid in reversed(grids.items()):
            self.create_publisher(OccupancyGrid, topic, LATCHED).publish(grid_to_msg(grid, header))
        self.status.report('idle', f'published {", ".join(grids)}')


def main() -> int:
    """Run the node."""
    return run(MapNode)
