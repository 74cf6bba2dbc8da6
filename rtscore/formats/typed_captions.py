"""Captions that grow within a word: by letters or tokens, or by the characters of a script without spaces."""

from collections.abc import Sequence
from itertools import groupby, pairwise

from rapidfuzz.distance import Prefix

from rtscore.formats.evidence import is_most
from rtscore.text.normalizers import is_unspaced

# People say a word and then more of it, but not so many times in a row.
_FEWEST_STEPS = 3
# A live recogniser corrects its last characters, and keeps at least so many.
_CORRECTED, _KEPT = 4, 3


def _is_corrected(before: str, text: str) -> bool:
    kept = Prefix.similarity(before, text)
    return len(before) > kept >= max(_KEPT, len(before) - _CORRECTED) and len(text) >= len(before)


def _slides(before: str, text: str) -> bool:
    """Whether most of a cue without spaces is shown again, further to the left."""
    overlaps = range(max(len(before) // 2, _FEWEST_STEPS + 1), min(len(before), len(text)))
    return " " not in before and any(before.endswith(text[:size]) for size in overlaps)


def typed_series(texts: Sequence[str]) -> tuple[list[int], int | None] | None:
    """If the cues grow so: the number of each one's series, and the first that is corrected or slides, if any does."""
    pairs = list(pairwise(texts))
    grows = [bool(before) and text.startswith(before) for before, text in pairs]
    steps = [(before, text) for (before, text), each in zip(pairs, grows, strict=True) if each and before != text]
    within = sum(text[len(before)] != " " for before, text in steps)
    # A list of words such as help, helpful and helpfully never gains a second word.
    is_running_text = any(" " in text or is_unspaced(text[-1]) for _, text in steps)
    has_no_spaces = is_most(sum(is_unspaced(text[len(text) // 2 :][:1]) for text in texts), len(texts))
    if not (has_no_spaces or (is_running_text and 4 * within > len(steps))):
        return None
    is_unclear = [
        not each and (_is_corrected(*pair) or _slides(*pair)) for pair, each in zip(pairs, grows, strict=True)
    ]
    goes_on = [one or (other and has_no_spaces) for one, other in zip(grows, is_unclear, strict=True)]
    # A chant repeats whole cues.
    changes = [each for each, (before, text) in zip(goes_on, pairs, strict=True) if before != text]
    longest = max((len(list(run)) for each, run in groupby(changes) if each), default=0)
    if (longest if has_no_spaces else within) < _FEWEST_STEPS or not is_most(sum(changes), len(changes)):
        return None
    series = [0]
    for each in grows:
        series.append(series[-1] + (not each))
    return series, is_unclear.index(True) + 1 if any(is_unclear) else None
