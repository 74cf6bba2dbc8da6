"""Which single faults could have made a hypothesis, found by making it again with each."""

from itertools import permutations

from tests.metrics.sweeps import clear_of, of, people, seconds, without


def _spoken(turns):
    """When each label is on. A label cannot speak twice at once."""
    spoken = {}
    for who, start, end in sorted(turns):
        own = spoken.setdefault(who, [])
        if own and start <= own[-1][1]:
            start, end = own[-1][0], max(end, own.pop()[1])
        own.append((start, end))
    return spoken


def _alone(some, turns):
    return sum(seconds(clear_of(each, sorted(turns, key=lambda turn: turn[1]))) for each in some)


def _as_labelled(turns, heard):
    lost, added = without(turns, set(heard)), without(heard, set(turns))
    if len(heard) == len(turns) and all(
        ours[0] == theirs[0] and abs(ours[1] - theirs[1]) <= 1 and abs(ours[2] - theirs[2]) <= 1
        for ours, theirs in zip(turns, heard, strict=True)
    ):
        yield "boundaries"
    if not lost or not {each[1:] for each in added} <= {each[1:] for each in lost}:
        return
    if all(end - start < 2 for _, start, end in lost):
        yield "short_turns"
    if not _alone(lost, turns) and _spoken(heard) == _spoken(without(turns, set(lost))):
        yield "overlap"
    if len(added) == len(lost) and len(people(lost)) == len(people(added)) == 1:
        if added[0][0] not in people(turns):
            yield "split_speakers"
        elif 2 * _alone(lost, turns) > _alone(of(turns, lost[0][0]), turns):
            yield "merged_speakers"
        else:
            yield "confused_speakers"


def causes(turns, heard):
    """Under any names for the labels that are involved."""
    names = sorted({*people(set(turns) ^ set(heard)), "new"})
    labels = [each for each in people(heard) if each in names]
    namings = (dict(zip(labels, each, strict=True)) for each in permutations(names, len(labels)))
    return {
        cause for name in namings for cause in _as_labelled(turns, [(name.get(who, who), a, b) for who, a, b in heard])
    }


def plain_part(turns, heard):
    """Both sides without the turns that are short, or not mostly spoken alone."""
    hard = {each for each in turns if each[2] - each[1] < 2 or 2 * _alone([each], turns) < each[2] - each[1]}
    sources = turns if len(heard) == len(turns) else heard
    return without(turns, hard), [each for each, source in zip(heard, sources, strict=True) if source not in hard]
