import math

import numpy as np
import pytest
from PIL import Image

from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.files import shipped
from hazmat_qplanner.simulation.config import Mishaps, WorldConfig
from hazmat_qplanner.simulation.plant import box
from hazmat_qplanner.simulation.world import World


def drive(world, speed, steps):
    for _ in range(steps):
        world.base.command(speed, 0.0)
        world.step()


def test_an_unmapped_box_is_seen_and_hit_but_stays_off_the_map():
    world = World(WorldConfig(start_pose=(3.0, 2.5, 0.0), wheel_error=0))
    world.set_obstacles([box('box', 'crate', (4.0, 2.3, 4.4, 2.7), 0.4)])
    assert world.lidar.ranges(world.base.pose)[0] == pytest.approx(1.024, abs=0.02)
    assert world.map.sample((4.2, 2.5), outside=-1) == 0
    drive(world, 0.25, 200)
    assert world.collisions == 1
    assert world.base.pose.x == pytest.approx(4.025 - 0.22, abs=0.03)
    drive(world, -0.25, 20)
    drive(world, 0.25, 40)
    assert world.collisions == 2


@pytest.mark.parametrize('map_file', [None, shipped('plant/map.yaml')])
def test_a_docked_robot_touches_nothing_and_sees_the_goods(map_file):
    world = World(WorldConfig(map=map_file, start_pose=(0.6, 1.0, math.pi), detection_noise=0))
    world.step()
    assert world.collisions == 0
    assert world.detect() == pytest.approx([0.25, 0.0, 0.21], abs=1e-4)


def test_on_another_map_the_robot_starts_where_there_is_most_room(tmp_path):
    greys = np.zeros((40, 60), dtype=np.uint8)
    greys[2:8, 2:20] = greys[10:31, 30:51] = 254
    Image.fromarray(greys).save(tmp_path / 'map.png')
    (tmp_path / 'map.yaml').write_text(shipped('plant/map.yaml').read_text())
    world = World(WorldConfig(map=tmp_path / 'map.yaml'))
    assert world.base.pose == pytest.approx((2.025, 0.975, 0.0))
    assert world.verdict()['goods'] == 'absent'


@pytest.mark.parametrize(
    ('settings', 'cause'),
    [
        ({'start_pose': (2.6, 1.0, 0.0)}, 'does not fit at start_pose 2.6, 1'),
        ({'start_pose': (-5.0, 1.0)}, 'does not fit at start_pose -5, 1'),
        ({'start_pose': (1.0,)}, r'start_pose must be \[x, y, yaw\]'),
        ({'goods_station': 'stores'}, "unknown station 'stores'; try store"),
        ({'map': 'nowhere.yaml'}, 'nowhere.yaml: No such file'),
        ({'obstacles': (1, 2, 3)}, 'four numbers a box'),
        ({'cut_sensors': 'lidar'}, "scan, pose, detections, not 'lidar'"),
    ],
)
def test_a_bad_setting_names_the_cause(settings, cause):
    with pytest.raises(HazmatError, match=cause):
        Mishaps.pick(settings)
        World(WorldConfig.pick(settings))
