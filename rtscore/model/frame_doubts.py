"""Columns that nothing declares are speakers, unless they behave as classes do.

Speakers fall silent where the other side pauses. Classes never do, since one of them is for non-speech.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import add
from typing import NamedTuple

import numpy as np

from rtscore.model.arrays import Array
from rtscore.model.frame_table import FrameTable, may_be_classes, regions_in
from rtscore.model.frames import USUAL_THRESHOLD, Frames
from rtscore.model.pairing import Pairing
from rtscore.model.table import Table
from rtscore.model.times import SECOND, Integers
from rtscore.model.transcript import Kind, Transcript

# Of each array, and of each recording's targets.
_FRAMES_LOOKED_AT, _MOMENTS_LOOKED_AT = 20_000, 2000
# A conversation can have several changes of speaker without a pause or an overlap, but hardly this many.
_HANDOVERS_OF_CLASSES = 20
# Too many for a speaker to follow by chance.
_MANY_PAUSES = 10
# How much higher a class for non-speech is in pauses than in speech, even in a poor system.
_RISE = 0.25
# The same, where a system is good.
_CLOSE_FIT = 0.7
# Seconds. For less, all classes may dip as one gives way to another.
_SURE_SILENCE = 0.5
# A powerset begins with nobody and at least two speakers.
_FIRST_PAIR = 3


class _Tally(NamedTuple):
    """Sums over time, in seconds."""

    time: float = 0
    silent: float = 0
    # Of the two columns in which a class for non-speech is put: their scores, and whether they are on.
    first: float = 0
    last: float = 0
    first_on: float = 0
    last_on: float = 0

    @property
    def means(self) -> "_Tally":
        return _Tally(*(each / (self.time or 1) for each in self))


class Signs(NamedTuple):
    """What the arrays of one side have shown of themselves."""

    # By what the other side does.
    in_pauses: _Tally = _Tally()
    in_speech: _Tally = _Tally()
    pauses: int = 0
    # Whether a column that could be a powerset's pair is on where the other side overlaps.
    has_pair: bool = False
    are_logits: bool = False
    are_decisions: bool = True
    add_up: bool = True
    # While exactly one column is on in every frame, each distinct array's (frame, column) where one gives way.
    handovers: frozenset[tuple[tuple[int, int], ...]] | None = frozenset()

    def joined(self, other: "Signs") -> "Signs":
        return Signs(
            _Tally(*map(add, self.in_pauses, other.in_pauses)),
            _Tally(*map(add, self.in_speech, other.in_speech)),
            self.pauses + other.pauses,
            self.has_pair or other.has_pair,
            self.are_logits or other.are_logits,
            self.are_decisions and other.are_decisions,
            self.add_up and other.add_up,
            None if self.handovers is None or other.handovers is None else self.handovers | other.handovers,
        )

    @property
    def rises(self) -> tuple[float, float]:
        """How much higher the first and the last column are in pauses than in speech."""
        paused, spoken = self.in_pauses.means, self.in_speech.means
        return (paused.first - spoken.first, paused.last - spoken.last) if spoken.time else (0, 0)

    @property
    def fall_silent(self) -> bool:
        """In most of the pauses, and far more than in speech."""
        is_silent = self.in_pauses.means.silent >= max(0.5, 2 * self.in_speech.means.silent)
        return is_silent and max(self.rises) < _RISE / 2

    @property
    def follow_pauses(self) -> bool:
        """Whether a column rises in the pauses. The fewer they are, the more closely it must follow them."""
        if self.are_decisions and self.handovers is None and self.pauses < _MANY_PAUSES:
            return False
        paused, spoken = ((each.first_on, each.last_on) for each in (self.in_pauses, self.in_speech))
        return any(
            self.pauses * rise >= (self.pauses + 1) * _RISE and self.pauses * in_pauses > in_speech
            for rise, in_pauses, in_speech in zip(self.rises, paused, spoken, strict=True)
        )

    def doubt(self, *, trusts_pauses: bool) -> str | None:
        """Why they may be classes. A hypothesis may pause by mistake, and a reference is trusted not to."""
        is_contradicted = trusts_pauses and (self.pauses or self.has_pair)
        if self.are_logits and (is_contradicted or self.handovers is None):
            return "its scores are not probabilities, and are not seen to fall below 0 in pauses"
        if self.handovers is not None and (
            (is_contradicted and self.add_up) or sum(map(len, self.handovers)) >= _HANDOVERS_OF_CLASSES
        ):
            return "exactly one column is on in every frame"
        return "one column is on where the other side pauses" if self.follow_pauses else None


def _signs(scores: Array, talkers: Integers, step: float, *, are_logits: bool = False) -> Signs:
    """Of columns × frames, given how many people the other side has in each frame."""
    if are_logits:
        scores = (1 + np.tanh(scores / 2)) / 2
    is_on, is_pause = scores >= USUAL_THRESHOLD, talkers == 0
    on = is_on.sum(axis=0)
    summed = step * np.stack([np.ones(len(on)), on == 0, scores[0], scores[-1], is_on[0], is_on[-1]])
    handovers = None
    if (on == 1).all():
        winner = is_on.argmax(axis=0)
        changes = np.flatnonzero(np.diff(winner))[:_HANDOVERS_OF_CLASSES]
        handovers = frozenset({tuple(zip(changes.tolist(), winner[changes].tolist(), strict=True))})
    return Signs(
        in_pauses=_Tally(*(summed @ is_pause).tolist()),
        in_speech=_Tally(*(summed @ ~is_pause).tolist()),
        pauses=int(np.count_nonzero(np.diff(is_pause, prepend=False) & is_pause)),
        has_pair=bool(is_on[_FIRST_PAIR:, talkers > 1].any()),
        are_logits=are_logits,
        are_decisions=bool((scores == is_on).all()),
        add_up=bool(np.allclose(scores.sum(axis=0), 1, rtol=0, atol=1e-6)),
        handovers=handovers,
    )


def _talkers(side: Transcript, times: Integers) -> Integers:
    begun, ended = (np.sort(edges).searchsorted(times, side="right") for edges in side.turns.intervals)
    return begun - ended


def _sample(frames: Frames) -> tuple[Integers, float]:
    """Frames, and the seconds between them."""
    stride = -(-frames.shape[0] // _FRAMES_LOOKED_AT)
    return np.arange(0, frames.shape[0], stride), stride * (frames.options.step or 0)


def _of_hypothesis(pairing: Pairing[Table]) -> Iterator[Signs]:
    reference, table = pairing.reference, pairing.hypothesis
    if not (isinstance(reference, Transcript) and isinstance(table, FrameTable) and table.undeclared):
        return
    for match in pairing.matches:
        spoken, scored = reference.take(match.reference), regions_in(pairing, match)
        for frames in (each for each in table.take(match.hypothesis).own_arrays() if each.is_undeclared):
            sample, step = _sample(frames)
            middles = (frames.times(sample) + frames.times(sample + 1)) // 2
            kept = scored.holds(middles)
            scores, talkers = frames.unfiltered[:, sample[kept]], _talkers(spoken, middles[kept])
            yield _signs(scores, talkers, step, are_logits=not frames.are_probabilities)


def _of_targets(pairing: Pairing[Table]) -> Iterator[Signs]:
    """By now they are turns, of speakers who are named by their columns."""
    reference, hypothesis, remarks = pairing.reference, pairing.hypothesis, pairing.reference.remarks
    if not (isinstance(reference, Transcript) and isinstance(hypothesis, Transcript) and remarks.undeclared_columns):
        return
    arrays = hypothesis.arrays if isinstance(hypothesis, FrameTable) else ()
    if any(each.had_classes and len(each.speakers) < remarks.undeclared_columns for each in arrays):
        raise may_be_classes("exactly one column is on in every frame, as in the hypothesis", reference.origin)
    # Classes are more than their speakers. So beside as many columns, only a close fit to several pauses counts.
    are_as_many = any(len(each.speakers) == remarks.undeclared_columns for each in arrays)
    for match in pairing.matches:
        rows = reference.take(match.reference)
        turns, extent = rows.turns, rows.of_kind(Kind.EXTENT)
        if len(extent):
            step = -(-int(extent.end[0] - extent.start[0]) // _MOMENTS_LOOKED_AT)
            times = np.arange(extent.start[0], extent.end[0], step)
            times = times[regions_in(pairing, match).holds(times)]
            columns = (turns.speaker.lookup(str(each).__eq__, bool) for each in range(remarks.undeclared_columns))
            scores = np.array([turns.take(each).intervals.holds(times) for each in columns])
            signs = _signs(scores, _talkers(hypothesis.take(match.hypothesis), times), step / SECOND)
            fits = signs.pauses > 1 and max(signs.rises) >= _CLOSE_FIT
            yield signs if fits or not are_as_many else Signs(handovers=signs.handovers)


@dataclass
class _Side:
    """Threads need no lock: they can only lose some of each other's signs, and `is_speakers` is never unset."""

    trusts_pauses: bool
    signs: Signs = field(default_factory=Signs)
    is_speakers: bool = False

    def judge(self, more: Iterable[Signs], origin: str) -> None:
        if self.is_speakers:
            return
        pooled = None
        for signs in more:
            pooled = (pooled or self.signs).joined(signs)
            if pooled.pauses >= _MANY_PAUSES and pooled.fall_silent:
                break
        if pooled is None:
            return
        if pooled.fall_silent:
            if pooled.in_pauses.silent >= _SURE_SILENCE:
                self.is_speakers = True
        elif sign := pooled.doubt(trusts_pauses=self.trusts_pauses):
            raise may_be_classes(sign, origin)
        self.signs = pooled


