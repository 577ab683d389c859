"""Takes the docs' picture with a camera in Gazebo: `make gazebo-picture`."""

from pathlib import Path
from subprocess import DEVNULL
from xml.etree.ElementTree import Element

from launch_harness import Errand, spawn_launch
from PIL import Image

from hazmat_qplanner.gazebo.elements import add
from hazmat_qplanner.ros.bringup import GazeboLaunch
from hazmat_qplanner.simulation.config import WorldConfig
from hazmat_qplanner.simulation.plant import load_plant

PICTURE = Path(__file__).parents[2] / 'docs/images/gazebo.png'
VIEW = (5.6, 1.3, 1.0, 0.0, 0.3, 2.45)  # x, y, z, roll, pitch, yaw
SIZE = (960, 540)


def camera(folder):
    sdf = Element('sdf', version='1.9')
    model = add(sdf, 'model', {'static': True, 'pose': VIEW}, name='camera')
    rate = {'update_rate': 1, 'topic': '/camera'}
    sensor = add(add(model, 'link', name='camera'), 'sensor', rate, name='camera', type='camera')
    image = {'width': 2 * SIZE[0], 'height': 2 * SIZE[1]}
    lens = add(sensor, 'camera', {'horizontal_fov': 0.95, 'image': image})
    add(lens, 'save', {'path': folder}, enabled=True)
    return sdf


def test_photograph_the_loaded_robot_beside_the_box(ros, gazebo, tmp_path):
    plant = load_plant()
    (box,) = plant.unmapped
    spawn_launch(ros, tmp_path, GazeboLaunch)
    gazebo.start_server(WorldConfig())
    gazebo.start_relay()
    gazebo.drop(box, height=0.2)
    gazebo.spawn(camera(tmp_path))
    errand = Errand(ros, ' '.join(plant.errand))
    errand.until(lambda: gazebo.robot.x > box.pose.x - 0.3, 'the robot beside the box')
    gazebo.run('gz', 'topic', '--echo', '--topic', '/camera', stdout=DEVNULL)  # else none renders
    errand.until(lambda: len(list(tmp_path.glob('*.png'))) > 1, 'frames')
    Image.open(sorted(tmp_path.glob('*.png'))[0]).resize(SIZE, Image.LANCZOS).save(PICTURE)
