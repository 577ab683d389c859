"""The grid learner's world: its moves, its units of cost, and what it reads for each cell."""

import math

import numpy as np
from numpy.typing import NDArray

# Move a leads by MOVES[a] = (columns, rows), at a * 45 degrees. Move a ^ 4 is its opposite.
MOVES = ((1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1))
ANY_MOVE = -1

# A move costs its length times the weight of the cell that it enters. 17 / 12 is within 0.2% of
# the square root of 2, and whole numbers make ties exact.
STRAIGHT, DIAGONAL = 12, 17
FLAT = 16  # the weight of open floor
CELL_COST = STRAIGHT * FLAT
NEVER = 1 << 30  # the cost to go of a cell that has no route, or none yet
MAX_TURN = 1 << 27


def nearest_move(angle: float, headings: int) -> int:
    """The move closest to an angle in the grid's frame."""
    return round(angle * headings / math.tau) % headings * (8 // headings)


def terrain_of(
    free: NDArray[np.bool_], weights: NDArray[np.uint8], headings: int
) -> NDArray[np.uint16]:
    """Each cell's weight in the low byte, and bit 8 + a set where move a is open.

    The outermost cells get no moves. A diagonal move cuts no corner.
    """
    height, width = free.shape

    def beside(x: int, y: int) -> NDArray[np.bool_]:
        return free[1 + y : height - 1 + y, 1 + x : width - 1 + x]

    moves = np.zeros(free.shape, np.uint8)
    for move in range(0, 8, 8 // headings):
        x, y = MOVES[move]
        is_open = beside(0, 0) & beside(x, y) & beside(x, 0) & beside(0, y)
        moves[1:-1, 1:-1] |= is_open.view(np.uint8) * np.uint8(1 << move)
    terrain = moves.astype(np.uint16)
    terrain <<= 8
    terrain |= weights
    return terrain
