"""A reference of positions in continuous time.

A row holds for half the reference's usual step on each side, or until halfway to a row that follows it. Within a
talker's turn, the position is interpolated linearly between rows. Before the first and after the last, it stays.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rtscore.metrics.localization.coordinates import distinct, millimetres
from rtscore.metrics.localization.grouping import last_of_chains, lowest_free, ordered
from rtscore.metrics.localization.matching import cheapest_pairs
from rtscore.metrics.localization.options import PositionOptions
from rtscore.metrics.localization.steps import ADJACENT, FRAME, ON_TIME, are_alike, output_step, usual
from rtscore.model.arrays import changes, constant
from rtscore.model.positions import Positions
from rtscore.model.table import ranges
from rtscore.model.times import SECOND, Flags, Floats, Integers, Intervals

_LONGEST_STEP = 10 * SECOND
_BLOCK = 1 << 16
# More rows than this at one time are a map of scores, and not talkers.
_MOST_FOLLOWED = 10
# Where talkers have no ids, a move both longer and faster than these is a change of talker.
_JUMP_MM, JUMP_MM_PER_SECOND = 500, 3000


class Placed(NamedTuple):
    """The rows that have coordinates, sorted by time and then position. A repeated row counts once."""

    row: Integers
    time: Integers
    position: Floats
    speaker: Integers
    # From 0, among rows with the same time and speaker. It tells apart talkers who have no ids.
    number: Integers

    @property
    def track(self) -> Integers:
        numbers = int(self.number.max(initial=0)) + 1
        return self.speaker if numbers == 1 else self.speaker * numbers + self.number


def is_named(rows: Positions) -> Flags:
    return rows.speaker.lookup(bool, bool)


def _numbers_by_nearness(times: Integers, points: Floats) -> Integers:
    """Rows without ids pair with those of the next time by nearness, and keep their number while they last."""
    first = np.flatnonzero(changes(times))
    size = np.diff(first, append=len(times))
    later, earlier = ranges(first[1:].repeat(size[:-1]), size[1:].repeat(size[:-1]))
    # The root favours one short move, or a talker would change places with strays that fall on either side.
    costs = np.sqrt(np.linalg.norm(points[later] - points[earlier], axis=1))
    paired = cheapest_pairs(costs, size[:-1], size[1:])
    following = np.arange(len(times))
    following[earlier[paired]] = later[paired]
    last = last_of_chains(following)
    begins = np.sort(np.unique(last, return_index=True)[1])
    numbers = np.zeros(len(times), np.int64)
    numbers[last[begins]] = lowest_free(times[begins], times[last[begins]])
    return numbers[last]


def placed_rows(rows: Positions, options: PositionOptions) -> Placed:
    axes, codes = (rows.x, rows.y, rows.z)[: options.dimensions], rows.speaker.codes
    # Sorting by position keeps names and line order from deciding a tie.
    row = ordered(rows.time, codes, *axes)
    row = row[~np.isnan(rows.x)[row]]
    row = row[changes(*(each[row] for each in axes), rows.time[row], codes[row])]
    time, speaker, number = rows.time[row], codes[row].astype(np.int64), np.zeros(len(row), np.int64)
    if not (is_first := changes(time)).all():
        key = is_first.cumsum() * len(rows.speaker.names) + speaker
        order, index = np.argsort(key, kind="stable"), np.arange(len(row))
        number[order] = index - np.maximum.accumulate(np.where(changes(key[order]), index, 0))
    position = millimetres(rows, options, row)
    if not number.any():
        number = constant(0, len(row), np.int64)
    elif 0 < number[unnamed := ~is_named(rows)[row]].max(initial=0) < _MOST_FOLLOWED:
        number[unnamed] = _numbers_by_nearness(time[unnamed], np.nan_to_num(position[unnamed]))
    return Placed(row, time, position, speaker, number)


def moments_of(rows: Positions) -> Intervals:
    """The first and last stamp of each moment.

    A moment is usually one stamp. But talkers who are tracked at once are often stamped in turn, so that one's row
    falls between two of another's that follow each other. Each round of such rows is one moment.
    """
    times = distinct(rows.time)
    if len(rows.speaker.used()) < 2:
        return Intervals(times, times)
    stamp = np.searchsorted(times, rows.time)
    of_talker = np.flatnonzero(is_named(rows) | ~np.isnan(rows.x))
    key = rows.speaker.codes[of_talker].astype(np.int64) * len(times) + stamp[of_talker]
    of_talker = of_talker[np.argsort(key, kind="stable")]
    own = stamp[of_talker]
    follows = ~changes(rows.speaker.codes[of_talker])[1:] & (np.diff(own) > 0)
    before, after = own[:-1][follows], own[1:][follows]
    spacings = times[after] - times[before]
    # The lower quartile is the step even where turns are a row or two long. Room for another's turn takes two steps.
    step = output_step(spacings, 25)
    unbroken = spacings < 1.75 * step
    opened = np.bincount(before[unbroken] + 1, minlength=len(times))
    crossed = (opened - np.bincount(after[unbroken], minlength=len(times))).cumsum() > 0

    previous = np.full(len(times), -1)
    np.maximum.at(previous, after, before)
    has_talker = np.bincount(own, minlength=len(times)) > 0
    is_changeover = has_talker[1:] & has_talker[:-1] & (previous[1:] < np.arange(len(times) - 1))
    # Irregular stamps around a very short turn can cross by chance. Stamping in turn does so at most changes.
    in_turn = crossed.sum() >= max(is_changeover.sum() / 3, 2)
    close = np.diff(times) <= step * (0.6 if in_turn else 0.1)
    first = np.arange(len(times))
    for each in (np.flatnonzero(is_changeover & close & (crossed[1:] | crossed[:-1])) + 1).tolist():
        if previous[each] < first[each - 1]:
            first[each] = first[each - 1]
    opens = changes(first)
    return Intervals(times[opens], times[np.roll(opens, -1)])


def moment_of(times: Integers, moments: Intervals) -> Integers:
    """The moment of each of a file's own stamps."""
    return np.searchsorted(moments.start, times, side="right") - 1


