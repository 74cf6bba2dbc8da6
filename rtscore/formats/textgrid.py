"""Praat TextGrid, long or short. Each interval tier is a speaker, unless it is an aligner's view of another."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from itertools import permutations
from typing import NamedTuple

from rtscore.formats.format import Format
from rtscore.formats.numbers import parse_number
from rtscore.formats.recognisers.word_pieces import letters
from rtscore.formats.silence import is_silence, silent_recording
from rtscore.formats.source import Source
from rtscore.formats.tables.columns import to_transcript
from rtscore.model.errors import InputError, quoted
from rtscore.model.transcript import Kind, Transcript
from rtscore.text.tags import TAG, mark_tags

# Praat itself reads only strings and free-standing numbers; labels such as `xmin =` are comments to it.
_VALUE = re.compile(r'"((?:[^"]++|"")*+)"|(?<![^\s=])([-+]?\.?\d\S*)|!.*')
# Forced aligners write such tiers for each speaker.
_OF_SPEAKER = r"(?:(?P<speaker>.+?)(?: - |[-_ ]))?"
_WORD_TIER = re.compile(rf"{_OF_SPEAKER}words?|ORT-MAU", re.IGNORECASE)
_PHONE_TIER = re.compile(
    r"(?:.+ - )?phon|(?:.+[-_ ])?(?:phones|phonemes?|syllables?)|KAN-MAU|(?-i:MA[US])", re.IGNORECASE
)
# This may also be whoever is on the telephone.
_PHONE_OR_CALLER = re.compile(r"(?:.+ - )?phone", re.IGNORECASE)
_LONGER_THAN_A_PHONE = re.compile(r"\S \S|[^\W\d]{3}")
_UNKNOWN_WORD = re.compile(r"<unk>|spn", re.IGNORECASE)
_UTTERANCE_TIER = re.compile(
    rf"{_OF_SPEAKER}(?:utterances?|phrases?|sentences?|text|transcript(?:ion)?)|TRN", re.IGNORECASE
)
# As aligners mark pauses.
_PAUSE = re.compile(r"<?(sil|sp|eps)>?")
# As speech detectors mark speech, Praat's own among them.
_SPEECH = ("speech", "sounding")


class _Interval(NamedTuple):
    line: int
    start: str
    end: str
    text: str


class _Tier(NamedTuple):
    name: str
    intervals: list[_Interval]


def recognises(source: Source) -> bool:
    return source.head.lstrip().startswith('File type = "ooTextFile')


def _values(text: str) -> Iterator[tuple[int, str | None, str | None]]:
    line, counted = 1, 0
    for match in _VALUE.finditer(text):
        line, counted = line + text.count("\n", counted, match.start()), match.start()
        if match.lastindex:
            yield line, match[1], match[2]


class _Values:
    def __init__(self, source: Source) -> None:
        self.source, self.rest, self.line = source, _values(source.text()), 1

    def damaged(self, fault: str) -> InputError:
        return InputError(f"{fault}. Save the TextGrid again from Praat as a text file", self.source.name, self.line)

    def _next(self, wanted: str) -> str:
        self.line, text, number = next(self.rest, (self.line, None, None))
        if (value := text if wanted == "text" else number) is None:
            raise self.damaged(f"{wanted} is missing here, or the file is cut short")
        return value

    def text(self) -> str:
        return self._next("text").replace('""', '"')

    def number(self) -> str:
        return self._next("a number")

    def count(self) -> int:
        if not re.fullmatch(r"\d{1,9}", value := self.number()):
            raise self.damaged("a count is missing here")
        return int(value)


def _pauses(texts: set[str]) -> set[str]:
    """Those of a tier's texts that mark silence. Among other words, "silence" is a word that somebody said."""
    labels = set(filter(is_silence, texts))
    has_words = any(text and text.lower() not in _SPEECH for text in texts - labels)
    return {"", *filter(_PAUSE.fullmatch, texts), *(() if has_words else labels)}


def _holds_phones(name: str, intervals: Sequence[_Interval]) -> bool:
    if _PHONE_OR_CALLER.fullmatch(name):
        return 4 * sum(bool(_LONGER_THAN_A_PHONE.search(each.text)) for each in intervals) <= len(intervals)
    return _PHONE_TIER.fullmatch(name) is not None


def _tiers(source: Source) -> Iterator[_Tier]:
    """The interval tiers, without their pauses."""
    values = _Values(source)
    if not values.text().startswith("ooTextFile") or values.text() != "TextGrid":
        raise values.damaged("this does not begin as a TextGrid does")
    values.number(), values.number()
    for number in range(1, values.count() + 1):
        has_intervals, name = values.text() == "IntervalTier", values.text().strip()
        values.number(), values.number()
        intervals = []
        for _ in range(values.count()):
            start, line = values.number(), values.line
            end = values.number() if has_intervals else start
            intervals.append(_Interval(line, start, end, " ".join(values.text().split())))
        pauses = _pauses({each.text for each in intervals}) | ({"silent"} if name == "silences" else set())
        spoken = [each for each in intervals if each.text not in pauses]
        if not has_intervals:
            source.left_out(f"points of the tier {quoted(name)}", len(spoken))
        elif _holds_phones(name, spoken):
            source.left_out(f"phones or syllables of the tier {quoted(name)}", len(spoken))
        elif spoken:
            yield _Tier(name or f"tier{number}", spoken)
    if extra := next(values.rest, None):
        values.line = extra[0]
        raise values.damaged("there are more intervals or tiers than the file declares")


