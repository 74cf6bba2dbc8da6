"""Tracking of several talkers, as in CLEAR 2007.

At each reference time, the talkers meet the tracks that are there then: see `following.py`, or `lines.py` for CLEAR's
own rule. Remembered pairs that are still within the distance limit stay; the rest are paired for most pairs, then least
distance. A new pair costs a mismatch for each remembered pair that it contradicts, on either side. With G reference
positions:

    MOTP = mean paired distance    MOTA = 1 - (misses + false positives + mismatches) / G    A-MOTA omits mismatches

For sets of m ≤ n positions, let S be the least sum of min(d, c)^p over m pairs. Averaged over times:

    OSPA = ((S + c^p (n - m)) / n)^(1/p)    GOSPA = (S + c^p (n - m) / 2)^(1/p)
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

import numpy as np

from rtscore.metrics.assignment import cheapest_assignment
from rtscore.metrics.localization import TOPIC, clocks, coordinates, following, lines, together
from rtscore.metrics.localization.advice import other_axes
from rtscore.metrics.localization.matching import cheapest_pairs, set_distances
from rtscore.metrics.localization.options import PositionOptions
from rtscore.metrics.localization.pictures import Drawn, Picture, drawn_errors
from rtscore.metrics.localization.scenes import (
    FOLLOWED_BY_NEARNESS,
    Encounters,
    Side,
    blocks_of,
    cells_of,
    refuse_changes_without_ids,
)
from rtscore.metrics.localization.speech import with_speech
from rtscore.metrics.metric import Metric, Offers
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.model.arrays import Array
from rtscore.model.counts import Counts, count
from rtscore.model.facts import Fact
from rtscore.model.lazy import Document
from rtscore.model.measures import HIGHER, LOWER, SECONDS, Answered, ErrorKind, measure, ratio
from rtscore.model.options import option
from rtscore.model.pairing import Pair, Pairing
from rtscore.model.positions import Positions
from rtscore.model.result import Score
from rtscore.model.table import ranges
from rtscore.model.times import Flags, Floats, Integers

_NOBODY = "the reference has no positions"
_PAIRED = Answered(lambda c: ratio(c.pairs, c.reference_positions), "the positions", ("misses", "false_positives"))


@dataclass(frozen=True, eq=False)
class TrackOptions(PositionOptions):
    max_distance: float = option(500.0, "How far apart two positions may be and still pair.", metavar="MM")
    ospa_cutoff: float = option(500.0, "The cut-off c of OSPA and GOSPA.", metavar="MM", minimum=1)
    ospa_order: float = option(1.0, "The order p of OSPA and GOSPA.", metavar="ORDER", minimum=1, maximum=10)
    # Whether each reference time takes the nearest hypothesis line within half a second, instead of following tracks.
    fixed_window: bool = False


@dataclass(frozen=True)
class TrackCounts(Counts):
    reference_positions: int = 0
    pairs: int = count(better=HIGHER)
    misses: int = count(better=LOWER, error=ErrorKind.MISSED)
    false_positives: int = count(better=LOWER, error=ErrorKind.EXTRA)
    mismatches: int = count(better=LOWER, error=ErrorKind.CONFUSED, answered=_PAIRED)
    # Mismatches on the reference's side alone, which is what video tracking counts.
    identity_switches: int = count(better=LOWER, answered=_PAIRED)
    localization_errors: int = count(better=LOWER, answered=_PAIRED)
    frames: int = 0
    distance_sum: float = 0.0
    ospa_sum: float = 0.0
    gospa_sum: float = 0.0
    # Left out: times at which the reference does not place every talker, and time and estimates where it has no row.
    overlapped_frames: int = count(note="", may_be_unsaved=True)
    unscored_seconds: float = count(unit=SECONDS, note="", may_be_unsaved=True)
    unscored_estimates: int = count(note="", may_be_unsaved=True)
    # Speech whose talker is not tracked.
    lost_seconds: float = count(unit=SECONDS, note="", may_be_unsaved=True)

    @measure(_NOBODY, better=HIGHER, label="MOTA")
    def mota(self) -> float | None:
        return ratio(self.pairs - self.false_positives - self.mismatches, self.reference_positions)

    @measure(_NOBODY, better=HIGHER, label="A-MOTA")
    def a_mota(self) -> float | None:
        return ratio(self.pairs - self.false_positives, self.reference_positions)

    @measure("no positions paired", better=LOWER, unit="mm", answered=_PAIRED, label="MOTP")
    def motp(self) -> float | None:
        return ratio(self.distance_sum, self.pairs)

    @measure("no time was scored", better=LOWER, unit="mm", label="OSPA")
    def ospa(self) -> float | None:
        return ratio(self.ospa_sum, self.frames)

    @measure("no time was scored", better=LOWER, unit="mm", label="GOSPA")
    def gospa(self) -> float | None:
        return ratio(self.gospa_sum, self.frames)


class _Memory:
    """The pairs made so far, and what changing them has cost."""

    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.partner: dict[int, int] = {}
        self.last_partner: dict[int, int] = {}
        self.mismatches = self.switches = 0

    def pair(self, talkers: list[int], tracks: list[int], distances: list[float]) -> list[int]:
        """The cells that pair at one time. `distances` has a row for each talker."""
        near = [(cell, *divmod(cell, len(tracks))) for cell, each in enumerate(distances) if each <= self.limit]
        kept = [(cell, row, column) for cell, row, column in near if self.partner.get(talkers[row]) == tracks[column]]
        paired, rows, columns = ([each[part] for each in kept] for part in range(3))
        free = [(cell, row, column) for cell, row, column in near if row not in rows and column not in columns]
        # Mostly, no two of them want the same talker or track.
        if len(free) > 1 and min(len(set(each)) for each in zip(*free, strict=True)) < len(free):
            costs = np.zeros((len(talkers), len(tracks)))
            for cell, row, column in free:
                costs[row, column] = distances[cell] - (self.limit + 1) * (len(talkers) + 1)
            chosen = set(zip(*cheapest_assignment(costs), strict=True))
            free = [each for each in free if each[1:] in chosen]
        for cell, row, column in free:
            paired.append(cell)
            self._remember(talkers[row], tracks[column])
        return paired

    def _remember(self, talker: int, track: int) -> None:
        contradicted = [name for name, partner in self.partner.items() if name == talker or partner == track]
        for name in contradicted:
            del self.partner[name]
        self.mismatches += len(contradicted)
        self.switches += self.last_partner.get(talker, track) != track
        self.partner[talker] = self.last_partner[talker] = track


def _changes(values: Array, sizes: Integers) -> Flags:
    """Whether each time's values, of which it has `sizes`, differ from those of the time before."""
    changed: Flags = np.diff(sizes, prepend=-1) != 0
    differs = values != values[(np.arange(len(values)) - sizes.repeat(sizes)).clip(0)]
    changed[np.searchsorted(sizes.cumsum(), np.flatnonzero(differs), side="right")] = True
    return changed


