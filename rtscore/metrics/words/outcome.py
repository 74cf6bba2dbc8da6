"""From the paths of an alignment to a recording's score: operations, counts, slices and lists."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from rtscore.align.graph import Path
from rtscore.metrics.settings import WordSettings
from rtscore.metrics.words import beyond
from rtscore.metrics.words.counts import UtteranceCounts, WordCounts
from rtscore.metrics.words.groups import Scored
from rtscore.metrics.words.side import Side
from rtscore.model.alignment import Alignment, Codes, Operation
from rtscore.model.facets import OVERLAP, SPEAKER, share_out
from rtscore.model.result import Score
from rtscore.model.table import Labels
from rtscore.model.times import FOREVER, Flags, Integers, Intervals
from rtscore.model.transcript import Kind


def _completes(fragment: Any, word: Any) -> Flags:
    rank = np.where(fragment["fragment"] == 1, word["rank"], word["reversed_rank"])
    return np.asarray((fragment["low"] <= rank) & (rank < fragment["high"]))


def _operations(reference: Side, hypothesis: Side, ours: Codes, theirs: Codes) -> Any:
    """The array form of `align.comparison.compare`."""
    left, right = reference.nodes.take(ours), hypothesis.nodes.take(theirs)
    same = (left["word"] == right["word"]) | np.where(
        left["fragment"] > 0, _completes(left, right), _completes(right, left)
    )
    cases = {
        Operation.OPTIONAL: ((ours < 0) | (theirs < 0)) & (left["optional"] | right["optional"]),
        Operation.INSERTION: ours < 0,
        Operation.DELETION: theirs < 0,
        Operation.SUBSTITUTION: ~same,
        Operation.SPEAKER_ERROR: left["speaker"] != right["speaker"],
    }
    return np.select(list(cases.values()), list(cases), Operation.CORRECT).astype(np.int8)


def _owners(reference: Side, ours: Codes, path: Integers, time: Integers) -> Integers:
    """An insertion goes to the previous or next reference word on its path, whichever's segment is nearer in time."""
    steps, has_word = np.arange(len(ours)), ours >= 0
    previous = np.maximum.accumulate(np.where(has_word, steps, -1))
    following = np.minimum.accumulate(np.where(has_word, steps, len(ours))[::-1])[::-1]
    following = np.where(following < len(ours), following, -1)
    start, end = (np.append(each, 0)[ours] for each in (reference.segment_start, reference.segment_end))
    before, after = (
        np.where(
            (each >= 0) & (path[each] == path),
            np.maximum(start[each] - time, time - end[each]).clip(0),
            4 * FOREVER,
        )
        for each in (previous, following)
    )
    return np.where(
        np.minimum(before, after) == 4 * FOREVER, -1, np.where(before <= after, previous, following)
    )


def _assembled(reference: Side, hypothesis: Side, paths: Sequence[Path]) -> Alignment:
    ours, theirs = (
        np.concatenate([np.empty(0, np.int32), *(path[side] for path in paths)]) for side in (0, 1)
    )
    path = np.arange(len(paths)).repeat([len(each.reference) for each in paths])
    is_step = (ours >= 0) | (theirs >= 0)
    ours, theirs, path = ours[is_step], theirs[is_step], path[is_step]
    time = np.where(theirs >= 0, hypothesis.nodes["time"][theirs], reference.nodes["time"][ours])
    owner = _owners(reference, ours, path, time)
    if len(paths) > 1:
        # Paths are merged by time, each staying in its own order.
        moments, rank = np.unique(time, return_inverse=True)
        order = np.argsort(
            np.maximum.accumulate(rank + path * len(moments)) - path * len(moments), kind="stable"
        )
        ours, theirs, owner = ours[order], theirs[order], np.append(np.argsort(order), -1)[owner[order]]
    operation = _operations(reference, hypothesis, ours, theirs)
    return Alignment(reference.words, hypothesis.words, operation, ours, theirs, owner.astype(np.int32))


