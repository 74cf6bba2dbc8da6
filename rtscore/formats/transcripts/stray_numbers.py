"""The 12 of `12 hello there` may be a time stamp or a word. Only the other side can show that nobody said it."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise

import numpy as np
from rapidfuzz.distance import Indel

from rtscore.formats.evidence import is_nearly_all
from rtscore.formats.source import Origin
from rtscore.formats.transcripts.header_times import in_seconds
from rtscore.formats.transcripts.running_times import LEADS_UP
from rtscore.model.errors import UndecidedError, quoted
from rtscore.model.reading import EdgeNumbers
from rtscore.model.transcript import Transcript

_NUMBER = r"\d{1,9}(?:[:.]\d{1,6}){0,3}"
# Each has the word before the number, and the number.
_FIRST = re.compile(rf"[\s(|]*()({_NUMBER})(?:[\s)|]|: |$)")
_LAST = re.compile(rf"(\w*)[\s(|]+({_NUMBER})\)?\s*$")
# In Han and kana, each character.
_UNIT = re.compile(rf"{_NUMBER}|[^\W\d\u3040-\u9fff]+|\w")
_LETTER = re.compile(r"[^\W\d_]")
_FIRST_LINES, _MOST_WORDS = 200, 30_000
# Fewer may rise by chance, unless the text is short.
_FEWEST = 4
# A longer stretch that the other side lacks was missed, numbers and all.
_LONGEST_GAP = 8


def _at(edge: re.Pattern[str], lines: Sequence[tuple[int, str]]) -> Iterator[tuple[int, str]]:
    for line, text in lines:
        found = edge.match(text) if edge is _FIRST else text.rstrip(" \t)")[-1:].isdigit() and edge.search(text[-40:])
        if found and not LEADS_UP.fullmatch(found[1]):
            yield line, found[2]


def note_edge_numbers(origin: Origin, lines: Iterable[tuple[int, str]], remedy: str) -> None:
    """Those that begin lines, and those that end them. `remedy` keeps them as words."""
    head = [line for line in islice(lines, _FIRST_LINES) if line[1].strip()]
    for edge in (_FIRST, _LAST):
        if _are_enough(numbers := tuple(_at(edge, head)), len(head)) and any(_LETTER.search(text) for _, text in head):
            words = sum(len(_UNIT.findall(text)) for _, text in head)
            origin.edge_numbers.append(EdgeNumbers(numbers, len(head), words, origin.name, remedy))


def _are_enough(numbers: Sequence[tuple[int, str]], lines: int) -> bool:
    """A turn may take a few lines. One whole number is no sign of anything."""
    if len(numbers) >= _FEWEST:
        return True
    return 4 * len(numbers) >= lines and (len(numbers) > 1 or any(":" in number for _, number in numbers))


def _units(rows: Transcript, most: int) -> list[str]:
    texts = rows.text[np.lexsort((rows.start, rows.recording.codes))]
    return list(islice(chain.from_iterable(_UNIT.findall(text.casefold()) for text in texts), most))


def _unsaid(ours: list[str], theirs: list[str]) -> Counter[str]:
    """What stands where the other side has less. A number that it spells out takes at least as many words."""
    unsaid: Counter[str] = Counter()
    our_end = their_end = 0
    for block in Indel.opcodes(ours, theirs).as_matching_blocks() if theirs else ():
        if block.b - their_end < block.a - our_end <= _LONGEST_GAP:
            unsaid += Counter(ours[our_end : block.a]) - Counter(theirs[their_end : block.b])
        our_end, their_end = block.a + block.size, block.b + block.size
    return unsaid


def _rise(numbers: Sequence[tuple[int, str]]) -> bool:
    steps = [after - before for before, after in pairwise(in_seconds(number) for _, number in numbers)]
    return not steps or (sum(steps) > 0 and is_nearly_all(sum(step >= 0 for step in steps), len(steps)))


def _of_same_recordings(other: Transcript, clip: Transcript) -> Transcript:
    own = {name.casefold() for name in clip.recording.used()}
    return other.take(other.recording.lookup(lambda name: name.casefold() in own, bool))


def require_said_numbers(side: Transcript, other: Transcript) -> None:
    for series in side.remarks.edge_numbers:
        clip, counterpart = side, other
        if len(side.file.names) > 1:
            clip = side.take(side.file.lookup(series.file.__eq__, bool))
            counterpart = _of_same_recordings(other, clip)
        # The other side may take more words to get as far.
        most = min(2 * series.words, _MOST_WORDS)
        unsaid = _unsaid(_units(clip, most), _units(counterpart, most))
        stamps = [(line, number) for line, number in series.numbers if number in unsaid]
        # A number that begins many lines may have been missed in only one.
        missed = (Counter(number for _, number in stamps) & unsaid).total()
        if 2 * missed >= len(series.numbers) and _are_enough(stamps, series.lines) and _rise(stamps):
            raise UndecidedError(
                f"{quoted(stamps[0][1])} stands where a time stamp does, and the other side does not say it. Remove "
                f"such numbers, or if they were said, {series.remedy}",
                series.file,
                stamps[0][0],
            )
