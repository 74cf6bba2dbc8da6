"""NIST's md-eval.pl, for speaker diarization."""

import getopt
import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np

from rtscore.compat import common
from rtscore.compat.common import Outcome
from rtscore.formats.writing.output import as_csv
from rtscore.metrics.diarization.der import DerCounts, Diarization
from rtscore.metrics.diarization.sweep import Sweep
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError, first_few
from rtscore.model.labels import group_rows
from rtscore.model.result import Result
from rtscore.model.table import Table
from rtscore.model.times import SECOND, Flags
from rtscore.model.transcript import Regions, Transcript
from rtscore.report.layouts import printable
from rtscore.scoring.inputs import require_something

HELP = """\
usage: rtscore md-eval (-r RTTM | -R LIST) (-s RTTM | -S LIST) [options]

  -r, -s   The reference and the system's output. - is standard input.
  -R, -S   Files that list them, one on each line.
  -u UEM   The time to evaluate. Without it, the reference's extent.
  -n       Keep the folders in the UEM's ids.
  -c SECONDS  Leave this unscored on each side of every reference boundary (0).
  -1       Leave overlapping speech unscored.
  -a f|c   Also report each file, each channel, or with fc each channel of each file.
  -m       Print the speaker mapping.
  -M FILE  Write the speaker mapping as CSV.
  -o       Accepted. It does not act on diarization.

With -af, or as rtscore md-eval-22, speaker times follow the = directly, as in dscore's md-eval-22.pl.
"""
# All of md-eval's flags, so that a bundle is cut where it would cut it.
_FLAGS = "nhdDwWox1mvec:R:r:S:s:t:T:g:p:P:a:A:u:l:y:Y:z:Z:M:"
_SUPPORTED = "rRsSunc1amMoh"
_SPEAKER_TIME = re.compile(r"(?:\w+ SPEAKER| SPEAKER ERROR) TIME =")
_RULE = "-" * 45


@dataclass(frozen=True)
class _Times(Counts):
    evaluated: float = 0.0
    evaluated_speech: float = 0.0
    scored: float = 0.0
    scored_speech: float = 0.0
    missed_speech: float = 0.0
    false_speech: float = 0.0


class _Channel(NamedTuple):
    recording: str
    name: str
    times: _Times
    speakers: DerCounts
    # The seconds that each reference speaker shares with each system speaker.
    shared: dict[str, dict[str, float]]
    mapping: dict[str, str]


def _flags(arguments: list[str]) -> dict[str, str]:
    try:
        given, rest = getopt.getopt(arguments, _FLAGS, ["help"])
    except getopt.GetoptError as error:
        raise InputError(f"{error}. rtscore md-eval --help lists what is supported") from None
    if rest:
        raise common.stray(rest)
    flags = {"h" if flag == "--help" else flag[1]: value for flag, value in given}
    for letter in flags:
        if letter not in _SUPPORTED:
            raise common.unsupported("md-eval", f"-{letter}")
    if unknown := set(flags.get("a", "").lower()) - set("cfgs"):
        raise common.unsupported("md-eval", f"-a {min(unknown)}")
    return flags


def _files(flags: Mapping[str, str], one: str, several: str) -> list[str]:
    if (one in flags) == (several in flags):
        raise InputError(f"give either -{one} with a file, or -{several} with a list of files")
    return [flags[one]] if one in flags else common.listed_in(flags[several])


def _collar(text: str) -> float:
    try:
        collar = float(text)
    except ValueError:
        collar = math.nan
    if not 0 <= collar <= 1e6:
        raise InputError(f"-c takes a number of seconds from 0, not {text!r}")
    return collar


def _with_plain_ids(uem: Regions, known: set[str], keeps_folders: bool) -> Regions:
    """A UEM may name audio files. An id that a side has stays as it is, dots and all."""

    def plain(name: str) -> str:
        file = name if keeps_folders else posixpath.basename(name)
        spellings = name, file, posixpath.splitext(file)[0]
        return next((each for each in spellings if each.casefold() in known), name)

    return uem.changed(recording=uem.recording.renamed(plain))


