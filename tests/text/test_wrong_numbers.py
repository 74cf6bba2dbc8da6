"""A wrong number is never forgiven. The texts are synthetic."""

import random
from itertools import product

import pytest
from num2words import num2words

from rtscore.text.languages import LANGUAGES
from rtscore.text.spoken_numbers import spoken_forms
from tests.text.test_numbers import wrong_ways
from tests.text.test_ranges import UNITS, name

DIFFERENT = {
    "en": "2.50 dollars=two euros fifty;2.50 dollars=two dollars fifteen;2.50 yen=two point five yuan;"
    "200,300=two thousand three hundred;$2-10=two dollars ten;$1500.50=fifteen hundred fifty;1 1/2=one half;"
    "0.25 0.75 1.5=0.25 0.75 15;150.25-175.50=15.025-17.550;2000000.5=two million and a half;"
    "250-1250=2501250;$1 million - $500,000=one and a half million dollars",
    "de": "um 15.00 Franken=um drei Franken;um 15.30 franken=um drei dreißig franken;"
    "von 15.00 Franken=von drei Franken;es kostet 15.30=es kostet drei dreißig;"
    "1 1/2=ein halb;5-10.000=fünfzehntausend;15.00 Euro=drei Euro;100 - 200=100.200;3.30 km=halb vier km;"
    "3.10.1990=dreizehn neunzehnhundertneunzig",
    "nl": "3 1/4=drie kwart;1 ½=een half;€ 15.00=€ drie",
    "fr": "de 15.00 litres=de trois litres;"
    "3 1/4=trois quart;420 123 456=quatre-vingt cent vingt-trois quatre cent cinquante-six",
    "es": "20.00 pesos=ocho pesos;2.30 por ciento=dos y media por ciento;2000000,5=dos millones y medio;"
    "2.000.500.000=dos mil millones y medio",
    "tr": "3.30 metre=üç buçuk metre;"
    "3.30 liraya=üç buçuk liraya;yüzde 3.30=yüzde üç buçuk;1 1/4=bir çeyrek;%300-5=yüzde üç yüz beş",
    "hi": "300.5=साढ़े तीन सौ;200.25=सवा दो सौ;199.75=पौने दो सौ;3 1/4=तीन चौथाई",
    "ru": "13.00 рублей=один рублей;100 - 200=сто тысяч двести",
    "ar": "5-10000=خمسة عشر ألف;2000.5=ألفان ونصف",
    "zh": "210000000=二十零零零零零零;12100000=十二十零零零零",
}
SAME = {
    "en": "2.50 dollars=two dollars fifty;"
    "100.25=one hundred and a quarter;1 1/2=one one half;1, 1/2=one, half;2020 1/2=twenty twenty half",
    "de": "2 3/4=zwei drei viertel;100 000 - 200 000=hunderttausend bis zweihunderttausend;"
    "um 15.00 beginnt es=um drei Uhr beginnt es;um 15.00 mal=um drei mal;"
    "um 14.30 Uhr=um 14:30 Uhr;ist 9.30 Uhr=ist 9:30 Uhr;um 12.30 Mittagessen=um halb eins Mittagessen;"
    "zwischen 9.30 und 11.30 Uhr=zwischen halb zehn und elf Uhr dreißig;"
    "von 9.30 bis 11 Uhr=von halb zehn bis elf Uhr;"
    "von 14.00 bis 15.00 Uhr=von zwei bis drei Uhr;um 14.30 im Büro=um halb drei im Büro",
    "es": "las 3.30 por la tarde=las tres y media por la tarde;las 3.30 de la tarde=las tres y media de la tarde",
    "ru": "в 19.00 вечера=в семь вечера",
    "nl": "5,50 euro=vijf euro vijftig;om 14.30 begint het=om half drie begint het",
    "zh": "3.5元=三块五",
    "tr": "%5~%10=yüzde beş ila on",
    "ar": "1.5 مليون=مليون ونصف",
    "hi": "125=सवा सौ;350=साढ़े तीन सौ;3.75=पौने चार",
}


