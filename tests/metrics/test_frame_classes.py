"""Columns that are classes are refused until the caller says so, and then score as the winners' speakers do."""

import json
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from pyannote.core import SlidingWindow, SlidingWindowFeature
from scipy.special import expit, log_softmax, softmax

import rtscore
from rtscore import Frames, InputError
from tests.support import rttm, run

pytestmark = pytest.mark.filterwarnings("ignore::rtscore.ScoringWarning")

ASKS = "may be speakers or classes"
# What the columns are, and who talks in each class.
LAYOUTS = [
    ("classes", ["", "a"]),
    ("classes", ["", "a", "b", "c"]),
    ("powerset", ["", "a", "b", "ab"]),
    ("powerset", ["", "a", "b", "c", "ab", "ac", "bc"]),
]
OUTPUTS = {
    "logits": np.asarray,
    "log-probabilities": lambda logits: log_softmax(logits, axis=-1),
    "probabilities": lambda logits: softmax(logits, axis=-1).astype(np.float32),
    "one-hot": lambda logits: logits == logits.max(axis=-1, keepdims=True),
}
LENGTHS = (1, 2, 3, 8, 60)


def talking(sets, classes):
    return np.array([[who in sets[each] for who in "abc" if who in sets] for each in classes])


def chunk(chance, sets, turns):
    """The true class of each frame, and the logits of a model that is sometimes wrong."""
    truth = chance.integers(len(sets), size=turns).repeat(4)
    return truth, 6 * np.eye(len(sets))[truth] - 3 + chance.normal(0, 2, (len(truth), len(sets)))


@pytest.mark.parametrize(("columns", "sets"), LAYOUTS)
@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("metric", ["der", "sad"])
def test_classes_are_refused_until_declared_and_then_score_as_their_speakers(columns, sets, output, metric):
    chance, scorer = np.random.default_rng(len(sets)), rtscore.scorer(metric)
    for turns in LENGTHS * 2:
        truth, logits = chunk(chance, sets, turns)
        reference, scores = Frames(talking(sets, truth), 0.1, columns="speakers"), OUTPUTS[output](logits)
        wanted = scorer(reference, Frames(talking(sets, logits.argmax(axis=1)), 0.1, columns="speakers"))
        for score in (rtscore.scorer(metric), getattr(rtscore, metric)):
            with pytest.raises(InputError, match=ASKS):
                score(reference, Frames(scores, 0.1, threshold=0.5))
        targets = Frames(np.eye(len(sets))[truth], 0.1, columns=columns)
        for ours in (reference, targets):
            got = scorer(ours, Frames(scores, 0.1, columns=columns))
            assert (got.missed, got.false_alarm) == (wanted.missed, wanted.false_alarm)
            assert got.error_rate == wanted.error_rate


@pytest.mark.parametrize(("columns", "sets"), LAYOUTS)
def test_targets_of_classes_are_refused_until_declared(columns, sets):
    chance = np.random.default_rng(0)
    for turns in LENGTHS * 2:
        truth, logits = chunk(chance, sets, turns)
        targets, classes = Frames(np.eye(len(sets))[truth], 0.1), Frames(logits, 0.1, columns=columns)
        speakers = Frames(0.2 + 0.5 * talking(sets, truth), 0.1)
        spoken = [(frame / 10, (frame + 1) / 10) for frame in np.flatnonzero(truth).tolist()]
        for hypothesis in (classes, speakers, spoken):
            for score in (rtscore.sad, rtscore.scorer("sad")):
                with pytest.raises(InputError, match=f"the reference.*{ASKS}"):
                    score(targets, hypothesis)


@pytest.mark.parametrize(("sureness", "precision"), [(40, np.float32), (9, np.float16)])
def test_a_softmax_that_is_as_good_as_one_hot_is_refused(sureness, precision):
    scores = softmax(sureness * np.eye(2)[[0, 0, 1, 1, 0]], axis=1).astype(precision)
    with pytest.raises(InputError, match=ASKS):
        rtscore.sad([(2, 4)], Frames(scores, 1))
    assert rtscore.sad([(2, 4)], Frames(scores, 1), columns="classes").error_rate == 0


