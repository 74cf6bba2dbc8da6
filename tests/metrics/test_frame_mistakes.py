"""Frame scores as training code really hands them over, and the files that hold them."""

import itertools
import re
import warnings

import numpy as np
import pytest
from scipy.special import expit, log_softmax, softmax

import rtscore
from rtscore import Frames, InputError
from tests.support import rttm, run

RANDOM = np.random.default_rng(0)
TARGETS = (RANDOM.random((10, 4)) < 0.2).repeat(10, axis=0)
SCORES = (0.2 + 0.6 * TARGETS + RANDOM.normal(0, 0.05, TARGETS.shape)).clip(0.01, 0.99)
TURNS = [(f"s{speaker}", second, second + 1) for second, speaker in np.argwhere(TARGETS[::10]).tolist()]
ASKS = "may be speakers or classes"
BATCH = (RANDOM.random((256, 5, 2)) < 0.3).repeat(20, axis=1)


@pytest.mark.parametrize("scores", [SCORES, TARGETS, TARGETS.astype(np.uint8)])
def test_four_columns_in_a_npy_file_are_speakers_and_not_positions(scores, tmp_path, write):
    np.save(path := tmp_path / "m.npy", scores)
    reference = write("ref.rttm", rttm(TURNS, "m"))
    assert rtscore.der(reference, path, step=0.1, threshold=0.5).error_rate == 0
    assert rtscore.score(reference, path, step=0.1, threshold=0.5)["der"].error_rate == 0


def test_a_npy_file_of_positions_is_still_known_without_a_metric(tmp_path):
    np.save(tmp_path / "walk.npy", np.column_stack([np.arange(9) / 2, np.ones((9, 3))]))
    assert rtscore.load(tmp_path / "walk.npy").HOLDS == "positions"


def test_a_reference_without_a_step_gets_a_remedy_that_works(tmp_path):
    np.save(tmp_path / "m.npy", TARGETS)
    with pytest.raises(InputError, match=r"only for a hypothesis.*numpy\.savez"):
        rtscore.der(tmp_path / "m.npy", tmp_path / "m.npy", step=0.1)
    np.savez(tmp_path / "m.npz", step=0.1, scores=TARGETS)
    assert rtscore.der(tmp_path / "m.npz", tmp_path / "m.npy", step=0.1).error_rate == 0


def test_nothing_is_left_out_of_a_reference_of_frames():
    result = rtscore.sad(Frames(np.array([0, 1, 0, 0]), 1), [(1, 2)])
    assert result.overall["reading"]["reference"]["left_out"] == {}
    assert result.non_speech == 3


@pytest.mark.parametrize("ending", ["rttm", "csv"])
def test_converting_says_that_the_scores_are_lost(ending, tmp_path):
    np.savez(tmp_path / "m.npz", step=0.1, scores=SCORES)
    said = run("convert", tmp_path / "m.npz", tmp_path / f"out.{ending}").stderr
    assert "cannot hold frame scores" in said
    assert "other RTTM records" not in said


@pytest.mark.parametrize("scale", [np.asarray, np.log])
@pytest.mark.parametrize("median", [1, 5])
def test_classes_of_a_softmax_are_not_taken_for_speakers(scale, median):
    classes = np.column_stack([1 - SCORES.max(axis=1), SCORES])
    scores = scale(classes / classes.sum(axis=1, keepdims=True))
    frames = Frames(scores, 0.1, threshold=scale(0.4).item(), median=median)
    for metric in ("sad", "der"):
        with pytest.raises(InputError, match=ASKS):
            rtscore.run(metric, TURNS, frames)
        with pytest.raises(InputError, match=ASKS):
            rtscore.tune(metric, TURNS, frames, threshold=[0.3, 0.4])
        with pytest.raises(InputError, match=ASKS):
            rtscore.scorer(metric)(TURNS, frames)


TALK = np.tile([0, 1, 1, 0, 2, 3, 0, 2], 5).repeat(10)
TALKING = np.column_stack([TALK & 1, TALK >> 1])
TALKERS = Frames(TALKING, 0.1)


def logits_of(classes):
    """As a classifier gives them: only their differences within a frame mean anything."""
    noise = np.random.default_rng(1)
    return 8 * np.eye(classes.max() + 1)[classes] - 4 + noise.normal(0, 1, (len(classes), classes.max() + 1))


