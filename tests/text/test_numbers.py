"""Amounts that share a unit, numbers partly in digits, and numbers that stand side by side."""

import random
from itertools import combinations, product

import pytest

import rtscore
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import cardinals

SAME = {
    "en": "$2.50=two fifty;$2.50=two dollars fifty;$5.05=five oh five;$19.99=nineteen ninety-nine;$5=five bucks;"
    "$5 t shirt=five dollar t shirt;"
    "£20=twenty quid;$5,000=five grand;007=double oh seven;$17.56=$17 and 56 cents;$55.16=$55 and sixteen cents;"
    "$5 million to $10 million=five to ten million dollars;"
    "$5 million to $10 million=five million to ten million dollars;"
    "$5 to $10 million=$5-10 million;$5m-$10m=$5 to $10 million;$5,000,000 to $10,000,000=five to ten million dollars;"
    "$300 to $400 million=three to four hundred million dollars;200-300=two to three hundred;5-10=5 to 10;"
    "$5 million and $10 million=five and ten million dollars;5% or 6%=five or six percent;10-15 %=10 to 15 percent;"
    "$500,000 to $1 million=five hundred thousand to one million dollars;$ 5 to $ 10=five to ten dollars;"
    "$1.5 billion to $2 billion=one point five to two billion dollars;20.7=20 point seven;35.1=thirty five point 1;"
    "$20.70 million=20 point seven million dollars;120=a hundred 20;$101 billion=hundred and 1 billion dollars;"
    "250=2 hundred and fifty;11.30%=11.3 percent;€2.20 billion=2.2 billion euros;December 28th=December 28;"
    "$1 billion $275 million=one billion two hundred seventy five million dollars;2 million 500 thousand=2,500,000;"
    "8:00 pm=8 p.m.;mid-30s=mid thirties;20° C=twenty degrees Celsius;20 ° C=twenty degrees;5 km=five kilometres;"
    "5kg=five kilos;3x=three times;3x=three x;#1=number one;5M=five million;3M=three m;5bn=five billion;"
    "4:45=quarter to five;12:45=a quarter to one;5 hundred=five hundred;two hundred 5=two hundred five;"
    "2020 second quarter=twenty twenty second quarter;100 two hundred=one hundred two hundred;20, one=twenty one;"
    "twenty, 1=twenty one;in 2019 $5 to $10=in twenty nineteen five to ten dollars;a 100=a hundred;"
    "20, 1 20=twenty one twenty;5%=5, uh, percent;$250,000=a quarter of a million dollars;"
    "₹2 lakh crore=two lakh crore rupees;$0.05 to $0.10=five to ten cents;$0.20-$0.25=20 to 25 cents",
    "de": "2,50 €=zwei fünfzig;5 Mio. € bis 10 Mio. €=fünf bis zehn Millionen Euro;4:30=halb fünf;5 km=fünf Kilometer;"
    "3.10.1990=dritter zehnter neunzehnhundertneunzig;3,5=3 Komma fünf;5 % und 7 %=fünf und sieben Prozent",
    "nl": "€ 2,50=twee vijftig;€ 5 miljoen tot € 10 miljoen=vijf tot tien miljoen euro;4:30=half vijf",
    "fr": "2,50 €=deux cinquante;5 M€ à 10 M€=cinq à dix millions d'euros;en 2000 un homme=en deux mille un homme",
    "es": "2,50 €=dos cincuenta;5% a 10%=cinco a diez por ciento;5 km=cinco kilómetros",
    "ru": "5 млн до 10 млн=пяти до десяти миллионов;5 км=пять километров;2,50 ₽=два пятьдесят",
    "tr": "%5-10=yüzde beş ila on;%5 ila %10=yüzde beş ila on;₺2,50=iki elli",
    "ar": "5% إلى 10%=خمسة إلى عشرة بالمئة",
    "hi": "1 लाख 20 हज़ार=1,20,000;₹5 लाख से ₹10 लाख=पाँच से दस लाख रुपये;₹2 लाख करोड़=दो लाख करोड़ रुपये",
    "zh": "¥5.50=五块五;¥5.5=五元五角;1亿2000万=120,000,000;5%到10%=百分之五到十;5万到10万=五到十万",
}
DIFFERENT = {
    "en": "$2.50=250;$2.50=two fifteen;$2.50=2:50;$100.50=one hundred fifty;$20.05=twenty five;$5=five;$500=five grand;"
    "$2.50 million=two fifty million;$5 million to $10 billion=five to ten billion dollars;007=triple oh seven;"
    "$5 million to $10 million=five to ten dollars;$5 to $10 million=$5-10 billion;$5 to $10=€5-10;5 or 10=5-10;"
    "$5 or $10=five to ten dollars;$500 to $1 million=$500 million to $1 million;"
    "$100 and $20=one hundred and twenty dollars;"
    "$100 and $5,000=one hundred and five thousand dollars;30 to 400=three to four hundred;120=one 20;120=100 and 20;"
    "20.7=20 point six;28th=28;5 km=five kilos;20° C=twenty degrees Fahrenheit;"
    "4:45=quarter to four;₹2 lakh crore=two crore rupees;$10 to $20 5=ten to twenty five dollars;"
    "$0.05 to $0.10=five to ten dollars;$0.50 to $1.10=fifty to ten cents;$0.05 to $0.10=fifty to ten cents;"
    "$5 to $0.10=five to ten cents",
    "de": "3 € und 20 €=drei und zwanzig Euro;4:30=halb vier;20,05 €=zwanzig fünf",
    "fr": "4,20 €=quatre vingt;1re=1er",
    "ru": "11000=тысяч;11 000 000=миллионов",
    "zh": "¥5.05=五块五;3万5=30005",
}
# Two numbers, and the words that are said for them but may also be one number.
SIDE_BY_SIDE = {
    "en": "in 2020 one of=in twenty twenty one of;in 2020 5% of=in twenty twenty five percent of;"
    "June 30 2000=June thirty two thousand;two $100 bills=two hundred dollar bills;20 1=twenty one;"
    "5 100=five hundred;2020 1=twenty twenty one;20 5%=twenty five percent;20 1st=twenty first;20 1=twenty uh one;"
    "3.5 5=three point five five;2 1,000=two thousand;1,000 5=one thousand five;2 150=two hundred fifty;"
    "1 .5=one point five;-20 5=minus twenty five;20 05=twenty five;20 5°=twenty five degrees;two 100=two hundred;"
    "twenty 1=twenty one;20 one=twenty one;twenty 1st=twenty first;twenty 5%=twenty five percent;"
    "20 1,500=twenty one thousand five hundred;1,002 100=one thousand two hundred;"
    "two hundred 1,000=two hundred thousand;4:30 5=four thirty five;$2.50 5=two fifty five;Q20 1=q twenty one;"
    "10-20 5=ten to twenty five;twenty $5 to $30=twenty five to thirty dollars;twenty uh 1=twenty one;"
    "twenty 1-0=twenty one nil;twenty 3 year=twenty three year",
    "zh": "20 1=二十一;3 15=三十五;100 5=一百五",
    "fr": "2 1 000=deux mille;4 22=quatre vingt deux;deux 100=deux cent",
    "ru": "20 5=двадцать пятый;2 5=две пятых",
    "ar": "5 10=خمسة عشر;ثلاثون 1000=ثلاثون ألفاً",
    "tr": "%20 5=yüzde yirmi beş;iki 100=iki yüz",
    "de": "zwei 100:1=zwei hundert zu eins;im Jahr 2000 zwei Männer=im Jahr zweitausend zwei Männer",
}


