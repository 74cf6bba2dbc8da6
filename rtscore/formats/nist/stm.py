"""STM: `recording channel speaker start end [<labels>] words`."""

import re

import numpy as np

from rtscore.formats.format import Format
from rtscore.formats.nist.fields import (
    SHIFTED,
    Records,
    awaits_a_number,
    mostly,
    names_recordings,
    read_records,
    throughout,
)
from rtscore.formats.numbers import is_decimal, is_number, parse_number
from rtscore.formats.source import Source
from rtscore.formats.spans import checked_times, read_spans
from rtscore.model.labels import Labels
from rtscore.model.times import UNTIMED, Flags
from rtscore.model.transcript import Kind, Transcript

IGNORE = "IGNORE_TIME_SEGMENT_IN_SCORING"
GAP_SPEAKER = "inter_segment_gap"

_LEADING_TAG = re.compile(r"<([^<>]*)>(?:\s+|$)")
_DECLARATION = re.compile(r';;\s*(CATEGORY|LABEL)\s+"([^"]*)"\s+"([^"]*)"', re.IGNORECASE)
_SPOKEN_TAG = re.compile(
    r"unk|unknown|[^,]*noise|laugh\w*|cough|breath|inaudible|crosstalk|overlap|foreign|music|sil|s|unin/?|unsure",
    re.IGNORECASE,
)


def _fits(row: list[str]) -> bool:
    return len(row) >= 5 and is_number(row[3]) and is_number(row[4]) and not is_decimal(row[2])


def recognises(source: Source) -> bool:
    return throughout(source.head, _fits) and names_recordings(source.head, 3)


def resembles(source: Source) -> bool:
    return mostly(source.head, _fits)


def read(source: Source) -> Transcript:
    comments: list[str] = []
    segments = Transcript.join(map(_read_batch, read_records(source, 5, 5, ends_in_text=True, comments=comments)))
    categories = _categories(comments)
    texts = segments.text.tolist()
    labels = _take_labels(texts, {label.casefold() for _, members in categories for label in members})
    kind = np.where(segments.speaker.lookup(lambda name: name.lower() == GAP_SPEAKER, bool), Kind.GAP, Kind.SEGMENT)
    for row, text in enumerate(texts):
        if "_" in text and IGNORE in text.upper():
            kind[row], texts[row] = Kind.IGNORED, ""
    segments = segments.changed(
        kind=kind.astype(np.int8), text=np.array(texts, object), labels=Labels.of(labels), categories=tuple(categories)
    )
    return checked_times(source, segments, durations=False)


def _read_batch(records: Records) -> Transcript:
    records = records.with_widths(5, 6, "STM, which has recording, channel, speaker, start, end and words")
    start, end = read_spans(records.source, records.lines, records[3], records[4], durations=False, hint=SHIFTED)
    _report_shifted_times(records, end == UNTIMED)
    texts = records[5]
    if ";;" in "".join(texts):
        records.source.left_out("comments", sum(" ;;" in f" {text}" for text in texts))
        texts = [f" {text}".partition(" ;;")[0] for text in texts]
    return Transcript.build(
        len(records),
        recording=records[0],
        channel=records[1],
        speaker=Labels.of(records[2]).renamed(lambda name: "" if name.upper() == "<NA>" else name),
        start=start,
        end=end,
        text=list(map(str.strip, texts)),
        markup=True,
        line=records.lines,
    )


def _report_shifted_times(records: Records, has_faulty_times: Flags) -> None:
    """With a speaker called `Speaker 1`, the 1 reads as the start and the real end as the first word."""
    suspects, plain = np.zeros(len(records), bool), np.zeros(len(records), bool)
    for row, text in enumerate(records[5]):
        if text[:1].isdigit() and is_number(word := text.split(None, 1)[0]):
            start, end = records[3][row], records[4][row]
            suspects[row] = (start.isdigit() or has_faulty_times[row]) and parse_number(word) > parse_number(end)
            is_plain = ("." in end and "." in word) or awaits_a_number(records[2][row]) or has_faulty_times[row]
            plain[row] = suspects[row] and is_plain
    records.report(
        suspects if len(records) > 1 and suspects.all() else plain,
        lambda _: (
            f"three numbers follow the speaker, where STM has two times. {SHIFTED}. "
            "If the third is a word, write the start with a decimal point"
        ),
    )


def _categories(comments: list[str]) -> list[tuple[str, tuple[str, ...]]]:
    members: dict[str, list[str]] = {}
    title = ""
    for declared in filter(None, map(_DECLARATION.match, map(str.strip, comments))):
        if declared[1].upper() == "CATEGORY":
            title = declared[3] or declared[2]
        else:
            members.setdefault(title, []).append(declared[2])
    return [(title, tuple(labels)) for title, labels in members.items()]


def _take_labels(texts: list[str], declared: set[str]) -> list[str]:
    """Move label lists out of the text. A token such as <unk>, or one that is also used as a word, stays."""
    with_tags = {row: text for row, text in enumerate(texts) if "<" in text}
    within_text = {word for text in with_tags.values() if "<" in text[1:] for word in text.split()[1:]}
    labels = [""] * len(texts)
    for row, text in with_tags.items():
        tag = _LEADING_TAG.match(text)
        is_word = tag and (_SPOKEN_TAG.fullmatch(tag[1]) or tag[0].strip() in within_text)
        if tag and (not is_word or tag[1].casefold() in declared):
            labels[row], texts[row] = tag[1].replace(" ", ""), text[tag.end() :]
    return labels


FORMATS = (Format("stm", read, ("ids", "times", "speakers", "words"), (".stm",), recognises, resembles),)
