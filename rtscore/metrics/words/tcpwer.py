"""Time-constrained cpWER.

The formula is `cpwer`'s, but words pair only if they are close in time. As in meeteval, a segment's time is shared
among its words by their length. A hypothesis word with its middle at t may pair with a reference word only if

    reference start - collar < t < reference end + collar
"""

from rtscore.metrics.words.aligning import timing
from rtscore.metrics.words.aligning.selection import selected_words
from rtscore.metrics.words.cpwer import by_speaker
from rtscore.metrics.words.declaration import word_metric
from rtscore.metrics.words.options import TimeConstrainedOptions, WordOptions
from rtscore.model.facts import Fact
from rtscore.model.pairing import Pair
from rtscore.model.result import Score
from rtscore.model.transcript import Transcript


def score(pair: Pair[Transcript], options: WordOptions) -> Score:
    return by_speaker(pair, timing.as_meeteval(selected_words(pair, options), options.collar), options)


TCPWER = word_metric(
    "tcpwer",
    "tcpWER",
    "cpWER in which words pair only if they are close in time.",
    needs=(Fact.SPEAKERS, Fact.TIMES),
    options=TimeConstrainedOptions,
    score=score,
)
