"""The real `ros2 launch`, on the package as colcon built it."""

import os
import signal
import subprocess
from contextlib import suppress

import pytest


class Launched:
    """One `ros2 launch` or `ros2 run`, with all that it starts."""

    def __init__(self, command, log, variables):
        self._log = log
        with log.open('w') as file:
            self.process = subprocess.Popen(
                command,
                stdout=file,
                stderr=subprocess.STDOUT,
                env={**os.environ, 'PYTHONUNBUFFERED': '1', **variables},
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait(self):
        return self.process.wait(timeout=120)

    def interrupt(self):
        """Press Ctrl-C, and return the exit status."""
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGINT)
        try:
            return self.wait()
        finally:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, signal.SIGKILL)


@pytest.fixture
def ros2(tmp_path):
    """Start `ros2 ARGUMENTS`."""
    started = []

    def start(*arguments, variables=None):
        log = tmp_path / f'ros2_{len(started)}.log'
        started.append(Launched(['ros2', *arguments], log, variables or {}))
        return started[-1]

    yield start
    for launched in started:
        launched.interrupt()
        print(launched.output)


@pytest.fixture
def launch(ros, ros2):
    """Start a launch file, such as 'sim', by default in the harness's namespace."""

    def start(name, variables=None, **arguments):
        pairs = {'namespace': ros.namespace, **arguments}.items()
        words = [f'{key}:={value}' for key, value in pairs]
        return ros2('launch', 'hazmat_qplanner', f'{name}.launch.py', *words, variables=variables)

    return start
