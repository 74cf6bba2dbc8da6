"""Numbers that are close together push each other out of line, and some of their words then pair by chance.

So both sides are read on from a number, for as long as they say the same. Such a stretch is whole if its right words
pair only with one another. All of its errors would then go if both sides were spelt alike.
"""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from rtscore.metrics.words.causes.numbers import Digits
from rtscore.metrics.words.causes.spelt import NEAR, Match, is_in_reach
from rtscore.model.arrays import changes

# How many places are reached from a number, in either direction.
_MOST_PLACES = 40
# Between two numbers there may be `NEAR` words, of which those that pair with each other count for so many.
_PAIR = 4

# A row of the reference, and one of the hypothesis.
_Place = tuple[int, int]
# What may say the number of each doubtful word with digits.
Candidates = Mapping[int, list[Match]]


class Stretches:
    def __init__(self, reference: Digits, hypothesis: Digits) -> None:
        self.digits, self.sides = (reference, hypothesis), (reference.ours, hypothesis.ours)
        words = [each.words for each in self.sides]
        steps = max(each.step.max() for each in words) + 1
        ours, theirs = (np.bincount(each.step, ~each.is_wrong, steps) > 0 for each in words)
        self.is_paired = [(ours & theirs)[each.step] for each in words]
        # Each side's running sum of the steps at which it is paired.
        self.sums = [
            np.append(0, np.cumsum((each.step + 1) * (is_paired & changes(each.step)))).data
            for each, is_paired in zip(words, self.is_paired, strict=True)
        ]

    def _lead(self, row: int, other: int) -> int:
        """Before these rows. It is the same at both ends of a whole stretch."""
        return self.sums[0][row] - self.sums[1][other]

    def _ends(self, first: _Place, by: int) -> dict[int, _Place]:
        """The farthest place up to which both sides say the same, forwards or backwards, for each lead."""
        ours, theirs = self.sides
        reached, since_number, ends = [first], {first: 0}, [first]
        for end in reached:
            if len(reached) > _MOST_PLACES or not (ours.goes_on(end[0], by) and theirs.goes_on(end[1], by)):
                continue
            row, other = end[0] + by, end[1] + by
            found = dict.fromkeys(self.digits[0].past_a_number(row, other, by), 0)
            found |= {(one, two): 0 for two, one in self.digits[1].past_a_number(other, row, by)}
            ends += found
            if ours.is_same(row, theirs, other) and since_number[end] < NEAR:
                is_pair = ours.step[row] == theirs.step[other] and not ours.is_free[row]
                # The words that the English normaliser made one of share a step, and count as one.
                size = (_PAIR if is_pair else 1) * (ours.step[row] != ours.step[end[0]])
                found.setdefault((row, other), since_number[end] + size)
                ends += [] if is_pair else [(row, other)]
            reached += [each for each in found if each not in since_number]
            since_number = found | since_number
        ends.sort(key=lambda end: by * sum(end))
        return {self._lead(row + (by > 0), other + (by > 0)): (row, other) for row, other in ends}

    def _whole(self, ours: range, theirs: range) -> Iterator[Match]:
        firsts = self._ends((ours[0], theirs[0]), -1)
        for lead, (row, other) in self._ends((ours[-1], theirs[-1]), 1).items():
            if first := firsts.get(lead):
                yield Match(range(first[0], row + 1), range(first[1], other + 1))

    def _wrong_words(self, stretch: Match) -> int:
        return sum(side.is_free[row] for side, rows in zip(self.sides, stretch, strict=True) for row in rows)

    def _found(self, candidates: Sequence[Candidates]) -> Iterator[Match]:
        """The best around each number that none has taken in yet."""
        covered: tuple[set[int], set[int]] = set(), set()
        for side, own in enumerate(candidates):
            for row in (row for row in own if row not in covered[side]):
                matches = (each[::-1] if side else each for each in own[row] if self.digits[side].differs(each))
                stretches = (
                    stretch
                    for each in matches
                    if is_in_reach(Match(*each), *self.sides)
                    for stretch in self._whole(*each)
                )
                if best := max(stretches, key=self._wrong_words, default=None):
                    covered[0].update(best.ours)
                    covered[1].update(best.theirs)
                    yield best

    def excuse(self, candidates: Sequence[Candidates]) -> None:
        """Where two want the same words, the one with more wrong words has them."""
        for stretch in sorted(self._found(candidates), key=self._wrong_words, reverse=True):
            parts = [slice(rows.start, rows.stop) for rows in stretch]
            if not any(side.in_stretch[rows].any() for side, rows in zip(self.sides, parts, strict=True)):
                for side, is_paired, rows in zip(self.sides, self.is_paired, parts, strict=True):
                    side.in_stretch[rows], side.free[rows] = ~is_paired[rows], False
