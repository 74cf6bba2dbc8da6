"""A Kaldi data folder, whose files are keyed by utterance.

`text`: `utterance words`. `segments`: `utterance recording start end [channel]`. `utt2spk`: `utterance speaker`.
"""

import re
from typing import NamedTuple

import numpy as np

from rtscore.formats.format import Format
from rtscore.formats.nist.fields import SHIFTED, read_records
from rtscore.formats.source import Source
from rtscore.formats.spans import checked_times, read_spans
from rtscore.formats.transcripts.utterances import read_kaldi
from rtscore.model.errors import quoted
from rtscore.model.labels import Labels
from rtscore.model.reading import OPEN_ENDS, Ids
from rtscore.model.times import SECOND, UNTIMED, Flags
from rtscore.model.transcript import Kind, Transcript

_OPEN_END = re.compile(r"-1(?:\.0*)?")


class _Entry(NamedTuple):
    line: int
    value: str


def _first_lines(source: Source, utterances: list[str], lines: list[int]) -> dict[str, int]:
    first: dict[str, int] = {}
    for utterance, line in zip(utterances, lines, strict=True):
        if first.setdefault(utterance, line) != line:
            source.problem(line, f"the id {quoted(utterance)} is also on line {first[utterance]}. Keep one")
    return first


def _with_ends_closed(turns: Transcript, is_open: Flags) -> Transcript:
    """What goes on to the end of the audio overlaps all that begins later, however long it is."""
    latest = np.zeros(len(turns.recording.names), np.int64)
    np.maximum.at(latest, turns.recording.codes, turns.end)
    is_open &= turns.end != UNTIMED
    return turns.changed(end=np.where(is_open, latest[turns.recording.codes] + SECOND, turns.end))


def _segments(source: Source) -> tuple[list[str], Transcript]:
    """The utterances, and a turn for each."""
    utterances: list[str] = []
    are_open: list[bool] = []
    parts = []
    for records in read_records(source, 4, 5):
        records = records.with_widths(4, 5, "segments, which has utterance, recording, start and end")
        is_open = Labels.of(records[3]).lookup(lambda end: _OPEN_END.fullmatch(end) is not None, bool)
        ends = list(records[3])
        for row in np.flatnonzero(is_open).tolist():
            message = "an end of -1 is the end of the audio, which is not known here. Write the time"
            source.defer(OPEN_ENDS, int(records.lines[row]), message)
            ends[row] = records[2][row]
        are_open += is_open.tolist()
        start, end = read_spans(source, records.lines, records[2], ends, durations=False, hint=SHIFTED)
        utterances += records[0]
        parts.append(
            Transcript.build(
                len(records), recording=records[1], channel=records[4], start=start, end=end, line=records.lines
            )
        )
    turns = checked_times(source, Transcript.join(parts), durations=False)
    _first_lines(source, utterances, turns.line.tolist())
    return utterances, _with_ends_closed(turns, np.array(are_open)) if any(are_open) else turns


def _speakers(source: Source) -> dict[str, _Entry]:
    rows: list[tuple[str, str, int]] = []
    for records in read_records(source, 2, 2):
        records = records.with_widths(2, 2, "utt2spk, which has utterance and speaker")
        rows += zip(records[0], records[1], records.lines.tolist(), strict=True)
    _first_lines(source, [row[0] for row in rows], [row[2] for row in rows])
    return {utterance: _Entry(line, speaker) for utterance, speaker, line in rows}


def _texts(source: Source) -> dict[str, _Entry]:
    rows = read_kaldi(source)
    return dict(zip(rows.recording.tolist(), map(_Entry, rows.line.tolist(), rows.text.tolist()), strict=True))


def _values(other: Source, entries: dict[str, _Entry], main: Source, utterances: dict[str, int]) -> list[str]:
    """What another file says of each utterance. The two must list the same ones."""
    remedy = "Make the files agree, as Kaldi's utils/fix_data_dir.sh does"
    for utterance in (each for each in utterances if each not in entries):
        main.problem(utterances[utterance], f"{quoted(utterance)} is not in {other.path.name}. {remedy}")
    for utterance in (each for each in entries if each not in utterances):
        other.problem(entries[utterance].line, f"{quoted(utterance)} is not in {main.path.name}. {remedy}")
    return [entries[each].value if each in entries else "" for each in utterances]


def read(source: Source) -> Transcript:
    """`source` is any file of the folder."""
    segments, text, utt2spk = map(source.beside, ("segments", "text", "utt2spk"))
    if segments.path.exists():
        main, (ids, rows) = segments, _segments(segments)
        # Kaldi sorts by id, so by speaker first.
        order = np.lexsort((rows.end, rows.start, rows.recording.codes))
        ids, rows = [ids[row] for row in order.tolist()], rows.take(order)
    else:
        main, rows = text, read_kaldi(text).changed(ids=Ids.UTTERANCES)
        ids = rows.recording.tolist()
    utterances = dict(zip(ids, rows.line.tolist(), strict=True))
    if len(utterances) < len(ids):
        return rows
    if main is segments and text.path.exists():
        words = np.array(_values(text, _texts(text), main, utterances), object)
        rows = rows.changed(kind=np.full(len(rows), Kind.SEGMENT, np.int8), text=words)
    if utt2spk.path.exists():
        speakers = _values(utt2spk, _speakers(utt2spk), main, utterances)
        # Recipes that know no speakers map each utterance to itself, or in diarization to its recording.
        if speakers == ids or (speakers == rows.recording.tolist() and not text.path.exists()):
            source.note("utt2spk only repeats ids, so it names no speakers")
        else:
            rows = rows.changed(speaker=Labels.of(speakers))
    return rows


FORMATS = (Format("kaldi-folder", read, ("ids", "times", "speakers", "words")),)
