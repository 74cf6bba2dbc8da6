"""The options of `seld`, and what each year of DCASE sets."""

import math
from dataclasses import dataclass, replace

from rtscore.model.options import Options, option


@dataclass(frozen=True, eq=False)
class SeldOptions(Options):
    max_angle: float = option(20.0, "The largest angle error of a hit.", metavar="DEGREES", maximum=180)
    max_distance_error: float = option(
        1.0, "The largest relative distance error of a hit, or inf for any.", metavar="RATIO", maximum=math.inf
    )
    classes: int | None = option(
        None,
        "Average over this many classes, as DCASE does (those that occur).",
        type=int,
        metavar="N",
        minimum=1,
        maximum=10_000,
    )

    # Events are counted once in each second, and by direction alone.
    in_blocks: bool = False
    # Scoring stops before the reference's last frame, or at the end of the block that holds the frame before it.
    ends_with_reference: bool = False
    # Rows pair in the order of the file, which decides ties and a block's instances.
    file_order: bool = False
    # Every row has a distance, 0 is one, and all the recordings of a side have one unit.
    needs_distances: bool = False
    # An angle of exactly `max_angle` is too large.
    excludes_max_angle: bool = False
    # There is no elevation, back is mirrored to front, and on-screen flags are compared.
    stereo: bool = False
    # Frames have an error rate, a localization recall and a SELD score. Blocks always do.
    frame_seld_score: bool = False


_DCASE = SeldOptions(classes=13, ends_with_reference=True, file_order=True)
PROTOCOLS = {
    "dcase2023": replace(_DCASE, in_blocks=True, max_distance_error=math.inf),
    "dcase2024": replace(_DCASE, needs_distances=True, excludes_max_angle=True, frame_seld_score=True),
    "dcase2025": replace(_DCASE, needs_distances=True, stereo=True),
}
