"""Frame scores in the form of every other input, so that they pair with a reference as turns do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rtscore.model.errors import InputError
from rtscore.model.frames import NAME_THE_COLUMNS, USUAL_THRESHOLD, Frames
from rtscore.model.labels import Labels
from rtscore.model.lazy import Document
from rtscore.model.options import Given
from rtscore.model.pairing import Match, Pairing
from rtscore.model.reading import Reading
from rtscore.model.table import Table, column
from rtscore.model.times import FOREVER, SECOND, Flags, Integers, Intervals
from rtscore.model.transcript import Kind, Regions, Transcript

# A validation loop has thousands of chunks, and in some a speaker fills a pause or two. That must not stop it.
_NO_CHANCE = 1e-5
_LITTLE_CHANCE = 1e-2
_ARRAYS_LOOKED_AT = 20
_FRAMES_LOOKED_AT = 2000


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class FrameTable(Transcript):
    """A row for each array, as long as it is. `cut` makes that row a NOTE, and puts the array's turns after it."""

    HOLDS = "frame scores"

    # Which of `arrays` the row is from.
    array: NDArray[np.int32] = column(np.int32, 0)
    # Whether that is one of a recording's chunks, each of which is scored on its own stretch of the reference.
    is_chunk: NDArray[np.bool_] = column(bool, False)
    arrays: tuple[Frames, ...] = ()
    is_cut: bool = False

    @classmethod
    def of(cls, arrays: Sequence[Frames], recordings: Sequence[str], *, are_chunks: bool, has_ids: bool) -> Self:
        rows = cls.build(
            len(arrays), recording=recordings, array=np.arange(len(arrays)), is_chunk=are_chunks, has_ids=has_ids
        )
        return rows._holding(arrays)

    def _holding(self, arrays: Sequence[Frames]) -> Self:
        """For a table that has a row for each."""
        start, end = np.concatenate([each.extent for each in arrays], axis=1)
        return self.changed(arrays=tuple(arrays), array=np.arange(len(arrays), dtype=np.int32), start=start, end=end)

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        parts = [part.uncut() for part in parts]
        return super().join(parts)._holding([each for part in parts for each in part.arrays])

    def own_arrays(self) -> list[Frames]:
        """Those of these rows."""
        return [self.arrays[each] for each in (self.of_kind(Kind.NOTE) if self.is_cut else self).array.tolist()]

    def uncut(self) -> Self:
        rows = self.of_kind(Kind.NOTE) if self.is_cut else self
        return rows.changed(kind=np.full(len(rows), Kind.TURN, np.int8), is_cut=False)._holding(self.own_arrays())

    @property
    def is_empty(self) -> bool:
        return not len(self)

    @cached_property
    def facts(self) -> frozenset[str]:
        has_speakers = all(all(each.speakers) for each in self.arrays)
        return frozenset({"times", "speakers"} if has_speakers else {"times"})

    @property
    def is_softmax(self) -> bool:
        return any(each.is_softmax for each in self.arrays)

    def summarised(self) -> Reading:
        names = {name for each in self.arrays for name in each.speakers if name}
        return replace(super().summarised(), speakers=len(names) or None).spanning(self.start, self.end)

    def as_columns(self) -> dict[str, list[object]]:
        return self.as_turns(Kind.NOTE).as_columns()

    def as_turns(self, kind_of_extents: Kind) -> Transcript:
        """Without the scores."""
        rows = {name: getattr(self, name) for name in Transcript.__dataclass_fields__ if name != "HOLDS"}
        return Transcript(**rows).changed(
            kind=np.where(self.kind == Kind.NOTE, kind_of_extents, self.kind).astype(np.int8)
        )

    def with_options(self, given: Given) -> Self:
        rows = self.uncut()
        for each in rows.arrays:
            if "step" in given and each.options.step not in (None, given["step"]):
                raise InputError(f"its frames have a step of {each.options.step:g} s. Leave out --step", self.origin)
        return rows._holding([each.with_options(given) for each in rows.arrays])

    def _require_cuttable(self) -> None:
        if any(each.options.step is None for each in self.arrays):
            raise InputError(
                "does not say the step from one frame to the next. Give its seconds, as in --step 0.01, or save them "
                "in a .npz file as step",
                self.origin,
            )
        for each in self.arrays:
            if each.options.threshold is None and not each.are_probabilities:
                lowest, highest = each.limits
                raise InputError(
                    f"holds frame scores from {lowest:g} to {highest:g}, which are not probabilities. Give "
                    "--threshold, the least score that counts as speech",
                    self.origin,
                )
        shared = np.bincount(self.recording.codes)[self.recording.codes] > 1
        if (twice := shared & ~self.is_chunk).any():
            name = self.recording[int(twice.argmax())]
            raise InputError(f"holds several arrays for the recording {name}. Give each its own id", self.origin)

    def cut(self, given: Given) -> Self:
        """With turns, by each array's own options and those `given`."""
        rows = self.with_options(given)
        rows._require_cuttable()
        usual = {"threshold": USUAL_THRESHOLD}
        arrays = tuple(each.with_options(usual) if each.options.threshold is None else each for each in rows.arrays)
        spans = [[each.extent, *each.turns()] for each in arrays]
        lanes = [lane for of_array in spans for lane in of_array]
        sizes = [sum(len(lane.start) for lane in of_array) for of_array in spans]
        speakers = Labels.of([name for each in arrays for name in (*(each.speakers[:1] or [""]), *each.speakers)])
        kind = np.full(sum(sizes), Kind.TURN, np.int8)
        kind[list(accumulate(sizes[:-1], initial=0))] = Kind.NOTE
        return rows.take(np.arange(len(arrays)).repeat(sizes)).changed(
            kind=kind,
            speaker=Labels(speakers.codes.repeat([len(lane.start) for lane in lanes]), speakers.names),
            start=np.concatenate([lane.start for lane in lanes]),
            end=np.concatenate([lane.end for lane in lanes]),
            arrays=arrays,
            is_cut=True,
        )

    def settings(self) -> Document:
        """The options that all arrays were cut with, where they do anything."""
        first, *others = (each.options.of_frames() for each in self.arrays)
        idle = {"median": 1, "min_on": 0, "min_off": 0}
        return {
            name: value
            for name, value in first.items()
            if value != idle.get(name) and all(each.get(name) == value for each in others)
        }


