"""The words near a number that show what kind it is. Bars separate alternatives, as in `languages.py`."""

from typing import NamedTuple


class Cues(NamedTuple):
    # A time of day follows the first, is as likely as an amount after the second, and may follow the third.
    before_time: str = ""
    often_before_time: str = ""
    maybe_before_time: str = ""
    # They follow a time of day, as the language's `o_clock` does.
    after_time: str = ""
    # These begin as such a word or a unit does, and are neither.
    idioms: str = ""
    # They follow both a time of day and a number of hours; and these words before it show the latter.
    after_time_or_hours: str = ""
    before_duration: str = ""
    # After an amount that counts nothing, so that `14.99 a month` is a price.
    after_price: str = ""
    # Those of them that follow no time of day.
    per: str = ""
    # A regular expression for other words that may not be what is counted. By default any may not.
    maybe_no_noun: str = ""
    # A label follows these directly. After the words for a version it may also be the next word but one.
    before_label: str = ""
    version: str = ""
    # A year follows the first, and may follow the second.
    before_year: str = ""
    maybe_before_year: str = ""
    # Where a year may qualify a noun, as in `2025 units`, only these words show it to be a guess at their count.
    before_guess: str = ""
    # After a year that is said by its last two digits, one by one.
    after_short_year: str = ""
    # The units that the language's own tables lack, of time and of all else.
    seconds: str = ""
    measures: str = ""
    # Words that are probably counted, though they may begin a clause: `5:00 people`.
    counted: str = ""


# In any language, these are followed by their versions.
SOFTWARE = "Python|Ubuntu|Linux|Windows|macOS|iOS|Android|Java|PHP|Django|CUDA|PyTorch|NumPy|Kubernetes|Minecraft"
# These too, but only when written so.
SOFTWARE_BY_CAPITAL = ("Go",)
# Not `open` or `close`, which shares do too.
_BEFORE_AT = (
    "leave leaves leaving left depart departs departing departed arrive arrives arriving arrived land lands landing "
    "landed meet meets meeting met start starts starting started begin begins beginning began finish finishes resume "
    "resumes reconvene see-you lunch dinner train flight tomorrow tonight"
)

