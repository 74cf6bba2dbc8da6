"""A table of results has the truth beside a system's output. Either would be perfect against itself."""

import re
import string
from collections import Counter
from collections.abc import Mapping
from enum import Enum, auto

from rtscore.formats.numbers import Cells
from rtscore.formats.recognisers.tokens import is_token_list, is_unspaced
from rtscore.formats.source import Origin
from rtscore.formats.tables.headers import meaning_of, words_of
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact
from rtscore.model.reading import SAME_WORDS, on_side
from rtscore.model.transcript import Transcript

# What a table of results calls each side's words or speakers.
_WHAT = r"(?P<what>text|str|sentence|output|result|transcript(?:ion)?|(?P<who>speaker|label))s?"
_OWN_COLUMN = {
    "hypothesis": re.compile(
        r"transcript(?:ion)?s?|(?:preds?|predicted|predictions?|hyps?|hypothes[ie]s|asr|whisper|decoded|recogni[sz]ed"
        rf"|output|(?:model|system)(?=output))(?:{_WHAT})?"
    ),
    "reference": re.compile(rf"(?:references?|refs?|groundtruth|truth|gt|gold|true(?=.))(?:{_WHAT})?"),
}
_BY_HAND = {"human", "manual", "corrected"}
# What follows a system's name in a header such as whisper_large_v3.
_OF_A_MODEL = re.compile(r"tiny|base|small|medium|large|turbo|en|[a-z]|[a-z]*\d+")
# A word in the header of the same text in another form: FLEURS's raw_transcription, Hi-Fi TTS's text_no_preprocessing.
_OF_A_FORM = re.compile(
    r"text|transcript(?:ion)?|sentence|words?|tokens?|raw|orig(?:inal)?|(?:un)?norm(?:ali[sz]ed)?|clean(?:ed)?"
    r"|verbatim|punctuated|pn?c|itn|segmented|spoken|written"
)
# In CHiME, the column ref names a microphone array.
_ARRAY = re.compile(r"U\d+|None|")
_WORD = re.compile(r"\w+")
_NO_LETTERS = re.compile(r"[\W_]+")
_ASCII_MARKS = f" {string.punctuation}".encode()
_NUMBER = re.compile(r"-?\d[\d.,]*(e-?\d+)?")
_DIGIT = re.compile(r"\d")
_TWO_WORDS = re.compile(r"[^\W\d]\S* [^\W\d]")
# So many rows, spread over the whole table, show what kind of column it is.
_ROWS_COMPARED = 200


class _Likeness(Enum):
    """Of a column to the words that are read."""

    NONE = auto()
    # As a translation is, or the output of a system that has failed.
    PROSE = auto()
    # Mostly the same words, with some added or left out.
    MORE_OR_LESS = auto()
    # Mostly the same words, with some replaced.
    REWORDED = auto()


def _text(cell: object) -> str:
    return cell if isinstance(cell, str) else " ".join(cell) if is_token_list(cell) else ""


def _spaced(text: str) -> str:
    """Scripts without spaces are compared by character."""
    return (text if text.isascii() else "".join(f"{each} " if is_unspaced(each) else each for each in text)).casefold()


def _bare(text: str) -> str:
    """Without capitals, punctuation and spaces. Most text needs no search for them."""
    text = text.encode(errors="replace").translate(None, _ASCII_MARKS).decode().casefold()
    return text if text.isalnum() else _NO_LETTERS.sub("", text)


def _is_another_form(text: str, said: str) -> bool:
    """The same but for capitals, punctuation and spaces, or with numbers that only one of them spells out."""
    if text == said or _bare(text) == _bare(said):
        return True
    return bool(text and said) and bool(_DIGIT.search(text)) != bool(_DIGIT.search(said))


def _is_a_form(cells: Cells, words: Cells) -> bool:
    return all(map(_is_another_form, map(_text, cells), map(_text, words)))


