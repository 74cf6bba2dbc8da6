"""Counting the edits between plain texts: those that have no alternatives, optional words or fragments.

The counts are those of the alignment that would be made. RapidFuzz gives them where it can and the texts are few, since
Numba takes as long to load as fifty thousand sentences take to count. Otherwise a kernel does.
"""

from collections.abc import Hashable, Sequence
from functools import cache
from typing import TYPE_CHECKING, NamedTuple, TypeVar

import numpy as np
from rapidfuzz.distance import Levenshtein

from rtscore.align.loading import are_enough_for_kernels
from rtscore.align.ragged import Ragged
from rtscore.metrics.words.conventions import Ties
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import COSTS
from rtscore.model.alignment import Codes
from rtscore.model.times import Flags, Integers
from rtscore.model.transcript import OPEN
from rtscore.text.lexicon import Lexicon

if TYPE_CHECKING:
    from rtscore.align.numbering import Numbered

Number = TypeVar("Number", int, Integers)
# Correct words, substitutions, deletions and insertions.
Edits = tuple[int, int, int, int]

# RapidFuzz's choice among equal alignments, which is jiwer's. It first matches what both texts begin and end with.
_AS_JIWER = "jiwer"
_JIWERS_PLACES = 3, 1, 0, 2
# Past these, a table is quicker in RapidFuzz's parallel bits, and within the band of a `PairTable`.
_MOST_CELLS_AS_JIWER, _MOST_CELLS = 1 << 18, 1 << 24


