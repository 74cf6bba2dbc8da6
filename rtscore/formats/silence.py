"""Labels that say that nobody speaks. They mean the same in every format."""

import re
from collections.abc import Collection
from itertools import chain, permutations, product

import numpy as np

from rtscore.formats.numbers import parse_number
from rtscore.formats.source import Origin
from rtscore.model.arrays import Array
from rtscore.model.errors import InputError, first_few
from rtscore.model.facts import Fact
from rtscore.model.frame_table import FrameTable
from rtscore.model.labels import Labels
from rtscore.model.reading import SPEECH
from rtscore.model.table import Table
from rtscore.model.times import SECOND, Integers
from rtscore.model.transcript import Kind, Transcript
from rtscore.text.tags import TAG, mark_tags

_SILENCE = re.compile(
    r"[<\[(]?(sil|silence|silent|no[nt]?[-_ ]?speech|no[-_ ]?energy|noise|music)[>\])]?", re.IGNORECASE
)
# A detector's two answers, the one for speech last. Each could name two speakers as well.
_ANSWERS = (("0", "1"), ("-1", "1"), ("false", "true"), ("no", "yes"), ("ns", "s"), ("n", "s"))
# These are answers only where both occur.
_QUIET = "quiet", "pause", "background", "bg", "idle", "none", "other", "nobody", "sp", "inactive", "unvoiced"
_SPOKEN = "voice", "voiced", "vocal", "active", "speaking", "talking", "talk", "sound", "sounding", "spoken"
_PAIRS = "ns sp, off on, f t, n y, n v, u v, uv v, nv v, negative positive, - +, label_0 label_1, class0 class1, 无 有"
_OPPOSITES = (*product(_QUIET, _SPOKEN), *map(str.split, _PAIRS.split(", ")))
# As in inactive and no_voice.
_DENIAL = re.compile("^(?:no[nt]?|un|in)[-_ ]?")
_READ_BY_TOOLS = {"rttm", "mdtm", "Annotation"}
_COVERED = 0.99
_NEARLY_COVERED = 0.9
# Frames that are stamped 0.00 to 0.09, 0.10 to 0.19 leave nearly this share of their time between them.
_FEW_PAUSES = 0.12
_ROUNDING = SECOND // 1000


def is_silence(label: str) -> bool:
    return _SILENCE.fullmatch(label) is not None


def _has_no_words(text: str) -> bool:
    return is_silence(text) or not mark_tags([text], [False])[0].replace(TAG, "").strip()


def _plain(label: str) -> str:
    return label.casefold().removesuffix(".0")


def is_yes(label: str) -> bool:
    return _plain(label) in ("1", "true", "yes", "speech")


def is_no(label: str) -> bool:
    return _plain(label) in ("0", "false", "no") or is_silence(label)


def _are_frames(lengths: Integers) -> bool:
    return bool(len(lengths) >= 10 and np.mean(np.abs(lengths - np.median(lengths)) <= _ROUNDING) >= 0.9)


def tile(turns: Transcript, *, by_label: bool = False) -> bool:
    """Whether turns follow one another with hardly a pause, or would but for some that were lost."""
    lanes: list[Array] = [turns.channel.codes, turns.recording.codes]
    if by_label:
        lanes.append(turns.speaker.codes)
    order = np.lexsort([turns.start, *lanes])
    follows = np.all([np.diff(key[order]) == 0 for key in lanes], axis=0)
    gaps, lengths = (turns.start[order[1:]] - turns.end[order[:-1]])[follows], turns.end - turns.start
    if not follows.any():
        return False
    amiss = np.abs(gaps).sum() / max(lengths.sum(), 1)
    # Turns that begin together are several lanes of frames, as of speakers.
    touch = np.mean(gaps <= _ROUNDING) >= 0.5 and np.diff(turns.start[order])[follows].all()
    return bool(amiss <= 1 - _COVERED or (touch and (_are_frames(lengths) or amiss <= 1 - _NEARLY_COVERED)))


def _fill_the_time(turns: Transcript) -> bool:
    """A detector that never changes its answer gives a recording one turn, from its very start."""
    return tile(turns) or (len(turns) == len(turns.recording.used()) > 0 and not turns.start.any())


