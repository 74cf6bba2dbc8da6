"""The ways to say any word that has digits: an amount, an ordinal, a time, a date, a fraction or a name."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from decimal import Decimal
from functools import lru_cache
from itertools import islice, product

from rtscore.text.amounts import (
    DIGITS,
    MOST_SPELT_DIGITS,
    SIGN,
    SIGNS,
    amount_of,
    and_a_half,
    as_one_spelling,
    digit_by_digit,
    in_a_row,
    joined,
    listed,
    names_of_amount,
    names_of_scale,
    spelt,
    spelt_forms,
    split,
    whole_number,
    with_article,
    with_unit,
)
from rtscore.text.clock_times import hours_meant, time_of_day
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import are_close, cardinals, fractions, is_common_fraction, ordinals

# Of a word that mixes letters and numbers, such as 10-K or 9/11.
_MOST_NUMBERS_IN_A_WORD, _MOST_MIXED_FORMS = 3, 2000
_NUMBER = re.compile(rf"([{SIGNS}]?[0-9](?:{DIGITS})?[{SIGNS}]?)")
_DECADE = re.compile(r"([^0-9]*)([0-9]{1,3}0)'?s")
_DATE = re.compile(r"([0-3]?[0-9])\.([01]?[0-9])(?:\.([12][0-9]{3}))?")
_WITH_HALF_OF_DAY = re.compile(r"([0-9]{1,2})[:.]([0-5][0-9])([ap])\.?m")
_DOTTED = re.compile(r"[0-9]{1,4}(?:(?:\.[0-9]{1,4}){2,3}|\.[0-9]{1,2})")
_LIKE_A_PRICE = re.compile(rf"([{SIGNS}][0-9]+)[-/]([0-9]{{1,2}})")
_LIKE_A_PERCENTAGE = re.compile("([1-9])-([0-9]{2})%")
_PLACES = re.compile("(?<=[.,])[0-9]{2,}(?=[^0-9]*$)")
_POINTS = re.compile("0|[1-9][0-9]{0,2}")
_DIGITS_AND_ENDING = re.compile(r"([0-9]{1,15})([^0-9]+)")
# As in 21st-century.
_ORDINAL_IN_COMPOUND = re.compile(r"([0-9]{1,15})([^-0-9]+)-([^0-9]+)")
# As in 3.Mai, and in 1.si and 1'incisi, which have a further ending.
_ORDINAL_AND_MORE = re.compile(r"([0-9]{1,9})(?:\.|'?[ıiuü]?nc[ıiuü])([^\W\d]+)")
NUMBER_AND_UNIT = re.compile(rf"([-+±]?{DIGITS})([^0-9]+)")
_FRACTION = re.compile(r"(?:([1-9][0-9]{0,5})[ -])?([1-9][0-9]{0,2})/([1-9][0-9]{0,2})")
_FRACTION_WITH_SIGNS = re.compile(rf"([-+±]?)({SIGN}?)([0-9 -]*(?:[0-9]/[0-9]+|[¼-¾⅐-⅞]))({SIGN}?)")
_FRACTION_SIGN = re.compile("[¼-¾⅐-⅞]")
# After each, the open and the close vowel of an ending.
_TURKISH_VOWELS = {"a": "aı", "ı": "aı", "e": "ei", "i": "ei", "o": "au", "u": "au", "ö": "eü", "ü": "eü"}
_TURKISH_BUFFER = re.compile("y.|s[ıiuü](?!z)|n[ıiuü]n")
# `çeyrek geçe` and `on kala` say `at` without the ending for it.
_TURKISH_AT, _SAID_WITH_AT = re.compile("[dt][ae]"), ("geçe", "kala")
# As in ABC123, whose digits may be written one by one.
_CODE, _DIGITS_OF_CODE = re.compile("[a-z]+-?[0-9][a-z0-9]*"), re.compile("[0-9]{3,}")
has_digit = re.compile("[0-9¼-¾⅐-⅞]").search


def unless_said_for(code: str, forms: set[str], others: Iterable[str]) -> set[str]:
    """Without the forms of other numbers: 20-1 is not `twenty one`."""
    return set(spelt(code, forms).difference(*(spoken_forms(code, each)[0] for each in others)))


@lru_cache(maxsize=1 << 10)
def as_score(code: str, one: str, other: str, may_be_time: bool = False) -> frozenset[str]:
    """`three nil`, `drei zu null` and `two all`. But `ten to eleven` is another time than 10:11."""
    if not (_POINTS.fullmatch(one) and _POINTS.fullmatch(other)):
        return frozenset()
    language = LANGUAGES[code]
    nil, joints = listed(code, language.nil), listed(code, language.versus)
    ours, theirs = ({each, *cardinals(code, int(each)), *(nil if each == "0" else ())} for each in (one, other))
    forms = joined(ours, joints - listed(code, language.to) if may_be_time else joints, theirs)
    forms |= joined(nil if one == "0" else (), theirs) | joined(ours, nil if other == "0" else ())
    # With a colon, unless that would be a time.
    forms |= {f"{one}:{other}"} if len(other) != 2 else set()
    return spelt(code, forms | joined(ours, listed(code, language.drawn) if one == other else ()))


def _time(code: str, text: str) -> tuple[set[str], str] | None:
    if LANGUAGES[code].has_halves_of_day and (found := _WITH_HALF_OF_DAY.fullmatch(text)):
        spoken, value = spoken_forms(code, f"{found[1]}:{found[2]}")
        written = (f"{found[1]}{each}{found[2]}" for each in ":.")
        return joined({*spoken, *written} - {value}, [f"{found[3]}m"]), f"{value}{found[3]}m"
    mark = LANGUAGES[code].hour_mark
    found = re.fullmatch(rf"([0-9]{{1,2}})(?:[:{mark}]([0-5][0-9])|(?!:){mark})", text)
    if not found:
        return None
    hour, minute = found[1], found[2] or "00"
    forms = time_of_day(code, hour, minute, is_bare=":" in text)
    if ":" not in text and minute == "00":
        # `9h` is `9:00 en punto`.
        forms |= joined([f"{int(hour)}:00"], LANGUAGES[code].o_clock.split("|"))
    for said in map(str, hours_meant(int(hour))) if minute != "00" else ():
        # Mandarin has one word for a point and for o'clock.
        others = [*as_one_spelling(code, said, minute), *([f"{said}.{minute[1]}"] if minute[0] == "0" else [])]
        forms = unless_said_for(code, forms, others)
    return forms, f"={int(hour)}:{minute}"


def _date(code: str, text: str) -> set[str]:
    """3.10.1990, number by number. Without its year, it is a date only where ordinals have a point."""
    if not (found := _DATE.fullmatch(text)) or not (found[3] or LANGUAGES[code].has_ordinal_dot):
        return set()
    ranked = [sorted(spelt(code, ordinals(code, int(each)))) for each in found.groups()[:2]]
    if not found[3]:
        return joined(*ranked)
    day, month, year = (spelt(code, whole_number(code, each)) for each in found.groups())
    in_year = unless_said_for(code, joined(day, month), as_one_spelling(code, found[1], found[2]))
    return joined(in_year, year) | set(map(" ".join, islice(product(*ranked, sorted(year)), _MOST_MIXED_FORMS)))


def dotted(code: str, text: str) -> set[str]:
    """A version or an address: 1.2.3 and 192.168.0.1."""
    if not _DOTTED.fullmatch(text):
        return set()
    first, *others = (whole_number(code, each) for each in text.split("."))
    # The 05 of 2.05 is no five.
    if (fraction := text.partition(".")[2]).isdecimal() and fraction[0] == "0":
        others = [digit_by_digit(code, fraction)]
    parts = [first, *(joined(LANGUAGES[code].dot.split("|"), each) for each in others)]
    # The point of `Industrie 4.0` may go unsaid, except where 四零 would be 40.
    unsaid = joined(first, others[0]) if fraction == "0" and code != "zh" else set()
    return in_a_row([spelt(code, each) for each in parts]) | unsaid


def _with_line(text: str) -> str:
    """2½ as `2 1/2`."""
    text = _FRACTION_SIGN.sub(lambda sign: " " + unicodedata.normalize("NFKC", sign[0]), text)
    return " ".join(text.replace("⁄", "/").split())


def _fraction(code: str, text: str) -> tuple[set[str], str] | None:
    if not (found := _FRACTION.fullmatch(text := _with_line(text))):
        return None
    whole, above, below = found[1], int(found[2]), int(found[3])
    forms = fractions(code, above, below)
    if not is_common_fraction(above, below):
        return None if whole else (forms | _mixed(code, text), "")
    if whole:
        # Without an `and` the fraction needs its own count, since `one half` is not 1 1/2.
        ends = joined(LANGUAGES[code].and_fraction.split("|"), forms) | {each for each in forms if " " in each}
        forms = joined(cardinals(code, int(whole)), ends)
        forms |= and_a_half(code, int(whole)) if (above, below) == (1, 2) else set()
    return forms, f"={whole or 0}+{above}/{below}"


def _fraction_with_unit(code: str, text: str, power: int) -> tuple[set[str], str] | None:
    """2 1/2% and $2½ million. With a sign or a scale it is no date, so it is also the decimal that it equals."""
    if not (found := _FRACTION_WITH_SIGNS.fullmatch(text)) or (found[2] and found[4]):
        return None
    polarity, sign, parts = found[1], found[2] or found[4], _FRACTION.fullmatch(_with_line(found[3]))
    if not (parts and (sign or power) and is_common_fraction(int(parts[2]), int(parts[3]))):
        return None
    forms, value = _fraction(code, parts[0]) or (set(), "")
    forms = joined(forms, names_of_scale(code, power)) if power else forms
    forms = with_unit(code, forms, sign) if sign else forms
    forms = joined(LANGUAGES[code].polarities[polarity], forms) if polarity else forms
    whole, digits = split(int(parts[1] or 0) + Decimal(parts[2]) / Decimal(parts[3]))
    decimal = f"{polarity}{sign}{whole}{LANGUAGES[code].decimal_mark}{digits}"
    if len(digits) <= 3 and (amount := amount_of(code, decimal, power)):
        return forms | amount.said(code), amount.value
    return forms, f"{value}{polarity}e{power}{sign}"


def _with_numbers_joined(code: str, text: str) -> Iterator[str]:
    """5-100-1 gives 500-1, 5-101 and 501, $2-10 gives $2.10, and 1-50% gives 150%."""
    if price := _LIKE_A_PRICE.fullmatch(text):
        yield f"{price[1]}.{price[2]:0>2}"
    if (pair := _LIKE_A_PERCENTAGE.fullmatch(text)) and not are_close(int(pair[1]), int(pair[2])):
        yield text.replace("-", "")
    pieces = _NUMBER.split(text)
    for gap in range(2, len(pieces) - 1, 2):
        for number in as_one_spelling(code, pieces[gap - 1], pieces[gap + 1]):
            yield (shorter := "".join([*pieces[: gap - 1], number, *pieces[gap + 2 :]]))
            yield from _with_numbers_joined(code, shorter)


def _mixed(code: str, text: str) -> set[str]:
    """Letters stay as they are, and what only parts two numbers is not said, unless they are a range."""
    pieces = _NUMBER.split(text)
    # The letters of US$5 are not said first.
    if len(pieces) > 2 * _MOST_NUMBERS_IN_A_WORD + 1 or re.search(r"[a-z]\$", text):
        return set()
    choices = []
    for index, piece in enumerate(pieces):
        if piece == "-" and index == 2 and len(pieces) == 5:
            choices.append(["", *LANGUAGES[code].to.split("|")])
        elif piece in ("+", "±") or (piece == "-" and index == 0):
            choices.append(LANGUAGES[code].polarities[piece])
        elif piece == "#" and index == 0:
            choices.append([piece, LANGUAGES[code].number_sign])
        elif not index % 2:
            choices.append(["" if piece in ("/", ":") else piece.removeprefix("'") if code == "tr" else piece])
        elif amount := amount_of(code, piece):
            in_words = (each for each in spelt_forms(code, amount) if not has_digit(each))
            choices.append(sorted(in_words, key=lambda each: (len(each), each)))
        else:
            return set()
    forms = set(map(" ".join, islice(product(*choices), _MOST_MIXED_FORMS)))
    return unless_said_for(code, forms, _with_numbers_joined(code, text))


def _counts(code: str, number: int) -> frozenset[str]:
    return cardinals(code, number) | names_of_amount(code, Decimal(number))


def _with_ending(code: str, number: int, written: str) -> set[str]:
    """Those that agree with the ending, so that `1re` is not `premier`."""
    language, forms = LANGUAGES[code], set()
    for endings, in_words in ((language.ordinal_endings, ordinals), (language.cardinal_endings, _counts)):
        for pattern, spoken in endings.items():
            if found := re.fullmatch(pattern, written):
                agrees = re.compile(f"(?:{found.expand(spoken)})$").search
                forms |= set(filter(agrees, spelt(code, in_words(code, number))))
    return forms


def _measure(code: str, text: str) -> set[str]:
    """Such as 50p, 20°C and the Turkish ‰5."""
    found = NUMBER_AND_UNIT.fullmatch(text[1:] + "‰" if text.startswith("‰") else text)
    if not found or found[2] not in (units := LANGUAGES[code].units) or not (amount := amount_of(code, found[1])):
        return set()
    is_ranked = found[2] in LANGUAGES[code].ranked_units and found[1].isdecimal()
    counts = amount.said(code) | (ordinals(code, int(found[1])) if is_ranked else set())
    names = units[found[2]].split("|")
    forms = {name.format(each) if "{}" in name else f"{each} {name}" for name in names for each in counts}
    return forms | (with_article(code, names) if found[1] == "1" else set())


def _with_turkish_ending(form: str, ending: str) -> str:
    """It takes its sounds from the last word that is said: 3.30'da is `üç otuzda` or `üç buçukta`."""
    # A y parts two vowels, and only those. So do the s and n of some endings.
    if _TURKISH_BUFFER.match(ending) and form[-1] not in _TURKISH_VOWELS:
        ending = ending[1:]
    elif ending in tuple("aeıiuü") and form[-1] in _TURKISH_VOWELS:
        ending = "y" + ending
    if form.endswith("buçuk") and ending[0] in _TURKISH_VOWELS:
        form = form[:-1] + "ğ"
    for letter in ending:
        vowel = next((each for each in reversed(form) if each in _TURKISH_VOWELS), "e")
        if letter in _TURKISH_VOWELS:
            form += _TURKISH_VOWELS[vowel][letter not in "ae"]
        elif letter in "dt":
            form += "t" if form[-1] in "çfhkpsşt" else "d"
        else:
            form += letter
    return form