def _regions_in(pairing: Pairing[Table], match: Match) -> Intervals:
    if pairing.uem is None or match.region is None:
        return Intervals.between(-FOREVER, FOREVER)
    return Intervals(pairing.uem.start[match.region], pairing.uem.end[match.region])


def chunk_by_chunk(pairing: Pairing[Table]) -> Pairing[Table]:
    """Each chunk of a recording as a channel of its own, scored for as long as it lasts."""
    reference, table = pairing.reference, pairing.hypothesis
    if not (isinstance(reference, Transcript) and isinstance(table, FrameTable) and table.is_chunk.any()):
        return pairing
    if not table.is_chunk.all():
        raise InputError("some of these recordings are in chunks and others whole. Give all alike", table.origin)
    matches, regions, size = [], [], 0
    for match in pairing.matches:
        rows, scored = match.hypothesis, _regions_in(pairing, match)
        firsts = (rows.start + np.flatnonzero(table.kind[rows] == Kind.NOTE)).tolist()
        parts = [
            (str(n), slice(a, b), (table.start[a], table.end[a]))
            for n, (a, b) in enumerate(pairwise([*firsts, rows.stop]))
        ]
        if not parts:
            spoken = reference.take(match.reference)
            parts = [(match.channel, rows, (spoken.start.min(initial=FOREVER), spoken.end.max(initial=-FOREVER)))]
        for channel, own, extent in parts:
            start, end = np.clip(scored, *extent)
            regions.append((start[start < end], end[start < end]))
            matches.append(
                match._replace(channel=channel, hypothesis=own, region=slice(size, size + len(regions[-1][0])))
            )
            size += len(regions[-1][0])
    start, end = np.concatenate(regions, axis=1)
    return replace(pairing, matches=matches, uem=Regions.build(size, start=start, end=end))


def _step_warnings(pairing: Pairing[Table]) -> list[str]:
    """A wrong step gives a plausible number, and shows only in how long the frames last."""
    reference, table = pairing.reference, pairing.hypothesis
    if not (isinstance(reference, Transcript) and isinstance(table, FrameTable)):
        return []
    for match in (each for each in pairing.matches if each.hypothesis.stop):
        turns, scored = reference.take(match.reference).turns, _regions_in(pairing, match)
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


