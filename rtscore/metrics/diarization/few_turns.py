"""The steps of a sweep, compiled, for a scorer's call on a few turns. NumPy would spend its time between the steps."""

import sys
from collections.abc import Callable
from functools import lru_cache
from inspect import isfunction
from typing import Generic

import numpy as np
from numba.extending import overload

from rtscore.align.kernels import kernel
from rtscore.metrics.diarization import cells, changes, der, partners, regions
from rtscore.metrics.diarization.cells import (
    Meetings,
    Turns,
    are_mapped,
    cut_up,
    depth,
    meetings_of,
    running_total,
    time_by,
    turns_of,
)
from rtscore.metrics.diarization.der import DerCounts, DerOptions, SpeakerCounts, speaker_counts, speaker_times
from rtscore.metrics.diarization.options import Extent, TurnRules
from rtscore.metrics.diarization.partners import FEW, only_best
from rtscore.metrics.diarization.regions import collars, covered_twice, without_repeats
from rtscore.metrics.diarization.sweep import Speech, Sweep
from rtscore.metrics.diarization.together import Rules, one_of
from rtscore.metrics.mapping import best_mapping
from rtscore.model import arrays, times
from rtscore.model.counts import Counts
from rtscore.model.times import SECOND, Floats, Integers, Intervals, microseconds

_UNKNOWN = np.empty(0, np.int64)
# What `_swept` takes after the turns.
_Rules = tuple[Integers, bool, int, bool, bool, bool, bool]


def _best_total(totals: Integers) -> tuple[np.intp, np.int64]:
    best = totals.argmax()
    return best, totals[best]


def _ranks(order: Integers) -> Integers:
    rank = np.empty(len(order), np.int64)
    for place in range(len(order)):
        rank[order[place]] = place
    return rank


def _lexical_order(keys: tuple[Integers, ...]) -> Integers:
    order = np.empty(len(keys[0]), np.int64)
    for item in range(len(order)):
        place = item
        while place and _precedes(keys, item, order[place - 1]):
            order[place] = order[place - 1]
            place -= 1
        order[place] = item
    return order


def _precedes(keys: tuple[Integers, ...], one: int, other: int) -> bool:
    for key in keys:
        if key[one] != key[other]:
            return bool(key[one] < key[other])
    return False


def _sorting_order(values: Integers) -> Integers:
    return _lexical_order((values,))


# Stand-ins for what NumPy has and Numba lacks, or takes long to compile. All else is compiled as it stands.
_STAND_INS: dict[Callable[..., object], Callable[..., object]] = {
    partners.best_totals: _best_total,
    cells.ranks: _ranks,
    cells.lexical_order: _lexical_order,
    cells.sorting_order: _sorting_order,
}
_STEPS: list[Callable[..., object]] = [
    each for each in vars(cells).values() if isfunction(each) and each.__module__ == cells.__name__
]
_STEPS += [
    arrays.ranges,
    collars,
    covered_twice,
    without_repeats,
    only_best,
    partners.totals_of_mappings,
    speaker_times,
]