def _in_words(code: str, text: str, power: int) -> tuple[set[str], str]:
    stem, _, ending = text.partition("'")
    if code == "tr" and ending.isalpha():
        forms, value = _in_words(code, stem, power)
        declined = {_with_turkish_ending(each, ending) for each in spelt(code, forms) if each[-1:].isalpha()}
        if _TURKISH_AT.fullmatch(ending):
            declined |= {each for each in forms if each.endswith(_SAID_WITH_AT)}
        # One amount has the same value whichever word its ending agrees with: 2,50'ye and 2,5'e.
        if (amount := amount_of(code, stem, power)) and amount.fraction:
            ending = _with_turkish_ending("bir", ending)
        return declined | (set() if power else _mixed(code, text)), value and f"{value}'{ending}"
    if amount := amount_of(code, text, power):
        # The k of 5k may be said as it stands.
        as_written = _mixed(code, text) if amount.power > power and not amount.sign else set()
        return amount.said(code) | as_written | (
            set() if power else _date(code, text) | dotted(code, text)
        ), amount.value
    if known := _fraction_with_unit(code, text, power):
        return known
    if power:
        return set(), ""
    if code == "en" and (found := _DECADE.fullmatch(text)):
        decades = {re.sub("y$", "ie", each) + "s" for each in whole_number(code, found[2])}
        return joined([found[1]], decades) | _mixed(code, text), ""
    if known := _time(code, text) or _fraction(code, text):
        return known
    return _mixed(code, text) | _date(code, text) | dotted(code, text), ""


