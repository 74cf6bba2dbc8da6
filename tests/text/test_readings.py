"""Times of day, durations, amounts and labels whose digits look alike. The sentences are synthetic."""

import random
from pathlib import Path
from typing import NamedTuple

import pytest
from num2words import num2words

import rtscore
from rtscore.text.cues import CUES
from rtscore.text.languages import LANGUAGES
from tests.text.test_numbers import wrong_ways
from tests.text.test_ranges import name

_LINES = Path(__file__).with_name("number_pairs.txt").read_text(encoding="utf-8").splitlines()
PAIRS = [line.split(" | ") for line in _LINES if line and not line.startswith("#")]


def misjudged(code, verdicts):
    """`verdicts` says of each pair of texts whether they differ."""
    found = wrong_ways(code, ";".join(map("=".join, verdicts)))
    return [(*pair, differs) for pair, differs in verdicts.items() if found["=".join(pair)] != [differs] * 2]


@pytest.mark.parametrize("code", LANGUAGES)
def test_each_pair_is_the_same_or_different_both_ways(code):
    verdicts = {
        (one, other): {"same": False, "different": True}[verdict] for own, verdict, one, other in PAIRS if own == code
    }
    assert verdicts and not misjudged(code, verdicts)


class Speech(NamedTuple):
    """Sentences that hold a time, an amount or a label; and how each is said."""

    times: str
    amounts: str
    labels: str
    # {h} is the hour, {next} the one after it, and {m} the minutes.
    clock: str
    half_past: str
    point: str
    and_a_half: str
    marks: str = ".,"
    dot: str = ""


SPEECH = {
    "ar": Speech(
        "الساعة {}|نبدأ الساعة {} صباحا",
        "{} متر|بلغ {} دولار",
        "الإصدار {}",
        "{h} و {m} دقيقة",
        "",
        "فاصلة",
        "{} ونصف",
        ".",
        "نقطة",
    ),
    "de": Speech(
        "um {}|wir treffen uns gegen {} im Büro",
        "um {} Meter|es sind {} Prozent|von {} Tonnen",
        "Version {}|mit Python {} geht es",
        "{h} Uhr {m}",
        "halb {next}",
        "Komma",
        "{}einhalb",
        dot="Punkt",
    ),
    "en": Speech(
        "at {} pm|from {} in the morning|we left at about {} am",
        "at {} percent|take {} mg daily|it's {} miles",
        "version {}|we use Python {} now",
        "{h} {m}",
        "half past {h}",
        "point",
        "{} and a half",
        ".",
        "point",
    ),
    "es": Speech(
        "a las {}|a las {} empezamos|son las {} de la tarde",
        "las {} toneladas|subió un {} por ciento",
        "versión {}|con Python {}",
        "{h} y {m}",
        "{h} y media",
        "coma",
        "{} y medio",
        dot="punto",
    ),
    "fr": Speech(
        "vers {}|on part à {} du matin",
        "vers {} mètres|de {} pour cent",
        "version {}|avec Python {}",
        "{h} heures {m}",
        "{h} heures et demie",
        "virgule",
        "{} et demi",
        dot="point",
    ),
    "hi": Speech(
        "सुबह {}|शाम {} पर मिलते हैं",
        "{} मीटर|लगभग {} प्रतिशत",
        "संस्करण {}",
        "{h} बजकर {m} मिनट",
        "साढ़े {h}",
        "दशमलव",
        "साढ़े {}",
        ".",
        "डॉट",
    ),
    "nl": Speech(
        "om {}|om {} beginnen we",
        "om {} meter|het is {} procent",
        "versie {}|met Python {}",
        "{h} uur {m}",
        "half {next}",
        "komma",
        "{} en een half",
        dot="punt",
    ),
    "ru": Speech(
        "встреча в {}|в {} утра|к {} начнём",
        "в {} раза|на {} процента",
        "версия {}|на Python {}",
        "{h} {m}",
        "",
        "запятая",
        "{} с половиной",
        dot="точка",
    ),
    "tr": Speech(
        "saat {}|saat {} gibi başlar",
        "{} metre|yüzde {} arttı",
        "sürüm {}|Python {} ile",
        "{h} {m}",
        "{h} buçuk",
        "virgül",
        "{} buçuk",
        dot="nokta",
    ),
    "zh": Speech("下午{}|早上{}开会", "{}米|增长了{}美元", "版本{}", "{h}点{m}分", "{h}点半", "点", "", ".", "点"),
}


def times(code, hour, minute):
    """The ways to write it, and to say it."""
    speech, words = SPEECH[code], {"h": name(code, hour), "next": name(code, hour + 1), "m": name(code, minute)}
    said = [speech.clock, *([speech.half_past] if minute == 30 and speech.half_past else [])]
    return [f"{hour}:{minute}", f"{hour}.{minute}"], [each.format(**words) for each in said]


