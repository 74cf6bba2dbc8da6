"""WebVTT and SRT, with speakers as Teams (<v Name>), Zoom (Name: ) and WhisperX ([Name]: ) write them."""

import html
import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from rtscore.formats.columns import to_transcript
from rtscore.formats.source import Source
from rtscore.model.transcript import Transcript

_TIMING = re.compile(r"\s*([\d:.,]+)\s*-->\s*([\d:.,]+)(\s.*)?")
_NOT_A_CUE = re.compile(r"\s*(WEBVTT|NOTE|STYLE|REGION)\b")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s([^<>]*)>")
_TAG = re.compile(r"</?(?:[bciuv]|ruby|rt|lang|font)\b[^<>]*>|<\d[\d:.]*>|\{\\an?\d+\}", re.IGNORECASE)
_NAME_PREFIX = re.compile(r"\[?([^:!?\[\]]{1,60}?)\]?:(?:\s+|$)")


class _Cue(NamedTuple):
    line: int
    start: str
    end: str
    text: str
    speaker: str = ""


def recognises(head: str) -> bool:
    return head.lstrip().startswith("WEBVTT") or any(map(_TIMING.fullmatch, head.lstrip().split("\n")[:2]))


def _cues(source: Source) -> Iterator[_Cue]:
    for is_text, group in groupby(source.lines(), key=lambda numbered: bool(numbered[1].strip())):
        block = list(group)
        timings = [index for index, (_, line) in enumerate(block) if "-->" in line]
        if not is_text or (not timings and _NOT_A_CUE.match(block[0][1])):
            continue
        if not timings or (timings[0] > 1 and not _NOT_A_CUE.match(block[0][1])):
            source.problem(block[0][0], "this cue has no timing line. Begin it with one like 00:01.000 --> 00:02.500")
            continue
        for first, following in zip(timings, [*timings[1:], None], strict=True):
            number, line = block[first]
            text = [line for _, line in block[first + 1 : following]]
            if following and text and text[-1].strip().isdigit():
                text.pop()
            if timing := _TIMING.fullmatch(line):
                yield _Cue(number, timing[1], timing[2], " ".join(text))
            else:
                source.problem(number, "this timing cannot be read. Write it like 00:01.000 --> 00:02.500")


def _by_voice(cue: _Cue) -> Iterator[_Cue]:
    before, *voiced = _VOICE.split(cue.text)
    for speaker, marked in zip(["", *voiced[::2]], [before, *voiced[1::2]], strict=True):
        if (text := " ".join(html.unescape(_TAG.sub("", marked)).split())) or not voiced:
            yield cue._replace(speaker=html.unescape(speaker), text=text)


def read(source: Source) -> Transcript:
    cues = [part for cue in _cues(source) for part in _by_voice(cue)]
    prefixes = [_NAME_PREFIX.match(cue.text) for cue in cues]
    # A colon in the odd sentence names nobody.
    if not any(cue.speaker for cue in cues) and 2 * sum(map(bool, prefixes)) > sum(bool(cue.text) for cue in cues):
        cues = [
            cue._replace(speaker=prefix[1], text=cue.text[prefix.end() :]) if prefix else cue
            for cue, prefix in zip(cues, prefixes, strict=True)
        ]
    columns = {name: [getattr(cue, name) for cue in cues] for name in ("speaker", "start", "end", "text")}
    return to_transcript(source, [cue.line for cue in cues], columns)
