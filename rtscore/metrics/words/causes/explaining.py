"""Each word error goes to the first of these that fits it.

    numbers, compounds    the other side says the same in another spelling
    symbols               the other side says a word's symbols by name, or leaves them out
    timing                the hypothesis has the word, but too far away in time
    speakers              the hypothesis has the word, from another speaker
    invented_passages     five or more insertions in a row, a loop, or words where nothing was said
    dropped_passages      five or more deletions in a row, unless under transcribed speech; a whole person or recording
    overlap               of the rest, what overlapped words have beyond the error rate of the others, if not by chance
    fillers               only a filler such as `uh` is wrong
    recognition           what is left

The metric's own alignment is read, and nothing is aligned again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import IntEnum
from functools import partial
from typing import NamedTuple

import numpy as np

from rtscore.align.loading import are_enough_for_kernels
from rtscore.metrics.ledger import Ledger, joined, quantity
from rtscore.metrics.words.alignments.beyond.terms import lost_to
from rtscore.metrics.words.alignments.transcription import Transcription
from rtscore.metrics.words.alignments.when_said import best_times
from rtscore.metrics.words.blocks import Block, Blocks, Clock, Whole, WordScoring, block_of
from rtscore.metrics.words.causes.dropped_symbols import with_symbols_restored
from rtscore.metrics.words.causes.misplaced import misplaced
from rtscore.metrics.words.causes.passages import (
    dropped,
    invented,
    is_near_words,
    is_one_sided,
    joined_across_speakers,
    loops,
    of_unheard_people,
)
from rtscore.metrics.words.causes.quoting import GAP_IN_STEPS, quoted, spellings_at, whole_words
from rtscore.metrics.words.causes.reach import with_reach
from rtscore.metrics.words.causes.sides import Side, sides_of, tokens_per_word
from rtscore.metrics.words.causes.sparing import left_unpaired, spared, spared_edits
from rtscore.metrics.words.causes.spelling import Spellings, fillers, in_best_language
from rtscore.metrics.words.causes.spelt_out import spelt_out
from rtscore.metrics.words.causes.symbols import initials, symbols
from rtscore.metrics.words.causes.written import Written, written_words
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.utterances import aligned_blocks
from rtscore.model.alignment import Operation
from rtscore.model.arrays import changes
from rtscore.model.causes import Explanation, Faults
from rtscore.model.lazy import Document
from rtscore.model.times import SECOND, Flags, Floats, Integers, Intervals
from rtscore.model.transcript import Kind, Transcript

# Errors of one cause are one moment while they are no farther apart than this, and than `GAP_IN_STEPS`.
_GAP = 3 * SECOND


class Why(IntEnum):
    NUMBERS = 0
    COMPOUNDS = 1
    TIMING = 2
    SPEAKERS = 3
    INVENTED_PASSAGES = 4
    DROPPED_PASSAGES = 5
    OVERLAP = 6
    FILLERS = 7
    RECOGNITION = 8
    SYMBOLS = 9


class _Part(NamedTuple):
    """A block's alignment."""

    whole: Whole
    # Each recording's match.
    matches: Integers
    # Untimed utterances are too short to tell their script and their language, so they are judged as one text.
    is_one_text: bool = False

    @property
    def text(self) -> Integers:
        """By step."""
        return np.zeros_like(self.whole.recording) if self.is_one_text else self.whole.recording


def _structural(
    whole: Whole,
    written: tuple[Written, Written],
    operation: Integers,
    free: Flags,
    is_filler: Flags,
    in_overlap: Flags,
    drowned: Flags,
    is_loop: Flags,
    per_word: int,
) -> Iterator[tuple[Why, Flags]]:
    """The steps of words that were moved, made up or dropped. The caller takes each lot out of `free` in turn."""
    (ours, theirs), place = (each.side for each in written), whole.recording
    yield from zip((Why.TIMING, Why.SPEAKERS), misplaced(whole, written, free, per_word), strict=True)
    inserted = free & (operation == Operation.INSERTION)
    yield Why.INVENTED_PASSAGES, invented(theirs, place, inserted, per_word) | is_loop
    yield Why.INVENTED_PASSAGES, is_one_sided(ours, place) & ~is_filler
    deleted = free & (operation == Operation.DELETION)
    yield Why.DROPPED_PASSAGES, dropped(ours, place, deleted, drowned, per_word)
    yield Why.DROPPED_PASSAGES, of_unheard_people(ours, deleted, ~in_overlap & ~is_filler, per_word)
    yield Why.DROPPED_PASSAGES, is_one_sided(theirs, place) & ~is_filler


