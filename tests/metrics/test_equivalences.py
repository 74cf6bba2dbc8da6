"""Numbers, fillers, compounds and variants match as wholes, in every word metric."""

import random
from functools import cache
from itertools import pairwise, product

import kaldialign
import pytest

import rtscore
from rtscore import InputError
from rtscore.metrics.words.options import WordOptions
from rtscore.model import limits
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import cardinals, in_hundreds, ordinals

SAME = {
    "en": "2020=twenty twenty;2020=two thousand and twenty;1905=nineteen oh five;21st=twenty-first;100=a hundred;"
    "3.05=three point oh five;0.9%=point nine percent;5%=5 per cent;$5.50=five dollars and fifty cents;"
    "$1.2 million=one point two million dollars;$5,000,000=$5 million;1,250=twelve hundred fifty;1,000=1000;"
    "-3=minus three;Q3=q three;COVID-19=covid nineteen;1990s=nineteen nineties;4:05=four oh five;007=oh oh seven;"
    "2.5=two and a half;e-mail=email;so=so um;5-6=five six;$0.25=twenty five cents;2.0=two point oh",
    "nl": "21=eenentwintig;22=tweeëntwintig;1984=negentien vierentachtig;3e=derde;2,5%=twee komma vijf procent;"
    "€ 5,50=vijf euro vijftig;er aan=eraan;1=één;ja=eh ja",
    "de": "21=einundzwanzig;am 3. Mai=am dritten Mai;1984=neunzehnhundertvierundachtzig;1.000=tausend;"
    "3,5 %=drei Komma fünf Prozent;5 €=fünf Euro;Straße=STRASSE;ja=ähm ja;101=hundertundeins;1 Frau=eine Frau",
    "fr": "80=quatre-vingts;71=soixante et onze;1re=première;1 000 000=un million;3,5 %=trois virgule cinq pour cent;"
    "5 €=cinq euros;cœur=coeur;oui=euh oui;1984=dix-neuf cent quatre-vingt-quatre",
    "es": "21=veintiún;200=doscientas;1.º=primero;3,5%=tres coma cinco por ciento;5 €=cinco euros;sí=eh sí;"
    "1984=mil novecientos ochenta y cuatro",
    "ru": "2=двух;в 1984 году=в тысяча девятьсот восемьдесят четвёртом году;5-й=пятый;5%=пять процентов;"
    "3,5=три целых пять десятых;100 ₽=сто рублей;ёлка=елка;да=э-э да",
    "tr": "21=yirmi bir;3.=üçüncü;%5=yüzde beş;3,05=üç virgül sıfır beş;₺5=beş lira;IŞIK=ışık;İyi=iyi;evet=ııı evet;"
    "1984'te=bin dokuz yüz seksen dörtte",
    "ar": "٢١=واحد وعشرون;20=عشرين;3=الثالث;5٪=خمسة بالمئة;3.5=ثلاثة فاصلة خمسة;$5=خمسة دولارات;مُدَرِّس=مدرس;"
    "أحمد=احمد;نعم=اممم نعم",
    "hi": "२१=इक्कीस;1984=उन्नीस सौ चौरासी;1,00,000=एक लाख;5वाँ=पाँचवाँ;5%=पांच प्रतिशत;₹50=पचास रुपये;"
    "3.5=तीन दशमलव पाँच;ज़रूर=जरूर;क्\u200dष=क्ष;हाँ=उम्म हाँ",
    "zh": "21=二十一;2020年=二〇二〇年;101=一百零一;2个=两个;第3=第三;5%=百分之五;3.14=三点一四;¥5=五块;"
    "25000=2.5万;好=嗯好;10010=一万零一十",
}
DIFFERENT = {
    "en": "2020=twenty twenty one;12=one two;12=1 2;15=fifty;3rd=three;5%=five;$5=five euros;-3=three;1.5=15;"
    "3.05=three point five;5-6=56;0 no=oh yes;$5 million=$5 billion;"
    "version 1.10=version 1.1;$5.05=five dollars fifty;1,5=15",
    "de": "um drei=drei;1.000=eins;21=zwölf;1,500=1.500",
    "tr": "3,05=üç virgül beş;ISI=isi",
    "zh": "1200=一二;101=一百一;3=第三",
    "ru": "3,05=три целых пять десятых",
}

