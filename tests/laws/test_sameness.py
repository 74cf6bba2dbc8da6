"""Identity, and same facts, same score."""

import random

import pytest

import rtscore
from rtscore.formats.writing.writers import WRITERS
from rtscore.model.measures import LOWER
from tests.laws.worlds import directed, every_metric, every_protocol, numbers, same_numbers, seeds
from tests.support import DIARIZATION, METRICS, edits, rttm, stm


@every_protocol
@seeds
def test_a_reference_is_perfect_against_itself(world, protocol):
    if protocol == "rt05s" or protocol == "rt06s":
        # RT-05S averages over 667 ms, across pauses and talkers, so it holds only at its own rate.
        while world.metric.name == "sloc" and world.rows[1]["time"] != 0.667:
            world.__post_init__()
    # DCASE gives 0 to each of its 13 classes that does not occur, and these worlds have 3.
    classes = 3 if protocol and protocol.startswith("dcase") else None
    total = world.score(world.rows, protocol=protocol, classes=classes).total
    for name, declared in directed(total).items():
        if declared.better is LOWER:
            assert total.value(name) == pytest.approx(0, abs=1e-5), name
        elif declared.unit == "%":
            assert total.value(name) == pytest.approx(1), name
    assert world.metric.headline in directed(total)


@pytest.mark.parametrize("metric", [rtscore.wer, rtscore.cpwer, rtscore.tcpwer, rtscore.orcwer, rtscore.sawer])
@pytest.mark.parametrize("options", [{}, {"normalize": "none"}, {"characters": True}, {"normalize": "english"}])
def test_a_reference_with_markup_is_perfect_against_itself(metric, options, write):
    path = write(
        "a.stm", stm([("A", 0, 9, "(uh) st- we { shall / will } [noise] (o k) { @ / so } go"), ("B", 2, 3, "-ing")])
    )
    assert metric(path, path, **options).errors == 0


def renamed(row):
    return row | ({"speaker": row["speaker"].translate(str.maketrans("ABCZ", "qpon"))} if "speaker" in row else {})


def later(row):
    times = {name: round(row[name] + 1.7e9, 3) for name in ("start", "end", "time") if name in row}
    return row | times | ({"frame": row["frame"] + 1000} if "frame" in row else {})


@every_metric
@seeds
@pytest.mark.parametrize("change", [renamed, later, "order"])
def test_names_clock_and_order_change_nothing(world, change):
    def changed(rows):
        return world.chance.sample(rows, len(rows)) if change == "order" else list(map(change, rows))

    hypothesis = world.damaged(0.3)
    assert numbers(world.score(changed(hypothesis), changed(world.rows)).total) == same_numbers(
        world.score(hypothesis).total
    )


@pytest.mark.parametrize(
    "metric", [each for each in METRICS.values() if "words" in each.needs], ids=lambda each: each.name
)
@seeds
def test_names_settle_no_tie_between_speakers(metric, seed):
    """Two words, said by people who talk at once, so that many alignments are equal."""
    chance = random.Random(seed)
    for _ in range(4):
        said = [(who, n / 10, 4 - n / 10, " ".join(chance.choices("ab", k=3))) for n, who in enumerate("ABC")]
        heard = [("x", 0, 4, " ".join(chance.choices("ab", k=5)))]
        errors = []
        for names in ("ABC", "ZYX"):
            reference = [(name, *rest) for name, (_, *rest) in zip(names, said, strict=True)]
            speakers = getattr(rtscore, metric.name)(reference, heard, by="speaker").slices["speaker"]
            errors.append([numbers(speakers[name].counts) for name in names if name in speakers])
        assert errors[0] == errors[1]


@every_metric
def test_format_and_container_change_nothing(world, tmp_path):
    if not world.metric.reads_recordings:
        return  # Trials have one format, and are read only from files.
    files = world.file(world.rows, "ref"), world.file(world.damaged(0.3))
    score = getattr(rtscore, world.metric.name)
    expected, loaded = same_numbers(score(*files).total), list(map(rtscore.load, files))
    assert numbers(score(*loaded).total) == expected
    if "events" in world.metric.needs:
        return  # DCASE's layouts are the only format of events.
    assert numbers(score(*(each.to_dataframe() for each in loaded)).total) == expected
    # A CTM has no segments, and an RTTM's words would have to be given times.
    lossy = {"ctm", "rttm", "rttm-nist"} if "words" in world.metric.needs else {"ctm"}
    for name in ["csv"] if {"positions", "directions"} & {*world.metric.needs} else sorted(WRITERS.keys() - lossy):
        targets = [tmp_path / f"{side}.{name.replace('seglst', 'json').removesuffix('-nist')}" for side in "ab"]
        for source, target in zip(files, targets, strict=True):
            rtscore.convert(source, target, to=name)
        assert numbers(score(*targets).total) == expected, name


@pytest.mark.parametrize("name", ["a.stm", "a.csv"])
def test_a_hypothesis_scores_alike_in_formats_with_and_without_markup(name, write):
    text = "s- we (start) -ow"
    hypothesis = write(name, stm([("x", 0, 5, text)]) if name == "a.stm" else f"speaker,start,end,text\nx,0,5,{text}\n")
    assert edits(rtscore.wer([("A", 0, 5, "shall we start now")], hypothesis)) == (4, 2, 0, 0)


@pytest.mark.parametrize("metric", DIARIZATION)
@pytest.mark.parametrize("name", ["a.rttm", "a.lab", "a.csv"])
def test_a_label_for_silence_is_silence_in_every_format(metric, name, write):
    turns = [("x", 0, 4), ("nonspeech", 4, 6), ("y", 6, 9), ("x", 8, 11)]
    texts = {
        "a.rttm": rttm(turns),
        "a.lab": "".join(f"{start} {end} {who}\n" for who, start, end in turns),
        "a.csv": "speaker,start,end\n" + "".join(f"{who},{start},{end}\n" for who, start, end in turns),
    }
    score, reference = getattr(rtscore, metric), [("A", 0, 5), ("B", 6, 10), ("A", 9, 12)]
    assert score(reference, write(name, texts[name])).total == score(reference, [turns[0], *turns[2:]]).total
