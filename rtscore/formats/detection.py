"""How a file's format is told: by an option, its ending, or content that prose cannot have."""

import re

from rtscore.formats.format import Format
from rtscore.formats.registry import format_ending_in, format_named, formats
from rtscore.formats.source import WORKBOOK_ENDINGS, Source
from rtscore.model.errors import InputError, LimitError
from rtscore.model.labels import Labels
from rtscore.model.table import Table
from rtscore.model.transcript import Transcript

# These say that a file is a table, but not of what.
_TABLE_ENDINGS = (".csv", ".tsv", *WORKBOOK_ENDINGS)
_MARKUP = re.compile(r"\s*<(\?xml\s|!doctype html|html[\s>])", re.IGNORECASE)
_CHAT = re.compile(r"^\*[A-Z\d]+:\t.*\n%[a-z]+:\t|\A(?:@.*\n)*@Begin$", re.MULTILINE)
_FENCE = "\n```"
_NOT_ONLY_DIGITS = re.compile(r"^(?![ \t]*[;#]).*?[^\d\s]", re.MULTILINE)


def is_known_ending(ending: str) -> bool:
    return ending in _TABLE_ENDINGS or _named_by(ending) is not None


def _named_by(ending: str) -> Format | None:
    return None if ending in _TABLE_ENDINGS else format_ending_in(ending)


def _named(name: str, source: Source) -> Format:
    if found := format_named(name.lower()):
        return found
    names = ", ".join(each.name for each in formats())
    raise InputError(f"{source.option('format')} takes one of {names}, not {name!r}")


def _proven(source: Source) -> Format | None:
    return next((each for each in formats() if each.recognises and each.recognises(source)), None)


def _resembled(source: Source) -> Format | None:
    return next((each for each in formats() if each.resembles and each.resembles(source)), None)


def _kind_of_table(source: Source) -> Format:
    for candidate in (_named("seld", source), _named("csv", source)):
        if candidate.resembles and candidate.resembles(source):
            return candidate
    is_tabbed = source.suffix != ".csv"
    return (is_tabbed and (_proven(source) or _resembled(source))) or _named("csv", source)


def _in_doubt(source: Source, like: Format, wants_words: bool | None) -> InputError:
    option = source.option("format")
    if wants_words and like.name == "lab":
        like = _named("lab-words", source)
    if wants_words and "words" not in like.carries:
        fault = f"looks like {like.name}, which holds no words. Check the file, or"
        return source.error(None, f"{fault} if it is plain text, pass {option} lines")
    remedy = f"Pass {option} {like.name} if it is that, or {option} lines if it is plain text"
    return source.error(None, f"could be {like.name} or plain text. {remedy}")


def _by_content(source: Source, wants_words: bool | None, plain_text: str | None) -> Format:
    from rtscore.formats.transcripts.folded_lines import note_folded_words
    from rtscore.formats.transcripts.number_columns import column_of_numbers, doubt_column_of_numbers
    from rtscore.formats.transcripts.stray_numbers import note_edge_numbers
    from rtscore.formats.transcripts.titles import doubt_titles
    from rtscore.formats.transcripts.unread_times import UNREAD_TIMES, line_of_stamps
    from rtscore.formats.transcripts.utterances import ASSUMED_PLAIN, is_kaldi_text, looks_keyed

    if source.head.startswith(("@", "*")) and _CHAT.search(source.head):
        raise source.error(1, "this is CHAT, whose codes and tiers are no speech. Export it as TextGrid or subtitles")
    # Strings of digits are a classic recognition task, and would pass for almost any format.
    are_digits = wants_words and not any(_NOT_ONLY_DIGITS.search(block) for _, block in source.blocks())
    if not are_digits:
        if (found := _proven(source)) and (not wants_words or "words" in found.carries):
            return found
        if found := found or _resembled(source):
            if wants_words is False:
                return found
            raise _in_doubt(source, found, wants_words)
    option = source.option("format")
    if _MARKUP.match(source.head):
        raise source.error(1, "this is XML or HTML. Export it as TextGrid, subtitles, CSV or plain text")
    if not plain_text and (fence := source.all_lines.find(_FENCE)) >= 0:
        remedy = f"Keep only the transcript or the data within it, or pass {option} lines if all of it is speech"
        raise source.error(source.all_lines.count("\n", 0, fence) + 1, f"this is a fence of Markdown. {remedy}")
    if plain_text == "kaldi" or (not plain_text and is_kaldi_text(source)):
        return _named("kaldi", source)
    # A first column of confidences holds no ids.
    is_measured = any(
        not number.isdigit() and f"\n{number}\t" in f"\n{source.head}"
        for number in column_of_numbers(source.lines()).values()
    )
    if not (plain_text or are_digits or is_measured) and (looks_keyed(source.head) or source.path.name == "text"):
        remedy = f"Pass {option} kaldi if it does, or {option} lines if all are words and the lines pair by number"
        raise source.error(1, f"each line may begin with an utterance id. {remedy}")
    if line := line_of_stamps(source, is_said_to_be_plain=bool(plain_text)):
        raise source.error(line, f"{UNREAD_TIMES}. If they were said, pass {option} lines")
    doubt_column_of_numbers(source, source.lines(), f"pass {option} lines")
    if not plain_text:
        doubt_titles(source)
        note_folded_words(source)
        note_edge_numbers(source, source.lines(), f"pass {option} lines")
    source.note(ASSUMED_PLAIN)
    return _named("lines", source)


def _advice(source: Source, chosen: Format, *, was_told: bool) -> str:
    """What to add to a reader's error, in case the format was the wrong one."""
    option = source.option("format")
    if was_told:
        fits = (chosen.recognises and chosen.recognises(source)) or (chosen.resembles and chosen.resembles(source))
        # Several names for one reader share a recogniser, which only the first of them declares.
        if fits or not (chosen.recognises or chosen.resembles) or not (other := _proven(source)):
            return ""
        return f". The file was read as {chosen.name} but looks like {other.name}: try {option} {other.name}"
    return f". The file looks like {chosen.name}; if it is plain text, pass {option} lines"


def read_source(
    source: Source, name: str | None = None, wants_words: bool | None = None, plain_text: str | None = None
) -> Table:
    """Read one file. `plain_text` is how to take a file that turns out to be in no recognisable format."""
    chosen = _named(name, source) if name else _named_by(source.suffix)
    if chosen and not chosen.is_text:
        source.format = chosen.name
        table = chosen.read(source)
        return table.changed(file=Labels.constant(source.name, len(table)))
    source.format_was_named = name is not None
    is_table = source.suffix in _TABLE_ENDINGS or source.is_workbook
    was_told = chosen is not None or is_table
    if was_told and len(source.head) < 1000 and not source.head.strip() and not (chosen and chosen.name == "lines"):
        source.format = chosen.name if chosen else "csv"
        return Transcript.build(0, has_ids=False)
    chosen = chosen or (_kind_of_table(source) if is_table else _by_content(source, wants_words, plain_text))
    source.format = chosen.name
    try:
        table = chosen.read(source)
    except LimitError:
        raise
    except InputError as error:
        if not was_told and (wants_words is False or chosen.name in ("lines", "kaldi")):
            raise
        raise InputError(error.message + _advice(source, chosen, was_told=was_told), error.file, error.line) from None
    return table.changed(file=Labels.constant(source.name, len(table)))
