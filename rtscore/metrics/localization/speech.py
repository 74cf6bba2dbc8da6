"""`--speech`: a track of where people are, and turns of when they speak, make a reference.

The turns say who is placed at each of the track's times. A time at which one of them is not tracked gets no row, so it
is not scored. A slow track is first filled in, so that turns begin and end where they should.
"""

from collections.abc import Callable
from dataclasses import replace
from typing import TypeVar

import numpy as np

from rtscore.metrics.localization import coordinates
from rtscore.metrics.localization.coordinates import scale_of
from rtscore.metrics.localization.lost import lost_rows, seconds_of, without_rows, without_zeros
from rtscore.metrics.localization.options import PositionOptions
from rtscore.metrics.localization.presence import presence_of
from rtscore.metrics.localization.scenes import refuse_two_places
from rtscore.metrics.localization.steps import ADJACENT
from rtscore.metrics.localization.timeline import Timeline, holds_of, step_of, timeline_of
from rtscore.model.errors import InputError, first_few, nearest
from rtscore.model.labels import Labels
from rtscore.model.pairing import Pair, talkers_remedy
from rtscore.model.positions import Positions
from rtscore.model.reading import SPEECH
from rtscore.model.table import Table, ranges
from rtscore.model.times import SECOND, Floats, Integers, Intervals
from rtscore.model.transcript import Kind, Transcript

Rows = TypeVar("Rows", bound=Table)
TimelineOf = Callable[[Positions, PositionOptions], Timeline]

_LONGEST_STEP = SECOND // 50


def rows_for(pair: Pair[Positions], table: Rows) -> Rows:
    """What a third file has about the pair's recording."""
    names = table.recording.used()
    ids = {side.recording[0].casefold() for side in (pair.reference, pair.hypothesis) if len(side) and side.has_ids}
    if len(names) <= 1 and not (table.has_ids and ids):
        return table
    ids = ids or {pair.recording.casefold()}
    if not (own := table.recording.lookup(lambda name: name.casefold() in ids, bool)).any():
        raise InputError(
            f"has nothing about the recording {pair.recording}. Its nearest id is {nearest(pair.recording, names)}. "
            f"Name them alike{talkers_remedy(pair.reference, pair.hypothesis)}",
            table.origin,
        )
    return table.take(own)


def refuse_one_for_several(table: Table | None, recordings: int) -> None:
    if table is not None and recordings > 1 and not table.has_ids:
        raise InputError("names no recording, and several are scored. Give ids, or a file for each", table.origin)


def _turns_by_talker(pair: Pair[Positions], speech: Table) -> dict[int, Intervals]:
    """By the reference's code for each talker. Those who have no track are -1."""
    if not isinstance(speech, Transcript) or "times" not in speech.facts:
        raise InputError("--speech takes turns, with starts and ends. Give a file such as RTTM", speech.origin)
    turns, labels = rows_for(pair, speech).turns, pair.reference.speaker
    tracked = [labels.names[code] for code in np.flatnonzero(np.bincount(labels.codes[~np.isnan(pair.reference.x)]))]
    speakers = turns.speaker.used()
    codes = {name.casefold(): labels.names.index(name) for name in tracked}
    if len(tracked) == len(speakers) == 1 and not (tracked[0] and speakers[0].casefold() not in ("", "speech")):
        codes = {speakers[0].casefold(): labels.names.index(tracked[0])}
    talker = turns.speaker.lookup(lambda name: codes.get(name.casefold(), -1), np.int64)
    if (talker < 0).any():
        speech.require(SPEECH)
    if len(turns) and tracked and (talker < 0).all():
        raise InputError(
            f"its speakers ({first_few(speakers)}) are none of the tracked talkers "
            f"({first_few([name or 'one without a name' for name in tracked])}). Name them alike",
            speech.origin,
        )
    return {
        int(code): Intervals(turns.start[talker == code], turns.end[talker == code]).union()
        for code in np.unique(talker)
    }


def _ignored(pair: Pair[Positions], speech: Table) -> Intervals:
    """The time that the turns say is not to be scored."""
    assert isinstance(speech, Transcript)
    return rows_for(pair, speech).of_kind(Kind.NOSCORE, Kind.IGNORED).intervals.union()


