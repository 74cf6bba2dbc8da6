"""When each talker is there, where a reference's tracks cannot be read a row at a time.

A talker who is tracked more slowly than another would seem silent between rows. So would a body whose trajectory has a
hole. Such a reference is put on one series of times, as with `--speech`.
"""

import numpy as np

from rtscore.metrics.localization import coordinates
from rtscore.metrics.localization.lost import lost_rows
from rtscore.metrics.localization.options import PositionOptions
from rtscore.metrics.localization.steps import ADJACENT, are_alike, output_step
from rtscore.metrics.localization.timeline import holds_of, moment_of, step_of
from rtscore.model.errors import InputError
from rtscore.model.positions import Positions
from rtscore.model.times import FOREVER, SECOND, Integers, Intervals

_FEWEST_SPACINGS = 10
_OTHER_RATE = 1.01
# Nobody speaks for as short a time as this.
_NO_TURN = SECOND // 10
# This many of the others' rows between a talker's evenly spaced ones, in all, are no chance.
_ROWS_BETWEEN = 16


def _steady_step(times: Integers, silences: Integers) -> int:
    """The step, if most spacings are alike and have no row of silence in them. Otherwise 0."""
    spacings = np.diff(times)
    step = output_step(spacings, 50)
    is_unbroken = np.searchsorted(silences, times[:-1], side="right") >= np.searchsorted(silences, times[1:])
    return step if (are_alike(spacings, step) & is_unbroken).sum() > max(len(spacings) / 2, _FEWEST_SPACINGS) else 0


def _is_outpaced(slow: Integers, step: int, fast: Integers) -> bool:
    """Whether the other track has more rows than this one while both run. Jitter changes steps, but not that."""
    between = np.diff(np.searchsorted(fast, slow))[are_alike(np.diff(slow), step)]
    return bool((between > 1).sum() > max(_FEWEST_SPACINGS, (_OTHER_RATE - 1) * np.count_nonzero(between)))


def _refuse_rare_rows(rows: Positions, name: str, own: Integers, others: Integers) -> None:
    """A talker who is placed for a row at a time may speak all the while, or only for some of it."""
    step, spacings = coordinates.typical_step(others), np.diff(own)
    # Where the others' rows make room for one, it is a turn.
    before = others[(np.searchsorted(others, own, side="right") - 1).clip(0)]
    after = others[np.searchsorted(others, own).clip(max=len(others) - 1)]
    if not step or np.median(after - before) > ADJACENT * step:
        return
    between = np.diff(np.searchsorted(others, own))
    is_even = are_alike(spacings, coordinates.typical_step(own)) & (between > 1)
    is_periodic = is_even.sum() >= max(3, 0.7 * len(spacings)) and between[is_even].sum() >= _ROWS_BETWEEN
    are_lone = (between >= _FEWEST_SPACINGS).all() and len(others) >= _FEWEST_SPACINGS * len(own)
    spans_all = own[0] <= others[0] and own[-1] >= others[-1] - step
    if is_periodic or (are_lone and (step < _NO_TURN or spans_all)):
        raise InputError(
            f"the talker {name} is placed only now and then, and another far more often. Say who speaks when with "
            "--speech, or give each talker rows at the same rate",
            rows.origin,
        )


def presence_of(rows: Positions, options: PositionOptions) -> dict[int, Intervals]:
    """By the code of each talker. Empty where the rows serve as they are."""
    codes, names = rows.speaker.codes, rows.speaker.names
    talkers = [names.index(name) for name in rows.speaker.used() if name]
    unnamed = np.flatnonzero(codes == names.index("")) if "" in names else np.empty(0, np.int64)
    if len(talkers) < 2 or (rows.talkers > 0).any() or rows.noises.any() or not np.isnan(rows.x[unnamed]).all():
        return {}

    def times_of(talker: int) -> Integers:
        return coordinates.distinct(rows.time[codes == talker])

    if "tum-talkers" in rows.remarks.formats:
        return {talker: Intervals((own := times_of(talker))[:1], own[-1:] + 1) for talker in talkers}
    silences = coordinates.distinct(rows.time[unnamed])
    steps = {talker: _steady_step(times_of(talker), silences) for talker in talkers}
    fastest = min(talkers, key=lambda talker: steps[talker] or FOREVER)
    for talker in talkers:
        if not steps[talker]:
            _refuse_rare_rows(rows, names[talker], times_of(talker), coordinates.distinct(rows.time[codes != talker]))
    slower = (talker for talker in talkers if steps[talker] > _OTHER_RATE * steps[fastest])
    if not any(_is_outpaced(times_of(talker), steps[talker], times_of(fastest)) for talker in slower):
        return {}
    is_there, found = ~np.isnan(rows.x) | lost_rows(rows, options), {}
    every = coordinates.distinct(rows.time)
    for talker, step in steps.items():
        stamps = Intervals(*[np.union1d(times_of(talker), silences)] * 2)
        holds = holds_of(stamps, step or step_of(Intervals(every, every)))
        # Nothing shows that a talker is away if no row is due between theirs and an end of the recording.
        if stamps.start[0] - every[0] < step:
            holds.start[0] = every[0]
        if every[-1] - stamps.end[-1] < step:
            holds.end[-1] = every[-1] + 1
        there = moment_of(rows.time[is_there & (codes == talker)], stamps)
        # A slow row may hold for longer than the recording lasts.
        found[talker] = Intervals(*(each[there].clip(every[0], every[-1] + 1) for each in holds)).union()
    return found
