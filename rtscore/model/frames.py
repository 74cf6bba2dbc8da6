"""Frame scores as a network gives them, and how they are cut into turns.

Each speaker's scores are median-filtered. A frame is speech if its score then reaches the threshold. Pauses shorter
than `min_off` are filled, and after that, turns shorter than `min_on` are dropped.
"""

import sys
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, TypeGuard

import numpy as np
from numpy.typing import ArrayLike

from rtscore.model.arrays import Array
from rtscore.model.errors import InputError
from rtscore.model.frame_checks import (
    checked_lengths,
    checked_names,
    checked_scores,
    checked_starts,
    refuse_nan,
    refuse_time_elsewhere,
)
from rtscore.model.frame_classes import by_speaker, members
from rtscore.model.frame_padding import NO_CHANCE, is_real, length_before, paddings_of
from rtscore.model.options import Given, Options, checked, option
from rtscore.model.times import SECOND, Integers, Intervals, microseconds

if TYPE_CHECKING:
    from pyannote.core import SlidingWindowFeature

USUAL_THRESHOLD = 0.5
# Enough for bfloat16, and for a few probabilities of two decimals.
_ROUNDING_OF_A_SUM = 0.021
# Enough for float32.
_EXACT = 1e-6


@dataclass(frozen=True, eq=False, kw_only=True)
class FrameOptions(Options):
    """Those that are given beat a `Frames`' own."""

    threshold: float | None = option(
        None,
        "The least score that counts as speech (0.5 for frame scores; otherwise every turn counts).",
        type=float,
        metavar="SCORE",
        minimum=-1e12,
        of_system=True,
    )
    median: int | None = option(
        None,
        "Median-filter an array of scores over this odd number of frames.",
        type=int,
        minimum=1,
        maximum=9999,
        of_system=True,
    )
    min_on: float | None = option(
        None, "Drop shorter turns from an array of scores.", type=float, metavar="SECONDS", maximum=1e6, of_system=True
    )
    min_off: float | None = option(
        None, "Fill shorter pauses in an array of scores.", type=float, metavar="SECONDS", maximum=1e6, of_system=True
    )
    step: float | None = option(
        None,
        "Seconds from one frame to the next, for a .npy or .npz file that does not say.",
        type=float,
        metavar="SECONDS",
        minimum=1e-6,
        maximum=3600,
        of_system=True,
    )
    columns: str | None = option(
        None,
        "What an array's columns are. Classes are non-speech and then one speaker each; a powerset adds overlaps.",
        type=str,
        choices=("speakers", "classes", "powerset"),
        of_system=True,
    )

    def __post_init__(self) -> None:
        if self.median is not None and self.median % 2 == 0:
            raise InputError(f"--median takes an odd number of frames, not {self.median}. Try {self.median + 1}")

    def of_frames(self) -> Given:
        """Those of these options that were given."""
        return {name: value for name in FrameOptions.declared() if (value := getattr(self, name)) is not None}


def is_sliding_window_feature(value: object) -> TypeGuard["SlidingWindowFeature"]:
    return "pyannote.core" in sys.modules and isinstance(value, sys.modules["pyannote.core"].SlidingWindowFeature)


class _Lanes:
    """A row of scores for each speaker. Copies of a `Frames` share them, so that they are filtered once."""

    def __init__(self, raw: Array, median: int) -> None:
        self.raw, self.median = raw, median

    @cached_property
    def filtered(self) -> Array:
        if self.median == 1 or not self.raw.size:
            return self.raw
        from scipy.ndimage import median_filter

        # SciPy's filter is many times faster in one dimension.
        return np.stack([median_filter(lane, self.median, mode="nearest") for lane in self.raw])

    @cached_property
    def limits(self) -> tuple[float, float]:
        return (float(self.raw.min()), float(self.raw.max())) if self.raw.size else (0, 0)


