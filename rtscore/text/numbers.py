"""The runs of a text's words that are numbers in digits, each with the ways to say it."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

from rtscore.text.amounts import MayBeSaid, powers
from rtscore.text.counting_words import number_spelt
from rtscore.text.joined_words import with_of, with_prefix
from rtscore.text.languages import LANGUAGES
from rtscore.text.larger_numbers import Larger
from rtscore.text.lexicon import Word
from rtscore.text.number_forms import Number, Speller
from rtscore.text.number_runs import WITH_DASH, Reader
from rtscore.text.spoken_numbers import has_digit
from rtscore.text.surroundings import AnySurroundings, Surroundings

__all__ = ["Number", "numbers_in", "possible_numbers"]


def _cut_at_dashes(words: Sequence[Word], places: list[int]) -> tuple[list[Word], list[int]]:
    """Each end of a range in words of its own, and the word that each of those is part of."""
    pieces: list[Word] = []
    origins: list[int] = []
    done = 0
    for at in places:
        if found := WITH_DASH.fullmatch((word := words[at]).text):
            low = word._replace(text=found[1], written=word.written[: found.end(1)], has_dash=True)
            cut = [low, word._replace(text=found[2], written=word.written[found.start(2) :])] if found[2] else [low]
            pieces += [*words[done:at], *cut]
            origins += [*range(done, at), *[at] * len(cut)]
            done = at + 1
    return [*pieces, *words[done:]], [*origins, *range(done, len(words))]


def _bare_numbers(
    kind: type[Surroundings], words: Sequence[Word], code: str, may_be_said: MayBeSaid
) -> Iterator[Number]:
    """Of words that have no fillers among them."""
    not_letters = [at for at, word in enumerate(words) if not word.text.isalpha()]
    pieces, origins = _cut_at_dashes(words, not_letters)
    whole, cut = (Speller(Reader(kind(each, code)), may_be_said) for each in (words, pieces))
    for at in (at for at in not_letters if has_digit(words[at].text)):
        yield from map(whole.number, whole.reader.readings(at))
        for reading in cut.reader.ranges(bisect_left(origins, at)):
            first, last = origins[reading.first], origins[reading.last - 1] + 1
            if (bisect_left(origins, first), bisect_left(origins, last)) == (reading.first, reading.last):
                yield cut.number(reading)._replace(first=first, last=last)


def _marked_singulars(words: Sequence[Word], code: str) -> Iterator[Number]:
    """A lone scale with the `singular_mark` is one whatever follows, which the other side's digits cannot know."""
    language, scales = LANGUAGES[code], powers(code, False)
    for at, word in enumerate(words) if language.singular_mark else ():
        power = language.singular_mark in word.written and scales.get(word.text.removesuffix(language.dual_ending))
        before = words[at - 1].text if at else ""
        if power and not has_digit(before) and number_spelt(code, before) is None:
            yield Number(at, at + 1, frozenset({f"={10**power}"}), "", lambda: Larger(frozenset(), frozenset()))


def _numbers(kind: type[Surroundings], words: Sequence[Word], code: str, may_be_said: MayBeSaid) -> Iterator[Number]:
    around = kind(words, code)
    for bare in _bare_numbers(kind, words, code, may_be_said):
        for number in (bare, *with_of(bare, around)):
            yield number
            yield from with_prefix(number, around)
    yield from _marked_singulars(words, code)


class _TooManyFormsError(Exception):
    pass


def _unknown(spelling: str) -> bool:
    raise _TooManyFormsError


def possible_numbers(texts: Sequence[str], code: str) -> list[tuple[tuple[str, ...], frozenset[str], str]] | None:
    """The words, forms and value of all that these words may hold, whatever their capitals and punctuation.

    None if the forms are too many to list without knowing what was said.
    """
    words = [Word(text, text.upper(), 1, has_dash=True) for text in texts]
    found = (each for end in range(len(words)) for each in _numbers(AnySurroundings, words[: end + 1], code, _unknown))
    try:
        return [(tuple(texts[each.first : each.last]), each.forms, each.value) for each in found]
    except _TooManyFormsError:
        return None


def numbers_in(words: Sequence[Word], code: str, may_be_said: MayBeSaid = bool) -> Iterator[Number]:
    """Each word that has digits, and each run such as `$5 million`, `5 %` or `1 000`. A filler parts none."""
    places = [index for index, word in enumerate(words) if not word.is_filler]
    for number in _numbers(Surroundings, [words[each] for each in places], code, may_be_said):
        if number.forms or number.value:
            yield number._replace(first=places[number.first], last=places[number.last - 1] + 1)