def _is_in_uem(side: Transcript, reference: Transcript, uem: Regions) -> Flags:
    """For each row. A channel's name counts only in a recording that has several, of which the UEM names some."""
    ours, covered = _channels_by_recording(reference), _channels_by_recording(uem)
    found = np.zeros(len(side), bool)
    for rows in group_rows([side.recording, side.channel]).values():
        recording, channel = side.recording[rows[0]].casefold(), side.channel[rows[0]].casefold()
        if recording in covered:
            others = ours[recording] - covered[recording]
            found[rows] = channel not in others or others == ours[recording]
    return found


def _channels_by_recording(table: Table) -> defaultdict[str, set[str]]:
    channels: defaultdict[str, set[str]] = defaultdict(set)
    for recording, channel in set(zip(table.recording.tolist(), table.channel.tolist(), strict=True)):
        channels[recording.casefold()].add(channel.casefold())
    return channels


def _results(
    reference: Transcript, hypothesis: Transcript, uem: Regions | None, flags: Mapping[str, str], warnings: list[str]
) -> Iterator[Result]:
    """Recordings and channels that the UEM lacks are scored as if there were none."""
    options = {"protocol": "md-eval", "collar": _collar(flags.get("c", "0")), "skip_overlap": "1" in flags}
    if uem is not None:
        ours, theirs = (_is_in_uem(side, reference, uem) for side in (reference, hypothesis))
        # With no id in common the whole reference is given, for the engine to refuse.
        job = common.job_for("der", options | {"uem": uem})
        yield common.scored(job, reference.take(ours) if ours.any() else reference, hypothesis.take(theirs), warnings)
        reference, hypothesis = reference.take(~ours), hypothesis.take(~theirs)
        if not len(reference):
            return
        names = first_few(reference.recording.used())
        warnings.append(f"{names}: not in the UEM, or not every channel, so scored over the reference's extent")
    yield common.scored(common.job_for("der", options), reference, hypothesis, warnings)


def _facts(sweep: Sweep) -> Iterator[tuple[_Times, dict[str, dict[str, float]], dict[str, str]]]:
    """For each recording of a batch."""
    speech, claimed = sweep.talkers(sweep.reference) > 0, sweep.talkers(sweep.hypothesis) > 0
    scored, evaluated = sweep.scored, sweep.evaluated
    cells = (
        evaluated,
        evaluated * speech,
        scored,
        scored * speech,
        scored * (speech & ~claimed),
        scored * (claimed & ~speech),
    )
    times = map(_Times, *((sweep.sum_by_recording(each) / SECOND).tolist() for each in cells))
    shared = {speakers: time / SECOND for speakers, time in sweep.shared_time(sweep.elapsed_evaluated).items()}
    return zip(times, sweep.by_recording(shared), sweep.named_mappings(), strict=True)


def _channels(result: Result) -> Iterator[_Channel]:
    facts = cache(lambda batch: list(_facts(batch.sweep())))
    for recording, _, score in result.channels():
        assert isinstance(score.details, Diarization) and isinstance(score.counts, DerCounts)
        times, shared, mapping = facts(score.details.batch)[score.details.place]
        yield _Channel(recording, score.details.channel.lower(), times, score.counts, shared, mapping)


def _mapping_lines(channel: _Channel) -> Iterator[str]:
    for ours, times in sorted(channel.shared.items()):
        yield f"'{ours}' => " + (f"'{channel.mapping[ours]}'" if ours in channel.mapping else "<nil>")
        for theirs, time in sorted(times.items()):
            yield f"{time:9.2f} secs matched to '{theirs}'"


def _mapping_table(channels: list[_Channel]) -> str:
    rows = [["File", "Channel", "RefSpeaker", "SysSpeaker", "isMapped", "timeOverlap"]]
    for channel in channels:
        for ours, times in sorted(channel.shared.items()):
            for theirs, time in sorted(times.items()):
                state = "mapped" if channel.mapping.get(ours) == theirs else "notmapped"
                rows.append([channel.recording, channel.name, ours, theirs, state, f"{time:.4f}"])
    return as_csv(rows).replace("\r\n", "\n")


def _percent(part: float, whole: float) -> float:
    return 100 * part / whole if whole else math.nan