class Doubts:
    """Judges an input together with those before it, until each side has shown itself to be speakers."""

    def __init__(self) -> None:
        self._reference, self._hypothesis = _Side(trusts_pauses=False), _Side(trusts_pauses=True)

    def refuse_classes(self, pairings: Sequence[Pairing[Table]]) -> None:
        references = [each.reference for each in pairings]
        if any(each.remarks.undeclared_columns and not each.remarks.is_one_hot for each in references):
            self._reference.is_speakers = True
        self._reference.judge(chain.from_iterable(map(_of_targets, pairings)), references[0].origin)
        self._hypothesis.judge(chain.from_iterable(map(_of_hypothesis, pairings)), pairings[0].hypothesis.origin)


def is_one_hot(frames: Frames) -> bool:
    is_on = frames.unfiltered >= (USUAL_THRESHOLD if frames.are_probabilities else 0)
    return bool((is_on.sum(axis=0, dtype=np.int16) == 1).all())


def refuse_classes_alone(table: FrameTable) -> None:
    """With no other side, no pause is known."""
    found = []
    for frames in table.undeclared:
        sample, step = _sample(frames)
        scores, talkers = frames.unfiltered[:, sample], np.ones_like(sample)
        found.append(_signs(scores, talkers, step, are_logits=not frames.are_probabilities))
    _Side(trusts_pauses=False).judge(found, table.origin)
