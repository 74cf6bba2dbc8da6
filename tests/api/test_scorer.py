"""A scorer gives what the metric's function gives for one recording."""

import pickle
import random
from pathlib import Path

import jiwer
import numpy as np
import pytest

import rtscore
from rtscore import InputError
from tests.laws.worlds import RECORDINGS, World, numbers, same_numbers
from tests.metrics.test_diarization import annotation
from tests.support import METRICS, edits, random_text, random_turns

VOCABULARY = ["a", "B,", "c", "[noise]", "你好", "twenty", "five", "é", "e\u0301", "(uh)", "th-"]


@pytest.mark.parametrize("metric", [each for each in METRICS.values() if each.reads_recordings], ids=lambda m: m.name)
def test_every_metric_has_one_and_its_counts_add_up_to_the_total(metric, write):
    world = World(metric, random.Random(0), write)
    hypothesis, scorer = world.damaged(0.3), pickle.loads(pickle.dumps(rtscore.scorer(metric.name)))
    counts = [
        scorer(
            *(
                rtscore.load(world.file([row for row in side if row["recording"] == name]))
                for side in (world.rows, hypothesis)
            )
        )
        for name in RECORDINGS
    ]
    assert numbers(sum(counts)) == same_numbers(world.score(hypothesis).total)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"normalize": "none"},
        {"normalize": "english"},
        {"characters": True},
        {"protocol": "sclite"},
        {"beyond": True},
    ],
    ids=str,
)
def test_texts_count_as_in_a_list(options):
    chance, scorer = random.Random(0), rtscore.scorer("wer", **options)
    said, heard = ([random_text(chance, 0, 8, VOCABULARY) for _ in range(80)] for _ in range(2))
    listed = rtscore.wer(said, heard, **options).recordings.values()
    assert list(map(scorer, said, heard)) == [score.counts for score in listed]


def test_tokens_and_ids_are_words():
    chance, scorer = random.Random(0), rtscore.scorer("wer", normalize="english")
    for _ in range(50):
        ours, theirs = ([chance.randrange(-2, 4) for _ in range(chance.randint(1, 9))] for _ in range(2))
        expected = jiwer.process_words(*(" ".join(map(str, each)) for each in (ours, theirs)))
        spelt = [["abcdef"[each] * 3 for each in side] for side in (ours, theirs)]
        for sides in ((ours, theirs), (np.array(ours), tuple(theirs)), spelt):
            assert edits(scorer(*sides)) == (len(ours), expected.substitutions, expected.deletions, expected.insertions)


def test_a_space_is_no_token():
    wer = rtscore.scorer("wer")
    assert edits(wer(["go", " ", "on"], "go on")) == (2, 0, 0, 0)
    assert edits(wer([" Hello", " there"], "hello there")) == (2, 0, 0, 0)


def test_sentences_are_never_taken_for_tokens():
    with pytest.raises(rtscore.InputError, match="'good morning' is several words"):
        rtscore.scorer("wer")(["good morning", "see you"], ["good morning", "see me"])
    said = {"A": ["good morning", "see you"]}
    assert edits(rtscore.scorer("cpwer")(said, {"x": "good morning see me"})) == (4, 1, 0, 0)


@pytest.mark.parametrize("name", ["cpwer", "orcwer", "dicpwer"])
def test_a_speakers_utterances_stay_apart(name):
    chance, scorer = random.Random(0), rtscore.scorer(name)
    assert rtscore.scorer("orcwer")({"A": ["a b", "c d"]}, {"x": "a b", "y": "c d"}).errors == 0
    for _ in range(10):
        sides = [
            {first: ["a b", random_text(chance, 1, 3, "abcd")], second: chance.sample("abcd", 2)}
            for first, second in ("AB", "xy")
        ]
        rows = ([{"speaker": who, "text": text} for who, said in side.items() for text in said] for side in sides)
        assert edits(scorer(*sides)) == edits(scorer(*rows))


@pytest.mark.parametrize("name", ["wer", "wder"])
def test_the_order_of_a_hypothesiss_keys_is_never_charged(name):
    with pytest.raises(InputError, match="spoken order"):
        rtscore.scorer(name)({"one": "a b", "two": "c"}, {"two": "c", "one": "a b"})


@pytest.mark.parametrize("name", ["wer", "wder"])
def test_a_hypothesis_may_have_the_references_keys_in_their_order(name):
    scorer, reference = rtscore.scorer(name), {"B": "a b", "A": "c d"}
    assert scorer(reference, reference).error_rate == 0
    assert scorer(reference, {"B": "a", "A": "b c x"}).error_rate == 1 / 4


