"""Lists that users write: keywords, word severities, a voice menu, its lexicon and phone costs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rtscore.formats.numbers import is_number, read_numbers
from rtscore.formats.source import Source
from rtscore.formats.tables.spreadsheet import find_header, read_sheet
from rtscore.model.digests import digest_of
from rtscore.model.errors import InputError, quoted

_WEIGHT_HEADERS = re.compile(r"weight|severity|cost|distance", re.IGNORECASE)
_NAME_HEADERS = re.compile(r"word|term|token|phone", re.IGNORECASE)
_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")


def _entries(source: Source) -> Iterator[tuple[int, str]]:
    return (
        (number, line.strip())
        for number, line in source.lines()
        if line.strip(" \t,;") and not line.startswith(("# ", ";;"))
    )


def _cells(source: Source, keys: int) -> list[tuple[int, list[str]]]:
    """Each row's names and then its number, by a header if there is one."""
    if not (
        found := find_header(
            source.head, lambda cells: len(cells) > keys and any(map(_WEIGHT_HEADERS.fullmatch, cells))
        )
    ):
        entries = [
            (number, line) for number, line in _entries(source) if not _WEIGHT_HEADERS.fullmatch(line.split()[-1])
        ]
        last = entries[-1][1] if entries else ""
        separator = next((each for each in "\t;," if last.count(each) >= keys and " " not in last.split(each)[0]), None)
        return [
            (number, [cell.strip(' "') for cell in line.rstrip(separator).split(separator, keys)])
            for number, line in entries
        ]
    sheet = read_sheet(source, *found)
    weight = next(index for index, name in enumerate(sheet.header) if _WEIGHT_HEADERS.fullmatch(name))
    others = [index for index, name in enumerate(sheet.header) if name and index != weight]
    names = sorted(others, key=lambda index: not _NAME_HEADERS.match(sheet.header[index]))[:keys]
    return [
        (line, [row[index] for index in (*names, weight)]) for line, row in zip(sheet.lines, sheet.rows(), strict=True)
    ]


def _weighted(source: Source, keys: int, layout: str) -> dict[tuple[str, ...], float]:
    rows = _cells(source, keys)
    for number, row in rows:
        if len(row) <= keys or not is_number(row[-1]):
            raise InputError(f"this row is not {layout}. Correct it", source.name, number)
    (weights,) = read_numbers(source, [number for number, _ in rows], {"weight": [row[-1] for _, row in rows]})
    table: dict[tuple[str, ...], float] = {}
    for (number, row), weight in zip(rows, weights.tolist(), strict=True):
        if not 0 <= weight <= 1e6:
            source.problem(number, "the number must lie from 0 to 1,000,000. Correct it")
        elif table.setdefault(tuple(row[:-1]), weight) != weight:
            source.problem(number, f"{quoted(' '.join(row[:-1]))} already has another number. Keep one")
    if not table:
        raise InputError(f"has no rows. Give rows of {layout}", source.name)
    return table


@dataclass(frozen=True)
class Keywords:
    phrases: tuple[str, ...]

    @property
    def digest(self) -> str:
        return digest_of(self.phrases)


def read_keywords(source: Source) -> Keywords:
    if not (phrases := sorted({" ".join(line.split()) for _, line in _entries(source)})):
        raise InputError("has no keywords. Give one word or phrase on each line", source.name)
    return Keywords(tuple(phrases))


@dataclass(frozen=True)
class Severities:
    words: tuple[str, ...]
    weights: tuple[float, ...]
    origin: str

    @property
    def digest(self) -> str:
        return digest_of((self.words, self.weights))


def read_severities(source: Source) -> Severities:
    table = sorted(_weighted(source, 1, "a word and its weight").items())
    return Severities(tuple(word for (word,), _ in table), tuple(weight for _, weight in table), source.name)


def read_phone_costs(source: Source) -> dict[tuple[str, ...], float]:
    return _weighted(source, 2, "two phones and a cost, with - for no phone")


def read_lexicon(source: Source) -> dict[str, list[tuple[str, ...]]]:
    """Kaldi's `word phones`, perhaps with a probability between, or CMU's `WORD(2) phones`."""
    lexicon: dict[str, list[tuple[str, ...]]] = {}
    entries = [(number, line.partition(" #")[0].split()) for number, line in _entries(source)]
    # X-SAMPA has a phone called 1, so that is a probability only where every entry begins with one.
    probability = r"\d*\.\d+(e-?\d+)?|\de-\d+"
    if all(re.fullmatch(f"{probability}|1", "".join(cells[1:2])) for _, cells in entries):
        probability += "|1"
    for number, (word, *phones) in entries:
        while phones and re.fullmatch(probability, phones[0]):
            del phones[0]
        if not phones:
            source.problem(number, f"{quoted(word)} has no phones. Write them after it, between spaces")
        elif tuple(phones) not in (variants := lexicon.setdefault(_VARIANT_NUMBER.sub("", word), [])):
            variants.append(tuple(phones))
    return lexicon


def read_menu(source: Source) -> dict[str, dict[str, str]]:
    """For each node of the call flow, its words and the service that each selects.

    `[node]` begins a node. A line is a word, or `service: word word ...` for synonyms.
    """
    menu: dict[str, dict[str, str]] = {}
    node = source.stem
    for number, line in _entries(source):
        if heading := re.fullmatch(r"\[(.+)\]", line):
            node = heading[1].strip()
            continue
        service, colon, synonyms = line.rpartition(":")
        words = synonyms.replace(",", " ").split()
        if not words or (len(words) > 1 and not colon):
            source.problem(number, "give one word on a line, or 'service: word word' for synonyms, or '[node]'")
        for word in words:
            if menu.setdefault(node, {}).setdefault(word, service.strip() or word) != (service.strip() or word):
                source.problem(number, f"{quoted(word)} already selects another service at this node. Keep one")
    if not menu:
        raise InputError("has no words. Give one on each line", source.name)
    return menu
