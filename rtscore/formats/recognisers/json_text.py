"""JSON documents and JSON lines as records with line numbers, and ways to look inside a record."""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import TypeAlias

import numpy as np

from rtscore.formats.source import Origin, Source
from rtscore.model.errors import InputError, LimitError

Json: TypeAlias = "str | float | bool | Sequence[Json] | Mapping[str, Json] | None"
Record: TypeAlias = Mapping[str, Json]

_NOT_SPACE = re.compile(r"\S|\Z")
_OBJECT_ON_A_LINE = re.compile(r"\{.*\}\n\{")
_LIST_OF_FLAT_OBJECTS = re.compile(r"\s*\[\s*\{[^{}]*\}\s*,")
_FENCE = re.compile(r"(\s*)```\w*")
# Python writes a missing number as NaN, which JSON lacks.
_DECODER = json.JSONDecoder(parse_constant=lambda _: None)


def as_list(value: Json) -> Sequence[Json]:
    """The items of a list. Anything else has none."""
    return value if isinstance(value, list | tuple) else ()


def as_records(value: Json) -> list[Record] | None:
    """The value if it is a list of objects, even an empty one."""
    records: list[Record] = [item for item in as_list(value) if isinstance(item, dict)]
    return records if isinstance(value, list | tuple) and len(records) == len(value) else None


def at(value: Json, paths: str) -> Json:
    """What lies at a path such as `alternatives.0.content`. Of paths between bars, the first that leads anywhere."""
    for path in paths.split("|"):
        found = value
        for step in path.split("."):
            if found is None:
                break
            if isinstance(found, dict):
                found = found.get(step)
            else:
                items = as_list(found)
                found = items[int(step)] if step.isdigit() and int(step) < len(items) else None
        if found is not None:
            return found
    return None


def _after_space(text: str, position: int) -> int:
    found = _NOT_SPACE.search(text, position)
    return found.start() if found else len(text)


def _values(text: str) -> Iterator[tuple[int, Json]]:
    """The items of a top-level list, or the values that follow one another, each with its first line."""
    position, counted, line = _after_space(text, 0), 0, 1
    in_list = text.startswith("[", position)
    if in_list:
        position = _after_space(text, position + 1)
    while position < len(text) and not (in_list and text[position] == "]"):
        line, counted = line + text.count("\n", counted, position), position
        value, position = _DECODER.raw_decode(text, position)
        yield line, value
        position = _after_space(text, position)
        if in_list and text.startswith(",", position):
            position = _after_space(text, position + 1)
        elif in_list and not text.startswith("]", position):
            raise json.JSONDecodeError("Expecting ',' or ']'", text, position)
    if in_list and text[position:].strip() != "]":
        raise json.JSONDecodeError("Expecting the list to end the file", text, position)


def _lines_of_braces(text: str) -> list[int]:
    characters = np.frombuffer(text.encode(errors="replace"), np.uint8)
    braces, breaks = (np.flatnonzero(characters == ord(each)) for each in "{\n")
    lines: list[int] = (breaks.searchsorted(braces) + 1).tolist()
    return lines


def _numbered_values(text: str) -> tuple[Sequence[int], Sequence[Json]]:
    """JSON lines and lists of flat objects are decoded at once, which takes half the time. Anything else is walked."""
    if _OBJECT_ON_A_LINE.match(text):
        lines = text.rstrip().split("\n")
        with suppress(json.JSONDecodeError):
            if len(values := _DECODER.decode(f"[{','.join(lines)}]")) == len(lines):
                return range(1, len(lines) + 1), values
    elif _LIST_OF_FLAT_OBJECTS.match(text):
        with suppress(json.JSONDecodeError):
            values, braces = _DECODER.decode(text), _lines_of_braces(text)
            # With a brace for each object and no more, each brace opens one.
            if len(braces) == len(values) and set(map(type, values)) == {dict}:
                return braces, values
    numbered = list(_values(text))
    return [line for line, _ in numbered], [value for _, value in numbered]


def _without_fence(text: str) -> str:
    """Language models put JSON between Markdown's ``` lines."""
    opening = _FENCE.match(text)
    return opening[1] + text[opening.end() :].rstrip().removesuffix("```") if opening else text


def read_json_records(source: Source) -> tuple[list[int], list[Record]]:
    """The file's objects, and the line on which each begins."""
    text = _without_fence(source.text())
    try:
        numbers, values = _numbered_values(text)
    except json.JSONDecodeError as error:
        message = f"this is not valid JSON ({error.msg}). Correct it, or write the file again if it was cut short"
        raise InputError(message, source.name, error.lineno) from None
    except RecursionError:
        raise LimitError("the JSON is nested past the limit of what Python reads. Flatten it", source.name) from None
    except ValueError:
        raise LimitError("a number here has thousands of digits. Correct it", source.name) from None
    if (objects := as_records(values)) is not None:
        return list(numbers), objects
    lines: list[int] = []
    records: list[Record] = []
    for line, value in zip(numbers, values, strict=True):
        if isinstance(value, dict):
            lines.append(line)
            records.append(value)
        else:
            source.problem(line, "this value is not an object. Give one object for each segment")
    return lines, records


def refuse_interim_results(origin: Origin, records: Sequence[Record]) -> None:
    """A streaming recogniser gives the same words again and again, until it is sure of them."""
    for key in ("is_final", "isFinal") if records else ():
        if (key in records[0] or key in records[-1]) and not all(record.get(key) for record in records):
            raise origin.error(None, f"holds interim results, whose words come again. Keep those whose {key} is true")
