"""Where phrases begin. Rules that look at several words, such as `twenty five` -> `25`, see one phrase at a time.

A reference's phrases are its segments. A hypothesis is cut where its words show that the reference is, so neither its
times nor its own segments decide its tokens, and the same words get the same tokens on both sides.
"""

from collections.abc import Callable, Hashable
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Levenshtein

from rtscore.align.ragged import Ragged, edges_by, order_within, running_maximum
from rtscore.metrics.words.tokens.phrases import Phrases
from rtscore.model.arrays import changes, run_starts
from rtscore.model.times import SECOND, Flags, Integers
from rtscore.model.transcript import OPTIONAL, STRUCTURE, Kind, Transcript

_PAUSE = SECOND
_UNPAIRED = -1
_AROUND_A_WORD = OPTIONAL + '.,;:!?…"“”'


class Written(NamedTuple):
    """One side's text, word by word."""

    rows: Transcript
    phrases: Phrases
    words: list[str]
    # The piece of `phrases` that each word is in.
    piece: Integers

    @classmethod
    def of(cls, phrases: Phrases, rows: Transcript) -> "Written":
        split = [text.split() for text in phrases.text]
        piece = np.arange(len(split)).repeat([len(each) for each in split])
        return cls(rows, phrases, [word for each in split for word in each], piece)

    @property
    def row(self) -> Integers:
        return self.phrases.row[self.piece]

    @property
    def recording(self) -> Integers:
        """Its number in the block."""
        return self.rows.recording.codes[self.row].astype(np.int64)


def at_speakers(side: Written) -> Flags:
    """No phrase runs from one speaker or recording to another, or through a row that only marks alternatives."""
    is_mark = np.array([text in STRUCTURE for text in side.phrases.text], bool)[side.piece]
    is_another = changes(side.rows.speaker.codes[side.row]) | changes(side.recording)
    return np.asarray(is_another | is_mark | np.roll(is_mark, 1))


def at_segments(side: Written) -> Flags:
    """A side's own phrases. Rows of one word run on until a pause, or without times until someone else speaks."""
    is_segment = side.rows.kind[side.row] == Kind.SEGMENT
    ended = is_segment | np.roll(is_segment, 1)
    if "times" in side.rows.facts:
        ended |= side.phrases.start[side.piece] - np.roll(side.phrases.end[side.piece], 1) > _PAUSE
    else:
        ended |= changes(side.rows.utterance_of_row()[side.row])
    return np.asarray(at_speakers(side) | (changes(side.piece) & ended))


def at_gaps(side: Written, reference: Transcript) -> Flags:
    """NIST's tools share words out by time, so there a phrase ends between two stretches of reference segments."""
    segments = reference.of_kind(Kind.SEGMENT)
    segments = segments.take(np.lexsort((segments.end, segments.start, segments.recording.codes)))
    recording = segments.recording.codes.astype(np.int64)
    reach, start = running_maximum(segments.end, recording)[:-1], segments.start[1:]
    is_apart = (start >= reach) & (recording[1:] == recording[:-1])
    borders, middle = (reach + start)[is_apart] >> 1, (side.phrases.start + side.phrases.end) >> 1
    own = np.append(recording[1:][is_apart], side.rows.recording.codes[side.phrases.row])
    # How many borders each piece has passed.
    order, passed = order_within(np.append(borders, middle), own), np.empty(len(own), np.int64)
    passed[order] = np.cumsum(order < len(borders))
    return at_speakers(side) | changes(passed[len(borders) + side.piece])


class _Reading(NamedTuple):
    """Some of a side's words in order: their places, and a number for what each means."""

    places: list[int]
    meanings: list[int]


