"""Time stamps in any notation, told by their place: line after line has a rising number at the same spot."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rtscore.formats.evidence import is_nearly_all
from rtscore.formats.transcripts.header_times import IN_ANY_UNITS, in_seconds
from rtscore.formats.transcripts.speaker_prefixes import answer_back, could_be_a_name, has_capitals, is_whole_name

_NUMBER = r"\d{1,9}(?:[.,:']\d{1,6}){0,3}"
# Perhaps as ISO 8601 has it: PT1M3.2S.
_IN_UNITS = re.compile(rf"(?i)(?<![^\W_])(?:PT|(?=\d{{1,3}} ?[hm'′])){IN_ANY_UNITS}(?![^\W_])")
_KEY = re.compile(r"\b(?:\w{1,30}=|(?i:start|end|begin|time|offset)\w{0,20}: ?)\"?(?=\d)")
# Normalisers drop it, so it is never scored.
_TAG = re.compile(r"<[^<>\s]{1,120}>(?!:)")
_UNIT = r"(?i: ?(?:m?s|se[ck]\w*)\b\.?)?"
_TIMES = rf"(?P<start>{_NUMBER}){_UNIT}(?:(?:\W{{1,5}}| to |_)(?P<end>{_NUMBER}){_UNIT})?(?![\w%]|[.,]\d)"
_NAME = r"[^\W\d][\w.'-]{0,30}(?: [^\W\d][\w.'-]{0,30}){0,2}?"
# A speaker's own number may stand before the time, or may not.
_AFTER_NAMES = [
    re.compile(rf"\W{{0,3}}(?P<name>{_NAME}{number})(?: at| from)?(?P<gap>[\s:;,|(\[\]{{<@*=–-]{{1,6}}){_TIMES}")
    for number in ("", r" \d\d?")
]
_FIRST = re.compile(rf"(?P<gap>[\s({{<|=]{{0,3}}){_TIMES}\W*(?P<name>.*)")
# TalkBank's transcripts have times between two \x15.
_LAST = re.compile(rf"(?:.*?[^\d\s])?(?P<gap>[\s(|=\x15]{{1,3}}){_TIMES}[)\x15]?\s*$")
# After columns such as a recording and a speaker: a start and an end, or one number between tabs.
_IS_COLUMN = rf"(?=(?>{_NUMBER}){_UNIT}[\s,;|]{{1,3}}\d|(?<=\t){_NUMBER}{_UNIT}\t)"
_AFTER_COLUMNS = [
    re.compile(rf"(?:[^\s,;|]{{1,80}}[\s,;|]{{1,3}}){{{count}}}(?<=(?P<gap>.))(?<!\d,){_IS_COLUMN}{_TIMES}")
    for count in (1, 2, 3)
]
# Or one number after a recording and a speaker.
_AFTER_SPEAKER = re.compile(
    rf"(?:[^\s,;|]{{1,80}}[\s,;|]{{1,3}}){{1,2}}?(?P<name>[\w.-]{{1,30}})(?P<gap>[\s,;|]{{1,3}}){_TIMES}"
)
# Within an id, as in m1_Ann_0 min 3 s. Other numbers there may count utterances.
_IN_AN_ID = re.compile(rf"\S{{1,80}}?(?P<gap>_)(?=\d+\.\d{{3}}s){_TIMES}")
_YEAR = re.compile(r"1[5-9]\d\d|20\d\d")
_WORD = re.compile(r"(?i)\b(?!m?s\b|se[ck])[^\W\d_]{2}")
_FEWEST_SET_APART, _FEWEST, _MOST_LINES = 3, 6, 2000


def _is_name(text: str) -> bool:
    return is_whole_name(text) or (not has_capitals(text) and could_be_a_name(text) and text[:1].isalpha())


def _plainly(line: str) -> str:
    """With each time as one number, and `start=3` as `=3`."""
    return _KEY.sub("=", _IN_UNITS.sub(lambda time: f"{in_seconds(time[0]):.3f}s", _TAG.sub("_", line)))


def _is_date(time: re.Match[str]) -> bool:
    """The `3, 2020` of a month."""
    return len(time["start"]) <= 2 and bool(_YEAR.fullmatch(time["end"] or ""))


def _rise(times: Sequence[str]) -> bool:
    """Years rise too, and so does a count."""
    fields = (re.findall(r"\d+", time) for time in times)
    steps = list(pairwise([int(whole), *(float(f".{part}") for part in parts)] for whole, *parts in fields))
    if all(map(_YEAR.fullmatch, times)) or all(after == [before[0] + 1] for before, after in steps):
        return False
    # Two turns may begin in the same second.
    moves = [before < after for before, after in steps if before != after]
    return 2 * len(moves) > len(steps) and is_nearly_all(sum(moves), len(moves))


def _are_speakers(names: Sequence[str]) -> bool:
    """One word that begins line after line may be `About`."""
    are_names = all(map(_is_name, names))
    return are_names and (answer_back(names) or (len(set(names)) < len(names) and all(" " in each for each in names)))


def _head_turns(times: Sequence[re.Match[str]]) -> bool:
    """Whether their lines hold nothing else, or have speakers' names."""
    names = [time.groupdict().get("name", "").strip() for time in times]
    rest = (
        time.string.replace(name, "") if _is_name(name) else time.string
        for time, name in zip(times, names, strict=True)
    )
    return _are_speakers(names) or not any(map(_WORD.search, rest))


def columns_of_stamps(lines: Sequence[tuple[int, str]], are_turns: bool) -> Iterator[tuple[int, bool]]:
    """The line on which each begins, and whether it is sure, by its many starts and ends."""
    lines = lines[:_MOST_LINES]
    with_digits = [(number, _plainly(text)) for number, text in lines if any(map(str.isdigit, text))]
    if len(with_digits) < _FEWEST_SET_APART or not any(_WORD.search(text) for _, text in lines):
        return
    # A name may have a line to itself.
    lone = [text.strip() for _, text in lines if _is_name(text.strip())]
    others = len(lines) - (len(lone) if 3 * len(set(lone)) <= 2 * len(lone) else 0)
    for place in (_FIRST, *_AFTER_NAMES, *_AFTER_COLUMNS, _AFTER_SPEAKER, _IN_AN_ID, _LAST):
        matches = ((number, time) for number, text in with_digits if (time := place.match(text)))
        found = [(number, time) for number, time in matches if place not in _AFTER_NAMES or _is_name(time["name"])]
        times = [time for _, time in found]
        if len(times) < _FEWEST_SET_APART or not _rise([time["start"] for time in times]) or all(map(_is_date, times)):
            continue
        if place is _AFTER_SPEAKER and not _are_speakers([time["name"] for time in times]):
            continue
        are_pairs, are_many = all(time["end"] for time in times), len(times) >= _FEWEST
        are_apart = are_turns or are_pairs or others < len(lines) or all(time["gap"].strip(" ") for time in times)
        # A turn may take a few lines.
        are_headers = _head_turns(times) and 4 * len(times) >= len(lines)
        if are_headers or (is_nearly_all(len(times), others) and (are_apart or are_many)):
            yield found[0][0], are_pairs and are_many
