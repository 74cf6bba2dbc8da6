"""Logits and one-hot rows may be classes, so without `columns` they are speakers only if they show it.

Speakers fall silent where the reference pauses. Classes never do, since one of them is for non-speech. For the same
reason, classes are more than the speakers whom they stand for. Where it overlaps, a powerset has only one column on.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from itertools import chain
from operator import add, is_not
from typing import NamedTuple

import numpy as np

from rtscore.model.frame_classes import powersets_of
from rtscore.model.frame_extents import regions_in
from rtscore.model.frame_table import FrameTable, may_be_classes
from rtscore.model.frames import USUAL_THRESHOLD, Frames
from rtscore.model.pairing import Pairing
from rtscore.model.reading import Remarks
from rtscore.model.table import Table
from rtscore.model.times import Flags, Floats
from rtscore.model.transcript import Transcript

_FRAMES_LOOKED_AT = 20_000
# A conversation can have several changes of speaker without a pause or an overlap, but hardly this many.
_HANDOVERS_OF_CLASSES = 20
# Seconds. For less, all classes may dip as one gives way to another.
_SURE_SILENCE = 0.5
_ENOUGH_PAUSES = 5
_NO_TIME = np.zeros(2)
_ONE_HOT = "exactly one column is on in every frame before any padding"
_LOGITS = "its scores are not probabilities, and are not seen to fall below 0 in pauses"


def _is_on(frames: Frames) -> Flags:
    if frames.are_probabilities:
        return np.asarray(frames.unfiltered >= USUAL_THRESHOLD)
    # No logarithm of a probability is above 0, so that would not show it to fall silent.
    least = math.log(USUAL_THRESHOLD) if frames.options.threshold is None else frames.options.threshold
    return np.asarray(frames.unfiltered >= (least if frames.limits[1] <= 0 else 0))


def _handovers(arrays: Iterable[Frames]) -> int | None:
    """If exactly one column is on in every frame, how often another takes over."""
    count = 0
    for is_on in map(_is_on, arrays):
        if (is_on.sum(axis=0, dtype=np.int16) != 1).any():
            return None
        count += int(np.count_nonzero(np.diff(is_on.argmax(axis=0))))
    return count


def _sign_of_classes(arrays: Sequence[Frames]) -> str | None:
    if not all(each.are_probabilities for each in arrays):
        return _LOGITS
    if not arrays or (handovers := _handovers(arrays)) is None:
        return _ONE_HOT if (_handovers(each.unpadded() for each in arrays) or 0) >= _HANDOVERS_OF_CLASSES else None
    # A sure softmax is one-hot too. Sure sigmoids add up roughly while one speaker talks, but not across a handover.
    leeway = 0.01 if handovers else 1e-6
    add_up = all(np.abs(each.unfiltered.sum(axis=0) - 1).max(initial=0) <= leeway for each in arrays)
    return _ONE_HOT if add_up or handovers >= _HANDOVERS_OF_CLASSES else None


def remarks_on_targets(table: FrameTable) -> Remarks:
    arrays = table.undeclared
    return table.remarks._replace(
        undeclared_columns=max((len(each.speakers) for each in arrays), default=0),
        target_step=max(each.options.step or 0 for each in table.arrays),
        has_lengths=any(each.lengths is not None for each in table.arrays),
        is_one_hot=_sign_of_classes(arrays) == _ONE_HOT,
        is_one_hot_until_silent=_handovers(each.unpadded() for each in arrays) is not None,
    )


def refuse_classes_alone(table: FrameTable) -> None:
    """With no other side, nothing can show them to be speakers."""
    if sign := _sign_of_classes(table.undeclared):
        raise may_be_classes(sign, table.origin)


class _Seen(NamedTuple):
    """Undeclared arrays against the reference. Times are seconds, as (in its pauses, in its speech)."""

    pauses: int = 0
    time: Floats = _NO_TIME
    silent: Floats = _NO_TIME
    # A class for non-speech comes first or last.
    first_on: Floats = _NO_TIME
    last_on: Floats = _NO_TIME
    # How many arrays have more columns than the reference has speakers, or a powerset's where it has overlap.
    with_spare_columns: int = 0

    def joined(self, other: "_Seen") -> "_Seen":
        return _Seen(*map(add, self, other))

    @property
    def follows_pauses(self) -> bool:
        paused, spoken = self.time
        return any(each[0] > 0.75 * paused and each[1] < 0.25 * spoken for each in (self.first_on, self.last_on))


def _seen_in(pairing: Pairing[Table], *, with_padding: bool = False) -> Iterator[_Seen]:
    """Only the reference's other pauses can tell padding from silence at the end."""
    reference, table = pairing.reference, pairing.hypothesis
    if not (isinstance(reference, Transcript) and isinstance(table, FrameTable)):
        return
    for match in pairing.matches:
        turns, scored = reference.take(match.reference).turns, regions_in(pairing, match)
        speech, speakers = turns.intervals.union(), len(turns.speaker.used())
        has_overlap = (turns.end - turns.start).sum() > (speech.end - speech.start).sum()
        for whole in _undeclared(table.take(match.hypothesis)):
            frames = whole if with_padding else whole.unpadded()
            stride = frames.shape[0] // _FRAMES_LOOKED_AT + 1
            sample, step = np.arange(0, frames.shape[0], stride), stride * (frames.options.step or 0)
            middles = (frames.times(sample) + frames.times(sample + 1)) // 2
            is_scored = scored.holds(middles)
            is_on, is_speech = _is_on(frames)[:, sample[is_scored]], speech.holds(middles[is_scored])
            time, silent, first, last = (
                step * np.bincount(is_speech, each, 2) for each in (None, ~is_on.any(axis=0), is_on[0], is_on[-1])
            )
            pauses = np.count_nonzero(np.diff(is_speech, prepend=True) & ~is_speech)
            columns = len(frames.speakers)
            has_spare = columns > speakers or bool(has_overlap and powersets_of(columns))
            yield _Seen(int(pauses), time, silent, first, last, has_spare)