class _Curve(NamedTuple):
    """All turns laid end to end: the entries in that order and their times, and each turn's ends and its shift."""

    order: Integers
    times: Integers
    begins: Integers
    ends: Integers
    shift: Integers


@dataclass(frozen=True)
class Timeline:
    step: int
    # For each moment: its first and last stamp, the time for which it holds, and its counts.
    stamps: Intervals
    holds: Intervals
    talkers: Integers
    noises: Integers
    # Each moment's talkers are `size` entries of `placed`, from `first`.
    first: Integers
    size: Integers
    placed: Placed
    # For each entry of `placed`, an index into `turns`.
    turn: Integers
    turns: Intervals

    def known(self, stretches: Intervals) -> Intervals:
        """The first and the last stamp within each stretch, which must begin and end where rows hold."""
        first, last = self.holds.locate(stretches.start), self.holds.locate(stretches.end - 1)
        return Intervals(self.stamps.start[first], self.stamps.end[last])

    def runs(self, moments: Integers, *columns: NDArray[np.generic]) -> tuple[Intervals, Integers]:
        """The time for which these moments hold, joined where no column changes. Also the index of each first."""
        opens = changes(*columns)
        opens[1:] |= self.holds.start[moments[1:]] != self.holds.end[moments[:-1]]
        spans = Intervals(self.holds.start[moments[opens]], self.holds.end[moments[np.roll(opens, -1)]])
        return spans, np.flatnonzero(opens)

    @cached_property
    def _curve(self) -> _Curve:
        order = np.argsort(self.turn, kind="stable")
        times, sizes = self.placed.time[order], np.bincount(self.turn)
        begins, ends = times[sizes.cumsum() - sizes], times[sizes.cumsum() - 1]
        shift = (ends - begins + 1).cumsum() - ends
        times += shift.repeat(sizes)
        return _Curve(order, times, begins, ends, shift)

    def position_at(self, entries: Integers, times: Integers) -> Floats:
        """Where the talker of each of these entries of `placed` is at each time, within the entry's turn."""
        if len(times) > _BLOCK:
            # Interpolating takes many times the memory of its result.
            blocks = (slice(first, first + _BLOCK) for first in range(0, len(times), _BLOCK))
            return np.concatenate([self.position_at(entries[each], times[each]) for each in blocks])
        (order, known, begins, ends, shift), turn = self._curve, self.turn[entries]
        wanted = times.clip(begins[turn], ends[turn]) + shift[turn]
        before = np.searchsorted(known, wanted, side="right") - 1
        after = np.minimum(before + 1, len(known) - 1)
        fraction = (wanted - known[before]) / np.maximum(known[after] - known[before], 1)
        start, end = (self.placed.position.take(order[each], axis=0) for each in (before, after))
        return self.between(start, end, fraction[:, None])

    def between(self, start: Floats, end: Floats, fraction: Floats) -> Floats:
        return start + (end - start) * fraction

    def target_at(self, entries: Integers, times: Integers) -> Floats:
        """What an exact estimate of each of these talkers would be at each time."""
        return self.position_at(entries, times)


