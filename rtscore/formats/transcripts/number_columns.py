"""A number between tabs on line after line is a column, as of confidences. Prose has none."""

import re
from collections.abc import Iterable
from itertools import islice

from rtscore.formats.evidence import is_nearly_all
from rtscore.formats.source import Origin
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact

_NUMBER = re.compile(r"[-+−]?(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d+)? ?%?")
_FIRST_LINES = 200


def _number_among_fields(text: str) -> str:
    fields = text.split("\t") if "\t" in text else []
    return next(filter(_NUMBER.fullmatch, map(str.strip, fields)), "")


def doubt_column_of_numbers(origin: Origin, lines: Iterable[tuple[int, str]], remedy: str) -> list[str]:
    """Gives the first numbers of the column, if there is one. `remedy` keeps them as words."""
    head = [(line, text) for line, text in islice(lines, _FIRST_LINES) if text.strip()]
    found = [(line, text, number) for line, text in head if (number := _number_among_fields(text))]
    # Even in a short file, one line may lack its number.
    is_column = is_nearly_all(len(found), len(head)) or len(found) == len(head) - 1 > 1
    # Digits that are read out may be parted by tabs.
    if not (is_column and any(letter.isalpha() for _, text, _ in found for letter in text)):
        return []
    line, _, first = found[0]
    message = f"a tab sets off {quoted(first)} as a column of numbers, which would be scored as words"
    origin.doubt(line, f"{message}. Remove the column, or if they were said, {remedy}", Fact.WORDS)
    return [number for *_, number in found]
