"""Parts add up, and every way to run or keep a result gives the same."""

import json
import pickle
import random
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import reduce
from multiprocessing import get_context
from operator import add
from threading import Barrier, BrokenBarrierError

import pytest

import rtscore
from rtscore.metrics.words import blocks
from rtscore.metrics.words.options import WordOptions
from rtscore.text.lexicon import Lexicon
from tests.laws.worlds import RECORDINGS, World, every_metric, every_protocol, numbers, same_numbers
from tests.support import FIXTURES, METRICS, random_text

of_recordings = pytest.mark.parametrize(
    "metric", [each for each in METRICS.values() if each.reads_recordings], ids=lambda metric: metric.name
)


@of_recordings
def test_a_batch_equals_its_items(world):
    hypothesis = world.damaged(0.3)
    together = world.score(hypothesis)
    alone = {
        name: world.score(
            *([row for row in side if row["recording"] == name] for side in (hypothesis, world.rows))
        ).total
        for name in RECORDINGS
    }
    for name, counts in alone.items():
        assert numbers(together.recordings[name].counts) == same_numbers(counts)
    assert numbers(together.total) == same_numbers(reduce(add, alone.values()))


@pytest.mark.parametrize("metric", [each for each in METRICS.values() if each.explains], ids=lambda metric: metric.name)
def test_causes_sum_to_the_total(world):
    assert world.score(world.rows).causes == {}
    result = world.score(world.damaged(0.3))
    assert sum(each.share for each in result.causes.values()) == pytest.approx(1 if result.value else 0)


@of_recordings
def test_slices_sum_to_the_total(world):
    result = world.score(world.damaged(0.3), by=["recording_duration", *world.metric.facets], resamples=100)
    assert result.slices
    for by, parts in result.slices.items():
        summed = numbers(reduce(add, (part.counts for part in parts.values())))
        assert summed == pytest.approx({name: numbers(result.total)[name] for name in summed}, abs=1e-5), by


@every_protocol
def test_a_pickle_and_a_saved_result_are_the_result(world, protocol, write):
    result = world.score(world.damaged(0.3), protocol=protocol)
    copied = pickle.loads(pickle.dumps(result))
    assert copied.as_dict() == result.as_dict()
    saved = rtscore.load_result(write("saved.json", json.dumps(result.as_dict())))
    assert {name: saved.measured(name) for name in numbers(result.total)} == numbers(result.total)
    assert rtscore.compare(result.metric, None, {"a": saved, "b": copied}).pairs[0].difference == 0


def test_a_result_with_every_further_measure_pickles(write):
    words = [{"start": n, "end": n + 1, "word": w, "confidence": 0.7, "emitted": n + 2} for n, w in enumerate("abx")]
    lists = {"keywords": write("k.txt", "a\n"), "severity": write("s.csv", "word,weight\nc,5\n")}
    result = rtscore.wer(
        [("A", 0, 3, "a b c")], words, beyond=True, by="speaker", glm=write("a.glm", ";;\nq => r\n"), **lists
    )
    assert pickle.loads(pickle.dumps(result)).as_dict() == result.as_dict()


@of_recordings
def test_jobs_change_nothing(world):
    files = world.file(world.rows, "ref"), world.file(world.damaged(0.3))
    one, many = (getattr(rtscore, world.metric.name)(*files, jobs=jobs).as_dict() for jobs in (1, 4))
    assert one == many


def scored(name, reference, hypothesis):
    return getattr(rtscore, name)(reference, hypothesis)


@pytest.fixture
def restless_threads():
    usual = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(usual)


@every_metric
def test_threads_change_nothing(world, restless_threads):
    calls = [(world.metric.name, world.file(world.rows, "ref"), world.file(world.damaged(n / 4))) for n in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda call: scored(*call).as_dict(), calls)) == [
            scored(*call).as_dict() for call in calls
        ]


def test_threads_do_not_share_word_numbers(restless_threads):
    chance = random.Random(0)
    vocabularies = [[f"w{chance.random()}" for _ in range(300)] for _ in range(40)]
    sentences = [[random_text(chance, 12, 12, words) for _ in range(50)] for words in vocabularies]
    with ThreadPoolExecutor(4) as pool:
        errors = pool.map(lambda said: rtscore.wer(said[::-1], [f"{each} x" for each in said[::-1]]).errors, sentences)
        assert set(errors) == {50}
        errors = pool.map(lambda said: rtscore.wer(said, [each.partition(" ")[2] for each in said]).errors, sentences)
        assert set(errors) == {50}


@pytest.mark.parametrize("metric", ["wer", "cpwer", "tcorcwer"])
def test_workers_that_start_together_share_one_vocabulary(metric, monkeypatch):
    """From Python 3.12 a cached property has no lock, so two workers can both find it empty."""
    files = FIXTURES / "ref.rttm", FIXTURES / "v1.rttm"
    alone, begin, both_began, made = rtscore.run(metric, *files, jobs=1), Lexicon.__init__, Barrier(2), []

    def begin_together(lexicon, *arguments):
        with suppress(BrokenBarrierError):
            both_began.wait(timeout=1)
        begin(lexicon, *arguments)

    def number(lexicon, word, number=Lexicon._number):
        made.append(lexicon)
        return number(lexicon, word)

    monkeypatch.setattr(blocks, "_CHARACTERS_AT_ONCE", 1)
    monkeypatch.setattr(WordOptions.lexicon, "lock", nullcontext(), raising=False)
    monkeypatch.setattr(Lexicon, "__init__", begin_together)
    monkeypatch.setattr(Lexicon, "_number", number)
    assert rtscore.run(metric, *files, jobs=2).total == alone.total
    assert len(set(made)) == 1


def test_processes_change_nothing(write, tmp_path):
    calls = []
    for name, metric in METRICS.items():
        world = World(metric, random.Random(0), lambda path, text, name=name: write(f"{name}/{path}", text))
        calls.append((name, world.file(world.rows, "ref"), world.file(world.damaged(0.3))))
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        elsewhere = [result.as_dict() for result in pool.map(scored, *zip(*calls, strict=True))]
    assert elsewhere == [scored(*call).as_dict() for call in calls]
