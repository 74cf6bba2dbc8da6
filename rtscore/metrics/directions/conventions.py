"""How a file writes a direction: where azimuth 0 lies, which way it turns, the vertical angle, and the unit."""

import re
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from rtscore.model.positions import Positions
from rtscore.model.times import Floats

_ZEROS = {"+x": 0, "+y": 90, "-x": 180, "-y": 270}
# The words for each field of a `Convention`. The first is DCASE's.
_WORDS = (tuple(_ZEROS), ("anticlockwise", "clockwise"), ("elevation", "colatitude"), ("deg", "rad"))
_STANDS_FOR = {
    "dcase": "+x,anticlockwise,elevation,deg",
    "locata": "+y,anticlockwise,colatitude,rad",
    "pyroomacoustics": "+x,anticlockwise,colatitude,rad",
    "cross3d": "+x,anticlockwise,colatitude,rad",
    "fn-ssl": "+x,anticlockwise,colatitude,deg",
    **{"x": "+x", "y": "+y", "counterclockwise": "anticlockwise", "degrees": "deg", "radians": "rad"},
}
PRESETS = tuple(name for name, words in _STANDS_FOR.items() if "," in words)
CHOICES = f"{', '.join(PRESETS)}; or any of +x|+y|-x|-y, clockwise, colatitude and deg|rad, between commas"


class Convention(NamedTuple):
    zero: str = "+x"
    turning: str = "anticlockwise"
    vertical: str = "elevation"
    # Empty where nobody has said, and degrees are assumed.
    unit: str = ""

    def __str__(self) -> str:
        words = ",".join(self._replace(unit=self.unit or "deg"))
        changed = ",".join(word for word, choices in zip(self, _WORDS, strict=True) if word in choices[1:])
        return next((name for name in PRESETS if _STANDS_FOR[name] == words), changed)

    def angles(self, rows: Positions) -> tuple[Floats, Floats]:
        """Azimuth and elevation in DCASE's convention. What a header says of the unit or of colatitude holds."""
        scale = np.where(rows.in_degrees | (self.unit != "rad"), 1, np.degrees(1))
        azimuth = _ZEROS[self.zero] + rows.azimuth * scale * (-1 if self.turning == "clockwise" else 1)
        vertical = 90 - rows.elevation * scale if self.vertical == "colatitude" else rows.elevation * scale
        return azimuth, np.where(np.isnan(rows.colatitude), vertical, 90 - rows.colatitude * scale)


def convention_of(text: str | None) -> Convention:
    """A later word beats an earlier one, as in locata,deg."""
    fields = list(Convention())
    for given in re.split(r"\s*,\s*", text.strip().lower()) if text else ():
        for word in _STANDS_FOR.get(given, given).split(","):
            fields[[word in choices for choices in _WORDS].index(True)] = word
    return Convention(*fields)


def convention_for(rows: Positions, text: str | None) -> Convention:
    """The words amend the convention of the rows' format. Only LOCATA's has one of its own."""
    return convention_of(f"locata,{text or 'locata'}" if rows.gives("from_array") else text)


def name_for(rows: Positions, convention: Convention) -> str:
    """What to give as the option for these rows."""
    name = str(convention)
    return name if convention_for(rows, name) == convention_of(name) or name in PRESETS else f"dcase,{name}"


def checked_convention(value: object) -> str:
    convention_of(text := str(value).lower().replace(" ", "") or "?")
    return text


def every_convention() -> Iterator[Convention]:
    return (Convention(*words) for words in product(*_WORDS))


def vectors_of(azimuth: Floats, elevation: Floats) -> Floats:
    """Unit vectors. Without an elevation, z is NaN."""
    around, up = np.radians(azimuth % 360), np.radians(elevation)
    across = np.cos(np.nan_to_num(up))
    return np.column_stack([across * np.cos(around), across * np.sin(around), np.sin(up)])


def angles_of(vectors: Floats) -> Floats:
    """A row of azimuth and elevation for each, in degrees."""
    x, y, z = vectors.T
    return np.column_stack([np.degrees(np.arctan2(y, x)), np.degrees(np.arctan2(z, np.hypot(x, y)))])


def angle_between(first: Floats, second: Floats) -> Floats:
    """The arccos of the dot product, in degrees, in a form that stays exact near 0."""
    return np.asarray(np.degrees(np.arctan2(np.linalg.norm(np.cross(first, second), axis=1), (first * second).sum(1))))


def errors_between(truth: Floats, estimates: Floats) -> Floats:
    """A row of angle, azimuth and elevation error for each. Rounding keeps an error of exactly 20° within 20°."""
    apart = np.abs((angles_of(estimates) - angles_of(truth) + 180) % 360 - 180)
    return np.column_stack([angle_between(truth, estimates), apart]).round(8)
