"""Whole words from the pieces that recognisers put times on, such as " gaz", "pa" and "cho"."""

import re
import unicodedata
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

from rtscore.formats.recognisers.spoken import Spoken
from rtscore.formats.recognisers.tokens import STRAY_OR_PIECES, are_pieces, is_unspaced, joined_tokens, marks_starts
from rtscore.formats.source import Origin
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact

# What cannot begin a word, after what can take it: 3 .30, 5 %, follow -up, COVID -19, it 's and l 'avion.
_SEAM = re.compile(
    r"\d\n(?:[.,:]\d|%)|[^\W_]\n-[^\W\d_]|[A-Z]\n-\d"
    r"|(?i:[^\W_]\n['’](?:s|t|d|m|re|ve|ll)\b|\b(?:[cdjlmnst]|qu)\n['’]\w)"
)
# No word holds a pause longer than this, in seconds.
LONGEST_PAUSE = 0.5
# So many segments that end at the same length show that the text was wrapped.
_FEWEST_CUTS = 5
# whisper.cpp calls the louder side of stereo the speaker, for each segment, even within a word.
_LOUDER_SIDES = frozenset({"speaker 0", "speaker 1", ""})
JOINS = "breaks within words, whose pieces were joined"
_SENTENCE_END = re.compile(r"[.?!…।؟][\"'”»)]*$")


def _is_letter(character: str) -> bool:
    return character.isalnum() or unicodedata.category(character)[0] == "M"


def letters(text: str) -> str:
    """Text without spaces, punctuation and capitals."""
    return "".join(filter(_is_letter, text)).casefold()


def _stand_apart(last: str, first: str) -> bool:
    """Each character of a script without spaces is scored alone, so its pieces keep their own times."""
    return (is_unspaced(last) or is_unspaced(first)) and unicodedata.category(first)[0] != "M"


def _absorb(word: Spoken, piece: Spoken) -> None:
    """A word is only as sure as its least sure piece."""
    word.start = piece.start if word.start is None else word.start
    word.end = word.end if piece.end is None else piece.end
    word.confidence = min((each for each in (word.confidence, piece.confidence) if each is not None), default=None)
    word.emitted = word.emitted if piece.emitted is None else piece.emitted


def spell_alike(pieces: Sequence[Spoken], text: str) -> bool:
    spelt = "".join(piece.text or "" for piece in pieces)
    return "".join(spelt.split()) == "".join(text.split()) or letters(spelt) == letters(text)


def settle_text(origin: Origin, segment: Spoken) -> None:
    """Make a segment's text agree with its timed words."""
    if not segment.text or not spell_alike(segment.words, segment.text):
        if segment.text:
            origin.note("where a segment's text differs from its timed words, the words were read")
        segment.text = joined_tokens([word.text or "" for word in segment.words])


def whole_words(pieces: Sequence[Spoken], text: str) -> list[Spoken]:
    """The words of `text`, with its punctuation, and with the times of the pieces that spell it."""
    texts = [piece.text or "" for piece in pieces]
    if not pieces or text.split() == [each.strip() for each in texts]:
        return list(pieces)
    positions = [index for index, character in enumerate(text) if _is_letter(character)]
    words: list[Spoken] = []
    cuts, done = [0], 0
    for piece, spelling in zip(pieces, texts, strict=True):
        if not (length := sum(map(_is_letter, spelling))) or done >= len(positions):
            continue
        last, first = positions[done - 1], positions[done]
        spaces = [index for index in range(last + 1, first) if text[index].isspace()]
        if not words:
            words.append(replace(piece))
        elif spaces or _stand_apart(text[last], text[first]):
            cuts.append(spaces[-1] if spaces else first)
            words.append(replace(piece))
        else:
            _absorb(words[-1], piece)
        done += length
    for word, (start, end) in zip(words, pairwise([*cuts, len(text)]), strict=False):
        word.text = text[start:end].strip()
    return words


def cannot_begin_a_word(before: str, text: str) -> bool:
    """Whether spelling alone shows that `text` goes on with the last word of `before`."""
    tail = before[-3:]
    return any(seam.start() < len(tail) < seam.end() for seam in _SEAM.finditer(f"{tail}\n{text[:4]}"))


