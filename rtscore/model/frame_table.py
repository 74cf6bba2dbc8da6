"""Frame scores in the form of every other input, so that they pair with a reference as turns do."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rtscore.model.errors import InputError
from rtscore.model.frames import USUAL_THRESHOLD, Frames
from rtscore.model.labels import Labels
from rtscore.model.lazy import Document
from rtscore.model.options import Given
from rtscore.model.reading import Reading
from rtscore.model.table import column
from rtscore.model.transcript import Kind, Transcript


def may_be_classes(sign: str, origin: str) -> InputError:
    return InputError(
        f"{sign}, so its columns may be speakers or classes. Say which: columns='speakers'; 'classes', for non-speech "
        "and then speech or one speaker each; or 'powerset', in pyannote's order. Give it to Frames or numpy.savez, "
        "or for a hypothesis as --columns",
        origin,
    )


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
    def is_batch(self) -> bool:
        """Whether its arrays are unrelated chunks, which have only their numbers for ids."""
        return "0" in self.recording.names and not self.is_chunk.any() and all(each.was_batch for each in self.arrays)

    def within(self, name: str) -> Self:
        """A batch among others, with its name before each chunk's number. A lone chunk needs no number."""
        return self.changed(recording=self.recording.renamed(lambda at: f"{name}:{at}" if len(self) > 1 else name))

    @property
    def is_softmax(self) -> bool:
        return any(each.options.columns is None and each.is_softmax for each in self.arrays)

    @property
    def undeclared(self) -> list[Frames]:
        return [each for each in self.arrays if each.is_undeclared]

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
            if "columns" in given and each.options.columns not in (None, given["columns"]):
                raise InputError(f"its columns are {each.options.columns!r}. Leave out --columns", self.origin)
        return rows._holding([each.with_options(given) for each in rows.arrays])

    def _require_cuttable(self) -> None:
        if any(each.options.step is None for each in self.arrays):
            raise InputError(
                "does not say the step from one frame to the next. Give its seconds, as in --step 0.01, or save them "
                "in a .npz file as step",
                self.origin,
            )
        for each in self.arrays:
            if each.is_undeclared and each.is_softmax:
                raise may_be_classes("the probabilities of every frame add up to 1", self.origin)
            if each.had_logits and each.options.threshold is not None and each.options.threshold <= 0:
                raise InputError("a threshold on classes is a probability, not a logit. Leave it out", self.origin)
            if each.options.threshold is None and not each.are_probabilities:
                lowest, highest = each.limits
                or_classes = ", or --columns if they are of classes" if each.is_undeclared else ""
                raise InputError(
                    f"holds frame scores from {lowest:g} to {highest:g}, which are not probabilities. Give "
                    f"--threshold, the least score that counts as speech{or_classes}",
                    self.origin,
                )
            least = USUAL_THRESHOLD if each.options.threshold is None else each.options.threshold
            for padding in each.paddings:
                if padding.may_be_speech(least, each.are_probabilities):
                    raise padding.refusal("count as speech at a threshold that it reaches", self.origin)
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
