"""LOCATA's rule for `doa`, as its scorer intends it.

At each of the reference's times, active sources and tracks pair one-to-one for most pairs, then least azimuth error,
within a gate. Nothing is interpolated. A *period* is a run of one source's speech. Errors and detection probability are
means over periods; latency, swaps and fragmentations over periods and then sources; false estimates over recordings.
"""

from dataclasses import replace

import numpy as np

from rtscore.metrics.directions.conventions import errors_between
from rtscore.metrics.directions.counts import DoaCounts, Findings, LocataCounts
from rtscore.metrics.directions.viewpoint import Bearings
from rtscore.metrics.localization import coordinates
from rtscore.metrics.localization.grouping import groups_of
from rtscore.metrics.localization.judgement import uncovered_seconds
from rtscore.metrics.localization.matching import cheapest_pairs, even_on_ties, set_distances
from rtscore.metrics.localization.scenes import cells_of, side_of
from rtscore.metrics.localization.timeline import Placed
from rtscore.model.arrays import changes
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.times import SECOND, Flags, Floats, Integers, Intervals

GATE = OSPA_CUTOFF = 30.0
# Two stamps are one time if they differ by no more than printing them would explain.
_SAME_TIME = SECOND // 10_000


def _required(pair: Pair[Positions], timeline: Bearings, times: Integers) -> Integers:
    """The moment whose time each estimate carries, or -1."""
    moment, stamps = timeline.holds.locate(times), timeline.stamps
    inside = np.flatnonzero(moment >= 0)
    apart = np.maximum(stamps.start[moment[inside]] - times[inside], times[inside] - stamps.end[moment[inside]])
    if 2 * len(between := inside[apart > _SAME_TIME]) > len(inside):
        raise InputError(
            f"most estimates for {pair.recording} are not at the reference's times, and LOCATA scores no others. "
            "Interpolate them to those times, or leave out --protocol to judge each at its own time",
            pair.hypothesis.place(0)[0],
        )
    moment[between] = -1
    return moment


def _rates(events: Floats | Flags | Integers, times: Integers, opens: Flags) -> Floats:
    """Events a second in each run that has a length."""
    seconds = (times[np.roll(opens, -1)] - times[opens]) / SECOND
    return np.bincount(opens.cumsum() - 1, events)[seconds > 0] / seconds[seconds > 0]


def _per_period(period: Integers) -> Floats:
    """Weights that add up to 1 in each period."""
    return np.asarray(1 / np.bincount(period)[period])


def _of_source(times: Integers, opens: Flags, partner: Integers) -> LocataCounts:
    """`partner` is the source's track at each of its times, or -1, and `opens` marks each period's first."""
    period, found = opens.cumsum() - 1, np.flatnonzero(partner >= 0)
    firsts = found[changes(period[found])]
    latencies = (times[firsts] - times[opens][period[firsts]]) / SECOND
    swaps = np.zeros(len(times), np.int64)
    swaps[found[1:]] = np.diff(partner[found]) != 0
    regained = (partner >= 0) & (np.roll(partner, 1) < 0) & ~opens
    swap_rates, fragmentation_rates = _rates(swaps, times, opens), _rates(swaps + regained, times, opens)
    return LocataCounts(
        periods=int(opens.sum()),
        detection_sum=float(_per_period(period)[found].sum()),
        detected_sources=min(len(latencies), 1),
        latency_sum=_mean(latencies),
        rated_sources=min(len(swap_rates), 1),
        swap_rate_sum=_mean(swap_rates),
        fragmentation_rate_sum=_mean(fragmentation_rates),
    )


def _mean(values: Floats) -> float:
    return float(values.mean()) if len(values) else 0.0


def _ungated(period: Integers, errors: Floats, is_flat: bool) -> LocataCounts:
    """With one source, every track's error counts, however large."""
    periods, (_, azimuth, elevation) = len(np.unique(period)), (_per_period(period) @ errors).tolist()
    return LocataCounts(
        ungated_periods=periods,
        ungated_azimuth_sum=azimuth,
        ungated_elevation_periods=0 if is_flat else periods,
        ungated_elevation_sum=elevation,
    )