def _paired_cells(reference: Side, hypothesis: Side, distances: Floats, memory: _Memory) -> Integers:
    """The paired cells of `distances`.

    Pairs stay as they are until somebody comes, goes or crosses the limit, so only those times are looked at.
    """
    ours, theirs = reference.size, hypothesis.size
    parts = (reference.tracks, ours), (hypothesis.tracks, theirs), (distances, ours * theirs)
    is_new = _changes(*parts[0]) | _changes(*parts[1]) | _changes(distances <= memory.limit, ours * theirs)
    new = np.flatnonzero(is_new)

    def at_new_times(values: Array, sizes: Integers) -> Iterator[list[Any]]:
        ends = sizes.cumsum()[new]
        return (values[start:end].tolist() for start, end in zip(ends - sizes[new], ends, strict=True))

    found = list(map(memory.pair, *(at_new_times(*part) for part in parts)))
    counts, source = np.array(list(map(len, found)), np.int64), is_new.cumsum() - 1
    index, time = ranges((counts.cumsum() - counts)[source], counts[source])
    within = np.fromiter(chain.from_iterable(found), np.int64)[index]
    first: Integers = (ours * theirs).cumsum() - ours * theirs
    return first[time] + within


def _picture(met: Encounters, ospa: Floats, options: TrackOptions) -> Picture:
    shown = drawn_errors(met.times, ospa)
    ours, theirs = met.reference.taken(shown), met.hypothesis.taken(shown)
    # OSPA belongs to a time, so the map shows each talker's own part of it: the cut-off for one who has no track.
    distances = np.minimum(met.distances(*cells_of(ours, theirs)), options.ospa_cutoff)
    paired = cheapest_pairs(distances**options.ospa_order, ours.size, theirs.size)
    talker_of_cell = np.arange(len(ours.entries)).repeat(theirs.size.repeat(ours.size))
    own_errors = np.full(len(ours.entries), options.ospa_cutoff, np.float64)
    own_errors[talker_of_cell[paired]] = distances[paired]
    return Picture(
        met.reference.traces(shown),
        met.hypothesis.traces(shown),
        met.times[shown],
        ospa[shown],
        ours.placed.position[ours.entries],
        measure="OSPA",
        own_errors=own_errors,
    )


