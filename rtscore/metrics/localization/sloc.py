"""Source localization of one talker at a time, with RT-05S's measures.

Each estimate is judged against where the talker is at the estimate's own time, and weighs as much as the speech that
it is the nearest estimate to (`own_time.py`). RT-05S instead averages estimates within 667 ms frames (`frames.py`).
Time with several talkers is ignored. An error is fine (up to 500 mm for the lecturer, 1000 mm for the audience) or
gross. With weighted means:

    RMSE = √(mean error²)    Pcor = fine / (fine + gross)    bias = mean (estimate - reference)

    deletion rate = speech with no estimate within 0.5 s / speech
    false-alarm rate = estimates per second of silence / estimates per second of located speech, at most 1
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from rtscore.metrics.localization import TOPIC, clocks, coordinates, frames, own_time, together
from rtscore.metrics.localization.advice import other_axes
from rtscore.metrics.localization.array_unit import (
    array_position,
    doubt_of_unit,
    in_millimetres,
    names_unit,
    unit_of,
    with_array,
)
from rtscore.metrics.localization.by_time import Compared, Course, PlacesInTime
from rtscore.metrics.localization.judgement import (
    AUDIENCE_FINE_MM,
    LECTURER_FINE_MM,
    Errors,
    Judgement,
    root,
    uncovered_seconds,
    weighted_percentile,
)
from rtscore.metrics.localization.options import ArrayOptions, PositionOptions
from rtscore.metrics.localization.pictures import Picture, Pictured, drawn_errors, marks_at
from rtscore.metrics.localization.speech import with_speech
from rtscore.metrics.localization.steps import FRAME
from rtscore.metrics.metric import Explains, Metric, Offers
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.model.causes import Explanation
from rtscore.model.counts import Breakdown, Counts, breakdown, count, group, samples
from rtscore.model.errors import InputError, first_few
from rtscore.model.facets import NOBODY, SPEAKER
from rtscore.model.facts import Fact
from rtscore.model.lazy import Document
from rtscore.model.measures import HIGHER, LOWER, SECONDS, Answered, measure, ratio
from rtscore.model.options import option
from rtscore.model.pairing import Pair, Pairing
from rtscore.model.positions import Positions
from rtscore.model.result import Score
from rtscore.model.times import SECOND, Floats, Integers, Intervals

_NONE_LOCATED = "no speech by one talker has an estimate"
_NONE_FINE = "no error is fine"
_NO_TALKER = "nobody speaks alone"

_BESIDE = ("deletion_rate", "false_alarm_rate")


def _answered(frames: Callable[["SlocCounts"], float], beside: tuple[str, ...]) -> Answered:
    return Answered(
        lambda c: ratio(frames(c), c.speech_frames),
        "the speech",
        beside,
        declined=lambda c: ratio(c.declined_frames, c.speech_frames),
    )


_LOCATED = _answered(lambda c: c.fine + c.gross - c.declined_frames, _BESIDE)
_FINE = _answered(lambda c: c.fine * (1 - (ratio(c.declined_frames, c.fine + c.gross) or 0)), ("pcor", *_BESIDE))
# Deletions count against such a measure already, but declined speech does not.
_UNDECLINED = _answered(lambda c: c.speech_frames - c.declined_frames, ())


@dataclass(frozen=True, eq=False)
class SlocOptions(ArrayOptions, PositionOptions):
    lecturer: str | None = option(None, "The lecturer's id (whoever speaks most).", metavar="ID")
    skip_noise: bool = option(False, "Leave out speech with noise.")
    radius: float = option(500.0, "Report the share of speech located this well.", metavar="MM")
    # Whether estimates are averaged within RT-05S's frames, instead of being judged each at its own time.
    framed: bool = False


def _bias(offsets: Floats) -> list[float] | None:
    return np.average(offsets[:, :3], axis=0, weights=offsets[:, 4]).tolist() if len(offsets) else None


@dataclass(frozen=True)
class AngleCounts(Counts):
    angle_frames: float = 0
    azimuth_error_sum: float = 0.0
    elevation_error_sum: float = 0.0

    @measure(_NONE_LOCATED, better=LOWER, unit="°", answered=_LOCATED)
    def azimuth_error(self) -> float | None:
        return ratio(self.azimuth_error_sum, self.angle_frames)

    @measure(_NONE_LOCATED, better=LOWER, unit="°", answered=_LOCATED)
    def elevation_error(self) -> float | None:
        return ratio(self.elevation_error_sum, self.angle_frames)


@dataclass(frozen=True)
class SlocCounts(Counts):
    """Time in frames of 667 ms, which are whole under RT-05S's rule, and errors in millimetres."""

    fine: float = count(better=HIGHER, answered=_UNDECLINED)
    gross: float = count(better=LOWER, answered=_LOCATED)
    deletions: float = count(better=LOWER)
    # Speech near an estimate, in a turn that has none of its own. It is neither deleted nor located.
    unjudged_frames: float = count(note="", may_be_unsaved=True)
    # Speech that is located by an estimate nearby, though the system's own rows for it are empty.
    declined_frames: float = count(note="", may_be_unsaved=True)
    silent_frames: float = 0
    false_alarms: float = count(better=LOWER)
    overlapped_frames: float = count(note="")
    frames: float = 0
    estimates: int = 0
    within_radius: float = count(better=HIGHER, answered=_UNDECLINED)
    squared_error: float = 0.0
    squared_error_fine: float = 0.0
    # Left out: speech with noise under --skip-noise, and time and estimates where the reference has no row.
    noisy_frames: float = count(note="", may_be_unsaved=True)
    unscored_seconds: float = count(unit=SECONDS, note="", may_be_unsaved=True)
    unscored_estimates: int = count(note="", may_be_unsaved=True)
    # Speech whose talker is not tracked.
    lost_seconds: float = count(unit=SECONDS, note="", may_be_unsaved=True)
    # One row for each error: estimate minus reference, then 1 if it is fine, then its weight.
    offsets: Floats = samples(np.empty((0, 5)))
    angles: AngleCounts | None = group(AngleCounts)
    roles: dict[str, "SlocCounts"] = breakdown(Breakdown("sloc by role", "role"))

    @property
    def speech_frames(self) -> float:
        """All the time with one talker."""
        return self.fine + self.gross + self.unjudged_frames + self.deletions

    @measure(better=HIGHER, unit="")
    def located_frames(self) -> float:
        """The sample that errors are measured on."""
        return self.fine + self.gross

    @measure(_NONE_LOCATED, better=LOWER, unit="mm", answered=_LOCATED, label="RMSE")
    def rmse(self) -> float | None:
        return root(ratio(self.squared_error, self.located_frames))

    @measure(_NONE_FINE, better=LOWER, unit="mm", answered=_FINE, label="RMSE fine")
    def rmse_fine(self) -> float | None:
        return root(ratio(self.squared_error_fine, self.fine))

    @measure(_NONE_LOCATED, better=HIGHER, answered=_LOCATED, label="Pcor")
    def pcor(self) -> float | None:
        return ratio(self.fine, self.located_frames)

    @measure(_NO_TALKER, better=LOWER)
    def deletion_rate(self) -> float | None:
        return ratio(self.deletions, self.speech_frames)

    @measure("the reference has no silence", better=LOWER)
    def false_alarm_rate(self) -> float | None:
        return ratio(self.false_alarms, self.silent_frames)

    @measure(_NO_TALKER, better=HIGHER, answered=_UNDECLINED)
    def share_within_radius(self) -> float | None:
        """Deleted speech counts as outside, so that staying silent gains nothing."""
        return ratio(self.within_radius, self.located_frames + self.deletions)

    @measure("no time was scored", unit="/s")
    def output_rate(self) -> float | None:
        return ratio(self.estimates, self.frames * FRAME / SECOND)

    @measure(_NONE_LOCATED, better=LOWER, unit="mm", answered=_LOCATED)
    def median_error(self) -> float | None:
        return weighted_percentile(self._errors(), self.offsets[:, 4], 50)

    @measure(_NONE_LOCATED, better=LOWER, unit="mm", answered=_LOCATED)
    def p95_error(self) -> float | None:
        return weighted_percentile(self._errors(), self.offsets[:, 4], 95)

    @measure(_NONE_LOCATED, unit="mm")
    def bias(self) -> list[float] | None:
        return _bias(self.offsets)

    @measure(_NONE_FINE, unit="mm")
    def bias_fine(self) -> list[float] | None:
        return _bias(self.offsets[self.offsets[:, 3] == 1])

    def _errors(self) -> Floats:
        return np.asarray(np.linalg.norm(self.offsets[:, :3], axis=1))