@pytest.mark.parametrize("seed", range(20))
def test_speakers_are_never_refused_once_declared_nor_their_sigmoids_by_a_scorer(seed):
    chance, scorer = np.random.default_rng(seed), rtscore.scorer("der")
    speakers = chance.integers(2, 5)
    for turns in LENGTHS[:4]:
        for targets in (chance.random((turns, speakers)) < 0.4, np.eye(speakers)[chance.integers(2, size=turns)]):
            targets = targets.repeat(5, axis=0)
            logits = chance.choice([0, 4, 14]) * (targets - 0.5) + chance.normal(size=targets.shape)
            wanted = scorer(Frames(targets, 0.1), Frames(expit(logits), 0.1))
            assert wanted.scored == pytest.approx(targets.sum() / 10)
            for scores, threshold in ((logits, 0), (logits >= 0, None), (expit(logits), None)):
                hypothesis = Frames(scores, 0.1, threshold=threshold, columns="speakers")
                assert scorer(Frames(targets, 0.1), hypothesis) == wanted
            assert rtscore.der(Frames(targets, 0.1), hypothesis).total == wanted


def test_one_speaker_throughout_needs_no_declaration():
    targets = np.tile([1, 0], (50, 1))
    scores = expit(14 * targets - 7 + np.random.default_rng(0).normal(size=targets.shape))
    assert rtscore.der(Frames(targets, 0.1), Frames(scores, 0.1)).error_rate == 0


@pytest.mark.parametrize("new", [lambda: rtscore.der, lambda: rtscore.scorer("der")], ids=["function", "scorer"])
def test_ordinary_speakers_need_no_declaration(new):
    halves, turns = np.eye(2).repeat(5, axis=0), [("A", 0, 5), ("B", 5, 10)]
    for hypothesis in (Frames(halves, 1), Frames(8 * halves - 4, 1, threshold=0)):
        assert new()(turns, hypothesis).error_rate == 0
    assert new()(Frames(halves, 1), Frames(0.1 + 0.6 * halves, 1)).error_rate == 0
    targets = np.array([[1, 0], [0, 0], [1, 1], [0, 1]])
    assert new()(Frames(targets, 1), Frames(targets > 0.5, 1)).error_rate == 0
    assert new()(Frames(targets, 1), Frames(8 * targets - 4, 1, threshold=0)).error_rate == 0
    assert new()(Frames(targets, 1), Frames([[1, 0], [1, 0], [1, 1], [0, 1]], 1)).false_alarm == 1


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("output", [np.asarray, expit, lambda logits: logits >= 0])
def test_speakers_that_have_fallen_silent_are_never_refused_by_that_scorer(seed, output):
    chance, declared = np.random.default_rng(seed), rtscore.scorer("der", columns="speakers")
    speakers, threshold = 2 + seed % 3, 0 if output is np.asarray else None

    def sides(targets, heard):
        logits = 60 * (heard - 0.5) + chance.normal(size=heard.shape)
        return Frames(targets, 1), Frames(output(logits), 1, threshold=threshold)

    pausing = np.eye(speakers + 1)[[1, 0, 2], 1:]
    filled = sides(pausing, np.eye(speakers)[[1, 0, 1]])
    scorer = rtscore.scorer("der")
    with pytest.raises(InputError, match=ASKS):
        scorer(*filled)
    scorer(*sides(pausing, pausing))
    alone = [np.eye(speakers)[chance.integers(speakers, size=30)] for _ in range(4)]
    chunks = [filled, *(sides(each, each) for each in alone)]
    with ThreadPoolExecutor(3) as threads:
        counts = list(threads.map(pickle.loads(pickle.dumps(scorer)), *zip(*chunks, strict=True)))
    assert counts == [declared(*each) for each in chunks]


def test_a_batch_is_judged_as_a_whole():
    targets = np.eye(3)[[[1, 0, 2], [0, 0, 0], [0, 0, 1]], 1:]
    heard = np.concatenate([np.eye(2)[[[1, 0, 1]]], targets[1:]])
    for score in (rtscore.der, rtscore.scorer("der")):
        with pytest.raises(InputError, match=ASKS):
            score(Frames(targets[:1], 1), Frames(heard[:1], 1))
        assert score(Frames(targets, 1), Frames(heard, 1)).false_alarm == 1


