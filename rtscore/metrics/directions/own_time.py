"""The default of `doa`: estimates pair with talkers at their own time, and are weighed as in `sloc`."""

from dataclasses import replace

import numpy as np

from rtscore.metrics.directions.conventions import angle_between, errors_between
from rtscore.metrics.directions.counts import DoaCounts, Findings
from rtscore.metrics.directions.rivals import Tracks, rivals_of, tracks_of
from rtscore.metrics.directions.sides import RADIUS
from rtscore.metrics.directions.viewpoint import Bearings
from rtscore.metrics.localization import coordinates
from rtscore.metrics.localization.answers import answered_time, declined_time, overlap
from rtscore.metrics.localization.changeovers import subjects_of
from rtscore.metrics.localization.grouping import groups_of
from rtscore.metrics.localization.judgement import uncovered_seconds
from rtscore.metrics.localization.lost import seconds_of
from rtscore.metrics.localization.matching import cheapest_pairs, even_on_ties
from rtscore.metrics.localization.own_time import weigh, worth_of
from rtscore.metrics.localization.paces import lasting_steps, paces_of
from rtscore.metrics.localization.steps import ON_TIME, due_after, system_steps
from rtscore.metrics.localization.timeline import Placed, moment_of, moments_of
from rtscore.metrics.localization.unnamed import with_ids
from rtscore.model.arrays import changes
from rtscore.model.pairing import Pair
from rtscore.model.positions import Positions
from rtscore.model.table import ranges
from rtscore.model.times import SECOND, Flags, Integers, Intervals

# Between two rows, an estimate is right about a talker within 20°: this is that chord.
_RIGHT = 2 * RADIUS * float(np.sin(np.radians(20 / 2)))


def _talkers_of(
    timeline: Bearings, estimates: Placed, tracks: Tracks, chosen: Integers, moment: Integers, rounds: Integers
) -> Integers:
    """The entry that each chosen estimate pairs with, or -1. Those of one round pair one-to-one for least angle."""
    order = np.lexsort((moment, rounds))
    opens = changes(rounds[order], moment[order])
    moment_of_group = moment[order[opens]]
    rivalled, rivals = rivals_of(estimates, tracks, chosen[order], np.flatnonzero(opens))
    group = np.concatenate([opens.cumsum() - 1, rivalled])
    by_group = np.argsort(group, kind="stable")
    at, candidate = (
        moment_of_group[group[by_group]],
        np.concatenate([order, len(chosen) + np.arange(len(rivals))])[by_group],
    )
    entries, index = ranges(timeline.first[at], timeline.size[at])
    estimate = np.concatenate([chosen, rivals])[candidate[index]]
    angles = angle_between(timeline.target_at(entries, estimates.time[estimate]), estimates.position[estimate])
    paired = cheapest_pairs(even_on_ties(angles), np.bincount(group), timeline.size[moment_of_group])
    talker = np.full(len(candidate), -1)
    talker[candidate[index[paired]]] = entries[paired]
    return talker[: len(chosen)]


def _escaping_turns(timeline: Bearings, times: Integers, moment: Integers, steps: Integers) -> Flags:
    """Whether each turn is over before an estimate is due, at a time when the system is answering."""
    start, end = timeline.turns
    after = np.searchsorted(times, start)
    step = np.append(steps, steps[-1] if len(steps) else 0)[after]
    is_passed_over = (after == np.searchsorted(times, end)) & (end - start <= ON_TIME * step)
    answered = answered_time(timeline, timeline.turns, times, moment, steps)
    during = answered.locate(start)
    return np.asarray(is_passed_over & (during >= 0) & (during == answered.locate(end - 1)))