# Forms that the libraries lack, and ways of writing sums.
ALSO_SAME = {
    "en": "$1.50=a dollar fifty;$1=a dollar;$5M=five million dollars;$1.5bn=$1.5 billion;5-10%=five to ten percent;"
    "–5=minus five;£0.50=fifty pence;120=one twenty;20, 1=twenty one;20 1=twenty, one;50 50=fifty fifty;"
    "$5 to $10 million=five to ten million dollars;$5 to $10=five to ten dollars;5% to 10%=five to ten percent;"
    "$5 to $10=five dollars to ten dollars;1%=a percent;5 p.m.=five p m;5pm=five p.m.;5p.m.=five PM;the U.S.=the US;"
    "$.50=fifty cents;-.5=minus point five;–.5=-0.5;4 30=four thirty;2020 20=twenty twenty twenty",
    "nl": "1,5=anderhalf;3,5=drieënhalf;101=honderd en een;5 mln=vijf miljoen",
    "de": "1,5=anderthalb;5 Mio. €=fünf Millionen Euro;5-10=fünf bis zehn",
    "fr": "70=septante;77=septante-sept;91=nonante et un;2nde=seconde;1ᵉʳ=premier;2e=deuxième",
    "es": "100%=cien por cien;1,000,000=un millón;1.ª=primera;1º=primer;3er=tercer",
    "ru": "1,5=полтора;1500=полторы тысячи;2-х=двух;5-ти=пяти;90-х=девяностых;5 млн руб.=пять миллионов рублей;"
    "5-го=пятого;1%=одного процента;21=двадцать одного",
    "tr": "5 TL=beş lira;4'ü=dördü;3'üncü=üçüncü",
    "ar": "3=ثلاث;8=ثماني;10=عشر;15=خمس عشرة;23=ثلاث وعشرين;2000=ألفين;2000=ألفان;2000000=مليونين;11000=أحد عشر ألفاً",
    "hi": "15=पंद्रह;1,50,000=डेढ़ लाख;2.5=ढाई;99=निन्यानवे;5वीं=पाँचवीं",
    "zh": "100%=百分之百;150=一百五;12000=一万二;10000=一萬",
}
NEAR_MISSES = {
    "en": "120=a twenty;105=a oh five;–5=5;–5=five;$0.50=fifty pence;£1.50=one pound fifty cents;¥0.50=fifty cents;"
    "$5 to $10=five dollars ten dollars;$5 to €10=five to ten euros;$5 to $10 million=five to ten dollars million;"
    "$5. To $10=five to ten dollars;5% to 10=five to ten;1.5%=a percent;2%=a percent;5 p.m.=five a.m.;zagg.com=zaggcom;"
    "-.5=5;-.5=five;$.50=$ 50;$1.50=a dollar;$1 million=a dollar;5m=five million;$5m=five billion dollars",
    "fr": "1re=premier;1er=première;4 20=quatre vingts;70=septante-sept",
    "es": "1.ª=primero;1,000=uno",
    "ru": "5-я=пятый;5-го=пятая;5-й=пяти;0,50 ₽=пятьдесят центов",
    "hi": "5वीं=पाँचवाँ;1.5=ढाई",
    "zh": "105=一百五;1050=一千五",
}

