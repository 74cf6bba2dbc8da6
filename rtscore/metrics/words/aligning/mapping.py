"""Mapping the speakers of two sides one to one, given how much aligning each two would save."""

from collections.abc import Callable, Sequence

import numpy as np

from rtscore.align.matching import best_matching
from rtscore.align.ragged import Ragged
from rtscore.metrics.assignment import cheapest_assignment
from rtscore.metrics.diarization import partners
from rtscore.metrics.mapping import best_mapping as with_tie_break
from rtscore.metrics.words.aligning.selection import Selection
from rtscore.metrics.words.conventions import Ties
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import Speakers
from rtscore.model.times import FOREVER, SECOND, Integers, Intervals

# Past this many pairs of speakers, SciPy repays the time that it takes to import.
_MANY_PAIRS = 20_000
# In `nearness`, a gap counts up to the first. Any time together outweighs the gaps of all pairs.
_FAR = 60 * SECOND
_ALL_GAPS = _FAR * 1000


def _as_meeteval(savings: Integers, said: Sequence[int], heard: Sequence[int]) -> dict[int, int]:
    """meeteval hands SciPy a square matrix of errors, and SciPy's choice among ties decides its split of them."""
    errors = np.zeros((max(savings.shape),) * 2, np.int64)
    errors[: len(said)] += np.array(said)[:, None]
    errors[:, : len(heard)] += np.array(heard)
    errors[: len(said), : len(heard)] -= savings
    pairs = zip(*(each.tolist() for each in cheapest_assignment(errors)), strict=True)
    return {row: column for row, column in pairs if row < len(said) and column < len(heard)}


def _weighted_pairs(savings: Integers) -> list[tuple[int, int, int]]:
    rows, columns = savings.nonzero()
    return list(zip(rows.tolist(), columns.tolist(), savings[rows, columns].tolist(), strict=True))


def may_have_equals(mapping: dict[int, int], savings: Integers) -> bool:
    """A best mapping has none if a slight handicap on its pairs changes nothing."""
    return mapping != best_matching(
        (row, column, (weight << 8) - (mapping.get(row) == column)) for row, column, weight in _weighted_pairs(savings)
    )


def sole_mappings(savings: Sequence[Integers], ours: Speakers, theirs: Speakers) -> dict[int, dict[int, int]]:
    """By recording, where speakers are few and one mapping is the only best. They have their numbers in the block."""
    few = [recording for recording, table in enumerate(savings) if table.size <= partners.FEW**2]
    if not few:
        return {}
    cells = Ragged.of([savings[recording].ravel() for recording in few])
    recording = np.array(few)[cells.owner]
    first_row, first_column = ours.recording.searchsorted(recording), theirs.recording.searchsorted(recording)
    row, column = np.divmod(cells.places(), np.bincount(theirs.recording)[recording])
    weights = partners.Weights(first_row + row, first_column + column, cells.values).take(cells.values > 0)
    found = partners.sole_partners(weights, ours.recording, theirs.recording, len(savings))
    partner, is_settled = (each.tolist() for each in found)
    return {
        recording: {row: partner[row] for row in ours.of_recordings[recording] if partner[row] >= 0}
        for recording in few
        if is_settled[recording]
    }


def nearness(selection: Selection, lag: Integers, speaker: int, label: int) -> int:
    """How long a speaker and a label of the block talk together, and then how near they come."""
    reference, hypothesis = selection.sides
    said, heard = reference.speakers.streams[speaker], hypothesis.speakers.streams[label]
    ours = Intervals(reference.segment_start[said], reference.segment_end[said]).union()
    theirs = Intervals(hypothesis.segment_start[heard] - lag[heard], hypothesis.segment_end[heard] - lag[heard]).union()
    either = Intervals(*map(np.append, ours, theirs)).union()
    said_time, heard_time, any_time = (int((each.end - each.start).sum()) for each in (ours, theirs, either))
    after = ours.end.searchsorted(theirs.start)
    gaps = np.minimum(
        np.append(ours.start, FOREVER)[after] - theirs.end, theirs.start - np.append(ours.end, -FOREVER)[after - 1]
    )
    return (said_time + heard_time - any_time) * _ALL_GAPS + _FAR - int(gaps.min().clip(0, _FAR))


def best_mapping(
    savings: Integers,
    said: Sequence[int],
    heard: Sequence[int],
    options: WordOptions,
    tie_break: Callable[[int, int], int] | None = None,
) -> dict[int, int]:
    """`said` and `heard` are how many words each speaker has. `tie_break` weighs the pairs of equal mappings."""
    if np.count_nonzero(savings) > _MANY_PAIRS:
        pairs = zip(*(each.tolist() for each in cheapest_assignment(-savings)), strict=True)
        return {row: column for row, column in pairs if savings[row, column]}
    weights = _weighted_pairs(savings)
    mapping = best_matching(weights)
    if options.ties is Ties.MEETEVAL:
        if max(savings.shape) <= 100 and may_have_equals(mapping, savings):
            return _as_meeteval(savings, said, heard)
    elif tie_break and may_have_equals(mapping, savings):
        saved = {(row, column): weight for row, column, weight in weights}
        return with_tie_break(saved, {pair: tie_break(*pair) for pair in saved})
    return mapping
