"""The options that say how inputs are read."""

import re
from dataclasses import dataclass

from rtscore.model.options import Options, option

_NAMED_UNITS = {"s": 1.0, "cs": 0.01, "ms": 0.001, "min": 60.0, "days": 86400.0}
_SAMPLE_RATE = re.compile(r"(\d{1,9}(?:\.\d+)?)\s*(k?)hz")
_TIME_UNITS = "s|ms|cs|min|days|16000Hz"


def seconds_in(unit: str) -> float:
    """The length of `s`, `ms`, `cs`, `min`, `days`, or of one sample at a rate such as `16000Hz`."""
    unit = unit.strip().lower()
    if unit in _NAMED_UNITS:
        return _NAMED_UNITS[unit]
    if not (rate := _SAMPLE_RATE.fullmatch(unit)) or not float(rate[1]):
        raise ValueError(unit)
    return 1 / (float(rate[1]) * (1000 if rate[2] else 1))


def _time_unit(unit: object) -> str:
    seconds_in(str(unit))
    return str(unit)


def _labels(given: object) -> tuple[str, ...]:
    items = given if isinstance(given, list | tuple) else [given]
    if not (labels := tuple(label.strip() for item in items for label in str(item).split(",") if label.strip())):
        raise ValueError(given)
    return labels


def _token(given: object) -> str:
    if not isinstance(given, str) or not given.strip():
        raise ValueError(given)
    return given.strip()


@dataclass(frozen=True, eq=False)
class ReadingOptions(Options):
    """None is signed: the reference's digest is of what was read, and the rest describe a system's output."""

    strip_id: str | None = option(
        None, r"Remove what this matches from all recording ids, as in '\.wav$'.", metavar="REGEX", signed=False
    )
    ref_format: str | None = option(
        None, "The reference's format, where name and content do not tell.", metavar="NAME", signed=False
    )
    hyp_format: str | None = option(
        None, "The hypothesis's format, where name and content do not tell.", metavar="NAME", of_system=True
    )
    ref_time_unit: str | None = option(
        None, "What the reference's times count (s).", metavar=_TIME_UNITS, parse=_time_unit, signed=False
    )
    hyp_time_unit: str | None = option(
        None, "What the hypothesis's times count (s).", metavar=_TIME_UNITS, parse=_time_unit, of_system=True
    )
    speech_labels: tuple[str, ...] | None = option(
        None,
        "The labels of turns that are speech, between commas. Turns with any other label are silence.",
        metavar="LABELS",
        parse=_labels,
        signed=False,
    )
    speaker_change: str | None = option(
        None, "Begin another speaker's words wherever the text has this.", metavar="TOKEN", parse=_token, signed=False
    )
    encoding: str = option("utf-8", "Encoding of files that have no byte-order mark.", metavar="NAME", signed=False)
    ref_encoding: str | None = option(None, "Encoding of the reference alone.", metavar="NAME", signed=False)
    hyp_encoding: str | None = option(None, "Encoding of the hypothesis alone.", metavar="NAME", of_system=True)
