"""One recording's errors of position or direction, for looking up by time."""

from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rtscore.model.result import Details
from rtscore.model.times import SECOND, Floats, Integers, Intervals

if TYPE_CHECKING:
    from rtscore.model.happenings import Happenings, Index


class PlaceError(NamedTuple):
    """`kind` is located, missed or false_alarm. Only what is located has the last four, and only a miss lasts.

    Times are in seconds. Positions and sizes are in millimetres, or for directions in degrees.
    """

    kind: str
    start: float
    end: float
    speaker: str | None = None
    size: float | None = None
    reference: tuple[float, ...] | None = None
    estimate: tuple[float, ...] | None = None


class Compared(NamedTuple):
    """Each comparison of an estimate with a talker, with the error and the weight that it was scored with."""

    time: Integers
    talker: Integers
    truth: Floats
    estimate: Floats
    error: Floats
    weight: Floats
    # The talker speaks from this time until that one.
    since: Integers
    until: Integers


class Course(NamedTuple):
    """All that was judged in a recording. Talkers are numbered as in `names`."""

    names: list[str]
    compared: Compared
    missed: Intervals
    false_alarms: Integers
    turns: Intervals
    talker_of_turn: Integers


def _errors(course: Course) -> list[PlaceError]:
    rows = zip(*(each.tolist() for each in course.compared), strict=True)
    errors = [
        PlaceError("located", time / SECOND, time / SECOND, course.names[talker], size, tuple(truth), tuple(estimate))
        for time, talker, truth, estimate, size, *_ in rows
    ]
    errors += [PlaceError("missed", *span) for span in (np.column_stack(course.missed.union()) / SECOND).tolist()]
    return errors + [PlaceError("false_alarm", time, time) for time in (course.false_alarms / SECOND).tolist()]


class PlacesInTime(Details):
    def course(self) -> Course:
        raise NotImplementedError

    @cached_property
    def _index(self) -> "Index[PlaceError]":
        from rtscore.model.happenings import Index, Spoken

        course = self.course()
        turns = [
            Spoken("reference", course.names[talker], start / SECOND, end / SECOND, "")
            for talker in np.unique(course.talker_of_turn).tolist()
            for start, end in np.column_stack(
                Intervals(*(each[course.talker_of_turn == talker] for each in course.turns)).union()
            ).tolist()
        ]
        return Index(((each.start, each.end, each) for each in _errors(course)), turns, [])

    def between(self, start: float, end: float) -> "Happenings[PlaceError]":
        """The errors and the reference's turns between two times in seconds."""
        return self._index.between(start, end)
