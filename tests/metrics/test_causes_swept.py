"""Each fault of diarization, for every person, pair and strength, gets 80% of the error of its own hypothesis.

The only exceptions are hypotheses that another fault makes too, and each is built again here by that other fault.
Set RTSCORE_SEEDS=16 to sweep all of AMI.
"""

import random

import numpy as np
import pytest

import rtscore
from tests.metrics import faults
from tests.metrics.sweeps import SWEEPS, clear_of, of, people, relabelled, seconds, seconds_alone, without
from tests.metrics.test_causes import SEEDS
from tests.metrics.test_causes_on_corpora import segments
from tests.support import CORPORA

pytestmark = pytest.mark.filterwarnings("ignore::rtscore.ScoringWarning")


def ami(number):
    """The first has one person who says 30 times as much as another."""
    meetings = list(segments(CORPORA / "ami/ref.rttm", 1).values())
    return [(who, round(a, 3), round(b, 3)) for who, a, b, _ in meetings[(12 + 7 * number) % 16]]


def synthetic(seed):
    return sorted(faults.meeting(random.Random(seed)), key=lambda turn: turn[1])


def shares(turns, hypotheses):
    """Of each hypothesis that has errors, by its number."""
    heard = {f"{number:05}": each for number, each in enumerate(hypotheses)}
    located = rtscore.der({name: list(turns) for name in heard}, heard, explain=True).explanation.located
    amounts = np.zeros((len(heard), len(located.causes)))
    for each in located.faults:
        np.add.at(amounts, (each.place, each.cause), each.amount)
    return {n: dict(zip(located.causes, row / row.sum(), strict=True)) for n, row in enumerate(amounts) if row.any()}


def nameless(turns):
    return {frozenset(each[1:] for each in of(turns, who)) for who in people(turns)}


def is_a_split_but_for_a_trace(turns, did, heard, got):
    """Most of A goes to B's label. So it does if A is split, and B, who adds a tenth to that error, has no label."""
    talkative, quiet = did[:2]
    kept = set(of(heard, talkative))
    split = relabelled(turns, kept, {talkative: "new"})
    is_same = nameless(relabelled(split, set(turns), {quiet: talkative})) == nameless(heard)
    return is_same and got["split_speakers"] >= 10 * got["merged_speakers"]


def is_one_sided(turns, did, heard, got):
    """One of the two never speaks alone during the swap, or outside it. So only the other's turns are given away."""
    alone, unchanged = seconds_alone(turns), set(heard)
    for quiet, other in (did[:2], did[1::-1]):
        for is_swapped in (True, False):
            part = {each for each in turns if (each not in unchanged) == is_swapped}
            if not any(alone[each] for each in of(part, quiet)):
                unseen = {each[1:] for each in of(part, quiet)}
                sides = heard, relabelled(turns, part, {other: quiet})
                ours, theirs = (nameless([each for each in side if each[1:] not in unseen]) for side in sides)
                return ours == theirs
    return False


def is_of_short_turns_or_one_sided(turns, did, heard, got):
    """If only short turns change their labels, that is the fault of short turns that go to somebody else."""
    changed = without(turns, set(heard))
    kept = without(of(turns, did[0]) + of(turns, did[1]), set(changed))
    is_short = any(all(end - start < 2 for _, start, end in part) for part in (changed, kept))
    return is_short or is_one_sided(turns, did, heard, got)


def is_lost_overlap(turns, did, heard, got):
    """The short turns that are dropped lie wholly in overlap, so a system that misses that overlap drops them too."""
    return not any(clear_of(each, turns) for each in without(turns, set(heard))) and got["overlap"] >= 0.8


def is_mostly_short_or_overlapped(turns, did, heard, got):
    """Over a fifth of what is dropped is short turns, or turns that are in overlap but for a boundary's second. Those
    are the other two faults, and the rest alone gets its due."""
    dropped = without(turns, set(heard))
    plain = [each for each in dropped if each[2] - each[1] >= 2 and seconds_alone(turns)[each] > 1]
    return got["missed_speech"] + 1e-6 >= seconds(plain) / seconds(dropped)


SAME_AS_ANOTHER = {
    "merged_speakers": is_a_split_but_for_a_trace,
    "confused_speakers": is_of_short_turns_or_one_sided,
    "short_turns": is_lost_overlap,
    "missed_speech": is_mostly_short_or_overlapped,
}


@pytest.mark.parametrize("cause", SWEEPS)
@pytest.mark.parametrize("meeting", [pytest.param(ami, marks=pytest.mark.corpora), synthetic])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_case_of_a_fault_gets_the_blame(cause, meeting, seed):
    turns = tuple(meeting(seed))
    cases = list(SWEEPS[cause](random.Random(seed), turns))
    for number, got in shares(turns, [heard for _, heard in cases]).items():
        if got[cause] < 0.8:
            assert cause in SAME_AS_ANOTHER, (cases[number][0], got)
            assert SAME_AS_ANOTHER[cause](turns, *cases[number], got), (cases[number][0], got)
