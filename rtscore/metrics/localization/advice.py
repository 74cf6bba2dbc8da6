"""Telling that a hypothesis of positions has other axes. Nothing is changed for it."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from rtscore.metrics.localization import coordinates, together
from rtscore.metrics.localization.judgement import LECTURER_FINE_MM
from rtscore.metrics.localization.options import PositionOptions
from rtscore.model.arrays import changes
from rtscore.model.pairing import Pairing
from rtscore.model.positions import Positions
from rtscore.model.table import ranges
from rtscore.model.times import SECOND, microseconds

_MOST_ESTIMATES, _FEWEST_ESTIMATES = 100, 5


def other_axes(
    read: Positions, pairing: Pairing[Positions], are_poor: Iterable[bool], options: PositionOptions
) -> tuple[str, ...]:
    """A warning, if some plainly fit the first recording whose score is poor. `read` is the hypothesis unmoved."""
    index = next((index for index, is_poor in enumerate(are_poor) if is_poor), None)
    if index is None or options.fit:
        return ()
    pair = pairing.pair(index)
    chosen = np.flatnonzero(~np.isnan(pair.hypothesis.x))
    chosen = np.random.default_rng(0).choice(chosen, min(len(chosen), _MOST_ESTIMATES), replace=False)
    sample = read.take(np.sort(chosen) + pairing.matches[index].hypothesis.start)

    # Each estimate is set against the nearest place at which anybody is within half a second.
    order = np.argsort(pair.reference.time, kind="stable")
    edges = sample.time + microseconds(options.hyp_offset) + np.array([[-SECOND // 2], [SECOND // 2 + 1]])
    first, last = np.searchsorted(pair.reference.time, edges, sorter=order)
    rows, estimate = ranges(first, last - first)
    truth = coordinates.millimetres(pair.reference, options, order[rows])
    truth, estimate = truth[is_placed := ~np.isnan(truth[:, 0])], estimate[is_placed]
    if len(starts := np.flatnonzero(changes(estimate))) < _FEWEST_ESTIMATES:
        return ()

    def error(axes: str | None) -> float:
        points = coordinates.millimetres(together.moved(sample, replace(options, hyp_axes=axes)), options, estimate)
        return float(np.percentile(np.minimum.reduceat(np.linalg.norm(points - truth, axis=1), starts), 75))

    has_heights = not np.isnan(sample.z).any()
    errors = {axes: error(axes) for axes in coordinates.every_exchange() if has_heights or axes.endswith(",z")}
    now, best = error(options.hyp_axes), min(errors, key=errors.__getitem__)
    if not errors[best] < min(now / 4, LECTURER_FINE_MM) or now < LECTURER_FINE_MM:
        return ()
    return (
        f"the two sides seem to have different axes: most estimates in {pair.recording} lie far from the talkers, but "
        f"with --hyp-axes {best} three in four would be within {LECTURER_FINE_MM} mm",
    )
