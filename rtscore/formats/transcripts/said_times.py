"""A line of speech such as `At 3:00` looks like the header of a turn by somebody called At."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from rtscore.formats.evidence import is_most
from rtscore.formats.numbers import parse_number
from rtscore.formats.source import Origin
from rtscore.formats.transcripts.header_lines import Line
from rtscore.formats.transcripts.header_times import HALF_OF_DAY
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact

# Seconds by which a turn may begin before the one above it.
OVERLAP = 5


def _layout(line: Line) -> tuple[bool, bool, str]:
    """Of a header: all but its name, its time and its day."""
    header = HALF_OF_DAY.sub("#", line.text.removesuffix(line.words).replace(line.name or "", ""))
    return bool(line.start), line.is_certain, re.sub(r"[\w\s:.,/]", "", header)


def out_of_order(starts: Sequence[str | None]) -> set[int]:
    """The places of those that break a rise."""
    timed = [(index, parse_number(start)) for index, start in enumerate(starts) if start]
    times = [-math.inf, *(time for _, time in timed), math.inf]
    around = zip(timed, times, times[2:], strict=False)
    return {
        index
        for (index, time), before, after in around
        if before <= after and not before - OVERLAP <= time <= after + OVERLAP
    }


def _is_heading(line: Line) -> bool:
    return line.has_header and not line.words.strip()


def _doubtful(lines: Sequence[Line]) -> set[int]:
    """The lines that are only a name and a time, in a layout that speech may have too."""
    timed = ((at, line) for at, line in enumerate(lines) if at and line.name and line.start)
    return {at for at, line in timed if _is_heading(line) and not (line.is_certain or line.has_name_in_brackets)}


def without_said_times(lines: list[Line]) -> list[Line]:
    """Such a line is speech if two signs say so, wherever that name stands."""
    if not (doubtful := _doubtful(lines)):
        return lines
    headers = [line for line in lines if line.has_header]
    usual = Counter(map(_layout, headers)).most_common(1)[0][0]
    in_paragraphs = is_most(sum(line.begins_paragraph for line in headers), len(headers))
    strays = out_of_order([line.start for line in lines])

    def is_said(at: int) -> bool:
        is_last, follows_heading = at + 1 == len(lines), _is_heading(lines[at - 1])
        heads_nothing = (is_last or lines[at + 1].has_header) and not lines[at].begins_paragraph
        is_unlike_others = _layout(lines[at]) != usual or (in_paragraphs and not lines[at].begins_paragraph)
        # At the end, no later time can show that it is out of order.
        signs = is_unlike_others, at in strays, follows_heading or heads_nothing, follows_heading and is_last
        return sum(signs) > 1

    names = {line.name for at, line in enumerate(lines) if not (at in doubtful and is_said(at))}
    return [line if not line.name or line.name in names else line.as_speech() for line in lines]


def doubt_said_times(origin: Origin, lines: Sequence[Line]) -> None:
    """One sign leaves it in doubt: wherever that name stands, its time is out of order."""
    if not (doubtful := _doubtful(lines)):
        return
    suspects = doubtful & out_of_order([line.start for line in lines])
    names = {line.name for at, line in enumerate(lines) if at not in suspects}
    for line in (lines[at] for at in sorted(suspects) if lines[at].name not in names):
        origin.doubt(
            line.number,
            f"{quoted(line.text)} is out of order, so it may be speech and no header. Join it to the line above if it "
            f"is speech, or else write [{line.name}]",
            Fact.WORDS,
            Fact.SPEAKERS,
        )
