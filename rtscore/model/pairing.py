"""Which reference rows are scored against which hypothesis rows."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress, repeat
from typing import Generic, NamedTuple, TypeVar, overload

import numpy as np

from rtscore.model.errors import InputError, first_few, nearest
from rtscore.model.runs import Channels, Runs, Spans
from rtscore.model.table import Labels, Table
from rtscore.model.times import FOREVER, UNTIMED, Integers, Intervals
from rtscore.model.transcript import Kind, Regions, Transcript

TableType = TypeVar("TableType", bound=Table)

NO_ROWS = slice(0, 0)


@dataclass(frozen=True)
class Pair(Generic[TableType]):
    """Both sides of one channel of one recording: what a metric scores."""

    recording: str
    channel: str
    reference: TableType
    hypothesis: TableType
    # The UEM's intervals, sorted and disjoint. None without a UEM.
    region: Intervals | None


class Match(NamedTuple):
    """Where the rows of a pair lie in the three tables."""

    recording: str
    channel: str
    reference: slice
    hypothesis: slice
    region: slice | None


@dataclass(frozen=True, eq=False)
class Matches(Sequence[Match]):
    """Matches as columns. Each `Match` is made when it is read."""

    recordings: list[str]
    channels: list[str]
    reference: Spans
    hypothesis: Spans
    region: Spans | None

    @classmethod
    def of(cls, matches: Sequence[Match]) -> "Matches":
        if isinstance(matches, Matches):
            return matches
        regions = [each.region for each in matches if each.region is not None]
        return cls(
            [each.recording for each in matches],
            [each.channel for each in matches],
            Spans.of([each.reference for each in matches]),
            Spans.of([each.hypothesis for each in matches]),
            Spans.of(regions) if regions else None,
        )

    def __len__(self) -> int:
        return len(self.recordings)

    def __iter__(self) -> Iterator[Match]:
        regions = repeat(None) if self.region is None else self.region.slices()
        return map(Match, self.recordings, self.channels, self.reference.slices(), self.hypothesis.slices(), regions)

    @overload
    def __getitem__(self, index: int) -> Match: ...

    @overload
    def __getitem__(self, index: slice) -> "Matches": ...

    def __getitem__(self, index: int | slice) -> "Match | Matches":
        ours, theirs, region = self.reference, self.hypothesis, self.region
        if isinstance(index, slice):
            spans = ours.take(index), theirs.take(index), region and region.take(index)
            return Matches(self.recordings[index], self.channels[index], *spans)
        rows = ours.at(index), theirs.at(index), None if region is None else region.at(index)
        return Match(self.recordings[index], self.channels[index], *rows)


@dataclass(repr=False)
class Coverage:
    """Which recordings were and were not scored. Channels appear as `recording:channel`."""

    scored: int = 0
    without_hypothesis: list[str] = field(default_factory=list)
    without_reference: list[str] = field(default_factory=list)
    outside_uem: list[str] = field(default_factory=list)

    def __repr__(self) -> str:
        return f"<Coverage of recordings, which is not a measure: {self.described()}>"

    def described(self, unit: str = "recording") -> str:
        left = {
            "without hypothesis": self.without_hypothesis,
            "without reference": self.without_reference,
            "outside the UEM": self.outside_uem,
        }
        scored = f"{self.scored:,} {unit if self.scored == 1 else unit + 's'} scored"
        return "; ".join([scored, *(f"{len(names):,} {why}" for why, names in left.items() if names)])

    def warnings(self) -> list[str]:
        said = {
            "no hypothesis, so everything counts as missed": self.without_hypothesis,
            "in the UEM but not in the reference, so scored as silence": self.without_reference,
            "not in the UEM, so not scored": self.outside_uem,
        }
        return [f"{first_few(names)}: {meaning}" for meaning, names in said.items() if names]


@dataclass(frozen=True)
class Pairing(Generic[TableType]):
    """Every pair to be scored, with the channels of a recording next to each other."""

    reference: TableType
    hypothesis: TableType
    uem: Regions | None
    matches: Sequence[Match]
    coverage: Coverage

    @classmethod
    def whole(cls, reference: TableType, hypothesis: TableType, uem: Regions | None = None) -> "Pairing[TableType]":
        """All rows of both sides as one pair, whatever their ids."""
        region = None if uem is None else slice(0, len(uem))
        match = Match("recording", "", slice(0, len(reference)), slice(0, len(hypothesis)), region)
        return cls(reference, hypothesis, uem, [match], Coverage(1))

    @cached_property
    def columns(self) -> Matches:
        return Matches.of(self.matches)

    def pair(self, index: int) -> Pair[TableType]:
        recording, channel, reference, hypothesis, rows = self.matches[index]
        region = None
        if self.uem is not None and rows is not None:
            region = Intervals(self.uem.start[rows], self.uem.end[rows]).union()
        return Pair(recording, channel, _rows(self.reference, reference), _rows(self.hypothesis, hypothesis), region)


def extents_of(pairing: Pairing[Transcript]) -> Intervals:
    """Of each match: its rows on both sides, and its part of the UEM."""
    matches, extents = pairing.columns, []
    for side, rows in ((pairing.reference, matches.reference), (pairing.hypothesis, matches.hypothesis)):
        start = side.start if side.kinds <= {Kind.TURN} else np.where(side.start == UNTIMED, FOREVER, side.start)
        extents.append(rows.extents(start, side.end))
    if pairing.uem is not None and matches.region is not None:
        extents.append(matches.region.extents(pairing.uem.start, pairing.uem.end))
    earliest, latest = np.min(extents, axis=0)[0], np.max(extents, axis=0)[1]
    return Intervals(np.where(earliest > latest, 0, earliest), np.where(earliest > latest, 0, latest))


def _rows(table: TableType, rows: slice) -> TableType:
    return table if rows == slice(0, len(table)) else table.take(rows)


def _renamed_to(known: Collection[str], runs: Runs) -> Runs:
    """The runs under the known spelling of each id that differs only by letter case, unambiguously."""
    recordings = runs.recordings
    strangers = [name for name in recordings if name not in known]
    if not strangers:
        return runs
    spelling = {name.casefold(): name for name in known}
    uses = Counter(name.casefold() for name in (*known, *recordings))
    matched = {name: spelling.get(name.casefold(), name) for name in strangers if uses[name.casefold()] == 2}
    return runs._replace(recordings={matched.get(name, name): number for name, number in recordings.items()})


def _match_channels(reference: Channels, other: Channels, table: Table, recording: str) -> Channels:
    """The other side's rows under the reference's channel names."""
    if len(reference) == len(other) == 1:
        (name,), (rows,) = reference, other.values()
        return {name: rows}
    spelling = {name.casefold(): name for name in reference}
    for name, rows in other.items():
        if name.casefold() not in spelling:
            raise InputError(
                f"recording {recording} has {f'channel {name}' if name else 'no channel'} here, but the "
                f"reference has {first_few([each or 'an unnamed one' for each in reference])}. Name the channels "
                "alike, or pass --merge-channels to score them as one",
                *table.place(rows.start),
            )
    return {spelling[name.casefold()]: rows for name, rows in other.items()}


def _with_silent_channels(spoken: Channels, listed_in_uem: Channels) -> Channels:
    """A UEM that has all the reference's channels may add some in which nobody speaks."""
    names = {each.casefold() for each in spoken}
    if not names <= {each.casefold() for each in listed_in_uem}:
        return spoken
    return spoken | {each: NO_ROWS for each in listed_in_uem if each.casefold() not in names}


