"""The options that ask for evidence beside a score. None of them changes the score."""

from dataclasses import dataclass
from typing import Any

from rtscore.model.settings import Options, option


@dataclass(frozen=True, eq=False)
class Evidence(Options):
    by: tuple[str, ...] = option(
        (),
        list,
        "Slice by a metadata column, an STM label category, or one of speaker, overlap, duration and "
        "recording_duration that the metric knows. Give two to cross them.",
        metavar="COLUMN",
    )
    metadata: Any = option(None, "file", "A CSV with a row for each recording, speaker, or speaker in a recording.")
    metadata_key: tuple[str, ...] = option(
        (), list, "The metadata column of ids, where its values do not tell.", metavar="COLUMN"
    )
    intervals: bool = option(False, bool, "Give a 95% interval for the pooled score. Slices always have them.")
    resample_by: str | None = option(
        None, str, "Resample this metadata column's groups, where recordings are not independent.", metavar="COLUMN"
    )
    resamples: int = option(10_000, int, "Resamples for intervals and tests (10000).", minimum=100, maximum=1_000_000)
    seed: int = option(0, int, "Seed for resampling (0).")
