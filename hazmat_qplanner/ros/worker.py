"""A thread for slow work, so that a node's executor always answers at once."""

import queue
import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import partial
from typing import Any

from rclpy.node import Node

from hazmat_qplanner.errors import CancelledError, HazmatError


@dataclass
class _Job:
    work: Callable[[], Any]
    done: Callable[[Any], None]
    failed: Callable[[HazmatError], None]


class Worker:
    """Runs jobs one at a time, in order, and calls back on the executor's thread.

    A job supersedes the earlier one with its key: that one is dropped, or interrupted at its next
    `checkpoint`, and never calls back.
    """

    def __init__(self, node: Node) -> None:
        self._newest: dict[Hashable, _Job] = {}  # until it has called back
        self._pending: dict[Hashable, _Job] = {}
        self._running: tuple[Hashable, _Job] | None = None
        self._changed = threading.Condition()
        self._closed = False
        self._results: queue.SimpleQueue[tuple[Hashable, _Job, Callable[[], None]]]
        self._results = queue.SimpleQueue()
        self._wake = node.create_guard_condition(self._call_back)
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def submit(
        self,
        key: Hashable,
        work: Callable[[], Any],
        done: Callable[[Any], None],
        failed: Callable[[HazmatError], None],
    ) -> None:
        """Queue ``work``. ``done`` gets its result, or ``failed`` its error."""
        with self._changed:
            self._pending.pop(key, None)
            self._pending[key] = self._newest[key] = _Job(work, done, failed)
            self._changed.notify()

    def busy_with(self, key: Hashable) -> bool:
        """Whether a job with that key has yet to call back."""
        return key in self._newest

    def cancel(self, key: Hashable) -> None:
        """Supersede a job with nothing."""
        with self._changed:
            self._pending.pop(key, None)
            self._newest.pop(key, None)

    def checkpoint(self, *_: object) -> None:
        """For a running job to call now and then: raises if it has been superseded."""
        assert self._running
        key, job = self._running
        if self._closed or self._newest.get(key) is not job:
            raise CancelledError('superseded')

    def close(self) -> None:
        """Stop the thread."""
        with self._changed:
            self._closed = True
            self._changed.notify()
        self._thread.join()

    def _run(self) -> None:
        while self._run_next():
            self._running = None  # a finished job must not keep an old map alive

    def _run_next(self) -> bool:
        with self._changed:
            self._changed.wait_for(lambda: self._pending or self._closed)
            if self._closed:
                return False
            key = next(iter(self._pending))
            job = self._pending.pop(key)
        self._running = key, job
        try:
            result = partial(job.done, job.work())
        except HazmatError as error:
            error.__context__ = None
            result = partial(job.failed, error.with_traceback(None))
        except Exception as error:  # out of memory, say: the request fails, the node goes on
            result = partial(job.failed, HazmatError(f'internal error: {error!r}'))
        self._results.put((key, job, result))
        self._wake.trigger()
        return True

    def _call_back(self) -> None:
        while not self._results.empty():
            key, job, result = self._results.get()
            if self._newest.get(key) is job:
                del self._newest[key]
                result()
