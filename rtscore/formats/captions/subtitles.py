"""WebVTT, SRT and SBV, with speakers as Teams (<v Name>), Zoom (Name: ), WhisperX and whisper.cpp write them."""

import html
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import NamedTuple

from rtscore.formats.captions.captions import Cue, Line, said_once
from rtscore.formats.captions.cue_speakers import take_names
from rtscore.formats.format import Format
from rtscore.formats.recognisers.restarts import in_own_order
from rtscore.formats.recognisers.spoken import Spoken, as_transcript, number_in
from rtscore.formats.recognisers.word_pieces import (
    as_spaced_as,
    cannot_begin_a_word,
    is_parted,
    join_segments,
    joined_lines,
    pieces_by_spaces,
)
from rtscore.formats.source import Source
from rtscore.formats.transcripts.hyphens import mend_broken_words
from rtscore.formats.transcripts.running_times import doubt_times_in_cues
from rtscore.formats.transcripts.speaker_prefixes import (
    are_unmarked_names,
    is_label,
    parted_at_labels,
    prefix_after_time,
    speaker_called,
    styles_of,
)
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact
from rtscore.model.transcript import Transcript

_TIMING = re.compile(r"\s*([\d:.,]+)\s*-->\s*([\d:.,]+)(\s.*)?")
# Where a cue is shown: WebVTT's line:10%, and SRT's X1:40.
_KNOWN_SETTING = "(?i:vertical|line|position|size|align|region|[xy][12]):"
# After a space, any other word is speech, as in "Line: hello".
_KNOWN_VALUE = r"(?:-?\d\S*|start|middle|center|end|left|right|rl|lr)"
# Right after the times, WebVTT allows any name, and its drafts had A:middle.
_SETTINGS = re.compile(
    rf"^(?:\s+(?:{_KNOWN_SETTING}(?:\S+| {_KNOWN_VALUE})|[a-z-]+[:=]\S+"
    r"|A:(?:start|middle|end)|D:vertical\S*|[LST]:-?\d+%?)(?!\S))+"
    rf"|\s{_KNOWN_SETTING}\S+"
)
# However it was mistyped, such a line is no speech.
_TWO_TIMES = re.compile(r".*-->|\s*(?:\d+:)+\d\d[.,]\d{3}\W+(?:\d+:)+\d\d[.,]\d{3}")
_NUMBERED_CUE = re.compile(r"^ *\d+ *\n *[\d:.,]+ *--> *[\d:.,]+ *$", re.MULTILINE)
_LINE_BREAK = re.compile(r"(?i:<br\s*/?>)|\\N")
_SBV_TIMING = re.compile(r"\s*(\d+:\d\d:\d\d\.\d+) ?, ?(\d+:\d\d:\d\d\.\d+)\s*")
_NOT_A_CUE = re.compile(r"\s*(WEBVTT|NOTE|STYLE|REGION)\b")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_TAG = re.compile(
    r"</?(?:[bciuv]|ruby|rb|rt|lang|font|span)\b[^<>]*>|<\d[\d:.]*>|\{(?:\\|[cfsy]:)[^{}]*\}", re.IGNORECASE
)
# A reading aid above the words. Its end tag may be left out.
_RUBY_TEXT = re.compile(r"<(r[tp])\b[^<>]*>[^<]*(?:</\1>)?", re.IGNORECASE)
# A space after a line's first tags is layout. Only after whisper.cpp's voice does it mark the start of a word.
_SPACE_AFTER_TAGS = re.compile(rf"^(?!<v Speaker[\d?]>)((?:{_TAG.pattern})++) +", re.IGNORECASE | re.MULTILINE)
_HIGHLIGHT_END = re.compile(r"</(?:[biuc]|font|span)>", re.IGNORECASE)
# Captions begin a line so when someone else takes over.
_DIALOGUE_MARK = re.compile(r"\s*(?:>>+|[-–](?!\d))\s*")


