"""Several metrics on one system, and several systems on one metric."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Unpack, overload

from rtscore.analysis.options import COMMON
from rtscore.api.keywords import CompareKeywords, Input, ScoreKeywords
from rtscore.api.results import TypedScores
from rtscore.api.running import warn, with_help_on
from rtscore.model.result import Result

if TYPE_CHECKING:
    from rtscore.analysis.comparison import Comparison
    from rtscore.metrics.metric import AnyMetric


@with_help_on(*COMMON)
def score(reference: Input, hypothesis: Input, **options: Unpack[ScoreKeywords]) -> TypedScores:
    """The main metrics that the two inputs support, by name. Each takes those of the options that it has.

    collar: The diarization metrics' collar.
    word_collar: The word metrics' collar.
    """
    from rtscore.analysis.every_metric import score_every_metric

    scores = score_every_metric(reference, hypothesis, options)
    warn(scores.warnings)
    return TypedScores(scores.metrics, scores.left_out)


@overload
def compare(
    metric: str,
    reference: Input | Result | None,
    *hypotheses: Input | Result,
    measure: str | None = None,
    per_system: Mapping[str, Mapping[str, object]] | None = None,
    **options: Unpack[CompareKeywords],
) -> "Comparison": ...


@overload
def compare(
    metric: "AnyMetric",
    reference: Input | Result | None,
    *hypotheses: Input | Result,
    measure: str | None = None,
    per_system: Mapping[str, Mapping[str, object]] | None = None,
    **options: object,
) -> "Comparison": ...


@with_help_on(*COMMON)
def compare(
    metric: "str | AnyMetric",
    reference: Input | Result | None,
    *hypotheses: Input | Result,
    measure: str | None = None,
    per_system: Mapping[str, Mapping[str, object]] | None = None,
    **options: object,
) -> "Comparison":
    """Rank systems, and test each difference. Options are the metric's.

    Give the hypotheses one by one, or as one dictionary by name. Any of them may be a result or the path of a saved
    one; if all are, leave the reference out or give None.

    measure: Compare this key of the result's JSON, such as keyword_f1, instead of the headline.
    per_system: By a system's name, options that describe its output alone, such as hyp_format or threshold.
    """
    from rtscore.analysis.systems import compare_systems
    from rtscore.metrics.registry import metric_named

    comparison = compare_systems(metric_named(metric), reference, hypotheses, measure, per_system or {}, options)
    warn(comparison.warnings)
    return comparison
