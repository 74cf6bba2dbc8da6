"""`Ann:` and `Bo:` look just like `Problem:` and `Solution:`. Only the other side can show that they were said."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from itertools import chain, groupby, pairwise

from rtscore.formats.evidence import is_most, words_in
from rtscore.formats.transcripts.speaker_prefixes import name_or_speech
from rtscore.model.errors import UndecidedError, first_few, quoted
from rtscore.model.labels import group_rows
from rtscore.model.transcript import Transcript

# In Han and kana, each character.
_UNIT = re.compile(r"[^\W\u3040-\u9fff]+|\w")


def _may_be_said(names: list[str], clip: Transcript, other: Transcript, *, needs_speakers: bool) -> bool:
    ours, theirs = words_in(*clip.text), words_in(*other.text)
    are_said = [words_in(name) <= theirs - ours for name in names]
    if needs_speakers:
        return all(are_said)
    if set(names) <= set(other.speaker.used()):
        return False
    # It may have them in another spelling.
    return any(are_said) or theirs.total() >= ours.total() + len(names)


def _require_lone_names_unsaid(clip: Transcript, other: Transcript, *, needs_speakers: bool) -> None:
    """Where no name recurs, they stay names only if the other side shows that nobody said them."""
    # In another file of the same input, the name may recur.
    turns = Counter(name for name, _ in set(zip(clip.speaker.tolist(), clip.start.tolist(), strict=True)))
    names = [name for name in clip.speaker.used() if name in clip.remarks.lone_names and turns[name] == 1]
    if names and _may_be_said(names, clip, other, needs_speakers=needs_speakers):
        raise UndecidedError(
            f"what stands only once before a colon ({first_few(names)}) may be a speaker or speech. Put a speaker "
            "in square brackets, as in [Ann]:, or else remove the colon",
            *clip.place(0),
        )


def _units(*texts: str) -> list[str]:
    return _UNIT.findall(" ".join(texts).casefold())


def _heard_in_place(clip: Transcript, other: Transcript, names: Collection[str]) -> Iterator[str]:
    """The names that the other side has between the very words that they stand between here."""
    spoken = (row for row in zip(clip.speaker.tolist(), clip.text.tolist(), strict=True) if row[1])
    turns = [(name, _units(*(text for _, text in rows))) for name, rows in groupby(spoken, lambda row: row[0])]
    ours = pairwise(["", *chain.from_iterable(words for _, words in turns)])
    only_theirs = set(pairwise(["", *_units(*other.text.tolist())])).difference(ours)
    seams: Counter[tuple[str, bool]] = Counter()
    last = ""
    for name, words in turns:
        if name in names and words and (own := _units(name)):
            seams.update((name, seam in only_theirs) for seam in ((last, own[0]), (own[-1], words[0])))
        last = words[-1] if words else last
    return (name for name in names if is_most(seams[name, True], seams[name, True] + seams[name, False]))


def require_unsaid(side: Transcript, other: Transcript, *, needs_speakers: bool) -> None:
    bare = set(side.remarks.bare_names).difference(other.speaker.names)
    if not (bare or side.remarks.lone_names):
        return
    others = {name.casefold(): rows for (name,), rows in group_rows([other.recording]).items()}
    for (recording,), rows in group_rows([side.recording]).items():
        clip = side.take(rows)
        counterpart = other if len(others) == 1 else other.take(others.get(recording.casefold(), slice(0)))
        if side.remarks.lone_names:
            _require_lone_names_unsaid(clip, counterpart, needs_speakers=needs_speakers)
        names = [name for name in clip.speaker.used() if name in bare]
        if names and (name := next(_heard_in_place(clip, counterpart, names), None)):
            raise UndecidedError(
                f"{quoted(name)} stands where a speaker does, but the other side has it as words. "
                + name_or_speech(name),
                *clip.place(clip.speaker.tolist().index(name)),
            )
