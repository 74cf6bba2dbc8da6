"""What a metric declares about itself."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, is_dataclass
from enum import Flag, auto
from itertools import chain
from typing import Any, Generic, NamedTuple, TypeVar

from rtscore.formats.source import Source
from rtscore.metrics.scoring import Scoring, Workers
from rtscore.model.causes import Explanation
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError
from rtscore.model.facts import Fact
from rtscore.model.lazy import Document
from rtscore.model.options import Options
from rtscore.model.pairing import Pair, Pairing, TableType
from rtscore.model.result import Result, Score
from rtscore.model.table import Table
from rtscore.model.times import Floats, Intervals

OptionsType = TypeVar("OptionsType", bound=Options)


class Offers(Flag):
    """What a metric's details can show, beyond its counts."""

    NOTHING = 0
    # Each recording's `alignment`, and so lists of errors and tests on words.
    ALIGNMENT = auto()
    # Each recording's `error_intervals`.
    ERROR_INTERVALS = auto()
    # A view of each recording on the page, in which audio can play.
    TIMELINE = auto()
    # A table by the number of people who speak at once, unasked.
    OVERLAP_TABLE = auto()


class Column(NamedTuple):
    heading: str
    key: str
    # As a measure's. Seconds are shown as on a clock.
    unit: str | None = None


class Listing(NamedTuple):
    """A table of the entries that a result has under one key of `overall`."""

    key: str
    title: str
    columns: tuple[Column, ...]


class OwnFile(NamedTuple):
    """A file that only one metric reads."""

    name: str
    help: str
    read: Callable[[Source], Table]


class OwnFiles(NamedTuple):
    """Inputs that are not recordings. They are scored whole, so there are no UEM, channels or intervals."""

    reference: OwnFile
    hypothesis: OwnFile
    # What the metric's `size` counts.
    unit: str


class Convention(NamedTuple):
    """Errors that are a matter of convention. A lead that rests on them names no winner."""

    what: str
    remedy: str
    # The signed option that does away with these errors.
    settled_by: str
    # The key of a result's `overall` that counts them, and so is saved with it. Under "recordings" it has the same
    # for each recording that has any.
    key: str
    # Counts without such errors. They lack the groups that cannot be put right.
    without: Callable[[Counts, Document], Counts]


