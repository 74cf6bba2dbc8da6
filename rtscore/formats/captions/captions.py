"""Captions show words more often than they are said: lines roll up, grow, or come again with a word highlighted."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, compress, groupby, pairwise, starmap
from operator import itemgetter

from rtscore.formats.captions.cue_speakers import are_names_of_cues
from rtscore.formats.captions.growth import FEWEST_STEPS, LIVE_PAUSE, Change, Growth, growth_of
from rtscore.formats.captions.typed_captions import typed_series
from rtscore.formats.evidence import is_most
from rtscore.formats.numbers import parse_number
from rtscore.formats.recognisers.word_pieces import letters
from rtscore.formats.source import Origin
from rtscore.formats.transcripts.hyphens import halves, rejoined, spellings_in
from rtscore.formats.transcripts.speaker_prefixes import (
    in_brackets,
    is_label,
    is_whole_name,
    may_fill_a_slot,
    prefix_after_time,
)
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact

# Cues this close, in seconds, follow without a pause. A cue this short is only there to scroll.
_MOMENT = 0.05
_SCREEN_LINES, _SCREEN_WORDS, _FEW_WORDS = 4, 200, 3
# So many cues show by how many words a screen grows.
_SURE_STEPS = 10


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


def _pause(before: Cue, cue: Cue) -> float:
    return round(parse_number(cue.start) - parse_number(before.end), 3)


def _goes_on(before: Cue, cue: Cue) -> bool:
    """Whether a cue at once shows all the words of the one before, whatever their capitals and punctuation."""
    return (
        0 < len(before.words) <= len(cue.words)
        and all(a == b or letters(a) == letters(b) for a, b in zip(before.words, cue.words, strict=False))
        and _pause(before, cue) < LIVE_PAUSE
        and not cue.changes_speaker(before)
    )


def _change(before: Cue, cue: Cue) -> Change:
    shown, extends = len(before.words), _goes_on(before, cue)
    # "no", "no no", "no no no" is somebody insisting.
    is_new = extends and any(letters(a) != letters(b) for a, b in zip(cue.words, cue.words[shown:], strict=False))
    return Change(shown, len(cue.words), extends, is_new)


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


def _overlaps(before: Cue, cue: Cue) -> Iterator[int]:
    """How many of a cue's first words may have ended the one before, from the most down."""
    earlier, words = before.words, cue.words
    counts = [len(earlier), *range(min(len(earlier), len(words), _SCREEN_WORDS), 0, -1)] if earlier and words else []
    return (
        each for each in counts if each < len(words) and earlier[-each] == words[0] and earlier[-each:] == words[:each]
    )


def _slid_words(before: Cue, cue: Cue) -> int:
    """Where the screen grows or moves on word by word."""
    return next(_overlaps(before, cue), 0)


def _usual_steps(pairs: Iterable[tuple[Cue, Cue]], slid: Iterable[int]) -> Counter[int]:
    """How often the screen gains each number of words, without those that are so rare as to be chance."""
    steps = Counter(len(cue.words) - count for (_, cue), count in zip(pairs, slid, strict=False) if count)
    return Counter({step: count for step, count in steps.items() if step and 10 * count >= max(steps.values())})


def _least_on_a_screen(pairs: Sequence[tuple[Cue, Cue]], slid: Sequence[int]) -> int:
    """Where words always come so many at a time, a cue with fewer ends what is said, and does not grow."""
    steps = _usual_steps(pairs, (count * bool(following) for count, following in pairwise(slid)))
    return min(steps) if len(steps) == 1 and steps.total() >= _SURE_STEPS else 1


def _longest_pause(gaps: Iterable[float], keep_words: Iterable[int]) -> float:
    """The pause that best parts those over which the screen keeps words from the longer ones that clear it."""
    lead: Counter[float] = Counter()
    for gap, keeps in zip(gaps, keep_words, strict=True):
        lead[gap] += 1 if keeps else -1
    ordered = sorted(lead)
    return max(zip(accumulate(map(lead.__getitem__, ordered)), ordered, strict=True), default=(0, 0))[1]


