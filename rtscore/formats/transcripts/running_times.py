"""Time stamps within sentences, spelt as people also say numbers. They keep pace with the speech, as no others do."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from rtscore.formats.evidence import is_most, is_nearly_all
from rtscore.formats.recognisers.spoken import Spoken
from rtscore.formats.source import Origin
from rtscore.formats.transcripts.header_times import IN_ANY_UNITS, in_seconds
from rtscore.model.facts import Fact

_TIME = re.compile(
    r"(?<![^\s({|/@#*])(?<!\d/)(?=\d)"
    rf"(?:(?P<units>{IN_ANY_UNITS})|(?P<clock>\d{{1,3}}(?::[0-5]\d){{1,2}}(?:\.\d{{1,3}})?)"
    r"|(?P<decimal>\d{1,5}(?:\.\d{1,3}|,\d\d?))|(?P<whole>\d{1,8}))(?![\w%'’-]|[.,:/]\d)"
)
# What leads up to a time or an amount that is said, in some languages. Others must show it by repeating theirs.
LEADS_UP = re.compile(
    r"(?i)at|by|from|to|until|till|around|about|before|after|since|between|of|in|for|is|was|um|ab|bis|gegen|von"
    r"|à|de|vers|las?|alle|às|om|kl\.?|в|до|с|к"
)
_DIGIT = re.compile(r"\d")
# Seconds to a word, from the fastest talk to a meeting that is mostly pauses.
_FASTEST, _SLOWEST = 0.15, 8
# Bare numbers that rise are common enough to be held to a livelier pace.
_SLOWEST_FOR_NUMBERS = 2.5
_FEWEST_WORDS_BETWEEN = 3
# Whole numbers are everywhere.
_FEWEST, _FEWEST_WHOLE, _SURELY = 4, 7, 10
_FEWEST_IN_CUES, _SECONDS_OFF = 3, 2


class _Time(NamedTuple):
    line: int
    seconds: float
    # How many words come before it, and the words on either side.
    words: int
    before: str
    after: str


def _by_notation(lines: Sequence[tuple[int, str]]) -> dict[tuple[str, str], list[_Time]]:
    """A notation is a kind of number, and any mark before it."""
    found: defaultdict[tuple[str, str], list[_Time]] = defaultdict(list)
    words = 0
    for number, text in lines:
        done = 0
        for time in _TIME.finditer(text) if _DIGIT.search(text) else ():
            between, after = text[done : time.start()].split(), text[time.end() : time.end() + 30].split()
            words, done = words + sum(any(map(str.isalpha, each)) for each in between), time.end()
            notation = time.lastgroup or "", text[time.start() - 1 : time.start()].strip()
            found[notation].append(_Time(number, in_seconds(time[0]), words, "".join(between[-1:]), "".join(after[:1])))
        words += len(text[done:].split())
    return found


def _belong_to_sentences(times: Sequence[_Time]) -> bool:
    """What is said comes with the same word again and again, as in "at 3:10" and "2.5 percent"."""
    sides = [time.before for time in times], [time.after for time in times]
    usual = (Counter(word.casefold() for word in side if word[:1].isalpha()).values() for side in sides)
    led_up_to = sum(LEADS_UP.fullmatch(time.before) is not None for time in times)
    return 2 * led_up_to >= len(times) or any(is_most(max(counts, default=0), len(times)) for counts in usual)


def _keep_pace(times: Sequence[_Time], unit: float, slowest: float) -> bool:
    steps = [(unit * (after.seconds - before.seconds), after.words - before.words) for before, after in pairwise(times)]
    in_pace = sum(
        words >= _FEWEST_WORDS_BETWEEN and _FASTEST * words <= seconds <= slowest * words for seconds, words in steps
    )
    return 3 * in_pace >= 2 * len(steps)


def _are_stamps(times: Sequence[_Time], kind: str, mark: str) -> bool:
    steps = [after.seconds - before.seconds for before, after in pairwise(times)]
    if len(times) < (_FEWEST_WHOLE if kind == "whole" and not mark else _FEWEST):
        return False
    if not is_nearly_all(sum(step > 0 for step in steps), len(steps)):
        return False
    # Years rise too, and so does a count.
    if kind == "whole" and (is_most(steps.count(1), len(steps)) or all(1000 < each.seconds < 2100 for each in times)):
        return False
    if mark and kind != "whole":
        return True
    units = (1, 0.001) if kind == "whole" else (1,)
    slowest = _SLOWEST if mark or kind in ("clock", "units") else _SLOWEST_FOR_NUMBERS
    return not _belong_to_sentences(times) and any(_keep_pace(times, unit, slowest) for unit in units)


def running_times(lines: Sequence[tuple[int, str]]) -> Iterator[tuple[int, bool]]:
    """The line on which each series begins, and whether it is sure, by its length."""
    series = (times for notation, times in _by_notation(lines).items() if _are_stamps(times, *notation))
    return ((times[0].line, len(times) >= _SURELY) for times in series)


def doubt_times_in_cues(origin: Origin, cues: Sequence[Spoken]) -> None:
    """Nobody keeps saying how long the recording has run."""
    spans = {cue.place: span for cue in cues if (span := cue.span)}
    numbered = [(cue.place, cue.text) for cue in cues if cue.text and cue.place in spans]
    for (kind, mark), times in _by_notation(numbered).items():
        own = [
            time
            for time in times
            if spans[time.line][0] - _SECONDS_OFF <= time.seconds <= spans[time.line][1] + _SECONDS_OFF
        ]
        are_many = len({time.seconds for time in own}) >= _FEWEST_IN_CUES and is_most(len(own), len(times))
        are_own = are_many and (mark or (kind != "whole" and not _belong_to_sentences(own)))
        if are_own or (len(times) >= _SURELY and _are_stamps(times, kind, mark)):
            message = "from here on the cues hold time stamps, which would be scored as words. Remove those"
            origin.doubt(
                (own or times)[0].line, f"{message}, or if they were said, save the cues as a table", Fact.WORDS
            )