def amounts(code, whole, hundredths):
    speech, digits = SPEECH[code], sorted({str(hundredths), str(hundredths).rstrip("0")})
    said = [" ".join([name(code, whole), speech.point, *(name(code, int(digit)) for digit in each)]) for each in digits]
    halves = [speech.and_a_half.format(name(code, whole))] if hundredths == 50 and speech.and_a_half else []
    return [f"{whole}{mark}{each}" for mark in speech.marks for each in digits], [*said, *halves]


def labels(code, major, minor):
    return [f"{major}.{minor}"], [f"{name(code, major)} {SPEECH[code].dot} {name(code, minor)}"]


def verdicts_on(chance, sentences, own, others):
    """One writing of a value, with all its digits, against all its forms, and against one of each other value's."""
    sentence, written = (
        chance.choice(sentences.split("|")),
        chance.choice([each for each in own[0] if len(each) == len(max(own[0], key=len))]),
    )
    every = [*own[0], *own[1]]
    # `tres y media` and `üç buçuk` are half past three, and also three and a half.
    wrong = [
        chance.choice(forms) for other in others for each in other if (forms := [x for x in each if x not in every])
    ]
    return {
        (sentence.format(written), sentence.format(each)): each in wrong for each in [*every, *wrong] if each != written
    }


@pytest.mark.parametrize("code", LANGUAGES)
def test_every_form_of_a_value_is_right_and_no_other_value_is(code):
    chance, speech, verdicts = random.Random(code), SPEECH[code], {}
    for part in (10, 30, 50, chance.choice((20, 40)), chance.randrange(11, 60)):
        whole = chance.randrange(3, 11)
        near = [(whole + 1, part), (whole, 50 if part == 30 else 30)]
        # What the same digits would be with their zero dropped is no time.
        as_amount = [[[f"{whole}.{part // 10}"], amounts(code, whole, part)[1][::2]]] if not part % 10 else []
        verdicts |= verdicts_on(
            chance, speech.times, times(code, whole, part), [*(times(code, *each) for each in near), *as_amount]
        )
        verdicts |= verdicts_on(
            chance, speech.amounts, amounts(code, whole, part), [amounts(code, *each) for each in near]
        )
        if part != 50:
            others = [labels(code, whole, part // 10), labels(code, whole, part + 1)]
            verdicts |= verdicts_on(chance, speech.labels, labels(code, whole, part), others)
    assert not misjudged(code, verdicts)


@pytest.mark.parametrize("code", [code for code in LANGUAGES if code != "zh"])
def test_a_label_needs_its_word_directly_before_it(code):
    chance, verdicts = random.Random(code), {}
    for cue in CUES[code].before_label.split("|"):
        amount = f"{chance.randrange(25, 99)}.{chance.randrange(1, 10)}"
        for between, differs in (("", True), (chance.choice(".,?"), False), (" x", False)):
            verdicts[f"{cue}{between} {amount}0", f"{cue}{between} {amount}"] = differs
    assert not misjudged(code, verdicts)


@pytest.mark.parametrize("code", [code for code, language in LANGUAGES.items() if language.decimal_mark == ","])
def test_three_digits_after_a_comma_keep_their_zeros_and_are_thousands_only_in_spanish(code):
    chance, verdicts = random.Random(code), {}
    for _ in range(4):
        number = chance.randrange(2, 999) * 1000 + chance.choice((100, 250, 500, 730))
        written = f"{number:,}"
        for unit in ("", " €", " %"):
            verdicts[written + unit, written.rstrip("0") + unit] = True
            verdicts[written + unit, f"{number}{unit}"] = code != "es" or unit == " %"
        verdicts[written, num2words(number, lang=code)] = code != "es"
    assert not misjudged(code, verdicts)


@pytest.mark.parametrize(
    ("code", "apart", "joined", "numbers"),
    [("fr", "de ", "d'", (1, 1_000_000, 1_200_000)), ("ar", "بـ ", "ب", range(3, 100))],
)
def test_a_word_joins_the_words_of_its_own_number_only(code, apart, joined, numbers):
    chosen = random.Random(code).sample(numbers, 3)
    said = {number: joined + num2words(number, lang=code) for number in chosen}
    assert not misjudged(code, {(f"{apart}{one}", said[other]): one != other for one in chosen for other in chosen})


def test_a_time_in_rising_digits_matches_whatever_else_is_scored():
    said, heard = "see you at 10:50", "see you at 10 to 11"
    assert rtscore.wer([said], [heard], language="en").errors == 0
    assert rtscore.wer([said, "10 to 11"], [heard, "10-11"], language="en").errors == 0