def _in_frames(lengths: Floats) -> float:
    """Their sum, as an integer if it is one."""
    total = float(lengths.sum())
    return int(total) if total.is_integer() else total


@dataclass(frozen=True, repr=False)
class Localization(Pictured, PlacesInTime):
    """One recording's judgement, which can be counted for any choice of speakers. Speaker -1 is nobody, or several."""

    judgement: Judgement
    unscored_seconds: float
    lost_seconds: float
    speaker_names: list[str]
    lecturer: str | None
    array: Floats | None
    options: SlocOptions

    @property
    def speakers(self) -> Integers:
        return np.union1d(self.judgement.stretches.speaker, [-1])

    def lecturers(self) -> Integers:
        return np.flatnonzero([name == self.lecturer for name in self.speaker_names])

    def count(self, speakers: Integers) -> SlocCounts:
        stretches, errors = self.judgement.stretches, self.judgement.errors
        chosen = np.isin(stretches.speaker, speakers)
        scored, length = chosen & ~stretches.skipped, stretches.length
        silent_frames = _in_frames(length[scored & (stretches.talkers == 0)])
        is_ours = np.isin(errors.speaker, speakers)
        counts = replace(
            self._count_errors(Errors._make(each[is_ours] for each in errors)),
            deletions=_in_frames(length[scored & stretches.deleted]),
            unjudged_frames=_in_frames(
                length[scored & (stretches.talkers == 1) & ~stretches.deleted & ~stretches.judged]
            ),
            declined_frames=_in_frames(stretches.declined[scored]),
            silent_frames=silent_frames,
            false_alarms=min(silent_frames, _in_frames(np.array([self.judgement.false_alarms]))),
            overlapped_frames=_in_frames(length[scored & (stretches.talkers > 1)]),
            frames=_in_frames(length[scored]),
            estimates=int(stretches.estimates[scored].sum()),
            noisy_frames=_in_frames(length[chosen & stretches.skipped]),
        )
        if -1 not in speakers:
            return counts
        return replace(
            counts,
            unscored_seconds=self.unscored_seconds,
            lost_seconds=self.lost_seconds,
            unscored_estimates=len(self.judgement.unscored),
        )

    def _count_errors(self, errors: Errors) -> SlocCounts:
        offsets, weight = np.zeros((len(errors.time), 3)), errors.weight
        offsets[:, : self.options.dimensions] = errors.estimate - errors.reference
        # Rounding keeps an error of exactly 0.5 m fine, however its unit was converted.
        distance = np.linalg.norm(offsets, axis=1).round(6)
        fine = distance <= np.where(np.isin(errors.speaker, self.lecturers()), LECTURER_FINE_MM, AUDIENCE_FINE_MM)
        return SlocCounts(
            fine=_in_frames(weight[fine]),
            gross=_in_frames(weight[~fine]),
            within_radius=_in_frames(weight[distance <= self.options.radius]),
            squared_error=float((weight * distance) @ distance),
            squared_error_fine=float((weight * distance)[fine] @ distance[fine]),
            offsets=np.column_stack([offsets, fine, weight]),
            angles=_angle_errors(errors, self.array),
        )

    def picture(self) -> Picture:
        judgement, stretches = self.judgement, self.judgement.stretches
        sizes = np.linalg.norm(judgement.errors.estimate - judgement.errors.reference, axis=1)
        shown = drawn_errors(judgement.errors.time, sizes)
        errors = Errors._make(each[shown] for each in judgement.errors)
        estimates = judgement.estimates
        return Picture(
            judgement.talkers.by_name(self.speaker_names),
            estimates._replace(speaker=np.zeros_like(estimates.speaker)).by_name(["estimate"]),
            errors.time,
            sizes[shown],
            errors.reference,
            None if self.array is None else np.linalg.norm(errors.reference - self.array, axis=1),
            marks_at(
                stretches.time[stretches.deleted], stretches.time[(stretches.talkers == 0) & (stretches.estimates > 0)]
            ),
            answers=errors.estimate,
        )

    def course(self) -> Course:
        stretches, (time, weight, speaker, truth, estimate, *turn) = self.judgement.stretches, self.judgement.errors
        error = np.linalg.norm(estimate - truth, axis=1).round(6)
        compared = Compared(time, speaker, truth, estimate, error, weight * FRAME / SECOND, *turn)
        length, alone = np.rint(stretches.length * FRAME).astype(np.int64), stretches.talkers == 1
        start = stretches.time - length // 2
        missed, turns = (Intervals(start[each], (start + length)[each]) for each in (stretches.deleted, alone))
        return Course(self.speaker_names, compared, missed, self.judgement.in_silence, turns, stretches.speaker[alone])

    def summary(self) -> Document:
        return {"lecturer": self.lecturer}

    def split(self, facets: Sequence[str]) -> dict[tuple[str, ...], SlocCounts]:
        names = [name or "(unnamed)" for name in self.speaker_names] + [NOBODY]
        parts = {(names[each],) * len(facets): self.count(np.array([each])) for each in self.speakers.tolist()}
        return {
            key: part
            for key, part in parts.items()
            if part.frames or part.noisy_frames or part.unscored_seconds or part.unscored_estimates or part.lost_seconds
        }