class Frames:
    """A score for each frame and speaker, as an input to any diarization metric.

    scores: Frames × speakers; frames alone, for speech activity; or a batch of chunks × frames × speakers. Anything
        that converts to a NumPy array will do. pyannote's `SlidingWindowFeature` brings its own step and start.
    step: Seconds from one frame to the next. Frame i lasts from start + i × step until the next.
    start: When the first frame begins (0). One for each chunk makes a batch the chunks of one recording; otherwise
        its chunks are recordings of their own, with the ids 0, 1, 2 and so on.
    threshold: The least score that counts as speech (0.5, if all are from 0 to 1).
    median: The odd number of frames over which scores are first median-filtered.
    min_on: Turns shorter than this many seconds are dropped.
    min_off: Before that, pauses shorter than this many seconds are filled.
    speakers: A name for each column.
    columns: "speakers"; "classes", which are non-speech and then speech or one speaker each; or "powerset", whose
        overlaps follow in pyannote's order. Without this they are speakers, or refused if they could be classes.
    lengths: The number of real frames in each chunk. The rest is padding, and is not scored.
    """

    def __init__(
        self,
        scores: "ArrayLike | SlidingWindowFeature",
        step: float | None = None,
        *,
        start: ArrayLike | None = None,
        threshold: float | None = None,
        median: int = 1,
        min_on: float = 0.0,
        min_off: float = 0.0,
        speakers: Sequence[str] | None = None,
        columns: str | None = None,
        lengths: ArrayLike | None = None,
    ) -> None:
        array = checked_scores(scores.data if is_sliding_window_feature(scores) else scores)
        self.lengths = None if lengths is None else checked_lengths(lengths, array)
        refuse_nan(array, self.lengths)
        if is_sliding_window_feature(scores):
            window, speakers = scores.sliding_window, scores.labels if speakers is None else speakers
            if array.ndim == 3:
                own_step, own_start = (
                    window.duration / array.shape[1],
                    window.start + window.step * np.arange(len(array)),
                )
            else:
                # A frame is the step at the middle of its window.
                own_step, own_start = window.step, window.start + (window.duration - window.step) / 2
            step, start = own_step if step is None else step, own_start if start is None else start
        if step is None:
            raise InputError("Frames needs the step, the seconds from one frame to the next, as in step=0.01")
        given = {"step": step, "threshold": threshold, "median": median, "min_on": min_on, "min_off": min_off}
        self.options = FrameOptions(**checked(given | {"columns": columns}, FrameOptions.declared(), "Frames"))
        self.shape = array.shape
        self.speakers, self.has_names = checked_names(speakers, array), speakers is not None
        self.start = checked_starts(0.0 if start is None else start, array)
        if self.is_batch or (array.ndim == 2 and self.is_undeclared):
            refuse_time_elsewhere(array)
        # A copy, so that a buffer can be used again. float32 stays so, since widening 0.7 would put it below 0.7.
        exact = np.float32 if array.dtype.itemsize <= 2 or array.dtype == np.float32 else np.float64
        raw = np.array(np.swapaxes(array, -1, -2) if array.ndim > 1 else array[None], exact, order="C")
        if self.lengths is not None:
            np.copyto(raw, 0, where=~is_real(raw, self.lengths))
        self.paddings, self.was_batch = paddings_of(raw, self.lengths), array.ndim == 3
        if self.lengths is not None and array.ndim < 3:
            raw, self.shape = raw[:, : self.lengths[0]], (int(self.lengths[0]), *self.shape[1:])
        self._lanes = _Lanes(raw, self.options.median or 1)
        # Whether the columns were given as classes, those as logits, and the last frames with no class at all.
        self.had_classes = self.had_logits = self.had_padded_classes = False
        self._convert_classes()

    def _convert_classes(self) -> None:
        if self.had_classes or self.options.columns in (None, "speakers"):
            return
        if self.has_names:
            raise InputError(f"named columns are speakers. Leave out the names, or columns={self.options.columns!r}")
        cores = [(each, each.unpadded()) for each in self.chunks()]
        self.had_classes, self.had_logits = True, not all(core.are_probabilities for _, core in cores)
        self.had_padded_classes = any(core is not whole for whole, core in cores)
        holds = members(len(self.speakers), is_powerset=self.options.columns == "powerset")
        self._lanes = _Lanes(by_speaker(self._lanes.raw, holds, are_logits=self.had_logits), self._lanes.median)
        self.shape, self.speakers = (*self.shape[:-1], len(holds)), self.speakers[: len(holds)]
        # Classes that all have a filler of at most 0 have become silence, and no class is padded alone.
        self.paddings = [
            each._replace(filler=0, lowest=0) if each.filler <= 0 else each._replace(lowest=0)
            for each in self.paddings
            if each.fills_frames
        ]

    def __repr__(self) -> str:
        settings = ", ".join(
            f"{name} {value:{'' if name == 'columns' else 'g'}}" for name, value in self.options.of_frames().items()
        )
        return f"<Frames of {' × '.join(map(str, self.shape))}: {settings}>"

    @property
    def is_batch(self) -> bool:
        """Whether its chunks are recordings of their own."""
        return len(self.shape) == 3 and not self.start.ndim

    def chunks(self) -> list[Self]:
        """Each as frames × speakers. The methods below are for such."""
        if len(self.shape) < 3:
            return [self]
        parts = [copy(self) for _ in range(self.shape[0])]
        starts = np.broadcast_to(self.start, len(parts))
        lengths = [self.shape[1]] * len(parts) if self.lengths is None else self.lengths.tolist()
        for part, raw, start, length in zip(parts, self._lanes.raw, starts, lengths, strict=True):
            part.shape, part.start = (length, self.shape[2]), np.array(start)
            part._lanes = _Lanes(raw[:, :length], self._lanes.median)
        return parts

    def without(self, speakers: Sequence[str]) -> Self:
        kept, changed = [name not in speakers for name in self.speakers], copy(self)
        changed.speakers = [name for name in self.speakers if name not in speakers]
        changed._lanes = _Lanes(self._lanes.raw[kept], self._lanes.median)
        return changed

    def unpadded(self) -> Self:
        """Without the last frames, as far as all their scores are one number that is not above 0."""
        raw = self._lanes.raw
        if not raw.size or (filler := raw[0, -1]) > 0 or (raw[:, -1] != filler).any():
            return self
        changed, length = copy(self), length_before(filler, raw)
        changed.shape, changed._lanes = (length, *self.shape[1:]), _Lanes(raw[:, :length], self._lanes.median)
        return changed

    def with_options(self, given: Given) -> Self:
        changed = copy(self)
        changed.options = replace(self.options, **given)
        if (median := changed.options.median or 1) != self._lanes.median:
            changed._lanes = _Lanes(self._lanes.raw, median)
        changed._convert_classes()
        return changed

    @property
    def lanes(self) -> Array:
        """Speakers × frames, after the median filter."""
        return self._lanes.filtered

    @property
    def unfiltered(self) -> Array:
        return self._lanes.raw

    @property
    def limits(self) -> tuple[float, float]:
        """The lowest and the highest score."""
        return self._lanes.limits

    @property
    def are_probabilities(self) -> bool:
        return self.limits[0] >= 0 and self.limits[1] <= 1

    @property
    def is_undeclared(self) -> bool:
        """Whether it has several columns, and nothing says what they are."""
        return len(self.speakers) > 1 and not self.has_names and self.options.columns is None

    @property
    def is_softmax(self) -> bool:
        """Whether the scores of every frame add up to 1, or are the logarithms of such. Decisions do not count."""
        if len(self.shape) == 2 and (core := self.unpadded()) is not self:
            return core.is_softmax
        raw = self._lanes.raw
        if raw.shape[-2] < 2 or not raw.size:
            return False
        # The first frame settles it for most arrays.
        for scores in (raw[..., :1], raw):
            shares = np.exp(scores) if self.limits[1] <= 0 else scores
            amiss = np.abs(shares.sum(axis=-2, dtype=np.float64) - 1)
            if not amiss.max() <= _ROUNDING_OF_A_SUM:
                return False
        highest = shares.max(axis=-2)
        # Sigmoids nearly add up too if one speaker surely speaks at a time, or if an untrained model says 0.5 of two.
        room = min(1 - highest.mean(), highest.mean() - 1 / raw.shape[-2])
        if amiss.max() > _EXACT:
            # So may any that hardly change.
            room = min(room, highest.std())
        # Frames differ in their highest score, or in whose it is.
        kinds = highest + shares.argmax(axis=-2)
        # The coarser the numbers, the likelier an exact sum. These are bfloat16's steps below 1, and float16's.
        step = next((each for each in (2**-8, 2**-11) if not (highest % each).any()), float(np.finfo(raw.dtype).eps))
        off = max(float(amiss.mean()), step / 4)
        return bool(5 * off < room and (off / room) ** len(np.unique(kinds.ravel()[:10_000])) < NO_CHANCE)

    def times(self, frames: Integers) -> Integers:
        """When these frames begin, in microseconds."""
        return np.asarray(np.rint((self.start + frames * (self.options.step or 0)) * SECOND), np.int64)

    @property
    def extent(self) -> Intervals:
        return Intervals(*self.times(np.array([[0], [self.shape[0]]])))

    def turns(self) -> list[Intervals]:
        """Each speaker's. The threshold must have been settled."""
        assert self.options.threshold is not None
        shortest, shortest_pause = (microseconds(each or 0) for each in (self.options.min_on, self.options.min_off))
        # Lengths come from counts of frames, which rounding cannot make unequal.
        frame = (self.options.step or 0) * SECOND
        is_on, found = np.zeros(self.shape[0] + 2, bool), []
        for lane in self.lanes:
            np.greater_equal(lane, self.options.threshold, out=is_on[1:-1])
            edges = np.flatnonzero(is_on[1:] != is_on[:-1])
            first, last = edges[::2], edges[1::2]
            if shortest_pause and len(first):
                apart = np.rint((first[1:] - last[:-1]) * frame) >= shortest_pause
                first, last = first[np.append(True, apart)], last[np.append(apart, True)]
            if shortest:
                lasts = np.rint((last - first) * frame) >= shortest
                first, last = first[lasts], last[lasts]
            found.append(Intervals(self.times(first), self.times(last)))
        return found
