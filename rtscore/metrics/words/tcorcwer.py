"""Time-constrained ORC-WER: as `orcwer`, but words pair only within the collar, by meeteval's word times."""

from rtscore.metrics.words.aligning import timing
from rtscore.metrics.words.aligning.selection import selected_words
from rtscore.metrics.words.blocks import Block, Scored
from rtscore.metrics.words.declaration import word_metric
from rtscore.metrics.words.options import TimeConstrainedOptions, WordOptions
from rtscore.metrics.words.orcwer import by_stream
from rtscore.model.facts import Fact


def score(block: Block, options: WordOptions) -> Scored:
    return by_stream(timing.as_meeteval(selected_words(block, options), options.collar), options)


TCORCWER = word_metric(
    "tcorcwer",
    "tcORC-WER",
    "ORC-WER in which words pair only if they are close in time.",
    needs=(Fact.TIMES,),
    reference_needs=(Fact.SPEAKERS,),
    options=TimeConstrainedOptions,
    score=score,
)
