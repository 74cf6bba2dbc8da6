"""Annotation tags, such as [noise], [door closes], <unk>, </UNSURE> and {breath}. They are not speech."""

import re
from collections.abc import Sequence

from rtscore.model.transcript import STRUCTURE

# Takes a tag's place, and parts words as punctuation does. Like NIST markup's marks, no input can hold these.
TAG = "\ufdd5"
_NEXT_WORD, _NEXT_SEGMENT = "\ufdd6\ufdd7"

_OUTSIDE = _NEXT_SEGMENT + "".join(STRUCTURE)
# The limit on length keeps a stray bracket from taking the speech up to another one.
_TAG = re.compile(
    rf"[\[［][^\[\]［］{_OUTSIDE}]{{0,120}}[\]］]"
    rf"|<[^<>\s{_NEXT_WORD}{_OUTSIDE}]{{1,120}}>"
    # Several words are a tag only if its brackets cling to them alone, unlike in "x<y or z > 2".
    rf"|(?<![A-Za-z0-9])<[^\W\d][^<>{_OUTSIDE}]{{1,120}}(?<![\s{_NEXT_WORD}])>(?!\d)"
    # Braces hold a sound's name, unlike in x^{n}, \frac{a}{b}, {yes/no} and the Treebank's {F uh }.
    rf"|(?<![A-Za-z0-9^_}}])\{{[^\W\d_][-\w {_NEXT_WORD}]{{0,118}}\w\}}"
)
_BREAK = re.compile(f"[{_NEXT_WORD}{_NEXT_SEGMENT}]")


def mark_tags(texts: list[str], runs_on: Sequence[bool]) -> list[str]:
    """The texts with `TAG` for each tag. One may span texts where the first `runs_on`."""
    joined = "".join(texts)
    if "[" not in joined and "<" not in joined and "{" not in joined and "［" not in joined:
        return texts
    joined = "".join(text + (_NEXT_WORD if more else _NEXT_SEGMENT) for text, more in zip(texts, runs_on, strict=True))
    marked = _TAG.sub(lambda found: TAG + _NEXT_WORD * found[0].count(_NEXT_WORD), joined)
    return _BREAK.split(marked)[:-1]
