"""A recording that was counted without its alignment, which is made if anyone asks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from rtscore.metrics.words.alignments.transcription import Mistake, Transcription, WordDetails
from rtscore.metrics.words.blocks import Blocks
from rtscore.metrics.words.counts import WordCounts
from rtscore.metrics.words.options import WordOptions
from rtscore.model.alignment import Alignment
from rtscore.model.lazy import Document
from rtscore.model.pairing import Pairing
from rtscore.model.transcript import Transcript


@dataclass(frozen=True, repr=False)
class Deferred(WordDetails):
    aligned: Blocks
    index: int

    @property
    def options(self) -> WordOptions:
        return self.aligned.options

    @property
    def pairing(self) -> Pairing[Transcript]:
        return self.aligned.pairing

    @cached_property
    def alone(self) -> Transcription:
        details = self.aligned.score(self.index).details
        assert isinstance(details, Transcription)
        return details

    @property
    def transcription(self) -> Transcription:
        return self.alone

    @property
    def alignment(self) -> Alignment:
        return self.transcription.alignment

    @property
    def mapping(self) -> dict[str, str] | None:
        return self.transcription.mapping

    @property
    def assignment(self) -> list[str] | None:
        return self.transcription.assignment

    def mistakes(self) -> list[Mistake]:
        return self.transcription.mistakes()

    def error_places(self) -> list[tuple[int, int]]:
        return self.transcription.error_places()

    def split(self, facets: Sequence[str]) -> dict[tuple[str, ...], WordCounts]:
        return self.transcription.split(facets)

    def summary(self) -> Document:
        return self.transcription.summary() if "speakers" in self.pairing.reference.facts else {}
