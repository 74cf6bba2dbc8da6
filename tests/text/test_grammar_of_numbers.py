"""Whole numbers against the libraries, and against model-written grammars that share nothing with them."""

import random
import re
from contextlib import suppress

import pytest
from num2words import num2words

from rtscore.text.amounts import spelt
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import cardinals, ordinals

# How many random numbers each language gets.
SAMPLE = 25


def numbers(code):
    chance = random.Random(code)
    sparse = (
        int(chance.choice("1123456789") + "".join(chance.choices("00000001122345789", k=chance.randrange(2, 12))))
        for _ in range(SAMPLE)
    )
    return sorted({*range(1, 131), *(count * 10**power for count in (1, 2) for power in range(13)), *sparse})


def words_of(text):
    return text.split()


def groups(number, *scales):
    """The count of each scale that has one."""
    for scale in scales:
        count, number = divmod(number, scale)
        if count:
            yield count, scale


def mandarin(number, begins=True):
    """A zero is said wherever places are skipped."""
    for scale, name in ((10**8, "亿"), (10**4, "万"), (1000, "千"), (100, "百"), (10, "十")):
        count, rest = divmod(number, scale)
        if count:
            head = "" if begins and (count, scale) == (1, 10) else mandarin(count, begins)
            zero = "零" if rest < scale // 10 or count % 10 == 0 else ""
            return head + name + (zero + mandarin(rest, False) if rest else "")
    return "零一二三四五六七八九"[number]


def mandarin_forms(number):
    return {mandarin(number), re.sub("^二(?=[百万亿])|二(?=千)", "两", mandarin(number))}


def spanish_feminine(number):
    def below_thousand(count):
        return re.sub("uno$", "una", num2words(count, lang="es").replace("ientos", "ientas"))

    millions = num2words(number - number % 10**6, lang="es") if number >= 10**6 else ""
    words = [
        (below_thousand(count) if (count, scale) != (1, 1000) else "") + " mil" * (scale > 1)
        for count, scale in groups(number % 10**6, 1000, 1)
    ]
    return {" ".join([millions.replace("veintiuno", "veintiún").replace("uno", "un"), *words])}


