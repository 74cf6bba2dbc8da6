"""What may head a turn in a written transcript: a name, a time or both. `transcripts.py` judges whether it does."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from rtscore.formats.characters import with_plain_spaces
from rtscore.formats.evidence import is_nearly_all
from rtscore.formats.numbers import parse_number
from rtscore.formats.senders import same_senders, sender
from rtscore.formats.speaker_prefixes import (
    Prefix,
    are_unmarked_names,
    could_be_a_name,
    is_label,
    is_whole_name,
    leading_label,
    parted_at_labels,
    prefix_after_time,
    prefix_of,
    styles_of,
    without_asides,
    without_emphasis,
)
from rtscore.formats.unread_times import cannot_be_speech
from rtscore.formats.word_pieces import as_spaced_as

CLOCK = r"\d{1,3}(?::[0-5]\d){1,2}(?:[.,]\d{1,6})?"
# A sound, as in [laughter], which may have a line to itself.
SOUND = re.compile(r"\[[^][]*\]|\([^()]*\)")
# As Gemini writes a time: 0m1s200ms.
_IN_UNITS = re.compile(r"(?:(\d{1,2})h)?(\d{1,3})m(\d{1,2})s(?:(\d{1,3})ms)?")
_SECONDS = r"\d{1,6}\.\d{1,6}s"
# Chats give the time of day.
_HALF_OF_DAY = re.compile(r"(?i: ?([ap])\.?m\b\.?)")
_TIME_OF_DAY = rf"{CLOCK}(?:{_HALF_OF_DAY.pattern})?"
_FIRST_CLOCK = re.compile(rf"{CLOCK}(?P<half>{_HALF_OF_DAY.pattern})?")
_TO = r"\s*(?:-->|->|→|[-–—])\s*"
# Markdown may link a time to its place in a video.
_LINK = r"(?:(?<=\])\([^\s()]*(?:/|\.\w)[^()]{0,300}\))?"
_TIME = rf"{_TIME_OF_DAY}|{_IN_UNITS.pattern}|\d{{1,6}}\.\d{{1,6}} ?s?|\d{{1,6}} ?s"
_BRACKETED = rf"[\[(]\s*(?P<start>{_TIME})(?:{_TO}(?P<end>{_TIME}))?\s*[\])]{_LINK}"
# Prose has (10:30), 9:00-9:30, 1:23.45 and [2.5]. It has no clock in square brackets, no arrow, and no hour 00.
_NOT_IN_PROSE = re.compile(r"\[.*:|[>→]|s\s*[-–—]|\b00:\d\d:|\dms")
_IN_BRACKETS = re.compile(r"^\[(.*)\]$")
_BULLET = re.compile(r"\s*(?:(?:[-*•>]|#{1,6}|\d{1,4}[.)])\s+)?")
_TITLE = re.compile(r"#{1,6}\s+\**([^*]+)\**|\*\*([^*]+)\*\*")
_SECTION = re.compile(r"#|[-*_=]{3}|```")
_COLUMN_GAP = re.compile(r"\s*\t|\s\s")
_DASH = re.compile(r"\s+[-–—|]\s+")
# Markdown's headings, rules and fences, and what Whisper, Otter and Teams add.
_NOT_SPEECH = re.compile(
    r"#{1,6}\s.*|[-*_=]{3,}|```\w*|Detect(?:ing|ed) language\b.*|Transcribed by https://otter\.ai"
    r"|(?:whisper_\w+|ggml_\w+|system_info): .*|main: processing .*|output_\w+: saving output .*"
    r"|[^:]{1,60} (?:started|stopped) transcription"
)


@dataclass(frozen=True)
class Line:
    number: int
    # All of it, and what follows its header.
    text: str
    words: str
    begins_paragraph: bool
    name: str | None = None
    start: str | None = None
    end: str | None = None
    after_time: str = ""
    # Whether prose could not begin so.
    is_certain: bool = False
    # Whether only a dash or brackets mark the name, as they do much in prose.
    is_faint: bool = False
    # Whether only a colon marks the name, and the words follow it.
    is_bare: bool = False
    # Whether a heading, a rule or a fence stands just above it.
    begins_section: bool = False

    @property
    def has_header(self) -> bool:
        return self.name is not None or self.start is not None

    def as_speech(self) -> "Line":
        return Line(self.number, self.text, self.text, self.begins_paragraph)


def _stamp(bare_clock: str) -> str:
    bare_start = rf"{bare_clock}|{_SECONDS}(?={_TO}{_SECONDS} ?:)"
    bare = rf"(?P<bare_start>{bare_start})(?:{_TO}(?P<bare_end>{bare_clock}|{_SECONDS}))?(?=\s|:\s|:?$)"
    return rf"(?P<stamp>{_BRACKETED}|{bare})"


_NAME_FIRST = re.compile(
    rf"(?P<name>[^\s:][^:]{{0,59}}?)(?P<gap>\s+[-–—|]\s+|\s+|(?=[\[(])){_stamp(_TIME_OF_DAY)}\s*(?P<colon>[:：]?)"
)


def _time_first(texts: Iterable[str]) -> re.Pattern[str]:
    """The `am` of "00:12 am I late" is a word, unless most clocks have one."""
    halves = [bool(clock["half"]) for text in texts if ":" in text and (clock := _FIRST_CLOCK.search(text))]
    clock_pattern = _TIME_OF_DAY if sum(halves) > 1 and is_most(sum(halves), len(halves)) else CLOCK
    return re.compile(rf"{_stamp(clock_pattern)}(?:\s*[-–—|:](?:\s+|$)|\s{{0,2}})")


def as_number(time: str) -> str:
    """A header's time, as a clock or a number of seconds."""
    if half := _HALF_OF_DAY.search(time):
        hour, minute, *second = time[: half.start()].split(":")
        return ":".join([str(int(hour) % 12 + 12 * (half[1] in "pP")), minute[:2], *(second or ["00"])])
    if found := _IN_UNITS.fullmatch(time):
        hours, minutes, seconds, milliseconds = (int(part or 0) for part in found.groups())
        return f"{3600 * hours + 60 * minutes + seconds + milliseconds / 1000:.3f}"
    return time.removesuffix("s")