def test_a_range_is_ids():
    assert edits(rtscore.scorer("wer")(range(3), [0, 1, 5])) == (3, 1, 0, 0)


@pytest.mark.parametrize("batch", [np.array([[1, 2, 3], [4, 5, 6]]), [[1, 2, 3], [4, 5, 6]], [np.arange(2), range(4)]])
def test_a_batch_of_ids_is_refused_with_a_remedy_that_works(batch):
    wer = rtscore.scorer("wer")
    with pytest.raises(InputError, match=r"batch of rows of ids.*sum\(map"):
        wer(batch, batch)
    assert edits(sum(map(wer, batch, batch))) == (6, 0, 0, 0)


@pytest.mark.parametrize("speakers", [["A", "B"], np.array([0, 1])])
def test_a_dictionary_of_columns_may_have_whole_seconds(speakers):
    counts = rtscore.scorer("der")({"speaker": speakers, "start": [0, 1], "end": [1, 4]}, [("x", 0, 4)])
    assert (counts.scored, counts.confusion) == (4, 1)


@pytest.mark.parametrize("said", ["a b", ["a b"], [1, 2]])
def test_a_speaker_is_named_if_their_words_are_none(said):
    with pytest.raises(InputError, match="'B' is None"):
        rtscore.scorer("cpwer")({"A": said}, {"A": said, "B": None})
    assert rtscore.scorer("cpwer")({"A": said}, {"A": said, "B": ""}).errors == 0
    assert rtscore.scorer("wer")("a b", {"transcript": "a b", "speaker": None}).errors == 0


def test_a_recognisers_result_is_not_read_as_speakers():
    wer = rtscore.scorer("wer")
    assert edits(wer("x y", {"text": "x y", "language": "en"})) == (2, 0, 0, 0)
    assert edits(wer("x y", {"text": "", "segments": [], "language": "en"})) == (2, 0, 2, 0)
    assert edits(rtscore.scorer("cpwer")({"A": "a b"}, {"speaker": "x", "text": "a b"})) == (2, 0, 0, 0)


@pytest.mark.parametrize("text_key", ["text", "pred_text", "content", "Word", "transcript", "hyp", "output", "best"])
@pytest.mark.parametrize("beside", [{}, {"lang": "en"}, {"name": "c"}, {"confidence": 0.9}, {"model": "tiny"}])
def test_a_record_gives_its_text_or_is_refused_whatever_its_keys(text_key, beside):
    try:
        assert edits(rtscore.scorer("wer")("x y", {text_key: "x y", **beside})) == (2, 0, 0, 0)
    except rtscore.InputError as error:
        assert text_key != "text" and "Give the text alone" in str(error)


@pytest.mark.parametrize("output", ["pred_text", "prediction", "hypothesis"])
def test_the_truth_beside_an_output_is_not_scored_in_its_place(output):
    with pytest.raises(InputError, match=f"'{output}' is not read"):
        rtscore.scorer("wer")("x y", {"text": "x y", output: "z"})


@pytest.mark.parametrize(
    "beside",
    [
        {"tokens": [4, 7]},
        {"tokens": ["x", "z"], "timestamps": [0.1, 0.3]},
        {"key": "utterance", "timestamp": [[0, 100], [100, 200]]},
        {"usage": {"seconds": 2}},
        {"start": 0, "end": 2, "words": [{"word": "x", "start": 0, "end": 1}, {"word": "z", "start": 1, "end": 2}]},
    ],
    ids=lambda beside: " ".join(beside),
)
def test_a_record_alone_counts_as_in_a_list(beside):
    wer, record = rtscore.scorer("wer"), {"text": "x z", **beside}
    assert edits(wer("x y", record)) == edits(wer("x y", [record])) == (2, 1, 0, 0)


def test_a_key_that_could_be_a_field_is_never_taken_for_one():
    cpwer, streams = rtscore.scorer("cpwer"), {"hyp_1": "a b", "hyp_2": "c"}
    with pytest.raises(rtscore.InputError, match="'content' could be a speaker"):
        cpwer({"content": "a b", "name": "c"}, streams)
    as_told = [{"speaker": "content", "text": "a b"}, {"speaker": "name", "text": "c"}]
    assert edits(cpwer(as_told, streams)) == (3, 0, 0, 0)


def test_a_sum_of_nothing_is_counts_too():
    wer = rtscore.scorer("wer")
    assert sum([], wer.zero).error_rate is None
    assert sum([wer("a b", "a")], wer.zero) == wer("a b", "a")


