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
    return not (is_stutter or begins_sentence or second.casefold() in _CONJUNCTIONS)


def mend_broken_words(origin: Origin, lines: Sequence[Spoken]) -> None:
    """As the rest of the text spells them. If it marks words that were broken off, unknown ones are such."""
    if not (breaks := list(_breaks(lines))):
        return
    texts = [line.text or "" for line in lines]
    known = spellings_in(texts)
    has_fragments = any(map(_BROKEN_OFF.search, texts)) or not all(pair for *_, pair in breaks)
    # Few of a text's hyphens fall at the end of a line, unless they were put there to break words.
    are_own_hyphens = sum(count for word, count in known.items() if "-" in word) > len(breaks)
    for before, after, pair in reversed(breaks):
        if not pair:
            continue
        hyphenated, solid = ("-".join(pair).casefold(), "".join(pair).casefold())
        if hyphenated not in known and (has_fragments or not _may_be_one_word(*pair)):
            continue
        if hyphenated in known or solid in known or are_own_hyphens:
            joint = "" if known[solid] > known[hyphenated] else "-"
            before.text, after.text = rejoined(before.text or "", after.text or "", joint)
            origin.left_out(JOINS)
        else:
            one, other, third = (quoted(joint.join(pair)) for joint in ("-", "", "- "))
            message = (
                f"a line ends in {quoted(pair[0] + '-')}. Write {one}, {other} or {third} on one line, as was said"
            )
            origin.doubt(before.place, message, Fact.WORDS)
