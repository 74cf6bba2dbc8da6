"""Captions that grow within a word: by letters or tokens, or by the characters of a script without spaces."""

import re
from collections.abc import Sequence
from itertools import accumulate, compress, pairwise
from operator import ne

from rapidfuzz.distance import Prefix

from rtscore.formats.captions.growth import FEWEST_STEPS, LIVE_PAUSE, Change, growth_of, longest_run
from rtscore.formats.evidence import is_most
from rtscore.text.normalizers import is_unspaced

# People say a word and then more of it, but not twice in a row.
_FEWEST_IN_A_ROW = 2
# A live recogniser corrects its last characters, and keeps at least so many.
_CORRECTED, _KEPT = 4, 3
# In seconds. A speaker may hesitate so long within a sentence.
_HESITATION = 5
# One says a greeting, and the other returns it more politely.
_POLITE_ENDING = re.compile(r"(?:ございま(?:す|した)|なさい(?:ませ)?|ませ|でした|です|(?:お願い)?(?:いた)?します)\W*")


def _is_corrected(before: str, text: str) -> bool:
    kept = Prefix.similarity(before, text)
    return len(before) > kept >= max(_KEPT, len(before) - _CORRECTED) and len(text) >= len(before)


def _slides(before: str, text: str) -> bool:
    """Whether most of a cue is shown again further to the left, and no space parts that from what is new."""
    overlaps = range(max(len(before) // 2, _KEPT + 1), min(len(before), len(text)))
    return any(text[size] != " " and before.endswith(text[:size]) for size in overlaps)


def _is_usual(follow: Sequence[bool]) -> bool:
    return longest_run(follow) >= _FEWEST_IN_A_ROW and sum(follow) >= FEWEST_STEPS and is_most(sum(follow), len(follow))


def _may_follow(before: str, text: str, goes_on: bool, pause: float) -> tuple[str, str] | None:
    """A speaker may hesitate. But a short reply before a pause was said by itself."""
    is_reply = len(before) <= _KEPT and (len(before) == 1 or before == text or pause > _HESITATION)
    resumes = text.startswith(before) and not is_reply
    return (before, text) if before and goes_on and (pause < LIVE_PAUSE or resumes) else None


def typed_series(
    texts: Sequence[str], go_on: Sequence[bool], pauses: Sequence[float]
) -> tuple[list[int], int | None] | None:
    """If the cues grow so: the number of each one's series, and the first that is corrected or slides, if any does.

    Each cue but the first may `go_on` with the same speaker, after one of the `pauses`.
    """
    pairs = list(map(_may_follow, texts, texts[1:], go_on, pauses))
    live = (pair for pair, pause in zip(pairs, pauses, strict=True) if pair and pause < LIVE_PAUSE)
    grown = ((before, text) for before, text in live if text != before and text.startswith(before))
    # A guess may have ended in a space.
    least = min((len(before) + (text[len(before)] == " ") for before, text in grown), default=0)
    # What is no longer than a first guess, and comes after a pause, is one.
    pairs = [
        None if pause >= LIVE_PAUSE and len(text) <= least else pair
        for pair, pause, text in zip(pairs, pauses, texts[1:], strict=True)
    ]
    grows = [pair is not None and pair[1].startswith(pair[0]) for pair in pairs]
    is_polite = [bool(_POLITE_ENDING.fullmatch(text.removeprefix(before))) for before, text in pairwise(texts)]
    shows_typing = [each and not polite for each, polite in zip(grows, is_polite, strict=True)]
    steps = [pair for pair in compress(pairs, shows_typing) if pair and pair[0] != pair[1]]
    within = sum(text[len(before)] != " " for before, text in steps)
    has_no_spaces = is_most(sum(any(map(is_unspaced, text[-_KEPT:])) for text in texts), len(texts))
    # A list of words such as help, helpful and helpfully never gains a second word.
    is_typed = 4 * within > len(steps) and (has_no_spaces or any(" " in text for _, text in steps))
    if not (is_typed or has_no_spaces):
        return None
    is_unclear = [
        pair is not None and not each and ((is_typed and _is_corrected(*pair)) or (has_no_spaces and _slides(*pair)))
        for pair, each in zip(pairs, grows, strict=True)
    ]
    # A chant repeats whole cues.
    follow = [
        (each and is_typed) or (doubt and has_no_spaces)
        for each, doubt, (before, text) in zip(shows_typing, is_unclear, pairwise(texts), strict=True)
        if before != text
    ]
    series = list(accumulate((not each for each in grows), initial=0))
    sizes = list(map(len, texts))
    growth = growth_of(map(Change, sizes, sizes[1:], shows_typing, map(ne, texts, texts[1:])))
    if not (_is_usual(follow) or (is_typed and growth.is_sure and growth.most_in_a_row >= _FEWEST_IN_A_ROW)):
        # Half a sentence and then all of it may be typed, or be said twice.
        halves = sum(len(before) > _KEPT for before, _ in steps)
        is_in_doubt = is_typed and has_no_spaces and halves >= FEWEST_STEPS and 5 * halves > len(follow)
        return (series, grows.index(True) + 1) if is_in_doubt else None
    return series, is_unclear.index(True) + 1 if any(is_unclear) else None
