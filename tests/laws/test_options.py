"""Options act and are signed, and a protocol keeps its word."""

import io
import json
import math
import random
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pytest

import rtscore
from rtscore import InputError
from rtscore.analysis.study import Study, system_options_of
from rtscore.formats.options import ReadingOptions
from rtscore.metrics.diarization.options import Extent
from rtscore.metrics.words.conventions import Grouping, Ties
from rtscore.scoring.job import job_options
from tests.laws.worlds import World, every_metric, every_protocol, kind_of
from tests.metrics.test_diarization import annotation
from tests.support import METRICS, PROTOCOLS, ctm, random_segments, rttm, run_here, stm, written

# A value for every option and convention. One that is missing here fails its test.
VALUES = {
    **{"collar": 0.3, "skip_overlap": True, "identify": True, "miss_weight": 0.1, "false_alarm_weight": 0.9},
    **{"threshold": 0.8, "tolerance": 9, "region": Extent.REFERENCE, "merge_turns": True, "map_after_collar": True},
    **{"frame": 0.5, "pool_silent_sides": True, "frame_score_threshold": 0.8, "turns_only": True},
    **{"count_self_overlap": True, "normalize": "none", "characters": True, "keep_latin": True, "costs": "nist"},
    **{"overlap_limit": 1, "ignore_gaps": True, "beyond": True, "grouping": Grouping.CHAINS, "ties": Ties.MEETEVAL},
    **{"markup": False, "hypothesis_markup": True, "literal_phrases": True, "lexical_only": True, "file_order": True},
    **{"csrfilt": True, "unit": "cm", "dimensions": 2, "lecturer": "B", "skip_noise": True, "radius": 5000},
    **{
        "array": "0,0,0",
        "framed": True,
        "max_distance": 5000,
        "ospa_cutoff": 90,
        "ospa_order": 2,
        "fixed_window": True,
    },
    **{"max_angle": 90, "max_distance_error": 0.1, "classes": 9, "open_set": True, "merge_channels": True},
    **{"optional_hypothesis_words_count": True, "typed_words_are_optional": False},
    **{"ref_axes": "y,x,z", "hyp_offset": 1, "hyp_axes": "y,x,z", "hyp_rotation": 9, "hyp_translation": "90,0,0"},
    **{"fit": "transform", "array_rotation": 9, "azimuth_only": True, "fold": 170, "min_activity": 0.9},
    **{"ref_convention": "clockwise", "hyp_convention": "clockwise", "at_required_times": True},
    **dict.fromkeys(("in_blocks", "ends_with_reference", "needs_distances", "excludes_max_angle"), True),
    **dict.fromkeys(("stereo", "frame_seld_score"), True),
    **dict.fromkeys(("fragments", "reference_parentheses", "hypothesis_parentheses"), False),
    "least_speaker_time": 3.0,
    **{"median": 3, "min_on": 1.5, "min_off": 1.5},
    **{"missing_confidence": 0.0, "omitted_words_are_right": True},
    **{"language": "en", "compounds": True, "count_spaces": True},
}
# What else must hold for a convention to have anything to act on.
ALONGSIDE = {"optional_hypothesis_words_count": {"hypothesis_markup": True}, "grouping": {"collar": None}}
ALONGSIDE["hypothesis_parentheses"] = {"hypothesis_markup": True}
FILES = {
    "glm": ("a.glm", ";;\nlate => early\n"),
    "keywords": ("keywords.txt", "budget\n"),
    "severity": ("severity.csv", "word,weight\nbudget,5\n"),
    "speech": ("turns.csv", "speaker,start,end\nA,0,3\n"),
    "array_track": ("array.tum", "".join(f"{n} 0.{n} 0.5 1 0 0 0 1\n" for n in range(10))),
    "uem": ("a.uem", "m0 1 0 1\n"),
}
TESTED_ELSEWHERE = {
    "protocol": "each of its conventions is an entry here, and its numbers are compared with its tool's",
    "semantic_model": "it needs a model, which the manual's example fetches",
    "reads_channels": "it only refuses",
    **dict.fromkeys(ReadingOptions.declared(), "it only says how to read the same facts"),
    **dict.fromkeys(("ref_time_unit", "hyp_time_unit", "speech_labels"), "the tests of reading hold it to its facts"),
    **dict.fromkeys(("step", "columns"), "frames cannot be scored without them, which the tests of frames hold"),
    **dict.fromkeys(("alternatives", "alternatives_are_branches", "bare_tokens"), "they need Rev's files"),
    **dict.fromkeys(("array_axes", "repeats"), "they settle a refusal, which the tests of misread pilots hold"),
    "jobs": "it must change nothing",
}
# These describe one system's output, so they are recorded beside the signature.
RECORDED = {"threshold", "median", "min_on", "min_off"}