@pytest.mark.parametrize("code", DIFFERENT)
def test_words_that_only_look_alike_are_errors(code):
    assert not [pair for pair, errs in wrong_ways(code, DIFFERENT[code]).items() if not all(errs)]


@pytest.mark.parametrize("code", SAME)
def test_their_right_neighbours_are_not(code):
    assert not [pair for pair, errs in wrong_ways(code, SAME[code]).items() if any(errs)]


COUNTS_AS_TIMES = {
    "en": "five to seven percent=5:00 to 7:00 percent;five to 7 percent=5:00 to 7 percent;"
    "five to seven percent=5:00-7 percent;"
    "between two and $3 million=between 2:00 and $3 million;at five percent=at 5:00 percent;five million=5:00 million;"
    "ten to twelve percent=11:50 percent;it's five to ten minutes=it's 9:55 minutes;two to three weeks=2:58 weeks;"
    "five to ten people=9:55 people;five dollars=5:00 dollars;five kilometres=5:00 kilometres;"
    "five to ten more=9.55 more;priced at four fifty=priced at 16.50;at twelve oh five=at 0.05;"
    "was fifteen hundred=was 15.00;at five to seven percent=at 5:00 to 7%;five cents=5:00 cents;"
    "five basis points=5:00 basis points;9pm=9:00 am;"
    "up one fifty=up 13.50;up three=up 15.00;up two oh five=up 14.05;two fifty percent=2.50 percent;"
    "two fifty million=2.50 million;"
    "two thirty to 2.5%=2.30 to 2.5%;nine thirty pm=9.30am;nine fifteen am=9.30am;9:30pm=9.30am",
    "de": "um eins dreißig Prozentpunkte=um 13.30 Prozentpunkte;um zwei CHF=um 14.00 CHF;"
    "kostet halb drei CHF=kostet 14.30 CHF;kostet 14:30 Fr.=kostet 14.30 Fr.;"
    "um zwei Punkte=um 14.00 Punkte;"
    "fünf Prozent=5:00 Prozent;um elf=um 11.00 Uhr;um elf dreißig=um 11.30 Uhr;am dritten elften=am 3.10.",
    "es": "entre uno cincuenta y dos cincuenta=entre 13.50 y 14.50;"
    "son tres y media=son 3.30;cinco por ciento=5:00 por ciento",
    "tr": "tam üç buçuk=tam 3.30;yüzde beş=yüzde 5:00",
    "hi": "साढ़े तीन=3:30 बजे",
}
TIMES = {
    "en": "nine thirty am=9.30am;half past nine a.m.=9.30am;9:30 am=9.30am;9:30am=9.30am;nine pm=9:00pm;9 p.m.=9:00pm;"
    "nine thirty to eleven am=9.30 to 11 am;nine thirty to eleven am=9.30-11am;at ten thirty=at 10.30;"
    "at fourteen thirty=at 14.30;9am=9:00 a.m.;9 am=09:00 am;at 9am=at 9.00 am;"
    "by nine thirty and twenty percent had left=by 9:30 and 20% had left;"
    "ten thirty in the morning=10.30 in the morning;by half past two=by 14.30;"
    "from nine thirty to ten fifteen=from 9.30 - 10.15;"
    "at five to ten we left=at 9:55 we left;by five to ten=by 9:55;"
    "by five to ten in the morning=by 9:55 in the morning;"
    "by twenty to five sharp=by 4:40 sharp;by five European time=by 5:00 European time;three p m=3:00 p m;"
    "at two and $3 million was paid=at 2:00 and $3 million was paid;by five, 10% left=by 5:00, 10% left;"
    "nine fifty five minutes=9:55 minutes;two hours=2:00 hours;by five to ten, people left=by 9:55, people left",
    "de": "um halb zwölf=um 11.30 Uhr;Viertel nach drei=15:15 Uhr;von halb zehn bis halb zwölf=von 9.30 bis 11.30;"
    "von zwei bis drei dreißig=von 14.00 bis 15.30;von zwei dreißig bis vier Uhr=von 14.30 bis vier Uhr;"
    "halb zehn bis halb zwölf=9.30 - 11.30 Uhr;ab halb zehn geht es=ab 9.30 geht es;um drei Europa=um 15.00 Europa;"
    "Mo neun Fr zehn=Mo 9:00 Fr 10:00;mit fünfzehn zehn Punkten=mit 15:10 Punkten;"
    "um 9 Uhr=um 09:00 Uhr;am dritten zehnten=am 3.10.;der erste fünfte=der 01.05.",
    "nl": "om half twaalf=om 11.30 uur;om 14.30 uur=om 14u30",
    "es": "de las nueve y media a once y media=de las 9.30 a 11.30;a las diez y media mil=a las 10:30 mil;"
    "a las 9am=a las 9:00 a.m.",
    "zh": "三点半千万别迟到=3:30千万别迟到",
    "hi": "साढ़े तीन बजे=3:30 बजे",
}


