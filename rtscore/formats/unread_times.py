"""Times in a layout that no reader knows, which would be scored as words."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from rtscore.formats.evidence import is_nearly_all
from rtscore.formats.source import Source

# A clock, perhaps with a video's frames, or a start in seconds with its end.
_TIME = re.compile(r"(?<![\d:;.,])(?:\d{1,3}(?:[:;][0-5]\d)+(?!\d)|\d+[.,]\d+(?=\s\d+[.,]\d))")
# People say 10:30, and not 00:30 or 10:30:15.
_NOT_SAID = re.compile(r"00?[:;].*|\d+(?:[:;]\d+){2,}|\d+[.,]\d+")
# As in "wake me at 6:30 please" and "we read John 3:16."
_IN_A_SENTENCE = re.compile(r"\b[a-z]{2,} (?:\w+ )?\d\d?:\d\d(?= [a-z]|[.,?!](?!\d))")
# A clock that is no part of a sentence: in parentheses, or between one sentence and the next.
_SET_APART = re.compile(
    r"\((\d+(?::[0-5]\d)+)\)|(?:^|[.?!] |[。？！] ?)(\d+(?::[0-5]\d)+) (?![AP]\.?M\b)(?=([^\W\d_]))"
)
# One of these is enough: (0:03), and 00:00:03 outside a tag. It begins at the colon, which is quick to seek.
_STAMP = re.compile(
    r":(?:(?<=\(0:)|(?<=\(00:))[0-5]\d\)|:(?:(?<=\b0:)|(?<=\b00:))(?<!:00:)[0-5]\d:[0-5]\d(?![\d.,]*[]>])"
)
_FEWEST_THAT_MAY_BE_SAID, _MOST_LISTED = 5, 9
_LINES_OF_HEAD = 200
UNREAD_TIMES = (
    "from here on there are time stamps, which would be scored as words. Export it as subtitles or as a table with a "
    "header, or remove the times"
)


def _times(lines: Sequence[tuple[int, str]]) -> list[tuple[int, re.Match[str]]]:
    """The first of each line. Those within sentences count only if the very first is none that people say."""
    found = [(number, time) for number, text in lines if (time := _TIME.search(text))]
    if found and _NOT_SAID.fullmatch(found[0][1][0]):
        return found
    return [(number, time) for number, each in found if (time := _TIME.search(_IN_A_SENTENCE.sub("_", each.string)))]


def _mostly_rise(times: Sequence[str]) -> bool:
    fields = [list(map(int, re.findall(r"\d+", time))) for time in times]
    return len(times) > 1 and 3 * sum(before < after for before, after in pairwise(fields)) >= 2 * (len(times) - 1)


def cannot_be_speech(times: Sequence[str]) -> bool:
    """Whether times, one from each turn, are more than a conversation has."""
    return bool(_NOT_SAID.fullmatch(times[0])) or (len(times) >= _FEWEST_THAT_MAY_BE_SAID and _mostly_rise(times))


def _first_of_a_series(lines: Sequence[tuple[int, str]]) -> int | None:
    """Clocks that rise, on however few lines: from one that nobody says, outside sentences, or too many for a list."""
    clocks = [(number, time) for number, text in lines for time in _TIME.findall(text) if ":" in time]
    if len(clocks) < 2:
        return None
    set_apart = [
        (number, bracketed or bare)
        for number, text in lines
        for bracketed, bare, next_letter in _SET_APART.findall(text)
        if not next_letter.islower()
    ]
    is_crowded = max(Counter(number for number, _ in clocks).values()) > _MOST_LISTED
    for series in (clocks if is_crowded or _NOT_SAID.fullmatch(clocks[0][1]) else [], set_apart):
        if _mostly_rise([time for _, time in series]):
            return series[0][0]
    return None


def _first_among_lines(lines: Sequence[tuple[int, str]]) -> int | None:
    """A turn may take a few lines, or any number if its time has one to itself."""
    found = _times(lines)
    times = [time[0] for _, time in found]
    stand_alone = not any(character.isalpha() for _, time in found for character in time.string)
    are_many = stand_alone or 4 * len(times) >= sum(bool(text.strip()) for _, text in lines)
    return found[0][0] if are_many and _mostly_rise(times) and cannot_be_speech(times) else None


def first_in_text(source: Source) -> int | None:
    """The line on which they begin. In a long list of sentences a few may rise by chance, so only its head is asked."""
    lines = list(enumerate(source.head.split("\n", _LINES_OF_HEAD)[:_LINES_OF_HEAD], 1))
    if line := _first_among_lines(lines) or _first_of_a_series(lines):
        return line
    return source.all_lines.count("\n", 0, stamp.start()) if (stamp := _STAMP.search(source.all_lines)) else None


def _first_of_turns(turns: Sequence[tuple[int, str]]) -> int | None:
    """Times that people say are speech, unless nearly every turn has one."""
    found = _times(turns)
    if not _mostly_rise(times := [time[0] for _, time in found]):
        return None
    if _NOT_SAID.fullmatch(times[0]):
        return _first_among_lines(turns)
    come_first = all(time.start() == 0 for _, time in found)
    are_all = is_nearly_all(len(times), len(turns))
    return found[0][0] if are_all and (come_first or cannot_be_speech(times)) else None


def first_among_turns(turns: Sequence[tuple[int, str]]) -> int | None:
    """The line on which they begin."""
    stamped = (number for number, text in turns if _STAMP.search(text))
    return _first_of_turns(turns) or _first_of_a_series(turns) or next(stamped, None)