def _analysis(condition: str, channels: list[_Channel], speaker_format: str) -> list[str]:
    def line(label: str, seconds: float, whole: float, of: str, number_format: str = "10.2f") -> str:
        return f"{label} ={seconds:{number_format}} secs ({_percent(seconds, whole):5.1f} percent of {of})"

    times = _Times.pool(each.times for each in channels)
    speakers = DerCounts.pool(each.speakers for each in channels)
    overall = _percent(speakers.missed + speakers.false_alarm + speakers.confusion, speakers.scored)
    of_speakers = speakers.scored, "scored speaker time", speaker_format
    return [
        "",
        f"*** Performance analysis for Speaker Diarization for {condition} ***",
        "",
        f"    EVAL TIME ={times.evaluated:10.2f} secs",
        line("  EVAL SPEECH", times.evaluated_speech, times.evaluated, "evaluated time"),
        line("  SCORED TIME", times.scored, times.evaluated, "evaluated time"),
        line("SCORED SPEECH", times.scored_speech, times.scored, "scored time"),
        _RULE,
        line("MISSED SPEECH", times.missed_speech, times.scored, "scored time"),
        line("FALARM SPEECH", times.false_speech, times.scored, "scored time"),
        _RULE,
        line("SCORED SPEAKER TIME", speakers.scored, times.scored_speech, "scored speech", speaker_format),
        line("MISSED SPEAKER TIME", speakers.missed, *of_speakers),
        line("FALARM SPEAKER TIME", speakers.false_alarm, *of_speakers),
        line(" SPEAKER ERROR TIME", speakers.confusion, *of_speakers),
        _RULE,
        f" OVERALL SPEAKER DIARIZATION ERROR = {overall:.2f} percent of scored speaker time  `({condition})",
        _RULE,
    ]


def _as_version_22(line: str) -> str:
    """Its speaker times have no percentage and no leading space."""
    return line.partition(" (")[0].strip() if _SPEAKER_TIME.match(line) else line


def _analyses(channels: list[_Channel], by: str, speaker_format: str) -> Iterator[str]:
    conditions: defaultdict[str, list[_Channel]] = defaultdict(list)
    for channel in channels:
        parts = {"c": channel.name, "f": channel.recording}
        if condition := " ".join(f"{key}={value}" for key, value in parts.items() if key in by):
            conditions[condition].append(channel)
    for condition in sorted(conditions):
        yield from _analysis(condition, conditions[condition], speaker_format)
    yield from _analysis("ALL", channels, speaker_format)


def run(tool: str, arguments: list[str]) -> Outcome:
    if "h" in (flags := _flags(arguments)):
        return Outcome(printed=HELP)
    references, hypotheses = _files(flags, "r", "R"), _files(flags, "s", "S")
    outcome = Outcome([*references, *hypotheses, *(flags[each] for each in "RSu" if each in flags)])
    reference, hypothesis = common.read_turns(references, hypotheses)
    require_something(reference, may_be_silent=False, has_uem=False)
    uem = None
    if "u" in flags:
        uem = _with_plain_ids(common.read_uem(flags["u"]), common.ids_of(reference, hypothesis), "n" in flags)
    # The reference says which recordings are scored, since recipes give one file's reference with a whole set's UEM.
    known = common.ids_of(reference)
    hypothesis = common.without_strangers(hypothesis, known, outcome.warnings)
    if uem is not None and not known.isdisjoint(common.ids_of(uem)):
        uem = common.only(uem, lambda name: name.casefold() in known)

    results = _results(reference, hypothesis, uem, flags, outcome.warnings)
    channels = sorted((each for result in results for each in _channels(result)), key=lambda each: each[:2])
    if not any(each.speakers.scored for each in channels):
        raise InputError("none of its speech is left to score. Check -c, -1 and the UEM", reference.origin)
    lines = [line for channel in channels for line in _mapping_lines(channel)] if "m" in flags else []
    by = flags.get("a", "").lower()
    # SpeechBrain's copy of md-eval-22 is named md-eval.pl. It passes -af, and looks for digits directly after the =.
    is_version_22 = tool == "md-eval-22" or by == "f"
    lines += _analyses(channels, by, "f" if is_version_22 else "10.2f")
    if tool == "md-eval-22":
        lines = list(map(_as_version_22, lines))
    outcome.printed = "".join(f"{printable(line)}\n" for line in lines)
    if "M" in flags:
        outcome.files[flags["M"]] = _mapping_table(channels)
    outcome.log.append("note: md-eval's word counts, speaker-type matrices and metadata reports are not written")
    if is_version_22 and tool == "md-eval":
        outcome.log.append("note: -af prints speaker times as md-eval-22 does, a field earlier. -afc pads them")
    return outcome
