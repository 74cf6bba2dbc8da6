"""What scoring returns."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rtscore.model.causes import Cause, Explainer, Explanation
from rtscore.model.counts import Counts
from rtscore.model.lazy import Document, LazyDocument
from rtscore.model.pairing import Coverage
from rtscore.model.times import Floats

if TYPE_CHECKING:
    import pandas as pd

# In `overall`, where words may pair anywhere in their segment: how long that usually is.
SEGMENT_SECONDS = "segment_seconds"
FORMAT_VERSION = 1


class Details:
    """What a metric keeps about one channel besides its counts, such as a mapping or an alignment."""

    def summary(self) -> Document:
        """The part that goes into JSON."""
        return {}

    def split(self, facets: Sequence[str]) -> Mapping[tuple[str, ...], Counts]:
        """For a metric that declares facets: the channel's counts, shared out among the facets' values."""
        raise NotImplementedError

    def __repr__(self) -> str:
        return f"<{type(self).__name__}>"


class Counted:
    """Something that has counts, whose values read as its own attributes.

    Type checkers are not shown that, since it would let any misspelling pass. `api/results.py` lists the names.
    """

    def counted(self) -> Counts:
        raise NotImplementedError

    def attribute(self, name: str) -> object:
        if (holder := self.counted().holder_of(name)) is None:
            raise AttributeError(f"this {type(self).__name__} has no {name!r}")
        return getattr(holder, name)

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *(name for each in self.counted().groups() for name in each.declarations())]

    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name.startswith("_"):
                raise AttributeError(name)
            return self.attribute(name)


@dataclass(frozen=True, repr=False)
class Score(Counted):
    """One recording, or one channel of it. Attributes of its counts and details read as its own."""

    counts: Counts
    details: Details | None = None
    warnings: tuple[str, ...] = ()
    # Filled only for a recording of several channels, whose counts are then their total.
    channels: Mapping[str, "Score"] = field(default_factory=dict)

    def counted(self) -> Counts:
        return self.counts

    def attribute(self, name: str) -> object:
        if self.counts.holder_of(name) is None:
            if self.details is not None:
                return getattr(self.details, name)
            if self.channels:
                raise AttributeError(f"this recording's score has no {name!r}; look in .channels, since it has several")
        return super().attribute(name)

    def __repr__(self) -> str:
        return f"<Score: {self.counts}>"

    def as_dict(self) -> Document:
        values = self.counts.as_dict()
        if self.details is not None:
            values |= self.details.summary()
        if self.channels:
            values["channels"] = {name: channel.as_dict() for name, channel in self.channels.items()}
        return values


class StackedScores(Mapping[str, Score]):
    """Scores by recording whose counts may also be at hand in arrays, which is far quicker than making each."""

    # Counts with an array in each field, in the order of the recordings.
    stacked: Counts | None = None


@dataclass(frozen=True)
class Interval:
    """A confidence interval for a pooled measure, or the reason why there is none."""

    low: float | None
    high: float | None
    method: str
    units: int
    unit: str
    reason: str = ""


@dataclass(frozen=True, repr=False)
class Slice(Counted):
    """The counts of one value of a `by` column."""

    counts: Counts
    # Each recording's share of those counts.
    recordings: Mapping[str, Counts]
    interval: Interval | None = None

    def counted(self) -> Counts:
        return self.counts

    def __repr__(self) -> str:
        return f"<Slice: {self.counts}>"

    def as_dict(self) -> Document:
        return self.counts.as_dict() | {"recordings": len(self.recordings)} | interval_keys(self.interval)


def interval_keys(interval: Interval | None) -> Document:
    if interval is None:
        return {}
    about = {key: value for key, value in asdict(interval).items() if key not in ("low", "high") and value != ""}
    return {"interval": None if interval.low is None else [interval.low, interval.high], "interval_basis": about}


@dataclass(frozen=True, repr=False, eq=False)
class Result(Counted):
    """One metric on one hypothesis. Attributes of `total`, such as `error_rate`, read as its own."""

    metric: str
    # The measure that headlines this metric, such as "error_rate".
    headline: str
    # The signature, whose digests are taken when it is asked for.
    signed: LazyDocument
    total: Counts
    recordings: Mapping[str, Score]
    # Which recordings were scored. The measure that `clustering` calls coverage is `speaker_coverage`.
    coverage: Coverage
    warnings: tuple[str, ...] = ()
    slices: Mapping[str, Mapping[str, Slice]] = field(default_factory=dict)
    interval: Interval | None = None
    # What the metric finds over all recordings together, such as a DET curve. Plain JSON values.
    overall: LazyDocument = field(default_factory=LazyDocument)
    explainer: Explainer = field(default_factory=Explainer)
    # Whether tables and JSON show the causes.
    is_explained: bool = False

    def counted(self) -> Counts:
        return self.total

    def __repr__(self) -> str:
        return f"<Result {self.metric}: {self.headline} {self.value} on {self.coverage.scored:,} recordings>"

    @cached_property
    def signature(self) -> Document:
        """Everything that can change the number. Results whose signatures differ are not ranked together."""
        return dict(self.signed)

    @property
    def explanation(self) -> Explanation:
        return self.explainer.explanation

    @property
    def causes(self) -> Mapping[str, Cause]:
        """All of the error divided among its causes, largest share first. They are worked out on first use."""
        return self.explanation.causes

    @property
    def cause_notes(self) -> tuple[str, ...]:
        """Sentences on what stands beside the causes, such as the measured lag."""
        return self.explanation.notes

    @property
    def cause_measures(self) -> Document:
        """The numbers in those sentences."""
        return self.explanation.measures

    @property
    def basis(self) -> Document:
        """The signature in today's terms, which is what decides whether two results may be ranked together."""
        return self.signature

    @property
    def value(self) -> float | None:
        """The headline measure, pooled."""
        return self.measured(self.headline)

    def measured(self, name: str, by: str | None = None, value: str = "") -> float | None:
        """A measure of the total or of one slice. None if it is undefined or there is no such slice."""
        if by is None:
            return self.total.value(name)
        part = self.slices.get(by, {}).get(value)
        return None if part is None else part.counts.value(name)

    def of_each_recording(self, name: str) -> Floats:
        """A measure or a count, in the order of the recordings. NaN where it is undefined."""
        stacked = self.recordings.stacked if isinstance(self.recordings, StackedScores) else None
        if stacked is not None and isinstance(values := stacked.value(name), np.ndarray):
            return values
        return np.array([score.counts.value(name) for score in self.recordings.values()], float)

    @property
    def mean_of_recordings(self) -> float | None:
        """The headline measure averaged over recordings, so that a short one weighs as much as a long one."""
        values = self.of_each_recording(self.headline)
        defined: list[float] = values[~np.isnan(values)].tolist()
        return sum(defined) / len(defined) if defined else None

    def mean_of_slices(self, by: str, measure: str | None = None) -> float | None:
        """A measure, by default the headline, averaged over those slices of a column in which it is defined."""
        values = [self.measured(measure or self.headline, by, value) for value in self.slices[by]]
        defined = [value for value in values if value is not None]
        return sum(defined) / len(defined) if defined else None

    def channels(self) -> Iterator[tuple[str, str, Score]]:
        """Every scored channel, as (recording, label, score). The label names the channel if there are several."""
        for recording, score in self.recordings.items():
            if not score.channels:
                yield recording, recording, score
            for name, channel in score.channels.items():
                yield recording, f"{recording}:{name}", channel

    def as_dict(self) -> Document:
        """The result as the command's `--json` prints it."""
        document = {
            "format_version": FORMAT_VERSION,
            "metric": self.metric,
            "signature": self.signature,
            "total": self.total.as_dict()
            | {"mean_of_recordings": self.mean_of_recordings}
            | interval_keys(self.interval),
            "recordings": {name: score.as_dict() for name, score in self.recordings.items()},
            "coverage": asdict(self.coverage),
            "warnings": list(self.warnings),
            **self.overall,
        }
        if self.slices:
            document["slices"] = {
                by: {value: part.as_dict() for value, part in parts.items()} for by, parts in self.slices.items()
            }
            document["mean_of_slices"] = {by: self.mean_of_slices(by) for by in self.slices}
        return document | self.explanation.as_dict() if self.is_explained else document

    def to_dataframe(self) -> "pd.DataFrame":
        """One row for each recording."""
        import pandas as pd

        rows = {name: _numbers(score.counts) for name, score in self.recordings.items()}
        return pd.DataFrame.from_dict(rows, orient="index").rename_axis("recording")

    def _repr_html_(self) -> str:
        import pandas as pd

        total = pd.DataFrame([_numbers(self.total)], index=["total"])
        table = pd.concat([self.to_dataframe(), total]).rename_axis(self.metric)
        return str(table.to_html(max_rows=40, float_format="{:.4g}".format, na_rep="–"))


if TYPE_CHECKING:

    class Unchecked:
        """For a metric that is chosen by name at run time, so that no checker can know its attributes."""

        def __getattr__(self, name: str) -> Any: ...

    class AnyScore(Score, Unchecked): ...

    class AnySlice(Slice, Unchecked): ...

    class AnyResult(Result, Unchecked):
        recordings: Mapping[str, AnyScore]
        slices: Mapping[str, Mapping[str, AnySlice]]

else:
    AnyResult = Result


def _numbers(counts: Counts) -> Document:
    return {key: value for key, value in counts.as_dict().items() if not isinstance(value, dict | list)}
