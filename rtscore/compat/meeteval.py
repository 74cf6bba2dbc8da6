"""meeteval-wer, for the metrics that rtscore shares with it."""

import argparse
import json
import os
import re
from collections.abc import Mapping, Sequence
from itertools import pairwise, takewhile, zip_longest
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rtscore.align.ragged import Ragged, edges_of, running_maximum
from rtscore.compat import common
from rtscore.compat.common import Outcome
from rtscore.compat.verbatim import Verbatim, hidden, uncomposable, with_all_revealed
from rtscore.formats.characters import NO_BREAK_SPACE, with_plain_spaces
from rtscore.formats.nist.stm import GAP_SPEAKER, IGNORE
from rtscore.metrics.scoring import Workers
from rtscore.metrics.words.blocks import WordScoring
from rtscore.metrics.words.counts import WordCounts
from rtscore.metrics.words.protocols import MEETEVAL
from rtscore.model.arrays import run_starts
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError, first_few
from rtscore.model.labels import Labels, group_rows
from rtscore.model.lazy import Document
from rtscore.model.reading import ENDS
from rtscore.model.runs import Spans
from rtscore.model.times import SECOND, UNTIMED, Integers
from rtscore.model.transcript import Kind, Regions, Transcript
from rtscore.model.version import __version__
from rtscore.scoring import engine
from rtscore.scoring.inputs import require_something

_LABELS = {"wer": "SISO-WER", "cpwer": "cpWER", "orcwer": "ORC-WER", "tcpwer": "tcpWER", "tcorcwer": "tcORC-WER"}
_LABELS |= {"dicpwer": "DI-cpWER", "ditcpwer": "DI-tcpWER"}
# meeteval's approximations, which the exact metrics serve.
_LABELS |= {"greedy_orcwer": "greedy ORC-WER"}
_LABELS |= {f"greedy_{name}": f"greedy-{_LABELS[name]}" for name in ("tcorcwer", "dicpwer", "ditcpwer")}
_TIME_CONSTRAINED = ("tcpwer", "tcorcwer", "ditcpwer")
_BY_SPEAKER = ("cpwer", "tcpwer")
_DIARIZATION_INVARIANT = ("dicpwer", "ditcpwer")
_FORMATS = {".stm": "stm", ".ctm": "ctm"}
_NIST_MARK = re.compile(rf"<|;|{IGNORE}|{GAP_SPEAKER}", re.IGNORECASE)
_MEANT_FOR_SCLITE = re.compile(rf"^<(?!unk>)[^<>]*>|{IGNORE}", re.IGNORECASE)
_STM_WORDS = re.compile(r"^([^\S\n]*(?:\S+[^\S\n]+){5})(\S.*\S)", re.MULTILINE)
_ODD_SPACE = re.compile(r"[^\S ]")
_JSON_ESCAPE = re.compile(r"\\(?:\\|u([0-9a-fA-F]{4}))")
# What each normalizer removes, once the text is in lower case.
_NORMALIZERS = {"lower,rm(.?!,)": r"[.?!,]", "lower,rm([^a-z0-9 ])": r"[^a-z0-9 ]"}
_LOG_LEVELS = ("DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL", "SILENT")
_SELF_OVERLAPS = ("reference_self_overlap", "hypothesis_self_overlap")
_SPEAKER_COUNTS = ("missed_speaker", "falarm_speaker", "scored_speaker")


