"""The types of results, for editors and type checkers.

A result, a recording's score and a slice all read the attributes of their counts as their own. These classes only list
those names, which a test holds to the counts' declarations. A name of an optional group, such as `keyword_f1`, is there
at run time only if its option was given.
"""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Literal, overload

from rtscore.analysis.scores import Scores
from rtscore.model.result import Result, Score, Slice

if TYPE_CHECKING:
    from pyannote.core import Annotation

    from rtscore.metrics.diarization.changes import ChangeCounts
    from rtscore.metrics.diarization.clustering import ClusteringCounts
    from rtscore.metrics.diarization.der import DerCounts
    from rtscore.metrics.diarization.jer import JerCounts
    from rtscore.metrics.diarization.overlap import OverlapCounts
    from rtscore.metrics.diarization.pieces import ErrorInterval
    from rtscore.metrics.diarization.sad import SadCounts
    from rtscore.metrics.directions.counts import DoaCounts
    from rtscore.metrics.events.counts import ClassCounts, SeldCounts
    from rtscore.metrics.language.cavg import LanguageCounts
    from rtscore.metrics.localization.by_time import PlaceError
    from rtscore.metrics.localization.sloc import SlocCounts
    from rtscore.metrics.localization.track import TrackCounts
    from rtscore.metrics.words.alignments.beyond.detections import EntityCounts, KeywordCounts, PunctuationCounts
    from rtscore.metrics.words.counts import WordCounts
    from rtscore.metrics.words.wder import WderCounts
    from rtscore.model.alignment import AlignedPair, Alignment
    from rtscore.model.counts import Counts
    from rtscore.model.happenings import Happenings
    from rtscore.model.result import AnyResult, Unchecked


class _DerValues:
    error_rate: float | None
    miss_rate: float | None
    false_alarm_rate: float | None
    confusion_rate: float | None
    error_rate_in_overlap: float | None
    error_rate_outside_overlap: float | None
    scored: float
    missed: float
    false_alarm: float
    confusion: float
    scored_in_overlap: float
    errors_in_overlap: float
    speaker_count_error: float | None
    reference_speakers: int
    hypothesis_speakers: int
    miscounted_speakers: int
    channels_scored: int
    speaker_count_accuracy: float | None
    exact_counts: int
    inexact_counts: int


class DerResult(_DerValues, Result):
    total: "DerCounts"
    recordings: Mapping[str, "_DerScore"]
    slices: Mapping[str, Mapping[str, "_DerSlice"]]


class _SadValues:
    error_rate: float | None
    miss_rate: float | None
    false_alarm_rate: float | None
    precision: float | None
    recall: float | None
    f_score: float | None
    detection_cost: float | None
    scored: float
    missed: float
    false_alarm: float
    confusion: float
    non_speech: float
    weighted_missed: float
    weighted_false_alarm: float
    roc_auc: float | None
    average_precision: float | None
    equal_error_rate: float | None
    onset_delay: float | None
    offset_delay: float | None
    onsets: int
    found_onsets: int
    offsets: int
    found_offsets: int


class SadResult(_SadValues, Result):
    total: "SadCounts"
    recordings: Mapping[str, "_SadScore"]
    slices: Mapping[str, Mapping[str, "_SadSlice"]]


class _JerValues:
    error_rate: float | None
    reference_speakers: int
    jaccard_errors: float


class JerResult(_JerValues, Result):
    total: "JerCounts"
    recordings: Mapping[str, "_JerScore"]
    slices: Mapping[str, Mapping[str, "_JerSlice"]]


class _ClusteringValues:
    b3_precision: float | None
    b3_recall: float | None
    b3_f1: float | None
    purity: float | None
    speaker_coverage: float | None
    tau_reference_to_hypothesis: float | None
    tau_hypothesis_to_reference: float | None
    entropy_reference_given_hypothesis: float | None
    entropy_hypothesis_given_reference: float | None
    mi: float | None
    nmi: float | None
    scored: float
    reference_speech: float
    hypothesis_speech: float
    pure: float
    covered: float
    missed_unseen: float


class ClusteringResult(_ClusteringValues, Result):
    total: "ClusteringCounts"
    recordings: Mapping[str, "_ClusteringScore"]
    slices: Mapping[str, Mapping[str, "_ClusteringSlice"]]


