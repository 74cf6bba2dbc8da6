"""Speakers and words may be in each other's places. Where an input does not show that, the other side may."""

from collections import Counter

from rtscore.formats.evidence import words_in
from rtscore.model.errors import InputError, first_few, quoted
from rtscore.model.transcript import Transcript

_MOST_ROWS, _FEWEST_WORDS = 200, 4
_REMEDY = "Give tuples as (speaker, start, end, text), or correct the header"


def _shared(ours: Counter[str], theirs: Counter[str]) -> int:
    return (ours & theirs).total()


def refuse_swapped(side: Transcript, other: Transcript) -> None:
    """Only the first rows are looked at, and only if speakers and words are both given."""
    if not (len(side) and len(other) and side.speaker[0] and side.text[0]):
        return
    ours, theirs = (each.take(slice(_MOST_ROWS)) for each in (side, other))
    texts, people = set(ours.text.tolist()), set(other.speaker.names) - {""}
    if len(texts) > 1 and texts <= people and people.isdisjoint(side.speaker.names) and texts.isdisjoint(other.text):
        shown = first_few(list(map(quoted, sorted(texts))))
        raise InputError(f"its words ({shown}) are the other side's speakers. {_REMEDY}", side.origin)
    if len(side.speaker.names) > 1 and any(" " in name for name in ours.speaker.used()):
        said = words_in(*theirs.text)
        as_names, as_words = (_shared(words_in(*each), said) for each in (ours.speaker.used(), ours.text))
        if as_names >= _FEWEST_WORDS and as_names > 2 * as_words and 2 * as_names > said.total():
            raise InputError(f"its speakers are the other side's words. {_REMEDY}", side.origin)
