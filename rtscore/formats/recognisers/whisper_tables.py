"""Whisper's words or segments saved as flat rows, which may be pieces of words, and whose clock may start again."""

import math

import numpy as np

from rtscore.formats.captions.cue_speakers import with_named_speakers
from rtscore.formats.numbers import Cells
from rtscore.formats.recognisers.restarts import in_own_order
from rtscore.formats.recognisers.spoken import Spoken
from rtscore.formats.recognisers.word_pieces import LONGEST_PAUSE, join_segments, pieces_by_spaces
from rtscore.formats.source import Origin
from rtscore.model.times import SECOND, UNTIMED
from rtscore.model.transcript import Transcript


def _known(time: int) -> int | None:
    return None if time == UNTIMED else time


def _as_spoken(rows: Transcript, row: int, is_spaced: bool) -> Spoken:
    return Spoken(
        int(rows.line[row]),
        f" {rows.text[row]}" if is_spaced else rows.text[row],
        _known(rows.start[row]),
        _known(rows.end[row]),
        rows.speaker[row],
        # No word goes on into another recording.
        f"{rows.recording[row]}\n{rows.channel[row]}",
        None if math.isnan(rows.confidence[row]) else rows.confidence[row],
        _known(rows.emitted[row]),
    )


def _with_whole_words(origin: Origin, rows: Transcript, cells: Cells) -> Transcript:
    spaced = [isinstance(cell, str) and cell[:1] == " " for cell in cells]
    if all(spaced):
        return rows
    # Spelling alone is not enough in a table with ids, which Whisper does not write: a corpus may mean its "-up".
    if not any(spaced) and (rows.has_ids or all(text[:1].isalnum() for text in rows.text)):
        return rows
    segments = [_as_spoken(rows, row, is_spaced) for row, is_spaced in enumerate(spaced)]
    pieces = pieces_by_spaces(origin, segments, LONGEST_PAUSE * SECOND)
    if rows.has_ids and not pieces:
        return rows
    row_of = {id(segment): row for row, segment in enumerate(segments)}
    whole = join_segments(origin, segments, pieces, LONGEST_PAUSE * SECOND)
    return rows.take(np.array([row_of[id(each)] for each in whole], np.int64)).changed(
        text=np.array([(each.text or "").strip() for each in whole], object),
        end=np.array([UNTIMED if each.end is None else each.end for each in whole], np.int64),
        confidence=np.array([each.confidence for each in whole], np.float64),
        emitted=np.array([UNTIMED if each.emitted is None else each.emitted for each in whole], np.int64),
    )


def as_spoken(origin: Origin, rows: Transcript, cells: Cells) -> Transcript:
    """`cells` are the rows' texts as written, with any space before them."""
    rows = with_named_speakers(origin, _with_whole_words(origin, rows, cells))
    return rows if rows.has_ids or "speakers" in rows.facts else in_own_order(origin, rows)