def talkers_remedy(reference: Table, hypothesis: Table) -> str:
    """The end of a message about ids that differ, for a folder of trajectories that was read as recordings."""
    flags = [
        f"--{role}-format tum-talkers"
        for role, side in (("ref", reference), ("hyp", hypothesis))
        if "tum" in side.remarks.formats and len(side.recording.names) > 1
    ]
    return f". If each TUM file is one talker's, give {' '.join(flags)}" if flags else ""


def _unknown_recording(name: str, place: tuple[str, int | None], known: Iterable[str], remedy: str) -> InputError:
    return InputError(
        f"recording {name} is not in the reference, whose nearest id is {nearest(name, known)}. Check that the "
        "reference comes first. If the ids differ by a suffix or a path, remove it with --strip-id REGEX; "
        f"if nobody speaks in this recording, list it in --uem{remedy}",
        *place,
    )


def is_silent(table: Table) -> bool:
    """Whether these are timed rows, or none at all, and nobody speaks in them."""
    return isinstance(table, Transcript) and "times" in table.facts and not len(table.turns)


def _arranged(table: TableType, merge_channels: bool) -> tuple[TableType, Runs]:
    if merge_channels:
        table = replace(table, channel=Labels.constant("", len(table)))
    return table.in_runs


def _has_speech(reference: Table, rows: slice) -> bool:
    only_turns = isinstance(reference, Transcript) and reference.kinds == {Kind.TURN}
    return rows is not NO_ROWS and (only_turns or not is_silent(reference.take(rows)))


def _in_order(names: list[str], places: Integers, plain: Matches, others: list[Match]) -> Matches:
    """Both kinds of match in the order of `names`, where the plain ones have these places."""
    if not others:
        return plain
    place_of = dict(zip(names, range(len(names)), strict=True))
    order = np.append(places, [place_of[each.recording] for each in others]).argsort(kind="stable")
    rest = Matches.of(others)

    def joined(first: Spans, second: Spans) -> Spans:
        return Spans(*np.concatenate([first, second], axis=1)).take(order)

    return Matches(
        np.array(plain.recordings + rest.recordings, object)[order].tolist(),
        np.array(plain.channels + rest.channels, object)[order].tolist(),
        joined(plain.reference, rest.reference),
        joined(plain.hypothesis, rest.hypothesis),
        plain.region and rest.region and joined(plain.region, rest.region),
    )


