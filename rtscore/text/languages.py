"""What each language of `--language` gets, besides the words for whole numbers, which libraries give."""

from rtscore.text.language import Language

_ANY = 10**15
# Minutes of the hour.
_EARLY, _LATE, _BEFORE_HALF, _AFTER_HALF = range(1, 30), range(31, 60), range(20, 30), range(31, 41)


def _dropped(characters: str) -> dict[str, str]:
    return dict.fromkeys(characters, "")


def _declined(noun: str) -> str:
    """The cases of a hard masculine Russian noun that may follow a number."""
    return "|".join(noun + ending for ending in ("", "а", "у", "ом", "е", "ов", "ам", "ами", "ах"))


def _units(degrees: str, celsius: str, per_mille: str, **others: str) -> dict[str, str]:
    """`celsius` is a pattern for a name of degrees."""
    return {"°": degrees, "°c": "|".join([degrees, *map(celsius.format, degrees.split("|"))]), "‰": per_mille, **others}


def _nouns(plurals: str) -> dict[str, str]:
    """A singular that is not its plural without the s follows a slash."""
    return {each.partition("/")[0]: each.partition("/")[2] or each[:-1] for each in plurals.split()}


def _split_units(metres: str, *others: str, short: str = "m") -> dict[str, str]:
    return {each: forms for forms in (metres, *others) for each in forms.split("|")} | {short: metres}


def _parts_of_one(*names: str) -> str:
    return "|".join(f"{name} of {one}" for name in names for one in ("a", "an", "one", "1"))


def _decimal_parts(counts: str, *names: tuple[str, str]) -> dict[float, str]:
    """From one to nine tenths, and then hundredths. Each has a name for one part and for several."""
    return {
        count / 10**place: f"{word} {name[count > 1]}"
        for place, name in enumerate(names, 1)
        for count, word in enumerate(counts.split(), 1)
    }


def _quarters(one: str, three: str, million: str, billion: str) -> dict[float, str]:
    """One and three quarters of a million and of a billion."""
    return {
        part * size: "|".join(f"{each} {scale}" for each in names.split("|"))
        for part, names in ((0.25, one), (0.75, three))
        for size, scale in ((1e6, million), (1e9, billion))
    }


def _metric(metres: str, grams: str, centi: str = "centi", milli: str = "milli") -> dict[str, str]:
    names = {"m": ("", metres), "km": ("kilo", metres), "cm": (centi, metres), "mm": (milli, metres)}
    names["kg"] = "kilo", grams
    return {unit: "|".join(prefix + each for each in base.split("|")) for unit, (prefix, base) in names.items()}


_ARABIC_MARKS = "".join(map(chr, range(0x064B, 0x0660))) + "\u0670\u0640\u200c\u200d"
_ARABIC_UNITS = "ثلاث|أربع|خمس|ست|سبع|تسع"
_ARABIC_TENTHS = {
    count: [f"{each} من عشرة" for each in names.split("|")]
    for count, names in enumerate(["واحد", "اثنان|اثنين", "ثلاثة", "أربعة", "خمسة", "ستة", "سبعة", "ثمانية", "تسعة"], 1)
}
_ARABIC_PLURALS = {"ألف": "آلاف", "مليون": "ملايين", "مليار": "مليارات"}
_ARABIC_HOURS = "الواحدة الثانية الثالثة الرابعة الخامسة السادسة السابعة الثامنة التاسعة العاشرة الحادية-عشرة"
# Belgium and Switzerland count 70 and 90 in tens.
_TENS = ("soixante", "septante"), ("quatre-vingt", "nonante")
_TEENS = "onze", "douze", "treize", "quatorze", "quinze", "seize", "dix-sept", "dix-huit", "dix-neuf"
_FRENCH_UNITS = "et un", "deux", "trois", "quatre", "cinq", "six", "sept", "huit", "neuf"
_SEPTANTE = tuple(
    (rf"{twenties}[ -](?:et[ -])?{teen}\b", f"{tens} {unit}".strip())
    for twenties, tens in _TENS
    for teen, unit in zip(("dix(?!-(?:sept|huit|neuf))", *_TEENS), ("", *_FRENCH_UNITS), strict=True)
)


def _before_ieme(number: str) -> str:
    return number.removesuffix("e").replace("cinq", "cinqu").replace("neuf", "neuv")


_SEPTANTIEME = tuple(
    (rf"{twenties}[ -](?:et[ -])?{_before_ieme(teen)}(?=ième)", _before_ieme(f"{tens} {unit}".strip()))
    for twenties, tens in _TENS
    for teen, unit in zip(("dix", *_TEENS), ("", *_FRENCH_UNITS), strict=True)
)
_ENGLISH_UNITS = "one two three four five six seven eight nine"
_ENGLISH_TENTHS = _decimal_parts(_ENGLISH_UNITS, ("tenth", "tenths"))
# Alone, these are spelt as ordinals are: `two hundredths`.
_ENGLISH_SMALL_PARTS = {
    count / size: _parts_of_one(*(f"{word} {one} {name}{'s' * (count > 1)}" for one in ("", "one")))
    + (f"|{_parts_of_one('a ' + name)}" if count == 1 else "")
    for size, name in ((100, "hundredth"), (1000, "thousandth"))
    for count, word in enumerate(_ENGLISH_UNITS.split(), 1)
}
_SPANISH_UNITS = "primer|segund|tercer|cuart|quint|sext|séptim|octav|noven"
_KOPECKS = "копейка|копейку|копейки|копейке|копейкой|копеек|копейкам|копейками|копейках"
_RUSSIAN_ENDINGS = "ого", "ому", "ым", "ом", "ая", "ой", "ую", "ое", "ые", "ых", "ыми"
_RUSSIAN_COLLECTIVES: dict[float, str] = {2: "двое|двоих|двоим|двоими", 3: "трое|троих|троим|троими"} | {
    number: f"{stem}еро|{stem}ерых|{stem}ерым|{stem}ерыми"
    for number, stem in enumerate(("четв", "пят", "шест", "сем", "восьм", "девят", "десят"), 4)
}

