"""Rev's .nlp: a token a line, with its speaker, times, punctuation and entity tags, between bars."""

import re
from dataclasses import replace

import numpy as np

from rtscore.formats.format import Format
from rtscore.formats.recognisers.spoken import Spoken, as_transcript, number_in, time_between_neighbours
from rtscore.formats.source import Source
from rtscore.model.arrays import constant
from rtscore.model.errors import InputError
from rtscore.model.labels import Labels
from rtscore.model.reading import WORD_DETAILS
from rtscore.model.transcript import Transcript

_TAG = re.compile(r"(\d+)(?::([\w-]+))?")


def recognises(source: Source) -> bool:
    return source.head.lstrip().lower().startswith("token|speaker|")


def _entities(record: dict[str, str]) -> str:
    """Tags as id:TYPE. `wer_tags` gives ids alone, and the types of some are only in `tags`."""
    types = dict(_TAG.findall(record.get("wer_tags", "") + record.get("tags", "")))
    return ",".join(f"{entity}:{name or 'ENTITY'}" for entity, name in types.items())


def _written(record: dict[str, str]) -> str:
    """A token with its punctuation. A hyphen there is a dash, which unlike % is no part of the word."""
    before, after = (record.get(key, "").replace("-", "—") for key in ("prepunctuation", "punctuation"))
    return before + record["token"] + after


def _word(source: Source, line: int, record: dict[str, str]) -> Spoken:
    start, end = (number_in(source, line, record.get(key)) for key in ("ts", "endts"))
    confidence = number_in(source, line, record.get("confidence"), WORD_DETAILS)
    return Spoken(line, _written(record), start, end, record.get("speaker", ""), confidence=confidence)


def read(source: Source) -> Transcript:
    rows = ((number, [cell.strip() for cell in line.split("|")]) for number, line in source.lines() if line.strip())
    number, header = next(rows, (1, [""]))
    if "token" not in (keys := [cell.lower() for cell in header]):
        raise InputError("the header is missing. Begin with token|speaker|ts|endTs|punctuation", source.name, number)
    lines, records = [], []
    for number, cells in rows:
        if len(cells) != len(keys):
            source.problem(number, f"this line has {len(cells)} fields and the header {len(keys)}. Check its bars")
        elif cells != header:
            lines.append(number)
            records.append(dict(zip(keys, cells, strict=True)))
    words = [_word(source, line, record) for line, record in zip(lines, records, strict=True)]
    if any(word.span for word in words):
        time_between_neighbours(words, None, None)
    else:
        words = [replace(word, end=None) for word in words]
    table = as_transcript(source, [], words)
    entities = Labels.of(list(map(_entities, records)))
    bare = np.array([each["token"] if _written(each) != each["token"] else "" for each in records], object)
    return replace(table, entities=entities, bare_text=bare, follows=constant(True, len(table), bool))


FORMATS = (Format("nlp", read, ("times", "speakers", "words"), (".nlp",), recognises),)
