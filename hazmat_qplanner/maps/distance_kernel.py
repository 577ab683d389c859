"""The exact Euclidean distance transform, by Meijster's two passes.

SciPy's gives the same result in several times the time and the memory, which a new map and every
scan would pay.
"""

# mypy: disable-error-code="attr-defined, valid-type"

from typing import Any

import cython
import numpy as np


@cython.cfunc
@cython.nogil
@cython.exceptval(check=False)
def _finish_row(
    row: cython.p_int,
    width: cython.int,
    owner: cython.p_int,
    begin: cython.p_int,
    rise: cython.p_int,
) -> cython.void:
    """Turn distances along the columns into squared distances in the plane.

    Each column is a parabola over the row. Piece k of their lower envelope belongs to column
    ``owner[k]`` and starts at ``begin[k]``.
    """
    x: cython.int
    top: cython.int = -1
    for x in range(width):
        rise[x] = row[x] * row[x]
        while top >= 0 and _height(begin[top], owner[top], rise) > _height(begin[top], x, rise):
            top -= 1
        crossing: cython.int = 0
        if top >= 0:
            last: cython.int = owner[top]
            crossing = 1 + (x * x - last * last + rise[x] - rise[last]) // (2 * (x - last))
        if crossing < width:
            top += 1
            owner[top], begin[top] = x, crossing
    for x in range(width - 1, -1, -1):
        row[x] = _height(x, owner[top], rise)
        top -= x == begin[top]


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _height(x: cython.int, column: cython.int, rise: cython.p_int) -> cython.int:
    return (x - column) * (x - column) + rise[column]


def squared_distances(blocked: cython.uchar[:, ::1], limit: cython.int) -> Any:
    """Each cell's squared distance, in cells, to the nearest blocked one; at most ``limit``²."""
    height: cython.int = blocked.shape[0]
    width: cython.int = blocked.shape[1]
    result = np.empty((height, width), dtype=np.intc)
    out: cython.int[:, ::1] = result
    work: cython.int[:, ::1] = np.empty((3, width), dtype=np.intc)
    x: cython.int
    y: cython.int
    with cython.nogil:
        for y in range(height):
            for x in range(width):
                out[y, x] = 0 if blocked[y, x] else min(out[y - 1, x] + 1, limit) if y else limit
        for y in range(height - 2, -1, -1):
            for x in range(width):
                out[y, x] = min(out[y, x], out[y + 1, x] + 1)
        for y in range(height):
            _finish_row(
                cython.address(out[y, 0]),
                width,
                cython.address(work[0, 0]),
                cython.address(work[1, 0]),
                cython.address(work[2, 0]),
            )
    return result
