"""One side of a block of recordings as tokens, with all that an alignment needs to know about them."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np

from rtscore.align.graph import (
    TICK,
    WORD_BEGINNING,
    WORD_ENDING,
    Costs,
    Graph,
    Graphs,
    Shortcuts,
    Streams,
    blank_nodes,
    build_graph,
    build_graphs,
)
from rtscore.align.loading import are_enough_for_kernels
from rtscore.align.ragged import Ragged, edges_by, order_within, running_maximum
from rtscore.metrics.words.conventions import Grouping, Ties
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens.phrases import Phrases, phrases_of, without_hedging, without_tags
from rtscore.model.alignment import (
    CLOSE_CODE,
    IS_FRAGMENT,
    IS_OPTIONAL,
    NOTHING_CODE,
    OPEN_CODE,
    OR_CODE,
    WORD_SHIFT,
    Codes,
    Words,
)
from rtscore.model.arrays import Array, run_starts
from rtscore.model.times import Flags, Floats, Integers, Intervals
from rtscore.model.transcript import STRUCTURE, Kind, Transcript
from rtscore.text.lexicon import Lexicon
from rtscore.text.tags import mark_tags

COSTS = {"unit": Costs(1, 1, 0, 1), "nist": Costs(4, 3, 2, 1)}
_SCLITE_COST_OF_NOTHING = 0.001
# The space between a word and its punctuation. The marks of alternatives must stay apart.
_LOOSE_PUNCTUATION = re.compile(rf"(?<=[^\s{''.join(STRUCTURE)}])\s+(?=[.,;:!?…]+(?:\s|$))")
# Many times quicker to seek.
_MAY_BE_LOOSE = re.compile(r"[.,;:!?…](?<=\s.)")


class Speakers(NamedTuple):
    """Those who have any kept tokens, recording by recording."""

    streams: Streams
    names: list[str]
    recording: Integers
    of_recordings: list[range]


@dataclass(frozen=True)
class Tokens:
    """One side of a block, recording by recording."""

    words: Words
    # The number of each piece's recording.
    recording_of_piece: Integers
    # The piece of text that each token came from, and its times: the token's own, or its segment's.
    piece: Integers
    segment_start: Integers
    segment_end: Integers
    # The midpoint by which a token is ordered, allotted and kept. A set of alternatives has one for all its tokens.
    anchor: Integers
    kept: Flags
    nodes: Graph
    options: WordOptions
    # For each row, how many annotation tags were dropped, and how many pieces of markup were read as plain words.
    tags: Integers
    unheeded_markup: Integers
    # The runs that are numbers or compounds of the other side's, and the tokens that stay right after the one before.
    shortcuts: Shortcuts = field(default_factory=dict)
    keeps_up: Flags | None = None

    def keeping(self, kept: Flags) -> "Tokens":
        return replace(self, kept=self.kept & kept)

    @property
    def recordings(self) -> int:
        return len(self.words.rows.recording.names)

    @cached_property
    def recording(self) -> Integers:
        """Each token's."""
        return self.recording_of_piece[self.piece]

    def by_recording(self, tokens: Integers) -> Streams:
        """A stream for each recording, from tokens that are in their order."""
        return Ragged(tokens, edges_by(self.recording[tokens], self.recordings))

    def with_fields(self, where: Flags | bool = True, **values: Array) -> "Tokens":
        """With new values in the tokens' nodes. Orders that were found stay, since nodes play no part in them."""
        # Taking records copies them whole, where `copy` goes field by field.
        changed, nodes = copy(self), self.nodes.take(np.arange(len(self.nodes)))
        for name, column in values.items():
            np.copyto(nodes[name][:-1], column, casting="unsafe", where=where)
        vars(changed)["nodes"] = nodes
        return changed

    def segment_by_segment(self) -> "Tokens":
        """With the order of onset for its order in time."""
        changed = copy(self)
        vars(changed)["in_time_order"] = self.in_order_of_onset
        return changed

    @cached_property
    def origins(self) -> Integers:
        """For each recording, its first segment's start: a moment to measure from, however late the clock."""
        edges, origins = edges_by(self.recording, self.recordings), np.zeros(self.recordings, np.int64)
        has_tokens = edges[:-1] < edges[1:]
        origins[has_tokens] = np.minimum.reduceat(self.segment_start, edges[:-1][has_tokens])
        return origins

    def placing(self, middle: Integers, span: Intervals, origins: Integers) -> dict[str, Array]:
        """The fields that say when each token was said, for the order of steps and the choice among ties."""
        if self.options.ties is not Ties.FEWEST_SUBSTITUTIONS:
            return {"time": middle}
        times, origin = {"middle": middle, "earliest": span.start, "latest": span.end}, origins[self.recording]
        ticks = {name: ((time - origin) // TICK).clip(-(1 << 30), 1 << 30) for name, time in times.items()}
        return {"time": middle, **ticks}

    def own_placing(self, origins: Integers) -> dict[str, Array]:
        return self.placing(self.anchor, Intervals(self.segment_start, self.segment_end), origins)

    def block_starts(self) -> Integers:
        """For each token, the first of its set of alternatives, or itself."""
        return _block_starts(self.words.code)

    @property
    def keeps_nothing(self) -> bool:
        """Whether an `@` is a node: what sclite charges for passing one decides some of its ties."""
        return self.options.ties is Ties.SCLITE and self.options.groups is Grouping.SEGMENTS

    def graph(self, tokens: Integers) -> Graph:
        return build_graph(self.nodes, tokens, self.keeps_nothing, self.shortcuts)

    def graphs(self, streams: Streams) -> Graphs:
        return build_graphs(self.nodes, streams, self.keeps_nothing, self.shortcuts)

    @cached_property
    def speakers(self) -> Speakers:
        """Only under a protocol do names or line order decide who is first."""
        tokens, labels = np.flatnonzero(self.kept), self.words.rows.speaker
        first = run_starts(self.recording[tokens] << 32 | labels.codes[self.words.row[tokens]])
        streams, opening = Ragged(tokens, np.append(first, len(tokens))), tokens[first]
        names, recording = labels.take(self.words.row[opening]).tolist(), self.recording[opening]
        keys: list[tuple[object, ...]] = list(
            zip(recording.tolist(), self.segment_start[opening].tolist(), strict=True)
        )
        if self.options.ties is Ties.ASCLITE:
            keys = list(zip(recording.tolist(), names, strict=True))
        elif self.options.file_order:
            keys = [(*key, row) for key, row in zip(keys, self.words.row[opening].tolist(), strict=True)]
        elif len(uses := Counter(keys)) < len(keys):
            keys = [(*key, self._content(streams[at])) if uses[key] > 1 else key for at, key in enumerate(keys)]
        order = sorted(range(len(keys)), key=keys.__getitem__)
        of_recordings = list(starmap(range, pairwise(edges_by(recording, self.recordings).tolist())))
        return Speakers(streams.take(np.array(order, np.int64)), [names[at] for at in order], recording, of_recordings)

    def _content(self, tokens: Integers) -> tuple[object, ...]:
        code = self.words.code[tokens]
        flags = np.where(code < 0, code, code & (IS_OPTIONAL | IS_FRAGMENT))
        return self.words.texts(tokens[code >= 0]), *(
            each.tolist() for each in (flags, self.words.start[tokens], self.words.end[tokens])
        )

    def _merged(self, time: Integers) -> Streams:
        """Each recording's tokens by time, as far as each speaker's order allows."""
        streams = self.speakers.streams
        reached = running_maximum(time[streams.values], streams.owner)
        return self.by_recording(streams.values[order_within(reached, self.recording[streams.values])])

    @cached_property
    def in_time_order(self) -> Streams:
        """Each recording's kept tokens as one stream that keeps each speaker's order."""
        if "times" not in self.words.rows.facts:
            tokens = np.flatnonzero(self.kept)
            return self.by_recording(tokens[np.argsort(self.words.row[tokens], kind="stable")])
        if self.keeps_up is None:
            return self._merged(self.anchor)
        leader = np.maximum.accumulate(np.where(self.keeps_up, 0, np.arange(len(self.anchor))))
        return self._merged(self.anchor[leader])

    @cached_property
    def in_order_of_onset(self) -> Streams:
        """Each recording's kept tokens as one stream of whole segments, or of the turns that hold them."""
        rows = self.words.rows
        if "times" not in rows.facts or max(map(len, self.speakers.of_recordings)) < 2:
            return self.in_time_order
        utterance = rows.utterance_of_row()[self.words.row]
        onset = np.where(rows.kind[utterance] == Kind.TURN, rows.start[utterance], self.segment_start)
        return self._merged(onset[self.block_starts()])


def advances(code: Codes, weights: Floats) -> Floats:
    """How far each token moves a stream on. Alternatives lie side by side, so the marks between them move it back."""
    steps = np.where(code >= 0, weights, 0.0)
    if len(code) and code.min() < 0:
        _rewind_branches(code, steps)
    return steps


def words_before_rows(words: Words) -> Integers:
    """How many words come before each row, by the longest of any alternatives. Tokens must be in order of row."""
    reached = np.append(0, advances(words.code, np.ones(len(words))).cumsum()).astype(np.int64)
    return reached[words.row.searchsorted(np.arange(len(words.rows)))]


def shares(code: Codes, piece: Integers, weights: Floats) -> tuple[Floats, Floats]:
    """Where each token begins and ends, as fractions of its piece of text."""
    steps = advances(code, weights)
    reached = steps.cumsum()
    lengths = np.bincount(piece)
    end = lengths.cumsum()[piece]
    first = end - lengths[piece]
    before = reached[first] - steps[first]
    total = np.maximum(reached[end - 1] - before, 1e-9)
    return ((reached - steps - before) / total).clip(0.0, 1.0), ((reached - before) / total).clip(0.0, 1.0)


def _rewind_branches(code: Codes, steps: Floats) -> None:
    """Make each OR step back to the start of its block, and each CLOSE step on to the end of the longest branch."""
    reached, shift = steps.cumsum().tolist(), 0.0
    blocks: list[list[float]] = []
    for index in np.flatnonzero(code < 0).tolist():
        here = reached[index] + shift
        if code[index] == OPEN_CODE:
            blocks.append([here, here])
        elif code[index] in (OR_CODE, CLOSE_CODE):
            blocks[-1][1] = max(blocks[-1][1], here)
            steps[index] = (blocks[-1][0] if code[index] == OR_CODE else blocks.pop()[1]) - here
            shift += steps[index]


def _block_starts(code: Codes) -> Integers:
    if code.min(initial=0) >= 0:
        return np.arange(len(code))
    depth = np.cumsum((code == OPEN_CODE).astype(int) - (code == CLOSE_CODE))
    return np.maximum.accumulate(np.where(np.append(0, depth)[:-1] > 0, 0, np.arange(len(code))))


def _anchors(words: Words, latest: bool) -> Integers:
    """Alternatives go by the midpoint of their whole span, or for sclite by their latest midpoint."""
    middle, code = (words.start + words.end) >> 1, words.code
    if not len(code) or code.min() >= 0:
        return middle
    first, block = np.unique(_block_starts(code), return_inverse=True)
    if latest:
        anchor = np.maximum.reduceat(np.where(code >= 0, middle, words.start[first][block]), first)
    else:
        anchor = (np.minimum.reduceat(words.start, first) + np.maximum.reduceat(words.end, first)) >> 1
    return np.asarray(anchor[block])


def _nodes(code: Codes, anchor: Integers, costs: Costs) -> Graph:
    """A node for each token, free to pair at any time, and a blank one at the end."""
    nodes, is_word = blank_nodes(len(code) + 1), code >= 0
    tokens, optional = nodes[:-1], is_word & (code & IS_OPTIONAL > 0)
    tokens["token"] = np.where(is_word, np.arange(len(code)), -1)
    tokens["word"] = np.where(is_word, code >> WORD_SHIFT, code)
    tokens["optional"], tokens["time"] = optional, anchor
    tokens["skip"] = np.where(
        code == NOTHING_CODE, _SCLITE_COST_OF_NOTHING, np.where(optional, costs.optional_skip, costs.skip)
    )
    tokens["start"], tokens["end"] = np.where(is_word, -np.inf, np.inf), np.where(is_word, np.inf, -np.inf)
    return nodes


class Prepared(NamedTuple):
    """A side's text as the lexicon is to see it."""

    phrases: Phrases
    # For each row, as in `Tokens`.
    tags: Integers
    unheeded_markup: Integers

    def of_each_row(self) -> list[str]:
        """For rows that are in spoken order, and one piece each. Rules may have left nothing of some."""
        if len(self.phrases.text) == len(self.tags):
            return self.phrases.text
        texts = np.full(len(self.tags), "", object)
        texts[self.phrases.row] = self.phrases.text
        return list(texts)


def _by_row(rows: Transcript, row: Integers, counts: Integers | Flags) -> Integers:
    return np.bincount(row, counts, len(rows)).astype(np.int64) if counts.any() else np.zeros(len(rows), np.int64)


def _heeds_markup(role: str, options: WordOptions) -> bool:
    return role == "reference" or options.hypothesis_markup


def prepare(rows: Transcript, reference: Transcript, role: str, by_speaker: bool, options: WordOptions) -> Prepared:
    """Rows in spoken order, with markup recognised, rules applied and tags marked."""
    phrases = phrases_of(rows, options, role, by_speaker or "times" in rows.facts)
    unheeded = np.zeros(len(rows), np.int64)
    if not _heeds_markup(role, options) and (rows.markup.any() or Kind.WORD in rows.kinds):
        texts, hedges = without_hedging(phrases.text, rows.recording.codes[phrases.row])
        phrases, unheeded = phrases._replace(text=texts), _by_row(rows, phrases.row, hedges)
    if options.rewrites:
        from rtscore.metrics.words.tokens.rewriting import rewrite

        phrases = rewrite(phrases, rows, reference, options, role)
    if options.alternatives is not None and options.alternatives_are_branches and role == "reference":
        from rtscore.metrics.words.tokens.entities import with_branches

        phrases = with_branches(phrases, rows, options.alternatives)
    texts, tags = without_tags(phrases.text, rows, phrases.row, options)
    if options.beyond and options.normalize == "basic":
        texts = [_LOOSE_PUNCTUATION.sub("", text) if _MAY_BE_LOOSE.search(text) else text for text in texts]
    return Prepared(phrases._replace(text=texts), _by_row(rows, phrases.row, tags), unheeded)


@cache
def _rewriter_of_texts() -> Callable[[str, WordOptions, str], str | None]:
    """It loads on use, and an import statement takes as long as counting a sentence."""
    from rtscore.metrics.words.tokens.rewriting import rewritten_text

    return rewritten_text


def prepared_text(text: str, role: str, options: WordOptions) -> str | None:
    """What `prepare` makes of one untimed text that has no markup. None if rules have given it some."""
    if options.rewrites:
        if (rewritten := _rewriter_of_texts()(text, options, role)) is None:
            return None
        text = rewritten
    return mark_tags([text], (False,))[0] if options.normalize == "basic" else text


def encoded_in_bulk(lexicon: Lexicon, texts: list[str], markup: list[bool]) -> tuple[Codes, Integers]:
    """What `Lexicon.encode` gives. Of many texts, it sees each distinct piece once."""
    if len(set(markup)) > 1 or not are_enough_for_kernels(len(texts)):
        return lexicon.encode(texts, markup)
    from rtscore.align.numbering import expanded, numbered

    pieces = numbered(texts)
    if not "".join(pieces.distinct).isprintable():
        # A piece may hold white space of another kind.
        return lexicon.encode(texts, markup)
    words, sizes = lexicon.encode_tokens(pieces.distinct, any(markup))
    code, edges = expanded(pieces, words.copy(), sizes)
    return code, np.diff(edges)


def _tokens(rows: Transcript, prepared: Prepared, role: str, options: WordOptions) -> Tokens:
    phrases, tags, unheeded = prepared
    markup = (rows.markup[phrases.row] & options.has_fragments).tolist()
    code, lengths = encoded_in_bulk(options.lexicon, phrases.text, markup)
    piece = np.arange(len(lengths)).repeat(lengths)
    if options.language is not None and (code & IS_OPTIONAL).any():
        from rtscore.metrics.words.tokens.fillers import with_only_true_fillers

        code = with_only_true_fillers(code, options.lexicon.whole_words(phrases.text, markup), phrases.row[piece], rows)
    if not _heeds_markup(role, options):
        fragments = is_fragment(code)
        code = np.where(fragments, code - IS_FRAGMENT, code)
        unheeded = unheeded + _by_row(rows, phrases.row[piece], fragments)
    start, end = phrases.start[piece], phrases.end[piece]
    times = [start, end]
    if (phrases.start != phrases.end).any():
        parts = shares(code, piece, np.ones(len(code)))
        times = [start + np.rint((end - start) * share).astype(np.int64) for share in parts]
    row = phrases.row.astype(np.int32)[piece]
    words = Words(rows, options.lexicon.vocabulary, code, row, times[0], times[1], (phrases.text, markup))
    anchor = _anchors(words, latest=options.groups is Grouping.SEGMENTS)
    nodes = _nodes(code, anchor, COSTS[options.costs])
    recording, kept = rows.recording.codes[phrases.row].astype(np.int64), np.ones(len(code), bool)
    return Tokens(words, recording, piece, start, end, anchor, kept, nodes, options, tags, unheeded)


def is_fragment(code: Codes) -> Flags:
    return (code >= 0) & (code & IS_FRAGMENT > 0)


def _rank_for_fragments(sides: list[Tokens]) -> None:
    """Give nodes the ranks by which `th-` matches by its beginning, and `-ing` by its ending."""
    fragments = [np.flatnonzero(is_fragment(side.words.code)) for side in sides]
    if not any(map(len, fragments)):
        return
    vocabulary = sides[0].words.vocabulary
    present = np.unique(np.concatenate([side.nodes["word"] for side in sides]).clip(0))
    spellings = {}
    for name, direction in (("rank", 1), ("reversed_rank", -1)):
        spelt = [vocabulary[word][::direction] for word in present.tolist()]
        order = sorted(range(len(spelt)), key=spelt.__getitem__)
        spellings[direction], rank = [spelt[each] for each in order], np.argsort(order)
        for side in sides:
            side.nodes[name] = rank[present.searchsorted(side.nodes["word"].clip(0))]
    for side, tokens in zip(sides, fragments, strict=True):
        for token, text in zip(tokens.tolist(), side.words.texts(tokens), strict=True):
            kind, direction = (WORD_ENDING, -1) if text[0] == "-" else (WORD_BEGINNING, 1)
            stem, node = text[::direction][:-1], side.nodes[token]
            node["fragment"] = kind
            node["low"], node["high"] = (
                bisect_left(spellings[direction], each) for each in (stem, stem + "\U0010ffff")
            )


def tokenise(
    reference: Transcript, hypothesis: Transcript, options: WordOptions, by_speaker: bool = True
) -> tuple[Tokens, Tokens]:
    """The rows are those of a block. Without `by_speaker`, untimed ones stay in file order whoever says them."""
    said = prepare(reference, reference, "reference", by_speaker, options)
    heard = prepare(hypothesis, reference, "hypothesis", by_speaker, options)
    ours = _tokens(reference, said, "reference", options)
    theirs = _tokens(hypothesis, heard, "hypothesis", options)
    if options.has_equivalences and len(ours.words) and len(theirs.words):
        from rtscore.metrics.words.tokens.equivalences import with_equivalences

        ours, theirs = with_equivalences(ours, said.phrases, theirs, heard.phrases)
    _rank_for_fragments([ours, theirs])
    if len(ours.words) and "times" in reference.facts & hypothesis.facts:
        for side in (ours, theirs):
            for name, column in side.own_placing(ours.origins).items():
                side.nodes[name][:-1] = column
    return ours, theirs
