"""The ways to say an amount: a whole number or a decimal, with any sign, currency and scale.

A form is spelt without spaces or hyphens, so that `twenty-one`, `twenty one` and `二十一` need no rules of their own.
"""

import re
from collections.abc import Callable, Iterable, Sequence, Set
from decimal import Decimal
from functools import lru_cache
from itertools import groupby, islice, product
from math import prod
from typing import NamedTuple

from rtscore.text.languages import LANGUAGES
from rtscore.text.normalizers import POINT_OF_INITIALS
from rtscore.text.number_words import cardinals, counting_names, in_hundreds, named_fraction

# A number with more digits than the first is only read digit by digit, and with more than the second not at all.
MOST_DIGITS, MOST_SPELT_DIGITS = 15, 30
SIGNS = "%$€£¥₹₽₺¢"
# Letters may say whose dollars they are.
SIGN = rf"(?:[a-z]{{1,2}}\$|[{SIGNS}])"
DIGITS = "[0-9.,]*[0-9]"
_AMOUNT = re.compile(rf"([-+±]?)({SIGN}?)([-+±]?)({DIGITS})({SIGN}?)")
_WHOLE_AMID_REST = re.compile(rf"([-+]?%?)([0-9]{{1,{MOST_DIGITS}}})(?![0-9])(.*)")
# As in $5m, $5-million, 5M€ and 5k. Without a sign there is no hyphen, since 10-K is a name.
_SCALE_IN_LETTERS = re.compile(rf"([-+±]?(?:(?!%){SIGN}{DIGITS}-?|{DIGITS}))([^\W\d]+)((?!%)[{SIGNS}])?")
_POINT_OF_INITIALS = re.compile(POINT_OF_INITIALS)
_is_in_words = re.compile("[^0-9]+").fullmatch
_HALF = Decimal("0.5")
_PLACES_OF_PART_OF_A_CENT = (3, 4)
_FEW_FORMS, _MOST_FORMS = 1000, 5000

# Whether the other side may have a run of words that begins with a spelling.
MayBeSaid = Callable[[str], bool]


def spelt(code: str, forms: Iterable[str]) -> frozenset[str]:
    """As lines of one text, which is far quicker than one by one."""
    lines = LANGUAGES[code].fold("\n".join([*forms, ""]).casefold())
    if "." in lines:
        lines = _POINT_OF_INITIALS.sub("", lines)
    return frozenset(lines.replace(" ", "").replace("-", "").split("\n")[:-1])


@lru_cache
def listed(code: str, words: str) -> frozenset[str]:
    return spelt(code, words.split("|")) - {""}


@lru_cache
def powers(code: str, of_money: bool) -> dict[str, int]:
    """The power of ten that each word for a scale stands for."""
    language = LANGUAGES[code]
    named = {name: power for power, names in language.scales.items() for name in spelt(code, names.split("|"))}
    named |= {short: named[word] for short, word in language.abbreviations.items() if word in named}
    return {**named, **language.money_scales} if of_money else named


def joined(*parts: Iterable[str]) -> set[str]:
    return set(map(" ".join, product(*parts)))


def in_a_row(parts: Sequence[Set[str]], may_be_said: MayBeSaid = bool) -> set[str]:
    """Each way to say one of each part. Where cases and genders make those many, only the ones that may be said."""
    forms, are_many = [""], prod(map(len, parts)) > _FEW_FORMS
    for part in parts:
        longer = map("".join, product(forms, sorted(part)))
        forms = list(islice(filter(may_be_said, longer) if are_many else longer, _MOST_FORMS))
    return set(forms)


@lru_cache(maxsize=1 << 8)
def _names_of_digit(code: str, digit: str) -> list[str]:
    return sorted(spelt(code, counting_names(code, int(digit))))


