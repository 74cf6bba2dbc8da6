"""The time that frames are scored on: a chunk's own stretch, and no padding."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from rtscore.model.errors import InputError
from rtscore.model.frame_table import FrameTable
from rtscore.model.pairing import Match, Pairing
from rtscore.model.table import Table
from rtscore.model.times import FOREVER, SECOND, Intervals
from rtscore.model.transcript import Kind, Regions, Transcript

# Its name in a result's `overall`.
OUTSIDE_CHUNKS = "speech_outside_chunks"
# Chunks may leave out this share of the speech, and still be ranked against others.
NEGLIGIBLE_SPEECH = 0.01


def regions_in(pairing: Pairing[Table], match: Match) -> Intervals:
    if pairing.uem is None or match.region is None:
        return Intervals.between(-FOREVER, FOREVER)
    return Intervals(pairing.uem.start[match.region], pairing.uem.end[match.region])


def _parts_of(pairing: Pairing[Table], reference: Transcript, match: Match) -> Iterator[tuple[Match, tuple[int, int]]]:
    """Each chunk of a recording as a channel of its own, with its extent."""
    table, rows = pairing.hypothesis, match.hypothesis
    if not (isinstance(table, FrameTable) and table.is_chunk.any()):
        yield match, (-FOREVER, FOREVER)
        return
    if not table.is_chunk.all():
        raise InputError("some of these recordings are in chunks and others whole. Give all alike", table.origin)
    firsts = (rows.start + np.flatnonzero(table.kind[rows] == Kind.NOTE)).tolist()
    for number, (first, last) in enumerate(pairwise([*firsts, rows.stop])):
        yield match._replace(channel=str(number), hypothesis=slice(first, last)), (table.start[first], table.end[first])
    if not firsts:
        spoken = reference.take(match.reference)
        yield match, (spoken.start.min(initial=FOREVER), spoken.end.max(initial=-FOREVER))


def _has_lengths(table: Table) -> bool:
    return isinstance(table, FrameTable) and any(each.lengths is not None for each in table.arrays)


def _real_time(pairing: Pairing[Table], reference: Transcript, match: Match) -> tuple[int, int]:
    """Where the recording begins and ends, as far as frames show it."""
    table, remarks = pairing.hypothesis, reference.remarks
    is_in_chunks, ends = isinstance(table, FrameTable) and table.is_chunk.any(), reference.end[match.reference]
    if len(ends) and (remarks.has_lengths or (remarks.target_step and is_in_chunks and pairing.uem is None)):
        return reference.start[match.reference].min() if pairing.uem is None else -FOREVER, ends.max()
    if isinstance(table, FrameTable) and _has_lengths(table) and match.hypothesis.stop and not is_in_chunks:
        # Frames that stop early still miss the rest of the reference.
        return -FOREVER, np.append(ends, table.end[match.hypothesis]).max()
    return -FOREVER, FOREVER


def on_real_frames(pairing: Pairing[Table]) -> Pairing[Table]:
    """A chunk is scored for as long as it lasts, and padding not at all, whatever a UEM or the other side has there."""
    reference, table, has_uem = pairing.reference, pairing.hypothesis, pairing.uem is not None
    if not isinstance(reference, Transcript):
        return pairing
    if isinstance(table, FrameTable):
        needs_regions = table.is_chunk.any() or (has_uem and (reference.remarks.has_lengths or _has_lengths(table)))
    else:
        needs_regions = reference.remarks.has_lengths
    if not needs_regions:
        return pairing
    matches, regions, size = [], [], 0
    for match in pairing.matches:
        scored = np.clip(regions_in(pairing, match), *_real_time(pairing, reference, match))
        for part, extent in _parts_of(pairing, reference, match):
            start, end = np.clip(scored, *extent)
            regions.append((start[start < end], end[start < end]))
            matches.append(part._replace(region=slice(size, size + len(regions[-1][0]))))
            size += len(regions[-1][0])
    start, end = np.concatenate(regions, axis=1)
    return replace(pairing, matches=matches, uem=Regions.build(size, start=start, end=end))


def speech_outside_chunks(pairing: Pairing[Table]) -> float:
    """The share of the reference's speech, within the UEM, that no chunk of its recording covers."""
    reference, table = pairing.reference, pairing.hypothesis
    if not (isinstance(reference, Transcript) and isinstance(table, FrameTable) and table.is_chunk.any()):
        return 0
    spoken = outside = 0
    for match in pairing.matches:
        turns, chunks = reference.take(match.reference).turns, table.take(match.hypothesis).of_kind(Kind.NOTE)
        speech, covered = (Intervals(each.start, each.end).union() for each in (turns, chunks))
        cuts = np.unique(np.concatenate([*speech, *covered, *(scored := regions_in(pairing, match).union())]))
        lengths = np.diff(cuts) * (speech.holds(cuts[:-1]) & scored.holds(cuts[:-1]))
        spoken += lengths.sum()
        # A recording without any chunk is scored, as missed.
        outside += lengths[~covered.holds(cuts[:-1])].sum() if len(chunks) else 0
    return float(outside / spoken) if outside else 0