def _all_seen(pairings: Sequence[Pairing[Table]], *, with_padding: bool = False) -> _Seen:
    return reduce(
        _Seen.joined, (seen for each in pairings for seen in _seen_in(each, with_padding=with_padding)), _Seen()
    )


def _without_sure_padding(frames: Frames) -> Frames:
    """A score that the other frames have too may stand for silence."""
    core = frames.unpadded()
    return core if core is not frames and core.shape[0] and frames.unfiltered[0, -1] not in core.unfiltered else frames


def _undeclared(side: Table) -> list[Frames]:
    arrays = side.own_arrays() if isinstance(side, FrameTable) else ()
    return [_without_sure_padding(each) for each in arrays if each.is_undeclared]


class Doubts:
    """Some chunks of speakers are one-hot. So a side that has once shown itself to be speakers is not asked again."""

    def __init__(self) -> None:
        self._reference_is_speakers = self._hypothesis_is_speakers = False
        self._seen = _Seen()
        self._handovers_by_digest: dict[str, int] = {}

    def _judge_targets(self, pairings: Sequence[Pairing[Table]], arrays: Sequence[Frames]) -> None:
        """By now they are turns. `arrays` are the hypothesis's undeclared ones."""
        targets = [each.reference for each in pairings if each.reference.remarks.undeclared_columns]
        self._reference_is_speakers |= not all(each.remarks.is_one_hot_until_silent for each in targets)
        if self._reference_is_speakers or not targets:
            return
        has_speech = False
        for each in targets:
            assert isinstance(each, Transcript)
            has_speech |= bool(len(each.turns))
            self._handovers_by_digest[each.digest] = len(each.turns) - len(each.recording.used())
        tables = [each.hypothesis for each in pairings if isinstance(each.hypothesis, FrameTable)]
        columns = max((len(each.speakers) for table in tables for each in table.arrays), default=0)
        has_spare_columns = targets[0].remarks.undeclared_columns > columns
        # Logits and decisions that have not fallen silent may be the same classes.
        are_sigmoids = all(each.are_probabilities and (each.unfiltered % 1).any() for each in arrays)
        if all(each.remarks.is_one_hot for each in targets):
            is_in_doubt = has_spare_columns or not (are_sigmoids or self._hypothesis_is_speakers)
        else:
            is_in_doubt = has_spare_columns and bool(tables) and has_speech
        if is_in_doubt or sum(self._handovers_by_digest.copy().values()) >= _HANDOVERS_OF_CLASSES:
            raise may_be_classes(_ONE_HOT, targets[0].origin)

    def _judge_hypothesis(self, pairings: Sequence[Pairing[Table]], arrays: Sequence[Frames]) -> None:
        cores = [each.unpadded() for each in arrays]
        if any(map(is_not, cores, arrays)) and (sign := _sign_of_classes(cores)) and _all_seen(pairings).follows_pauses:
            raise may_be_classes(sign, pairings[0].hypothesis.origin)
        if (sign := _sign_of_classes(arrays)) is None:
            self._hypothesis_is_speakers |= _handovers(arrays) is None
            return
        seen = _all_seen(pairings, with_padding=True)
        paused, silent = seen.time[0], seen.silent[0]
        if 2 * silent > paused:
            self._hypothesis_is_speakers |= bool(silent >= _SURE_SILENCE)
        elif paused or seen.with_spare_columns or _handovers(arrays) not in range(_HANDOVERS_OF_CLASSES):
            raise may_be_classes(sign, pairings[0].hypothesis.origin)

    def _refuse_column_for_pauses(self, pairings: Sequence[Pairing[Table]]) -> None:
        """Sigmoids can have one too. It takes several pauses to tell it from a false speaker."""
        seen = self._seen
        for more in chain.from_iterable(map(_seen_in, pairings)):
            if (seen := seen.joined(more)).pauses >= _ENOUGH_PAUSES:
                if seen.follows_pauses:
                    raise may_be_classes("one column is on where the reference pauses", pairings[0].hypothesis.origin)
                break
        self._seen = seen

    def refuse_classes(self, pairings: Sequence[Pairing[Table]]) -> None:
        """They are judged together, as the chunks of a batch are."""
        if arrays := [frames for each in pairings for frames in _undeclared(each.hypothesis)]:
            if not self._hypothesis_is_speakers:
                self._judge_hypothesis(pairings, arrays)
            if self._seen.pauses < _ENOUGH_PAUSES:
                self._refuse_column_for_pauses(pairings)
        if not self._reference_is_speakers:
            self._judge_targets(pairings, arrays)
