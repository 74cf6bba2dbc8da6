"""What the figures and the page draw of one recording. Long ones are thinned."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rtscore.metrics.localization.grouping import groups_of
from rtscore.metrics.localization.timeline import Placed
from rtscore.model.arrays import ranges
from rtscore.model.result import Details
from rtscore.model.times import Floats, Integers

_MOST_POINTS, _WORST_POINTS = 5000, 20


def drawn(times: Integers) -> Integers:
    """Which of these sorted times to draw: all of a few, and of many those that come next after evenly spaced ones."""
    if len(times) <= _MOST_POINTS:
        return np.arange(len(times))
    spaced = times[0] + np.linspace(0, times[-1] - times[0], _MOST_POINTS).astype(np.int64)
    chosen = np.unique(times[np.searchsorted(times, spaced)])
    first = np.searchsorted(times, chosen)
    return ranges(first, np.searchsorted(times, chosen, side="right") - first)[0]


def drawn_errors(times: Integers, errors: Floats) -> Integers:
    """Thinning must not hide the worst."""
    return np.union1d(drawn(times), np.argsort(-errors)[:_WORST_POINTS])


class Path(NamedTuple):
    name: str
    time: Integers
    position: Floats


class Trace(NamedTuple):
    time: Integers
    speaker: Integers
    position: Floats

    def by_name(self, names: list[str] | dict[int, str]) -> list[Path]:
        shown = drawn(self.time)
        groups = [shown[each] for each in groups_of(self.speaker[shown])]
        return [Path(names[self.speaker[each[0]]], self.time[each], self.position[each]) for each in groups]


def trace_of(placed: Placed, entries: Integers) -> Trace:
    entries = entries[drawn(placed.time[entries])]
    return Trace(placed.time[entries], placed.speaker[entries], placed.position[entries])


class Picture(NamedTuple):
    """Positions and errors are in millimetres. For directions they are in degrees, as azimuth and elevation."""

    talkers: list[Path]
    estimates: list[Path]
    # For each error: its time and size, where the talker is, and how many millimetres from the array, if known.
    times: Integers
    errors: Floats
    places: Floats
    distances: Floats | None = None
    # The times of each kind of event that has no error.
    marks: tuple[tuple[str, Integers], ...] = ()
    measure: str = "error"
    of_directions: bool = False
    # The estimate of each error, where an error has just one.
    answers: Floats | None = None
    # Where an error belongs to a time, `places` has each talker of that time, and this has the talker's own error.
    own_errors: Floats | None = None


def marks_at(missed: Integers, false_alarms: Integers) -> tuple[tuple[str, Integers], ...]:
    return ("missed", missed[drawn(missed)]), ("false_alarm", false_alarms[drawn(false_alarms)])


class Pictured(Details):
    def picture(self) -> Picture:
        raise NotImplementedError


@dataclass(frozen=True, repr=False)
class Drawn(Pictured):
    """Details that keep nothing but their picture."""

    drawing: Picture

    def picture(self) -> Picture:
        return self.drawing