class _OverlapValues:
    precision: float | None
    recall: float | None
    f_score: float | None
    reference_overlap: float
    hypothesis_overlap: float
    detected: float


class OverlapResult(_OverlapValues, Result):
    total: "OverlapCounts"
    recordings: Mapping[str, "_OverlapScore"]
    slices: Mapping[str, Mapping[str, "_OverlapSlice"]]


class _ChangesValues:
    precision: float | None
    recall: float | None
    f_score: float | None
    reference_changes: int
    hypothesis_changes: int
    detected: int


class ChangesResult(_ChangesValues, Result):
    total: "ChangeCounts"
    recordings: Mapping[str, "_ChangesScore"]
    slices: Mapping[str, Mapping[str, "_ChangesSlice"]]


class _WderValues:
    error_rate: float | None
    reference_words: int
    paired_words: int
    speaker_errors: int
    unproven_groups: int
    cost_gap: int
    skipped_words: int


class WderResult(_WderValues, Result):
    total: "WderCounts"
    recordings: Mapping[str, "_WderScore"]
    slices: Mapping[str, Mapping[str, "_WderSlice"]]


class _WordValues:
    error_rate: float | None
    mer: float | None
    wil: float | None
    reference_words: int
    errors: int
    correct: int
    substitutions: int
    deletions: int
    insertions: int
    speaker_errors: int
    unproven_groups: int
    cost_gap: int
    skipped_words: int
    sentence_error_rate: float | None
    utterances: int
    wrong_utterances: int
    reference_speakers: int
    missed_speakers: int
    extra_speakers: int
    reference_characters: int
    reference_tags: int
    hypothesis_tags: int
    hypothesis_markup: int
    nce: float | None
    calibration_error: float | None
    confident_right: int
    confident_wrong: int
    improper_confidences: int
    log_likelihood: float
    latency_p50: float | None
    latency_p90: float | None
    latency_p99: float | None
    emitted_words: int
    keyword_precision: float | None
    keyword_recall: float | None
    keyword_f1: float | None
    keyword_hits: int
    keyword_in_reference: int
    keyword_in_hypothesis: int
    keyword_kinds: "dict[str, KeywordCounts]"
    entity_precision: float | None
    entity_recall: float | None
    entity_f1: float | None
    entity_hits: int
    entity_in_reference: int
    entity_in_hypothesis: int
    entity_kinds: "dict[str, EntityCounts]"
    number_precision: float | None
    number_recall: float | None
    number_f1: float | None
    number_hits: int
    number_in_reference: int
    number_in_hypothesis: int
    weighted_error_rate: float | None
    reference_weight: float
    error_weight: float
    severe_errors: int
    punctuation_precision: float | None
    punctuation_recall: float | None
    punctuation_f1: float | None
    punctuation_hits: int
    punctuation_in_reference: int
    punctuation_in_hypothesis: int
    punctuation_kinds: "dict[str, PunctuationCounts]"
    capitalization_precision: float | None
    capitalization_recall: float | None
    capitalization_f1: float | None
    capitalization_hits: int
    capitalization_in_reference: int
    capitalization_in_hypothesis: int
    edits_per_100_words: float | None
    share_of_segments_edited: float | None
    segments: int
    edited_segments: int
    segment_words: int
    character_edits: int
    semantic_distance: float | None
    compared_segments: int


class WordResult(_WordValues, Result):
    total: "WordCounts"
    recordings: Mapping[str, "_WordScore"]
    slices: Mapping[str, Mapping[str, "_WordSlice"]]


class _SlocValues:
    located_frames: float
    rmse: float | None
    rmse_fine: float | None
    pcor: float | None
    deletion_rate: float | None
    false_alarm_rate: float | None
    share_within_radius: float | None
    output_rate: float | None
    median_error: float | None
    p95_error: float | None
    bias: list[float] | None
    bias_fine: list[float] | None
    fine: float
    gross: float
    deletions: float
    unjudged_frames: float
    declined_frames: float
    silent_frames: float
    false_alarms: float
    overlapped_frames: float
    frames: float
    estimates: int
    within_radius: float
    squared_error: float
    squared_error_fine: float
    noisy_frames: float
    unscored_seconds: float
    unscored_estimates: int
    lost_seconds: float
    azimuth_error: float | None
    elevation_error: float | None
    angle_frames: float
    roles: "dict[str, SlocCounts]"