@pytest.mark.parametrize("classes", [TALK.clip(0, 1), TALK], ids=["two classes", "powerset"])
@pytest.mark.parametrize(
    ("output", "threshold"),
    [
        (np.asarray, 0),
        (expit, None),
        (lambda logits: softmax(logits, axis=1), None),
        (lambda logits: softmax(logits, axis=1).astype(np.float16), None),
        (lambda logits: softmax(logits / 2, axis=1).round(2), None),
        (lambda logits: log_softmax(logits, axis=1), -0.7),
        (lambda logits: logits == logits.max(axis=1, keepdims=True), None),
    ],
)
@pytest.mark.parametrize("metric", ["der", "sad", "overlap"])
def test_classes_are_refused_in_every_form(classes, output, threshold, metric):
    frames = Frames(output(logits_of(classes)), 0.1, threshold=threshold)
    with pytest.raises(InputError, match=ASKS):
        rtscore.run(metric, TALKERS, frames)
    with pytest.raises(InputError, match=ASKS):
        rtscore.scorer(metric)(TALKERS, frames)
    with pytest.raises(InputError, match=ASKS):
        rtscore.tune(metric, TALKERS, frames, threshold=[-1, 0.5, 1])


@pytest.mark.parametrize(
    ("scores", "names", "cause"),
    [
        (logits_of(TALK.clip(0, 1)), ["nonspeech", "speech"], "columns='classes'"),
        (logits_of(TALK.clip(0, 1))[:, [0, 1, 0]], ["silence", "speech", "music"], "So give 1 for each frame"),
        (logits_of(TALK.clip(0, 1))[:, [0, 1, 1, 1]], ["silence", "A", "B", "A+B"], "class of a powerset"),
        (softmax(logits_of(TALK.clip(0, 1)), axis=1), ["background", "speech"], "are not speakers"),
        (softmax(logits_of(TALK), axis=1), ["silence", "A", "B", "A+B"], "class of a powerset"),
    ],
)
def test_names_do_not_make_classes_speakers(scores, names, cause):
    with pytest.raises(InputError, match=cause):
        rtscore.der(TALKERS, Frames(scores, 0.1, speakers=names, threshold=0.5))


@pytest.mark.parametrize("classes", [TALK.clip(0, 1), TALK], ids=["two classes", "powerset"])
def test_one_hot_targets_are_refused(classes):
    one_hot = Frames(np.eye(classes.max() + 1)[classes], 0.1)
    with pytest.raises(InputError, match="exactly one column is on"):
        rtscore.sad(one_hot, one_hot)


def test_targets_without_a_pause_are_speakers_beside_as_many():
    targets = np.eye(2)[np.tile([0, 1], 4).repeat(10)]
    with warnings.catch_warnings(action="error"):
        assert rtscore.der(Frames(targets, 0.1), Frames(np.tile([0.9, 0.3], (80, 1)), 0.1)).error_rate == 0.5
        assert rtscore.der(Frames(targets, 0.1, columns="speakers"), [("x", 0, 8)]).error_rate == 0.5
    for score in (rtscore.der, rtscore.scorer("der")):
        with pytest.raises(InputError, match="the reference: exactly one column is on"):
            score(Frames(targets, 0.1), [("x", 0, 8)])


@pytest.mark.parametrize("seed", range(5))
def test_a_logit_for_each_speaker_is_its_sigmoid(seed):
    noise = np.random.default_rng(seed).normal(0, 3, TALKERS.shape)
    for logits in (noise, 8 * TALKING - 4 + noise):
        as_sigmoids = rtscore.der(TALKERS, Frames(expit(logits), 0.1))
        assert rtscore.der(TALKERS, Frames(logits, 0.1, threshold=0, columns="speakers")).total == as_sigmoids.total


@pytest.mark.parametrize("frames", [1, 2, 5, 30])
@pytest.mark.parametrize("classes", [2, 7])
@pytest.mark.parametrize(("output", "threshold"), [(softmax, None), (log_softmax, -0.7)])
def test_a_softmax_is_refused_at_any_length(frames, classes, output, threshold):
    for seed in range(20):
        logits = np.random.default_rng(seed).normal(0, 2, (frames, classes))
        scores = output(logits, axis=1).astype(np.float32 if frames > 1 else float)
        with pytest.raises(InputError, match=ASKS):
            rtscore.der([("A", 0, 3)], Frames(scores, 0.1, threshold=threshold))


