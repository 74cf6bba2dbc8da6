"""Joining metadata to recordings and speakers."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence

from rtscore.formats.tables.metadata import Metadata
from rtscore.model.errors import InputError, first_few
from rtscore.model.facets import NOBODY
from rtscore.model.table import digest_of

NO_METADATA = "(no metadata)"
_SPEAKER_HEADER = re.compile(r"(speaker|spkr?|talker|participant)[ _-]?(id|name|label)?$", re.IGNORECASE)


class Lookup:
    """Metadata whose key columns are those whose values match the ids."""

    def __init__(
        self, metadata: Metadata, keys: Sequence[str], speakers_in: Mapping[str, Collection[str]], strip_id: str | None
    ) -> None:
        self.metadata, self.speakers_in = metadata, speakers_in
        candidates = [self.column(key, "--metadata-key") for key in keys] or list(metadata.columns)
        speakers = {name for names in speakers_in.values() for name in names if name}
        found = self._key(candidates, speakers_in, "recording", lambda value: re.sub(strip_id or "$^", "", value))
        self.recordings = found[1] if found else None
        # One row for each recording leaves nothing for speakers to tell apart, unless a header says otherwise.
        is_enough = found is not None and not keys[1:] and len(set(found[1])) == len(metadata.lines)
        others = [each for each in candidates if not (found and each == found[0])]
        if is_enough:
            others = [each for each in others if _SPEAKER_HEADER.match(each)]
        by_speaker = self._key(others, speakers, "speaker", str)
        self.speakers = by_speaker[1] if by_speaker else None
        if self.recordings is None and self.speakers is None:
            raise InputError(
                f"no column of {first_few(candidates)} holds the ids of the recordings "
                f"({first_few(list(speakers_in), 2)}) or "
                "of their speakers. Add one",
                metadata.origin,
            )

    def column(self, name: str, option: str) -> str:
        if (column := self.metadata.column_named(name)) is None:
            raise InputError(
                f"has no column {name!r} for {option}. Choose from {first_few(list(self.metadata.columns), 20)}",
                self.metadata.origin,
            )
        return column

    def _key(
        self, candidates: list[str], ids: Collection[str], what: str, clean: Callable[[str], str]
    ) -> tuple[str, list[str]] | None:
        """The column that matches most ids, with its values in the ids' own spelling."""
        spelling = {name.casefold(): name for name in ids}
        read = {
            column: [
                value if value in ids else spelling.get(value.casefold(), value)
                for value in map(clean, self.metadata.columns[column])
            ]
            for column in candidates
        }
        matches = {column: len(set(values).intersection(ids)) for column, values in read.items()}
        best = [column for column in candidates if matches[column] == max(matches.values()) > 0]
        if any(read[column] != read[best[0]] for column in best):
            message = f"the columns {first_few(best)} all look like {what} ids. Choose one with --metadata-key"
            raise InputError(message, self.metadata.origin)
        return (best[0], read[best[0]]) if best else None

    def _keyed(self, column: str, keys: Sequence[object], strict: bool) -> dict[object, str] | None:
        """The column's value for each key. Where rows of one key disagree: None, or an error if `strict`."""
        values: dict[object, str] = {}
        spelling: dict[str, str] = {}
        for key, value, line in zip(keys, self.metadata.columns[column], self.metadata.lines, strict=True):
            value = spelling.setdefault(value.casefold(), value)
            if values.setdefault(key, value) != value:
                if strict:
                    message = (
                        f"this row's {column} is {value!r}, and an earlier one's for the same id {values[key]!r}. "
                        "Keep one"
                    )
                    raise InputError(message, self.metadata.origin, line)
                return None
        return values

    def of_recordings(self, column: str) -> dict[str, str] | None:
        """The column's value for every recording; None if it describes speakers."""
        if self.recordings is None or (values := self._keyed(column, self.recordings, self.speakers is None)) is None:
            return None
        if self.speakers is not None:
            described = set(zip(self.recordings, self.speakers, strict=True))
            if any(
                (name, each) not in described
                for name, speakers in self.speakers_in.items()
                if name in values
                for each in speakers
            ):
                return None
        return {name: values.get(name) or NO_METADATA for name in self.speakers_in}

    def digest(self, by: str) -> str:
        """Of who is in which slice, as far as the metadata decides it."""
        described: list[object] = []
        for column in filter(None, map(self.metadata.column_named, crossed(by, self))):
            if (values := self.of_recordings(column)) is not None:
                described.append(sorted(values.items()))
            else:
                value_of = self.of_speakers(column)
                people = sorted((name, each) for name, speakers in self.speakers_in.items() for each in speakers)
                described.append([value_of(*person) for person in people])
        return digest_of(described)

    def of_speakers(self, column: str) -> Callable[[str, str], str]:
        """The column's value for a speaker in a recording."""
        assert self.speakers is not None, "a column that does not describe recordings describes speakers"
        keys = list(zip(self.recordings or [""] * len(self.speakers), self.speakers, strict=True))
        values = self._keyed(column, keys, strict=True) or {}
        per_recording = self.recordings is not None
        return lambda recording, speaker: (
            values.get((recording if per_recording else "", speaker)) or (NOBODY if speaker == NOBODY else NO_METADATA)
        )


def crossed(by: str, lookup: Lookup | None) -> list[str]:
    """The columns that `a,b` crosses, unless that is one column's own header."""
    return [by] if lookup and lookup.metadata.column_named(by) else [each.strip() for each in by.split(",")]
