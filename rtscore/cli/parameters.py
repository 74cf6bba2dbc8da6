"""Typer parameters made from the declared options, so that each option is written once."""

import inspect
from collections.abc import Callable, Mapping
from typing import Annotated, Any

import typer

from rtscore.analysis.settings import Evidence
from rtscore.model.settings import Option, Settings, flag

INPUT_HELP = "A file, a folder, a quoted glob, or - for standard input."

OUTPUTS = {
    "json": Option(bool, "Print JSON instead of tables."),
    "html": Option("file", "Write a self-contained page."),
    "audio": Option("file", "Let the page play from this folder's audio files.", metavar="FOLDER"),
    "plot": Option("file", "Write the main figure: .png, .svg or .pdf."),
    "table": Option("file", "Write the tables: .csv, .md or .tex."),
}
WORD_OUTPUTS = {
    "alignments": Option(bool, "Print the word-by-word alignment."),
    "common_errors": Option(
        int, "List the N commonest substitutions, deletions and insertions.", metavar="N", minimum=1, maximum=50
    ),
}
DER_OUTPUTS = {"errors": Option("file", "Write the errors as timed intervals: .csv or .rttm.")}
ALL_OUTPUTS = OUTPUTS | WORD_OUTPUTS | DER_OUTPUTS

# Protocols switch these on, so users need a way to switch them off.
_NEGATABLE = ("skip_overlap",)


def _panel(name: str) -> str:
    if name in ALL_OUTPUTS:
        return "Output"
    if name in Evidence.options():
        return "Slices and intervals"
    return "Input" if name in Settings.options() and name != "protocol" else "Scoring"


def _parameter(name: str, option: Option) -> inspect.Parameter:
    kind: Any = {"file": str, list: list[str]}.get(option.type, option.type)
    metavar = option.metavar or (
        "FILE" if option.type == "file" else "NAME" if option.choices else {int: "N", float: "X", bool: " "}.get(kind)
    )
    declaration = flag(name) + (f"/--no-{flag(name)[2:]}" if name in _NEGATABLE else "")
    choices = f" One of: {', '.join(option.choices)}." if option.choices else ""
    described = typer.Option(
        declaration,
        help=option.help + choices,
        metavar=metavar,
        show_default=False,
        rich_help_panel=_panel(name),
        autocompletion=(lambda: list(option.choices)) if option.choices else None,
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, described]
    )


def argument(metavar: str, help: str) -> Any:
    return typer.Argument(metavar=metavar, help=help, show_default=False)


def with_options(function: Callable[..., None], options: Mapping[str, Option]) -> Callable[..., None]:
    """`function`, with its **keywords spelt out as these options. Those not given do not reach it."""

    def command(**given: Any) -> None:
        function(**{name: value for name, value in given.items() if value is not None and value != []})

    fixed = list(inspect.signature(function).parameters.values())[:-1]
    signature = inspect.Signature([*fixed, *(_parameter(name, option) for name, option in options.items())])
    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__annotations__ = {name: each.annotation for name, each in signature.parameters.items()}
    command.__doc__ = function.__doc__
    return command
