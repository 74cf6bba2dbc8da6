import random
import re

import pytest

import rtscore
from rtscore.report.layouts import as_text
from rtscore.report.tables import grids_of
from tests.support import CORPORA, ctm, sctk, stm


def words_of(text, **options):
    return [pair.reference for pair in rtscore.wer([text], [""], **options).recordings["1"].alignment]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("“Don’t,” she said… (twice).", "don't she said twice"),
        ("It's 1.5, or 1,000 at 4:05 - on zagg.com!", "it's 1.5 or 1,000 at 4:05 on zagg.com"),
        ("-.5 $.50 (.5) so...5", "-.5 $.50 .5 so 5"),
        ("Straße CAFE\u0301 e-mail $5 50% [noise]", "strasse café e-mail $5 50%"),
        ("yes,no—maybe", "yes no maybe"),
        ("नमस्ते दुनिया।", "नमस्ते दुनिया"),
        ("مَرْحَبًا، كيف؟ می\u200cخواهم", "مَرْحَبًا كيف می\u200cخواهم"),
        ("ครับ 你好。 コーヒー・カップ 한국어 말", "ค ร ั บ 你 好 コ ー ヒ ー カ ッ プ 한국어 말"),
        ("ລາວ ខ្មែរ។ မြန်။", "ລ າ ວ ខ ្ ម ែ រ မ ြ န ်"),
        ("用iPhone拍了3.5%的.图,1，2", "用 iphone 拍 了 3.5% 的 图 1 2"),
        ("ＡＢＣ １，０００ ５０％ ｶﾞｽ 好～", "abc 1,000 50% ガ ス 好"),
        ("-3 −3 C# a&b 5‰ x^{2} col·legi", "-3 -3 c# a&b 5‰ x^{2} col·legi"),
        ("wait--no a---b c-- --d e‒f ‟g‟ 〝h〞", "wait no a b c d e f g h"),
        ("İyi İZMİR i\u0307l", "iyi izmir il"),
        ("ሰላም፡ዓለም። བོད་སྐད། Ինչո՞ւ։ τι\u037e ᠰᠠ᠃ ٣٫٥٪ צה״ל", "ሰላም ዓለም བོད སྐད ինչու τι ᠰᠠ ٣٫٥٪ צה״ל"),
        (
            "so <UNSURE>it hurts</UNSURE>, [door closes] <door closes> <|0.00|>a[NOISE]b 好［噪音］",
            "so it hurts a b 好",
        ),
        ("we {BREATH} go {clears throat}, {lip-smack} {LG}. now 好{laugh}", "we go now 好"),
        (
            "x^{ab} \\frac{ab}{cd} {x} {12} {yes/no} {F uh } {open",
            "x^{ab} \\frac{ab}{cd} {x} {12} {yes/no} {f uh } {open",
        ),
        ("a < b and c > d", "a < b and c > d"),
        ("x<y or z>2 <5 and >3", "x<y or z>2 <5 and >3"),
        ("[open and [noise] shut] [[noise]]", "open and shut"),
        (">> so ♪ la ♪ ♫la♫ 你好~ ~5 3~5 a >>b", "so la la 你 好 ~5 3~5 a b"),
    ],
)
def test_basic(text, words):
    assert words_of(text) == words.split()


def test_none_and_case():
    assert words_of("École, OK", normalize="none") == ["École,", "OK"]
    assert words_of("École, OK", normalize="case") == ["école,", "ok"]


def test_a_tag_may_span_words_but_not_segments(write):
    words = write("hyp.ctm", ctm(enumerate(["a", "[door", "closes]", "b"])))
    result = rtscore.wer([("A", 0, 4, "a b")], words)
    assert (result.errors, result.hypothesis_tags) == (0, 1)
    assert rtscore.wer([("A", 0, 1, "a [b"), ("A", 1, 2, "c] d")], words).reference_words == 4


def test_case_keeps_tags_and_unspaced_words():
    assert words_of("[Noise] 你好", normalize="case") == ["[noise]", "你好"]


def test_rules_match_several_characters_of_an_unspaced_script(write):
    assert words_of("你好吗", glm=write("rules.glm", ";;\n你好 => 您好\n")) == ["您", "好", "吗"]


def test_rules_match_beside_the_marks_of_captions(write):
    assert words_of(">>ok ok~ ♪ok♪", glm=write("rules.glm", ";;\nok => okay / [ ] __ [ ]\n")) == ["okay"] * 3


def test_the_table_says_what_it_counted():
    def table(reference):
        return as_text(grids_of(rtscore.wer([reference], ["好"])))

    assert re.search("CER +reference characters", table("你好"))
    assert re.search(
        "WER +reference words.*reference characters +2 .*reference tags +1", table("你好 ok [x]"), re.DOTALL
    )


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


@pytest.mark.parametrize(
    ("said", "right", "wrong"),
    [
        ("the U.S.-led war", "the u.s. led war", "the u.s. called war"),
        ("wait...-no", "wait no", "wait piano"),
        ('"yes"-no', "yes no", "yes piano"),
        ("照X-光", "照x光", "照xylophone光"),
    ],
)
def test_a_hyphen_inside_a_token_makes_no_fragment(said, right, wrong, write):
    reference = write("ref.stm", f"m 1 A 0 5 {said}\n")
    assert [rtscore.wer(reference, [heard]).errors for heard in (right, wrong)] == [0, 1]


def test_english_reads_a_hypothesis_fragment_as_plain_text(write):
    heard = write("hyp.stm", "m 1 A 0 5 twenty five- st- uh-\n")
    assert rtscore.wer([("A", 0, 5, "twenty five saint")], heard, normalize="english").errors == 0


def test_a_fragment_in_characters_is_counted_as_it_is_aligned(write):
    sides = write("ref.trn", "-1你好- (a_1)\n"), write("hyp.trn", "你 (a_1)\n")
    (score,) = rtscore.wer(*sides, characters=True, normalize="none").recordings.values()
    assert score.reference_words == len(score.alignment) == 3
