"""Why positions and directions are wrong.

    estimate(t) = talker(t - lag) + offset + residual

The offset is the median difference. It and the lag are common to all recordings, but for those whose own stand out.
Stray estimates pull neither. An estimate whose residual is far beyond the usual is an outlier, with all of its squared
error. Any other shares its squared error among the offset, the lag and jitter, as the squares of those three terms do.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from rtscore.metrics.ledger import Ledger, joined
from rtscore.metrics.localization.by_time import Compared
from rtscore.metrics.localization.grouping import groups_of
from rtscore.model.arrays import changes
from rtscore.model.causes import Explanation, Faults
from rtscore.model.lazy import Document
from rtscore.model.pairing import Match
from rtscore.model.times import SECOND, Floats, Integers, Intervals

_LONGEST_LAG = 3 * SECOND
# The lag is sought in these steps, each around the best of the last.
_LAG_STEPS = [each * SECOND // 100 for each in (20, 10, 5, 3, 2, 1)]
# A lag must take this much off the mean distance, or it is only a fit to noise.
_LEAST_GAIN = 0.02
# A pause hides part of a lag. So one that has estimates come from silence costs up to this much more.
_COST_OF_SILENCE = 0.1
# A recording's own lag must take more off, and from more estimates. The search ends at the second that has none.
_LEAST_OWN_GAIN, _FEWEST_FOR_OWN_LAG, _MISSES = 0.2, 30, 2
_FEWEST_TO_FIT, _MOST_TO_FIT = 10, 2000
_OUTLIER_IN_MEDIANS = 4
# A recording has an offset of its own if that is about three standard errors from the common one.
_BEYOND_CHANCE = 15
_MOMENT = 5 * SECOND
# A term with less than this share is only what fitting leaves.
_LEAST_SHARE = 0.001


class Why(IntEnum):
    OFFSET = 0
    LAG = 1
    OUTLIERS = 2
    JITTER = 3


class Space:
    """Positions in millimetres."""

    axes: tuple[str, ...] = ("x", "y", "z")
    # No smaller residual is an outlier, and a faster move between two estimates is a change of talker.
    least_outlier, fastest = 300.0, 5000.0

    def difference(self, first: Floats, second: Floats) -> Floats:
        return first - second

    def squares(self, differences: Floats, at: Floats) -> Floats:
        return np.asarray(np.einsum("ij,ij->i", differences, differences))

    def amount(self, size: float) -> str:
        return f"{round(size):,} mm"


class Sphere(Space):
    """Directions as azimuth and elevation, in degrees."""

    axes = ("azimuth", "elevation")
    least_outlier, fastest = 10.0, 200.0

    def difference(self, first: Floats, second: Floats) -> Floats:
        return (first - second + 180) % 360 - 180

    def squares(self, differences: Floats, at: Floats) -> Floats:
        return np.asarray((differences[:, 0] * np.cos(np.radians(at[:, 1]))) ** 2 + differences[:, 1] ** 2)

    def amount(self, size: float) -> str:
        return f"{round(size, 1) + 0.0:g}°"


class _Lag(NamedTuple):
    time: int = 0
    # Whether estimates also stay that long with the talker before.
    crosses_turns: bool = False


@dataclass(frozen=True)
class _Tracks:
    """All recordings' comparisons, by recording and then by time."""

    place: Integers
    rows: Compared
    space: Space

    @cached_property
    def clock(self) -> Integers:
        """Their times, with the recordings end to end and long silences cut short."""
        steps = np.diff(self.rows.time, prepend=self.rows.time[0]).clip(0, 10 * _LONGEST_LAG)
        return np.where(changes(self.place), 10 * _LONGEST_LAG, steps).cumsum()

    @cached_property
    def _spoken(self) -> Intervals:
        """For each row, the reference's turn on that clock. It tells when the talker changed between two rows."""
        return Intervals(*(self.clock + each - self.rows.time for each in (self.rows.since, self.rows.until)))

    @cached_property
    def _speech(self) -> Intervals:
        return self._spoken.union()

    def _speaking(self, rows: Integers, then: Integers) -> Integers:
        """A row of whoever spoke at each time, or had stopped within a second. That is the given row if it can be."""
        since, until = self._spoken
        before = (self.clock.searchsorted(then, side="right") - 1).clip(0)
        after = np.minimum(before + 1, len(self.clock) - 1)
        other = np.where((then >= until[before]) & (then >= since[after]), after, before)
        is_own = (since[rows] <= then) & (then < until[rows])
        is_other = ~is_own & (since[other] <= then) & (then < until[other] + SECOND)
        is_other &= self.place[other] == self.place[rows]
        return np.where(is_other, other, rows)

    @cached_property
    def _turns(self) -> tuple[Integers, Integers, Integers, Integers]:
        """Turns end to end: the rows in that order and their times, and for each row its turn's first and last."""
        order = np.lexsort((self.rows.talker, self.place))
        time, truth = self.clock[order], self.rows.truth[order]
        opens, step = changes(self.place[order], self.rows.talker[order]), np.diff(time)
        moved = self.space.squares(self.space.difference(truth[1:], truth[:-1]), truth[1:]) ** 0.5
        usual = np.median(step[~opens[1:]]) if not opens.all() else 0
        # Talkers who have no ids change where the position jumps: too fast, or from one turn to the next.
        may_change = (moved > self.space.fastest * step / SECOND) | changes(self.rows.since[order])[1:]
        opens[1:] |= (step > 2.5 * usual) | (may_change & (moved > self.space.least_outlier))
        turn = np.empty(len(order), np.int64)
        turn[order] = opens.cumsum() - 1
        first = np.flatnonzero(opens)
        laid = np.append(0, np.where(opens[1:], 1, step)).cumsum()
        return order, laid, first[turn], (np.append(first[1:], len(order)) - 1)[turn]

    def _between_rows(self, laid_times: Integers) -> Floats:
        (order, laid, _, _), truth = self._turns, self.rows.truth
        before = laid.searchsorted(laid_times, side="right") - 1
        after = np.minimum(before + 1, len(laid) - 1)
        fraction = (laid_times - laid[before]) / np.maximum(laid[after] - laid[before], 1)
        start, end = truth[order[before]], truth[order[after]]
        return np.asarray(start + self.space.difference(end, start) * fraction[:, None])

    def earlier(self, rows: Integers, lag: _Lag) -> Floats:
        """Where each row's talker was that long before. Beyond the turn's rows, they move on as they did at its end."""
        order, laid, first, last = self._turns
        begins, ends, then = laid[first[rows]], laid[last[rows]], self.clock[rows] - lag.time
        wanted = begins + then - self.clock[order[first[rows]]]
        within = wanted.clip(begins, ends)
        place, outside = self._between_rows(within), np.flatnonzero(wanted != within)
        mirrored = (2 * within - wanted).clip(begins, ends)[outside]
        place[outside] += self.space.difference(place[outside], self._between_rows(mirrored))
        if lag.crosses_turns:
            other = self._speaking(rows[outside], then[outside])
            is_other = other != rows[outside]
            place[outside[is_other]] = self.rows.truth[other[is_other]]
        return place

    def centre(self, differences: Floats) -> Floats:
        """The median, taken around one of them so that directions on both sides of 180° count as near."""
        middle = differences[np.abs(differences[:, 0]).argpartition(len(differences) // 2)[len(differences) // 2]]
        around = np.median(self.space.difference(differences, middle), axis=0)
        return self.space.difference(middle, -around)

    @cached_property
    def recordings(self) -> list[Integers]:
        return np.split(np.arange(len(self.place)), np.flatnonzero(changes(self.place))[1:])

    def fitted(self, earlier: Floats) -> tuple[Floats, Floats]:
        """For each row, given where the talker was a lag before: the offset, and the square of the residual."""
        space = self.space
        differences = space.difference(self.rows.estimate, earlier)
        offset = np.tile(shared := self.centre(differences), (len(earlier), 1))
        for own in self.recordings:
            if len(own) >= _FEWEST_TO_FIT:
                centre = self.centre(differences[own])
                scatter = np.median(space.squares(space.difference(differences[own], centre), earlier[own]))
                if np.sum(space.difference(centre, shared) ** 2) * len(own) > _BEYOND_CHANCE * scatter:
                    offset[own] = centre
        return offset, space.squares(space.difference(differences, offset), earlier)

    def lag(self, rows: Integers, offset: Floats, otherwise: _Lag, least_gain: float) -> _Lag:
        """The one that leaves these rows the least mean distance, if it gains enough on `otherwise`."""
        # Rows at even steps could keep in time with the turns. Steps of the golden ratio cannot.
        spread = np.arange(_MOST_TO_FIT) * (5**0.5 - 1) / 2 % 1
        rows = rows[np.unique((spread * len(rows)).astype(np.int64))]
        estimates = self.rows.estimate[rows] - offset[rows]

        @cache
        def cost(lag: _Lag) -> float:
            earlier = self.earlier(rows, lag)
            left = self.space.difference(estimates, earlier)
            distance = np.mean(self.space.squares(left - np.median(left, axis=0), earlier) ** 0.5)
            silent = np.mean(self._speech.locate(self.clock[rows] - lag.time) < 0) if lag.crosses_turns else 0
            # The least bit more, so that silence also tells perfect fits apart.
            return round(float((distance + 0.01) * (1 + _COST_OF_SILENCE * silent)), 6)

        times = sorted(range(-_LONGEST_LAG, _LONGEST_LAG + 1, _LAG_STEPS[0]), key=abs)
        found = [min((_Lag(time, crosses) for time in times), key=cost) for crosses in (False, True)]
        for step in _LAG_STEPS[1:]:
            found = [min((_Lag(time + by, crosses) for by in (0, step, -step)), key=cost) for time, crosses in found]
        best = min(found, key=cost)
        return best if cost(best) < (1 - least_gain) * cost(otherwise) else otherwise

    def lags(self) -> tuple[Integers, Floats]:
        """For each row, its recording's lag and where the talker was that long before."""
        rows, common = np.arange(len(self.place)), _Lag()
        offset, _ = self.fitted(self.rows.truth)
        if len(rows) >= _FEWEST_TO_FIT:
            common = self.lag(rows, offset, common, _LEAST_GAIN)
        lags, earlier, misses = np.full(len(rows), common.time), self.earlier(rows, common), 0
        if len(self.recordings) == 1:
            return lags, earlier
        left = self.fitted(earlier)[1] ** 0.5
        long_enough = (own for own in self.recordings if len(own) >= _FEWEST_FOR_OWN_LAG)
        for own in sorted(long_enough, key=lambda own: -left[own].mean()):
            lag = self.lag(own, offset, common, _LEAST_OWN_GAIN)
            lags[own], earlier[own] = lag.time, self.earlier(own, lag)
            misses += lag == common
            if misses == _MISSES:
                break
        return lags, earlier


def _outlier_limits(tracks: _Tracks, residual: Floats) -> Floats:
    """A talker who is harder to locate than the others gets up to twice their room."""
    usual = np.full(len(residual), np.median(residual))
    for own in groups_of(tracks.place * (tracks.rows.talker.max() + 2) + tracks.rows.talker):
        usual[own] = np.median(residual[own]).clip(usual[own[0]], 4 * usual[own[0]])
    return np.asarray(np.maximum(_OUTLIER_IN_MEDIANS * usual**0.5, tracks.space.least_outlier))


def _enter(ledger: Ledger, tracks: _Tracks, cause: Why, amount: Floats) -> None:
    """Outliers are one moment for as long as they last, and the other causes a few seconds at a time."""
    if not len(rows := np.flatnonzero(amount > 0)):
        return
    time, error, place = tracks.rows.time[rows], tracks.rows.error[rows], tracks.place[rows]
    opens = changes(place) if cause is Why.OUTLIERS else changes(place, time // _MOMENT)
    opens[1:] |= np.diff(time) > SECOND
    worst = np.maximum.reduceat(error, np.flatnonzero(opens))
    faults = joined(Faults(place, time, time, amount[rows], np.full(len(rows), cause)), opens)
    ledger.add(faults, lambda row: f"up to {tracks.space.amount(worst[row])} off")


def _lag_in_words(lags: Integers) -> tuple[str, str, float | None]:
    """The cause's sentence, a note and the measure. There is no measure where one number would not be true."""
    least, most = int(lags.min()) / SECOND, int(lags.max()) / SECOND
    if max(-least, most) > _LONGEST_LAG / SECOND:
        beyond = f"Estimates are out of step with the talker by over {_LONGEST_LAG / SECOND:g} s."
        return beyond, "The lag is too long to measure here: try rtscore calibrate.", None
    if least != most:
        varied = "Estimates are out of step with the talker, differently in each recording."
        return varied, f"The measured lag is between {least:g} and {most:g} s, by recording.", None
    sentence = f"Estimates {'trail' if most > 0 else 'lead'} the talker by {abs(most):g} s."
    return sentence, f"The measured lag is {most:g} s." if most else "No lag shows.", most


def explain_positions(matches: Sequence[Match], compared: Sequence[Compared], space: Space) -> Explanation:
    """`compared` has an entry for each match."""
    ledger = Ledger([each.name.lower() for each in Why], matches)
    place = np.arange(len(compared)).repeat([len(each.time) for each in compared])
    if not len(place):
        return ledger.explanation({}, [], {})
    rows = Compared._make(map(np.concatenate, zip(*compared, strict=True)))
    order = np.lexsort((rows.time, place))
    tracks = _Tracks(place[order], rows := Compared._make(each[order] for each in rows), space)

    lags, earlier = tracks.lags()
    offset, residual = tracks.fitted(earlier)
    if len(place) < _FEWEST_TO_FIT:
        offset, residual = offset * 0, rows.error**2
    limit = _outlier_limits(tracks, residual)
    terms = {
        Why.OFFSET: space.squares(offset, earlier),
        Why.LAG: space.squares(space.difference(earlier, rows.truth), earlier),
        # The least bit more, so that an error that no term has is jitter.
        Why.JITTER: residual + 1e-12,
    }
    # Where the talker was a lag before is partly a guess, and the farther they went the worse it is.
    is_outlier = (residual > np.maximum(limit**2, terms[Why.LAG])) & (rows.error > space.least_outlier)
    squared, whole = rows.weight * rows.error**2, sum(terms.values())
    _enter(ledger, tracks, Why.OUTLIERS, squared * is_outlier)
    parts = {cause: squared * ~is_outlier * term / whole for cause, term in terms.items()}
    largest = max(parts, key=lambda cause: parts[cause].sum())
    for cause in [each for each in parts if each != largest and parts[each].sum() < _LEAST_SHARE * squared.sum()]:
        parts[largest] += parts.pop(cause)
    for cause, part in parts.items():
        _enter(ledger, tracks, cause, part)

    def typical(squares: Floats) -> float:
        return float(np.average(squares, weights=rows.weight) ** 0.5)

    usual, size = tracks.centre(offset), typical(terms[Why.OFFSET])
    varies = typical(space.squares(space.difference(offset, usual), earlier)) > size / 2
    jitter, stray = typical(residual * ~is_outlier), float(np.average(is_outlier, weights=rows.weight))
    about_lag, lag_note, lag = _lag_in_words(lags)
    sentences: dict[int, str] = {
        Why.OFFSET: f"Estimates are off to one side by {space.amount(size)}"
        + (", differently in each recording." if varies else "."),
        Why.LAG: about_lag,
        Why.OUTLIERS: f"{stray:.1%} of the estimates stray more than {space.amount(limit.min())} from the rest.",
        Why.JITTER: f"Estimates scatter around the talker by {space.amount(jitter)}.",
    }
    by_axis = dict(zip(space.axes, usual.tolist(), strict=False))
    measured = "The offset differs between recordings, and its median is" if varies else "The measured offset is"
    notes = [f"{measured} {', '.join(f'{space.amount(by)} in {axis}' for axis, by in by_axis.items())}.", lag_note]
    measures: Document = {"offset": list(by_axis.values()), "lag": lag}
    if len(place) < _FEWEST_TO_FIT:
        sentences[Why.JITTER] = f"Estimates are {space.amount(jitter)} from the talker, and too few to tell why."
        notes, measures = [f"Fewer than {_FEWEST_TO_FIT} estimates are too few to measure an offset or a lag."], {}
    return ledger.explanation(sentences, notes, measures)
