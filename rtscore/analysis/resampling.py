"""The bootstrap and the permutation test, on units whose counts add.

Intervals are Hesterberg's expanded percentile intervals: the percentiles are moved outwards as Student's t would
move a normal interval, which makes up for the bootstrap being too narrow on few units.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import fields, replace
from functools import cached_property
from itertools import chain, islice
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from rtscore.analysis.options import Evidence
from rtscore.model.counts import Counts
from rtscore.model.result import Interval
from rtscore.model.times import Flags, Floats, Integers

METHOD = "95% expanded percentile bootstrap"
FEWEST_UNITS = 5
# Up to this many units, the permutation test tries every swap.
_ENUMERATED_UNITS = 16
# A measure that is not a function of sums, such as a median, is pooled afresh for each resample.
_POOLED_RESAMPLES = 1000
_MANY_UNITS = 1000
_CELLS_AT_ONCE = 2_000_000


class Permutation(NamedTuple):
    """A paired permutation test."""

    p_value: float
    units: int
    # Swapping the systems within any other unit changes nothing.
    differing_units: int
    # None if every swap was tried.
    resamples: int | None

    @property
    def least_by_units(self) -> float:
        """At best only the observed outcome and its mirror image are this extreme."""
        return min(2 * 0.5**self.differing_units, 1.0)

    @property
    def least_p_value(self) -> float:
        return max(self.least_by_units, 0.0 if self.resamples is None else 1 / (self.resamples + 1))


def pool_units(recordings: Mapping[str, Counts], unit_of: Mapping[str, str] | None) -> dict[str, Counts]:
    """Counts by independent unit: the recordings themselves, or groups of them."""
    if unit_of is None:
        return dict(recordings)
    members: dict[str, list[Counts]] = {}
    for recording, counts in recordings.items():
        members.setdefault(unit_of[recording], []).append(counts)
    return {unit: type(counts[0]).pool(counts) for unit, counts in members.items()}


def _numbers(counts: Counts) -> list[str]:
    return [name for name, value in vars(counts).items() if isinstance(value, int | float)]


def _shared_entries(kind: type[Counts], holders: Sequence[Counts]) -> list[tuple[str, object, Counts]]:
    """The field, key and empty counts of each entry of a resampled breakdown, if every unit has the same keys."""
    entries = []
    for each in fields(kind):
        if (table := each.metadata.get("breakdown")) and table.is_resampled:
            keys = {frozenset(getattr(holder, each.name)) for holder in holders}
            if len(keys) == 1:
                entries += [(each.name, key, (each.metadata["of"] or kind)()) for key in sorted(keys.pop())]
    return entries


class Units:
    """One system's units, or two systems' on the same ones. The statistic is the measure, or a's less b's."""

    def __init__(self, measure: str, *systems: Sequence[Counts], in_order: bool = False) -> None:
        self.measure, self.size = measure, len(systems[0])
        self.kind = next(
            (type(held) for system in systems for each in system if (held := each.holder_of(measure))), Counts
        )
        self.holders = [[each.holder_of(measure) or self.kind() for each in system] for system in systems]
        self.fields = _numbers(self.kind())
        self.entries = _shared_entries(self.kind, list(chain(*self.holders)))
        width = len(self.fields) + sum(len(_numbers(empty)) for _, _, empty in self.entries)
        self.is_summed = bool(self.fields) and isinstance(self._of_sums(np.ones((1, width))), np.ndarray)
        self.repeats = np.ones(self.size, np.int64)
        if self.is_summed and self.size:
            table = np.array([list(chain(*map(self._row, unit))) for unit in zip(*self.holders, strict=True)], float)
            if not in_order:
                # Equal units are drawn together. Sorting them also keeps the recordings' order from mattering.
                table, self.repeats = np.unique(table, axis=0, return_counts=True)
            self.tables = np.split(table, len(systems), axis=1)

    def _row(self, counts: Counts) -> list[float]:
        row = [getattr(counts, name) for name in self.fields]
        for field, key, empty in self.entries:
            row += [getattr(getattr(counts, field)[key], name) for name in _numbers(empty)]
        return row

    @cached_property
    def _pooled(self) -> Callable[[Sequence[Integers]], Counts]:
        return self.kind.weighing(self.holders)

    def _of_sums(self, sums: Floats) -> Floats:
        columns = iter(sums.T)
        counts = self.kind(**{name: next(columns) for name in self.fields})
        for field, key, empty in self.entries:
            getattr(counts, field)[key] = replace(empty, **{name: next(columns) for name in _numbers(empty)})
        measured: Floats = getattr(counts, self.measure)
        return measured

    def _measured(self, *weights: Integers) -> Floats:
        """The measure for each row of weights. There is a matrix of them for each system."""
        if self.is_summed:
            return np.asarray(
                self._of_sums(np.sum([each @ table for each, table in zip(weights, self.tables, strict=True)], axis=0))
            )
        pooled = map(self._pooled, zip(*weights, strict=True))
        return np.array([getattr(each, self.measure) for each in pooled], float)

    def _statistic(self, kept: Integers, swapped: Integers) -> Floats:
        if len(self.holders) == 1:
            return self._measured(kept)
        return self._measured(kept, swapped) - self._measured(swapped, kept)

    def _batches(self, resamples: int) -> Iterator[int]:
        resamples = resamples if self.is_summed else min(resamples, _POOLED_RESAMPLES)
        step = max(_CELLS_AT_ONCE // len(self.repeats), 1)
        return (min(step, resamples - done) for done in range(0, resamples, step))

    def _defining_units(self, system: Sequence[Counts]) -> int:
        """How many there are, up to the fewest needed. Clips that each hold one class define ROC-AUC together."""
        declared = self.kind.declarations().get(self.measure)
        if declared and declared.contrasts:
            return min(FEWEST_UNITS, *(sum(bool(each.value(name)) for each in system) for name in declared.contrasts))
        return len(list(islice((each for each in system if getattr(each, self.measure) is not None), FEWEST_UNITS)))

    @cached_property
    def _row_of_unit(self) -> Integers | None:
        """Only where many units differ: drawing those one by one is quicker than drawing how often each comes."""
        distinct = len(self.repeats)
        return np.arange(distinct).repeat(self.repeats) if _MANY_UNITS <= distinct > self.size / 8 else None

    def _drawn(self, random: np.random.Generator, resamples: int) -> Integers:
        """How often each distinct unit is in each resample."""
        if (rows := self._row_of_unit) is None:
            return random.multinomial(self.size, self.repeats / self.size, resamples)
        drawn = (rows[random.integers(self.size, size=self.size)] for _ in range(resamples))
        return np.array([np.bincount(each, minlength=len(self.repeats)) for each in drawn])

    def _swapped(self, random: np.random.Generator, resamples: int) -> Integers:
        """How many of each distinct unit have their systems swapped in each resample."""
        if self._row_of_unit is None:
            return random.binomial(self.repeats, 0.5, (resamples, len(self.repeats)))
        return self._by_distinct_unit(random.integers(2, size=(resamples, self.size), dtype=np.bool_))

    def _by_distinct_unit(self, flags: Flags) -> Integers:
        return np.add.reduceat(flags, self.repeats.cumsum() - self.repeats, axis=1, dtype=np.int64)

    def interval(self, evidence: Evidence) -> Interval:
        unit = evidence.resample_by or "recording"
        if (few := min(map(self._defining_units, self.holders))) < FEWEST_UNITS:
            return Interval(None, None, METHOD, few, unit, f"only {few} of the {FEWEST_UNITS} independent units needed")
        from scipy.special import stdtrit

        random = np.random.default_rng(evidence.seed)
        draws = (self._drawn(random, count) for count in self._batches(evidence.resamples))
        values = np.concatenate([self._statistic(each, np.zeros_like(each)) for each in draws])
        if np.isnan(values).mean() > 0.025:
            return Interval(None, None, METHOD, self.size, unit, "the measure is undefined on too many resamples")
        tail = NormalDist().cdf((self.size / (self.size - 1)) ** 0.5 * stdtrit(self.size - 1, 0.025))
        low, high = np.nanquantile(values, [tail, 1 - tail]).tolist()
        return Interval(low, high, METHOD, self.size, unit)

    def _differing_units(self) -> int:
        if not self.is_summed:
            return sum(a.as_dict() != b.as_dict() for a, b in zip(*self.holders, strict=True))
        # Counts may differ in ways that the measure does not see, so each unit is swapped on its own.
        ours, theirs = (self.repeats[None] @ table for table in self.tables)
        moved = self.tables[1] - self.tables[0]
        a, b = self._of_sums(ours), self._of_sums(theirs)
        change = self._of_sums(ours + moved) - self._of_sums(theirs - moved) - (a - b)
        is_same = np.abs(change) <= 1e-13 * (np.abs(a) + np.abs(b))
        return int(self.repeats[~is_same].sum())

    def permutation(self, evidence: Evidence) -> Permutation | None:
        """How often swapping the two systems within random units gives a difference at least as large."""
        if not self.size or np.isnan(observed := abs(self._statistic(self.repeats[None], 0 * self.repeats[None])[0])):
            return None
        if exact := self.size <= (_ENUMERATED_UNITS if self.is_summed else 9):
            bits = np.arange(1 << self.size)[:, None] >> np.arange(self.size) & 1
            swaps: Iterable[Integers] = [self._by_distinct_unit(bits == 1)]
        else:
            random = np.random.default_rng(evidence.seed)
            swaps = (self._swapped(random, count) for count in self._batches(evidence.resamples))
        values = np.concatenate([self._statistic(self.repeats - each, each) for each in swaps])
        # Random swaps count the observed one too, so that the test is valid and p is never 0.
        p_value = float(((~(np.abs(values) < observed * (1 - 1e-9))).sum() + (not exact)) / (len(values) + (not exact)))
        test = Permutation(p_value, self.size, self._differing_units(), None if exact else len(values))
        # Lucky draws must not give a p that trying every swap could not.
        return test if exact else test._replace(p_value=max(p_value, test.least_by_units))


def permutation_of_mean(
    measure: str, columns: Sequence[tuple[list[str], tuple[list[Counts], list[Counts]]]], evidence: Evidence
) -> float:
    """The p of two systems' mean difference over columns, each of them named units with both systems' counts.

    A unit that several columns share, such as a meeting under two conditions, is swapped in all at once.
    """
    number = {name: index for index, name in enumerate(sorted({name for names, _ in columns for name in names}))}
    parts = [([number[name] for name in names], Units(measure, *counts, in_order=True)) for names, counts in columns]

    def differences(swaps: Integers) -> Floats:
        each = [units._statistic(1 - swaps[:, own], swaps[:, own]) for own, units in parts]
        return np.asarray(np.abs(np.sum(each, axis=0)))

    size, random = len(number), np.random.default_rng(evidence.seed)
    if exact := size <= (_ENUMERATED_UNITS if parts[0][1].is_summed else 9):
        swaps: Iterable[Integers] = [np.arange(1 << size)[:, None] >> np.arange(size) & 1]
    else:
        largest = max((units for _, units in parts), key=lambda units: units.size)
        swaps = (random.integers(2, size=(count, size)) for count in largest._batches(evidence.resamples))
    values, observed = np.concatenate(list(map(differences, swaps))), differences(np.zeros((1, size), np.int64))[0]
    return float(((~(values < observed * (1 - 1e-9))).sum() + (not exact)) / (len(values) + (not exact)))


def interval_of(
    measure: str, recordings: Mapping[str, Counts], unit_of: Mapping[str, str] | None, evidence: Evidence
) -> Interval:
    """One system's interval, from its counts by recording."""
    return Units(measure, list(pool_units(recordings, unit_of).values())).interval(evidence)
