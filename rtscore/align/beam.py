"""A beam search from the end of a window back to its beginning, guided by the bound.

A state is a sequence node, a position in each stream, and the stream that holds the current item, if any. Skipped
stream words are taken lazily, as a jump to the word being paired. A state's score is its gain so far, shifted left,
less a small penalty for each wrong pair, so that among equal gains fewer substitutions win. Its key adds the bound.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtscore.align.bound import entry
from rtscore.align.kernels import helper, kernel
from rtscore.align.problem import GAIN_SHIFT, SCALE
from rtscore.model.times import Integers

SCORE_SHIFT = 24
HOPELESS = -(1 << 62)

# Columns of a state, before its positions. NEXT links the states that wait at one node.
PARENT, NODE, PAIRED, HOLDER, NEXT, POSITIONS = 0, 1, 2, 3, 4, 5
_NOBODY = -1
# Columns of a route, by sequence node: the position paired with it (or -1), and the score and positions on arrival.
ROUTE_PAIRED, ROUTE_SCORE, ROUTE_POSITIONS = 0, 1, 2
UNVISITED = -2
# States are tested for dominance against this many of the best, and for equality against all.
_DOMINATORS = 48


class Memory(NamedTuple):
    """What a search writes to. Candidates are the states of one step, before the best are kept."""

    states: NDArray[np.int32]
    scores: Integers
    candidates: NDArray[np.int32]
    candidate_scores: Integers
    keys: Integers
    heap: Integers
    # The first waiting state by sequence node, the kept state by hash, and the toll to reach each position.
    waiting: Integers
    slots: Integers
    tolls: Integers

    @classmethod
    def reserve(cls, nodes: int, positions: int, streams: int, width: int, states: int) -> "Memory":
        room = 6 * width + 4 * streams + 64
        return cls(
            np.empty((states, POSITIONS + streams), np.int32),
            np.empty(states, np.int64),
            np.empty((room, POSITIONS + streams), np.int32),
            *np.empty((3, room), np.int64),
            np.empty(nodes, np.int64),
            np.full(4 << width.bit_length(), -1),
            np.empty(positions, np.int64),
        )


@helper
def _may_pair(holder: int, stream: int) -> bool:
    return holder < 0 or holder == stream


@helper
def _offer(
    problem: Any,
    memory: Any,
    count: int,
    state: int,
    j: int,
    target: int,
    k: int,
    paired: int,
    score: int,
    key: int,
) -> None:
    """Add the candidate that follows `state` by pairing position `paired` of stream k, or nothing if that is -1."""
    home, row = problem.sequence[target].home, memory.candidates[count]
    holder = k if paired >= 0 else memory.states[state, HOLDER]
    row[PARENT], row[NODE], row[PAIRED], row[HOLDER] = state, j, paired, _NOBODY if home == target else holder
    for each in range(problem.band.shape[1]):
        position = (
            problem.streams[paired].prev
            if paired >= 0 and each == k
            else memory.states[state, POSITIONS + each]
        )
        row[POSITIONS + each] = min(
            position, problem.band[target if _may_pair(holder, each) else home, each, 1]
        )
    memory.candidate_scores[count], memory.keys[count] = score, key


@helper
def _expand(problem: Any, memory: Any, j: int, target: int, toll: int, floor: int) -> tuple[int, int]:
    """Make every candidate at `target` whose key exceeds `floor`. Gives their number, and the best key without room."""
    states, tolls = memory.states, memory.tolls
    home, streams = problem.sequence[target].home, problem.band.shape[1]
    count, dropped = 0, HOPELESS
    state = memory.waiting[j]
    while state >= 0:
        score, holder = memory.scores[state] - (toll << SCORE_SHIFT), states[state, HOLDER]
        between_items, holding = problem.income[home], HOPELESS
        for k in range(streams):
            free = entry(problem, home, k, states[state, POSITIONS + k])
            between_items += free
            if _may_pair(holder, k):
                holding = max(holding, entry(problem, target, k, states[state, POSITIONS + k]) - free)
        key = score + ((between_items + holding) << SCORE_SHIFT)
        if key > floor and count < len(memory.keys):
            _offer(problem, memory, count, state, j, target, 0, -1, score, key)
            count += 1
        elif key > floor:
            dropped = max(dropped, key)

        for k in range(streams if problem.sequence[j].other < 0 else 0):
            if not _may_pair(holder, k):
                continue
            position, at = states[state, POSITIONS + k], problem.band[j, k, 2]
            others = between_items - entry(problem, home, k, position)
            ceiling = problem.prices[j] if problem.sequence[j].home == j else 0
            best_gain, lowest = 0, position
            tolls[position] = 0
            for i in range(position, problem.band[j, k, 0], -1):
                word, paid = problem.streams[i], tolls[i] if i >= lowest else -1
                if paid < 0:
                    continue
                if (
                    word.spine
                    and score + ((others + problem.table[at + i] + ceiling - paid) << SCORE_SHIFT) <= floor
                ):
                    break
                for branch in range(2 if word.other >= 0 else 1):
                    before, more = (word.prev, word.toll) if branch == 0 else (word.other, word.other_toll)
                    while lowest > before:
                        lowest -= 1
                        tolls[lowest] = -1
                    if tolls[before] < 0 or paid + more < tolls[before]:
                        tolls[before] = paid + more
                packed = problem.gains[at + i]
                gain = (((packed >> GAIN_SHIFT) * SCALE - paid) << SCORE_SHIFT) - (packed & 3)
                # Jumping further is pointless unless it gains more.
                if packed < 1 << GAIN_SHIFT or (gain <= best_gain and problem.streams[word.prev].spine):
                    continue
                best_gain = max(best_gain, gain)
                key = score + gain + ((others + entry(problem, target, k, word.prev)) << SCORE_SHIFT)
                if key > floor and count < len(memory.keys):
                    _offer(problem, memory, count, state, j, target, k, i, score + gain, key)
                    count += 1
                elif key > floor:
                    dropped = max(dropped, key)
        state = states[state, NEXT]
    return count, dropped


@helper
def _dominates(problem: Any, memory: Any, state: int, candidate: int) -> bool:
    """Whether a state has at least the candidate's score, and can reach its positions for free."""
    ours, theirs = memory.states[state], memory.candidates[candidate]
    if memory.scores[state] < memory.candidate_scores[candidate] or not _may_pair(
        ours[HOLDER], theirs[HOLDER]
    ):
        return False
    for column in range(POSITIONS, len(ours)):
        if ours[column] < theirs[column] or (
            ours[column] > theirs[column] and not problem.streams[theirs[column]].spine
        ):
            return False
    return True


