"""dscore's score.py, the scorer of the DIHARD challenges."""

import argparse
import math
from dataclasses import replace

from tabulate import tabulate, tabulate_formats

from rtscore.compat import common
from rtscore.compat.common import Outcome
from rtscore.metrics.diarization.clustering import ClusteringCounts
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError, first_few
from rtscore.model.result import Result
from rtscore.model.transcript import Kind, Transcript
from rtscore.model.version import __version__
from rtscore.report.layouts import printable
from rtscore.scoring.inputs import require_something

_HEADERS = (
    *("File", "DER", "JER", "B3-Precision", "B3-Recall", "B3-F1", "GKT(ref, sys)", "GKT(sys, ref)"),
    *("H(ref|sys)", "H(sys|ref)", "MI", "NMI"),
)


def _parsed(arguments: list[str]) -> argparse.Namespace:
    parser = common.Parser("rtscore dscore", description="Score diarization as dscore's score.py does.")
    for side, one, several in (("reference", "-r", "-R"), ("system", "-s", "-S")):
        either = parser.add_mutually_exclusive_group(required=True)
        either.add_argument(one, nargs="+", action="extend", metavar="RTTM", help=f"the {side}'s files")
        either.add_argument(several, metavar="SCP", help="a file that lists them")
    parser.add_argument("-u", "--uem", metavar="FILE", help="the time to score")
    parser.add_argument(
        "--collar", type=float, metavar="SECONDS", default=0.0, help="seconds on each side of a boundary, for DER (0)"
    )
    parser.add_argument("--ignore_overlaps", action="store_true", help="leave overlapping speech out of DER")
    parser.add_argument(
        "--jer_min_ref_dur",
        type=float,
        metavar="SECONDS",
        default=0.0,
        help="JER skips speakers with fewer seconds (0)",
    )
    parser.add_argument(
        "--step", type=float, metavar="SECONDS", default=0.01, help="the frames of all but DER, in seconds (0.01)"
    )
    parser.add_argument("--n_digits", type=int, default=2, choices=range(18), metavar="N", help="decimal places (2)")
    parser.add_argument(
        "--table_fmt",
        default="simple",
        choices=tabulate_formats,
        metavar="NAME",
        help="a layout that tabulate knows (simple)",
    )
    parser.add_argument("--version", action="version", version=f"rtscore {__version__}")
    given = parser.parse_args(arguments)
    if not 1e-6 <= given.step <= 1e6:
        raise InputError(f"--step takes a number of seconds from 0.000001, not {given.step:g}")
    if not 0 <= given.jer_min_ref_dur <= 1e6:
        raise InputError(f"--jer_min_ref_dur takes a number of seconds from 0, not {given.jer_min_ref_dur:g}")
    return given


def _with_silent_recordings(reference: Transcript, hypothesis: Transcript, warnings: list[str]) -> Transcript:
    """Without a UEM, dscore scores every recording that either side has."""
    known = common.ids_of(reference)
    if not (silent := [name for name in hypothesis.recording.used() if name.casefold() not in known]):
        return reference
    warnings.append(f"{first_few(silent)}: not in the reference, so scored as silence")
    notes = Transcript.build(len(silent), kind=Kind.NOTE, recording=silent, start=0, end=0)
    return Transcript.join([reference, notes])


def _percent(counts: Counts, system_speaks: bool) -> float:
    """With no reference speech, any output is wholly wrong."""
    rate = counts.value("error_rate")
    return 100.0 * (system_speaks if rate is None else rate)


def _clustering_cells(counts: ClusteringCounts) -> list[float]:
    """dscore applies the formulas to a silent side too, and has values of its own for a side with one class."""
    if not counts.scored:
        return [math.nan] * 9
    counts = replace(counts, reference_speech=1.0, hypothesis_speech=1.0)
    taus, nmi = [counts.tau_reference_to_hypothesis, counts.tau_hypothesis_to_reference], counts.nmi
    if not counts.missed_unseen:
        nmi = float(taus == [None, None]) if None in taus else nmi
        taus = [1.0 if each is None else each for each in taus]
    entropies = counts.entropy_reference_given_hypothesis, counts.entropy_hypothesis_given_reference
    cells = [counts.b3_precision, counts.b3_recall, counts.b3_f1, *taus, *entropies, counts.mi, nmi]
    # Rounding must not leave a 0 to be printed as -0.00.
    return [math.nan if each is None else max(0.0, each) for each in cells]


def _row(name: str, der: Counts, jer: Counts, clustering: Counts) -> list[str | float]:
    assert isinstance(clustering, ClusteringCounts)
    rates = _percent(der, bool(der.value("false_alarm"))), _percent(jer, clustering.hypothesis_speech > 0)
    return [printable(name), *rates, *_clustering_cells(clustering)]


def _overall_der(der: Result, clustering: Result, warnings: list[str]) -> Counts:
    """dscore pools only the recordings that have reference speech."""
    parts = {name: score.counts for name, score in der.recordings.items()}
    silent = {
        name
        for name, counts in parts.items()
        if not counts.value("scored") and not clustering.recordings[name].counts.value("reference_speech")
    }
    wrong = sorted(name for name in silent if parts[name].value("false_alarm"))
    if not wrong or not der.total.value("scored"):
        return der.total
    warnings.append(
        f"{first_few(wrong)}: no reference speech, so dscore's overall DER leaves the false alarms out. "
        f"With them it is {_percent(der.total, True):.2f}"
    )
    return type(der.total).pool(counts for name, counts in parts.items() if name not in silent)


def run(arguments: list[str]) -> Outcome:
    given, outcome = _parsed(arguments), Outcome()
    reference, hypothesis = common.read_turns(
        given.r or common.listed_in(given.R), given.s or common.listed_in(given.S)
    )
    uem = None if given.uem is None else common.read_uem(given.uem)
    require_something(reference, may_be_silent=True, has_uem=uem is not None)
    known = common.ids_of(reference, uem)
    if uem is None and not known.isdisjoint(common.ids_of(hypothesis)):
        reference = _with_silent_recordings(reference, hypothesis, outcome.warnings)
    else:
        hypothesis = common.without_strangers(hypothesis, known, outcome.warnings)

    shared = {"protocol": "dscore", "uem": uem, "merge_channels": True}
    least_frames = int(given.jer_min_ref_dur / given.step)
    jobs = (
        common.job_for("der", shared | {"collar": given.collar, "skip_overlap": given.ignore_overlaps}),
        common.job_for("jer", shared, {"frame": given.step, "least_speaker_time": least_frames * given.step}),
        common.job_for("clustering", shared, {"frame": given.step}),
    )
    results = [common.scored(job, reference, hypothesis, outcome.warnings) for job in jobs]
    rows = [_row(name, *(each.recordings[name].counts for each in results)) for name in sorted(results[0].recordings)]
    der, jer, clustering = results
    rows.append(_row("*** OVERALL ***", _overall_der(der, clustering, outcome.warnings), jer.total, clustering.total))
    outcome.printed = tabulate(rows, _HEADERS, given.table_fmt, floatfmt=f".{given.n_digits}f") + "\n"
    return outcome
