"""A padded batch scores as its real frames do, or is refused. With `lengths`, it scores so whatever the filler."""

import numpy as np
import pytest
from scipy.special import expit, softmax
from sklearn.metrics import roc_auc_score

import rtscore
from rtscore import Frames, InputError

pytestmark = pytest.mark.filterwarnings("ignore::rtscore.ScoringWarning")

# How scores are made of logits that were padded with zeros, given which are real, and where a logit's 0 goes.
OUTPUTS = {
    "logits": (lambda logits, _: logits, 0),
    "sigmoids of padding": (lambda logits, _: expit(logits), 0.5),
    "padded sigmoids": (lambda logits, is_real: expit(logits) * is_real, 0.5),
    "logarithms": (lambda logits, is_real: np.log(expit(logits)) * is_real, np.log(0.5)),
    "minus one": (lambda logits, is_real: np.where(is_real, logits - 2, -1), -2),
    "far below": (lambda logits, is_real: np.where(is_real, logits, -100), 0),
}


def batch(seed):
    """Its chunks are whole, short, all speech and empty."""
    chance = np.random.default_rng(seed)
    targets = (chance.random((4, 20, chance.integers(1, 4))) < 0.3).repeat(5, axis=1)
    logits = 4 * targets - 2 + chance.normal(0, 2, targets.shape)
    targets[2], logits[2] = True, np.abs(logits[2])
    lengths = np.array([100, chance.integers(1, 12), chance.integers(40, 97), 0])
    is_real = np.broadcast_to(np.arange(100)[:, None] < lengths[:, None, None], targets.shape)
    return targets & is_real, logits * is_real, lengths, is_real


def frames(scores, **settings):
    return Frames(scores, 1, columns="speakers", **settings)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("output", OUTPUTS)
def test_padding_changes_no_score(seed, output):
    (targets, logits, lengths, is_real), (made, threshold) = batch(seed), OUTPUTS[output]
    scores, real = made(logits, is_real), is_real[..., 0]
    said, heard = targets.any(axis=2)[real], logits.max(axis=2)[real]
    sides = (
        frames(np.where(is_real, targets, np.nan), lengths=lengths),
        frames(scores, threshold=threshold, lengths=lengths),
    )
    for total in (rtscore.sad(*sides).total, rtscore.scorer("sad")(*sides)):
        assert (total.false_alarm, total.missed) == (((heard >= 0) & ~said).sum(), (said & (heard < 0)).sum())
        assert (total.non_speech, total.roc_auc) == ((~said).sum(), pytest.approx(roc_auc_score(said, heard)))

    undeclared = frames(targets), frames(scores, threshold=threshold)
    with pytest.raises(InputError, match=r"as padding is.*lengths"):
        rtscore.sad(*undeclared)
    if output in ("padded sigmoids", "far below"):
        assert rtscore.der(*undeclared).value == rtscore.der(*sides).value
    else:
        with pytest.raises(InputError, match=r"as padding is.*lengths"):
            rtscore.der(*undeclared)


def as_turns(decisions):
    """By chunk, a turn for each frame and speaker."""
    return {
        str(number): [(f"s{who}", at, at + 1) for at, who in np.argwhere(chunk).tolist()]
        for number, chunk in enumerate(decisions)
    }


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("first", [None, 5], ids=["whole", "with a UEM"])
@pytest.mark.parametrize("turns_on", [None, "reference", "hypothesis"])
def test_neither_a_uem_nor_turns_bring_padding_back(seed, first, turns_on):
    targets, logits, lengths, is_real = (each[:3] for each in batch(seed))
    said, heard = (each.any(axis=2)[:, first:][is_real[:, first:, 0]] for each in (targets, logits >= 0))
    reference = as_turns(targets) if turns_on == "reference" else frames(targets, lengths=lengths)
    hypothesis = as_turns(logits >= 0) if turns_on == "hypothesis" else frames(logits, threshold=0, lengths=lengths)
    totals = [rtscore.sad(reference, hypothesis, uem=first and dict.fromkeys("012", ((first, 100),))).total]
    if turns_on != "hypothesis":
        totals.append(rtscore.scorer("sad", uem=first and [(first, 100)])(reference, hypothesis))
    for total in totals:
        assert (total.non_speech, total.false_alarm) == ((~said).sum(), (heard & ~said).sum())