def _answer_for_speech(labels: set[str]) -> str | None:
    """The label that would mean speech, if these could be a detector's answers."""
    if "speech" in labels and len(labels) > 1:
        return "speech"
    if len(labels) == 2:
        denials = ((no, yes) for no, yes in permutations(labels) if _DENIAL.sub("", no) == yes and len(yes) > 2)
        if found := next((yes for no, yes in chain(denials, _OPPOSITES) if labels == {no, yes}), None):
            return found
    return next((yes for no, yes in _ANSWERS if no in labels and labels <= {no, yes}), None)


def are_answers(labels: Collection[str]) -> bool:
    return _answer_for_speech(set(map(_plain, labels))) is not None


def _are_sparse(greatest: float, count: int) -> bool:
    """Speakers are counted from 0 or 1, or have long ids. Percentages and bytes lie between."""
    return greatest <= 255 and (greatest >= 2 * count + 6 or count > 30)


def may_not_be_speech(labels: Collection[str]) -> bool:
    """Whether words or whole numbers would be a detector's answers or scores if their turns filled the time."""
    are_numbers = len(labels) > 1 and all(map(str.isdecimal, labels))
    return are_answers(labels) or (are_numbers and _are_sparse(max(map(float, labels)), len(labels)))


def _with_scores(table: Transcript, origin: Origin) -> Transcript:
    """Labels that are all numbers may be scores, and not speakers."""
    names = table.speaker.names
    if not names or np.isnan(parse_number(names[0].replace(",", "."))) or "words" in table.facts:
        return table
    numbers = np.array([parse_number(name.replace(",", ".")) for name in names])
    if np.isnan(numbers).any():
        return table
    has_fractions, is_alone = (numbers % 1).any(), np.isnan(table.confidence).all()
    # Speakers are now and then numbered 1.1 and 1.2, but never 0.9 or -2.5.
    if has_fractions and is_alone and numbers.min() < 1:
        origin.note("its labels are scores")
        return table.changed(speaker=Labels.constant("", len(table)), confidence=numbers[table.speaker.codes])
    if (
        len(names) > 1
        and (has_fractions or _are_sparse(numbers.max(), len(names)) or numbers.min() < -1)
        and tile(table.turns)
    ):
        origin.faults[SPEECH] = InputError(
            f"turns labelled {first_few(sorted(names))} fill all the time, so the labels may be scores. If they are, "
            "give them in a column headed 'confidence'. If they are speakers, name them all in --speech-labels",
            origin.name,
        )
    return table


def _are_frames_of_two_labels(table: Transcript, names: Collection[str]) -> bool:
    """Whatever the labels mean. A diarizer joins its frames into turns."""
    if not len(names) == len(table.speaker.names) == 2:
        return False
    turns = table.turns
    order = np.lexsort((turns.start, turns.recording.codes))
    lengths, labels = turns.end - turns.start, turns.speaker.codes[order]
    are_short = _are_frames(lengths) and np.median(lengths) <= SECOND
    # Frames may overlap, and a few may be lost. Speakers pause for longer.
    pauses = (turns.start[order[1:]] - turns.end[order[:-1]])[np.diff(turns.recording.codes[order]) == 0].clip(min=0)
    return bool(are_short and np.mean(np.diff(labels) == 0) > 0.5 and pauses.sum() <= _FEW_PAUSES * lengths.sum())


def _defer_undecided(table: Transcript, origin: Origin) -> None:
    names = [name for name in table.speaker.names if name and not is_silence(name)]
    if len(names) > 10 or "words" in table.facts or SPEECH in origin.faults:
        return
    yes = _answer_for_speech(set(map(_plain, names)))
    if (yes and _fill_the_time(table.of_kind(Kind.TURN, Kind.GAP))) or _are_frames_of_two_labels(table, names):
        origin.faults[SPEECH] = InputError(
            f"turns labelled {first_few(sorted(names))} fill all the time, so some may mean that nobody speaks. Name "
            f"those that are speech, as in --speech-labels {yes or 'LABEL'}, or all of them if they are speakers",
            origin.name,
        )


def _with_blanks_as_silence(table: Transcript, origin: Origin) -> Transcript:
    """A tier that was exported from Praat keeps the unlabelled intervals between its turns."""
    names = [name for name in table.speaker.names if name]
    if not 0 < len(names) < len(table.speaker.names) or table.kinds != {Kind.TURN} or not tile(table):
        return table
    is_blank = ~table.speaker.lookup(bool, bool)
    if all(is_yes(name) or _plain(name) in _SPOKEN for name in names):
        origin.note("turns without a label are silence")
        return table.changed(kind=np.where(is_blank, Kind.GAP, table.kind).astype(np.int8))
    if is_blank.sum() > 1:
        origin.faults[SPEECH] = origin.faults[Fact.SPEAKERS] = InputError(
            "turns without a label fill the time between the others, so they may be silence. If so, remove them or "
            "name all the speakers in --speech-labels. Otherwise give them a label",
            *table.place(int(is_blank.argmax())),
        )
    return table


