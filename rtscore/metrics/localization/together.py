"""Bringing a hypothesis onto the reference's clock and into its frame.

    time + offset        rotation · (exchange of axes) · position + translation

A rotation is yaw about z, then pitch about the new y, then roll about the new x, each right-handed.
"""

from dataclasses import replace

import numpy as np

from rtscore.metrics.localization import coordinates, units
from rtscore.metrics.localization.calibration import Fitted, as_flags, fit, with_fitted
from rtscore.metrics.localization.coordinates import exchange
from rtscore.metrics.localization.dropouts import without_dropouts
from rtscore.metrics.localization.lost import as_estimates
from rtscore.metrics.localization.options import ArrayOptions, FrameOptions, PositionOptions, Triple
from rtscore.metrics.localization.speech import refuse_one_for_several, with_speech
from rtscore.metrics.localization.timeline import placed_rows, timeline_of
from rtscore.metrics.scoring import Scoring
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pairing
from rtscore.model.positions import Positions
from rtscore.model.times import Floats, microseconds

FITTED = "fitted to the data that were scored, which flatters the score: "


def turning(angles: Triple | None) -> Floats:
    if angles is None:
        return np.eye(3)
    from scipy.spatial.transform import Rotation

    return np.asarray(Rotation.from_euler("ZYX", angles, degrees=True).as_matrix())


def _transformed(rows: Positions, matrix: Floats, shift: Floats | float = 0) -> Positions:
    points = rows.xyz
    is_flat = np.isnan(rows.z) & ~np.isnan(rows.x)
    if is_flat.any() and np.abs(matrix[:2, 2]).max() > 1e-9:
        message = "there is no height or elevation here, so it cannot be tilted. Turn it about z alone"
        raise InputError(message, *rows.place(int(is_flat.argmax())))
    points[is_flat, 2] = 0
    x, y, z = (points @ matrix.T + shift).T
    z[is_flat] = np.nan
    return rows.changed(x=x, y=y, z=z)


def upright(reference: Positions, options: FrameOptions) -> Positions:
    return _transformed(reference, exchange(options.ref_axes)) if options.ref_axes else reference


def moves_hypothesis(options: FrameOptions) -> bool:
    return bool(options.hyp_axes or options.hyp_rotation or options.hyp_translation)


def movement_of_hypothesis(options: FrameOptions) -> tuple[Floats, Floats]:
    """Its turn, and then its shift in millimetres."""
    turn = turning(options.hyp_rotation) @ exchange(options.hyp_axes)
    return turn, np.array(options.hyp_translation or (0, 0, 0), np.float64)


def moved(hypothesis: Positions, options: FrameOptions) -> Positions:
    if options.hyp_offset:
        hypothesis = hypothesis.changed(time=hypothesis.time + microseconds(options.hyp_offset))
    if not moves_hypothesis(options):
        return hypothesis
    turn, shift = movement_of_hypothesis(options)
    return _transformed(hypothesis, turn, shift / coordinates.scale_of(hypothesis, options))


def in_one_frame(pairing: Pairing[Positions], options: PositionOptions) -> tuple[Pairing[Positions], Fitted]:
    """Two sides of positions, checked and ready to score. Also what --fit found."""
    units.refuse_other_kinds(pairing, options)
    coordinates.refuse_ids_of_recordings(pairing)
    coordinates.refuse_missing_heights(pairing, options)
    refuse_one_for_several(options.speech, pairing.coverage.scored)
    reference = without_dropouts(pairing.reference, options, pairing)
    reference = reference if options.speech is not None else coordinates.while_active(reference)
    hypothesis, fitted = as_estimates(coordinates.while_active(pairing.hypothesis), options), Fitted()
    pairing = replace(pairing, reference=upright(reference, options), hypothesis=moved(hypothesis, options))
    if options.fit:
        units.refuse_unlikely_room(pairing.reference, options)
        pairs = (with_speech(pairing.pair(at), options, at_own_times=False)[0] for at in range(len(pairing.matches)))
        sides = [(each, timeline_of(each.reference, options), placed_rows(each.hypothesis, options)) for each in pairs]
        fitted = fit(sides, options, may_shift=True)
        pairing = replace(pairing, hypothesis=moved(hypothesis, with_fitted(options, fitted)))
    units.check_units(pairing.reference, pairing.hypothesis, options)
    if options.dimensions == 2 or (isinstance(options, ArrayOptions) and options.array is not None):
        units.refuse_doubt_about_up(pairing.reference, options)
    units.refuse_floor_plan_without_unit(pairing.reference, options, trusts_zeros=options.dimensions == 3)
    return pairing, fitted


def with_fit(scoring: Scoring, fitted: Fitted) -> Scoring:
    if not fitted:
        return scoring
    plain = {name: list(value) if isinstance(value, tuple) else value for name, value in fitted.items()}
    return replace(
        scoring, overall={**scoring.overall, "fitted": plain}, warnings=(FITTED + as_flags(fitted), *scoring.warnings)
    )
