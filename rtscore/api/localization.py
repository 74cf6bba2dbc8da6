"""Where the talker stood."""

from typing import Unpack

from rtscore.analysis.options import COMMON
from rtscore.api.keywords import CommonKeywords, Input, Point
from rtscore.api.results import DoaResult, SeldResult, SlocResult, TrackResult
from rtscore.api.running import scored, with_help_on
from rtscore.metrics.localization.options import ArrayOptions, FrameOptions


@with_help_on(ArrayOptions, *COMMON)
def sloc(
    reference: Input,
    hypothesis: Input,
    *,
    unit: str | None = None,
    dimensions: int = 3,
    lecturer: str | None = None,
    skip_noise: bool = False,
    radius: float = 500.0,
    array: Point | None = None,
    array_axes: str | None = None,
    speech: Input | None = None,
    ref_axes: str | None = None,
    repeats: str | None = None,
    hyp_offset: float = 0.0,
    hyp_axes: str | None = None,
    hyp_rotation: Point | float | None = None,
    hyp_translation: Point | None = None,
    fit: str | None = None,
    **common: Unpack[CommonKeywords],
) -> SlocResult:
    """Where the talker stood: RT-05S's source localization measures.

    dimensions: Measure distance in 3 dimensions, or in x and y alone.
    lecturer: The lecturer's id (whoever speaks most).
    skip_noise: Leave out speech with noise.
    radius: Report the share of speech that is located within this many millimetres.
    """
    return scored("sloc", SlocResult, locals())


@with_help_on(FrameOptions, *COMMON)
def track(
    reference: Input,
    hypothesis: Input,
    *,
    unit: str | None = None,
    dimensions: int | None = None,
    max_distance: float = 500.0,
    ospa_cutoff: float = 500.0,
    ospa_order: float = 1.0,
    speech: Input | None = None,
    ref_axes: str | None = None,
    repeats: str | None = None,
    hyp_offset: float = 0.0,
    hyp_axes: str | None = None,
    hyp_rotation: Point | float | None = None,
    hyp_translation: Point | None = None,
    fit: str | None = None,
    **common: Unpack[CommonKeywords],
) -> TrackResult:
    """Tracking of several talkers: CLEAR MOT, OSPA and GOSPA.

    dimensions: Measure distance in 3 dimensions, or in x and y alone (3, or the protocol's).
    max_distance: How many millimetres apart two positions may be and still pair.
    ospa_cutoff: The cut-off c of OSPA and GOSPA, in millimetres.
    ospa_order: The order p of OSPA and GOSPA.
    """
    return scored("track", TrackResult, locals())


@with_help_on(ArrayOptions, *COMMON)
def doa(
    reference: Input,
    hypothesis: Input,
    *,
    tolerance: float | None = None,
    array: Point | None = None,
    array_axes: str | None = None,
    array_track: Input | None = None,
    array_rotation: Point | float | None = None,
    azimuth_only: bool = False,
    fold: float | None = None,
    ref_convention: str | None = None,
    hyp_convention: str | None = None,
    min_activity: float | None = None,
    unit: str | None = None,
    speech: Input | None = None,
    ref_axes: str | None = None,
    repeats: str | None = None,
    hyp_offset: float = 0.0,
    hyp_axes: str | None = None,
    hyp_rotation: Point | float | None = None,
    hyp_translation: Point | None = None,
    fit: str | None = None,
    **common: Unpack[CommonKeywords],
) -> DoaResult:
    """Direction of arrival at an array, for one talker or several.

    tolerance: Report the share of speech that is located within this many degrees (20, or the protocol's gate).
    array_track: See positions from an array that moves so: a TUM trajectory, or a table of positions.
    array_rotation: How the array is turned in the room, or on its tracked body: yaw, pitch and roll in degrees.
    azimuth_only: Ignore elevation, as where a side gives none.
    fold: Take front and back as one, for a linear array that lies along this azimuth.
    ref_convention: How the reference writes angles: a preset such as locata, or words such as "+y,clockwise,rad".
    hyp_convention: How the hypothesis writes angles, in the terms of --ref-convention.
    min_activity: Drop estimates whose activity is less (0.5).
    """
    return scored("doa", DoaResult, locals())


@with_help_on(*COMMON)
def seld(
    reference: Input,
    hypothesis: Input,
    *,
    max_angle: float = 20.0,
    max_distance_error: float | None = None,
    classes: int | None = None,
    **common: Unpack[CommonKeywords],
) -> SeldResult:
    """Sound event localization and detection, as DCASE scores it.

    max_angle: The largest angle error of a hit, in degrees.
    max_distance_error: The largest relative distance error of a hit, or inf for any (1, or the protocol's).
    classes: Average over this many classes, as DCASE does (those that occur).
    """
    return scored("seld", SeldResult, locals())
