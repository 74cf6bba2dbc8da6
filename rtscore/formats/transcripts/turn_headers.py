"""What may head a turn in a written transcript: a name, a time or both. `transcripts.py` judges whether it does."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from rtscore.formats.characters import with_plain_spaces
from rtscore.formats.evidence import is_nearly_all
from rtscore.formats.recognisers.word_pieces import as_spaced_as
from rtscore.formats.transcripts.header_lines import BULLET, COLUMN_GAP, DASH, IN_BRACKETS, TITLE, Line
from rtscore.formats.transcripts.header_times import HALF_OF_DAY, NAME_FIRST, NOT_IN_PROSE, as_number, time_first_in
from rtscore.formats.transcripts.name_slots import Odd, odd_names_by_line
from rtscore.formats.transcripts.said_times import without_said_times
from rtscore.formats.transcripts.senders import same_senders, sender
from rtscore.formats.transcripts.speaker_prefixes import (
    Prefix,
    are_unmarked_names,
    before_a_dash,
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
from rtscore.formats.transcripts.unread_times import cannot_begin_speech

# A sound, as in [laughter], which may have a line to itself.
SOUND = re.compile(r"[*_]*(?:\[[^][]*\]|\([^()]*\))[*_]*")
_STAND_IN = re.compile(r"Ⱥ\d+ⱥ")
_SECTION = re.compile(r"#|[-*_=]{3}|```")
# Markdown's headings, rules and fences, and what Whisper, Otter and Teams add.
_NOT_SPEECH = re.compile(
    r"#{1,6}\s.*|[-*_=]{3,}|```\w*|Detect(?:ing|ed) language\b.*|Transcribed by https://otter\.ai"
    r"|(?:whisper_\w+|ggml_\w+|system_info): .*|main: processing .*|output_\w+: saving output .*"
    r"|[^:]{1,60} (?:started|stopped) transcription"
)


def _timed(line: Line, stamp: re.Match[str]) -> Line:
    start, end = as_number(stamp["start"] or stamp["bare_start"]), stamp["end"] or stamp["bare_end"]
    is_certain = NOT_IN_PROSE.search(stamp["stamp"]) is not None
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
    text = line.text[bullet.end() if (bullet := BULLET.match(line.text)) else 0 :]
    if stamp := time_first.match(text):
        line = _timed(line, stamp)
        if is_label(line.words.strip()):
            return replace(line, name=line.words.strip(), words="", is_certain=True)
        prefix = prefix_after_time(line.words)
        return _named(line, prefix and prefix._replace(name=sender(prefix.name)))
    if (stamp := NAME_FIRST.match(text)) and could_be_a_name(name := sender(IN_BRACKETS.sub(r"\1", stamp["name"]))):
        is_heading = not text[stamp.end() :].strip()
        is_set_off = bool(COLUMN_GAP.match(stamp["gap"]) and (is_heading or COLUMN_GAP.match(text, stamp.end("stamp"))))
        if is_heading or is_set_off or stamp["colon"] or (stamp["start"] and is_label(name)):
            return _timed(replace(line, name=name, is_certain=is_set_off or is_label(name)), stamp)
    line = _named(line, prefix_of(text))
    stamp = time_first.match(line.words.lstrip()) if line.name else None
    return _timed(line, stamp) if stamp and stamp["start"] and ":" in stamp["start"] else line


def _as_name(line: Line, name: str) -> Line:
    return replace(line, name=name, words="", is_certain=line.is_certain or is_label(name))


def _stand_in(number: int) -> str:
    """For an odd name while lines are parsed: a word that every rule takes for a name."""
    return f"Ⱥ{number}ⱥ"


def _with_own_name(line: Line, own: Mapping[str, tuple[str, Odd]]) -> Line:
    """`own` has each stand-in's name, and what to make of it."""

    def restored(text: str) -> str:
        return _STAND_IN.sub(lambda found: own[found[0]][0] if found[0] in own else found[0], text)

    name, verdict = own.get(line.name or "", (line.name and restored(line.name), Odd.SPEAKER))
    line = replace(line, is_faint=line.is_faint or verdict is Odd.FAINT, is_doubtful=verdict is Odd.DOUBTFUL)
    text, words, after_time = map(restored, (line.text, line.words, line.after_time))
    return replace(line, name=name, text=text, words=words, after_time=after_time)


def _names_among(
    titles: Mapping[int, str], written: Sequence[tuple[int, str]], time_first: re.Pattern[str]
) -> dict[int, str]:
    """A single title names a speaker only where nothing else heads turns. Otherwise it heads parts."""
    names = {number: title for number, title in titles.items() if is_whole_name(title)}
    if len(set(names.values())) != 1:
        return names if are_unmarked_names(list(names.values())) else {}
    others = (_with_header(Line(at, text, text, False), time_first) for at, text in written if at not in names)
    return {} if any(line.has_header or is_label(line.text) for line in others) else names