def _without_chance(pairs: Sequence[tuple[Cue, Cue]], slid: Sequence[int]) -> list[int]:
    """People repeat a word or two. Those are the screen's only where it usually keeps words at such a place."""
    gaps = list(starmap(_pause, pairs))
    changes = [cue.changes_speaker(before) for before, cue in pairs]
    stays = [not each for each in changes]
    longest = _longest_pause(compress(gaps, stays), compress(slid, stays))
    outlasts_speakers = is_most(sum(map(bool, compress(slid, changes))), sum(changes))
    # A screen that grows and is cleared keeps all of its words, or none.
    is_part = [0 < count < len(before.words) for (before, _), count in zip(pairs, slid, strict=True)]
    slides, least = 10 * sum(is_part) >= len(pairs), _least_on_a_screen(pairs, slid)

    def is_usual(at: int) -> bool:
        # To take up another's last word is common.
        is_kept = (outlasts_speakers and slid[at] > 1) if changes[at] else gaps[at] <= longest
        return is_kept and (slides or not is_part[at]) and len(pairs[at][0].words) >= least

    kept = [count if count >= _FEW_WORDS or is_usual(at) else 0 for at, count in enumerate(slid)]
    most_at_once = max(_usual_steps(pairs, kept), default=0)

    def is_held(at: int) -> bool:
        """Whether a cue only shows the one before again: so many words never come at once."""
        before, cue = pairs[at]
        is_same = before.words == cue.words and len(cue.words) > most_at_once and not changes[at]
        return is_same and not (slides and kept[at])

    return [len(pairs[at][1].words) if is_held(at) else count for at, count in enumerate(kept)]


def _without_first_words(cue: Cue, count: int) -> Cue:
    lines = []
    for line in cue.lines:
        words = line.text.split()
        lines.append(replace(line, text=" ".join(words[count:])) if count > 0 else line)
        count -= len(words)
    return replace(cue, lines=tuple(lines))


def _first_words(cue: Cue, count: int) -> Cue:
    lines = []
    for line in cue.lines:
        words = line.text.split()
        lines.append(replace(line, text=" ".join(words[: max(count, 0)])))
        count -= len(words)
    return replace(cue, lines=tuple(lines))


def _rewrites(before: Cue, cue: Cue) -> bool:
    """Whether a cue adds to the one before, though it may spell that otherwise or correct its last words."""
    if not _FEW_WORDS <= len(before.words) < len(cue.words) or cue.changes_speaker(before):
        return False
    kept = before.words[: max(len(before.words) - 2, _FEW_WORDS)]
    return all(letters(a) == letters(b) for a, b in zip(kept, cue.words, strict=False))


def _has_most_of(before: Cue, cue: Cue) -> bool:
    earlier, words = (set(map(letters, each.words)) for each in (before, cue))
    return len(earlier) > 1 and is_most(len(earlier & words), len(earlier)) and not cue.changes_speaker(before)


def _doubt_growth(origin: Origin, cue: Cue) -> None:
    remedy = "Of each series of cues that grow or move on, keep one cue with all that was said"
    origin.doubt(cue.line, f"it is unclear how many of this cue's words are only shown again. {remedy}", Fact.WORDS)


def _unclear_growths(pairs: Sequence[tuple[Cue, Cue]], again: Sequence[int], at_once: int) -> Iterator[Cue]:
    steps = _usual_steps(pairs, again)
    grown = [pair for pair, count in zip(pairs, again, strict=True) if count and len(pair[1].words) > at_once]
    stride = math.gcd(at_once, *(len(before.words) for before, cue in grown if before.words != cue.words))
    clearing = min((_pause(*pair) for pair, count in zip(pairs, again, strict=True) if not count), default=0)
    long_pause = max(clearing, LIVE_PAUSE)
    outlasts_pauses = any(_pause(*pair) >= long_pause for pair in grown)
    holds = sum(count == len(cue.words) > 0 for (_, cue), count in zip(pairs, again, strict=True)) > 2
    for (before, cue), count in zip(pairs, again, strict=True):
        if count and count < len(before.words) == len(cue.words):
            # As "of the of the" may, it fits the one before in two ways.
            others = {len(cue.words) - each for each in _overlaps(before, cue) if each < count}
            is_unclear = any(steps[step] >= _SURE_STEPS for step in others)
        elif before.words == cue.words:
            # Where longer cues are shown twice, a short one may be too.
            is_unclear = holds and not count and bool(cue.words) and not cue.changes_speaker(before)
        elif count and len(cue.words) <= at_once:
            # It may have come whole, if the screen never else grows from so few words, or after a pause.
            is_unclear = count < stride or (_pause(before, cue) >= long_pause and not outlasts_pauses)
        else:
            is_long = not count and len(cue.words) > max(steps, default=0)
            is_unclear = is_long and _has_most_of(before, cue) and not _slid_words(before, cue)
        if is_unclear:
            yield cue