SIGNS_TIMES_AND_FRACTIONS = {
    "en": "+5=plus five;+ 5%=plus five percent;5+=five plus;50¢=fifty cents;US$5=five dollars;USD 5=five US dollars;"
    "US$5 million=five million U.S. dollars;A$5=five Australian dollars;1/2=a half;¾=three quarters;¾=3/4;"
    "2/3=two thirds;1 1/2=one and a half;2¾=two and three fourths;120/80=one twenty over eighty;9/11=nine eleven;"
    "25=twenty uh five;125=one hundred um uh and twenty er five;$5 uh million=five million dollars;May 3=May third;"
    "$5-10 million=five to ten million dollars;5–10=five to ten;$5 bn=five billion dollars;4:30=half past four;"
    "$5 hundred=five hundred dollars;20 mm 5=twenty mm five;101,005=one hundred and one thousand five",
    "nl": "14u30=veertien uur dertig;3/4=driekwart;2/3=twee derde;€5 miljoen=vijf miljoen euro",
    "de": "14:30 Uhr=vierzehn Uhr dreißig;3/4=drei Viertel;1 1/2=anderthalb;US$5=fünf US-Dollar;3 10=drei zehn",
    "fr": "14h30=quatorze heures trente;14 h 30=quatorze heures trente;1h=une heure;14h30=14 heures 30;14h30=14:30;"
    "3/4=trois quarts;1/5=un cinquième;25=vingt euh cinq;1 mai=premier mai",
    "es": "2:30=dos y media;3/4=tres cuartos;+5=más cinco;$5 mil millones=cinco mil millones de dólares",
    "ru": "3/4=три четверти;2/5=две пятых;$5 млн=пять миллионов долларов;25=двадцать э-э пять",
    "tr": "3/4=dörtte üç;1/2=yarım;14:30=on dört otuz;+5=artı beş",
    "ar": "1/2=نصف;3/4=ثلاثة أرباع;+5=زائد خمسة",
    "hi": "3/4=तीन चौथाई;10:30=साढ़े दस;₹5 करोड़=पाँच करोड़ रुपये",
    "zh": "3/4=四分之三;14:30=十四点三十分;¥5万=五万元;25=二十嗯五",
}
OTHER_NUMBERS = {
    "en": "$5 million=five dollars million;$ 5 million=five dollars million;$5 uh million=five dollars million;"
    "$5 million=5 dollars million;$5 bn=five dollars bn;$5 hundred=five dollars hundred;5, million=5,000,000;$-5=$5;"
    "1e-5=1e5;+5=minus five;20-1=twenty one;1/100=one hundred;1/2=one two;1/2=one second;2/3=two third;1 3=one third;"
    "3 dogs=third dogs;US$5=us five dollars;C$5=five US dollars;50¢=fifty dollars;1 .5=1.5;1 1/2=11/2;"
    "$5-10 million=five dollars to ten million;$5-million=five dollars million;1-20-5=one twenty five;"
    "5-100-1=five hundred one;2020/1=twenty twenty one;20-5%=twenty five percent",
    "nl": "€ 5 miljoen=vijf euro miljoen",
    "de": "14:00 Uhr=vierzehn;1,500=anderthalb",
    "fr": "4h20=quatre-vingts;4:20=quatre vingt;14h=quatorze",
    "es": "$5 mil millones=cinco mil dólares millones",
    "ru": "20:05=двадцать пять;0,5=и пять;$5 млн=пять долларов млн",
    "tr": "10:05=on beş",
    "ar": "5:20=خمسة وعشرون",
    "hi": "₹5 करोड़=पाँच रुपये करोड़",
    "zh": "¥5万=五元万;3/4=三分之四;3-10=三十;1:05=一点五",
}

UNITS_AND_HALVES = {
    "en": "50p=fifty pence;50p=fifty p;50p=£0.50;5k=five thousand;5k=five k;2.5K=2,500;10-K=ten k;$5k=$5,000;"
    "5°=five degrees;-5 °C=minus five degrees Celsius;70°F=70 degrees Fahrenheit;500,000=half a million;"
    "$1.5 billion=a billion and a half dollars;0.5%=half a percent",
    "nl": "500.000=een half miljoen;20 °C=twintig graden",
    "de": "500.000 €=eine halbe Million Euro;5 °C=fünf Grad Celsius",
    "fr": "5 M€=cinq millions d'euros;1,5Md€=1 500 000 000 €;5 k$=cinq mille dollars;5 EUR=cinq euros;5°=cinq degrés",
    "es": "5 M€=cinco millones de euros;500.000=medio millón;5°=cinco grados;5°=quinto",
    "ru": "500 000=полмиллиона;22°C=двадцать два градуса Цельсия",
    "tr": "500.000=yarım milyon;5°=beş derece",
    "ar": "500,000=نصف مليون;5°=خمس درجات",
    "hi": "150=डेढ़ सौ;5°=पाँच डिग्री",
    "zh": "20℃=二十摄氏度;5°=五度;20°C=二十摄氏度",
}
OTHER_UNITS = {
    "en": "50p=fifty pounds;50p=fifty;5k=five;5k=five million;10-K=ten thousand;5°=five;5°C=five degrees Fahrenheit;"
    "-5°=five degrees;500,000=half a billion;5,000,000=half a million;5%=half a percent;5k%=5%",
    "fr": "5 M€=cinq euros;5 M€=cinq millions;5 M€=cinq milliards d'euros;5 m=cinq millions;5 M$=5 M€",
}


