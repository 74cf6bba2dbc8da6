"""Markdown's bold lines and headings. They are names or titles more often than speech, so none is scored."""

import re
from collections.abc import Container

from rtscore.formats.source import Source
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact

_SHORTEST_TITLE = 3
# Neither **[laughter]** nor "# of people" is a title.
_MARKED = re.compile(
    r"\n[ \t]*(#{1,6} +(?![a-z])[*\w].*|(?:[-•] +)?(?:\*{2,3}[^\s*\[(][^*\n]*\*\*.*"
    r"|(?:__\w[^_\n]*__|([*_])[^\s*_\[(][^*_\n]*\2) *(?=\n)))"
)


def _is_sound(text: str) -> bool:
    """Of a line in italics, as *laughs* and *笑* are. No title is so short or begins small."""
    return text[:1].islower() or len(text) < _SHORTEST_TITLE


def doubt_titles(source: Source, scored: Container[int] | None = None) -> None:
    """`scored` are the numbers of a transcript's lines that have no header."""
    text = source.all_lines
    if not ("*" in text or "#" in text or "_" in text):
        return
    number, done = 0, 0
    for found in _MARKED.finditer(text):
        number, done = number + text.count("\n", done, found.start(1)), found.start(1)
        if (scored is None or number in scored) and not (found[2] and _is_sound(found[1].strip("-•*_ "))):
            remedy = (
                "Delete it if it is a title, and remove its marks if it was said. Write a speaker as [Ann]:, and "
                f"pass {source.option('format')} transcript"
            )
            source.doubt(number, f"{quoted(found[1].strip())} is marked as a title or a name. {remedy}", Fact.WORDS)
            return
