"""Captions show words more often than they are said: lines roll up, grow, or come again with a word highlighted."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, compress, pairwise, starmap

from rtscore.formats.evidence import is_most
from rtscore.formats.numbers import parse_number
from rtscore.formats.source import Origin
from rtscore.formats.speaker_prefixes import (
    are_unmarked_names,
    in_brackets,
    is_label,
    may_fill_a_slot,
    prefix_after_time,
)

# Cues this close, in seconds, follow without a pause. A cue this short is only there to scroll.
_MOMENT = 0.05
_SCREEN_LINES, _SCREEN_WORDS, _FEW_WORDS = 4, 200, 3


@dataclass(frozen=True)
class Line:
    # From a <v> tag.
    voice: str
    # Plain, but with any space before it. Empty where the screen has a blank line.
    text: str
    # A speaker's name as it was written before the text, while the text is looked at alone.
    prefix: str = ""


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
        return [(line.voice, line.text.split()) for line in self.lines if line.text or not line.prefix]

    @cached_property
    def words(self) -> list[str]:
        return [word for line in self.lines for word in line.text.split()]

    def changes_speaker(self, before: "Cue") -> bool:
        ours, theirs = ([each for line in cue.lines if (each := line.voice or line.prefix)] for cue in (self, before))
        return bool(ours and theirs) and ours[0] != theirs[-1]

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
    """How many of a cue's words ended the one before, where the screen grows or moves on word by word."""
    earlier, words = before.words, cue.words
    counts = [len(earlier), *range(min(len(earlier), len(words), _SCREEN_WORDS), 0, -1)] if earlier and words else []
    shared = (
        each for each in counts if each < len(words) and earlier[-each] == words[0] and earlier[-each:] == words[:each]
    )
    return next(shared, 0)


def _longest_pause(gaps: Iterable[float], keep_words: Iterable[int]) -> float:
    """The pause that best parts those over which the screen keeps words from the longer ones that clear it."""
    lead: Counter[float] = Counter()
    for gap, keeps in zip(gaps, keep_words, strict=True):
        lead[gap] += 1 if keeps else -1
    ordered = sorted(lead)
    return max(zip(accumulate(map(lead.__getitem__, ordered)), ordered, strict=True), default=(0, 0))[1]


def _without_chance(pairs: Sequence[tuple[Cue, Cue]], slid: Sequence[int]) -> list[int]:
    """People repeat a word or two. Those are the screen's only where it usually keeps words at such a place."""
    gaps = [round(parse_number(cue.start) - parse_number(before.end), 3) for before, cue in pairs]
    changes = [cue.changes_speaker(before) for before, cue in pairs]
    stays = [not each for each in changes]
    longest = _longest_pause(compress(gaps, stays), compress(slid, stays))
    outlasts_speakers = is_most(sum(map(bool, compress(slid, changes))), sum(changes))
    # A screen that grows and is cleared keeps all of its words, or none.
    is_part = [0 < count < len(before.words) for (before, _), count in zip(pairs, slid, strict=True)]
    slides = 10 * sum(is_part) >= len(pairs)

    def is_usual(at: int) -> bool:
        # To take up another's last word is common.
        is_kept = (outlasts_speakers and slid[at] > 1) if changes[at] else gaps[at] <= longest
        return is_kept and (slides or not is_part[at])

    return [count if count >= _FEW_WORDS or is_usual(at) else 0 for at, count in enumerate(slid)]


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
    rolled, slid = list(starmap(_rolled_words, pairs)), _without_chance(pairs, list(starmap(_slid_words, pairs)))
    # A chant repeats whole cues, which rolling does not.
    chances = [index for index, (before, cue) in enumerate(pairs) if len(cue.shown) > 1 and cue.shown != before.shown]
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


def _name_before(line: Line) -> Line:
    prefix = prefix_after_time(line.text) or in_brackets(line.text)
    if prefix and (prefix.is_certain or may_fill_a_slot(prefix.name)):
        return Line(line.voice, prefix.rest, line.text.removesuffix(prefix.rest))
    return line


def _with_names_apart(cues: Sequence[Cue]) -> list[Cue] | None:
    """A name before most cues stays where it is, while the words move on."""
    firsts = [cue.lines[0].text.strip() if len(cue.lines) > 1 else "" for cue in cues]
    if are_unmarked_names(firsts) or all(map(is_label, firsts)):
        return [replace(cue, lines=(Line("", "", cue.lines[0].text), *cue.lines[1:])) for cue in cues]
    apart = [replace(cue, lines=tuple(map(_name_before, cue.lines))) for cue in cues]
    return apart if is_most(sum(bool(cue.lines and cue.lines[0].prefix) for cue in apart), len(cues)) else None


def _with_names_back(shown: Cue, fresh: Cue) -> Cue:
    """The name of a line that has rolled away goes to the next, unless that has its own."""
    lines, owed = [], ""
    for whole, line in zip(shown.lines, fresh.lines, strict=True):
        prefix, has_rolled = line.prefix or owed, bool(whole.text.strip()) and not line.text.strip()
        lines.append(Line(line.voice, "" if has_rolled else prefix + line.text))
        owed = prefix if has_rolled else ""
    return replace(fresh, lines=tuple(lines))


def said_once(origin: Origin, cues: Sequence[Cue]) -> list[Cue]:
    """The cues without what they only show again."""
    steady = _without_highlighting(cues)
    apart = _with_names_apart(steady)
    fresh = list(map(_with_names_back, apart, _without_rolling(apart))) if apart else _without_rolling(steady)
    shown, unlit, said = (sum(len(cue.words) for cue in each) for each in (cues, steady, fresh))
    origin.left_out("words shown again to highlight one", shown - unlit)
    origin.left_out("words shown again by rolling captions", unlit - said)
    return fresh