@pytest.mark.parametrize("code", COUNTS_AS_TIMES)
def test_a_count_is_no_time_of_day(code):
    assert not [pair for pair, errs in wrong_ways(code, COUNTS_AS_TIMES[code]).items() if not all(errs)]


@pytest.mark.parametrize("code", TIMES)
def test_a_time_is_right_however_it_is_written(code):
    assert not [pair for pair, errs in wrong_ways(code, TIMES[code]).items() if any(errs)]


@pytest.mark.parametrize("code", LANGUAGES)
def test_no_two_amounts_share_a_form(code):
    wholes = {a * 10**high + b * 10**low for a, b, high, low in product((1, 2), (0, 5), range(7), range(6))}
    halves = {f"{10**power * 2}{LANGUAGES[code].decimal_mark}5" for power in range(7)}
    owner = {}
    for text in sorted({*map(str, wholes), *halves}):
        for form in spoken_forms(code, text)[0]:
            assert owner.setdefault(form, text) == text, form


@pytest.mark.parametrize("code", LANGUAGES)
def test_two_numbers_with_a_dash_are_not_one_that_they_would_make(code):
    chance, pairs = random.Random(code), []
    for low, high in chance.sample(list(product((2, 5, 20, 100, 300), (5, 10, 200, 10_000))), 8):
        for other in sorted({low + high, low * high, low * 1000 + high} - {low, high}):
            written, spoken = chance.choice(UNITS[code][:2])
            words = num2words(other, lang=code).replace(",", "") if LANGUAGES[code].in_num2words else name(code, other)
            pairs.append(f"{spoken.format(words)}={written.format(f'{low}-{high}')}")
            pairs.append(f"{words}={low} - {high}")
    assert not [pair for pair, errs in wrong_ways(code, ";".join(pairs)).items() if not errs[0]]