def _words_within(utterances: _Tier, words: _Tier) -> list[Sequence[_Interval]]:
    """For each utterance, the words whose middles lie in it."""
    middles = [(parse_number(word.start) + parse_number(word.end)) / 2 for word in words.intervals]
    return [
        words.intervals[bisect_left(middles, parse_number(each.start)) : bisect_left(middles, parse_number(each.end))]
        for each in utterances.intervals
    ]


def _is_aligned_in(utterances: _Tier, words: _Tier) -> bool:
    """Whether one tier gives the times of another's words. Two speakers in chorus are not that."""
    ours, theirs = _UTTERANCE_TIER.fullmatch(utterances.name), _WORD_TIER.fullmatch(words.name)
    if theirs and theirs["speaker"] and (owner := ours["speaker"] if ours else utterances.name):
        return owner == theirs["speaker"]
    if theirs and ours:
        return True
    held = _words_within(utterances, words)
    # A speaker of single words says some of them outside another's turns, and seldom several within one.
    is_finer = sum(map(len, held)) > max(0.9 * len(words.intervals), sum(map(bool, held)))
    if not (theirs or (is_finer and not any(" " in each.text for each in words.intervals))):
        return False
    same = total = 0
    for utterance, within in zip(utterances.intervals, held, strict=True):
        written = letters(utterance.text)
        same += sum(len(letters(word.text)) for word in within if letters(word.text) in written)
        total += len(written)
    # An aligner writes <unk> for what is not in its dictionary. A tier of any other name has to agree better.
    return same > (0.5 if theirs else 0.9) * total


def _speaker(tier: _Tier) -> str:
    named = _WORD_TIER.fullmatch(tier.name) or _UTTERANCE_TIER.fullmatch(tier.name)
    return (named["speaker"] or "") if named else tier.name


def _lacks_words(utterance: _Interval, words: Sequence[_Interval]) -> bool:
    """Whether an aligner left some of an utterance out, rather than spelling it otherwise."""
    if any(_UNKNOWN_WORD.fullmatch(word.text) and word.text not in utterance.text for word in words):
        return True
    said = mark_tags([utterance.text], [False])[0].replace(TAG, " ")
    return len(letters(said)) > sum(len(letters(word.text)) for word in words)


def _rows(source: Source, tiers: Sequence[_Tier]) -> Iterator[tuple[Kind, str, _Interval]]:
    """Words that two tiers have count once, with their own times. The utterances around them are turns."""
    speakers: dict[_Interval, str] = {}
    turns: set[_Interval] = set()
    partial: set[_Interval] = set()
    word_tiers = {tier.name for tier in tiers if _WORD_TIER.fullmatch(tier.name)}
    for utterances, words in permutations(tiers, 2):
        if utterances.name not in word_tiers and _is_aligned_in(utterances, words):
            word_tiers.add(words.name)
            for utterance, within in zip(utterances.intervals, _words_within(utterances, words), strict=True):
                if within:
                    speaker = _speaker(utterances) or _speaker(words)
                    speakers |= dict.fromkeys([utterance, *within], speaker)
                    if _lacks_words(utterance, within):
                        partial.update(within)
                    else:
                        turns.add(utterance)
    source.left_out(
        "aligned words of utterances that were read whole, since some of their words lack times", len(partial)
    )
    source.left_out("texts of utterances whose words have a tier of their own", len(turns))
    for tier in tiers:
        for interval in tier.intervals:
            if interval in partial and tier.name in word_tiers:
                continue
            speaker = speakers.get(interval, _speaker(tier) if tier.name in word_tiers or speakers else tier.name)
            if interval in turns and tier.name not in word_tiers:
                yield Kind.TURN, speaker, interval._replace(text="")
            else:
                yield Kind.WORD if tier.name in word_tiers else Kind.SEGMENT, speaker, interval


def read(source: Source) -> Transcript:
    rows = list(_rows(source, list(_tiers(source))))
    if not rows:
        return silent_recording(source.stem)
    kinds, speakers, intervals = zip(*rows, strict=True)
    lines, starts, ends, texts = zip(*intervals, strict=True)
    columns = {"kind": [kind.name for kind in kinds], "speaker": speakers, "start": starts, "end": ends, "text": texts}
    return to_transcript(source, lines, columns)


FORMATS = (Format("textgrid", read, ("times", "speakers", "words"), (".textgrid",), recognises),)
