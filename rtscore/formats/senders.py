"""Beside a name and a time, a chat may say on which day and to whom. Left in the name, that would split a person."""

import re
from collections import Counter
from collections.abc import Collection, Iterable

_FROM_AND_TO = re.compile(r"^From +(\S.*?) +[Tt]o +\S.*")
_WEEKDAY = r"(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)(?:(?:s|nes|rs|ur)?day)?"
_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sept?|Oct|Nov|Dec)(?:r?uary|ch|il|e|y|ust|[eo]m?ber)?\.?"
_OF_MONTH = r"\d\d?(?:st|nd|rd|th)?"
_DATE = rf"\d{{1,4}}(?:[/.-]\d{{1,4}}){{2}}|(?:{_MONTH} {_OF_MONTH}|{_OF_MONTH} {_MONTH})(?:,? \d{{4}})?"
_MARK = r"(?:,| [-–—|])"
# Without a mark or an `at`, these may end a name, as in Li Sun and Speaker 1/2.
_LIKE_A_NAME = rf"{_WEEKDAY}|\d\d?/\d\d?"
_DAY = re.compile(
    rf"(?:{_MARK}? +(?:{_DATE}|Today|Yesterday|(?:{_LIKE_A_NAME})(?= at$))|{_MARK} (?:{_LIKE_A_NAME}))+(?:,| at)?$"
)
_FROM, _PERHAPS_A_DAY = re.compile("^From +"), re.compile(rf" +(?:{_LIKE_A_NAME})$")
_OF_A_CHAT = re.compile(rf"(?i:\d ?[ap]\.?m\b)|Today|Yesterday|{_DATE}")


def sender(name: str) -> str:
    """Without what can be no part of a name."""
    return _DAY.sub("", _FROM_AND_TO.sub(r"\1", name))


def _without_days(names: Collection[str], is_chat: bool) -> dict[str, str]:
    """Those that differ from another only by a day. Alone, Li Sun beside Li shows no day, nor Joe Friday beside Joe."""
    stems = {name: _PERHAPS_A_DAY.sub("", name) for name in names}
    uses = Counter(stems.values())
    dated = {name: stem for name, stem in stems.items() if stem != name and uses[stem] > 1}
    weekdays = sum(name[-1].isalpha() and not name.endswith(" Sun") for name in dated)
    are_days = (
        len(set(dated.values())) > 1
        or weekdays > 1
        or any((is_chat or " " in stem) and not name.endswith(" Sun") for name, stem in dated.items())
    )
    return {name: stem for name, stem in stems.items() if are_days and (name in dated or not name.endswith(" Sun"))}


def same_senders(names: Collection[str], headers: Iterable[str]) -> dict[str, str]:
    """One name for those that differ only by a `From` or a day."""
    bare = {name: stem if (stem := _FROM.sub("", name)) in names else name for name in names}
    stems = _without_days(set(bare.values()), is_chat=any(map(_OF_A_CHAT.search, headers)))
    return {name: stems.get(each, each) for name, each in bare.items()}
