""".lab files and Audacity label tracks: `start end label`."""

import re

import numpy as np

from rtscore.formats.format import Format
from rtscore.formats.nist.fields import Records, mostly, read_records, sample_rows
from rtscore.formats.numbers import is_decimal, is_number, parse_number
from rtscore.formats.silence import is_silence
from rtscore.formats.source import Source
from rtscore.formats.spans import checked_times, read_spans
from rtscore.formats.transcripts.speaker_prefixes import prefix_of
from rtscore.model.labels import Labels
from rtscore.model.transcript import Kind, Transcript

# Audacity follows a label with a line of frequencies that begins so.
_SPECTRAL = "\\"
# Within a label, what shows that it is several columns: a tab, or a score at its end.
_FURTHER_COLUMN = re.compile(r"\S\s*\t\s*\S|\S +-?\d*\.\d+\s*$")
_PAUSES = frozenset({"sil", "SIL", "sp", "<sp>", "<eps>", "h#", "nonspeech", "nospeech"})


def recognises(source: Source) -> bool:
    rows = [row for row in sample_rows(source.head, 100) if row[0] != _SPECTRAL]
    if not (rows and all(_fits(row) and (is_decimal(row[0]) or is_decimal(row[1])) for row in rows)):
        return False
    starts = [parse_number(row[0]) for row in rows]
    is_tabbed = f"{rows[0][0]}\t{rows[0][1]}" in source.head
    return is_tabbed or (len(rows) > 2 and starts == sorted(starts) and all(len(row) <= 3 for row in rows))


def resembles(source: Source) -> bool:
    return mostly(source.head, _fits)


def _fits(row: list[str]) -> bool:
    if row[0] == _SPECTRAL:
        return True
    return len(row) >= 2 and parse_number(row[0]) <= parse_number(row[1]) and not (len(row) > 3 and is_number(row[2]))


def _is_pause(word: str) -> bool:
    """As aligners mark one. A bare "silence" or "music" among words is a word that somebody said."""
    return word in _PAUSES or (is_silence(word) and not word.isalpha())


def _has_further_column(label: str) -> bool:
    return _FURTHER_COLUMN.search(label) is not None


def _read_batch(records: Records, as_words: bool) -> Transcript:
    is_spectral = np.array([first == _SPECTRAL for first in records[0]])
    records.source.left_out("lines of frequencies", int(is_spectral.sum()))
    records = records.keep(~is_spectral)
    records = records.with_widths(2, 3, "a label, which has start, end and name")
    start, end = read_spans(
        records.source,
        records.lines,
        records[0],
        records[1],
        durations=False,
        hint="Begin each line with its two times",
    )
    written = Labels.of(records[2])
    if len(records) > 1 and written.lookup(_has_further_column, bool).mean() > 0.5:
        message = "there are more columns than start, end and one label. Remove them, or save it as .tsv with a header"
        raise records.source.error(int(records.lines[0]), message)
    labels = written.renamed(lambda label: " ".join(label.split()))
    silent = labels.lookup(_is_pause, bool) if as_words else np.zeros(len(records), bool)
    return Transcript.build(
        len(records),
        kind=np.where(silent, Kind.GAP, Kind.SEGMENT if as_words else Kind.TURN),
        start=start,
        end=end,
        line=records.lines,
        recording=records.source.stem,
        **({"text": np.where(silent, "", labels.lookup(str, object))} if as_words else {"speaker": labels}),
    )


def _read(source: Source, as_words: bool) -> Transcript:
    rows = Transcript.join(_read_batch(each, as_words) for each in read_records(source, 2, 2, ends_in_text=True))
    return checked_times(source, rows, durations=False).changed(has_ids=False)


def read_words(source: Source) -> Transcript:
    from rtscore.formats.captions.cue_speakers import with_named_speakers

    return with_named_speakers(source, _read(source, as_words=True))


def _has_speaker_and_words(label: str) -> bool:
    """As WhisperX writes them: `[[SPEAKER_00]]Shall we start?`"""
    prefix = prefix_of(label)
    return prefix is not None and prefix.is_certain and bool(prefix.rest.strip())


def read(source: Source) -> Transcript:
    labels = [" ".join(row[2:]) for row in sample_rows(source.head, 100)]
    if 2 * sum(map(_has_speaker_and_words, labels)) <= len(labels):
        return _read(source, as_words=False)
    source.note("labels were read as a speaker and words")
    return read_words(source)


FORMATS = (
    Format("lab", read, ("times", "speakers"), (".lab",), recognises, resembles),
    Format("audacity", read, ("times", "speakers")),
    Format("lab-words", read_words, ("times", "words")),
)
