"""Markdown's bold lines and headings. They are names or titles more often than speech, so none is scored."""

import re
from collections.abc import Container

from rtscore.formats.source import Source
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact

# Neither **[laughter]** nor "# of people" is a title.
_MARKED = re.compile(
    r"\n[ \t]*(#{1,6} +(?![a-z])[*\w].*|\*{2,3}\w[^*\n]*\*\*.*|(?:__\w[^_\n]*__|\*[A-Z][^*\n]*\*) *(?=\n))"
)
# All of the line is marked, or a label before a colon is.
_NO_STRESS = re.compile(r"#.*|[*_]+[^*]+[*_]+|\*+[^*]+(?::\*+|\*+:).*")


def doubt_titles(source: Source, scored: Container[int] | None = None) -> None:
    """`scored` are the numbers of a transcript's lines of speech, in which bold words are only stressed."""
    text = source.all_lines
    if not ("*" in text or "#" in text or "__" in text):
        return
    number, done = 0, 0
    for found in _MARKED.finditer(text):
        number, done = number + text.count("\n", done, found.start(1)), found.start(1)
        if scored is None or (number in scored and _NO_STRESS.fullmatch(found[1].strip())):
            remedy = (
                "Delete it if it is a title, and remove its marks if it was said. Write a speaker as [Ann]:, and "
                f"pass {source.option('format')} transcript"
            )
            source.doubt(number, f"{quoted(found[1].strip())} is marked as a title or a name. {remedy}", Fact.WORDS)
            return
