"""The four worlds of the epsilon experiment: 50 x 60 cells of rectangles and circles.

The paper prints no coordinates, so these are our own. Every shape stands clear of the walls,
and the shortest route in each world is 71 moves.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

Cell = tuple[int, int]  # column, row

WIDTH, HEIGHT = 60, 50
START, GOAL = (9, 9), (49, 40)
MOVES = ((0, 1), (0, -1), (-1, 0), (1, 0))  # up, down, left, right


@dataclass(frozen=True)
class World:
    """Rectangles are (left, bottom, right, top) and circles (x, y, radius), in cells."""

    rectangles: Sequence[tuple[int, int, int, int]]
    circles: Sequence[tuple[int, int, int]]

    @cached_property
    def blocked(self) -> NDArray[np.bool_]:
        """``blocked[row, column]``, which includes a wall around the edge."""
        rows, columns = np.indices((HEIGHT, WIDTH))
        blocked = np.pad(np.zeros((HEIGHT - 2, WIDTH - 2), bool), 1, constant_values=True)
        for left, bottom, right, top in self.rectangles:
            blocked[bottom : top + 1, left : right + 1] = True
        for x, y, radius in self.circles:
            blocked |= np.hypot(columns - x, rows - y) < radius + 0.5
        return blocked

    def moves(self, cell: Cell) -> Iterator[tuple[Cell, Cell]]:
        """Each move and where it ends. A move into an obstacle stays in place."""
        for move in MOVES:
            column, row = cell[0] + move[0], cell[1] + move[1]
            yield move, cell if self.blocked[row, column] else (column, row)

    def optimum(self) -> tuple[int, int]:
        """The fewest moves to the goal and the fewest turns among those, by plain search."""
        turns: dict[tuple[Cell, Cell], int] = {(START, move): 0 for move in MOVES}
        seen, length = {START}, 0
        while GOAL not in seen:
            ahead: dict[tuple[Cell, Cell], int] = {}
            for (cell, facing), count in turns.items():
                for move, end in self.moves(cell):
                    if end not in seen:
                        total = count + (move != facing)
                        ahead[end, move] = min(total, ahead.get((end, move), total))
            seen.update(cell for cell, _ in ahead)
            turns, length = ahead, length + 1
        return length, min(count for (cell, _), count in turns.items() if cell == GOAL)


WORLDS = (
    World(
        rectangles=[(4, 20, 15, 26), (24, 4, 30, 16), (40, 24, 54, 28), (20, 36, 27, 45)],
        circles=[(28, 26, 4), (43, 13, 5), (9, 38, 4)],
    ),
    World(
        rectangles=[(17, 3, 21, 19), (30, 31, 35, 46), (3, 30, 18, 33)],
        circles=[(34, 17, 6), (50, 27, 5), (12, 42, 3), (49, 8, 3)],
    ),
    World(
        rectangles=[(6, 16, 13, 21), (36, 5, 44, 13), (24, 22, 34, 27), (44, 30, 55, 33)],
        circles=[(22, 12, 4), (15, 34, 5), (33, 39, 4), (49, 20, 3)],
    ),
    World(
        rectangles=[(5, 17, 22, 20), (36, 29, 53, 32), (30, 4, 33, 13), (21, 34, 24, 45)],
        circles=[(44, 17, 5), (11, 31, 5), (19, 7, 3), (37, 42, 3)],
    ),
)
