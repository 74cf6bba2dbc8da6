"""Ranges, digits in groups and times of day. The sentences are synthetic."""

import random
from itertools import product

import pytest

import rtscore
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import counting_names
from rtscore.text.spoken_numbers import spoken_forms
from tests.text.test_numbers import wrong_ways

DASHES = ["-", " - ", "–", " – ", "—", " — ", "--", " -- ", "- ", "~"]
# How an amount is written, and how it is said.
UNITS = {
    "ar": [("{}%", "{} بالمئة"), ("${}", "{} دولار"), ("{} مليون", "{} مليون")],
    "de": [("{} %", "{} Prozent"), ("{} €", "{} Euro"), ("{} Mio. €", "{} Millionen Euro"), ("{} km", "{} Kilometer")],
    "en": [("{}%", "{} percent"), ("${}", "{} dollars"), ("${} million", "{} million dollars"), ("{}°", "{} degrees")],
    "es": [("{}%", "{} por ciento"), ("{} €", "{} euros"), ("{} millones", "{} millones")],
    "fr": [("{} %", "{} pour cent"), ("{} €", "{} euros"), ("{} M€", "{} millions d'euros")],
    "hi": [("{}%", "{} प्रतिशत"), ("₹{}", "{} रुपये"), ("₹{} लाख", "{} लाख रुपये")],
    "nl": [("{}%", "{} procent"), ("€{}", "{} euro"), ("€{} miljoen", "{} miljoen euro")],
    "ru": [("{}%", "{} процентов"), ("{} ₽", "{} рублей"), ("{} млн руб.", "{} миллионов рублей")],
    "tr": [("%{}", "yüzde {}"), ("{} TL", "{} lira"), ("{} milyon TL", "{} milyon lira")],
    "zh": [("{}%", "百分之{}"), ("¥{}", "{}元"), ("{}万", "{}万")],
}
SAME = {
    "en": "6.25%=six and a quarter percent;$1,299.99=twelve ninety nine ninety nine;$10-to-$20=ten to twenty dollars;"
    "$10 - $20=$10 to $20;$10-$20=10-20 dollars;10 percent - 20 percent=10-20%;"
    "$10 - -$20=ten to minus twenty dollars;-10%--5%=minus ten to minus five percent;"
    "between 5-10=between five and ten;$5-6 million=five six million dollars;9 a.m. - 5 p.m.=nine a m to five p m;"
    "9:00-5:30=9:00 to 5:30;May 3-5=May third through fifth;Q1-Q3=q one to q three;"
    "(415) 555-0132=four one five five five five oh one three two;555-1234=5551234;415.555.0132=(415) 555-0132;"
    "1-800-555-0199=one eight hundred five five five oh one ninety nine;0800=oh eight hundred;"
    "1-2-3-4=one two three four;+44 20 7946 0018=plus four four two oh seven nine four six double oh one eight;"
    "1.2.3=one dot two dot three;4:10=ten past four;4:50=ten to five;16:30=four thirty;12:00=noon;"
    "4.30 pm=four thirty pm;16:00=sixteen hundred;21st-century=twenty first century;$100K=a hundred k;"
    "0.25%=a quarter of a percent;Rs. 500=five hundred rupees",
    "hi": "1.25 लाख=सवा लाख;2.75 करोड़=पौने तीन करोड़;2:30=ढाई",
    "de": "3.-5. Mai=dritten bis fünften Mai;9.30 - 11.30 Uhr=neun Uhr dreißig bis elf Uhr dreißig;"
    "4:25=fünf vor halb fünf",
    "es": "3:50=cuatro menos diez;3:45=cuarto para las cuatro;15:30=tres y media;14.30 h=catorce treinta;"
    "612 34 56 78=seis doce treinta y cuatro cincuenta y seis setenta y ocho;2,5 millones=dos millones y medio;"
    "$1,500.50=mil quinientos dólares con cincuenta centavos",
    "fr": "06.12.34.56.78=zéro six douze trente-quatre cinquante-six soixante-dix-huit;06 12 34 56 78=0612345678;"
    "0612345678=zéro six douze trente-quatre cinquante-six soixante-dix-huit;12h30=midi et demi;"
    "1-5 mai=premier au cinq mai",
    "ru": "250-350 тыс.=двести пятьдесят триста пятьдесят тысяч;3:30=полчетвёртого;12:45=без четверти час",
    "tr": "3:15=üçü çeyrek geçiyor;3:40=dörde yirmi var;saat 14.30=saat iki buçuk;3.30'da=üç buçukta;12:30=yarım;"
    "5 TL'ye=beş liraya;0532 123 45 67=sıfır beş yüz otuz iki yüz yirmi üç kırk beş altmış yedi;"
    "%10-20=yüzde on yirmi",
    "zh": "2019年-2020年=二零一九年到二零二零年;10%～20%=百分之十到二十;138-1234-5678=幺三八幺二三四五六七八",
}
DIFFERENT = {
    "en": "$1-20 million=one twenty million dollars;"
    "10 -20=ten to twenty;$10 - -$20=ten to twenty dollars;-10%--5%=minus ten to five percent;"
    "10 20=ten to twenty;10, - 20=ten to twenty;10-20=ten and twenty;$10 - €20=ten to twenty euros;"
    "$10 - $20=ten to twenty;1e-5=one e to five;$2-100 million=two hundred million dollars;"
    "20-25%=twenty five percent;5-10 yen=5-10 yuan;10-20 km=10-20 kg;$5 to 10 million=five to ten dollars million;"
    "5 to 10 dollar=five to ten dollars;555-1234=555-1243;1990-1995=19901995;2019 2020 2021=20 19 20 20 20 21;"
    "192.168.10.110=192.168.101.10;4:30=sixteen thirty;24:00=twelve;4:00=four hundred;4:10=ten to four;"
    "4.30=half past five",
    "de": "14.30 %=halb drei Prozent;3-10%=dreizehn Prozent;3-10 Mio.=dreizehn Millionen;3:10=dreizehn;3,10 €=dreizehn",
    "nl": "5-10=vijftien;€5-10=vijftien euro",
    "fr": "16h20=quatre vingt;24h=minuit",
    "tr": "22:05=on beş;3:15=üçe çeyrek var;3.30'da=üç buçuktan",
    "zh": "是-10度=是十度;13:05=一点五",
}


