"""People go by any name at all, such as `ann's phone`. One is told by its slot: the place where turns have theirs."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from rtscore.formats.evidence import is_most, is_nearly_all
from rtscore.formats.transcripts.header_lines import BULLET, COLUMN_GAP, DASH, IN_BRACKETS, TITLE
from rtscore.formats.transcripts.header_times import NAME_FIRST, as_number
from rtscore.formats.transcripts.said_times import out_of_order
from rtscore.formats.transcripts.senders import sender
from rtscore.formats.transcripts.speaker_prefixes import (
    answer_back,
    any_prefix_of,
    could_be_a_name,
    in_brackets,
    is_clause,
    is_label,
    is_whole_name,
    may_fill_a_slot,
    prefix_after_time,
    without_emphasis,
)

# In words, of a name that comes only once.
_SHORT, _LONG = 3, 5


class Odd(Enum):
    """What to make of a name that only its slot shows."""

    SPEAKER = auto()
    # As for a name before a dash, the format has to be named.
    FAINT = auto()
    DOUBTFUL = auto()


class _Slot(NamedTuple):
    # What stands between the name and the words or the time.
    mark: str
    is_timed: bool
    has_words: bool
    # Whether the name stands before its time.
    comes_first: bool = False


class _Filled(NamedTuple):
    at: int
    name: str
    # Whether its spelling shows that it is a name.
    is_plain: bool
    time: str | None = None


class _Row(NamedTuple):
    written: str
    # Without Markdown, and without a time that comes first.
    text: str
    is_timed: bool
    begins_paragraph: bool


_WITHIN_A_CUE = _Slot("after", is_timed=True, has_words=False)
_NO_ROW = _Row("", "", is_timed=False, begins_paragraph=True)


def _row(written: str, time_first: re.Pattern[str], begins_paragraph: bool) -> _Row:
    text = without_emphasis(written)
    text = text[bullet.end() if (bullet := BULLET.match(text)) else 0 :]
    stamp = time_first.match(text)
    return _Row(written, text[stamp.end() if stamp else 0 :].strip(), bool(stamp), begins_paragraph)


def _before_a_mark(row: _Row, at: int) -> Iterator[tuple[_Slot, _Filled]]:
    """The slots within a line."""
    if not row.is_timed and (stamp := NAME_FIRST.match(row.text)):
        name, words = sender(IN_BRACKETS.sub(r"\1", stamp["name"])), row.text[stamp.end() :]
        gap = "  " if COLUMN_GAP.match(stamp["gap"]) else stamp["gap"]
        mark = f"{gap}{'(' * bool(stamp['start'])}{stamp['colon']}"
        if not words or mark != " ":
            time = as_number(stamp["start"] or stamp["bare_start"])
            yield _Slot(mark, True, bool(words), comes_first=True), _Filled(at, name, could_be_a_name(name), time)
            return
    if bracketed := in_brackets(row.text):
        yield _Slot("[", row.is_timed, True), _Filled(at, bracketed.name, is_whole_name(bracketed.name))
        return
    plain = prefix_after_time(row.text)
    plain = plain._replace(name=sender(plain.name)) if plain and row.is_timed else plain
    plain = plain if plain and (plain.is_certain or could_be_a_name(plain.name)) else None
    if prefix := plain or any_prefix_of(row.text):
        yield _Slot(":", row.is_timed, bool(prefix.rest)), _Filled(at, prefix.name, bool(plain))
    name, *after = DASH.split(row.text, 1)
    if after:
        yield _Slot("-", row.is_timed, True), _Filled(at, name, is_whole_name(name))


def _slots_of_a_whole_line(rows: Sequence[_Row], at: int) -> Iterator[_Slot]:
    """It is a title, or follows a time, or stands beside one that has a line to itself."""
    above, row, below = (rows[each] if 0 <= each < len(rows) else _NO_ROW for each in (at - 1, at, at + 1))
    if below.is_timed and not (below.text or row.is_timed or above.is_timed):
        yield _Slot("above", True, False)
    elif below.text and not below.is_timed:
        if row.is_timed or (above.is_timed and not above.text):
            yield _Slot("after", True, False)
        elif TITLE.fullmatch(row.written):
            yield _Slot(row.written[: len(row.written) - len(row.written.lstrip("#*"))], False, False)


def _slots(rows: Sequence[_Row]) -> dict[_Slot, list[_Filled]]:
    slots: defaultdict[_Slot, list[_Filled]] = defaultdict(list)
    for at, row in enumerate(rows):
        found = list(_before_a_mark(row, at))
        # On a line of its own, a dash may be part of the name.
        if all(slot.mark == "-" for slot, _ in found):
            for slot in _slots_of_a_whole_line(rows, at):
                found.append((slot, _Filled(at, row.text, is_whole_name(row.text) and not DASH.search(row.text))))
        for slot, filled in found:
            if filled.is_plain or may_fill_a_slot(filled.name):
                slots[slot].append(filled)
    return slots


def _heads_of_turns(slot: _Slot, filled: list[_Filled], rows: Sequence[_Row]) -> list[_Filled]:
    """Without those that head no words, begin no paragraph as the others do, or have a time out of order."""
    taken, strays = {len(rows), *(each.at for each in filled)}, out_of_order([each.time for each in filled])
    in_paragraphs = is_most(sum(rows[each.at].begins_paragraph for each in filled[1:]), len(filled) - 1)

    def heads_a_turn(index: int, at: int) -> bool:
        has_words = slot.has_words or at + 1 not in taken
        return (
            has_words and (rows[at].begins_paragraph or not in_paragraphs) and (slot.mark != " " or index not in strays)
        )

    return [each for index, each in enumerate(filled) if each.is_plain or heads_a_turn(index, each.at)]


def _turns(slot: _Slot, filled: Sequence[_Filled], rows: Sequence[_Row]) -> int:
    """How many there would be, if this slot held their speakers."""
    if timed := slot.is_timed and sum(row.is_timed for row in rows):
        return max(timed, len(filled))
    if slot.has_words and not slot.is_timed:
        in_paragraphs = all(rows[each.at].begins_paragraph for each in filled)
        return sum(row.begins_paragraph for row in rows) if in_paragraphs else len(rows)
    # A turn may take a few lines.
    return len(filled) if 10 * len(filled) > len(rows) else len(rows)


def _has_a_dash(name: str) -> bool:
    """As `Bo Chan - Sales` has."""
    return bool(DASH.search(name)) and is_whole_name(name)


def _is_short_enough(name: str, slot: _Slot) -> bool:
    """Of one that comes only once."""
    words = name.split()
    return (
        len(words) <= _LONG or (slot.comes_first and slot.mark != " ") or (words[0].istitle() and words[-1].istitle())
    )


def _verdict(slot: _Slot, recurs: bool, plain_names: int) -> Odd:
    """`plain_names` are those that come again beside it. The less a mark says, the more of them it takes."""
    if slot.comes_first and slot.mark != " " and (recurs or plain_names):
        return Odd.SPEAKER
    is_marked = slot.comes_first or slot.mark == ":"
    # Sounds stand in brackets too.
    if recurs and plain_names >= (1 if is_marked else 2) and slot.mark != "[":
        return Odd.SPEAKER
    # Times alone make a transcript, so naming that format would say nothing of what follows them.
    return Odd.FAINT if recurs and is_marked and (slot.comes_first or not slot.is_timed) else Odd.DOUBTFUL


def odd_names(filled: Sequence[tuple[str, bool]], turns: int, slot: _Slot = _WITHIN_A_CUE) -> dict[str, Odd]:
    """Those in a slot that are not plainly names, unless they are speech or the slot holds no speakers.

    `filled` has each in its order, with whether it is plainly a name.
    """
    uses = Counter(name for name, _ in filled)
    odd = {name for name, is_plain in filled if not is_plain}
    if not odd or not is_most(sum(count for count in uses.values() if count > 1), len(filled)):
        return {}
    plain = [name for name in uses if uses[name] > 1 and (name not in odd or _has_a_dash(name))]
    if not plain and (not answer_back([name for name, _ in filled]) or all(map(is_clause, uses))):
        return {}
    odd = {name for name in odd if uses[name] > 1 or _is_short_enough(name, slot)}
    if not is_nearly_all(len(filled), turns):
        return {name: Odd.DOUBTFUL for name in odd if plain and uses[name] > 1 and not is_clause(name)}
    # Where every line begins with a name and a colon, `the host:` needs no second turn. Among labels it is a stranger.
    is_dialogue = slot == _Slot(":", is_timed=False, has_words=True) and len(filled) == turns
    is_dialogue &= not all(map(is_label, plain))
    seen = {name for name in odd if uses[name] > 1 or (is_dialogue and len(name.split()) <= _SHORT)}
    seen |= set(filter(_has_a_dash, odd)) if any(map(_has_a_dash, plain)) else set()
    return {name: Odd.DOUBTFUL if is_clause(name) else _verdict(slot, name in seen, len(plain)) for name in odd}


def odd_names_by_line(lines: Sequence[tuple[int, str]], time_first: re.Pattern[str]) -> dict[int, tuple[str, Odd]]:
    """By the numbers of the lines that have one."""
    numbers = [number for number, text in lines if text]
    rows = [_row(text, time_first, not (at and lines[at - 1][1])) for at, (_, text) in enumerate(lines) if text]
    found: dict[int, tuple[str, Odd]] = {}
    # A whole line comes last, and so beats the part of it before a dash.
    for slot, anywhere in sorted(_slots(rows).items(), key=lambda each: not each[0].has_words):
        filled = _heads_of_turns(slot, anywhere, rows)
        odd = odd_names([(each.name, each.is_plain) for each in filled], _turns(slot, filled, rows), slot)
        found |= {numbers[each.at]: (each.name, odd[each.name]) for each in filled if each.name in odd}
    return found
