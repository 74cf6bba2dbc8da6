"""Time stamps in a layout that no reader knows, which would be scored as words.

Prose has times and numbers too. Stamps differ from those in that they rise, and stand outside sentences.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, starmap
from typing import NamedTuple

from rtscore.formats.evidence import is_nearly_all
from rtscore.formats.source import Source
from rtscore.formats.transcripts.header_times import in_seconds
from rtscore.formats.transcripts.running_times import running_times
from rtscore.formats.transcripts.stamp_columns import columns_of_stamps

# Texts, each with the number of its line.
_Lines = Sequence[tuple[int, str]]

# Perhaps with a video's frames.
_CLOCK = re.compile(r"(?<![\d:;.,])\d{1,3}(?:[:;][0-5]\d)+(?!\d)")
# People say 10:30, and not 00:30 or 10:30:15.
_NOT_SAID = re.compile(r"00?[:;].*|\d+(?:[:;]\d+){2,}")
# As in "wake me at 6:30 please" and "we read John 3:16."
_IN_A_SENTENCE = re.compile(r"\b[a-z]{2,} (?:\w+ )?\d\d?:\d\d(?= [a-z]|[.,?!](?!\d))")
# In parentheses, or between one sentence and the next.
_SET_APART = re.compile(
    r"\((\d\d?(?::[0-5]\d)+)(?:\)| ?[-–])|(?:^|[.?!] |[。？！] ?)(\d\d?(?::[0-5]\d)+) (?![AP]\.?M\b|Uhr)(?=([^\W\d_]))"
)
# One of these is enough: (0:03) and 00:00:03. It begins at the colon, which is quick to seek.
_STAMP = re.compile(r":(?:(?<=\(0:)|(?<=\(00:))[0-5]\d\)|:(?:(?<=\b0:)|(?<=\b00:))(?<!:00:)[0-5]\d:[0-5]\d")
# 3.25, 3.25s or 1m 5s, but no sum of money, percentage or version.
_SECONDS = re.compile(r"(?<![\w:.,$€£])(?:\d+[.,]\d+|\d{1,3}m ?\d+(?=s))s?(?![\w:%]\w|[\w%]|[.,]\d)")
# 1,250 counts thousands, unless the text has such as 0,250 or 1,250s, or a span of them that stands apart.
_THOUSANDS = re.compile(r"\d+,\d{3}")
_DECIMAL_COMMA = re.compile(
    r"(?<![\d,])0,\d{3}|,\d{3}s\b|(?:^|[(\t])\d+,\d{3}(?:\W{1,5}| to )\d+,\d{3}|,\d{3} \W{1,3} \d+,\d{3}$"
)
# Around such a number: words of a sentence; or a line's start, parentheses or a span's other end.
_WITHIN_A_SENTENCE = re.compile(r"[^\W\d_]{2} #(?: [^\W\d_A-Z]|[.,?!](?!\d))")
_APART = re.compile(r"\(#|^\W*#|#\s\d+[.,]\d|\d to #(?::|$)")
_LETTERS = re.compile(r"[^\W\d_]{2}")
_DIGIT = re.compile(r"\d")
# The time of [inaudible 00:01:12] goes with its tag, which has a word and no second time, and heads no turn.
_TAG = re.compile(r"\[(?=[^][]{0,118}[^\W\d]{2})(?![^][]{0,99}\d \w+ \d)[^][]{1,120}\](?!:)")
# Normalisers drop these, whatever they hold.
_ANY_TAG = re.compile(r"\[[^][\n]{1,120}\]|<[^<>\s]{1,120}>")
_FEWEST_THAT_MAY_BE_SAID, _FEWEST_SECONDS, _MOST_LISTED = 5, 4, 9
_LINES_OF_HEAD = 200
UNREAD_TIMES = (
    "from here on there are time stamps, which would be scored as words. Export it as subtitles or as a table with a "
    "header, or remove the times"
)


class Stamps(NamedTuple):
    line: int
    # Whether nobody says or writes them so. The others are speech if the user names a format.
    are_certain: bool


def _fields(time: str) -> list[int]:
    return list(map(int, re.findall(r"\d+", time)))


def _mostly_rise(times: Sequence[str]) -> bool:
    rises = sum(before < after for before, after in pairwise(map(_fields, times)))
    return len(times) > 1 and 3 * rises >= 2 * (len(times) - 1)


def _is_never_said(clock: str) -> bool:
    return _NOT_SAID.fullmatch(clock) is not None


def _cannot_be_speech(times: Sequence[str]) -> bool:
    """Whether clocks, one from each turn, are more than a conversation has."""
    return _is_never_said(times[0]) or (len(times) >= _FEWEST_THAT_MAY_BE_SAID and _mostly_rise(times))


def cannot_begin_speech(times: Sequence[str]) -> bool:
    """Whether clocks that begin turn after turn are so surely stamps that they may be left out."""
    are_many = len(times) > _MOST_LISTED and _mostly_rise(times)
    return are_many or _is_never_said(times[0]) or all("." in time for time in times)


def _are_many(count: int, lines: _Lines) -> bool:
    """A turn may take a few lines."""
    return 4 * count >= len(lines)


def _clock_by_clock(lines: _Lines, are_turns: bool) -> Iterator[Stamps]:
    """A clock to a line or a turn. Those within sentences count only if the very first is none that people say."""
    found = [(number, time) for number, text in lines if (time := _CLOCK.search(text))]
    is_unsaid = bool(found and _is_never_said(found[0][1][0]))
    if not is_unsaid:
        found = [(at, time) for at, each in found if (time := _CLOCK.search(_IN_A_SENTENCE.sub("_", each.string)))]
    if not _mostly_rise(times := [time[0] for _, time in found]):
        return
    if are_turns and not is_unsaid:
        come_first = all(time.start() == 0 for _, time in found)
        are_stamps = is_nearly_all(len(times), len(lines)) and (come_first or _cannot_be_speech(times))
    else:
        stand_alone = not any(character.isalpha() for _, time in found for character in time.string)
        are_stamps = (stand_alone or _are_many(len(times), lines)) and _cannot_be_speech(times)
    if are_stamps:
        yield Stamps(found[0][0], are_certain=True)


def _series_of_clocks(lines: _Lines) -> Iterator[Stamps]:
    """On however few lines: from one that nobody says or that begins the text, set apart, or too many for a list."""
    found = [(number, time) for number, text in lines for time in _CLOCK.finditer(text)]
    if len(found) < 2:
        return
    (line, first), most_in_a_line = found[0], max(Counter(number for number, _ in found).values())
    is_unsaid, comes_first = _is_never_said(first[0]), first.start() == 0
    are_certain = is_unsaid and (comes_first or len(found) > 2)
    is_series = are_certain or most_in_a_line >= (_FEWEST_THAT_MAY_BE_SAID if comes_first else _MOST_LISTED + 1)
    if is_series and _mostly_rise([time[0] for _, time in found]):
        yield Stamps(line, are_certain)
    apart = [
        (number, bracketed or bare)
        for number, text in lines
        for bracketed, bare, next_letter in _SET_APART.findall(text)
        if not next_letter.islower()
    ]
    if _mostly_rise([time for _, time in apart]) and (len(apart) > 2 or apart[0][0] == apart[1][0]):
        yield Stamps(apart[0][0], are_certain=False)


def _around(time: re.Match[str]) -> str:
    """With # in its place."""
    return f"{time.string[max(time.start() - 9, 0) : time.start()]}#{time.string[time.end() : time.end() + 20]}"


