"""What makes the difference between two results, and where the second is worse."""

from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np

from rtscore.analysis.evidence import counts_by_recording
from rtscore.analysis.standing import Standing, standing_in, standing_of
from rtscore.metrics.metric import Convention
from rtscore.metrics.registry import metric_named
from rtscore.model.arrays import ranges
from rtscore.model.causes import Faults, Located, Moment
from rtscore.model.counts import Counts
from rtscore.model.lazy import Document
from rtscore.model.measures import LOWER
from rtscore.model.result import SEGMENT_SECONDS, Result
from rtscore.model.times import FOREVER, SECOND, UNTIMED, Floats, Integers

_REGRESSIONS = 10
# A lead that keeps this much of itself does not rest on what it lost.
_MOST_OF_A_LEAD = 0.9
# Segments of so many seconds and more have taken nearly this share off the errors of real meetings.
_CHUNK_SECONDS, _GAIN_OF_CHUNKS = 8, 0.06
_WINDOW, _MOST_WINDOWS = 10 * SECOND, 5_000_000


class CauseDifference(NamedTuple):
    """One cause's part of a less b, in the unit of the measure: 0.01 is one point of a rate."""

    difference: float
    sentence: str


def gap_in_words(gap: float, unit: str | None) -> str:
    return f"{gap * 100:.2f} points" if unit == "%" else f"{gap:.4g} {unit or ''}".strip()


def is_explained_by_causes(result: Result, measure: str) -> bool:
    explains = metric_named(result.metric).explains
    return explains is not None and measure in (explains.measure, result.headline)


def _are_comparable(a: Standing, b: Standing) -> bool:
    """Beside a system that says less, the other would look worse wherever it answered."""
    return not (a.set_aside or b.set_aside or a.answered_much_less_than(b) or b.answered_much_less_than(a))


def _totals_are_comparable(a: Result, b: Result, measure: str) -> bool:
    return _are_comparable(standing_of(a, measure), standing_of(b, measure))


def cause_differences(systems: dict[str, Result], measure: str) -> dict[str, CauseDifference]:
    """Largest first. They add up to the difference in the measure that the causes divide."""
    (a, first), (b, second) = systems.items()
    explains = metric_named(first.metric).explains
    if explains is None or not is_explained_by_causes(first, measure):
        return {}
    if not _totals_are_comparable(first, second, explains.measure):
        return {}
    ours, theirs = first.measured(explains.measure), second.measured(explains.measure)
    if ours is None or theirs is None or (ours and not first.causes) or (theirs and not second.causes):
        return {}
    parts: dict[str, float] = {}
    for result, value, sign in ((first, ours, 1), (second, theirs, -1)):
        for name, cause in result.causes.items() if value else ():
            # a - b = (a² - b²) / (a + b), and it is the squares that causes divide.
            whole = value**2 / (ours + theirs) if explains.is_squared else value
            parts[name] = parts.get(name, 0) + sign * cause.share * whole
    unit = first.total.declaration(explains.measure).unit
    of = "" if measure == explains.measure else f" of {first.total.label(explains.measure)}"
    found = {}
    for name, part in sorted(parts.items(), key=lambda item: -abs(item[1])):
        worse, other = (a, b) if part > 0 else (b, a)
        size, what = gap_in_words(abs(part), unit), name.replace("_", " ")
        if abs(part) > 1e-12:
            found[name] = CauseDifference(part, f"{worse} loses {size}{of} more than {other} to {what}.")
    return found


def _lead_without(systems: Mapping[str, Result], measure: str, convention: Convention) -> tuple[float, float] | None:
    """a less b, and the same without the convention's errors. None if that cannot be worked out for this measure."""
    totals = [each.total for each in systems.values()]
    totals += [convention.without(each.total, each.overall[convention.key]) for each in systems.values()]
    a, b, bare_a, bare_b = (each.value(measure) for each in totals)
    return None if a is None or b is None or bare_a is None or bare_b is None else (a - b, bare_a - bare_b)


def _recordings_without(result: Result, convention: Convention) -> dict[str, Counts]:
    errors = result.overall[convention.key]["recordings"]
    return {name: convention.without(score.counts, errors.get(name, {})) for name, score in result.recordings.items()}


