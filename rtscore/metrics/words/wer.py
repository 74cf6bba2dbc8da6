"""Word error rate with overlapping speech.

Each reference speaker is one ordered stream of words, and the hypothesis is one stream in time order. The errors
are the least edit cost against any interleaving of the speakers' streams. Timestamps cost nothing
(`aligning/timeless.py`), unless words must lie within a collar to pair, or under a NIST protocol in the same group.

    WER = (substitutions + deletions + insertions) / reference words
"""

import math
from dataclasses import replace
from functools import partial
from itertools import chain, pairwise

from rtscore.align.graph import Path
from rtscore.metrics.metric import Offers
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.metrics.words.aligning import timing
from rtscore.metrics.words.aligning.selection import Selection, selected_words
from rtscore.metrics.words.aligning.streams import align, align_in_order
from rtscore.metrics.words.aligning.timeless import (
    align_with_untimed_reference,
    align_without_collar,
    usual_segment_seconds,
)
from rtscore.metrics.words.alignments.assembly import conclude
from rtscore.metrics.words.blocks import Block, Scored
from rtscore.metrics.words.conventions import Grouping
from rtscore.metrics.words.declaration import (
    align_each,
    check_alternatives,
    is_free_of_time,
    with_findings,
    word_metric,
)
from rtscore.metrics.words.options import WerOptions, WordOptions
from rtscore.metrics.words.protocols import ASCLITE, FSTALIGN, MEETEVAL, NBEST, SCLITE
from rtscore.metrics.words.utterances import count_texts, count_utterances
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pairing
from rtscore.model.reading import ENDS
from rtscore.model.result import SEGMENT_SECONDS
from rtscore.model.transcript import Transcript


def interleaved(selection: Selection, options: WordOptions) -> list[list[Path]]:
    """Each recording's paths."""
    selection = timing.within_collar(selection, options.collar)
    reference, hypothesis = selection.sides
    if "times" not in reference.words.rows.facts:
        # Without times nothing shows that speakers overlap, so the reference is one stream in file order.
        return align_in_order(reference, hypothesis, options)
    speakers, streams, tasks, edges = selection.groups()
    paths = align(reference.graphs(speakers), hypothesis.graphs(streams), tasks, options)
    return (
        paths if selection.reference_group is None else [list(chain(*paths[a:b])) for a, b in pairwise(edges.tolist())]
    )


def check(pairing: Pairing[Transcript], options: WordOptions) -> None:
    """A hypothesis must not escape a collar by leaving out its times."""
    check_alternatives(pairing, options)
    if options.collar in (None, math.inf):
        return
    for side in (pairing.reference, pairing.hypothesis):
        if "times" not in side.facts and any(side.text):
            side.require(ENDS)
            raise InputError("has no times, so the collar cannot act. Leave it out, or give times", side.origin)


def _is_timeless(options: WordOptions) -> bool:
    return options.collar is None and options.groups is Grouping.NONE


def aligned(block: Block, options: WordOptions) -> tuple[Selection, list[list[Path]]]:
    is_timeless = _is_timeless(options)
    selection = selected_words(block, options, by_speaker=False, trusts_clock=not is_timeless)
    if not is_timeless:
        return selection, interleaved(selection, options)
    if "times" in block.reference.facts:
        return align_without_collar(selection, options)
    return selection, align_with_untimed_reference(selection, options)


def score(block: Block, options: WordOptions) -> Scored:
    return conclude(*aligned(block, options), options)


def score_all(pairing: Pairing[Transcript], options: WordOptions, workers: Workers) -> Scoring:
    if (utterances := count_utterances(pairing, options, workers.will_explain)) is None:
        scoring = align_each(score, pairing, options, workers)
        sides = pairing.reference, pairing.hypothesis
        if _is_timeless(options) and all("times" in side.facts for side in sides) and len(sides[0].speaker.names) > 1:
            leeway = {SEGMENT_SECONDS: partial(usual_segment_seconds, pairing.hypothesis)}
            return replace(scoring, overall={**scoring.overall, **leeway})
        return scoring
    return with_findings(utterances.scoring(score), pairing, options)


WER = replace(
    word_metric(
        "wer",
        "WER",
        "Word error rate of one stream against any number of simultaneous speakers.",
        needs=(),
        only_orders_by_time=is_free_of_time,
        options=WerOptions,
        score=score,
    ),
    score_all=score_all,
    count_texts=count_texts,
    check=check,
    reads_one_stream=True,
    protocols={
        "rt05s": ASCLITE,
        "rt06s": ASCLITE,
        "sclite": SCLITE,
        "nbest": NBEST,
        "meeteval": MEETEVAL,
        "fstalign": FSTALIGN,
    },
    offers=Offers.ALIGNMENT | Offers.TIMELINE | Offers.OVERLAP_TABLE,
)