def pairs(table):
    return [(code, *pair.split("=")) for code, listed in table.items() for pair in listed.split(";")]


@pytest.mark.parametrize("code", LANGUAGES)
def test_right_spellings_match_either_way_round(code):
    count = rtscore.scorer("wer", language=code)
    tables = SAME, ALSO_SAME, SIGNS_TIMES_AND_FRACTIONS, UNITS_AND_HALVES
    for _, one, other in pairs({code: ";".join(table[code] for table in tables)}):
        assert (count(one, other).errors, count(other, one).errors) == (0, 0), (one, other)


def test_a_wrong_number_stays_an_error():
    for code, one, other in pairs(DIFFERENT) + pairs(NEAR_MISSES) + pairs(OTHER_NUMBERS) + pairs(OTHER_UNITS):
        count = rtscore.scorer("wer", language=code)
        assert count(one, other).errors and count(other, one).errors, (one, other)


@pytest.mark.parametrize("code", LANGUAGES)
def test_no_two_whole_numbers_share_a_spoken_form(code):
    numbers = {*range(130), *random.Random(0).sample(range(130, 3000), 60), *range(0, 13000, 500)}
    numbers |= {digit * 10**power + more for digit, power, more in product((1, 2), range(2, 10), (0, 1, 2, 10))}
    owner = {}
    for number in sorted(numbers):
        assert cardinals(code, number)
        for form in cardinals(code, number) | ordinals(code, number) | in_hundreds(code, number):
            assert owner.setdefault(form.replace(" ", "").replace("-", "").lower(), number) == number, form


def test_an_unknown_language_is_refused_with_the_list():
    assert WordOptions.declared()["language"].choices == tuple(LANGUAGES)
    with pytest.raises(InputError, match=", ".join(LANGUAGES)):
        rtscore.wer(["a"], ["a"], language="xx")


def test_compounds_agree_with_kaldialign():
    chance = random.Random(1)
    words = ["a", "b", "c", "ab", "bc", "ca", "abc", "aa", "abca"]
    lengths = [chance.randint(1, 9) for _ in range(400)] + [80, 300, 1500]
    said, heard = ([chance.choices(words, k=length + chance.randint(0, 3)) for length in lengths] for _ in "rh")
    result = rtscore.wer(list(map(" ".join, said)), list(map(" ".join, heard)), compounds=True)
    theirs = [kaldialign.edit_distance(*pair, merge_compounds=True) for pair in zip(said, heard, strict=True)]
    ours = [(each.errors, each.reference_words) for each in result.recordings.values()]
    assert ours == [(each["total"], each["ref_len"]) for each in theirs]


@pytest.mark.parametrize(("apart", "joined"), [("1 2", "12"), ("1. 5", "1.5"), ("1 ,000", "1,000"), ("b1 2", "b12")])
def test_only_the_leaderboards_way_joins_digits(apart, joined):
    for said, heard in ((apart, joined), (joined, apart)):
        assert all(rtscore.wer([said], [heard], compounds=True, normalize=each).errors for each in ("basic", "case"))
        theirs = kaldialign.edit_distance(said.split(), heard.split(), merge_compounds=True)["total"]
        assert rtscore.wer([said], [heard], compounds=True, normalize="none").errors == theirs == 0


# Every equivalence among these words.
WORDS = ["20", "twenty", "one", "21", "to", "day", "today", "um", "x"]
RUNS = [("20", "twenty"), ("21", "twenty one"), ("today", "to day")]
RUNS += [(a, b.replace(" ", " um" * fillers + " ")) for a, b in RUNS[1:] for fillers in (1, 2, 3)]
RUNS = [(tuple(a.split()), tuple(b.split())) for pair in RUNS for a, b in (pair, pair[::-1])]


