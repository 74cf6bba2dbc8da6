"""Recordings that are counted together have the counts that their own details give."""

import random

import pytest

import rtscore
from rtscore.metrics.words import utterances
from tests.metrics.test_utterances import alone as scored_alone
from tests.support import edits, random_text, random_turns, rttm

MARKED = [
    "a",
    "b",
    "Twenty",
    "five",
    "[noise]",
    "你好",
    "th-",
    "there",
    "(uh)",
    "{ a / b c }",
    "{ b / @ }",
    "{ a }",
    "er",
    "an",
]
RULES = ";;\ner an => eran / [ ] __ [ ]\nfive => { five / 5 } / [ ] __ [ ]\n"


@pytest.mark.parametrize(
    "options",
    [{}, {"normalize": "english"}, {"glm": True}, {"costs": "nist"}, {"characters": True}, {"protocol": "meeteval"}]
    + [{"protocol": name, "glm": True} for name in ("sclite", "rt05s")],
    ids=str,
)
def test_utterances(options, write, monkeypatch):
    monkeypatch.setattr(utterances, "_BLOCK", 16)
    chance = random.Random(0)
    files = [
        write(name, "".join(f"{random_text(chance, 0, 6, MARKED)} (s_{n})\n" for n in range(first, 70)))
        for name, first in (("ref.trn", 0), ("hyp.trn", 2))
    ]
    result = rtscore.wer(*files, **options | ({"glm": write("a.glm", RULES)} if "glm" in options else {}))
    for score in result.recordings.values():
        alone = scored_alone(score)
        assert score.counts == alone.counts
        assert (score.mistakes(), score.error_places()) == (alone.mistakes(), alone.error_places())
    assert edits(result) == edits(sum(score.counts for score in result.recordings.values()))


@pytest.mark.parametrize("protocol", [None, "rt05s", "dihard", "pyannote"])
@pytest.mark.parametrize("options", [{}, {"collar": 2}, {"identify": True}, {"collar": 0.25, "uem": True}], ids=str)
def test_der(protocol, options, write):
    chance, sides, regions = random.Random(0), [{}, {}], {}
    for name in (f"m{number}" for number in range(25)):
        clock = chance.choice([0, 0, 1.7e9])
        for side, speakers in zip(sides, ("ABC", "Axy"), strict=True):
            turns = [
                (who, a + clock, b + clock)
                for who, a, b in random_turns(chance, speakers, chance.randint(1, 6), 8, 0.5)
            ]
            side[name] = (
                rttm(turns, name) if chance.random() < 0.9 else f"LEXEME {name} 1 {clock + 1} 2 a lex A <NA> <NA>\n"
            )
        sides[0][name] += f"{chance.choice(['NOSCORE', 'NON-LEX'])} {name} 1 {clock + 3} 1 <NA> <NA> A <NA> <NA>\n"
        regions[name] = [(clock + 1, clock + 4), (clock + 6, clock + 900)]

    def scored(names):
        files = (write(f"{n}.rttm", "".join(side[name] for name in names)) for n, side in enumerate(sides))
        uem = {"uem": {name: regions[name] for name in names}} if "uem" in options else {}
        return rtscore.der(*files, protocol=protocol, **options | uem)

    together = scored(list(regions))
    for name in regions:
        assert together.recordings[name].counts == scored([name]).total
