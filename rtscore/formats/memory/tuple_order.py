"""Tuples have no header. Their values may show that they are not (speaker, start, end, text)."""

import math
import re
from collections.abc import Mapping, Sequence
from numbers import Integral, Real
from operator import le, lt
from typing import cast

from rtscore.formats.false_speakers import is_sentence
from rtscore.formats.numbers import MISSING, Cells
from rtscore.formats.transcripts.speaker_prefixes import answer_back, is_capitalised, is_label, is_whole_name

_ID = re.compile(r"[\w.-]*[^\W\d]_?\d[\w.-]*")
_TIME = re.compile(r"[-+\d][\d\s.,:eE+*-]*(?:[hms]\w*)?")
# A recording with more speakers has ids for them, or names with capitals.
_MOST_ODD_NAMES = 20
_FEWEST_WORDS = 6


def _holds_text(cells: Cells) -> bool:
    def is_text(cell: object) -> bool:
        return isinstance(cell, str) and cell.strip().lower() not in MISSING and not _TIME.fullmatch(cell.strip())

    return 2 * sum(map(is_text, cells)) > len(cells) if is_text(cells[0]) or is_text(cells[-1]) else False


def _begin_with_spans(columns: Mapping[str, Cells]) -> bool:
    """As in (start, end, 1, text). Nobody numbers speakers with fractions, or gives each turn the next one."""
    cells = [columns[name] for name in ("speaker", "start", "end")]
    if not all(issubclass(kind, Real) for each in cells for kind in set(map(type, each))):
        return False
    first, second, third = cast(list[Sequence[float]], cells)
    # Without text, a fraction may be a score of speech.
    if any(math.inf > each > (0 if "text" in columns else 1) and each % 1 for each in set(first)):
        return all(map(le, first, second))
    rise = len(first) > 1 and all(map(lt, first, first[1:])) and all(map(le, first, second))
    return rise and 2 * sum(map(lt, third, second)) >= len(first)


def _end_with_speakers(firsts: Cells, lasts: Cells, wants_words: bool | None) -> bool:
    """As in (recording, start, end, speaker). One recording follows another, and within each, speakers take turns."""
    if not (is_label(first := str(lasts[0])) or (not wants_words and first.count(" ") < 2)):
        return False
    recordings, speakers = list(map(str, firsts)), list(map(str, lasts))
    if not (names := set(speakers) - {""}) or any(map(is_label, set(recordings))):
        return False
    if all(map(is_label, names)):
        return True
    # A letter is a speaker, unless it is a small one before capitals.
    letters = (each for each in set(recordings) if len(each) == 1 and each.isalpha())
    if answer_back(recordings) or any(each.isupper() or not all(map(str.istitle, names)) for each in letters):
        return False
    if wants_words or len(names) < 2 or len(set(recordings)) == len(recordings):
        return False
    if (
        all(isinstance(each, Integral) for each in lasts)
        or all(map(_ID.fullmatch, names))
        or all(is_whole_name(name) and not name[1:].isupper() for name in names)
    ):
        return True
    count = len(set(zip(recordings, speakers, strict=True)))
    if count > _MOST_ODD_NAMES * len(set(recordings)) and 2 * sum(map(str.istitle, names)) < len(names):
        return False
    return 3 * count <= 2 * len(speakers) and all(" " not in name or is_whole_name(name) for name in names)


def _begin_with_texts(firsts: Cells, lasts: Cells) -> bool:
    """As in (text, start, end, speaker). Where all are short, texts recur less than speakers do."""
    if any(" " in (name := str(each)) and not is_whole_name(name) for each in lasts):
        # Such as `Ann B.` and `guest one`. Speakers then have to be both shorter and fewer.
        said, called = (" ".join(map(str, cells)).count(" ") for cells in (firsts, lasts))
        are_fewer = len(set(map(str, lasts))) < len(set(map(str, firsts)))
        return are_fewer and said > called and not all(is_capitalised(str(each)) for each in firsts)
    texts = set(map(str, firsts))
    if 3 * sum(map(is_sentence, texts)) > len(lasts):
        return True
    speakers = list(map(str, lasts))
    if len(names := set(speakers)) >= len(texts):
        return False
    phrases = [text for text in texts if " " in text and not is_whole_name(text)]
    if 3 * sum(text.endswith(".") and not is_capitalised(text) for text in phrases) > len(texts):
        return True
    alternate = answer_back(speakers) and len(texts) >= 2 * len(names)
    if len(names) < 2 or (any(map(str.islower, names)) and not alternate):
        return False
    words = sum(text.isalpha() and text.islower() for text in texts)
    return 3 * len(phrases) > len(texts) or (words >= _FEWEST_WORDS and 2 * words > len(texts) >= 3 * len(names))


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
    firsts, texts = columns["speaker"], columns["text"]
    if _end_with_speakers(firsts, texts, wants_words):
        return "their last value looks like a speaker"
    if _begin_with_texts(firsts, texts):
        return "their first value looks like what was said"
    return None
