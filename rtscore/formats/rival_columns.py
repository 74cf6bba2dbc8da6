"""A table of results has the truth beside a system's output. Either would be perfect against itself."""

import re
from collections import Counter
from collections.abc import Mapping

from rtscore.formats.headers import meaning_of, words_of
from rtscore.formats.numbers import Cells
from rtscore.formats.source import Origin
from rtscore.formats.tokens import is_token_list, is_unspaced
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact
from rtscore.model.reading import on_side

# What a table of results calls each side's words or speakers.
_WHAT = r"(?P<what>text|str|sentence|output|result|transcript(?:ion)?|(?P<who>speaker|label))s?"
_OWN_COLUMN = {
    "hypothesis": re.compile(
        r"transcript(?:ion)?s?|(?:preds?|predicted|predictions?|hyps?|hypothes[ie]s|asr|whisper|decoded|recogni[sz]ed"
        rf"|output|(?:model|system)(?=output))(?:{_WHAT})?"
    ),
    "reference": re.compile(rf"(?:references?|refs?|groundtruth|truth|gt|gold|true(?=.))(?:{_WHAT})?"),
}
# Corpora give their text in several forms: FLEURS's raw_transcription, Hi-Fi TTS's text_no_preprocessing.
_FORM_OF_THE_TEXT = re.compile(
    r"(?:text|transcript(?:ion)?|sentence|words?|tokens?|raw|orig(?:inal)?|(?:un)?norm(?:ali[sz]ed)?|no|preprocessing"
    r"|clean(?:ed)?|verbatim|punctuated|pn?c|itn|segmented|spoken|written)+"
)
# A word in the header of prose that is about the speech.
_ABOUT_THE_SPEECH = re.compile(
    r"(?:accent|variant|domain|title|topic|note|comment|remark|description|summary|translation|context|prompt"
    r"|phone|phoneme|phonetic|ipa|pinyin|path|file|filepath|filename|url|name)s?"
)
# In CHiME, the column ref names a microphone array.
_ARRAY = re.compile(r"U\d+|None|")
_WORD = re.compile(r"\w+")
_TWO_WORDS = re.compile(r"[^\W\d]\S* [^\W\d]")
# So many rows, spread over the whole table, show what kind of column it is.
_ROWS_COMPARED = 200


def _text(cell: object) -> str:
    return cell if isinstance(cell, str) else " ".join(cell) if is_token_list(cell) else ""


def _spaced(text: str) -> str:
    """Scripts without spaces are compared by character."""
    return (text if text.isascii() else "".join(f"{each} " if is_unspaced(each) else each for each in text)).casefold()


def _is_a_transcript(cells: Cells, words: Cells) -> bool:
    """Whether a column says about as much as the words do, and either agrees with them or is prose that varies."""
    rows = range(0, len(cells), 1 + len(cells) // _ROWS_COMPARED)
    if not (texts := [(_spaced(text), _spaced(_text(words[row]))) for row in rows if (text := _text(cells[row]))]):
        return False
    counts = [(Counter(_WORD.findall(text)), Counter(_WORD.findall(said))) for text, said in texts]
    its, ours = (sum(each.total() for each in side) for side in zip(*counts, strict=True))
    if 3 * its < ours:
        return False
    if 2 * sum((text & said).total() for text, said in counts) > max(its, ours):
        return True
    prose = {text for text, _ in texts if _TWO_WORDS.search(text)}
    return 2 * len(prose) > len({said for _, said in texts})


def _named_for(header: str) -> str | None:
    """The side that a header plainly stands for, as whisper_large_v3 does."""
    words = words_of(header)
    sides = [side for side, own in _OWN_COLUMN.items() if any(map(own.fullmatch, ["".join(words), *words]))]
    return sides[0] if len(sides) == 1 else None


def _is_rival_prose(header: str, cells: Cells, words: Cells) -> bool:
    parts = words_of(header)
    if _FORM_OF_THE_TEXT.fullmatch("".join(parts)) or any(map(_ABOUT_THE_SPEECH.fullmatch, parts)):
        return False
    if meaning_of(header) or not _is_a_transcript(cells, words):
        return False
    return list(map(_text, cells)) != list(map(_text, words))


def _doubt(origin: Origin, side: str, header: str, fact: Fact) -> None:
    """An input that is loaded before its side is known keeps the doubt until then."""
    what = "the system's output" if side == "hypothesis" else "the truth"
    message = (
        f"the column {quoted(header)} is not read, but may be {what}. If it is, head it "
        f"{'text' if fact == Fact.WORDS else 'speaker'} in place of any other such column. Otherwise remove it"
    )
    if origin.role == side:
        origin.doubt(None, message, fact)
    elif origin.role == "input":
        origin.faults.setdefault(on_side(fact, side), origin.error(None, message))


def doubt_rivals(origin: Origin, unread: Mapping[str, Cells], words: Cells | None) -> None:
    """Refuse a column that is not read, if its header or its cells suggest that it is the one that was meant."""
    for header, cells in unread.items():
        if header == "ref" and all(_ARRAY.fullmatch(str(cell)) for cell in cells):
            continue
        for side, own in _OWN_COLUMN.items():
            if found := own.fullmatch("".join(words_of(header))):
                is_of_speakers = found["who"] or (words is None and not found["what"])
                _doubt(origin, side, header, Fact.SPEAKERS if is_of_speakers else Fact.WORDS)
        if words is not None and _is_rival_prose(header, cells, words):
            for side in [named] if (named := _named_for(header)) else _OWN_COLUMN:
                _doubt(origin, side, header, Fact.WORDS)
