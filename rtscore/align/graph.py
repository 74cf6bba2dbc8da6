"""A stream of words with alternatives, as a graph.

Node 0 is the start and the last node is the end. A word node follows one node, `prev`. A join, where two
branches meet, follows `prev` and `other`. Nodes only follow earlier ones, so "at node i" means that the words up
to i are behind. The spine is the nodes that every path passes.

A shortcut is a branch of one node beside a run of words, such as `twenty twenty`. It pairs only with a shortcut of the
same `word` on the other side, such as that beside `2020`, and costs as much to skip as its words. Runs may overlap.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from rtscore.align.ragged import Ragged, edges_of
from rtscore.model.alignment import CLOSE_CODE, NOTHING_CODE, OPEN_CODE, OR_CODE, Codes
from rtscore.model.arrays import ranges
from rtscore.model.times import SECOND, Flags, Integers

NO_WORD = -1
# Shortcuts' tokens count from here.
SHORTCUT = 1 << 30
TICK = SECOND // 10
NOT_A_FRAGMENT, WORD_BEGINNING, WORD_ENDING = 0, 1, 2

NODE = np.dtype(
    [
        # Two words may pair only if these open intervals overlap. Other nodes have an empty one.
        ("start", np.float64),
        ("end", np.float64),
        # The cost of leaving this node's word unpaired.
        ("skip", np.float64),
        # Roughly when the word was said. It only orders the steps of a path.
        ("time", np.int64),
        # For ties, in ticks: the word's likely middle, and the span that it certainly lies in. 0 if time is no guide.
        ("middle", np.int32),
        ("earliest", np.int32),
        ("latest", np.int32),
        ("prev", np.int32),
        ("other", np.int32),
        ("token", np.int32),
        ("word", np.int32),
        ("speaker", np.int32),
        # The word's place in alphabetical order, and in that of words spelt backwards.
        ("rank", np.int32),
        ("reversed_rank", np.int32),
        # A fragment matches the words whose place, in the one order or the other, is in [low, high).
        ("low", np.int32),
        ("high", np.int32),
        ("fragment", np.int8),
        ("spine", np.bool_),
        ("optional", np.bool_),
        # How many words a shortcut stands for. 0 for any other node.
        ("span", np.int16),
    ],
    align=True,
)
Graph = NDArray[np.void]
# Each one's links count from its own first node.
Graphs = Ragged[np.void]
# The tokens of each.
Streams = Ragged[np.int64]


class Timed(Protocol):
    """A record with the times that settle ties."""

    middle: int
    earliest: int
    latest: int


class Node(Timed, Protocol):
    """One record of NODE, as a kernel sees it."""

    start: float
    end: float
    skip: float
    prev: int
    other: int
    token: int
    word: int
    fragment: int
    speaker: int
    span: int


# One row of a banded table: the first and last columns that it holds, and where its column 0 would lie among the cells.
BAND = np.dtype([("lowest", np.int32), ("highest", np.int32), ("offset", np.int32)], align=True)
Bands = NDArray[np.void]


class Band(Protocol):
    """One record of BAND, as a kernel sees it."""

    lowest: int
    highest: int
    offset: int


class Costs(NamedTuple):
    substitution: int
    # Of an insertion or a deletion.
    skip: int
    optional_skip: int
    # Of the right word from the wrong speaker.
    speaker: int


class Shortcut(NamedTuple):
    tokens: list[int]
    # Its own number among its side's, and what it says.
    number: int
    word: int
    # Whether every one of its words must be in reach of its partner, rather than any.
    is_strict: bool


# By their last tokens.
Shortcuts = Mapping[int, Sequence[Shortcut]]


class Equivalence(NamedTuple):
    """Words that are right as a whole, in the place of an empty step."""

    step: int
    reference: list[int]
    hypothesis: list[int]


class Path(NamedTuple):
    """An alignment from start to end: the token that each step takes from each side, or -1."""

    reference: Codes
    hypothesis: Codes
    # For each stretch that was not proved optimal, how much cheaper its best alignment could be.
    gaps: tuple[int, ...] = ()
    equivalences: tuple[Equivalence, ...] = ()


class Task(NamedTuple):
    """What is to be aligned, by the numbers of its graphs: one of one side's, against any number of the other's."""

    sequence: int
    streams: Sequence[int]


def blank_nodes(count: int) -> Graph:
    nodes: Graph = np.zeros(count, NODE)
    nodes["start"], nodes["end"] = np.inf, -np.inf
    nodes["other"] = nodes["token"] = nodes["word"] = NO_WORD
    nodes["spine"] = True
    return nodes


class _Block(NamedTuple):
    """A set of alternatives that is still open: the node before it, and the last node of each finished branch."""

    before: int
    branch_ends: list[int]


def _shortcuts_among(nodes: Graph, tokens: list[int], shortcuts: Shortcuts) -> dict[int, list[Shortcut]]:
    """Those whose words follow each other here and count as one speaker's, by the index of their last."""
    found: dict[int, list[Shortcut]] = {}
    speaker = nodes["speaker"]
    for last, token in enumerate(tokens):
        for each in shortcuts.get(token, ()):
            is_whole = tokens[max(last + 1 - len(each.tokens), 0) : last + 1] == each.tokens
            if is_whole and all(speaker[word] == speaker[token] for word in each.tokens[:-1]):
                found.setdefault(last, []).append(each)
    return found


