"""Padding: the last frames of a chunk, or a whole column, where all scores are one filler.

Arrays here have their frames last, and their columns before those.
"""

import math
from typing import NamedTuple

import numpy as np

from rtscore.model.arrays import Array
from rtscore.model.errors import InputError
from rtscore.model.times import Flags, Integers

# With fewer different scores, such as decisions, any of them may be meant.
_FINE_SCORES = 16
# A score that so many of the other frames have is one that the model gives.
_USUAL_SHARE = 0.01
_SAMPLE = 10_000
# No threshold on logits is as low.
_FAR_BELOW = -8
# Enough for bfloat16.
_ROUNDING = 2**-8
# A validation loop has many thousands of chunks, and none of them must be refused by chance.
NO_CHANCE = 1e-6
CUT_IT_OFF = "Cut it off, or give Frames each chunk's number of real frames as lengths, on both sides"


class Padding(NamedTuple):
    filler: float
    # The lowest of the other scores.
    lowest: float
    fills_frames: bool

    def may_be_speech(self, threshold: float, are_probabilities: bool) -> bool:
        """At this threshold, or at another that might be tried. One of 0 on probabilities asks for all frames."""
        return self.filler > max(self.lowest, _FAR_BELOW) or (self.filler >= threshold and not are_probabilities)

    def refusal(self, harm: str, origin: str) -> InputError:
        if self.fills_frames:
            found, remedy = "the last frames of some scores are", f"{CUT_IT_OFF}. If they are real, lengths says so too"
        else:
            found, remedy = "a column of some scores is", "Leave it out, or fill it with a score below all others"
        return InputError(f"{found} all {self.filler:g}, as padding is, and would {harm}. {remedy}", origin)


def length_before(filler: float, scores: Array) -> int:
    return int(np.flatnonzero((scores != filler).any(axis=0)).max(initial=-1)) + 1


def is_real(scores: Array, lengths: Integers | int) -> Flags:
    """By chunk and frame."""
    return np.arange(scores.shape[-1]) < np.reshape(lengths, (-1, 1, 1)[-scores.ndim :])


def _is_filler(score: float, columns: int) -> bool:
    """A whole number that is not above 0, or what a sigmoid or a softmax makes of zeros."""
    shares = (0.5, 1 / columns) if columns > 1 else (0.5,)
    made = (*shares, *map(math.log, shares))
    return (score <= 0 and score == np.floor(score)) or any(
        math.isclose(score, each, rel_tol=_ROUNDING) for each in made
    )


def _padding_with(filler: float, chunks: Array, is_given: Flags, has_lengths: bool) -> Padding | None:
    is_filler = (chunks == filler) | ~is_given
    in_column = is_filler.all(axis=-1, keepdims=True)
    at_end = np.logical_and.accumulate(is_filler.all(axis=-2, keepdims=True)[..., ::-1], axis=-1)[..., ::-1]
    at_end = at_end & is_given & (not has_lengths)
    is_padding = (in_column | at_end) & is_given
    real = chunks[np.broadcast_to(is_given & ~is_padding, chunks.shape)]
    kinds = len(np.unique(real[:: len(real) // _SAMPLE + 1]))
    if kinds <= _FINE_SCORES or (share := np.mean(real == filler)) > _USUAL_SHARE:
        return None
    # A score that is held for some frames comes by one chance, and not by one for each.
    held_for = len(real) / (np.count_nonzero(real[1:] != real[:-1]) + 1)
    stretches = np.count_nonzero(is_padding) / held_for
    is_no_chance = max(1 / kinds, share) ** stretches < NO_CHANCE
    return Padding(filler, float(real.min()), bool(at_end.any())) if is_no_chance else None


def paddings_of(scores: Array, lengths: Integers | None) -> list[Padding]:
    """Those that are no output of a model, as the other scores of all chunks show. `lengths` say what is real."""
    if not scores.size:
        return []
    chunks = scores.reshape(-1, *scores.shape[-2:])
    first, last = chunks[..., 0], chunks[..., -1]
    if lengths is not None:
        last = chunks[np.arange(len(chunks)), :, lengths - 1]
    is_constant = (first == last) | (last == last[:, :1]).all(axis=1, keepdims=True)
    fillers = [each for each in np.unique(last[is_constant]).tolist() if _is_filler(each, chunks.shape[1])]
    is_given = is_real(chunks, chunks.shape[-1] if lengths is None else lengths)
    found = (_padding_with(each, chunks, is_given, lengths is not None) for each in fillers)
    return [each for each in found if each]