class _Written(NamedTuple):
    line: int
    start: str
    end: str
    # What follows the times and the settings on their line.
    beside: str
    below: list[str]


def recognises(source: Source) -> bool:
    head = source.head.lstrip()[:2000]
    # A title, a remark or a fence may stand before numbered cues.
    return (
        head.startswith("WEBVTT")
        or any(map(_TIMING.fullmatch, head.split("\n")[:2]))
        or bool(_NUMBERED_CUE.search(head))
    )


def recognises_sbv(source: Source) -> bool:
    return _SBV_TIMING.fullmatch(source.head.lstrip().partition("\n")[0]) is not None


def _plain(marked: str) -> str:
    return html.unescape(_TAG.sub("", marked))


def _cue(source: Source, number: int, start: str, end: str, marked: str) -> Cue:
    source.left_out("ruby readings", marked.lower().count("<rt"))
    marked = _SPACE_AFTER_TAGS.sub(r"\1", _RUBY_TEXT.sub("", _LINE_BREAK.sub("\n", marked)))
    before, *voiced = _VOICE.split(marked)
    texts = zip(["", *voiced[::2]], [before, *voiced[1::2]], strict=True)
    lines = [
        Line(html.unescape(voice).strip(), line)
        for voice, text in texts
        if text
        for line in _plain(text).removesuffix("\n").split("\n")
    ]
    ends = [found.start() for found in _HIGHLIGHT_END.finditer(marked)]
    return Cue(number, start, end, tuple(lines), len(_plain(marked[: ends[-1]])) if ends else None)


def _written(source: Source, lines: Iterable[tuple[int, str]], *, has_ids: bool) -> Iterator[_Written]:
    example = "00:01.000 --> 00:02.500" if has_ids else "0:00:01.000,0:00:02.500"
    # YouTube begins a cue's text with a line of one space, which ends nothing.
    numbered = (
        (number, "<c>" if line.isspace() and "-->" in before else line)
        for (_, before), (number, line) in pairwise([(0, ""), *lines])
    )
    for is_text, group in groupby(numbered, key=lambda each: bool(each[1].strip())):
        block = list(group)
        timings = [index for index, (_, line) in enumerate(block) if _TWO_TIMES.match(line)]
        if not is_text:
            continue
        if not timings and (heading := _NOT_A_CUE.match(block[0][1])):
            source.left_out("notes", heading[1] == "NOTE")
            continue
        if not timings or (timings[0] > (1 if has_ids else 0) and not _NOT_A_CUE.match(block[0][1])):
            source.problem(
                block[0][0],
                f"this cue has no timing line. Begin it with one like {example}, or delete it if it is no speech",
            )
            continue
        for first, following in zip(timings, [*timings[1:], None], strict=True):
            number, line = block[first]
            text = [line for _, line in block[first + 1 : following]]
            if has_ids and following and text and text[-1].strip().isdigit():
                text.pop()
            if timing := _TIMING.fullmatch(line):
                yield _Written(number, timing[1], timing[2], _SETTINGS.sub("", timing[3] or "").strip(), text)
            else:
                source.problem(number, f"this timing cannot be read. Write it like {example}")


def _cues(source: Source, lines: Iterable[tuple[int, str]], *, has_ids: bool) -> Iterator[Cue]:
    """Words or a speaker may follow the times. Above a cue's text, anything else may as well be a tool's remark."""
    written = list(_written(source, lines, has_ids=has_ids))
    headed = [cue for cue in written if _plain(cue.beside).strip()]
    are_words = 2 * sum(not cue.below for cue in headed) > len(headed)
    unmarked = {
        cue.line: cue.beside.strip("[]()") for cue in headed if not (are_words or prefix_after_time(cue.beside))
    }
    are_names = all(map(is_label, unmarked.values())) or are_unmarked_names(list(unmarked.values()))
    for line, start, end, beside, below in written:
        text = "\n".join([beside, *below] if beside else below)
        if line in unmarked and are_names:
            source.note("what follows the times of a cue was read as its speaker")
            text = f"<v {unmarked[line]}>" + "\n".join(below)
        elif line in unmarked:
            remedy = "Move it to the next line if it was said, write a speaker as [Ann]:, or else delete it"
            source.doubt(line, f"{quoted(beside)} follows the times. {remedy}", Fact.WORDS, Fact.SPEAKERS)
        yield _cue(source, line, start, end, text)


