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


def column_of_numbers(lines: Iterable[tuple[int, str]]) -> dict[int, str]:
    """Its first numbers, by line. Empty if there is none."""
    head = {line: text for line, text in islice(lines, _FIRST_LINES) if text.strip()}
    found = {line: number for line, text in head.items() if (number := _number_among_fields(text))}
    # Even in a short file, one line may lack its number.
    is_column = is_nearly_all(len(found), len(head)) or len(found) == len(head) - 1 > 1
    # More may, if they still have its tab.
    is_column |= 2 * len(found) > len(head) > 2 and all("\t" in text for text in head.values())
    # Digits that are read out may be parted by tabs.
    return found if is_column and any(letter.isalpha() for line in found for letter in head[line]) else {}


def doubt_column_of_numbers(origin: Origin, lines: Iterable[tuple[int, str]], remedy: str) -> None:
    """`remedy` keeps them as words."""
    if column := column_of_numbers(lines):
        line = min(column)
        message = f"a tab sets off {quoted(column[line])} as a column of numbers, which would be scored as words"
        origin.doubt(line, f"{message}. Remove the column, or if they were said, {remedy}", Fact.WORDS)
