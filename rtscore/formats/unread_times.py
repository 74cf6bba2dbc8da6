"""Times in a layout that no reader knows, which would be scored as words."""

import re
from collections.abc import Sequence
from itertools import pairwise

# A clock, perhaps with a video's frames, or a start in seconds with its end.
_TIME = re.compile(r"(?<![\d:;.,])(?:\d{1,3}(?:[:;][0-5]\d)+(?!\d)|\d+[.,]\d+(?=\s\d+[.,]\d))")
# People say 10:30, and not 00:30 or 10:30:15.
_NOT_SAID = re.compile(r"00?[:;].*|\d+(?:[:;]\d+){2,}|\d+[.,]\d+")
_FEWEST_THAT_MAY_BE_SAID = 5
UNREAD_TIMES = (
    "from here, most turns hold a time that would be scored as a word. Export it as subtitles or as a table with a "
    "header, or remove the times"
)


def first_of_unread_times(lines: Sequence[tuple[int, str]]) -> int | None:
    """The line where they begin, if they mostly rise and each turn may have one. A turn may take several lines."""
    times = [(number, found[0]) for number, text in lines if (found := _TIME.search(text))]
    if not times or 4 * len(times) < sum(bool(text.strip()) for _, text in lines):
        return None
    if len(times) < (2 if _NOT_SAID.fullmatch(times[0][1]) else _FEWEST_THAT_MAY_BE_SAID):
        return None
    fields = [list(map(int, re.findall(r"\d+", time))) for _, time in times]
    rises = sum(before < after for before, after in pairwise(fields))
    return times[0][0] if 3 * rises >= 2 * (len(times) - 1) else None
