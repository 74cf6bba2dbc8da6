"""What the declarations of the word metrics have in common."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from rtscore.metrics.metric import Column, Convention, Explains, Listing, Metric, Offers
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.metrics.words.alignments.summaries import SPELLING_ERRORS, summaries, without_spelling_errors
from rtscore.metrics.words.blocks import Blocks, ScoreBlock, WordScoring, score_in_blocks
from rtscore.metrics.words.conventions import Grouping
from rtscore.metrics.words.counts import WordCounts
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.protocols import MEETEVAL
from rtscore.metrics.words.signing import with_normalizer_signed
from rtscore.model.causes import Explanation
from rtscore.model.errors import InputError
from rtscore.model.facets import EVERY_FACET
from rtscore.model.facts import Fact
from rtscore.model.lazy import Document
from rtscore.model.measures import SECONDS
from rtscore.model.pairing import Pairing
from rtscore.model.result import Result
from rtscore.model.transcript import Transcript

EDITS = ("error_rate", "reference_words", "errors", "substitutions", "deletions", "insertions")
MORE_ERRORS = "errors up by {:,.0f}"
_SPELLING = Convention(
    "how numbers and compounds are written",
    "Give --language to accept either spelling",
    "language",
    SPELLING_ERRORS,
    without_spelling_errors,
)
_SEVERE_ERRORS = Listing(
    "severe_errors",
    "Severe errors",
    (
        Column("recording", "recording"),
        Column("time", "time", SECONDS),
        Column("weight", "weight"),
        Column("said", "reference"),
        Column("heard", "hypothesis"),
        Column("reference", "reference_context"),
        Column("hypothesis", "hypothesis_context"),
    ),
)


def align_each(score: ScoreBlock, pairing: Pairing[Transcript], options: WordOptions, workers: Workers) -> Scoring:
    return with_findings(score_in_blocks(Blocks(score, pairing, options), workers), pairing, options)


def with_findings(scoring: WordScoring, pairing: Pairing[Transcript], options: WordOptions) -> Scoring:
    """With what is found over all recordings together, and what the inputs add to the signature."""
    return with_normalizer_signed(replace(scoring, overall=summaries(scoring, pairing, options)), pairing, options)


def is_free_of_time(options: WordOptions) -> bool:
    """Whether no option chooses, groups or constrains words by time."""
    chooses = options.overlap_limit or options.ignore_gaps or options.glm is not None
    return not chooses and options.collar in (None, math.inf) and options.groups is Grouping.NONE


def check_alternatives(pairing: Pairing[Transcript], options: WordOptions) -> None:
    if options.alternatives is not None and not any(pairing.reference.entities.names):
        message = "tags no entities, so --alternatives cannot act. Give Rev's .nlp files, or leave it out"
        raise InputError(message, pairing.reference.origin)


def for_ids(options: WordOptions) -> WordOptions:
    by_spelling = options.by_character or options.has_equivalences or not isinstance(options.normalize, str)
    if options.glm is not None or by_spelling or options.asks_beyond_wer:
        raise InputError("ids have no spelling for these options to work on. Give text, or leave the options out")
    return replace(options, normalize="none")


def _explain(pairing: Pairing[Transcript], options: WordOptions, scoring: Scoring) -> Explanation:
    from rtscore.metrics.words.causes.explaining import explain_words

    assert isinstance(scoring, WordScoring)
    return explain_words(scoring)


def _headings(label: str, result: Result) -> dict[str, str]:
    by_script = result.total.value("reference_characters")
    is_asked = any(result.signature.get(name) for name in ("characters", "keep_latin", "count_spaces"))
    if is_asked or (by_script and by_script == result.total.value("reference_words")):
        return {"error_rate": label.replace("WER", "CER"), "reference_words": "reference characters"}
    return {}


def _is_outdated(saved: Document) -> bool:
    """Even under a protocol, 0.1.0 read some files differently, and its results do not say which files they had."""
    return True


def word_metric(
    name: str,
    label: str,
    summary: str,
    *,
    needs: tuple[Fact, ...],
    reference_needs: tuple[Fact, ...] = (),
    only_orders_by_time: Callable[[WordOptions], bool] | None = None,
    options: type[WordOptions],
    score: ScoreBlock,
) -> Metric[WordOptions, Transcript]:
    """A metric that aligns each block of recordings with `score`, and that meeteval has too."""
    return Metric(
        name=name,
        label=label,
        summary=summary,
        needs=(Fact.WORDS, *needs),
        reference_needs=reference_needs,
        only_orders_by_time=only_orders_by_time,
        options=options,
        counts=WordCounts,
        shows=EDITS,
        size="reference_words",
        score_all=partial(align_each, score),
        check=check_alternatives,
        explains=Explains(_explain, MORE_ERRORS, convention=_SPELLING),
        for_ids=for_ids,
        applies_uem=True,
        protocols={"meeteval": MEETEVAL},
        is_outdated=_is_outdated,
        topic="What was said",
        headings=partial(_headings, label),
        facets=EVERY_FACET,
        offers=Offers.ALIGNMENT | Offers.TIMELINE,
        listings=(_SEVERE_ERRORS,),
    )