def _doubt_about_times(systems: Mapping[str, Result]) -> str:
    """A word may pair with any said during its segment, so chunks take a little off the errors of the same words."""
    (ahead, leader), (_, other) = sorted(systems.items(), key=lambda each: each[1].value or 0)
    seconds, others = (each.overall.get(SEGMENT_SECONDS, 0) for each in (leader, other))
    is_slight = (1 - _GAIN_OF_CHUNKS) * (other.value or 0) <= (leader.value or 0) < (other.value or 0)
    if not (is_slight and seconds >= max(_CHUNK_SECONDS, 2 * others)):
        return ""
    return (
        f"that could come from the coarser times of {ahead}, whose segments last about {seconds:.0f} s. So no winner "
        "is named. Give both systems times of one kind, or none"
    )


def doubt_about_lead(
    systems: Mapping[str, Result],
    measure: str,
    is_real: Callable[[str, Mapping[str, Counts], Mapping[str, Counts]], bool],
    seems_real: bool,
) -> str:
    """Why the lead of one of two results names no winner, if a convention could account for it. Otherwise empty.

    `is_real` tests a measure's difference on two systems' counts by recording.
    """
    first = next(iter(systems.values()))
    if seems_real and measure == first.headline and (doubt := _doubt_about_times(systems)):
        return doubt
    explains = metric_named(first.metric).explains
    if explains is None or (convention := explains.convention) is None or first.signature.get(convention.settled_by):
        return ""
    if unknown := [name for name, each in systems.items() if convention.key not in each.overall]:
        reason = f"that could depend on {convention.what}, which was not saved for {' and '.join(unknown)}"
        return f"{reason}. So no winner is named. Score again from the transcripts" if seems_real else ""
    subject = "that"
    if (leads := _lead_without(systems, measure, convention)) is None:
        # A measure that cannot be put right goes by the headline.
        measure, subject = first.headline, f"the difference in {first.total.label(first.headline)}"
        leads = _lead_without(systems, measure, convention)
    if leads is None or not leads[0]:
        return ""
    lead, rest = leads
    is_left_to_chance = (
        seems_real
        and 0 < rest / lead <= _MOST_OF_A_LEAD
        and is_real(measure, *map(counts_by_recording, systems.values()))
        and not is_real(measure, *(_recordings_without(each, convention) for each in systems.values()))
    )
    if rest / lead > 1e-9 and not is_left_to_chance:
        return ""
    declared = first.total.declaration(measure)
    ahead = list(systems)[int(rest * (declared.better or LOWER) < 0)]
    without = (
        f"{ahead} is ahead by {'only ' if rest / lead > 0 else ''}{gap_in_words(abs(rest), declared.unit)}"
        if abs(rest) > 1e-12
        else "they score the same"
    )
    reason = f"{subject} depends on {convention.what}: without those errors, {without}"
    return f"{reason}. So no winner is named. {convention.remedy}"


def _namesake(name: str, of: Result, other: Result) -> str:
    """A reference without an id has that of its hypothesis, so results that were scored apart may differ in it."""
    return next(iter(other.recordings)) if len(of.recordings) == len(other.recordings) == 1 else name


def by_recording(a: Result, b: Result, measure: str) -> list[Document]:
    """The recordings on which a less b is not 0, largest first."""
    moved: list[Document] = []
    for name, score in a.recordings.items():
        if (other := _namesake(name, a, b)) in b.recordings:
            ours, theirs = score.counts.value(measure), b.recordings[other].counts.value(measure)
            if ours is not None and theirs is not None and ours != theirs:
                moved.append({"recording": name, "a": ours, "b": theirs, "difference": ours - theirs})
    return sorted(moved, key=lambda each: -abs(each["difference"]))


def worse_recordings(a: Result, b: Result, measure: str) -> list[Document]:
    declared = a.total.declaration(measure)
    worse = [each for each in by_recording(a, b, measure) if (declared.better or LOWER) * each["difference"] > 0]
    if not declared.answered:
        return worse
    return [
        each
        for each in worse
        if _are_comparable(
            *(standing_in(side.recordings[_namesake(each["recording"], a, side)].counts, measure) for side in (a, b))
        )
    ]


def _all_faults(located: Located, numbers: dict[tuple[str, str], int]) -> Faults:
    none = Faults(*np.empty((5, 0), np.int64))
    faults = Faults._make(map(np.concatenate, zip(none, *located.faults, strict=True)))
    return faults._replace(place=np.array([numbers[each] for each in located.places], np.int64)[faults.place])