def _times(reference: Positions, at_own_times: bool) -> tuple[Integers, int]:
    """One series of times for all talkers, and its step: the longest track's, and the others' where it has none."""
    codes = reference.speaker.codes
    tracks = [coordinates.distinct(reference.time[codes == code]) for code in np.flatnonzero(np.bincount(codes))]
    times, *others = sorted(tracks, key=lambda each: (-len(each), each[0]))
    step = step_of(Intervals(times, times))
    for other in others:
        is_new = holds_of(Intervals(times, times), step).locate(other) < 0
        times = np.sort(np.concatenate([times, other[is_new]]), kind="stable")
    if at_own_times or step <= _LONGEST_STEP:
        return times, step
    parts, gaps = -(-step // _LONGEST_STEP), np.diff(times, append=times[-1])
    part, row = ranges(np.zeros(len(times), np.int64), np.where((gaps > 0) & (gaps <= ADJACENT * step), parts, 1))
    return coordinates.distinct(times[row] + gaps[row] * part // parts), step // parts


def _positions(rows: Positions, times: Integers, options: PositionOptions, timeline_for: TimelineOf) -> Floats:
    """Where one talker is at these times, in the rows' own unit. NaN where tracking is lost."""
    timeline = timeline_for(rows, options)
    refuse_two_places(rows.changed(speaker=rows.speaker.renamed(lambda name: name or "the talker")), timeline.placed)
    moment, found = timeline.holds.locate(times), np.full((len(times), 3), np.nan)
    tracked = (moment >= 0) & (timeline.size[moment] > 0)
    found[tracked, : options.dimensions] = timeline.position_at(timeline.first[moment[tracked]], times[tracked])
    found /= scale_of(rows, options)[0]
    return found


def _near(rows: Positions, times: Integers, step: int) -> Positions:
    """The rows that can bear on these sorted times. A talker is mostly silent, so that is a fraction of them."""
    reach = round(2 * ADJACENT * step)
    return rows.take(
        np.searchsorted(times, rows.time - reach) < np.searchsorted(times, rows.time + reach, side="right")
    )


def _refuse_other_clock(pair: Pair[Positions], turns: dict[int, Intervals], times: Integers, origin: str) -> None:
    if not len(edges := np.concatenate([times[:0], *(edge for each in turns.values() for edge in each)])):
        return
    # Milliseconds or samples are whole numbers, and run on far longer.
    are_counted = not (edges % SECOND).any() and edges.max() - times[0] > 100 * (np.ptp(times) + SECOND)
    if edges.min() > times[-1] or edges.max() < times[0] or (are_counted and pair.region is None):
        raise InputError(
            f"the turns of {pair.recording} run from {edges.min() / SECOND:.10g} to {edges.max() / SECOND:.10g} s, "
            f"and its track from {times[0] / SECOND:.10g} to {times[-1] / SECOND:.10g} s: the files are on different "
            "clocks. Give turns in seconds, on the reference's clock",
            origin,
        )


def with_speech(
    pair: Pair[Positions], options: PositionOptions, *, at_own_times: bool, timeline_for: TimelineOf = timeline_of
) -> tuple[Pair[Positions], float]:
    """The pair with only those who speak in its reference, and the seconds of speech whose tracking is lost."""
    reference, ignored = pair.reference, Intervals(*np.empty((2, 0), np.int64))
    if options.speech is not None and len(reference):
        turns, (times, step) = _turns_by_talker(pair, options.speech), _times(reference, at_own_times)
        _refuse_other_clock(pair, turns, times, options.speech.origin)
        ignored = _ignored(pair, options.speech)
    elif not at_own_times and (turns := presence_of(reference, options)):
        times, step = _times(reference, at_own_times=True)
    else:
        return without_rows(pair, lost_rows(reference, options))
    is_silent, is_lost = np.ones(len(times), bool), np.zeros(len(times), bool)
    parts: list[tuple[int, Integers, Floats]] = []
    for code, spoken in turns.items():
        at = np.flatnonzero(spoken.locate(times) >= 0)
        rows = without_zeros(reference.take(reference.speaker.codes == code), options)
        # A talker whose own rows show them to be there stays where the first or the last has them.
        wanted = times[at].clip(rows.time.min(), rows.time.max()) if options.speech is None else times[at]
        rows = _near(rows, wanted, step_of(Intervals(*[coordinates.distinct(rows.time)] * 2)))
        found = _positions(rows, wanted, options, timeline_for) if len(rows) else np.full((len(at), 3), np.nan)
        is_silent[at] = False
        is_lost[at[np.isnan(found[:, 0])]] = True
        parts.append((code, at, found))
    speech = Intervals(*(np.concatenate([times[:0], *(each[end] for each in turns.values())]) for end in range(2)))
    is_ignored = ignored.locate(times) >= 0
    kept = times[~is_lost | is_ignored]
    # A turn that runs to the end of a recording outlasts the track's last row by up to a step.
    ends = Intervals(np.array([times[0] - step, times[-1]]), np.array([times[0], times[-1] + step]))
    covered = holds_of(Intervals(kept, kept), step).union()
    ends = Intervals(*(each[~is_lost[[0, -1]]] for each in ends))
    lost = seconds_of(pair, speech, Intervals(*map(np.concatenate, zip(covered, ends, ignored, strict=True))))
    is_lost |= is_ignored

    names, silent = [*reference.speaker.names, ""], np.flatnonzero(is_silent)
    parts.append((names.index(""), silent, np.full((len(silent), 3), np.nan)))
    parts = [(code, at[~is_lost[at]], found[~is_lost[at]]) for code, at, found in parts]
    at = np.concatenate([each for _, each, _ in parts])
    order = np.argsort(at, kind="stable")
    codes = np.concatenate([np.full(len(each), code, np.int32) for code, each, _ in parts])
    rows = Positions.build(
        len(at),
        time=times[at[order]],
        speaker=Labels(codes[order], list(dict.fromkeys(names))),
        **{axis: np.concatenate([found[:, index] for *_, found in parts])[order] for index, axis in enumerate("xyz")},
        header_unit=reference.header_unit[0],
        recording=reference.recording[0],
        file=reference.file[0],
        origin=reference.origin,
        has_ids=reference.has_ids,
    )
    return replace(pair, reference=rows), lost
