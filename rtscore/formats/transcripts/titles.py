"""Markdown's bold lines and headings. They are names or titles more often than speech, so none is scored."""

import re
from collections.abc import Container

from rtscore.formats.source import Source
from rtscore.formats.transcripts.speaker_prefixes import has_capitals
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact

_SHORTEST_TITLE = 3
# Neither **[laughter]** nor "# of people" is a title.
_MARKED = re.compile(
    r"\n[ \t]*(#{1,6} +(?![a-z])[*\w].*|(?:[-•] +)?(?:\*{2,3}[^\s*\[(][^*\n]*\*\*.*"
    r"|(?:__\w[^_\n]*__|([*_])[^\s*_\[(][^*_\n]*\2) *(?=\n)))"
)


def _is_sound(italics: re.Match[str]) -> bool:
    """As *laughs* and *笑* are. No title is so short or begins small, and one without capitals begins a paragraph."""
    text, whole, line_end = italics[1].strip("-•*_ "), italics.string, italics.start()
    follows_text = bool(whole[whole.rfind("\n", 0, line_end) + 1 : line_end].strip())
    return text[:1].islower() or len(text) < _SHORTEST_TITLE or (follows_text and not has_capitals(text))


def doubt_titles(source: Source, scored: Container[int] | None = None) -> None:
    """`scored` are the numbers of a transcript's lines that have no header."""
    text = source.all_lines
    if not ("*" in text or "#" in text or "_" in text):
        return
    number, done = 0, 0
    for found in _MARKED.finditer(text):
        number, done = number + text.count("\n", done, found.start(1)), found.start(1)
        if (scored is None or number in scored) and not (found[2] and _is_sound(found)):
            remedy = (
                "Delete it if it is a title, and remove its marks if it was said. Write a speaker as [Ann]:, and "
                f"pass {source.option('format')} transcript"
            )
            source.doubt(number, f"{quoted(found[1].strip())} is marked as a title or a name. {remedy}", Fact.WORDS)
            return