@dataclass(frozen=True)
class Explains(Generic[OptionsType, TableType]):
    """How a metric divides its error among causes. `explain` is called only if someone asks."""

    explain: Callable[[Pairing[TableType], OptionsType, Scoring], Explanation]
    # A template for how much more error one system has than another at a moment.
    excess: str
    # The measure that the causes divide, and whether they divide its square.
    measure: str = "error_rate"
    is_squared: bool = False
    convention: Convention | None = None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Metric(Generic[OptionsType, TableType]):
    """One metric. The command, plans, slices, `compare` and reports know a metric only by this."""

    name: str
    summary: str
    # What both sides must have, and what only the reference must.
    needs: tuple[Fact, ...]
    reference_needs: tuple[Fact, ...] = ()
    # Whether to offer it unasked, as `score` does, for two inputs that have those facts. None: always.
    suits: Callable[[Table, Table], bool] | None = None
    # Whether it would take much longer than the others on two such inputs. `score` then leaves it out, and says so.
    is_slow_on: Callable[[TableType, TableType], bool] | None = None
    # Whether, under given options, times do no more than put words in order. A faulty time may then not matter.
    only_orders_by_time: Callable[[OptionsType], bool] | None = None
    # Everything that scoring can read, and so everything that is signed.
    options: type[OptionsType]
    counts: type[Counts]
    # The measures and counts that tables show, the headline first; and the count that says how much was scored.
    shows: tuple[str, ...]
    size: str

    # Give one of these. `score` takes one channel of one recording, and `score_all` every one at once.
    score: Callable[[Pair[TableType], OptionsType], Counts | Score] | None = None
    score_all: Callable[[Pairing[TableType], OptionsType, Workers], Scoring] | None = None
    # The stage of `score_all` that counts two plain texts, at which a scorer can enter. None where it cannot.
    count_texts: Callable[[str, str, OptionsType], Counts | None] | None = None
    # The same for a plain text from each speaker of the two sides.
    count_speakers: Callable[[Sequence[str], Sequence[str], OptionsType], Counts | None] | None = None
    # Likewise for a few turns, given the options and the UEM. The function that it makes takes one row with each turn's
    # speaker number, start and end in seconds; and how many turns, at its head, are the reference's. It may decline.
    turn_counter: Callable[[OptionsType, Intervals | None], Callable[[Floats, int], Counts | None] | None] | None = None
    # The options as they apply where a scorer is given token ids in place of words.
    for_ids: Callable[[OptionsType], OptionsType] | None = None
    # One pair's counts at each of some rising thresholds, from frames that were cut to no turns. It spares `tune`
    # cutting them again and again. Groups of counts may be left out.
    count_thresholds: Callable[[Pair[TableType], OptionsType, Floats], Sequence[Counts]] | None = None
    explains: Explains[OptionsType, TableType] | None = None
    # Refuses inputs that are wrong as a whole.
    check: Callable[[Pairing[TableType], OptionsType], None] | None = None

    # The engine cuts rows to the UEM, unless the metric takes on `pair.region` itself, as collars need it to.
    applies_uem: bool = False
    # Whether a side in which nobody speaks is ordinary input.
    scores_silence: bool = False
    # Whether it takes all speakers of a hypothesis as one stream, so that their order matters.
    reads_one_stream: bool = False
    has_channels: bool = True
    own_files: OwnFiles | None = None
    # Whether `score` leaves it out, as a variant that is wanted only by those who ask for it.
    only_by_name: bool = False

    # Each protocol's options and conventions. They are laid over the defaults, so a base class of `options` will do.
    protocols: Mapping[str, Options] = field(default_factory=dict)
    # Protocols that differ from another only in options, each with that one's name. Their results rank together.
    aliases: Mapping[str, str] = field(default_factory=dict)
    # What tables show, the headline first, under a protocol whose evaluation reports other measures than `shows`.
    shows_under: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # The options that a protocol's tool does not have for this metric.
    refused_under: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    # Whether a result that 0.1.0 saved has a number that the same options no longer give.
    is_outdated: Callable[[Document], bool] | None = None

    # The heading of the headline, where it has a name of its own, and of the metric's group in the list of commands.
    label: str = ""
    topic: str = "More"
    # Headings that depend on the options or on what was counted, by the name of their measure.
    headings: Callable[[Result], Mapping[str, str]] | None = None
    # How its details can `split` a recording's counts.
    facets: tuple[str, ...] = ()
    offers: Offers = Offers.NOTHING
    listings: tuple[Listing, ...] = ()

    def __post_init__(self) -> None:
        if (self.score is None) == (self.score_all is None):
            raise InputError(f"give the metric {self.name} either score or score_all")
        for kind, base in ((self.options, Options), (self.counts, Counts)):
            if not (issubclass(kind, base) and is_dataclass(kind) and "__dataclass_fields__" in vars(kind)):
                raise InputError(f"make {kind.__name__} a subclass of {base.__name__}, with @dataclass(frozen=True)")
        known = self.counts.declarations()
        if not self.shows or isinstance(self.shows, str):
            raise InputError(f"give the metric {self.name} a tuple of what it shows, from {', '.join(known)}")
        for name in (*self.shows, self.size, *chain(*self.shows_under.values())):
            if name not in known:
                raise InputError(f"{self.counts.__name__} has no {name!r}. Choose from {', '.join(known)}")

    def __repr__(self) -> str:
        return f"<Metric {self.name}>"

    @property
    def headline(self) -> str:
        """Without a protocol. A result has its own."""
        return self.shows[0]

    def shown(self, protocol: str | None) -> tuple[str, ...]:
        return self.shows_under.get(protocol or "", self.shows)

    @property
    def reads_recordings(self) -> bool:
        return self.own_files is None

    def facts_needed(self, role: str) -> tuple[Fact, ...]:
        return self.needs + self.reference_needs if role == "reference" else self.needs


# The layers above hand a metric's options and tables back to it, and never look inside.
AnyMetric = Metric[Any, Any]