def arabic_oblique(number):
    """Before a masculine noun, with the accusative of a lone scale before `and`."""
    scales = {10**12: "تريليون تريليونات", 10**9: "مليار مليارات", 10**6: "مليون ملايين", 1000: "ألف آلاف"}
    units = ["", "واحد", "اثنين", "ثلاثة", "أربعة", "خمسة", "ستة", "سبعة", "ثمانية", "تسعة", "عشرة"]
    tens = ["", "", "عشرين", "ثلاثين", "أربعين", "خمسين", "ستين", "سبعين", "ثمانين", "تسعين"]

    def below_thousand(count):
        hundreds, rest = divmod(count, 100)
        stem = "ثمان" if hundreds == 8 else units[hundreds][:-1]
        words = [{0: "", 1: "مئة", 2: "مئتين"}.get(hundreds, stem + "مئة")]
        if 10 < rest < 20:
            words.append({11: "أحد", 12: "اثني"}.get(rest, units[rest - 10]) + " عشر")
        else:
            words += [units[rest]] if rest <= 10 else [units[rest % 10], tens[rest // 10]]
        return " و".join(filter(None, words))

    words = []
    for count, scale in groups(number, *scales):
        one, several = scales[scale].split()
        counted = f"{below_thousand(count).replace('مئتين', 'مئتي') if count == 200 else below_thousand(count)} "
        words.append(
            {1: one + "ا" * bool(number % scale), 2: one + "ين"}.get(
                count, counted + (several if 3 <= count % 100 <= 10 else one)
            )
        )
    return {" و".join(filter(None, [*words, below_thousand(number % 1000)]))}


def russian_genitive(number):
    units = words_of("- одного двух трёх четырёх пяти шести семи восьми девяти")
    teens = words_of("десяти одиннадцати двенадцати тринадцати четырнадцати пятнадцати шестнадцати семнадцати")
    teens += ["восемнадцати", "девятнадцати"]
    tens = words_of("- - двадцати тридцати сорока пятидесяти шестидесяти семидесяти восьмидесяти девяноста")
    scales = {10**12: "триллиона триллионов", 10**9: "миллиарда миллиардов", 10**6: "миллиона миллионов"}
    scales |= {1000: "тысячи тысяч", 1: "- -"}
    words = []
    for count, scale in groups(number, *scales):
        hundreds, ten, unit = map(int, f"{count:03}")
        words.append({0: "-", 1: "ста"}.get(hundreds, units[hundreds] + "сот"))
        last = "одной" if (unit, scale) == (1, 1000) else units[unit]
        words += [teens[unit]] if ten == 1 else [tens[ten], last]
        words.append(scales[scale].split()[unit != 1 or ten == 1])
    return {" ".join(words)}


def german_short(number):
    """Without the `ein` of a hundred or a thousand that begins a group."""
    return {re.sub(r"(\b|(?<=tausend))ein(?=hundert)|\bein(?=tausend)", "", num2words(number, lang="de"))}


def spanish_ordinals(number):
    if number > 100:
        return set()
    units = words_of("- primer segund tercer cuart quint sext séptim octav noven")
    tens = "- décim vigésim trigésim cuadragésim quincuagésim sexagésim septuagésim octogésim nonagésim centésim"
    ten, unit, forms = tens.split()[number // 10], units[number % 10], set()
    for ending in ("o", "a", "os", "as"):
        forms.add(" ".join(each + ending for each in (ten, unit) if each != "-"))
        if "-" not in (ten, unit):
            forms.add(f"{ten.replace('é', 'e')}o{unit}{ending}".replace("oo", "o"))
        if number in (11, 12):
            forms.add(("undécim", "duodécim")[number - 11] + ending)
    return forms | {re.sub("(primer|tercer)o$", r"\1", each) for each in forms}


def russian_ordinals(number):
    rest = number % 1000 or number
    name = (num2words(number - rest, lang="ru") if number > rest else "") + num2words(rest, lang="ru", to="ordinal")
    endings = (
        "ья ье ьи ьего ьему ьим ьем ьей ью ьих ьими" if name.endswith("ий") else "ая ое ые ого ому ым ом ой ую ых ыми"
    )
    return {name, *(name[:-2] + ending for ending in endings.split())}


def german_ordinals(number):
    name = num2words(number, lang="de", to="ordinal").replace("einstausend", "eintausend")
    return {name + ending for ending in ("", "r", "s", "n", "m")}


def french_ordinals(number):
    name = re.sub(r"(cent|vingt|million)s$", r"\1", num2words(number, lang="fr"))
    name = re.sub("s(?= million$)", "", name)
    stem = re.sub("neuf$", "neuv", re.sub("cinq$", "cinqu", name.removesuffix("e")))
    return {stem + "ième", stem + "ièmes"} if number > 1 else {"premier", "première"}


def arabic_ordinals(number):
    return {num2words(number, lang="ar", to="ordinal")} if number < 20 else set()


CARDINALS = {
    "ar": arabic_oblique,
    "de": german_short,
    "es": spanish_feminine,
    "ru": russian_genitive,
    "zh": mandarin_forms,
}
ORDINALS = {
    "ar": arabic_ordinals,
    "de": german_ordinals,
    "es": spanish_ordinals,
    "fr": french_ordinals,
    "ru": russian_ordinals,
    "zh": lambda number: {"第" + mandarin(number)},
}


@pytest.mark.parametrize("code", LANGUAGES)
def test_each_form_of_the_grammar_is_its_own_number_and_no_other(code):
    owner, missing = {}, []
    for number in numbers(code):
        counts = CARDINALS[code](number) if code in CARDINALS else set()
        ranks = ORDINALS[code](number) if code in ORDINALS and number < 10**9 else set()
        if LANGUAGES[code].in_num2words:
            with suppress(OverflowError):
                counts.add(num2words(number, lang=code).replace(",", ""))
        for wanted, known in ((counts, cardinals(code, number)), (ranks, ordinals(code, number))):
            missing += [(number, each) for each in sorted(spelt(code, wanted) - spelt(code, known))]
            for form in spelt(code, known):
                assert owner.setdefault(form, number) == number, form
    assert not missing
