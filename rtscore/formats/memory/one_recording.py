"""One recording's data in memory, as a scorer takes it. A string is text here, never a path."""

import os
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from numbers import Integral
from typing import TYPE_CHECKING, NamedTuple, Protocol, cast, runtime_checkable

from rtscore.formats.characters import composed
from rtscore.formats.loading import load
from rtscore.formats.options import ReadingOptions
from rtscore.formats.recognisers.tokens import is_token_list, joined_tokens, without_stray_spaces
from rtscore.formats.tables.headers import are_columns, known_headers, meaning_of, words_of
from rtscore.model.errors import InputError, first_few, quoted
from rtscore.model.facts import Fact
from rtscore.model.table import Table
from rtscore.model.transcript import Kind, Transcript

if TYPE_CHECKING:
    from rtscore.formats.recognisers.json_text import Record

_AS_GIVEN = ReadingOptions()
# Beside the headers of a column of text. They only ever lead to a refusal.
_FIELD_WORDS = frozenset(
    ["hyp", "hypothesis", "pred", "prediction", "ref", "reference", "lang", "language", "id", "path", "audio"]
)
_ONE_BY_ONE = "Score each utterance in a call of its own, as in sum(map(scorer, references, hypotheses))"
AS_TEXT_OR_SPEAKERS = "Give the text alone, or speakers as [{'speaker': ..., 'text': ...}, ...]"


@runtime_checkable
class _Array(Protocol):
    """NumPy's, PyTorch's and their like."""

    ndim: int

    def tolist(self) -> object: ...


class Text(NamedTuple):
    text: str
    # Whether its words are token ids, which have no spelling.
    is_ids: bool = False


class Recording(NamedTuple):
    rows: Table
    is_ids: bool = False
    # The keys of a dictionary that were taken for speakers, in their order.
    speakers_by_key: tuple[str, ...] = ()


def _joined(tokens: Sequence[str]) -> str:
    """Tokens that have spaces in or around them, or are empty."""
    for token in tokens:
        if len(token.split()) > 1:
            raise InputError(
                f"a list of strings is one recording's tokens, but {quoted(token)} is several words. {_ONE_BY_ONE}, or "
                "join them into one string"
            )
    (kept,) = without_stray_spaces([tokens], "")
    return " ".join(joined_tokens(cast(Sequence[str], kept)).split())


def as_text(value: object) -> Text | None:
    """A string, or a sequence of tokens or of ids. None for anything else."""
    if isinstance(value, str):
        return Text(composed(value))
    if not isinstance(value, (list, tuple, range)):
        value = value.tolist() if isinstance(value, _Array) and value.ndim == 1 else None
    if not isinstance(value, Sequence):
        return None
    kinds = set(map(type, value))
    if all(issubclass(kind, str) for kind in kinds):
        text = " ".join(value)
        if text.split() != list(value):
            text = _joined(value)
        return Text(composed(text))
    if bool not in kinds and all(issubclass(kind, Integral) for kind in kinds):
        return Text(" ".join(map(str, value)), is_ids=True)
    return None


def _is_batch_of_ids(value: object) -> bool:
    rows = value.tolist() if isinstance(value, _Array) and value.ndim == 2 else value
    first = as_text(rows[0]) if isinstance(rows, list | tuple) and rows else None
    return first is not None and first.is_ids


def _strings(value: object) -> Sequence[str]:
    return value if is_token_list(value) else ()


def _utterances(value: Mapping[object, object]) -> list[tuple[object, object]]:
    """Each with its speaker. Lists of strings are tokens, unless one of them holds several words in a string."""
    if not any(len(each.split()) > 1 for said in value.values() for each in _strings(said)):
        return list(value.items())
    utterances: list[tuple[object, object]] = []
    for speaker, said in value.items():
        utterances += [(speaker, each) for each in _strings(said)] or [(speaker, said)]
    return utterances


