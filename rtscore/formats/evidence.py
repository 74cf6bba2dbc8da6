"""How much of a file must agree before a reader goes by it."""

import re
from collections import Counter

_WORD = re.compile(r"\w+")


def is_nearly_all(part: int, whole: int) -> bool:
    return 5 * part > 4 * whole


def is_most(part: int, whole: int) -> bool:
    return 2 * part > whole


def words_in(*texts: str) -> Counter[str]:
    return Counter(_WORD.findall(" ".join(texts).casefold()))
