"""The grid learner: one Q-table over cells and moves, filled by episodes and by replay.

    Q(s, a) <- cost(s, a) + min(Q(s', a), V(s') + turn)      V(s') = min over b of Q(s', b)

Every turn costs the same, so V alone fixes the whole table: Q(s, a) is the cheapest way to go
straight on and then turn. ``value`` holds V where it is known, both learners write it through
`_learn`, and routes are read from it. Episodes also keep a row of lower bounds for each cell
that they touch.
"""

# mypy: disable-error-code="attr-defined, valid-type"

from typing import Any

import cython
import numpy as np

from hazmat_qplanner.learning import moves

NEVER = cython.declare(cython.int, moves.NEVER)
FLAT = cython.declare(cython.int, moves.FLAT)
DX = cython.declare(cython.int[8], [x for x, _ in moves.MOVES])
DY = cython.declare(cython.int[8], [y for _, y in moves.MOVES])
LENGTH = cython.declare(cython.int[8], [moves.STRAIGHT, moves.DIAGONAL] * 4)
LOWEST_BIT = cython.declare(cython.int[256], [(n & -n).bit_length() - 1 for n in range(256)])
NARROWEST_BAND = cython.declare(cython.int, 2 * moves.CELL_COST)
SHORT_EPISODE = cython.declare(cython.int, 16)  # steps, where replay does the long-range work

# An entry of a row is twice its cost, plus 1 while it is only a lower bound. The minimum of two
# entries is then exact just when an exact one attains it.
Entry = cython.typedef(cython.longlong)
Leg = cython.struct(cost=cython.int, end=cython.int, rest=cython.int)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _backup(step: Entry, straight_on: Entry, after_turn: Entry) -> Entry:
    """The update rule, for episodes and replay alike."""
    return step + min(straight_on, after_turn)


@cython.cfunc
@cython.inline
@cython.nogil
@cython.exceptval(check=False)
def _at_least(entry: Entry, cost: Entry) -> Entry:
    return entry if entry >= 2 * cost else 2 * cost + 1


