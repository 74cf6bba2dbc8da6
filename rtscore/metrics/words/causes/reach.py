"""Which words the metric could have paired, had they been the same. Speakers and times keep others apart."""

import math
from dataclasses import replace

import numpy as np

from rtscore.metrics.words.blocks import Whole
from rtscore.metrics.words.causes.sides import ANY_STREAM, NO_STREAM, Reach, Side
from rtscore.metrics.words.conventions import Grouping
from rtscore.model.arrays import changes
from rtscore.model.times import FOREVER, Integers, microseconds


def _mapped(whole: Whole, ours: Side, theirs: Side) -> list[Integers]:
    firsts = [np.flatnonzero(changes(side.stream)) for side in (ours, theirs)]
    said, heard = (
        zip(whole.recording[side.step[rows]].tolist(), side.words.speakers(side.token[rows]), strict=True)
        for side, rows in zip((ours, theirs), firsts, strict=True)
    )
    stream_of = {each: stream for stream, each in enumerate(heard, 1)}
    for_ours, for_theirs = (np.full(len(rows) + 1, NO_STREAM) for rows in firsts)
    for stream, (place, name) in enumerate(said, 1):
        if whole.mappings and (other := stream_of.get((place, whole.mappings[place].get(name, "\0")))):
            for_ours[stream], for_theirs[other] = other, stream
    return [for_ours[ours.stream], for_theirs[theirs.stream]]


def _assigned(side: Side, other: Side, steps: int) -> Integers:
    """An utterance goes whole to one stream, so it loses the words that the system put in another."""
    by_step = np.full(steps, ANY_STREAM)
    by_step[other.step] = other.stream
    utterance = side.words.rows.utterance_of_row()[side.words.row[side.token]]
    partner = np.full(len(side.words.rows), ANY_STREAM)
    np.maximum.at(partner, utterance, by_step[side.step])
    return partner[utterance]


def _partners(whole: Whole, ours: Side, theirs: Side) -> list[Integers]:
    """For each word of either side, the other side's stream that it was aligned with."""
    if whole.mappings is not None:
        return _mapped(whole, ours, theirs)
    if whole.assignments is None:
        return [np.full(len(side), ANY_STREAM) for side in (ours, theirs)]
    with_streams = theirs.place[changes(theirs.speaker) & ~changes(theirs.place)]
    return [
        np.where(np.isin(side.place, with_streams), _assigned(side, other, len(whole.recording)), ANY_STREAM)
        for side, other in ((ours, theirs), (theirs, ours))
    ]


def with_reach(whole: Whole, sides: tuple[Side, Side]) -> tuple[Side, Side]:
    """Unchanged if any word may pair with any other."""
    (ours, theirs), options = sides, whole.words.options
    is_timed = ours.is_timed and theirs.is_timed
    has_collar = is_timed and options.collar not in (None, math.inf)
    has_groups = is_timed and options.groups is not Grouping.NONE
    if not (has_collar or has_groups or whole.mappings is not None or whole.assignments is not None):
        return sides
    start, end = ours.words.start[ours.token], ours.words.end[ours.token]
    if has_collar:
        start, end = start - (collar := microseconds(options.collar or 0)), end + collar
    elif has_groups:
        start, end = (times[ours.words.row[ours.token]] for times in (ours.words.rows.start, ours.words.rows.end))
    else:
        start, end = np.full(len(ours), -FOREVER), np.full(len(ours), FOREVER)
    for_ours, for_theirs = _partners(whole, ours, theirs)
    their_reach = Reach(for_theirs, theirs.words.start[theirs.token], theirs.words.end[theirs.token])
    return replace(ours, reach=Reach(for_ours, start, end)), replace(theirs, reach=their_reach)