def _hardly_fall(times: Sequence[tuple[int, re.Match[str]]]) -> bool:
    values = [in_seconds(time[0]) for _, time in times]
    rises = sum(before <= after for before, after in pairwise(values))
    return len(values) > 1 and values[0] < values[-1] and is_nearly_all(rises, len(values) - 1)


def _series_of_seconds(lines: _Lines) -> Iterator[Stamps]:
    """Numbers that rise through many lines, or on lines of their own. Two will do if they have an s or stand apart."""
    every = [(number, time) for number, text in lines for time in _SECONDS.finditer(text)]
    if not any(_DECIMAL_COMMA.search(text) for _, text in lines):
        every = [(number, time) for number, time in every if not _THOUSANDS.fullmatch(time[0])]
    outside = [(number, time) for number, time in every if not _WITHIN_A_SENTENCE.search(_around(time))]
    marked = [(number, time) for number, time in outside if time[0][-1] == "s" or _APART.search(_around(time))]
    for times, fewest in ((marked, 2), (outside, _FEWEST_SECONDS), (every, _MOST_LISTED + 1)):
        # A duration may follow each start, and where people overlap an end may come after the next start.
        first_of_each = list(dict(reversed(times)).items())[::-1]
        for found in (each for each in (times, first_of_each) if len(each) >= fewest and _hardly_fall(each)):
            stand_alone = not any(_LETTERS.search(time.string) for _, time in first_of_each)
            if (stand_alone and len(every) >= _FEWEST_SECONDS) or _are_many(len(found), lines):
                has_units = times is marked and all(time[0][-1] == "s" for _, time in found)
                are_pairs = times is not every and len(every) >= 2 * len(first_of_each) > 4
                yield Stamps(found[0][0], has_units or are_pairs)


def _lone_stamp(lines: Iterable[tuple[int, str]]) -> Stamps | None:
    stamped = (number for number, text in lines if _STAMP.search(text) and _STAMP.search(_ANY_TAG.sub("_", text)))
    return next((Stamps(number, are_certain=True) for number in stamped), None)


def stamps_among(lines: _Lines, are_turns: bool) -> Stamps | None:
    """Certain ones come before others."""
    if not any(_DIGIT.search(text) for _, text in lines):
        return None
    # At the start of a line of plain text, what looks like a tag may be a turn's header.
    kept = 0 if are_turns else 1
    lines = [(number, text[:kept] + _TAG.sub("_", text[kept:])) for number, text in lines if are_turns or text.strip()]
    series = *_clock_by_clock(lines, are_turns), *_series_of_clocks(lines), *_series_of_seconds(lines)
    others = starmap(Stamps, [*columns_of_stamps(lines, are_turns), *running_times(lines)])
    return max(filter(None, [*series, *others, _lone_stamp(lines)]), key=lambda each: each.are_certain, default=None)


def line_of_stamps(source: Source, is_said_to_be_plain: bool) -> int | None:
    """In a long list of sentences a few times may rise by chance, so a series is sought only in its head."""
    head = _ANY_TAG.sub("_", source.head) if is_said_to_be_plain else source.head
    stamps = stamps_among(list(enumerate(head.split("\n", _LINES_OF_HEAD)[:_LINES_OF_HEAD], 1)), are_turns=False)
    if not stamps or (is_said_to_be_plain and not stamps.are_certain):
        stamps = _lone_stamp(source.lines()) if _STAMP.search(source.all_lines) else None
    return stamps.line if stamps else None
