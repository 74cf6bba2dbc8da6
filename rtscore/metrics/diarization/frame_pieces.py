"""Frames laid over a sweep's cells, so that scores can be tallied at every threshold in one pass."""

from typing import NamedTuple

import numpy as np

from rtscore.metrics.diarization.sweep import Sweep
from rtscore.model.arrays import Array
from rtscore.model.frame_table import FrameTable
from rtscore.model.times import Floats, Integers


class FramePieces(NamedTuple):
    """The cells, cut again wherever a frame begins. Pieces are in order of time."""

    cell: Integers
    # Microseconds.
    length: Floats
    # Speakers × pieces. -inf where there is no frame.
    scores: Array
    speakers: list[str]

    def time(self, counted: Integers) -> Floats:
        """The pieces' lengths, with 0 for those of cells that count for none."""
        return np.asarray(self.length * (counted > 0)[self.cell])

    def levels(self, thresholds: Floats) -> Array:
        """How many of the rising thresholds each score reaches."""
        steps = thresholds.astype(self.scores.dtype)
        levels = np.empty(self.scores.shape, np.min_scalar_type(len(steps)))
        for lane, scores in zip(levels, self.scores, strict=True):
            lane[:] = steps.searchsorted(scores, side="right")
        return levels


def frame_pieces(sweep: Sweep) -> FramePieces:
    table = sweep.pair.hypothesis
    assert isinstance(table, FrameTable)
    cells = np.arange(len(sweep.times) - 1)
    if not len(table):
        return FramePieces(cells, np.diff(sweep.times).astype(float), np.empty((0, len(cells))), [])
    (frames,) = table.own_arrays()
    edges = frames.times(np.arange(frames.shape[0] + 1))
    first, last = edges.searchsorted(sweep.times[[0, -1]], side="right")
    # Where the cells' boundaries stand once the frames' edges are merged in among them.
    places = edges[first:last].searchsorted(sweep.times, side="right") + np.arange(len(sweep.times))
    is_boundary = np.zeros(places[-1] + 1, bool)
    is_boundary[places] = True
    times = np.empty(len(is_boundary), np.int64)
    times[places], times[~is_boundary] = sweep.times, edges[first:last]
    frame = (~is_boundary[:-1]).cumsum() + (first - 1)
    lanes = frames.lanes if frames.shape[0] else np.zeros((len(frames.speakers), 1))
    scores = lanes.take(frame, axis=1, mode="clip")
    scores[:, (frame < 0) | (frame >= frames.shape[0])] = -np.inf
    return FramePieces(cells.repeat(np.diff(places)), np.diff(times).astype(float), scores, frames.speakers)


def time_reaching(levels: Array, time: Floats, thresholds: int) -> Floats:
    """For each threshold, the time of the pieces whose scores reach it."""
    return np.asarray(np.bincount(levels, time, thresholds + 1)[:0:-1].cumsum()[::-1], np.float64)
