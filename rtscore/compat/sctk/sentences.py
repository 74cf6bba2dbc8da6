"""The engine's alignments, shared out among the sentences that sclite and asclite count."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from rtscore.compat.sctk.flags import Flags
from rtscore.compat.verbatim import revealed
from rtscore.formats.stm import GAP_SPEAKER
from rtscore.metrics.words.aligning.selection import Selection, selected_words
from rtscore.metrics.words.alignments.assembly import conclude
from rtscore.metrics.words.alignments.transcription import Transcription
from rtscore.metrics.words.blocks import block_of
from rtscore.metrics.words.counts import WordCounts
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.utterances import count_utterances
from rtscore.metrics.words.wer import interleaved
from rtscore.model.alignment import IS_OPTIONAL, WORD_SHIFT, Alignment, Codes, Words
from rtscore.model.labels import group_rows
from rtscore.model.pairing import Pair, Pairing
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


def _steps_by_sentence(sentence_of_step: Integers) -> defaultdict[int, Integers]:
    order = np.argsort(sentence_of_step, kind="stable")
    sentences, first = np.unique(sentence_of_step[order], return_index=True)
    return defaultdict(lambda: order[:0], zip(sentences.tolist(), np.split(order, first[1:]), strict=False))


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


def _gaps(pair: Pair[Transcript]) -> Intervals:
    """The stretches of the UEM, or else of both sides' extent, that no reference segment covers."""
    region = pair.region
    if region is None:
        start, end = (
            np.concatenate(each) for each in zip(pair.reference.intervals, pair.hypothesis.intervals, strict=True)
        )
        region = Intervals.between(start.min(), end.max())
    edges = np.unique(np.concatenate([*region, *pair.reference.intervals]))
    is_gap = region.holds(edges[:-1]) & ~pair.reference.intervals.holds(edges[:-1])
    return Intervals(edges[:-1][is_gap], edges[1:][is_gap])


def _places_of_strays(selection: Selection, tokens: Codes, rows: Transcript, gaps: Intervals) -> Integers:
    """The sentence of each insertion that no reference word beside it can take. Gaps are numbered on from the rows."""
    if selection.segment_of_hypothesis is not None:
        return selection.segment_of_hypothesis[tokens]
    middle = selection.hypothesis.anchor[tokens]
    gap = gaps.start.searchsorted(middle, side="right") - 1
    places = np.where(gap < 0, 0, len(rows) + gap)
    # Of the segments that hold it, that of the speaker whose name is first.
    for _, mine in sorted(group_rows([rows.speaker]).items(), reverse=True):
        mine = mine[np.argsort(rows.start[mine], kind="stable")]
        # Of the speaker's segments that have begun, the one that runs on longest.
        ends = rows.end[mine]
        longest = mine[np.maximum.accumulate(np.where(ends == np.maximum.accumulate(ends), np.arange(len(ends)), 0))]
        begun = rows.start[mine].searchsorted(middle, side="right")
        places = np.where((begun > 0) & (middle < rows.end[longest[begun - 1]]), longest[begun - 1], places)
    return places


def _rows_as_asclite(alignment: Alignment, rows: Transcript) -> Integers:
    """Each step's segment, or -1. An insertion goes to that of the word before it in its group, if the two touch in
    time, or else to that of the word after it."""
    heard, steps = alignment.hypothesis_words, np.arange(len(alignment))
    start, end = (np.append(each, 0)[alignment.hypothesis] for each in (heard.start, heard.end))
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
    is_empty = rows.text == ""
    return np.asarray(is_empty & np.isin(group, group[~is_empty]))


def of_segments(
    pairing: Pairing[Transcript], options: WordOptions, flags: Flags, warnings: list[str]
) -> Iterator[Sentence]:
    """Each reference segment that is scored, and for asclite each gap between them."""
    has_gaps = flags.tool == "asclite" and "-noisg" not in flags and Kind.GAP not in pairing.reference.kinds
    numbers, scored, left_out = Counter[str](), [], 0
    for index in range(len(pairing.matches)):
        pair, selection = pairing.pair(index), selected_words(block_of(pairing, [index]), options, by_speaker=False)
        rows, score = pair.reference, conclude(selection, interleaved(selection, options), options).score(0)
        assert isinstance(score.details, Transcription) and isinstance(score.counts, WordCounts)
        alignment, gaps = score.details.alignment, _gaps(pair)
        warnings += score.warnings
        scored.append(score.counts)

        if flags.tool == "asclite" and len(rows):
            sentence = _rows_as_asclite(alignment, rows)
        else:
            sentence = np.append(alignment.reference_words.row, -1)[alignment.owning_token].astype(np.int64)
        strays = sentence < 0
        sentence[strays] = _places_of_strays(selection, alignment.hypothesis[strays], rows, gaps)
        steps = _steps_by_sentence(sentence)
        is_counted = rows.kind != Kind.IGNORED
        has_steps = np.isin(np.arange(len(rows)), sentence)
        if selection.skipped_rows is not None:
            is_counted &= ~selection.skipped_rows & (has_steps | ~_is_empty_among_words(rows))
        if pair.region is not None:
            is_counted &= pair.region.holds((rows.start + rows.end) >> 1) | has_steps
        speakers = {row: _folded(rows.speaker[row], flags) for row in np.flatnonzero(is_counted).tolist()}
        if has_gaps:
            speakers |= dict.fromkeys(range(len(rows), len(rows) + len(gaps.start)), GAP_SPEAKER)
        else:
            left_out += int((sentence >= len(rows)).sum())

        for row, speaker in speakers.items():
            labels = {"Labels": f"<{rows.labels[row]}>"} if row < len(rows) and rows.labels[row] else {}
            place = labels | {"File": pair.recording, "Channel": pair.channel}
            about = tuple(f"{key}: {_folded(value, flags)}" for key, value in place.items())
            name, counts = f"{speaker}-{numbers[speaker]:03}", score.details.count(steps[row])
            numbers[speaker] += 1
            yield Sentence(speaker, name, about, counts, partial(_already_aligned, alignment, steps[row]))
    warnings += (each.replace("--overlap", "-overlap") for each in WordCounts.pool(scored).cautions())
    if left_out:
        warnings.append(f"{left_out:,} word(s) between the reference's segments were not scored")
