"""Times that go back in one stream of speech, as when Whisper's clock starts again with each window of 30 s."""

import numpy as np

from rtscore.formats.faulty_times import neighbours, without_times
from rtscore.formats.repeats import report_appended_twice
from rtscore.formats.source import Origin
from rtscore.model.reading import ENDS
from rtscore.model.times import SECOND, UNTIMED, Integers
from rtscore.model.transcript import Kind, Transcript

# Whisper's window, which a last word may overrun.
_WINDOW = 31 * SECOND
# Where windows are stitched together, words go back by up to this much.
_SLIP = 2 * SECOND


def _overlap(said: Transcript, end: Integers) -> bool:
    """Whether anybody would speak twice at once. If not, the rows were only shuffled."""
    order = np.lexsort((end, said.start))
    later, earlier = neighbours(said.channel.take(order), said.speaker.take(order))
    return bool((said.start[order[later]] < end[order[earlier]]).any())


def _without_slips(origin: Origin, table: Transcript, rows: Integers) -> Transcript:
    origin.note("times that slip back by up to 2 s were moved forward, to keep the order of the words")
    start, end = table.start.copy(), table.end.copy()
    for before, row in zip(rows[:-1].tolist(), rows[1:].tolist(), strict=True):
        if (start[row], end[row]) < (start[before], end[before]) and end[row] != UNTIMED:
            start[row], end[row] = start[before], max(end[row], end[before])
    return table.changed(start=start, end=end)


def in_own_order(
    origin: Origin, table: Transcript, *, is_recognisers: bool = False, text_gives_order: bool = False
) -> Transcript:
    """Keep one recording's words in the order written, where their times would scramble them.

    Only a recogniser is sure to write in the order of speech. Other inputs must look just like Whisper's windows.
    """
    rows = np.flatnonzero(~table.follows & (table.start != UNTIMED) & ((table.kind == Kind.TURN) | (table.text != "")))
    if "words" not in table.facts or (np.diff(table.start[rows]) > 0).all():
        return table
    said = table.take(rows)
    start, end = said.start, np.maximum(said.start, said.end)
    is_one_stream = len(said.speaker.used()) == len(said.channel.used()) == 1
    is_one_window = bool(end.max() <= _WINDOW)
    if not (is_one_stream or is_one_window if is_recognisers else is_one_stream and is_one_window):
        return table
    later, earlier = neighbours(said.channel, said.speaker)
    ends_sooner = (start[later] == start[earlier]) & (said.end[later] != UNTIMED) & (end[later] < end[earlier])
    goes_back = (start[later] < start[earlier]) | ends_sooner
    if not goes_back.any() or not ((text_gives_order and is_one_stream) or _overlap(said, end)):
        return table
    if not len(restarts := later[goes_back & (end[earlier] - start[later] > _SLIP)]):
        return _without_slips(origin, table, rows) if is_recognisers and is_one_stream else table
    report_appended_twice(origin, table)
    origin.note("its times start again part way, so only the order of the words was used")
    # A segment that spans a restart seems to end before it begins.
    origin.faults.pop("times", None)
    origin.defer(
        ENDS,
        int(said.line[restarts.min()]),
        "the times go back here, as when a recogniser's clock starts again every 30 s, and this needs them. Count "
        "them all from the start of the recording, or score only the words, as wer does without a collar",
    )
    return without_times(table)