@lru_cache(maxsize=1024)
def _may_name_a_field(key: object) -> bool:
    """As pred_text and lang do. Numbered keys, such as hyp_1, name streams."""
    words = words_of(str(key))
    return all(map(str.isalpha, words)) and any(
        word in _FIELD_WORDS or ((header := meaning_of(word)) and header.meaning in ("text", "word")) for word in words
    )


def _by_speaker(value: Mapping[object, object], origin: str, *, wants_words: bool) -> list[tuple[str, Text]] | None:
    """None for a record or a recogniser's result, which has the key `text` or values that are not words."""
    if "text" in value:
        return None
    utterances = _utterances(value)
    said = [(composed(str(speaker)), text) for speaker, each in utterances if (text := as_text(each))]
    if len(said) < len(utterances) or len(dict(said)) < len(value):
        silent = [str(speaker) for speaker, each in utterances if each is None]
        if silent and len(said) + len(silent) == len(utterances) and not any(map(_may_name_a_field, value)):
            raise InputError(f"{quoted(silent[0])} is None. Give '' for a speaker who says nothing", origin)
        return None
    if fields := [str(key) for key in value if _may_name_a_field(key)]:
        raise InputError(
            f"{quoted(fields[0])} could be a speaker or the field of a record. {AS_TEXT_OR_SPEAKERS}", origin
        )
    # Columns of whole numbers look like ids.
    return None if any(text.is_ids for _, text in said) and are_columns(list(map(str, value)), wants_words) else said


def as_speakers(value: object, role: str) -> list[Text]:
    """From a dictionary of one text for each named speaker. Nothing for anything else."""
    if not isinstance(value, dict) or not (said := _by_speaker(value, f"the {role}", wants_words=True)):
        return []
    texts = [text for speaker, text in said if speaker]
    return texts if len(texts) == len(said) == len(value) else []


def _is_one_row(value: Mapping[object, object], origin: str) -> bool:
    """Whether it is a row of a table, and not a recogniser's segments, columns or recordings by id."""
    if isinstance(value.get("text"), str):
        from rtscore.formats.recognisers.json_formats import is_whole_result

        return "start" in value or not is_whole_result(cast("Record", value))
    if any(isinstance(each, Collection) and not isinstance(each, str) for each in value.values()):
        return False
    if not known_headers(map(str, value)):
        raise InputError(f"this dictionary is neither speakers' words nor a record. {AS_TEXT_OR_SPEAKERS}", origin)
    return True


def _spoken(utterances: Sequence[tuple[str, Text]], origin: str) -> Recording:
    kinds = {each.is_ids for _, each in utterances if each.text}
    if len(kinds) > 1:
        raise InputError("some speakers have ids and others text. Give all alike", origin)
    speakers, said = [speaker for speaker, _ in utterances], [each.text for _, each in utterances]
    rows = Transcript.build(len(said), kind=Kind.SEGMENT, speaker=speakers, text=said, origin=origin, has_ids=False)
    return Recording(rows, True in kinds, tuple(dict.fromkeys(speakers)))


def as_recording(value: object, role: str, wanted: tuple[str, ...]) -> Recording:
    origin = f"the {role}"
    if isinstance(value, os.PathLike):
        raise InputError("a scorer takes one recording's data, not a path. Read it with rtscore.load", origin)
    if (text := as_text(value)) is not None:
        return _spoken([("", text)], origin)
    if Fact.WORDS in wanted and _is_batch_of_ids(value):
        raise InputError(f"is a batch of rows of ids, and a scorer takes one row. {_ONE_BY_ONE}", origin)
    if isinstance(value, Mapping):
        if (said := _by_speaker(value, origin, wants_words=Fact.WORDS in wanted)) is not None:
            return _spoken(said, origin)
        if _is_one_row(value, origin):
            value = [value]
    rows = load(value, role, _AS_GIVEN, wanted=wanted)
    if len(names := rows.recording.used()) > 1:
        raise InputError(f"holds several recordings ({first_few(names)}). Give a scorer one at a time", origin)
    return Recording(replace(rows, origin=origin))
