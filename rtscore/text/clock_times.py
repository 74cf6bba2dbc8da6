"""The ways to say a time of day, and a duration."""

import re
from collections.abc import Iterator
from itertools import filterfalse, product

from rtscore.text.amounts import and_a_half, digit_by_digit, joined, listed, spelt, whole_number
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import cardinals

# Spelt without their space, they would be another number.
_has_digits_side_by_side = re.compile("[0-9] +[0-9]").search


def hours_meant(hour: int) -> set[int]:
    """16 may be said as `four`, but 4 is not `sixteen`."""
    return {hour, (hour - 1) % 12 + 1} if hour < 24 else {hour}


def _name_of_hour(code: str, hour: float) -> frozenset[str]:
    return listed(code, LANGUAGES[code].named_hours.get(hour, ""))


def _hours(code: str, hour: int) -> set[str]:
    return set(_name_of_hour(code, hour)).union(*(cardinals(code, each) for each in hours_meant(hour)))


def _minutes(code: str, count: int) -> set[str]:
    """Round ones may be in digits, as in `10 to 5`. But `9 to 5` is no time."""
    return {*cardinals(code, count), *([] if count % 5 else [str(count)])}


def as_a_range(code: str, hour: int, minute: int) -> frozenset[str]:
    """`five to ten` may be 9:55, but is more often a count."""
    left, coming = 60 - minute, hour % 12 + 1
    words = _minutes(code, left), LANGUAGES[code].to.split("|"), {*cardinals(code, coming), str(coming)}
    return spelt(code, joined(*words)) if left < coming else frozenset()


def named_time(code: str, hour: int, minute: int) -> Iterator[str]:
    """Such as `half past four` and `ten to five`."""
    language = LANGUAGES[code]
    counts = {"past": minute, "left": 60 - minute, "off": abs(30 - minute)}
    words = {name: _minutes(code, count) for name, count in counts.items()}
    for name, each in (("", hour), ("coming", (hour + 1) % 24)):
        # The hour may be in digits, as in `halb 10`.
        words[name] = _hours(code, each) | set(map(str, hours_meant(each)))
    words |= {name: {each.split()[hour % 12]} for name, each in language.declined_hours.items()}
    for minutes, patterns in language.named_times.items():
        if minute in (minutes if isinstance(minutes, range) else [minutes]):
            for pattern in patterns.split("|"):
                pieces = re.split("[{}]", pattern)
                forms = joined(*(words[each] if index % 2 else [each] for index, each in enumerate(pieces)))
                yield from filterfalse(_has_digits_side_by_side, forms)


def names_of_time(code: str, hour: int, minute: int) -> set[str]:
    """The forms that do not give the hour and then the minutes: those above, and such as `noon`."""
    named = set(named_time(code, hour, minute)) if hour < 24 else set()
    return named | _name_of_hour(code, hour + minute / 60)


def time_of_day(code: str, hour: str, minute: str, is_bare: bool) -> set[str]:
    """A full hour that `is_bare` has no word for hours in its writing, and so needs none in speech."""
    language, hours = LANGUAGES[code], _hours(code, int(hour))
    forms = names_of_time(code, int(hour), int(minute))
    if len(hour) == 2 and hour[0] == "0":
        hours |= digit_by_digit(code, hour)
    if minute == "00":
        forms |= joined({*hours, hour, str(int(hour))}, [*language.o_clock.split("|"), *([""] if is_bare else [])])
        if code == "en" and (int(hour) > 12 or hour[0] == "0"):
            forms |= joined(whole_number(code, hour + minute), ["", "hours"])
        return forms
    minutes = digit_by_digit(code, minute) if code == "en" and minute[0] == "0" else whole_number(code, minute)
    for pattern in language.clock.split("|"):
        forms |= {pattern.format(*each) for each in product(hours, minutes)}
        if pattern != "{} {}":
            forms.add(pattern.format(hour, minute))
    return forms


def duration(code: str, hours: int, minutes: int) -> set[str]:
    """With the word for hours, as in `two hours thirty` and `two and a half hours`."""
    language = LANGUAGES[code]
    names, joints = language.hours.split("|"), ["", language.and_or.partition("|")[0]]
    articles = [language.article, "an"] if hours == 1 and language.article else []
    whole = joined({*cardinals(code, hours), str(hours), *articles}, names)
    if not minutes:
        return whole
    forms = joined(whole, joints, cardinals(code, minutes), ["", *language.minutes.split("|")])
    if minutes == 30 and hours:
        forms |= joined(and_a_half(code, hours), names)
        forms |= {pattern.format(each) for pattern in language.half.split("|") if pattern[:2] == "{}" for each in whole}
    # French counts its quarters of an hour as it does those of the clock.
    starts = tuple(spelt(code, whole))
    return forms | {each for each in spelt(code, named_time(code, hours, minutes)) if each.startswith(starts)}
