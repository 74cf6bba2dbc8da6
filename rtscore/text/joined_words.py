"""A number together with a word beside it, where the other side writes or says the two in another way."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from rtscore.text.amounts import listed, powers, spelt
from rtscore.text.counting_words import number_spelt
from rtscore.text.languages import LANGUAGES
from rtscore.text.lexicon import Word
from rtscore.text.normalizers import PAUSES
from rtscore.text.number_forms import Number
from rtscore.text.number_words import ordinals
from rtscore.text.spoken_numbers import has_digit
from rtscore.text.surroundings import Surroundings

_MILLION = 6
# A quarter of a million has six digits.
_IS_LARGE = re.compile("[0-9]{6}").search
_MAY_ELIDE = re.compile("[aàâeéèêhiîoôuy]").match
# Beside the number, as in `five-year-old`.
_MOST_WORDS_OF_COMPOUND = 3


def _extended(number: Number, first: int, last: int, forms: Iterable[str], pattern: str) -> Number:
    """With these of its forms, each in the place of the pattern's {}."""
    before, _, after = pattern.partition("{}")
    forms, doubtful = (frozenset(before + each + after for each in some) for some in (forms, number.doubtful))
    return number._replace(first=first, last=last, forms=forms, value="", doubtful=doubtful)


def _said(number: Number) -> set[str]:
    return {each for each in number.forms if not each.startswith("=")}


def with_prefix(number: Number, around: Surroundings) -> Iterator[Number]:
    """Where the two are said as one: `de 1 %` is `d'un pour cent`."""
    language = around.language
    if number.first and (prefix := language.prefixes.get(around.words[number.first - 1].text.lower())):
        forms = (each for each in _said(number) if each.startswith(language.after_prefix))
        yield _extended(number, number.first - 1, number.last, forms, prefix + "{}")


@lru_cache
def _large_scales(code: str) -> tuple[str, ...]:
    """How the forms end that need `de` before a noun."""
    large = frozenset(name for name, power in powers(code, False).items() if power >= _MILLION)
    names = LANGUAGES[code].with_informal(large)
    halves = listed(code, LANGUAGES[code].half_after_scale)
    return (*names, *(name + half for name in names for half in halves))


def with_of(number: Number, around: Surroundings) -> Iterator[Number]:
    """`2,5 millions de` is `2 500 000`, and `2,5 millions d'euros` is `2 500 000 euros`."""
    code, of, elided = around.code, around.language.of, around.language.elided_of
    if not (of and _IS_LARGE(number.value) and number.value[-1].isdigit()) or "#" in number.value:
        return
    first, last, following = number.first, number.last, around.following(number.last - 1)
    said = _said(number)
    with_scale = {each for each in said if each.endswith(_large_scales(code))}
    is_elided = bool(elided) and following.startswith(elided)
    if around.text(last - 1)[-1:].isalpha():
        if following == of or is_elided:
            (noun,) = spelt(code, [following.removeprefix(elided) if is_elided else ""])
            # Without its `de`, `dos millones quinientos` is 2,000,500.
            whole = _extended(number, first, last + 1, said - with_scale - number.doubtful, "{}" + noun)
            yield whole._replace(value=f"{number.value} {of} {noun}")
    elif following[:1].isalpha() and following != of and not is_elided:
        (noun,) = spelt(code, [following])
        if elided and _MAY_ELIDE(following):
            whole = _extended(number, first, last + 1, with_scale, "{}" + elided + noun)
            yield whole._replace(forms=whole.forms | {f"{number.value} {of} {noun}"})
        whole = _extended(number, first, last, with_scale, "{}" + of)
        yield whole._replace(forms=whole.forms | {f"{number.value} {of} "})


class Compounds:
    """The hyphenated words of one side, in which the other side's numbers may be said: `4 wheel` is `four-wheel`."""

    def __init__(self, texts: Iterable[str], code: str) -> None:
        # By the words on one side of a hyphen, the spellings of what is on its other side.
        self._heads: dict[tuple[str, ...], set[str]] = {}
        self._tails: dict[tuple[str, ...], set[str]] = {}
        for parts in (each.split("-") for each in {text for text in texts if "-" in text}):
            if not all(parts) or has_digit("".join(parts)):
                continue
            is_plain = [not _is_number_word(code, each) for each in parts]
            for at in range(1, min(len(parts), _MOST_WORDS_OF_COMPOUND + 1)):
                # The word beside the number must not make another of it, as that of `20 one` does.
                if all(is_plain[-at:]):
                    self._heads.setdefault(tuple(parts[-at:]), set()).add("".join(parts[:-at]))
                if all(is_plain[:at]):
                    self._tails.setdefault(tuple(parts[:at]), set()).add("".join(parts[at:]))
        self._after, self._before = {each[0] for each in self._heads}, {each[-1] for each in self._tails}

    def around(self, number: Number, words: Sequence[Word]) -> Iterator[Number]:
        first, last = number.first, number.last
        if not (last < len(words) and words[last].text in self._after) and words[first - 1].text not in self._before:
            return
        for more in range(1, _MOST_WORDS_OF_COMPOUND + 1):
            after = tuple(word.text for word in words[last : last + more])
            if len(after) == more and after in self._heads and _runs_on(words[last - 1 : last + more]):
                heads = tuple(self._heads[after])
                forms = (each for each in number.forms if each.endswith(heads))
                yield _extended(number, first, last + more, forms, "{}" + "".join(after))
            before = tuple(word.text for word in words[first - more : first]) if first >= more else ()
            if before in self._tails and _runs_on(words[first - more : first + 1]):
                tails = tuple(self._tails[before])
                forms = (each for each in number.forms if each.startswith(tails))
                yield _extended(number, first - more, last, forms, "".join(before) + "{}")


def _runs_on(words: Sequence[Word]) -> bool:
    return not any(word.written.endswith(PAUSES) for word in words[:-1])


@lru_cache
def _last_words_of_ordinals(code: str) -> frozenset[str]:
    named = (each for number in range(1, 22) for each in ordinals(code, number))
    return spelt(code, (re.split("[ -]", each)[-1] for each in named))


def _is_number_word(code: str, word: str) -> bool:
    return number_spelt(code, word) is not None or word in _last_words_of_ordinals(code)
