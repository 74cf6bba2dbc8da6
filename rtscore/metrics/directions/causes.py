"""Directions as `localization/causes.py` and `by_time.py` take them."""

import numpy as np

from rtscore.metrics.directions.conventions import angle_between, angles_of
from rtscore.metrics.directions.counts import Findings
from rtscore.metrics.directions.viewpoint import Bearings
from rtscore.metrics.localization.by_time import Compared, Course
from rtscore.metrics.localization.timeline import Placed


def course_of(names: list[str], timeline: Bearings, estimates: Placed, found: Findings) -> Course:
    times, given = estimates.time[found.estimates], estimates.position[found.estimates]
    truth = timeline.target_at(found.entries, times)
    # The counts have each error's angle and weight, but talker by talker. Sorting both by angle pairs them up.
    scored = np.concatenate([counts.errors for _, counts in found.counts])
    errors = np.empty_like(scored)
    errors[np.argsort(angle_between(truth, given))] = scored[np.argsort(scored[:, 0])]
    # Talkers who have no ids are told apart as tracks, which share a name.
    placed, talker_of_turn = timeline.placed, np.zeros(len(timeline.turns.start), np.int64)
    _, first, track = np.unique(placed.track, return_index=True, return_inverse=True)
    talker_of_turn[timeline.turn] = track
    (size, weight), turn = errors.T, (each[timeline.turn[found.entries]] for each in timeline.turns)
    compared = Compared(times, track[found.entries], angles_of(truth), angles_of(given), size, weight, *turn)
    track_names = [names[each] for each in placed.speaker[first].tolist()]
    return Course(track_names, compared, found.missed, found.false_alarms, timeline.turns, talker_of_turn)
