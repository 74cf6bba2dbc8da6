import random

import pytest

import rtscore
from tests.support import CORPORA, ctm, edits, sctk, stm


def words_of(text, **options):
    return [pair.reference for pair in rtscore.wer([text], [""], **options).recordings["1"].alignment]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Don’t,” she said… (twice).", "don't she said twice"),
        ("It's 1.5, or 1,000 at 4:05 - on zagg.com!", "it's 1.5 or 1,000 at 4:05 on zagg.com"),
        ("Straße CAFE\u0301 e-mail $5 50% [noise]", "strasse café e-mail $5 50% [noise]"),
        ("yes,no—maybe", "yes no maybe"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया"),
        ("مَرْحَبًا، كيف؟ می\u200cخواهم", "مَرْحَبًا كيف می\u200cخواهم"),
        ("สวัสดีครับ 你好。 コーヒー・カップ", "สวัสดีครับ 你好 コーヒー・カップ"),
    ],
)
def test_basic(text, words):
    assert words_of(text) == words.split()


def test_none_and_case():
    assert words_of("École, OK", normalize="none") == ["École,", "OK"]
    assert words_of("École, OK", normalize="case") == ["école,", "ok"]


def test_english_gives_a_ctm_and_an_stm_the_same_tokens_and_keeps_times(write):
    first, second = "Mr. Smith won't pay twenty five dollars uh for twenty", "five colours"
    reference = write("ref.stm", stm([("A", 0, 10, first), ("B", 10, 12, second)]))
    hypothesis = write("hyp.ctm", ctm(enumerate(f"{first} {second}".split())))
    result = rtscore.wer(reference, hypothesis, normalize="english")
    pairs = list(result.recordings["m"].alignment)
    assert ([pair.hypothesis for pair in pairs], result.errors) == (
        ["mister", "smith", "will", "not", "pay", "$25", "for", "20", "5", "colors"],
        0,
    )
    assert [(pair.hypothesis_start, pair.hypothesis_end) for pair in pairs[4:7]] == [(3, 3.2), (4, 6.2), (8, 8.2)]


def test_english_keeps_markup(write):
    reference = write("ref.stm", stm([("A", 0, 5, "(well) th- { twenty one / a few } colours")]))
    assert edits(rtscore.wer(reference, [("x", 0, 5, "the 21 colors")], normalize="english")) == (4, 0, 0, 0)


def test_a_rule_fires_across_ctm_rows_except_as_csrfilt(write):
    glm = write("nl.glm", ";;\ner aan => eraan / [ ] __ [ ]\n")
    files = write("ref.stm", stm([("A", 0, 4, "Denk eraan.")])), write("hyp.ctm", ctm(enumerate(["denk", "er", "aan"])))
    assert rtscore.wer(*files, glm=glm).errors == 0
    assert rtscore.wer(*files, glm=glm, protocol="sclite").errors == 2
    assert rtscore.wer(["Denk er aan."], ["denk eraan"], glm=glm).errors == 0


def test_rules_match_characters_in_file_order(write):
    glm = write(
        "rules.glm", ";;\ncat => dog\ncats => lions\n[it's] => [{it is / it has}] / [ ] __ [ ]\nuh => / [ ] __ [ ]\n"
    )
    assert words_of("concatenate uh cats", glm=glm) == ["condogenate", "dogs"]
    assert rtscore.wer(["it has gone"], ["it's gone"], glm=glm).errors == 0


def test_a_bad_rule_is_refused_by_line(write):
    with pytest.raises(rtscore.InputError, match=r"rules\.glm:2: this context cannot be read"):
        rtscore.wer(["a"], ["a"], glm=write("rules.glm", ";;\na => b / [ ] [ ]\n"))
    with pytest.raises(rtscore.InputError, match=r"rules\.glm:3: this is not a rule"):
        rtscore.wer(["a"], ["a"], glm=write("rules.glm", ";;\na => b\nc -> d\n"))


@pytest.mark.sctk
@pytest.mark.corpora
def test_rules_equal_csrfilts(write):
    glm, chance = CORPORA / "callhome/en20030506.glm", random.Random(0)
    rules = glm.read_text(encoding="utf-8", errors="replace").partition("INPUT_DEPENDENT")[0].splitlines()
    sources = [
        line.partition("=>")[0].strip(" []\t") for line in rules if "=>" in line and "{" not in line and line[0] != ";"
    ]
    texts = [
        " ".join(chance.choice([*chance.sample(sources, 3), "well-known", "(uh)", "th-"]) for _ in range(6))
        for _ in range(60)
    ]
    reference = stm(("A", n, n + 1, text) for n, text in enumerate(texts))
    filtered = write("filtered.stm", sctk("csrfilt", "-dh", "-i", "stm", "-t", "ref", glm, stdin=reference))
    ours, theirs = (
        [
            (pair.reference, pair.operation)
            for pair in rtscore.wer(path, [], protocol="sclite", glm=rules).recordings["m"].alignment
        ]
        for path, rules in ((write("ref.stm", reference), glm), (filtered, None))
    )
    assert ours == theirs


def test_rules_see_words_as_the_normaliser_will_and_bring_no_markup_to_plain_text(write):
    glm = write("rules.glm", ";;\nokay => ok / [ ] __ [ ]\nhe's => he is / [ ] __ [ ]\nmr. => mister / [ ] __ [ ]\n")
    assert words_of("«Okay»—okay,'okay' He’s Mr. X", glm=glm) == ["ok", "ok", "ok", "he", "is", "mister", "x"]
    assert rtscore.wer(["yes"], ["yes (music playing) {"], glm=glm).insertions == 3


def test_english_does_not_depend_on_how_the_hypothesis_is_cut_up():
    hypothesis = [{"start": 0, "end": 1, "word": "twenty"}, {"start": 3, "end": 4, "word": "five"}]
    assert rtscore.wer(["twenty five"], hypothesis, normalize="english").errors == 0
    assert (
        rtscore.wer([("A", 0, 4, "25")], [("x", 0, 1, "twenty"), ("x", 3, 4, "five")], normalize="english").errors == 0
    )