def _by_majority(in_overlap: Flags, ours: Side, free: Flags) -> Flags:
    """Times within a segment are estimates, so a run of a speaker's `free` steps lies where most of it does."""
    rows, judged = np.flatnonzero(free[ours.step]), in_overlap.copy()
    steps, run = ours.step[rows], changes(rows - np.arange(len(rows)), ours.stream[rows]).cumsum()
    lead = np.bincount(run, np.where(in_overlap[steps], 1, -1))[run]
    judged[steps] = np.where(lead == 0, in_overlap[steps], lead > 0)
    return judged


class _Judged(NamedTuple):
    # Each step's cause, and how much of it belongs to `overlap` instead.
    cause: Integers
    moved: Floats
    # Of the errors that are left: those outside overlap, those in it beyond its share of the words, and the variance
    # of that excess if errors fell at random.
    evidence: Floats
    # Each side's steps in words that the other spells differently.
    excused: list[Integers]


def _judged(part: _Part, block: Block | None, middle: Integers, spellings: Spellings) -> _Judged:
    """Untimed utterances have no `block`."""
    words, place, text = part.whole.words, part.whole.recording, part.text
    alignment, cause = words.alignment, np.full(len(place), Why.RECOGNITION, np.int64)
    sides, free = with_reach(part.whole, sides_of(alignment, place)), alignment.is_error

    def blame(why: Why, steps: Flags) -> None:
        cause[steps & free] = why
        free[steps] = False

    blame(Why.SPEAKERS, alignment.operation == Operation.SPEAKER_ERROR)
    written, options = written_words(words, sides), words.options
    # With a language, another spelling is an error only from the wrong speaker, at the wrong time, or broken up.
    is_filler, spelt = np.zeros(len(place), bool), [*spellings.found(words, *written)]
    for why, (excused, *_) in zip((Why.NUMBERS, Why.COMPOUNDS), spelt, strict=True):
        blame(why, spared(alignment, place, excused))
    if options.language is None:
        is_filler = spared(alignment, place, fillers(*written, text), would_pair=False)
    spelt.append(symbols(with_symbols_restored(written, options, len(place)), spellings.language))
    if any(map(len, spelt[-1].excused)):
        excused = list(map(np.union1d, excused, spelt[-1].excused))
        blame(Why.SYMBOLS, spared(alignment, place, excused))
    for _, *astray in spelt:
        for why, own in zip((Why.TIMING, Why.SPEAKERS), astray, strict=True):
            blame(why, np.bincount(own, minlength=len(place)) > 0)
    operation = left_unpaired(alignment, excused)
    in_overlap, drowned = words.talkers() > 1, np.zeros(len(place), bool)
    if block is not None:
        drowned[in_overlap] = is_near_words(place[in_overlap], middle[in_overlap], sides[1], Clock.of(block))
    per_word = tokens_per_word(sides, text) if words.options.by_character else np.ones(1, np.int64)
    is_loop = np.zeros(len(place), bool)
    for tokens in np.flatnonzero(np.bincount(per_word)).tolist():
        is_loop |= loops(sides[1], len(place), tokens) & (per_word == tokens)
        for why, steps in _structural(
            part.whole, written, operation, free, is_filler, in_overlap, drowned, is_loop, tokens
        ):
            blame(why, steps & (per_word == tokens))
    if (is_passage := (cause == Why.INVENTED_PASSAGES) | (cause == Why.DROPPED_PASSAGES)).any():
        languages = [words.options.language] if words.options.language else spellings.possible_languages
        # A loop is one whatever its words.
        is_none = spelt_out(written, place, is_passage & ~is_loop, excused, languages)
        cause[is_none], free[is_none] = Why.RECOGNITION, True

    # Overlapped words would be misheard as often as any others, and overlap is to blame only for what it adds.
    in_overlap = _by_majority(in_overlap, sides[0], free)
    is_left, moved = (alignment.reference >= 0) & (cause == Why.RECOGNITION), np.zeros(len(place))
    inside, outside, overlapped, alone = (
        np.bincount(place, steps & where) for steps in (free, is_left) for where in (in_overlap, ~in_overlap)
    )
    shared = np.flatnonzero(free & in_overlap)
    rate_inside, rate_outside = (each[place[shared]] for each in (inside / overlapped.clip(1), outside / alone.clip(1)))
    moved[shared] = (1 - rate_outside / rate_inside).clip(min=0)
    cause[free & is_filler] = Why.FILLERS
    errors, share = inside + outside, overlapped / (overlapped + alone).clip(1)
    evidence = np.sum([outside, inside - errors * share, errors * share * (1 - share)], axis=1)
    return _Judged(cause, moved, evidence, excused)