def _swept(
    values: Floats,
    size: int,
    region: Integers,
    has_region: bool,
    collar: int,
    skip_overlap: bool,
    only_reference_extent: bool,
    turns_only: bool,
    count_self_overlap: bool,
) -> tuple[Integers, Integers, Integers, Turns, Turns, Meetings]:
    """A `Sweep`'s times, evaluated and scored durations, two sides and meetings."""
    codes, ours, theirs = values[0::3].astype(np.int64), slice(0, size), slice(size, len(values) // 3)
    start, end = np.rint(values[1::3] * SECOND).astype(np.int64), np.rint(values[2::3] * SECOND).astype(np.int64)
    spoken, within = Intervals(start[ours], end[ours]), Intervals(region[0], region[1])
    if not has_region and len(codes):
        extent = ours if only_reference_extent and size else slice(0, len(codes))
        within = Intervals(np.full(1, start[extent].min()), np.full(1, end[extent].max()))
    nothing = around = overlap = Intervals(start[:0], end[:0])
    if collar:
        around = collars(spoken, collar)
    if skip_overlap:
        overlap = covered_twice(spoken if turns_only else without_repeats(spoken, codes[ours]))
    forgiven = Intervals(np.concatenate((around.start, overlap.start)), np.concatenate((around.end, overlap.end)))
    times, first, last, evaluated, scored = cut_up(Intervals(start, end), within, True, nothing, forgiven)
    reference = turns_of(times, codes[ours], first[ours], last[ours], count_self_overlap)
    hypothesis = turns_of(times, codes[theirs], first[theirs], last[theirs], count_self_overlap)
    return times, evaluated, scored, reference, hypothesis, meetings_of(times, reference, hypothesis)


def _counted(
    values: Floats, size: int, rules: _Rules, partner: Integers, identify: bool, map_after_collar: bool
) -> tuple[int, Integers]:
    """0, with DER's speaker times and each side's number of speakers.

    Or, if `partner` is empty and no mapping is the only best: a width, with two square tables of shared time.
    """
    times, evaluated, scored, reference, hypothesis, meetings = _compiled_sweep(values, size, *rules)
    elapsed = running_total(evaluated)
    if identify:
        namesake = np.full(len(values), -1)
        for speaker, code in enumerate(hypothesis.codes):
            namesake[code] = speaker
        partner = namesake[reference.codes]
    elif len(partner) < len(reference.codes):
        width = max(len(reference.codes), len(hypothesis.codes), FEW)
        pair = meetings.reference * width + meetings.hypothesis
        after = time_by(pair, meetings.first, meetings.last, running_total(scored), width**2).astype(np.int64)
        before = (
            after
            if map_after_collar
            else time_by(pair, meetings.first, meetings.last, elapsed, width**2).astype(np.int64)
        )
        is_taken, is_settled = only_best(before[: FEW**2])
        if width > FEW or not is_settled:
            return width, np.concatenate((before, after))
        partner = np.full(FEW, -1)
        for place in range(FEW**2):
            if is_taken[place]:
                partner[place // FEW] = place % FEW

    mapped = are_mapped(meetings, reference, hypothesis, partner)
    talkers, claimed = depth(times, reference.first, reference.last), depth(times, hypothesis.first, hypothesis.last)
    correct = depth(times, meetings.first[mapped], meetings.last[mapped])
    counts = np.zeros(8, np.int64)
    for index, by_cell in enumerate(speaker_times(scored, talkers, claimed, correct, talkers > 1)):
        for time in by_cell:
            counts[index] += time
    for index, side in enumerate((reference, hypothesis)):
        for time in time_by(side.speaker, side.first, side.last, elapsed, len(side.codes)):
            counts[6 + index] += time > 0
    return 0, counts


_STEPS += [_lexical_order, _precedes]
for _step in {*_STEPS, *_STAND_INS}:
    overload(_step, jit_options={"no_cfunc_wrapper": True}, strict=False)(
        lambda *types, _step=_step: _STAND_INS.get(_step, _step)
    )

_SOURCES = [sys.modules[__name__], cells, changes, der, partners, regions, arrays, times]
_compiled, _compiled_sweep = kernel(_counted, _SOURCES), kernel(_swept, _SOURCES)
moments_of_change = kernel(changes.moments_of_change, _SOURCES)


def _rules(options: TurnRules, region: Intervals | None) -> _Rules:
    return (
        np.empty((2, 0), np.int64) if region is None else np.array(region),
        region is not None,
        microseconds(options.collar),
        options.skip_overlap,
        options.region is Extent.REFERENCE,
        options.turns_only,
        options.count_self_overlap,
    )


@lru_cache(maxsize=1024)
def _speaker_counts(ours: int, theirs: int) -> SpeakerCounts:
    return one_of(speaker_counts(np.array([ours]), np.array([theirs])), 0)


class TurnCounter:
    """Call it as `Metric.turn_counter` says. It does not merge turns as dscore does."""

    def __init__(self, options: DerOptions, region: Intervals | None) -> None:
        self._rules, self._mapping = _rules(options, region), (options.identify, options.map_after_collar)

    def __call__(self, values: Floats, size: int) -> DerCounts:
        width, found = _compiled(values, size, self._rules, _UNKNOWN, *self._mapping)
        if width:
            before, after = (
                {divmod(place, width): time for place, time in enumerate(table) if time}
                for table in found.reshape(2, -1).tolist()
            )
            mapping = best_mapping(before, tie_break=after)
            partner = np.array([mapping.get(each, -1) for each in range(width)], np.int64)
            _, found = _compiled(values, size, self._rules, partner, *self._mapping)
        scored, missed, false_alarm, confusion, in_overlap, wrong_in_overlap, ours, theirs = found.tolist()
        return DerCounts(
            scored / SECOND,
            missed / SECOND,
            false_alarm / SECOND,
            confusion / SECOND,
            in_overlap / SECOND,
            wrong_in_overlap / SECOND,
            _speaker_counts(ours, theirs),
        )


def _numbered_speech(side: Turns) -> Speech:
    return Speech(*side, list(map(str, side.codes.tolist())), np.zeros(len(side.codes), np.int64))


class _FewSweep(Sweep):
    """One that the kernel lays out. It has no `pair`, and its speakers are named by their numbers."""

    begins, shift = regions.ONE_RECORDING, regions.UNMOVED

    def __init__(self, values: Floats, size: int, options: TurnRules, region: Intervals | None, rules: _Rules) -> None:
        self.options, self._turns, self._region = options, (values, size), region
        self.times, self.evaluated, self.scored, ours, theirs, self.meetings = _compiled_sweep(values, size, *rules)
        self.reference, self.hypothesis = _numbered_speech(ours), _numbered_speech(theirs)
        self.ends_with_the_turns = region is None and options.region is Extent.BOTH_SIDES

    def under(self, options: TurnRules) -> Sweep:
        return _FewSweep(*self._turns, options, self._region, _rules(options, self._region))


class SweepCounter(Generic[Rules]):
    """Call it as `Metric.turn_counter` says."""

    def __init__(
        self, count: Callable[[Sweep, Rules], Counts | None], options: Rules, region: Intervals | None
    ) -> None:
        self._count, self._options, self._region, self._rules = count, options, region, _rules(options, region)

    def __call__(self, values: Floats, size: int) -> Counts | None:
        return self._count(_FewSweep(values, size, self._options, self._region, self._rules), self._options)
