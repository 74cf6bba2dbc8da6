"""The ways to say a time of day."""

import re
from collections.abc import Iterator
from itertools import product

from rtscore.text.amounts import digit_by_digit, joined, listed, spelt, whole_number
from rtscore.text.languages import LANGUAGES
from rtscore.text.number_words import cardinals


def hours_meant(hour: int) -> set[int]:
    """16 may be said as `four`, but 4 is not `sixteen`."""
    return {hour, (hour - 1) % 12 + 1} if hour < 24 else {hour}


def _name_of_hour(code: str, hour: float) -> frozenset[str]:
    return listed(code, LANGUAGES[code].named_hours.get(hour, ""))


def _hours(code: str, hour: int) -> set[str]:
    return set(_name_of_hour(code, hour)).union(*(cardinals(code, each) for each in hours_meant(hour)))


def as_a_range(code: str, hour: int, minute: int) -> frozenset[str]:
    """`five to ten` may be 9:55, but is more often a count."""
    left, coming = 60 - minute, hour % 12 + 1
    words = cardinals(code, left), LANGUAGES[code].to.split("|"), cardinals(code, coming)
    return spelt(code, joined(*words)) if left < coming else frozenset()


def named_time(code: str, hour: int, minute: int) -> Iterator[str]:
    """Such as `half past four` and `ten to five`."""
    language = LANGUAGES[code]
    counts = {"past": minute, "left": 60 - minute, "off": abs(30 - minute)}
    words = {name: set(cardinals(code, count)) for name, count in counts.items()}
    words |= {"": _hours(code, hour), "coming": _hours(code, (hour + 1) % 24)}
    words |= {name: {each.split()[hour % 12]} for name, each in language.declined_hours.items()}
    for minutes, patterns in language.named_times.items():
        if minute in (minutes if isinstance(minutes, range) else [minutes]):
            for pattern in patterns.split("|"):
                pieces = re.split("[{}]", pattern)
                yield from joined(*(words[each] if index % 2 else [each] for index, each in enumerate(pieces)))


def time_of_day(code: str, hour: str, minute: str, is_bare: bool) -> set[str]:
    """A full hour that `is_bare` has no word for hours in its writing, and so needs none in speech."""
    language, hours = LANGUAGES[code], _hours(code, int(hour))
    forms = set(named_time(code, int(hour), int(minute))) if int(hour) < 24 else set()
    forms |= _name_of_hour(code, int(hour) + int(minute) / 60)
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
