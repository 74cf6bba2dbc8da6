"""Score meeting rich transcription: who spoke when, speech activity, what was said, and where the talker stood."""

from typing import TYPE_CHECKING

from rtscore.api import SCORERS, FilePath, compare, confusability, convert, load, load_result, score, validate, warned
from rtscore.model.errors import InputError, ScoringWarning
from rtscore.model.result import Result
from rtscore.model.version import __version__

if TYPE_CHECKING:
    from rtscore.evaluation.adjudication import Adjudication
    from rtscore.evaluation.campaign import Evaluation

der, sad, jer, clustering = SCORERS["der"], SCORERS["sad"], SCORERS["jer"], SCORERS["clustering"]
overlap, changes = SCORERS["overlap"], SCORERS["changes"]
wer, cpwer, tcpwer = SCORERS["wer"], SCORERS["cpwer"], SCORERS["tcpwer"]
orcwer, tcorcwer, sawer = SCORERS["orcwer"], SCORERS["tcorcwer"], SCORERS["sawer"]
sloc, track, seld, cavg = SCORERS["sloc"], SCORERS["track"], SCORERS["seld"], SCORERS["cavg"]


def evaluate(plan: FilePath, *, anonymise: bool | None = None, jobs: int | None = None) -> "Evaluation":
    """Score every system of a plan on its tasks, and judge its gates."""
    from rtscore.evaluation.campaign import run_plan

    return warned(run_plan(plan, anonymise, jobs))


def adjudicate(before: FilePath, after: FilePath) -> "Adjudication":
    """How each system's score moved between two saved results, from before and after a reference was corrected."""
    from rtscore.evaluation.adjudication import adjudicate_files

    return warned(adjudicate_files(before, after))


def write_report(outcome: object, path: FilePath, *, audio: FilePath | None = None) -> None:
    """Write any outcome as a page (.html), a figure (.png, .svg, .pdf) or tables (.csv, .md, .tex)."""
    from rtscore.report.files import write_report

    write_report(outcome, path, audio)


__all__ = [
    "InputError",
    "Result",
    "ScoringWarning",
    "__version__",
    "adjudicate",
    "cavg",
    "changes",
    "clustering",
    "compare",
    "confusability",
    "convert",
    "cpwer",
    "der",
    "evaluate",
    "jer",
    "load",
    "load_result",
    "orcwer",
    "overlap",
    "sad",
    "sawer",
    "score",
    "seld",
    "sloc",
    "tcorcwer",
    "tcpwer",
    "track",
    "validate",
    "wer",
    "write_report",
]
