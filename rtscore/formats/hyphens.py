"""A line that ends in a hyphen: `follow-` `up` is one word, `bud-` `get` another, and `th-` `the` are two."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from rtscore.formats.source import Origin
from rtscore.formats.spoken import Spoken
from rtscore.formats.word_pieces import JOINS, is_parted
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact

_WORD = re.compile(r"\w+(?:-\w+)*")
_FIRST_HALF = re.compile(r"(?<![\w-])\w+(?:-\w+)*(?=-\s*$)")
# As in "pre- and post-war".
_CONJUNCTIONS = ("and", "or", "und", "oder", "bzw", "en", "og", "och")
_FILLERS = ("uh", "um", "er", "erm", "ah", "eh", "äh", "ähm", "euh")
_APART, _SHORTEST_HALF, _OFTEN = "- ", 3, 4
_BROKEN_OFF = re.compile(rf"[^\W\d_]-[,.]? +(?!(?:{'|'.join(_CONJUNCTIONS)})\b)\S")


def spellings_in(texts: Iterable[str]) -> Counter[str]:
    return Counter(_WORD.findall(" ".join(texts).casefold()))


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
    is_stutter = second.casefold().startswith(first.casefold()) and len(second) > len(first)
    begins_sentence = second[0].isupper() and not (first.isupper() and second.isupper())
    return not (is_stutter or begins_sentence or second.casefold() in (*_CONJUNCTIONS, *_FILLERS))


def mend_broken_words(origin: Origin, lines: Sequence[Spoken], paragraphs: Iterable[str]) -> None:
    """As the rest of the text spells them. `paragraphs` are the cues or turns as they were shown."""
    if not (breaks := list(_breaks(lines))):
        return
    texts = [line.text or "" for line in lines]
    known = spellings_in(texts)
    as_shown = "\n\n".join(paragraphs)
    has_fragments = _BROKEN_OFF.search(as_shown) is not None or not all(pair for *_, pair in breaks)
    # Few of a text's hyphens fall at the end of a line, unless they were put there to break words.
    are_own_hyphens = sum(count for word, count in known.items() if "-" in word) > len(breaks)

    def joint_of(first: str, second: str) -> str | None:
        """What stands between the halves. None if the text does not tell."""
        hyphenated, solid = f"{first}-{second}".casefold(), f"{first}{second}".casefold()
        if hyphenated in known:
            return "-"
        if not _may_be_one_word(first, second) or f"{first}{_APART}{second}" in as_shown:
            return _APART
        if has_fragments:
            # Who breaks off a word does so early, and starts afresh with a common one.
            is_like_a_compound = (
                min(len(first), len(second) - 1) >= _SHORTEST_HALF and known[second.casefold()] < _OFTEN
            )
            return None if is_like_a_compound and are_own_hyphens else _APART
        if not re.search(rf"{first}-[ \t]*\n{second}", as_shown):
            # At the end of a cue or a turn, the speaker may as well have been cut off.
            return None if are_own_hyphens else _APART
        if are_own_hyphens and len(first) >= _SHORTEST_HALF:
            return "-"
        return "" if solid in known else None

    for before, after, pair in reversed(breaks):
        if pair and (joint := joint_of(*pair)) is None:
            one, other, third = (quoted(each.join(pair)) for each in ("-", "", _APART))
            remedy = f"Write {one}, {other} or {third} on one line, as was said"
            origin.doubt(before.place, f"a line ends in {quoted(pair[0] + '-')}. {remedy}", Fact.WORDS)
        elif pair and joint is not None and joint != _APART:
            before.text, after.text = rejoined(before.text or "", after.text or "", joint)
            origin.left_out(JOINS)