class SlocResult(_SlocValues, Result):
    total: "SlocCounts"
    recordings: Mapping[str, "_SlocScore"]
    slices: Mapping[str, Mapping[str, "_SlocSlice"]]


class _DoaValues:
    angle_error: float | None
    rms_angle_error: float | None
    azimuth_error: float | None
    elevation_error: float | None
    share_within_tolerance: float | None
    miss_rate: float | None
    false_alarm_rate: float | None
    extra_rate: float | None
    median_error: float | None
    p95_error: float | None
    detection_probability: float | None
    false_estimates: float | None
    false_estimates_in_speech: float | None
    latency: float | None
    fragmentation_rate: float | None
    swap_rate: float | None
    ungated_azimuth_error: float | None
    ungated_elevation_error: float | None
    ospa_1: float | None
    ospa_1_5: float | None
    ospa_2: float | None
    ospa_5: float | None
    speech: float
    located: float
    missed: float
    within_tolerance: float
    extra: float
    false_alarms: float
    silence: float
    declined_seconds: float
    unjudged_seconds: float
    unscored_seconds: float
    lost_seconds: float
    unscored_estimates: int
    periods: int
    detected_sources: int
    rated_sources: int
    rated_recordings: int
    spoken_recordings: int
    ungated_periods: int
    ungated_elevation_periods: int
    ospa_times: int


class DoaResult(_DoaValues, Result):
    total: "DoaCounts"
    recordings: Mapping[str, "_DoaScore"]
    slices: Mapping[str, Mapping[str, "_DoaSlice"]]


class _TrackValues:
    mota: float | None
    a_mota: float | None
    motp: float | None
    ospa: float | None
    gospa: float | None
    reference_positions: int
    pairs: int
    misses: int
    false_positives: int
    mismatches: int
    identity_switches: int
    localization_errors: int
    frames: int
    overlapped_frames: int
    unscored_seconds: float
    unscored_estimates: int
    lost_seconds: float


class TrackResult(_TrackValues, Result):
    total: "TrackCounts"
    recordings: Mapping[str, "_TrackScore"]
    slices: Mapping[str, Mapping[str, "_TrackSlice"]]


class _SeldValues:
    f_score: float | None
    angle_error: float | None
    distance_error: float | None
    macro_f_score: float | None
    macro_angle_error: float | None
    macro_distance_error: float | None
    error_rate: float | None
    macro_localization_recall: float | None
    seld_score: float | None
    macro_onscreen_accuracy: float | None
    macro_audiovisual_f_score: float | None
    reference_events: int
    hits: int
    wrong: int
    false_positives: int
    false_negatives: int
    pairs_with_distance: int
    flagged_pairs: int
    agreeing_pairs: int
    audiovisual_hits: int
    errors: int
    error_blocks: int
    error_frames: int
    late_references: int
    late_estimates: int
    uncharged_misses: int
    classes: "dict[int, ClassCounts]"


class SeldResult(_SeldValues, Result):
    total: "SeldCounts"
    recordings: Mapping[str, "_SeldScore"]
    slices: Mapping[str, Mapping[str, "_SeldSlice"]]


class _CavgValues:
    cavg: float | None
    min_cavg: float | None
    segments: int


class CavgResult(_CavgValues, Result):
    total: "LanguageCounts"
    slices: Mapping[str, Mapping[str, "_CavgSlice"]]


