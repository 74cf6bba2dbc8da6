"""Beside a name and a time, a chat may say on which day and to whom. Left in the name, that would split a person."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import accumulate, groupby, pairwise

from rtscore.formats.source import Origin
from rtscore.formats.transcripts.header_lines import DASH, Line
from rtscore.formats.transcripts.speaker_prefixes import is_capitalised, is_label
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact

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
_PART_OF_NAME = re.compile(r"[^\s,–—|]+")
# As in Guest 2, Room B and Bo (Legal).
_TELLS_APART = re.compile(r"#?\d{1,4}|[A-Z]\.?|[([].*")
_DASH_AT_END, _LONGEST_AFFILIATION = re.compile(f"{DASH.pattern}$"), 3
# As in `Von Ann an`.
_LONG_STEM, _FROM_ELSEWHERE = 3, ("Von", "De", "Van", "Da", "Od", "Fra", "Från", "От")


def sender(name: str) -> str:
    """Without what can be no part of a name."""
    return _DAY.sub("", _FROM_AND_TO.sub(r"\1", name))


def _without_days(names: Collection[str]) -> dict[str, str]:
    """Those that differ from another only by a day. One such pair shows none: Joe and Joe Friday may be two."""
    stems = {name: _PERHAPS_A_DAY.sub("", name) for name in names}
    uses = Counter(stems.values())
    dated = {name: stem for name, stem in stems.items() if stem != name and uses[stem] > 1}
    weekdays = sum(name[-1].isalpha() and not name.endswith(" Sun") for name in dated)
    are_days = len(set(dated.values())) > 1 or weekdays > 1
    return {name: stem for name, stem in stems.items() if are_days and (name in dated or not name.endswith(" Sun"))}


def same_senders(names: Collection[str]) -> dict[str, str]:
    """One name for those that differ only by a `From` or a day."""
    bare = {name: stem if (stem := _FROM.sub("", name)) in names else name for name in names}
    stems = _without_days(set(bare.values()))
    return {name: stems.get(each, each) for name, each in bare.items()}


def _stem(one: Sequence[str], other: Sequence[str]) -> int:
    """How many words they share."""
    return next((at for at, word in enumerate(one) if other[at : at + 1] != [word]), len(one))


def doubt_split_people(origin: Origin, lines: Sequence[Line]) -> None:
    """In any language, a day is a tail to the names of headers in a row, and a recipient follows the sender."""
    headers = [(line.number, line.name) for line in lines if line.name and line.start]
    words = {name: _PART_OF_NAME.findall(name) or [name] for _, name in headers}
    stretches = Counter(ending for ending, _ in groupby(words[name][-1] for _, name in headers))
    endings = Counter(each[-1] for each in words.values())
    shortest_so_far = list(accumulate((len(words[name]) for _, name in headers), min))
    places = defaultdict(list)
    for at, (_, name) in enumerate(headers):
        places[name].append(at)
    for one, other in pairwise(sorted(words, key=words.__getitem__)):
        if not (stem := _stem(words[one], words[other])) or is_label(" ".join(words[other][: stem + 1])):
            continue
        tails = [each for each in (words[one][stem:], words[other][stem:]) if each]
        if all(_TELLS_APART.fullmatch(" ".join(tail)) for tail in tails):
            continue
        earlier, later = sorted([places[one], places[other]])
        is_a_day = any(stretches[tail[-1]] == 1 and (len(tails) == 1 or endings[tail[-1]] > 1) for tail in tails)
        # Earlier days come first, so all headers until then have a tail.
        is_a_day |= stem > 1 and shortest_so_far[later[-1]] > stem
        is_a_day &= earlier[-1] < later[0]
        if is_a_day or (stem >= _LONG_STEM and words[one][0] in _FROM_ELSEWHERE):
            remedy = f"Write both alike if so, or else write {quoted('_'.join(words[other]))}"
            line = headers[later[0]][0]
            origin.doubt(line, f"{quoted(one)} and {quoted(other)} may be one person. {remedy}", Fact.SPEAKERS)


def _affiliation(line: Line) -> str:
    """What a dash or a bar sets off from the words, if it is as short as a name and no stutter."""
    first, *rest = DASH.split(line.words.strip(), 1)
    is_short = is_capitalised(first) or (len(first.split()) <= _LONGEST_AFFILIATION and first[-1:].isalnum())
    return first if rest and is_short and not rest[0].casefold().startswith(first.casefold()) else ""


def doubt_affiliations(origin: Origin, lines: Sequence[Line]) -> None:
    """In `Bo - Sales - words`, what is set off in every one of somebody's turns, or by a bar, may be no speech."""
    dashed = [line for line in lines if line.name and _DASH_AT_END.search(line.text.removesuffix(line.words))]
    without = {line.name for line in dashed if not _affiliation(line)}
    for line in dashed:
        if (first := _affiliation(line)) and (line.name not in without or f"{first} |" in line.words):
            remedy = "Delete it and the dash or bar after it, or if it was said, only that mark"
            message = f"{quoted(first)} may be part of the name {quoted(line.name or '')}. {remedy}"
            origin.doubt(line.number, message, Fact.WORDS)
