"""JSON documents and JSON lines as records with line numbers. Numbers stay text, to be read like any others."""

import json
import re
from typing import Any

import numpy as np

from rtscore.formats.source import Source
from rtscore.model import limits
from rtscore.model.errors import InputError, LimitError

Record = dict[str, Any]

_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"?', re.DOTALL)
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str)


def _depth(text: str) -> int:
    marks = np.frombuffer(re.sub(r"[^][{}]+", "", _STRING.sub("", text)).encode(), np.uint8)
    return int(np.cumsum(np.where(np.isin(marks, list(b"[{")), 1, -1), dtype=np.int32).max(initial=0))


def read_json_records(source: Source) -> tuple[list[int], list[Record]]:
    """The objects of a top-level list, or those that follow one another, and the line on which each begins."""
    text = source.text()
    if _depth(text) > limits.JSON_DEPTH:
        raise LimitError(f"the JSON is nested past the limit of {limits.JSON_DEPTH} levels. Flatten it", source.name)

    def after_space(position: int) -> int:
        return _SPACE.match(text, position).end()  # type: ignore[union-attr]

    lines, records = [], []
    position, counted, line = after_space(0), 0, 1
    in_list = text.startswith("[", position)
    position = after_space(position + in_list)
    try:
        while position < len(text) and not (in_list and text[position] == "]"):
            line, counted = line + text.count("\n", counted, position), position
            record, position = _DECODER.raw_decode(text, position)
            if isinstance(record, dict):
                lines.append(line)
                records.append(record)
            else:
                source.problem(line, "this value is not an object. Give one object for each segment")
            position = after_space(position)
            if in_list and text.startswith(",", position):
                position = after_space(position + 1)
            elif in_list and not text.startswith("]", position):
                raise json.JSONDecodeError("Expecting ',' or ']'", text, position)
        if in_list and text[position:].strip() != "]":
            raise json.JSONDecodeError("Expecting the list to end the file", text, position)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON ({error.msg}). Correct it, or write the file again if it was cut short"
        raise InputError(message, source.name, error.lineno) from None
    return lines, records
