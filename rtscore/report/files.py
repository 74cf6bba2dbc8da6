"""Writing an outcome to a file, in the form that its ending names."""

import os
from pathlib import Path
from typing import Any

from rtscore.formats.output import as_csv, write_atomically
from rtscore.model.errors import InputError
from rtscore.model.result import Result
from rtscore.model.times import microseconds
from rtscore.report import layouts
from rtscore.report.tables import grids_of

TABLES = {".csv": layouts.as_one_csv, ".md": layouts.as_markdown, ".tex": layouts.as_latex}
FIGURES = (".png", ".svg", ".pdf")
ERRORS = (".csv", ".rttm")

FilePath = str | os.PathLike[str]


def ending(path: FilePath, allowed: Any) -> str:
    if (suffix := Path(path).suffix.lower()) not in allowed:
        raise InputError(f"the ending says what to write. Use one of {', '.join(allowed)}", os.fspath(path))
    return suffix


def write_page(outcome: Any, path: FilePath, audio: FilePath | None = None) -> None:
    from rtscore.report.page import page_of

    write_atomically(path, page_of(outcome, Path(path), None if audio is None else Path(audio)))


def write_report(outcome: Any, path: FilePath, audio: FilePath | None = None) -> None:
    suffix = ending(path, (".html", *FIGURES, *TABLES))
    if suffix == ".html":
        write_page(outcome, path, audio)
    elif suffix in TABLES:
        write_atomically(path, TABLES[suffix](grids_of(outcome)))
    else:
        from rtscore.report.figures import main_figure

        write_atomically(path, main_figure(outcome, suffix[1:]))


def write_errors(result: Result, path: FilePath) -> None:
    """A DER's errors as timed intervals. In RTTM the speaker is kind:reference:hypothesis."""
    from rtscore.formats.writers import seconds

    errors = [(name, each.pair.channel, error) for name, _, each in result.channels() for error in each.error_intervals]
    if ending(path, ERRORS) == ".csv":
        header = "recording", "channel", "kind", "start", "end", "reference_speaker", "hypothesis_speaker"
        write_atomically(path, as_csv([header, *((name, channel, *error) for name, channel, error in errors)]))
        return
    lines = []
    for name, channel, (kind, start, end, ours, theirs) in errors:
        fields = (name, channel or "1", f"{kind}:{ours or ''}:{theirs or ''}")
        name, channel, speaker = ("_".join(each.split()) for each in fields)
        times = f"{seconds(microseconds(start))} {seconds(microseconds(end) - microseconds(start))}"
        lines.append(f"SPEAKER {name} {channel} {times} <NA> <NA> {speaker} <NA> <NA>\n")
    write_atomically(path, "".join(lines))
