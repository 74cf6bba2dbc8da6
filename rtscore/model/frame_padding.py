"""Padding: the last frames of a chunk, as far as all their scores are one filler. Arrays are columns × frames."""

import numpy as np

from rtscore.model.arrays import Array

# A logit of 0, and its sigmoid, just reach the usual thresholds.
_ZERO_LOGIT, _ITS_SIGMOID = 0, 0.5
# With fewer different scores, such as decisions, any of them may be meant.
_FINE_SCORES = 16
_SAMPLE = 10_000
# A validation loop has many thousands of chunks, and none of them must be misjudged by chance.
NO_CHANCE = 1e-6


def length_before(filler: float, scores: Array) -> int:
    return int(np.flatnonzero((scores != filler).any(axis=0)).max(initial=-1)) + 1


def _is_no_score(filler: float, core: Array, padding: Array) -> bool:
    """Whether a model that gives `core` would not give the filler so often in a row."""
    sample = core[:, :: core.shape[1] // _SAMPLE + 1]
    kinds = len(np.unique(sample))
    return bool(kinds > _FINE_SCORES and max(1 / kinds, np.mean(sample == filler)) ** padding.size < NO_CHANCE)


def silence_padding(scores: Array) -> None:
    """In place, where it would count as speech of everybody. A batch has its chunks first."""
    if not scores.size:
        return
    chunks = scores.reshape(-1, *scores.shape[-2:])
    for filler, silence in ((_ZERO_LOGIT, -np.inf), (_ITS_SIGMOID, 0)):
        for chunk in (chunks[at] for at in np.flatnonzero((chunks[..., -1] == filler).all(axis=1))):
            are_logits = chunk.min() < 0
            if are_logits == (filler == _ZERO_LOGIT) and (are_logits or chunk.max() <= 1):
                core, padding = np.split(chunk, [length_before(filler, chunk)], axis=1)
                if _is_no_score(filler, core, padding):
                    padding[:] = silence
