import itertools
import random
from functools import cache

import pytest

import rtscore
from rtscore import InputError
from tests.support import CASES

KEY, TRIALS = CASES / "language-trials/key.txt", CASES / "language-trials/trials.txt"


def cavg(language, accepted, targets, out_of_set):
    def rate(target, languages):
        segments = [each for each in language if language[each] in languages]
        return sum(accepted[target, each] for each in segments) / len(segments)

    others = set(language.values()) - set(targets)
    costs = (
        0.5 * (1 - rate(target, [target]))
        + sum((0.5 - out_of_set) / (len(targets) - 1) * rate(target, [each]) for each in targets if each != target)
        + (out_of_set and out_of_set * rate(target, others))
        for target in targets
    )
    return sum(costs) / len(targets)


@pytest.mark.parametrize("seed", range(8))
def test_costs_follow_the_formula(seed, write):
    chance, targets, open_set = random.Random(seed), ["aa", "bb", "cc"], seed % 2 == 1
    language = {f"s{n}": ["aa", "bb", "cc", "xx", "yy"][n % 5 if n < 20 else chance.randrange(5)] for n in range(40)}
    scores = {
        (target, each): round(chance.gauss(target == language[each], 1), 1) for target in targets for each in language
    }
    decided = {trial: score > 0.3 for trial, score in scores.items()}
    key = write(
        "key.txt", "".join(f"{name} {each} {(30, 3)[n // 5 % 2]}\n" for n, (name, each) in enumerate(language.items()))
    )
    trials = write(
        "trials.txt",
        "".join(
            f"LR {target} closed-set {each} {'FT'[decided[target, each]]} {score}\n"
            for (target, each), score in scores.items()
        ),
    )
    result, prior = rtscore.cavg(key, trials, open_set=open_set), 0.2 * open_set

    assert result.cavg == pytest.approx(cavg(language, decided, targets, prior))
    by_threshold = (
        cavg(language, {trial: score >= at for trial, score in scores.items()}, targets, prior)
        for at in {*scores.values(), 99}
    )
    assert result.min_cavg == pytest.approx(min(by_threshold))
    assert sum(each.cavg for each in result.slices["language"].values()) / 3 == pytest.approx(result.cavg)
    short = {name: each for n, (name, each) in enumerate(language.items()) if n // 5 % 2}
    assert result.slices["duration"]["3"].cavg == pytest.approx(cavg(short, decided, targets, prior))
    pairs = [cavg(language, decided, each["languages"], 0) for each in result.overall["language_pairs"]]
    assert [each["cavg"] for each in result.overall["language_pairs"]] == pytest.approx(sorted(pairs, reverse=True))


def test_missing_and_duplicate_trials_are_named(write):
    lines = TRIALS.read_text().splitlines(keepends=True)
    with pytest.raises(InputError, match=r"missing.*hindi hi1"):
        rtscore.cavg(KEY, write("trials.txt", "".join(lines[:1] + lines[2:])))
    with pytest.raises(InputError, match=r"trials\.txt:43: the trial hindi hi1 is a duplicate"):
        rtscore.cavg(KEY, write("trials.txt", "".join([*lines, lines[1]])))


def test_a_menu(write):
    lexicon = write(
        "lexicon.txt",
        ";;; CMU style\nFARE  F EH R\nFAIR  F EY R\nFAIR(2)  F EH R\nPRICE  P R AY S\nYES  Y EH S\nNO  N OW\n",
    )
    menu = write("menu.txt", "[main]\ncost: fare price\nfair\nagent\n[confirm]\nyes\nno\n")
    result = rtscore.confusability(menu, lexicon=lexicon, safe_pair=("yes", "no"))
    assert (result.threshold, result.missing) == (3, ["agent"])
    assert (result.nodes["main"].risky_pairs, result.nodes["main"].drop) == ([("fare", "fair", 0)], ["fare"])
    assert result.nodes["confirm"].risky_pairs == []


@pytest.mark.parametrize("seed", range(10))
def test_distances_and_the_words_to_drop_equal_brute_force(seed, write):
    chance = random.Random(seed)
    spoken = {f"w{n}": "".join(chance.choices("ABC", k=chance.randint(1, 5))) for n in range(9)}
    service = {word: chance.randrange(4) for word in spoken}
    cost = {("A", "B"): 0.5, ("C", "-"): 0.25}

    @cache
    def distance(a, b):
        def price(*phones):
            return cost.get(phones, cost.get(phones[::-1], float(phones[0] != phones[1])))

        moves = [price(a[0], "-") + distance(a[1:], b)] if a else []
        moves += [price(b[0], "-") + distance(a, b[1:])] if b else []
        return min([*moves, price(a[0], b[0]) + distance(a[1:], b[1:])] if a and b else moves, default=0)

    node = rtscore.confusability(
        write("menu.txt", "".join(f"s{service[word]}: {word}\n" for word in spoken)),
        lexicon=write("lexicon.txt", "".join(f"{word} {' '.join(phones)}\n" for word, phones in spoken.items())),
        costs=write("costs.csv", "phone,other,cost\nA,B,0.5\nC,-,0.25\n"),
        threshold=1.2,
    ).nodes["menu"]
    assert node.distances.tolist() == [[distance(a, b) for b in spoken.values()] for a in spoken.values()]
    risky = [
        (a, b)
        for a, b in itertools.combinations(spoken, 2)
        if service[a] != service[b] and distance(spoken[a], spoken[b]) < 1.2
    ]
    subsets = (set(each) for size in range(9) for each in itertools.combinations(spoken, size))
    allowed = [
        each for each in subsets if {service[word] for word in spoken if word not in each} == set(service.values())
    ]
    best = min((sum(each.isdisjoint(pair) for pair in risky), len(each)) for each in allowed)
    assert (len(node.risky_pairs), len(node.unresolved), len(node.drop), node.proved_smallest) == (
        len(risky),
        *best,
        True,
    )
