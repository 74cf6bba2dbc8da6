"""Columns such as `id`, `key` and `path`, which may name utterances or recordings, or only count rows."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np

from rtscore.formats.evidence import is_nearly_all
from rtscore.formats.source import Origin
from rtscore.formats.tables.headers import are_columns, meaning_of, words_of
from rtscore.model.errors import InputError, UndecidedError, quoted
from rtscore.model.labels import Labels
from rtscore.model.positions import Positions
from rtscore.model.reading import RECORDINGS, Ids
from rtscore.model.times import Integers
from rtscore.model.transcript import Transcript

_ID = re.compile(r"(audio|wav|file|clip|sample|seg|segment|example|utt|utterance)?(id|key|path|name)")
# As wav_filename, uid and cut_id end. So do client_id and model_name, which pair nothing.
_END_OF_AN_ID = re.compile(r".*(id|key|path|name|file|utt|url|clip|sample|segment|example|idx|index)")
_TEXTS = ("text", "sentence", "transcript", "transcription")
_NAME_IT = "Head it 'recording' or 'speaker' if it names those, and otherwise remove it"


def may_identify(header: str) -> bool:
    return _ID.fullmatch("".join(words_of(header))) is not None


def may_name_rows(header: str) -> bool:
    if found := meaning_of(header):
        return found.meaning == "utterance_id" or may_identify(header)
    return _END_OF_AN_ID.fullmatch("".join(words_of(header))) is not None


def head_a_table(keys: Collection[str], wants_words: bool) -> bool:
    """Whether a dictionary's keys are headers. No recording is called text, or sentence beside others."""
    has_text = any((found := meaning_of(key)) and found.meaning == "text" for key in keys)
    has_ids = has_text and any(may_name_rows(key) or words_of(key) in (["wav"], ["audio"]) for key in keys)
    last_words = [word for key in keys for word in words_of(key)[-1:]]
    # If all end so they are recordings, as a_transcript and b_transcript are.
    has_transcripts = 0 < sum(each in _TEXTS for each in last_words) < len(keys)
    return "text" in keys or has_ids or has_transcripts or are_columns(keys, wants_words)


def is_bare_id(header: str) -> bool:
    return words_of(header) == ["id"]


def are_talkers(ids: Sequence[str], recordings: Sequence[str], times: Sequence[object]) -> bool:
    """Among positions and directions, an id that lasts from one time to another is a talker. Others count rows."""
    uses = {each for each in zip(recordings, ids, times, strict=True) if each[1]}
    return len(uses) > len({each[:2] for each in uses})


def defer_doubt_about_talkers(origin: Origin, rows: Positions) -> None:
    """Recordings that follow one another in a table look like talkers who do."""
    if rows.ids is Ids.TALKERS and not rows.has_ids and (np.diff(rows.time) < 0).any():
        message = "the column id may tell recordings apart, or talkers. Head it 'recording' or 'speaker'"
        origin.faults[RECORDINGS] = InputError(message, origin.name)


def doubt_unread_groups(origin: Origin, rows: Positions, unread: Iterable[tuple[str, Labels]]) -> None:
    """A column that mostly changes where times repeat or begin again tells recordings apart, or talkers."""
    steps = np.diff(rows.time)
    if (steps >= 0).all() and (steps.all() or len(rows.speaker.used()) > 1):
        return
    # A table may also be in the order of its talkers, with a column that describes each.
    is_first_row = np.zeros(len(rows), bool)
    is_first_row[np.unique(rows.speaker.codes, return_index=True)[1]] = True
    for name, labels in unread:
        changes, groups = np.diff(labels.codes) != 0, len(labels.used())
        if not (1 < groups < len(rows) / 2 and (steps[changes] <= 0).mean() >= 0.5):
            continue
        message = f"the column {quoted(name)} may tell recordings apart, or talkers. Head it 'recording' or 'speaker'"
        origin.faults[RECORDINGS] = InputError(f"{message}, or else remove it", origin.name)
        if ((steps < 0) & changes & ~is_first_row[1:]).any():
            raise origin.faults[RECORDINGS]