@cython.final
@cython.cclass
class QTable:
    """The table for one goal at a time. Cells are indices into the flattened terrain."""

    value: cython.int[::1]
    terrain: cython.ushort[::1]
    width: cython.int
    offset: cython.int[8]
    turn: cython.int
    straight: cython.int  # the cost of a move on open floor
    shortcut: cython.int  # what a diagonal move saves over two of those
    goal: cython.int
    arrival: cython.int  # the move that reaches the goal without a turn, or -1 for any
    start: cython.int  # -1 while the whole table is learned
    start_x: cython.int
    start_y: cython.int
    heading: cython.int
    first: cython.int  # `value` is NEVER outside first..last
    last: cython.int

    # Replay. V is exact wherever V + (open-floor cost from the start) <= exact_to.
    exact_to: cython.int
    rays: cython.int[:, ::1]  # (cell, move, Q): lines of updates that wait for the next band
    ray_count: cython.int
    changed: cython.int[::1]  # cells with a new V, at which no turn has been replayed yet
    changed_count: cython.int
    lowest_change: cython.int
    longest_ray: cython.int

    # Episodes.
    row_of: cython.int[::1]  # 0 for a cell without a row
    rows: cython.uint[:, ::1]  # eight entries, then the cell
    row_count: cython.int
    walk: cython.int[:, ::1]
    lengths: cython.int[::1]
    starts: cython.int[::1]  # of a whole table's episodes; those before `settled` are exact
    settled: cython.int
    random: cython.ulonglong
    epsilon_end: cython.double
    epsilon_gap: cython.double
    epsilon_decay: cython.double
    replay: cython.longlong
    episode_steps: cython.int

    episodes = cython.declare(cython.int, visibility='readonly')
    steps = cython.declare(cython.longlong, visibility='readonly')
    replay_updates = cython.declare(cython.longlong, visibility='readonly')
    known = cython.declare(cython.int, visibility='readonly')  # cells with a value
    overflowed = cython.declare(cython.bint, visibility='readonly')

    def __init__(self, terrain: Any, value: Any, turn: cython.int, headings: cython.int) -> None:
        self.terrain, self.width = terrain.reshape(-1), terrain.shape[1]
        self.value, self.turn = value.reshape(-1), turn
        for move in range(8):
            self.offset[move] = DX[move] + DY[move] * self.width
        self.straight = FLAT * LENGTH[0]
        self.shortcut = FLAT * (2 * LENGTH[0] - LENGTH[1]) if headings == 8 else 0
        self.first, self.last, self.longest_ray = 0, -1, max(terrain.shape)

    def configure(self, config: Any, free_cells: cython.int) -> None:
        """Take the schedule, the seed and the share of replay for the next training."""
        self.epsilon_end, self.epsilon_decay = config.epsilon_end, config.epsilon_decay
        self.epsilon_gap = config.epsilon_start - config.epsilon_end
        self.replay, self.random = config.replay, config.seed
        self.episode_steps = SHORT_EPISODE if self.replay else max(free_cells, SHORT_EPISODE)

    def aim(self, goal: cython.int, arrival: cython.int) -> None:
        """Say which goal the values belong to."""
        self.goal, self.arrival = goal, arrival

    def begin(self, start: cython.int, heading: cython.int, starts: Any = None) -> None:
        """Forget all, to learn the way from ``start``, or with -1 the ways from all ``starts``."""
        if not self.row_count:  # a table that is only read needs no buffers
            self.rays, self.walk = np.empty((1024, 3), np.intc), np.empty((64, 2), np.intc)
            self.changed, self.lengths = np.empty(8192, np.intc), np.empty(64, np.intc)
            self.rows, self.row_count = np.empty((256, 9), np.uintc), 1
            self.row_of = np.zeros(self.terrain.shape[0], np.intc)
        self.start, self.heading, self.settled = start, heading, 0
        self.start_x, self.start_y = start % self.width, start // self.width
        if start < 0:
            self.starts = starts
        index: cython.int
        for index in range(self.first, self.last + 1):
            self.value[index] = NEVER
        for index in range(1, self.row_count):
            self.row_of[self.rows[index, 8]] = 0
        self.row_count, self.changed_count, self.ray_count = 1, 0, 8
        self.episodes = self.steps = self.replay_updates = self.known = self.overflowed = 0
        self.first = self.last = self.goal
        self.value[self.goal] = 0
        self.exact_to = self._from_start(self.goal) - 1
        for index in range(8):
            self.rays[index, 0], self.rays[index, 1] = self.goal, index
            self.rays[index, 2] = self._turn(self.arrival, index)

    def train(self, updates: cython.longlong) -> cython.bint:
        """Learn until the table is certified, and say so, or for about that many more updates."""
        done: cython.bint = False
        updates += self.steps + self.episodes + self.replay_updates
        with cython.nogil:
            while not done and self.steps + self.episodes + self.replay_updates < updates:
                done = self._episode() or self.overflowed
                while not done and self.replay_updates < self.replay * (self.steps + self.episodes):
                    done = self._replay_band() or self.overflowed
        return done and not self.overflowed

    def episode_lengths(self) -> list:
        """The steps of each episode so far."""
        return [self.lengths[episode] for episode in range(self.episodes)]

    def read(self, start: cython.int, heading: cython.int) -> Any:
        """The greedy walk as (cost, cells at which it starts, turns and ends), or None.

        Each leg must cost just what the table promised, so the walk ends on any table.
        """
        cells = [start]
        if start == self.goal:
            return 0, cells
        leg: Leg = self._best_leg(
            start, heading, min(self.value[start], NEVER - 1 - self.turn) + self.turn
        )
        cost: cython.int = leg.cost
        while leg.end >= 0:
            cells.append(leg.end)
            if leg.end == self.goal:
                return cost, cells
            promised: cython.int = leg.rest
            leg = self._best_leg(leg.end, -1, promised)
            if leg.cost != promised:
                break
        return None

    # ---- The table

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _open(self, cell: cython.int, move: cython.int) -> cython.bint:
        return self.terrain[cell] >> 8 + move & 1

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _step(self, into: cython.int, move: cython.int) -> cython.int:
        return LENGTH[move] * (self.terrain[into] & 255)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _turn(self, heading: cython.int, move: cython.int) -> cython.int:
        return self.turn if 0 <= heading != move else 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _open_floor(self, x: cython.int, y: cython.int) -> cython.int:
        """A lower bound on the cost of going x columns and y rows."""
        x, y = max(x, -x), max(y, -y)
        return self.straight * (x + y) - self.shortcut * min(x, y)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _from_start(self, cell: cython.int) -> cython.int:
        if self.start < 0:
            return 0
        return self._open_floor(cell % self.width - self.start_x, cell // self.width - self.start_y)

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _learn(self, cell: cython.int, cost: cython.int, announce: cython.bint) -> cython.void:
        """Lower V, and if ``announce``, have replay try turning there."""
        self.value[cell] = cost
        self.changed[self.changed_count] = cell
        self.changed_count += announce

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _make_room(self) -> cython.int:
        """Ensure that the buffers can take what one more ray or step adds."""
        while (
            self.changed_count + self.longest_ray >= self.changed.shape[0]
            or self.ray_count == self.rays.shape[0]
        ):
            with cython.gil:
                self.changed, self.rays = _doubled(self.changed), _doubled(self.rays)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _best_leg(self, cell: cython.int, heading: cython.int, limit: cython.int) -> Leg:
        """The greedy choice: the straight run that starts the cheapest route within ``limit``."""
        best: Leg = Leg(limit, -1, 0)
        known_below: cython.int = NEVER if self.turn >= NARROWEST_BAND else 0  # else V may yet fall
        move: cython.int
        for move in range(8):
            here: cython.int = cell
            spent: cython.int = self._turn(heading, move)
            x: cython.int = cell % self.width - self.goal % self.width
            y: cython.int = cell // self.width - self.goal // self.width
            while self._open(here, move) and spent + self._open_floor(x, y) <= best.cost:
                here, x, y = here + self.offset[move], x + DX[move], y + DY[move]
                spent += self._step(here, move)
                rest: cython.int = self.value[here]
                if best.cost - spent < rest < known_below:
                    break  # no way on from here, straight or not, is cheap enough
                turn: cython.int = (
                    self._turn(self.arrival, move) if here == self.goal else self.turn
                )
                if rest <= best.cost - spent - turn:
                    best = Leg(spent + turn + rest, here, rest)
        return best

    # ---- Replay: outward from the goal, cheapest first, one band of costs at a time

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _replay_band(self) -> cython.int:
        """Make the next band exact, and return whether that certifies the table.

        A band is one turn wide, so within it updates only run straight on, and their order is
        free. Turns at the cells that it changed belong to the next band.
        """
        limit: cython.int = self.exact_to + max(self.turn, NARROWEST_BAND)
        self.overflowed = limit >= NEVER - 2 * self.turn
        waiting: cython.int = self.ray_count
        turning: cython.int = self.changed_count
        self.ray_count, self.lowest_change = 0, NEVER
        index: cython.int
        for index in range(waiting):
            self._make_room()
            self._run_ray(self.rays[index, 0], self.rays[index, 1], self.rays[index, 2], limit)
        for index in range(turning):
            self._turn_at(self.changed[index], limit)
        self.changed_count -= turning
        for index in range(self.changed_count):
            self.changed[index] = self.changed[turning + index]
        self.exact_to = min(limit, self.lowest_change + self.turn)
        if not (self.ray_count or self.changed_count):
            return True
        # The first corner of any cheaper route would be exact by now.
        reach: cython.int = min(self.exact_to + self.turn, NEVER - 1)
        return self.start >= 0 and self._best_leg(self.start, self.heading, reach).end >= 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _turn_at(self, cell: cython.int, limit: cython.int) -> cython.int:
        """Start a ray for each move into ``cell`` that could gain from turning there."""
        cost: cython.int = self.value[cell]
        along: cython.int = cost + self._step(cell, 0)
        across: cython.int = cost + self._step(cell, 1)
        gains: cython.int = 0
        side: cython.int
        for side in range(8):
            gains |= (
                self.value[cell + self.offset[side]] > (across if side & 1 else along)
            ) << side
        gains &= self.terrain[cell] >> 8
        while gains:
            move: cython.int = LOWEST_BIT[gains] ^ 4
            gains &= gains - 1
            ahead: cython.int = cell + self.offset[move]
            # Where turning one cell later is cheaper, that cell's ray covers this one.
            if not self._open(cell, move) or self.value[ahead] + self._step(ahead, move) >= cost:
                self._make_room()
                self._run_ray(cell, move, NEVER, limit)
        return 0

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(check=False)
    def _run_ray(
        self, cell: cython.int, move: cython.int, cost: cython.int, limit: cython.int
    ) -> cython.void:
        """Update Q(s, move) back from Q(cell, move) <= ``cost``, while it beats turning at s."""
        turn: cython.int = self.turn
        offset: cython.int = self.offset[move]
        dx: cython.int = DX[move]
        dy: cython.int = DY[move]
        focused: cython.bint = self.start >= 0
        x: cython.int = cell % self.width - self.start_x
        y: cython.int = cell // self.width - self.start_y
        lowest: cython.int = self.lowest_change
        updates: cython.int = 0
        new: cython.int = 0
        while self._open(cell, move ^ 4):
            update: cython.int = _backup(self._step(cell, move), cost, self.value[cell] + turn)
            known: cython.int = self.value[cell - offset]
            if update >= known + turn:
                break
            x, y = x - dx, y - dy
            priority: cython.int = update + (self._open_floor(x, y) if focused else 0)
            if priority > limit:
                self.rays[self.ray_count, 0], self.rays[self.ray_count, 1] = cell, move
                self.rays[self.ray_count, 2] = cost
                self.ray_count += 1
                break
            cell, cost, updates = cell - offset, update, updates + 1
            if update < known:
                # In a band one turn wide, a cell that changes again is announced already.
                self._learn(cell, update, (known == NEVER) | (turn < NARROWEST_BAND))
                lowest, new = min(lowest, priority), new + (known == NEVER)
        self.first, self.last = min(self.first, cell), max(self.last, cell)
        self.lowest_change = lowest
        self.replay_updates += updates
        self.known += new

    # ---- Episodes: epsilon-greedy walks that raise lower bounds until they are exact

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _episode(self) -> cython.int:
        """Walk and update, update the walk again backward, and return whether that certifies."""
        cell: cython.int = self.start
        if cell < 0:
            cell = self.starts[self._below(self.starts.shape[0]) if self.replay else self.settled]
        heading: cython.int = self.heading
        epsilon: cython.double = self.epsilon_end + self.epsilon_gap
        self.epsilon_gap *= self.epsilon_decay
        steps: cython.int = 0
        while cell != self.goal and steps < self.episode_steps and self.terrain[cell] >> 8:
            row: cython.int = self._row(cell)
            move: cython.int = self._greedy(row, heading)
            if self.start < 0 and not self.rows[row, move] & 1:
                break  # a whole table has nothing to learn on the rest of this way
            if self._below(1 << 30) < epsilon * (1 << 30):
                move = self._below(8)
                while not self._open(cell, move):
                    move = self._below(8)
            if steps == self.walk.shape[0]:
                with cython.gil:
                    self.walk = _doubled(self.walk)
            self.walk[steps, 0], self.walk[steps, 1] = row, move
            self._update(row, move)
            cell, heading, steps = cell + self.offset[move], move, steps + 1
        step: cython.int
        for step in range(steps - 1, -1, -1):
            self._update(self.walk[step, 0], self.walk[step, 1])
        if self.episodes == self.lengths.shape[0]:
            with cython.gil:
                self.lengths = _doubled(self.lengths)
        self.lengths[self.episodes] = steps
        self.episodes += 1
        self.steps += steps
        if self.start >= 0:
            if steps == 0:  # the start is the goal, or has no move
                return True
            row = self._row(self.start)
            return not self.rows[row, self._greedy(row, self.heading)] & 1
        while self.settled < self.starts.shape[0] and not self.replay:
            if self.value[self.starts[self.settled]] == NEVER:
                break
            self.settled += 1
        return self.settled == self.starts.shape[0]

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _greedy(self, row: cython.int, heading: cython.int) -> cython.int:
        best: Entry = 1 << 62
        move: cython.int
        for move in range(8):
            entry: Entry = self.rows[row, move] + 2 * cython.cast(Entry, self._turn(heading, move))
            best = min(best, entry << 3 | move)
        return best & 7

    @cython.cfunc
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _update(self, row: cython.int, move: cython.int) -> cython.int:
        cell: cython.int = self.rows[row, 8]
        after: cython.int = cell + self.offset[move]
        straight_on: Entry = 2 * self._turn(self.arrival, move)
        best: Entry = 0
        if after != self.goal:
            there: cython.int = self._row(after)
            straight_on, best = self.rows[there, move], self._least(there)
            if self.replay:  # it has found V, or shown that V lies beyond its frontier
                frontier: cython.int = self.exact_to + 1 - self._from_start(after)
                exact: cython.bint = self.value[after] < frontier
                best = 2 * self.value[after] if exact else _at_least(best, frontier)
                straight_on = _at_least(straight_on, best >> 1)
        entry: Entry = _backup(2 * self._step(after, move), straight_on, best + 2 * self.turn)
        self.overflowed |= entry >> 1 >= NEVER
        if self.rows[row, move] & 1:
            self.rows[row, move] = _at_least(entry, self.rows[row, move] >> 1)
        best = self._least(row)
        if not best & 1 and best >> 1 < self.value[cell]:
            self._make_room()
            self.known += self.value[cell] == NEVER
            self._learn(cell, best >> 1, self.replay > 0)
            self.first, self.last = min(self.first, cell), max(self.last, cell)
        return 0

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _least(self, row: cython.int) -> Entry:
        least: cython.uint = self.rows[row, 0]
        move: cython.int
        for move in range(1, 8):
            least = min(least, self.rows[row, move])
        return least

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(-1, check=False)
    def _row(self, cell: cython.int) -> cython.int:
        """The cell's row. A new one starts at the cost with no obstacles."""
        if self.row_of[cell]:
            return self.row_of[cell]
        row: cython.int = self.row_count
        if row == self.rows.shape[0]:
            with cython.gil:
                self.rows = _doubled(self.rows)
        self.row_of[cell], self.rows[row, 8], self.row_count = row, cell, row + 1
        x: cython.int = self.goal % self.width - cell % self.width
        y: cython.int = self.goal // self.width - cell // self.width
        far: cython.int = max(x, -x, y, -y)
        move: cython.int
        for move in range(8):
            cost: cython.uint = FLAT * LENGTH[move] + self._open_floor(x - DX[move], y - DY[move])
            cost += 0 if x == far * DX[move] and y == far * DY[move] else self.turn
            self.rows[row, move] = 2 * cost + 1 if self._open(cell, move) else 0xFFFFFFFF
        return row

    @cython.cfunc
    @cython.inline
    @cython.nogil
    @cython.exceptval(check=False)
    def _below(self, count: cython.int) -> cython.int:
        """A random number in 0..count-1, from the high bits of Knuth's 64-bit generator."""
        self.random = self.random * MULTIPLIER + INCREMENT
        return (self.random >> 32) * count >> 32


MULTIPLIER = cython.declare(cython.ulonglong, 6364136223846793005)
INCREMENT = cython.declare(cython.ulonglong, 1442695040888963407)


def _doubled(buffer: Any) -> Any:
    return np.concatenate([buffer, np.empty_like(buffer)])
