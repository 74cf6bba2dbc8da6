"""Scoring all recordings in a few sweeps. A metric counts a sweep's recordings at once, with an array in each field."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple, TypeVar

import numpy as np

from rtscore.metrics.diarization.cells import ranks
from rtscore.metrics.diarization.options import TurnRules
from rtscore.metrics.diarization.sweep import Sweep
from rtscore.metrics.scoring import Scoring
from rtscore.model.arrays import Array, ranges
from rtscore.model.counts import Counts
from rtscore.model.frames import FrameOptions
from rtscore.model.lazy import LazyList
from rtscore.model.result import Details, Score
from rtscore.model.times import Floats, Integers, Intervals

CountsType = TypeVar("CountsType", bound=Counts)
Rules = TypeVar("Rules", bound=TurnRules)


class Batch(NamedTuple):
    # Which of the pairing's matches these are.
    matches: Integers
    counts: Counts
    # From a place in `matches`.
    details: Callable[[int], Details] | None = None


def stacked(kind: type[CountsType], *fields: Array | Counts, **named: Array | Counts) -> CountsType:
    """Counts with an entry for each recording in each field. An array of objects holds each one's samples."""
    return kind(*fields, **named)


def _each_field(counts: CountsType, change: Callable[[Array], object]) -> CountsType:
    return type(counts)(
        *(_each_field(value, change) if isinstance(value, Counts) else change(value) for value in vars(counts).values())
    )


def one_of(counts: CountsType, recording: int) -> CountsType:
    return _each_field(counts, lambda values: values.item(recording))


def _total(values: Array) -> object:
    """As `Counts.pool` gives it."""
    each = values.tolist()
    return np.concatenate(each) if values.dtype == object else math.fsum(each) if values.dtype == float else sum(each)


def _score_of(batches: Sequence[Batch], batch: Integers, place: Integers, index: int) -> Score:
    (_, counts, details), own = batches[batch[index]], int(place[index])
    return Score(one_of(counts, own), details and details(own))


def scoring_of(batches: Sequence[Batch]) -> Scoring:
    if len(batches) == len(batches[0].matches) == 1:
        _, counts, details = batches[0]
        total = one_of(counts, 0)
        return Scoring(total, [Score(total, details and details(0))], stacked=counts)
    sizes = np.array([len(each.matches) for each in batches])
    row = ranks(np.concatenate([each.matches for each in batches]))
    place, batch = (each[row] for each in ranges(np.zeros_like(sizes), sizes))
    counts = _each_field(type(batches[0].counts).pool(each.counts for each in batches), itemgetter(row))
    scores = LazyList(partial(_score_of, batches, batch, place), len(row))
    return Scoring(_each_field(counts, _total), scores, stacked=counts)


def sweep_counter(
    count: Callable[[Sweep, Rules], Counts | None], options: Rules, region: Intervals | None
) -> Callable[[Floats, int], Counts | None] | None:
    """A `Metric.turn_counter`, given what counts the sweep of one recording."""
    if options.frame or (isinstance(options, FrameOptions) and options.of_frames()):
        return None
    from rtscore.metrics.diarization.few_turns import SweepCounter

    return SweepCounter(count, options, region)
