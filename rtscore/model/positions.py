"""Where talkers and other sound sources are."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from rtscore.model.arrays import Array, constant, is_constant
from rtscore.model.facts import Fact
from rtscore.model.labels import Labels
from rtscore.model.reading import CONVENTION, Reading
from rtscore.model.table import Table, column
from rtscore.model.times import SECOND, Flags, Floats, Integers

EVENT_FRAME = SECOND // 10
ANGLES = ("azimuth", "elevation", "colatitude")
QUATERNION = ("qx", "qy", "qz", "qw")
# The percentage of rows that a check goes by, so that a few strays cannot sway it.
BULK = 95
# These join a digest only where they say something, so that plain positions keep theirs.
_FURTHER = (*ANGLES, "in_degrees", "from_array", "activity", *QUATERNION)
# The class of a row that only says that its recording exists, as an empty file of a reference does.
NO_EVENT = -1


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class _Points(Table):
    x: Floats = column(np.float64, np.nan)
    y: Floats = column(np.float64, np.nan)
    z: Floats = column(np.float64, np.nan)

    @property
    def xyz(self) -> Floats:
        return np.column_stack([self.x, self.y, self.z])


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Positions(_Points):
    """A row for each talker at each time. A row with no coordinates says that nobody is there."""

    HOLDS = "positions"

    time: Integers = column(np.int64, 0)
    speaker: Labels = column(Labels, "")
    # CHIL references count the talkers but place only one. -1 where the rows themselves are the count.
    talkers: Integers = column(np.int64, -1)
    noises: Integers = column(np.int64, 0)
    # The millimetres in the unit that a header named, or 0. Such rows are already converted to millimetres.
    header_unit: Integers = column(np.int64, 0)
    # In place of x, y and z: angles as written, in a convention that the metric is told.
    azimuth: Floats = column(np.float64, np.nan)
    elevation: Floats = column(np.float64, np.nan)
    colatitude: Floats = column(np.float64, np.nan)
    # Whether a header named the angles' unit. Such rows are already converted to degrees.
    in_degrees: Flags = column(bool, False)
    # Whether the format says that x, y and z point from the array, in its axes. LOCATA's output has its angles too.
    from_array: Flags = column(bool, False)
    # The date and time of day at which `time` is 0, as Unix seconds, where a row gives both.
    epoch: Floats = column(np.float64, np.nan)
    # How sure the system is that the source is sounding.
    activity: Floats = column(np.float64, np.nan)
    # The orientation of what is tracked.
    qx: NDArray[np.float32] = column(np.float32, np.nan)
    qy: NDArray[np.float32] = column(np.float32, np.nan)
    qz: NDArray[np.float32] = column(np.float32, np.nan)
    qw: NDArray[np.float32] = column(np.float32, np.nan)

    def gives(self, name: str) -> bool:
        """Whether any row has a value in this column of measurements or flags."""
        values = getattr(self, name)
        values = values[:1] if is_constant(values) else values
        return bool(values.any() if values.dtype == bool else not np.isnan(values).all())

    @property
    def facts(self) -> frozenset[str]:
        only_directions = self.gives("azimuth") or self.gives("from_array")
        return frozenset({Fact.DIRECTIONS} if only_directions else {Fact.POSITIONS, Fact.DIRECTIONS})

    @property
    def are_unit_vectors(self) -> bool:
        """Whether x, y and z, in no named unit, nearly all have length 1. Some systems write zeros for nobody."""
        if self.header_unit.any() or (self.x > 2).any():
            return False
        squares = self.x**2 + self.y**2 + np.nan_to_num(self.z) ** 2
        squares = squares[squares > 0]
        return bool(len(squares) and 100 * np.mean(np.abs(squares - 1) < 0.05) >= BULK)

    def as_directions(self) -> "Positions":
        return self.changed(from_array=constant(True, len(self), bool))

    def as_poses(self, *, is_turned: bool) -> "Positions":
        """Rows with an orientation are known to be poses. One that `is_turned` in an unknown way is all zeros."""
        turn = {name: name == "qw" and not is_turned for name in QUATERNION}
        return self.changed(**{name: constant(value, len(self), np.float32) for name, value in turn.items()})

    def as_columns(self) -> dict[str, list[object]]:
        """Headers name the units that were named."""
        if self.gives("from_array"):
            self.require(CONVENTION)
            unknown = Positions.build(len(self))
            return self.changed(
                azimuth=np.degrees(np.arctan2(self.y, self.x)),
                elevation=np.degrees(np.arctan2(self.z, np.hypot(self.x, self.y))),
                in_degrees=self.from_array,
                **{name: getattr(unknown, name) for name in (*"xyz", "from_array")},
            ).as_columns()
        plain = super().as_columns()
        units = dict.fromkeys("xyz" if self.header_unit.all() else (), " (mm)")
        units |= dict.fromkeys(ANGLES if self.in_degrees.all() else (), " (deg)")
        internal = ("header_unit", "in_degrees", "epoch")
        return {name + units.get(name, ""): values for name, values in plain.items() if name not in internal}

    def digested_columns(self) -> Iterable[Labels | Array]:
        further = [getattr(self, name) for name in (*_FURTHER, "epoch")]
        yield from (each for each in super().digested_columns() if not any(each is other for other in further))
        yield from (getattr(self, name).astype(np.float64) for name in _FURTHER if self.gives(name))

    def summarised(self) -> Reading:
        reading = super().summarised().spanning(self.time, self.time)
        return replace(reading, speakers=sum(map(bool, self.speaker.used())) or None)


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Events(_Points):
    """A row for each sound event in each 100 ms frame. x, y and z are a unit vector towards it."""

    HOLDS = "events"

    frame: Integers = column(np.int64, 0)
    sound_class: Integers = column(np.int64, 0)
    # As written, in metres or centimetres; NaN where the input gives none.
    distance: Floats = column(np.float64, np.nan)
    # Whether a header named the distance's unit. Such rows are already converted to metres.
    in_metres: Flags = column(bool, False)
    # 1 for a source that the camera sees and 0 for one that it does not; NaN where the input does not say.
    onscreen: Floats = column(np.float64, np.nan)

    def summarised(self) -> Reading:
        return super().summarised().spanning(self.frame * EVENT_FRAME, (self.frame + 1) * EVENT_FRAME)

    @property
    def sounding(self) -> "Events":
        return self.take(self.sound_class != NO_EVENT) if (self.sound_class == NO_EVENT).any() else self

    @cached_property
    def digest(self) -> str:
        return super().digest if (sounding := self.sounding) is self else sounding.digest

    def digested_columns(self) -> Iterable[Labels | Array]:
        return (each for each in super().digested_columns() if each is not self.in_metres and each is not self.onscreen)
