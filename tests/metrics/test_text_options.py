"""Rev's alternatives, a user's normaliser, and counting spaces."""

import json
import random
import sys

import jiwer
import pytest

import rtscore
from rtscore import InputError
from tests.support import CORPORA, run

HEADER = "token|speaker|ts|endTs|punctuation|case|tags\n"


@pytest.fixture
def call(write):
    said = write("call.nlp", HEADER + "In|0||||UC|[]\nFY20|0|||,|CA|['0:YEAR']\n4%|0|||.|LC|['1:PERCENT']\n")
    spoken = {"0": "f y twenty", "1": "four percent"}
    forms = {key: {"candidates": [{"verbalization": text.split()}]} for key, text in spoken.items()}
    return said, write("forms/call.norm.json", json.dumps(forms)).parent


def test_alternatives_leave_the_denominator_unless_the_protocol_asks(call):
    said, folder = call
    counted = [
        rtscore.wer(said, ["in f y twenty four percent"], **options)
        for options in ({}, {"alternatives": folder}, {"alternatives": folder, "protocol": "fstalign"})
    ]
    assert [(each.errors, each.reference_words) for each in counted] == [(5, 3), (0, 3), (0, 6)]
    assert counted[0].signature["alternatives"] != counted[1].signature["alternatives"]


def test_fstalign_ignores_the_column_of_punctuation(call, write):
    heard = write("heard.nlp", HEADER + "in|1|||||\nfy20|1|||||\n4|1|||%||\n")
    assert [rtscore.wer(call[0], heard, protocol=each).errors for each in (None, "fstalign")] == [0, 1]


def test_alternatives_that_cannot_act_are_refused(call, write):
    said, folder = call
    for reference, alternatives, message in (
        (["in fy20"], folder, "tags no entities"),
        (said, said.parent, "holds no files"),
        (said, write("other/b.norm.json", "{}").parent, "no call.norm.json"),
        (said, write("bad/call.norm.json", '{"0": {"candidates": [3]}}').parent, "verbalization"),
    ):
        with pytest.raises(InputError, match=message):
            rtscore.wer(reference, ["a"], alternatives=alternatives)


@pytest.mark.corpora
def test_fstalign_gives_revs_published_figure():
    calls = CORPORA / "earnings21-eval10"
    result = rtscore.wer(calls / "ref", calls / "google", protocol="fstalign", alternatives=calls / "normalizations")
    assert result.error_rate == pytest.approx(0.185, abs=0.002)


def informal(text):
    return text.lower().replace("going to", "gonna").replace("well", "").replace("can't", "can not") + " end"


def test_a_normaliser_gives_what_normalising_each_segment_first_would():
    chance = random.Random(0)
    words = ["Going to", "gonna", "well", "can't", "can", "not", "A."]
    said, heard = ([" ".join(chance.choices(words, k=chance.randint(1, 6))) for _ in range(200)] for _ in "rh")
    before = rtscore.wer(list(map(informal, said)), list(map(informal, heard)), normalize="none")
    assert rtscore.wer(said, heard, normalize=informal).total == before.total
    assert sum(map(rtscore.scorer("wer", normalize=informal), said, heard)) == before.total


def test_a_normaliser_sees_phrases_of_timed_words(write):
    heard = write("a.ctm", "".join(f"m 1 {n} 1 {word}\n" for n, word in enumerate(["well", "Going", "to", "go"])))
    result = rtscore.wer(write("a.stm", "m 1 A 0 4 gonna go\n"), heard, normalize=informal)
    first = next(iter(result.recordings["m"].alignment))
    assert (result.errors, first.hypothesis, first.hypothesis_end) == (0, "gonna", 3)


def test_a_normaliser_is_signed_by_what_it_does():
    def signature(old):
        return dict(rtscore.wer(["a zebra"], ["a"], normalize=lambda text: text.replace(old, "")).signature)

    assert signature("zebra") == signature("zebra")
    assert signature("qqq") not in (signature("zebra"), signature("gonna"))


