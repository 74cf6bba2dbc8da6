"""What `--language` knows of a language. `languages.py` has the table.

Words are written as anyone would write them, and are folded where they are used. Bars separate alternatives.
"""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

# Arabic-Indic, Persian and Devanagari digits, and Arabic's separators and percent sign.
_DIGITS = str.maketrans("٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹०१२३४५६७८९٫٬٪", "0123456789" * 3 + ".,%")
# Typesetters write a minus so, and `basic` would drop it as a dash.
_DASH_FOR_MINUS = re.compile(r"(?<![\w%.,])–(?=[$€£¥₹₽₺%]?\.?\d)")
# That of 3.-5., 5万-10万 and 5岁-10岁 parts two numbers, and `basic` would keep it as a minus.
_HYPHEN_FOR_DASH = re.compile(r"(\w\.|\d[千万亿]+|\d([一-鿿]{1,3})(?=[-~][\d.]+\2))[-~](?=\d)")
# After a negative number, two hyphens are a dash and another minus.
_DASH_AND_MINUS = re.compile(r"^(-[^-]*\d[^-]*)-(?=-\W?\d)")
# $.50 and -.5 are said as if they had their zero.
_POINT_AFTER_SIGN = re.compile(r"(?:(?<=[$£])(?<!\d.)|(?<=[-−+])(?<!\w.))(?=\.\d)")