def joined_lines(origin: Origin, lines: Sequence[str]) -> str:
    """Lines as one, with single spaces. A space before the first is kept, since it may mark the start of a word."""
    gaps = ["" if cannot_begin_a_word(before, line) else " " for before, line in pairwise(lines)]
    origin.left_out(JOINS, gaps.count(""))
    text = lines[0] + "".join(gap + line for gap, line in zip(gaps, lines[1:], strict=True))
    return (" " if text[:1] == " " else "") + " ".join(text.split())


def as_spaced_as(line: str, words: str) -> str:
    """The words that follow a dash or a name keep the line's first space, or they would look like a piece."""
    return " " + words.lstrip(" ") if line.startswith(" ") else words


def is_parted(before: Spoken, segment: Spoken, pause: float = LONGEST_PAUSE) -> bool:
    """Whether times show that two segments share no word. `pause` is the longest within one, in their unit."""
    return before.end is not None and segment.start is not None and abs(segment.start - before.end) > pause


def _wrapped_after(segments: Sequence[Spoken], places: Sequence[tuple[int, int]]) -> set[int]:
    """The segments that whisper.cpp's --max-len may have cut off: the next token would not have fitted before them.

    Some versions count bytes, and others characters.
    """
    texts, found = [segment.text or "" for segment in segments], set()
    for length in (len, lambda text: len(text.encode())):
        limit = max(length(text) for text in texts if len(text.split()) > 1)
        found |= {after for before, after in places if length(texts[before] + _first_word(texts[after])) > limit}
    return found


def _first_word(text: str) -> str:
    """With the space before it, if it has one."""
    return text[: text.find(" ", 1)] if " " in text[1:] else text


def _pieces_of_phrases(
    origin: Origin, segments: Sequence[Spoken], unspaced: Sequence[int], *, is_whisper_cpp: bool
) -> set[int]:
    """A phrase may just lack its space. Only wrapping cuts a word, and it gives both sides of a cut the same time."""
    texts = {index: segment.text for index, segment in enumerate(segments) if segment.text}
    touching = [
        (before, after) for before, after in pairwise(texts) if not is_parted(segments[before], segments[after], 0)
    ]
    cuts = _wrapped_after(segments, touching)
    is_wrapped = is_whisper_cpp or len(cuts) >= _FEWEST_CUTS
    firsts = {index: letters(_first_word(texts[index])) for index in unspaced}
    spaced = sum(text.startswith(" ") for text in texts.values())
    if not is_whisper_cpp and spaced <= len(unspaced):
        # Either the spaces are strays, or the language has long words. Then few pieces are words elsewhere.
        words = {letters(word) for text in texts.values() for word in text.split(" ")[1:]}
        unknown = sum(index in cuts and first not in words for index, first in firsts.items())
        if 2 * unknown <= len(unspaced) or (spaced < len(unspaced) and not is_wrapped):
            return set()
    pieces = set()
    for before, after in touching:
        if after not in firsts:
            continue
        if not firsts[after] or (is_wrapped and after in cuts) or cannot_begin_a_word(texts[before], texts[after]):
            pieces.add(after)
        elif texts[after][0].isalpha() and not texts[after][0].isupper():
            last, first = texts[before].split()[-1], _first_word(texts[after])
            message = (
                f"{quoted(first)} has no space before it, unlike other segments, so it may be the rest of "
                f"{quoted(last)}. Move it there if it is, or else put a space before it"
            )
            origin.doubt(segments[after].place, message, Fact.WORDS)
    return pieces


def pieces_of_tokens(origin: Origin, tokens: Sequence[Spoken]) -> Collection[int]:
    """All of them or none, as their spaces show."""
    if (verdict := are_pieces([[each.text for each in tokens if each.text]])) is None:
        origin.doubt(None, STRAY_OR_PIECES, Fact.WORDS)
    return range(len(tokens)) if verdict else ()


