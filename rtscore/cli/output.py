"""Results go to standard output and to files; warnings and progress to standard error."""

import json
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import combinations
from typing import TYPE_CHECKING, TypeVar, cast

from rtscore.cli.parameters import ALL_OUTPUTS
from rtscore.metrics.scoring import Done, progress
from rtscore.model.errors import InputError, ScoringWarning
from rtscore.model.lazy import Document
from rtscore.model.result import Result
from rtscore.report import layouts, tables

if TYPE_CHECKING:
    from rtscore.report.outcomes import Outcome

OutcomeType = TypeVar("OutcomeType", bound="Outcome")

_MOST_ROWS = 30
_FILES = ("html", "plot", "table", "errors")


def say(message: str) -> None:
    # Where even this cannot be written, the result and the exit code still stand.
    with suppress(OSError):
        print(layouts.printable(message), file=sys.stderr)


def _with_bar(scores: Iterable[Done], name: str, count: int) -> Iterator[Done]:
    """A bar that appears once a run has lasted half a second."""
    import threading

    done, bar = [0], []

    def show() -> None:
        from rich.console import Console
        from rich.progress import Progress

        bar.append(Progress(console=Console(stderr=True), transient=True))
        bar[0].add_task(name, total=count, completed=done[0])
        bar[0].start()
        # Ctrl-C ends the process on the spot, and must not leave the cursor hidden.
        bar[0].console.show_cursor()

    timer = threading.Timer(0.5, show)
    timer.start()
    try:
        for done[0], score in enumerate(scores, 1):
            for each in bar:
                for task in each.task_ids:
                    each.update(task, completed=done[0])
            yield score
    finally:
        timer.cancel()
        timer.join()
        for each in bar:
            each.stop()


class Output:
    """Takes the output options out of a command's options, and checks them before any work is done."""

    def __init__(self, options: Document) -> None:
        self.wanted: Document = {
            name: ALL_OUTPUTS[name].checked(name, options.pop(name)) for name in list(options) if name in ALL_OUTPUTS
        }
        self.files = {name: self.wanted[name] for name in _FILES if name in self.wanted}
        self.option_files = [value for value in options.values() if isinstance(value, str) and os.path.isfile(value)]
        if "audio" in self.wanted and not ("html" in self.files and os.path.isdir(self.wanted["audio"])):
            raise InputError("--audio takes a folder, and needs --html")
        if self.files:
            from rtscore.report import files

            for name, endings in (("plot", files.FIGURES), ("table", files.TABLES), ("errors", files.ERRORS)):
                if name in self.files:
                    files.ending(self.files[name], endings)
            for first, second in combinations(self.files.values(), 2):
                if os.path.realpath(first) == os.path.realpath(second):
                    raise InputError("is named for two outputs. Give each its own file", first)

    def protect(self, inputs: Iterable[str]) -> None:
        for path in self.files.values():
            from rtscore.formats.writing.output import refuse_overwriting

            refuse_overwriting(path, [*inputs, *self.option_files])

    def run(self, work: Callable[[], OutcomeType], *inputs: str) -> OutcomeType:
        self.protect(inputs)
        if sys.stderr.isatty():
            progress.set(_with_bar)
        warnings.simplefilter("ignore", ScoringWarning)
        outcome = work()
        for warning in outcome.warnings:
            say(f"warning: {warning}")
        self._write_files(outcome)
        if self.wanted.get("json"):
            print_json(outcome.as_dict() | self._alignments(outcome))
        else:
            self._print(outcome)
        return outcome

    def _alignments(self, outcome: "Outcome") -> Document:
        if not (self.wanted.get("alignments") and isinstance(outcome, Result)):
            return {}
        from rtscore.report.alignments import alignments_of

        return {"alignments": {name: [pair._asdict() for pair in each] for name, each in alignments_of(outcome)}}

    def _write_files(self, outcome: "Outcome") -> None:
        for name, path in self.files.items():
            from rtscore.report import files

            if name == "html":
                files.write_page(outcome, path, self.wanted.get("audio"))
            elif name == "errors":
                files.write_errors(cast(Result, outcome), path)
            else:
                files.write_report(outcome, path)

    def _print(self, outcome: "Outcome") -> None:
        grids = tables.grids_of(outcome, _MOST_ROWS)
        if self.wanted.get("alignments"):
            import shutil

            from rtscore.report.alignments import alignment_blocks

            for block in alignment_blocks(cast(Result, outcome), shutil.get_terminal_size((100, 0)).columns):
                print(block)
        if most := self.wanted.get("common_errors"):
            from rtscore.report.result_tables import common_error_grids

            grids[-1:-1] = common_error_grids(cast(Result, outcome), most)
        print(layouts.as_text(grids), end="")


def print_json(document: Document) -> None:
    """Indented unless it is long, since indenting is several times slower."""
    text = json.dumps(document, allow_nan=False)
    print(json.dumps(document, indent=1) if len(text) < 200_000 else text)