class Counting(NamedTuple):
    """The names of the costs, and of the choice among ties."""

    costs: str
    ties: str

    @classmethod
    def of(cls, options: WordOptions, is_untimed_wer: bool) -> "Counting":
        return cls(options.costs, _AS_JIWER if is_untimed_wer and options.follows_jiwer else options.ties)

    def edits(
        self, cost: Number, substitutions: Number, said: Number, heard: Number
    ) -> tuple[Number, Number, Number, Number]:
        """The rest follows from the lengths of the two sides."""
        costs = COSTS[self.costs]
        deletions = ((cost - substitutions * costs.substitution) // costs.skip + said - heard) // 2
        return said - substitutions - deletions, substitutions, deletions, deletions + heard - said


class Counted(NamedTuple):
    # A column for each pair: what `count_pair` gives.
    counts: Integers
    # The pairs that need an alignment, whose columns mean nothing.
    is_left: Flags


@cache
def _step_values(counting: Counting) -> Integers:
    from rtscore.align.chains import step_values
    from rtscore.align.pairwise import DELETE, INSERT, PAIR, TIES

    if counting.ties == _AS_JIWER:
        places = _JIWERS_PLACES
    elif TIES[counting.ties].fewest_substitutions:
        places = 0, 0, 0, 0
    else:
        place = TIES[counting.ties].preference.index
        places = place(PAIR), place(PAIR), place(DELETE), place(INSERT)
    return step_values(COSTS[counting.costs].substitution, COSTS[counting.costs].skip, places)


def _by_kernel(words: Codes, spans: Integers, longest: int, counting: Counting) -> Integers:
    from rtscore.align.chains import count_edits

    row, found = np.empty(longest + 1, np.int64), np.empty((2, spans.shape[1]), np.int64)
    count_edits(words, spans, _step_values(counting), counting.ties == _AS_JIWER, row, found)
    return found


def unpaired_as_jiwer(references: Ragged[np.int32], hypotheses: Ragged[np.int32]) -> tuple[Flags, Flags]:
    """Which words jiwer deletes from each reference, and which it inserts from the hypothesis beside it."""
    words, middle = np.concatenate([references.values, hypotheses.values]), len(references.values)
    spans = np.array([references.edges[:-1], references.edges[1:], hypotheses.edges[:-1], hypotheses.edges[1:]])
    spans[2:] += middle
    is_unpaired, said, heard = np.zeros(len(words), bool), references.sizes, hypotheses.sizes
    if are_enough_for_kernels(len(said)):
        from rtscore.align.chains import trace_edits

        is_small, steps = said * heard <= _MOST_CELLS_AS_JIWER, _step_values(Counting("unit", _AS_JIWER))
        row, choices = np.empty(said.max(initial=0) + 1, np.int64), np.empty(_MOST_CELLS_AS_JIWER, np.uint8)
        trace_edits(words, spans.compress(is_small, axis=1), steps, row, choices, is_unpaired)
        spans = spans[:, ~is_small]
    listed = words.tolist() if spans.size else []
    unpaired = [
        ours + edit[1] if edit[0] == "delete" else theirs + edit[2]
        for ours, our_end, theirs, their_end in spans.T.tolist()
        for edit in Levenshtein.editops(listed[ours:our_end], listed[theirs:their_end]).as_list()
        if edit[0] != "replace"
    ]
    is_unpaired[unpaired] = True
    return is_unpaired[:middle], is_unpaired[middle:]


def least_cost(ours: Sequence[Hashable], theirs: Sequence[Hashable], counting: Counting) -> int:
    costs = COSTS[counting.costs]
    return Levenshtein.distance(ours, theirs, weights=(costs.skip, costs.skip, costs.substitution))


def edits_between(ours: Sequence[Hashable], theirs: Sequence[Hashable], counting: Counting) -> Edits | None:
    """None if they are so long that aligning them is quicker."""
    said, heard = len(ours), len(theirs)
    if counting.ties == _AS_JIWER:
        steps = [step[0] for step in Levenshtein.editops(ours, theirs).as_list()]
        substitutions, deletions = steps.count("replace"), steps.count("delete")
        return said - substitutions - deletions, substitutions, deletions, deletions + heard - said
    if said * heard > _MOST_CELLS:
        return None
    if counting.ties == Ties.FEWEST_SUBSTITUTIONS:
        # A substitution costs a little more, too little to add up to a whole cost.
        costs, whole = COSTS[counting.costs], said + 1
        weights = costs.skip * whole, costs.skip * whole, costs.substitution * whole + 1
        cost, substitutions = divmod(Levenshtein.distance(ours, theirs, weights=weights), whole)
    else:
        both = [*ours, *theirs]
        number = dict(zip(both, range(len(both)), strict=True))
        words = np.fromiter(map(number.__getitem__, both), np.int32, len(both))
        spans = np.array([0, said, said, said + heard]).reshape(4, 1)
        (cost,), (substitutions,) = _by_kernel(words, spans, said, counting).tolist()
    return counting.edits(cost, substitutions, said, heard)


def count_spans(words: Codes, spans: Integers, counting: Counting) -> Counted:
    """The four kinds of step. A column of `spans` has a pair's reference, and then its hypothesis."""
    said, heard = spans[1] - spans[0], spans[3] - spans[2]
    is_left = said * heard > _MOST_CELLS_AS_JIWER
    spans = np.where(is_left, 0, spans)
    if are_enough_for_kernels(len(said), will_load=counting.ties not in (_AS_JIWER, Ties.FEWEST_SUBSTITUTIONS)):
        cost, substitutions = _by_kernel(words, spans, int(said.max()), counting)
        return Counted(np.array(counting.edits(cost, substitutions, said, heard)), is_left)
    listed = words.tolist()
    found = [edits_between(listed[a:b], listed[c:d], counting) for a, b, c, d in spans.T.tolist()]
    return Counted(np.array(found, np.int64).reshape(-1, 4).T, is_left)


def count_pair(
    said: str, heard: str, lexicon: Lexicon, counting: Counting, our_markup: bool = False, their_markup: bool = False
) -> tuple[int, int, int, int, int] | None:
    """The edits of two prepared texts, and the reference's `characters_among`. None if they need an alignment."""
    ours, theirs = lexicon.plain_words(said, our_markup), lexicon.plain_words(heard, their_markup)
    if ours is None or theirs is None or (edits := edits_between(ours, theirs, counting)) is None:
        return None
    return *edits, 0 if said.isascii() else lexicon.characters_among(ours)


def _words_of(said: list[str], heard: list[str], markup: Flags, lexicon: Lexicon) -> "Numbered":
    """What `Lexicon.spelt` makes of each text. It sees each distinct piece once."""
    from rtscore.align.numbering import numbered, replaced

    pieces, readings = numbered(said, heard), sorted({bool(markup.all()), bool(markup.any())})
    every = " ".join(pieces.distinct)
    if lexicon.leaves_alone(every, readings[-1]) and every.isprintable():
        return pieces
    if len(readings) > 1:
        # A piece may be read in two ways, so it has two numbers.
        pieces.numbers[markup.repeat(np.diff(pieces.edges))] += len(pieces.distinct)
    return replaced(pieces, [lexicon.spelt(piece, marked) for marked in readings for piece in pieces.distinct])


def _in_each_text(words: "Numbered", is_counted: Sequence[int]) -> Integers:
    """How many of each text's words are among some distinct ones."""
    if not any(is_counted):
        return np.zeros(len(words.edges) - 1, np.int64)
    return np.diff(np.flatnonzero(np.array(is_counted, bool)[words.numbers]).searchsorted(words.edges))


def _count_together(words: "Numbered", options: WordOptions, counting: Counting) -> Counted:
    """The first half of the texts against the second."""
    size = len(words.edges) // 2
    first, last = words.edges[:-1], words.edges[1:]
    if options.count_spaces:
        first = np.minimum(first + 1, last)
    said, heard = (last - first).reshape(2, size)
    is_left = said * heard > (_MOST_CELLS_AS_JIWER if counting.ties == _AS_JIWER else _MOST_CELLS)
    if OPEN in words.distinct:
        is_left |= _in_each_text(words, [each == OPEN for each in words.distinct]).reshape(2, size).any(axis=0)
    spans = np.array([first[:size], last[:size], first[size:], last[size:]])
    spans[:, np.flatnonzero(is_left)] = 0
    cost, substitutions = _by_kernel(words.numbers, spans, int(said.max()), counting)
    characters = np.zeros(size, np.int64)
    if not "".join(words.distinct).isascii():
        characters = _in_each_text(words, [options.lexicon.characters_among([each]) for each in words.distinct])[:size]
    return Counted(np.array([*counting.edits(cost, substitutions, said, heard), characters], np.int32), is_left)


def count_pairs(said: list[str], heard: list[str], markup: Flags, options: WordOptions, counting: Counting) -> Counted:
    """`count_pair` for many. `markup` is of all that is said and then of all that is heard."""
    size = len(said)
    if are_enough_for_kernels(size, will_load=counting.ties not in (_AS_JIWER, Ties.FEWEST_SUBSTITUTIONS)):
        counts, is_left = _count_together(_words_of(said, heard, markup, options.lexicon), options, counting)
    else:
        counts, is_left = np.zeros((5, size), np.int64), np.ones(size, bool)
    left, lexicon = np.flatnonzero(is_left), options.lexicon
    found = {
        pair: counted
        for pair, ours, theirs in zip(left.tolist(), markup[left].tolist(), markup[left + size].tolist(), strict=True)
        if (counted := count_pair(said[pair], heard[pair], lexicon, counting, ours, theirs))
    }
    if found:
        counts.T[list(found)], is_left[list(found)] = list(found.values()), False
    return Counted(counts, is_left)
