"""From whatever a user names (a file, a folder, a glob, "-" or an object) to one table."""

import os
import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from rtscore.formats import faulty_times
from rtscore.formats.detection import is_known_ending, read_source
from rtscore.formats.false_speakers import defer_speech_as_speakers
from rtscore.formats.listing import listing_of
from rtscore.formats.nist.small_files import read_together
from rtscore.formats.options import ReadingOptions, seconds_in
from rtscore.formats.repeats import refuse_repeated_files, report_appended_twice
from rtscore.formats.silence import with_silence_marked
from rtscore.formats.source import Origin, Source
from rtscore.formats.speaker_changes import split_at_speaker_changes
from rtscore.model import limits
from rtscore.model.errors import InputError, LimitError, UndecidedError, first_few
from rtscore.model.facts import Fact
from rtscore.model.frame_table import FrameTable
from rtscore.model.labels import Labels
from rtscore.model.positions import NO_EVENT, Events
from rtscore.model.reading import ENDS, OPEN_ENDS, SPEECH, WORD_DETAILS, Fault, Ids, Remarks, on_side
from rtscore.model.table import Table
from rtscore.model.times import SECOND, UNTIMED
from rtscore.model.transcript import Kind, Regions, Transcript

FilePath = str | os.PathLike[str]


def _paths_in(value: object) -> list[FilePath]:
    """Empty if it is an object to be read. Strings in a list are utterances."""
    if isinstance(value, str | os.PathLike):
        return [value]
    if isinstance(value, list | tuple) and all(isinstance(each, os.PathLike) for each in value):
        return list(value)
    return []


def _named_after_files(parts: list[Table], sources: list[Source]) -> list[Table]:
    """Among several files without ids, names are ids, even an empty file's. Equal names keep their folders.

    Rows that each file numbers for itself are named by both.
    """
    are_numbered = sum(part.ids is Ids.ROWS or (isinstance(part, FrameTable) and part.is_batch) for part in parts) > 1
    if not are_numbered and any(part.has_ids for part in parts if len(part)):
        return parts
    names = [source.stem for source in sources]
    if len(set(names)) < len(names):
        folders = [source.path.absolute().parent for source in sources]
        top = os.path.commonpath(folders)
        names = [(folder.relative_to(top) / name).as_posix() for folder, name in zip(folders, names, strict=True)]
    are_turns = all(isinstance(part, Transcript) and not part.line_paired for part in parts)
    has_events = sources[0].role == "reference" and any(isinstance(part, Events) and len(part) for part in parts)
    named = []
    for part, name, source in zip(parts, names, sources, strict=True):
        if are_turns and not len(part):
            part = Transcript.build(1, kind=Kind.NOTE, file=source.name, start=0, end=0)
        elif has_events and not len(part):
            part = Events.build(1, sound_class=NO_EVENT, file=source.name)
        recording = Labels.constant(name, len(part))
        if isinstance(part, FrameTable) and part.is_batch:
            recording = part.within(name).recording
        elif part.has_ids and are_numbered:
            recording = part.recording.renamed(f"{name}:".__add__)
        named.append(part.changed(recording=recording, has_ids=True))
    return named


def _join_files(parts: list[Table], sources: list[Source], origin: Origin) -> Table:
    if len(parts) == 1:
        return parts[0]
    filled = [part for part in _named_after_files(parts, sources) if len(part)] or parts[:1]
    if len(kinds := sorted({part.HOLDS for part in filled})) > 1:
        raise origin.error(None, f"some of these files hold {kinds[0]} and others {kinds[1]}. Give one kind")
    if len({part.line_paired for part in filled if isinstance(part, Transcript) and not part.is_empty}) > 1:
        formats = first_few(sorted({source.format for source in sources} - {""}))
        remedy = f"If all are plain text, pass {origin.option('format')} lines. Otherwise name their one format"
        raise origin.error(None, f"these files were read in different ways ({formats}). {remedy}")
    refuse_repeated_files(filled)
    return type(filled[0]).join(filled)