def _timed(line: Line, stamp: re.Match[str]) -> Line:
    start, end = as_number(stamp["start"] or stamp["bare_start"]), stamp["end"] or stamp["bare_end"]
    is_certain = _NOT_IN_PROSE.search(stamp["stamp"]) is not None
    # whisper.cpp puts two spaces after the time, and then a third if a word begins.
    words = stamp.string[stamp.end() :]
    if stamp.string.startswith("   ", stamp.end("stamp")):
        words = " " + words.lstrip(" ")
    return replace(
        line,
        start=start,
        end=end and as_number(end),
        words=words,
        after_time=words,
        is_bare=False,
        is_certain=line.is_certain or is_certain,
    )


def _named(line: Line, prefix: Prefix | None) -> Line:
    if prefix is None or not (prefix.is_certain or could_be_a_name(prefix.name)):
        return line
    is_certain, words = line.is_certain or prefix.is_certain, as_spaced_as(line.words, prefix.rest)
    return replace(line, name=prefix.name, words=words, is_certain=is_certain, is_bare=prefix.is_bare)


def _with_header(line: Line, time_first: re.Pattern[str]) -> Line:
    text = line.text[bullet.end() if (bullet := _BULLET.match(line.text)) else 0 :]
    if stamp := time_first.match(text):
        line = _timed(line, stamp)
        if is_label(line.words.strip()):
            return replace(line, name=line.words.strip(), words="", is_certain=True)
        prefix = prefix_after_time(line.words)
        return _named(line, prefix and prefix._replace(name=sender(prefix.name)))
    if (stamp := _NAME_FIRST.match(text)) and could_be_a_name(name := sender(_IN_BRACKETS.sub(r"\1", stamp["name"]))):
        is_heading = not text[stamp.end() :].strip()
        is_set_off = bool(
            _COLUMN_GAP.match(stamp["gap"]) and (is_heading or _COLUMN_GAP.match(text, stamp.end("stamp")))
        )
        if is_heading or is_set_off or stamp["colon"] or (stamp["start"] and is_label(name)):
            return _timed(replace(line, name=name, is_certain=is_set_off or is_label(name)), stamp)
    line = _named(line, prefix_of(text))
    stamp = time_first.match(line.words.lstrip()) if line.name else None
    return _timed(line, stamp) if stamp and stamp["start"] and ":" in stamp["start"] else line


def _as_name(line: Line, name: str) -> Line:
    return replace(line, name=name, words="", is_certain=line.is_certain or is_label(name))


