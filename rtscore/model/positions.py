"""Where talkers and other sound sources are."""

from dataclasses import dataclass

import numpy as np

from rtscore.model.table import Labels, Table, column
from rtscore.model.times import Floats, Integers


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


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Events(_Points):
    """A row for each sound event in each 100 ms frame. x, y and z are a unit vector towards it."""

    HOLDS = "events"

    frame: Integers = column(np.int64, 0)
    sound_class: Integers = column(np.int64, 0)
    # As written, in metres or centimetres; NaN where the input gives none.
    distance: Floats = column(np.float64, np.nan)
