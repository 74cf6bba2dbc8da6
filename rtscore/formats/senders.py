"""Beside a name and a time, a chat may say on which day and to whom. Left in the name, that would split a person."""

import re
from collections import Counter
from collections.abc import Collection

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


def sender(name: str) -> str:
    """Without what can be no part of a name."""
    return _DAY.sub("", _FROM_AND_TO.sub(r"\1", name))


def same_senders(names: Collection[str]) -> dict[str, str]:
    """Names that differ only by such a part become one. Joe and Joe Friday stay two, if nobody else has a day."""
    bare = {name: stem if (stem := _FROM.sub("", name)) in names else name for name in names}
    stems = {name: _PERHAPS_A_DAY.sub("", name) for name in bare.values()}
    uses, shortened = Counter(stems.values()), {stem for name, stem in stems.items() if stem != name}
    shared = {name: stem for name, stem in stems.items() if uses[stem] > 1 and (len(shortened) > 1 or " " in stem)}
    return {name: shared.get(each, each) for name, each in bare.items()}