def _sample(frames: Frames) -> Integers:
    return np.arange(0, frames.shape[0], -(-frames.shape[0] // _FRAMES_LOOKED_AT))


def _may_be_classes(frames: Frames) -> bool:
    """Of classes' probabilities, one is nearly always on. Their logits can lie anywhere."""
    if frames.has_names or len(frames.speakers) < 2:
        return False
    if not frames.are_probabilities:
        return True
    return bool((frames.unfiltered[:, _sample(frames)].max(axis=0) >= USUAL_THRESHOLD).mean() > 0.9)


def _likest_silence(frames: Frames, speech: Intervals, scored: Intervals) -> tuple[float, int]:
    """Roughly how likely a speaker is to follow the reference's pauses as closely as one column does, and which."""
    sample = _sample(frames)
    middles = (frames.times(sample) + frames.times(sample + 1)) // 2
    is_scored = scored.holds(middles)
    scores, is_silent = frames.unfiltered[:, sample[is_scored]], ~speech.holds(middles[is_scored])
    if is_silent.all() or not is_silent.any():
        return 1, 0
    threshold = USUAL_THRESHOLD if frames.are_probabilities else frames.options.threshold or 0
    leads = (scores == scores.max(axis=0)) & (scores >= threshold)
    column = int(leads[:, is_silent].sum(axis=1).argmax())
    own, in_pauses = scores[column], leads[column, is_silent]
    if not in_pauses.any():
        return 1, 0
    # A false speaker goes on beneath a true one. A class gives way.
    in_speech = (leads[column] | (own >= np.percentile(own[is_silent][in_pauses], 25)))[~is_silent]
    misfit = max(1 - in_pauses.mean() + in_speech.mean(), 1 / len(in_pauses))
    # Each pause has two ends to fit.
    chance = misfit ** (2 * min(_runs_in(is_silent), _runs_in(~is_silent) + 1)) if misfit < 0.5 else 1
    if len(np.unique(scores)) <= 2:
        if (leads.sum(axis=0) != 1).any():
            return 1, 0
        # Decisions for classes have exactly one on. They may be made for blocks of frames, each a toss of a coin.
        edges = np.flatnonzero(np.diff(np.vstack([leads, is_silent])).any(axis=0)) + 1
        chance = max(chance, (0.5 + misfit / 2) ** (len(own) / np.gcd.reduce(edges)))
    return float(chance), column


def _runs_in(flags: Flags) -> float:
    """How many runs of True there are, with those that are short beside the others counting for little."""
    lengths = np.bincount(np.cumsum(~flags)[flags])
    return float(lengths.sum() ** 2 / (lengths**2).sum())


def _refuse_class_for_silence(pairing: Pairing[Table]) -> None:
    """One-hot decisions, sigmoids and logits of classes look like speakers'. Only the reference shows what they are."""
    reference, table = pairing.reference, pairing.hypothesis
    if not (isinstance(reference, Transcript) and isinstance(table, FrameTable)):
        return
    found = []
    # One system writes one kind of output, so some of its arrays will do.
    for match in [each for each in pairing.matches if each.hypothesis.stop][:_ARRAYS_LOOKED_AT]:
        arrays = np.unique(table.array[match.hypothesis])[:_ARRAYS_LOOKED_AT]
        for frames in filter(_may_be_classes, (table.arrays[each] for each in arrays)):
            speech = reference.take(match.reference).turns.intervals
            found.append(_likest_silence(frames, speech, _regions_in(pairing, match)))
    chance, column = min(found, default=(1, 0))
    suspects = sum(each < _LITTLE_CHANCE and other == column for each, other in found)
    if chance < _NO_CHANCE or suspects > max(3, len(found) / 5):
        message = f"column {column} is on where nobody speaks, as a class for non-speech is. {NAME_THE_COLUMNS}"
        raise InputError(message, table.origin)


def check_frames(pairing: Pairing[Table]) -> list[str]:
    """Hold frame scores against the reference. Gives warnings."""
    _refuse_class_for_silence(pairing)
    return _step_warnings(pairing)