class _Blamed(NamedTuple):
    step: Integers
    amount: Floats
    cause: Integers


def _blamed(wrong: Integers, cause: Integers, moved: Floats) -> _Blamed:
    kept, shared = wrong[moved[wrong] < 1], np.flatnonzero(moved)
    steps, amount = np.append(kept, shared), np.append(1 - moved[kept], moved[shared])
    return _Blamed(steps, amount, np.append(cause[kept], np.full(len(shared), Why.OVERLAP)))


def _enter(ledger: Ledger, part: _Part, times: Intervals, blamed: _Blamed, excused: Sequence[Integers] = ()) -> None:
    """`times` are by step. `excused` has each side's steps in other spellings."""
    words, place = part.whole.words, part.matches[part.whole.recording]
    times = best_times(words.alignment, times)
    # A passage goes on in its own speaker's words, whatever others say meanwhile.
    is_passage = [blamed.cause == each for each in (Why.DROPPED_PASSAGES, Why.INVENTED_PASSAGES)]
    in_words = np.cumsum(words.alignment.operation != Operation.JOINED)
    position = np.select(
        is_passage, [tokens[blamed.step] for _, tokens in words.alignment.sides()], in_words[blamed.step]
    )
    speaker = np.zeros(len(position), np.int64)
    for (side, _), rows in zip(words.alignment.sides(), map(np.flatnonzero, is_passage), strict=True):
        rows = rows[position[rows] >= 0]
        speaker[rows] = side.rows.speaker.codes[side.row[position[rows]]]
    order = np.argsort((blamed.cause << 32) + position, kind="stable")
    steps = blamed.step[order]
    faults = Faults(place[steps], times.start[steps], times.end[steps], blamed.amount[order], blamed.cause[order])
    opens = changes(faults.cause, faults.place, speaker[order])
    apart = np.maximum(faults.start[1:] - faults.end[:-1], faults.start[:-1] - faults.end[1:])
    opens[1:] |= (np.diff(position[order]) > GAP_IN_STEPS) | (apart > _GAP)
    if len(rows := np.flatnonzero(np.logical_or(*is_passage)[order])):
        moment = opens.cumsum()
        moment[rows] = joined_across_speakers(
            moment[rows], steps[rows], Faults._make(each[rows] for each in faults), _GAP
        )
        order = np.lexsort((steps, moment))
        steps, faults, opens = steps[order], Faults._make(each[order] for each in faults), changes(moment[order])
    edges = np.append(np.flatnonzero(opens), len(steps))

    def describe(row: int) -> str:
        own = steps[edges[row] : edges[row + 1]]
        is_spelling = faults.cause[edges[row]] in (Why.NUMBERS, Why.COMPOUNDS, Why.SYMBOLS)
        by_side = spellings_at(words.alignment, own, excused) if is_spelling else whole_words(words.alignment, own)
        return f"{quantity(len(own), 'error')}: {quoted(words.alignment, by_side, words.options.by_character)}"

    # A block's recordings follow one another, and each one's steps are counted from its own first.
    ledger.add(joined(faults, opens), describe, steps[opens] - place.searchsorted(faults.place[opens]))


def _has_turns(side: Transcript) -> bool:
    return {"times", "speakers"} <= side.facts and not side.kinds.isdisjoint((Kind.TURN, Kind.SEGMENT))


def _in_diarization_errors(block: Block, recording: Integers, times: Integers) -> Flags:
    from rtscore.metrics.diarization.end_to_end import laid_end_to_end
    from rtscore.metrics.diarization.options import TurnRules

    found = np.zeros(len(times), bool)
    for laid in laid_end_to_end(block, reach=0):
        sweep, shift = laid.sweep(TurnRules()), np.zeros(len(block.matches), np.int64)
        is_wrong = np.maximum(sweep.talkers(sweep.reference), sweep.talkers(sweep.hypothesis)) > sweep.correct_talkers()
        shift[laid.matches], steps = laid.shift, np.flatnonzero(np.isin(recording, laid.matches))
        cell = sweep.times.searchsorted(times[steps] + shift[recording[steps]], side="right") - 1
        found[steps] = np.append(is_wrong, False)[cell]
    return found


