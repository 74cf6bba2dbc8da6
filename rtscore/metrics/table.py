"""The table of metrics. Commands, `score`, `compare`, plans and reports are all driven by it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import import_module
from types import ModuleType
from typing import Any

from rtscore.metrics.settings import EventSettings, PositionSettings, TrialSettings, TurnSettings, WordSettings
from rtscore.model.counts import Counts
from rtscore.model.errors import InputError
from rtscore.model.facets import DURATION, LABEL, OVERLAP, SPEAKER
from rtscore.model.lazy import imported
from rtscore.model.result import Score
from rtscore.model.settings import Option, Settings

FAMILIES: dict[str, type[Settings]] = {
    "diarization": TurnSettings,
    "words": WordSettings,
    "localization": PositionSettings,
    "events": EventSettings,
    "language": TrialSettings,
}


@dataclass(frozen=True)
class Metric:
    """One metric. Its module, `metrics/<family>/<name>.py`, has `score(pair, settings)`, and may have:

    - `check(pairing, settings)`, to refuse inputs that are wrong as a whole;
    - `score_batch(pairing, settings)`, for inputs that are quicker scored together;
    - `overall(total, recordings, settings)`, for findings over all recordings;
    - `score_files(first, second, settings)` instead of all these, if its inputs do not hold recordings.
    """

    name: str
    family: str
    summary: str
    # The facts that both sides must have: see `Table.facts`.
    needs: str
    # The fields of the family's settings that apply, besides those of every metric.
    takes: str
    # What tables show, the headline measure first.
    shows: str
    # Its counts, as "module:class" within the family, and the one that says how much was scored.
    counts: str
    size: str
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # How a recording's counts can be split further.
    facets: tuple[str, ...] = ()
    # Facts that only the reference must have.
    reference_needs: str = ""

    @property
    def headline(self) -> str:
        return self.shows.split()[0]

    @property
    def module(self) -> ModuleType:
        return import_module(f"rtscore.metrics.{self.family}.{self.name}")

    @property
    def fields(self) -> list[str]:
        shared = list(Settings.options()) if self.reads_recordings else ["encoding"]
        return [*self.takes.split(), *shared]

    @property
    def options(self) -> dict[str, Option]:
        declared = FAMILIES[self.family].options()
        return {name: declared[name] for name in self.fields if name in declared}

    @property
    def counts_type(self) -> type[Counts]:
        counts: type[Counts] = imported(f"metrics.{self.family}.{self.counts}")
        return counts

    @property
    def reads_recordings(self) -> bool:
        return self.family != "language"

    def overall(self, total: Counts, recordings: Mapping[str, Score], settings: Settings) -> dict[str, Any]:
        """Values, or functions that give them. The word metrics share theirs."""
        find = (
            imported("metrics.words.findings:overall")
            if self.family == "words"
            else getattr(self.module, "overall", None)
        )
        return find(total, recordings, settings) if find else {}

    def facts_needed(self, role: str) -> list[str]:
        return self.needs.split() + (self.reference_needs.split() if role == "reference" else [])


_TIME = "collar skip_overlap region merge_turns"
_TEXT = (
    "normalize glm characters keep_latin costs overlap_limit ignore_gaps keywords severity beyond semantic_model "
    "ties markup literal_phrases lexical_only file_order csrfilt"
)
_EDITS = "error_rate reference_words errors substitutions deletions insertions"
_ALL_FACETS = (SPEAKER, OVERLAP, DURATION, LABEL)


def _words(name: str, summary: str, needs: str, takes: str = "", shows: str = "", **more: Any) -> Metric:
    return Metric(
        name,
        "words",
        summary,
        needs,
        f"{takes} {_TEXT}",
        f"{_EDITS} {shows}",
        "counts:WordCounts",
        "reference_words",
        facets=_ALL_FACETS,
        **more,
    )


_TABLE = [
    Metric(
        "der",
        "diarization",
        "Diarization error rate: who spoke when.",
        needs="times speakers",
        takes=f"{_TIME} identify map_after_collar",
        shows="error_rate scored missed false_alarm confusion",
        counts="der:DerCounts",
        size="scored",
        facets=_ALL_FACETS,
    ),
    Metric(
        "sad",
        "diarization",
        "Speech activity error: speech against non-speech.",
        needs="times",
        takes=f"{_TIME} miss_weight false_alarm_weight",
        shows="error_rate scored missed false_alarm f_score detection_cost",
        counts="sad:SadCounts",
        size="scored",
        facets=_ALL_FACETS,
    ),
    Metric(
        "jer",
        "diarization",
        "Jaccard error rate: diarization with every speaker weighing the same.",
        needs="times speakers",
        takes=f"{_TIME} identify map_after_collar frame",
        shows="error_rate reference_speakers",
        counts="jer:JerCounts",
        size="reference_speakers",
        facets=(SPEAKER,),
    ),
    Metric(
        "clustering",
        "diarization",
        "B-cubed, purity, coverage and information measures of a diarization.",
        needs="times speakers",
        takes=f"{_TIME} frame",
        shows="b3_f1 b3_precision b3_recall purity coverage nmi",
        counts="clustering:ClusteringCounts",
        size="scored",
    ),
    Metric(
        "overlap",
        "diarization",
        "Detection of time in which several people speak.",
        needs="times speakers",
        takes="collar region merge_turns",
        shows="f_score precision recall",
        counts="overlap:OverlapCounts",
        size="reference_overlap",
    ),
    Metric(
        "changes",
        "diarization",
        "Detection of speaker changes.",
        needs="times speakers",
        takes="tolerance region",
        shows="f_score precision recall reference_changes",
        counts="changes:ChangeCounts",
        size="reference_changes",
    ),
    _words(
        "wer",
        "Word error rate of one stream against any number of simultaneous speakers.",
        needs="words",
        takes="collar grouping",
        defaults={"collar": 2.0},
    ),
    _words("cpwer", "Word error rate speaker by speaker, under the best speaker mapping.", needs="words speakers"),
    _words(
        "tcpwer",
        "cpWER in which words pair only if they are close in time.",
        needs="words speakers times",
        takes="collar",
        defaults={"collar": 5.0},
    ),
    _words(
        "orcwer",
        "Word error rate with each reference utterance given to its best hypothesis stream.",
        needs="words",
        reference_needs="speakers",
    ),
    _words(
        "tcorcwer",
        "ORC-WER in which words pair only if they are close in time.",
        needs="words times",
        reference_needs="speakers",
        takes="collar",
        defaults={"collar": 5.0},
    ),
    _words(
        "sawer",
        "NIST's speaker-attributed word error rate.",
        needs="words speakers times",
        takes="collar grouping",
        shows="speaker_errors",
        defaults={"collar": 2.0},
    ),
    Metric(
        "sloc",
        "localization",
        "Where the talker stood: RT-05S source localization.",
        needs="positions",
        takes="unit dimensions lecturer skip_noise radius array",
        shows="rmse rmse_fine pcor deletion_rate false_alarm_rate",
        counts="sloc:SlocCounts",
        size="located_frames",
        facets=(SPEAKER,),
    ),
    Metric(
        "track",
        "localization",
        "Tracking of several talkers: CLEAR MOT, OSPA and GOSPA.",
        needs="positions",
        takes="unit dimensions max_distance ospa_cutoff ospa_order fixed_window",
        shows="mota motp a_mota misses false_positives mismatches ospa",
        counts="track:TrackCounts",
        size="reference_positions",
    ),
    Metric(
        "seld",
        "events",
        "Sound event localization and detection, as DCASE scores it.",
        needs="events",
        takes="max_angle max_distance_error classes",
        shows="f_score angle_error distance_error macro_f_score",
        counts="seld:SeldCounts",
        size="reference_events",
    ),
    Metric(
        "cavg",
        "language",
        "Language detection cost, as in NIST's LRE09.",
        needs="trials",
        takes="open_set",
        shows="cavg min_cavg segments",
        counts="cavg:LanguageCounts",
        size="segments",
    ),
]
METRICS = {metric.name: metric for metric in _TABLE}


def metric_named(name: str) -> Metric:
    if (metric := METRICS.get(str(name).lower())) is None:
        raise InputError(f"{name!r} is not a metric. Choose one of {', '.join(METRICS)}")
    return metric
