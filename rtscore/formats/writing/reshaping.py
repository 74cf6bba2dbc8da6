"""Rows rearranged as a target format needs them: words into segments, segments into words, and turns apart."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from rtscore.formats.writing.conversion import UNSCORED, Row, Writer
from rtscore.model.labels import group_rows
from rtscore.model.times import UNTIMED, Flags, Integers, Intervals
from rtscore.model.transcript import CLOSE, OPEN, OPTIONAL_TYPES, OR, STRUCTURE, Kind, Transcript
from rtscore.text import markup

# The validators overlook this much, in microseconds.
_ROUNDING = 999


def in_spoken_order(writer: Writer, rows: Transcript) -> Transcript:
    """Words in lines of their own are read back by time. A segment's words keep their order, whatever their times."""
    if not rows.follows.any() or (rows.text == OPEN).any():
        return rows
    start, end = rows.start.copy(), rows.end.copy()
    is_word = rows.kind == Kind.WORD
    for row in np.flatnonzero(rows.follows[1:] & is_word[1:] & is_word[:-1]).tolist():
        if (start[row + 1], end[row + 1]) < (start[row], end[row]):
            writer.lose("words whose times are out of order: they are moved to follow the one before")
            start[row + 1], end[row + 1] = start[row], max(end[row], end[row + 1])
    return replace(rows, start=start, end=end)


def spread(writer: Writer, rows: Transcript, row: Row) -> Iterator[tuple[int, int, str]]:
    """A row's tokens, each with an even share of its time."""
    tokens = writer.marked(rows, row).split()
    count, done = sum(token not in (OPEN, OR, CLOSE) for token in tokens), 0
    writer.lose("segments: their words are spread evenly, so those times are invented", count > 1)
    for token in tokens:
        start = row.start + (row.end - row.start) * done // max(count, 1)
        done += token not in (OPEN, OR, CLOSE)
        yield start, row.start + (row.end - row.start) * done // max(count, 1), token


def with_turns(rows: Transcript) -> Transcript:
    """Every LEXEME lies in a SPEAKER line, and other tools read only those. Where words stand in for turns, say so."""
    if Kind.TURN in rows.kinds or Kind.WORD not in rows.kinds:
        return rows
    words, turns = rows.of_kind(Kind.WORD), []
    for (recording, channel, speaker), own in group_rows([words.recording, words.channel, words.speaker]).items():
        start, end = Intervals(words.start[own], words.end[own]).union()
        turns.append(
            Transcript.build(len(start), recording=recording, channel=channel, speaker=speaker, start=start, end=end)
        )
    return Transcript.join([rows, *turns])


def without_self_overlap(writer: Writer, rows: Transcript) -> Transcript:
    """In RTTM nobody speaks twice at once. Who speaks when stays the same, and so does the order of the words."""
    end, kept = rows.end.copy(), np.ones(len(rows), bool)
    is_turn = np.isin(rows.kind, (Kind.TURN, Kind.SEGMENT))
    for own in group_rows([rows.recording, rows.channel, rows.speaker]).values():
        own = own[np.lexsort([rows.end[own], rows.start[own]])]
        turns, words = own[is_turn[own]], own[rows.kind[own] == Kind.WORD]
        reach = np.maximum.accumulate(rows.end[turns])
        overlaps = reach[:-1] - rows.start[turns[1:]] > _ROUNDING
        if not np.isnan(rows.confidence[turns]).all():
            writer.keep_invalid("one speaker's overlapping turns that have scores", overlaps)
        elif overlaps.any():
            writer.lose("one speaker's overlapping turns: they are joined")
            kept[turns[1:][overlaps]] = False
            end[turns[kept[turns]]] = reach[np.append(~overlaps, True)]
        overlaps = rows.end[words[:-1]] - rows.start[words[1:]] > _ROUNDING
        writer.lose("one speaker's overlapping words: each ends where the next begins", overlaps)
        end[words[:-1][overlaps]] = rows.start[words[1:][overlaps]]
        begun = rows.start[turns].searchsorted(rows.start[words] + _ROUNDING, side="right")
        outside = end[words] - _ROUNDING > np.append(UNTIMED, reach)[begun]
        writer.keep_invalid("words outside their speaker's turns", outside)
    return replace(rows, end=end).take(kept)


