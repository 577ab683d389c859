"""Runs headless Gazebo and the relay beside a `RosHarness`, and asks Gazebo for the truth."""

import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

from geometry_msgs.msg import PoseStamped
from launch_harness import PATIENCE
from nav_msgs.msg import Odometry
from sensor_msgs.msg import LaserScan

from hazmat_qplanner.gazebo.elements import add, add_system
from hazmat_qplanner.gazebo.world import SERVER, add_model, write_world
from hazmat_qplanner.ros.convert import matrix_from_msg, pose_from_msg, seconds

SCRIPTS = Path(__file__).parent / 'gazebo'


class GazeboHarness:
    """GAZEBO_PREFIX names the conda environment, which `make test-gazebo` creates."""

    def __init__(self, ros, folder):
        self.ros, self.folder, self.processes = ros, folder, []
        self.prefix = Path(os.environ['GAZEBO_PREFIX'])
        self.variables = {
            'PATH': f'{os.environ["PATH"]}:{self.prefix}/bin',
            'OGRE2_RESOURCE_PATH': f'{self.prefix}/lib/OGRE-Next',
            'GZ_PARTITION': ros.namespace.strip('/'),
            'GZ_HOMEDIR': str(folder),
        }

    def start_server(self, config):
        """Start a world, with a sensor for whatever touches the plant."""
        world_file = write_world(config, self.folder)
        document = ElementTree.parse(world_file)
        add_system(document.find('world'), 'Contact')
        _feel(document.find("world/model[@name='plant']"))
        document.write(world_file)
        self.run(*SERVER, world_file)
        with (self.folder / 'contacts').open('w') as file:
            self.run('python', SCRIPTS / 'contacts.py', stdout=file)

    def start_relay(self):
        """Start the relay, and wait until Gazebo runs and its lidar renders."""
        bindings = self.prefix / f'lib/python3.{sys.version_info.minor}/site-packages'
        command = [sys.executable, SCRIPTS / 'relay.py', bindings]
        command += ['--ros-args', '-r', f'__ns:={self.ros.namespace}']
        self.processes.append(subprocess.Popen(command, env=os.environ | self.variables))
        self.odometry = self.ros.record(Odometry, 'odom')
        self.scans = self.ros.record(LaserScan, 'scan')
        self._container = self.ros.record(PoseStamped, 'gazebo/container')

        def running():
            assert all(process.poll() is None for process in self.processes), 'Gazebo has died'
            return self.odometry and self.scans

        self.ros.until(running, 'Gazebo', PATIENCE)

    @property
    def time(self):
        return seconds(self.odometry[-1].header.stamp)

    @property
    def robot(self):
        return pose_from_msg(self.odometry[-1].pose.pose, 'the robot')

    @property
    def container(self):
        return matrix_from_msg(self._container[-1].pose, 'the container')

    def wait(self, duration):
        """Let simulated time pass."""
        end = self.time + duration
        self.ros.until(lambda: self.time >= end, 'simulated time', PATIENCE)

    def run(self, program, *arguments, **options):
        """Start one of Gazebo's programs, clear of the ROS wheels' libraries."""
        variables = {**os.environ, **self.variables, 'LD_LIBRARY_PATH': '', 'PYTHONPATH': ''}
        variables['PATH'] = f'{self.prefix}/bin:{os.environ["PATH"]}'
        self.processes.append(subprocess.Popen([program, *arguments], env=variables, **options))
        return self.processes[-1]

    def drop(self, solid, height):
        """Let a solid fall from ``height`` onto its place, and wait until it has landed."""
        sdf = ElementTree.Element('sdf', version='1.9')
        model = add_model(sdf, solid.name, [solid])
        add(model, 'pose', (0, 0, height, 0, 0, 0))
        add(model.find('link'), 'inertial', {'pose': (*solid.pose[:2], solid.top / 2, 0, 0, 0)})
        _feel(model)
        self.spawn(sdf)
        self.ros.until(lambda: 'floor' in self.touched_by(solid.name), 'the landing', PATIENCE)

    def spawn(self, sdf):
        path = self.folder / 'spawned.sdf'
        ElementTree.ElementTree(sdf).write(path)
        self.run(
            *['gz', 'service', '--service', '/world/plant/create', '--timeout', '60000'],
            *['--reqtype', 'gz.msgs.EntityFactory', '--reptype', 'gz.msgs.Boolean'],
            *['--req', f'sdf_filename: "{path}"'],
        )

    def touched_by(self, model):
        """The names of the shapes that any part of a model has touched so far."""
        pairs = (line.split() for line in (self.folder / 'contacts').read_text().splitlines())
        return {other.split('::')[-1] for own, other in pairs if own.startswith(f'{model}::')}

    def close(self):
        for process in self.processes:  # Gazebo may ignore gentler signals
            process.kill()
            process.wait()


def _feel(model):
    link = model.find('link')
    contact = add(
        add(link, 'sensor', name='skin', type='contact'), 'contact', {'topic': '/contacts'}
    )
    for collision in link.findall('collision'):
        add(contact, 'collision', collision.get('name'))
