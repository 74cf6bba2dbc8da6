"""Optimal reference combination word error rate.

Reference utterances keep their order of onset, and each goes whole to one hypothesis stream. Every stream is
aligned with the utterances that it was given, and the assignment is the one of least total edit cost. Who is
credited with the words plays no part, so this measures recognition in a system with several outputs.

A number or a compound may span utterances that go to one stream. Any that come between them there are deleted.

    ORC-WER = min over assignments of Σ edit distance(a stream's utterances, the stream) / reference words
"""

from dataclasses import replace

import numpy as np

from rtscore.metrics.words.aligning.assignment import share_out
from rtscore.metrics.words.aligning.selection import Selection, selected_words
from rtscore.metrics.words.alignments.assembly import conclude
from rtscore.metrics.words.blocks import Block, Scored
from rtscore.metrics.words.declaration import word_metric
from rtscore.metrics.words.options import WordOptions
from rtscore.model.facts import Fact
from rtscore.model.transcript import Transcript

_QUICK_WORDS = 2000


def by_stream(selection: Selection, options: WordOptions) -> Scored:
    selection = selection.punctual()
    paths, assignments = share_out(selection.reference, selection.hypothesis, options, of_reference=True)
    return conclude(selection, paths, options, assignments=assignments)


def score(block: Block, options: WordOptions) -> Scored:
    return by_stream(selected_words(block, options), options)


def is_slow_on(reference: Transcript, hypothesis: Transcript) -> bool:
    """With no times to narrow it, the search grows at least with the square of a recording's words."""
    words = np.bincount(reference.recording.codes, [len(text.split()) for text in reference.text])
    return len(hypothesis.speaker.used()) > 1 and float(words @ words) > _QUICK_WORDS**2


ORCWER = replace(
    word_metric(
        "orcwer",
        "ORC-WER",
        "Word error rate with each reference utterance given to its best hypothesis stream.",
        needs=(),
        reference_needs=(Fact.SPEAKERS,),
        options=WordOptions,
        score=score,
    ),
    is_slow_on=is_slow_on,
)