def digit_by_digit(code: str, digits: str) -> set[str]:
    """A speaker keeps to one name for a digit, such as `oh` or `zero`."""
    names = {digit: _names_of_digit(code, digit) for digit in sorted(set(digits))}
    if len(digits) > MOST_SPELT_DIGITS:
        return set()
    choices = (dict(zip(names, chosen, strict=True)) for chosen in islice(product(*names.values()), 64))
    runs, repeats = [(digit, len(list(run))) for digit, run in groupby(digits)], LANGUAGES[code].repeats
    forms = set()
    for choice in choices:
        forms.add(" ".join(map(choice.__getitem__, digits)))
        forms.add(" ".join(repeats.get(times, "{0}" * times).format(choice[digit]) for digit, times in runs))
    return forms


@lru_cache(maxsize=1 << 12)
def _partly_in_digits(code: str, number: int) -> frozenset[str]:
    """Digits may stand for all that follows the hundreds, or precedes the scale: `a hundred 20`, `2 thousand five`."""
    forms = set(said := spelt(code, cardinals(code, number)))
    if number > 100 and (rest := number % 100):
        hundreds = tuple(spelt(code, cardinals(code, number - rest)))
        for end in spelt(code, cardinals(code, rest)):
            heads = (each.removesuffix(end) for each in said if each.endswith(end))
            forms |= {f"{head}{rest}" for head in heads if head.startswith(hundreds)}
    for name, power in powers(code, False).items():
        if 0 < (count := number // 10**power) < 1000 and any(name in each for each in said):
            for head in spelt(code, cardinals(code, count)):
                forms |= {f"{count}{each.removeprefix(head)}" for each in forms if each.startswith(head + name)}
    return frozenset(forms)


def whole_number(code: str, digits: str) -> set[str]:
    """Two digits in a row are two numbers more often than one, as in `one two`."""
    if len(digits) > MOST_DIGITS:
        return digit_by_digit(code, digits)
    if len(digits) > 1 and digits[0] == "0":
        counted = cardinals(code, int(digits))
        # The 0800 of a telephone number is `oh eight hundred`.
        after_zero = joined(counting_names(code, 0), counted) if len(digits) <= 4 and digits[1] != "0" else set()
        return digit_by_digit(code, digits) | after_zero | (counted if len(digits) == 2 else set())
    spelt_out = digit_by_digit(code, digits) if len(digits) > 2 else set()
    return spelt_out | _partly_in_digits(code, int(digits)) | in_hundreds(code, int(digits))


def _with_part(code: str, whole: int, patterns: str) -> set[str]:
    """Beside a scale it is a part of that: `a million and a half` is not 1,000,000.5, and साढ़े तीन सौ is 350."""
    forms: set[str] = set()
    for pattern in filter(None, patterns.split("|")):
        count = whole + 1 if "{coming}" in pattern else whole
        if count % (100 if pattern.endswith("}") else 1000):
            forms |= {pattern.format(each, coming=each) for each in cardinals(code, count)}
    return forms


def and_a_half(code: str, whole: int) -> set[str]:
    language = LANGUAGES[code]
    return _with_part(code, whole, language.half) | listed(code, language.named_halves.get(whole, ""))


def _before_noun(code: str, count: int) -> set[str]:
    """One may be an article or go unsaid, as in `año y medio` and `метр восемьдесят`."""
    articles = [LANGUAGES[code].article, "an"] if LANGUAGES[code].article else []
    return {*cardinals(code, count), *(["", *articles] if count == 1 else [])}


def with_half_after(code: str, whole: int, noun: str) -> set[str]:
    """As in `dos años y medio` and `a year and a half`."""
    language = LANGUAGES[code]
    nouns = joined(_before_noun(code, whole), [language.singulars[noun] if whole == 1 else noun])
    return {
        pattern.format(each) for pattern in (language.half_after_unit or language.half).split("|") for each in nouns
    }


def names_of_amount(code: str, value: Decimal) -> frozenset[str]:
    """Such as `half a` and `half a million`."""
    language = LANGUAGES[code]
    names = listed(code, language.named_amounts.get(float(value), ""))
    return names | listed(code, language.named_fractions["1/2"]) if value == _HALF else names


def with_unit_inside(code: str, whole: int, fraction: str, unit: str) -> set[str]:
    """As in `ein Meter achtzig`. Mandarin says the digits, so 一米五 is 1.5 and not 1.05."""
    language, hundredths = LANGUAGES[code], fraction.ljust(2, "0")
    ends = set() if language.tenths and fraction[0] == "0" else set(cardinals(code, int(hundredths)))
    if language.tenths and int(fraction):
        ends |= digit_by_digit(code, hundredths) | digit_by_digit(code, fraction.rstrip("0"))
    return joined(_before_noun(code, whole), language.split_units[unit].split("|"), ends)


def keeps_zeros(code: str, whole: str, fraction: str) -> bool:
    """1,500 is not 1,5 even where decimals have a comma, since it may be thousands as others write them."""
    is_like_thousands = 0 < len(whole) <= 3 and whole[0] != "0" and len(fraction) == 3
    return is_like_thousands and fraction[-1] == "0" and LANGUAGES[code].decimal_mark == ","


def _decimal(code: str, whole: str, fraction: str) -> set[str]:
    language, forms = LANGUAGES[code], set()
    if len(whole) > MOST_DIGITS:
        return set()
    counted, points = set(cardinals(code, int(whole or 0))), language.point.split("|")
    # A zero may go unsaid before the point's own name, though not before an `and`.
    before = joined({*counted, whole or "0"}, points) | (set() if int(whole or 0) else {points[0]})
    for digits in {fraction} if keeps_zeros(code, whole, fraction) else {fraction, fraction.rstrip("0")} - {""}:
        after, significant = {digits, *digit_by_digit(code, digits)}, digits.lstrip("0")
        if 0 < len(significant) <= 3:
            zeros = digits[: -len(significant)]
            after |= joined(digit_by_digit(code, zeros), cardinals(code, int(significant)))
        if language.drops_point_after_zero and whole == "0":
            forms |= joined(counting_names(code, 0), filter(_is_in_words, after))
        if len(digits) == 2:
            after |= joined(digits[0], _names_of_digit(code, digits[1])) | joined(
                _names_of_digit(code, digits[0]), digits[1]
            )
        forms |= joined(before, after) | named_fraction(code, whole or "0", digits)
    # 1,000 is far more often a thousand with another country's mark than it is one.
    if not fraction.strip("0") and len(fraction) != 3:
        forms |= counted
    if fraction.rstrip("0") == "5" and len(fraction) != 3 and int(whole or 0):
        forms |= and_a_half(code, int(whole))
    if fraction in language.quarters and int(whole or 0):
        forms |= _with_part(code, int(whole), language.quarters[fraction])
    return forms


def _parts(code: str, number: str) -> tuple[str, str] | None:
    """The digits before and after the decimal mark. Either mark serves for the other where it can only be that."""
    mark = LANGUAGES[code].decimal_mark
    other = "," if mark == "." else "."
    grouped = rf"[1-9][0-9]{{0,2}}(?:\{other}[0-9]{{2,3}})*\{other}[0-9]{{3}}"
    if found := re.fullmatch(rf"({grouped}|[0-9]*)(?:\{mark}([0-9]+))?", number):
        return found[1].replace(other, ""), found[2] or ""
    found = re.fullmatch(rf"([1-9][0-9]{{0,2}}(?:\{mark}[0-9]{{3}})+)(?:\{other}([0-9]+))?", number)
    if found:
        return found[1].replace(mark, ""), found[2] or ""
    found = re.fullmatch(r"([0-9]*)\.([0-9]+)", number)
    return (found[1], found[2]) if found else None


def plain(code: str, whole: str, fraction: str) -> set[str]:
    """In words, or in digits before a word for the unit."""
    written = f"{whole}{LANGUAGES[code].decimal_mark}{fraction}" if fraction else whole
    return {written} | (_decimal(code, whole, fraction) if fraction else whole_number(code, whole))


def split(value: Decimal) -> tuple[str, str]:
    whole, _, fraction = f"{value.normalize():f}".partition(".")
    return whole, fraction


def _in_scales(code: str, value: Decimal) -> set[str]:
    """2,500,000 as `two point five million`. A count is less than its scale: 200,300 is not 2,003 hundred."""
    forms = set(names_of_amount(code, value))
    for power, names in LANGUAGES[code].scales.items():
        whole, fraction = split(value.scaleb(-power))
        if (
            whole != "0"
            and len(whole) <= min(power, 4)
            and (len(fraction) <= (3 if power > 3 else 0) or fraction == "5")
        ):
            counted = _decimal(code, whole, fraction) if fraction else cardinals(code, int(whole))
            forms |= joined(counted, names.split("|"))
            if fraction == "5" and int(whole) % 1000 and (half := LANGUAGES[code].half_after_scale):
                forms |= joined(cardinals(code, int(whole)), names.split("|"), [half])
    return forms


@lru_cache(maxsize=1 << 12)
def with_last_scale_unsaid(code: str, size: Decimal) -> frozenset[str]:
    """1,500,000 as `a million five`, and as `un millón quinientos`."""
    places, power = LANGUAGES[code].places_after_scale, size.adjusted() // 3 * 3
    if not places or power not in (6, 9) or power not in LANGUAGES[code].scales:
        return frozenset()
    rest = size % 10**power
    count = rest.scaleb(places - power)
    if count % 1 or count < 10 ** (places - 1):
        return frozenset()
    return spelt(code, joined(cardinals(code, int(size - rest)), cardinals(code, int(count))))


def names_of_scale(code: str, power: int) -> set[str]:
    """One word, or two as in `lakh crore`."""
    names = {each: words.split("|") for each, words in LANGUAGES[code].scales.items()}
    pairs = (joined(names[low], names.get(power - low, ())) for low in names if low < power - low)
    return set(names.get(power, ())).union(*pairs)


def _names_of_currency(code: str, sign: str) -> list[str]:
    language = LANGUAGES[code]
    if sign == "¢":
        return language.cents["$"].split("|") if "$" in language.cents else []
    country, names = sign[:-1], language.currencies[sign[-1]].split("|") if sign[-1] in language.currencies else []
    if not country:
        return names
    if country not in language.dollars:
        return []
    # Dollars are taken for those of the US unless more is said.
    patterns = language.dollars[country].split("|") + (["{}"] if country == "us" else [])
    return [pattern.format(name) for pattern in patterns for name in names]


def in_pairs(code: str, whole: str, cents: str) -> set[str]:
    """As a price is said without its currency: `two fifty`, `five oh five`. But `one hundred ten` is only 110."""
    small = digit_by_digit(code, cents) if cents[0] == "0" else cardinals(code, int(cents))
    numbers = map(int, as_one_spelling(code, whole, cents))
    others = (form for each in numbers for form in cardinals(code, each) | in_hundreds(code, each))
    units = cardinals(code, int(whole)) | in_hundreds(code, int(whole))
    return set(spelt(code, joined(units, small)) - spelt(code, others))


def with_article(code: str, names: Iterable[str]) -> set[str]:
    """One of a unit, as in `a penny`. With a name of a letter or two it would spell another word."""
    return joined(listed(code, LANGUAGES[code].article), (each for each in names if len(each) > 2))


def with_unit(code: str, forms: set[str], sign: str) -> set[str]:
    language = LANGUAGES[code]
    if "1" in forms and language.article:
        forms = forms | {language.article}
    if sign == "%":
        # The sign may stay with the last digits, as in `four point 7%`.
        with_sign = {each + sign for each in forms if each[-1].isdigit()}
        return {pattern.format(each) for pattern in language.percent.split("|") for each in forms} | with_sign
    named = (
        listed(code, names) for sum_, names in language.named_sums.items() if sum_[-1] == sign and sum_[:-1] in forms
    )
    return joined(forms, _names_of_currency(code, sign)).union(*named)


def _with_part_of_a_cent(code: str, units: set[str], cents: str, names: list[str]) -> set[str]:
    """$0.225 is 22.5 cents. Their name is always said, since `one twenty two point five` is 122.5."""
    whole, fraction = split(Decimal(f"0.{cents}").scaleb(2))
    counts = plain(code, whole, fraction) | names_of_amount(code, Decimal(f"{whole}.{fraction}"))
    if not units:
        return joined(counts, names)
    # `A dollar and a half` is $1.50.
    return set() if whole == "0" else joined(units, ["", *LANGUAGES[code].and_cents.split("|")], counts, names)


def with_small_change(code: str, sign: str, whole: str, cents: str) -> set[str]:
    language = LANGUAGES[code]
    units = with_unit(code, {*cardinals(code, int(whole)), whole}, sign) if int(whole) else set()
    # Mandarin counts tenths of a yuan, so it has no cents: 五块五 is not 5.05.
    if language.tenths and sign == "¥" and len(tenths := cents.rstrip("0")) == 1:
        counted, names = {*cardinals(code, int(tenths)), tenths}, language.tenths.split("|")
        return joined(units, counted, names) if units else joined(counted, filter(None, names))
    if language.tenths and sign == "¥" and len(cents) == 2 and "0" not in cents:
        # 九块九毛九.
        tenths_said, last = (cardinals(code, int(each)) for each in cents)
        return joined(units or [""], tenths_said, filter(None, language.tenths.split("|")), last, ["", "分"])
    if not _names_of_currency(code, sign) or sign[-1] not in language.cents or not int(cents):
        return set()
    names = language.cents[sign[-1]].split("|") + (["¢"] if sign == "$" else [])
    if len(cents.rstrip("0")) in _PLACES_OF_PART_OF_A_CENT:
        return _with_part_of_a_cent(code, units, cents, names)
    if len(cents) != 2:
        return set()
    small = {*cardinals(code, int(cents)), str(int(cents))}
    if not units:
        return joined(small, names) | (with_article(code, names) if cents == "01" else set())
    joints = language.and_cents.split("|")
    if cents[0] == "0":
        small |= digit_by_digit(code, cents)
    forms = joined(units, ["", *joints], small, ["", *names]) | in_pairs(code, whole, cents)
    forms |= joined(cardinals(code, int(whole)), listed(code, language.within_price), filter(_is_in_words, small))
    return forms | joined([sign + whole], filter(None, joints), small, names)


class Amount(NamedTuple):
    """A number with any sign and unit, times ten to a power."""

    polarity: str
    sign: str
    digits: str
    whole: str
    fraction: str
    power: int
    keeps_zeros: bool

    @property
    def size(self) -> Decimal | None:
        """None for digits that are only read one by one."""
        if len(self.whole) + len(self.fraction) > MOST_DIGITS or (len(self.whole) > 1 and self.whole[0] == "0"):
            return None
        return Decimal(f"{self.whole or 0}.{self.fraction or 0}").scaleb(self.power)

    @property
    def value(self) -> str:
        """1.10 may be a version or a time, unless it has a unit."""
        if (size := self.size) is None:
            return ""
        if self.keeps_zeros:
            return f"={self.polarity}{self.digits}{f'e{self.power}' if self.power else ''}{self.sign}"
        size = size.normalize() if self.sign or self.power else size
        return f"={self.polarity}{size:f}".removesuffix(".0") + self.sign

    def said(self, code: str) -> set[str]:
        language, size = LANGUAGES[code], None if self.keeps_zeros else self.size
        forms = plain(code, self.whole, self.fraction) | {self.digits}
        if (self.sign or self.power) and self.fraction.strip("0") and not self.keeps_zeros:
            forms.add(self.digits.rstrip("0"))
        if self.power:
            forms = joined(forms, names_of_scale(code, self.power))
        if size is not None:
            forms |= _in_scales(code, size) | (plain(code, *split(size)) if self.power else set())
        if self.sign:
            forms = with_unit(code, forms, self.sign)
        if size is not None and self.sign not in ("", "%", "¢"):
            if not self.power and self.fraction:
                forms |= with_small_change(code, self.sign, self.whole or "0", self.fraction)
            if language.grand and 1000 <= size < 10**6 and not size % 1000:
                forms |= joined(plain(code, *split(size / 1000)), language.grand.split("|"))
        if self.polarity:
            forms = joined(language.polarities[self.polarity], forms)
        return forms


@lru_cache(maxsize=1 << 12)
def spelt_forms(code: str, amount: Amount) -> frozenset[str]:
    return spelt(code, amount.said(code))


def amount_of(code: str, text: str, power: int = 0) -> Amount | None:
    if not power and (scaled := _SCALE_IN_LETTERS.fullmatch(text)):
        text = scaled[1].removesuffix("-") + (scaled[3] or "")
        if not (power := powers(code, bool(re.search(SIGN, text))).get(scaled[2], 0)):
            return None
    found = _AMOUNT.fullmatch(text)
    if not found or (found[1] and found[3]) or (found[2] and found[5]) or not (parts := _parts(code, found[4])):
        return None
    return Amount(found[1] or found[3], found[2] or found[5], found[4], *parts, power, keeps_zeros(code, *parts))


def as_one_number(code: str, one: str, other: str) -> list[str]:
    """What two numbers in a row may be if said without a pause: 20 1st may be 21st, 2 150 250, and 1 0.5 1.5.

    Only the words can show which it is, so these are merely all that the digits leave room for.
    """
    first, second = _WHOLE_AMID_REST.fullmatch(one), _WHOLE_AMID_REST.fullmatch(other)
    if not (first and second) or first[3] or second[1]:
        return []
    high, low, ending = int(first[2]), int(second[2]), second[3]
    places = len(str(low))
    rest, numbers = low % 10 ** (places - 1), set()
    # Some say their units before their tens, and Arabic before ten itself, as words of their own.
    adds_up = high % 10 == 0 or (low % 10 == 0 and (low > 10 or code == "ar"))
    if high and (adds_up if low else ending):
        numbers.add(high + low)
    # The end of the first may count the first word of the second, or add to the count of one of its scales.
    for end in {high % 10**power for power in range(1, 5)} - {0}:
        tails = [end * (low - rest) + rest, end * 10 ** (places - 1) + rest] if low >= 10 else []
        scales = range(max(places - 3, 2 if end < 100 else 3), places)
        tails += [end * 10**power + low for power in scales if end % 10 == 0]
        numbers |= {high - end + tail for tail in tails if (high - end) % 10 ** len(str(tail)) == 0}
    if code == "zh" and high > 99:
        # Its last place may go unsaid: 一百五 is 150, and is how 一百五十三 begins.
        zeros = len(str(high)) - len(str(high).rstrip("0"))
        numbers |= {high + low * 10**power for power in range(zeros)} if low < 10 else {high + rest}
    return [f"{first[1]}{each}{ending}" for each in sorted(numbers)]


def as_one_spelling(code: str, one: str, other: str) -> list[str]:
    """The same for two that are parts of one form, which has no spaces: `drei zehn` is spelt as 13 is."""
    numbers = as_one_number(code, one, other)
    if teen := re.fullmatch("([1-9]) 10((?:[0-9]{3})*(?![0-9]).*)", f"{one} {other}"):
        numbers.append(f"1{teen[1]}{teen[2]}")
    return numbers
