"""How the header of a turn in a written transcript gives its time."""

import re
from collections.abc import Iterable

from rtscore.formats.evidence import is_most
from rtscore.formats.numbers import parse_number

CLOCK = r"\d{1,3}(?::[0-5]\d){1,2}(?:[.,]\d{1,6})?"
# As Gemini writes a time: 0m1s200ms.
_IN_UNITS = r"(?:\d{1,2}h)?\d{1,3}m\d{1,2}s(?:\d{1,3}ms)?"
# Also 1M3.2S, 1 min 3 s and 1'03".
IN_ANY_UNITS = (
    r"(?i:(?:\d{1,2} ?h ?)?(?:\d{1,3} ?(?:m|min(?:ute)?s?|['′]) ?)?\d{1,6}(?:\.\d{1,6})? ?(?:s|sec(?:ond)?s?|[\"″]))"
)
_AMOUNT = re.compile(r"(\d+(?:[.,]\d+)?) ?(ms|[hm'′]?)")
_SECONDS_IN = {"h": 3600, "m": 60, "'": 60, "′": 60, "": 1, "ms": 0.001}
_SECONDS = r"\d{1,6}\.\d{1,6}s"
# Chats give the time of day.
HALF_OF_DAY = re.compile(r"(?i: ?([ap])\.?m\b\.?)")
_TIME_OF_DAY = rf"{CLOCK}(?:{HALF_OF_DAY.pattern})?"
_FIRST_CLOCK = re.compile(rf"{CLOCK}(?P<half>{HALF_OF_DAY.pattern})?")
_TO = r"\s*(?:-->|->|→|[-–—])\s*"
# Markdown may link a time to its place in a video.
_LINK = r"(?:(?<=\])\([^\s()]*(?:/|\.\w)[^()]{0,300}\))?"
_TIME = rf"{_TIME_OF_DAY}|{_IN_UNITS}|\d{{1,6}}\.\d{{1,6}} ?s?|\d{{1,6}} ?s"
_BRACKETED = rf"[\[(]\s*(?P<start>{_TIME})(?:{_TO}(?P<end>{_TIME}))?\s*[\])]{_LINK}"
# Prose has (10:30), 9:00-9:30, 1:23.45 and [2.5]. It has no clock in square brackets, no arrow, and no hour 00.
NOT_IN_PROSE = re.compile(r"\[.*:|[>→]|s\s*[-–—]|\b00:\d\d:|\dms")


def _stamp(bare_clock: str) -> str:
    bare_start = rf"{bare_clock}|{_SECONDS}(?={_TO}{_SECONDS} ?:)"
    bare = rf"(?P<bare_start>{bare_start})(?:{_TO}(?P<bare_end>{bare_clock}|{_SECONDS}))?(?=\s|:\s|:?$)"
    return rf"(?P<stamp>{_BRACKETED}|{bare})"


NAME_FIRST = re.compile(
    rf"(?P<name>[^\s:][^:]{{0,59}}?)(?P<gap>\s+[-–—|]\s+|\s+|(?=[\[(])){_stamp(_TIME_OF_DAY)}\s*(?P<colon>[:：]?)"
)


def time_first_in(texts: Iterable[str]) -> re.Pattern[str]:
    """The `am` of "00:12 am I late" is a word, unless most clocks have one."""
    halves = [bool(clock["half"]) for text in texts if ":" in text and (clock := _FIRST_CLOCK.search(text))]
    clock_pattern = _TIME_OF_DAY if sum(halves) > 1 and is_most(sum(halves), len(halves)) else CLOCK
    return re.compile(rf"{_stamp(clock_pattern)}(?:\s*[-–—|:](?:\s+|$)|\s{{0,2}})")


def as_number(time: str) -> str:
    """A header's time, as a clock or a number of seconds."""
    if half := HALF_OF_DAY.search(time):
        hour, minute, *second = time[: half.start()].split(":")
        return ":".join([str(int(hour) % 12 + 12 * (half[1] in "pP")), minute[:2], *(second or ["00"])])
    return f"{in_seconds(time):.3f}" if "m" in time else time.removesuffix("s")


def in_seconds(time: str) -> float:
    """Of a clock, a number, or amounts of hours, minutes and seconds."""
    if ":" in time:
        return parse_number(time)
    amounts = _AMOUNT.findall(time.lower())
    return sum(float(amount.replace(",", ".")) * _SECONDS_IN[unit] for amount, unit in amounts)
