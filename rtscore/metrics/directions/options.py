"""The options of `doa`."""

from dataclasses import dataclass
from functools import partial

from rtscore.metrics.directions.conventions import CHOICES, checked_convention
from rtscore.metrics.localization.array_unit import names_unit
from rtscore.metrics.localization.options import USUAL_ACTIVITY, ArrayOptions, Triple, load_input, rotation
from rtscore.model.facts import Fact
from rtscore.model.options import option
from rtscore.model.positions import Positions
from rtscore.model.reading import METRES_ASSUMED
from rtscore.model.table import Table

_CONVENTION = "PRESET|WORDS"


@dataclass(frozen=True, eq=False)
class DoaOptions(ArrayOptions):
    tolerance: float = option(
        20.0,
        "Report the share of speech located this well.",
        metavar="DEGREES",
        maximum=180,
        name_in_score="angle_tolerance",
    )
    array_track: Table | None = option(
        None,
        "See positions from an array that moves so: a TUM trajectory, or a table of positions.",
        load=partial(load_input, wanted=Fact.POSITIONS),
    )
    array_rotation: Triple | None = option(
        None, "How the array is turned in the room, or on its tracked body.", metavar="YAW[,PITCH,ROLL]", parse=rotation
    )
    azimuth_only: bool = option(False, "Ignore elevation, as where a side gives none.")
    fold: float | None = option(
        None,
        "Take front and back as one, for a linear array that lies along this azimuth.",
        type=float,
        metavar="DEGREES",
        minimum=-360,
        maximum=360,
    )
    ref_convention: str | None = option(
        None, f"How the reference writes angles (dcase): {CHOICES}.", metavar=_CONVENTION, parse=checked_convention
    )
    hyp_convention: str | None = option(
        None,
        "How the hypothesis writes angles, in the terms of --ref-convention.",
        metavar=_CONVENTION,
        parse=checked_convention,
        of_system=True,
    )
    min_activity: float | None = option(
        None, f"Drop estimates whose activity is less ({USUAL_ACTIVITY}).", type=float, metavar="SCORE", of_system=True
    )
    # Whether estimates are paired by azimuth at the reference's own times, within the tolerance, as in LOCATA.
    at_required_times: bool = False

    @property
    def fits_array(self) -> bool:
        """Folded estimates cannot be turned, so the array is turned instead."""
        return self.fold is not None and self.fit in ("transform", "both")

    @property
    def names_array_unit(self) -> bool:
        track = self.array_track
        if isinstance(track, Positions):
            return bool(track.header_unit.all()) and METRES_ASSUMED not in track.remarks.notes
        return names_unit(self.array)