def refuse_padding_of_one_side(pairing: Pairing[Table]) -> None:
    """Targets say how long a recording is. Frames beyond the other side's end would be scored against nothing."""
    reference, table = pairing.reference, pairing.hypothesis
    if not (isinstance(reference, Transcript) and isinstance(table, FrameTable) and reference.remarks.target_step):
        return
    # A network may give a frame or two more than its targets have, or half of a window.
    leeway = 2 * SECOND * max(0.05, reference.remarks.target_step, *(each.options.step or 0 for each in table.arrays))
    # Targets without lengths may only end with their last turn, and a UEM then says how long the recording is.
    is_end_known = pairing.uem is None or reference.remarks.has_lengths
    # Without lengths, a hypothesis that stops early has only missed the rest.
    is_cut_short = _has_lengths(table)
    for match in pairing.matches:
        ours, theirs = reference.end[match.reference].max(initial=0), table.end[match.hypothesis].max(initial=0)
        if table.is_chunk.any():
            # One that only runs on past the end is cut there.
            chunks = table.take(match.hypothesis).of_kind(Kind.NOTE)
            runs_on, stops = ((chunks.start >= ours) & (chunks.end - chunks.start > leeway)).any(), False
        else:
            scored = ours if is_end_known else min(ours, regions_in(pairing, match).end.max(initial=0))
            runs_on, stops = theirs - ours > leeway, is_cut_short and scored - theirs > leeway
        if stops or (runs_on and is_end_known):
            or_else = "" if reference.remarks.has_lengths else ". If not, name the time to score with a UEM"
            raise InputError(
                f"the frames of {match.recording} end at {theirs / SECOND:g} s, and their targets at {ours / SECOND:g} "
                f"s. Check the steps. If the rest is padding, give each side lengths, in its own frames{or_else}",
                table.origin,
            )


def step_warnings(pairing: Pairing[Table]) -> list[str]:
    """A wrong step gives a plausible number, and shows only in how long the frames last."""
    reference, table = pairing.reference, pairing.hypothesis
    if not (isinstance(reference, Transcript) and isinstance(table, FrameTable)):
        return []
    for match in (each for each in pairing.matches if each.hypothesis.stop):
        turns, scored = reference.take(match.reference).turns, regions_in(pairing, match)
        if not len(turns):
            continue
        start, end = table.start[match.hypothesis].min(), table.end[match.hypothesis].max()
        spoken = min(turns.end.max(), scored.end.max())
        known = spoken if pairing.uem is None else scored.end.max()
        if spoken - start > 1.1 * (end - start) + SECOND or end - start > 1.5 * (known - start) + 60 * SECOND:
            return [
                f"{match.recording}: the frames end at {end / SECOND:g} s, but the reference's speech at "
                f"{spoken / SECOND:g} s. Check their step and shape"
            ]
    return []