def parsed_lines(numbered: Iterable[tuple[int, str]]) -> tuple[list[Line], int]:
    """The lines that are not blank, and the number of those that are no part of what was said."""
    written = [(number, with_plain_spaces(line).strip()) for number, line in numbered]
    time_first = time_first_in(without_emphasis(line) for _, line in written)
    odd = odd_names_by_line(written, time_first)
    stand_ins = {name: _stand_in(at) for at, name in enumerate(dict.fromkeys(name for name, _ in odd.values()))}
    written = [(at, line.replace(odd[at][0], stand_ins[odd[at][0]], 1) if at in odd else line) for at, line in written]
    titles = {number: title[1] or title[2] for number, line in written if (title := TITLE.fullmatch(line))}
    written = [(number, without_emphasis(line)) for number, line in written]
    names = _names_among(titles, written, time_first)
    styles = styles_of(text for _, text in written)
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
            is_title = number in titles and not (line.has_header or SOUND.fullmatch(text))
            follows_heading = is_title or (is_remark and _SECTION.match(text) is not None)
    lines = without_said_times(lines)
    lines = _with_halves_joined(_with_unmarked_names(_with_leading_labels(_with_times_after_names(lines, time_first))))
    if odd:
        own = {stand_ins[name]: (name, verdict) for name, verdict in odd.values()}
        lines = [_with_own_name(line, own) for line in lines]
    person = without_asides(dict.fromkeys(line.name for line in lines if line.name))
    senders = same_senders({person[line.name] for line in lines if line.name and line.start})
    person = {name: senders.get(each, each) for name, each in person.items()}
    return [
        replace(line, name=person[line.name]) if line.name and person[line.name] != line.name else line
        for line in lines
    ], remarks


def _run_together(turns: Sequence[Line]) -> list[Line]:
    """The turns of one line lie within the times of the line."""
    first = turns[0]
    return [turn if turn.start or not first.end else replace(turn, start=first.start, end=first.end) for turn in turns]


def _with_times_after_names(lines: list[Line], time_first: re.Pattern[str]) -> list[Line]:
    """In "Ann: 10:30 suits me" the time is speech, unless nearly every turn has one that cannot be."""
    named = {index: time_first.match(line.words.lstrip()) for index, line in enumerate(lines) if line.name}
    stamps = {
        index: stamp for index, stamp in named.items() if stamp and ":" in stamp["stamp"] and not lines[index].start
    }
    if len(stamps) < 2 or not is_nearly_all(len(stamps), len(named)):
        return lines
    are_headings = len(named) < len(lines) and all(stamp.end() == len(stamp.string) for stamp in stamps.values())
    if are_headings or cannot_begin_speech(
        [HALF_OF_DAY.sub("", each["start"] or each["bare_start"]) for each in stamps.values()]
    ):
        for index, stamp in stamps.items():
            lines[index] = _timed(lines[index], stamp)
    return lines


def _with_leading_labels(lines: list[Line]) -> list[Line]:
    """Without a colon, a name has to stand after every time, or else begin every line."""
    places = [index for index, line in enumerate(lines) if line.start] or range(len(lines))
    found = []
    for line in (lines[index] for index in places):
        # A label in brackets shows itself, and may stand among names that do not.
        own = (
            Prefix(line.name, line.words, True)
            if line.name and line.has_name_in_brackets and is_label(line.name)
            else None
        )
        if not (prefix := own if line.name else before_a_dash(line.words) or leading_label(line.words)):
            return lines
        found.append(prefix)
    if all(lines[index].name for index in places):
        return lines
    # "Speaker 1 is too loud" is a sentence, which SPEAKER_00 cannot begin.
    are_ids = all(is_label(prefix.name) and " " not in prefix.name for prefix in found)
    are_labels = len({prefix.name for prefix in found}) > 1 and all(is_label(prefix.name) for prefix in found)
    are_set_off = are_labels and all(lines[index].start or before_a_dash(lines[index].words) for index in places)
    if are_set_off or (found and are_unmarked_names([prefix.name for prefix in found])):
        for index, prefix in zip(places, found, strict=True):
            line = lines[index]
            line = replace(line, is_certain=line.is_certain or are_set_off, is_faint=not (line.start or are_ids))
            lines[index] = replace(line, name=prefix.name, words=prefix.rest)
    return lines


def _with_unmarked_names(lines: list[Line]) -> list[Line]:
    """A name may stand without a colon: after every time, before a dash, or on the line above or below the time."""
    timed = [index for index, line in enumerate(lines) if line.start]
    # A label shows itself, and may stand among names that do not.
    named = [lines[index] for index in timed if lines[index].name]
    if len(named) == len(timed) or not all(is_label(line.name or "") and not line.words for line in named):
        return lines
    dashed = [DASH.split(lines[index].name or lines[index].words.strip(), 1) for index in timed]
    if are_unmarked_names([parts[0] for parts in dashed]):
        has_more = [index + 1 < len(lines) and not lines[index + 1].has_header for index in timed]
        if all(len(parts) > 1 or more for parts, more in zip(dashed, has_more, strict=True)):
            for index, (name, *words) in zip(timed, dashed, strict=True):
                lines[index] = replace(lines[index], name=name, words="".join(words))
    elif not (named or any(lines[index].words.strip() for index in timed)):
        for step in (-1, 1):
            beside = [index + step for index in timed if 0 <= index + step < len(lines)]
            if len(beside) == len(timed) and are_unmarked_names([lines[index].text for index in beside]):
                for index in beside:
                    lines[index] = _as_name(lines[index], lines[index].text)
                break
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