def _with_places_apart(code: str, text: str, forms: frozenset[str]) -> set[str]:
    """1.12 as `1 point 1 2`. Digits that stand side by side keep their space in a spelling."""
    if not (places := _PLACES.search(text)):
        return set()
    (point,) = spelt(code, [LANGUAGES[code].point.partition("|")[0]])
    whole, apart = point + places[0], point + " ".join(places[0])
    return {each.replace(whole, apart) for each in forms if whole in each}


@lru_cache(maxsize=1 << 12)
def spoken_forms(code: str, text: str, power: int = 0, may_be_ordinal: bool = False) -> tuple[frozenset[str], str]:
    """Those of a number times ten to the power, and its value. The values that it accepts are among the forms."""
    if len(text) > 2 * MOST_SPELT_DIGITS:
        return frozenset(), ""
    measured = set() if power else _measure(code, text)
    if (found := _DIGITS_AND_ENDING.fullmatch(text)) and (forms := _with_ending(code, int(found[1]), found[2])):
        # It does not accept its own value, since 1re is not 1er.
        return spelt(code, () if power else forms | measured), f"=#{int(found[1])}"
    forms, value = _in_words(code, text, power)
    if not power and (found := _ORDINAL_IN_COMPOUND.fullmatch(text)):
        forms |= joined(_with_ending(code, int(found[1]), found[2]), [found[3]])
    if not power and LANGUAGES[code].has_ordinal_dot and (found := _ORDINAL_AND_MORE.fullmatch(text)):
        forms |= joined(ordinals(code, int(found[1])), [found[2]])
    if (prefix := LANGUAGES[code].ordinal_prefix) and not power and re.fullmatch(prefix + "[0-9]{1,9}", text):
        forms |= ordinals(code, int(text.removeprefix(prefix)))
    if may_be_ordinal:
        forms = forms | ordinals(code, int(text)) | {f"=#{int(text)}"}
    one_by_one = _DIGITS_OF_CODE.sub(lambda found: " ".join(found[0]), text) if _CODE.fullmatch(text) else ""
    written = {value, one_by_one.replace("-", "") if " " in one_by_one else ""}
    one, colon, other = text.partition(":")
    if colon and not power and not value:
        forms |= as_score(code, one, other)
    said = spelt(code, forms | measured)
    return said | _with_places_apart(code, text, said) | (written - {""}), value
