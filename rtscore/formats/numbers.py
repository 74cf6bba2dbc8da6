"""Numbers as people write them."""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from datetime import timedelta

import numpy as np
from numpy.typing import NDArray

from rtscore.formats.source import Origin
from rtscore.model.errors import LimitError, quoted
from rtscore.model.labels import Labels
from rtscore.model.times import Floats

# For each row, the line that it is on.
Lines = Sequence[int] | NDArray[np.integer]
Cells = Sequence[object] | Floats

MISSING = frozenset({"", "<na>", "na", "n/a", "none", "null", "nan", "-"})

_CLOCK = re.compile(r"(?:(\d{1,9}):)?(\d{1,9}):([0-5]?\d(?:\.\d*)?)")
# One mark before three digits may group thousands or begin decimals.
_EITHER = re.compile(r"[-+]?[1-9]\d{0,2}[.,]\d{3}")
# As a workbook's times are spelt if they have no seconds.
WHOLE_MINUTES = re.compile(r"(\d{1,9})h(\d\d)")
_GROUPED = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,'’\s])\d{3}((?P=mark)\d{3})*((?!(?P=mark))[.,]\d+)?")
_DECIMAL_MARK = re.compile(r"[^:]*([.,])\d+(e[-+]?\d+)?", re.IGNORECASE)


def parse_number(text: str) -> float:
    """A finite number, with a decimal point or comma, or as [h:]mm:ss.s in seconds. NaN if it is none."""
    if text.isalpha():
        return math.nan
    text = text.strip().replace("−", "-").replace("．", ".")
    if (grouped := _GROUPED.fullmatch(text)) and not _EITHER.fullmatch(text):
        text = text.replace(grouped["mark"], "")
    text = text.replace(",", ".")
    if clock := _CLOCK.fullmatch(text):
        return int(clock[1] or 0) * 3600 + int(clock[2]) * 60 + float(clock[3])
    try:
        value = float(text)
    except ValueError:
        return math.nan
    return value if math.isfinite(value) and "_" not in text else math.nan


def is_number(text: str) -> bool:
    return not math.isnan(parse_number(text))


def is_decimal(text: str) -> bool:
    """Whether a number is written with a fraction, as measured times are and counts in prose are not."""
    return ("." in text or "," in text) and text[-1].isdigit() and is_number(text)


def spelling(cell: object) -> str:
    if isinstance(cell, np.timedelta64):
        return f"{cell / np.timedelta64(1, 's')} s"
    if isinstance(cell, timedelta):
        return f"{cell.total_seconds()} s"
    return "" if cell is None else str(cell).strip()


def refuse_long_integer(error: ValueError, origin: str | None = None) -> None:
    """Python writes out no integer of over 4,300 digits, and says so only in its message."""
    if "integer string conversion" in str(error):
        raise LimitError("a number here has thousands of digits. Correct it", origin) from None


def notice_marks(origin: Origin, texts: Iterable[str]) -> None:
    """Learn which decimal marks the input shows beyond doubt."""
    for text in texts:
        found = _DECIMAL_MARK.fullmatch(text)
        if found and found[1] not in origin.decimal_marks and not _EITHER.fullmatch(text) and is_number(text):
            grouped = _GROUPED.fullmatch(text)
            if not grouped or grouped["mark"] != found[1]:
                origin.decimal_marks.add(found[1])


def _points_may_group(origin: Origin, columns: Iterable[Cells]) -> bool:
    """Whether there are points, and each stands where one between thousands would."""
    may_group = False
    for text in (cell for column in columns for cell in column if isinstance(cell, str) and "." in cell):
        if not (may_group := _EITHER.fullmatch(text) is not None):
            notice_marks(origin, [text])
            break
    return may_group and "." not in origin.decimal_marks


