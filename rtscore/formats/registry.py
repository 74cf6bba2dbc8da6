"""The formats that there are. A reader is imported only when a file may need it."""

from collections.abc import Iterator
from functools import cache, lru_cache
from importlib import import_module
from itertools import chain

from rtscore.formats.format import Format
from rtscore.model.errors import InputError

# The modules that declare `FORMATS`. Content is tried against them in this order, the most distinctive first.
# Beside each are the names and endings for which it is asked first, which spares importing the others.
_MODULES = {
    "nist.rttm": ("rttm", ".rttm"),
    "recognisers.json_formats": ("json", ".json", ".jsonl", ".seglst"),
    "textgrid": ("textgrid", ".textgrid"),
    "captions.subtitles": ("vtt", "srt", "sbv", ".vtt", ".srt", ".sbv"),
    "captions.substation": ("ass", ".ass", ".ssa"),
    "recognisers.rev": ("nlp", ".nlp"),
    "positions.locata": ("locata",),
    "positions.tum": ("tum", "tum-talkers", ".tum"),
    "positions.dcase": ("seld",),
    "tables.spreadsheet": ("csv", "tsv"),
    "positions.tracks": ("chil", "clear"),
    "nist.mdtm": ("mdtm", ".mdtm"),
    "nist.ctm": ("ctm", ".ctm"),
    "nist.stm": ("stm", ".stm"),
    "nist.uem": ("uem", ".uem"),
    "nist.labels": ("lab", ".lab"),
    "transcripts.utterances": ("trn", "kaldi", "lines", ".trn"),
    "nist.kaldi": ("kaldi-folder",),
    "memory.arrays": ("numpy", ".npy", ".npz"),
    "transcripts.transcripts": ("transcript", "document"),
}
_registered: list[Format] = []


@cache
def _declared_in(module: str) -> tuple[Format, ...]:
    return tuple(import_module(f"rtscore.formats.{module}").FORMATS)


@lru_cache
def _modules_in_order(likeliest: str) -> tuple[str, ...]:
    return tuple(sorted(_MODULES, key=lambda module: likeliest not in _MODULES[module]))


def formats(likeliest: str = "") -> Iterator[Format]:
    """Every format. Those of the module that has the name or ending `likeliest` come early."""
    return chain(_registered, chain.from_iterable(map(_declared_in, _modules_in_order(likeliest))))


def format_named(name: str) -> Format | None:
    return next((each for each in formats(name) if each.name == name), None)


def format_ending_in(ending: str) -> Format | None:
    return next((each for each in formats(ending) if ending in each.endings), None)


def register_format(new: Format) -> None:
    """Admit a format from outside. Its recogniser is asked before the built-in ones."""
    if new.name != new.name.lower() or any(each != each.lower() or each[:1] != "." for each in new.endings):
        raise InputError(f"give the name and endings of the format {new.name} in lower case, each ending with its dot")
    if format_named(new.name):
        raise InputError(f"there is already a format named {new.name}. Choose another name")
    for ending in new.endings:
        if owner := format_ending_in(ending):
            raise InputError(f"the ending {ending} already names the format {owner.name}. Choose another, or none")
    _registered.append(new)