def test_speakers_by_name_and_segments_as_tuples():
    assert edits(rtscore.scorer("cpwer")({"A": "a b", "B": "c"}, {"x": "c", "y": ["a", "d"]})) == (3, 1, 0, 0)
    assert edits(rtscore.scorer("cpwer")({"A": [1, 2], "B": [3]}, {"x": [3, 4]})) == (3, 0, 2, 1)
    assert edits(rtscore.scorer("tcpwer", collar=1)([("A", 0, 1, "a")], [("x", 9, 10, "a")])) == (1, 0, 1, 1)


def test_pyannote_objects_whatever_their_ids():
    chance, scorer = random.Random(0), rtscore.scorer("der", collar=0.25)
    ours, theirs = random_turns(chance, "AB", 6), random_turns(chance, "xy", 6)
    reference, hypothesis = annotation(ours), annotation(theirs)
    reference.uri, hypothesis.uri = "one", "other"
    assert scorer(reference, hypothesis) == scorer(ours, theirs) == rtscore.der(ours, theirs, collar=0.25).total


@pytest.mark.parametrize(
    ("name", "something", "added", "missed"),
    [
        ("wer", "a b", "insertions", "deletions"),
        ("cpwer", {"A": "a b"}, "insertions", "deletions"),
        ("tcpwer", [("A", 0, 2, "a b")], "insertions", "deletions"),
        ("der", [("A", 0, 2)], "false_alarm", "missed"),
        ("sad", [(0, 2)], "false_alarm", "missed"),
    ],
)
@pytest.mark.parametrize("nothing", ["", [], {}])
def test_either_side_may_be_empty(name, something, added, missed, nothing):
    scorer = rtscore.scorer(name)
    assert (getattr(scorer(nothing, something), added), getattr(scorer(something, nothing), missed)) == (2, 2)
    assert scorer(nothing, nothing).error_rate is None


def test_a_uem_serves_every_call_or_the_recording_that_it_names():
    assert rtscore.scorer("der", uem=[(0, 4)])([("A", 0, 10)], [("x", 3, 10)]).error_rate == 0.75
    scorer = rtscore.scorer("der", uem={"m": [(0, 4)], "n": [(0, 6)]})
    assert scorer({"n": [("A", 0, 10)]}, [("x", 3, 10)]).error_rate == 0.5
    with pytest.raises(InputError, match="does not list this recording"):
        scorer([("A", 0, 10)], [])


@pytest.mark.parametrize(
    ("name", "options", "sides", "message"),
    [
        ("wer", {}, (Path("a.txt"), "a"), "not a path"),
        ("wer", {}, ([1, 2], "1 2"), "one side is ids"),
        ("wer", {"characters": True}, ([10], [11]), "ids have no spelling"),
        ("wer", {"by": "speaker"}, ("a", "a"), "has no option 'by'"),
        ("der", {}, ({"m": [("A", 0, 1)], "n": [("A", 0, 1)]}, []), "several recordings"),
        ("der", {}, ("a.rttm", "b.rttm"), "has no times"),
        ("der", {}, ([], "b.rttm"), "has no times"),
        ("cavg", {}, ("a", "b"), "has no scorer"),
    ],
)
def test_refusals(name, options, sides, message):
    with pytest.raises(InputError, match=message):
        rtscore.scorer(name, **options)(*sides)


@pytest.mark.parametrize("normalize", ["english", str.upper])
def test_a_normaliser_of_phrases_gives_a_scorer_the_functions_counts(normalize):
    chance, scorer = random.Random(0), rtscore.scorer("wer", normalize=normalize)
    words = ["Twenty", "five", "25", "(uh", "oh)", "[noise]", "[", "th-", "won't", "um", "$3", "你好", "{", "a,"]
    for _ in range(150):
        said, heard = (" ".join(chance.choices(words, k=chance.randint(0, 7))) for _ in range(2))
        assert scorer(f"so {said}", heard) == rtscore.wer([f"so {said}"], [heard], normalize=normalize).total


def test_speakers_called_x_and_y_may_have_ids():
    assert edits(rtscore.scorer("cpwer")({"A": [1, 2], "B": [3]}, {"x": [1, 2], "y": [4]})) == (3, 1, 0, 0)


def test_a_tokenisers_pieces_are_not_scored_against_words():
    pieces = ["▁we", "▁had", "▁gaz", "pacho"]
    for metric, sides in (("wer", ("we had gazpacho", pieces)), ("cpwer", ({"A": "we had gazpacho"}, {"x": pieces}))):
        with pytest.raises(InputError, match="Decode them first"):
            rtscore.scorer(metric)(*sides)
    assert rtscore.scorer("wer")(pieces, pieces[:3]).errors == 1