def _parts(blocks: Blocks) -> Iterator[_Part]:
    return (_Part(whole, np.array(matches)) for whole, matches in blocks.wholes())


def _utterances(scoring: WordScoring, needs_times: bool) -> Iterator[_Part] | None:
    # Without kernels, aligning holds the interpreter, and a second thread would only add to the time.
    jobs = scoring.jobs if are_enough_for_kernels(len(scoring.scores)) else 1
    blocks = aligned_blocks(replace(scoring, jobs=jobs), needs_times)
    return None if blocks is None else (_Part(*each, is_one_text=True) for each in blocks)


def _each_alone(blocks: Blocks) -> Iterator[_Part]:
    for index in range(len(blocks.pairing.matches)):
        words = blocks.score(index).details
        assert isinstance(words, Transcription)
        whole = Whole(
            words,
            np.zeros(len(words.alignment), np.int64),
            words.alignment.is_error,
            None if words.mapping is None else [words.mapping],
            None if words.assignment is None else [words.assignment],
        )
        yield _Part(whole, np.array([index]))


def _sentences(ledger: Ledger, spellings: Spellings, options: WordOptions) -> dict[int, str]:
    accepts = "accepts them" + (", unless another person's words come between" if spellings.is_interrupted else "")
    instead = " instead of --normalize english" if options.normalize == "english" else ""
    remedy = f": --language {spellings.language}{instead} {accepts}" if spellings.read else ""
    left_out, made_up = (
        quantity(ledger.count(each), "passage") for each in (Why.DROPPED_PASSAGES, Why.INVENTED_PASSAGES)
    )
    said = {
        Why.NUMBERS: f"Numbers are right, but written differently{remedy}",
        Why.COMPOUNDS: f"Words are right, but joined or split differently: --compounds {accepts}",
        Why.SYMBOLS: "Words are right, but have symbols on one side only, as example.com has"
        + ("" if options.language else ": --language accepts initials such as U.S."),
        Why.TIMING: "Words are right, but their times are too far off",
        Why.SPEAKERS: "Words are given to the wrong speaker",
        Why.INVENTED_PASSAGES: f"The system makes up or loops on {made_up}",
        Why.DROPPED_PASSAGES: f"The system leaves out {left_out}",
        Why.OVERLAP: "Words go wrong more often where people talk at once",
        Why.FILLERS: "Fillers such as uh are left out or added: --language makes them optional",
        Why.RECOGNITION: "Words are misheard, left out or added, here and there",
    }
    if options.language:
        said[Why.NUMBERS] = "Numbers are right, but other words come between their parts"
    if options.language or options.compounds:
        said[Why.COMPOUNDS] = "Compounds are right, but other words come between their parts"
    if options.by_character:
        said[Why.RECOGNITION] = "Characters are wrong, left out or added, here and there"
    return {cause: f"{text} ({quantity(ledger.amount(cause), 'error')})." for cause, text in said.items()}


def _beside(unit: str, errors: int, errors_inside: int, words: int, words_inside: int) -> tuple[list[str], Document]:
    if not (errors and words):
        return [], {}
    note = (
        f"{errors_inside:,} of the {quantity(errors, unit + ' error')} ({errors_inside / errors:.1%}) fall inside "
        f"diarization errors, as do {words_inside / words:.1%} of all the reference's {unit}s."
    )
    return [note], {"errors_in_diarization_errors": errors_inside, "words_in_diarization_errors": words_inside}


def explain_words(scoring: WordScoring) -> Explanation:
    return in_best_language(partial(_explained, scoring), scoring.blocks.options.language)


