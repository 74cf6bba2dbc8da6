"""Names before speech: `(speaker 0)`, `[SPEAKER_00]:`, `**Ann:**` and `Ann:`."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from rtscore.formats.recognisers.spoken import Spoken
from rtscore.formats.source import Origin
from rtscore.formats.transcripts.header_lines import DASH
from rtscore.model.errors import first_few, quoted
from rtscore.model.facts import Fact

# As diarizers and language models call people whom they cannot name.
_ROLE = "speaker|spk|spkr|talker|sprecher|locuteur|hablante|说话人|說話人|发言人|話者|화자"
_LABEL = rf"(?:{_ROLE})(?:[ _-]?(?:\d{{1,4}}|\?)|[ _-][A-Z]\b)"
# Speechmatics heads a turn so, on a line of its own. UU is its unknown speaker.
_ROLE_AND_ID = re.compile(rf"(?i:{_ROLE}): ?([A-Z]\d{{1,3}}|UU)\s*")
_ASIDE = re.compile(r"\s*[([（][^])）]*[])）]")
# Each group is a style of marking who speaks.
_MARKS = (
    rf"\[\[?(?P<square>{_LABEL}|S\d\d?)\]\]?:?|\((?P<round>{_LABEL})\):?|<(?P<angle>(?:{_ROLE}):\d{{1,4}})>"
    rf"|(?P<colon>{_LABEL})(?: ?[([][^])]{{1,60}}[])])? ?[:：](?!\d)|\[(?P<named>[^][:\d][^][:]{{0,59}})\]:"
)
_MARKED = re.compile(_MARKS, re.IGNORECASE)
_MARKED_WITHIN = re.compile(rf"(?:[\[(] ?\d[\d:.,\s>–-]{{2,40}}[])] ?)?(?<![a-z])(?:{_MARKS})", re.IGNORECASE)
# Finds the few lines that are worth a closer look, in a text that has "\n" before each.
_MAY_BE_LABELLED = re.compile(rf"\n[^\S\n]*+(?:[-*•>] +|\*\*)*+((?:[\[(<]|{_ROLE}).*)", re.IGNORECASE)
# A letter, other than the unit of a time.
_WORD = re.compile(r"(?<![\dm])[^\W\d_]")
_UNMARKED = re.compile(
    rf"\s*(?:({_LABEL})|[\[(]([^][()]{{1,60}}(?:\([^][()]{{1,30}}\))?)[])])\s+(?:\|\s+)?(?=\S)", re.IGNORECASE
)
# Prose may begin with "Speaker 2", "Speaker-A" or "Speaker?".
_ID = re.compile(r"\S*[\d_]\S*")
_EMPHASIS = re.compile(r"(\*\*|__|\*)(?=\S)([^*]{1,90}?)(?<=\S)\1")
# A number may be a name, as a caller's is, but not the hour of a time.
_BARE = re.compile(r"(?!\d+：\d)([^:：!?。，、；！？\"“”«»]{1,60}?) ?(?::(?=\s|$|[^\x00-\x7f]|[A-Za-z])|：)")
# What prose puts before a colon again and again: headings, and clauses with a verb of saying or a pronoun.
_NOBODY = re.compile(
    r"(?:note|nb|ps|warning|caution|tip|hint|example|summary|remember|todo|error|update|first|second|third|finally"
    r"|(?:step|chapter|part|section|item|day|figure|table|rule|lesson|verse) "
    r"(?:\w?\d\w*|\w|[ivx]+|one|two|three|four|five|six|seven|eight|nine|ten)|注意|提示|备注|例如|比如|第.{1,2})"
    # With a capital, Said is somebody.
    r"|(?:s?he|they|i|we|you) (?:said|says|asked|replied)"
    r"|.*(?:\b(?!(?-i:Said))(?:said|says|asked|asks|replied|wrote|dit|dijo|sagte?|disse|сказала?|قالت?|कहा)|[说說问問答道是曰はが]"
    r"|表示|指出|[认認][为為]|[强強][调調]|[했한였]다)|[我你他她它].{2,}",
    re.IGNORECASE,
)
# As captions describe what is heard.
_SOUND = re.compile(
    r"(?i)\b(?:music|musik|musique|música|applause?|noise|silence|inaudible|crosstalk|laughter"
    r"|(?:laugh|sigh|cough|cheer|gasp|groan|scream|chuckl|clapp?)(?:e?s|ing)?)\b"
)
# A dash of dialogue, or closing punctuation. A full stop may be an initial's.
_OF_A_SENTENCE = re.compile(r"^[-–—♪]|[,?!:。，？！]$")
# As minutes head their points, and as people begin one. Nobody is called so.
_HEADING = re.compile(
    r"(?:(?:key|main|next|open|quick|side|final) )(?:point|step|question|issue|note|topic|item|thought)s?"
    r"|(?:action|agenda)(?: item| point)?s?|(?:key )?(?:decision|takeaway|conclusion|reminder|deadline|outcome)s?"
    r"|follow[ -]?ups?|to[ -]dos?|by the way|for example|in short|\w+ .*\b(?-i:is|are|was|were)",
    re.IGNORECASE,
)
_MOST_WORDS = 5
_MOST_NAMES = 100
# Nobody begins so many sentences, and most of theirs, with the same clause.
_MONOLOGUE = 4
# A name in Han or kana is short, and has no spaces that would show it.
_MOST_WIDE_CHARACTERS = 5


class Prefix(NamedTuple):
    name: str
    # What follows it. After whisper.cpp's (speaker 0), a space marks the start of a word, and is kept.
    rest: str
    # Whether prose could not begin so.
    is_certain: bool
    # Whether only a colon marks it.
    is_bare: bool = False


def speaker_called(name: str) -> str:
    """whisper.cpp writes `speaker ?` where it cannot tell."""
    return "" if name.endswith("?") else name


def without_emphasis(line: str) -> str:
    """A line without Markdown's bold and italics."""
    return _EMPHASIS.sub(r"\2", line) if "*" in line or "__" in line else line