def least_errors(speakers, heard):
    """Over every interleaving of the speakers."""

    @cache
    def best(speakers, heard):
        found = [(heard[0] != "um") + best(speakers, heard[1:])] if heard else []
        for index, said in enumerate(speakers):
            moves = [(1, 0, said[0] != "um")] if said else []
            moves += [(1, 1, said[0] != heard[0])] if said and heard else []
            moves += [(len(a), len(b), 0) for a, b in RUNS if said[: len(a)] == a and heard[: len(b)] == b]
            for ours, theirs, cost in moves:
                found.append(cost + best((*speakers[:index], said[ours:], *speakers[index + 1 :]), heard[theirs:]))
        return min(found, default=0)

    return best(tuple(map(tuple, speakers)), tuple(heard))


def phrase(chance, most):
    return " ".join(chance.choices([*WORDS, "twenty one", "to day"], k=chance.randint(1, most))).split()


def test_overlapping_speakers_agree_with_brute_force():
    chance, count = random.Random(2), rtscore.scorer("wer", language="en", collar=100)
    for _ in range(150):
        speakers, heard = [phrase(chance, 3) for _ in range(chance.randint(1, 3))], phrase(chance, 7)
        counts = count(
            [(f"s{n}", 0, 9, " ".join(each)) for n, each in enumerate(speakers)], [("x", 0, 9, " ".join(heard))]
        )
        assert (counts.errors, counts.reference_words) == (least_errors(speakers, heard), sum(map(len, speakers)))


def least_over_assignments(utterances, streams):
    """An utterance may also go to none, which is no better unless it would part a run."""

    def given(chosen, stream):
        return [word for to, each in zip(chosen, utterances, strict=True) if to == stream for word in each]

    return min(
        sum(least_errors([given(chosen, n)], stream) for n, stream in enumerate([*streams, []]))
        for chosen in product(range(len(streams) + 1), repeat=len(utterances))
    )


def cut_utterances(chance):
    """Two speakers' turns, cut anywhere. They share no word of a run, which therefore is always one speaker's."""
    queues = {}
    for speaker, choices in (("A", ["twenty one", "21", "x"]), ("B", ["to day", "today", "y"])):
        words = " ".join(chance.choices(choices, [3, 1, 1], k=chance.randint(1, 2))).split()
        cuts = sorted(chance.sample(range(1, len(words)), min(len(words) - 1, chance.randint(1, 2))))
        queues[speaker] = [words[first:last] for first, last in pairwise([0, *cuts, len(words)])]
    turns = [speaker for speaker, each in queues.items() for _ in each]
    chance.shuffle(turns)
    return [(speaker, queues[speaker].pop(0)) for speaker in turns]


@pytest.mark.parametrize("metric", ["orcwer", "tcorcwer", "dicpwer", "ditcpwer"])
def test_assignments_agree_with_brute_force_and_are_never_above_cpwer(metric):
    chance, options = random.Random(metric), {"collar": 100} if "tc" in metric else {}
    count, by_speaker = rtscore.scorer(metric, language="en", **options), rtscore.scorer("cpwer", language="en")
    for _ in range(50):
        utterances = cut_utterances(chance)
        heard = ["21", "today", "21", "today", "x", "y", "twenty", "day", "to day"]
        streams = [" ".join(chance.choices(heard, k=chance.randint(1, 3))).split() for _ in range(chance.randint(1, 2))]
        sides = (
            [(speaker, n, n + 1, " ".join(each)) for n, (speaker, each) in enumerate(utterances)],
            [(f"s{n}", 0, 6, " ".join(each)) for n, each in enumerate(streams)],
        )[:: 1 if "orc" in metric else -1]
        counts, bound = count(*sides), by_speaker(*sides)
        assert counts.errors == least_over_assignments([each for _, each in utterances], streams) <= bound.errors, sides
        assert counts.reference_words == bound.reference_words


def test_an_utterance_that_parts_a_number_is_deleted_in_its_place():
    said = [("A", 0, 2, "in twenty"), ("B", 1, 3, "oh yes"), ("A", 2, 4, "twenty we met")]
    [score] = rtscore.orcwer(said, [("x", 0, 4, "in 2020 we met")], language="en").recordings.values()
    steps = score.alignment
    assert [step.reference for step in steps] == ["in", "twenty", "twenty", "oh", "yes", "we", "met"]
    assert steps.is_error.tolist() == [False, False, False, True, True, False, False]


