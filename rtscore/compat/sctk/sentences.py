"""The engine's alignments, shared out among the sentences that sclite and asclite count."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from rtscore.align.ragged import Ragged, edges_by
from rtscore.compat.sctk.flags import Flags
from rtscore.compat.verbatim import revealed
from rtscore.formats.nist.stm import GAP_SPEAKER
from rtscore.metrics.words.aligning.selection import Selection, selected_words
from rtscore.metrics.words.alignments.assembly import conclude, count_steps
from rtscore.metrics.words.blocks import Block, Clock, block_of, in_blocks
from rtscore.metrics.words.counts import NOT_COUNTED, WordCounts, counts_of
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.utterances import count_utterances
from rtscore.metrics.words.wer import interleaved
from rtscore.model.alignment import IS_OPTIONAL, WORD_SHIFT, Alignment, Codes, Words
from rtscore.model.labels import group_rows
from rtscore.model.pairing import Pairing, extents_of
from rtscore.model.times import FOREVER, Integers, Intervals
from rtscore.model.times import Flags as Mask
from rtscore.model.transcript import Kind, Transcript
from rtscore.report.layouts import printable
from rtscore.text.normalizers import NORMALIZERS


class Sentence(NamedTuple):
    speaker: str
    id: str
    # Its labels, file and channel, as `pra` prints them.
    about: tuple[str, ...]
    counts: WordCounts
    # Gives an alignment, which is made only for the reports that need it, and this sentence's steps in it.
    aligned: Callable[[], tuple[Alignment, Integers]]

    @property
    def alignment(self) -> Alignment:
        return self.aligned()[0]

    @property
    def steps(self) -> Integers:
        return self.aligned()[1]


def _already_aligned(alignment: Alignment, steps: Integers) -> tuple[Alignment, Integers]:
    return alignment, steps


def written(words: Words, code: int) -> str:
    """A token as the reports spell it. Empty for none."""
    word = "" if code < 0 else printable(revealed(words.vocabulary[code >> WORD_SHIFT]))
    return f"({word})" if code >= 0 and code & IS_OPTIONAL else word


def _folded(name: str, flags: Flags) -> str:
    """sclite folds ids as it does words."""
    return name if "-s" in flags or flags.tool == "asclite" else NORMALIZERS["ascii-case"](name)[0][0]


def _speaker_in(utterance: str, flags: Flags) -> str:
    if flags.value("-i") == "wsj":
        return utterance[:3]
    if flags.tool == "asclite":
        return re.sub(r"[-_][^-_]*$", "", utterance)
    speaker, separator, _ = utterance.partition("-" if "-" in utterance else "_")
    # Ids that name no speaker share one, so that the mean is not over utterances.
    return speaker if separator else ""


def of_utterances(pairing: Pairing[Transcript], options: WordOptions, flags: Flags) -> list[Sentence]:
    """In the order of the hypothesis, and then those that it lacks."""
    utterances, matches = count_utterances(pairing, options), pairing.columns
    assert utterances is not None
    places, sentences = matches.hypothesis.stop, []
    for index in np.argsort(np.where(places, places, FOREVER), kind="stable").tolist():
        name = _folded(matches.recordings[index], flags)
        aligned = partial(utterances.steps, index)
        sentences.append(Sentence(_speaker_in(name, flags), name, (), utterances.counts(index), aligned))
    return sentences


def _gaps(block: Block, clock: Clock, rows: Transcript) -> Intervals:
    """The stretches of the UEM, or else of both sides' extent, that no reference segment covers."""
    region = (clock.region(block) or clock.intervals(np.arange(len(block.matches)), extents_of(block))).union()
    edges = np.unique(np.concatenate([*region, *rows.intervals]))
    is_gap = region.holds(edges[:-1]) & ~rows.intervals.holds(edges[:-1])
    return Intervals(edges[:-1][is_gap], edges[1:][is_gap])


def _places_of_strays(selection: Selection, clock: Clock, tokens: Codes, rows: Transcript, gaps: Intervals) -> Integers:
    """The sentence of each insertion that no reference word beside it can take. Gaps are numbered on from the rows."""
    if selection.segment_of_hypothesis is not None:
        return selection.segment_of_hypothesis[tokens]
    recording = selection.hypothesis.recording[tokens]
    middle = clock.time(recording, selection.hypothesis.anchor[tokens])
    gap = gaps.start.searchsorted(middle, side="right") - 1
    is_after_gap = gap >= gaps.start.searchsorted(clock.starts[recording])
    places = np.where(is_after_gap, len(rows) + gap, selection.block.columns.reference.start[recording])
    # Of the segments that hold it, that of the speaker whose name is first.
    for _, mine in sorted(group_rows([rows.speaker]).items(), reverse=True):
        mine = mine[np.argsort(rows.start[mine], kind="stable")]
        # Of the speaker's segments that have begun, the one that runs on longest.
        ends = rows.end[mine]
        longest = mine[np.maximum.accumulate(np.where(ends == np.maximum.accumulate(ends), np.arange(len(ends)), 0))]
        begun = rows.start[mine].searchsorted(middle, side="right")
        places = np.where((begun > 0) & (middle < rows.end[longest[begun - 1]]), longest[begun - 1], places)
    return places


