"""The types of inputs and of the keywords that several functions share."""

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Protocol, TypedDict

from rtscore.model.frames import Frames
from rtscore.model.table import Table


class _Annotated(Protocol):
    """pyannote.core's types."""

    @property
    def uri(self) -> object: ...


FilePath = str | os.PathLike[str]
# A path; what `load` gave; a list, a dictionary or a DataFrame; `Frames`; or a pyannote `Annotation` or `Timeline`.
Input = FilePath | Table | Frames | Iterable[object] | _Annotated

# A name, `module:function`, or a function from text to text.
Normalizer = str | Callable[[str], str]
Point = str | Sequence[float]


class ReadingKeywords(TypedDict, total=False):
    strip_id: str | None
    ref_format: str | None
    hyp_format: str | None
    ref_time_unit: str | None
    hyp_time_unit: str | None
    speech_labels: str | Sequence[str] | None
    speaker_change: str | None
    encoding: str | None
    ref_encoding: str | None
    hyp_encoding: str | None


class ValidationKeywords(ReadingKeywords, total=False):
    uem: Input | None
    merge_channels: bool | None


class CommonKeywords(ValidationKeywords, total=False):
    """What every metric on recordings takes."""

    protocol: str | None
    jobs: int | None
    explain: bool | None
    by: str | Sequence[str] | None
    metadata: FilePath | Iterable[object] | None
    metadata_key: str | Sequence[str] | None
    intervals: bool | None
    resample_by: str | None
    resamples: int | None
    seed: int | None


class _OwnKeywords(TypedDict, total=False):
    """The options of all the metrics on recordings."""

    collar: float | None
    skip_overlap: bool | None
    identify: bool | None
    miss_weight: float | None
    false_alarm_weight: float | None
    threshold: float | None
    median: int | None
    min_on: float | None
    min_off: float | None
    step: float | None
    columns: str | None
    tolerance: float | None
    normalize: Normalizer | None
    language: str | None
    compounds: bool | None
    alternatives: FilePath | None
    count_spaces: bool | None
    glm: FilePath | None
    characters: bool | None
    keep_latin: bool | None
    costs: str | None
    overlap_limit: int | None
    ignore_gaps: bool | None
    keywords: FilePath | None
    severity: FilePath | None
    beyond: bool | None
    semantic_model: str | None
    unit: str | None
    dimensions: int | None
    lecturer: str | None
    skip_noise: bool | None
    radius: float | None
    array: Point | None
    speech: Input | None
    ref_axes: str | None
    array_axes: str | None
    repeats: str | None
    hyp_offset: float | None
    hyp_axes: str | None
    hyp_rotation: Point | float | None
    hyp_translation: Point | None
    fit: str | None
    array_track: Input | None
    array_rotation: Point | float | None
    azimuth_only: bool | None
    fold: float | None
    ref_convention: str | None
    hyp_convention: str | None
    min_activity: float | None
    max_distance: float | None
    ospa_cutoff: float | None
    ospa_order: float | None
    max_angle: float | None
    max_distance_error: float | None
    classes: int | None


class ScoreKeywords(CommonKeywords, _OwnKeywords, total=False):
    word_collar: float | None
    angle_tolerance: float | None


class CompareKeywords(CommonKeywords, _OwnKeywords, total=False):
    open_set: bool | None


class ScorerKeywords(_OwnKeywords, total=False):
    speaker_change: str | None
    protocol: str | None
    uem: Input | None
    merge_channels: bool | None


class TuneKeywords(ValidationKeywords, total=False):
    protocol: str | None
    jobs: int | None
    metadata: FilePath | Iterable[object] | None
    metadata_key: str | Sequence[str] | None
    resample_by: str | None
    seed: int | None
    collar: float | None
    skip_overlap: bool | None
    identify: bool | None
    miss_weight: float | None
    false_alarm_weight: float | None
    tolerance: float | None
    step: float | None
    columns: str | None
