"""Each recording's data for the page's Speakers, Words and Positions views, as compact columns.

Times are whole centiseconds.
"""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.der import Diarization
from rtscore.metrics.diarization.pieces import error_intervals, take_apart
from rtscore.metrics.diarization.sad import SpeechActivity
from rtscore.metrics.diarization.sweep import Speech, Sweep
from rtscore.metrics.localization.pictures import Picture, Pictured
from rtscore.metrics.words.alignments.transcription import WordDetails
from rtscore.model.lazy import Document
from rtscore.model.result import Details
from rtscore.model.times import SECOND, Flags, Floats, Integers, Intervals
from rtscore.report.word_view import centiseconds, words_view

_MOST_LANES = 60


def _flat(spans: Intervals) -> list[int]:
    """start, end, start, end..."""
    return list(centiseconds(np.column_stack(spans).ravel()).tolist())


def _cells(sweep: Sweep, chosen: Flags) -> list[int]:
    chosen = chosen & (np.diff(sweep.times) > 0)
    return _flat(Intervals(sweep.times[:-1][chosen], sweep.times[1:][chosen]).union())


def _turns(sweep: Sweep, side: Speech, speakers: list[int]) -> list[int]:
    mine = np.isin(side.speaker, speakers)
    return _flat(Intervals(sweep.times[side.first[mine]], sweep.times[side.last[mine]]).union())


def _speaker_lanes(sweep: Sweep) -> Document:
    ours, theirs, mapping = sweep.reference, sweep.hypothesis, sweep.mapping
    spoken = theirs.time_by_speaker(sweep.times)
    unmapped = sorted(set(range(len(theirs.names))) - set(mapping.values()), key=lambda each: -spoken[each])
    pairs = [([each], [mapping[each]] if each in mapping else []) for each in range(len(ours.names))] + [
        ([], [each]) for each in unmapped
    ]
    if len(pairs) > _MOST_LANES:
        pairs[_MOST_LANES:] = [
            (
                [each for lane in pairs[_MOST_LANES:] for each in lane[0]],
                [each for lane in pairs[_MOST_LANES:] for each in lane[1]],
            )
        ]

    def name(side: Speech, speakers: list[int]) -> str | None:
        return None if not speakers else side.names[speakers[0]] if len(speakers) == 1 else f"{len(speakers):,} others"

    lanes: list[Document] = [
        {
            "reference": name(ours, r),
            "hypothesis": name(theirs, h),
            "turns": [_turns(sweep, ours, r), _turns(sweep, theirs, h)],
            "errors": [],
        }
        for r, h in pairs
    ]
    lane_of = [
        {side.names[each]: index for index, lane in enumerate(pairs) for each in lane[at]}
        for at, side in enumerate((ours, theirs))
    ]
    pieces = take_apart(sweep)
    for kind, start, end, reference, hypothesis in error_intervals(sweep, pieces)[0]:
        lane = lane_of[0][reference] if reference is not None else lane_of[1][hypothesis or ""]
        taken_for = [hypothesis] if kind == "confusion" else []
        lanes[lane]["errors"].append([round(start * 100), round(end * 100), kind, *taken_for])
    # Each second of speaker time counts once, as in DER. The last row and column are nobody's.
    rows, columns = (
        np.array([*(lane_of[at][name] for name in side.names), len(pairs)])[speakers]
        for at, (side, speakers) in enumerate(((ours, pieces.reference), (theirs, pieces.hypothesis)))
    )
    matrix = np.zeros((len(pairs) + 1, len(pairs) + 1))
    np.add.at(matrix, (rows, columns), sweep.scored[pieces.cell] / SECOND)
    return {"lanes": lanes, "matrix": matrix.round(2).tolist()}


def _speech_lane(sweep: Sweep) -> Document:
    speech, detected = sweep.talkers(sweep.reference) > 0, sweep.talkers(sweep.hypothesis) > 0
    errors = []
    for kind, cells in (("missed", speech & ~detected), ("false_alarm", detected & ~speech)):
        times = _cells(sweep, cells & (sweep.scored > 0))
        errors += [[start, end, kind] for start, end in zip(times[::2], times[1::2], strict=True)]
    turns = [_cells(sweep, speech), _cells(sweep, detected)]
    return {"lanes": [{"reference": "speech", "hypothesis": "speech", "turns": turns, "errors": errors}]}


def _speakers_view(details: Diarization | SpeechActivity) -> Document:
    sweep = Sweep(details.pair, details.options)
    view = _speaker_lanes(sweep) if isinstance(details, Diarization) else _speech_lane(sweep)
    edges = centiseconds(sweep.times[[0, -1]]).tolist()
    return view | {
        "extent": edges,
        "unscored": _cells(sweep, sweep.evaluated == 0),
        "forgiven": _cells(sweep, sweep.scored < sweep.evaluated),
    }


def _positions_view(picture: Picture) -> Document:
    """Tracks are lists of (time, x, y) in mm, or of (time, azimuth, elevation).

    An error has its time and size, and if it is one estimate's, those coordinates of the talker and of the estimate.
    """

    def points(times: Integers, values: Floats) -> list[list[float]]:
        rounded = values.round(1) if picture.of_directions else values.round().astype(np.int64)
        return [[time, *row] for time, row in zip(centiseconds(times).tolist(), rounded.tolist(), strict=True)]

    sides = [] if picture.answers is None else [picture.places, picture.answers]
    return {
        "reference": [(name, points(time, position[:, :2])) for name, time, position in picture.talkers],
        "hypothesis": [(name, points(time, position[:, :2])) for name, time, position in picture.estimates],
        "errors": points(picture.times, np.column_stack([picture.errors, *(each[:, :2] for each in sides)])),
        "measure": picture.measure,
        "marks": [[time, kind] for kind, times in picture.marks for time in centiseconds(times).tolist()],
        "directions": picture.of_directions,
    }


class View(NamedTuple):
    name: str
    data: Document


def view_of(details: Details | None) -> View | None:
    """The view that can show a recording's details, if any can."""
    if isinstance(details, Diarization | SpeechActivity):
        return View("speakers", _speakers_view(details))
    if isinstance(details, WordDetails):
        return View("words", words_view(details))
    return View("positions", _positions_view(details.picture())) if isinstance(details, Pictured) else None
