"""What every node shares: parameters from config classes, a status, and a clean start and exit."""

import signal
import sys
from collections.abc import Callable
from dataclasses import fields, replace
from typing import Any, TypeVar

import rclpy
from rcl_interfaces.msg import ParameterDescriptor, SetParametersResult
from rclpy.event_handler import PublisherEventCallbacks
from rclpy.executors import ExternalShutdownException, SingleThreadedExecutor
from rclpy.node import Node
from rclpy.parameter import Parameter
from rclpy.signals import SignalHandlerOptions
from rosgraph_msgs.msg import Clock
from std_srvs.srv import Trigger

from hazmat_qplanner.errors import HazmatError
from hazmat_qplanner.ros.polling import ClockThinner
from hazmat_qplanner.ros.status import StatusPublisher
from hazmat_qplanner.settings import Settings, constraint, refuse_misspelt

S = TypeVar('S', bound=Settings)


class HazmatNode(Node):
    """A node whose callbacks all run on one thread."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__(name, **options)
        self.status = StatusPublisher(self)
        for subscription in self.subscriptions:
            if subscription.msg_type is Clock:  # rclpy's own, with use_sim_time
                ClockThinner(self, subscription)

    def create_publisher(self, *arguments: Any, **options: Any) -> Any:
        """Without rclpy's QoS warnings, which slow every spin. The subscriber gives them too."""
        options.setdefault('event_callbacks', PublisherEventCallbacks(use_default_callbacks=False))
        return super().create_publisher(*arguments, **options)

    def now(self) -> float:
        """The node's time in seconds, simulated if ``use_sim_time`` is set."""
        return float(self.get_clock().now().nanoseconds * 1e-9)

    def declare(
        self, config: type[S], on_change: Callable[[S], None] | None = None, **defaults: Any
    ) -> S:
        """Declare each field of ``config`` as a parameter, and return the validated values.

        With ``on_change`` they can be set while the node runs; without, they are read-only.
        """
        for spec in fields(config):
            if self.has_parameter(spec.name):
                continue
            descriptor = ParameterDescriptor(
                description=spec.metadata['description'],
                additional_constraints=constraint(spec),
                read_only=on_change is None,
                dynamic_typing=True,  # so that `1` will do for `1.0`; the config checks the type
            )
            default = defaults.get(spec.name, spec.default)
            default = list(default) if isinstance(default, tuple) else default
            self.declare_parameter(spec.name, '' if default in (None, []) else default, descriptor)
        names = [spec.name for spec in fields(config)]

        def current() -> S:
            return config(**{name: self.get_parameter(name).value for name in names})

        def validate(parameters: list[Parameter]) -> SetParametersResult:
            try:
                if changes := {p.name: p.value for p in parameters if p.name in names}:
                    replace(current(), **changes)
            except HazmatError as error:
                return SetParametersResult(successful=False, reason=str(error))
            return SetParametersResult(successful=True)

        def apply(parameters: list[Parameter]) -> None:
            if on_change and any(parameter.name in names for parameter in parameters):
                on_change(current())

        self.add_on_set_parameters_callback(validate)
        self.add_post_set_parameters_callback(apply)
        return current()

    def serve(self, name: str, action: Callable[[], str]) -> None:
        """Offer a Trigger service. ``action`` returns the reply, or raises the refusal."""

        def answer(_: Trigger.Request, response: Trigger.Response) -> Trigger.Response:
            try:
                response.success, response.message = True, action()
            except HazmatError as error:
                response.success, response.message = False, str(error)
            return response

        self.create_service(Trigger, name, answer)

    def close(self) -> None:
        """Called on every exit, while the node can still publish."""


def run(make_node: Callable[[], HazmatNode]) -> int:
    """Spin a node until it is told to stop, and return the process's exit status."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda received, _: signals.append(received))
    try:
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:  # a malformed argument or parameter file
        print(f'error: {" ".join(str(error).split())}', file=sys.stderr)
        return 2
    node = None
    try:
        node = make_node()
        refuse_misspelt(node._parameter_overrides, node.get_parameters_by_prefix(''))
        executor = SingleThreadedExecutor()
        executor.add_node(node)
        while not signals:
            executor.spin_once(timeout_sec=0.2)
    except HazmatError as error:
        print(f'error: {error}', file=sys.stderr)
        return error.exit_status
    except ExternalShutdownException:
        pass
    finally:
        if node is not None:
            node.close()
            node.destroy_node()
        rclpy.try_shutdown()
        # Python drops its handlers while it exits, and launch may send a second SIGINT.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    return 0
