"""Synthetic meetings, and perfect hypotheses of them with one known fault."""

import math
import random
from collections import Counter

from num2words import num2words

PEOPLE = "ABCD"
SYLLABLES = [a + b for a in "bdfgklnprstv" for b in ("a", "i", "o", "ul", "en")]


def meeting(chance, count=150):
    """Turns of (speaker, start, end): long ones that pause or overlap, and brief ones between and within them."""
    turns, now, last = [], 5.0, None
    for _ in range(count):
        who = chance.choice([each for each in PEOPLE if each != last])
        length = chance.uniform(0.4, 1.5) if chance.random() < 0.25 else chance.uniform(3, 10)
        turns.append((who, now, now + length))
        if length > 7 and chance.random() < 0.5:
            other = chance.choice([each for each in PEOPLE if each not in (who, last)])
            turns.append((other, now + 2.5, now + 2.5 + chance.choice([0.6, 1.2, 2.4])))
        overlaps = length > 5 and chance.random() < 0.3
        now, last = now + length + (-chance.uniform(0.3, 1.4) if overlaps else chance.uniform(0.3, 2.5)), who
    return [(who, round(start, 2), round(end, 2)) for who, start, end in turns]


def moved_edges(chance, turns, size):
    moved = ((who, a + chance.uniform(-size, size), b + chance.uniform(-size, size)) for who, a, b in turns)
    return [(who, a, max(b, a + 0.05)) for who, a, b in moved]


def one_at_a_time(chance, turns, share):
    """Whoever spoke first keeps the floor."""
    kept, busy = [], 0
    for who, start, end in sorted(turns, key=lambda turn: turn[1]):
        begins = max(start, busy) if chance.random() < share else start
        kept += [(who, begins, end)] if begins < end else []
        busy = max(busy, end)
    return kept


def in_silence(chance, turns, share):
    ordered, added, busy = sorted(turns, key=lambda turn: turn[1]), [], 0
    for _, start, end in ordered:
        if start - busy > 1 and chance.random() < share:
            added.append((chance.choice(PEOPLE), busy + 0.2, start - 0.2))
        busy = max(busy, end)
    return turns + added


def absorbed(chance, turns, share):
    """A brief turn goes to whoever spoke before."""
    return [
        (before[0] if b - a < 1.6 and chance.random() < share else who, a, b)
        for before, (who, a, b) in zip([turns[0], *turns], turns, strict=False)
    ]


def _holes(chance, turns, size):
    cut = (([(w, a, a + 1.2), (w, a + 1.2 + size, b)] if b - a > 4 + size else [(w, a, b)]) for w, a, b in turns)
    return [turn for each in cut for turn in each]


def _without(is_chosen):
    return lambda chance, turns, share: [t for t in turns if not (is_chosen(t[2] - t[1]) and chance.random() < share)]


def _relabelled(who, name):
    return lambda chance, turns, share: [
        (name if w == who and chance.random() < share else w, a, b) for w, a, b in turns
    ]


def _by_time(turns):
    """The people, from the one who says most."""
    seconds = Counter()
    for who, start, end, *_ in turns:
        seconds[who] += end - start
    return [who for who, _ in seconds.most_common()]


def without_a_person(_, turns, rank):
    who = _by_time(turns)[rank]
    return [each for each in turns if each[0] != who]


def _swapped(_, turns, after):
    one, other = _by_time(turns)[:2]
    since, swap = turns[int(after * len(turns))][1], {one: other, other: one}
    return [(swap.get(w, w) if a >= since else w, a, b) for w, a, b in turns]


def _every_nth_given_away(_, turns, nth):
    one, other = _by_time(turns)[:2]
    given = set([each for each in turns if each[0] == other][::nth])
    return [(one if (w, a, b) in given else w, a, b) for w, a, b in turns]


def stretched(_, turns, rate):
    return [(who, a * rate, b * rate) for who, a, b in turns]


# A cause, what makes its fault, and the sizes to try.
TURN_FAULTS = [
    ("boundaries", moved_edges, (0.05, 0.2, 0.5)),
    ("boundaries", lambda _, turns, by: [(w, a + by, b + by) for w, a, b in turns], (-0.15, 0.1, 0.3, -0.9)),
    ("boundaries", lambda _, turns, by: [(w, a - by, b + by) for w, a, b in turns], (-0.15, 0.25, 0.6)),
    ("overlap", one_at_a_time, (0.3, 1)),
    ("short_turns", _without(lambda length: length < 1.6), (0.4, 1)),
    ("short_turns", absorbed, (0.5, 1)),
    ("split_speakers", _relabelled("A", "E"), (0.15, 0.5)),
    ("merged_speakers", _relabelled("A", "B"), (0.8, 1)),
    ("missed_speech", _without(lambda length: length > 2.5), (0.1, 0.4)),
    ("missed_speech", _holes, (0.3, 1.2)),
    ("false_speech", in_silence, (0.2, 1)),
    ("clock_shift", lambda _, turns, by: [(w, a + by, b + by) for w, a, b in turns], (1.2, -3, 45)),
    ("missed_speech", without_a_person, (0, -1)),
    ("boundaries", lambda _, turns, by: [(w, min(a + by, b), b) for w, a, b in turns], (0.4, 0.8)),
    ("boundaries", lambda _, turns, by: [(w, a, max(b - by, a)) for w, a, b in turns], (0.4,)),
    ("boundaries", lambda _, turns, by: [(w, by * round(a / by), by * round(b / by)) for w, a, b in turns], (0.5, 1)),
    ("confused_speakers", _swapped, (0.5,)),
    ("confused_speakers", _every_nth_given_away, (2, 5)),
    ("clock_drift", stretched, (1.005, 0.99, 48 / 44.1, 2, 1 / 3)),
]