def judge(pair: Pair[Positions], timeline: Bearings, estimates: Placed, tolerance: float) -> Findings:
    hypothesis, estimates = with_ids(pair.hypothesis, estimates, timeline)
    times, placed = estimates.time, timeline.placed
    # For each moment, and last for time that no row covers. -1 unless all talkers are placed.
    talkers = np.append(np.where(timeline.talkers == timeline.size, timeline.size, -1), -1)
    rounds = moment_of(times, moments_of(hypothesis))
    opens = changes(rounds)
    while_spoken = talkers[timeline.holds.locate(times)] > 0
    steps = system_steps(times[opens], while_spoken[opens], timeline.step)[opens.cumsum() - 1]
    moment = subjects_of(estimates, timeline, _RIGHT, due_after(steps)).moment
    in_region, entry = coordinates.in_region(pair, times), np.full(len(times), -1)
    spoken = np.flatnonzero(talkers[moment] > 0)
    lasting = lasting_steps(hypothesis, estimates, steps)
    paces = paces_of(hypothesis, estimates, while_spoken, lasting)
    tracks = tracks_of(hypothesis, estimates, while_spoken, paces, lasting)
    entry[spoken] = _talkers_of(timeline, estimates, tracks, spoken, moment[spoken], rounds[spoken])
    escapes = _escaping_turns(timeline, times, moment, steps)

    counts: list[tuple[int, DoaCounts]] = []
    track, moment_of_entry = placed.track, np.arange(len(timeline.size)).repeat(timeline.size)
    paired = np.flatnonzero(entry >= 0)
    of_track = {int(track[entry[paired[each[0]]]]): paired[each] for each in groups_of(track[entry[paired]])}
    located, missed, weighed = [Intervals(times[:0], times[:0])], [Intervals(times[:0], times[:0])], [paired[:0]]
    for entries in groups_of(track):
        own, speaker = of_track.get(int(track[entries[0]]), paired[:0]), int(placed.speaker[entries[0]])
        turns = np.unique(timeline.turn[entries])
        speech = Intervals(timeline.turns.start[turns], timeline.turns.end[turns])
        own_steps = system_steps(times[own], np.ones(len(own), bool), steps[own])
        answered = answered_time(timeline, speech, times[own], moment[own], own_steps)
        declined = declined_time(
            hypothesis, Placed._make(each[own] for each in estimates), timeline, speech, moment[own]
        )
        entries, own = entries[talkers[moment_of_entry[entries]] > 0], own[in_region[own]]
        spans, first = timeline.runs(moment_of_entry[entries], timeline.turn[entries])
        found = weigh(pair, spans, timeline.turn[entries[first]], answered, times[own], timeline.turn[entry[own]])
        (start, end), judged = found.pieces, found.judged
        escaped = ~judged & escapes[timeline.turn[entries[first]]][found.span]
        own, weight = own[found.weight > 0], found.weight[found.weight > 0] / SECOND
        errors = errors_between(timeline.target_at(entry[own], times[own]), estimates.position[own])
        talker = replace(
            DoaCounts.of_errors(errors, weight, timeline.view.is_flat),
            located=float((end - start)[judged].sum() / SECOND),
            missed=float((end - start)[~judged & ~escaped].sum() / SECOND),
            declined_seconds=float(overlap(found.pieces, declined)[judged].sum() / SECOND),
            unjudged_seconds=float((end - start)[escaped].sum() / SECOND),
            within_tolerance=float(weight[errors[:, 0] <= tolerance].sum()),
        )
        counts.append((speaker, talker))
        located.append(Intervals(start[judged], end[judged]))
        missed.append(Intervals(start[~judged & ~escaped], end[~judged & ~escaped]))
        weighed.append(own)

    def in_round(chosen: Flags) -> Integers:
        return np.bincount(opens.cumsum()[chosen & in_region] - 1, minlength=int(opens.sum()))

    start, end = Intervals(*map(np.concatenate, zip(*located, strict=True))).union()
    stamps = np.flatnonzero(changes(times))
    in_speech, steps = (talkers[moment] > 0) & in_region, np.minimum.reduceat(paces.steps, stamps)
    worth = worth_of(times[stamps], in_speech[stamps], float((end - start).sum()), steps)
    worth = np.add.reduceat(worth, np.flatnonzero(opens[stamps])) / SECOND
    spans, first = timeline.runs(np.arange(len(timeline.size)), talkers[:-1].clip(max=1))
    silent, scored = (
        Intervals(spans.start[each], spans.end[each]) for each in (talkers[first] == 0, talkers[first] >= 0)
    )
    silence = seconds_of(pair, silent)
    is_extra = (entry < 0) & (talkers[moment] > 0)
    lasted = (tracks.spans.end - tracks.spans.start)[is_extra & tracks.is_followed & in_region].sum() / SECOND
    rest = DoaCounts(
        extra=float(worth @ in_round(is_extra & ~tracks.is_followed) + lasted),
        false_alarms=min(silence, float(worth @ (in_round(talkers[moment] == 0) > 0))),
        silence=silence,
        unscored_seconds=uncovered_seconds(scored, pair.region),
        unscored_estimates=int((in_region & (talkers[moment] < 0)).sum()),
    )
    shown, is_false = np.sort(np.concatenate(weighed)), in_region & (entry < 0) & (talkers[moment] >= 0)
    unanswered = Intervals(*map(np.concatenate, zip(*missed, strict=True)))
    return Findings([*counts, (-1, rest)], entry[shown], shown, unanswered, times[is_false])
