"""A beam search from the end of a window back to its beginning, guided by the bound.

A state is a sequence node, a position in each stream, and the stream that holds the current item, if any. Skipped
stream words are taken lazily, as a jump to the word being paired. A state's score is its gain so far, shifted left,
less small penalties, so that among equal gains fewer substitutions win, and then words nearer in time. Its key adds
the bound.
"""

from typing import NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from rtscore.align.bound import entry
from rtscore.align.comparison import distance
from rtscore.align.kernels import helper, kernel
from rtscore.align.problem import GAIN_SHIFT, OUTCOME_MASK, SCORE_SHIFT, Problem, scaled_gain
from rtscore.align.windows import UNVISITED, Route, Window
from rtscore.model.times import Integers

HOPELESS, NO_MARGIN = -(1 << 62), 1 << 58
# In place of a state, a stream, a position or a toll.
_NONE = -1
# A state is tested for dominance against this many of the best, and against all that differ in only one stream.
_DOMINATORS = 16
# However full the memory gets, every remaining step keeps room for this many states.
_RESERVE = 8
# The most memory that one beam's states and positions take.
_STATE_BYTES = 384_000_000

STATE = np.dtype(
    [
        # The state that it came from, the sequence node that it passed on the way, and the position paired with that.
        ("parent", np.int32),
        ("node", np.int32),
        ("paired", np.int32),
        # The stream that has paired a word of the current item.
        ("holder", np.int32),
        # The next state that waits at the same node.
        ("next", np.int32),
    ],
    align=True,
)
# A move from a state, which may become a state itself: a pair with a position of a stream, or with none.
CANDIDATE = np.dtype(
    [("key", np.int64), ("score", np.int64), ("parent", np.int64), ("stream", np.int64), ("paired", np.int64)],
    align=True,
)
Candidates = NDArray[np.void]


class _Candidate(Protocol):
    score: int
    parent: int
    stream: int
    paired: int


class Entrants(NamedTuple):
    """Paths as they cross a cut: each one's score, and a row of its positions."""

    scores: Integers
    positions: Integers