def _angle_errors(errors: Errors, array: Floats | None) -> AngleCounts | None:
    if array is None:
        return None
    angles = []
    for positions in (errors.reference, errors.estimate):
        x, y, z = (positions - array).T
        angles.append(np.degrees([np.arctan2(y, x), np.arctan2(z, np.hypot(x, y))]))
    azimuth, elevation = (np.abs((angles[1] - angles[0] + 180) % 360 - 180) * errors.weight).sum(axis=1).tolist()
    return AngleCounts(_in_frames(errors.weight), azimuth, elevation)


def _check(pairing: Pairing[Positions], options: SlocOptions) -> None:
    if options.array is not None and options.dimensions == 2:
        raise InputError("--array measures elevation, which needs heights. Leave out --dimensions 2")
    speakers = [name for name in pairing.reference.speaker.used() if name]
    if options.lecturer is not None and options.lecturer not in speakers:
        message = f"nobody here is called {options.lecturer}. Give --lecturer one of: {first_few(speakers, 10)}"
        raise InputError(message, pairing.reference.origin)
    if options.skip_noise and not (pairing.reference.noises.any() or (pairing.reference.talkers >= 0).any()):
        message = "counts no noises, so --skip-noise has nothing to skip. Add a noises column, or leave the option out"
        raise InputError(message, pairing.reference.origin)
    if not options.framed and options.speech is None:
        own_time.refuse_nothing_but_overlap(pairing, options)


