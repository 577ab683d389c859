"""The guard that keeps an uncompiled or outdated kernel from running."""

import hashlib
import sys
from importlib import import_module
from pathlib import Path
from typing import Any

from hazmat_qplanner.errors import InstallationError


def load_kernel(name: str) -> Any:
    """Import ``hazmat_qplanner.<name>``, which must be compiled from the source beside it."""
    source = Path(__file__).parent.joinpath(*name.split('.')).with_suffix('.py')
    rebuild = 'rebuild with `make setup`, `pip install .` or `colcon build`'
    if not any(source.parent.glob(f'{source.stem}.cpython-3{sys.version_info.minor}*')):
        raise InstallationError(f'{source.name} is not compiled for this Python: {rebuild}')
    module = import_module(f'hazmat_qplanner.{name}')
    if hashlib.sha256(source.read_bytes()).hexdigest() != module.SOURCE_DIGEST:
        raise InstallationError(f'{source.name} has changed since it was compiled: {rebuild}')
    return module