def _of_recording(times: Integers, sources: Integers, tracks: Integers, false: Integers, apart: Floats) -> LocataCounts:
    whole, speaking = _rates(false, times, np.arange(len(times)) == 0), np.flatnonzero(sources)
    in_speech = _rates(false[speaking], times[speaking], changes(speaking - np.arange(len(speaking))))
    ospa = [float(set_distances(apart, sources, tracks, OSPA_CUTOFF, order)[0].sum()) for order in (1, 1.5, 2, 5)]
    return LocataCounts(
        rated_recordings=len(whole),
        false_rate_sum=_mean(whole),
        spoken_recordings=min(len(in_speech), 1),
        false_rate_in_speech_sum=_mean(in_speech),
        ospa_times=int(np.count_nonzero(sources + tracks)),
        ospa_1_sum=ospa[0],
        ospa_1_5_sum=ospa[1],
        ospa_2_sum=ospa[2],
        ospa_5_sum=ospa[3],
    )


def judge(pair: Pair[Positions], timeline: Bearings, estimates: Placed, gate: float) -> Findings:
    placed, is_flat = timeline.placed, timeline.view.is_flat
    scored = (timeline.talkers == timeline.size) & coordinates.in_region(pair, timeline.stamps.start)
    times, lengths = timeline.stamps.start[scored], (timeline.holds.end - timeline.holds.start)[scored] / SECOND
    moment = _required(pair, timeline, estimates.time)
    is_taken = np.append(scored, False)[moment]
    sources, tracks = timeline.size[scored], np.bincount(moment[is_taken], minlength=len(scored))[scored]
    ours = side_of(pair.reference, placed, np.flatnonzero(scored.repeat(timeline.size)), sources)
    talker, estimate = cells_of(ours, side_of(pair.hypothesis, estimates, np.flatnonzero(is_taken), tracks))
    errors = errors_between(timeline.target_at(talker, placed.time[talker]), estimates.position[estimate])
    apart = errors[:, 1]
    paired = cheapest_pairs(
        np.where(apart <= gate, even_on_ties(apart) - 181 * sources.max(initial=0), 0), sources, tracks
    )
    paired = paired[apart[paired] <= gate]
    # For each entry of the reference: its time among those scored, its paired cell or -1, and its period.
    at, cell, period = np.full((3, len(placed.time)), -1)
    at[ours.entries], cell[talker[paired]] = np.arange(len(times)).repeat(sources), paired

    counts, partners = [], np.append(estimates.track[estimate], -1)
    by_source = [ours.entries[each] for each in groups_of(ours.tracks)]
    for entries in by_source:
        opens, is_found = changes(at[entries] - np.arange(len(entries))), cell[entries] >= 0
        period[entries], found = opens.cumsum() - 1, entries[is_found]
        measures = _of_source(times[at[entries]], opens, partners[cell[entries]])
        source = replace(
            DoaCounts.of_errors(errors[cell[found]], _per_period(period[found]), is_flat),
            located=float(lengths[at[found]].sum()),
            within_tolerance=float(lengths[at[found]].sum()),
            missed=float(lengths[at[entries[~is_found]]].sum()),
            locata=measures + _ungated(period[talker], errors, is_flat) if len(by_source) == 1 else measures,
        )
        counts.append((int(placed.speaker[entries[0]]), source))

    false = tracks - np.bincount(at[talker[paired]], minlength=len(times))
    rest = DoaCounts(
        extra=float(lengths @ np.where(sources > 0, (tracks - sources).clip(0), 0)),
        false_alarms=float(lengths[(sources == 0) & (tracks > 0)].sum()),
        silence=float(lengths[sources == 0].sum()),
        unscored_seconds=uncovered_seconds(timeline.holds, pair.region),
        unscored_estimates=int((~is_taken & coordinates.in_region(pair, estimates.time)).sum()),
        locata=_of_recording(times, sources, tracks, false, apart),
    )
    unpaired = timeline.holds.locate(placed.time[ours.entries[cell[ours.entries] < 0]])
    missed = Intervals(timeline.holds.start[unpaired], timeline.holds.end[unpaired])
    return Findings([*counts, (-1, rest)], talker[paired], estimate[paired], missed, times[false > 0])
