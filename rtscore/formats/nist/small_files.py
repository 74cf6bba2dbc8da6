"""Many RTTM files read as one text, since reading a file of a few lines takes as long as reading a thousand lines."""

from collections.abc import Iterator, Sequence

import numpy as np

from rtscore.formats.source import Source
from rtscore.formats.spans import checked_times
from rtscore.model.arrays import run_starts
from rtscore.model.errors import InputError
from rtscore.model.labels import Labels
from rtscore.model.runs import Spans
from rtscore.model.transcript import Kind, Transcript


class _Joined(Source):
    """Its lines are numbered straight through the files."""

    def __init__(self, sources: Sequence[Source]) -> None:
        super().__init__(sources[0].path, role=sources[0].role, time_unit=sources[0].time_unit)
        self._sources = sources
        self.lines_before: list[int] = []

    def blocks(self) -> Iterator[tuple[int, str]]:
        lines = 0
        for source in self._sources:
            self.lines_before.append(lines)
            for _, block in source.blocks():
                yield lines + 1, block
                lines += block.count("\n")


def read_together(sources: Sequence[Source]) -> Transcript | None:
    """None where each file must be judged by itself: at any fault, and if they hold words or share a recording."""
    from rtscore.formats.nist import rttm

    joined = _Joined(sources)
    try:
        rows = rttm.rows_of(joined)
    except InputError:
        return None
    # What one file shows of its numbers says nothing of another's.
    has_own_spelling = "," in joined.decimal_marks or (joined.has_stated_unit and not joined.time_unit)
    if not len(rows) or Kind.WORD in rows.kinds or joined.faults or joined.notes or has_own_spelling:
        return None
    file = np.searchsorted(joined.lines_before, rows.line) - 1
    file_of_recording = np.empty(len(rows.recording.names), np.int64)
    file_of_recording[rows.recording.codes] = file
    if (file_of_recording[rows.recording.codes] != file).any():
        return None
    first = run_starts(file)
    checked_times(joined, rows, durations=True, parts=Spans(first, np.append(first[1:], len(rows))))
    if joined.faults:
        return None
    for source in sources:
        source.format, source.has_stated_unit = "rttm", joined.has_stated_unit
    sources[0].omissions += joined.omissions
    return rows.changed(
        file=Labels(file.astype(np.int32), [source.name for source in sources]),
        line=(rows.line - np.array(joined.lines_before)[file]).astype(np.int32),
    )
