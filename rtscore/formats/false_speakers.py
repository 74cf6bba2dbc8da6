"""Labels that stand where speakers do, but are what was said."""

from collections.abc import Iterator

import numpy as np

from rtscore.formats.recognisers.tokens import is_unspaced
from rtscore.formats.source import Origin
from rtscore.formats.transcripts.speaker_prefixes import is_capitalised, is_label, prefix_of
from rtscore.model.errors import first_few, quoted
from rtscore.model.facts import Fact
from rtscore.model.times import SECOND
from rtscore.model.transcript import Kind, Transcript

_LONGEST_UNSPACED_NAME = 10
# Among so many turns, somebody speaks twice.
_FEWEST_TURNS = 6
# No recording has so many speakers who are called in lower case, and whose turns are as short as words.
_FEWEST_WORDS, _LONGEST_WORD = 12, 0.5 * SECOND


def is_sentence(label: str) -> bool:
    """Or a name and then words. "Ann van der Lee" and "audience member one" are neither."""
    if " " not in label:
        return not label.isascii() and sum(map(is_unspaced, label)) > _LONGEST_UNSPACED_NAME
    if (prefix := prefix_of(label)) and prefix.rest and not is_label(prefix.rest):
        return True
    return label[-1] in "?!" or (label.count(" ") > 2 and not is_capitalised(label))


def _sentences(rows: Transcript) -> Iterator[str]:
    """A speaker comes again, however long the name."""
    names = rows.speaker.names
    if " " in (joined := "".join(names)) or not joined.isascii():
        uses = np.bincount(rows.speaker.codes, minlength=len(names)).tolist()
        once = [name for name, count in zip(names, uses, strict=True) if count == 1 and is_sentence(name)]
        seldom_recur = "words" not in rows.facts and 4 * uses.count(1) >= 3 * sum(uses) >= 3 * _FEWEST_TURNS
        if len(once) > 1 and (seldom_recur or 3 * len(once) > np.count_nonzero(uses)):
            yield from once


def _single_words(rows: Transcript) -> Iterator[str]:
    if len(rows.speaker.names) < _FEWEST_WORDS or "times" not in rows.facts or "words" in rows.facts:
        return
    words = [name for name in rows.speaker.names if name.isalpha() and len(name) > 1 and not name.istitle()]
    if len(words) < _FEWEST_WORDS or 2 * len(words) < len(rows.speaker.names):
        return
    turns = rows.of_kind(Kind.TURN)
    if len(turns) and np.median(turns.end - turns.start) < _LONGEST_WORD:
        pairs = np.unique(turns.recording.codes.astype(np.int64) << 32 | turns.speaker.codes)
        # Frames and chunks are short too, but a speaker then has many in a row.
        if np.bincount(pairs >> 32).max() >= _FEWEST_WORDS and (np.diff(turns.speaker.codes) != 0).mean() > 0.9:
            yield from words


def defer_speech_as_speakers(origin: Origin, rows: Transcript, *, are_labels: bool) -> None:
    """Each sentence would be a speaker of its own. `are_labels`: the input is a label file."""
    if said := [*_sentences(rows), *_single_words(rows)]:
        remedy = f"pass {origin.option('format')} lab-words" if are_labels else "give them as the text"
        message = (
            f"its speakers ({first_few(list(map(quoted, said)))}) look like what was said. If they are, {remedy}. "
            "Otherwise give each speaker an id, such as spk1"
        )
        origin.defer(Fact.SPEAKERS, None, message)