def _describe_shortcuts(graph: Graph, nodes: Graph, placed: Mapping[int, Shortcut]) -> None:
    """Each is a copy of its first word's node so far."""
    at, shortcuts = list(placed), placed.values()
    span = np.array([len(each.tokens) for each in shortcuts])
    words, first = nodes.take([token for each in shortcuts for token in each.tokens]), span.cumsum() - span
    is_strict = [each.is_strict for each in shortcuts]
    for name, widest, narrowest in (("start", np.minimum, np.maximum), ("end", np.maximum, np.minimum)):
        graph[name][at] = np.where(
            is_strict, narrowest.reduceat(words[name], first), widest.reduceat(words[name], first)
        )
    graph["skip"][at] = np.add.reduceat(words["skip"], first)
    graph["latest"][at] = np.maximum.reduceat(words["latest"], first)
    graph["token"][at] = [SHORTCUT + each.number for each in shortcuts]
    graph["word"][at] = [each.word for each in shortcuts]
    graph["span"][at], graph["optional"][at], graph["fragment"][at] = span, False, NOT_A_FRAGMENT
    # No fragment matches one.
    graph["rank"][at] = graph["reversed_rank"][at] = -1
    # The nodes beside it are off the spine.
    beside = np.zeros(len(graph) + 1, np.int64)
    np.add.at(beside, graph["prev"][at] + 1, 1)
    np.add.at(beside, np.add(at, 1), -1)
    graph["spine"] &= beside.cumsum()[:-1] == 0


def build_graph(
    nodes: Graph, tokens: Integers, keeps_nothing: bool = False, shortcuts: Shortcuts | None = None
) -> Graph:
    """Link the chosen tokens. `nodes` describes every token, marks included, and ends with a blank.

    A mark's `word` is its code. With `keeps_nothing`, an `@` is a node that costs its `skip` to pass.
    """
    marks = nodes["word"][tokens]
    ending = _shortcuts_among(nodes, tokens.tolist(), shortcuts) if shortcuts else {}
    if not ending and (not len(tokens) or marks.min() >= 0):
        graph = nodes.take(np.append(-1, tokens))
        graph["prev"] = np.arange(-1, len(tokens))
        return graph

    source, prev, other, spine = [-1], [-1], [-1], [True]
    blocks: list[_Block] = []

    def add(token: int, after: int, joined: int = -1) -> int:
        source.append(token)
        prev.append(after)
        other.append(joined)
        spine.append(not blocks)
        return len(source) - 1

    here, before, placed = 0, [], {}
    for index, (token, mark) in enumerate(zip(tokens.tolist(), marks.tolist(), strict=True)):
        before.append(here)
        if mark >= 0 or (mark == NOTHING_CODE and keeps_nothing):
            here = add(token, here)
            for shortcut in ending.get(index, ()):
                node = add(shortcut.tokens[0], before[-len(shortcut.tokens)])
                placed[node], here = shortcut, add(-1, here, node)
        elif mark == OPEN_CODE:
            blocks.append(_Block(here, []))
        elif mark == OR_CODE:
            blocks[-1].branch_ends.append(here)
            here = blocks[-1].before
        elif mark == CLOSE_CODE:
            here, *branch_ends = [*blocks[-1].branch_ends, here]
            for branch_end in branch_ends:
                here = add(-1, here, branch_end)
            blocks.pop()
            if not blocks:
                spine[here] = True
    graph = nodes.take(source)
    graph["prev"], graph["other"], graph["spine"] = prev, other, spine
    if placed:
        _describe_shortcuts(graph, nodes, placed)
    return graph


def build_graphs(
    nodes: Graph, streams: Streams, keeps_nothing: bool = False, shortcuts: Shortcuts | None = None
) -> Graphs:
    """What `build_graph` gives for each stream. Chains of words are made all at once."""
    tokens, sizes = streams.values, streams.sizes + 1
    branches = nodes["word"][tokens] < 0
    if shortcuts:
        branches |= np.isin(tokens, list(shortcuts))
    branching = streams.counts(branches).nonzero()[0].tolist()
    built = {each: build_graph(nodes, streams[each], keeps_nothing, shortcuts) for each in branching}
    if len(built) == len(streams) == 1:
        return Ragged.of([built[0]])
    sizes[branching] = list(map(len, built.values()))
    edges = edges_of(sizes)
    prev = np.arange(-1, edges[-1] - 1) - edges[:-1].repeat(sizes)
    source = np.append(tokens, -1).take(prev + streams.edges[:-1].repeat(sizes), mode="clip")
    source[edges[:-1]] = -1
    graphs = Ragged(nodes.take(source), edges)
    graphs.values["prev"] = prev
    for each, graph in built.items():
        graphs[each][:] = graph
    return graphs


def _is_special(nodes: Graph) -> Flags:
    return np.asarray((nodes["word"] < 0) | nodes["optional"] | (nodes["fragment"] != NOT_A_FRAGMENT))


def is_plain(graph: Graph) -> bool:
    """Whether it is a chain of ordinary words."""
    return not _is_special(graph[1:]).any()


def are_plain(graphs: Graphs) -> Flags:
    """Only their starts are no ordinary words."""
    return np.asarray(graphs.counts(_is_special(graphs.values)) == 1)


def word_nodes(chains: Graphs, chosen: Integers) -> Ragged[np.int64]:
    """Where the words of some of them lie among all nodes."""
    sizes = chains.sizes[chosen] - 1
    return Ragged(ranges(chains.edges[chosen] + 1, sizes)[0], edges_of(sizes))


def are_unconstrained(graphs: Graphs) -> Flags:
    """Whether their words may pair at any time."""
    return np.asarray(graphs.counts(np.isfinite(graphs.values["end"])) == 0)