def _from_npy(source: Source, wants_words: bool | None) -> Table:
    """Frame scores, turns and positions are all saved so. The metric says which, or else the numbers do."""
    from rtscore.formats.memory.arrays import look_like_turns, saved_array
    from rtscore.formats.memory.objects import from_object
    from rtscore.formats.positions.point_arrays import are_wanted, look_like_positions

    array = saved_array(source)
    are_points = are_wanted(source) or (not source.wanted and look_like_positions(array))
    if array.size and not (array.dtype.names or are_points or look_like_turns(array)):
        return read_source(source, "numpy", wants_words, None)
    source.format = "npy"
    table = from_object(array, source, wants_words)
    return table.changed(file=Labels.constant(source.name, len(table)))


def _read_file(
    source: Source, name: str | None, origin: Origin, wants_words: bool | None, plain_text: str | None
) -> Table:
    if source.suffix == ".npy":
        return _from_npy(source, wants_words)
    if name is None and {Fact.POSITIONS, Fact.DIRECTIONS}.intersection(origin.wanted):
        from rtscore.formats.positions.point_arrays import refuse_text_without_header

        refuse_text_without_header(source)
    is_uem = origin.role == "UEM" and not is_known_ending(source.suffix)
    table = read_source(source, "uem" if is_uem else name, wants_words, plain_text)
    report_appended_twice(source, table)
    return table


def _read_files(
    paths: list[FilePath], origin: Origin, options: ReadingOptions, wants_words: bool | None, opener: type[Source]
) -> tuple[Table, list[Source]]:
    named = {"input": options.ref_format, "reference": options.ref_format, "hypothesis": options.hyp_format}
    # Saying how one side's plain text is laid out says it for both.
    plain_text = next((name for name in named.values() if name in ("kaldi", "lines")), None)
    own_encoding = {"hypothesis": options.hyp_encoding, "UEM": None}.get(origin.role, options.ref_encoding)
    sources: list[Source] = []
    names: list[str | None] = []
    unreadable = []
    for listing in (listing_of(path, origin.role) for path in paths):
        name, files = named.get(origin.role), listing.files
        if listing.is_kaldi_folder and name in (None, "kaldi-folder"):
            name, files = "kaldi-folder", files[:1]
        elif listing.is_kaldi_folder:
            listing.keep(files := [file for file in files if file.name == "text"] or files[:1])
        for file in files:
            source = opener(file, own_encoding or options.encoding, origin.problems, origin.role, origin.time_unit)
            source.wanted = origin.wanted
            sources.append(source)
            names.append(name)
        origin.omissions += listing.left_out
        unreadable += listing.unreadable
    table: Table | None = None
    are_rttm = all(each.suffix == ".rttm" for each in sources) and set(names) <= {None, "rttm"}
    if are_rttm and len(sources) > 1 and origin.problems is None:
        table = read_together(sources)
    if table is None:
        parts = [_read_file(*each, origin, wants_words, plain_text) for each in zip(sources, names, strict=True)]
        table = _join_files(parts, sources, origin)
    if unreadable:
        origin.left_out("files or folders that cannot be read", len(unreadable))
        table = table.changed(warnings=(*table.warnings, f"{first_few(unreadable)}: cannot be read, so left out"))
    return table, sources


def _report_mixed_times(table: Transcript, origin: Origin) -> None:
    speech = table.of_kind(Kind.TURN, Kind.SEGMENT, Kind.WORD)
    if (untimed := speech.start == UNTIMED).any() and not untimed.all():
        message = "this has no times, though other records do. Give all of them times, or none"
        origin.faults["times"] = origin.faults.get(ENDS) or InputError(message, *speech.place(int(untimed.argmax())))


def _refuse_crowds(table: Transcript) -> None:
    if len(table.speaker.names) <= limits.SPEAKERS_PER_RECORDING:
        return
    pairs = np.unique(table.recording.codes.astype(np.int64) << 32 | table.speaker.codes)
    speakers = np.bincount(pairs >> 32)
    if speakers.max() > limits.SPEAKERS_PER_RECORDING:
        raise LimitError(
            f"recording {table.recording.names[speakers.argmax()]} has {speakers.max():,} speakers, past the limit "
            f"of {limits.SPEAKERS_PER_RECORDING:,}. Check that the speaker column holds speakers",
            table.origin,
        )