def _likeness(cells: Cells, words: Cells) -> _Likeness:
    """Only a column that says about as much as the words do, and is more than another form of them, has any."""
    rows = range(0, len(cells), 1 + len(cells) // _ROWS_COMPARED)
    if not (texts := [(_spaced(text), _spaced(_text(words[row]))) for row in rows if (text := _text(cells[row]))]):
        return _Likeness.NONE
    counts = [(Counter(_WORD.findall(text)), Counter(_WORD.findall(said))) for text, said in texts]
    its, ours = (sum(each.total() for each in side) for side in zip(*counts, strict=True))
    if 3 * its < ours:
        return _Likeness.NONE
    if 2 * sum((text & said).total() for text, said in counts) > max(its, ours):
        differing = (each for each, pair in zip(counts, texts, strict=True) if not _is_another_form(*pair))
        if any(text - said and said - text for text, said in differing):
            return _Likeness.REWORDED
        return _Likeness.NONE if _is_a_form(cells, words) else _Likeness.MORE_OR_LESS
    prose = {text for text, said in texts if _TWO_WORDS.search(text) and not _is_another_form(text, said)}
    return _Likeness.PROSE if 2 * len(prose) > len({said for _, said in texts}) else _Likeness.NONE


def _may_have_failed(header: str, cells: Cells) -> bool:
    """Whether it may be the output of a system that said next to nothing. Other columns describe or measure one."""
    if _named_for(header) != "hypothesis" or 2 * sum(bool(_NUMBER.fullmatch(str(each))) for each in cells) > len(cells):
        return False
    is_mostly_empty = 2 * sum(not (_bare(_text(each)) or isinstance(each, bool)) for each in cells) > len(cells)
    return is_mostly_empty or all(map(_OF_A_MODEL.fullmatch, words_of(header)[1:]))


def _named_for(header: str) -> str | None:
    """The side that a header plainly stands for, as whisper_large_v3 and human_transcript do."""
    words = [word for word in words_of(header) if not _OF_A_FORM.fullmatch(word)]
    if _BY_HAND.intersection(words):
        return "reference"
    sides = [side for side, own in _OWN_COLUMN.items() if any(map(own.fullmatch, ["".join(words), *words]))]
    return sides[0] if len(sides) == 1 else None


def _doubt(origin: Origin, side: str, header: str, fact: str) -> None:
    """An input that is loaded before its side is known keeps the doubt until then."""
    what = "the system's output" if side == "hypothesis" else "the truth"
    message = (
        f"the column {quoted(header)} is not read, but may be {what}. If it is, head it "
        f"{'speaker' if fact == Fact.SPEAKERS else 'text'} in place of any other such column. Otherwise remove it"
    )
    if fact == SAME_WORDS:
        message = f"both sides have the same words, and {message}"
    if origin.role == side and isinstance(fact, Fact):
        origin.doubt(None, message, fact)
    elif origin.role in (side, "input"):
        origin.faults.setdefault(on_side(fact, side), origin.error(None, message))


def _doubt_by_cells(origin: Origin, header: str, likeness: _Likeness) -> None:
    """Corpora have many such columns, so most are in doubt only once the other side proves to be a copy."""
    if named := _named_for(header):
        _doubt(origin, named, header, Fact.WORDS)
        return
    is_plainly_a_rival = likeness is _Likeness.REWORDED and not any(map(_OF_A_FORM.fullmatch, words_of(header)))
    for side in ["hypothesis"] if likeness is _Likeness.PROSE else _OWN_COLUMN:
        _doubt(origin, side, header, Fact.WORDS if is_plainly_a_rival else SAME_WORDS)


def doubt_rivals(origin: Origin, unread: Mapping[str, Cells], words: Cells | None) -> None:
    """Refuse a column that is not read, if its header or its cells suggest that it is the one that was meant."""
    for header, cells in unread.items():
        if header == "ref" and all(_ARRAY.fullmatch(str(cell)) for cell in cells):
            continue
        for side, own in _OWN_COLUMN.items():
            if found := own.fullmatch("".join(words_of(header))):
                is_of_speakers = found["who"] or (words is None and not found["what"])
                _doubt(origin, side, header, Fact.SPEAKERS if is_of_speakers else Fact.WORDS)
        # A name or a path may well have several words, but a second column of text is one like any other.
        if (known := meaning_of(header)) and known.meaning not in ("text", "word"):
            continue
        if words is not None and (likeness := _likeness(cells, words)) is not _Likeness.NONE:
            _doubt_by_cells(origin, header, likeness)
        elif words is not None and _may_have_failed(header, cells) and not _is_a_form(cells, words):
            _doubt(origin, "hypothesis", header, SAME_WORDS)


def doubt_words_beside_text(origin: Origin, headers: tuple[str, str], words: list[str], texts: list[str]) -> None:
    """Either column gives the same, if the words of a text's rows make up that text. A keyword beside it does not."""
    words_of_text: dict[str, list[str]] = {}
    text = ""
    for cell, word in zip(texts, words, strict=True):
        # A text may stand on the first of its rows only.
        text = cell or text
        words_of_text.setdefault(text, []).append(word)
    misfits, transcribed = [], 0
    for text, its_words in words_of_text.items():
        letters, spelt = _bare(text), _bare("".join(its_words))
        if len(set(its_words)) > 1 and 2 * len(spelt) > len(letters):
            transcribed += 1
        elif letters.isdigit() and spelt.isalpha():
            continue
        elif letters and (not spelt or spelt.replace(letters, "")):
            misfits.append(text)
    # An aligner spells out numbers and drops sounds, so a few texts need not fit.
    if len(misfits) > transcribed:
        word_header, text_header = map(quoted, headers)
        message = (
            f"the words under {word_header} do not make up {quoted(misfits[0])} under {text_header}, so either column "
            "may be what was said. Remove the other"
        )
        origin.doubt(None, message, Fact.WORDS)


def _letters(side: Transcript, recordings: set[str]) -> dict[str, int]:
    rows = side.take(side.recording.lookup(recordings.__contains__, bool)) if recordings else side
    return {each: count for each, count in Counter("".join(rows.text).casefold()).items() if each.isalnum()}


def refuse_copies(reference: Transcript, hypothesis: Transcript) -> None:
    """Where the same words were read on both sides, a column that has others was probably meant for one."""
    for side, role in ((hypothesis, "hypothesis"), (reference, "reference")):
        if any(fault.fact == on_side(SAME_WORDS, role) for fault in side.remarks.faults):
            shared = set(reference.recording.used()).intersection(hypothesis.recording.used())
            if _letters(reference, shared) != _letters(hypothesis, shared):
                return
            side.require(on_side(SAME_WORDS, role))