@pytest.mark.parametrize("uem", [None, dict.fromkeys("0123", ((0, 100),))])
@pytest.mark.parametrize("step", [0.5, 2])
def test_nor_does_a_uem_excuse_lengths_that_disagree(uem, step):
    targets, logits, lengths, _ = batch(0)
    with pytest.raises(InputError, match="Check the steps"):
        rtscore.der(frames(targets, lengths=lengths), Frames(logits > 0, step, lengths=lengths), uem=uem)
    with pytest.raises(InputError, match="give each side lengths"):
        rtscore.der(frames(targets), frames(logits > 0, lengths=lengths), uem=uem)


@pytest.mark.parametrize("way", ["dictionary", "folder", "batches in a file", "recordings in a file"])
def test_a_batch_scores_the_same_in_parts(way, tmp_path):
    targets, logits, lengths, _ = batch(0)

    def in_parts(name, scores):
        halves = {"a": (scores[:2], lengths[:2]), "b": (scores[2:], lengths[2:])}
        if way == "dictionary":
            return {key: frames(half, lengths=own) for key, (half, own) in halves.items()}
        (folder := tmp_path / name).mkdir()
        if way == "folder":
            for key, (half, own) in halves.items():
                np.savez(folder / key, scores=half, step=1, lengths=own)
        elif way == "recordings in a file":
            np.savez(folder / "all", step=1, lengths=lengths, **dict(zip("wxyz", scores, strict=True)))
        else:
            np.savez(folder / "all", step=1, lengths=lengths.reshape(2, 2), a=scores[:2], b=scores[2:])
        return folder

    whole = rtscore.der(frames(targets, lengths=lengths), frames(logits > 0, lengths=lengths))
    in_two = rtscore.der(in_parts("ref", targets), in_parts("hyp", logits > 0))
    assert (in_two.value, len(in_two.recordings)) == (whole.value, 4)


def test_chunks_that_leave_out_other_speech_are_not_ranked():
    reference, scores = [("a", 0, 400)], np.ones((4, 100, 1))
    whole, nearly, half = (
        frames(scores, start=[0, 100, 200, 300], lengths=[100, 100, 100, last]) for last in (100, 98, 50)
    )
    with pytest.warns(rtscore.ScoringWarning, match="12.50% of the reference's speech lies in no chunk"):
        assert "0.00% against 12.50%" in rtscore.compare("der", reference, whole, half).withheld
    assert rtscore.compare("der", reference, whole, nearly).ranking
    assert rtscore.compare("der", reference, half, half).ranking


@pytest.mark.parametrize("side", range(2))
def test_lengths_on_one_side_are_not_enough(side):
    targets, _, lengths, _ = batch(0)
    sides = [frames(targets, lengths=lengths if each == side else None) for each in range(2)]
    for score in (rtscore.sad, rtscore.scorer("sad")):
        with pytest.raises(InputError, match="give each side lengths"):
            score(*sides)


def test_targets_that_end_in_a_value_to_ignore_are_told_so():
    targets, logits, _, is_real = batch(0)
    with pytest.raises(InputError, match=r"end in -100.*lengths"):
        rtscore.der(frames(np.where(is_real, targets, -100)[:3]), frames(logits[:3] > 0))


@pytest.mark.parametrize(("made", "threshold"), [(np.asarray, 0), (expit, 0.5)])
def test_a_column_that_pads_the_speakers_does_not_speak(made, threshold):
    targets, logits, _, _ = batch(0)
    with pytest.raises(InputError, match="a column of some scores is all"):
        rtscore.der(frames(targets[0]), frames(made(np.pad(logits[0], ((0, 0), (0, 1)))), threshold=threshold))


def test_nor_does_the_softmax_of_padded_classes():
    logits = np.pad(np.random.default_rng(0).normal(0, 3, (50, 7)), ((0, 20), (0, 0)))
    with pytest.raises(InputError, match="as padding is"):
        rtscore.der([("a", 0, 9)], Frames(softmax(logits, axis=1), 1, columns="powerset", threshold=0.4))


