"""Obstacles that the scan shows and the map does not."""

import math

import numpy as np

from hazmat_qplanner.geometry import Floats, Pose
from hazmat_qplanner.maps.grid import GridMap
from hazmat_qplanner.scan import Scan

SEEN_THROUGH = 0.1  # m by which beams must pass beyond a mark to show it gone
SILENT_SCANS = 5  # scans in a row without any return from a near mark, after which it is gone
_NEIGHBOUR = 3  # beams between returns from which a surface's direction is taken


def behind_surface(scan: Scan, depth: float) -> Floats:
    """The returns (m, 2), each moved ``depth`` metres into what it hit.

    A map puts the centre of a wall's cell behind its face. The returns themselves scatter around
    that face, and would narrow every door by a cell on each side.
    """
    hits = scan.hits() @ np.array([1, 1j])
    beams = hits - complex(*scan.sensor)
    before, after = np.roll(hits, _NEIGHBOUR) - hits, np.roll(hits, -_NEIGHBOUR) - hits
    normals = 1j * (after - before)
    normals *= np.sign((normals / beams).real)
    on_surface = (abs(before + after) < abs(after - before) / 2) & (normals != 0)
    inward = np.where(on_surface, normals, beams)
    moved = hits + depth * inward / abs(inward)
    return np.column_stack([moved.real, moved.imag])


class Obstacles:
    """At most one mark a cell, held in metres so that it outlasts a change of the map."""

    def __init__(self) -> None:
        self.points: Floats = np.empty((0, 2))
        self._seen: Floats = np.empty(0)
        self._silences: Floats = np.empty(0)

    def mark(self, points: Floats, grid: GridMap, now: float) -> Floats:
        """Add map-frame returns (n, 2), and return the centres of the cells that are new."""
        old, everything = len(self.points), np.concatenate([self.points, points])
        cells = np.floor(grid.to_grid(everything) + 0.5)
        keys = cells[:, 0] + cells[:, 1] * 2**20
        _, first, cell_of = np.unique(keys, return_index=True, return_inverse=True)
        seen = np.concatenate([self._seen, np.full(len(points), now)])
        silences = np.concatenate([self._silences, np.zeros(len(points))])
        again = first[cell_of[old:]]
        seen[again], silences[again] = now, 0
        self.points, self._seen, self._silences = everything[first], seen[first], silences[first]
        return grid.to_world(cells[first[first >= old]])

    def clear(self, scan: Scan, pose: Pose) -> bool:
        """Forget the marks that a scan taken at ``pose`` sees through. Says if there were any.

        All four beams around a mark must pass it, since one beam may graze an obstacle's edge.
        Where they pass it only just, or are invalid (as some lidars report "nothing in range"),
        it takes several scans.
        """
        if len(scan.angles) < 4 or scan.blind:
            return False
        offsets = pose.inverse().apply(self.points) - scan.sensor
        distances = np.hypot(*offsets.T)
        near = np.flatnonzero(distances < scan.range_max - SEEN_THROUGH)
        step = scan.angles[1] - scan.angles[0]
        if not len(near) or not step:
            return False
        turned = (np.arctan2(offsets[near, 1], offsets[near, 0]) - scan.angles[0]) * np.sign(step)
        beams = (turned % math.tau // abs(step)).astype(np.intp)[:, None] + (-1, 0, 1, 2)
        all_round = abs(step) * (len(scan.angles) + 2) > math.tau
        in_view = all_round | ((beams >= 0) & (beams < len(scan.angles))).all(axis=1)
        ranges = scan.ranges[beams % len(scan.angles)]
        passed = ranges > distances[near, None] + SEEN_THROUGH
        silent = in_view & ~(ranges <= distances[near, None]).any(axis=1)
        silent &= distances[near] < scan.range_max * 0.7  # returns drop out near the limit
        self._silences[near] = np.where(silent, self._silences[near] + 1, 0)
        gone = self._silences >= SILENT_SCANS
        gone[near] |= in_view & passed.all(axis=1)
        return self._remove(gone)

    def expire(self, now: float, memory: float) -> bool:
        """Forget the marks not seen for ``memory`` seconds. Says if there were any."""
        return self._remove(np.abs(now - self._seen) > memory)

    def _remove(self, gone: np.ndarray) -> bool:
        self.points, self._seen = self.points[~gone], self._seen[~gone]
        self._silences = self._silences[~gone]
        return bool(gone.any())
