"""A team of learning automata, one per joint, and the model of the arm that they move."""

# mypy: disable-error-code="attr-defined, valid-type"

from typing import Any

import cython
import numpy as np
from cython.cimports.libc.math import cos, sin, sqrt

LINEAR = cython.declare(cython.int, 0)
DISCRETISED = cython.declare(cython.int, 1)
GROW = cython.declare(cython.double, 1.25)  # of the stride, on a reward
SHRINK = cython.declare(cython.double, 0.92)  # on a penalty
MAX_STEP = cython.declare(cython.double, 0.5)  # rad
MIN_LEVER = cython.declare(cython.double, 0.01)  # m
PATIENCE = cython.declare(cython.int, 100)  # steps per joint in which the distance must fall 3%

Vector = cython.struct(x=cython.double, y=cython.double, z=cython.double)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def vector(values: cython.p_double) -> Vector:
    return Vector(values[0], values[1], values[2])


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def dot(a: Vector, b: Vector) -> cython.double:
    return a.x * b.x + a.y * b.y + a.z * b.z


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def cross(a: Vector, b: Vector) -> Vector:
    return Vector(a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def added(a: Vector, b: Vector, times: cython.double) -> Vector:
    return Vector(a.x + times * b.x, a.y + times * b.y, a.z + times * b.z)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def turned(v: Vector, axis: Vector, sine: cython.double, cosine: cython.double) -> Vector:
    across: Vector = cross(axis, v)
    return added(added(v, across, sine), cross(axis, across), 1 - cosine)


@cython.cfunc
@cython.inline
@cython.exceptval(check=False)
def transformed(rows: cython.p_double, v: Vector, w: cython.double) -> Vector:
    """A point (w = 1) or a direction (w = 0) through a 4 x 4 transform."""
    return Vector(
        dot(vector(rows), v) + w * rows[3],
        dot(vector(rows + 4), v) + w * rows[7],
        dot(vector(rows + 8), v) + w * rows[11],
    )


@cython.final
@cython.cclass
class Model:
    """Says how far the tip is from a target, which is all that the automata learn from.

    ``up`` is the last link's direction that should be vertical; its length weighs the tilt.
    """

    count: cython.Py_ssize_t
    origins: cython.double[:, :, ::1]
    axes: cython.double[:, ::1]
    sliding: cython.uchar[::1]
    lower: cython.double[::1]
    upper: cython.double[::1]
    levers: cython.double[::1]
    tip: Vector
    up: Vector

    def __init__(self, chain: Any, up: Any) -> None:
        self.count = len(chain.joints)
        self.origins = np.array([joint.origin for joint in chain.joints])
        self.axes = np.array([joint.axis for joint in chain.joints])
        self.sliding = np.array([joint.sliding for joint in chain.joints], dtype=np.uint8)
        self.lower, self.upper = chain.lower, chain.upper
        self.levers = np.ones(self.count)
        self.tip = Vector(chain.tool[0, 3], chain.tool[1, 3], chain.tool[2, 3])
        self.up = Vector(up[0], up[1], up[2])

    @cython.cfunc
    def distance(self, joints: cython.p_double, target: Vector) -> cython.double:
        """Carry the tip and ``up`` down to the base, and note each joint's lever on the way."""
        tip: Vector = self.tip
        up: Vector = self.up
        j: cython.Py_ssize_t
        for j in range(self.count - 1, -1, -1):
            axis: Vector = vector(cython.address(self.axes[j, 0]))
            if self.sliding[j]:
                tip = added(tip, axis, joints[j])
            else:
                swing: Vector = cross(axis, tip)
                tilt: Vector = cross(axis, up)
                self.levers[j] = MIN_LEVER + sqrt(dot(swing, swing) + dot(tilt, tilt))
                sine: cython.double = sin(joints[j])
                cosine: cython.double = cos(joints[j])
                tip, up = turned(tip, axis, sine, cosine), turned(up, axis, sine, cosine)
            origin: cython.p_double = cython.address(self.origins[j, 0, 0])
            tip, up = transformed(origin, tip, 1), transformed(origin, up, 0)
        tip = added(tip, target, -1)
        up.z -= sqrt(dot(self.up, self.up))
        return sqrt(dot(tip, tip) + dot(up, up))


@cython.final
@cython.cclass
class Team:
    """Action 0 is forward, 1 backward and 2 stay. Each row of ``chances`` sums to 1."""

    model: Model
    scheme: cython.int
    reward: cython.double
    penalty: cython.double
    random: cython.ulonglong
    chances: cython.double[:, ::1]
    chosen: cython.int[::1]
    trial: cython.double[::1]
    history = cython.declare(list, visibility='public')  # if a list: (joints, chances) per step

    def __init__(self, model: Model, scheme: int, actions: int, rates: tuple, seed: int) -> None:
        self.model, self.scheme, self.random = model, scheme, seed
        self.reward, self.penalty = rates
        self.chances = np.empty((self.model.count, actions))
        self.chosen = np.empty(self.model.count, dtype=np.intc)
        self.trial = np.empty(self.model.count)

    def descend(self, joints: cython.double[::1], target: Any, tolerance: cython.double) -> tuple:
        """Move ``joints`` until within the tolerance or stuck. Returns (distance, steps).

        A penalised move is undone, so the distance never rises.
        """
        self.begin(joints)
        goal: Vector = Vector(target[0], target[1], target[2])
        distance: cython.double = self.model.distance(cython.address(joints[0]), goal)
        milestone: cython.double = distance
        stride: cython.double = 0.5
        steps: cython.long = 0
        deadline: cython.long = PATIENCE * self.model.count
        j: cython.Py_ssize_t
        while distance > tolerance and steps < deadline:
            steps += 1
            for j in range(self.model.count):
                size: cython.double = self.uniform() * stride * distance / self.model.levers[j]
                self.trial[j] = self.act(j, joints[j], min(size, MAX_STEP))
            tried: cython.double = self.model.distance(cython.address(self.trial[0]), goal)
            self.learn(tried < distance)
            if tried < distance:
                for j in range(self.model.count):
                    joints[j] = self.trial[j]
                distance, stride = tried, min(stride * GROW, 4.0)
            else:
                stride = max(stride * SHRINK, 1e-3)
            if distance < 0.97 * milestone:
                milestone, deadline = distance, steps + PATIENCE * self.model.count
            self.record(joints)
        return distance, steps

    def wander(
        self, joints: cython.double[::1], seen: cython.double[:, ::1], size: cython.double
    ) -> None:
        """The method as published: one step of fixed size per observation, and none undone."""
        self.begin(joints)
        if seen.shape[1] != 3:
            raise ValueError('an observation has three coordinates')
        before: cython.double = 0
        n: cython.Py_ssize_t
        j: cython.Py_ssize_t
        for n in range(seen.shape[0]):
            if n:
                for j in range(self.model.count):
                    joints[j] = self.act(j, joints[j], size)
            target: Vector = vector(cython.address(seen[n, 0]))
            after: cython.double = self.model.distance(cython.address(joints[0]), target)
            if n:
                self.learn(after < before)
            before = after
            self.record(joints)

    @cython.cfunc
    def begin(self, joints: cython.double[::1]) -> cython.void:
        if joints.shape[0] != self.model.count:
            raise ValueError(f'{joints.shape[0]} positions for {self.model.count} joints')
        self.chances[:, :] = 1.0 / self.chances.shape[1]

    @cython.cfunc
    def record(self, joints: cython.double[::1]) -> cython.void:
        if self.history is not None:
            self.history.append((np.array(joints), np.array(self.chances)))

    @cython.cfunc
    def uniform(self) -> cython.double:
        """The next number in [0, 1), from the top bits of a 64-bit congruential generator."""
        multiplier: cython.ulonglong = 6364136223846793005
        self.random = self.random * multiplier + 1
        return (self.random >> 11) / 9007199254740992.0

    @cython.cfunc
    def act(
        self, j: cython.Py_ssize_t, position: cython.double, size: cython.double
    ) -> cython.double:
        """Draw joint j's action, and return where it leads within the limits."""
        draw: cython.double = self.uniform()
        action: cython.int = 0
        while action < self.chances.shape[1] - 1 and draw >= self.chances[j, action]:
            draw -= self.chances[j, action]
            action += 1
        self.chosen[j] = action
        if action < 2:
            position += -size if action else size
        return min(max(position, self.model.lower[j]), self.model.upper[j])

    @cython.cfunc
    def learn(self, rewarded: cython.bint) -> cython.void:
        """Move probability between each automaton's chosen action and its others."""
        others: cython.Py_ssize_t = self.chances.shape[1] - 1
        j: cython.Py_ssize_t
        other: cython.Py_ssize_t
        moved: cython.double
        for j in range(self.model.count):
            p: cython.p_double = cython.address(self.chances[j, 0])
            chosen: cython.int = self.chosen[j]
            share: cython.double = self.loss(p[chosen], self.penalty) / others
            for other in range(others + 1):
                if other == chosen:
                    continue
                if rewarded:
                    rate: cython.double = self.reward
                    moved = self.loss(
                        p[other], rate / others if self.scheme == DISCRETISED else rate
                    )
                elif self.scheme == LINEAR:
                    moved = self.penalty * (p[other] - 1.0 / others)
                else:
                    moved = -share
                p[other] -= moved
                p[chosen] += moved

    @cython.cfunc
    def loss(self, chance: cython.double, rate: cython.double) -> cython.double:
        """What an action gives up: a part of its chance, a fixed step, or a part of its square."""
        if self.scheme == DISCRETISED:
            return min(rate, chance)
        return rate * chance * (1.0 if self.scheme == LINEAR else chance)