def _without(pattern: str, table: Table) -> Table:
    try:
        remove = re.compile(pattern)
    except re.error as error:
        raise InputError(f"--strip-id {pattern!r} is not a regular expression: {error}") from None
    became: dict[str, str] = {}
    for name in table.recording.names:
        if became.setdefault(new := remove.sub("", name), name) != name or not new:
            merged = f"makes {became[new]} and {name} one recording" if new else f"leaves nothing of {name}"
            raise InputError(f"--strip-id {merged}. Narrow the pattern", table.origin)
    return table.changed(recording=Labels(table.recording.codes, list(became)))


def _gather(origin: Origin, sources: Sequence[Origin]) -> None:
    """Let `origin` speak for all its files."""
    for source in sources:
        origin.omissions.update(source.omissions)
        origin.faults = source.faults | origin.faults
        origin.assumed_names |= source.assumed_names
        origin.bare_names |= source.bare_names
        origin.lone_names += source.lone_names
        origin.broken_words += source.broken_words
        origin.indexed_rows += source.indexed_rows
        origin.edge_numbers += source.edge_numbers
        origin.has_stated_unit |= source.has_stated_unit
        for note in source.notes:
            origin.note(note)


def _with_faults_set_aside(table: Table, origin: Origin, wants_words: bool | None) -> Table:
    """Faulty times are dropped if the words may serve without them. Otherwise the fault is raised now."""
    if isinstance(table, Transcript) and origin.problems:
        return faulty_times.with_stand_ins(table)
    if isinstance(table, Transcript) and "times" not in origin.faults and "times" not in table.facts:
        _report_mixed_times(table, origin)
    if open_end := origin.faults.pop(OPEN_ENDS, None):
        open_end = UndecidedError(open_end.message, open_end.file, open_end.line)
    if fault := origin.faults.get("times", open_end):
        is_scored = origin.role in ("reference", "hypothesis") and wants_words is not False
        if not (is_scored and isinstance(table, Transcript) and faulty_times.can_do_without_times(table)):
            raise fault
        if origin.faults.setdefault("times", fault) is not open_end:
            orders = faulty_times.unsettled_orders(table, is_reference=origin.role == "reference")
            origin.faults |= dict.fromkeys(orders, fault)
            table = faulty_times.without_times(table)
    if WORD_DETAILS in origin.faults:
        unknown = Transcript.build(len(table))
        table = table.changed(confidence=unknown.confidence, emitted=unknown.emitted)
    for fact, what in (("times", "times"), (WORD_DETAILS, "confidences and emission times")):
        if fault := origin.faults.get(fact):
            use = "only put the words in order" if fault is open_end else "were not used"
            origin.note(f"its {what} are at fault, and {use}")
            table = table.changed(warnings=(*table.warnings, f"{fault}. Its {what} {use}"))
    return table


def _remarks(origin: Origin, formats: Sequence[str]) -> Remarks:
    if origin.assumed_names:
        origin.note(f"Name: prefixes were read as speakers ({first_few(list(origin.assumed_names), 8)})")
    return Remarks(
        tuple(filter(None, Counter(formats))),
        tuple((what, count) for what, count in origin.omissions.items() if count),
        tuple(origin.notes),
        tuple(
            Fault(fact, each.message, each.file, each.line, isinstance(each, UndecidedError))
            for fact, each in origin.faults.items()
        ),
        tuple(dict.fromkeys(origin.lone_names)),
        origin.has_stated_unit,
        bare_names=tuple(origin.bare_names),
        broken_words=tuple(origin.broken_words),
        edge_numbers=tuple(origin.edge_numbers),
        indexed_rows=tuple(origin.indexed_rows),
    )


def _loaded_before(table: Table, origin: Origin, unit: str | None, options: ReadingOptions) -> Table:
    if unit and f"times count {unit}" not in table.remarks.notes:
        raise origin.error(
            None, f"is already loaded, so {origin.option('time-unit')} cannot act. Load it with the unit"
        )
    table.require(*(on_side(fact, origin.role) for fact in origin.wanted or Fact))
    if not options.speech_labels:
        return table
    table = with_silence_marked(table, origin, options.speech_labels)
    notes = tuple(dict.fromkeys((*table.remarks.notes, *origin.notes)))
    kept = tuple(fault for fault in table.remarks.faults if fault.fact != SPEECH)
    return table.changed(remarks=table.remarks._replace(notes=notes, faults=kept))