def styles_of(lines: Iterable[str]) -> set[str | None]:
    """The ways in which labels are marked, where a line has one before any word."""
    firsts = filter(None, map(_MARKED_WITHIN.search, lines))
    return {first.lastgroup for first in firsts if not _WORD.search(first.string, 0, first.start())}


def parted_at_labels(line: str, styles: Collection[str | None]) -> list[str]:
    """Turns may be run together in one line. A label is marked there as it is where a line begins."""
    if not styles:
        return [line]
    marks = (found for found in _MARKED_WITHIN.finditer(line) if found.lastgroup in styles)
    cuts = [found.start() for found in marks if not found["named"] or is_capitalised(found["named"])]
    if cuts and not _WORD.search(line, 0, cuts[0]):
        # Only a time or a bullet stands before it.
        del cuts[0]
    return [line[start:end] for start, end in pairwise([0, *cuts, len(line)])]


def is_label(name: str) -> bool:
    return re.fullmatch(rf"{_LABEL}|(?:{_ROLE}):\d+", name, re.IGNORECASE) is not None


def leading_label(text: str) -> Prefix | None:
    """A label or a name in brackets that has no colon, and words after it."""
    found = _UNMARKED.match(text)
    if not found or not (found[1] or is_capitalised(found[2])):
        return None
    return Prefix(found[1] or found[2], text[found.end() :], is_certain=bool(found[1]))


def prefix_of(line: str) -> Prefix | None:
    """What stands where a name would. Whether it is one depends on the rest of the file."""
    line = line.lstrip()
    if heading := _ROLE_AND_ID.fullmatch(line):
        return Prefix(heading[1], "", is_certain=True)
    if marked := _MARKED.match(line):
        name = marked[marked.lastgroup or 0]
        rest = line[marked.end() :]
        is_certain = marked.lastgroup != "named" or is_capitalised(name)
        return Prefix(name, rest if marked["round"] else rest.lstrip(), is_certain)
    bare = any_prefix_of(line)
    return None if not bare or is_clause(bare.name) else bare


def any_prefix_of(line: str) -> Prefix | None:
    """What stands before a colon, however unlike a name."""
    bare = _BARE.match(line)
    is_prefix = bare and any(map(str.isalnum, bare[1]))
    return (
        Prefix(bare[1].strip(), line[bare.end() :].lstrip(), is_certain=False, is_bare=True)
        if bare and is_prefix
        else None
    )


def in_brackets(line: str) -> Prefix | None:
    """What stands in brackets before words, however unlike a name, unless it is a sound."""
    found = _UNMARKED.match(line)
    is_prefix = found and found[2] and not _SOUND.search(found[2]) and line[found.end()] not in "-–—"
    return Prefix(found[2], line[found.end() :], is_certain=False) if found and is_prefix else None


