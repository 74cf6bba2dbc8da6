"""The options that the metrics of positions and of directions share."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from numbers import Real

from rtscore.formats.tables.headers import MILLIMETRES
from rtscore.model import limits
from rtscore.model.errors import InputError
from rtscore.model.facts import Fact
from rtscore.model.options import Options, option
from rtscore.model.table import Table

USUAL_ACTIVITY = 0.5

Triple = tuple[float, float, float]
# In the unit of the reference, or else in millimetres and followed by "mm".
Place = Triple | tuple[float, float, float, str]


def _numbers(value: str | float | Iterable[float]) -> list[float]:
    parts = value.split(",") if isinstance(value, str) else [value] if isinstance(value, Real | float) else value
    numbers = [float(each) for each in parts]
    if not math.isfinite(sum(numbers)):
        raise ValueError(value)
    return numbers


def point(value: str | Iterable[float]) -> Triple:
    x, y, z = _numbers(value)
    return x, y, z


def place(value: str | Iterable[float | str]) -> Place:
    """A point that may name its unit, after the last number or after each: 3,2,0m."""
    text = (value if isinstance(value, str) else ",".join(map(str, value))).lower().strip()
    if not (last := re.search(r"[mc]?m$", text)):
        return point(text)
    x, y, z = (each * MILLIMETRES[last[0]] for each in point(text.replace(last[0], "").rstrip(", ")))
    return x, y, z, "mm"


def _translation(value: str | Iterable[float]) -> Triple:
    return place(value)[:3]


def rotation(value: str | float | Iterable[float]) -> Triple:
    """Yaw, pitch and roll, or yaw alone."""
    angles = _numbers(value)
    return point([*angles, 0, 0] if len(angles) == 1 else angles)


def _axes(value: object) -> str:
    axes = re.sub(r"[+\s]", "", str(value).lower()).split(",")
    if sorted(axis.removeprefix("-") for axis in axes) != list("xyz"):
        raise ValueError(value)
    return ",".join(axes)


def load_input(value: object, reading: Options, *, wanted: Fact) -> Table:
    """The options that name a side's format or unit are not about a third input."""
    from rtscore.formats.loading import load
    from rtscore.formats.options import ReadingOptions

    assert isinstance(reading, ReadingOptions)
    shared = ReadingOptions(encoding=reading.encoding, speech_labels=reading.speech_labels)
    return load(value, "input", shared, wants_words=False, wanted=(wanted,))


@dataclass(frozen=True, eq=False)
class FrameOptions(Options):
    """What brings ground truth and estimates onto one clock and into one frame."""

    unit: str | None = option(None, "The unit of both files' coordinates (mm).", choices=("mm", "cm", "m"))
    speech: Table | None = option(
        None,
        "Who speaks when, as any file of turns. The reference then only says where they are.",
        load=partial(load_input, wanted=Fact.TIMES),
    )
    ref_axes: str | None = option(
        None, "The reference's axes that become x, y and z: x,-z,y if y is up.", metavar="x,-z,y", parse=_axes
    )
    repeats: str | None = option(
        None,
        "Whether a track's exact repeats are lost tracking or a still talker, where that is in doubt.",
        choices=("lost", "still"),
    )
    hyp_offset: float = option(
        0.0,
        "Add this to the hypothesis's times.",
        metavar="SECONDS",
        minimum=-limits.SECONDS,
        maximum=limits.SECONDS,
        of_system=True,
    )
    hyp_axes: str | None = option(
        None, "The hypothesis's axes that become x, y and z.", metavar="x,-z,y", parse=_axes, of_system=True
    )
    hyp_rotation: Triple | None = option(
        None,
        "Turn the hypothesis by these degrees, after --hyp-axes.",
        metavar="YAW[,PITCH,ROLL]",
        parse=rotation,
        of_system=True,
    )
    hyp_translation: Triple | None = option(
        None,
        "Move the hypothesis by this much, after turning it: in millimetres, or as in 3,2,0m.",
        metavar="X,Y,Z",
        parse=_translation,
        of_system=True,
    )
    fit: str | None = option(
        None,
        "Fit the offset or the transform to the very data that are scored, which flatters them. See calibrate.",
        choices=("offset", "transform", "both"),
    )


@dataclass(frozen=True, eq=False)
class ArrayOptions(FrameOptions):
    array: Place | None = option(
        None,
        "Measure angles as seen from this point, in the reference's unit or as in 3,2,0m.",
        metavar="X,Y,Z",
        parse=place,
    )
    array_axes: str | None = option(
        None,
        "Whether --array is in the axes of the file of positions, or in those that --ref-axes or --hyp-axes make.",
        choices=("file", "exchanged"),
    )

    def __post_init__(self) -> None:
        if self.array_axes and not self.array:
            raise InputError("--array-axes acts only with --array. Leave it out")


@dataclass(frozen=True, eq=False)
class PositionOptions(FrameOptions):
    dimensions: int = option(3, "Measure distance in 3 dimensions, or in x and y alone.", minimum=2, maximum=3)
