"""Transcripts as people, language models and meeting tools write them, and whole documents.

A turn has a header, which is a name, a time or both. Its words follow on the same line or on the next ones.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import Enum, auto
from itertools import pairwise

from rtscore.formats.characters import composed
from rtscore.formats.evidence import is_most, is_nearly_all
from rtscore.formats.format import Format
from rtscore.formats.numbers import parse_number
from rtscore.formats.recognisers.restarts import in_own_order
from rtscore.formats.recognisers.spoken import Spoken, as_transcript, number_in
from rtscore.formats.recognisers.tokens import has_whispers_spaces
from rtscore.formats.recognisers.word_pieces import join_segments, joined_lines, pieces_by_spaces, pieces_of_lines
from rtscore.formats.source import Source
from rtscore.formats.transcripts.folded_lines import note_folded_words
from rtscore.formats.transcripts.header_lines import Line
from rtscore.formats.transcripts.header_times import CLOCK
from rtscore.formats.transcripts.hyphens import mend_broken_words
from rtscore.formats.transcripts.number_columns import doubt_column_of_numbers
from rtscore.formats.transcripts.remarks import doubt_remarks
from rtscore.formats.transcripts.said_times import OVERLAP, doubt_said_times
from rtscore.formats.transcripts.senders import doubt_affiliations, doubt_split_people
from rtscore.formats.transcripts.speaker_prefixes import (
    are_speakers,
    assume_names,
    doubt_lone_names,
    doubt_names_within,
    doubt_odd_name,
    doubt_scattered_names,
    has_labelled_line,
    is_capitalised,
    is_label,
    may_be_speakers,
    prefix_of,
    speaker_called,
    take_turns,
)
from rtscore.formats.transcripts.stray_numbers import note_edge_numbers
from rtscore.formats.transcripts.titles import doubt_titles
from rtscore.formats.transcripts.turn_headers import SOUND, parsed_lines
from rtscore.formats.transcripts.unread_times import UNREAD_TIMES, Stamps, line_of_stamps, stamps_among
from rtscore.model.errors import InputError, first_few
from rtscore.model.facts import Fact
from rtscore.model.transcript import Kind, Transcript

# In brackets, or as f4 writes it: #00:01:02-3#.
_TIME_WITHIN = re.compile(rf" ?(?:[\[(]{CLOCK}(?: ?[-–] ?{CLOCK})?[])]|#{CLOCK}(?:-\d)?#)")
# What the head of a transcript tells, in lines that look like turns.
_FIELD = re.compile(
    r"(?:\w+ )?(?:meeting|title|subject|topic|agenda|date|time|duration|location|place|venue|language|file|recording"
    r"|transcript|participants|attendees|present|speakers)(?: (?:name|id|and time))?",
    re.IGNORECASE,
)
_MOST_FIELDS = 30
_FIRST_LINES = 200
# No name can recur in one line, and this one has no time or label.
_ONE_SENTENCE = re.compile(r"\n[^\n\d:：\[(]*\n")
_HYPHEN_AT_END = re.compile(r"[-\u00ad\u2010][ \t]*\n")
_WHISPERX_LABEL = re.compile(r"\[SPEAKER_\d+\]: ")


class _Evidence(Enum):
    NONE = auto()
    DOUBTFUL = auto()
    CERTAIN = auto()


def _rises(lines: Sequence[Line]) -> bool:
    starts = [parse_number(line.start) for line in lines if line.start]
    return all(before <= after + OVERLAP for before, after in pairwise(starts))


def _is_all_turns(lines: Sequence[Line]) -> bool:
    """Whether every line or every paragraph has a header. After one on a line of its own, anything may follow."""
    headed = [line for line in lines if line.has_header]
    if not lines[0].has_header:
        return False
    headings = sum(not line.words.strip() for line in headed)
    if is_most(headings, len(headed)):
        return 1 < headings <= len(lines) - headings
    lines = [line for line in lines if line.has_header or not SOUND.fullmatch(line.text)]
    later_paragraphs = [line for line in lines[1:] if line.begins_paragraph]
    return all(line.has_header for line in later_paragraphs or lines)


def _head(lines: Sequence[Line]) -> Sequence[Line]:
    """The first lines, as far as they are in one paragraph and have names that never come again."""
    uses = Counter(line.name for line in lines)
    for index, line in enumerate(lines):
        is_field = line.name and uses[line.name] == 1 and not is_label(line.name)
        if not is_field or (index and line.begins_paragraph):
            return lines[:index]
    return []


def _without_fields(lines: Sequence[Line]) -> Sequence[Line]:
    """Without lines such as "Date: 5 May" above the turns. Where those have a paragraph, all of it is such."""
    title = next((index for index, line in enumerate(lines[:_MOST_FIELDS]) if line.has_header), 0)
    first = title
    while head := _head(lines[first:]):
        fields = [index for index, line in enumerate(head) if _FIELD.fullmatch(line.name or "")]
        if not fields or first > _MOST_FIELDS:
            break
        first += len(head) if lines[first + len(head)].begins_paragraph else fields[-1] + 1
    return lines[first:] if first > title else lines


def _evidence(lines: Sequence[Line]) -> _Evidence:
    lines = _without_fields(lines)
    headed = [line for line in lines if line.has_header]
    certain = [line for line in headed if line.is_certain]
    if certain:
        # A title may stand before headers that prose cannot have.
        title = lines.index(certain[0])
        body = lines[title:]
        is_timed = is_most(sum(line.start is not None for line in certain), len(certain))
        is_short = title < len(body) and len(certain) > 1
        is_title = is_short and (is_timed or not any(line.has_header for line in lines[:title]))
        if (not title or is_title) and _is_all_turns(body) and is_most(len(certain), len(headed) - title):
            return _Evidence.CERTAIN
    names = Counter(line.name for line in headed if line.name)
    in_order = [line.name for line in headed if line.name]
    recurring = sum(count > 1 for count in names.values()) if may_be_speakers(in_order) else 0
    if headed and _is_all_turns(lines):
        timed = sum(line.start is not None for line in headed)
        is_dialogue = take_turns(in_order) and not any(line.is_faint for line in headed)
        is_dialogue &= not timed or (timed == len(headed) and _rises(lines))
        if recurring and names.total() == len(headed) and is_dialogue:
            return _Evidence.CERTAIN
        if len(headed) > 2 and not any(line.name or line.words.strip() for line in headed) and _rises(lines):
            return _Evidence.CERTAIN
        if len(headed) > 1 and all(line.start for line in headed) and _rises(lines):
            return _Evidence.DOUBTFUL
    paragraphs = [line for line in lines if line.begins_paragraph]
    is_mostly_turns = is_most(len(headed), len(lines)) or (
        len(paragraphs) > 1 and is_most(sum(line.has_header for line in paragraphs), len(paragraphs))
    )
    has_many_turns = (recurring > 1 or len(certain) > 1) and 10 * len(headed) > len(lines)
    # One header may stand above all that one person says.
    is_monologue = len(lines) > 1 and lines[0].is_certain and lines[0].name and not lines[0].words.strip()
    is_like_turns = (is_mostly_turns and (recurring or certain)) or has_many_turns or is_monologue
    return _Evidence.DOUBTFUL if is_like_turns else _Evidence.NONE


def _may_have_turns(source: Source) -> bool:
    """Parsing every line is slow. Turns show in the first lines, or else in the colons of their names and times."""
    text = source.all_lines
    if _ONE_SENTENCE.fullmatch(text):
        return False
    if 10 * (text.count(":") + text.count("：")) > text.count("\n"):
        return True
    first_lines = composed(source.head).split("\n", _FIRST_LINES)[:_FIRST_LINES]
    return _evidence(parsed_lines(enumerate(first_lines, 1))[0]) is not _Evidence.NONE


def _judged(source: Source) -> _Evidence:
    has_labels = has_labelled_line(source.all_lines, prefix_of)
    evidence = _evidence(parsed_lines(source.lines())[0]) if has_labels or _may_have_turns(source) else _Evidence.NONE
    # However few they are, labels are no words.
    return _Evidence.DOUBTFUL if has_labels and evidence is _Evidence.NONE else evidence


def recognises(source: Source) -> bool:
    return source.once(_judged) is _Evidence.CERTAIN


def resembles(source: Source) -> bool:
    return source.once(_judged) is not _Evidence.NONE


def _checked_by_times(lines: Sequence[Line]) -> Iterator[Line]:
    """Where turns have times, a clause before a colon names nobody unless most turns have one that could."""
    timed = [line for line in lines if line.start]
    uses = Counter(line.name for line in timed if line.name)
    are_plausible = len(uses) < uses.total() or all(map(is_capitalised, uses))
    are_named = are_plausible and is_most(uses.total(), len(timed))
    # Among named turns, some may lack a time. A wrapped line has neither, and begins no paragraph.
    has_untimed = are_named and all(line.words.strip() for line in timed)
    is_wrapped = any(not (line.has_header or SOUND.fullmatch(line.text)) for line in lines[lines.index(timed[0]) :])
    untimed = {
        line.name
        for line in lines
        if has_untimed and line.name and line.number > timed[0].number and (line.begins_paragraph or not is_wrapped)
    }
    are_named &= are_speakers(
        [line.name for line in lines if line.name and (line.name in uses or line.name in untimed)], len(timed)
    )
    # A name may also be given only where the speaker changes.
    are_named |= bool(timed[0].name) and sum(count > 1 for count in uses.values()) > 1
    for line in lines:
        is_known = line.name in uses or (line.name in untimed and line.number > timed[0].number)
        if line.name is None or is_label(line.name) or (are_named and is_known):
            yield line
        elif line.start and line.words == line.after_time:
            # The name stands before the time.
            yield line
        else:
            yield replace(line, name=None, words=line.after_time) if line.start else line.as_speech()


def _checked_by_names(lines: Sequence[Line]) -> Iterator[Line]:
    """Where turns are paragraphs, a wrapped line begins one only with the name of somebody else who speaks."""
    named = [line for line in lines if line.name]
    uses = Counter(line.name for line in named)
    in_paragraphs = is_most(sum(line.begins_paragraph for line in named[1:]), len(named) - 1)
    for line in lines:
        is_name = line.name and (line.begins_paragraph or not in_paragraphs or uses[line.name] > 1)
        yield line if is_name or line.is_certain else line.as_speech()


def _without_false_headers(lines: Sequence[Line]) -> list[Line]:
    first = next((index for index, line in enumerate(lines) if line.start), 0)
    headed = [line for line in lines[first:] if line.has_header]
    is_timed = is_most(sum(line.start is not None for line in headed), len(headed))
    is_timed = is_timed and is_most(len(headed) + 1, sum(line.has_header for line in lines))
    return list((_checked_by_times if is_timed else _checked_by_names)(lines))


def _refuse_unknown_fields(source: Source, lines: Sequence[Line]) -> None:
    head = _head(lines)
    if len(head) > 1 and lines[len(head)].begins_paragraph and not any(line.start for line in head):
        remedy = "Delete them if they are, or else the blank line below them"
        raise source.error(
            head[0].number,
            f"{first_few([line.name or '' for line in head])} may be headings, and not speakers. {remedy}",
        )


def _doubt_names_after_times(source: Source, lines: Sequence[Line]) -> None:
    """Times show that this is a transcript, but not that it has speakers."""
    headed = [line for line in lines if line.has_header]
    if is_most(sum(line.start is not None for line in headed), len(headed)):
        bare = [(line.number, line.name) for line in headed if line.name and line.is_bare]
        doubt_lone_names(
            source, bare, are_all_named=is_nearly_all(sum(bool(line.name) for line in headed), len(headed))
        )


def _doubt_stamps(source: Source, turns: Sequence[Spoken], unread: Sequence[Line]) -> None:
    """`unread` are the times on lines of their own that head no turn."""
    stamps = stamps_among([(turn.place, turn.text or "") for turn in turns], are_turns=True)
    if not (stamps := Stamps(unread[0].number, are_certain=True) if len(unread) > 1 else stamps):
        return
    # Where the format has to be named anyway, naming it says nothing about the times.
    may_be_kept = not stamps.are_certain and recognises(source)
    if not (may_be_kept and source.format_was_named):
        remedy = f"{source.option('format')} transcript" if may_be_kept else "a table"
        source.doubt(stamps.line, f"{UNREAD_TIMES}. If they were said, {remedy} keeps them as words", Fact.WORDS)


def _is_whisperxs(lines: Sequence[Line]) -> bool:
    """WhisperX writes no title and no blank line. A line without a label is speech to which it gave no speaker."""
    are_labelled = all(_WHISPERX_LABEL.match(line.text) for line in lines if line.has_header)
    is_introduced = lines[0].text.endswith(":")
    return are_labelled and not is_introduced and not any(line.begins_paragraph for line in lines[1:])


def read(source: Source) -> Transcript:
    parsed, remarks = parsed_lines(source.lines())
    source.left_out("headings and remarks of the tool", remarks)
    turns: list[tuple[Spoken, list[Spoken]]] = []
    speaker = ""
    body = _without_fields(parsed)
    source.left_out("lines before the first turn", len(parsed) - len(body))
    lines = _without_false_headers(body)
    for line in body:
        if line.is_doubtful and line.name:
            doubt_odd_name(source, line.number, line.name)
    _refuse_unknown_fields(source, lines)
    _doubt_names_after_times(source, lines)
    dropped = [line for line, checked in zip(body, lines, strict=True) if line.start and not checked.name]
    doubt_scattered_names(source, [(line.number, line.name) for line in dropped if line.name])
    doubt_remarks(source, lines)
    doubt_said_times(source, lines)
    doubt_split_people(source, lines)
    doubt_affiliations(source, lines)
    assume_names(source, [(line.number, line.name) for line in lines if line.name and line.is_bare])
    opening: list[Spoken] = []
    for line in lines:
        if line.has_header:
            if line.name:
                speaker = speaker_called(line.name)
                if not is_label(line.name):
                    source.assumed_names[speaker] = None
            start, end = (number_in(source, line.number, time) for time in (line.start, line.end))
            turns.append(
                (Spoken(line.number, "", start, end, speaker), [Spoken(line.number, line.words, speaker=speaker)])
            )
        elif turns:
            if line.begins_paragraph and (turns[-1][1][0].text or "").strip() and not SOUND.fullmatch(line.text):
                source.note("paragraphs without a name or a time were read as part of the turn before")
            turns[-1][1].append(Spoken(line.number, line.words, speaker=speaker))
        else:
            opening.append(Spoken(line.number, line.text))
    doubt_titles(source, {line.number for line in lines[len(opening) :] if not line.has_header} if turns else None)
    if lines and not turns:
        raise InputError(
            "no line begins with a name or a time, as in 'Ann: words' or '[00:12] words'. For plain text, pass "
            f"{source.option('format')} document",
            source.name,
        )
    if opening and _is_whisperxs(lines):
        turns, opening = [(line, [replace(line)]) for line in opening] + turns, []
    source.left_out("lines before the first turn", len(opening))
    note_folded_words(source)
    said = [(line.place, _TIME_WITHIN.sub("", line.text or "")) for _, own in turns for line in own]
    doubt_column_of_numbers(source, said, "put a space for the tab")
    note_edge_numbers(source, said, "save the turns as a table")
    mend_broken_words(
        source,
        [line for _, own in turns for line in own],
        ("\n".join(line.text or "" for line in own) for _, own in turns),
    )
    for segment, own in turns:
        segment.text, stamps = _TIME_WITHIN.subn("", joined_lines(source, [line.text or "" for line in own]))
        source.left_out("times within turns", stamps)
    segments = [segment for segment, _ in turns if segment.text or segment.speaker or segment.span]
    doubt_names_within(source, [*opening, *segments])
    as_words = (line for line, checked in zip(body, lines, strict=True) if line.start and not checked.start)
    _doubt_stamps(source, segments, [line for line in as_words if not (line.name or line.words.strip())])
    if not all(segment.span for segment in segments):
        for segment in segments:
            segment.end = None
        segments = join_segments(source, segments, pieces_of_lines(source, segments))
    else:
        segments = join_segments(source, segments, pieces_by_spaces(source, segments))
    return in_own_order(source, as_transcript(source, segments, unit=1), is_recognisers=True)


def read_document(source: Source) -> Transcript:
    """The whole text is one recording, however its lines are broken."""
    remedy = f"put each side on one line and pass {source.option('format')} lines"
    if line := line_of_stamps(source, is_said_to_be_plain=True):
        raise source.error(line, f"{UNREAD_TIMES}. If they were said, {remedy}")
    doubt_titles(source)
    note_folded_words(source)
    doubt_column_of_numbers(source, source.lines(), "put a space for the tab")
    note_edge_numbers(source, source.lines(), remedy)
    text = source.text()
    if (has_pieces := has_whispers_spaces(f"\n{text}")) or _HYPHEN_AT_END.search(text):
        lines = [Spoken(number, line) for number, line in enumerate(text.split("\n"), 1)]
        mend_broken_words(source, lines, [text])
        lines = join_segments(source, lines, pieces_of_lines(source, lines)) if has_pieces else lines
        text = " ".join(line.text or "" for line in lines)
    text = " ".join(text.split())
    return Transcript.build(1, kind=Kind.SEGMENT, recording=source.stem, text=[text], line=1, has_ids=False)


FORMATS = (
    Format("transcript", read, ("times", "speakers", "words"), recognises=recognises, resembles=resembles),
    Format("document", read_document, ("words",)),
)
