"""Writing an outcome to a file, in the form that its ending names."""

import os
from collections.abc import Collection, Iterator
from itertools import chain
from pathlib import Path

from rtscore.evaluation.results import Evaluation
from rtscore.formats.writing.output import as_csv, write_atomically
from rtscore.model.errors import InputError
from rtscore.model.result import Result
from rtscore.model.times import microseconds
from rtscore.report import layouts
from rtscore.report.outcomes import Outcome
from rtscore.report.tables import grids_of

TABLES = {".csv": layouts.as_one_csv, ".md": layouts.as_markdown, ".tex": layouts.as_latex}
FIGURES = (".png", ".svg", ".pdf")
ERRORS = (".csv", ".rttm")

FilePath = str | os.PathLike[str]


def ending(path: FilePath, allowed: Collection[str]) -> str:
    if (suffix := Path(path).suffix.lower()) not in allowed:
        raise InputError(f"the ending says what to write. Use one of {', '.join(allowed)}", os.fspath(path))
    return suffix


def write_page(outcome: Outcome, path: FilePath, audio: FilePath | None = None) -> None:
    from rtscore.report.page import page_of

    write_atomically(path, page_of(outcome, Path(path), None if audio is None else Path(audio)))


def write_report(outcome: Outcome, path: FilePath, audio: FilePath | None = None) -> None:
    if not isinstance(outcome, Outcome):
        raise InputError(
            f"a {type(outcome).__name__} cannot be reported. Give what a metric, score, compare, tune, evaluate, "
            "adjudicate or confusability returned"
        )
    suffix = ending(path, (".html", *FIGURES, *TABLES))
    if suffix == ".html":
        write_page(outcome, path, audio)
    elif suffix == ".csv" and isinstance(outcome, Evaluation) and outcome.tables:
        write_atomically(path, layouts.as_csv_of_cells(grids_of(outcome)))
    elif suffix in TABLES:
        write_atomically(path, TABLES[suffix](grids_of(outcome)))
    else:
        from rtscore.report.figures import main_figure

        write_atomically(path, main_figure(outcome, suffix[1:]))


def write_errors(result: Result, path: FilePath) -> None:
    """A DER's errors as timed intervals. In RTTM the speaker is kind:reference:hypothesis."""
    from rtscore.formats.writing.writers import rttm_line
    from rtscore.metrics.diarization.der import Diarization

    def errors() -> Iterator[tuple[str, str, str, float, float, str | None, str | None]]:
        for name, _, score in result.channels():
            assert isinstance(score.details, Diarization)
            place = name, score.details.channel
            yield from [place + error for error in score.details.error_intervals]

    if ending(path, ERRORS) == ".csv":
        header = "recording", "channel", "kind", "start", "end", "reference_speaker", "hypothesis_speaker"
        write_atomically(path, as_csv(chain([header], errors())))
        return
    lines = (
        rttm_line(name, channel, microseconds(start), microseconds(end), f"{kind}:{ours or ''}:{theirs or ''}")
        for name, channel, kind, start, end, ours, theirs in errors()
    )
    write_atomically(path, "".join(lines))