def _in_windows(faults: Faults, width: int) -> tuple[Integers, Faults]:
    """The faults cut at the edges of windows, and the window of each part."""
    first, length = faults.start // width, faults.end - faults.start
    window, row = ranges(first, np.maximum((faults.end - 1) // width - first, 0) + 1)
    start, end = np.maximum(faults.start[row], window * width), np.minimum(faults.end[row], (window + 1) * width)
    part = np.where(length[row] > 0, (end - start) / np.maximum(length[row], 1), 1)
    return window, Faults(faults.place[row], start, end, faults.amount[row] * part, faults.cause[row])


def _worst_runs(excess: Floats, follows: Integers) -> list[tuple[int, int]]:
    """Runs [first, last) of windows: the worst that is left, and its neighbours that are at least half as bad."""
    runs, taken = list[tuple[int, int]](), np.zeros(len(excess), bool)
    for peak in np.argsort(-excess, kind="stable").tolist():
        if excess[peak] <= 1e-6 or len(runs) == _REGRESSIONS:
            break
        if taken[peak]:
            continue
        first, last = peak, peak + 1
        while follows[first] and not taken[first - 1] and excess[first - 1] >= excess[peak] / 2:
            first -= 1
        while follows[last] and not taken[last] and excess[last] >= excess[peak] / 2:
            last += 1
        taken[first:last] = True
        runs.append((first, last))
    return runs


def _worse_moments(old: Located, new: Located, amount_in_words: str) -> list[Moment]:
    places = list(dict.fromkeys([*old.places, *new.places]))
    numbers = {place: number for number, place in enumerate(places)}
    sides = [_all_faults(each, numbers) for each in (old, new)]
    is_timed = all((each.start != UNTIMED).all() for each in sides)
    if not is_timed:
        sides = [each._replace(start=each.start * 0, end=each.end * 0) for each in sides]
    spanned = sum((each.end - each.start).sum(dtype=float) for each in sides)
    width = min(max(_WINDOW, int(spanned / _MOST_WINDOWS)), FOREVER)
    (our_windows, ours), (their_windows, theirs) = (_in_windows(each, width) for each in sides)
    both = Faults._make(map(np.concatenate, zip(ours._replace(amount=-ours.amount), theirs, strict=True)))
    window = np.append(our_windows, their_windows)
    order = np.lexsort((window, both.place))
    window, both = window[order], Faults._make(each[order] for each in both)
    elsewhere, later = np.diff(both.place, prepend=-1) != 0, np.diff(window, prepend=window[:1])
    if not len(opens := np.flatnonzero(elsewhere | (later != 0))):
        return []
    follows, edges = np.append((~elsewhere & (later == 1))[opens], False), np.append(opens, len(window))

    moments = []
    for first, last in _worst_runs(np.add.reduceat(both.amount, opens), follows):
        place, start, end, amount, cause = (each[edges[first] : edges[last]] for each in both)
        by_cause, excess = np.bincount(cause, amount), float(amount.sum())
        name, rows = new.causes[by_cause.argmax()].replace("_", " "), amount > 0
        since, until = (int(start[rows].min()) / SECOND, int(end[rows].max()) / SECOND) if is_timed else (None, None)
        (recording, channel), note = places[int(place[0])], f"{amount_in_words.format(excess)}, mainly {name}"
        moments.append(Moment(recording, channel, since, until, excess, note))
    return sorted(moments, key=lambda each: -each.amount)


def regressions(a: Result, b: Result, measure: str) -> list[Moment]:
    """Where b is worse than a, worst first. Where the errors are not known one by one, whole recordings."""
    explains = metric_named(a.metric).explains
    if explains is not None and is_explained_by_causes(a, measure) and _totals_are_comparable(a, b, explains.measure):
        old, new = a.explanation.located, b.explanation.located
        if old is not None and new is not None:
            if len(old.places) == len(new.places) == 1:
                new = new._replace(places=old.places)
            return _worse_moments(old, new, explains.excess)
    unit = a.total.declaration(measure).unit
    gaps = {each["recording"]: abs(each["difference"]) for each in worse_recordings(a, b, measure)[:_REGRESSIONS]}
    return [Moment(name, "", None, None, gap, f"worse by {gap_in_words(gap, unit)}") for name, gap in gaps.items()]
