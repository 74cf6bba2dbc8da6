"""NIST's speaker-attributed word error rate.

Speakers are mapped by shared time, as for DER. The alignment is that of `wer`, except that the right word from a
speaker who is not the mapped one is a speaker error.

    SA-WER = (substitutions + deletions + insertions + speaker errors) / reference words
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.end_to_end import laid_end_to_end
from rtscore.metrics.diarization.options import TurnRules
from rtscore.metrics.mapping import best_mapping
from rtscore.metrics.words.aligning.selection import Selection, selected_words
from rtscore.metrics.words.alignments.assembly import conclude
from rtscore.metrics.words.blocks import Block, Scored
from rtscore.metrics.words.declaration import EDITS, word_metric
from rtscore.metrics.words.options import WerOptions, WordOptions, collar_option
from rtscore.metrics.words.protocols import ASCLITE
from rtscore.metrics.words.tokens.tokenising import Tokens
from rtscore.metrics.words.wer import interleaved
from rtscore.model.facts import Fact


@dataclass(frozen=True, eq=False, kw_only=True)
class SawerOptions(WerOptions):
    collar: float | None = collar_option(2.0, "How far apart two words may lie and still pair.")


class _Voices(NamedTuple):
    """One side of one recording, by the names of its speakers."""

    # Those who have words, and how often they say each.
    bags: dict[str, Counter[int]]
    # Those who have turns, and whether all of those are of no length.
    is_instant: dict[str, bool]

    @property
    def instant(self) -> list[str]:
        return [name for name, is_instant in self.is_instant.items() if is_instant]

    @property
    def names(self) -> list[str]:
        return list({**self.bags, **self.is_instant})


def _mapping(ours: _Voices, theirs: _Voices, shared: dict[tuple[str, str], int]) -> dict[str, str]:
    """Where shared time ties, or turns have no length, the speakers with more words in common are mapped."""
    our_names, their_names = ours.names, theirs.names
    rows, columns = ({name: index for index, name in enumerate(names)} for names in (our_names, their_names))
    candidates = {
        (rows[said], columns[heard]): (said, heard)
        for said, heard in {*shared, *product(ours.instant, theirs.bags), *product(ours.bags, theirs.instant)}
    }
    times, words = {}, {}
    for numbers, (said, heard) in sorted(candidates.items()):
        times[numbers] = shared.get((said, heard), 0)
        words[numbers] = (
            (ours.bags[said] & theirs.bags[heard]).total() if said in ours.bags and heard in theirs.bags else 0
        )
    return {our_names[row]: their_names[column] for row, column in sorted(best_mapping(times, words).items())}


def _voices(side: Tokens) -> list[_Voices]:
    """With their words."""
    speakers = side.speakers
    words = speakers.streams.looked_up(side.nodes["word"]).lists()
    return [_Voices({speakers.names[at]: Counter(words[at]) for at in each}, {}) for each in speakers.of_recordings]


def _mappings(selection: Selection) -> list[dict[str, str]]:
    ours, theirs = map(_voices, selection.sides)
    shared: list[dict[tuple[str, str], int]] = [{} for _ in ours]
    for laid in laid_end_to_end(selection.block, reach=0):
        sweep = laid.sweep(TurnRules())
        said, heard = sweep.reference, sweep.hypothesis
        for voices, speech in ((ours, said), (theirs, heard)):
            recordings, times = laid.matches[speech.recording].tolist(), speech.time_by_speaker(sweep.times).tolist()
            for recording, name, time in zip(recordings, speech.names, times, strict=True):
                voices[recording].is_instant[name] = not time
        recordings = laid.matches[said.recording].tolist()
        for (row, column), time in sweep.shared_time(sweep.elapsed_evaluated).items():
            shared[recordings[row]][said.names[row], heard.names[column]] = time
    return list(map(_mapping, ours, theirs, shared))


def _numbered(side: Tokens, mapped: Sequence[Iterable[str]], unmapped: int) -> Tokens:
    number = {(recording, name): at for recording, names in enumerate(mapped) for at, name in enumerate(names)}
    rows = side.words.rows
    speakers = zip(rows.recording.codes.tolist(), rows.speaker.tolist(), strict=True)
    return side.with_fields(speaker=np.array([number.get(each, unmapped) for each in speakers], int)[side.words.row])


def score(block: Block, options: WordOptions) -> Scored:
    selection = selected_words(block, options)
    mappings = _mappings(selection)
    # Mapped speakers share a number. The unmapped get one for each side, which matches nobody on the other.
    selection = selection._replace(
        reference=_numbered(selection.reference, mappings, -1),
        hypothesis=_numbered(selection.hypothesis, [each.values() for each in mappings], -2),
    )
    return conclude(selection, interleaved(selection, options), options, mappings=mappings)


SAWER = replace(
    word_metric(
        "sawer",
        "SA-WER",
        "NIST's speaker-attributed word error rate.",
        needs=(Fact.SPEAKERS, Fact.TIMES),
        options=SawerOptions,
        score=score,
    ),
    shows=(*EDITS, "speaker_errors"),
    protocols={"rt05s": ASCLITE, "rt06s": ASCLITE},
)