def _as_one(series: Sequence[Cue]) -> Cue:
    """The last cue, for as long as it was being typed. It may then stay on the screen."""
    first, last = (parse_number(each.start) for each in (series[0], series[-1]))
    typed_by = last + (last - first) / (len(series) - 1) if last > first else math.inf
    end = series[-1].end if parse_number(series[-1].end) <= typed_by else f"{typed_by:.6f}"
    return replace(series[-1], start=series[0].start, end=end)


def _without_typing(origin: Origin, cues: Sequence[Cue]) -> Sequence[Cue]:
    speakers = [[line.voice or line.prefix for line in cue.lines[:1]] for cue in cues]
    go_on = [one == other for one, other in pairwise(speakers)]
    pauses = list(starmap(_pause, pairwise(cues)))
    if (typed := typed_series([" ".join(cue.words) for cue in cues], go_on, pauses)) is None:
        return cues
    numbers, unclear = typed
    if unclear is not None and len(cues[unclear].lines) > 1:
        # Lines that roll up are told by their own rule.
        return cues
    if unclear is not None:
        _doubt_growth(origin, cues[unclear])
    return [_as_one([cue for _, cue in own]) for _, own in groupby(zip(numbers, cues, strict=True), itemgetter(0))]


def _is_final(series: Sequence[Cue]) -> bool:
    """Whether its last cue only respells the one before, as a live recogniser's result does its last guess."""
    return len(series) > 1 and len(series[-2].words) == len(series[-1].words) and series[-2].words != series[-1].words


def _as_finally_spelt(series: Sequence[Cue]) -> Iterator[Cue]:
    """The words of the last cue, each at the time when it was first shown."""
    sizes = [len(cue.words) for cue in series]
    for cue, (shown, size) in zip(series, pairwise([0, *sizes]), strict=True):
        whole = replace(cue, lines=_first_words(series[-1], size).lines)
        yield _without_first_words(whole, shown)


def _series_with_finals(origin: Origin, cues: Sequence[Cue]) -> list[list[Cue]] | None:
    """If sentence after sentence ends in a final cue, which leaves no doubt where the next begins."""
    series: list[list[Cue]] = []
    for cue in cues:
        if series and not _is_final(series[-1]) and _goes_on(series[-1][-1], cue):
            series[-1].append(cue)
        else:
            series.append([cue])
    finals = list(filter(_is_final, series))
    # People echo a word or two.
    evidence = sum(len(each) - 1 + (len(each[-1].words) >= _FEW_WORDS) for each in finals)
    # Where no cue ever grows, they are people reading something back.
    has_grown = any(len(each[0].words) < len(each[-1].words) for each in finals)
    if not (has_grown and is_most(len(finals), len(series))) or evidence < 2:
        return None
    # The file may end before its last sentence does. Any other without a final cue was corrected, or is a final one.
    unclear = [each[-1] for each in series[:-1] if not _is_final(each)]
    if len(series[-1]) == 1 or evidence <= FEWEST_STEPS:
        unclear.append(cues[-1])
    if unclear:
        _doubt_growth(origin, unclear[0])
    return series


def _may_grow(pairs: Sequence[tuple[Cue, Cue]], growth: Growth) -> bool:
    """Whether there is too much of a chain to take it for speech."""
    steps = [pairs[at] for at in growth.steps]
    if len(steps) == 1 and not growth.exceptions:
        usually_pause = is_most(sum(_pause(*pair) > _MOMENT for pair in pairs), len(pairs))
        return len(steps[0][0].words) >= _FEW_WORDS or (usually_pause and _pause(*steps[0]) <= _MOMENT)
    return growth.most_in_a_row >= FEWEST_STEPS or len(steps) > 2 * growth.exceptions