def _add_metric(command: argparse.ArgumentParser, name: str) -> None:
    metric = name.removeprefix("greedy_")
    command.set_defaults(name=name, metric=metric, uem=None)
    command.add_argument("--help", action="help")
    for flags in (("-r", "--reference"), ("-h", "--hypothesis")):
        command.add_argument(
            *flags, nargs="+", action="extend", required=True, metavar="FILE", help="SegLST, STM or CTM files"
        )
    # Alone among the greedy metrics, it names its files after the exact one.
    suffix = metric if name == "greedy_orcwer" else name
    for flag, ending in (("--average-out", ""), ("--per-reco-out", "_per_reco")):
        command.add_argument(
            flag, default=f"{{parent}}/{{stem}}_{suffix}{ending}.json", metavar="FILE", help="%(default)s, or -"
        )
    command.add_argument("--regex", help="score only the sessions whose whole id matches")
    command.add_argument("--normalizer", choices=list(_NORMALIZERS))
    command.add_argument("--partial", action="store_true", help="ignore sessions that only the hypothesis has")
    if metric != "wer":
        command.add_argument(
            "--uem", nargs="+", action="extend", metavar="FILE", help="score only the segments that touch these"
        )
        for flag in ("--reference-sort", "--hypothesis-sort"):
            command.add_argument(flag, choices=["segment"])
    if metric in _TIME_CONSTRAINED:
        command.add_argument(
            "--collar", type=float, required=True, metavar="SECONDS", help="how far apart words may pair"
        )
        command.add_argument("--ref-pseudo-word-timing", choices=["character_based"])
        command.add_argument("--hyp-pseudo-word-timing", choices=["character_based_points"])


def _parsed(arguments: list[str]) -> argparse.Namespace:
    parser = common.Parser("rtscore meeteval-wer", description="Score words as meeteval-wer does.")
    parser.add_argument("--version", action="version", version=f"rtscore {__version__}")
    parser.add_argument("--log-level", default="INFO", choices=_LOG_LEVELS)
    commands = parser.add_subparsers(required=True, metavar="METRIC")
    for metric, label in _LABELS.items():
        aliases = ["sisower"] if metric == "wer" else []
        _add_metric(commands.add_parser(metric, aliases=aliases, help=label, add_help=False), metric)
    return parser.parse_args(arguments)


class _MeetevalSource(Verbatim):
    def hiding(self, text: str) -> str:
        """meeteval defines an STM or CTM line's words as all that follows its times. NIST's marks mean nothing."""
        if self.suffix not in _FORMATS:
            return NO_BREAK_SPACE.sub(lambda found: hidden(found[0]), _JSON_ESCAPE.sub(_unless_changeable, text))
        if self.suffix == ".stm":
            # A normalizer can remove them, and so join two words.
            text = _STM_WORDS.sub(lambda line: line[1] + _ODD_SPACE.sub(lambda found: hidden(found[0]), line[2]), text)
        lines = (
            line if line.lstrip().startswith(";") else _NIST_MARK.sub(lambda found: hidden(found[0]), line)
            for line in text.split("\n")
        )
        return "\n".join(lines)


def _unless_changeable(escape: re.Match[str]) -> str:
    character = chr(int(escape[1] or "0", 16))
    return escape[0] if uncomposable(with_plain_spaces(character)) == character else character


def _read(paths: list[str], role: str, warnings: list[str]) -> Transcript:
    """Each row is a segment, and each CTM file a speaker."""
    formats = {_FORMATS.get(Path(path).suffix) for path in paths}
    format = formats.pop() if len(formats) == 1 else None
    rows = with_all_revealed(common.read(paths, role, format, wants_words=True, opener=_MeetevalSource))
    if format == "stm" and (marked := sum(map(bool, map(_MEANT_FOR_SCLITE.search, rows.text.tolist())))):
        warnings.append(
            f"{rows.origin}: {marked:,} segment(s) begin with a <label> or say {IGNORE}. As in meeteval, these count "
            "as words. rtscore's own commands, such as rtscore cpwer, heed them"
        )
    if rows.remarks.formats == ("ctm",):
        rows = rows.changed(speaker=rows.file.renamed(lambda file: Path(file).stem))
    return rows.changed(kind=np.where(rows.kind == Kind.WORD, np.int8(Kind.SEGMENT), rows.kind))


