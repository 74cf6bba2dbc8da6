"""Utterances without times: TRN `words (id)`, Kaldi `id words`, and plain lines paired by number."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from rtscore.formats.format import Format
from rtscore.formats.nist.fields import COMMENT_MARKS, sample_rows
from rtscore.formats.recognisers.tokens import has_whispers_spaces
from rtscore.formats.source import Origin, Source
from rtscore.formats.transcripts.number_columns import doubt_column_of_numbers
from rtscore.model.errors import InputError, quoted
from rtscore.model.reading import WHOLE_WORDS
from rtscore.model.transcript import Kind, Transcript

_TRN_ID = re.compile(r"\(([^()]+)\)\s*$")
# Words have hyphens and digits too, but hardly in these ways.
_PLAINLY_AN_ID = re.compile(r"[^\W_]_[^\W_]|[A-Za-z]-?\d|\d-\d+-\d{3}")
_PERHAPS_AN_ID = re.compile(r"[\d_]|\w[-./:]\w")
_FIRST_WORD = re.compile(r"\n(?!;;|# )[^\S\n]*(\S+)")
ASSUMED_PLAIN = "no format was recognised, so it is plain text"


def _trn_ids(source: Source) -> list[str]:
    """What each of the first lines has in brackets at its end, or ""."""
    return [found[1] if (found := _TRN_ID.search(row[-1])) else "" for row in sample_rows(source.head, 100)]


def _are_plainly_ids(ids: list[str], form: str = "") -> bool:
    """B12 and COVID-19 are words. Ids have underscores, or are many, or share a form that has `form` in it."""
    if len(set(ids)) < len(ids) or not all(each[:1].isalnum() and _PLAINLY_AN_ID.search(each) for each in ids):
        return False
    if len(ids) >= 5 or all("_" in each or each.count("-") > 1 for each in ids):
        return True
    forms = {re.sub(r"\d+", "0", each) for each in ids}
    return len(ids) > 1 and len(forms) == 1 and form in min(forms)


def recognises_trn(source: Source) -> bool:
    """The reader refuses a later line that has no brackets at its end, but would take (laughs) for an id."""
    if not ((ids := _trn_ids(source)) and _are_plainly_ids(ids, "-")):
        return False
    lines = (line for _, line in source.lines() if not line.lstrip().startswith(COMMENT_MARKS))
    return all(_PLAINLY_AN_ID.search(found[1]) for found in map(_TRN_ID.search, lines) if found)


def resembles_trn(source: Source) -> bool:
    lines = _trn_ids(source)
    ids = list(filter(None, lines))
    if not ids or 2 * len(ids) < len(lines):
        return False
    return len(set(ids)) == len(lines) > 1 or all(map(_PERHAPS_AN_ID.search, ids))


def are_keyed(rows: list[list[str]]) -> bool:
    keys = [row[0] for row in rows]
    if 2 * len(set(keys)) <= len(keys) or all(len(row) == 1 for row in rows):
        return False
    if len(keys) == 1:
        return _PLAINLY_AN_ID.search(keys[0]) is not None
    # Fifty sentences never begin with fifty different words, nor three with different words that begin alike.
    are_serial = len(set(keys)) == len(keys) and (
        len(keys) >= 50 or (len(keys) > 2 and len({key[:3] for key in keys}) == 1)
    )
    return are_serial or all(map(_PERHAPS_AN_ID.search, keys))


def looks_keyed(head: str) -> bool:
    """Whether the lines begin with what could be utterance ids."""
    return are_keyed(sample_rows(head, 100))


def is_kaldi_text(source: Source) -> bool:
    """Its name says so, and its folder or its ids bear that out."""
    if source.stem != "text" and source.suffix != ".text":
        return False
    is_in_data_folder = source.path.name == "text" and source.path.with_name("utt2spk").exists()
    return is_in_data_folder or _are_plainly_ids(_FIRST_WORD.findall(source.all_lines))


def keyed(origin: Origin, utterances: Iterable[tuple[int, str, str]], markup: bool = False) -> Transcript:
    """From (line, id, text)."""
    first_line: dict[str, int] = {}
    texts = []
    for line, key, text in utterances:
        if first_line.setdefault(key, line) == line:
            texts.append(text.strip())
        else:
            origin.problem(line, f"the id {quoted(key)} is also on line {first_line[key]}. Give each utterance its own")
    lines = list(first_line.values())
    return Transcript.build(
        len(lines), kind=Kind.SEGMENT, recording=list(first_line), text=texts, markup=markup, line=lines
    )


def read_trn(source: Source) -> Transcript:
    utterances = []
    for number, line in source.lines():
        if not line.strip() or line.lstrip().startswith(";;"):
            source.left_out("comments", bool(line.strip()))
            continue
        if found := _TRN_ID.search(line):
            utterances.append((number, found[1].strip(), line[: found.start()]))
        elif line.startswith("#"):
            source.left_out("comments")
        else:
            source.problem(number, "this line has no utterance id. End it with one, as in: see you soon (a-1)")
    return keyed(source, utterances, markup=True)


def read_kaldi(source: Source) -> Transcript:
    utterances = []
    for number, line in source.lines():
        if line.startswith((";;", "# ")):
            source.left_out("comments")
        elif row := line.split(None, 1):
            utterances.append((number, row[0], "".join(row[1:])))
    doubt_column_of_numbers(source, ((number, text) for number, _, text in utterances), "put a space for the tab")
    return keyed(source, utterances)


def from_lines(origin: Origin, texts: Sequence[str]) -> Transcript:
    size = len(texts)
    return Transcript.build(
        size,
        kind=Kind.SEGMENT,
        recording=origin.stem,
        text=texts,
        line=np.arange(1, size + 1, dtype=np.int32),
        has_ids=False,
        line_paired=True,
    )


def _defer_pieces(source: Source, texts: Sequence[str]) -> None:
    """Lines that pair by number are utterances. Otherwise whisper.cpp's --max-len may have cut words between them."""
    from rtscore.formats.recognisers.spoken import Spoken
    from rtscore.formats.recognisers.word_pieces import join_segments, pieces_of_lines

    doubts: list[InputError] = []
    trial, lines = Origin(source.name, doubts), [Spoken(number, text) for number, text in enumerate(texts, 1)]
    join_segments(trial, lines, pieces_of_lines(trial, lines))
    if doubts or trial.omissions:
        source.faults[WHOLE_WORDS] = source.error(
            None,
            "only some lines begin with a space, as when whisper.cpp cuts words between lines. Pass "
            f"{source.option('format')} document to join the pieces, or if there are none remove those spaces",
        )


def read_lines(source: Source) -> Transcript:
    texts = source.all_lines.split("\n")[1:-1]
    if has_whispers_spaces(source.all_lines):
        _defer_pieces(source, texts)
    return from_lines(source, list(map(str.strip, texts)))


FORMATS = (
    Format("trn", read_trn, ("ids", "words"), (".trn",), recognises_trn, resembles_trn),
    Format("kaldi", read_kaldi, ("ids", "words")),
    Format("lines", read_lines, ("words",)),
)