def _readings(side: Written, meanings: Integers, size: int) -> tuple[list[_Reading], list[list[_Reading]]]:
    """For each recording: all its words, a whole segment at a time, and each speaker's.

    Neither order depends on the speakers' names.
    """

    def readings(streams: Ragged[np.int64]) -> list[_Reading]:
        return list(map(_Reading, streams.lists(), streams.looked_up(meanings).lists()))

    recording, row = side.recording, side.row
    speaker = recording << 32 | side.rows.speaker.codes[row]
    words = np.argsort(speaker, kind="stable")
    streams = Ragged(words, np.append(run_starts(speaker[words]), len(words)))
    owner = recording[words[streams.edges[:-1]]]
    keys = list(zip(owner.tolist(), streams.looked_up(np.array(side.words, object)).lists(), strict=True))
    streams = streams.take(np.array(sorted(range(len(keys)), key=keys.__getitem__)))
    words = streams.values
    unit = side.rows.unit_of_row()[row[words]]
    onset = [side.rows.end[unit], side.rows.start[unit]] if "times" in side.rows.facts else [row[words]]
    whole, speakers = (
        Ragged(words[np.lexsort([*onset, recording[words]])], edges_by(recording, size)),
        readings(streams),
    )
    return readings(whole), [speakers[first:last] for first, last in pairwise(edges_by(owner, size).tolist())]


def _numbered(sides: tuple[Written, Written], key: Callable[[str], Hashable]) -> list[Integers]:
    """Words that have the same key get the same number."""
    numbers: dict[Hashable, int] = {}
    number = {word: numbers.setdefault(key(word), len(numbers)) for word in {*sides[0].words, *sides[1].words}}
    return [np.fromiter(map(number.__getitem__, side.words), np.int64, len(side.words)) for side in sides]


def _partners(
    hypothesis: Written, reference: Written, chosen: list[int], meaning: Callable[[str], Hashable]
) -> Integers:
    """The reference word that each hypothesis word equals in a plain alignment, in the chosen recordings.

    Both sides are aligned in order of onset. Overlap upsets that order, so a hypothesis speaker who is closer to one
    reference speaker is aligned with that speaker instead.
    """
    sides, size = (hypothesis, reference), len(reference.rows.recording.names)
    theirs, ours = (_readings(*each, size) for each in zip(sides, _numbered(sides, meaning), strict=True))

    def pairs(heard: _Reading, said: _Reading) -> dict[int, int]:
        found: dict[int, int] = {}
        for a, b, length in Levenshtein.editops(heard.meanings, said.meanings, score_hint=1).as_matching_blocks():
            found.update(zip(heard.places[a : a + length], said.places[b : b + length], strict=True))
        return found

    partners: dict[int, int] = {}
    for recording in chosen:
        by_onset, speakers = pairs(theirs[0][recording], ours[0][recording]), ours[1][recording]
        partners |= by_onset
        for heard in theirs[1][recording] if len(theirs[1][recording]) > 1 else ():
            paired = by_onset.keys() & heard.places
            unpaired = len(heard.places) - len(paired)
            distances = [
                Levenshtein.distance(heard.meanings, each.meanings, score_cutoff=unpaired) for each in speakers
            ]
            if min(distances) <= unpaired:
                partners |= dict.fromkeys(paired, _UNPAIRED) | pairs(heard, speakers[distances.index(min(distances))])
    partner = np.full(len(hypothesis.words), _UNPAIRED)
    partner[list(partners)] = list(partners.values())
    return partner


def _spelling(word: str) -> str:
    return word.strip(_AROUND_A_WORD).casefold()


def as_in_reference(
    hypothesis: Written, reference: Written, begins: Flags, meaning: Callable[[str], Hashable] = _spelling
) -> Flags:
    """Cut between words that pair with different reference phrases, and beside the first or last word of one.

    `begins` marks the reference's phrases, and words pair if they have the same `meaning`. A word that is evidence on
    its own must also be spelt alike: `hundred` pairs with a `100` that begins a phrase, but `one` belongs before it.
    """
    cuts, ours = at_speakers(hypothesis), reference.recording
    if not (chosen := np.intersect1d(ours[begins & ~changes(ours)], hypothesis.recording).tolist()):
        return cuts
    partner = _partners(hypothesis, reference, chosen, meaning)
    paired, (heard, said) = partner != _UNPAIRED, _numbered((hypothesis, reference), _spelling)
    alike = paired & (heard == said[partner])
    is_first, is_last = alike & begins[partner], alike & np.roll(begins, -1)[partner]
    in_another = paired & np.roll(paired, 1) & changes(begins.cumsum()[partner])
    return np.asarray(cuts | in_another | is_first | np.roll(is_last, 1))
