"""Tuples have no header. Their values may show that they are not (speaker, start, end, text)."""

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise
from numbers import Real

from rtscore.formats.false_speakers import is_sentence
from rtscore.formats.numbers import MISSING, Cells
from rtscore.formats.speaker_prefixes import answer_back, is_label, is_whole_name

_ID = re.compile(r"[\w.-]*[^\W\d]_?\d[\w.-]*|\d{1,4}")
_TIME = re.compile(r"[-+\d][\d\s.,:eE+*-]*(?:[hms]\w*)?")


def _is_number(cell: object) -> bool:
    return isinstance(cell, Real)


def _holds_text(cells: Cells) -> bool:
    def is_text(cell: object) -> bool:
        return isinstance(cell, str) and cell.strip().lower() not in MISSING and not _TIME.fullmatch(cell.strip())

    return 2 * sum(map(is_text, cells)) > len(cells) if is_text(cells[0]) or is_text(cells[-1]) else False


def _begin_with_spans(columns: Mapping[str, Cells]) -> bool:
    """As in (start, end, 1, text). Nobody numbers speakers with fractions, or gives each turn the next one."""
    if not all(_is_number(cell) for name in ("speaker", "start", "end") for cell in columns[name]):
        return False
    first, second, third = ([float(str(cell)) for cell in columns[name]] for name in ("speaker", "start", "end"))
    if any(start > end for start, end in zip(first, second, strict=True)):
        return False
    # Without text, a fraction may be a score of speech.
    if any(each % 1 > 0 and ("text" in columns or each > 1) for each in first):
        return True
    reversed_turns = sum(start > end for start, end in zip(second, third, strict=True))
    return len(first) > 1 and all(a < b for a, b in pairwise(first)) and 2 * reversed_turns >= len(first)


def _are_names(texts: Sequence[object], wants_words: bool | None) -> bool:
    """Whether the texts are speakers' ids, or names that come again."""
    if not isinstance(texts[0], str | int) or len(str(texts[0])) > 40:
        return False
    names = set(map(str, texts))
    if all(map(is_label, names)):
        return True
    if wants_words or len(names) < 2:
        return False
    return all(_ID.fullmatch(name) or (len(names) < len(texts) and is_whole_name(name)) for name in names)


def other_order(columns: Mapping[str, Cells], wants_words: bool | None) -> str | None:
    """What shows another order, if anything does."""
    if "speaker" not in columns:
        return None
    if _holds_text(columns["start"]) or _holds_text(columns["end"]):
        return "text stands where a time should"
    if _begin_with_spans(columns):
        return "their first two values look like a start and an end"
    if "text" not in columns:
        return None
    firsts, texts = columns["speaker"], list(columns["text"])
    if _are_names(texts, wants_words) and not answer_back(list(map(str, firsts))):
        return "their last value looks like a speaker"
    if not any(" " in str(text) for text in texts) and 3 * sum(map(is_sentence, set(map(str, firsts)))) > len(texts):
        return "their first value looks like what was said"
    return None
