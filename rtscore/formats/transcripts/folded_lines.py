"""Text that was cut every so many characters, as `fold` does, even within words. Prose has no lines so even."""

import re
from collections import Counter
from collections.abc import Callable
from itertools import pairwise

from rtscore.formats.source import Source
from rtscore.formats.transcripts.hyphens import broken_word
from rtscore.text.normalizers import is_unspaced

_FIRST_LINES = 200
# Where lines are broken at spaces, most fall short of the width by up to this.
_RAGGED = 4
_NARROWEST = 30
_LAST_WORD, _FIRST_WORD = re.compile(r"(?<![\w-])\w+(?:-\w+)*$"), re.compile(r"\w+(?:-\w+)*")
# Some versions count characters, and others bytes.
_MEASURES: tuple[Callable[[str], int], ...] = (len, lambda line: len(line.encode()))


def note_folded_words(source: Source) -> None:
    """A line may also end with the width by chance, so the words cannot simply be joined."""
    lines = source.head.split("\n", _FIRST_LINES)[:_FIRST_LINES]
    for measure in _MEASURES:
        widths = Counter(map(measure, lines))
        width = max(widths)
        ragged = sum(widths[width - short - 1] for short in range(_RAGGED))
        # Some line is always the longest, and among a few short ones that shows nothing.
        if widths[width] <= max(width < _NARROWEST, ragged if 4 * ragged >= len(lines) - widths[0] else 0):
            continue
        for number, (before, after) in enumerate(pairwise(lines), 1):
            first, second = measure(before) == width and _LAST_WORD.search(before), _FIRST_WORD.match(after)
            if first and second and not (is_unspaced(before[-1]) or is_unspaced(after[0])):
                word = broken_word(source, number, before, after, first[0] + second[0])
                source.broken_words.append(word._replace(is_folded=True))
        return
