"""NIST's speaker-attributed word error rate.

Speakers are mapped by shared time, as for DER. The alignment is that of `wer`, except that the right word from a
speaker who is not the mapped one is a speaker error.

    SA-WER = (substitutions + deletions + insertions + speaker errors) / reference words
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product, starmap
from typing import NamedTuple

import numpy as np

from rtscore.align.ragged import edges_by
from rtscore.metrics.diarization.end_to_end import EndToEnd, laid_end_to_end
from rtscore.metrics.diarization.options import TurnRules
from rtscore.metrics.diarization.partners import sole_partners
from rtscore.metrics.diarization.sweep import Speech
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
from rtscore.model.times import Flags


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


def _voices(side: Tokens, recording: int, speech: Speech, turns: range, is_instant: Flags) -> _Voices:
    """`turns` are the recording's speakers in the sweep."""
    streams, names, _, of_recordings = side.speakers
    bags = {names[each]: Counter(side.nodes["word"][streams[each]].tolist()) for each in of_recordings[recording]}
    return _Voices(bags, {speech.names[each]: bool(is_instant[each]) for each in turns})


def _mappings_in(laid: EndToEnd, selection: Selection) -> Iterator[dict[str, str]]:
    """Words are looked at only in the recordings where time alone does not settle the mapping."""
    sweep, speakers = laid.sweep(TurnRules()), selection.reference.speakers
    said, heard, shared = sweep.reference, sweep.hypothesis, sweep.shared(sweep.elapsed_evaluated)
    ours, theirs = (each.time_by_speaker(sweep.times) == 0 for each in (said, heard))
    partners, is_settled = sole_partners(shared, said.recording, heard.recording, len(laid.matches))
    is_settled[said.recording[ours]] = is_settled[heard.recording[theirs]] = False
    partner = partners.tolist()
    turns = (starmap(range, pairwise(edges_by(each.recording, len(laid.matches)).tolist())) for each in (said, heard))
    for recording, settled, rows, columns in zip(laid.matches.tolist(), is_settled.tolist(), *turns, strict=True):
        if settled:
            mapped = {said.names[row]: heard.names[partner[row]] for row in rows if partner[row] >= 0}
            with_words = [speakers.names[each] for each in speakers.of_recordings[recording]]
            yield {name: mapped[name] for name in (*with_words, *mapped) if name in mapped}
        else:
            pairs = slice(*shared.reference.searchsorted([rows.start, rows.stop]))
            times = zip(*(each[pairs].tolist() for each in shared), strict=True)
            yield _mapping(
                _voices(selection.reference, recording, said, rows, ours),
                _voices(selection.hypothesis, recording, heard, columns, theirs),
                {(said.names[row], heard.names[column]): time for row, column, time in times},
            )


def _mappings(selection: Selection) -> list[dict[str, str]]:
    found: dict[int, dict[str, str]] = {}
    for laid in laid_end_to_end(selection.block, reach=0):
        found.update(zip(laid.matches.tolist(), _mappings_in(laid, selection), strict=True))
    return [found[recording] for recording in range(len(found))]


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
