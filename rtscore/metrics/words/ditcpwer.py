"""Diarization-invariant tcpWER: as `dicpwer`, but words pair only within the collar, by meeteval's word times."""

from dataclasses import replace

from rtscore.metrics.words.aligning import timing
from rtscore.metrics.words.aligning.selection import selected_words
from rtscore.metrics.words.blocks import Block, Scored
from rtscore.metrics.words.declaration import word_metric
from rtscore.metrics.words.dicpwer import by_best_speaker
from rtscore.metrics.words.options import TimeConstrainedOptions, WordOptions
from rtscore.model.facts import Fact


def score(block: Block, options: WordOptions) -> Scored:
    return by_best_speaker(timing.as_meeteval(selected_words(block, options), options.collar), options)


DITCPWER = replace(
    word_metric(
        "ditcpwer",
        "DI-tcpWER",
        "DI-cpWER in which words pair only if they are close in time.",
        needs=(Fact.TIMES,),
        reference_needs=(Fact.SPEAKERS,),
        options=TimeConstrainedOptions,
        score=score,
    ),
    protocols={},
    only_by_name=True,
)