def speaker(who, start, end, score="<NA>", channel=1, recording="m"):
    return f"SPEAKER {recording} {channel} {start} {end - start} <NA> <NA> {who} {score} <NA>\n"


def lexeme(start, word, kind, who="A"):
    return f"LEXEME m 1 {start} 0.5 {word} {kind} {who} <NA> <NA>\n"


def awkward_turns():
    """Pairs of inputs that show what the usual ones do not."""
    overlapping = speaker("A", 0, 6) + speaker("A", 4, 9) + speaker("B", 3, 7) + speaker("C", 9, 10)
    guessed = speaker("x", 0, 4.1) + speaker("y", 3.9, 12) + speaker("z", 11, 14) + speaker("x", 15, 16)
    yield ("a.rttm", overlapping + "NOSCORE m 1 3 2 <NA> <NA> <NA> <NA> <NA>\n"), ("b.rttm", guessed), {}
    yield ("a.rttm", overlapping), ("b.rttm", guessed), {"collar": 0.25}
    yield (
        ("a.rttm", overlapping),
        ("b.rttm", speaker("x", 0, 6) + speaker("y", 20, 21, recording="n")),
        {"uem": {"m": [(0, 9)], "n": [(0, 30)]}},
    )
    flickering = "".join(speaker("A", n, n + 0.5) for n in range(8)) + speaker("B", 9, 12)
    yield ("a.rttm", flickering), ("b.rttm", speaker("x", 0, 12)), {"collar": 0.2}
    yield ("a.rttm", speaker("A", 0, 1) + speaker("B", 1, 9)), ("b.rttm", speaker("x", 0, 3)), {}
    yield ("a.rttm", speaker("A", 0, 2)), ("b.rttm", "".join(speaker("s", n, n + 1, n / 4) for n in range(4))), {}
    frames = io.BytesIO()
    lanes = [[0.9, 0.1, 0.7, 0.7, 0.7, 0.7, 0, 0, 0, 0], [0, 0, 1, 0, 1, 0, 0, 1, 0, 1]]
    np.savez(frames, step=1, scores=np.transpose(lanes))
    yield ("a.rttm", overlapping), ("b.npz", frames.getvalue()), {}
    first = speaker("A", 0, 4)
    yield ("a.rttm", first + speaker("B", 2, 6, channel=2)), ("b.rttm", first + speaker("A", 2, 6, channel=2)), {}