@pytest.mark.parametrize(("columns", "sets"), LAYOUTS)
@pytest.mark.parametrize("output", [OUTPUTS["one-hot"], np.asarray, expit])
@pytest.mark.parametrize("are_targets_classes", [False, True])
def test_a_loop_over_classes_is_stopped(columns, sets, output, are_targets_classes):
    chance, scorer = np.random.default_rng(len(sets)), rtscore.scorer("sad")
    chunks = [chunk(chance, sets, 4) for _ in range(40)]
    targets = [np.eye(len(sets))[truth] if are_targets_classes else talking(sets, truth) for truth, _ in chunks]
    scores = [Frames(output(logits), 0.1, threshold=0.5) for _, logits in chunks]
    with pytest.raises(InputError, match=ASKS):
        sum(map(scorer, [Frames(each, 0.1) for each in targets], scores))


def test_a_dip_between_two_classes_does_not_make_them_speakers():
    scorer = rtscore.scorer("sad")
    scorer(Frames([1, 0, 1], 0.1), Frames([[-4, 4], [-3, -1], [-4, 4]], 0.1, threshold=0))
    with pytest.raises(InputError, match=ASKS):
        scorer(Frames([0, 0, 1], 0.1), Frames([[4, -4], [4, -4], [-4, 4]], 0.1, threshold=0))


def test_a_pair_of_a_powerset_shows_without_a_pause():
    with pytest.raises(InputError, match=ASKS):
        rtscore.der([("A", 0, 2), ("B", 1, 3)], Frames(np.eye(4)[[1, 3, 2, 2]], 1))


@pytest.mark.parametrize("scale", [lambda rows: rows, lambda rows: 6 * rows - 3])
@pytest.mark.parametrize(("size", "pair"), [(4, 3), (7, 4)])
def test_nor_do_many_speakers_hide_a_powerset(size, pair, scale):
    reference = [("a", 0, 2), ("b", 1, 3), *((f"s{at}", 3 + at / 100, 3.01 + at / 100) for at in range(size))]
    scores = scale(np.eye(size)[[1] * 10 + [pair] * 10 + [2] * 10])
    with pytest.raises(InputError, match=ASKS):
        rtscore.der(reference, Frames(scores, 0.1, threshold=0.5))
    assert rtscore.der(reference, Frames(scores, 0.1, columns="powerset")).error_rate < 0.02


def test_one_hot_rows_on_both_sides_are_refused():
    rows = Frames(np.eye(2)[[0, 1, 1, 0]], 1)
    for score in (rtscore.sad, rtscore.scorer("sad")):
        with pytest.raises(InputError, match=ASKS):
            score(rows, rows)


def test_one_hot_rows_with_padding_show_in_their_pauses():
    classes = np.tile([0, 1], 6)
    with pytest.raises(InputError, match=ASKS):
        rtscore.sad(Frames(np.append(classes, 0), 1), Frames([*np.eye(2)[classes], [0, 0]], 1))


def test_a_uem_may_leave_out_every_recording_that_has_an_array(write):
    reference, uem = {"a": [("A", 0, 2)], "b": [("A", 0, 2)]}, write("b.uem", "b 1 0 2\n")
    assert rtscore.der(reference, {"a": Frames(np.eye(2), 1)}, uem=uem).missed == 2


def test_tuning_refuses_targets_of_classes():
    with pytest.raises(InputError, match=f"the reference.*{ASKS}"):
        rtscore.tune("sad", Frames(np.eye(2)[[0, 1, 1, 0]], 1), Frames([0.1, 0.9, 0.8, 0.2], 1))


def test_two_classes_are_the_probability_of_speech_at_every_threshold():
    truth, logits = chunk(np.random.default_rng(0), ["", "a"], 30)
    reference, speech = Frames(truth, 0.1), Frames(softmax(logits, axis=1)[:, 1], 0.1)
    assert rtscore.sad(reference, Frames(logits, 0.1), columns="classes").roc_auc == pytest.approx(
        rtscore.sad(reference, speech).roc_auc
    )
    with pytest.raises(InputError, match=ASKS):
        rtscore.tune("sad", reference, Frames(logits, 0.1))
    tuned = rtscore.tune("sad", reference, Frames(logits, 0.1), columns="classes")
    assert [each.value for each in tuned.curve] == [each.value for each in rtscore.tune("sad", reference, speech).curve]


def test_the_first_of_classes_that_tie_wins_and_padding_is_silence():
    for scores in ([[0, 0.5, 0.5], [0, 0, 0]], [[-np.inf, 3, 3], [-np.inf] * 3]):
        assert rtscore.der([("A", 0, 1)], Frames(scores, 1, columns="classes")).error_rate == 0