def pieces_by_spaces(
    origin: Origin, segments: Sequence[Spoken], pause: float = LONGEST_PAUSE, *, is_untrimmed: bool = False
) -> Collection[int]:
    """Which segments go on with a word if they begin without a space. Whisper's spaces last even into subtitles.

    Stray spaces are few, or are missing after pauses. `is_untrimmed`: the writer is known to keep them all.
    """
    texts = {index: segment.text for index, segment in enumerate(segments) if segment.text}
    spaced = [marks_starts([text]) for text in texts.values()]
    if not any(spaced) or not (is_untrimmed or spaced[0] or 2 * sum(spaced) > len(spaced)):
        return ()
    pairs = [
        (before, after)
        for before, after in pairwise(texts)
        if segments[before].channel == segments[after].channel and _goes_on(texts[before], texts[after])
    ]
    if not is_untrimmed:
        parted = sum(is_parted(segments[before], segments[after], pause) for before, after in pairs)
        # A word may well have four tokens.
        if 2 * parted >= len(pairs) or 3 * sum(spaced) < len(pairs):
            return ()
    if all(len(text.split()) <= 1 for text in texts.values()):
        return texts.keys() if is_untrimmed else pieces_of_tokens(origin, segments)
    return _pieces_of_phrases(origin, segments, [after for _, after in pairs], is_whisper_cpp=is_untrimmed)


def pieces_of_lines(origin: Origin, lines: Sequence[Spoken]) -> Collection[int]:
    """As `pieces_by_spaces`, where no times help. whisper.cpp's plain text has a line for each segment, untrimmed."""
    texts = [line.text for line in lines if line.text]
    if all(len(text.split()) <= 1 for text in texts):
        return pieces_of_tokens(origin, lines)
    if pieces := pieces_by_spaces(origin, lines):
        return pieces
    # Where words are long, few lines begin with one. Strays do not come in a text whose lines are all full.
    if marks_starts(texts[:1]) and 1 < sum(text[0] == " " for text in texts) < len(texts) / 2:
        breaks = list(pairwise(index for index, line in enumerate(lines) if line.text))
        if len(cuts := _wrapped_after(lines, breaks)) >= _FEWEST_CUTS and 2 * len(cuts) > len(breaks):
            origin.doubt(None, STRAY_OR_PIECES, Fact.WORDS)
    return ()


def _goes_on(before: str, text: str) -> bool:
    """Whether `text` goes on with the last word of `before`, where a space would mark the start of another."""
    if not before[-1:].strip() or not text[:1].strip():
        return False
    if _is_letter(text[0]) and _stand_apart(before[-1], text[0]):
        return False
    # Whisper may leave the space out when it starts afresh, and WhisperX does after every sentence.
    return not (_SENTENCE_END.search(before) and (len(before.split()) > 1 or _begins_sentence(text)))


def _begins_sentence(text: str) -> bool:
    return len(word := letters(text)) > 1 and not word[0].isdigit() and not text[0].islower()


def _is_piece(last: Spoken, segment: Spoken, is_marked: bool, pause: float) -> bool:
    before, text = last.text or "", segment.text or ""
    if (last.channel, bool(last.words)) != (segment.channel, bool(segment.words)):
        return False
    if last.speaker != segment.speaker and not (
        is_marked and {last.speaker, segment.speaker} <= _LOUDER_SIDES and letters(_first_word(text))
    ):
        return False
    if is_parted(last, segment, pause):
        return False
    are_timed = last.end is not None and segment.start is not None
    return (is_marked and _goes_on(before, text)) or (are_timed and cannot_begin_a_word(before, text))


def join_segments(
    origin: Origin, segments: Sequence[Spoken], pieces: Collection[int], pause: float = LONGEST_PAUSE
) -> list[Spoken]:
    """Give each word that is split between segments to the first. `pieces` are as `pieces_by_spaces` gives."""
    joined: list[Spoken] = []
    last: Spoken | None = None
    for index, segment in enumerate(segments):
        if last and _is_piece(last, segment, index in pieces, pause):
            origin.left_out(JOINS)
            before, text = last.text or "", segment.text or ""
            piece = text.split()[0]
            last.text, segment.text = before + piece, text[len(piece) :]
            if segment.words:
                first = segment.words.pop(0)
                last.words[-1].text = (last.words[-1].text or "") + (first.text or "")
                _absorb(last.words[-1], first)
            if not (segment.words if last.words else segment.text.strip()):
                last.text += segment.text
                _absorb(last, segment)
                continue
        joined.append(segment)
        last = segment if segment.text else last
    return joined