class Memory(NamedTuple):
    """What a search writes to."""

    # These three are by state.
    states: NDArray[np.void]
    scores: Integers
    positions: NDArray[np.int32]
    # The moves of one step, and their indices as a heap by key.
    candidates: Candidates
    heap: Integers
    # By sequence node, the first state that waits there.
    waiting: Integers
    # A hash table of the states of one step. A slot that holds a state of an earlier step counts as free.
    slots: NDArray[np.int32]
    # By position, the least toll to jump there from the state being expanded.
    tolls: Integers

    @classmethod
    def reserve(cls, problem: Problem, steps: int, width: int, roots: int) -> Self:
        """Room for a full beam along both branches of every node, as far as the limit allows, and a reserve."""
        streams = problem.bands.shape[1]
        states = min(2 * width * steps, _STATE_BYTES // (STATE.itemsize + 4 * streams)) + 2 * _RESERVE * steps + roots
        moves = 8 * width + 4 * streams + 64
        return cls(
            states=np.empty(states + 1, STATE),
            scores=np.empty(states + 1, np.int64),
            positions=np.empty((states + 1, streams), np.int32),
            candidates=np.empty(moves, CANDIDATE),
            heap=np.empty(moves, np.int64),
            waiting=np.empty(len(problem.sequence), np.int64),
            slots=np.empty(2 << (width * streams).bit_length(), np.int32),
            tolls=np.empty(len(problem.streams), np.int64),
        )

    def survivors(self, finishers: int, floor: int) -> Entrants:
        """Of the states that came through a search, those with a key above `floor`."""
        finished = self.candidates[:finishers]
        states = finished["parent"][finished["key"] > floor]
        return Entrants(self.scores[states], self.positions[states])


class _Step(NamedTuple):
    """From sequence node `j` back to `target`. A move must beat `floor`, and lie within `margin` of the best."""

    j: int
    target: int
    toll: int
    floor: int
    margin: int


@helper
def _may_pair(holder: int, stream: int) -> bool:
    return holder < 0 or holder == stream


@helper
def _offer(candidates: Candidates, count: int, key: int, score: int, state: int, stream: int, paired: int) -> int:
    """Gives the new number of candidates. Once they fill the array, its last key is the best of all that overflow."""
    if count == len(candidates):
        candidates[count - 1].key = max(candidates[count - 1].key, key)
        return count
    move = candidates[count]
    move.key, move.score, move.parent, move.stream, move.paired = key, score, state, stream, paired
    return count + 1


@helper
def _without_overflow(candidates: Candidates, count: int, dropped: int) -> tuple[int, int]:
    """The number of whole candidates, and `dropped` raised to the best key that found no room."""
    if count == len(candidates):
        return count - 1, max(dropped, candidates[count - 1].key)
    return count, dropped


@helper
def _score(problem: Problem, pair: int) -> int:
    """Of an entry of `gains` or `worth`."""
    return (scaled_gain(pair) << SCORE_SHIFT) - (pair & OUTCOME_MASK) * problem.penalty


@helper
def _note_toll(tolls: Integers, lowest: int, position: int, toll: int) -> int:
    """Keep the least toll to a position. Entries below `lowest` are stale; gives the new `lowest`."""
    while lowest > position:
        lowest -= 1
        tolls[lowest] = _NONE
    if tolls[position] == _NONE or toll < tolls[position]:
        tolls[position] = toll
    return lowest


@helper
def _offer_pairs(
    problem: Problem, memory: Memory, step: _Step, state: int, k: int, others: int, count: int, bar: int
) -> tuple[int, int]:
    """Offer the pairs of the step's node with stream k's words whose keys exceed `bar`. Gives `count` and `bar` anew.

    `others` is the part of the bound that does not depend on this stream.
    """
    node, band, tolls = problem.sequence[step.j], problem.bands[step.j, k], memory.tolls
    row, position = band.offset, memory.positions[state, k]
    score = memory.scores[state] - (step.toll << SCORE_SHIFT)
    price = problem.prices[step.j] if node.home == step.j else 0
    best_gain, lowest = 0, position
    tolls[position] = 0
    for i in range(position, band.lowest, -1):
        if i < lowest or tolls[i] == _NONE:
            continue
        word, paid = problem.streams[i], tolls[i]
        # The table bounds every pair from here on down.
        if word.spine and score + ((others + problem.table[row + i] + price - paid) << SCORE_SHIFT) <= bar:
            break
        lowest = _note_toll(tolls, lowest, word.prev, paid + word.toll)
        if word.other >= 0:
            lowest = _note_toll(tolls, lowest, word.other, paid + word.other_toll)
        pair = problem.gains[row + i]
        if pair >> GAIN_SHIFT <= 0:
            continue
        gain = _score(problem, pair) - (paid << SCORE_SHIFT)
        if problem.by_time:
            gain -= distance(node, word)
        # Jumping further is pointless unless it gains more.
        if gain <= best_gain and problem.streams[word.prev].spine:
            continue
        best_gain = max(best_gain, gain)
        key = score + gain + ((others + entry(problem, step.target, k, word.prev)) << SCORE_SHIFT)
        if key > bar:
            count = _offer(memory.candidates, count, key, score + gain, state, k, i)
            bar = max(bar, key - step.margin)
    return count, bar


@helper
def _expand(problem: Problem, memory: Memory, step: _Step) -> tuple[int, int]:
    """Make the step's candidates. Gives their number, and a key that none left out, above the floor, exceeds."""
    home, streams = problem.sequence[step.target].home, problem.bands.shape[1]
    count, bar = 0, step.floor
    state = memory.waiting[step.j]
    while state != _NONE:
        score, holder = memory.scores[state] - (step.toll << SCORE_SHIFT), memory.states[state].holder
        # The bound on the items before the target's own, and the most that a stream adds by holding that one.
        between_items, holding = problem.income[home], 0 if home == step.target else HOPELESS
        for k in range(streams):
            free = entry(problem, home, k, memory.positions[state, k])
            between_items += free
            if home != step.target and _may_pair(holder, k):
                holding = max(holding, entry(problem, step.target, k, memory.positions[state, k]) - free)
        unpaired = score + ((between_items + holding) << SCORE_SHIFT)
        if unpaired > bar:
            count = _offer(memory.candidates, count, unpaired, score, state, _NONE, _NONE)
            bar = max(bar, unpaired - step.margin)
        if problem.sequence[step.j].other < 0:
            for k in range(streams):
                position = memory.positions[state, k]
                if position != problem.bands[step.j, k].lowest and _may_pair(holder, k):
                    others = between_items - entry(problem, home, k, position)
                    count, bar = _offer_pairs(problem, memory, step, state, k, others, count, bar)
        state = memory.states[state].next
    return _without_overflow(memory.candidates, count, bar if bar > step.floor else HOPELESS)


@helper
def _scrambled(position: int) -> int:
    mixed = position * 0x2545F4914F6CDD1D
    return (mixed ^ (mixed >> 29)) * 0x5851F42D4C957F2D


@helper
def _slot(memory: Memory, state: int, hashed: int, k: int, mask: int) -> int:
    """Where to look for the states that differ from this one only in stream k."""
    return ((hashed - _scrambled(memory.positions[state, k]) + _scrambled(-k)) >> 32) & mask


@helper
def _make_state(problem: Problem, memory: Memory, move: _Candidate, step: _Step, state: int) -> int:
    """Write a candidate out as a state, and give the hash of its positions."""
    made, home = memory.states[state], problem.sequence[step.target].home
    holder = memory.states[move.parent].holder if move.paired == _NONE else move.stream
    made.parent, made.node, made.paired = move.parent, step.j, move.paired
    made.holder = _NONE if home == step.target else holder
    memory.scores[state], hashed = move.score, 0
    for k in range(problem.bands.shape[1]):
        position = problem.streams[move.paired].prev if k == move.stream else memory.positions[move.parent, k]
        memory.positions[state, k] = min(
            position, problem.bands[step.target if _may_pair(holder, k) else home, k].highest
        )
        hashed += _scrambled(memory.positions[state, k])
    return hashed


@helper
def _dominates(problem: Problem, memory: Memory, target: int, state: int, other: int) -> bool:
    """Whether a state leads another by at least what the words that only the other has left could still gain."""
    lead = memory.scores[state] - memory.scores[other]
    if lead < 0 or not _may_pair(memory.states[state].holder, memory.states[other].holder):
        return False
    for k in range(problem.bands.shape[1]):
        position, other_position = memory.positions[state, k], memory.positions[other, k]
        if position != other_position and not problem.streams[min(position, other_position)].spine:
            return False
        for i in range(position + 1, other_position + 1):
            lead -= _score(problem, problem.worth[np.uint64(problem.bands[target, k].offset + i)])
            if lead < 0:
                return False
    return True


@helper
def _is_dominated(problem: Problem, memory: Memory, target: int, first: int, new: int, hashed: int, mask: int) -> bool:
    """Whether a new state adds nothing to this step's others, which begin at `first`."""
    for state in range(first, min(new, first + _DOMINATORS)):
        if _dominates(problem, memory, target, state, new):
            return True
    if new > first + _DOMINATORS:
        for k in range(problem.bands.shape[1]):
            slot = _slot(memory, new, hashed, k, mask)
            while memory.slots[slot] >= first:
                if _dominates(problem, memory, target, memory.slots[slot], new):
                    return True
                slot = (slot + 1) & mask
    return False


@helper
def _sift(heap: Integers, candidates: Candidates, at: int, size: int) -> None:
    """Restore a heap of candidates whose top has the greatest key."""
    moved = heap[at]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and candidates[heap[child + 1]].key > candidates[heap[child]].key:
            child += 1
        if candidates[heap[child]].key <= candidates[moved].key:
            break
        heap[at], at = heap[child], child
    heap[at] = moved


@helper
def _keep_best(problem: Problem, memory: Memory, step: _Step, count: int, used: int, width: int) -> tuple[int, int]:
    """Make states of the best undominated candidates. Gives the number of states, and the best key left out."""
    heap, slots, first, streams = memory.heap, memory.slots, used, problem.bands.shape[1]
    # A step uses only as much of the hash table as it needs, which then stays in the processor's cache.
    mask = len(slots) - 1
    while mask > 4 * count * streams:
        mask >>= 1
    for candidate in range(count):
        heap[candidate] = candidate
    for at in range(count // 2 - 1, -1, -1):
        _sift(heap, memory.candidates, at, count)
    dropped = HOPELESS
    for size in range(count - 1, -1, -1):
        move, heap[0] = memory.candidates[heap[0]], heap[size]
        _sift(heap, memory.candidates, 0, size)
        hashed = _make_state(problem, memory, move, step, used)
        if _is_dominated(problem, memory, step.target, first, used, hashed, mask):
            continue
        if used == first + width:
            dropped = move.key
            break
        if used >= first + _DOMINATORS:
            for k in range(streams):
                slot = _slot(memory, used, hashed, k, mask)
                while slots[slot] >= first:
                    slot = (slot + 1) & mask
                slots[slot] = used
        used += 1
    for state in range(used - 1, first - 1, -1):
        memory.states[state].next, memory.waiting[step.target] = memory.waiting[step.target], state
    return used, dropped


@helper
def _begin(memory: Memory, window: Window, roots: Entrants) -> None:
    """Empty the memory, but for the roots. They are the first states, and wait at the window's last node."""
    for j in range(window.first, window.last + 1):
        memory.waiting[j] = _NONE
    for slot in range(len(memory.slots)):
        memory.slots[slot] = _NONE
    for root in range(len(roots.scores) - 1, -1, -1):
        state = memory.states[root]
        state.parent, state.holder, state.next = _NONE, _NONE, memory.waiting[window.last]
        memory.waiting[window.last], memory.scores[root] = root, roots.scores[root]
        for k in range(len(window.pivot)):
            memory.positions[root, k] = roots.positions[root, k]


@helper
def _finish(problem: Problem, memory: Memory, window: Window) -> int:
    """Offer the states that came through, with their keys, as candidates. Gives their number."""
    count, state = 0, memory.waiting[window.first]
    while state != _NONE:
        key = memory.scores[state]
        for k in range(len(window.pivot)):
            key += entry(problem, window.first, k, memory.positions[state, k]) << SCORE_SHIFT
        count = _offer(memory.candidates, count, key, memory.scores[state], state, _NONE, _NONE)
        state = memory.states[state].next
    return count


@kernel
def search(
    problem: Problem, memory: Memory, window: Window, roots: Entrants, floor: int, width: int, margin: int
) -> tuple[int, int, int]:
    """Follow the paths from `roots` whose keys are above `floor`.

    Every such path is either followed to the end, or dominated by one that is, or scores no more than the best key
    dropped. Gives that key, the number of states made, and the number that came through, for `Memory.survivors`.
    """
    _begin(memory, window, roots)
    used, dropped = len(roots.scores), HOPELESS
    for j in range(window.last, window.first, -1):
        node = problem.sequence[j]
        for target, toll in ((node.prev, node.toll), (node.other, node.other_toll)):
            if target < 0:
                continue
            step = _Step(j, target, toll, floor, margin)
            count, not_offered = _expand(problem, memory, step)
            room = max(min(width, len(memory.scores) - used - 1 - _RESERVE * (j - window.first)), 1)
            used, not_kept = _keep_best(problem, memory, step, count, used, room)
            dropped = max(dropped, max(not_offered, not_kept))
    finishers, dropped = _without_overflow(memory.candidates, _finish(problem, memory, window), dropped)
    return dropped, used, finishers


@helper
def _is_past_pivot(memory: Memory, window: Window, state: int) -> bool:
    is_past = False
    for k in range(len(window.pivot)):
        is_past |= memory.positions[state, k] < window.pivot[k]
    return is_past


@kernel
def take_best(memory: Memory, window: Window, floor: int, route: Route) -> None:
    """After a search, make the route of the best path above `floor` that has gone past no pivot, if there is one."""
    state, finisher = _NONE, memory.waiting[window.first]
    while finisher != _NONE:
        if memory.scores[finisher] > floor and not _is_past_pivot(memory, window, finisher):
            state, floor = finisher, memory.scores[finisher]
        finisher = memory.states[finisher].next
    if state == _NONE:
        return
    for j in range(window.first + 1, window.last + 1):
        route.paired[j], route.scores[j] = UNVISITED, 0
    while memory.states[state].parent != _NONE:
        j, parent = memory.states[state].node, memory.states[state].parent
        route.paired[j], route.scores[j] = memory.states[state].paired, memory.scores[state] - memory.scores[parent]
        for k in range(len(window.pivot)):
            route.positions[j, k] = memory.positions[parent, k]
        state = parent