@helper
def _sift(heap: Any, keys: Any, at: int, size: int) -> None:
    """Restore a heap of candidates whose top has the greatest key."""
    moved = heap[at]
    while 2 * at + 1 < size:
        child = 2 * at + 1
        if child + 1 < size and keys[heap[child + 1]] > keys[heap[child]]:
            child += 1
        if keys[heap[child]] <= keys[moved]:
            break
        heap[at], at = heap[child], child
    heap[at] = moved


@helper
def _keep_best(problem: Any, memory: Any, count: int, target: int, used: int, width: int) -> tuple[int, int]:
    """Make states of the best undominated candidates. Gives the number of states, and the best key left out."""
    heap, slots, first = memory.heap, memory.slots, used
    for candidate in range(count):
        heap[candidate] = candidate
    for at in range(count // 2 - 1, -1, -1):
        _sift(heap, memory.keys, at, count)
    dropped = HOPELESS
    for size in range(count - 1, -1, -1):
        candidate, heap[0] = heap[0], heap[size]
        _sift(heap, memory.keys, 0, size)
        row, mixed = memory.candidates[candidate], np.int64(memory.candidates[candidate, HOLDER])
        for column in range(POSITIONS, len(row)):
            mixed = (mixed + row[column]) * 0x2545F4914F6CDD1D
        slot = (mixed >> 32) & (len(slots) - 1)
        # Slots are never cleared: one that holds a state of an earlier step counts as free.
        redundant = False
        while slots[slot] >= first and not redundant:
            redundant = _dominates(problem, memory, slots[slot], candidate)
            slot = (slot + 1) & (len(slots) - 1)
        for state in range(first, min(used, first + _DOMINATORS)):
            if redundant:
                break
            redundant = _dominates(problem, memory, state, candidate)
        if redundant:
            continue
        if used - first == width:
            dropped = memory.keys[candidate]
            break
        for column in range(len(row)):
            memory.states[used, column] = row[column]
        memory.scores[used], slots[slot] = memory.candidate_scores[candidate], used
        used += 1
    for state in range(used - 1, first - 1, -1):
        memory.states[state, NEXT], memory.waiting[target] = memory.waiting[target], state
    return used, dropped


@kernel
def search(
    problem: Any,
    memory: Any,
    first: int,
    last: int,
    start: Any,
    pivot: Any,
    floor: int,
    width: int,
    route: Any,
) -> tuple[int, int, int, int]:
    """Look for a path that scores above `floor` and leaves every stream at or after its `pivot`.

    If there is one, the best goes into `route`. Gives the best
    score, the best key of a state that the beam dropped, the best key of one that came through, and the number
    of states made. With the pivots at the streams' starts, the last key is the score.
    """
    for j in range(first, last + 1):
        memory.waiting[j] = -1
    for slot in range(len(memory.slots)):
        memory.slots[slot] = -1
    root = memory.states[0]
    root[PARENT] = root[PAIRED] = root[HOLDER] = root[NEXT] = -1
    for k in range(len(start)):
        root[POSITIONS + k] = min(start[k], problem.band[last, k, 1])
    memory.scores[0] = memory.waiting[last] = 0
    used, dropped = 1, HOPELESS
    for j in range(last, first, -1):
        node = problem.sequence[j]
        for branch in range(2 if node.other >= 0 else 1):
            target, toll = (node.prev, node.toll) if branch == 0 else (node.other, node.other_toll)
            count, without_room = _expand(problem, memory, j, target, toll, floor)
            # However full the memory gets, every remaining step keeps room for a few states.
            room = max(min(width, len(memory.scores) - used - 8 * (j - first)), 1)
            used, left_out = _keep_best(problem, memory, count, target, used, room)
            dropped = max(dropped, max(without_room, left_out))

    winner, best, through = -1, floor, HOPELESS
    state = memory.waiting[first]
    while state >= 0:
        key, behind_pivots = memory.scores[state], True
        for k in range(len(start)):
            key += np.int64(entry(problem, first, k, memory.states[state, POSITIONS + k])) << SCORE_SHIFT
            behind_pivots &= memory.states[state, POSITIONS + k] >= pivot[k]
        through = max(through, key)
        if behind_pivots and memory.scores[state] > best:
            winner, best = state, memory.scores[state]
        state = memory.states[state, NEXT]
    if winner >= 0:
        for j in range(first + 1, last + 1):
            route[j, ROUTE_PAIRED] = UNVISITED
        route[first, ROUTE_SCORE] = best
    while winner > 0:
        step, parent = route[memory.states[winner, NODE]], memory.states[winner, PARENT]
        step[ROUTE_PAIRED], step[ROUTE_SCORE] = memory.states[winner, PAIRED], memory.scores[parent]
        for k in range(len(start)):
            step[ROUTE_POSITIONS + k] = memory.states[parent, POSITIONS + k]
        winner = parent
    return best, dropped, through, used
