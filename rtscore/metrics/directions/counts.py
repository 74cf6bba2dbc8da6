"""What `doa` counts. Time is in seconds, summed over talkers, and errors are in degrees."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from rtscore.metrics.localization.judgement import root, weighted_percentile
from rtscore.model.counts import Counts, count, group, samples
from rtscore.model.measures import HIGHER, LOWER, SECONDS, Answered, measure, ratio
from rtscore.model.times import Floats, Integers, Intervals

_NONE_LOCATED = "no speech has an estimate"
_NO_SPEECH = "nobody speaks"
_NOT_SINGLE = "no recording with one source has an estimate"


def _answered(seconds: Callable[["DoaCounts"], float], beside: tuple[str, ...]) -> Answered:
    """Estimates beyond the number of talkers count against what was answered, or a system could win by giving many."""
    return Answered(
        lambda c: ratio(seconds(c) - c.declined_seconds, c.speech + c.extra),
        "the speech and extra estimates",
        beside,
        declined=lambda c: ratio(c.declined_seconds, c.speech + c.extra),
    )


_LOCATED = _answered(lambda c: c.located, ("miss_rate", "extra_rate", "false_alarm_rate"))
_UNHEDGED = _answered(lambda c: c.located + c.missed, ("extra_rate",))


@dataclass(frozen=True)
class LocataCounts(Counts):
    """Each sum is of values that weigh equally: those of periods of speech, of sources, of recordings or of times."""

    periods: int = 0
    detection_sum: float = 0.0
    detected_sources: int = 0
    latency_sum: float = 0.0
    rated_sources: int = 0
    swap_rate_sum: float = 0.0
    fragmentation_rate_sum: float = 0.0
    rated_recordings: int = 0
    false_rate_sum: float = 0.0
    spoken_recordings: int = 0
    false_rate_in_speech_sum: float = 0.0
    ungated_periods: int = 0
    ungated_azimuth_sum: float = 0.0
    ungated_elevation_periods: int = 0
    ungated_elevation_sum: float = 0.0
    ospa_times: int = 0
    ospa_1_sum: float = 0.0
    ospa_1_5_sum: float = 0.0
    ospa_2_sum: float = 0.0
    ospa_5_sum: float = 0.0

    @measure(_NO_SPEECH, better=HIGHER, answered=_UNHEDGED)
    def detection_probability(self) -> float | None:
        return ratio(self.detection_sum, self.periods)

    @measure("no recording has two times", better=LOWER, unit="/s")
    def false_estimates(self) -> float | None:
        return ratio(self.false_rate_sum, self.rated_recordings)

    @measure(_NO_SPEECH, better=LOWER, unit="/s")
    def false_estimates_in_speech(self) -> float | None:
        return ratio(self.false_rate_in_speech_sum, self.spoken_recordings)

    @measure(_NONE_LOCATED, better=LOWER, unit=SECONDS, answered=_LOCATED)
    def latency(self) -> float | None:
        return ratio(self.latency_sum, self.detected_sources)

    @measure(_NO_SPEECH, better=LOWER, unit="/s", answered=_LOCATED)
    def fragmentation_rate(self) -> float | None:
        return ratio(self.fragmentation_rate_sum, self.rated_sources)

    @measure(_NO_SPEECH, better=LOWER, unit="/s", answered=_LOCATED)
    def swap_rate(self) -> float | None:
        return ratio(self.swap_rate_sum, self.rated_sources)

    @measure(_NOT_SINGLE, better=LOWER, unit="°", answered=_LOCATED)
    def ungated_azimuth_error(self) -> float | None:
        return ratio(self.ungated_azimuth_sum, self.ungated_periods)

    @measure(f"{_NOT_SINGLE} of elevation", better=LOWER, unit="°", answered=_LOCATED)
    def ungated_elevation_error(self) -> float | None:
        return ratio(self.ungated_elevation_sum, self.ungated_elevation_periods)

    @measure(_NO_SPEECH, better=LOWER, unit="°", label="OSPA p=1")
    def ospa_1(self) -> float | None:
        return ratio(self.ospa_1_sum, self.ospa_times)

    @measure(_NO_SPEECH, better=LOWER, unit="°", label="OSPA p=1.5")
    def ospa_1_5(self) -> float | None:
        return ratio(self.ospa_1_5_sum, self.ospa_times)

    @measure(_NO_SPEECH, better=LOWER, unit="°", label="OSPA p=2")
    def ospa_2(self) -> float | None:
        return ratio(self.ospa_2_sum, self.ospa_times)

    @measure(_NO_SPEECH, better=LOWER, unit="°", label="OSPA p=5")
    def ospa_5(self) -> float | None:
        return ratio(self.ospa_5_sum, self.ospa_times)


@dataclass(frozen=True)
class DoaCounts(Counts):
    located: float = count(unit=SECONDS, better=HIGHER)
    missed: float = count(unit=SECONDS, better=LOWER)
    within_tolerance: float = count(unit=SECONDS, better=HIGHER, answered=_UNHEDGED)
    # Speech that is located by an estimate nearby, though the system's own rows for it are empty.
    declined_seconds: float = count(unit=SECONDS, note="", may_be_unsaved=True)
    # What the estimates are worth that have no talker: while others speak, and in silence.
    extra: float = count(unit=SECONDS, better=LOWER)
    false_alarms: float = count(unit=SECONDS, better=LOWER)
    silence: float = count(unit=SECONDS)
    # An error weighs the time that it stands for. In LOCATA, each period of speech weighs 1 in all.
    weight_sum: float = 0.0
    angle_sum: float = 0.0
    angle_squares: float = 0.0
    azimuth_sum: float = 0.0
    elevation_weight_sum: float = 0.0
    elevation_sum: float = 0.0
    # Left out: time and estimates where the reference does not place every talker, and the speech that is not tracked.
    # Turns that fall wholly between two estimates.
    unjudged_seconds: float = count(unit=SECONDS, note="")
    unscored_seconds: float = count(unit=SECONDS, note="")
    unscored_estimates: int = count(note="")
    lost_seconds: float = count(unit=SECONDS, note="")
    # A row of angle and weight for each error.
    errors: Floats = samples(np.empty((0, 2)))
    locata: LocataCounts | None = group(LocataCounts)

    @classmethod
    def of_errors(cls, errors: Floats, weight: Floats, is_flat: bool) -> "DoaCounts":
        """`errors` has a row of angle, azimuth and elevation error for each weight."""
        angle, azimuth, elevation = (weight @ errors).tolist()
        return cls(
            weight_sum=float(weight.sum()),
            angle_sum=angle,
            angle_squares=float(weight @ errors[:, 0] ** 2),
            azimuth_sum=azimuth,
            elevation_weight_sum=0.0 if is_flat else float(weight.sum()),
            elevation_sum=elevation,
            errors=np.column_stack([errors[:, 0], weight]),
        )

    @measure(_NONE_LOCATED, better=LOWER, unit="°", answered=_LOCATED)
    def angle_error(self) -> float | None:
        return ratio(self.angle_sum, self.weight_sum)

    @measure(_NONE_LOCATED, better=LOWER, unit="°", answered=_LOCATED, label="RMS")
    def rms_angle_error(self) -> float | None:
        return root(ratio(self.angle_squares, self.weight_sum))

    @measure(_NONE_LOCATED, better=LOWER, unit="°", answered=_LOCATED)
    def azimuth_error(self) -> float | None:
        return ratio(self.azimuth_sum, self.weight_sum)

    @measure("no elevation was compared", better=LOWER, unit="°", answered=_LOCATED)
    def elevation_error(self) -> float | None:
        return ratio(self.elevation_sum, self.elevation_weight_sum)

    @measure(_NO_SPEECH, better=HIGHER, answered=_UNHEDGED, label="within tolerance")
    def share_within_tolerance(self) -> float | None:
        """Missed speech counts as outside, so that staying silent gains nothing."""
        return ratio(self.within_tolerance, self.speech)

    @measure(_NO_SPEECH, better=LOWER)
    def miss_rate(self) -> float | None:
        return ratio(self.missed, self.speech)

    @measure("the reference has no silence", better=LOWER)
    def false_alarm_rate(self) -> float | None:
        return ratio(self.false_alarms, self.silence)

    @measure(_NO_SPEECH, better=LOWER)
    def extra_rate(self) -> float | None:
        return ratio(self.extra, self.speech)

    @measure(_NONE_LOCATED, better=LOWER, unit="°", answered=_LOCATED)
    def median_error(self) -> float | None:
        return weighted_percentile(self.errors[:, 0], self.errors[:, 1], 50)

    @measure(_NONE_LOCATED, better=LOWER, unit="°", answered=_LOCATED)
    def p95_error(self) -> float | None:
        return weighted_percentile(self.errors[:, 0], self.errors[:, 1], 95)

    @measure(unit=SECONDS)
    def speech(self) -> float:
        return self.located + self.missed


class Findings(NamedTuple):
    """What either way of scoring finds in one recording."""

    # Each talker's counts under the speaker's code, and the rest under -1.
    counts: list[tuple[int, DoaCounts]]
    # The reference's entry and the estimate of each error.
    entries: Integers
    estimates: Integers
    # The speech that is missed, and the times of estimates without a talker.
    missed: Intervals
    false_alarms: Integers