def plain_numbers(origin: Origin, columns: Collection[Cells]) -> list[Floats] | None:
    """The columns, if they hold nothing but finite numbers as a program writes them. This is the quick way."""
    if "," in origin.decimal_marks or (origin.may_group_thousands and _points_may_group(origin, columns)):
        return None
    values = []
    for column in columns:
        if len(column) and isinstance(column[0], np.timedelta64 | np.datetime64):
            return None
        try:
            values.append(np.array(column, np.float64))
        except (TypeError, ValueError, OverflowError):
            return None
        if values[-1].ndim != 1 or not np.isfinite(values[-1]).all():
            return None
    return values


class Spellings:
    """Reads numbers by the decimal mark that their input shows: 1,234 could be a thousand times 1.234."""

    def __init__(self, origin: Origin, texts: Iterable[str], *, are_counts: bool = False) -> None:
        """`are_counts` is for milliseconds and the like, which seldom have fractions."""
        texts = list(texts)
        notice_marks(origin, texts)
        self._origin = origin
        # 1.750 beside 500 may well be the larger number.
        digits = 1 if origin.has_decimal_commas else 3
        has_whole_numbers = any(len(text) >= digits and text.isdigit() for text in texts)
        self._points_may_group = origin.may_group_thousands and (are_counts or has_whole_numbers)

    def value(self, text: str) -> float:
        """NaN if it is no number, or may be either of two."""
        if not _EITHER.fullmatch(text):
            return parse_number(text)
        origin, shown, mark = self._origin, self._origin.decimal_marks, text[-4]
        if len(shown) == 1 and mark not in shown and origin.may_group_thousands:
            origin.note(f"numbers such as 1{mark}234 group thousands, since the other mark begins decimals")
            return float(text.replace(mark, ""))
        if mark == ",":
            is_decimal_mark = "," in shown or (origin.has_decimal_commas and not shown)
        else:
            is_decimal_mark = shown == {"."} or not (shown or self._points_may_group)
        return parse_number(text) if is_decimal_mark else math.nan

    @staticmethod
    def fault(meaning: str, text: str, hint: str = "") -> str:
        """What to say of a text that has no value."""
        if not text:
            return f"the {meaning} is missing. Fill it in"
        if _EITHER.fullmatch(text):
            mark, whole, fraction = "comma" if "," in text else "point", text[:-4], text[-3:]
            return (
                f"the {meaning} {quoted(text)} could hold a decimal or a thousands {mark}. Write it as "
                f"{whole}{fraction} or {whole}.{fraction}0, and the others likewise"
            )
        if WHOLE_MINUTES.fullmatch(text):
            remedy = "Write seconds, or if all are hours and minutes, pass --ref-time-unit min or --hyp-time-unit min"
            return f"the {meaning} {quoted(text)} may be a typed m:ss that was taken for hours. {remedy}"
        return f"the {meaning} {quoted(text)} is not a finite number. Write it like 1234.5" + (hint and f". {hint}")


def read_numbers(
    source: Origin,
    lines: Lines,
    columns: Mapping[str, Cells],
    *,
    optional: bool = False,
    hint: str = "",
    fact: str | None = None,
) -> list[Floats]:
    """Columns of text as numbers, by what they mean. Bad values are reported and, like missing ones, are NaN.

    With a `fact`, a bad value stops only the metrics that use that.
    """
    measured = [each for each in columns.values() if isinstance(each, np.ndarray) and each.dtype == np.float64]
    if optional and len(measured) == len(columns) and not any(np.isinf(each).any() for each in measured):
        return measured
    if (values := plain_numbers(source, columns.values())) is not None:
        return values
    spelt = {meaning: Labels.of(list(map(spelling, column))) for meaning, column in columns.items()}
    spellings = Spellings(source, (text for labels in spelt.values() for text in labels.names))
    values = []
    for meaning, labels in spelt.items():
        column = labels.lookup(spellings.value, np.float64)
        absent = labels.lookup(lambda text: optional and text.lower() in MISSING, bool)
        for row in np.flatnonzero(np.isnan(column) & ~absent).tolist():
            if fact:
                source.defer(fact, int(lines[row]), spellings.fault(meaning, labels[row], hint))
            else:
                source.problem(int(lines[row]), spellings.fault(meaning, labels[row], hint))
        values.append(column)
    return values
