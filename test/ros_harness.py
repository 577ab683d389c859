"""Runs real nodes over real DDS, in this process or as children, beside a probe node."""

import signal
import subprocess
import sys
import time
import uuid

import rclpy
from diagnostic_msgs.msg import DiagnosticStatus
from rclpy.executors import SingleThreadedExecutor
from rclpy.parameter import Parameter
from rclpy.qos import DurabilityPolicy, QoSProfile
from std_srvs.srv import Trigger

from hazmat_qplanner.ros.status import Status

LATCHED_HISTORY = QoSProfile(depth=100, durability=DurabilityPolicy.TRANSIENT_LOCAL)


class RosHarness:
    def __init__(self):
        self.namespace = f'/test_{uuid.uuid4().hex[:8]}'
        self.context = rclpy.Context()
        rclpy.init(context=self.context, signal_handler_options=rclpy.SignalHandlerOptions.NO)
        self.executor = SingleThreadedExecutor(context=self.context)
        self.probe = rclpy.create_node('probe', namespace=self.namespace, context=self.context)
        self.executor.add_node(self.probe)
        self.nodes, self.processes = [], []

    def start(self, node_class, namespace=None, **parameters):
        """Start a node in this process. Its constructor passes `**options` on to rclpy."""
        node = node_class(
            namespace=namespace or self.namespace,
            context=self.context,
            parameter_overrides=[Parameter(name, value=v) for name, v in parameters.items()],
        )
        self.executor.add_node(node)
        self.nodes.append(node)
        return node

    def spawn(self, executable, namespace=None, stderr=None, **parameters):
        """Start a node, such as 'planner_node', as a child process."""
        code = f'from hazmat_qplanner.ros.{executable} import main; raise SystemExit(main())'
        command = [sys.executable, '-c', code, '--ros-args']
        command += ['-r', f'__ns:={namespace or self.namespace}']
        for name, value in parameters.items():
            command += ['-p', f'{name}:={value}']
        self.processes.append(subprocess.Popen(command, stderr=stderr, text=True))
        return self.processes[-1]

    def stamp(self):
        return self.probe.get_clock().now().to_msg()

    def publisher(self, kind, topic, qos=10, listeners=1):
        """A publisher, once that many subscriptions have matched it."""
        publisher = self.probe.create_publisher(kind, topic, qos)
        self.until(lambda: publisher.get_subscription_count() >= listeners, f'a reader of {topic}')
        return publisher

    def record(self, kind, topic, qos=100):
        """A list that grows with the messages on a topic."""
        messages = []
        self.probe.create_subscription(kind, topic, messages.append, qos)
        return messages

    def statuses(self, node_name):
        """A list that grows with a node's statuses."""
        statuses = []
        self.probe.create_subscription(
            DiagnosticStatus,
            f'{node_name}/status',
            lambda message: statuses.append(Status.of(message)),
            LATCHED_HISTORY,
        )
        return statuses

    def call(self, name, kind=Trigger, request=None):
        client = self.probe.create_client(kind, name)
        self.until(client.service_is_ready, f'the service {name}')
        future = client.call_async(request or kind.Request())
        self.until(future.done, f'an answer from {name}')
        return future.result()

    def until(self, condition, what='the condition', timeout=30.0):
        """Spin until the condition gives something true, and return that."""
        deadline = time.monotonic() + timeout
        while not (result := condition()):
            assert time.monotonic() < deadline, f'timed out waiting for {what}'
            self.executor.spin_once(timeout_sec=0.01)
        return result

    def spin(self, seconds):
        deadline = time.monotonic() + seconds
        self.until(lambda: time.monotonic() >= deadline, timeout=seconds + 30)

    def close(self):
        for process in self.processes:
            process.send_signal(signal.SIGINT)
        for process in self.processes:
            try:
                process.communicate(timeout=10)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()
        for node in self.nodes:
            node.close()
        self.executor.shutdown()
        for node in [*self.nodes, self.probe]:
            node.destroy_node()
        rclpy.shutdown(context=self.context)
