"""Diarization-invariant cpWER: the cpWER that a system would have if each of its segments had the best speaker.

Hypothesis segments keep their order of onset, and each goes whole to one reference speaker. Every speaker is aligned
with the segments that they were given, and the assignment is the one of least total edit cost. It is ORC-WER with the
sides exchanged, over the reference's words. What cpWER adds to it is the cost of the system's speaker labels.

    DI-cpWER = min over assignments of Σ edit distance(reference speaker, their segments) / reference words
"""

import math
from dataclasses import replace

import numpy as np

from rtscore.metrics.words.aligning.assignment import share_out
from rtscore.metrics.words.aligning.selection import Selection, selected_words
from rtscore.metrics.words.alignments.assembly import conclude
from rtscore.metrics.words.blocks import Block, Scored
from rtscore.metrics.words.declaration import word_metric
from rtscore.metrics.words.options import WordOptions
from rtscore.model import limits
from rtscore.model.errors import LimitError
from rtscore.model.facts import Fact


def _refuse_too_long(selection: Selection) -> None:
    words = (np.bincount(side.recording[side.kept], minlength=side.recordings).tolist() for side in selection.sides)
    for said, heard, speakers in zip(*words, selection.reference.speakers.of_recordings, strict=True):
        if said * heard > limits.WORD_PAIRS_WITHOUT_COLLAR and len(speakers) > 1:
            raise LimitError(
                f"{said:,} words against {heard:,} are over the limit of {limits.WORD_PAIRS_WITHOUT_COLLAR:,} pairs "
                "without a collar. Use ditcpwer with its collar, or cpwer if there are no times"
            )


def by_best_speaker(selection: Selection, options: WordOptions) -> Scored:
    if options.collar in (None, math.inf):
        _refuse_too_long(selection)
    selection = selection.punctual()
    paths, assignments = share_out(selection.hypothesis, selection.reference, options, of_reference=False)
    return conclude(selection, paths, options, assignments=assignments)


def score(block: Block, options: WordOptions) -> Scored:
    return by_best_speaker(selected_words(block, options), options)


# meeteval's own figure is greedy, so no protocol promises it.
DICPWER = replace(
    word_metric(
        "dicpwer",
        "DI-cpWER",
        "cpWER with each hypothesis segment given to its best reference speaker.",
        needs=(),
        reference_needs=(Fact.SPEAKERS,),
        options=WordOptions,
        score=score,
    ),
    protocols={},
    only_by_name=True,
)