def _explained(scoring: WordScoring, spellings: Spellings) -> Explanation:
    pairing, options = scoring.blocks.pairing, scoring.blocks.options
    ledger = Ledger([each.name.lower() for each in Why], pairing.matches)
    has_turns, counted = _has_turns(pairing.reference) and _has_turns(pairing.hypothesis), np.zeros(4, np.int64)
    judged: list[tuple[_Part, Intervals, Integers, _Judged]] = []
    for part in _utterances(scoring, needs_times=True) or _parts(scoring.blocks):
        alignment, place = part.whole.words.alignment, part.whole.recording
        times, block = alignment.times(place), None if part.is_one_text else block_of(pairing, part.matches.tolist())
        wrong, middle = np.flatnonzero(part.whole.is_error), (times.start + times.end) >> 1
        if len(wrong):
            judged.append((part, times, wrong, _judged(part, block, middle, spellings)))
        if has_turns and block is not None:
            inside, is_said = _in_diarization_errors(block, place, middle), alignment.reference >= 0
            counted += len(wrong), inside[wrong].sum(), is_said.sum(), inside[is_said].sum()
    # Over all recordings together, since a short one alone could never rule chance out.
    outside, excess, variance = sum((each.evidence for *_, each in judged), np.zeros(3))
    is_chance = outside > 0 and excess < 2 * variance**0.5
    for part, times, wrong, (cause, moved, _, excused) in judged:
        _enter(ledger, part, times, _blamed(wrong, cause, np.zeros_like(moved) if is_chance else moved), excused)
    unit = "character" if options.by_character else "word"
    sentences = _sentences(ledger, spellings, options)
    return ledger.explanation(sentences, *_beside(unit, *counted.tolist()))


def spelling_errors(scoring: WordScoring) -> Document:
    """The errors that --language would accept by kind, the utterances that have no others, and the terms they cost."""
    return in_best_language(partial(_spelling_errors, scoring))


def _spelling_errors(scoring: WordScoring, spellings: Spellings) -> Document:
    edits = {
        f"{each.name.lower()}s": each for each in (Operation.SUBSTITUTION, Operation.DELETION, Operation.INSERTION)
    }
    by_recording = defaultdict[str, Counter[str]](Counter)
    names, options = scoring.blocks.pairing.columns.recordings, scoring.blocks.options
    # Terms are counted in one recording at a time.
    parts = _each_alone if options.asks_beyond_wer else _parts
    for whole, matches, _ in _utterances(scoring, needs_times=False) or parts(scoring.blocks):
        words, place = whole.words, matches[whole.recording]
        if not (is_error := words.alignment.is_error).any():
            continue
        alignment = words.alignment
        written = written_words(words, with_reach(whole, sides_of(alignment, place)))
        excused = list(map(np.union1d, spellings.found(words, *written)[1].excused, initials(written).excused))
        is_spelling = spared(alignment, place, excused) & (alignment.operation != Operation.SPEAKER_ERROR)
        edit = spared_edits(alignment, place, excused, is_spelling)
        found = {name: np.flatnonzero(is_spelling & (edit == each)) for name, each in edits.items()}
        row = np.append(alignment.reference_words.row, -1)[alignment.owning_token]
        alone = np.flatnonzero(is_spelling & (row >= 0) & ~np.isin(row, row[is_error & ~is_spelling]))
        found["wrong_utterances"] = alone[np.unique(row[alone], return_index=True)[1]]
        for name, steps in found.items():
            for match, count in Counter(place[steps].tolist()).items():
                by_recording[names[match]][name] += count
        if options.asks_beyond_wer and is_spelling.any():
            lost_in = lost_to(words, is_spelling)
            for match in np.unique(place[is_spelling]).tolist():
                lost = lost_in(np.arange(*place.searchsorted([match, match + 1])))
                own = by_recording[names[match]]
                own.update({f"lost_{name}": count for name, count in lost.items() if count})
    total = Counter(dict.fromkeys([*edits, "wrong_utterances"], 0))
    for own in by_recording.values():
        total.update(own)
    return {**total, "recordings": {name: dict(own) for name, own in sorted(by_recording.items())}}


def explain_attribution(blocks: Blocks) -> Explanation:
    """For a metric whose only errors are words of the wrong speaker."""
    ledger = Ledger([each.name.lower() for each in Why], blocks.pairing.matches)
    for part in _parts(blocks):
        steps, times = np.flatnonzero(part.whole.is_error), part.whole.words.alignment.times(part.whole.recording)
        _enter(ledger, part, times, _Blamed(steps, np.ones(len(steps)), np.full(len(steps), Why.SPEAKERS)))
    return ledger.explanation(_sentences(ledger, Spellings("en"), blocks.options), [], {})