def test_logits_that_mirror_each_other_are_classes():
    speech = np.random.default_rng(0).normal(3, 1, 5)
    with pytest.raises(InputError, match=ASKS):
        rtscore.sad([(0, 0.5)], Frames(np.column_stack([-speech, speech]), 0.1, threshold=0))
    assert rtscore.sad([(0, 0.5)], Frames(speech, 0.1, threshold=0)).error_rate == 0


@pytest.mark.parametrize("kind", ["steady sigmoids", "a false speaker", "labels"])
def test_speakers_are_not_refused_by_chance(kind):
    chance, der = np.random.default_rng(0), rtscore.scorer("der")
    for _ in range(400):
        targets, others = (chance.random((2, 10, 2)) < 0.4).repeat(10, axis=1)
        noise = chance.normal(size=targets.shape)
        frames = {
            "steady sigmoids": Frames(expit(chance.normal(0, 0.5, 2) + noise / 200), 0.1),
            "a false speaker": Frames(8 * (targets | others) - 4 + noise, 0.1, threshold=0, columns="speakers"),
            "labels": Frames(others, 0.1, columns="speakers"),
        }[kind]
        assert der(Frames(targets, 0.1), frames).scored == targets.sum() / 10


def test_named_speakers_may_have_logits_or_share_a_softmax():
    alone = np.tile([0, 1], 5).repeat(10)
    for scores, threshold in ((logits_of(alone), 0), (softmax(logits_of(alone), axis=1), None)):
        frames = Frames(scores, 0.1, speakers=["a", "b"], threshold=threshold)
        assert rtscore.der(Frames(np.eye(2)[alone], 0.1, speakers=["A", "B"]), frames).error_rate == 0


@pytest.mark.parametrize("seed", range(5))
def test_sigmoids_that_nearly_add_up_to_1_are_speakers(seed):
    """A training loop must not stop at an untrained model, nor at a chunk without pause or overlap."""
    noise, targets = np.random.default_rng(seed).normal(0, 0.3, (100, 2)), np.eye(2).repeat(50, axis=0)
    for logits in (0 * noise, noise / 50, 14 * targets - 7 + noise):
        assert rtscore.scorer("der")(Frames(targets, 0.1), Frames(expit(logits), 0.1)).scored == 10


def test_delays_are_shown_to_the_millisecond(tmp_path):
    rtscore.write_report(rtscore.sad([("A", 1, 2)], [("x", 1.016, 2.004)], uem=[(0, 3)]), tmp_path / "sad.md")
    assert re.findall(r"set delay \| (\S+ s)", (tmp_path / "sad.md").read_text()) == ["0.016 s", "0.004 s"]


def test_a_batch_whose_frames_are_on_another_axis_is_refused():
    with pytest.raises(InputError, match="look like chunks × frames"):
        Frames(BATCH.any(axis=2), 0.01)
    with pytest.raises(InputError, match="look like frames × chunks × speakers"):
        Frames(BATCH[:8].swapaxes(0, 1), 0.01)


def test_many_speakers_and_many_chunks_are_not():
    crowd = (RANDOM.random((10, 24)) < 0.1).repeat(10, axis=0)
    noisy_copies = BATCH[0] + RANDOM.normal(0, 0.1, BATCH.shape)
    for scores in (crowd, RANDOM.random((100, 24)), BATCH, noisy_copies, np.stack([BATCH[0]] * 200)):
        assert Frames(scores, 0.01).shape == scores.shape


def test_scores_without_a_speaker_axis_get_a_remedy():
    with pytest.raises(InputError, match=r"scores\[:, None\]"):
        rtscore.der(TURNS, Frames(SCORES[:, 0], 0.1))


