"""A line that ends in a hyphen: `follow-` `up` is one word, `bud-` `get` another, and `th-` `the` are two."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from rtscore.formats.source import Origin
from rtscore.formats.spoken import Spoken
from rtscore.formats.word_pieces import JOINS, is_parted
from rtscore.model.errors import UndecidedError, quoted
from rtscore.model.reading import BrokenWord
from rtscore.model.transcript import Transcript

_WORD = re.compile(r"\w+(?:-\w+)*")
_FIRST_HALF = re.compile(r"(?<![\w-])\w+(?:-\w+)*(?=-\s*$)")
# As in "pre- and post-war".
_CONJUNCTIONS = ("and", "or", "und", "oder", "bzw", "en", "og", "och")
# Who breaks off a word often goes on with one of these.
_NEW_STARTS = (
    *_CONJUNCTIONS,
    *("uh", "um", "er", "erm", "ah", "eh", "äh", "ähm", "euh"),
    *("i", "we", "you", "he", "she", "it", "they", "the", "a", "this", "that", "so", "but", "no", "what"),
)
_SHORTEST_HALF = 3
# The first only ever breaks a word.
_SOFT_HYPHEN, _TYPESET_HYPHEN = "\u00ad", "\u2010"
_BROKEN_OFF = re.compile(rf"[^\W\d_]-[,.]? +(?!(?:{'|'.join(_CONJUNCTIONS)})\b)\S")


def _words_in(texts: Iterable[str]) -> list[str]:
    return _WORD.findall(" ".join(texts).casefold().replace(_TYPESET_HYPHEN, "-"))


def spellings_in(texts: Iterable[str]) -> Counter[str]:
    return Counter(_words_in(texts))


def halves(before: str, after: str) -> tuple[str, str] | None:
    """Of what may be one word, without its hyphen."""
    first, second = before.rstrip().endswith("-") and _FIRST_HALF.search(before), _WORD.match(after)
    return (first[0], second[0]) if first and second else None


def rejoined(before: str, after: str, joint: str = "-") -> tuple[str, str]:
    """With the second half moved up to the first."""
    half, *rest = after.split(None, 1)
    return before.rstrip()[:-1] + joint + half, "".join(rest)


def _breaks(lines: Sequence[Spoken]) -> Iterator[tuple[Spoken, Spoken, tuple[str, str] | None]]:
    """Without halves where the speech breaks off, as a pause or another speaker shows."""
    for before, after in pairwise(line for line in lines if line.text):
        if (before.text or "").rstrip().endswith("-") and _FIRST_HALF.search(before.text or ""):
            goes_on = before.speaker == after.speaker and (before.place == after.place or not is_parted(before, after))
            yield before, after, halves(before.text or "", after.text or "") if goes_on else None


def _may_be_one_word(first: str, second: str) -> bool:
    """Not if the speaker starts the word again, or begins a sentence."""
    return not (second.casefold().startswith(first.casefold()) or second.casefold() in _NEW_STARTS)


def mend_broken_words(origin: Origin, lines: Sequence[Spoken], paragraphs: Iterable[str]) -> None:
    """Where the text itself shows how. `paragraphs` are the cues or turns as they were shown."""
    for before, after in pairwise(line for line in lines if line.text):
        if (
            (text := (before.text or "").rstrip()).endswith(_SOFT_HYPHEN)
            and before.speaker == after.speaker
            and (after.text or "").strip()
        ):
            before.text, after.text = rejoined(text, after.text or "", "")
        elif text.endswith(_TYPESET_HYPHEN):
            before.text = text[:-1] + "-"
    if not (breaks := list(_breaks(lines))):
        return
    known, as_shown = spellings_in(line.text or "" for line in lines), "\n\n".join(paragraphs)
    has_fragments = _BROKEN_OFF.search(as_shown) is not None or not all(pair for *_, pair in breaks)
    # Few of a text's hyphens fall at the end of a line, unless they were put there to break words.
    has_own_hyphens = sum(count for word, count in known.items() if "-" in word) > len(breaks)

    def joint_of(first: str, second: str) -> str | None:
        """What stands between the halves. None if the text does not tell."""
        if f"{first}-{second}".casefold() in known:
            return "-"
        # At the end of a cue or a turn, the speaker may as well have been cut off.
        if has_fragments or not re.search(rf"{first}-[ \t]*\n{second}", as_shown):
            return None
        if f"{first}{second}".casefold() in known:
            return "" if min(len(first), len(second)) >= _SHORTEST_HALF else None
        return "-" if has_own_hyphens and len(first) >= _SHORTEST_HALF and second.islower() else None

    for before, after, pair in reversed(breaks):
        if not pair:
            continue
        # The words on either side, if the lines have any.
        last, following = _words_in([before.text or ""])[-2:-1], _words_in([after.text or ""])[1:2]
        if (joint := joint_of(*pair) if _may_be_one_word(*pair) else None) is not None:
            before.text, after.text = rejoined(before.text or "", after.text or "", joint)
            origin.left_out(JOINS)
        if joint is None or joint.join(pair).casefold() not in known:
            for word in (each.join(pair) for each in ("-", "") if each != joint):
                origin.broken_words.append(
                    BrokenWord("".join(last), word, "".join(following), origin.name, before.place)
                )


def require_no_broken_word(side: Transcript, other: Transcript) -> None:
    """Halves that stayed apart, or kept their hyphen, are in doubt if the other side has their word in their place."""
    if not side.remarks.broken_words:
        return
    ours, theirs = (Counter(pairwise(["", *_words_in(each.text.tolist()), ""])) for each in (side, other))
    for last, word, following, file, line in reversed(side.remarks.broken_words):
        if any(theirs[each] > ours[each] for each in pairwise((last, word.casefold(), following))):
            raise UndecidedError(
                f"this line ends in a hyphen, and the other side has {quoted(word)}. Write the halves on one line: "
                "as one word if they are, or else with a space after the hyphen",
                file,
                line,
            )
