"""Numbers and compounds that the end of an utterance cuts, in a form that the choice of streams can see.

The search gives out one utterance at a time, so no node can stand for words of two. Instead each piece of a cut run
gets a shortcut of its own, and each run that it matches gets a branch with a node for every piece. Those nodes cost so
much to skip that a branch is taken whole or not at all, which brings all the pieces to its stream.
"""

from collections import Counter
from dataclasses import replace
from itertools import count, groupby, pairwise
from typing import NamedTuple

import numpy as np

from rtscore.align.graph import SHORTCUT, Graph, Graphs, Path, Shortcut, Streams
from rtscore.align.paths import all_deleted
from rtscore.align.ragged import Ragged
from rtscore.metrics.words.tokens.tokenising import Tokens
from rtscore.model import limits
from rtscore.model.arrays import changes
from rtscore.model.errors import LimitError
from rtscore.model.times import Flags, Integers

# The words and the numbers of pieces' shortcuts count from here, above those of whole runs.
_FIRST_PIECE = 1 << 28


class CutRun(NamedTuple):
    whole: Shortcut
    recording: int
    # Its tokens, utterance by utterance.
    pieces: list[list[int]]


class _Branch(NamedTuple):
    # The word of its first node. Those of the others count on from it.
    word: int
    nodes: int
    skip: float
    token: int


def _reach(side: Tokens, run: Shortcut) -> tuple[float, float]:
    """As that of its node in a graph."""
    start, end = side.nodes["start"][run.tokens], side.nodes["end"][run.tokens]
    return (start.max(), end.min()) if run.is_strict else (start.min(), end.max())


def _with(side: Tokens, more: list[Shortcut]) -> Tokens:
    shortcuts = {last: list(each) for last, each in side.shortcuts.items()}
    for each in more:
        shortcuts.setdefault(each.tokens[-1], []).append(each)
    return replace(side, shortcuts=shortcuts)


def are_word_by_word(tokens: Streams, utterance: Integers) -> Flags:
    """For each recording, whether every utterance is one word."""
    return np.asarray(tokens.counts(changes(utterance)) == tokens.sizes)


def without_cut_runs(side: Tokens, tokens: Streams, utterance: Integers) -> tuple[Tokens, list[CutRun]]:
    """Also those runs, as far as a stream could bring their words together. `utterance` is that of each of `tokens`."""
    place = dict(zip(tokens.values.tolist(), count()))
    of_place = [*utterance.tolist(), -1]
    is_word_by_word = are_word_by_word(tokens, utterance)

    def may_follow(before: int, after: int) -> bool:
        ends_utterance, begins_one = of_place[before] != of_place[before + 1], of_place[after - 1] != of_place[after]
        return after == before + 1 or (after > before and ends_utterance and begins_one)

    whole, cut = [], []
    for run in (each for runs in side.shortcuts.values() for each in runs if place.keys() >= set(each.tokens)):
        places = [place[each] for each in run.tokens]
        if not all(may_follow(*each) for each in pairwise(places)):
            continue
        pieces = [list(each) for _, each in groupby(run.tokens, lambda token: of_place[place[token]])]
        recording = int(side.recording[run.tokens[0]])
        # Where every utterance is one word, the search can give out a shortcut as it does a word.
        if len(pieces) == 1 or (is_word_by_word[recording] and places[-1] - places[0] < len(places)):
            whole.append(run)
        else:
            cut.append(CutRun(run, recording, pieces))
    return _with(replace(side, shortcuts={}), whole), cut


def _with_branches(graph: Graph, branches: list[_Branch]) -> Graph:
    """Draw out each branch's shortcut into its nodes."""
    at = np.flatnonzero(graph["token"] >= SHORTCUT + _FIRST_PIECE)
    chosen = [branches[each] for each in (graph["token"][at] - SHORTCUT - _FIRST_PIECE).tolist()]
    copies = np.ones(len(graph), np.int64)
    copies[at] = [each.nodes for each in chosen]
    last_copy, longer = copies.cumsum() - 1, graph.repeat(copies)
    for name in ("prev", "other"):
        longer[name] = np.where(longer[name] >= 0, last_copy[longer[name]], -1)
    for last, branch in zip(last_copy[at].tolist(), chosen, strict=True):
        first = last + 1 - branch.nodes
        nodes = longer[first : last + 1]
        nodes["word"], nodes["skip"], nodes["token"] = branch.word + np.arange(branch.nodes), branch.skip, branch.token
        nodes["prev"][1:] = np.arange(first, last)
    return longer