def is_clause(prefix: str) -> bool:
    return _NOBODY.fullmatch(prefix) is not None


def may_fill_a_slot(text: str) -> bool:
    """Whether it is short and no sentence, as any name is."""
    return len(text.split()) <= 2 * _MOST_WORDS and any(map(str.isalnum, text)) and not _OF_A_SENTENCE.search(text)


def doubt_odd_name(origin: Origin, line: int, name: str) -> None:
    remedy = "Write a speaker as one word with a capital. After speech or its bracket, put a comma and no colon"
    origin.doubt(line, f"{quoted(name)} stands where turns have their speaker. {remedy}", Fact.WORDS, Fact.SPEAKERS)


def prefix_after_time(text: str) -> Prefix | None:
    """Here an id such as SPEAKER_00 needs no colon. Where it begins a line, it could be an utterance's."""
    found = leading_label(text)
    is_id = found and found.is_certain and _ID.fullmatch(found.name) and found.rest[0] != ":"
    return found if is_id else prefix_of(text)


def has_labelled_line(lines: str, prefix: Callable[[str], Prefix | None]) -> bool:
    """Whether any line begins as prose cannot. Each has "\\n" before it."""
    found = (prefix(line[1]) for line in _MAY_BE_LABELLED.finditer(lines))
    return any(each and each.is_certain for each in found)


def is_capitalised(name: str) -> bool:
    """Whether a few words begin and end as a name does in a script with capitals: Ann, Dr. van Dam, Guest 2."""
    words = _ASIDE.sub("", name).split()
    return 0 < len(words) <= _MOST_WORDS and words[0][0].isupper() and not words[-1][0].islower()


def could_be_a_name(name: str) -> bool:
    """Without capitals to go by, only shortness tells a name from a clause."""
    if is_capitalised(name) or is_label(name):
        return True
    name = _ASIDE.sub("", name)
    words = [word for word in name.split() if len(word) > 1 and not word.isdigit()] or name.split()
    wide = sum("\u3040" <= character <= "\u9fff" for character in name)
    return 0 < len(words) <= (1 if has_capitals(name) else 2) and len(name) <= 24 and wide <= _MOST_WIDE_CHARACTERS


def has_capitals(name: str) -> bool:
    """Whether its script has any."""
    return name.lower() != name.upper()


def answer_back(names: Sequence[str]) -> bool:
    return len(set(names)) < len(list(groupby(names)))


def take_turns(names: Sequence[str]) -> bool:
    """Whether prefixes, in their order, are a dialogue. Without capitals to go by, somebody must answer back."""
    return len(set(names)) > 1 if any(map(has_capitals, names)) else answer_back(names)


def are_speakers(names: Sequence[str], places: int) -> bool:
    """Whether the likely names that begin some of so many cues or timed lines are speakers, and not clauses."""
    if len(set(names)) != 1:
        return take_turns(names) or len(names) >= places
    return 2 * len(names) > places and (is_capitalised(names[0]) or len(names) >= _MONOLOGUE)


def _doubt_names(origin: Origin, how_often: str, names: Sequence[tuple[int, str]]) -> None:
    message = (
        f"what stands {how_often} before a colon ({first_few(list(dict.fromkeys(name for _, name in names)))}) may be "
        "a speaker or speech. Put a speaker in square brackets, as in [Ann]:, or else remove the colon"
    )
    origin.doubt(names[0][0], message, Fact.WORDS, Fact.SPEAKERS)


def doubt_lone_names(origin: Origin, bare: Sequence[tuple[int, str]], *, are_all_named: bool) -> None:
    """A `Name:` that comes once may be a title. It is a speaker only where another recurs, and naming is the rule.

    `bare` has the line and the name of each such prefix. Captions name speakers in capitals, and only at a change.
    """
    uses = Counter(name for _, name in bare)
    lone = [(line, name) for line, name in bare if uses[name] == 1]
    # In a short clip nobody may speak twice. The other side shows whether these are names: see `said_names.py`.
    if are_all_named and len(lone) == len(bare) <= _MONOLOGUE and not any(" " in name for name in uses):
        origin.lone_names += uses
        return
    if are_all_named and Fact.SPEAKERS in origin.wanted:
        return
    if len(lone) < len(bare) and (are_all_named or all(map(str.isupper, uses))):
        return
    for line, name in lone:
        # Transcribers give a name in full the first time. That is no speech, but it may be a second speaker.
        if short := next((word for word in name.split() if uses[word] > 1), None):
            remedy = f"Write both alike if so, or else write [{name}]:"
            origin.doubt(line, f"{quoted(name)} comes only once, and may be {quoted(short)}. {remedy}", Fact.SPEAKERS)
    if titles := [(line, name) for line, name in lone if all(uses[word] < 2 for word in name.split())]:
        _doubt_names(origin, "only once", titles)