def _rows_as_asclite(alignment: Alignment, clock: Clock, rows: Transcript) -> Integers:
    """Each step's segment, or -1. An insertion goes to that of the word before it in its group, if the two touch in
    time, or else to that of the word after it."""
    heard, steps = alignment.hypothesis_words, np.arange(len(alignment))
    times = clock.intervals(heard.rows.recording.codes[heard.row], Intervals(heard.start, heard.end))
    start, end = (np.append(each, 0)[alignment.hypothesis] for each in times)
    # The step after the last stands for none.
    own = np.append(np.append(alignment.reference_words.row, -1)[alignment.reference], -1).astype(np.int64)
    has_word = own[:-1] >= 0
    before = own[np.maximum.accumulate(np.where(has_word, steps, -1))]
    after = own[np.minimum.accumulate(np.where(has_word, steps, len(steps))[::-1])[::-1]]
    groups = rows.intervals.union(join_touching=False)
    group_of_row, group = groups.locate((rows.start + rows.end) >> 1), groups.locate((start + end) >> 1)
    fits = [
        (row >= 0) & (group_of_row[row] == group) & (start <= rows.end[row]) & (rows.start[row] <= end)
        for row in (before, after)
    ]
    return np.select([has_word, *fits], [own[:-1], before, after], -1)


def _is_empty_among_words(rows: Transcript) -> Mask:
    """asclite counts a segment without words only where its whole group has none."""
    group = rows.intervals.union(join_touching=False).locate((rows.start + rows.end) >> 1)
    group, is_empty = np.where(group < 0, -1 - rows.recording.codes, group), rows.text == ""
    return np.asarray(is_empty & np.isin(group, group[~is_empty]))


def _counted_rows(selection: Selection, region: Intervals | None, rows: Transcript, sentence: Integers) -> Mask:
    is_counted, has_steps = rows.kind != Kind.IGNORED, np.isin(np.arange(len(rows)), sentence)
    if selection.skipped_rows is not None:
        is_counted &= ~selection.skipped_rows & (has_steps | ~_is_empty_among_words(rows))
    if region is not None:
        is_counted &= region.holds((rows.start + rows.end) >> 1) | has_steps
    return np.asarray(is_counted)


class _Recording(NamedTuple):
    counts: WordCounts
    warnings: tuple[str, ...]
    # They are numbered, and so given their ids, once all are in order.
    sentences: list[Sentence]


def _of_block(block: Block, options: WordOptions, flags: Flags, has_gaps: bool) -> tuple[list[_Recording], int]:
    """Also how many words between segments were left out."""
    selection, clock = selected_words(block, options, by_speaker=False), Clock.of(block)
    scored, rows = conclude(selection, interleaved(selection, options), options), clock.rows(block.reference)
    words, alignment, gaps = scored.whole.words, scored.whole.words.alignment, _gaps(block, clock, rows)
    if flags.tool == "asclite" and len(rows):
        sentence = _rows_as_asclite(alignment, clock, rows)
    else:
        sentence = np.append(alignment.reference_words.row, -1)[alignment.owning_token].astype(np.int64)
    strays = sentence < 0
    sentence[strays] = _places_of_strays(selection, clock, alignment.hypothesis[strays], rows, gaps)

    is_counted = _counted_rows(selection, clock.region(block), rows, sentence)
    is_counted = np.append(is_counted, np.full(len(gaps.start), has_gaps))
    recording = np.append(rows.recording.codes, clock.starts.searchsorted(gaps.start, side="right") - 1).tolist()
    speakers = rows.speaker.renamed(partial(_folded, flags=flags)).tolist() + [GAP_SPEAKER] * len(gaps.start)
    labels = rows.labels.tolist() + [""] * len(gaps.start)
    order = np.argsort(sentence, kind="stable")
    steps = list(Ragged(order, edges_by(sentence[order], len(is_counted))))
    tallies = count_steps(alignment, sentence, len(is_counted), options).T.tolist()

    totals = cast(Sequence[WordCounts], scored.counts)
    found = [_Recording(total, warnings, []) for total, warnings in zip(totals, scored.warnings, strict=True)]
    for row in np.flatnonzero(is_counted).tolist():
        own = recording[row]
        counts = words.count(steps[row]) if words.tallies else counts_of((NOT_COUNTED, 0, *tallies[row][:-1]))
        place = {"Labels": f"<{labels[row]}>"} if labels[row] else {}
        place |= {"File": block.columns.recordings[own], "Channel": block.columns.channels[own]}
        about = tuple(f"{key}: {_folded(value, flags)}" for key, value in place.items())
        aligned = partial(_already_aligned, alignment, steps[row])
        found[own].sentences.append(Sentence(speakers[row], "", about, counts, aligned))
    return found, 0 if has_gaps else int((sentence >= len(rows)).sum())


def of_segments(
    pairing: Pairing[Transcript], options: WordOptions, flags: Flags, warnings: list[str]
) -> Iterator[Sentence]:
    """Each reference segment that is scored, and for asclite each gap between them."""
    has_gaps = flags.tool == "asclite" and "-noisg" not in flags and Kind.GAP not in pairing.reference.kinds
    found, numbers, left_out = dict[int, _Recording](), Counter[str](), 0
    for chosen in in_blocks(pairing):
        recordings, words = _of_block(block_of(pairing, chosen), options, flags, has_gaps)
        found.update(zip(chosen, recordings, strict=True))
        left_out += words
    for index in range(len(found)):
        warnings += found[index].warnings
        for sentence in found[index].sentences:
            yield sentence._replace(id=f"{sentence.speaker}-{numbers[sentence.speaker]:03}")
            numbers[sentence.speaker] += 1
    total = WordCounts.pool(each.counts for each in found.values())
    warnings += (each.replace("--overlap", "-overlap") for each in total.cautions())
    if left_out:
        warnings.append(f"{left_out:,} word(s) between the reference's segments were not scored")
