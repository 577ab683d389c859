"""The stations, drawn for RViz."""

from collections.abc import Iterable

from geometry_msgs.msg import Vector3
from std_msgs.msg import ColorRGBA, Header
from visualization_msgs.msg import Marker, MarkerArray

from hazmat_qplanner.delivery.stations import Station
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.ros.convert import pose_to_msg

_GREEN = ColorRGBA(r=0.1, g=0.6, b=0.3, a=1.0)


def station_markers(stations: Iterable[Station], frame: str) -> MarkerArray:
    """For each station an arrow from approach to dock, a ball at its place, and its name."""
    markers = []
    for index, station in enumerate(stations):
        x, y, z = station.place
        length = max(station.approach.distance(station.dock), 0.1)
        for part, kind, pose, size in [
            ('docks', Marker.ARROW, pose_to_msg(station.approach, 0.01), (length, 0.04, 0.04)),
            ('places', Marker.SPHERE, pose_to_msg(Pose(x, y), z), (0.03, 0.03, 0.03)),
            ('names', Marker.TEXT_VIEW_FACING, pose_to_msg(Pose(x, y), z + 0.3), (0.0, 0.0, 0.2)),
        ]:
            markers.append(
                Marker(
                    header=Header(frame_id=frame),
                    ns=f'station_{part}',
                    id=index,
                    type=kind,
                    pose=pose,
                    scale=Vector3(x=size[0], y=size[1], z=size[2]),
                    color=_GREEN,
                    text=station.name if part == 'names' else '',
                )
            )
    return MarkerArray(markers=markers)