class TypedScores(Scores):
    """Results by metric."""

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, metric: Literal["der"]) -> DerResult: ...
        @overload
        def __getitem__(self, metric: Literal["sad"]) -> SadResult: ...
        @overload
        def __getitem__(self, metric: Literal["jer"]) -> JerResult: ...
        @overload
        def __getitem__(self, metric: Literal["clustering"]) -> ClusteringResult: ...
        @overload
        def __getitem__(self, metric: Literal["overlap"]) -> OverlapResult: ...
        @overload
        def __getitem__(self, metric: Literal["changes"]) -> ChangesResult: ...
        @overload
        def __getitem__(
            self, metric: Literal["wer", "cpwer", "tcpwer", "orcwer", "tcorcwer", "sawer"]
        ) -> WordResult: ...
        @overload
        def __getitem__(self, metric: Literal["sloc"]) -> SlocResult: ...
        @overload
        def __getitem__(self, metric: Literal["doa"]) -> DoaResult: ...
        @overload
        def __getitem__(self, metric: Literal["track"]) -> TrackResult: ...
        @overload
        def __getitem__(self, metric: Literal["seld"]) -> SeldResult: ...
        @overload
        def __getitem__(self, metric: str) -> AnyResult: ...
        def __getitem__(self, metric: str) -> Result: ...


if TYPE_CHECKING:

    class AnyCounts(Counts, Unchecked): ...

    class _DerScore(_DerValues, Score):
        counts: DerCounts
        channels: Mapping[str, "_DerScore"]
        mapping: dict[str, str]
        error_intervals: list[ErrorInterval]

        def to_annotation(self) -> Annotation: ...
        def between(self, start: float, end: float) -> Happenings[ErrorInterval]: ...

    class _DerSlice(_DerValues, Slice):
        counts: DerCounts

    class _SadScore(_SadValues, Score):
        counts: SadCounts
        channels: Mapping[str, "_SadScore"]
        error_intervals: list[ErrorInterval]

        def between(self, start: float, end: float) -> Happenings[ErrorInterval]: ...

    class _SadSlice(_SadValues, Slice):
        counts: SadCounts

    class _JerScore(_JerValues, Score):
        counts: JerCounts
        channels: Mapping[str, "_JerScore"]
        mapping: dict[str, str]

    class _JerSlice(_JerValues, Slice):
        counts: JerCounts

    class _ClusteringScore(_ClusteringValues, Score):
        counts: ClusteringCounts
        channels: Mapping[str, "_ClusteringScore"]

    class _ClusteringSlice(_ClusteringValues, Slice):
        counts: ClusteringCounts

    class _OverlapScore(_OverlapValues, Score):
        counts: OverlapCounts
        channels: Mapping[str, "_OverlapScore"]

    class _OverlapSlice(_OverlapValues, Slice):
        counts: OverlapCounts

    class _ChangesScore(_ChangesValues, Score):
        counts: ChangeCounts
        channels: Mapping[str, "_ChangesScore"]

    class _ChangesSlice(_ChangesValues, Slice):
        counts: ChangeCounts

    class _WderScore(_WderValues, Score):
        counts: WderCounts
        channels: Mapping[str, "_WderScore"]
        mapping: dict[str, str]

        def between(self, start: float, end: float) -> Happenings[AlignedPair]: ...

    class _WderSlice(_WderValues, Slice):
        counts: WderCounts

    class _WordScore(_WordValues, Score):
        counts: WordCounts
        channels: Mapping[str, "_WordScore"]
        alignment: Alignment
        mapping: dict[str, str] | None
        assignment: list[str] | None

        def between(self, start: float, end: float) -> Happenings[AlignedPair]: ...

    class _WordSlice(_WordValues, Slice):
        counts: WordCounts

    class _SlocScore(_SlocValues, Score):
        counts: SlocCounts
        channels: Mapping[str, "_SlocScore"]
        lecturer: str | None

        def between(self, start: float, end: float) -> Happenings[PlaceError]: ...

    class _SlocSlice(_SlocValues, Slice):
        counts: SlocCounts

    class _DoaScore(_DoaValues, Score):
        counts: DoaCounts
        channels: Mapping[str, "_DoaScore"]

        def between(self, start: float, end: float) -> Happenings[PlaceError]: ...

    class _DoaSlice(_DoaValues, Slice):
        counts: DoaCounts

    class _TrackScore(_TrackValues, Score):
        counts: TrackCounts
        channels: Mapping[str, "_TrackScore"]

    class _TrackSlice(_TrackValues, Slice):
        counts: TrackCounts

    class _SeldScore(_SeldValues, Score):
        counts: SeldCounts
        channels: Mapping[str, "_SeldScore"]

    class _SeldSlice(_SeldValues, Slice):
        counts: SeldCounts

    class _CavgSlice(_CavgValues, Slice):
        counts: LanguageCounts
