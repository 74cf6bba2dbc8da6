"""Typer parameters made from the declared options, so that each option is written once.

Typer is imported on use, since a plain call of a metric does without it.
"""

import inspect
from collections.abc import Callable, Mapping
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

from rtscore.analysis.options import Evidence
from rtscore.formats.options import ReadingOptions
from rtscore.metrics.metric import Offers
from rtscore.model.errors import InputError, first_few, quoted
from rtscore.model.options import Option, flag
from rtscore.scoring.options import Scope

INPUT_HELP = "A file, a folder, a quoted glob, or - for standard input."

OUTPUTS = {
    "json": Option(bool, "Print JSON instead of tables."),
    "html": Option(Path, "Write a self-contained page."),
    "plot": Option(Path, "Write the main figure: .png, .svg or .pdf."),
    "table": Option(Path, "Write the tables: .csv, .md or .tex."),
}
AUDIO = {"audio": Option(Path, "Let the page play from this folder's audio files.", metavar="FOLDER")}
OFFERED_OUTPUTS = {
    Offers.TIMELINE: AUDIO,
    Offers.ALIGNMENT: {
        "alignments": Option(bool, "Print the word-by-word alignment."),
        "common_errors": Option(
            int, "List the N commonest substitutions, deletions and insertions.", metavar="N", minimum=1, maximum=50
        ),
    },
    Offers.ERROR_INTERVALS: {"errors": Option(Path, "Write the errors as timed intervals: .csv or .rttm.")},
}
ALL_OUTPUTS = OUTPUTS | {name: each for outputs in OFFERED_OUTPUTS.values() for name, each in outputs.items()}

# For an option that declares none of its own.
_METAVARS: dict[type, str] = {Path: "FILE", int: "N", float: "NUMBER", str: "TEXT", list: "TEXT"}
_PARSED_AS: dict[type, object] = {Path: str, list: list[str]}
# Protocols switch these on, so users need a way to switch them off.
_NEGATABLE = ("skip_overlap",)


def _panel(name: str) -> str:
    if name in ALL_OUTPUTS or name in ("explain", "to", "replace_spaces", "anonymise"):
        return "Output"
    if name in Evidence.declared():
        return "Slices and intervals"
    is_of_input = name in ReadingOptions.declared() or (name in Scope.declared() and name != "protocol")
    return "Input" if is_of_input or name in ("format", "time_unit", "separately") else "Scoring"


def _parameter(name: str, option: Option) -> inspect.Parameter:
    import typer

    kind: Any = _PARSED_AS.get(option.type, option.type)
    is_negatable = name in _NEGATABLE or option.default is True
    described = typer.Option(
        flag(name) + (f"/--no-{flag(name)[2:]}" if is_negatable else ""),
        help=option.described,
        metavar=option.metavar or ("NAME" if option.choices else _METAVARS.get(option.type)),
        show_default=False,
        hidden=not option.help,
        rich_help_panel=_panel(name),
        autocompletion=(lambda: list(option.choices)) if option.choices else None,
    )
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, described]
    )


def named_in(arguments: list[str], options: Mapping[str, Option]) -> dict[str, Option] | None:
    """The options that the arguments name, since Typer takes time over each one that it is told of.

    None if it needs them all: to help, to complete, or to suggest one for a flag that is not among them.
    """
    names = {each.partition("=")[0] for each in arguments if each.startswith("-") and each != "-"}
    if not arguments or not names <= set(map(flag, options)):
        return None
    return {name: option for name, option in options.items() if flag(name) in names}


def refuse_contradictions(arguments: list[str], options: Mapping[str, Option]) -> None:
    """Typer would keep an option's last value in silence, and take the next flag for a value that was forgotten."""
    flags = set(map(flag, options))
    single = {flag(name) for name, option in options.items() if option.type not in (bool, list)}
    values: dict[str, str] = {}
    for each, following in pairwise([*arguments, ""]):
        if each.startswith("--no-") and (opposite := each.replace("--no-", "--", 1)) in arguments:
            raise InputError(f"both {opposite} and {each} are given. Give one of them")
        name, is_joined, joined = each.partition("=")
        value = joined if is_joined else following
        if each in single and following.partition("=")[0] in flags:
            raise InputError(f"{each} needs a value before {following}. Give one, or leave it out")
        if name in single and values.setdefault(name, value) != value:
            raise InputError(f"{name} is given as both {quoted(values[name])} and {quoted(value)}. Give it once")


def argument(metavar: str, help: str) -> object:
    import typer

    return typer.Argument(metavar=metavar, help=help, show_default=False)


def with_options(function: Callable[..., None], options: Mapping[str, Option]) -> Callable[..., None]:
    """`function`, with its **keywords spelt out as these options. Those not given do not reach it."""
    import typer

    def command(context: typer.Context, **given: object) -> None:
        if context.args:
            raise InputError(
                f"too many arguments ({first_few(context.args, 2)}). If the shell expanded a glob, quote it, as in "
                "'ref/*.rttm', or give the folder"
            )
        function(**{name: value for name, value in given.items() if value is not None and value != []})

    context = inspect.signature(command).parameters["context"]
    fixed = [context, *list(inspect.signature(function).parameters.values())[:-1]]
    signature = inspect.Signature([*fixed, *(_parameter(name, option) for name, option in options.items())])
    command.__signature__ = signature  # type: ignore[attr-defined]
    command.__annotations__ = {name: each.annotation for name, each in signature.parameters.items()}
    command.__doc__ = function.__doc__
    return command