def awkward_words():
    said = [("A", 0, 4, "(uh) (o k) e-mail late"), ("B", 5, 6, "a"), ("B", 5, 6, "b"), ("A", 8, 9, "a b")]
    heard = [("x", 0, 4, "(so) e mail"), ("y", 5, 6, "b a"), ("x", 6.5, 7, "c"), ("x", 8, 9, "b c")]
    yield ("a.stm", stm(said)), ("b.stm", stm(heard)), {}
    yield ("a.stm", stm(said)), ("b.stm", stm(heard)), {"glm": True}
    yield ("a.stm", stm([("A", 0, 9, "p q r a b")])), ("b.stm", stm([("x", 0, 9, "a b s t u")])), {}
    yield ("a.stm", stm([("A", 0, 9, "a")])), ("b.ctm", ctm([(1, "a", 1, "lex", "x"), (2, "uh", 1, "fp", "x")])), {}
    yield ("a.stm", "m 1 A 0 1 a\nm 2 B 2 3 b\n"), ("b.stm", "m 2 A 0 1 a\nm 1 A 2 3 b\n"), {}
    yield ("a.stm", stm([("A", 0, 9, "Late 你好 a")])), ("b.stm", stm([("x", 0, 9, "early 你 A")])), {}
    yield ("a.stm", stm([("A", 0, 9, "Hello 你")])), ("b.stm", stm([("x", 0, 9, "Hello你")])), {"normalize": "none"}
    yield ("a.stm", stm([("A", 0, 9, "th- a")])), ("b.stm", stm([("x", 0, 9, "the a")])), {}
    ours = [("A", 0, 4, "p q r"), ("B", 5, 6, "a b"), ("A", 6, 7, "z")]
    yield ("a.stm", stm(ours)), ("b.stm", stm([("x", 0, 7, "p q r (x) (y) b")])), {}
    ours, theirs = [("A", 0, 4, "p q r th-"), ("B", 5, 6, "z")], [("x", 0, 4, "p q r"), ("x", 5, 6, "the")]
    yield ("a.stm", stm(ours)), ("b.stm", stm(theirs)), {}
    yield ("a.stm", stm([("A", 0, 9, "a b c ab")])), ("b.stm", stm([("x", 0, 9, "ab c a b")])), {}
    for said, heard in (("late b", "early"), ("b c", "{ a / b c }")):
        ours, theirs = (
            [("A", 0, 4, "p q"), ("A", 5, 6, said[:-2]), ("B", 6, 7, said[-1])],
            [("x", 0, 7, f"p q {heard}")],
        )
        yield ("a.stm", stm(ours)), ("b.stm", stm(theirs)), {}
    yield ("a.stm", stm([("A", 0, 9, "a b")])), ("b.ctm", ctm([(1, "a", 1, "lex", "x"), (2, "uh", 1, "fp", "x")])), {}
    yield ("a.stm", stm([("A", 0, 9, "late a")])), ("b.stm", stm([("x", 0, 9, "c early")])), {"costs": "nist"}
    typed = speaker("A", 0, 9) + lexeme(1, "a", "lex") + lexeme(2, "uh", "fp") + lexeme(3, "b", "lex")
    sure = ctm([(1, "a", 0.9, "lex", "x"), (3, "c", 0.4, "lex", "x"), (4, "d", "NA", "lex", "x")])
    yield ("a.rttm", typed), ("b.ctm", sure), {}
    chance = random.Random(0)
    for _ in range(40):
        yield ("a.stm", stm(random_segments(chance, "A", 9))), ("b.stm", stm(random_segments(chance, "x", 9))), {}


def awkward_positions():
    frames = [f"{n * 0.667:.3f} 1 {n % 2} {'AB'[n > 5]} 1000 2000 1500\n" for n in range(9)]
    yield ("a.txt", "".join(frames)), ("b.txt", "".join(f"{n / 2} 1700 2000 1600\n" for n in range(12))), {}
    two = "time,channel,speaker,x,y,z\n0,1,A,1000,1000,1500\n0,2,B,3000,1000,1500\n1,1,A,1000,1000,1500\n"
    yield ("a.csv", two), ("b.csv", "time,channel,x,y,z\n0,1,3000,1100,1500\n1,1,1000,1200,1500\n"), {}
    both = "0 a 1000 1000 1500 b 3000 1000 1500\n"
    yield ("a.txt", both), ("b.txt", "0 a 1100 1000 1500 b 3300 1000 1500\n"), {}
    yield ("a.txt", both), ("b.txt", "0 a 1100 1000 1900\n"), {}
    still = "".join(f"{n} a 1000 1000 1500 b 3000 1000 1500\n" for n in range(3))
    in_turn = "".join(f"{n + 0.2} a 1000 1000 1500\n{n + 0.4} b 3000 1000 1500\n" for n in range(3))
    yield ("a.txt", still), ("b.txt", in_turn), {}
    yield ("a.csv", walk("x,y,z", "{x},{y},1500")), ("b.csv", walk("x,y,z", "{x:.0f},{y:.2g},1600")), {}


def walk(header, form):
    rows = ({"x": 2000 + 900 * math.sin(n / 3), "y": 2000 + 700 * math.cos(n / 2), "n": n} for n in range(20))
    return f"time,speaker,{header}\n" + "".join(f"{row['n'] / 2},A,{form.format(**row)}\n" for row in rows)


def awkward_directions():
    angles = "a.csv", walk("azimuth", "{n}0")
    yield angles, ("b.csv", walk("azimuth,activity", "{n}5,0.7")), {}
    room, array = ("a.csv", walk("x (mm),y,z", "{x},{y},1500")), {"array": "9,90,900"}
    moving = rtscore.load({"time": [0, 10], "x (m)": [0.2, 0.3], "y": [0, 0], "z": [1, 1]})
    yield room, ("b.csv", walk("azimuth", "45")), array
    yield room, ("b.csv", walk("azimuth", "45")), {"array_track": moving}
    yield ("a.csv", walk("x,y,z", "{x},{y},1500")), ("b.csv", walk("azimuth", "45")), {"array_track": moving}
    yield room, ("b.csv", walk("x (mm),y,z", "{x},{y},1600")), array
    header = "time,channel,speaker,azimuth\n"
    yield ("a.csv", header + "0,1,A,10\n0,2,B,90\n"), ("b.csv", header + "0,1,A,90\n0,2,B,10\n"), {}


