"""Who spoke when."""

from typing import Unpack

from rtscore.analysis.options import COMMON
from rtscore.api.keywords import CommonKeywords, Input
from rtscore.api.results import ChangesResult, ClusteringResult, DerResult, JerResult, OverlapResult, SadResult
from rtscore.api.running import scored, with_help_on
from rtscore.model.frames import FrameOptions


@with_help_on(FrameOptions, *COMMON)
def der(
    reference: Input,
    hypothesis: Input,
    *,
    collar: float | None = None,
    skip_overlap: bool | None = None,
    identify: bool = False,
    threshold: float | None = None,
    median: int | None = None,
    min_on: float | None = None,
    min_off: float | None = None,
    step: float | None = None,
    columns: str | None = None,
    **common: Unpack[CommonKeywords],
) -> DerResult:
    """Diarization error rate: who spoke when.

    collar: Seconds left unscored on each side of every reference turn boundary (0, or the protocol's).
    skip_overlap: Leave out time in which reference turns overlap (no, or as the protocol says).
    identify: Take speaker names as given, with no mapping.
    """
    return scored("der", DerResult, locals())


@with_help_on(FrameOptions, *COMMON)
def sad(
    reference: Input,
    hypothesis: Input,
    *,
    collar: float | None = None,
    skip_overlap: bool = False,
    miss_weight: float = 0.75,
    false_alarm_weight: float = 0.25,
    threshold: float | None = None,
    median: int | None = None,
    min_on: float | None = None,
    min_off: float | None = None,
    step: float | None = None,
    columns: str | None = None,
    **common: Unpack[CommonKeywords],
) -> SadResult:
    """Speech activity error: speech against non-speech.

    collar: Seconds left unscored on each side of every reference turn boundary (0, or the protocol's).
    skip_overlap: Leave out time in which reference turns overlap.
    miss_weight: Weight of the miss rate in the detection cost.
    false_alarm_weight: Weight of the false-alarm rate in the detection cost.
    """
    return scored("sad", SadResult, locals())


@with_help_on(FrameOptions, *COMMON)
def jer(
    reference: Input,
    hypothesis: Input,
    *,
    collar: float = 0.0,
    skip_overlap: bool = False,
    identify: bool = False,
    threshold: float | None = None,
    median: int | None = None,
    min_on: float | None = None,
    min_off: float | None = None,
    step: float | None = None,
    columns: str | None = None,
    **common: Unpack[CommonKeywords],
) -> JerResult:
    """Jaccard error rate: diarization with every speaker weighing the same.

    collar: Seconds left unscored on each side of every reference turn boundary.
    skip_overlap: Leave out time in which reference turns overlap.
    identify: Take speaker names as given, with no mapping.
    """
    return scored("jer", JerResult, locals())


@with_help_on(FrameOptions, *COMMON)
def clustering(
    reference: Input,
    hypothesis: Input,
    *,
    collar: float = 0.0,
    skip_overlap: bool = False,
    threshold: float | None = None,
    median: int | None = None,
    min_on: float | None = None,
    min_off: float | None = None,
    step: float | None = None,
    columns: str | None = None,
    **common: Unpack[CommonKeywords],
) -> ClusteringResult:
    """B-cubed, purity, coverage and information measures. The result has coverage as `speaker_coverage`.

    collar: Seconds left unscored on each side of every reference turn boundary.
    skip_overlap: Leave out time in which reference turns overlap.
    """
    return scored("clustering", ClusteringResult, locals())


@with_help_on(FrameOptions, *COMMON)
def overlap(
    reference: Input,
    hypothesis: Input,
    *,
    collar: float = 0.0,
    threshold: float | None = None,
    median: int | None = None,
    min_on: float | None = None,
    min_off: float | None = None,
    step: float | None = None,
    columns: str | None = None,
    **common: Unpack[CommonKeywords],
) -> OverlapResult:
    """Detection of time in which several people speak.

    collar: Seconds left unscored on each side of every reference turn boundary.
    """
    return scored("overlap", OverlapResult, locals())


@with_help_on(FrameOptions, *COMMON)
def changes(
    reference: Input,
    hypothesis: Input,
    *,
    tolerance: float = 0.5,
    threshold: float | None = None,
    median: int | None = None,
    min_on: float | None = None,
    min_off: float | None = None,
    step: float | None = None,
    columns: str | None = None,
    **common: Unpack[CommonKeywords],
) -> ChangesResult:
    """Detection of speaker changes.

    tolerance: How many seconds a speaker change may lie from the reference's.
    """
    return scored("changes", ChangesResult, locals())
