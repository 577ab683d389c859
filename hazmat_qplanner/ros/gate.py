"""Sleeping through the messages of a fast topic, each of which would cost an executor's turn."""

from collections.abc import Callable

from rclpy.callback_groups import ReentrantCallbackGroup


class Gate(ReentrantCallbackGroup):
    """A callback group that leaves messages in their queues unless ``is_open()``."""

    def __init__(self, is_open: Callable[[], bool]) -> None:
        super().__init__()
        self._is_open = is_open

    def can_execute(self, entity: object) -> bool:
        return self._is_open()