def only_count(ids: Sequence[str]) -> bool:
    return any(list(ids) == list(map(str, range(first, first + len(ids)))) for first in (0, 1))


def of_utterances(origin: Origin, candidates: Mapping[str, Sequence[str]], meanings: Collection[str]) -> str | None:
    """Among rows of text without times, the header of a column that gives nearly each its own id.

    Numbered rows with speakers are the turns of one conversation. Numbers come last, since each side may count its own.
    """
    if "text" in meanings and "start" not in meanings and "time" not in meanings:
        for header, ids in sorted(candidates.items(), key=lambda each: only_count(each[1])):
            are_distinct = is_nearly_all(len(set(ids) - {""}), len(ids))
            if len(ids) > 1 and are_distinct and not ("speaker" in meanings and only_count(ids)):
                return header
    for header, ids in candidates.items():
        if (distinct := len(set(ids) - {""})) > 1 and not is_nearly_all(distinct, len(ids)):
            raise origin.error(None, f"several rows share each value of the column {quoted(header)}. {_NAME_IT}")
    return None


def of_clips(candidates: Mapping[str, Sequence[str]], speakers: Sequence[str]) -> str | None:
    """Among rows that all begin at 0, the header of a column that gives each its own id.

    Only different speakers can all begin at once in one recording.
    """
    if len(set(speakers)) == len(speakers):
        return None
    own = (header for header, ids in candidates.items() if len(set(ids) - {""}) == len(ids))
    return min(own, key=lambda header: only_count(candidates[header]), default=None)


def _speakers_in(ids: Labels, rows: Transcript) -> Integers:
    """How many speakers the rows of each id have."""
    return np.bincount(np.unique(ids.codes.astype(np.int64) << 32 | rows.speaker.codes) >> 32)


def _vary_in_speaker(side: Transcript) -> bool:
    firsts = np.unique(side.recording.codes, return_index=True)[1]
    return len(set(side.speaker.take(firsts).used()) - {""}) > 1


def require_conversations(reference: Transcript, hypothesis: Transcript) -> None:
    """Speakers are mapped within each recording, so any label is right for an utterance that stands alone."""
    sides = (reference, hypothesis)
    if not (keyed := [side for side in sides if side.ids in (Ids.UTTERANCES, Ids.ROWS)]):
        return
    speakers = _speakers_in(reference.recording, reference)
    if is_nearly_all((speakers == 1).sum(), (speakers > 0).sum()) and any(map(_vary_in_speaker, sides)):
        raise UndecidedError(
            "its ids name utterances, each a recording in which any speaker's label would be right. Give a table "
            "whose column 'recording' names the conversation, or holds these ids if each utterance does stand alone",
            keyed[0].origin,
        )


def refuse_several_recordings(origin: Origin, rows: Transcript, candidates: Mapping[str, Sequence[str]]) -> None:
    """Where an id lasts for some rows and the time begins again with the next, these are not one run of speech."""
    for header, ids in candidates.items():
        if len(labels := Labels.of(ids)) != len(rows):
            continue
        firsts = np.unique(labels.codes, return_index=True)[1][1:]
        # Segments with ids of their own may come in any order.
        begins_again = (2 * rows.start[firsts] < rows.start[firsts - 1]) & (len(firsts) + 1 < len(rows))
        if 2 * begins_again.sum() > len(firsts):
            message = f"the times begin again where the column {quoted(header)} changes. {_NAME_IT}"
            raise origin.error(int(rows.line[firsts[begins_again.argmax()]]), message)
        if len(firsts) and 2 * (_speakers_in(labels, rows) > 1).sum() > len(firsts) + 1:
            raise origin.error(None, f"several speakers share each value of the column {quoted(header)}. {_NAME_IT}")
