"""However recordings are grouped for speed, each gets the counts that it has alone."""

import pickle
import random

import numpy as np
import pytest
from pyannote.core import Annotation, Segment

import rtscore
from rtscore.metrics.diarization import der
from rtscore.metrics.diarization.partners import Weights, best_partners
from rtscore.metrics.diarization.pieces import take_apart
from rtscore.metrics.mapping import best_mapping
from rtscore.metrics.registry import metric_named
from tests.support import rttm


def turns(chance, speakers, most=7, clock=0):
    """On a coarse grid, so that ties and repeats are common."""
    starts = (clock + chance.randint(0, 12) / 2 for _ in range(chance.randint(0, most)))
    return [(chance.choice(speakers), start, start + chance.randint(1, 6) / 2) for start in starts]


def recordings(seed, count=14):
    chance, sides = random.Random(seed), ({}, {})
    for name in (f"m{number}" for number in range(count)):
        clock = chance.choice([0, 0, 33.333, 1.7e9])
        sides[0][name] = turns(chance, chance.choice(["AB", "ABCDEF"]), clock=clock)
        sides[1][name] = turns(chance, chance.choice(["Axy", "Auvxyz"]), clock=clock)
    return sides


METRICS = "der", "sad", "jer", "clustering", "changes", "overlap"


@pytest.mark.parametrize("has_uem", [False, True])
@pytest.mark.parametrize(
    ("metric", "protocol"), [(name, each) for name in METRICS for each in (None, *metric_named(name).protocols)]
)
def test_a_recording_among_others_scores_as_it_does_alone(metric, protocol, has_uem):
    references, hypotheses = recordings(f"{metric} {protocol}")
    starts = {name: min((turn[1] for turn in each), default=0) for name, each in references.items()}
    uem = {name: [(start + 0.504, start + 3), (start + 4, start + 60.017)] for name, start in starts.items()}

    def scored(names):
        ours, theirs, regions = ({name: side[name] for name in names} for side in (references, hypotheses, uem))
        return rtscore.run(metric, ours, theirs, protocol=protocol, uem=regions if has_uem else None)

    together = scored(list(references))
    for name, score in together.recordings.items():
        assert score.as_dict() == scored([name]).recordings[name].as_dict()
    assert together.total == type(together.total).pool(each.counts for each in together.recordings.values())


def test_confidences_are_ranked_within_each_recording(write):
    chance = random.Random(0)
    references, hypotheses = recordings(0)
    lines = {
        name: "".join(
            f"SPEAKER {name} 1 {start} {end - start} <NA> <NA> {who} {chance.choice([0.6, 0.7, 0.9])} <NA>\n"
            for who, start, end in each
        )
        for name, each in hypotheses.items()
    }
    together = rtscore.sad(references, write("all.rttm", "".join(lines.values())), threshold=0.65)
    assert sum(score.roc_auc is not None for score in together.recordings.values()) > 3
    for name in references:
        alone = rtscore.sad({name: references[name]}, write("one.rttm", lines[name]), threshold=0.65)
        assert together.recordings[name].as_dict() == alone.recordings[name].as_dict()


def test_trying_every_mapping_gives_the_hungarian_methods():
    chance = np.random.default_rng(0)
    ours, theirs = (np.arange(600).repeat(chance.integers(0, 6, 600)) for _ in range(2))
    rows, columns = np.nonzero(ours[:, None] == theirs)
    weights = Weights(rows, columns, chance.choice([0, 0, 1, 2, 3, 17, 1 << 52], len(rows)))
    weights = weights.take(weights.weight > 0)
    tie_break = weights._replace(weight=chance.integers(1, 3, len(weights.weight)))
    partner = best_partners(weights, tie_break, ours, theirs).tolist()
    assert {row: column for row, column in enumerate(partner) if column >= 0} == best_mapping(
        weights.by_pair(), tie_break.by_pair()
    )