def _lines(source: Source, cues: Sequence[Cue]) -> list[Spoken]:
    """Each line that has words, in the place of its cue."""
    lines: list[Spoken] = []
    follows_a_mark, has_dialogue_dashes = False, _has_dialogue_dashes(cues)
    for cue in cues:
        start, end = (number_in(source, cue.line, time) for time in (cue.start, cue.end))
        for line in cue.lines:
            spoken = Spoken(cue.line, line.text, start, end, speaker_called(line.voice))
            mark = _DIALOGUE_MARK.match(line.text)
            if mark and lines and not (follows_a_mark or has_dialogue_dashes) and _is_second_half(lines[-1], spoken):
                mark = None
            spoken.text = as_spaced_as(line.text, line.text[mark.end() if mark else 0 :]).rstrip()
            if spoken.text:
                lines.append(spoken)
                follows_a_mark = mark is not None
    return lines


def _has_dialogue_dashes(cues: Sequence[Cue]) -> bool:
    """Few lines break at a word's hyphen, so where many begin with one, it marks a new speaker."""
    texts = [line.text for cue in cues for line in cue.lines if line.text.strip()]
    dashes = sum(text.startswith("-") for text in texts)
    return dashes > 1 and 10 * dashes > len(texts) and not texts[0].startswith(" ")


def _is_second_half(before: Spoken, line: Spoken) -> bool:
    """Whisper breaks a line within "follow-up"."""
    text = line.text or ""
    is_close = before.speaker == line.speaker and (before.place == line.place or not is_parted(before, line))
    return is_close and text[1:2].islower() and cannot_begin_a_word(before.text or "", text)


def from_cues(source: Source, shown: Sequence[Cue]) -> Transcript:
    lines = _lines(source, said_once(source, shown))
    if not any(line.speaker for line in lines) and (styles := styles_of(line.text or "" for line in lines)):
        lines = [replace(line, text=part) for line in lines for part in parted_at_labels(line.text or "", styles)]
    cues = [list(cue) for _, cue in groupby(lines, lambda line: line.place)]
    if lines and not any(line.speaker for line in lines):
        take_names(source, cues)
    mend_broken_words(
        source, [line for cue in cues for line in cue], ("\n".join(line.text for line in cue.lines) for cue in shown)
    )
    segments: list[Spoken] = []
    for cue in cues:
        for _, (segment, *more) in groupby(cue, lambda line: line.speaker):
            segment.text = joined_lines(source, [line.text or "" for line in (segment, *more)])
            segments.append(segment)
    doubt_times_in_cues(source, segments)
    segments = join_segments(source, segments, pieces_by_spaces(source, segments))
    return in_own_order(source, as_transcript(source, segments, unit=1))


def read(source: Source) -> Transcript:
    # Language models put their output between Markdown's fences.
    lines = ((number, "" if line.startswith("```") else line) for number, line in source.lines())
    return from_cues(source, list(_cues(source, lines, has_ids=True)))


def read_sbv(source: Source) -> Transcript:
    """YouTube's subtitles have a comma where the others have an arrow."""
    lines = (
        (number, line.replace(",", " --> ") if _SBV_TIMING.fullmatch(line) else line.replace("[br]", "\n"))
        for number, line in source.lines()
    )
    return from_cues(source, list(_cues(source, lines, has_ids=False)))


FORMATS = (
    Format("vtt", read, ("times", "speakers", "words"), (".vtt",), recognises),
    Format("srt", read, ("times", "speakers", "words"), (".srt",)),
    Format("sbv", read_sbv, ("times", "speakers", "words"), (".sbv",), recognises_sbv),
)
