"""Speakers that are named within the text of cues, or of rows that have no column for them."""

import re
from collections import Counter
from collections.abc import Container, Sequence

import numpy as np

from rtscore.formats.evidence import is_nearly_all
from rtscore.formats.recognisers.spoken import Spoken
from rtscore.formats.recognisers.word_pieces import as_spaced_as
from rtscore.formats.source import Origin
from rtscore.formats.transcripts.name_slots import Odd, odd_names
from rtscore.formats.transcripts.speaker_prefixes import (
    Prefix,
    any_prefix_of,
    are_speakers,
    are_unmarked_names,
    assume_names,
    before_a_dash,
    could_be_a_name,
    doubt_lone_names,
    doubt_names_within,
    doubt_odd_name,
    doubt_scattered_names,
    has_labelled_line,
    in_brackets,
    is_capitalised,
    is_label,
    is_whole_name,
    leading_label,
    may_fill_a_slot,
    parted_at_labels,
    prefix_after_time,
    speaker_called,
    styles_of,
    take_turns,
    without_asides,
)
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact
from rtscore.model.labels import Labels
from rtscore.model.transcript import Kind, Transcript

_IN_BRACKETS = re.compile(r"[\[(]([^][()]+)[])]")


def _unbracketed(line: str) -> str:
    return found[1] if (found := _IN_BRACKETS.fullmatch(line)) else line


def are_names_of_cues(first_lines: Sequence[str]) -> bool:
    names = list(map(_unbracketed, first_lines))
    return all(map(is_label, names)) or are_unmarked_names(names)


def _names_on_lines_of_their_own(origin: Origin, cues: Sequence[Sequence[Spoken]]) -> list[str]:
    """As in the transcripts that Teams saves as documents. Empty unless every cue has one."""
    if not all(len(cue) > 1 for cue in cues):
        return []
    firsts = [(cue[0].text or "").strip() for cue in cues]
    names = list(map(_unbracketed, firsts))
    if are_names_of_cues(firsts):
        return names
    if (
        not all(map(may_fill_a_slot, names))
        or any(map(any_prefix_of, names))
        or all(map(_IN_BRACKETS.fullmatch, firsts))
    ):
        return []
    plain = list(map(is_whole_name, names))
    odd = odd_names(list(zip(names, plain, strict=True)), len(cues))
    _doubt_odd_names(origin, cues, names, {name for name in odd if odd[name] is not Odd.SPEAKER})
    return names if odd and all(is_plain or name in odd for name, is_plain in zip(names, plain, strict=True)) else []


def _doubt_odd_names(
    origin: Origin, cues: Sequence[Sequence[Spoken]], names: Sequence[str], odd: Container[str]
) -> None:
    for cue, name in zip(cues, names, strict=True):
        if name in odd:
            doubt_odd_name(origin, cue[0].place, name)


def _doubt_other_prefixes(
    origin: Origin, cues: Sequence[Sequence[Spoken]], found: Sequence[Sequence[Prefix | None]]
) -> None:
    """Where all other cues are named, `Tip:` and `[ann]` may be somebody too."""
    texts = [cue[0].text or "" for cue in cues]
    are_bracketed = all(in_brackets(text) for text, own in zip(texts, found, strict=True) if own[0])
    other = in_brackets if are_bracketed else any_prefix_of
    firsts = [own[0] or other(text) for text, own in zip(texts, found, strict=True)]
    if all(firsts) and any(own[0] for own in found):
        names = [first.name for first in firsts if first]
        odd = odd_names([(name, bool(own[0])) for name, own in zip(names, found, strict=True)], len(cues))
        _doubt_odd_names(origin, cues, names, odd)


def _doubt_names_before_dashes(origin: Origin, cues: Sequence[Sequence[Spoken]]) -> None:
    found = [(cue[0].place, prefix.name) for cue in cues if (prefix := before_a_dash(cue[0].text or ""))]
    if is_nearly_all(len(found), len(cues)) and are_unmarked_names([name for _, name in found]):
        remedy = "Put a colon in place of each such dash if it is, or else a comma"
        origin.doubt(found[0][0], f"{quoted(found[0][1])} may be a speaker. {remedy}", Fact.WORDS, Fact.SPEAKERS)


def _believed(cues: Sequence[Sequence[Prefix | None]]) -> set[str]:
    """Which prefixes are names. A colon in the odd sentence names nobody."""
    prefixes = [prefix for cue in cues for prefix in cue if prefix]
    uses = Counter(prefix.name for prefix in prefixes)
    leading = [cue[0].name for cue in cues if cue[0]]
    certain = {prefix.name for prefix in prefixes if prefix.is_certain}
    likely = certain | {name for name in uses if is_capitalised(name) or (uses[name] > 1 and could_be_a_name(name))}
    recurring = {name for name in leading if uses[name] > 1}
    if len(leading) > 1 and 2 * len(leading) > len(cues) and (likely or len(recurring) > 1):
        # People in a call may be listed under any name at all.
        are_few = 2 * len(set(leading)) <= len(leading)
        likely |= recurring | set(leading if are_few else filter(could_be_a_name, leading))
    elif len(capitals := {name for name in uses if name.isupper()}) > 1 and capitals & recurring:
        likely = certain | capitals
    elif not (cues[0][0] and cues[0][0].name in likely and sum(uses[name] for name in likely) > 1):
        return certain
    names = [prefix.name for prefix in prefixes if prefix.name in likely]
    # Captions name a speaker in capitals, and only where the speaker changes.
    return likely if all(map(str.isupper, names)) or are_speakers(names, len(cues)) else certain


