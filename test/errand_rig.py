"""The five nodes over DDS in the demo plant, with the simulator's ground truth as the judge."""

import math
from importlib import import_module

from geometry_msgs.msg import TwistStamped
from rclpy.parameter import Parameter
from std_msgs.msg import String

NODES = ('simulator', 'planner', 'follower', 'arm', 'delivery')
SETTINGS = {
    'use_sim_time': True,
    'pose_source': 'odom',
    'fast_forward': 20.0,
    'dock_speed': 0.2,
    'tip_speed': 0.3,
    'detection_noise': 0.002,
    'start_pose': [0.9, 1.0, math.pi],  # the store's approach, to save the first drive
}


class Robot:
    """The nodes named in `apart` are child processes, and the others run in this one."""

    def __init__(self, ros, apart=(), **settings):
        self.ros, self.nodes = ros, {}
        self.settings = SETTINGS | settings
        self.heard = {name: ros.statuses(f'{name}_node') for name in NODES}
        self.commands = ros.record(TwistStamped, 'cmd_vel')
        for name in apart:
            self.spawn(name)
        for name in NODES:
            if name not in apart:
                module = import_module(f'hazmat_qplanner.ros.{name}_node')
                self.nodes[name] = ros.start(
                    getattr(module, f'{name.title()}Node'), **self.settings
                )
        ros.until(lambda: all(self.heard.values()), 'every node', timeout=60)
        self._errands = ros.publisher(String, 'errand')

    def spawn(self, name):
        self.nodes[name] = self.ros.spawn(f'{name}_node', **self.settings)

    @property
    def world(self):
        return self.nodes['simulator'].world

    def status(self, name='delivery'):
        return self.heard[name][-1]

    def send(self, text):
        """Send an errand, and wait until the status shows that it was heard."""
        count, before = len(self.heard['delivery']), self.status()

        def answers(status):
            refused = 'refused' in status.reason and status != before
            # The stamp alone will not do: it is zero until the simulator's clock starts.
            keys = ('stamp', 'errand')
            return refused or any(status.values[key] != before.values[key] for key in keys)

        self._errands.publish(String(data=text))
        self.ros.until(
            lambda: any(map(answers, self.heard['delivery'][count:])), f'word of {text!r}'
        )

    def reach(self, *states):
        """Wait for one of these states of the errand. Any other ending fails the test."""
        ends = (*states, 'failed', 'delivered')
        self.ros.until(lambda: self.status().state in ends, f'the state {states}', timeout=240)
        assert self.status().state in states, self.status().reason
        return self.status()

    def carry(self, text='store reactor'):
        """Start an errand, and wait until the goods are under way at speed."""
        self.send(text)
        self.reach('carrying')
        self.ros.until(lambda: self.commands[-1].twist.linear.x > 0.2, 'full speed', timeout=60)

    def mishap(self, **settings):
        parameters = [Parameter(name, value=value) for name, value in settings.items()]
        assert self.nodes['simulator'].set_parameters_atomically(parameters).successful

    def assert_safe(self, goods='held'):
        """The base comes to rest and stays there, untouched, with the goods as stated."""
        world = self.world
        self.ros.until(lambda: self.status('follower').state != 'following' or world.at_rest)
        self.ros.until(lambda: world.at_rest, 'the base to stop')
        stopped, until = world.base.pose, world.time + 1.0
        self.ros.until(lambda: world.time > until)
        assert stopped.distance(world.base.pose) < 0.005
        assert (world.at_rest, world.collisions, world.goods.whereabouts) == (True, 0, goods)