def score(pair: Pair[Positions], options: TrackOptions) -> Score:
    clocks.refuse_different_clocks(pair)
    pair, lost_seconds = with_speech(pair, options, at_own_times=options.fixed_window)
    met = (
        lines.compare(pair, options)
        if options.fixed_window
        else following.compare(pair, options, options.max_distance, has_lost=lost_seconds > 0)
    )
    ours, theirs, memory = met.reference.size, met.hypothesis.size, _Memory(options.max_distance)
    pairs, distance_sum, gospa_sum, ospa = 0, 0.0, 0.0, np.empty(len(ours))
    for times, talkers, tracks in blocks_of(ours, theirs):
        sides = met.reference.part(times, talkers), met.hypothesis.part(times, tracks)
        distances = met.distances(*cells_of(*sides))
        paired = distances[_paired_cells(*sides, distances, memory)]
        ospa[times], gospa = set_distances(
            distances, ours[times], theirs[times], options.ospa_cutoff, options.ospa_order
        )
        pairs += len(paired)
        distance_sum += float(paired.sum())
        gospa_sum += float(gospa.sum())
    counts = TrackCounts(
        reference_positions=int(ours.sum()),
        pairs=pairs,
        misses=int(ours.sum()) - pairs,
        false_positives=int(theirs.sum()) - pairs,
        mismatches=memory.mismatches,
        identity_switches=memory.switches,
        localization_errors=int(np.minimum(ours, theirs).sum()) - pairs,
        frames=len(met.times),
        distance_sum=distance_sum,
        ospa_sum=float(ospa.sum()),
        gospa_sum=gospa_sum,
        overlapped_frames=int(coordinates.in_region(pair, met.overlapped).sum()),
        unscored_seconds=met.unscored_seconds,
        unscored_estimates=int(coordinates.in_region(pair, met.unscored).sum()),
        lost_seconds=lost_seconds,
    )
    warnings = coordinates.unreferenced(pair, counts.unscored_estimates, lost_seconds)
    if met.reference.is_numbered:
        refuse_changes_without_ids(pair.reference, counts.mismatches)
    if met.hypothesis.is_numbered:
        warnings += (f"{pair.recording}: {FOLLOWED_BY_NEARNESS}",)
    return Score(counts, Drawn(_picture(met, ospa, options)), warnings)


def score_all(pairing: Pairing[Positions], options: TrackOptions, workers: Workers) -> Scoring:
    read, (pairing, fitted) = pairing.hypothesis, together.in_one_frame(pairing, options)
    scoring = workers.score_each(score, pairing, options)
    counts = (each.counts for each in scoring.scores if isinstance(each.counts, TrackCounts))
    doubts = other_axes(read, pairing, (each.localization_errors > each.pairs for each in counts), options)
    return together.with_fit(replace(scoring, warnings=scoring.warnings + doubts), fitted)


def _is_outdated(saved: Document) -> bool:
    """Only CLEAR's own rule is as it was in 0.1.0."""
    return not saved["signature"]["fixed_window"]


TRACK = Metric(
    name="track",
    summary="Tracking of several talkers: CLEAR MOT, OSPA and GOSPA.",
    needs=(Fact.POSITIONS,),
    options=TrackOptions,
    counts=TrackCounts,
    shows=("mota", "motp", "a_mota", "misses", "false_positives", "mismatches", "ospa"),
    size="reference_positions",
    score_all=score_all,
    applies_uem=True,
    protocols={"clear": TrackOptions(dimensions=2, fixed_window=True)},
    is_outdated=_is_outdated,
    topic=TOPIC,
    offers=Offers.TIMELINE,
)