HOLDERS = {
    "table": "TABLE = {'qqq': WORD}\ndef f(text): return ' '.join(TABLE.get(each, each) for each in text.split())",
    "class": "class f:\n def __init__(s): s.new = WORD\n def __call__(s, text): return text.replace('qqq', s.new)",
    "environment": "import os\ndef f(text): return text.replace('qqq', os.environ['rule'.upper()])",
    "file": "from pathlib import Path\n"
    "def f(text): return text.replace('qqq', Path(__file__).with_name('table.txt').read_text())",
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_rule_that_only_hypotheses_use_withholds_the_ranking(write, holder, monkeypatch):
    def saved(word, heard):
        module = write("rules.py", HOLDERS[holder].replace("WORD", repr(word)))
        write("table.txt", word)
        monkeypatch.setenv("RULE", word)
        result = rtscore.wer(["a b c"], [heard], normalize=f"{module}:f")
        return write(f"{word} {heard}.json", json.dumps(result.as_dict()))

    first = saved("a", "qqq b")
    assert not rtscore.compare("wer", first, saved("a", "c qqq")).withheld
    assert "normalize" in rtscore.compare("wer", saved("a", "b"), first, saved("b", "c qqq")).withheld


def test_a_rule_for_a_phrase_is_signed_in_rows_of_single_words(write):
    def result(new, said, heard):
        files = (
            write(name, "".join(f"m 1 {n} 1 {word}\n" for n, word in enumerate(text.split())))
            for name, text in (("r.ctm", said), ("h.ctm", heard))
        )
        return rtscore.wer(*files, normalize=lambda text: text.replace("gon na", new))

    assert result("x", "gon na", "a").signature != result("y", "gon na", "a").signature
    assert rtscore.compare("wer", result("x", "na gon", "gon na"), result("y", "na gon", "a gon na")).withheld


def test_a_damaged_record_of_behaviour_is_refused(write):
    saved = rtscore.wer(["a"], ["b"], normalize=str.lower).as_dict()
    for damaged in ([], {"normalize": 3}, {"normalize": "abc"}):
        with pytest.raises(InputError, match=r"saved\.json"):
            rtscore.load_result(write("saved.json", json.dumps(saved | {"behaviour": damaged})))


@pytest.mark.parametrize("given", ["no_such_module:f", "os:sep", len, int, "nonsense", 3, lambda text: 1 / 0])
def test_a_faulty_normaliser_is_refused(given):
    with pytest.raises(InputError, match="normali"):
        rtscore.wer(["a"], ["a"], normalize=given)


def test_only_an_explicit_flag_lets_a_plan_import(write, monkeypatch):
    module = write("own_rules.py", "def clean(text):\n    return text.replace('b', 'a')\n")
    write("r.txt", "a\n"), write("h.txt", "b\n")
    task = '[[task]]\nname = "t"\nmetric = "wer"\nreference = "r.txt"\nnormalize = "own_rules:clean"\n'
    plan = write("plan.toml", task + '[[system]]\nname = "s"\nhypothesis = "h.txt"\n')
    monkeypatch.syspath_prepend(module.parent)
    with pytest.raises(InputError, match=r"plan.toml.*5.*--allow-imports"):
        rtscore.evaluate(plan)
    done = run("wer", plan.parent / "r.txt", plan.parent / "h.txt", "--normalize", f"{module}:clean", "--json")
    saved = json.loads(done.stdout)
    saved["signature"]["normalize"] = "own_rules:clean"
    assert rtscore.load_result(write("saved.json", json.dumps(saved))).errors == 0
    assert "own_rules" not in sys.modules
    monkeypatch.undo()
    assert rtscore.evaluate(plan, allow_imports=True).systems["s"].tasks["t"].errors == 0
    del sys.modules["own_rules"]


@pytest.mark.parametrize("options", [{}, {"collar": float("inf")}], ids=["counted", "aligned"])
def test_spaces_count_as_in_jiwer(options):
    chance, words = random.Random(1), ["a", "ab", "b,", "你好", "C"]
    said, heard = ([" ".join(chance.choices(words, k=chance.randint(n, 5))) for _ in range(150)] for n in (1, 0))
    ours = rtscore.wer(said, heard, count_spaces=True, normalize="none", **options)
    assert (ours.error_rate, ours.reference_words) == (jiwer.cer(said, heard), sum(map(len, said)))
