"""Starts a launch file's nodes where there is no `ros2 launch`, and gives a robot an errand."""

import subprocess
import sys

import yaml
from std_msgs.msg import String

from hazmat_qplanner.ros.launch_parameters import resolve

PATIENCE = 900.0  # s of wall time, enough for an errand on a machine that is very busy


def spawn_launch(ros, folder, kind, **arguments):
    """Start the nodes of ``kind`` with pose_source odom, and return their parameters."""
    namespace = ros.namespace
    launch, nodes = resolve(kind, {'namespace': namespace, 'pose_source': 'odom', **arguments})
    for node, parameters in nodes.items():
        path = folder / f'{node}.yaml'
        path.write_text(yaml.safe_dump({'/**': {'ros__parameters': parameters}}))
        code = f'from hazmat_qplanner.ros.{node} import main; raise SystemExit(main())'
        command = [sys.executable, '-c', code, '--ros-args', '--params-file', path]
        for rule in (f'__ns:={namespace}', *(f'/{name}:={name}' for name in launch.local_topics())):
            command += ['-r', rule]
        ros.processes.append(subprocess.Popen(command))
    return nodes


class Errand:
    """An errand, sent once delivery_node listens."""

    def __init__(self, ros, text, prefix=''):
        self.ros, self.statuses = ros, ros.statuses(f'{prefix}delivery_node')
        ros.until(lambda: self.statuses, 'delivery_node', PATIENCE)
        ros.publisher(String, f'{prefix}errand').publish(String(data=text))

    def until(self, condition, what):
        """Wait, but no longer than the errand lives."""

        def met():
            assert self.statuses[-1].state != 'failed', self.statuses[-1].reason
            return condition()

        return self.ros.until(met, what, PATIENCE)

    def reach(self, state):
        self.until(lambda: any(status.state == state for status in self.statuses), state)