def parsed_lines(numbered: Iterable[tuple[int, str]]) -> tuple[list[Line], int]:
    """The lines that are not blank, and the number of those that are no part of what was said."""
    written = [(number, with_plain_spaces(line).strip()) for number, line in numbered]
    titles = {number: title[1] or title[2] for number, line in written if (title := _TITLE.fullmatch(line))}
    names = {number: title for number, title in titles.items() if is_whole_name(title)}
    names = names if are_unmarked_names(list(names.values())) else {}
    written = [(number, without_emphasis(line)) for number, line in written]
    styles, time_first = styles_of(text for _, text in written), _time_first(text for _, text in written)
    # Some language models think aloud first.
    thoughts = next((index + 1 for index, (_, text) in enumerate(written) if text == "</think>"), 0)
    lines, remarks, follows_blank, follows_heading = [], sum(bool(text) for _, text in written[:thoughts]), True, False
    for number, text in written[thoughts:]:
        line = _with_header(Line(number, text, text, follows_blank, begins_section=follows_heading), time_first)
        if number in names or is_label(text):
            line = _as_name(line, names.get(number, text))
        is_remark = number not in names and not line.is_certain and _NOT_SPEECH.fullmatch(text) is not None
        if is_remark:
            remarks += 1
        elif len(parts := parted_at_labels(text, styles)) > 1:
            lines += _run_together(
                [_with_header(Line(number, part, part, follows_blank), time_first) for part in parts]
            )
        elif text:
            lines.append(line)
        follows_blank = not text or is_remark
        if text:
            is_title = number in titles and not line.has_header
            follows_heading = is_title or (is_remark and _SECTION.match(text) is not None)
    lines = _without_said_times(lines)
    lines = _with_halves_joined(_with_unmarked_names(_with_leading_labels(_with_times_after_names(lines, time_first))))
    person = without_asides(dict.fromkeys(line.name for line in lines if line.name))
    headers = (line.text.removesuffix(line.words) for line in lines if line.start)
    senders = same_senders({person[line.name] for line in lines if line.name and line.start}, headers)
    person = {name: senders.get(each, each) for name, each in person.items()}
    return [
        replace(line, name=person[line.name]) if line.name and person[line.name] != line.name else line
        for line in lines
    ], remarks


def _layout(line: Line) -> tuple[bool, bool, str]:
    """Of a header: all but its name, its time and its day."""
    header = _HALF_OF_DAY.sub("#", line.text.removesuffix(line.words).replace(line.name or "", ""))
    return bool(line.start), line.is_certain, re.sub(r"[\w\s:.,/]", "", header)


def _out_of_order(lines: Sequence[Line]) -> set[int]:
    """The lines whose times break a rise."""
    timed = [(index, parse_number(line.start)) for index, line in enumerate(lines) if line.start]
    times = [-math.inf, *(time for _, time in timed), math.inf]
    around = zip(timed, times, times[2:], strict=False)
    return {index for (index, time), before, after in around if before <= after and not before <= time <= after}


def _without_said_times(lines: list[Line]) -> list[Line]:
    """The line `At 3:00` looks like a header. It is speech if two signs say so, wherever that name stands."""

    def is_heading(line: Line) -> bool:
        return line.has_header and not line.words.strip()

    doubtful = {at for at, line in enumerate(lines) if at and line.name and line.start and not line.is_certain}
    if not (doubtful := {at for at in doubtful if is_heading(lines[at])}):
        return lines
    headers = [line for line in lines if line.has_header]
    usual = Counter(map(_layout, headers)).most_common(1)[0][0]
    in_paragraphs = is_most(sum(line.begins_paragraph for line in headers), len(headers))
    out_of_order = _out_of_order(lines)

    def is_said(at: int) -> bool:
        is_last, follows_heading = at + 1 == len(lines), is_heading(lines[at - 1])
        heads_nothing = (is_last or lines[at + 1].has_header) and not lines[at].begins_paragraph
        is_unlike_others = _layout(lines[at]) != usual or (in_paragraphs and not lines[at].begins_paragraph)
        # At the end, no later time can show that it is out of order.
        signs = is_unlike_others, at in out_of_order, follows_heading or heads_nothing, follows_heading and is_last
        return sum(signs) > 1

    names = {line.name for at, line in enumerate(lines) if not (at in doubtful and is_said(at))}
    return [line if not line.name or line.name in names else line.as_speech() for line in lines]


def _run_together(turns: Sequence[Line]) -> list[Line]:
    """The turns of one line lie within the times of the line."""
    first = turns[0]
    return [turn if turn.start or not first.end else replace(turn, start=first.start, end=first.end) for turn in turns]


