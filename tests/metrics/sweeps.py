"""Every named fault of diarization, for each person or pair of a meeting and at each strength.

A meeting is a tuple of turns in order. A sweep yields what it did, and the hypothesis.
"""

from functools import cache
from itertools import accumulate, combinations, permutations

from tests.metrics import faults


def seconds(turns):
    return sum(end - start for _, start, end in turns)


def of(turns, who):
    return [each for each in turns if each[0] == who]


def some(chance, turns, share):
    return set(chance.sample(turns, max(round(share * len(turns)), 1))) if turns else set()


def relabelled(turns, chosen, names):
    return [(names.get(who, who) if (who, a, b) in chosen else who, a, b) for who, a, b in turns]


def without(turns, chosen):
    return [each for each in turns if each not in chosen]


def clear_of(turn, turns):
    """The parts of a turn in which nobody else speaks."""
    (who, start, end), parts = turn, []
    for other, a, b in turns:
        if other != who and a < end and b > start:
            parts, start = [*parts, (who, start, a)], b
    return [(w, a, b) for w, a, b in [*parts, (who, start, end)] if b > a]


@cache
def seconds_alone(turns):
    """By turn."""
    return {turn: seconds(clear_of(turn, turns)) for turn in turns}


def _most(own, share, turns):
    """The first of a person's turns, until they have that share of what the person says alone."""
    times = list(map(seconds_alone(turns).get, own))
    before, enough = accumulate(times, initial=0), share * sum(times)
    return {turn for turn, time in zip(own, before, strict=False) if time < enough or share == 1}


def people(turns):
    return sorted({who for who, _, _ in turns})


def merges(chance, turns):
    for one, other in permutations(people(turns), 2):
        own = of(turns, one)
        for share in (0.6, 0.8, 0.9, 1):
            for how, order in (("random", chance.sample(own, len(own))), ("first", own)):
                yield (one, other, share, how), relabelled(turns, _most(order, share, turns), {one: other})


def swaps(chance, turns):
    for one, other in combinations(people(turns), 2):
        for since, until in ((0.1, 1), (0.3, 1), (0.5, 1), (0.7, 1), (0.9, 1), (0.3, 0.6), (0.5, 0.6)):
            chosen = set(turns[int(since * len(turns)) : int(until * len(turns))])
            yield (one, other, since, until), relabelled(turns, chosen, {one: other, other: one})


def splits(chance, turns):
    for who in people(turns):
        own = of(turns, who)
        for share in (0.05, 0.2, 0.5, 0.8):
            yield (who, share, "random"), relabelled(turns, some(chance, own, share), {who: "new"})
            yield (who, share, "first"), relabelled(turns, set(own[: round(share * len(own))]), {who: "new"})
        yield (who, "in four"), [(f"new{chance.randrange(4)}" if w == who else w, a, b) for w, a, b in turns]


def _of_each_and_all(turns):
    return [*((who, of(turns, who)) for who in people(turns)), ("all", turns)]


def boundaries(chance, turns):
    for who, own in _of_each_and_all(turns):
        for by in (0.05, 0.2, 0.4, 0.8):
            moves = {"late": (by, 0), "early": (-by, 0), "cut": (0, -by), "long": (0, by), "wide": (-by / 2, by / 2)}
            moves |= {"narrow": (by / 2, -by / 2), "shifted": (by, by)}
            changed = {how: [(w, a + first, b + last) for w, a, b in own] for how, (first, last) in moves.items()}
            changed["blurred"] = faults.moved_edges(chance, own, min(by, 0.5))
            for how, moved in changed.items():
                yield (who, by, how), without(turns, set(own)) + [(w, a, b) for w, a, b in moved if b > a]


def overlaps(chance, turns):
    for share in (0.1, 0.3, 0.6, 1):
        yield ("all", share), faults.one_at_a_time(chance, turns, share)
    for who, own in _of_each_and_all(turns)[:-1]:
        yield (
            (who, "never in overlap"),
            without(turns, set(own)) + [part for each in own for part in clear_of(each, turns)],
        )


def short_turns(chance, turns):
    for who, own in _of_each_and_all(turns):
        for longest in (0.5, 1, 1.9):
            for share in (0.3, 1):
                yield (
                    (who, longest, share),
                    without(turns, some(chance, [t for t in own if t[2] - t[1] < longest], share)),
                )


def missed_speech(chance, turns):
    for who, own in _of_each_and_all(turns):
        for share in (0.1, 0.4, 1):
            yield (who, share, "long"), without(turns, some(chance, [t for t in own if t[2] - t[1] > 2.5], share))
            if who != "all" or share < 1:
                yield (who, share, "any"), without(turns, some(chance, own, share))
                yield (who, share, "last"), without(turns, set(own[-round(share * len(own)) :]))


def false_speech(chance, turns):
    for share in (0.1, 0.5, 1):
        yield ("in silence", share), faults.in_silence(chance, list(turns), share)
    for who in [*people(turns), "new"]:
        for length in (0.5, 2, 8):
            starts = (chance.uniform(turns[0][1], turns[-1][1]) for _ in range(30))
            # Speech that touches one of the label's own turns is that turn made longer.
            apart = (at for at in starts if all(b < at or at + length < a for _, a, b in of(turns, who)))
            yield (who, length), [*turns, *((who, at, at + length) for at in apart)]


SWEEPS = {
    "merged_speakers": merges,
    "confused_speakers": swaps,
    "split_speakers": splits,
    "boundaries": boundaries,
    "overlap": overlaps,
    "short_turns": short_turns,
    "missed_speech": missed_speech,
    "false_speech": false_speech,
}
