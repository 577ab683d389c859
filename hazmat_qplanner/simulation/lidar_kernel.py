"""Ray casting on a grid, cell by cell."""

import cython
from cython.cimports.libc.math import INFINITY, cos, fabs, floor, sin


def cast(
    solid: cython.uchar[:, ::1],
    x: cython.double,
    y: cython.double,
    angles: cython.double[::1],
    reach: cython.double,
    ranges: cython.double[::1],
) -> None:
    """Fill ``ranges`` with the distance to the first solid cell, or infinity past ``reach``.

    Lengths are in cells, and cell (column, row) spans from those numbers to the next whole ones.
    """
    beam: cython.Py_ssize_t
    for beam in range(angles.shape[0]):
        dx: cython.double = cos(angles[beam])
        dy: cython.double = sin(angles[beam])
        column: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, floor(x))
        row: cython.Py_ssize_t = cython.cast(cython.Py_ssize_t, floor(y))
        # The distances along the beam at which it next enters a new column and a new row.
        next_column: cython.double = (column + (dx > 0) - x) / dx if dx else INFINITY
        next_row: cython.double = (row + (dy > 0) - y) / dy if dy else INFINITY
        travelled: cython.double = 0
        ranges[beam] = INFINITY
        while travelled < reach:
            if 0 <= row < solid.shape[0] and 0 <= column < solid.shape[1] and solid[row, column]:
                ranges[beam] = travelled
                break
            if next_column < next_row:
                travelled = next_column
                next_column += 1 / fabs(dx)
                column += 1 if dx > 0 else -1
            else:
                travelled = next_row
                next_row += 1 / fabs(dy)
                row += 1 if dy > 0 else -1
