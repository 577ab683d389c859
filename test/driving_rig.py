"""Small worlds and paths for the tests of the follower."""

import math
from itertools import pairwise

import numpy as np

from hazmat_qplanner.driving.config import FollowerConfig
from hazmat_qplanner.driving.follower import Follower
from hazmat_qplanner.geometry import Pose
from hazmat_qplanner.maps.grid import GridMap
from hazmat_qplanner.simulation.trial import imperfect_drive

CELL = 0.01


def world(*boxes):
    """A floor from -2 to 8 m both ways, with boxes (x0, y0, x1, y1)."""
    cells = np.zeros((1000, 1000), dtype=np.int8)
    for box in boxes:
        x0, y0, x1, y1 = (round((value + 2) / CELL) for value in box)
        cells[y0:y1, x0:x1] = 100
    return GridMap(cells, CELL, Pose(-2, -2))


def gap_to(box, poses):
    """The least distance from the robot's centre to a box."""
    return np.hypot(*(poses[:, :2] - np.clip(poses[:, :2], box[:2], box[2:])).T).min()


def dense(*waypoints, yaw=math.nan):
    """A path like the planner's, with poses at most 0.1 m apart."""
    runs = [np.linspace(a, b, int(math.dist(a, b) / 0.1) + 2) for a, b in pairwise(waypoints)]
    return with_yaw(np.vstack(runs), yaw)


def with_yaw(points, yaw=math.nan):
    return np.column_stack([points, np.full(len(points), yaw)])


def start(path, *boxes, seed=0, at=(0.0, 0.0, 0.0), docking=False, **settings):
    """An imperfect robot that has just been given a path."""
    follower = Follower(FollowerConfig(**settings))
    follower.follow(path, docking)
    return imperfect_drive(follower, world(*boxes), Pose(*at), seed)


def stops(drive):
    """How often the base stood still between its first and its last forward motion."""
    moving = drive.trace().commands[:, 0] > 0.01
    return int((np.diff(moving.astype(int)) == 1).sum()) - (not moving[0])


def is_gentle(drive):
    """Whether every command kept the limit on acceleration."""
    trace = drive.trace()
    accel = abs(np.diff(trace.commands[:, 0])) / np.diff(trace.times)
    return accel.max() <= drive.follower.config.max_accel + 1e-6


def slosh_left(drive):
    """The ringing as a share of the most that one stop can leave."""
    return drive.liquid.ringing * drive.liquid.frequency**2 / (2 * drive.follower.config.max_accel)
