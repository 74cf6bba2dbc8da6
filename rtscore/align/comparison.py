"""How two words compare, inside a kernel."""

from collections.abc import Callable
from typing import cast

from rtscore.align.graph import Node, Timed
from rtscore.align.kernels import helper
from rtscore.align.sameness import match_as_fragment

# Among alignments of one cost, that with the least sum of these is preferred: the one with most right words.
SAME, WRONG_SPEAKER, DIFFERENT = 0, 1, 2
APART = -1
# Remaining ties go to the least sum of `distance`, which is at most this.
FARTHEST = 1023
# In `distance`: what a tick of certain gap counts for, and the most that the ticks between two middles do.
_GAP_WEIGHT, _FARTHEST_MIDDLES = 16, 127

_match_as_fragment = cast(Callable[[Node, Node], bool], helper(match_as_fragment))


@helper
def compare(reference: Node, hypothesis: Node) -> int:
    """SAME, WRONG_SPEAKER or DIFFERENT; APART if they may not pair."""
    if reference.start >= hypothesis.end or hypothesis.start >= reference.end:
        return APART
    has_fragment = reference.fragment | hypothesis.fragment
    if reference.word != hypothesis.word and not (has_fragment and _match_as_fragment(reference, hypothesis)):
        return APART if reference.span | hypothesis.span else DIFFERENT
    return SAME if reference.speaker == hypothesis.speaker else WRONG_SPEAKER


@helper
def distance(one: Timed, other: Timed) -> int:
    """How far apart in time two words are. A gap between their spans is certain, so it outweighs their middles."""
    gap = max(max(one.earliest - other.latest, other.earliest - one.latest), 0)
    # A segment with the very times of a turn is that turn, though somebody else's word is as near.
    is_another_turn = one.earliest != other.earliest or one.latest != other.latest
    middles = min(abs(one.middle - other.middle) + is_another_turn, _FARTHEST_MIDDLES)
    return min(_GAP_WEIGHT * gap + middles, FARTHEST)