def step_of(stamps: Intervals) -> int:
    return min(usual(np.diff(stamps.start), 50) or FRAME, _LONGEST_STEP)


def _adjacent(gaps: Integers, step: int) -> Integers:
    """The gaps in which no row is missing. A run of like ones is a slower rate, such as another talker may have."""
    is_adjacent = gaps <= ADJACENT * step
    wide = np.flatnonzero(~is_adjacent & (gaps <= ON_TIME * SECOND))
    middle = wide[1:-1][wide[2:] - wide[:-2] == 2]
    middle = middle[are_alike(gaps[middle - 1], gaps[middle]) & are_alike(gaps[middle + 1], gaps[middle])]
    is_adjacent[np.concatenate([middle - 1, middle, middle + 1])] = True
    return np.flatnonzero(is_adjacent)


def holds_of(stamps: Intervals, step: int) -> Intervals:
    start, end = stamps.start - step // 2, stamps.end + (step + 1) // 2
    adjacent = _adjacent(stamps.start[1:] - stamps.end[:-1], step)
    end[adjacent] = start[adjacent + 1] = (stamps.end[adjacent] + stamps.start[adjacent + 1] + 1) // 2
    return Intervals(start, end)


def _turns(placed: Placed, moment: Integers, named: Flags, holds: Intervals) -> tuple[Integers, Intervals]:
    """A turn is one talker's rows at consecutive moments. It survives the short holes that irregular stamps leave."""
    track = placed.track
    order = np.argsort(track, kind="stable")
    moment = moment[order]
    opens = changes(track[order], moment - np.arange(len(order)))
    opens[1:] |= holds.start[moment[1:]] - holds.end[moment[:-1]] > SECOND
    unnamed = np.flatnonzero(~named[order] & ~opens)
    now, before = order[unnamed], order[unnamed - 1]
    moved = np.linalg.norm(placed.position[now] - placed.position[before], axis=1)
    plausible = np.maximum(_JUMP_MM, JUMP_MM_PER_SECOND * (placed.time[now] - placed.time[before]) / SECOND)
    opens[unnamed] = moved > plausible
    turn = np.empty(len(order), np.int64)
    turn[order] = opens.cumsum() - 1
    return turn, Intervals(holds.start[moment[opens]], holds.end[moment[np.roll(opens, -1)]])


def timeline_of(reference: Positions, options: PositionOptions) -> Timeline:
    stamps, placed = moments_of(reference), placed_rows(reference, options)
    step = step_of(stamps)
    holds, moment = holds_of(stamps, step), moment_of(placed.time, stamps)
    size = np.bincount(moment, minlength=len(stamps.start))
    talkers, noises = size, np.zeros(len(size), np.int64)
    if len(counting := np.flatnonzero((reference.talkers > 0) | (reference.noises > 0))):
        talkers, at = size.copy(), moment_of(reference.time[counting], stamps)
        np.maximum.at(talkers, at, reference.talkers[counting])
        np.maximum.at(noises, at, reference.noises[counting])
    turn, turns = _turns(placed, moment, is_named(reference)[placed.row], holds)
    return Timeline(step, stamps, holds, talkers, noises, size.cumsum() - size, size, placed, turn, turns)