def test_the_edges_of_a_chunk_are_neither_onsets_nor_offsets():
    spoken, heard = np.array([1, 1, 1, 0, 0, 0, 0, 1, 1, 1]), np.array([1, 1, 1, 1, 1, 0, 0, 0, 1, 1])
    for result in (
        rtscore.sad(Frames(spoken, 1), Frames(heard, 1)),
        rtscore.sad([(0, 3), (7, 10)], Frames(heard, 1)),
        rtscore.sad(Frames(spoken, 1), [(0, 5), (8, 10)]),
        rtscore.sad([(0, 13), (17, 30)], [(0, 15), (18, 30)], uem=[(10, 20)]),
    ):
        assert (result.onsets, result.onset_delay, result.offsets, result.offset_delay) == (1, 1, 1, 2)


def test_delays_equal_a_loop_over_frames():
    for seed in range(20):
        chance = np.random.default_rng(seed)
        spoken, heard = (chance.random(12) < 0.5).repeat(4), (chance.random(16) < 0.5).repeat(3)
        runs = np.split(spoken == heard, np.flatnonzero(np.diff(spoken)) + 1)
        late = {True: [], False: []}
        for index, (before, after) in enumerate(itertools.pairwise(runs)):
            if before.any() and after.any():
                late[bool(spoken[0]) == bool(index % 2)].append(after.argmax())
        counts = rtscore.scorer("sad")(Frames(spoken, 1), Frames(heard, 1)).delays
        assert (counts.found_onsets, counts.onset_delay_sum) == (len(late[True]), sum(late[True]))
        assert (counts.found_offsets, counts.offset_delay_sum) == (len(late[False]), sum(late[False]))


@pytest.mark.parametrize("measure", ["roc_auc", "detection_cost"])
def test_clips_of_one_class_each_can_be_compared(measure):
    is_speech = np.arange(30)[:, None, None].repeat(20, axis=1) % 2
    noise = np.random.default_rng(1).normal(0, 0.1, is_speech.shape)
    systems = {
        name: Frames((0.4 + gap * is_speech + noise).clip(0, 1), 0.1) for name, gap in (("good", 0.25), ("poor", 0.1))
    }
    comparison = rtscore.compare("sad", Frames(is_speech, 0.1), systems, measure=measure, resamples=200)
    assert comparison.pairs[0].better == "good"
    low, high = comparison.as_dict()["intervals"]["poor"]["interval"]
    assert low < comparison.systems["poor"].measured(measure) < high


@pytest.mark.parametrize("turns", [[[0.5, 2], [3, 5]], [[1, 3, 5], [0, 0.5, 2]]])
def test_saved_turns_are_never_cut_as_frames(turns, tmp_path):
    reference = [("A", 0.5, 2), ("B", 3, 6)]
    np.save(path := tmp_path / "m.npy", turns)
    assert rtscore.sad(reference, path).missed == 1
    assert rtscore.sad(path, reference).false_alarm == 1
    with pytest.raises(InputError):
        rtscore.sad(reference, path, step=0.01, threshold=0.5)
    np.savez(path := tmp_path / "m.npz", m=turns)
    with pytest.raises(InputError, match="looks like turns"):
        rtscore.sad(reference, path, step=0.01, threshold=0.5)


@pytest.mark.parametrize("nothing", [[], np.zeros((0, 3))])
def test_saved_turns_may_be_none(nothing, tmp_path):
    np.save(tmp_path / "m.npy", [[0, 0, 2], [1, 2, 5]])
    np.save(tmp_path / "n.npy", nothing)
    result = rtscore.der({"m": [("A", 0, 2), ("B", 2, 5)], "n": [("A", 0, 1)]}, tmp_path)
    assert (result.scored, result.missed, result.confusion) == (6, 1, 0)


@pytest.mark.parametrize("identify", [False, True])
def test_the_remedy_for_named_logits_gives_their_likeliest_class(identify):
    logits, names = np.array([[3, 0, 0, 0], [0, 1.2, 1, 1], [0, 1, 1.2, 1]]), ["silence", "A", "B", "C"]
    reference = [("A", 1, 2), ("B", 2, 3)]
    with pytest.raises(InputError, match="likeliest class"):
        rtscore.der(reference, Frames(logits, 1, speakers=names, threshold=0), identify=identify)
    assert rtscore.der(reference, Frames(np.eye(4)[logits.argmax(1)], 1, speakers=names), identify=identify).value == 0
