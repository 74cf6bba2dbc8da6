"""Clips in which no `Name:` recurs. `Ann:` and `Bo:` look just like `Problem:` and `Solution:`."""

import re
from collections import Counter

from rtscore.model.errors import UndecidedError, first_few
from rtscore.model.labels import group_rows
from rtscore.model.transcript import Transcript

_WORD = re.compile(r"\w+")


def words_in(*texts: str) -> Counter[str]:
    return Counter(_WORD.findall(" ".join(texts).casefold()))


def _may_be_said(names: list[str], clip: Transcript, other: Transcript, *, needs_speakers: bool) -> bool:
    ours, theirs = words_in(*clip.text), words_in(*other.text)
    are_said = [words_in(name) <= theirs - ours for name in names]
    if needs_speakers:
        return all(are_said)
    if set(names) <= set(other.speaker.used()):
        return False
    # It may have them in another spelling.
    return any(are_said) or theirs.total() >= ours.total() + len(names)


def require_unsaid(side: Transcript, other: Transcript, *, needs_speakers: bool) -> None:
    """Such prefixes stay names only where the other side shows that nobody said them."""
    if not (lone := set(side.remarks.lone_names)):
        return
    others = {name.casefold(): rows for (name,), rows in group_rows([other.recording]).items()}
    for (recording,), rows in group_rows([side.recording]).items():
        clip = side.take(rows)
        counterpart = other if len(others) == 1 else other.take(others.get(recording.casefold(), slice(0)))
        # In another file of the same input, the name may recur.
        turns = Counter(name for name, _ in set(zip(clip.speaker.tolist(), clip.start.tolist(), strict=True)))
        names = [name for name in clip.speaker.used() if name in lone and turns[name] == 1]
        if names and _may_be_said(names, clip, counterpart, needs_speakers=needs_speakers):
            raise UndecidedError(
                f"what stands only once before a colon ({first_few(names)}) may be a speaker or speech. Put a speaker "
                "in square brackets, as in [Ann]:, or else remove the colon",
                *clip.place(0),
            )