def _matching(rows: Transcript, pattern: str) -> Transcript:
    try:
        chosen = common.only(rows, re.compile(pattern).fullmatch)
    except re.error as error:
        raise InputError(f"--regex {pattern!r} is not a regular expression: {error}") from None
    if not len(chosen):
        raise InputError(f"--regex matches none of its sessions ({first_few(rows.recording.used())})", rows.origin)
    return chosen


def _touching(rows: Transcript, uem: Regions) -> Transcript:
    """meeteval keeps or drops whole segments, and keeps all of a session that the UEM lacks."""
    rows.require("times")
    if "times" not in rows.facts:
        rows.require(ENDS)
        raise InputError("has no times, so --uem cannot be applied to it. Leave it out", rows.origin)
    kept, regions = np.ones(len(rows), bool), group_rows([uem.recording])
    for session, mine in group_rows([rows.recording]).items():
        if session in regions:
            start, end = uem.start[regions[session], None], uem.end[regions[session], None]
            kept[mine] = ((start <= rows.end[mine]) & (rows.start[mine] <= end)).any(axis=0)
    return rows.take(kept)


def _prepared(
    paths: list[str], role: str, given: argparse.Namespace, uem: Regions | None, warnings: list[str]
) -> Transcript:
    rows = _read(paths, role, warnings)
    if given.regex:
        rows = _matching(rows, given.regex)
    if uem is not None:
        rows = _touching(rows, uem)
    if given.normalizer:
        removed = re.compile(_NORMALIZERS[given.normalizer])
        rows = rows.changed(text=np.array([removed.sub("", text.lower()).strip() for text in rows.text], object))
    return rows


def _one_line_each(sides: Sequence[Transcript]) -> list[Transcript]:
    """SISO-WER pairs lines by session, or else by session and speaker."""
    if any(len(side.recording.used()) < len(side) for side in sides):
        keys = (map("___".join, zip(side.recording.tolist(), side.speaker.tolist(), strict=True)) for side in sides)
        sides = [side.changed(recording=Labels.of(list(key))) for side, key in zip(sides, keys, strict=True)]
    for side in sides:
        if len(side.recording.used()) < len(side):
            raise InputError("wer needs one line for each session, or for each speaker in it. Use cpwer", side.origin)
    return [
        Transcript.build(len(side), kind=Kind.SEGMENT, recording=side.recording.tolist(), text=side.text).changed(
            origin=side.origin, warnings=side.warnings
        )
        for side in sides
    ]


def _overlap(overlap: float, total: float) -> Document:
    overlap, total = round(overlap, 6), round(total, 6)
    return {"overlap_rate": overlap / total if total else 0, "overlap_time": overlap, "total_time": total}


class _Session(NamedTuple):
    """One side of one."""

    # As they first speak.
    speakers: list[str]
    self_overlap: Document | None
    # For each segment with words, in order of onset, its place among the session's segments.
    spoken: list[int]
    segments: int


def _self_overlaps(rows: Transcript, voice: Integers, session: Integers, size: int) -> list[Document | None]:
    """For each session, how long speakers overlap themselves, of the time from 0 to each one's last end.

    Rows are in order of `voice`, and then of onset.
    """
    if not len(rows):
        return [None] * size
    first, reached = run_starts(voice), running_maximum(rows.end, voice)
    twice = (np.minimum(np.roll(reached, 1), rows.end) - rows.start).clip(min=0)
    twice[first] = 0
    overlap, total = np.zeros((2, size), np.int64)
    np.add.at(overlap, session, twice)
    np.add.at(total, session[first], np.maximum.reduceat(rows.end, first))
    is_timed = (np.bincount(session, minlength=size) > 0) & (np.bincount(session, rows.start == UNTIMED, size) == 0)
    each = zip(overlap.tolist(), total.tolist(), is_timed.tolist(), strict=True)
    return [_overlap(part / SECOND, whole / SECOND) if has_times else None for part, whole, has_times in each]


