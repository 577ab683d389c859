"""One errand through the five real nodes over DDS, sealed off from every other robot."""

import os
import secrets
import tempfile
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import rclpy
from nav_msgs.msg import Path
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from std_msgs.msg import String

from hazmat_qplanner.errors import InstallationError
from hazmat_qplanner.ros.arm_node import ArmNode
from hazmat_qplanner.ros.convert import pose_from_msg
from hazmat_qplanner.ros.delivery_node import DeliveryNode
from hazmat_qplanner.ros.follower_node import FollowerNode
from hazmat_qplanner.ros.planner_node import PlannerNode
from hazmat_qplanner.ros.simulator_node import SimulatorNode
from hazmat_qplanner.ros.status import Status, watch_status
from hazmat_qplanner.simulation.trace import Trace

_GLOBAL_TOPICS = ('clock', 'diagnostics', 'parameter_events', 'rosout', 'tf', 'tf_static')
_WAYS_OUT = (
    'ROS_STATIC_PEERS',
    'ROS_DISCOVERY_SERVER',
    'FASTRTPS_DEFAULT_PROFILES_FILE',
    'FASTDDS_DEFAULT_PROFILES_FILE',
    'CYCLONEDDS_URI',
)
_PACE = 10.0  # times real time: the planner's thread, which time does not wait for, keeps up
_DISCOVERY = 30.0  # s


def run_errand(text: str, settings: Mapping[str, Any]) -> Trace:
    """Start the nodes in this process with ``settings``, and watch the errand to its end."""
    values = {**settings, 'use_sim_time': True, 'pose_source': 'odom', 'fast_forward': _PACE}
    with _private_context() as context, ExitStack() as stack:
        options = {
            'context': context,
            'namespace': f'/demo_{secrets.token_hex(4)}',
            'parameter_overrides': [Parameter(name, value=v) for name, v in values.items()],
        }
        executor = SingleThreadedExecutor(context=context)
        nodes = []
        for kind in (SimulatorNode, PlannerNode, FollowerNode, ArmNode, DeliveryNode):
            nodes.append(kind(**options))
            stack.callback(nodes[-1].destroy_node)
            stack.callback(nodes[-1].close)
            executor.add_node(nodes[-1])
        stack.callback(executor.shutdown)
        return _watch(nodes[0], executor, text)


@contextmanager
def _private_context() -> Iterator[rclpy.Context]:
    """Discovery on this machine only, in a domain other than the user's, with no global topic."""
    environment = dict(os.environ)
    domains = [n for n in range(1, 101) if str(n) != environment.get('ROS_DOMAIN_ID')]
    arguments = ['demo', '--ros-args', '--log-level', 'error']
    for topic in _GLOBAL_TOPICS:
        arguments += ['--remap', f'/{topic}:={topic}']
    context = rclpy.Context()
    with tempfile.TemporaryDirectory() as home:
        try:
            for name in _WAYS_OUT:
                os.environ.pop(name, None)
            os.environ.update(ROS_AUTOMATIC_DISCOVERY_RANGE='LOCALHOST', ROS_HOME=home)
            context.init(arguments, domain_id=secrets.choice(domains))
            yield context
        finally:
            context.try_shutdown()
            os.environ.clear()
            os.environ.update(environment)


def _watch(simulator: SimulatorNode, executor: SingleThreadedExecutor, text: str) -> Trace:
    trace = Trace(simulator.world)

    def on_status(status: Status) -> None:
        trace.state, trace.reason = status.state, status.reason

    def on_plan(path: Path) -> None:
        if path.poses:
            trace.routes.append(np.array([pose_from_msg(p.pose, 'plan') for p in path.poses]))

    errands = simulator.create_publisher(String, 'errand', 1)
    watch_status(simulator, 'delivery_node', on_status)
    simulator.create_subscription(Path, 'plan', on_plan, 10)
    deadline = time.monotonic() + _DISCOVERY
    while not (errands.get_subscription_count() and trace.state == 'idle'):
        if time.monotonic() > deadline:
            raise InstallationError("the demo's nodes cannot hear each other over DDS on localhost")
        executor.spin_once(timeout_sec=0.1)
    errands.publish(String(data=text))
    while trace.state not in ('delivered', 'failed'):
        executor.spin_once(timeout_sec=0.1)
        trace.record()
    return trace