def _prefixes(cues: Sequence[Sequence[Spoken]]) -> list[list[Prefix | None]]:
    found = [[prefix_after_time(line.text or "") for line in cue] for cue in cues]
    if not all(cue[0] for cue in found) and all(is_label(cue[0].name) for cue in found if cue[0]):
        # Without a colon, a name in brackets has to begin every cue.
        firsts = [leading_label(cue[0].text or "") for cue in cues]
        if all(firsts) and are_unmarked_names([first.name for first in firsts if first]):
            found = [[first, *cue[1:]] for first, cue in zip(firsts, found, strict=True)]
    person = without_asides(dict.fromkeys(prefix.name for cue in found for prefix in cue if prefix))
    return [[prefix and prefix._replace(name=person[prefix.name]) for prefix in cue] for cue in found]


def take_names(origin: Origin, cues: Sequence[list[Spoken]]) -> None:
    if own_lines := _names_on_lines_of_their_own(origin, cues):
        origin.note("the first line of each cue was read as its speaker")
        for cue, name in zip(cues, own_lines, strict=True):
            if (cue.pop(0).text or "").strip() == name and not is_label(name):
                origin.bare_names[name] = None
            for line in cue:
                line.speaker = speaker_called(name)
        return
    prefixes = _prefixes(cues)
    names = _believed(prefixes)
    _doubt_other_prefixes(origin, cues, prefixes)
    if not names:
        _doubt_names_before_dashes(origin, cues)
    # Where nearly every cue is named, one that is not is by a stranger. Otherwise the last speaker goes on.
    has_strangers = is_nearly_all(sum(bool(cue[0] and cue[0].name in names) for cue in prefixes), len(cues))
    bare = [
        (cue[0].place, prefix.name)
        for cue, found in zip(cues, prefixes, strict=True)
        for prefix in found
        if prefix and prefix.is_bare
    ]
    doubt_lone_names(origin, [(line, name) for line, name in bare if name in names], are_all_named=has_strangers)
    assume_names(origin, [(line, name) for line, name in bare if name in names])
    doubt_scattered_names(origin, [(line, name) for line, name in bare if name not in names])
    last_speakers: dict[str, str] = {}
    for cue, found in zip(cues, prefixes, strict=True):
        speaker = "" if has_strangers else last_speakers.get(cue[0].channel, "")
        for line, prefix in zip(cue, found, strict=True):
            if prefix and prefix.name in names:
                speaker, line.text = speaker_called(prefix.name), as_spaced_as(line.text or "", prefix.rest)
                if not prefix.is_certain:
                    origin.assumed_names[speaker] = None
            line.speaker = last_speakers[line.channel] = speaker
    doubt_names_within(origin, [line for cue in cues for line in cue])


def _may_name_speakers(rows: Transcript) -> bool:
    """One label anywhere is enough. Among a corpus's many sentences some have a colon, so bare names need more."""
    texts = list(filter(None, rows.text.tolist()))
    if has_labelled_line(lines := "\n".join(["", *texts]), prefix_after_time):
        return True
    colons = lines.count(":") + lines.count("：")
    if not rows.has_ids and "times" in rows.facts:
        return colons > 0
    if 2 * colons <= len(texts):
        return False
    names = [prefix.name for prefix in map(prefix_after_time, texts) if prefix]
    return 2 * len(names) > len(texts) and len(set(names)) < len(names) and take_turns(names)


def with_named_speakers(origin: Origin, rows: Transcript) -> Transcript:
    """Rows without speakers are read as cues are, if their texts may begin with names."""
    if "speakers" in rows.facts or not _may_name_speakers(rows):
        return rows
    spoken = np.flatnonzero((rows.kind == Kind.SEGMENT) & (rows.text != "")).tolist()
    # Nobody speaks on into another recording.
    cues = [[Spoken(int(rows.line[row]), rows.text[row], channel=rows.recording[row])] for row in spoken]
    styles = styles_of(line.text or "" for (line,) in cues)
    for (line,) in cues:
        if len(parted_at_labels(line.text or "", styles)) > 1:
            message = "a speaker's label stands within this text. Give each turn a row, or a line of a .txt file"
            origin.doubt(line.place, message, Fact.WORDS, Fact.SPEAKERS)
    if cues:
        take_names(origin, cues)
    texts, speakers = rows.text.copy(), [""] * len(rows)
    for row, (line,) in zip(spoken, cues, strict=True):
        texts[row], speakers[row] = (line.text or "").strip(), line.speaker
    return rows.changed(text=texts, speaker=Labels.of(speakers))
