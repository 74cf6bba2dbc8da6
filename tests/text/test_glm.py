"""The scanner, which passes over most text, against trying every rule at every character."""

import random

import pytest

from rtscore.text.glm import Glm, Rule


def by_definition(glm, words):
    text, position, output = f" {' '.join(words)} ", 0, ""
    while position < len(text):
        fitting = (
            (rule.source, rule.target)
            for rule in glm.rules
            if text[position:].startswith(rule.source + rule.right) and text[:position].endswith(rule.left)
        )
        letter = text[position]
        source, target = next(fitting, (letter, letter if glm.copy_no_hit or letter == " " else ""))
        position, output = position + len(source), output + target
    return output.split()


@pytest.mark.parametrize("seed", range(5))
def test_random_rules(seed):
    chance = random.Random(seed)

    def letters(fewest, most, alphabet="aab. "):
        return "".join(chance.choices(alphabet, k=chance.randint(fewest, most)))

    for _ in range(100):
        rules = [Rule(letters(1, 6), letters(0, 3, "xy "), letters(0, 2), letters(0, 5)) for _ in range(4)]
        if chance.random() < 0.5:
            # Such rules act on each distinct word once.
            rules[1:] = (Rule(letters(1, 2, "ab."), each.target, letters(0, 1), letters(0, 2)) for each in rules[1:])
        glm = Glm(tuple(rules), copy_no_hit=chance.random() < 0.9)
        scanner = glm.scanner("trn", "reference", "none")
        for _ in range(20):
            words = (
                letters(0, 6) + "".join(chance.choice(rules)[i] for i in (2, 0, 3)) * chance.randrange(2) + " a"
            ).split()
            expected = by_definition(glm, words)
            assert scanner.applied("  ".join(words)) == " ".join(expected)
            assert " ".join(text for _, _, text in scanner.rewrite(words)).split() == expected
