"""The table of formats, and how a file's format is told."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from rtscore.formats.fields import sample_rows
from rtscore.formats.source import Source
from rtscore.model.errors import InputError, LimitError
from rtscore.model.lazy import imported
from rtscore.model.table import Labels, Table
from rtscore.model.transcript import Transcript


class Format(NamedTuple):
    module: str
    # Endings that name this format and no other.
    suffixes: tuple[str, ...] = ()
    reader: str = "read"
    # None where only its name or an option can choose the format.
    recogniser: str | None = "recognises"

    def read(self, source: Source) -> Table:
        read: Callable[[Source], Table] = imported(f"formats.{self.module}:{self.reader}")
        return read(source)

    def recognises(self, head: str) -> bool:
        return self.recogniser is not None and bool(imported(f"formats.{self.module}:{self.recogniser}")(head))


# Content is tried against these in order, the most distinctive first.
FORMATS = {
    "rttm": Format("rttm", (".rttm",)),
    "json": Format("json_formats", (".json", ".jsonl", ".seglst")),
    "textgrid": Format("textgrid", (".textgrid",)),
    "vtt": Format("subtitles", (".vtt",)),
    "srt": Format("subtitles", (".srt",), recogniser=None),
    "nlp": Format("rev", (".nlp",)),
    "seld": Format("dcase"),
    "csv": Format("spreadsheet"),
    "chil": Format("tracks"),
    "ctm": Format("ctm", (".ctm",)),
    "stm": Format("stm", (".stm",)),
    "uem": Format("uem", (".uem",)),
    "lab": Format("labels", (".lab",)),
    "trn": Format("utterances", (".trn",), "read_trn", "recognises_trn"),
    "kaldi": Format("utterances", (), "read_kaldi", None),
    "lines": Format("utterances", (), "read_lines", None),
    "seglst": Format("json_formats", (), "read_seglst", None),
    "chime": Format("json_formats", (), "read_seglst", None),
    "whisper": Format("json_formats", (), "read_whisper", None),
    "lhotse": Format("json_formats", (), "read_lhotse", None),
    "nemo": Format("json_formats", (), "read_nemo", None),
    "nemo-predicted": Format("json_formats", (), "read_nemo_predicted", None),
    "tsv": Format("spreadsheet", recogniser=None),
    "clear": Format("tracks", recogniser=None),
    "audacity": Format("labels", recogniser=None),
    "lab-words": Format("labels", (), "read_words", None),
    "seld-polar": Format("dcase", (), "read_polar", None),
    "seld-cartesian": Format("dcase", (), "read_cartesian", None),
}
BY_SUFFIX = {suffix: name for name, each in FORMATS.items() for suffix in each.suffixes}
TABLE_SUFFIXES = (".csv", ".tsv")


def _by_content(head: str) -> str | None:
    return next((name for name, each in FORMATS.items() if each.recognises(head)), None)


def format_option(source: Source) -> str:
    return "--hyp-format" if source.role == "hypothesis" else "--ref-format"


def _detect(source: Source, wants_words: bool, plain_text: str | None) -> str:
    if source.suffix in BY_SUFFIX:
        return BY_SUFFIX[source.suffix]
    if source.suffix in TABLE_SUFFIXES:
        found = next((name for name in ("seld", "csv") if FORMATS[name].recognises(source.head)), None)
        return found or (_by_content(source.head) if source.suffix == ".tsv" else None) or "csv"
    # Strings of digits are a classic recognition task, and would pass for almost any format.
    spoken_digits = wants_words and all(field.isdigit() for row in sample_rows(source.head) for field in row)
    if not spoken_digits and (found := _by_content(source.head)):
        return found
    if plain_text:
        return plain_text
    if spoken_digits or not imported("formats.utterances:looks_keyed")(source.head):
        return "lines"
    if source.stem == "text" or source.suffix == ".text":
        return "kaldi"
    option = format_option(source)
    raise InputError(
        f"each line begins with what looks like an utterance id. Pass {option} kaldi if it is one, or "
        f"{option} lines if it is a word and the lines pair by number",
        source.name,
        1,
    )


def read_source(
    source: Source, name: str | None = None, wants_words: bool = False, plain_text: str | None = None
) -> Table:
    """Read one file. `plain_text` is how to take a file that turns out to be in no recognisable format."""
    if name is not None and name.lower() not in FORMATS:
        raise InputError(f"{format_option(source)} takes one of {', '.join(FORMATS)}, not {name!r}")
    is_blank = not source.head.strip() and len(source.head) < 1000
    if is_blank and (name or BY_SUFFIX.get(source.suffix) or source.suffix in TABLE_SUFFIXES) not in ("lines", False):
        return Transcript.build(0, has_ids=False)
    chosen = name.lower() if name else _detect(source, wants_words, plain_text)
    try:
        table = FORMATS[chosen].read(source)
    except LimitError:
        raise
    except InputError as error:
        looks_like = None if FORMATS[chosen].recognises(source.head) else _by_content(source.head)
        if wants_words and name is None and source.suffix not in (*BY_SUFFIX, *TABLE_SUFFIXES):
            advice = f"The file looks like {chosen}; if it is plain text, pass {format_option(source)} lines"
            raise InputError(f"{error.message}. {advice}", error.file, error.line) from None
        if looks_like is None or FORMATS[looks_like].module == FORMATS[chosen].module:
            raise
        advice = f"The file was read as {chosen} but looks like {looks_like}: try {format_option(source)} {looks_like}"
        raise InputError(f"{error.message}. {advice}", error.file, error.line) from None
    return replace(table, file=Labels.constant(source.name, len(table)))
