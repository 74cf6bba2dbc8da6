"""Spreadsheets count time in days. pandas saves a timedelta so, with nothing to mark it as a time."""

import numpy as np

from rtscore.formats.source import Origin
from rtscore.model.positions import Positions
from rtscore.model.times import SECOND, UNTIMED, Integers
from rtscore.model.transcript import Transcript

_MILLISECOND = SECOND // 1000
# As days these are 72 minutes, which few turns last, and 86 seconds.
_BRIEF, _TOO_BRIEF = 50 * _MILLISECOND, _MILLISECOND
_AS_SECONDS = "Save them as seconds, as pandas' .dt.total_seconds() gives"


def _are_below(steps: Integers, usual: int) -> bool:
    """True seconds that are so few come in whole milliseconds."""
    steps = steps[steps > 0]
    return bool((steps % _MILLISECOND).any() and np.median(steps) < usual)


def _steps(instants: Integers) -> Integers:
    return np.asarray(np.diff(np.unique(instants)), np.int64)


def defer_days(origin: Origin, rows: Transcript | Positions) -> None:
    """For a table, whose times are at fault if as seconds they leave no time for anything."""
    first, last = (rows.time, rows.time) if isinstance(rows, Positions) else (rows.start, rows.end)
    if origin.time_unit or not len(rows) or (last == UNTIMED).any():
        return
    is_within_a_day = last.max() < SECOND
    if isinstance(rows, Positions):
        # Talkers who are sampled just after one another have close times too, but not throughout.
        are_days = is_within_a_day and _are_below(steps := _steps(first), _TOO_BRIEF) and steps.mean() < _TOO_BRIEF
    else:
        # Only the starts, or only the durations, may be days.
        begin_at_once = first.max() < SECOND and len(rows.recording.names) == 1
        are_days = _are_below(last - first, _BRIEF if is_within_a_day else _TOO_BRIEF)
        are_days |= begin_at_once and _are_below(_steps(first), _TOO_BRIEF)
    if are_days:
        option, remedy = origin.option("time-unit"), _AS_SECONDS
        if is_within_a_day and origin.role != "UEM" and not origin.has_stated_unit:
            remedy += f", or pass {option} days. If they are seconds, pass {option} s"
        fault = "these times are far too close for seconds, and may be a spreadsheet's fractions of a day"
        origin.defer("times", int(rows.line[0]), f"{fault}. {remedy}")
    elif origin.may_group_thousands and isinstance(rows, Transcript) and len(rows) > 1 and not last.any():
        fault = "every time is 0, as when a spreadsheet saves fractions of a day as it shows them"
        origin.defer("times", int(rows.line[0]), f"{fault}. {_AS_SECONDS}, or remove their columns")