def test_a_batch_and_a_sliding_window_feature_may_be_a_powerset():
    chance, sets = np.random.default_rng(0), LAYOUTS[-1][1]
    truths, logits = map(np.array, zip(*(chunk(chance, sets, 5) for _ in range(3)), strict=True))
    targets = Frames([talking(sets, each) for each in truths], 0.1, columns="speakers")
    wanted = rtscore.der(targets, Frames([talking(sets, each) for each in logits.argmax(axis=2)], 0.1)).total
    assert rtscore.scorer("der")(targets, Frames(logits, 0.1, columns="powerset")) == wanted
    assert rtscore.scorer("der", columns="powerset")(targets, Frames(logits, 0.1)) == wanted
    whole, windows = Frames(talking(sets, truths.ravel()), 0.1), SlidingWindowFeature(logits, SlidingWindow(2, 2))
    assert rtscore.der(whole, windows, columns="powerset").total == wanted


def test_files_say_it_themselves_or_by_an_option(tmp_path, write):
    logits = 5 * np.eye(4)[[0, 1, 3, 2, 2]] - 2
    reference = write("ref.rttm", rttm([("A", 1, 3), ("B", 2, 4)], "m"))
    np.save(tmp_path / "m.npy", logits)
    np.savez(tmp_path / "m.npz", step=1, scores=logits, columns="powerset")
    with pytest.raises(InputError, match="or --columns if they are of classes"):
        rtscore.der(reference, tmp_path / "m.npy", step=1)
    with pytest.raises(InputError, match=ASKS):
        rtscore.der(reference, tmp_path / "m.npy", step=1, threshold=0)
    said = run("der", reference, tmp_path / "m.npy", "--step", "1", "--columns", "powerset", "--json").stdout
    assert json.loads(said)["total"]["error_rate"] == rtscore.der(reference, tmp_path / "m.npz").error_rate == 0.25
    np.savez(tmp_path / "m.npz", step=1, scores=np.tile(logits > 0, (6, 1)))
    with pytest.raises(InputError, match=ASKS):
        rtscore.load(tmp_path / "m.npz")


@pytest.mark.parametrize(
    ("columns", "given", "option", "cause"),
    [
        (5, {"columns": "powerset"}, None, "no powerset with overlap has 5"),
        (16, {"columns": "powerset"}, None, "more than one powerset"),
        (1, {"columns": "classes"}, None, "a column for non-speech and one for speech"),
        (2, {"columns": "classes", "threshold": 0}, None, "a probability, not a logit"),
        (2, {"speakers": ["a", "b"]}, "classes", "named columns are speakers"),
        (4, {"columns": "classes"}, "powerset", "Leave out --columns"),
        (4, {"columns": "people"}, None, "one of speakers, classes, powerset"),
    ],
)
def test_a_declaration_that_cannot_be_right_is_refused(columns, given, option, cause):
    with pytest.raises(InputError, match=cause):
        rtscore.der(
            [("A", 0, 1)], Frames(np.full((20, columns), -2) - np.arange(columns), 0.1, **given), columns=option
        )


def with_padding(scores, filler, frames=30):
    return np.vstack([scores, np.full((frames, scores.shape[1]), filler)])


def powerset_talk(rounds):
    """Who talks, and logits of nobody, A, both and B in turn."""
    classes = np.tile([0, 1, 3, 2], rounds).repeat(20)
    logits = 5 * np.eye(4)[classes] + np.random.default_rng(0).normal(0, 0.5, (len(classes), 4))
    return Frames(talking(["", "a", "b", "ab"], classes), 0.1, columns="speakers"), logits


@pytest.mark.parametrize("rounds", [1, 10])
@pytest.mark.parametrize("output", OUTPUTS)
@pytest.mark.parametrize("filler", [0, -1, -100])
def test_padding_hides_no_classes_and_changes_no_score(filler, output, rounds):
    reference, logits = powerset_talk(rounds)
    reference = Frames(with_padding(reference.unfiltered.T, 0), 0.1, columns="speakers")
    scores = with_padding(OUTPUTS[output](logits), filler)
    with pytest.raises(InputError, match=f"{ASKS}|as padding is"):
        rtscore.der(reference, Frames(scores, 0.1, threshold=np.log(0.5) if "log-" in output else 0.5))
    for threshold in (0.3, 0.8):
        assert rtscore.der(reference, Frames(scores, 0.1, columns="powerset", threshold=threshold)).error_rate == 0