@pytest.mark.parametrize("protocol", [None, *metric_named("der").protocols])
@pytest.mark.parametrize(
    "options", [{}, {"collar": 0.25}, {"skip_overlap": True}, {"identify": True}, {"uem": [(1, 3), (2, 4), (5, 20)]}]
)
def test_a_scorer_counts_lists_of_turns_as_it_does_tables(protocol, options):
    chance, der = random.Random(f"{protocol} {options}"), rtscore.scorer("der", protocol=protocol, **options)
    for _ in range(30):
        sides = turns(chance, chance.choice(["AB", "ABCDEF"]), 9), turns(chance, chance.choice(["Axy", "Auvxyz"]), 9)
        sides[0].extend(sides[0][:1] * chance.randint(0, 1))
        # Only lists go to the compiled steps.
        assert der(*sides) == der(*map(tuple, sides))


@pytest.mark.parametrize(
    ("metric", "protocol"), [(name, each) for name in METRICS[1:] for each in (None, *metric_named(name).protocols)]
)
def test_so_do_the_scorers_of_the_other_metrics(metric, protocol):
    chance, declared = random.Random(f"{metric} {protocol}"), metric_named(metric)
    assert declared.turn_counter
    for options in ({}, {"collar": 0.25}, {"skip_overlap": True}, {"identify": True}, {"uem": [(1, 3), (5, 20)]}):
        taken = {"uem", *declared.options.declared()} - {*declared.refused_under.get(protocol, ())}
        if options.keys() - taken:
            continue
        score = rtscore.scorer(metric, protocol=protocol, **options)
        for _ in range(40):
            sides = turns(chance, chance.choice(["AB", "ABCDEF"])), turns(chance, chance.choice(["Axy", "Auvxyz"]))
            assert score(*sides).as_dict() == score(*map(tuple, sides)).as_dict(), (options, sides)
        assert pickle.loads(pickle.dumps(score))(*sides).as_dict() == score(*sides).as_dict()


@pytest.mark.parametrize(
    "hypothesis",
    [
        [("x", 0, 2), ("nonspeech", 2, 4)],
        [(1, 0, 2), ("1", 2, 3), (" 1 ", 3, 4), (1.0, 4, 5)],
        [("é", 0, 2), ("e\u0301", 2, 4)],
        [("x", 1, 1), ("y", -1, 2)],
        [("x", "0", "1:00")],
        [["x", np.float32(0.1), np.int64(3)]],
        [("", 0, 2)],
        [("0.9", 0, 2), ("0.2", 2, 4)],
        [("x", 3, 2)],
        [("x", 0, float("nan"))],
        [("x", 0, 1e300)],
        [("x", 0, 10**400)],
        [("x", 0, 64000)],
        [("x", 0, 2), ("y", 3)],
        [("x", 0, 2), "abc"],
        [(["x"], 0, 2)],
        [[0, 1, 1], [1, 0, 1]],
    ],
)
def test_odd_turns_are_read_or_refused_through_every_door_alike(hypothesis):
    reference, der = [("A", 0, 2.5), ("B", 2, 5)], rtscore.scorer("der")

    def outcome(score):
        try:
            return score()
        except rtscore.InputError as error:
            return str(error)

    expected = outcome(lambda: der(tuple(reference), tuple(hypothesis)))
    assert outcome(lambda: der(reference, hypothesis)) == expected
    among_others = {"a": reference, "b": reference}, {"a": [], "b": hypothesis}
    assert outcome(lambda: rtscore.der(*among_others).recordings["b"].counts) == expected


@pytest.mark.parametrize("labels", [(0, 1), ("0", "1"), ("no", "yes"), ("speech", "laughter"), (10, 90)])
def test_a_scorer_of_speech_refuses_labels_that_may_not_be_speech(labels):
    tiled, plain = [(labels[0], 0, 2), (labels[1], 2, 5)], [("A", 2, 5)]
    for sides in ((tiled, plain), (plain, tiled)):
        with pytest.raises(rtscore.InputError, match="speech-labels"):
            rtscore.scorer("sad")(*sides)
    assert rtscore.scorer("sad")(plain, [(labels[0], 0, 1), (labels[1], 2, 5)]).false_alarm == 1