def _with_times_after_names(lines: list[Line], time_first: re.Pattern[str]) -> list[Line]:
    """In "Ann: 10:30 suits me" the time is speech, unless nearly every turn begins with one that is not said."""
    named = {index: time_first.match(line.words.lstrip()) for index, line in enumerate(lines) if line.name}
    stamps = {
        index: stamp for index, stamp in named.items() if stamp and ":" in stamp["stamp"] and not lines[index].start
    }
    if len(stamps) < 2 or not is_nearly_all(len(stamps), len(named)):
        return lines
    are_headings = len(named) < len(lines) and all(stamp.end() == len(stamp.string) for stamp in stamps.values())
    starts = [_HALF_OF_DAY.sub("", stamp["start"] or stamp["bare_start"]) for stamp in stamps.values()]
    if are_headings or cannot_be_speech(starts):
        for index, stamp in stamps.items():
            lines[index] = _timed(lines[index], stamp)
    return lines


def _before_a_dash(text: str) -> Prefix | None:
    name, *words = _DASH.split(text.strip(), 1)
    return Prefix(name, words[0], is_certain=False) if words and is_whole_name(name) else None


def _with_leading_labels(lines: list[Line]) -> list[Line]:
    """Without a colon, a name has to stand after every time, or else begin every line."""
    places = [index for index, line in enumerate(lines) if line.start] or range(len(lines))
    found = []
    for line in (lines[index] for index in places):
        if line.name or not (prefix := _before_a_dash(line.words) or leading_label(line.words)):
            return lines
        found.append(prefix)
    # "Speaker 1 is too loud" is a sentence, which SPEAKER_00 cannot begin.
    are_ids = all(is_label(prefix.name) and " " not in prefix.name for prefix in found)
    are_labels = len({prefix.name for prefix in found}) > 1 and all(is_label(prefix.name) for prefix in found)
    are_set_off = are_labels and all(lines[index].start or _before_a_dash(lines[index].words) for index in places)
    if are_set_off or (found and are_unmarked_names([prefix.name for prefix in found])):
        for index, prefix in zip(places, found, strict=True):
            line = lines[index]
            line = replace(line, is_certain=line.is_certain or are_set_off, is_faint=not (line.start or are_ids))
            lines[index] = replace(line, name=prefix.name, words=prefix.rest)
    return lines


def _with_unmarked_names(lines: list[Line]) -> list[Line]:
    """A name may stand without a colon: after every time, before a dash, or on the line above or below the time."""
    timed = [index for index, line in enumerate(lines) if line.start]
    if not timed or any(lines[index].name for index in timed):
        return _with_odd_names(lines)
    dashed = [_DASH.split(lines[index].words.strip(), 1) for index in timed]
    if are_unmarked_names([parts[0] for parts in dashed]):
        has_more = [index + 1 < len(lines) and not lines[index + 1].has_header for index in timed]
        if all(len(parts) > 1 or more for parts, more in zip(dashed, has_more, strict=True)):
            for index, (name, *words) in zip(timed, dashed, strict=True):
                lines[index] = replace(lines[index], name=name, words="".join(words))
    elif not any(lines[index].words.strip() for index in timed):
        for step in (-1, 1):
            beside = [index + step for index in timed if 0 <= index + step < len(lines)]
            if len(beside) == len(timed) and are_unmarked_names([lines[index].text for index in beside]):
                for index in beside:
                    lines[index] = _as_name(lines[index], lines[index].text)
                break
    return lines


def _with_odd_names(lines: list[Line]) -> list[Line]:
    """Among names, "the witness:" is one too, if it gives the only lines without a header one."""
    odd = {index: prefix_of(line.text) for index, line in enumerate(lines) if not line.has_header}
    if all(odd.values()) and is_most(len(lines) - len(odd), len(lines)):
        for index, prefix in odd.items():
            if prefix and len(prefix.name.split()) <= 3:
                lines[index] = replace(lines[index], name=prefix.name, words=prefix.rest, is_bare=prefix.is_bare)
    return lines


def _with_halves_joined(lines: Sequence[Line]) -> list[Line]:
    """A name and a time on lines of their own are one header."""
    joined: list[Line] = []
    for line in lines:
        last = joined[-1] if joined else line
        name, time = (last, line) if last.name else (line, last)
        if name.name and time.start and not (name.start or time.name or last.words.strip() or line.words.strip()):
            is_certain = name.is_certain or time.is_certain
            joined[-1] = replace(last, name=name.name, start=time.start, end=time.end, is_certain=is_certain)
        else:
            joined.append(line)
    return joined


def is_most(part: int, whole: int) -> bool:
    return 2 * part > whole