CUES = {
    "ar": Cues(
        before_time="الساعة",
        after_time="صباحا|مساء|ظهرا",
        after_price="من|في|إلى|على|عن|مع|أو|أم|و|ثم|بل|لكن|حتى|منذ|خلال|بعد|قبل|عند|بين|مقابل|كل|لكل|فقط|أمس|اليوم|"
        "تقريبا|سنويا|شهريا|أسبوعيا|يوميا|نقدا|أيضا",
        # A conjunction, an article or the ending of an adverb.
        maybe_no_noun="^(?:و|لل|[بف]?ال)|ا$",
        version="الإصدار|إصدار|النسخة|نسخة",
        before_label="القسم|الفصل|المادة|البند",
        seconds="ثانية|ثوان",
        measures="متر|مترا|أمتار|كيلو|كيلوغرام|غرام|طن|لتر|سنة|سنوات|ريال|درهم|دينار",
    ),
    "de": Cues(
        before_time="um|gegen",
        often_before_time="ab|bis|von|vor|nach|seit",
        after_time_or_hours="h",
        before_duration="dauert|dauerte|dauern|dauerten|Dauer von|in",
        version="Version",
        before_label="Kapitel|Abschnitt|Absatz|Artikel|Paragraf|Ziffer|Release",
        before_year="Jahr|Jahre|Jahres",
        maybe_before_year="bis|ab|seit|vor|nach|für|in|Anfang|Mitte|Ende|Frühjahr|Sommer|Herbst|Winter|Agenda|"
        "Januar|Februar|März|April|Mai|Juni|Juli|August|September|Oktober|November|Dezember",
        seconds="Sekunde|Sekunden",
        measures="Franken|Prozentpunkte|Prozentpunkten|Meter|Metern|Quadratmeter|Kubikmeter|Hektar|Liter|Litern|Gramm|"
        "Zoll|Meilen|Pfund|Milligramm|mg|ml|Tonnen|Tage|Tagen|Wochen|Monate|Monaten|Jahre|Jahren|Kilowatt|Volt",
        counted="leute|personen|menschen|mitarbeiter|kunden|teilnehmer|gäste|besucher|kinder|schüler|firmen|mal|stück",
    ),
    "en": Cues(
        before_time="at|until|till|it's|it’s",
        often_before_time="until|till|" + "|".join(f"{each} at" for each in _BEFORE_AT.split()),
        maybe_before_time="by|after|before|around|from|since|at about",
        after_time="am|pm|in the morning|in the afternoon|in the evening|at night|GMT|UTC|BST|CET|CEST|EDT|PST|PDT",
        idioms="Times Square|times are|times were",
        after_time_or_hours="hours|hrs|h",
        before_duration="take|takes|took|taken|last|lasts|lasted|spent|in|within",
        after_price="a|an|the|each|per|apiece|plus|for|to|and|or|but|so|if|in|on|at|of|from|with|without|as|than|versus|"
        "compared|is|was|that|which|this|it|we|you|they|I|now|today|last|next|instead|right|off|up|down",
        per="a|an|each|per|apiece",
        version="version|versions",
        before_label="section|chapter|clause|article|paragraph|rule|item|figure|table|exhibit|upgrade to|upgraded to",
        before_year="in|since|year",
        maybe_before_year="by|until|till|through|to|from|for|of|before|after|the|our|its|their|fiscal|FY|calendar|"
        "early|mid|late",
        before_guess="about|around|roughly|approximately|some|maybe|perhaps|probably|like|another|only|just",
        seconds="seconds",
        measures="basis points|percentage points|francs|pesos|acres|hectares|barrels|bps|lbs|mcg|volts|watts",
        counted="people|men|women|children|kids|employees|customers|patients|students|users|units|shares|tablets|pills|"
        "additional",
    ),
    "es": Cues(
        before_time="las|a la|es la|desde la|hasta la",
        after_time="am|pm|de la mañana|de la tarde|de la noche|de la madrugada",
        idioms="de la noche a la mañana|de la mañana a la tarde|de la mañana a la noche",
        after_time_or_hours="hora|horas|h|hs|hrs",
        before_duration="dura|duró|duran|duraron|durará|duración de|durante|tarda|tardó|en",
        version="versión",
        before_label="sección|capítulo|apartado|artículo|cláusula",
        seconds="segundos",
        measures="soles|francos|puntos porcentuales|toneladas|hectáreas|millas|pulgadas|libras|gramos|miligramos|mg|ml",
        counted="personas|empleados|clientes|unidades",
    ),
    "fr": Cues(
        before_time="vers",
        often_before_time="à|dès|jusqu'à|jusqu’à|avant",
        after_time="du matin|du soir|de l'après-midi",
        after_time_or_hours="heure|heures|h",
        before_duration="dure|duré|durent|durera|durée de|pendant|durant|en",
        version="version",
        before_label="section|chapitre|article|paragraphe",
        seconds="secondes",
        measures="francs|tonne|tonnes|hectare|hectares|gramme|grammes|mg|ml|mètre|litre",
        counted="personnes|salariés|employés|clients|unités",
    ),
    "hi": Cues(
        before_time="सुबह|शाम|दोपहर|रात",
        version="संस्करण|वर्ज़न",
        before_label="धारा|अध्याय|खंड",
        seconds="सेकंड",
        measures="मीटर|किलो|किलोग्राम|ग्राम|लीटर|टन|साल|गुना",
    ),
    "nl": Cues(
        before_time="om",
        often_before_time="van|vanaf|tot|rond|sinds|tegen",
        after_time_or_hours="uur|u",
        before_duration="duurt|duurde|duren|duurden|duur van|gedurende|in|binnen",
        after_price="per|voor|en|of|tot|in|op|bij|met|is",
        per="per",
        version="versie",
        before_label="hoofdstuk|paragraaf|artikel|sectie",
        maybe_before_year="in|sinds|vanaf|tot|voor|na|tegen|van|jaar|begin|medio|eind",
        seconds="seconde|seconden",
        measures="procentpunt|procentpunten|meter|hectare|liter|gram|mg|ml|dagen|weken|maanden|jaar",
        counted="mensen|personen|medewerkers|klanten|stuks",
    ),
    "ru": Cues(
        before_time="в|к",
        after_price="в|за|на|и|или|а|но|с|до|по|для|при|без|это",
        often_before_time="с|до|после|около",
        after_time="утра|вечера|ночи",
        after_time_or_hours="час|часа|часов|ч",
        before_duration="за|через|длится|длилась|длился|течение",
        version="версия|версии|версию|версией",
        before_label="раздел|разделе|глава|главе|пункт|пункте|статья|статье",
        seconds="секунда|секунды|секунд",
        measures="раза|метр|метра|метров|литра|литров|грамма|граммов|тонны|тонн|гектара|года|лет|дней|месяца|месяцев",
        counted="человек|человека|сотрудников|клиентов|штук",
    ),
    "tr": Cues(
        before_time="saat|sabah|akşam|gece",
        version="sürüm|versiyon",
        before_label="bölüm|madde",
        seconds="saniye",
        measures="metre|litre|gram|ton|hektar|puan|yıl",
        counted="kişi|adet|tane",
    ),
    "zh": Cues(
        before_time="上午|下午|早上|晚上|中午|凌晨",
        # The verbs of a defeat, which follow a score.
        after_price="不敌|输给|输了|输掉|负于|惜败|惜负|惨败|落败|落后|告负|败给|败北",
        version="版本",
        before_label="第",
        after_short_year="年|后|届|级",
        seconds="秒",
        measures="米|吨|个百分点",
        counted="个|名|位",
    ),
}
