"""Everything that a metric or a format from outside is made of. `rtscore.register` admits it."""

from rtscore.formats.format import Format
from rtscore.formats.source import Source
from rtscore.formats.tables.columns import to_transcript
from rtscore.metrics.metric import Metric
from rtscore.model.counts import Counts, count
from rtscore.model.facts import Fact
from rtscore.model.measures import HIGHER, LOWER, PERCENT, SECONDS, ErrorKind, measure, ratio
from rtscore.model.options import Options, option
from rtscore.model.pairing import Pair
from rtscore.model.positions import Events, Positions
from rtscore.model.result import Score
from rtscore.model.times import SECOND
from rtscore.model.transcript import Transcript

__all__ = [
    "HIGHER",
    "LOWER",
    "PERCENT",
    "SECOND",
    "SECONDS",
    "Counts",
    "ErrorKind",
    "Events",
    "Fact",
    "Format",
    "Metric",
    "Options",
    "Pair",
    "Positions",
    "Score",
    "Source",
    "Transcript",
    "count",
    "measure",
    "option",
    "ratio",
    "to_transcript",
]
