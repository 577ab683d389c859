import pytest
from nav_msgs.msg import OccupancyGrid

from hazmat_qplanner import HazmatError, load_map
from hazmat_qplanner.files import shipped
from hazmat_qplanner.ros.convert import grid_from_msg
from hazmat_qplanner.ros.map_node import MapNode
from hazmat_qplanner.ros.topics import LATCHED

MAP = str(shipped('plant/map.yaml'))


@pytest.mark.parametrize('topic', ['map', 'keepout_mask', 'speed_mask'])
def test_a_file_reaches_a_reader_that_comes_later(ros, topic):
    ros.start(MapNode, map_frame='/floor', **{topic: MAP})
    messages = ros.record(OccupancyGrid, topic, LATCHED)
    (message,) = ros.until(lambda: messages)
    assert message.header.frame_id == 'floor'
    assert grid_from_msg(message, topic).same_as(load_map(MAP))


def test_no_map_goes_out_without_its_mask(ros):
    with pytest.raises(HazmatError, match=r'nowhere\.yaml: No such file'):
        ros.start(MapNode, map=MAP, keepout_mask='nowhere.yaml')
    assert not ros.probe.count_publishers(f'{ros.namespace}/map')