# The first of each two is wrong, and differs from the second only in the words around the number.
NEIGHBOURS = [
    ("en", "it took two weeks=it took 2:00 weeks", "it took two minutes=it took 2:00 minutes"),
    ("en", "two to three days=2:00 to 3:00 days", "by five people left=by 5:00 people left"),
    ("en", "two fifty mg=2.50 mg", "the two fifty train=the 2.50 train"),
    ("en", "one seventy five tablets=1.75 tablets", "one seventy five tablets=175 tablets"),
    ("en", "version three point one=version 3.10", "THE RATIO WAS three point one=THE RATIO WAS 3.10"),
    ("en", "Python 3.1=Python 3.10", "3.1 years=3.10 years"),
    ("en", "255-1255 dollars=2551255 dollars", "415-555-0132 pound=4155550132 pound"),
    ("en", "two years and a half=1.5 years", "a year and a half=1.5 years"),
    ("de", "Version drei Punkt eins=Version 3.10", "Version drei Punkt eins=Version 3.1"),
    ("es", "dos punto cinco mg=2.05 mg", "dos punto cero cinco mg=2.05 mg"),
    ("es", "a las 9h=a las 9:30 en punto", "a las 9h=a las 9:00 en punto"),
    ("es", "una hora y media=1.40 horas", "una hora y media=1.50 horas"),
    ("en", "a year and a half=2 1/2 years", "a year and a half=1 1/2 years"),
    ("en", "two thirty miles=2.30 miles", "at two thirty Miles joins=at 2:30 Miles joins"),
    ("en", "ten thirty seconds=10.30 seconds", "at ten thirty hours=at 10.30 hours"),
    ("en", "section two point five=section 2.50", "section two point five meters=section 2.50 meters"),
    ("en", "version three dot one=version 3.10", "version three dot ten=version 3.10"),
    ("es", "dos meses y medio=2,5 años", "dos años y medio=2,5 años"),
    ("en", "one twenty five seconds=1.25 seconds", "an hour and a half=1.5 hours"),
    ("en", "version 2.5=version 2.50", "ratio 2.5=ratio 2.50"),
    ("fr", "à 9h50=à 09:05 heures", "à 9h05=à 09:05 heures"),
    ("de", "zwei Punkt fünf=2.05", "Industrie vier Punkt null=Industrie 4.0"),
    ("fr", "vers neuf heures et demie=vers 9.50 heures", "en neuf heures et demie=en 9.50 heures"),
    ("en", "at ten to twelve weeks=at 11:50 weeks", "it took 1.2 hours=it took 1.20 hours"),
    ("en", "five to seven Days=5:00 to 7:00 Days", "from two to two thirty Miles=from 2:00 to 2:30 Miles"),
    ("en", "a scan at twelve weeks=a scan at 12:00 weeks", "at 2.8 hours=at 2.80 hours"),
    ("es", "a las nueve y media=a las 9.50", "a las nueve cincuenta=a las 9.50"),
    ("en", "at 10.3 hours=at 10.30 hours", "ubuntu twenty two dot four dot one=ubuntu 22.04.1"),
    ("es", "las nueve y media de hoy=las 9.50 de hoy", "las dos punto cinco toneladas=las 2.50 toneladas"),
    ("de", "um halb zehn=um 9.50", "um zweieinhalb Meter=um 2.50 Meter"),
    ("en", "half past two Miles=2.30 Miles", "at two thirty Miles.=at 2:30 Miles."),
    ("de", "um neuneinhalb Uhr=um 9.50 Uhr", "um zweieinhalb Meter=um 2.50 Meter"),
    ("nl", "om tweeënhalf uur=om 2.50 uur", "het duurde tweeënhalf uur=het duurde 2.50 uur"),
    ("tr", "saat dokuz buçukta=saat 9.50'de", "iki buçuk ile üç buçuk metre=2.50 ile 3.50 metre"),
    ("es", "a la una y media=a la 1.50", "a la una y media=a la 1.30"),
    ("es", "nueve y medio de la tarde=9.50 de la tarde", "diez menos diez de la tarde=9.50 de la tarde"),
    ("ru", "в девять с половиной утра=в 9.50 утра", "в девять пятьдесят утра=в 9.50 утра"),
    ("tr", "saat on ile on buçuk=saat 10.00 ile 10.50", "toplantı dokuz ellide=toplantı 9.50'de"),
    ("tr", "toplantı dokuz buçukta=toplantı 9.50'de", "toplantı dokuz buçukta=toplantı 9.30'da"),
    ("ru", "встреча в 9,5=встреча в 9.50", "за полтора часа=за 1.50 часа"),
    ("nl", "rond 14.3 uur=rond 14.30 uur", "rond half drie=rond 14.30 uur"),
    ("fr", "deux ans et demi=1,5 ans", "un an et demi=1,5 an"),
]


@pytest.mark.parametrize(("code", "wrong", "right"), NEIGHBOURS)
def test_the_words_around_a_number_say_what_it_is(code, wrong, right):
    assert all(wrong_ways(code, wrong)[wrong]) and not any(wrong_ways(code, right)[right])
