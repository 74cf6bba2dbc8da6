"""The words of a moment, as its note gives them."""

from collections.abc import Sequence

import numpy as np

from rtscore.metrics.words.causes.spelt import NEAR
from rtscore.model.alignment import Alignment, Operation
from rtscore.model.arrays import changes
from rtscore.model.times import Flags, Integers

# Errors of one cause are one moment while they are no more steps apart than this.
GAP_IN_STEPS = 4
_QUOTED = 6


def _with_adjoining(steps: Integers, is_wanted: Flags) -> Integers:
    """With the wanted steps that go on from them, either way."""
    around = np.arange(max(steps.min() - NEAR, 0), min(steps.max() + NEAR + 1, len(is_wanted)))
    is_own = np.isin(around, steps)
    run = changes(is_own | is_wanted[around]).cumsum()
    return around[np.isin(run, run[is_own])]


def whole_words(alignment: Alignment, steps: Integers) -> list[Integers]:
    """Each side's steps, with the further words of a number or a compound that was accepted."""
    around = _with_adjoining(steps, alignment.operation == Operation.JOINED)
    return [around[around >= steps.min()]] * 2


def spellings_at(alignment: Alignment, steps: Integers, excused: Sequence[Integers]) -> list[Integers]:
    """Each side's steps in the spellings that these errors lie in. They may be paired with other words by chance."""
    around = _with_adjoining(steps, alignment.is_error)
    own = [np.intersect1d(around, each) for each in excused]
    return own if all(map(len, own)) else [steps] * 2


def quoted(alignment: Alignment, by_side: Sequence[Integers], by_character: bool) -> str:
    quotes = []
    for (words, tokens), steps in zip(alignment.sides(), by_side, strict=True):
        present = np.sort(tokens[steps][tokens[steps] >= 0])
        most, space = (4 * _QUOTED, "") if by_character else (_QUOTED, " ")
        # Wrong letters alone cannot be read, so those between them are quoted too.
        gaps = np.diff(present[:most]) > (GAP_IN_STEPS if by_character else 1)
        runs = [
            np.arange(run[0], run[-1] + 1) for run in np.split(present[:most], np.flatnonzero(gaps) + 1) if len(run)
        ]
        text = " ... ".join(space.join(words.texts(run[words.code[run] >= 0])) for run in runs)
        text += " ..." if len(present) > most else ""
        quotes.append(f'"{text}"' if text else "")
    said, heard = quotes
    return f"{said} as {heard}" if said and heard else f"{said} left out" if said else f"{heard} added"
