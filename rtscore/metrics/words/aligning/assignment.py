"""Giving each utterance of one side, whole and in order of onset, to the other side's stream that suits it best."""

from collections.abc import Sequence
from itertools import chain, pairwise, starmap

import numpy as np

from rtscore.align.graph import Equivalence, Graphs, Path, Streams, Task
from rtscore.align.ragged import Ragged, edges_by, edges_of
from rtscore.align.shortcuts import without_shortcuts
from rtscore.align.steps import steps_of
from rtscore.metrics.words.aligning.cut_runs import (
    are_word_by_word,
    graphs_with_pieces,
    interruptions,
    with_unpaired,
    without_cut_runs,
)
from rtscore.metrics.words.aligning.streams import align, side_by_side
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import COSTS, Speakers, Tokens
from rtscore.model.arrays import run_starts
from rtscore.model.times import Flags, Integers


def _utterances(side: Tokens) -> tuple[Streams, Integers]:
    """Each recording's tokens in order of their utterances' onsets, and each one's utterance, counted from 1."""
    rows, tokens = side.words.rows, side.speakers.streams.values
    first_row = rows.utterance_of_row()[side.words.row[side.block_starts()[tokens]]]
    keys = [first_row] if side.options.file_order or "times" not in rows.facts else [rows.end[first_row]]
    order = np.lexsort([*keys, rows.start[first_row], side.recording[tokens]])
    return side.by_recording(tokens[order]), np.cumsum(np.diff(first_row[order], prepend=-1) != 0)


def _takers(side: Tokens) -> Speakers:
    """Its speakers. A recording that has none gets a nameless one, who says nothing."""
    streams, names, recording, of_recordings = side.speakers
    silent = np.array([each for each, speakers in enumerate(of_recordings) if not speakers], np.int64)
    if not len(silent):
        return side.speakers
    at = recording.searchsorted(silent)
    recording = np.insert(recording, at, silent)
    return Speakers(
        Ragged(streams.values, edges_of(np.insert(streams.sizes, at, 0))),
        np.insert(np.array(names, object), at, "").tolist(),
        recording,
        list(starmap(range, pairwise(edges_by(recording, side.recordings).tolist()))),
    )


def _aligned(
    given: Graphs, streams: Graphs, tasks: Sequence[Task], options: WordOptions, of_reference: bool
) -> list[list[Path]]:
    """Each task's utterances with its one stream."""
    if of_reference:
        return align(given, streams, [Task(stream, (utterances,)) for utterances, (stream,) in tasks], options)
    return align(streams, given, tasks, options)


def _turned(path: Path) -> Path:
    turned = tuple(Equivalence(step, heard, said) for step, said, heard in path.equivalences)
    return Path(path.hypothesis, path.reference, path.gaps, turned)


def _searched(
    graphs: Graphs, ends: Flags | None, streams: Graphs, tasks: Sequence[Task], options: WordOptions, of_reference: bool
) -> list[Path]:
    """With the utterances' tokens first."""
    if not tasks:
        return []
    from rtscore.align.search import assign

    paths = assign(graphs, ends, streams, tasks, COSTS[options.costs], of_reference)
    if not (graphs.values["span"].any() or streams.values["span"].any()):
        return paths
    return [
        without_shortcuts(path, [graphs[recording]], (streams[each] for each in own))
        for path, (recording, own) in zip(paths, tasks, strict=True)
    ]


def _ends_of_utterances(graphs: Graphs, utterance_of_token: Integers) -> Flags:
    # Joins and shortcuts have no token of the side's, and belong to the utterance of the words before them.
    of_node = np.maximum.accumulate(utterance_of_token[np.where(graphs.values["span"], -1, graphs.values["token"])])
    ends: Flags = np.diff(of_node, append=-1) != 0
    ends[graphs.edges[1:] - 1] = True
    return ends


def _best_paths(
    graphs: Graphs,
    utterance_of_token: Integers,
    is_word_by_word: Flags,
    streams: Graphs,
    tasks: Sequence[Task],
    options: WordOptions,
    of_reference: bool,
) -> dict[int, Path]:
    """By recording, with the utterances' tokens first. One stream leaves no choice, so it needs no search."""
    ends, spine = _ends_of_utterances(graphs, utterance_of_token), graphs.values["spine"]
    # A shortcut spans utterances only if every one is a single word.
    has_spanning = (is_word_by_word & (graphs.counts(ends & ~spine) > 0)).tolist()
    single, by_utterance, by_word = list[Task](), list[Task](), list[Task]()
    for task in tasks:
        (single if len(task.streams) == 1 else by_word if has_spanning[task.sequence] else by_utterance).append(task)
    paths = [
        each[0] if of_reference else _turned(each[0])
        for each in _aligned(graphs, streams, single, options, of_reference)
    ]
    paths += _searched(graphs, ends & spine, streams, by_utterance, options, of_reference)
    paths += _searched(graphs, None, streams, by_word, options, of_reference)
    return {task.sequence: path for task, path in zip(single + by_utterance + by_word, paths, strict=True)}


