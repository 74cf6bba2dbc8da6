"""The options and conventions of each family of metrics."""

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from rtscore.model.settings import Settings, option

if TYPE_CHECKING:
    from rtscore.formats.word_lists import Keywords, Severities
    from rtscore.text.glm import Glm


@dataclass(frozen=True, eq=False)
class TurnSettings(Settings):
    collar: float = option(
        0.0,
        float,
        "Seconds left unscored on each side of every reference turn boundary (0).",
        metavar="SECONDS",
        maximum=1e6,
    )
    skip_overlap: bool = option(False, bool, "Leave out time in which reference turns overlap.")
    identify: bool = option(False, bool, "Take speaker names as given, with no mapping: identification scoring.")
    miss_weight: float = option(0.75, float, "Weight of the miss rate in the detection cost (0.75).")
    false_alarm_weight: float = option(0.25, float, "Weight of the false-alarm rate in the detection cost (0.25).")
    tolerance: float = option(
        0.5, float, "How far a speaker change may lie from the reference's (0.5).", metavar="SECONDS", maximum=1e6
    )
    # What is scored without a UEM: the extent of "both" sides, or of the "reference" as in md-eval.
    region: str = "both"
    # pyannote maps speakers on the time that is left after collars and overlap are taken out.
    map_after_collar: bool = False
    # dscore trims turns to the UEM and merges a speaker's overlapping ones before it lays collars.
    merge_turns: bool = False
    # dscore samples time at the start of frames of this many seconds. 0 is exact time.
    frame: float = 0.0


@dataclass(frozen=True, eq=False)
class WordSettings(Settings):
    collar: float | None = option(
        None,
        float,
        "How far apart two words may lie and still pair (wer, sawer: 2; tcpwer, tcorcwer: 5). inf lifts it.",
        metavar="SECONDS",
        maximum=math.inf,
    )
    normalize: str = option(
        "basic", str, "How words are made comparable (basic).", choices=("none", "case", "basic", "english")
    )
    glm: "Glm | None" = option(
        None, "file", "Rewrite both sides by these NIST mapping rules.", reader="formats.glm:read"
    )
    characters: bool = option(False, bool, "Score characters instead of words.")
    keep_latin: bool = option(False, bool, "Score characters, but keep Latin words and numbers whole.")
    costs: str = option(
        "unit", str, "Substitution, deletion and insertion cost 1, 1, 1 (unit) or 4, 3, 3.", choices=("unit", "nist")
    )
    overlap_limit: int | None = option(
        None, int, "Leave out chains of overlapping segments with more speakers than this.", metavar="N", minimum=1
    )
    ignore_gaps: bool = option(False, bool, "Leave out hypothesis words that fall between reference segments.")
    keywords: "Keywords | None" = option(
        None, "file", "Score these words and phrases, one to a line.", reader="formats.word_lists:read_keywords"
    )
    severity: "Severities | None" = option(
        None, "file", "Weight errors by this table of word and weight.", reader="formats.word_lists:read_severities"
    )
    beyond: bool = option(False, bool, "Also score entities, numbers, punctuation, capitals and editing burden.")
    semantic_model: str | None = option(
        None, str, "Measure semantic distance with this sentence-embedding model.", metavar="NAME|FOLDER"
    )
    # Which words may pair: those within the "collar", or those in one group of "asclite" or "sclite".
    grouping: str = "collar"
    # Which of several equally cheap alignments is taken: "fewest-substitutions", or that of a tool.
    ties: str = "fewest-substitutions"
    markup: bool = True
    # Whether parentheses around several words are text.
    literal_phrases: bool = False
    # Whether typed hypothesis rows other than `lex` are dropped.
    lexical_only: bool = False
    # Whether rows that start together stay in file order.
    file_order: bool = False
    # Whether a GLM sees each CTM row alone and is followed by splitting at hyphens.
    csrfilt: bool = False

    @classmethod
    def combine(cls, inherited: dict[str, Any], given: dict[str, Any]) -> dict[str, Any]:
        # A collar and a protocol's groups are two answers to one question, which only wer and sawer ask.
        grouped = "grouping" in inherited and "collar" not in given
        return inherited | ({"collar": None} if grouped else {"grouping": "collar"}) | given


def _point(value: Any) -> tuple[float, float, float]:
    x, y, z = map(float, value.split(",") if isinstance(value, str) else value)
    if not math.isfinite(x + y + z):
        raise ValueError(value)
    return x, y, z


@dataclass(frozen=True, eq=False)
class PositionSettings(Settings):
    unit: str | None = option(None, str, "The unit of both files' coordinates (mm).", choices=("mm", "cm", "m"))
    dimensions: int = option(3, int, "Measure distance in 3 dimensions, or in x and y alone (3).", minimum=2, maximum=3)
    lecturer: str | None = option(None, str, "The lecturer's id (whoever speaks most).", metavar="ID")
    skip_noise: bool = option(False, bool, "Leave out frames of speech with noise.")
    radius: float = option(500.0, float, "Report the share of frames located this well (500).", metavar="MM")
    array: tuple[float, float, float] | None = option(
        None,
        str,
        "Report azimuth and elevation error about this point, in the files' unit.",
        metavar="X,Y,Z",
        parse=_point,
    )
    max_distance: float = option(500.0, float, "How far apart two positions may be and still pair (500).", metavar="MM")
    ospa_cutoff: float = option(500.0, float, "The cut-off c of OSPA and GOSPA (500).", metavar="MM", minimum=1)
    ospa_order: float = option(1.0, float, "The order p of OSPA and GOSPA (1).", minimum=1, maximum=10)
    # Whether the nearest hypothesis line may be half a second away even where both files are denser.
    fixed_window: bool = False


@dataclass(frozen=True, eq=False)
class EventSettings(Settings):
    max_angle: float = option(20.0, float, "The largest angle error of a hit (20).", metavar="DEGREES", maximum=180)
    max_distance_error: float = option(
        1.0, float, "The largest relative distance error of a hit (1). inf lifts it.", maximum=math.inf
    )
    classes: int | None = option(
        None,
        int,
        "Average over this many classes, as DCASE does (those that occur).",
        metavar="N",
        minimum=1,
        maximum=10_000,
    )


@dataclass(frozen=True, eq=False)
class TrialSettings(Settings):
    open_set: bool = option(False, bool, "Score segments in other languages too, with prior 0.2.")
