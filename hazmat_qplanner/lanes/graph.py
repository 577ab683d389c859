"""A graph of one-way lanes between named nodes."""

import difflib
import math
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from hazmat_qplanner.errors import InputError
from hazmat_qplanner.files import brief

Point = tuple[float, float]

SAME_PLACE = 1e-6  # metres


def plain(name: str) -> str:
    """A node id without the differences that typing makes: letter case, spaces and Unicode form."""
    return ' '.join(unicodedata.normalize('NFKC', name).casefold().split())


class Lane(NamedTuple):
    """A directed edge between two nodes, which are given by number."""

    start: int
    end: int
    cost: float


@dataclass(frozen=True)
class LaneGraph:
    """``names`` are the node ids as typed. ``positions`` are in metres, if the nodes have any."""

    names: list[str | int]
    lanes: list[Lane]
    positions: list[Point] | None = None

    def node(self, name: str) -> int:
        """The number of the node with that id, or with the only id that is `plain`-equal."""
        name, texts = name.strip(), [str(known) for known in self.names]
        if name in texts:
            return texts.index(name)
        alike = [known for known in texts if plain(known) == plain(name)]
        if len(alike) == 1:
            return texts.index(alike[0])
        hints = alike or difflib.get_close_matches(name, texts[:5000]) or texts[:5]
        raise InputError(
            f'unknown node {brief(name)}; the graph has '
            f'nodes such as {", ".join(map(brief, hints))}'
        )

    def heading(self, lane: Lane) -> float | None:
        """The direction of a lane in radians, or None if it has no length or no positions."""
        if self.positions is None:
            return None
        (x0, y0), (x1, y1) = self.positions[lane.start], self.positions[lane.end]
        return math.atan2(y1 - y0, x1 - x0) if math.hypot(x1 - x0, y1 - y0) > SAME_PLACE else None

    def undirected(self) -> 'LaneGraph':
        """The same graph with every lane open both ways."""
        back = [Lane(end, start, cost) for start, end, cost in self.lanes]
        return LaneGraph(self.names, list(dict.fromkeys(self.lanes + back)), self.positions)