def name(code, number):
    return max(sorted(counting_names(code, number)), key=len)


def both(pattern, low, joint, high, is_once):
    """What comes before the number stays with the first, and what comes after it with the second."""
    before, after = pattern.split("{}")
    return f"{before}{low}{joint}{high}{after}" if is_once else f"{before}{low}{after}{joint}{before}{high}{after}"


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_range_is_right_however_it_is_written_and_only_with_its_own_numbers(code):
    chance, to = random.Random(code), f" {LANGUAGES[code].to.split('|')[0]} "
    ends = {unit: sorted(chance.sample(range(12, 20), 2)) for unit in UNITS[code]}
    right, wrong = [], []
    for (unit, (low, high)), joint, *once in product(ends.items(), [*DASHES, to], (True, False), (True, False)):
        written = both(unit[0], low, joint, high, once[0])
        right.append(f"{written}={both(unit[1], name(code, low), to, name(code, high), once[1])}")
        one, other = name(code, low), name(code, high)
        minus = LANGUAGES[code].minus.split("|")[0]
        near = chance.choice([(name(code, low - 1), other), (one, name(code, high + 1)), (one, f"{minus} {other}")])
        wrong.append(f"{written}={both(unit[1], near[0], to, near[1], once[1])}")
    assert not [pair for pair, errs in wrong_ways(code, ";".join(right)).items() if any(errs)]
    assert not [pair for pair, errs in wrong_ways(code, ";".join(wrong[::5])).items() if not all(errs)]


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_telephone_number_is_its_digits(code):
    chance, right, wrong = random.Random(code), [], []
    for layout in ("###-####", "(###) ###-####", "#-###-###-####", "0# ## ## ## ##", "0##.###.####", "### ### ###"):
        written = "".join(chance.choice("123456789") if each == "#" else each for each in layout)
        digits = [int(each) for each in written if each.isdigit()]
        right.append(f"{written}={' '.join(name(code, each) for each in digits)}")
        digits[chance.randrange(1, len(digits))] = 0
        wrong.append(f"{written}={' '.join(name(code, each) for each in digits)}")
    assert not [pair for pair, errs in wrong_ways(code, ";".join(right)).items() if any(errs)]
    assert not [pair for pair, errs in wrong_ways(code, ";".join(wrong)).items() if not all(errs)]


@pytest.mark.parametrize("code", SAME)
def test_both_sides_say_the_same(code):
    assert not [pair for pair, errs in wrong_ways(code, SAME[code]).items() if any(errs)]


@pytest.mark.parametrize("code", DIFFERENT)
def test_another_number_is_an_error(code):
    assert not [pair for pair, errs in wrong_ways(code, DIFFERENT[code]).items() if not all(errs)]


@pytest.mark.parametrize("normalize", ["none", "case"])
def test_a_dash_that_is_kept_as_a_word_is_said_too(normalize):
    written = ["$10 - $20", "$10–$20", "$10 — $20"]
    assert rtscore.wer(written, ["ten to twenty dollars"] * 3, language="en", normalize=normalize).errors == 0


def test_a_dash_may_have_a_row_of_its_own_and_is_no_reference_word(write):
    said, heard = (
        write(file, "".join(f"m 1 {n} 1 {word}\n" for n, word in enumerate(text.split())))
        for file, text in (("r.ctm", "about $10 - $20"), ("h.ctm", "about ten to twenty dollars"))
    )
    results = rtscore.wer(said, heard, language="en"), rtscore.wer(heard, said, language="en")
    assert [(each.errors, each.reference_words) for each in results] == [(0, 3), (0, 5)]


@pytest.mark.parametrize("code", LANGUAGES)
def test_two_times_share_a_form_only_if_a_dial_shows_them_alike(code):
    owner = {}
    for hour, minute in product((0, 1, 2, 4, 10, 12, 13, 20, 23), (0, 1, 5, 10, 15, 20, 25, 30, 35, 40, 45, 50)):
        for form in spoken_forms(code, f"{hour}:{minute:02}")[0]:
            assert owner.setdefault(form, (hour % 12, minute)) == (hour % 12, minute), form