def test_scores_that_end_as_they_are_elsewhere_are_real():
    sure = np.tile(np.append(np.linspace(0.01, 0.4, 30), np.ones(30)), 2)
    assert rtscore.sad([(30, 60), (90, 120)], Frames(np.log(sure), 1, threshold=np.log(0.5))).value == 0
    assert rtscore.sad([(30, 60)], Frames(np.log(sure[:60]), 1, threshold=np.log(0.5), lengths=60)).value == 0
    for low, at in ((0.1, 0.5), (-1, 0)):
        assert rtscore.sad([(20, 60)], Frames([low] * 20 + [at] * 40, 1, threshold=at)).value == 0


@pytest.mark.parametrize("lengths", [[100, 5], [100, 5, 101, 0], [100, 5, -1, 0], [1.0, 0.5, 0.2, 0], [1.0] * 4])
def test_lengths_that_cannot_be_right_are_refused(lengths):
    with pytest.raises(InputError, match="lengths must be 4 whole"):
        frames(batch(0)[1], lengths=lengths)


def test_a_file_may_hold_them(tmp_path):
    targets, logits, lengths, _ = batch(1)
    for name, scores in (("ref", targets), ("hyp", logits)):
        np.savez(tmp_path / name, scores=scores, step=1, lengths=lengths, columns="speakers")
    expected = rtscore.der(frames(targets, lengths=lengths), frames(logits > 0, lengths=lengths)).value
    assert rtscore.tune("der", tmp_path / "ref.npz", tmp_path / "hyp.npz", threshold=[0]).value == expected


def test_frames_that_outlast_their_targets_are_refused():
    targets, logits, lengths, _ = batch(0)
    cut = [frames(each[:length]) for each, length in zip(targets[:3], lengths, strict=False)]
    with pytest.raises(InputError, match="give each side lengths"):
        rtscore.scorer("der")(cut, frames(logits[:3] > 0))
    # The targets' lengths, for an output at half their rate.
    slower = Frames(logits[:, ::2] > 0, 2, columns="speakers", lengths=lengths.clip(max=50))
    with pytest.raises(InputError, match="in its own frames"):
        rtscore.der(frames(targets, lengths=lengths), slower)
    chunks = frames(targets[0, :60].reshape(2, 30, -1), start=[0, 30], lengths=[30, 20])
    assert rtscore.der(frames(targets[0]), chunks).value == 0


def test_padding_shows_chunk_by_chunk_too():
    targets, logits, _, is_real = batch(0)
    targets[2, :20] = False
    with pytest.raises(InputError, match="as padding is"):
        rtscore.scorer("sad")(frames(targets[2]), frames((expit(logits) * is_real)[2]))


def test_scores_that_are_held_or_far_down_are_no_padding():
    chance = np.random.default_rng(0)
    for _ in range(30):
        held = chance.normal(0, 25, (8, 10, 1)).round().repeat(10, axis=1)
        assert rtscore.sad(frames(held >= 0), frames(held, threshold=0)).value == 0
    logits = np.column_stack([chance.normal(0, 9, 200), np.full(200, -10)])
    assert rtscore.der(frames(logits >= 0), frames(logits, threshold=0)).value == 0


def test_a_last_chunk_is_scored_as_far_as_the_targets_go():
    targets = batch(0)[0][0, :70]
    chunks = np.pad(targets, ((0, 20), (0, 0)), constant_values=True).reshape(3, 30, -1)
    assert rtscore.der(frames(targets), frames(chunks, start=[0, 30, 60])).value == 0
    assert rtscore.der(frames(targets[:60]), frames(chunks, start=[0, 30, 60], lengths=[30, 30, 0])).value == 0
    with pytest.raises(InputError, match="and their targets at 30 s"):
        rtscore.der(frames(targets[:30]), frames(chunks, start=[0, 30, 60]))


def test_in_a_plan_chunks_that_leave_out_speech_fail_only_their_system(write, tmp_path):
    write("m.rttm", "SPEAKER m 1 0 400 <NA> <NA> a <NA> <NA>\n")
    plan = 'task = [{name = "t", metric = "der", reference = "m.rttm"}]\n'
    for name, chunks in (("whole", 4), ("half", 2)):
        np.savez(tmp_path / name, m=np.ones((chunks, 100, 1)), step=1, start=100 * np.arange(chunks))
        plan += f'[[system]]\nname = "{name}"\nhypothesis = "{name}.npz"\n'
    systems = rtscore.evaluate(write("plan.toml", plan)).systems
    assert systems["whole"].tasks["t"].value == 0
    assert "leave out 50.00%" in systems["half"].errors["t"]
