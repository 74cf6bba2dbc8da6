"""Alignments as text: a lane for each reference speaker, the hypothesis below, and a mark under each error."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from rtscore.metrics.words.alignments.transcription import WordDetails
from rtscore.model.alignment import AlignedPair, Alignment
from rtscore.model.result import Result
from rtscore.report.grid import clock
from rtscore.report.layouts import padded, printable, width_of

_MARKS = {"substitution": "S", "deletion": "D", "insertion": "I", "speaker_error": "W"}
_LEGEND = "S substituted, D deleted, I inserted, W wrong speaker; (optional) words that were left out"
_ABSENT = "***"


class _Column(NamedTuple):
    """One step: both sides' words and its mark, each as wide as the wider word, or empty."""

    reference: str
    hypothesis: str
    mark: str
    blank: str


@lru_cache(maxsize=1 << 16)
def _column(operation: str, said: str | None, heard: str | None) -> _Column:
    ours, theirs = printable(said or ""), printable(heard or "")
    if operation == "optional":
        ours, theirs = ours and f"({ours})", theirs and f"({theirs})"
    elif operation != "joined":
        theirs = theirs or _ABSENT
    width = max(width_of(ours), width_of(theirs))
    return _Column(
        ours and padded(ours, width),
        theirs and padded(theirs, width),
        padded(_MARKS.get(operation, ""), width),
        " " * width,
    )


def _block(pairs: list[AlignedPair], columns: list[_Column], name_width: int) -> str:
    lanes: dict[tuple[str, str], list[str]] = defaultdict(lambda: [column.blank for column in columns])
    said, heard, marks, _ = zip(*columns, strict=True)
    sides = (
        ("ref", said, [pair.reference_speaker for pair in pairs]),
        ("hyp", heard, [pair.hypothesis_speaker for pair in pairs]),
    )
    for role, texts, speakers in sides:
        fallback = next((each for each in speakers if each is not None), "")
        for index, (speaker, text) in enumerate(zip(speakers, texts, strict=True)):
            if text:
                fallback = speaker if speaker is not None else fallback
                lanes[role, fallback][index] = text
    lanes["", ""] = list(marks)
    lines = (
        f"{padded(printable(f'{role} {speaker}'), name_width)} {' '.join(cells)}".rstrip()
        for (role, speaker), cells in lanes.items()
    )
    time = clock(pairs[0].hypothesis_start if pairs[0].reference_start is None else pairs[0].reference_start)
    return "\n".join(filter(None, [time, *lines])) + "\n"


def alignments_of(result: Result) -> Iterator[tuple[str, Alignment]]:
    """Of each channel, for a metric that offers them."""
    for _, name, score in result.channels():
        assert isinstance(score.details, WordDetails)
        yield name, score.details.alignment


def alignment_blocks(result: Result, width: int) -> Iterator[str]:
    yield _LEGEND + "\n"
    for name, alignment in alignments_of(result):
        yield f"== {printable(name)} ==\n"
        pairs = list(alignment)
        columns = [_column(pair.operation, pair.reference, pair.hypothesis) for pair in pairs]
        speakers = {pair.reference_speaker for pair in pairs} | {pair.hypothesis_speaker for pair in pairs}
        name_width = 5 + max((width_of(each or "") for each in speakers), default=0)
        first, used = 0, name_width
        for index, column in enumerate(columns):
            needed = 1 + len(column.blank)
            if index > first and used + needed > width:
                yield _block(pairs[first:index], columns[first:index], name_width)
                first, used = index, name_width
            used += needed
        if pairs:
            yield _block(pairs[first:], columns[first:], name_width)
