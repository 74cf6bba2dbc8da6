"""An alignment's errors and words, for looking up by time."""

from rtscore.metrics.words.alignments.when_said import best_times
from rtscore.model.alignment import AlignedPair, Alignment
from rtscore.model.errors import InputError
from rtscore.model.happenings import SIDES, Index, Spoken, spoken_in
from rtscore.model.times import SECOND, UNTIMED, Flags
from rtscore.model.transcript import Kind


def index_of(alignment: Alignment, is_wrong: Flags) -> Index[AlignedPair]:
    """`is_wrong` is by step. Words are as scored. Where one side has no times, its words take those of their steps."""
    times = best_times(alignment, alignment.times())
    if (times.start == UNTIMED).any():
        raise InputError("these words have no times to look them up by. Read .alignment instead")
    errors, words = [], []
    starts, ends = ((each / SECOND).tolist() for each in times)
    for step, is_error, start, end in zip(alignment, is_wrong.tolist(), starts, ends, strict=True):
        if is_error:
            errors.append((start, end, step))
        said = step.reference, step.reference_speaker, start, end
        heard = step.hypothesis, step.hypothesis_speaker, step.hypothesis_start, step.hypothesis_end
        for side, (text, speaker, own_start, own_end) in zip(SIDES, (said, heard), strict=True):
            if text is not None:
                since, until = (start, end) if own_start is None or own_end is None else (own_start, own_end)
                words.append(Spoken(side, speaker or "", since, until, text))
    return Index(errors, spoken_in([side.rows for side, _ in alignment.sides()], Kind.TURN, Kind.SEGMENT), words)