@pytest.mark.parametrize("options", [{}, {"collar": 0.25}, {"protocol": "pyannote"}])
def test_the_errors_of_a_batch_are_each_recordings_own_from_one_sweep(options, monkeypatch):
    said, heard = recordings(3)
    alone = {name: rtscore.der({name: own}, {name: heard[name]}, **options) for name, own in said.items() if own}
    expected = {name: each.recordings[name].error_intervals for name, each in alone.items()}
    together, sweeps = rtscore.der(said, heard, **options), []
    monkeypatch.setattr(der, "take_apart", lambda sweep: sweeps.append(sweep) or take_apart(sweep))
    assert {name: together.recordings[name].error_intervals for name in alone} == expected
    assert len(sweeps) == 1


def test_a_scorer_that_has_counted_turns_pickles_and_takes_annotations():
    annotation, der = Annotation(), rtscore.scorer("der", collar=0.25)
    annotation[Segment(0, 4)] = "A"
    assert der(annotation, [("x", 1, 4)]).missed == 0.75
    assert pickle.loads(pickle.dumps(der))([("A", 0, 4)], [("x", 1, 4)]).missed == 0.75


def test_one_list_in_milliseconds_is_noticed_among_many():
    references = {f"m{number}": [("A", 0.5, 2.5)] * 6 for number in range(20)}
    with pytest.raises(rtscore.InputError, match="whole numbers"):
        rtscore.der(references, references | {"m7": [("A", 1000 * n, 1000 * n + 800) for n in range(6)]})


def test_a_folder_of_small_files_reads_as_each_file_does(write):
    references, _ = recordings(1)
    paths = [write(f"in/{name}.rttm", "# a comment\n" + rttm(each, name).rstrip()) for name, each in references.items()]
    folder, alone = rtscore.load(paths[0].parent), [rtscore.load(path) for path in sorted(paths)]
    assert folder.reading.left_out == {"comments": len(paths)}
    assert folder.as_columns() == type(folder).join(alone).as_columns()
    assert list(map(folder.place, range(len(folder)))) == [
        each.place(row) for each in alone for row in range(len(each))
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (rttm([("A", 0, 1)], "odd") + "SPEAKER odd 1 2 -1 <NA> <NA> A <NA> <NA>\n", r"m3x.rttm:2: the duration -1"),
        (rttm([("A", 0, 1)], "odd") + "SPEAKER odd 1 2\n", r"m3x.rttm:2: this line has too few"),
        (rttm([("A", n, 2 * n + 0.9) for n in range(1, 9)], "odd"), r"m3x.rttm:8: every duration is greater"),
        (rttm([("A", 1000 * n, 1000 * n + 800) for n in range(6)], "odd"), r"m3x.rttm: these times are whole"),
        (rttm([("A", 5, 6.5)], "m2"), r"m3x.rttm:1: covers the same part of recording m2"),
    ],
)
def test_one_bad_file_among_many_is_named(write, text, message):
    for name in ("m1", "m2", "m3", "m4"):
        write(f"in/{name}.rttm", rttm([("A", 5, 6.5)], name))
    with pytest.raises(rtscore.InputError, match=message):
        rtscore.load(write("in/m3x.rttm", text).parent)


def test_one_files_unit_does_not_vouch_for_anothers(write):
    write("in/a.rttm", "SPEAKER a 1 500ms 900ms <NA> <NA> A <NA> <NA>\n")
    path = write("in/b.rttm", rttm([("A", 1000 * n, 1000 * n + 800) for n in range(6)], "b"))
    with pytest.raises(rtscore.InputError, match=r"b\.rttm: these times are whole"):
        rtscore.load(path.parent)


def test_a_scorer_refuses_a_start_that_no_float_holds():
    with pytest.raises(rtscore.InputError, match="not a finite number"):
        rtscore.scorer("der")([("A", 10**400, 1.0)], [("x", 0.0, 1.0)])