def graphs_with_pieces(
    side: Tokens, tokens: Streams, cut: list[CutRun], other: Tokens, streams: Streams
) -> tuple[Graphs, Graphs]:
    """Those of the utterances and of the streams. In a path, a piece or a branch shows as the first of its words."""
    partners: dict[int, list[tuple[Shortcut, float, float]]] = {run.whole.word: [] for run in cut}
    for each in (each for runs in other.shortcuts.values() for each in runs if each.word in partners):
        partners[each.word].append((each, *_reach(other, each)))
    pieces: list[Shortcut] = []
    reaches: list[tuple[float, float]] = []
    stubs: list[Shortcut] = []
    branches: list[_Branch] = []
    used = Counter[int]()
    for run in cut:
        (start, end), word = _reach(side, run.whole), _FIRST_PIECE + len(pieces)
        for number, piece in enumerate(run.pieces, word):
            pieces.append(Shortcut(piece, number, number, run.whole.is_strict))
            reaches.append((start, end))
        for partner, partner_start, partner_end in partners[run.whole.word]:
            if partner_start < end and start < partner_end:
                skip = side.nodes["skip"][run.whole.tokens].sum() + other.nodes["skip"][partner.tokens].sum() + 1
                stubs.append(partner._replace(number=_FIRST_PIECE + len(branches)))
                branches.append(_Branch(word, len(run.pieces), skip, partner.tokens[0]))
                used[run.recording] += 1
        if used[run.recording] > limits.shortcuts(int(tokens.sizes[run.recording])):
            raise LimitError("words join in more ways than the limit allows. Leave out --compounds and --language")
    ours, theirs = _with(side, pieces).graphs(tokens), _with(other, stubs).graphs(streams)
    nodes = ours.values
    for node in np.flatnonzero(nodes["token"] >= SHORTCUT + _FIRST_PIECE).tolist():
        index = nodes["token"][node] - SHORTCUT - _FIRST_PIECE
        # A piece is in reach wherever its whole run is.
        nodes["start"][node], nodes["end"][node] = reaches[index]
        nodes["token"][node] = pieces[index].tokens[0]
    has_stubs = theirs.counts(theirs.values["token"] >= SHORTCUT + _FIRST_PIECE).tolist()
    drawn_out = [_with_branches(each, branches) if has else each for each, has in zip(theirs, has_stubs, strict=True)]
    return ours, Ragged.of(drawn_out)


def interruptions(cut: list[CutRun], utterance_of_token: Integers, chosen: Integers) -> Flags:
    """The utterances that pair no word and lie between the pieces of a run. `chosen` is each one's stream, or -1."""
    is_between = np.zeros(len(chosen), bool)
    for run in cut:
        first, last = utterance_of_token[[run.whole.tokens[0], run.whole.tokens[-1]]]
        is_between[first:last] |= chosen[first] == chosen[last] >= 0
    return np.asarray(is_between & (chosen < 0))


def with_unpaired(path: Path, side: Tokens, tokens: Integers, left_out: Flags, of_reference: bool) -> Path:
    """A path that was found without some of `tokens`, with those put back as steps of their own."""
    unpaired, place = all_deleted(side.graph(tokens[left_out])).reference, np.full(len(side.nodes), -1)
    place[tokens] = np.arange(len(tokens))
    reached = place[path.reference if of_reference else path.hypothesis]
    for step, said, heard in path.equivalences:
        reached[step] = place[(said if of_reference else heard)[0]]
    at = np.maximum.accumulate(reached).searchsorted(place[unpaired])
    return Path(
        np.insert(path.reference, at, unpaired if of_reference else -1),
        np.insert(path.hypothesis, at, -1 if of_reference else unpaired),
        path.gaps,
        tuple(each._replace(step=each.step + int(at.searchsorted(each.step, "right"))) for each in path.equivalences),
    )