@pytest.mark.parametrize("metric", ["orcwer", "dicpwer"])
def test_one_long_stream_is_scored_though_utterances_part_its_numbers(metric):
    chance, words = random.Random(3), ["".join(each) for each in product("bcdfg", repeat=4)]
    turns, stream = [], []
    for _ in range(20):
        before = " ".join(chance.choices(words, k=900))
        turns += [("A", f"{before} in twenty"), ("B", "yes"), ("A", "twenty we met")]
        stream.append(f"{before} in 2020 we met")
    sides = [(speaker, n, n + 1, text) for n, (speaker, text) in enumerate(turns)], [("x", 0, 60, " ".join(stream))]
    assert getattr(rtscore, metric)(*sides[:: 1 if metric == "orcwer" else -1], language="en").errors == 20


def test_a_cut_number_is_in_reach_as_a_whole():
    said = [("A", 0, 2, "in twenty"), ("A", 30, 32, "twenty")]
    near, far = ([("x", start, start + 2, "in 2020"), ("y", 30, 32, "twenty")] for start in (0, 60))
    assert [rtscore.tcorcwer(said, heard, language="en").errors for heard in (near, far)] == [1, 4]


def test_single_words_are_assigned_as_they_are_interleaved():
    chance, count = random.Random(4), rtscore.scorer("dicpwer", language="en")
    for _ in range(60):
        speakers, heard = [phrase(chance, 3) for _ in range(2)], phrase(chance, 6)
        said = [(f"s{n}", 0, 9, " ".join(each)) for n, each in enumerate(speakers)]
        assert count(said, [("x", n, n + 1, word) for n, word in enumerate(heard)]).errors == least_errors(
            speakers, heard
        )


def test_a_batch_equals_its_items_and_its_alignments():
    chance, count = random.Random(5), rtscore.scorer("wer", language="en")
    said, heard = ([" ".join(phrase(chance, 6)) for _ in range(80)] for _ in "rh")
    heard[3] = said[7] = ""
    result = rtscore.wer(said, heard, language="en")
    assert sum(map(count, said, heard)) == result.total
    for ours, theirs, score in zip(said, heard, result.recordings.values(), strict=True):
        steps = list(score.alignment)
        assert [step.reference for step in steps if step.reference] == ours.split()
        assert [step.hypothesis for step in steps if step.hypothesis] == theirs.split()
        assert score.errors == score.alignment.is_error.sum() == least_errors([ours.split()], theirs.split())


SAID = [("Ann", 0, 4, "um in twenty twenty we made $5 million"), ("Bo", 1, 3, "the web site grew 4%")]
HEARD = [("x", 0, 4, "in 2020 we uh made five million dollars"), ("y", 1, 3, "the website grew four percent")]


@pytest.mark.parametrize(
    "metric", ["wer", "cpwer", "tcpwer", "orcwer", "tcorcwer", "sawer", "dicpwer", "ditcpwer", "wder"]
)
@pytest.mark.parametrize("options", [{}, {"costs": "nist"}, {"count_spaces": True}], ids=str)
def test_every_metric_accepts_them_and_counts_the_reference_as_written(metric, options):
    count = rtscore.scorer(metric, language="en", **options)
    counts = count(SAID, HEARD)
    assert (counts.error_rate, count(SAID, SAID).error_rate) == (0, 0)
    assert "count_spaces" in options or counts.reference_words == 13


def test_slices_lists_and_reports_add_up(write, tmp_path):
    heard = [HEARD[0], ("y", 1, 3, "the website grew 5%")]
    result = rtscore.wer(SAID, heard, language="en", by="speaker", beyond=True, keywords=write("k.txt", "web site\n"))
    assert {name: (each.errors, each.reference_words) for name, each in result.slices["speaker"].items()} == {
        "Ann": (0, 8),
        "Bo": (1, 5),
    }
    assert sum(each["count"] for kind in result.overall["common_errors"].values() for each in kind) == 1
    assert (result.keyword_f1, result.number_hits, result.number_in_reference) == (1, 2, 3)
    rtscore.write_report(result, tmp_path / "a.html")


def test_each_word_of_a_number_from_the_wrong_speaker_is_an_error():
    said = [("Ann", 0, 9, "yes twenty twenty"), ("Bo", 10, 19, "no")]
    heard = [("x", 0, 5, "yes"), ("y", 6, 7, "2020"), ("y", 10, 19, "no")]
    assert rtscore.sawer(said, heard, language="en").speaker_errors == 2