def turns_with_words(rows: Transcript) -> Flags:
    """Which rows are turns that hold a whole word of their speaker's. Nobody's words may overlap."""
    found = np.zeros(len(rows), bool)
    for own in group_rows([rows.recording, rows.channel, rows.speaker]).values():
        turns, words = own[np.isin(rows.kind[own], (Kind.TURN, Kind.SEGMENT))], own[rows.kind[own] == Kind.WORD]
        before = np.sort(rows.start[words]).searchsorted(rows.start[turns] - _ROUNDING)
        found[turns] = np.sort(rows.end[words]).searchsorted(rows.end[turns] + _ROUNDING, side="right") > before
    return found


def crosses_unscored_time(rows: Transcript) -> bool:
    """Whether unscored time begins or ends within a turn or a word."""
    is_named = rows.speaker.lookup(bool, bool)
    for own in group_rows([rows.recording, rows.channel]).values():
        is_unscored = np.isin(rows.kind[own], UNSCORED)
        unscored, speech = own[is_unscored & ~is_named[own]], own[~is_unscored]
        edges = np.sort(np.append(rows.start[unscored], rows.end[unscored]))
        if (
            edges.searchsorted(rows.end[speech] - _ROUNDING) > edges.searchsorted(rows.start[speech] + _ROUNDING)
        ).any():
            return True
    return False


def with_optional_types_marked(rows: Transcript) -> Transcript:
    """Formats without word types show by parentheses that a filled pause or a fragment is optional."""
    texts = rows.text.copy()
    is_optional = rows.word_type.lookup(OPTIONAL_TYPES.__contains__, bool) & rows.markup & (rows.kind == Kind.WORD)
    for row in np.flatnonzero(is_optional).tolist():
        if texts[row] and texts[row] not in STRUCTURE and texts[row][0] != "(":
            texts[row] = f"({texts[row]})"
    return replace(rows, text=texts)


def _segment_of_row(rows: Transcript) -> Integers:
    """Where words stand in for turns, a pause between them ends the segment, or it would become speech."""
    first = rows.utterance_of_row()
    if Kind.TURN in rows.kinds:
        return first
    in_alternatives = np.cumsum(rows.text == OPEN) > np.cumsum(rows.text == CLOSE)
    after_pause = np.append(False, (rows.start[1:] > rows.end[:-1]) & ~in_alternatives[:-1])
    return np.maximum(first, np.maximum.accumulate(np.where(after_pause, np.arange(len(rows)), 0)))


def as_segments(writer: Writer, rows: Transcript) -> Transcript:
    """Words go into the turns that hold them. Alternatives in rows of their own become one segment."""
    if Kind.WORD not in rows.kinds:
        return rows
    rows = with_optional_types_marked(rows)
    segment = _segment_of_row(rows)
    texts, kinds, ends = rows.text.copy(), rows.kind.copy(), rows.end.copy()
    words = np.flatnonzero(rows.kind == Kind.WORD)
    words = words[np.argsort(rows.start[rows.unit_of_row()[words]], kind="stable")]
    spoken: dict[int, list[str]] = {}
    for word in words.tolist():
        spoken.setdefault(int(segment[word]), []).append(texts[word])
    for first, parts in spoken.items():
        texts[first], kinds[first] = " ".join(map(markup.spelt_out, parts)), Kind.SEGMENT
    np.maximum.at(
        ends, segment[words], np.where(rows.kind[segment[words]] == Kind.WORD, rows.end[words], ends[segment[words]])
    )
    writer.lose("the times of words within a turn", "times" in rows.facts and (segment[words] != words).any())
    flags = np.isin(np.arange(len(rows)), segment[words[rows.markup[words]]]) | rows.markup
    return replace(rows, text=texts, kind=kinds, end=ends, markup=flags).take(kinds != Kind.WORD)
