"""Adding slices and intervals to a result."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property

from rtscore.analysis.lookup import NO_METADATA, Lookup
from rtscore.analysis.options import Evidence
from rtscore.analysis.resampling import interval_of
from rtscore.analysis.slices import rows_by_recording, slices_of, speakers_in
from rtscore.formats.numbers import read_numbers
from rtscore.formats.options import ReadingOptions
from rtscore.formats.source import Origin
from rtscore.formats.tables.metadata import load_metadata
from rtscore.metrics.registry import metric_named
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError, first_few
from rtscore.model.lazy import Document
from rtscore.model.measures import ratio
from rtscore.model.positions import Positions
from rtscore.model.result import Interval, Result
from rtscore.model.table import Table
from rtscore.model.transcript import Transcript

_CORRECTION_COLUMNS = ("correction_seconds", "correction_time")


class Supplement:
    """The evidence for one result, from its metadata. `reference` is None for a saved result."""

    def __init__(
        self, result: Result, evidence: Evidence, reading: ReadingOptions, reference: Table | None = None
    ) -> None:
        self.result, self.evidence, self.reading, self.reference = result, evidence, reading, reference

    @cached_property
    def lookup(self) -> Lookup | None:
        if self.evidence.metadata is None:
            return None
        speakers: dict[str, list[str]] = {name: [] for name in self.result.recordings}
        if isinstance(self.reference, Transcript | Positions) and any(self.reference.speaker.names):
            for name, rows in rows_by_recording(self.reference, self.result).items():
                speakers[name] = speakers_in(rows)
        metadata = load_metadata(self.evidence.metadata, self.reading.encoding)
        return Lookup(metadata, self.evidence.metadata_key, speakers, self.reading.strip_id)

    @cached_property
    def unit_of(self) -> dict[str, str] | None:
        """Each recording's independent unit; None if that is the recording itself."""
        if (name := self.evidence.resample_by) is None:
            return None
        if self.lookup is None:
            raise InputError(f"--resample-by {name} names a column of metadata. Give --metadata too")
        units = self.lookup.of_recordings(self.lookup.column(name, "--resample-by"))
        if lacking := [each for each in self.result.recordings if units is None or units[each] == NO_METADATA]:
            raise InputError(
                f"--resample-by needs one {name} for each recording. Give it for {first_few(lacking)}",
                self.lookup.metadata.origin,
            )
        return units

    def interval(self, recordings: Mapping[str, Counts]) -> Interval:
        return interval_of(self.result.headline, recordings, self.unit_of, self.evidence)

    def _correction_times(self) -> Document:
        """Times that people took to correct each recording, beside the editing burden that stands in for them."""
        if self.lookup is None or self.result.total.holder_of("character_edits") is None:
            return {}
        metadata = self.lookup.metadata
        header = next(filter(None, map(metadata.column_named, _CORRECTION_COLUMNS)), None)
        if header is None or self.lookup.recordings is None:
            return {}
        (seconds,) = read_numbers(
            Origin(metadata.origin), metadata.lines, {header: metadata.columns[header]}, optional=True
        )
        spent: dict[str, float] = {}
        for name, time in zip(self.lookup.recordings, seconds.tolist(), strict=True):
            if time == time and name in self.result.recordings:
                spent[name] = spent.get(name, 0) + time
        counts = {name: self.result.recordings[name].counts for name in spent}

        def beside(time: float, counted: Counts) -> Document:
            rate = ratio(100 * time, counted.value("reference_words") or 0)
            return {
                "seconds": time,
                "seconds_per_100_words": rate,
                "edits_per_100_words": counted.value("edits_per_100_words"),
            }

        total = beside(sum(spent.values()), type(self.result.total).pool(counts.values()))
        return {
            "correction_times": {
                "total": total,
                "recordings": {name: beside(spent[name], counts[name]) for name in spent},
            }
        }

    def completed(self) -> Result:
        result, evidence = self.result, self.evidence
        result = replace(result, overall=result.overall | self._correction_times())
        if evidence.by and self.reference is not None:
            sliced = slices_of(result, metric_named(result.metric), evidence.by, self.reference, self.lookup)
            for parts in sliced.values():
                for name, part in parts.items():
                    parts[name] = replace(part, interval=self.interval(part.recordings))
            result = replace(result, slices=sliced)
            if self.lookup is not None:
                digests = {by: self.lookup.digest(by) for by in sliced}
                result = replace(result, overall=result.overall | {"metadata_digests": digests})
        if evidence.intervals or evidence.by or evidence.resample_by:
            result = replace(result, interval=self.interval(counts_by_recording(result)))
        return result


def counts_by_recording(result: Result) -> dict[str, Counts]:
    return {name: score.counts for name, score in result.recordings.items()}
