"""Reading, checking and converting files."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Unpack, cast

from rtscore.api.keywords import FilePath, Input, ValidationKeywords
from rtscore.api.running import with_help_on
from rtscore.formats.options import ReadingOptions
from rtscore.model.errors import InputError
from rtscore.model.options import Option, checked
from rtscore.model.result import AnyResult
from rtscore.model.table import Table
from rtscore.scoring.options import Scope

if TYPE_CHECKING:
    from rtscore.scoring.validation import Validation


def validation_options() -> dict[str, Option]:
    return ReadingOptions.declared() | {name: Scope.declared()[name] for name in ("uem", "merge_channels")}


def load(
    source: Input,
    *,
    format: str | None = None,
    encoding: str = "utf-8",
    strip_id: str | None = None,
    time_unit: str | None = None,
) -> Table:
    """Read an input once, to score it many times or to turn it into a DataFrame or pyannote annotations."""
    from rtscore.formats import loading

    given = {"ref_format": format, "ref_encoding": encoding, "strip_id": strip_id, "ref_time_unit": time_unit}
    reading = ReadingOptions(**checked(given, ReadingOptions.declared(), "load"))
    return loading.load(source, "input", reading)


def load_result(path: FilePath, metric: str | None = None) -> AnyResult:
    """A result that `--json` or `as_dict()` saved. `metric` chooses among several."""
    from rtscore.analysis.saved import saved_result

    return cast(AnyResult, saved_result(path, metric))


@with_help_on(ReadingOptions)
def validate(*files: Input, separately: bool = False, **options: Unpack[ValidationKeywords]) -> "Validation":
    """Every problem in some files. Exactly two are checked as a reference and a hypothesis, unless `separately`.

    uem, merge_channels: As for a metric.
    """
    from rtscore.scoring import validation

    given = checked(options, validation_options(), "validate")
    reading, scope = ReadingOptions(**ReadingOptions.among(given)), Scope(**Scope.among(given))
    return validation.validate(files, reading, scope, together=len(files) == 2 and not separately)


def convert(
    source: Input,
    target: FilePath,
    *,
    to: str | None = None,
    replace_spaces: bool = False,
    format: str | None = None,
    encoding: str = "utf-8",
    strip_id: str | None = None,
    time_unit: str | None = None,
) -> list[str]:
    """Write RTTM, STM, CTM, SegLST or CSV, chosen by `to` or the target's ending. Gives notes on what was lost.

    The source is read as by `load`. The target "-" is standard output.
    """
    from rtscore.formats.writing.conversion import Writer
    from rtscore.formats.writing.output import print_as_utf8, refuse_overwriting, write_atomically
    from rtscore.formats.writing.writers import WRITERS

    name = (to or Path(target).suffix[1:]).lower().replace("json", "seglst")
    if name not in WRITERS:
        raise InputError(
            "cannot tell what to write. End the name in .rttm, .stm, .ctm, .json or .csv, or pass --to "
            f"{'|'.join(WRITERS)}",
            os.fspath(target),
        )
    table = load(source, format=format, encoding=encoding, strip_id=strip_id, time_unit=time_unit)
    refuse_overwriting(target, [source])
    writer = Writer(table, name, replace_spaces)
    text = WRITERS[name](writer)
    if target == "-":
        print_as_utf8(text)
    else:
        write_atomically(target, text)
    return [*table.warnings, *writer.notes]
