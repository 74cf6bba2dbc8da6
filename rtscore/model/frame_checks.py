"""The checks of what `Frames` is given."""

import math
from collections.abc import Sequence

import numpy as np

from rtscore.model import limits
from rtscore.model.arrays import Array
from rtscore.model.errors import InputError, LimitError, first_few
from rtscore.model.times import Floats, Integers

# More columns than this, and than rows, are frames.
_MANY_SPEAKERS = 16


def _numbers(values: object, what: str) -> Array:
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:
        raise InputError(
            f"{what} must convert to an array, but: {str(error).rstrip('.')}. Give rows of one length, or for a "
            "tensor, its .detach().float().cpu()"
        ) from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{what} must be real numbers, not {array.dtype.name}. Give an array of numbers")
    return array


def checked_scores(scores: object) -> Array:
    array = _numbers(scores, "frame scores")
    if not 1 <= array.ndim <= 3 or 0 in array.shape[: max(array.ndim - 1, 1)]:
        raise InputError(
            f"frame scores have the shape {array.shape}. Give frames, frames × speakers, or chunks × frames × "
            "speakers, with at least one frame"
        )
    if array.ndim > 1 and array.shape[-1] > max(array.shape[-2], _MANY_SPEAKERS):
        raise InputError(
            f"frame scores of the shape {array.shape} would be {array.shape[-2]:,} frame(s) of {array.shape[-1]:,} "
            "speakers. Put the speakers last: transpose them, or for a batch with one score a frame, add an axis"
        )
    if array.ndim > 1 and array.shape[-1] > limits.SPEAKERS_PER_RECORDING:
        raise LimitError(f"frame scores have more than {limits.SPEAKERS_PER_RECORDING:,} speakers. Check their shape")
    if np.ma.is_masked(scores):
        raise InputError("some frame scores are masked. Fill them, or leave out their time with a UEM")
    return array


def refuse_nan(array: Array, lengths: Integers | None) -> None:
    """Padding may hold anything."""
    if not array.size or array.max() < math.inf:
        return
    wrong = np.argwhere(~(array < math.inf))
    if lengths is not None:
        wrong = wrong[wrong[:, 1] < lengths[wrong[:, 0]] if array.ndim == 3 else wrong[:, 0] < lengths]
    if len(wrong):
        raise InputError(
            f"{len(wrong):,} frame score(s) are NaN or infinite, the first at index {wrong[0].tolist()}. Check the "
            "model, or if they are padding, cut them off or give lengths"
        )


def _is_smoother(array: Array, along: int) -> bool:
    """Whether scores change far less along this axis than along the one that is taken for time."""
    finite = np.nan_to_num(array.astype(np.float64), neginf=0)
    return bool(0 < np.abs(np.diff(finite, axis=along)).mean() < np.abs(np.diff(finite, axis=-2)).mean() / 2)


def refuse_time_elsewhere(array: Array) -> None:
    """Two batches have shapes that could be right, and only their scores show that they are not."""
    if array.ndim == 2 and _MANY_SPEAKERS < array.shape[1] > len(array) / _MANY_SPEAKERS and _is_smoother(array, 1):
        raise InputError(
            f"frame scores of the shape {array.shape} look like chunks × frames. Add an axis, as in scores[..., None], "
            "or if the columns are speakers, say columns='speakers'"
        )
    if (
        array.ndim == 3
        and array.size
        and len(array) > max(array.shape[1], _MANY_SPEAKERS)
        and (array.shape[1] == 1 or _is_smoother(array, 0))
    ):
        raise InputError(
            f"frame scores of the shape {array.shape} look like frames × chunks × speakers. Swap the first two axes, "
            "or if the chunks do come first, give a dictionary with a Frames for each"
        )


def checked_names(speakers: Sequence[str] | None, array: Array) -> list[str]:
    columns = array.shape[-1] if array.ndim > 1 else 1
    if speakers is None:
        return list(map(str, range(columns))) if array.ndim > 1 else [""]
    names = [speakers] if isinstance(speakers, str) else list(map(str, speakers))
    if not len(names) == len(set(names)) == columns:
        raise InputError(f"the scores have {columns} column(s), named {first_few(names)}. Give each a name of its own")
    return names


def checked_starts(start: object, array: Array) -> Floats:
    starts = _numbers(start, "start").astype(np.float64)
    if starts.ndim and (array.ndim < 3 or starts.shape != array.shape[:1]):
        raise InputError(f"start has the shape {starts.shape}. Give one number, or one for each chunk of a batch")
    if not (np.abs(starts) <= limits.SECONDS).all():
        raise InputError(f"start must be a number of seconds up to {limits.SECONDS:,}")
    return starts


def checked_lengths(lengths: object, array: Array) -> Integers:
    given, frames = _numbers(lengths, "lengths").ravel(), array.shape[max(array.ndim - 2, 0)]
    chunks = len(array) if array.ndim == 3 else 1
    # SpeechBrain's lengths are shares of the longest.
    are_shares = given.dtype.kind == "f" and 0 < given.max(initial=0) <= 1 < frames
    if len(given) != chunks or not ((given >= 0) & (given <= frames) & (given % 1 == 0)).all() or are_shares:
        raise InputError(
            f"lengths must be {chunks:,} whole number(s) of frames, from 0 to {frames:,}: one for each chunk"
        )
    return given.astype(np.int64)