def _frames_for(role: str, table: FrameTable) -> Transcript:
    """A hypothesis is cut once the metric's options are known."""
    from rtscore.formats.memory.arrays import as_input, as_reference

    return table if role == "hypothesis" else as_input(table) if role == "input" else as_reference(table)


def _as_asked(table: Table, role: str, options: ReadingOptions) -> Table:
    """The two sides are split at speaker changes only once their lines are paired."""
    if role == "input" and options.speaker_change:
        if isinstance(table, Transcript) and table.line_paired:
            raise InputError("its lines pair by number, so give --speaker-change when it is scored", table.origin)
        table = split_at_speaker_changes(table, options.speaker_change)
    return _without(options.strip_id, table) if options.strip_id else table


def load(
    value: object,
    role: str,
    options: ReadingOptions,
    *,
    wants_words: bool | None = None,
    problems: list[InputError] | None = None,
    wanted: tuple[str, ...] = (),
    opener: type[Source] = Source,
    marks_silence: bool = True,
) -> Table:
    """`role` is "reference", "hypothesis", "UEM", or "input" if it could be either side.

    `wants_words` says whether the metric scores words, and is None if that is not known yet. Only where it is False
    can a file not be prose. Whoever scores a reference or a hypothesis must then call `Table.require`.
    `opener` and `marks_silence` are for the commands that read as another tool does.
    """
    unit = options.hyp_time_unit if role == "hypothesis" else None if role == "UEM" else options.ref_time_unit
    origin = Origin(f"the {role}", problems, role, seconds_in(unit) if unit else None)
    origin.wanted = wanted
    if isinstance(value, Table) and value.origin:
        table = _loaded_before(value, origin, unit, options)
        table = _frames_for(role, table) if isinstance(table, FrameTable) else table
        return _as_asked(table, role, options)

    if paths := _paths_in(value):
        origin.name = "standard input" if value == "-" else first_few(list(map(str, paths)), 2)
        table, sources = _read_files(paths, origin, options, wants_words, opener)
        _gather(origin, sources)
        formats = [source.format for source in sources]
    else:
        from rtscore.formats.memory.objects import from_object

        table = from_object(value, origin, wants_words)
        formats = [origin.format or type(value).__name__]
    if unit and not origin.has_stated_unit and not table.is_empty:
        raise origin.error(None, f"has no times that {origin.option('time-unit')} could act on. Leave it out")
    if unit:
        origin.note(f"times count {unit}")
    if marks_silence:
        table = with_silence_marked(table, origin, None if role == "UEM" else options.speech_labels)
    table = _with_faults_set_aside(table, origin, wants_words)
    if isinstance(table, Transcript) and not isinstance(table, FrameTable):
        defer_speech_as_speakers(origin, table, are_labels=not {"lab", "audacity"}.isdisjoint(formats))
    table = table.changed(origin=origin.name, remarks=_remarks(origin, formats))
    if isinstance(table, FrameTable):
        table = _frames_for(role, table)
    if isinstance(table, Transcript):
        _refuse_crowds(table)
    return _as_asked(table, role, options)


def load_regions(value: object, options: ReadingOptions) -> Regions:
    """A UEM, or any list of intervals without speakers. Its times are seconds, whatever the two sides' are."""
    table = load(value, "UEM", options, wants_words=False)
    if not isinstance(table, Regions | Transcript) or (
        isinstance(table, Transcript) and len(table) and table.facts != {"times"}
    ):
        raise InputError("this is not a UEM. Give lines of recording, channel, start and end", table.origin)
    if options.ref_time_unit and _may_count(table, seconds_in(options.ref_time_unit)):
        message = f"a UEM's times are seconds, but these look like the reference's {options.ref_time_unit}"
        raise InputError(f"{message}. Write them in seconds", table.origin)
    return Regions(**{name: getattr(table, name) for name in (*Regions.columns(), "origin", "has_ids", "remarks")})


def _may_count(regions: Regions | Transcript, unit: float) -> bool:
    """Whether times are whole numbers that would be over five hours as seconds."""
    return unit < 1 and regions.end.max(initial=0) > 5 * 3600 * SECOND and not (regions.end % SECOND).any()
