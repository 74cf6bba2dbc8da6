"""Among the optimal alignments, the one that asclite gives.

asclite fills the whole lattice and traces back from the end, preferring a pair, then an insertion, then a deletion,
each time with the last speaker first. Knowing the optimal gain, a depth-first search in that order finds the same
path without the lattice: the bound cuts off every move that cannot reach it.
"""

from typing import Any

import numpy as np

from rtscore.align.bound import entry
from rtscore.align.graph import Graph, Path
from rtscore.align.kernels import helper, kernel
from rtscore.align.problem import GAIN_SHIFT, SCALE, Problem
from rtscore.model.times import Integers

# Columns of the stack, before the positions: the next move to try, and what the move that led here took.
_NODE, _GAIN, _MOVE, _TOOK_NODE, _TOOK_POSITION, _POSITIONS = 0, 1, 2, 3, 4, 5
_IMPOSSIBLE, _MADE, _EXHAUSTED = 0, 1, 2
# Room for this many states is tried in turn. Past the last, the search's own optimal alignment stands.
_STATES = (1 << 12, 1 << 17, 1 << 21)


@helper
def _move(problem: Any, starts: Any, state: Any, move: int, to: Any) -> int:
    for column in range(len(state)):
        to[column] = state[column]
    to[_MOVE], to[_TOOK_NODE], to[_TOOK_POSITION] = 0, 0, 0
    j, streams = state[_NODE], len(starts)
    # A join is resolved before anything else moves.
    for column in range(_POSITIONS - 1, len(state)):
        link = problem.sequence[j] if column < _POSITIONS else problem.streams[state[column]]
        if link.other >= 0:
            to[_NODE if column < _POSITIONS else column] = link.other if move else link.prev
            to[_GAIN] -= link.other_toll if move else link.toll
            return _MADE if move < 2 else _EXHAUSTED
    if move > 2 * streams:
        return _EXHAUSTED
    if move <= streams:
        if j == 0:
            return _IMPOSSIBLE
        to[_NODE], to[_TOOK_NODE] = problem.sequence[j].prev, j
    if move != streams:
        k = streams - 1 - move if move < streams else 2 * streams - move
        position = state[_POSITIONS + k]
        if position == starts[k]:
            return _IMPOSSIBLE
        to[_POSITIONS + k], to[_TOOK_POSITION] = problem.streams[position].prev, position
        if move < streams:
            gain = problem.gains[problem.band[j, k, 2] + position] >> GAIN_SHIFT
            to[_GAIN] += gain * SCALE
            return _MADE if gain >= 0 else _IMPOSSIBLE
    return _MADE


@kernel
def _descend(problem: Any, starts: Any, optimum: int, stack: Any, seen: Any) -> int:
    """The depth at which `stack` holds the path, or -1 if `seen`, a hash table of best gains by state, fills up."""
    depth = filled = 0
    while depth >= 0 and 2 * filled < len(seen):
        state, to = stack[depth], stack[depth + 1]
        outcome = _move(problem, starts, state, state[_MOVE], to)
        state[_MOVE] += 1
        if outcome != _MADE:
            depth -= outcome == _EXHAUSTED
            continue
        j = to[_NODE]
        bound, mixed, remaining = problem.income[j], j + 1, j
        for k in range(len(starts)):
            bound += entry(problem, j, k, to[_POSITIONS + k])
            remaining += to[_POSITIONS + k] - starts[k]
            mixed = ((mixed ^ (mixed >> 31)) * 0x2545F4914F6CDD1D + to[_POSITIONS + k]) * 0x5851F42D4C957F2D
        if to[_GAIN] + bound < optimum:
            continue
        if remaining == 0:
            return depth + 1
        slot = (mixed >> 32) & (len(seen) - 1)
        while seen[slot, 0] != 0 and seen[slot, 0] != mixed:
            slot = (slot + 1) & (len(seen) - 1)
        if seen[slot, 0] == 0 or seen[slot, 1] < to[_GAIN]:
            filled += 1
            seen[slot, 0], seen[slot, 1] = mixed, to[_GAIN]
            depth += 1
    return -1


def preferred_path(problem: Problem, hypothesis: Graph, nodes: Graph, starts: Integers, optimum: int) -> Path | None:
    """The problem's table must be filled for the whole sequence, and its words free to pair at any time."""
    stack = np.zeros((len(hypothesis) + len(nodes) + 2, _POSITIONS + len(starts)), np.int64)
    for states in _STATES:
        stack[0] = len(hypothesis) - 1, 0, 0, 0, 0, *starts[1:] - 1, len(nodes) - 1
        if (depth := _descend(problem, starts, optimum, stack, np.zeros((states, 2), np.int64))) >= 0:
            ours, theirs = (
                nodes["token"][stack[depth:0:-1, _TOOK_POSITION]],
                hypothesis["token"][stack[depth:0:-1, _TOOK_NODE]],
            )
            return Path(ours, theirs)
    return None
