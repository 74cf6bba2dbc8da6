"""A user's normaliser is signed by what it makes of the texts that are scored."""

from dataclasses import replace
from itertools import groupby

import numpy as np

from rtscore.metrics.scoring import Scoring
from rtscore.metrics.words.options import WordOptions
from rtscore.model.behaviour import BEHAVIOUR, recorded
from rtscore.model.digests import digest_of
from rtscore.model.pairing import Pairing
from rtscore.model.transcript import Kind, Transcript
from rtscore.text.markup import spelt_out

# Phrases of up to so many words stand for the rules that a normaliser may have.
_LONGEST_PHRASE = 4


def _texts(rows: Transcript) -> set[str]:
    """Each segment, and each speaker's rows of single words as one text."""
    texts = {spelt_out(text) for text in rows.text[rows.kind != Kind.WORD]}
    order = np.lexsort((rows.start, rows.speaker.codes, rows.recording.codes))
    words = order[rows.kind[order] == Kind.WORD].tolist()
    for _, run in groupby(words, lambda row: (rows.recording.codes[row], rows.speaker.codes[row])):
        texts.add(spelt_out(" ".join(rows.text[list(run)])))
    return texts - {""}


def _own_phrases(heard: set[str], said: set[str]) -> set[str]:
    """The short phrases that the reference lacks. It shows what becomes of the others itself."""
    found: set[str] = set()
    for length in range(1, _LONGEST_PHRASE + 1):
        ours, theirs = (
            {each for words in map(str.split, texts) for each in zip(*(words[n:] for n in range(length)), strict=False)}
            for texts in (said, heard)
        )
        found |= set(map(" ".join, theirs - ours))
    return found


def with_normalizer_signed(scoring: Scoring, pairing: Pairing[Transcript], options: WordOptions) -> Scoring:
    """At once, since a file that the normaliser reads may have changed by the time that results are compared."""
    if isinstance(normalizer := options.normalize, str):
        return scoring
    said, heard = _texts(pairing.reference), _texts(pairing.hypothesis)
    signed = {"normalized_reference": digest_of(list(map(normalizer.words_of, sorted(said))))}
    outputs = {text: normalizer.words_of(text) for text in sorted((heard - said) | _own_phrases(heard, said))}
    return replace(scoring, signed=signed, overall={**scoring.overall, BEHAVIOUR: {"normalize": recorded(outputs)}})
