"""Direction of arrival, for one talker or several.

Estimates that are given together pair one-to-one with the talkers at that time, for least angle and with no gate. Each
is judged at its own time, and weighs as much as the talker's speech that it is the nearest estimate to (`own_time.py`).
LOCATA instead pairs within a gate at the reference's times (`locata.py`). With weighted means:

    angle error = mean arccos(estimate · reference)    RMS = √(mean angle²)

    miss rate = a talker's speech with no estimate of that talker within 0.5 s / speech
    false-alarm rate = estimates per second of silence / estimates per second of located speech, at most 1
    extra rate = the time's worth of estimates beyond the number of talkers / speech
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from rtscore.metrics.directions import advice, locata, own_time
from rtscore.metrics.directions.conventions import angle_between, angles_of, vectors_of
from rtscore.metrics.directions.counts import DoaCounts, Findings
from rtscore.metrics.directions.options import DoaOptions
from rtscore.metrics.directions.second_azimuth import refuse_second_azimuth
from rtscore.metrics.directions.sides import Seen, refuse_likely_radians, seen_of
from rtscore.metrics.directions.viewpoint import Bearings, View, array_of, bearings_of, while_tracked
from rtscore.metrics.localization import TOPIC, calibration, clocks, coordinates, together, units
from rtscore.metrics.localization.array_unit import array_position, doubt_of_unit, in_millimetres, unit_of, with_array
from rtscore.metrics.localization.by_time import Course, PlacesInTime
from rtscore.metrics.localization.options import PositionOptions
from rtscore.metrics.localization.pictures import Drawn, Picture, drawn_errors, marks_at, trace_of
from rtscore.metrics.localization.scenes import FOLLOWED_BY_NEARNESS, refuse_changes_without_ids, refuse_two_places
from rtscore.metrics.localization.speech import refuse_one_for_several, with_speech
from rtscore.metrics.localization.steps import ADJACENT
from rtscore.metrics.localization.timeline import Placed, placed_rows
from rtscore.metrics.metric import Explains, Metric, Offers
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.model.causes import Explanation
from rtscore.model.errors import InputError
from rtscore.model.facets import NOBODY, SPEAKER
from rtscore.model.facts import Fact
from rtscore.model.options import flag
from rtscore.model.pairing import Pair, Pairing
from rtscore.model.positions import Positions
from rtscore.model.result import Score
from rtscore.model.table import Table
from rtscore.model.times import SECOND, Floats


@dataclass(frozen=True, repr=False)
class Directions(Drawn, PlacesInTime):
    by_speaker: dict[str, DoaCounts]
    sample: advice.Sample
    # What explaining needs.
    judged: tuple[list[str], Bearings, Placed, Findings]

    def course(self) -> Course:
        from rtscore.metrics.directions.causes import course_of

        return course_of(*self.judged)

    def split(self, facets: Sequence[str]) -> dict[tuple[str, ...], DoaCounts]:
        return {(name,) * len(facets): counts for name, counts in self.by_speaker.items()}


@dataclass(frozen=True)
class _Setting:
    """What is settled for all recordings together."""

    options: DoaOptions
    reference: Seen
    hypothesis: Seen
    # --array, in millimetres.
    array: Floats | None
    # The millimetres in the unit that the array was assumed to have.
    array_unit: int

    @property
    def is_flat(self) -> bool:
        return self.options.azimuth_only or self.reference.is_flat or self.hypothesis.is_flat

    def prepared(self, pair: Pair[Positions]) -> tuple[Pair[Positions], Bearings, Placed, float]:
        """The pair as it is scored, both its sides as the array sees them, and the seconds of lost tracking."""
        options, array = self.options, array_of(pair, self.options, self.array)
        ours, theirs = (
            View(array if side.in_room else None, self.is_flat, options.fold)
            for side in (self.reference, self.hypothesis)
        )
        plain = PositionOptions(unit=options.unit, speech=options.speech)
        timeline_for = partial(bearings_of, view=ours, has_distances=self.reference.has_distances)
        pair = replace(pair, reference=_level(pair.reference), hypothesis=_level(pair.hypothesis))
        pair, lost = with_speech(pair, plain, at_own_times=options.at_required_times, timeline_for=timeline_for)
        pair, array_lost = while_tracked(pair, array)
        estimates = placed_rows(pair.hypothesis, plain)
        estimates = estimates._replace(position=theirs.directions(estimates.position, estimates.time))
        return pair, timeline_for(pair.reference, plain), estimates, lost + array_lost


def _level(rows: Positions) -> Positions:
    """With 0 for heights that are not given."""
    return rows if rows.gives("z") else rows.changed(z=rows.x * 0)


def _picture(pair: Pair[Positions], timeline: Bearings, estimates: Placed, found: Findings) -> Picture:
    view, placed = timeline.view, timeline.placed
    talkers, given = (
        trace_of(each, np.flatnonzero(coordinates.in_region(pair, each.time))) for each in (placed, estimates)
    )
    talkers = talkers._replace(position=angles_of(view.directions(talkers.position, talkers.time)))
    given = given._replace(position=angles_of(given.position))
    times = estimates.time[found.estimates]
    sizes = angle_between(timeline.target_at(found.entries, times), estimates.position[found.estimates])
    chosen = drawn_errors(times, sizes)
    entries, shown = found.entries[chosen], found.estimates[chosen]
    times = estimates.time[shown]
    truth, offsets = timeline.target_at(entries, times), view.offsets(timeline.position_at(entries, times), times)
    return Picture(
        talkers.by_name(pair.reference.speaker.names),
        given.by_name([name or "estimate" for name in pair.hypothesis.speaker.names]),
        times,
        sizes[chosen],
        angles_of(truth),
        np.linalg.norm(offsets, axis=1) if timeline.has_distances else None,
        marks_at(np.sort(found.missed.start + found.missed.end) // 2, found.false_alarms),
        "angle error",
        of_directions=True,
        answers=angles_of(estimates.position[shown]),
    )


def _score(pair: Pair[Positions], setting: _Setting) -> Score:
    clocks.refuse_different_clocks(pair)
    options, read = setting.options, pair
    pair, timeline, estimates, lost_seconds = setting.prepared(read)
    refuse_two_places(pair.reference, timeline.placed)
    refuse_second_azimuth(read, timeline, estimates, options)
    found = (locata.judge if options.at_required_times else own_time.judge)(
        pair, timeline, estimates, options.tolerance
    )
    names = [*(name or "(unnamed)" for name in pair.reference.speaker.names), NOBODY]
    by_speaker = {NOBODY: DoaCounts(lost_seconds=lost_seconds)}
    for speaker, counts in found.counts:
        by_speaker[names[speaker]] = by_speaker.get(names[speaker], DoaCounts()) + counts
    total = DoaCounts.pool(by_speaker.values())
    warnings = coordinates.unreferenced(pair, total.unscored_estimates, lost_seconds)
    if options.at_required_times and timeline.placed.number.any():
        refuse_changes_without_ids(pair.reference, total.value("swap_rate") or 0)
    if options.at_required_times and estimates.number.any():
        warnings += (f"{pair.recording}: {FOLLOWED_BY_NEARNESS}",)
    step = coordinates.typical_step(coordinates.distinct(estimates.time))
    if options.at_required_times and total.missed and step > ADJACENT * timeline.step:
        warnings += (
            f"{pair.recording}: estimates come every {step / SECOND:g} s and the reference's times every "
            f"{timeline.step / SECOND:g} s, so most of those are missed. Interpolate them to every time, or leave out "
            "--protocol to judge each at its own time",
        )
    picture = _picture(pair, timeline, estimates, found)
    sample = advice.sample_of(timeline, estimates, setting.array_unit, options)
    return Score(total, Directions(picture, by_speaker, sample, (names, timeline, estimates, found)), warnings)


def _refuse_idle_options(reference: Seen, hypothesis: Seen, options: DoaOptions) -> None:
    if options.array is not None and options.array_track is not None:
        raise InputError("give --array or --array-track, not both")
    is_answered = hypothesis.rows.gives("x")
    if is_answered and not (reference.in_room or hypothesis.in_room):
        for name in ("array", "array_track", "array_rotation", "unit"):
            if getattr(options, name) is not None:
                raise InputError(f"both sides are directions already, so {flag(name)} cannot act. Leave it out")
    if is_answered and options.hyp_translation and not hypothesis.in_room:
        raise InputError(
            "holds directions, which --hyp-translation cannot move. Move --array instead", hypothesis.rows.origin
        )
    if options.fit in ("transform", "both") and hypothesis.in_room:
        raise InputError("doa fits no rotation to positions. Use --fit offset, or sloc")
    if options.fits_array and options.array_rotation:
        raise InputError("the turn of the linear array is to be fitted, so leave out --array-rotation")
    if options.fits_array and not reference.in_room:
        raise InputError(
            "the turn of a linear array is fitted only against positions. Give the reference's directions in the "
            "array's axes, and use --fit offset"
        )


def _doubt_of_array(pairing: Pairing[Positions], setting: _Setting) -> InputError | None:
    options = setting.options
    if options.names_array_unit or not (setting.reference.in_room or setting.hypothesis.in_room):
        return None
    for pair in map(pairing.pair, range(len(pairing.matches))):
        array = array_of(pair, options, setting.array)
        room = pair.reference if setting.reference.in_room else pair.hypothesis
        if array and (doubt := doubt_of_unit(array.positions, setting.array_unit, room, options)):
            return doubt
    return None


def _fitted(read: Positions, pairing: Pairing[Positions], setting: _Setting) -> calibration.Fitted:
    """`read` is the hypothesis as it was read."""
    options = setting.options
    seen = replace(setting, options=replace(options, fold=None)) if options.fits_array else setting
    sides = [seen.prepared(pairing.pair(index))[:3] for index in range(len(pairing.matches))]
    truth = np.concatenate([each.target_at(np.arange(len(each.turn)), each.placed.time) for _, each, _ in sides])
    refuse_likely_radians(read, options, truth)
    view = View(None, setting.is_flat, options.fold)

    def pointing(vectors: Floats) -> calibration.Sides:
        return [
            (
                pair,
                timeline,
                own._replace(position=view.directions(vectors[own.row + match.hypothesis.start], own.time)),
            )
            for (pair, timeline, own), match in zip(sides, pairing.matches, strict=True)
        ]

    otherwise = {}
    if read.gives("azimuth") and not setting.is_flat:
        fault, (azimuth, elevation) = advice.other_vertical(read, options)
        if not (np.abs(elevation) > 90.5).any():
            otherwise[fault] = pointing(vectors_of(azimuth, elevation) @ together.movement_of_hypothesis(options)[0].T)
    given = pointing(pairing.hypothesis.xyz) if options.fits_array else sides
    return calibration.fit(given, options, may_shift=False, fold=options.fold, otherwise=otherwise)


def score_all(pairing: Pairing[Positions], options: DoaOptions, workers: Workers) -> Scoring:
    coordinates.refuse_ids_of_recordings(pairing)
    pairing = clocks.on_one_clock(pairing, options.hyp_offset)
    read = pairing.hypothesis
    reference, hypothesis = (
        seen_of(pairing, options, is_reference=True),
        seen_of(pairing, options, is_reference=False),
    )
    _refuse_idle_options(reference, hypothesis, options)
    for table in (options.speech, options.array_track):
        refuse_one_for_several(table, pairing.coverage.scored)
    room = (reference if reference.in_room else hypothesis).rows
    taken = None if options.array is None else in_millimetres(options.array, room, options)
    is_with_hypothesis = not reference.in_room and together.moves_hypothesis(options)
    array = None if taken is None else array_position(taken, options, is_with_hypothesis)
    unit = unit_of(options.array_track if isinstance(options.array_track, Positions) else room, options)
    setting, fitted = _Setting(options, reference, hypothesis, array, unit), calibration.Fitted()
    pairing = replace(
        pairing,
        reference=together.upright(reference.rows, options),
        hypothesis=together.moved(hypothesis.rows, options),
    )
    if options.names_array_unit and (options.array is None or any(options.array[:3])):
        # Angles are the same in any unit only while the array shares it.
        for seen, rows in ((reference, pairing.reference), (hypothesis, pairing.hypothesis)):
            if seen.in_room:
                units.refuse_centimetres(rows, options)
                units.refuse_floor_plan_without_unit(rows, options, trusts_zeros=False)
    if reference.in_room and hypothesis.in_room:
        units.check_units(pairing.reference, pairing.hypothesis, options)
        units.refuse_doubt_about_up(pairing.reference, options)
    # Only directions that have not been fitted to the array can settle a doubt about it.
    if (doubt := _doubt_of_array(pairing, setting)) and (hypothesis.in_room or options.fit):
        raise doubt
    if options.fit:
        fitted = _fitted(read, pairing, setting)
        options = calibration.with_fitted(options, fitted)
        setting = replace(setting, options=options)
        pairing = replace(pairing, hypothesis=together.moved(hypothesis.rows, options))
    scoring = with_array(workers.score_each(_score, pairing, setting), taken)

    samples = [score.details.sample for score in scoring.scores if isinstance(score.details, Directions)]
    sample = advice.joined(samples, [match.hypothesis.start for match in pairing.matches])
    refuse_likely_radians(read, options, sample.truth)
    warnings = scoring.warnings
    if not hypothesis.in_room:
        view = View(None, setting.is_flat, options.fold)
        warnings += advice.other_convention(read, pairing.hypothesis, sample, view, options, doubt)
    elif reference.in_room and array is not None and options.hyp_translation is None:
        advice.refuse_measured_from_the_array(pairing.reference, pairing.hypothesis, array, options)
    # Errors of azimuth alone are smaller, so they must not be ranked with the others.
    return together.with_fit(replace(scoring, warnings=warnings, signed={"azimuth_only": setting.is_flat}), fitted)


def _explain(pairing: Pairing[Positions], options: DoaOptions, scoring: Scoring) -> Explanation:
    from rtscore.metrics.localization.causes import Sphere, explain_positions

    compared = [each.details.course().compared for each in scoring.scores if isinstance(each.details, Directions)]
    return explain_positions(pairing.matches, compared, Sphere())


def _has_directions(*sides: Table) -> bool:
    """Two sides of positions are for `sloc` and `track`, unless `doa` is asked for."""
    return any(
        isinstance(each, Positions) and (Fact.POSITIONS not in each.facts or each.are_unit_vectors) for each in sides
    )


DOA = Metric(
    name="doa",
    summary="Direction of arrival at an array, for one talker or several.",
    needs=(Fact.DIRECTIONS,),
    suits=_has_directions,
    options=DoaOptions,
    counts=DoaCounts,
    shows=("angle_error", "rms_angle_error", "share_within_tolerance", "miss_rate", "false_alarm_rate", "extra_rate"),
    size="speech",
    score_all=score_all,
    explains=Explains(_explain, "more error", "rms_angle_error", is_squared=True),
    applies_uem=True,
    protocols={"locata": DoaOptions(tolerance=locata.GATE, at_required_times=True)},
    topic=TOPIC,
    facets=(SPEAKER,),
    offers=Offers.TIMELINE,
)