LANGUAGES = {
    "ar": Language(
        fillers="اممم ممم مم ااه ااا",
        variants=_dropped(_ARABIC_MARKS) | dict.fromkeys("أإآٱ", "ا"),
        informal={"ة": "ه", "ى": "ي"},
        decimal_mark=".",
        point="فاصلة|فاصل",
        dot="نقطة",
        minus="سالب|ناقص",
        plus="موجب|زائد",
        percent="|".join(
            f"{{}} {a}{b}{c}" for a in ("بال", "في ال", "فى ال") for b in ("مائ", "مئ", "مي") for c in "ةه"
        ),
        currencies={"$": "دولار|دولارا|دولارات", "€": "يورو", "£": "جنيه|جنيها|جنيهات"},
        and_cents="و",
        cents=dict.fromkeys("$€", "سنت|سنتا|سنتات") | {"£": "بنس|قرش|قرشا|قروش"},
        scales={3: "ألف|آلاف", 6: "مليون|ملايين", 9: "مليار|مليارات|بليون", 12: "تريليون|ترليون|تريليونات"},
        named_sums={"1$": "دولار واحد|دولارا واحدا", "2$": "دولاران|دولارين"}
        | {"1£": "جنيه واحد|جنيها واحدا", "2£": "جنيهان|جنيهين", "1€": "يورو واحد"},
        lone_scale="(?:^|و)(?:الف|مليون|مليار)",
        dual_ending="ا",
        singular_mark="\u064b",
        ordinal_variants=(
            ("^الحادي(ة?) و", r"الواحد\1 و"),
            ("^الأول(?= بعد)", "الحادي"),
            ("^الأولى(?= بعد)", "الحادية"),
            ("^ال", ""),
            (r"^(?!ال)(\w+ و)ال", r"\1"),
            ("^ثاني$", "ثان"),
        ),
        ordinal_after_hundred="{} بعد المائة",
        units=_units("درجة|درجات", "{} مئوية", "بالألف|في الألف", كم="كيلومتر|كيلومترا|كيلومترات"),
        named_amounts={5e5: "نصف مليون", 1.5e6: "مليون ونصف", 5e8: "نصف مليار", 1.5e9: "مليار ونصف"}
        | {2.5e6: "مليونان ونصف|مليونين ونصف", 2.5e9: "ملياران ونصف|مليارين ونصف"}
        | {1.25e6: "مليون وربع", 1.25e9: "مليار وربع", 0.25: "ربع", 0.75: "ثلاثة أرباع"}
        | _quarters("ربع", "ثلاثة أرباع", "مليون", "مليار")
        | {count / 10: "|".join(names) for count, names in _ARABIC_TENTHS.items()},
        ordinal_prefix="ال",
        bare_ordinals=_ANY,
        to="إلى",
        versus="مقابل|ل|إلى",
        and_or="و|أو",
        hours="ساعة|ساعات",
        minutes="دقيقة|دقائق",
        between="بين",
        number_sign="رقم",
        one_is_article=False,
        keeps_numbers_whole=True,
        end_of_teens="عشر|عشرة|عشره",
        prefixes={each: each for each in ("ب", "ل", "ال", "بال", "لل")},
        colloquial=(
            ("اً", ""),
            (r"(?<=و )(ألف|مليون|مليار)(?= \1)", "واحد"),
            *((rf"(?<=[ثعستير]ة ){one}\b", several) for one, several in _ARABIC_PLURALS.items()),
            ("مائ", "مئ"),
            ("مئت", "مائت"),
            ("مئ(?=[ةت])", "مي"),
            # The libraries give some duals only as they stand before a noun.
            (r"((?:^|و ?)(?:ألف|مليون|مليار)|ئت)ا\b", r"\1ان"),
            ("^تريليونا$", "تريليونان"),
            (r"(?<!ملي)ون\b", "ين"),
            (r"(?<=[نتفر])ان\b", "ين"),
            # Before a noun, a dual loses its last letter.
            (r"\b(و?(?:ألف|مليون|مليار|مئت|مائت|ميت)[اي])ن(?=$| (?:ألف|ملي))", r"\1"),
            (r"\bاثنا\b", "اثني"),
            (r"نتا عشرة", "نتي عشرة"),
            (r"(?<=[^و] )(ألف|مليون|مليار)\b", r"\1ا"),
            # Before an `and`, this ending is that of the accusative singular.
            (r"(^|و ?)(ألف|مليون|مليار)(?= و)", r"\1\2ا"),
            # Before feminine nouns.
            (r"واحد(?= و ?\w+[وي]ن$)", "إحدى"),
            (r"إحدى(?= و ?\w+[وي]ن$)", "واحدة"),
            (r"اثن(?=[اي]ن و ?\w+[وي]ن$)", "اثنت"),
            (rf"({_ARABIC_UNITS}|ثماني|إحدى)ة? عشر$", r"\1 عشرة"),
            (rf"({_ARABIC_UNITS}|ثماني|(?:^|و ?)عشر)ة(?=$| و ?\w+[وي]ن$)", r"\1"),
            # In speech, the two words of a teen may have the same gender.
            (rf"({_ARABIC_UNITS}|ثماني)ة عشر\b", r"\1ة عشرة"),
            (rf"({_ARABIC_UNITS}|ثماني)ة عشر\b", r"\1 عشر"),
            (r"ثماني\b", "ثمان"),
            ("ثمان(?=م[اي]?ئ?ة)", "ثماني"),
            (rf"^(واحد|{_ARABIC_UNITS}|ثماني|عشر)(?=$| و ?\w+ين$)", r"\1ا"),
        ),
        half="{} ونصف",
        half_after_scale="ونصف",
        quarters={"25": "{} وربع", "75": "{} وثلاثة أرباع"}
        | {str(count): "|".join("{} و" + each for each in names) for count, names in _ARABIC_TENTHS.items()},
        over="{above} على {below}",
        parts={3: ("ثلث", "أثلاث"), 4: ("ربع", "أرباع"), 5: ("خمس", "أخماس"), 6: ("سدس", "أسداس"), 8: ("ثمن", "أثمان")},
        named_fractions={"1/2": "نصف|النصف", "1/3": "ثلث|الثلث", "2/3": "ثلثان|ثلثين|ثلثا|ثلثي", "1/4": "ربع|الربع"},
        and_fraction="و",
        clock="{} {}|{} و {}|{} و {} دقيقة",
        named_times={
            0: "{passed}",
            _EARLY: "{passed} و {past}|{passed} و {past} دقائق|{passed} و {past} دقيقة",
            15: "{passed} والربع|{passed} وربع",
            20: "{passed} والثلث|{passed} وثلث",
            30: "{passed} والنصف|{passed} ونصف|{passed} ونص|{passed} و {past} دقيقة",
            _LATE: "{passed} و {past} دقيقة|{ahead} إلا {left} دقائق",
            40: "{ahead} إلا ثلث|{ahead} إلا ثلثا",
            45: "{ahead} إلا ربع|{ahead} إلا ربعا|{ahead} إلا الربع",
        },
        declined_hours={"passed": f"الثانية-عشرة {_ARABIC_HOURS}", "ahead": f"{_ARABIC_HOURS} الثانية-عشرة"},
        dollars={"us": "{} أمريكي|{} أمريكيا|{} أمريكية"},
    ),
    "de": Language(
        fillers="äh ähm öh öhm ehm hm hmm mm mmm",
        point="Komma",
        drops_point_after_zero=True,
        dot="Punkt",
        minus="minus",
        plus="plus",
        percent="{} Prozent",
        currencies={"$": "Dollar", "€": "Euro", "£": "Pfund"},
        and_cents="und",
        cents={"$": "Cent", "€": "Cent", "£": "Pence"},
        scales={3: "tausend", 6: "Million|Millionen", 9: "Milliarde|Milliarden"},
        hundred="hundert",
        abbreviations={"eur": "€", "usd": "us$", "mio": "million", "mrd": "milliarde"},
        units=_units("Grad", "{} Celsius", "Promille", x="mal", ct="Cent", **_metric("meter|metern", "gramm|")),
        named_amounts={
            5e5: "eine halbe Million|einer halben Million",
            5e8: "eine halbe Milliarde|einer halben Milliarde",
            0.25: "ein Viertel",
            0.75: "drei Viertel",
        }
        | _quarters("eine Viertel|einer Viertel", "eine Dreiviertel|einer Dreiviertel", "Million", "Milliarde")
        | _decimal_parts("ein zwei drei vier fünf sechs sieben acht neun", ("Zehntel",) * 2, ("Hundertstel",) * 2),
        places_after_scale=1,
        to="bis",
        versus="zu",
        and_or="und|oder",
        hours="Stunde|Stunden",
        minutes="Minute|Minuten",
        between="zwischen",
        needless_and="(?:hundert|tausend)und(?!einhalb)",
        split_units=_split_units("meter", "franken"),
        before_dash="Uhr",
        number_sign="Nummer",
        has_ordinal_dot=True,
        colloquial=(
            (r"^ein(?=hundert|tausend)", ""),
            (r"(hundert|tausend)(?=(?!und|ste)\w)(?!.*hundert)", r"\1und"),
            (r"(?<=tausend)ein(?=hundert)|(?<= )ein(?=hundert|tausend)", ""),
            ("zwei$", "zwo"),
            ("zwei(?=hundert|tausend|und| Mill)", "zwo"),
            ("^eine (?=Milli)", "einer "),
        ),
        ordinal_variants=(
            ("siebte", "siebente"),
            ("zweite", "zwote"),
            ("^eine (?=Millionste)", ""),
            ("Millionenste", "millionste"),
            # The points of a list.
            ("te$", "tens"),
        ),
        paired=range(1100, 2100),
        pairs_only_years=True,
        has_capital_nouns=True,
        half="{}einhalb|{}undeinhalb",
        named_halves={1: "anderthalb"},
        o_clock="Uhr",
        hour_mark="h",
        clock="{} {}|{} Uhr {}",
        named_times={
            _EARLY: "{past} nach {}|{past} Minuten nach {}",
            15: "Viertel nach {}|viertel {coming}",
            _BEFORE_HALF: "{off} vor halb {coming}",
            30: "halb {coming}",
            _AFTER_HALF: "{off} nach halb {coming}",
            _LATE: "{left} vor {coming}|{left} Minuten vor {coming}",
            45: "Viertel vor {coming}|drei viertel {coming}",
        },
        over="{above} durch {below}",
        parts_from_ordinals=(("te$", "tel", "tel"),),
        fraction_with_space="(?:drei|vier|fünf|acht|neun){0}zehntel|"
        "(?:zwei|drei|vier|fünf|sechs|sieben|acht|neun){0}hundertstel",
        named_fractions={"1/2": "halb|ein halb|ein halbes|ein halber|eine halbe|einen halben|einem halben"},
        and_fraction="und",
        dollars={"us": "US {}"},
    ),
    "en": Language(
        fillers="uh uhh um umm uhm er erm ah eh hm hmm mm mmm",
        decimal_mark=".",
        point="point",
        dot="dot|point",
        minus="minus|negative",
        plus="plus|positive",
        percent="{} percent",
        currencies={
            "$": "dollar|dollars|buck|bucks",
            "€": "euro|euros",
            "£": "pound|pounds|quid",
            "¥": "yen|yuan",
            "₹": "rupee|rupees",
        },
        and_cents="and",
        cents={"$": "cent|cents|penny|pennies", "€": "cent|cents", "£": "penny|pence|p", "₹": "paisa|paise"},
        dollars={"us": "US {}|American {}|{} US", "hk": "Hong Kong {}", "nz": "New Zealand {}"}
        | dict.fromkeys(("a", "au"), "Australian {}")
        | dict.fromkeys(("c", "ca"), "Canadian {}|{} Canadian"),
        article="a",
        scales={2: "hundred", 3: "thousand", 5: "lakh", 6: "million", 7: "crore", 9: "billion", 12: "trillion"},
        hundred="hundred",
        abbreviations={"usd": "us$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹", "rs": "₹"}
        | {"k": "thousand", "mn": "million", "bn": "billion"},
        money_scales={"m": 6, "b": 9, "t": 12, "tn": 12},
        units=_units("degree|degrees", "{} Celsius", "per mille|per mil|per thousand", p="penny|pence", x="times|ex")
        | _metric("meter|meters|metre|metres", "gram|grams||s")
        | {"°f": "degrees|degrees Fahrenheit"},
        named_amounts={size: f"{name}|{_parts_of_one(name)}" for size, name in _ENGLISH_TENTHS.items()}
        | _ENGLISH_SMALL_PARTS
        | _quarters("a quarter of a|quarter of a|a quarter|quarter", "three quarters of a", "million", "billion")
        | {
            0.1: "one tenth|a tenth|" + _parts_of_one("one tenth", "a tenth"),
            0.25: "a quarter|" + _parts_of_one("a quarter", "one quarter", "quarter"),
            0.75: _parts_of_one("three quarters"),
            0.5: "half a|half an|five tenths|" + _parts_of_one("half", "a half", "one half", "five tenths"),
            5e5: "half a million|a half million|half million",
            1.5e6: "a million and a half",
            5e8: "half a billion|a half billion|half billion",
            1.5e9: "a billion and a half",
        },
        grand="grand|k",
        places_after_scale=1,
        to="to|through",
        versus="to",
        nil="nil|nothing|zip|love",
        drawn="all",
        and_or="and|or",
        hours="hour|hours",
        minutes="minute|minutes",
        between="between",
        divisible=_nouns("seconds minutes hours points percentage-points basis-points"),
        counted=_nouns(
            "days weeks months quarters years miles meters metres feet/foot inches/inch liters litres gallons tons "
            "tonnes kilos grams milligrams ounces mg/mg ml/ml"
        ),
        split_units=_split_units("meter|meters|metre|metres"),
        before_dash="am|pm",
        number_sign="number",
        repeats={2: "double {}", 3: "triple {}"},
        one_is_article=False,
        ordinal_endings={"(st|nd|rd|th)": r"\1"},
        bare_ordinals=31,
        months="January|February|March|April|May|June|July|August|September|October|November|December|"
        "Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sep|Sept|Oct|Nov|Dec",
        colloquial=(
            (" and (?=.* and )", " "),
            (" and (?!.* and )", " "),
            (r"^one (?=hundred|thousand|\w+illion)", "a "),
            (r"^one (?=hundred|thousand)", ""),
            # One twenty, and one oh five.
            (r"^(\w\w+) hundred and (?=ten|eleven|twelve|\w+teen|\w+ty)([\w-]+)$", r"\1 \2"),
            (r"^(\w\w+) hundred and (one|two|three|four|five|six|seven|eight|nine)$", r"\1 oh \2"),
            (r"^two thousand and (one|two|three|four|five|six|seven|eight|nine)$", r"twenty oh \1"),
            ("^zero$", "oh"),
            ("^zero$", "nought"),
        ),
        half="{} and a half",
        quarters={"25": "{} and a quarter", "75": "{} and three quarters"}
        | {str(size)[-1]: "{} and " + name for size, name in _ENGLISH_TENTHS.items()},
        ordinal_variants=((r"^one (?=\w+illionth$)", ""),),
        paired=range(100, 10_000),
        o_clock="o'clock",
        has_halves_of_day=True,
        named_times={
            _EARLY: "{past} past {}|{past} minutes past {}|{past} after {}",
            15: "quarter past {}|a quarter past {}|quarter after {}|a quarter after {}",
            30: "half past {}|half {}",
            _LATE: "{left} to {coming}|{left} minutes to {coming}",
            45: "quarter to {coming}|a quarter to {coming}",
        },
        named_hours={0: "midnight", 12: "noon|midday"},
        over="{above} over {below}",
        parts={4: ("quarter", "quarters")},
        parts_from_ordinals=(("(rd|th)$", r"\1", r"\1s"),),
        named_fractions={"1/2": "half|a half|one half", "1/4": "quarter"},
        and_fraction="and",
    ),
    "es": Language(
        fillers="eh ehm em mm mmm hm hmm",
        informal={"é": "e", "ó": "o", "ú": "u"},
        may_group_with_comma=True,
        point="coma|punto|con",
        drops_point_after_zero=True,
        dot="punto",
        minus="menos",
        plus="más",
        percent="{} por ciento|{} por cien",
        currencies={
            "$": "dólar|dólares|de dólares|peso|pesos|de pesos",
            "€": "euro|euros|de euros",
            "£": "libra|libras",
        },
        and_cents="con|y",
        within_price="con",
        cents=dict.fromkeys("$€", "céntimo|céntimos|centavo|centavos") | {"£": "penique|peniques"},
        scales={3: "mil", 6: "millón|millones", 9: "mil millones"},
        hundred="cientos|cientas",
        of="de",
        abbreviations={"eur": "€"},
        money_scales={"k": 3, "m": 6},
        units=_units(
            "grado|grados",
            "{} centígrados",
            "por mil",
            x="veces",
            cts="céntimos|centavos",
            m="metro|metros",
            kg="kilo|kilos|kilogramo|kilogramos",
            km="kilómetro|kilómetros",
            cm="centímetro|centímetros",
            mm="milímetro|milímetros",
        ),
        named_amounts={100: "ciento", 5e5: "medio millón", 1.5e6: "millón y medio"}
        | {2.5e5: "un cuarto de millón", 7.5e5: "tres cuartos de millón"}
        | _decimal_parts(
            "una dos tres cuatro cinco seis siete ocho nueve", ("décima", "décimas"), ("centésima", "centésimas")
        ),
        places_after_scale=3,
        to="a|al|hasta",
        versus="a",
        drawn="iguales",
        and_or="y|o",
        hours="hora|horas",
        minutes="minuto|minutos",
        divisible=_nouns("minutos horas"),
        counted=_nouns("días semanas meses/mes años kilos litros metros"),
        split_units=_split_units("metro|metros"),
        between="entre|entre el|entre los|entre las",
        number_sign="número",
        ordinal_endings={r"\.?(º|°|[rdtmvn]?o)": "o|er", r"\.?(ª|[rdtmvn]?a)": "a", r"\.?er": "er"},
        bare_ordinals=1,
        months="enero|febrero|marzo|abril|mayo|junio|julio|agosto|septiembre|octubre|noviembre|diciembre",
        # The thousands agree with a feminine noun, but not those that count millions.
        colloquial=((r"ientos(?!.*ill[oó]n)", "ientas"), (r"uno?(?= mil\b(?!.*ill[oó]n))", "una")),
        ordinal_variants=(
            *((r"(undécim|duodécim)o$", rf"\1{ending}") for ending in ("a", "os", "as")),
            (r"^(.*ésim)o (?=(?:un|duo)décima)", r"\1a "),
            ("decimoctav", "decimooctav"),
            (rf"decimo(?={_SPANISH_UNITS})", "décimo "),
            (r"décimo (?=\w+as?$)", "décima "),
            (r"sima (?=\w+as?$)", "simo "),
            (rf"gésim[oa] (?={_SPANISH_UNITS})", "gesimo"),
            ("gesimooctav", "gesimoctav"),
            (r"(im[oa]) (?=.*s$)", r"\1s "),
            ("(primer|tercer)o$", r"\1"),
            ("séptim", "sétim"),
            ("noven(?=[oa]s?$)", "non"),
            ("^un (?=millonésim)", ""),
        ),
        half="{} y medio|{} y media",
        half_after_scale="y medio",
        over="{above} sobre {below}|{above} entre {below}",
        parts={3: ("tercio|tercera parte", "tercios|terceras partes")},
        parts_from_ordinals=(("(?<=[tvnm])o$", "o", "os"), ("(?<=[tvnm])a$", "a parte", "as partes")),
        named_fractions={"1/2": "medio|media|un medio"},
        and_fraction="y",
        o_clock="horas|en punto",
        has_halves_of_day=True,
        clock="{} {}|{} y {}|{} con {}|{} horas {}|{} {} horas|{} horas y {} minutos|{} horas con {} minutos",
        named_times={
            15: "{} y cuarto",
            30: "{} y media|{} horas y media",
            _LATE: "{coming} menos {left}|{left} para las {coming}|{left} para la {coming}",
            45: "{coming} menos cuarto|cuarto para las {coming}|cuarto para la {coming}",
        },
        named_hours={0: "medianoche", 12: "mediodía"},
        hour_mark="h",
        dollars={"us": "{} estadounidense|{} estadounidenses|{} americanos"},
    ),
    "fr": Language(
        fillers="euh heu hum hm hmm mm mmm",
        variants={"œ": "oe", "æ": "ae"},
        point="virgule",
        drops_point_after_zero=True,
        dot="point",
        minus="moins",
        plus="plus",
        percent="{} pour cent",
        currencies={"$": "dollar|dollars|de dollars", "€": "euro|euros|d'euros", "£": "livre|livres|de livres"},
        and_cents="et",
        cents=dict.fromkeys("$€", "centime|centimes") | {"£": "penny|pence"},
        scales={3: "mille", 6: "million|millions", 9: "milliard|milliards"},
        hundred="cent",
        of="de",
        elided_of="d'",
        abbreviations={"eur": "€"},
        money_scales={"k": 3, "m": 6, "md": 9, "mds": 9},
        units=_units(
            "degré|degrés",
            "{} Celsius",
            "pour mille",
            x="fois",
            ct="centime|centimes",
            cts="centimes",
            **_metric("mètre|mètres", "gramme|grammes||s"),
        ),
        named_amounts={5e5: "un demi-million", 5e8: "un demi-milliard"}
        | _quarters("un quart de", "trois quarts de", "million", "milliard")
        | _decimal_parts("un deux trois quatre cinq six sept huit neuf", ("dixième", "dixièmes")),
        places_after_scale=1,
        to="à|au",
        versus="à|contre",
        drawn="partout",
        and_or="et|ou",
        hours="heure|heures",
        minutes="minute|minutes",
        divisible=_nouns("minutes heures"),
        counted=_nouns("jours semaines mois/mois ans kilos litres mètres"),
        split_units=_split_units("mètre|mètres", "franc|francs"),
        between="entre",
        number_sign="numéro",
        ordinal_endings={
            "(?:er|ᵉʳ)(s?)": r"er\1",
            "(?:re|ère|ʳᵉ)(s?)": r"ère\1",
            "(?:e|ᵉ|ème|ième|eme)(s?)": r"(?:ème|seconde?)\1",
            "n?(de?s?)": r"n\1",
        },
        bare_ordinals=1,
        months="janvier|février|mars|avril|mai|juin|juillet|août|septembre|octobre|novembre|décembre",
        prefixes={"de": "d'", "que": "qu'"},
        after_prefix=("un", "1"),
        colloquial=(
            (r"\b(cent|vingt)s\b", r"\1"),
            *_SEPTANTE,
            (r"quatre-vingts?(?![\w]|-(?:et|dix|\w+ze|\w+zième))", "huitante"),
            ("huitante-(?=un)", "huitante et "),
            (r"^mille(?= \w+ cent)", "mil"),
        ),
        ordinal_variants=(
            ("^deuxième", "second"),
            ("^deuxième", "seconde"),
            ("(quatre-vingt|cent|mille)-et(?=-unième)", r"\1"),
            ("(?<=quatre-vingt)-et(?=-onzième)", ""),
            ("(?<!^un )million(?= )", "millions"),
            ("(cent|quatre-vingt)(?= millions)", r"\1s"),
            ("ième$", "ièmes"),
            ("quatre-vingtième", "huitantième"),
            ("^un (?=millionième)", ""),
            *_SEPTANTIEME,
        ),
        half="{} et demi|{} et demie",
        half_after_scale="et demi",
        over="{above} sur {below}",
        parts={3: ("tiers", "tiers"), 4: ("quart", "quarts")},
        parts_from_ordinals=(("(?<!deux)(?<!trois)(?<!quatr)ième$", "ième", "ièmes"),),
        named_fractions={"1/2": "demi|demie|un demi|une demie", "1/4": "quart"},
        and_fraction="et",
        o_clock="heure|heures",
        clock="{} {}|{} heure {}|{} heures {}",
        named_times={
            15: "{} heure et quart|{} heures et quart|{} et quart",
            30: "{} heure et demie|{} heures et demie|{} et demi|{} et demie",
            _LATE: "{coming} heure moins {left}|{coming} heures moins {left}|{coming} moins {left}",
            45: "{coming} heure moins le quart|{coming} heures moins le quart|{coming} moins le quart",
        },
        named_hours={0: "minuit", 12: "midi"},
        hour_mark="h",
        dollars={"us": "{} US|{} américain|{} américains"},
    ),
    "hi": Language(
        fillers="उम उम्म हम्म अं उह",
        # Joiners and the nukta go, and the chandrabindu and the half न are written as an anusvara.
        variants=_dropped("\u200c\u200d\u093c")
        | {"\u0901": "\u0902", "ऩ": "न", "ऱ": "र", "ऴ": "ळ", "न्द": "ंद", "न्त": "ंत"},
        informal={"रुप": "रूप"},
        in_num2words=False,
        decimal_mark=".",
        point="दशमलव|पॉइंट",
        dot="डॉट|पॉइंट",
        minus="ऋण|माइनस",
        plus="धन|प्लस",
        percent="{} प्रतिशत|{} फ़ीसदी|{} फ़ीसद|{} परसेंट",
        currencies={"₹": "रुपया|रुपये|रुपए", "$": "डॉलर", "€": "यूरो", "£": "पाउंड"},
        cents={"₹": "पैसा|पैसे", "$": "सेंट", "€": "सेंट", "£": "पेंस"},
        scales={2: "सौ", 3: "हज़ार", 5: "लाख", 6: "मिलियन", 7: "करोड़", 9: "अरब|बिलियन", 11: "खरब"},
        hundred="सौ",
        abbreviations={"रु": "₹"},
        units=_units("डिग्री", "{} सेल्सियस", "प्रति हज़ार", किमी="किलोमीटर"),
        to="से",
        and_or="और|या",
        hours="घंटा|घंटे",
        minutes="मिनट",
        number_sign="नंबर",
        ordinal_endings={"(वां|वें|[लरथठ][ाीे])": r"\1", "वीं?": "वीं?"},
        bare_ordinals=31,
        months="तारीख़|जनवरी|फ़रवरी|मार्च|अप्रैल|मई|जून|जुलाई|अगस्त|सितंबर|अक्टूबर|अक्तूबर|नवंबर|दिसंबर",
        colloquial=(
            ("^एक (?=सौ|हज)", ""),
            ("वी$", "वीं"),
            ("वाँ$", "वें"),
            ("छह", "छः"),
            ("छह$", "छे"),
            # What is left of छ: once its colon is taken for punctuation.
            ("छह", "छ"),
            ("ईस", "इस"),
            ("अठारह", "अट्ठारह"),
            ("अट्ठा", "अठ्ठा"),
            ("अट्ठा", "अठा"),
            ("पन्द्रह|पंद्रह", "पंदरह"),
            ("चौवा", "चौंवा"),
            ("(?<=[लरथठ])ा$", "े"),
            ("नबे", "नवे"),
            ("तिरे", "तिर"),
            ("चौवा", "चवा"),
            ("उनासी", "उन्यासी"),
            ("उन(?=[तचस])", "उन्"),
            ("सत्रह", "सतरह"),
        ),
        ordinal_variants=(("^छठा$", "छठवाँ"), ("^छठी$", "छठवी"), ("^नौव", "नव")),
        half="साढ़े {}",
        quarters={"25": "सवा {}", "75": "पौने {coming}"},
        named_amounts={125: "सवा सौ", 1250: "सवा हज़ार", 1.25e5: "सवा लाख", 1.25e7: "सवा करोड़"},
        named_halves={1: "डेढ़", 2: "ढाई"},
        over="{above} बटा {below}|{above} बटे {below}",
        parts={3: ("तिहाई", "तिहाई"), 4: ("चौथाई", "चौथाई")},
        named_fractions={"1/2": "आधा|आधी|आधे", "1/3": "तिहाई", "1/4": "चौथाई|पाव", "3/4": "पौना"},
        and_fraction="सही",
        o_clock="बजे",
        has_o_clock_after_names=True,
        clock="{} {}|{} बजकर {}|{} बजकर {} मिनट",
        named_times={15: "सवा {}", 30: "साढ़े {}", 45: "पौने {coming}"},
        named_hours={1.5: "डेढ़", 2.5: "ढाई", 13.5: "डेढ़", 14.5: "ढाई"},
        dollars={"us": "अमेरिकी {}"},
    ),
    "nl": Language(
        fillers="eh ehm uh uhm euh hm hmm mm mmm",
        variants={"ĳ": "ij", "één": "een", "ë": "e", "ï": "i"},
        point="komma",
        drops_point_after_zero=True,
        dot="punt",
        minus="min|minus",
        plus="plus",
        percent="{} procent",
        currencies={"$": "dollar", "€": "euro", "£": "pond"},
        and_cents="en",
        cents={"$": "cent", "€": "cent", "£": "pence"},
        scales={3: "duizend", 6: "miljoen", 9: "miljard"},
        hundred="honderd",
        abbreviations={"eur": "€", "mln": "miljoen", "mld": "miljard"},
        units=_units("graad|graden", "{} Celsius", "promille", x="keer|maal", ct="cent", **_metric("meter", "gram|")),
        named_amounts={5e5: "een half miljoen", 5e8: "een half miljard", 0.25: "een kwart", 0.75: "driekwart"}
        | _quarters("een kwart", "driekwart", "miljoen", "miljard")
        | _decimal_parts("een twee drie vier vijf zes zeven acht negen", ("tiende",) * 2),
        places_after_scale=1,
        to="tot|à",
        versus="tegen",
        and_or="en|of",
        hours="uur",
        minutes="minuut|minuten",
        between="tussen|tussen de",
        needless_and="(?:honderd|duizend)en(?!(?:een)?hal)",
        split_units=_split_units("meter"),
        before_dash="uur",
        number_sign="nummer",
        ordinal_endings={"(e|de|ste)": r"\1"},
        bare_ordinals=31,
        months="januari|februari|maart|april|mei|juni|juli|augustus|september|oktober|november|december",
        colloquial=(
            ("(honderd|duizend) ?(?!ste$|en|.*(?:honderd|duizend|milj))(?=.)", r"\1en"),
            ("^(?=honderd|duizend)", "een"),
            ("(?<=duizend)(?=honderd)", "een"),
        ),
        ordinal_variants=(("^een ?(?=miljoenste)", ""),),
        paired=range(1000, 10_000),
        half="{} en een half|{} en een halve|{} en half|{} en halve",
        named_halves={1: "anderhalf|anderhalve"},
        o_clock="uur",
        divisible=_nouns("uur/uur"),
        clock="{} {}|{} uur {}",
        named_times={
            _EARLY: "{past} over {}",
            15: "kwart over {}",
            _BEFORE_HALF: "{off} voor half {coming}",
            30: "half {coming}",
            _AFTER_HALF: "{off} over half {coming}",
            _LATE: "{left} voor {coming}",
            45: "kwart voor {coming}",
        },
        hour_mark="u",
        over="{above} op {below}",
        parts={4: ("kwart", "kwart")},
        parts_from_ordinals=(("(?<!twee)(de|ste)$", r"\1", r"\1"), ("(?<!twee)(de|ste)$", r"\1", r"\1n")),
        fraction_with_space="(?:vijf|zes|zeven|acht|negen){0}tiende",
        named_fractions={"1/2": "half|halve|een half|een halve", "1/4": "kwart"},
        and_fraction="en",
        dollars={"us": "Amerikaanse {}|US {}"},
    ),
    "ru": Language(
        fillers="э ээ эээ э-э э-э-э эм мм ммм м-м хм",
        variants={"\u0301": "", "ё": "е", "Ё": "Е"},
        informal={"тысяч": "тыщ"},
        point="запятая|точка|и",
        drops_point_after_zero=True,
        dot="точка",
        minus="минус",
        plus="плюс",
        percent="|".join([_declined("{} процент"), *("{} процентн" + each for each in ("ый", *_RUSSIAN_ENDINGS))]),
        currencies={
            "₽": "рубль|рубля|рублю|рублём|рубле|рублей|рублям|рублями|рублях",
            "$": _declined("доллар"),
            "€": "евро",
            "£": _declined("фунт"),
        },
        and_cents="и",
        cents={"₽": _KOPECKS, "£": "пенс|пенса|пенсов"} | dict.fromkeys("$€", "цент|цента|центов"),
        scales={3: "тысяча|тысячи|тысяч", 6: "миллион|миллиона|миллионов", 9: "миллиард|миллиарда|миллиардов"},
        abbreviations={"руб": "₽", "р": "₽", "долл": "$", "тыс": "тысяч", "млн": "миллион", "млрд": "миллиард"},
        units=_units(_declined("градус"), "{} Цельсия", "промилле", км=_declined("километр"), кг=_declined("килограмм"))
        | {"м": _declined("метр"), "см": _declined("сантиметр"), "коп": _KOPECKS}
        | {"г": f"{_declined('год')}|{_declined('грамм')}", "гг": f"годы|{_declined('год')}"},
        ranked_units=("г", "гг"),
        named_amounts={
            5e5: "полмиллиона|полумиллиона",
            5e8: "полмиллиарда|полумиллиарда",
            150: "полтораста|полутораста",
        }
        | _quarters("четверть|четверти", "три четверти", "миллиона", "миллиарда")
        | _RUSSIAN_COLLECTIVES,
        ordinal_endings={"-?(й|я|е|м|х|ю|го|му|ми|ый|ий|ой|ая|ое|ые|ом|ым|ых|ую|ого|ому)": r"\1"},
        cardinal_endings={"-?(х|ух|ех|их|ых|ро|ти|ми|мя|и)": r"\1"},
        ordinal_variants=(*(("ый$|ой$", each) for each in _RUSSIAN_ENDINGS), ("третьего$", "третьему")),
        places_after_scale=3,
        to="до",
        versus="к",
        and_or="и|или",
        hours="час|часа|часов",
        minutes="минута|минуты|минут",
        divisible=_nouns("часа/час"),
        split_units=_split_units(_declined("метр"), short="м"),
        between="между",
        number_sign="номер",
        one_is_article=False,
        bare_ordinals=_ANY,
        colloquial=(
            (r"^од(?!инн)\w+ (?=тысяч|милли)", ""),
            ("^ноль$", "нуль"),
            (" один$", " одного"),
            ("восемью", "восьмью"),
            ("^тысячей", "тысячью"),
        ),
        half="{} с половиной",
        named_halves={1: "полтора|полторы|полутора"},
        over="{above} дробь {below}",
        parts={3: ("треть", "трети"), 4: ("четверть", "четверти")},
        parts_from_ordinals=(("ая$", "ая", "ых"), ("ая$", "ую", "ых"), ("ья$", "ья", "ьих")),
        # After a count, десятитысячных and стотысячных are the names of parts.
        fraction_with_space="(?:ух|ех|[тм]и|(?:сорока|сто|сот)(?= ?тысячн))(?<! десяти)(?<! сто){0}"
        "(?:десят|сот|тысячн)(?:ы|ой|ая|ую)",
        named_fractions={"1/2": "пол|половина|половину|половины", "1/3": "треть", "1/4": "четверть"},
        and_fraction="и|целая|целых",
        o_clock="час|часа|часов|ноль ноль",
        clock="{} {}|" + "|".join(f"{{}} час{a} {{}} минут{b}" for a in ("", "а", "ов") for b in ("", "а", "у", "ы")),
        named_times={
            _EARLY: "{past} минут {ahead}",
            15: "четверть {ahead}",
            30: "пол {ahead}|половина {ahead}|половине {ahead}|половины {ahead}",
            _LATE: "без {left} {coming}|без {left} минут {coming}",
            45: "без четверти {coming}",
        },
        declined_hours={
            "ahead": "первого второго третьего четвёртого пятого шестого седьмого восьмого девятого десятого "
            "одиннадцатого двенадцатого"
        },
        named_hours={0: "полночь", 1: "час", 12: "полдень", 13: "час"},
        dollars={"us": "{} США"},
    ),
    "tr": Language(
        fillers="ee eee ıı ııı hm hmm hımm mm mmm",
        capitals={"I": "ı", "İ": "i"},
        variants={"â": "a", "î": "i", "û": "u"},
        point="virgül|nokta",
        dot="nokta",
        minus="eksi",
        plus="artı",
        percent="yüzde {}",
        currencies={"₺": "lira|türk lirası", "$": "dolar", "€": "avro|euro", "£": "sterlin"},
        cents={"₺": "kuruş", "$": "sent", "€": "sent", "£": "peni"},
        scales={3: "bin", 6: "milyon", 9: "milyar"},
        hundred="yüz",
        abbreviations={"tl": "₺"},
        units=_units(
            "derece",
            "santigrat {}",
            "binde {}",
            x="kat|kez",
            kr="kuruş",
            krş="kuruş",
            **_metric("metre", "gram|", centi="santi", milli="mili"),
        ),
        named_amounts={5e5: "yarım milyon", 5e8: "yarım milyar", 2.5e5: "çeyrek milyon", 2.5e8: "çeyrek milyar"},
        to="ila|ile",
        and_or="ve|veya",
        hours="saat",
        minutes="dakika",
        split_units=_split_units("metre"),
        number_sign="numara",
        ordinal_endings={"'?[ıiuü]?(nc[ıiuü])": r"\1"},
        # Before a vowel, as in 4'ü.
        colloquial=(("dört$", "dörd"),),
        ordinal_variants=(("^bir (?=milyonuncu)", ""),),
        has_ordinal_dot=True,
        half="{} buçuk",
        over="{above} bölü {below}|{below}de {above}|{below}da {above}|{below}te {above}|{below}ta {above}",
        named_fractions={"1/2": "yarım", "1/4": "çeyrek"},
        and_fraction="tam",
        o_clock="sıfır sıfır",
        named_hours={0.5: "yarım", 12.5: "yarım"},
        named_times={
            _EARLY: "{passed} {past} geçiyor|{passed} {past} geçe|{passed} {past} dakika geçiyor",
            15: "{passed} çeyrek geçiyor|{passed} çeyrek geçe",
            30: "{} buçuk",
            _LATE: "{ahead} {left} var|{ahead} {left} kala|{ahead} {left} dakika var",
            45: "{ahead} çeyrek var|{ahead} çeyrek kala",
        },
        declined_hours={
            "passed": "on-ikiyi biri ikiyi üçü dördü beşi altıyı yediyi sekizi dokuzu onu on-biri",
            "ahead": "bire ikiye üçe dörde beşe altıya yediye sekize dokuza ona on-bire on-ikiye",
        },
        dollars={"us": "Amerikan {}ı|abd {}ı"},
    ),
    "zh": Language(
        fillers="嗯 呃 唔",
        variants={"〇": "零", "萬": "万", "億": "亿", "兩": "两", "點": "点", "負": "负"},
        in_num2words=False,
        decimal_mark=".",
        point="点",
        dot="点",
        minus="负|零下",
        plus="正|加|零上",
        percent="百分之{}",
        currencies={"¥": "元|块|块钱", "$": "美元|美金", "€": "欧元", "£": "英镑"},
        spoken_currencies={"元": "块|块钱"},
        named_amounts={0.5: "半个"},
        scales={3: "千", 4: "万", 7: "千万", 8: "亿", 12: "万亿"},
        hundred="百",
        ten="十",
        keeps_numbers_whole=True,
        units=_units("度", "摄氏{}", "千分之{}", x="倍", m="米", km="公里|千米", cm="厘米", mm="毫米", kg="公斤|千克"),
        tenths="|毛|角|毛钱|角钱",
        to="到|至",
        versus="比",
        drawn="平",
        and_or="和|或",
        hours="小时|个小时",
        minutes="分钟",
        before_dash="年|月|日|号|岁|点|天|个",
        divisible={each: each for each in "个年天周岁倍斤米"},
        split_units=_split_units("米"),
        half="{}个半",
        half_after_unit="{}半",
        number_sign="第",
        over="{below}分之{above}",
        named_fractions={"1/2": "一半|半"},
        and_fraction="又",
        o_clock="点|点整|点钟",
        clock="{}点{}|{}点{}分",
        named_times={15: "{}点一刻", 30: "{}点半", _LATE: "差{left}分{coming}点", 45: "{}点三刻|差一刻{coming}点"},
        dollars={"us": "{}"},
        colloquial=(
            ("兆(?=.*亿)", "万"),
            ("兆", "万亿"),
            # A zero stands for the places that are skipped after a 亿. After a round count it may be said or not.
            ("(?<=亿)(?=[^零千万][^千万]*万)", "零"),
            ("(?<=[十百千]亿)(?=.千)", "零"),
            ("(?<=[十百千]万)(?=.千)", "零"),
            ("(?<![^零])十", "一十"),
            ("(?<=零)一十", "十"),
            ("^二(?=[百千万亿])", "两"),
            ("二(?=千)", "两"),
            ("(?<=.)两(?=百)", "二"),
            ("^一$", "幺"),
            ("^一百$", "百"),
            # The last place goes unsaid if it follows on: 一百五 is 150.
            ("(?<=百[^零])十$|(?<=千[^零])百$|(?<=万[^零])千$|(?<=亿[^零])千万$", ""),
        ),
    ),
}