def _row_for_row(reference: Table, hypothesis: Table) -> Matches | None:
    """Where each row is a recording, and both sides list the same ones in order, no id need be looked up."""
    names, rows = reference.recording.names, np.arange(len(reference))
    for side in (reference, hypothesis):
        if len(side.channel.names) != 1 or not (side.has_ids and np.array_equal(side.recording.codes, rows)):
            return None
    if len(names) != len(rows) or not (names is hypothesis.recording.names or names == hypothesis.recording.names):
        return None
    return Matches(names, reference.channel.tolist(), Spans(rows, rows + 1), Spans(rows, rows + 1), None)


def pair_up(
    reference: TableType,
    hypothesis: TableType,
    uem: Regions | None = None,
    merge_channels: bool = False,
    problems: list[InputError] | None = None,
) -> Pairing[TableType]:
    """Pair recordings by id and channels by name. Refuse a hypothesis that would go unscored unnoticed.

    Given a list of `problems`, faults of single recordings go there instead of being raised.
    """

    def report(error: InputError) -> None:
        if problems is None:
            raise error
        problems.append(error)

    if uem is None and not merge_channels and (in_order := _row_for_row(reference, hypothesis)):
        return Pairing(reference, hypothesis, None, in_order, Coverage(len(in_order)))
    reference, ours = _arranged(reference, merge_channels)
    hypothesis, theirs = _arranged(hypothesis, merge_channels)
    if len(ours.recordings) == len(theirs.recordings) == 1 and not (reference.has_ids and hypothesis.has_ids):
        (name,) = (theirs if hypothesis.has_ids else ours).recordings
        ours, theirs = ours.named(name), theirs.named(name)

    known, sides, listed = ours.recordings, [ours], None
    if uem is not None:
        uem, listed = _arranged(uem, merge_channels)
        named = ours.recordings or theirs.recordings
        if len(named) == len(listed.recordings) == 1 and not (
            uem.has_ids and (reference.has_ids or (theirs.recordings and hypothesis.has_ids))
        ):
            listed = listed.named(*named)
        listed = _renamed_to(known, listed)
        # A reference with no rows leaves it to the UEM to say which recordings there are.
        if not listed.recordings or (known and listed.recordings.keys().isdisjoint(known)):
            raise InputError(
                f"the UEM lists {first_few(list(listed.recordings)) or 'nothing'}, and none of the reference's "
                f"recordings ({first_few(list(known))}). Correct its ids, or remove a suffix with --strip-id REGEX",
                uem.origin,
            )
        known, sides = known | listed.recordings, [ours, listed]
    names = list(known)
    if list(theirs.recordings) != names:
        theirs, remedy = _renamed_to(known, theirs), talkers_remedy(reference, hypothesis)
        for name in (each for each in theirs.recordings if each not in known):
            first_row = next(iter(theirs.channels(name).values())).start
            report(_unknown_recording(name, hypothesis.place(first_row), ours.recordings or known, remedy))

    # Most recordings have one channel in every input, and those pair whatever their names.
    runs = np.array([side.only_runs(names) for side in (theirs, *sides)])
    is_plain = np.asarray((runs >= 0).all(axis=0))
    runs = runs[:, is_plain]
    plain = Matches(
        list(compress(names, is_plain.tolist())),
        ours.channel.take(runs[1]).tolist(),
        ours.rows.take(runs[1]),
        theirs.rows.take(runs[0]),
        listed and listed.rows.take(runs[2]),
    )

    matches: list[Match] = []
    coverage = Coverage(len(plain))
    for name in compress(names, (~is_plain).tolist()):
        regions = listed.channels(name) if listed else {}
        if uem is not None and not regions:
            coverage.outside_uem.append(name)
            continue
        channels = ours.channels(name) or dict.fromkeys(regions, NO_ROWS)
        if name not in ours.recordings:
            coverage.without_reference.append(name)
        if uem is not None:
            channels = _with_silent_channels(channels, regions)
        try:
            scored = None if uem is None else _match_channels(channels, regions, uem, name)
            found = _match_channels(channels, theirs.channels(name), hypothesis, name)
        except InputError as error:
            report(error)
            continue
        for channel, rows in channels.items():
            label = name if len(channels) == 1 else f"{name}:{channel}"
            if scored is not None and channel not in scored:
                coverage.outside_uem.append(label)
                continue
            if channel not in found and _has_speech(reference, rows):
                coverage.without_hypothesis.append(label)
            matches.append(
                Match(name, channel, rows, found.get(channel, NO_ROWS), (scored and scored[channel]) or None)
            )
        coverage.scored += 1
    return Pairing(reference, hypothesis, uem, _in_order(names, np.flatnonzero(is_plain), plain, matches), coverage)