def transcript(chance, count=60):
    """Segments of (speaker, start, end, words), with a vocabulary as uneven as a language's."""
    vocabulary = [a + b for a in SYLLABLES for b in SYLLABLES[:12]]
    weights = [1 / rank for rank in range(3, len(vocabulary) + 3)]
    segments = []
    for who, start, end in meeting(chance, count):
        words = chance.choices(vocabulary, weights, k=math.ceil((end - start) * 2.5))
        if len(words) > 8:
            words[4] = str(chance.choice([7, 21, 150, 1984, 2500, 36]))
        segments.append((who, start, end, words))
    return segments


def _each_word(change):
    def fault(chance, segments, share):
        return [
            (*turn, [change(chance, word) if chance.random() < share else word for word in words])
            for *turn, words in segments
        ]

    return fault


def _each_segment(change, fewest=0):
    def fault(chance, segments, share):
        chosen = [each for each in segments if len(each[3]) >= fewest]
        chosen = chance.sample(chosen, math.ceil(share * len(chosen)))
        changed = (change(chance, *each) if each in chosen else each for each in segments)
        return [each for each in changed if each[3]]

    return fault


def _in_words(language):
    return lambda _, word: num2words(word, lang=language).replace(",", "") if word.isdigit() else word


def _deaf_in_overlap(chance, segments, share):
    def is_under(who, start, time):
        return any(other != who and a < start and a < time < b for other, a, b, _ in segments)

    kept = []
    for who, start, end, words in segments:
        step = (end - start) / len(words)
        for index, word in enumerate(words):
            if not (is_under(who, start, start + (index + 0.5) * step) and chance.random() < share):
                kept.append((who, start + index * step, start + (index + 1) * step, [word]))
    return kept


def _other(chance, who):
    return chance.choice([each for each in PEOPLE if each != who])


EVERY = ("wer", "cpwer", "tcpwer", "sawer", "tcorcwer")
# A cause, what makes its fault, the sizes to try, and the metrics to which it is a fault.
WORD_FAULTS = [
    ("numbers", _each_word(_in_words("en")), (0.3, 1), EVERY),
    ("numbers", _each_word(_in_words("de")), (1,), ("wer",)),
    ("numbers", _each_word(_in_words("es")), (1,), ("cpwer",)),
    ("compounds", _each_word(lambda _, w: w if w.isdigit() else f"{w[:2]} {w[2:]}"), (0.03, 0.2), EVERY),
    ("compounds", _each_segment(lambda _, w, a, b, x: (w, a, b, [x[0] + x[1], *x[2:]]), 2), (0.5,), EVERY),
    ("dropped_passages", _each_segment(lambda _, w, a, b, x: (w, a, b, []), 8), (0.1, 0.4), EVERY),
    ("dropped_passages", without_a_person, (0, -1), EVERY),
    (
        "invented_passages",
        _each_segment(lambda c, w, a, b, x: (w, a, b, x + c.sample(SYLLABLES, 9)), 12),
        (0.2,),
        EVERY,
    ),
    ("invented_passages", _each_segment(lambda _, w, a, b, x: (w, a, b, x + x[-2:] * 8), 12), (0.2,), EVERY),
    ("overlap", _deaf_in_overlap, (0.5, 1), EVERY),
    ("timing", lambda _, segments, by: [(w, a + by, b + by, x) for w, a, b, x in segments], (7, 25), ("tcpwer",)),
    ("timing", _each_segment(lambda _, w, a, b, x: (w, a + 14, b + 14, x), 6), (0.2,), ("tcpwer", "sawer", "tcorcwer")),
    (
        "speakers",
        _each_segment(lambda c, w, a, b, x: (_other(c, w), a, b, x)),
        (0.1, 0.3),
        ("cpwer", "tcpwer", "sawer", "wder"),
    ),
    ("fillers", _each_word(lambda _, word: f"uh {word}"), (0.1,), ("wer",)),
    ("recognition", _each_word(lambda c, _: c.choice(SYLLABLES) + "x"), (0.1, 0.3), EVERY),
    ("recognition", _each_word(lambda *_: ""), (0.1,), EVERY),
]


def walk(seed, *, moving=True):
    """Where the one talker is at each time, in metres, and who it is. People who sit still take turns."""
    chance = random.Random(seed)
    waves = [(chance.uniform(0.2, 0.7), chance.uniform(0, 6)) for _ in range(4)]
    seats = [(chance.uniform(1, 5), chance.uniform(-3, 3), 1.2) for _ in PEOPLE]

    def at(time):
        if not moving:
            turn = int(time // 4.3) % len(PEOPLE)
            return PEOPLE[turn], seats[turn]
        a, b, c, d = (math.sin(speed * time + phase) for speed, phase in waves)
        return "A", (3 + a + 0.5 * b, 1.5 * c + d, 1.6)

    return at


def _shifted(point, by):
    return tuple(a + b for a, b in zip(point, by, strict=True))


# Each makes an estimate from the walk, the time and the size.
POSITION_FAULTS = [
    ("lag", lambda _, at, time, lag: at(time - lag)[1], (-0.4, 0.15, 0.5, 1.3)),
    ("jitter", lambda c, at, time, size: _shifted(at(time)[1], [c.gauss(0, size) for _ in range(3)]), (0.02, 0.3)),
    (
        "outliers",
        lambda c, at, time, share: _shifted(at(time)[1], (0, c.choice([-3, 3]) if c.random() < share else 0, 0)),
        (0.02, 0.2),
    ),
]
