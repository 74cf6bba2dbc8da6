"""The layout of --help. Typer's own differs between its versions, and shows Python's types beside flags."""

from collections.abc import Iterable, Iterator
from typing import Any

from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

# A heading, a term and what the term means.
Row = tuple[str, str, str]


def _arguments(parameters: list[Any]) -> list[Row]:
    return [
        ("Arguments", each.metavar or "", each.help or "") for each in parameters if isinstance(each, TyperArgument)
    ]


def _options(parameters: list[Any]) -> Iterator[Row]:
    for each in parameters:
        if not isinstance(each, TyperArgument) and not each.hidden:
            heading = each.rich_help_panel if isinstance(each, TyperOption) else None
            flags = ", ".join([*each.opts, *each.secondary_opts])
            term = flags if each.is_flag else f"{flags} {each.metavar}"
            yield heading or "Options", term, f"{each.help} Required." if each.required else each.help


def _write(formatter: Any, rows: Iterable[Row]) -> None:
    sections: dict[str, list[tuple[str, str]]] = {}
    for heading, term, meaning in rows:
        sections.setdefault(heading, []).append((term, meaning))
    for heading, terms in sections.items():
        with formatter.section(heading):
            formatter.write_dl(terms)


class PlainCommand(TyperCommand):
    def collect_usage_pieces(self, ctx: Any) -> list[str]:
        return [*(term for _, term, _ in _arguments(self.params)), "[OPTIONS]"]

    def format_options(self, ctx: Any, formatter: Any) -> None:
        _write(formatter, [*_arguments(self.params), *_options(self.get_params(ctx))])
        formatter.write_paragraph()
        formatter.write_text("An option's default stands in parentheses.")


class PlainGroup(TyperGroup):
    def format_options(self, ctx: Any, formatter: Any) -> None:
        commands = [each for each in self.commands.values() if isinstance(each, TyperCommand)]
        _write(formatter, ((each.rich_help_panel or "", each.name or "", each.help or "") for each in commands))
        _write(formatter, _options(self.get_params(ctx)))
        formatter.write_paragraph()
        formatter.write_text("rtscore COMMAND --help lists a command's arguments and options.")