@dataclass(frozen=True)
class Transcription:
    """A recording's alignment, and what can be read from it."""

    alignment: Alignment
    settings: WordSettings
    # What the metric adds to JSON, such as `mapping`. The entries also read as attributes.
    found: dict[str, Any] = field(default_factory=dict)
    # The steps' shares in the measures of `beyond/`.
    tallies: dict[str, beyond.Tally] = field(default_factory=dict)

    def __getattr__(self, name: str) -> Any:
        if name not in vars(self).get("found", ()):
            raise AttributeError(f"this recording's score has no {name!r}")
        return self.found[name]

    def count(self, steps: Integers) -> WordCounts:
        operation = self.alignment.operation[steps]
        correct, substitutions, deletions, insertions, speaker_errors, _ = np.bincount(
            operation, minlength=len(Operation)
        ).tolist()
        # sclite also counts an optional hypothesis word that it passes over, as a correct reference word.
        counted = (self.alignment.reference[steps] >= 0) | (self.settings.ties == "sclite")
        correct += int((counted & (operation == Operation.OPTIONAL)).sum())
        wrong = substitutions + deletions + speaker_errors
        groups: dict[str, Any] = {name: tally(steps) for name, tally in self.tallies.items()}
        return WordCounts(
            correct + wrong,
            wrong + insertions,
            correct,
            substitutions,
            deletions,
            insertions,
            speaker_errors,
            **groups,
        )

    def talkers(self) -> Integers:
        """How many reference speakers are talking at each step's word. Without times, one."""
        alignment, rows = self.alignment, self.alignment.reference_words.rows
        has_word = alignment.reference >= 0
        if any("times" not in words.rows.facts for words, _ in alignment.sides()):
            if "times" not in rows.facts:
                return np.ones(len(alignment), np.int64)
            steps = np.where(alignment.owner >= 0, alignment.reference[alignment.owner], -1)
            time = np.append((alignment.reference_words.start + alignment.reference_words.end) >> 1, FOREVER)[
                steps
            ]
        else:
            time = np.empty(len(alignment), np.int64)
            time[has_word] = alignment.reference_words.midpoints(alignment.reference[has_word])
            time[~has_word] = alignment.hypothesis_words.midpoints(alignment.hypothesis[~has_word])
        turns = rows.turns
        spans = [
            Intervals(turns.start[mine], turns.end[mine]).union()
            for mine in (turns.speaker.codes == each for each in np.unique(turns.speaker.codes))
        ]
        begun, ended = (
            np.sort(np.concatenate([[FOREVER], *(each[side] for each in spans)])).searchsorted(
                time, side="right"
            )
            for side in (0, 1)
        )
        return np.asarray(np.maximum(begun - ended, has_word))

    def split(self, facets: Sequence[str]) -> dict[tuple[str, ...], WordCounts]:
        alignment, words = self.alignment, self.alignment.reference_words
        rows = np.append(words.row, -1)[
            np.where(alignment.owner >= 0, alignment.reference[alignment.owner], -1)
        ]
        speakers = Labels(np.append(words.rows.speaker.codes, -1)[rows], words.rows.speaker.names)
        talkers = self.talkers() if OVERLAP in facets else rows
        return {
            values: self.count(steps)
            for values, steps in share_out(facets, words.rows, rows, speakers, talkers).items()
        }

    def summary(self) -> dict[str, Any]:
        if "speakers" not in self.alignment.reference_words.rows.facts:
            return self.found
        return self.found | {
            "speakers": {name: counts.as_dict() for (name,), counts in self.split([SPEAKER]).items()}
        }

    def mistakes(self) -> Counter[tuple[str | None, str | None]]:
        """How often each reference word became each hypothesis word. None is a deletion's or an insertion's other half."""
        alignment = self.alignment
        wrong = alignment.is_error & (alignment.operation != Operation.SPEAKER_ERROR)
        sides = []
        for words, tokens in alignment.sides():
            texts = iter(words.texts(tokens[wrong & (tokens >= 0)]))
            sides.append([next(texts) if token >= 0 else None for token in tokens[wrong].tolist()])
        return Counter(zip(*sides, strict=True))


def _utterances(alignment: Alignment) -> UtteranceCounts | None:
    words = alignment.reference_words
    if "times" not in words.rows.facts and len(words.rows) <= 1:
        return UtteranceCounts(1, int(alignment.is_error.any()))
    if Kind.WORD in words.rows.kinds:
        return None
    owned = alignment.owner >= 0
    rows = words.row[alignment.reference[alignment.owner[owned]]]
    return UtteranceCounts(len(np.unique(rows)), len(np.unique(rows[alignment.is_error[owned]])))


def conclude(scored: Scored, paths: Iterable[Path], settings: WordSettings, **found: Any) -> Score:
    paths = list(paths)
    alignment = _assembled(scored.reference, scored.hypothesis, paths)
    details = Transcription(alignment, settings, found, beyond.tallies(alignment, settings))
    gaps = [gap for path in paths for gap in path.gaps]
    counts = replace(
        details.count(np.arange(len(alignment))),
        unproven_groups=len(gaps),
        cost_gap=sum(gaps),
        skipped_words=scored.skipped_words,
        utterance_counts=_utterances(alignment),
    )
    return Score(counts, details, scored.warnings + _clock_warning(scored, counts, settings))


def _clock_warning(scored: Scored, counts: WordCounts, settings: WordSettings) -> tuple[str, ...]:
    """Say so if the words are largely right and only their times are not."""
    constrained = settings.collar is not None or scored.reference_group is not None
    if (
        not constrained
        or counts.reference_words < 4
        or 2 * counts.correct + 2 * counts.speaker_errors > counts.reference_words
    ):
        return ()
    from rapidfuzz.distance import LCSseq

    sides = scored.reference, scored.hypothesis
    if any("times" not in side.words.rows.facts for side in sides):
        return ()
    ours, theirs = (side.in_time_order()[:20_000] for side in sides)
    blocks = LCSseq.editops(
        scored.reference.nodes["word"][ours].tolist(), scored.hypothesis.nodes["word"][theirs].tolist()
    )
    lags = [
        scored.hypothesis.anchor[theirs[block.b : block.b + block.size]]
        - scored.reference.anchor[ours[block.a : block.a + block.size]]
        for block in blocks.as_matching_blocks()
    ]
    lag = np.concatenate(lags) / 1e6
    if len(lag) < 0.4 * len(ours) or abs(median := float(np.median(lag))) < max(settings.collar or 0, 1):
        return ()
    return (
        f"{scored.reference.words.rows.recording[0]}: the two sides seem to be on different clocks, with the hypothesis "
        f"about {abs(median):.1f} s {'late' if median > 0 else 'early'}. Correct the times, or pass --collar inf",
    )