def _without_rolling(origin: Origin, cues: Sequence[Cue]) -> list[Cue]:
    """A speaker repeats a line now and then. It is the screen only where most cues do so, short replies aside."""
    pairs = list(pairwise(cues))
    growth = growth_of(starmap(_change, pairs))
    rolled, slid = list(starmap(_rolled_words, pairs)), _without_chance(pairs, list(starmap(_slid_words, pairs)))
    # A chant repeats whole cues, which rolling does not.
    chances = [index for index, (before, cue) in enumerate(pairs) if len(cue.shown) > 1 and cue.shown != before.shown]
    rolls = sum(rolled[index] > 0 for index in chances)
    scrolls = any(count > 1 and cue.only_scrolls for count, cue in zip(rolled, cues[1:], strict=True))
    growths = sum(more > fewer for more, fewer in zip(slid, rolled, strict=True))
    novelties = sum(
        count > 0 and not set(cue.words[count:]) <= set(cue.words[:count])
        for count, cue in zip(slid, cues[1:], strict=True)
    )
    grows = growth.is_sure and all(slid[at] for at in growth.steps if len(cues[at].words) >= _FEW_WORDS)
    if min(growths, novelties) >= FEWEST_STEPS and (grows or is_most(growths, len(pairs))):
        again = list(map(max, rolled, slid))
        if unclear := next(_unclear_growths(pairs, again, growth.at_once), None):
            _doubt_growth(origin, unclear)
    elif scrolls or (rolls > 1 and 2 * rolls > len(chances)):
        again = rolled
    else:
        rewrites = list(starmap(_rewrites, pairs))
        longer = [cue for _, cue in compress(pairs, rewrites)]
        # People say a sentence and then a longer one too, but they pause, and do not go on so.
        is_live = any(map(all, pairwise(rewrites))) or any(
            _pause(*pair) < LIVE_PAUSE for pair in compress(pairs, rewrites)
        )
        if is_live and len(longer) > 2 and 3 * len(longer) > len(pairs) and len(set(longer[-1].words)) > 1:
            _doubt_growth(origin, longer[0])
        elif _may_grow(pairs, growth):
            _doubt_growth(origin, pairs[growth.steps[0]][1])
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
    if are_names_of_cues(firsts):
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


def _with_whole_words(cues: Sequence[Cue]) -> Sequence[Cue]:
    """A screen that moves on wraps its lines anew, and so breaks a word at its hyphen in some cues only."""
    if not any(line.text.endswith("-") for cue in cues for line in cue.lines[:-1]):
        return cues
    known = spellings_in(line.text for cue in cues for line in cue.lines)
    # Lines that roll up keep their breaks.
    last_lines = {cue.lines[-1].text for cue in cues if cue.lines}

    def mended(cue: Cue) -> Cue:
        texts = [line.text for line in cue.lines]
        for at in range(len(texts) - 1):
            pair = texts[at] not in last_lines and halves(texts[at], texts[at + 1])
            if pair and "-".join(pair).casefold() in known:
                texts[at : at + 2] = rejoined(texts[at], texts[at + 1])
        return replace(cue, lines=tuple(replace(line, text=text) for line, text in zip(cue.lines, texts, strict=True)))

    return list(map(mended, cues))


def _doubt_constant_first_line(origin: Origin, cues: Sequence[Cue]) -> None:
    """Above words that grow, the first words of the screen stay put just as a name does."""
    first, *others = {cue.lines[0].text.strip() for cue in cues if cue.lines}
    if not others and all(len(cue.lines) > 1 for cue in cues) and is_whole_name(first) and not is_label(first):
        remedy = f"Write [{first}]: if it is a speaker, or else join it to the line below"
        message = f"{quoted(first)} heads every cue, and may be a speaker or speech. {remedy}"
        origin.doubt(cues[0].line, message, Fact.WORDS, Fact.SPEAKERS)


def said_once(origin: Origin, cues: Sequence[Cue]) -> list[Cue]:
    """The cues without what they only show again."""
    cues = _with_whole_words(cues)
    steady = _without_highlighting(cues)
    apart = _with_names_apart(steady)
    whole = _without_typing(origin, apart or steady)
    if series := _series_with_finals(origin, whole):
        fresh = [cue for each in series for cue in _as_finally_spelt(each)]
    else:
        fresh = _without_rolling(origin, whole)
    fresh = list(map(_with_names_back, whole, fresh)) if apart else fresh
    shown, unlit, said = (sum(len(cue.words) for cue in each) for each in (cues, steady, fresh))
    if apart and said < unlit:
        _doubt_constant_first_line(origin, steady)
    origin.left_out("words shown again to highlight one", shown - unlit)
    origin.left_out("words shown again by rolling captions", unlit - said)
    return fresh