def _best_streams(
    side: Tokens, other: Tokens, tokens: Streams, utterance: Integers, takers: Speakers, of_reference: bool
) -> tuple[Integers, Flags, dict[int, tuple[int, ...]]]:
    """The stream for each token's utterance, whether that only interrupts a number or compound, and each search's gaps.

    An utterance that pairs no word goes with the one before.
    """
    side, cut = without_cut_runs(side, tokens, utterance) if side.shortcuts else (side, [])
    utterance_of_token = np.zeros(len(side.nodes), np.int64)
    utterance_of_token[tokens.values] = utterance
    interrupted = {run.recording for run in cut if np.ptp(utterance_of_token[run.whole.tokens]) >= len(run.pieces)}
    first_stream = np.array([each.start for each in takers.of_recordings])[tokens.owner]
    tasks = [
        Task(recording, streams)
        for recording, (streams, size) in enumerate(zip(takers.of_recordings, tokens.sizes.tolist(), strict=True))
        if size and (len(streams) > 1 or recording in interrupted)
    ]
    if not tasks:
        return first_stream, np.zeros(len(utterance), bool), {}
    if cut:
        graphs, streams = graphs_with_pieces(side, tokens, cut, other, takers.streams)
    else:
        graphs, streams = side.graphs(tokens), other.graphs(takers.streams)
    is_word_by_word = are_word_by_word(tokens, utterance)
    paths = _best_paths(graphs, utterance_of_token, is_word_by_word, streams, tasks, side.options, of_reference)
    ours, theirs, within, _ = steps_of(list(paths.values()))
    theirs = theirs[np.arange(len(theirs)) - within.clip(0)]

    stream_of_token = np.zeros(len(other.nodes), np.int64)
    stream_of_token[takers.streams.values] = takers.streams.owner
    paired = (ours >= 0) & (theirs >= 0)
    chosen = np.full(utterance[-1] + 1, -1)
    chosen[utterance_of_token[ours[paired]]] = stream_of_token[theirs[paired]]
    latest = np.maximum.accumulate(np.where(chosen >= 0, np.arange(len(chosen)), 0))
    # The streams of earlier recordings have lower numbers.
    stream_of = np.maximum(chosen[latest][utterance], first_stream)
    gaps = {recording: path.gaps for recording, path in paths.items() if path.gaps}
    return stream_of, interruptions(cut, utterance_of_token, chosen)[utterance], gaps


def share_out(
    side: Tokens, other: Tokens, options: WordOptions, of_reference: bool
) -> tuple[list[list[Path]], list[list[str]]]:
    """For each recording, its streams' alignments with what they were given, and each utterance's stream.

    `side` has the utterances.
    """
    (tokens, utterance), takers = _utterances(side), _takers(other)
    stream_of, interrupts, gaps = _best_streams(side, other, tokens, utterance, takers, of_reference)
    order = np.argsort(stream_of, kind="stable")
    shares, kept = Ragged(order, edges_by(stream_of[order], len(takers.names))), order[~interrupts[order]]
    given = side.graphs(Ragged(tokens.values[kept], edges_by(stream_of[kept], len(shares))))
    found = _aligned(given, other.graphs(takers.streams), side_by_side(len(shares)), options, of_reference)
    for stream in set(stream_of[interrupts].tolist()):
        share = shares[stream]
        found[stream][-1] = with_unpaired(
            found[stream][-1], side, tokens.values[share], interrupts[share], of_reference
        )
    paths = [list(chain(*found[each.start : each.stop])) for each in takers.of_recordings]
    for recording, unproven in gaps.items():
        paths[recording].append(Path(np.empty(0, np.int32), np.empty(0, np.int32), unproven))
    first = run_starts(utterance)
    assigned = Ragged(stream_of[first], first.searchsorted(tokens.edges))
    return paths, [[takers.names[each] for each in streams] for streams in assigned.lists()]
