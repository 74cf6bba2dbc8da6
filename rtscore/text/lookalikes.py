"""Fractions that only a space tells from another number: `vijf tiende` is 0,5, and `vijftiende` is 15th."""

import re
from collections.abc import Sequence

from rtscore.text.languages import LANGUAGES

# Not the points of a date.
_has_fraction = re.compile(r"[,/][0-9]|(?<![0-9.])[0-9]*\.[0-9]+(?![0-9.])|[¼-¾⅐-⅞]").search


def differ_by_a_space(code: str, ours: Sequence[str], theirs: Sequence[str]) -> bool:
    """Of two runs that match but for their spaces, whether one is a fraction and the other is not."""
    if not (pattern := LANGUAGES[code].fraction_with_space):
        return False
    one, other = (" ".join(words).lower().replace("-", " ") for words in (ours, theirs))
    apart, together = pattern.format(" "), pattern.format("")
    is_fraction = _has_fraction(one) or re.search(apart, one)
    return re.search(together if is_fraction else apart, other) is not None