def _sessions(side: Transcript, spans: Spans) -> list[_Session]:
    chosen, session = spans.rows()
    order = np.lexsort((side.start[chosen], session))
    rows, size, edges = side.take(chosen[order]), len(spans.start), edges_of(spans.lengths)
    _, first, voice = np.unique(session << 32 | rows.speaker.codes, return_index=True, return_inverse=True)
    by_voice, first = voice.argsort(kind="stable"), np.sort(first)
    overlaps = _self_overlaps(rows.take(by_voice), voice[by_voice], session[by_voice], size)
    names = rows.speaker.take(first).tolist()
    speakers = [names[start:stop] for start, stop in pairwise(first.searchsorted(edges).tolist())]
    said = np.flatnonzero([bool(text.strip()) for text in rows.text.tolist()])
    spoken = Ragged((order - edges[session])[said], said.searchsorted(edges)).lists()
    return list(map(_Session, speakers, overlaps, spoken, spans.lengths.tolist()))


def _speaker_assignment(mapping: Mapping[str, str], ours: list[str], theirs: list[str]) -> Document:
    """meeteval also pairs speakers for whom that saves nothing."""
    spare = zip_longest(
        (each for each in ours if each not in mapping), (each for each in theirs if each not in mapping.values())
    )
    counts = max(len(ours) - len(theirs), 0), max(len(theirs) - len(ours), 0), len(ours)
    pairs = sorted([*mapping.items(), *spare], key=lambda pair: [*ours, None].index(pair[0]))
    return {**dict(zip(_SPEAKER_COUNTS, counts, strict=True)), "assignment": pairs}


def _stream_assignment(streams: Sequence[str], side: _Session, other: _Session) -> Document:
    """One of the other side's streams for each segment, in file order. One without words goes to the first."""
    given = dict(zip(side.spoken, streams, strict=True)) if other.segments else {}
    first = next(iter(other.speakers), None)
    return {"assignment": [given.get(segment, first) for segment in range(side.segments)]}


def _errors(counts: Counts) -> Document:
    assert isinstance(counts, WordCounts)
    return {
        "error_rate": counts.error_rate,
        "errors": counts.errors,
        "length": counts.reference_words,
        "insertions": counts.insertions,
        "deletions": counts.deletions,
        "substitutions": counts.substitutions,
    }


def _per_session(metric: str, scoring: WordScoring) -> dict[str, Document]:
    pairing, matches = scoring.blocks.pairing, scoring.blocks.pairing.columns
    if metric == "wer":
        counts = (score.counts for score in scoring.scores)
        return {
            name: _errors(each) | dict.fromkeys(_SELF_OVERLAPS)
            for name, each in zip(matches.recordings, counts, strict=True)
        }
    sides = _sessions(pairing.reference, matches.reference), _sessions(pairing.hypothesis, matches.hypothesis)
    found = {}
    for index, (name, ours, theirs) in enumerate(zip(matches.recordings, *sides, strict=True)):
        block, at = scoring.blocks.place(index)
        overlaps = dict(zip(_SELF_OVERLAPS, (ours.self_overlap, theirs.self_overlap), strict=True))
        if block.whole.mappings is not None:
            assignment = _speaker_assignment(block.whole.mappings[at], ours.speakers, theirs.speakers)
        else:
            assert block.whole.assignments is not None
            side, other = (theirs, ours) if metric in _DIARIZATION_INVARIANT else (ours, theirs)
            assignment = _stream_assignment(block.whole.assignments[at], side, other)
        found[name] = _errors(block.counts[at]) | overlaps | assignment
    return found


def _average(metric: str, total: Counts, sessions: list[Document]) -> Document:
    if len(sessions) == 1:
        return sessions[0]
    values = _errors(total)
    for name in _SELF_OVERLAPS:
        parts = [each[name] for each in sessions if each[name]]
        times = (sum(part[key] for part in parts) for key in ("overlap_time", "total_time"))
        values[name] = _overlap(*times) if parts else None
    if metric in _BY_SPEAKER:
        values |= {name: sum(each[name] for each in sessions) for name in _SPEAKER_COUNTS} | {"assignment": None}
    return values