def _by_speech_labels(table: Transcript, origin: Origin, speech_labels: Collection[str]) -> Transcript | None:
    """None if the option is about the other side, as it is where this one's labels are speakers."""
    turns, wanted = table.of_kind(Kind.TURN, Kind.GAP), set(map(_plain, speech_labels))
    labels = set(map(_plain, turns.speaker.used())) - {""}
    if "words" in table.facts or not labels:
        return None
    is_undecided = are_answers(labels) and _fill_the_time(turns)
    if labels.isdisjoint(wanted):
        is_only_no = any(labels == {no} and yes in wanted for no, yes in _ANSWERS)
        if is_undecided and not is_only_no:
            raise origin.error(None, f"its labels are {first_few(sorted(labels))}. Name one of them in --speech-labels")
        if not is_only_no:
            origin.note("none of --speech-labels occurs, so its labels are speakers")
            return None
    elif all(map(str.isdigit, labels)) and not labels <= wanted and not _fill_the_time(turns):
        raise origin.error(
            None,
            f"its labels {first_few(sorted(labels))} do not fill the time, so they may be speakers, whom "
            "--speech-labels would silence. If they are, give them names; if not, remove the rows that are not speech",
        )
    origin.note(f"only {first_few(list(speech_labels))} counts as speech")
    is_speech = table.speaker.lookup(lambda name: _plain(name) in wanted, bool)
    is_turn = (table.kind == Kind.TURN) | (table.kind == Kind.GAP)
    return table.changed(kind=np.where(is_turn, np.where(is_speech, Kind.TURN, Kind.GAP), table.kind).astype(np.int8))


def with_silence_marked(table: Table, origin: Origin, speech_labels: Collection[str] | None = None) -> Table:
    """The turns of a "speaker" such as `nonspeech` become gaps. Words are speech, so a person called Sil keeps hers."""
    if isinstance(table, FrameTable) and any(set(each.speakers) & set(speech_labels or ()) for each in table.arrays):
        raise origin.error(None, "--speech-labels does not choose among columns of scores. Give only those for speech")
    if not isinstance(table, Transcript) or isinstance(table, FrameTable):
        return table
    if speech_labels and (marked := _by_speech_labels(table, origin, speech_labels)) is not None:
        return marked
    table = _with_blanks_as_silence(_with_scores(table, origin), origin)
    _defer_undecided(table, origin)
    if not any(map(is_silence, table.speaker.names)):
        return table
    labelled = table.speaker.lookup(is_silence, bool)
    silent = labelled & (table.kind == Kind.TURN)
    written = np.flatnonzero(labelled & (table.kind == Kind.SEGMENT))
    silent[written] = [_has_no_words(text) for text in table.text[written]]
    kind = np.where(silent, Kind.GAP, table.kind).astype(np.int8)
    return table.changed(kind=kind, text=np.where(silent, "", table.text))


def refuse_what_tools_take_for_a_speaker(table: Table, protocol: str, speech_labels: Collection[str] | None) -> None:
    """md-eval, dscore and pyannote know no labels for silence, so no number would be both theirs and the file's."""
    if not isinstance(table, Transcript) or _READ_BY_TOOLS.isdisjoint(table.remarks.formats):
        return
    # --speech-labels has said what is silence, unless it is about the other side.
    if speech_labels and set(map(_plain, speech_labels)) & set(map(_plain, table.speaker.names)):
        return
    if Kind.GAP in table.kinds and (labels := list(filter(is_silence, table.of_kind(Kind.GAP).speaker.used()))):
        raise InputError(
            f"has turns labelled {first_few(labels)}, which the tool behind --protocol {protocol} would take for a "
            "speaker. Remove them if they are silence, or rename the speaker",
            table.origin,
        )


def silent_recording(name: str) -> Transcript:
    """For an input that says, by having no turns where they would be, that nobody speaks in a recording."""
    return Transcript.build(1, kind=Kind.NOTE, recording=name, start=0, end=0, line=1, has_ids=False)
