"""Captions show words more often than they are said: lines roll up, grow, or come again with a word highlighted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise, starmap

from rtscore.formats.evidence import is_most
from rtscore.formats.numbers import parse_number
from rtscore.formats.source import Origin
from rtscore.formats.speaker_prefixes import prefix_of

# Cues this close, in seconds, follow without a pause. A cue this short is only there to scroll.
_MOMENT = 0.05
_SCREEN_LINES, _SCREEN_WORDS = 4, 60


@dataclass(frozen=True)
class Line:
    # From a <v> tag.
    voice: str
    # Plain, but with any space before it. Empty where the screen has a blank line.
    text: str


@dataclass(frozen=True)
class Cue:
    line: int
    start: str
    end: str
    lines: tuple[Line, ...]
    # How many characters lie before the end of what is highlighted, if anything is.
    highlight: int | None = None

    @cached_property
    def shown(self) -> list[tuple[str, list[str]]]:
        return [(line.voice, line.text.split()) for line in self.lines]

    @cached_property
    def words(self) -> list[str]:
        return [word for line in self.lines for word in line.text.split()]

    def follows(self, before: "Cue") -> bool:
        return parse_number(self.start) - parse_number(before.end) <= _MOMENT

    @property
    def only_scrolls(self) -> bool:
        return parse_number(self.end) - parse_number(self.start) <= _MOMENT


def _without_highlighting(cues: Sequence[Cue]) -> list[Cue]:
    """A highlight passes once through what is said, so where it starts again, the words were said again."""

    def moves_on(before: Cue, cue: Cue) -> bool:
        return before.shown == cue.shown and (before.highlight or 0) < (cue.highlight or 0)

    lit = [cue for cue in cues if cue.highlight is not None]
    if not any(moves_on(*pair) for pair in pairwise(lit)):
        return list(cues)
    merged: list[Cue] = []
    for cue in cues:
        # A cue without a highlight fills the pause between two words.
        if merged and (moves_on(merged[-1], cue) or (cue.highlight is None and merged[-1].shown == cue.shown)):
            merged[-1] = replace(merged[-1], end=cue.end, highlight=cue.highlight or merged[-1].highlight)
        else:
            merged.append(cue)
    return merged


def _rolled_words(before: Cue, cue: Cue) -> int:
    """The words in a cue's first lines, if those ended the cue before. Its last line is new, unless it only scrolls."""
    earlier, shown = [line for line in before.shown if line[1]], cue.shown
    most = min(len(earlier), len(shown) if cue.only_scrolls else len(shown) - 1, _SCREEN_LINES)
    lines = next((count for count in range(most, 0, -1) if earlier[-count:] == shown[:count]), 0)
    return sum(len(words) for _, words in shown[:lines])


def _slid_words(before: Cue, cue: Cue) -> int:
    """How many of a cue's words ended the one before, where the screen grows or moves on word by word.

    After a pause, one word may be chance.
    """
    earlier, words = before.words[-_SCREEN_WORDS:], cue.words
    counts = range(min(len(earlier), len(words) - 1), 0 if cue.follows(before) or len(earlier) == 1 else 1, -1)
    return next((count for count in counts if earlier[-count:] == words[:count]), 0)


def _without_first_words(cue: Cue, count: int) -> Cue:
    lines = []
    for line in cue.lines:
        words = line.text.split()
        lines.append(replace(line, text=" ".join(words[count:])) if count > 0 else line)
        count -= len(words)
    return replace(cue, lines=tuple(lines))


def _without_rolling(cues: Sequence[Cue]) -> list[Cue]:
    """A speaker repeats a line now and then. Only where most cues do so is it the screen."""
    pairs = list(pairwise(cues))
    rolled, slid = list(starmap(_rolled_words, pairs)), list(starmap(_slid_words, pairs))
    # A chant repeats whole cues, which rolling does not.
    chances = [index for index, (before, cue) in enumerate(pairs) if len(cue.lines) > 1 and cue.shown != before.shown]
    rolls = sum(rolled[index] > 0 for index in chances)
    scrolls = any(count > 1 and cue.only_scrolls for count, cue in zip(rolled, cues[1:], strict=True))
    growths = sum(more > fewer for more, fewer in zip(slid, rolled, strict=True))
    # "no", "no no", "no no no" is somebody insisting.
    novelties = sum(
        count > 0 and not set(cue.words[count:]) <= set(cue.words[:count])
        for count, cue in zip(slid, cues[1:], strict=True)
    )
    if min(growths, novelties) > 2 and 2 * growths > len(pairs):
        again = list(map(max, rolled, slid))
    elif scrolls or (rolls > 1 and 2 * rolls > len(chances)):
        again = rolled
    else:
        return list(cues)
    return [cues[0], *map(_without_first_words, cues[1:], again)]


def _without_rolling_after_names(cues: Sequence[Cue]) -> list[Cue]:
    """A name before a cue stays where it is, while the words move on."""

    def with_first_line(cue: Cue, text: str) -> Cue:
        return replace(cue, lines=(replace(cue.lines[0], text=text), *cue.lines[1:]))

    firsts = [cue.lines[0].text if cue.lines else "" for cue in cues]
    names = [first.removesuffix(prefix.rest) if (prefix := prefix_of(first)) else "" for first in firsts]
    if not is_most(sum(map(bool, names)), len(cues)):
        return list(cues)
    named = zip(cues, firsts, names, strict=True)
    fresh = _without_rolling([with_first_line(cue, first[len(name) :]) if name else cue for cue, first, name in named])
    return [
        with_first_line(cue, name + cue.lines[0].text) if name else cue for cue, name in zip(fresh, names, strict=True)
    ]


def said_once(origin: Origin, cues: Sequence[Cue]) -> list[Cue]:
    """The cues without what they only show again."""
    steady = _without_highlighting(cues)
    if (fresh := _without_rolling_after_names(steady)) == steady:
        fresh = _without_rolling(steady)
    shown, unlit, said = (sum(len(cue.words) for cue in each) for each in (cues, steady, fresh))
    origin.left_out("words shown again to highlight one", shown - unlit)
    origin.left_out("words shown again by rolling captions", unlit - said)
    return fresh
