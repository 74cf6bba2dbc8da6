"""Adding up errors by cause, and keeping the worst moments of each."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

import numpy as np

from rtscore.model.causes import Cause, Explanation, Faults, Located, Moment
from rtscore.model.lazy import Document, LazyList
from rtscore.model.pairing import Match, Matches
from rtscore.model.times import SECOND, UNTIMED, Flags, Integers

MOMENTS = 5
# Below this share, a cause is rounding error.
_NOTHING = 1e-9


def joined(faults: Faults, opens: Flags) -> Faults:
    """One row for each run of rows. `opens` marks the first of each."""
    if not len(first := np.flatnonzero(opens)):
        return faults
    start, end = np.minimum.reduceat(faults.start, first), np.maximum.reduceat(faults.end, first)
    return Faults(faults.place[first], start, end, np.add.reduceat(faults.amount, first), faults.cause[first])


def quantity(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}" + ("" if round(count) == 1 else "s")


def _place(matches: Matches, index: int) -> tuple[str, str]:
    """The recording, and the channel if it has several. Those follow one another."""
    recording = matches.recordings[index]
    has_several = matches.recordings[max(index - 1, 0) : index + 2].count(recording) > 1
    return recording, matches.channels[index] if has_several else ""


class Ledger:
    """Faults name their cause by its index in `causes`, and their place by its index in `matches`."""

    def __init__(self, causes: Sequence[str], matches: Sequence[Match]) -> None:
        self._matches = Matches.of(matches)
        self._located = Located([], LazyList(partial(_place, self._matches), len(matches)), list(causes))
        self._amounts, self._counts = np.zeros(len(causes)), np.zeros(len(causes), np.int64)
        self._worst: list[list[Moment]] = [[] for _ in causes]

    def amount(self, cause: int) -> float:
        return float(self._amounts[cause])

    def count(self, cause: int) -> int:
        return int(self._counts[cause])

    def label(self, place: int) -> str:
        return ":".join(filter(None, self._located.places[place]))

    def add(self, faults: Faults, describe: Callable[[int], str], steps: Integers | None = None) -> None:
        """Each row may become a moment. `describe` gives the note of a row that does."""
        self._located.faults.append(faults)
        self._amounts += np.bincount(faults.cause, faults.amount, len(self._worst))
        self._counts += np.bincount(faults.cause[faults.amount > 0], minlength=len(self._worst))
        least = np.array([worst[-1].amount if len(worst) == MOMENTS else _NOTHING for worst in self._worst])
        rivals = np.flatnonzero(faults.amount >= least[faults.cause])
        for cause in np.flatnonzero(np.bincount(faults.cause[rivals])).tolist():
            rows = rivals[faults.cause[rivals] == cause]
            # Only rows that can stay among the worst are put in order and described.
            amounts = np.append(faults.amount[rows], [each.amount for each in self._worst[cause]])
            rows = rows[faults.amount[rows] >= np.sort(amounts)[-MOMENTS:][0]]
            # Ties go by name, so that the order of a file's recordings does not choose among them.
            places = faults.place[rows].tolist()
            names = ([each[place] for place in places] for each in (self._matches.channels, self._matches.recordings))
            rows = rows[np.lexsort((faults.end[rows], faults.start[rows], *names, -faults.amount[rows]))[:MOMENTS]]
            moments = [*self._worst[cause], *(self._moment(faults, row, describe(row), steps) for row in rows.tolist())]
            moments.sort(key=lambda each: (-each.amount, each.recording, each.channel, each.start or 0, each.end or 0))
            self._worst[cause] = moments[:MOMENTS]

    def _moment(self, faults: Faults, row: int, note: str, steps: Integers | None) -> Moment:
        start, end = (None if each[row] == UNTIMED else int(each[row]) / SECOND for each in (faults.start, faults.end))
        recording, channel = self._located.places[int(faults.place[row])]
        step = None if steps is None else int(steps[row])
        return Moment(recording, channel, start, end, float(faults.amount[row]), note, step)

    def explanation(self, sentences: Mapping[int, str], notes: Sequence[str], measures: Document) -> Explanation:
        """`sentences` is by cause. Causes that have no error are left out."""
        total = float(self._amounts.sum())
        causes = {
            self._located.causes[cause]: Cause(self.amount(cause) / total, sentences[cause], self._worst[cause])
            for cause in np.argsort(-self._amounts, kind="stable").tolist()
            if self.amount(cause) > _NOTHING * max(total, 1)
        }
        return Explanation(causes, tuple(notes), measures, self._located)
