"""Choosing the algorithm for a set of streams. The kernels are imported only when one is needed."""

from collections.abc import Sequence
from itertools import chain

import numpy as np

from rtscore.align.graph import Graph, Graphs, Path, Streams, Task, are_plain, word_nodes
from rtscore.align.paths import all_deleted, all_inserted
from rtscore.align.ragged import Ragged, edges_of
from rtscore.align.shortcuts import without_shortcuts
from rtscore.align.steps import Steps, steps_of
from rtscore.metrics.words.conventions import Grouping
from rtscore.metrics.words.edits import unpaired_as_jiwer
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.tokenising import COSTS, Tokens
from rtscore.model.alignment import IS_FRAGMENT, IS_OPTIONAL, Codes
from rtscore.model.times import Integers

# asclite's own choice among ties is followed up to this many speakers.
_ASCLITE_SPEAKERS = 8


def _as_jiwer(said: Streams, our_nodes: Graph, heard: Streams, their_nodes: Graph) -> tuple[Codes, Codes, Integers]:
    """Of streams of ordinary words among those nodes: each side's token at each step, and the edges of the paths.

    The steps follow from which words have no partner.
    """
    unpaired = unpaired_as_jiwer(said.looked_up(our_nodes["word"]), heard.looked_up(their_nodes["word"]))
    deleted, inserted = map(np.flatnonzero, unpaired)
    # Each is placed by the pairs and streams before it, since within one no deletion is beside an insertion.
    our_parts, their_parts = (
        said.edges[1:].searchsorted(deleted, "right"),
        heard.edges[1:].searchsorted(inserted, "right"),
    )
    our_places = deleted - np.arange(len(deleted)) + our_parts
    their_places = inserted - np.arange(len(inserted)) + their_parts
    ours, theirs = our_nodes["token"][said.values], their_nodes["token"][heard.values]
    ours = np.insert(ours, their_places - their_parts + our_places.searchsorted(their_places), -1)
    theirs = np.insert(theirs, our_places - our_parts + their_places.searchsorted(our_places), -1)
    return ours, theirs, edges_of(said.sizes + np.bincount(their_parts, minlength=len(said)))


def _by_jiwer(references: Graphs, hypotheses: Graphs, rows: Integers, columns: Integers) -> list[Path]:
    said, heard = word_nodes(references, rows), word_nodes(hypotheses, columns)
    ours, theirs, edges = _as_jiwer(said, references.values, heard, hypotheses.values)
    return list(map(Path, Ragged(ours, edges), Ragged(theirs, edges)))


def _by_table(
    references: Graphs, hypotheses: Graphs, rows: Integers, columns: Integers, options: WordOptions
) -> list[Path]:
    from rtscore.align.many import paths_of_each
    from rtscore.align.pairwise import TIES

    return paths_of_each(references, hypotheses, rows, columns, COSTS[options.costs], TIES[options.ties])


def _one_to_one(
    references: Graphs, hypotheses: Graphs, tasks: Sequence[Task], options: WordOptions, untimed: bool
) -> list[Path]:
    rows, columns = np.array([task.streams[0] for task in tasks]), np.array([task.sequence for task in tasks])
    is_jiwers = np.zeros(len(tasks), bool)
    if untimed and options.follows_jiwer:
        is_jiwers = are_plain(references)[rows] & are_plain(hypotheses)[columns]
    plain, rest = is_jiwers.nonzero()[0], (~is_jiwers).nonzero()[0]
    paths = _by_jiwer(references, hypotheses, rows[plain], columns[plain]) if len(plain) else []
    paths += _by_table(references, hypotheses, rows[rest], columns[rest], options) if len(rest) else []
    return [paths[each] for each in np.append(plain, rest).argsort().tolist()]


def _interleaved(speakers: Graphs, hypotheses: Graphs, tasks: Sequence[Task], options: WordOptions) -> list[Path]:
    from rtscore.align.search import interleave

    most_as_asclite = _ASCLITE_SPEAKERS if options.groups is Grouping.CHAINS else 0
    return interleave(hypotheses, speakers, tasks, COSTS[options.costs], most_as_asclite)


def align(
    speakers: Graphs, hypotheses: Graphs, tasks: Sequence[Task], options: WordOptions, untimed: bool = False
) -> list[list[Path]]:
    """For each task, the paths of one hypothesis stream against any number of reference streams."""
    our_sizes, their_sizes = speakers.sizes.tolist(), hypotheses.sizes.tolist()
    found: dict[int, list[Path]] = {}
    single: dict[int, Task] = {}
    several: dict[int, Task] = {}
    for index, (heard, given) in enumerate(tasks):
        said = [each for each in given if our_sizes[each] > 1]
        if not said or their_sizes[heard] == 1:
            found[index] = [*(all_deleted(speakers[each]) for each in said), all_inserted(hypotheses[heard])]
        else:
            (single if len(said) == 1 else several)[index] = Task(heard, said)
    paths = _one_to_one(speakers, hypotheses, list(single.values()), options, untimed) if single else []
    paths += _interleaved(speakers, hypotheses, list(several.values()), options) if several else []
    has_shortcuts = speakers.values["span"].any() or hypotheses.values["span"].any()
    for (index, (heard, streams)), path in zip((single | several).items(), paths, strict=True):
        ours = (speakers[each] for each in streams)
        found[index] = [without_shortcuts(path, ours, [hypotheses[heard]]) if has_shortcuts else path]
    return [found[index] for index in range(len(tasks))]


def side_by_side(streams: int) -> list[Task]:
    """Each stream against the one that has its number on the other side."""
    return [Task(each, (each,)) for each in range(streams)]


def align_in_order(
    reference: Tokens, hypothesis: Tokens, options: WordOptions, chosen: Integers | None = None
) -> list[list[Path]]:
    """Each recording, or each of the chosen ones, as one stream on each side."""
    ours, theirs = (
        side.graphs(side.in_time_order if chosen is None else side.in_time_order.take(chosen))
        for side in (reference, hypothesis)
    )
    return align(ours, theirs, side_by_side(len(ours)), options, untimed="times" not in reference.words.rows.facts)


def steps_in_order(reference: Tokens, hypothesis: Tokens, options: WordOptions) -> Steps:
    """The same, with each recording's number for its path. Plain utterances are too quick to afford a `Path` each."""
    is_plain = np.full(reference.recordings, options.follows_jiwer and "times" not in reference.words.rows.facts)
    for side in (reference, hypothesis):
        code = side.words.code
        is_plain[side.recording[(code < 0) | (code & (IS_OPTIONAL | IS_FRAGMENT) > 0)]] = False
        is_plain[side.recording[list(side.shortcuts)]] = False
    plain, others = np.flatnonzero(is_plain), np.flatnonzero(~is_plain)
    said, heard = (
        side.in_time_order.take(plain) if len(others) else side.in_time_order for side in (reference, hypothesis)
    )
    ours, theirs, edges = _as_jiwer(said, reference.nodes, heard, hypothesis.nodes)
    steps = Steps(ours, theirs, np.full(len(ours), -1), plain.repeat(np.diff(edges)))
    if not len(others):
        return steps
    paths = align_in_order(reference, hypothesis, options, others)
    rest = steps_of(list(chain(*paths)))
    recording = np.append(steps.path, others.repeat(list(map(len, paths)))[rest.path])
    order = np.argsort(recording, kind="stable")
    return Steps(
        np.append(ours, rest.reference)[order],
        np.append(theirs, rest.hypothesis)[order],
        np.append(steps.within, rest.within)[order],
        recording[order],
    )
