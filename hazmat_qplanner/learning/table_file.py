"""The file that holds one table: a magic line, a JSON header line, the values, and a checksum."""

import hashlib
import json
import math
import os
import uuid
from pathlib import Path
from typing import Any

import numpy as np

from hazmat_qplanner.learning.grid import Values
from hazmat_qplanner.learning.moves import NEVER

FORMAT_VERSION = 1
_MAGIC = b'hazmat_qplanner Q-table\n'
_CHECKSUM_BYTES = 32


class UnusableTable(Exception):
    """The file is damaged, or is not the table that was asked for."""


def write_table(path: Path, identity: dict[str, Any], values: Values) -> None:
    """Write a table so that ``path`` holds either all of it or whatever it held before."""
    head = _head(identity)
    body = values.astype('<i4', copy=False).data
    checksum = hashlib.sha256(head)
    checksum.update(body)
    partial = path.with_name(f'.{path.name}.{uuid.uuid4().hex}.partial')
    try:
        with partial.open('xb') as file:
            for part in (head, body, checksum.digest()):
                file.write(part)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def read_table(path: Path, identity: dict[str, Any]) -> Values:
    """The values of the table with that identity. Nothing in the file decides how much is read."""
    head = _head(identity)
    values = np.empty(identity['shape'], '<i4')
    with path.open('rb') as file:
        if file.read(len(head)) != head:
            raise UnusableTable('its header is damaged, or is for another map, goal or format')
        complete = file.readinto(values.data) == 4 * math.prod(values.shape)
        stored = file.read(_CHECKSUM_BYTES + 1)
    checksum = hashlib.sha256(head)
    checksum.update(values.data)
    if not complete or stored != checksum.digest():
        raise UnusableTable('it is damaged: the checksum does not match')
    if values.min() < 0 or values.max() > NEVER:
        raise UnusableTable('it is damaged: it holds impossible costs')
    return values.astype(np.intc, copy=False)


def fingerprint(identity: dict[str, Any]) -> str:
    """A short name for an identity."""
    return hashlib.sha256(_head(identity)).hexdigest()[:16]


def _head(identity: dict[str, Any]) -> bytes:
    header = json.dumps({'format_version': FORMAT_VERSION, **identity}, sort_keys=True)
    return _MAGIC + header.encode() + b'\n'