@dataclass(frozen=True, kw_only=True)
class Language:
    # Only sounds that are no word of the language.
    fillers: str
    # Capitals whose small letter is not Unicode's usual one, and what else is replaced in every word.
    capitals: Mapping[str, str] = field(default_factory=dict)
    variants: Mapping[str, str] = field(default_factory=dict)
    # How people also spell the words of a number. In other words these may tell two apart, so they are not folded.
    informal: Mapping[str, str] = field(default_factory=dict)

    in_num2words: bool = True
    decimal_mark: str = ","
    # Whether some of its countries part thousands with the decimal comma of the others.
    may_group_with_comma: bool = False
    point: str
    # Whether it may go unsaid after a zero, as in `ноль пять`.
    drops_point_after_zero: bool = False
    # The name of a point that is no decimal mark, as in 1.2.3.
    dot: str
    minus: str
    plus: str
    # Patterns, in which {} is the number.
    percent: str
    currencies: Mapping[str, str]
    # Between the units and the cents of a sum of money, and each currency's cents.
    and_cents: str = ""
    cents: Mapping[str, str] = field(default_factory=dict)
    # What may stand between the two where the currency goes unsaid, as in `dos con cincuenta`.
    within_price: str = ""
    # Whose dollars the letters of US$ say that they are: patterns, in which {} is the word for dollars.
    dollars: Mapping[str, str] = field(default_factory=dict)
    # Sums that are not said as a count and then a currency, by their digits and sign.
    named_sums: Mapping[str, str] = field(default_factory=dict)
    # The names of a currency that are written, each with those that are said for it too.
    spoken_currencies: Mapping[str, str] = field(default_factory=dict)
    # Before a currency, for one of it.
    article: str = ""
    # By the power of ten.
    scales: Mapping[int, str]
    # What a count of hundreds is followed by; and a count of tens, where two may share it as in 二三十.
    hundred: str = ""
    ten: str = ""
    # The word for ten that ends the numbers up to nineteen, where it stands apart.
    end_of_teens: str = ""
    # What joins a million to its noun, which a smaller scale does not need; and its form before a vowel.
    of: str = ""
    elided_of: str = ""
    # Words beside a number that stand for a sign or a scale.
    abbreviations: Mapping[str, str] = field(default_factory=dict)
    # The powers of ten of the letters that end a sum of money, as in $5m.
    money_scales: Mapping[str, int] = field(default_factory=dict)
    # The names of what else may follow a number, as in 50p and 20°C. One with {} is a pattern for the number.
    units: Mapping[str, str] = field(default_factory=dict)
    # Those of them that an ordinal may stand before, as a Russian year does.
    ranked_units: tuple[str, ...] = ()
    # Amounts that have other names, such as `half a million`.
    named_amounts: Mapping[float, str] = field(default_factory=dict)
    # How many places after a million or a billion a bare count may fill: one in `a million five`.
    places_after_scale: int = 0
    # What a thousand of any currency is called, and the tenths of one that has no cents.
    grand: str = ""
    tenths: str = ""
    # Between the ends of a range; and other words between two amounts that may share a unit, as in `$5 or $10`.
    to: str
    and_or: str
    # Between the two sides of a score or a ratio; the other names of a zero in one; and what follows a draw's number.
    versus: str = ""
    nil: str = ""
    drawn: str = ""
    # After one of these words, the dash of a range may be said as the first of `and_or`.
    between: str = ""
    # A regular expression for the spellings that have an `and` which the number does not need.
    needless_and: str = ""
    # The names of an hour and of a minute, as lengths of time.
    hours: str
    minutes: str
    # Units that a half may follow: each plural with its singular. A hyphen parts two words.
    divisible: Mapping[str, str] = field(default_factory=dict)
    # What else is counted or measured, so that no time of day stands before it: each plural with its singular.
    counted: Mapping[str, str] = field(default_factory=dict)
    # Nouns that are said between a decimal's whole and its hundredths, as in `un metro ochenta`, and their forms.
    split_units: Mapping[str, str] = field(default_factory=dict)
    # Words that may stand between a number and the dash of its range, as in `9 am - 5 pm`.
    before_dash: str = ""
    # How the # of #1 is said.
    number_sign: str
    # Patterns for a digit that comes so many times in a row.
    repeats: Mapping[int, str] = field(default_factory=dict)
    # Whether words that spell one number are that number even against a reference's digits, or digits with a comma.
    keeps_numbers_whole: bool = False
    # Whether the word for 1 is also the indefinite article.
    one_is_article: bool = True
    # Regular expressions for what follows the digits of an ordinal, and for how its words must then end.
    ordinal_endings: Mapping[str, str] = field(default_factory=dict)
    # The same for a cardinal that is written with its case.
    cardinal_endings: Mapping[str, str] = field(default_factory=dict)
    # What is written before the digits of an ordinal.
    ordinal_prefix: str = ""
    has_ordinal_dot: bool = False
    # Up to here, digits alone may be read as an ordinal. Where months are given, that is only near one.
    bare_ordinals: int = 0
    months: str = ""
    # Words that are written as one with a number's words, each as it then is: the `d'` of `d'un`. And how those
    # words must begin.
    prefixes: Mapping[str, str] = field(default_factory=dict)
    after_prefix: tuple[str, ...] = ("",)
    # How else people say what the libraries write: each is a regular expression and its replacement.
    colloquial: tuple[tuple[str, str], ...] = ()
    # The same for ordinals alone; and the pattern for the ordinal of what follows a hundred, where it has its own.
    ordinal_variants: tuple[tuple[str, str], ...] = ()
    ordinal_after_hundred: str = ""
    # The whole numbers that may be said as two, as in `twenty thirty`; and whether that is only for years.
    paired: range = range(0)
    pairs_only_years: bool = False
    has_capital_nouns: bool = False
    # A regular expression for the end of a spelling whose last scale has no count. With the first of these two after
    # it, it is a dual or an accusative singular. Only the singular may be written with the second.
    lone_scale: str = ""
    dual_ending: str = ""
    singular_mark: str = ""
    # Patterns for a whole number and a half, and the words that some of those have to themselves.
    half: str = ""
    named_halves: Mapping[int, str] = field(default_factory=dict)
    # As in `dos millones y medio`.
    half_after_scale: str = ""
    # The pattern for a count, its unit and a half, where it is not that of `half`.
    half_after_unit: str = ""
    # Patterns for other decimals, by their digits. {coming} is the next whole number.
    quarters: Mapping[str, str] = field(default_factory=dict)
    # Patterns for any fraction, of the cardinals above and below its line.
    over: str
    # The names of one part and of several, by the denominator. Other names are an ordinal with its ending replaced.
    parts: Mapping[int, tuple[str, str]] = field(default_factory=dict)
    parts_from_ordinals: tuple[tuple[str, str, str], ...] = ()
    named_fractions: Mapping[str, str] = field(default_factory=dict)
    # A regular expression for the fractions that are another number without the space that {0} stands for.
    fraction_with_space: str = ""
    # Between a whole number and its fraction.
    and_fraction: str = ""
    # After a full hour; and patterns for other times, of the hour and the minutes.
    o_clock: str = ""
    clock: str = "{} {}"
    # Elsewhere it goes unsaid after a named time: `11.30 Uhr` is `halb zwölf`.
    has_o_clock_after_names: bool = False
    # Patterns for times by their minutes, or by a span of them. {} is the hour and {coming} the next. The minutes are
    # {past} the hour, {left} of it, or {off} its half.
    named_times: Mapping[int | range, str] = field(default_factory=dict)
    # Where the grammar needs other words for {passed} and {ahead}: those for the hours from twelve to eleven.
    declined_hours: Mapping[str, str] = field(default_factory=dict)
    # The times that have a name, such as noon, by the hours since midnight.
    named_hours: Mapping[float, str] = field(default_factory=dict)
    # What stands for the colon of a time, as in 14h30.
    hour_mark: str = ":"
    # Whether it writes 9:00 a.m.
    has_halves_of_day: bool = False

    @cached_property
    def _fillers(self) -> frozenset[str]:
        return frozenset(map(self.fold, self.fillers.split()))

    @cached_property
    def singulars(self) -> dict[str, str]:
        """Of the nouns that a half may follow. French has the singular after 1,5."""
        return {form: one for many, one in {**self.divisible, **self.counted}.items() for form in (one, many)}

    @cached_property
    def polarities(self) -> dict[str, list[str]]:
        """The names of each sign that may begin a number."""
        plus, minus, either = self.plus.split("|"), self.minus.split("|"), ("", self.and_or.partition("|")[2])
        return {"+": plus, "-": minus, "±": list(map(" ".join, product(plus, either, minus)))}

    def before_normalising(self, token: str) -> str:
        if not token.isalpha():
            token = _POINT_AFTER_SIGN.sub("0", _DASH_FOR_MINUS.sub("-", token))
        if "-" in token or "~" in token:
            token = _DASH_AND_MINUS.sub(r"\1–", _HYPHEN_FOR_DASH.sub(r"\1–", token))
            # In %5~%10, `basic` would take the tilde for one that draws out a syllable.
            token = token.replace("~%", "–%")
        token = token.replace("℃", "°C").replace("℉", "°F").replace("+/-", "±").replace("+/−", "±")
        for capital, plain in self.capitals.items():
            token = token.replace(capital, plain)
        return token

    def fold(self, word: str) -> str:
        if word.isascii():
            return word
        word = word.translate(_DIGITS)
        for variant, plain in self.variants.items():
            word = word.replace(variant, plain)
        return unicodedata.normalize("NFC", word)

    def with_informal(self, forms: frozenset[str]) -> frozenset[str]:
        """Each as it is and informally spelt: throughout, or up to its last such word, which may be its unit."""
        for right, usual in self.informal.items():
            counted = ((each, each.count(right)) for each in forms if right in each)
            forms = forms | {each.replace(right, usual, count - kept) for each, count in counted for kept in (0, 1)}
        return forms

    def is_filler(self, word: str) -> bool:
        return word.lower() in self._fillers
