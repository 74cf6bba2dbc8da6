"""From columns that are classes, of which one wins each frame, to a column for each speaker."""

from itertools import combinations
from math import comb

import numpy as np

from rtscore.model.arrays import Array
from rtscore.model.errors import InputError
from rtscore.model.times import Flags

_UNDER_HALF = np.nextafter(np.float32(0.5), np.float32(0))


def powersets_of(classes: int) -> list[tuple[int, int]]:
    """Each number of speakers that makes so many classes, and how many of them may talk at once."""
    fits = []
    for speakers in range(2, classes):
        size, at_once = 1 + speakers, 1
        while size < classes and at_once < speakers:
            at_once += 1
            size += comb(speakers, at_once)
        if size == classes and at_once > 1:
            fits.append((speakers, at_once))
    return fits


def _powerset_of(classes: int) -> tuple[int, int]:
    if len(fits := powersets_of(classes)) != 1:
        raise InputError(
            f"{'more than one' if fits else 'no'} powerset with overlap has {classes} classes. Turn them into a column "
            "for each speaker, or if they are non-speech and then one speaker each, say columns='classes'"
        )
    return fits[0]


def members(classes: int, *, is_powerset: bool) -> Flags:
    """Speakers × classes. Nobody comes first, then each speaker, then pairs in order, and so on, as in pyannote."""
    if classes < 2:
        raise InputError("classes need a column for non-speech and one for speech at least. Leave out columns")
    speakers, at_once = _powerset_of(classes) if is_powerset else (classes - 1, 1)
    sets = [each for size in range(at_once + 1) for each in combinations(range(speakers), size)]
    return np.array([[speaker in each for each in sets] for speaker in range(speakers)])


def by_speaker(classes: Array, holds: Flags, *, are_logits: bool) -> Array:
    """Each speaker's likeliest class, against the likeliest without them. It reaches 0.5 if the winner holds them.

    Frames are last, and classes or speakers before them.
    """
    winner, lanes = classes.argmax(axis=-2), []
    # Where all classes have one score that is not above 0, that is padding.
    is_padding = (highest := classes.max(axis=-2)) == classes.min(axis=-2)
    is_padding &= highest <= 0
    if are_logits:
        classes = np.exp(classes - highest.clip(np.finfo(classes.dtype).min)[..., None, :])
    for own in holds:
        present, absent = (classes[..., each, :].max(axis=-2) for each in (own, ~own))
        score = np.where(is_padding, 0, present / np.where(is_padding, 1, present + absent))
        # Of classes that tie, the first wins.
        lanes.append(np.where(own[winner], score, score.clip(max=_UNDER_HALF)))
    return np.stack(lanes, axis=-2)