def _with_array_in_millimetres(reference: Positions, options: SlocOptions) -> SlocOptions:
    if options.array is None or names_unit(options.array):
        return options
    array = in_millimetres(options.array, reference, options)
    if doubt := doubt_of_unit(array_position(array, options)[None], unit_of(reference, options), reference, options):
        raise doubt
    return replace(options, array=array)


def score(pair: Pair[Positions], options: SlocOptions) -> Score:
    clocks.refuse_different_clocks(pair)
    pair, lost_seconds = with_speech(pair, options, at_own_times=options.framed)
    judge = frames.judge if options.framed else own_time.judge
    judgement = judge(pair, options, options.skip_noise)
    names = pair.reference.speaker.names
    scored = Localization(
        judgement,
        uncovered_seconds(judgement.covered, pair.region),
        lost_seconds,
        names,
        options.lecturer or [*names, None][judgement.main_speaker],
        None if options.array is None else array_position(options.array, options),
        options,
    )
    roles = {
        "lecturer": scored.count(scored.lecturers()),
        "audience": scored.count(np.setdiff1d(scored.speakers, [-1, *scored.lecturers()])),
    }
    counts = replace(scored.count(scored.speakers), roles=roles)
    warnings = coordinates.unreferenced(pair, counts.unscored_estimates, lost_seconds)
    step = coordinates.typical_step(coordinates.distinct(pair.hypothesis.time))
    if options.framed and counts.deletions and step > 1.1 * FRAME:
        warnings += (
            f"{pair.recording}: estimates come every {step / SECOND:g} s, so some 667 ms frames have none and are "
            "deletions. Give one in every frame, or leave out --protocol to judge each at its own time",
        )
    return Score(counts, scored, warnings)


def score_all(pairing: Pairing[Positions], options: SlocOptions, workers: Workers) -> Scoring:
    read, (pairing, fitted) = pairing.hypothesis, together.in_one_frame(pairing, options)
    _check(pairing, options)
    options = _with_array_in_millimetres(pairing.reference, options)
    scoring = with_array(workers.score_each(score, pairing, options), options.array)
    counts = (each.counts for each in scoring.scores if isinstance(each.counts, SlocCounts))
    doubts = other_axes(read, pairing, (each.gross > each.fine for each in counts), options)
    return together.with_fit(replace(scoring, warnings=scoring.warnings + doubts), fitted)


def _explain(pairing: Pairing[Positions], options: SlocOptions, scoring: Scoring) -> Explanation:
    from rtscore.metrics.localization.causes import Space, explain_positions

    compared = [each.details.course().compared for each in scoring.scores if isinstance(each.details, Localization)]
    return explain_positions(pairing.matches, compared, Space())


def _is_outdated(saved: Document) -> bool:
    """0.1.0 always averaged within frames, and took --array in --unit whatever the reference's header said."""
    signature = saved["signature"]
    return signature["protocol"] is None or None not in (signature["array"], signature["unit"])


SLOC = Metric(
    name="sloc",
    summary="Where the talker stood: RT-05S's source localization measures.",
    needs=(Fact.POSITIONS,),
    options=SlocOptions,
    counts=SlocCounts,
    shows=("rmse", "rmse_fine", "pcor", "deletion_rate", "false_alarm_rate"),
    size="located_frames",
    score_all=score_all,
    explains=Explains(_explain, "more error", "rmse", is_squared=True),
    applies_uem=True,
    protocols=dict.fromkeys(("rt05s", "rt06s"), SlocOptions(framed=True)),
    is_outdated=_is_outdated,
    topic=TOPIC,
    facets=(SPEAKER,),
    offers=Offers.TIMELINE,
)
