"""The entities that a reference tags, with the spoken forms that `--alternatives` gives them."""

from collections.abc import Iterator
from itertools import chain, groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtscore.align.ragged import edges_by
from rtscore.formats.recognisers.rev_alternatives import ENDING, Alternatives
from rtscore.metrics.words.tokens.phrases import Phrases
from rtscore.model.errors import InputError
from rtscore.model.transcript import CLOSE, OPEN, OR, Transcript


class Entity(NamedTuple):
    """Pieces [first, last) of the phrases."""

    first: int
    last: int
    spoken: list[str]


def _spoken_in(rows: Transcript, recording: int, alternatives: Alternatives) -> dict[str, list[str]]:
    """A file that was given alone has no id but its name."""
    file = rows.place(int(rows.recording.codes.searchsorted(recording)))[0]
    for name in (rows.recording.names[recording], Path(file).name.partition(".")[0]):
        if name in alternatives.spoken:
            return alternatives.spoken[name]
    raise InputError(f"has no {name}{ENDING} for {file}. Add it, or leave out --alternatives", alternatives.folder)


def entities_in(phrases: Phrases, rows: Transcript, alternatives: Alternatives, pieces: slice) -> Iterator[Entity]:
    """Among some pieces of one recording.

    Only tags with a type count: the others are for scoring entities, and their ids may be anything.
    """
    if not any(rows.entities.names) or not len(row := phrases.row[pieces]):
        return
    spoken, first = _spoken_in(rows, rows.recording.codes[row[0]], alternatives), pieces.start

    def entity_of(tags: str) -> str | None:
        typed = (entity for entity, _, kind in (tag.partition(":") for tag in tags.split(",")) if kind != "ENTITY")
        return next((entity for entity in typed if entity in spoken), None)

    speakers = rows.speaker.codes[row].tolist()
    for (entity, _), run in groupby(zip(map(entity_of, rows.entities.take(row).tolist()), speakers, strict=True)):
        last = first + len(list(run))
        if entity is not None:
            yield Entity(first, last, spoken[entity])
        first = last


def with_branches(phrases: Phrases, rows: Transcript, alternatives: Alternatives) -> Phrases:
    """Each entity as a set of alternatives, of which the first is what the reference wrote."""
    chosen: list[int] = []
    texts: list[str] = []
    edges, done = edges_by(rows.recording.codes[phrases.row], len(rows.recording.names)).tolist(), 0
    entities = (entities_in(phrases, rows, alternatives, slice(*pieces)) for pieces in pairwise(edges))
    for first, last, spoken in chain.from_iterable(entities):
        chosen += [*range(done, first), first, *range(first, last), last - 1]
        others = "".join(f"{OR} {each} " for each in spoken)
        texts += [*phrases.text[done:first], OPEN, *phrases.text[first:last], others + CLOSE]
        done = last
    arranged = phrases.take(np.array([*chosen, *range(done, len(phrases.text))], np.int64))
    return arranged._replace(text=texts + phrases.text[done:])