def test_a_number_does_not_carry_a_late_word_past_the_collar():
    heard = [("x", 0, 1, "twenty"), ("x", 50, 51, "twenty")]
    assert rtscore.tcpwer([("A", 0, 1, "2020")], heard, language="en").errors == 2


def test_a_silence_in_the_reference_parts_two_numbers():
    def errors(later):
        sides = ([("A", 0, 1, one), ("A", later, later + 1, other)] for one, other in (("twenty", "one"), ("20", "1")))
        return rtscore.wer(*sides, language="en").errors

    assert (errors(1), errors(60)) == (1, 0)


def test_a_hypothesis_gains_nothing_by_fillers_or_by_listing_spellings():
    count = rtscore.scorer("wer", language="en")
    assert count("a b c", "um um um").errors == 3
    assert count("in 2020", "in 2020 twenty twenty").errors == 1
    assert count("a b", "a um b").reference_words == 2


def test_long_numbers_and_chains_are_scored_or_refused():
    digits = "1234567890" * 40
    assert rtscore.wer([f"{digits} ${digits}.{digits} {'1-' * 200}"], [f"{digits} one two"], language="en").errors == 2
    assert rtscore.wer(["a " * 3000], ["aa " * 1500], compounds=True).errors == 0
    with pytest.raises(InputError, match="6,000 words in a row"):
        rtscore.wer(["haha"], ["so " + "ha " * 6000], compounds=True)
    loops = [(speaker, 0, 9, "ha " * 1000) for speaker in "xy"]
    with pytest.raises(InputError, match="words in a row"):
        rtscore.tcorcwer([("A", 0, 9, "haha " * 1000)], loops, compounds=True)
    assert rtscore.tcorcwer([("A", 0, 9, "haha")], loops, compounds=True).errors == 1998
    with pytest.raises(InputError, match="limit"):
        rtscore.wer(["a " * 3000], [" ".join("a" * n for n in range(2, 30))], compounds=True)


def test_a_limit_gives_its_own_place_and_remedy(write, monkeypatch):
    heard = write("hyp.stm", "r 1 x 0 9 so\nr 1 x 9 19 " + "ha " * 6000 + "\n")
    with pytest.raises(
        InputError, match=r"hyp\.stm:2: recording r: 6,000 words .* Leave out --compounds and --language$"
    ):
        rtscore.tcorcwer(write("ref.stm", "r 1 A 0 9 haha\n"), heard, compounds=True)
    monkeypatch.setattr(limits, "ALIGNMENT_CELLS", 10)
    with pytest.raises(InputError, match=r"pairs of words\. Split the recording or, .* a short collar$"):
        rtscore.orcwer([("A", 0, 9, "a b c")], [("x", 0, 9, "a b"), ("y", 0, 9, "c")])


def test_a_word_spelt_like_a_filler_is_told_by_its_neighbours(write):
    count = rtscore.scorer("wer", language="en")
    words = [("a 5 mm gap", "a 5 gap"), ("in the ER now", "in the now")]
    fillers = [("it is 5, mm, yes", "it is 5 yes"), ("IN THE ER NOW", "in the now"), ("Er so mm", "so")]
    for pairs_, errors in ((words, 1), (fillers, 0)):
        assert {count(*pair[::order]).errors for pair in pairs_ for order in (1, -1)} == {errors}
    assert rtscore.wer(["5", "mm a"], ["5", "a"], language="en").errors == 0
    assert rtscore.wer(write("a.trn", "5 (mm) (u1)\n"), write("b.trn", "5 (u1)\n"), language="en").errors == 0
    assert rtscore.wer(write("a.ctm", "m 1 0 1 5\nm 1 1 1 мм\n"), ["5"], language="ru").errors == 1


@pytest.mark.parametrize("metric", ["orcwer", "tcorcwer", "dicpwer", "ditcpwer"])
def test_a_run_may_span_utterances_that_share_a_stream(metric):
    cut = [("A", 0, 2, "it was in twenty"), ("B", 1, 3, "oh yes"), ("A", 2, 4, "twenty that we met")]
    whole = [("x", 0, 4, "it was in 2020 that we met"), ("y", 1, 3, "oh yes")]
    sides = (cut, whole) if "orc" in metric else (whole, cut)
    assert rtscore.scorer(metric, language="en")(*sides).errors == 0