def _shared_beginning(names: list[str]) -> str:
    alike = takewhile(lambda letters: len(set(letters)) == 1, zip(*names, strict=False))
    return "".join(letters[0] for letters in alike)


def _target(pattern: str, hypotheses: list[str]) -> str:
    paths = [Path(each).resolve() for each in hypotheses]
    parent, stem = str(paths[0].parent), paths[0].stem
    if len(paths) > 1:
        stems = [path.stem for path in paths]
        parent = os.path.commonpath([path.parent for path in paths])
        stem = _shared_beginning(stems) + _shared_beginning([each[::-1] for each in stems])[::-1]
    if Path(pattern).suffix not in ("", ".json"):
        raise InputError(f"only JSON is written, not {Path(pattern).suffix}. Name a .json file", pattern)
    return pattern.replace("{parent}", parent).replace("{stem}", stem)


def run(arguments: list[str]) -> Outcome:
    given = _parsed(arguments)
    targets = [_target(pattern, given.hypothesis) for pattern in (given.per_reco_out, given.average_out)]
    outcome = Outcome([*given.reference, *given.hypothesis, *(given.uem or ())])
    uem = Regions.join(map(common.read_uem, given.uem)) if given.uem else None
    sides = [
        _prepared(paths, role, given, uem, outcome.warnings)
        for paths, role in ((given.reference, "reference"), (given.hypothesis, "hypothesis"))
    ]
    reference, hypothesis = _one_line_each(sides) if given.metric == "wer" else sides
    require_something(reference, may_be_silent=False, has_uem=False)
    if given.partial:
        hypothesis = common.without_strangers(hypothesis, common.ids_of(reference), outcome.warnings)
    elif strangers := sorted(common.ids_of(hypothesis) - common.ids_of(reference)):
        message = f"the reference lacks {first_few(strangers)}. Make the ids agree, or pass --partial to ignore these"
        raise InputError(message, hypothesis.origin)

    collar = {"collar": given.collar} if given.metric in _TIME_CONSTRAINED else {}
    # No protocol names the diarization-invariant metrics, which take the conventions of the ORC-WERs.
    if given.metric in _DIARIZATION_INVARIANT:
        conventions = {name: getattr(MEETEVAL, name) for name in ("normalize", "markup", "ties", "file_order")}
        job = common.job_for(given.metric, {"merge_channels": True, **collar}, conventions)
    else:
        job = common.job_for(given.metric, {"protocol": "meeteval", "merge_channels": True, **collar})
    if given.name != given.metric:
        outcome.warnings.append(f"this is the exact {_LABELS[given.metric]}. meeteval's greedy one can be higher")
    pairing, warnings = engine.paired(job, reference, hypothesis)
    # All but wer's files say who was paired with whom, which is read from the alignments.
    scoring = engine.count(job, pairing, Workers(given.metric, will_explain=given.metric != "wer"))
    assert isinstance(scoring, WordScoring)
    outcome.warnings += [*warnings, *scoring.warnings, *engine.cautions(job, scoring)]
    sessions = _per_session(given.metric, scoring)
    average = _average(given.metric, scoring.total, list(sessions.values()))
    for target, document in zip(targets, (sessions, average), strict=True):
        if Path(target).stem == "-":
            outcome.printed += json.dumps(document, indent=2)
        else:
            outcome.files[target] = json.dumps(document, indent=2)

    if given.log_level in ("DEBUG", "INFO"):
        rate = "n/a" if average["error_rate"] is None else f"{average['error_rate']:.2%}"
        counts = "{errors} / {length}, {insertions} ins, {deletions} del, {substitutions} sub".format(**average)
        outcome.log += [f"INFO Wrote: {target}" for target in outcome.files]
        outcome.log.append(f"INFO %{_LABELS[given.name]}: {rate} [ {counts} ]")
    return outcome