def wrong_ways(code, listed):
    """Each pair, and whether it has errors with its first as the reference, and with its second."""
    pairs = [each.split("=") for each in listed.split(";")]
    said, heard = zip(*pairs, strict=True)
    scores = list(rtscore.wer([*said, *heard], [*heard, *said], language=code).recordings.values())
    return {"=".join(pair): [each.errors > 0 for each in scores[n :: len(pairs)]] for n, pair in enumerate(pairs)}


@pytest.mark.parametrize("code", LANGUAGES)
def test_both_sides_say_the_same(code):
    assert not [pair for pair, wrong in wrong_ways(code, SAME[code]).items() if any(wrong)]


@pytest.mark.parametrize("code", DIFFERENT)
def test_another_number_is_an_error(code):
    assert not [pair for pair, wrong in wrong_ways(code, DIFFERENT[code]).items() if not all(wrong)]


@pytest.mark.parametrize("code", SIDE_BY_SIDE)
def test_at_most_the_reference_may_say_that_they_are_two_numbers(code):
    expected = [code in ("ar", "zh"), True]
    assert not [pair for pair, wrong in wrong_ways(code, SIDE_BY_SIDE[code]).items() if wrong != expected]


def halves(code):
    """Each way to cut a round number's words into those of two others, with their values."""
    places = (each for length in (1, 2, 3) for each in combinations((1, 10, 100, 1000, 10**4, 10**5), length))
    numbers = {sum(map(int.__mul__, each, digits)) for each in places for digits in product((1, 2), repeat=len(each))}
    numbers -= set(random.Random(code).sample(sorted(each for each in numbers if each > 1000), 120))
    value = {form: number for number in sorted(numbers | {4, 60, 70, 80}) for form in sorted(cardinals(code, number))}
    for form, number in value.items():
        for first, second in ((form[:cut].strip(" -"), form[cut:].strip(" -")) for cut in range(len(form))):
            # `one twenty` and `twenty twenty` may well be two numbers.
            if first in value and second in value and (code != "en" or number != 100 * value[first] + value[second]):
                yield first, second, value[first], value[second]


@pytest.mark.parametrize("code", LANGUAGES)
def test_a_spoken_number_is_not_the_two_that_its_halves_spell(code):
    """Whichever half is in digits, unless the other is its scale or an article."""
    pairs = set()
    for first, second, one, other in halves(code):
        written = [f"{one} {other}"]
        if one % 100 or one <= other:
            written.append(f"{first} {other}")
        # The Arabic is two thousand, but also the scale after 11 or more.
        if other > 1 and (other < 100 or not str(other).startswith("1")) and not second.startswith("ألفا"):
            written.append(f"{one} {second}")
        pairs |= {f"{each}={first} {second}" for each in written}
    chosen = random.Random(code).sample(sorted(pairs), min(len(pairs), 80))
    assert not [pair for pair, wrong in wrong_ways(code, ";".join(chosen)).items() if not wrong[1]]