def test_nor_does_it_hide_targets_of_classes():
    speakers, logits = powerset_talk(10)
    with pytest.raises(InputError, match=ASKS):
        rtscore.der(Frames(with_padding(OUTPUTS["one-hot"](logits), 0), 0.1), speakers)


def test_a_mean_of_log_probabilities_is_not_seen_to_fall_silent():
    reference, logits = powerset_talk(2)
    mean = (log_softmax(logits, axis=1) + log_softmax(logits / 2, axis=1)) / 2
    with pytest.raises(InputError, match=ASKS):
        rtscore.der(reference, Frames(mean, 0.1, threshold=np.log(0.5)))
    of_speakers = np.log(reference.unfiltered.T * 0.8 + 0.1)
    assert rtscore.der(reference, Frames(of_speakers, 0.1, threshold=np.log(0.5))).error_rate == 0


def test_sigmoids_of_classes_show_over_five_pauses():
    reference, logits = powerset_talk(5)
    with pytest.raises(InputError, match="one column is on where the reference pauses"):
        rtscore.der(reference, Frames(expit(logits - 0.5), 0.1, threshold=0.9))


def test_padding_is_no_pause_that_shows_logits_to_be_speakers():
    logits = with_padding(powerset_talk(1)[1][20:], -100)
    with pytest.raises(InputError, match=ASKS):
        rtscore.der([("A", 0, 4), ("B", 2, 6)], Frames(logits, 0.1, threshold=0))


def test_zeros_after_named_log_probabilities_are_no_speech():
    scores = with_padding(np.log([[0.9, 0.1], [0.2, 0.8]]), 0)
    with pytest.raises(InputError):
        rtscore.sad([(1, 2)], Frames(scores, 1, speakers=["nonspeech", "speech"], threshold=np.log(0.5)))


@pytest.mark.parametrize(("off", "on", "threshold"), [(0, 1, 0.5), (-5, 5, 0), (-0.5, -0.1, -0.3), (-1, 0.9, 0.5)])
@pytest.mark.parametrize("talkers", ["", "a", "a b", "a.b", ".ab"])
def test_silence_at_the_end_or_throughout_is_ordinary(talkers, off, on, threshold):
    said = [{"a": [on, off], "b": [off, on]}.get(each, [off, off]) for each in talkers.ljust(5)]
    reference = [(who, at, at + 1) for at, who in enumerate(talkers) if who.isalpha()] or [("a", 0, 1)]
    assert rtscore.der(reference, Frames(said, 1, threshold=threshold)).error_rate == (not talkers)


def test_padding_does_not_hide_a_softmax_whose_columns_have_names():
    scores = softmax(np.array([[2.1, 0], [0, 1.7], [0, 3], [1.3, 0]]), axis=1)
    with pytest.raises(InputError):
        rtscore.sad([(1, 3)], Frames(with_padding(scores, 0), 1, speakers=["neg", "pos"]))
    named = Frames(with_padding(np.log(scores), -100), 1, speakers=["nonspeech", "speech"], threshold=-0.69)
    assert rtscore.sad([(1, 3)], named).value == 0


@pytest.mark.parametrize(("columns", "sets"), LAYOUTS)
@pytest.mark.parametrize("turns", LENGTHS)
def test_padded_targets_of_classes_are_refused_beside_their_speakers_however_short(columns, sets, turns):
    truth, logits = chunk(np.random.default_rng(turns), sets, turns)
    targets, hypothesis = with_padding(np.eye(len(sets))[truth], 0), Frames(logits, 0.1, columns=columns)
    with pytest.raises(InputError, match=ASKS):
        rtscore.der(Frames(targets, 0.1), hypothesis)
    with pytest.raises(InputError, match="frames of no class"):
        rtscore.der(Frames(targets, 0.1, columns=columns), hypothesis)
    speakers = Frames(talking(sets, truth), 0.1, columns="speakers")
    assert (
        rtscore.der(Frames(targets, 0.1, columns=columns, lengths=len(truth)), hypothesis).value
        == rtscore.der(speakers, hypothesis).value
    )