def name_or_speech(name: str) -> str:
    return f"Write [{name}]: if it is a speaker. If it was said, put its speaker before it, on one line with the words"


def assume_names(origin: Origin, bare: Sequence[tuple[int, str]]) -> None:
    """Take what only a colon marks for speakers. The other side may yet show that it was said: see `said_names.py`."""
    origin.bare_names |= dict.fromkeys(name for _, name in bare)
    for name, line in {name: line for line, name in reversed(bare)}.items():
        if _HEADING.fullmatch(name):
            message = f"{quoted(name)} may be a speaker or speech. Delete it if it is neither. {name_or_speech(name)}"
            origin.doubt(line, message, Fact.WORDS, Fact.SPEAKERS)


def doubt_scattered_names(origin: Origin, prefixes: Sequence[tuple[int, str]]) -> None:
    """Prefixes that are too few to be speakers' names are not surely speech either, if one answers back."""
    names = [(line, name) for line, name in prefixes if is_capitalised(name)]
    if answer_back([name for _, name in names]):
        _doubt_names(origin, "here and there", names)


def doubt_names_within(origin: Origin, turns: Sequence[Spoken]) -> None:
    """In "Ann: I told Bo: go", only a listener knows who says "go". A single letter is more often Plan B."""
    if not (names := [name for name in origin.assumed_names if len(name) > 1][:_MOST_NAMES]):
        return
    within = re.compile(rf"(?<!\w)({'|'.join(map(re.escape, names))})(?:: |：)")
    for turn in turns:
        if (found := within.search(turn.text or "")) and found[1] != turn.speaker:
            remedy = "Begin a new line there if the speaker changes, or else remove that colon"
            message = f"{quoted(found[0].strip())} stands within this text. {remedy}"
            origin.doubt(turn.place, message, Fact.WORDS, Fact.SPEAKERS)


def may_be_speakers(names: Sequence[str]) -> bool:
    """False for a clause that comes a few times, in a script where no capital tells it from a name."""
    return len(set(names)) > 1 or len(names) >= _MONOLOGUE or any(map(has_capitals, names))


def without_asides(names: Collection[str]) -> dict[str, str]:
    """Who each name is. "Bo (laughing)" is Bo, but "Bo (Sales)" and "Bo (Legal)" may be two, as "Guest (2)" is.

    Letter case and spacing tell nobody apart: SPEAKER_1 is Speaker 1, as the first spelling has it.
    """

    def person(name: str) -> str:
        if not (aside := _ASIDE.search(name)) or not (bare := _ASIDE.sub("", name).strip()):
            return name
        is_remark = bare in names or (aside[0].islower() and len(sharing[bare]) > 1)
        return bare if is_remark and any(map(str.isalpha, aside[0])) else name

    sharing: defaultdict[str, set[str]] = defaultdict(set)
    for name in names:
        sharing[_ASIDE.sub("", name).strip()].add(name)
    spellings: dict[str, str] = {}
    people = {name: person(name) for name in names}
    return {name: spellings.setdefault(re.sub("[ _]", "", who).casefold(), who) for name, who in people.items()}


def is_whole_name(text: str) -> bool:
    return is_label(text) or (is_capitalised(text) and (text[-1].isalnum() or text[-1] == ")"))


def before_a_dash(text: str) -> Prefix | None:
    name, *words = DASH.split(text.strip(), 1)
    return Prefix(name, words[0], is_certain=False) if words and is_whole_name(name) else None


def are_unmarked_names(candidates: Sequence[str]) -> bool:
    """Whether words that no colon marks are names: all could be, and one comes again."""
    names = set(candidates)
    are_sounds = 2 * sum(_SOUND.search(name) is not None for name in names) >= len(names)
    are_enough = len(names) > 1 or len(candidates) >= _MONOLOGUE
    return all(map(is_whole_name, names)) and are_enough and len(names) < len(candidates) and not are_sounds
