"""Which faults could have made a hypothesis, found by making it again with them.

A change is a turn of the reference, and what the hypothesis has for it, if anything.
"""

from itertools import chain, permutations

from tests.metrics.sweeps import clear_of, of, people, seconds, without


def spoken(turns):
    """When each label is on. A label cannot speak twice at once."""
    times = {}
    for who, start, end in sorted(each for each in turns if each[2] > each[1]):
        own = times.setdefault(who, [])
        if own and start <= own[-1][1]:
            start, end = own[-1][0], max(end, own.pop()[1])
        own.append((start, end))
    return times


def _alone(some, turns):
    return sum(seconds(clear_of(each, turns)) for each in some)


def _shared(turn, other):
    start, end = max(turn[1], other[1]), min(turn[2], other[2])
    return [(turn[0], start, end)] if start < end else []


def _moved(turn, heard):
    return heard is not None and turn[0] == heard[0]


def _relabelled(turn, heard):
    return heard is not None and turn[1:] == heard[1:]


def _boundaries(turns, changes):
    for turn, heard in changes.items():
        if _moved(turn, heard) and max(abs(turn[1] - heard[1]), abs(turn[2] - heard[2])) <= 1:
            yield turn, [heard]


def _short_turns(turns, changes):
    for turn, heard in changes.items():
        if turn[2] - turn[1] < 2 and not (_moved(turn, heard) and _shared(turn, heard)):
            yield turn, [heard] if _relabelled(turn, heard) else []


def _overlap(turns, changes):
    """What is lost in overlap, or goes to the label of whoever talks over it."""
    for turn, heard in changes.items():
        if _moved(turn, heard):
            apart = [each for each in turns if not _shared(heard, changes.get(each) or each)]
            yield turn, _shared(turn, heard) + clear_of(turn, apart)
        else:
            yield turn, clear_of(turn, of(turns, heard[0]) if heard else turns)


def _kinds_of_giving(who, label, turns, given):
    own = of(turns, who)
    along = [each for each in own if given.get(each) == label]
    if label == "new" and along != own:
        yield "split_speakers"
    elif any(given.get(each, each[0]) == label for each in without(turns, set(own))):
        is_most = along == own or 2 * _alone(along, turns) > _alone(own, turns)
        yield "merged_speakers" if is_most else "confused_speakers"
    # A swap.
    if any(given.get(each) == who for each in of(turns, label)) and along != own:
        yield "confused_speakers"


def _given_away(kind):
    """Where two people have each other's labels at once, nothing needs to change."""

    def fault(turns, changes):
        given = {turn: heard[0] for turn, heard in changes.items() if _relabelled(turn, heard)}
        pairs = {(turn[0], label) for turn, label in given.items()}
        chosen = {each for each in pairs if kind in _kinds_of_giving(*each, turns, given)}
        for turn, label in given.items():
            if (turn[0], label) in chosen:
                back = [each for each in of(turns, label) if given.get(each) == turn[0]]
                kept = [part for each in back for part in _shared(turn, each)]
                yield turn, kept + [(label, start, end) for _, start, end in clear_of(turn, back)]

    return fault


def _missed_speech(turns, changes):
    return ((turn, []) for turn, heard in changes.items() if heard is None)


def _false_speech(turns, changes):
    """A label that never meets its person is nobody's."""
    for turn, heard in changes.items():
        if _moved(turn, heard) and not _shared(turn, heard) and of(turns, turn[0]) == [turn]:
            yield turn, [heard]


# Each yields the turns that it can change towards the hypothesis, with what it leaves of them.
FAULTS = {
    "boundaries": _boundaries,
    "merged_speakers": _given_away("merged_speakers"),
    "split_speakers": _given_away("split_speakers"),
    "confused_speakers": _given_away("confused_speakers"),
    "overlap": _overlap,
    "short_turns": _short_turns,
    "missed_speech": _missed_speech,
    "false_speech": _false_speech,
}


def _changes(turns, heard):
    """Under any names for the labels that are involved."""
    sources = heard if len(heard) == len(turns) else [each if each in heard else None for each in turns]
    names = sorted({*people(set(turns) ^ set(heard)), "new"})
    labels = [each for each in people(heard) if each in names]
    for chosen in permutations(names, len(labels)):
        name = dict(zip(labels, chosen, strict=True))
        named = [each and (name.get(each[0], each[0]), *each[1:]) for each in sources]
        if spoken(filter(None, sources)) == spoken(heard):
            yield {turn: each for turn, each in zip(turns, named, strict=True) if each != turn}


def makings(turns, heard, causes):
    """Each way to make the hypothesis by these faults, one after another: each fault, and the hypothesis after it."""
    in_order = sorted(turns, key=lambda turn: turn[1])
    for changes in _changes(turns, heard):
        goal = spoken(filter(None, (changes.get(each, each) for each in turns)))
        made = {cause: dict(FAULTS[cause](in_order, changes)) for cause in causes if cause in FAULTS}
        for order in permutations(made):
            state, steps = {each: [each] for each in turns}, []
            for cause in order:
                for turn, parts in made[cause].items():
                    if spoken(state[turn]) != spoken(filter(None, [changes[turn]])):
                        state[turn] = parts
                steps.append((cause, list(chain.from_iterable(state.values()))))
            if steps and spoken(steps[-1][1]) == goal:
                yield steps