def awkward_events():
    yield ("a.csv", "0,1,0,90,0,200\n"), ("b.csv", "0,1,0,90,0,300\n"), {}
    yield ("a.csv", "0,1,0,90,0,200\n1,1,0,90,0,200\n"), ("b.csv", "0,1,0,90,0,300\n"), {}
    yield ("a.csv", "0,1,0,90,0,200\n"), ("b.csv", "0,1,0,70,0,0\n"), {}
    yield ("a.csv", "0,1,0,0,0,200\n0,1,1,0,0,100\n"), ("b.csv", "0,1,0,0,0,100\n0,1,1,0,0,200\n"), {}


def awkward_trials():
    rows = [("s1", "de"), ("s2", "nl"), ("s3", "fy")]
    yield (
        ("key", "".join(f"{a} {b}\n" for a, b in rows)),
        ("trials", "".join(f"{t} {a} T 1\n" for a, _ in rows for t in ("de", "nl"))),
        {},
    )


AWKWARD = {
    "turns": awkward_turns,
    "words": awkward_words,
    "positions": awkward_positions,
    "directions": awkward_directions,
    "events": awkward_events,
    "trials": awkward_trials,
}


def scored_with(metric, files, options, convention=None):
    study = Study(metric, options)
    study.job.options = replace(study.job.options, **convention or {})
    return study.run(study.load_reference(files[0]), files[1])


@dataclass
class Case:
    """Two files, and the options that they need."""

    metric: object
    files: tuple
    options: dict
    _plain: dict = field(default_factory=dict)

    def plain(self, options, convention=None):
        """What each of the metric's options is compared with, so it is scored once."""
        if (key := repr((options, convention))) not in self._plain:
            self._plain[key] = scored_with(self.metric, self.files, options, convention)
        return self._plain[key]


@pytest.fixture(scope="module")
def cases_of(tmp_path_factory):
    @cache
    def cases_of(name):
        """The metric's usual inputs, and then the awkward ones."""
        metric, write = METRICS[name], partial(written, tmp_path_factory.mktemp(name))
        world = World(metric, random.Random(0), write)
        cases = [Case(metric, (world.file(world.rows, "ref"), world.file(world.damaged(0.4))), {})]
        for n, (*sides, options) in enumerate(AWKWARD[kind_of(metric)]()):
            files = tuple(write(f"{n}/{file}", content) for file, content in sides)
            cases.append(Case(metric, files, {"glm": write(*FILES["glm"])} if "glm" in options else options))
        return cases

    return cases_of


@pytest.mark.parametrize(
    ("metric", "name"),
    [
        pytest.param(metric, name, id=f"{metric.name}-{name}")
        for metric in METRICS.values()
        for name in (*job_options(metric), *metric.options.conventions())
        if name not in TESTED_ELSEWHERE
    ],
)
def test_every_option_and_convention_acts_and_is_recorded(metric, name, cases_of, write):
    value, alongside = {name: write(*FILES[name]) if name in FILES else VALUES[name]}, ALONGSIDE.get(name, {})
    for case in cases_of(metric.name):
        files, options = case.files, case.options
        try:
            plain = case.plain(options, alongside)
            if name in job_options(metric):
                changed = scored_with(metric, files, options | value)
            else:
                changed = scored_with(metric, files, options, alongside | value)
        except InputError:
            continue
        if changed.total.as_dict() != plain.total.as_dict():
            assert (
                changed.overall["system_options"][name] == value[name]
                if name in RECORDED
                else name in changed.overall["system_options"]
                if name in system_options_of(metric)
                else changed.signature[name] != plain.signature.get(name)
            )
            return
    pytest.fail("it changes nothing on any of these inputs")


