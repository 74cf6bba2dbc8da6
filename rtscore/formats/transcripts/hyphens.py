"""A line that ends in a hyphen: `follow-` `up` is one word, `bud-` `get` another, and `th-` `the` are two."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby, pairwise
from operator import attrgetter

from rtscore.formats.recognisers.spoken import Spoken
from rtscore.formats.recognisers.word_pieces import JOINS, is_parted
from rtscore.formats.source import Origin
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
_ON_ONE_LINE = "Write the halves on one line: as one word if they are, or else with a space after the hyphen"
_place = attrgetter("file", "line", "last", "following")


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

    def may_be_wrapped(first: str, second: str) -> bool:
        """At the end of a cue or a turn, the speaker may as well have been cut off."""
        return not has_fragments and re.search(rf"{first}-[ \t]*\n{second}", as_shown) is not None

    def joint_of(first: str, second: str) -> str | None:
        """What stands between the halves. None if the text does not tell."""
        if f"{first}-{second}".casefold() in known:
            return "-"
        if not may_be_wrapped(first, second):
            return None
        if f"{first}{second}".casefold() in known:
            return "" if min(len(first), len(second)) >= _SHORTEST_HALF else None
        return "-" if has_own_hyphens and len(first) >= _SHORTEST_HALF and second.islower() else None

    for before, after, pair in reversed(breaks):
        if not pair:
            continue
        texts, may_be_one = (before.text or "", after.text or ""), _may_be_one_word(*pair)
        if (joint := joint_of(*pair) if may_be_one else None) is not None:
            before.text, after.text = rejoined(*texts, joint)
            origin.left_out(JOINS)
        if joint is None or joint.join(pair).casefold() not in known:
            goes_on = pair[1].islower() or "".join(pair).isupper()
            is_undecided = joint is None and may_be_one and goes_on and may_be_wrapped(*pair)
            for word in (each.join(pair) for each in ("-", "") if each != joint):
                broken = broken_word(origin, before.place, *texts, word)
                origin.broken_words.append(broken._replace(undecided=pair if is_undecided else ()))


def broken_word(origin: Origin, line: int, before: str, after: str, word: str) -> BrokenWord:
    """`before` and `after` are the lines that hold its halves."""
    last, following = _words_in([before])[-2:-1], _words_in([after])[1:2]
    return BrokenWord("".join(last), word, "".join(following), origin.name, line)


def _in_place_of_halves(broken: BrokenWord) -> str:
    if broken.is_folded:
        return (
            f"lines of one width seem to be cut within words, and the other side has {quoted(broken.word)}. Give the "
            "text as it was, or break it at spaces, as fold -s does. If these are two words, end the line with a space"
        )
    message = f"this line ends in a hyphen, and the other side has {quoted(broken.word)}. {_ON_ONE_LINE}"
    return f"{message}. Or pass --normalize english, which parts words at hyphens" if "-" in broken.word else message


def require_no_broken_word(side: Transcript, other: Transcript, *, parts_at_hyphens: bool) -> None:
    """Halves are in doubt if the other side has their word in their place, or if nothing shows them to be two."""
    if not (broken := side.remarks.broken_words):
        return
    if all(each.is_folded for each in broken):
        # Nearly every text has a longest line, and this is far quicker than counting its pairs of words.
        text = " ".join(other.text.tolist()).casefold()
        if not any(each.word.casefold() in text for each in broken):
            return
    ours, theirs = (Counter(pairwise(["", *_words_in(each.text.tolist()), ""])) for each in (side, other))
    # For each place, the word with its hyphen and without.
    for _, group in groupby(sorted(broken, key=_place), _place):
        words = list(group)
        heard = [
            each
            for each in words
            if any(theirs[seam] > ours[seam] for seam in pairwise((each.last, each.word.casefold(), each.following)))
        ]
        for each in heard:
            if each.is_folded or not (parts_at_hyphens and "-" in each.word):
                raise UndecidedError(_in_place_of_halves(each), each.file, each.line)
        if not heard and (pair := words[0].undecided) and tuple(_words_in(pair)) not in theirs:
            message = f"neither side shows whether {quoted('- '.join(pair))} is one word or two. {_ON_ONE_LINE}"
            raise UndecidedError(message, words[0].file, words[0].line)