@pytest.mark.parametrize(
    ("metric", "protocol", "name"),
    [
        pytest.param(metric, protocol, name, id=f"{metric.name}-{protocol}-{name}")
        for metric in METRICS.values()
        for protocol in metric.protocols
        for name in metric.options.declared()
        if kind_of(metric) != "words" and name not in (*metric.refused_under.get(protocol, ()), *TESTED_ELSEWHERE)
    ],
)
def test_options_act_under_a_protocol_too(metric, protocol, name, cases_of, write):
    """The word metrics' protocols differ only in conventions, which their options do not pass through."""
    value = {"skip_overlap": protocol != "rt05s" or metric.name == "sad", "dimensions": 3 if protocol == "clear" else 2}
    value |= {name: write(*FILES[name])} if name in FILES else {}
    usual, *awkward = cases_of(metric.name)
    for case in (*awkward, usual):
        # Positions have no direction without an array.
        options = {"protocol": protocol} | (case.options if kind_of(metric) == "directions" else {})
        with suppress(InputError):
            plain = case.plain(options | ({"threshold": 0} if name == "threshold" else {}))
            changed = scored_with(metric, case.files, options | {name: (VALUES | value)[name]})
            if changed.total.as_dict() != plain.total.as_dict():
                return
    pytest.fail("it changes nothing on any of these inputs")


@every_metric
def test_another_metrics_option_is_refused(world):
    files = world.file(world.rows, "ref"), world.file(world.rows)
    for name in {name for each in METRICS.values() for name in job_options(each)} - set(job_options(world.metric)):
        with pytest.raises(InputError, match="has no option"):
            getattr(rtscore, world.metric.name)(*files, **{name: VALUES.get(name, "x")})


@pytest.mark.parametrize("metric", [METRICS["der"], METRICS["wer"], METRICS["sloc"]], ids=lambda metric: metric.name)
def test_output_options_change_nothing(world, tmp_path):
    files = world.file(world.rows, "ref"), world.file(world.damaged(0.3))
    outputs = ["--html", tmp_path / "a.html", "--table", tmp_path / "a.md"]
    printed = json.loads(run_here(world.metric.name, *files, "--json", *outputs).stdout)
    assert printed == json.loads(json.dumps(getattr(rtscore, world.metric.name)(*files).as_dict()))


# What each protocol's tool scores. The tests of each metric hold those numbers against the tool or its published ones.
SCORED_BY_THE_TOOL = {
    **dict.fromkeys(("rt05s", "rt06s"), "der sad wer sawer sloc"),
    **dict.fromkeys(("sclite", "nbest", "fstalign"), "wer"),
    **dict.fromkeys(("dihard", "dscore"), "der jer clustering"),
    "md-eval": "der sad",
    "pyannote": "der jer sad",
    "meeteval": "wer cpwer tcpwer orcwer tcorcwer",
    "clear": "track",
    "locata": "doa",
    **dict.fromkeys(("dcase2023", "dcase2024", "dcase2025"), "seld"),
}


@every_metric
@pytest.mark.parametrize("protocol", PROTOCOLS)
def test_a_protocol_is_refused_for_what_its_tool_does_not_score(world, protocol):
    if world.metric.name in SCORED_BY_THE_TOOL[protocol].split():
        assert world.score(world.rows, protocol=protocol).signature["protocol"] == protocol
    else:
        with pytest.raises(InputError, match="protocol"):
            world.score(world.rows, protocol=protocol)


@every_protocol
@pytest.mark.parametrize("form", ["rttm", "annotations"])
def test_a_protocol_does_not_silence_what_its_tool_takes_for_a_speaker(metric, protocol, form, write):
    if protocol is None or not metric.scores_silence:
        return
    turns, score = [("x", 0, 4), ("noise", 4, 6), ("y", 6, 9)], getattr(rtscore, metric.name)
    reference = {"m": [("A", 0, 4), ("B", 6, 9)]}
    with pytest.raises(InputError, match="labelled noise"):
        score(
            reference, write("a.rttm", rttm(turns)) if form == "rttm" else {"m": annotation(turns)}, protocol=protocol
        )
    # No tool reads this format.
    labels = write("m.lab", "".join(f"{start} {end} {who}\n" for who, start, end in turns))
    assert score(reference, labels, protocol=protocol).total == score(reference, reference, protocol=protocol).total


def test_speech_labels_answer_only_for_the_side_that_has_them(write):
    reference = write("ref.rttm", rttm([("A", 0, 4), ("music", 4, 6)]))
    hypothesis = write("hyp.rttm", rttm([("speech", 0, 4), ("noise", 4, 6)]))
    with pytest.raises(InputError, match="labelled music"):
        rtscore.sad(reference, hypothesis, protocol="md-eval", speech_labels=["speech"])
    assert rtscore.sad(reference, hypothesis, protocol="md-eval", speech_labels=["speech", "A"]).error_rate == 0
