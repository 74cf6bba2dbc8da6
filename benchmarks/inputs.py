"""Large inputs, made once under benchmarks/data: repeats of the corpora, and seeded synthetic ones."""

import random
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

CORPORA = Path(__file__).parents[2] / "shared" / "corpora"
DATA = Path(__file__).with_name("data")
NOTSOFAR = CORPORA / "notsofar1/ref.stm", CORPORA / "notsofar1/hyp.stm"
DOVERLAP = CORPORA / "ami-doverlap/ref.rttm", CORPORA / "ami-doverlap/rpn.rttm"


def made(name: str, lines: Callable[[], Iterable[str]]) -> Path:
    if not (path := DATA / name).exists():
        DATA.mkdir(exist_ok=True)
        with path.with_suffix(".part").open("w") as file:
            file.writelines(lines())
        path.with_suffix(".part").rename(path)
    return path


def repeated(path: Path, times: int) -> Path:
    """More recordings: the whole set again and again, under new ids."""
    marker = ".Mix" if path.suffix == ".rttm" else "/MTG"
    return made(
        f"{times}x-{path.name}", lambda: (path.read_text().replace(marker, f"-{n}{marker}") for n in range(times))
    )


def lengthened(path: Path, sessions: int) -> Path:
    """One longer recording: NOTSOFAR-1's sessions end to end, ten minutes each, with its speakers reduced to eight."""

    def lines() -> Iterator[str]:
        rows = [line.split(None, 5) for line in NOTSOFAR[0].read_text().splitlines()]
        place = {name: n for n, name in enumerate(dict.fromkeys(row[0] for row in rows)) if n < sessions}
        names: dict[str, list[str]] = {}
        for name, _, speaker, *_ in rows:
            names.setdefault(name, []).extend([speaker] * (speaker not in names.get(name, [])))
        for name, _, speaker, start, end, *text in (line.split(None, 5) for line in path.read_text().splitlines()):
            if name in place:
                shift = 600 * place[name]
                times = f"{float(start) + shift:.2f} {float(end) + shift:.2f}"
                yield f"long 1 s{names[name].index(speaker)} {times} {''.join(text)}\n"

    return made(f"long{sessions}-{path.name}", lines)


def unbroken_overlap(minutes: int) -> tuple[Path, Path]:
    """Three synthetic speakers who never pause, heard with a quarter of the words wrong or missing."""
    chance, vocabulary = random.Random(0), [f"w{n}" for n in range(2000)]
    weights = [1 / (n + 1) for n in range(2000)]
    segments = [
        (who, 4 * n + who, chance.choices(vocabulary, weights, k=10)) for n in range(15 * minutes) for who in range(3)
    ]
    heard = [
        (start + 0.4 * n, word if fate > 0.25 else chance.choice(vocabulary))
        for _, start, words in segments
        for n, word in enumerate(words)
        if (fate := chance.random()) > 0.1
    ]
    return (
        made(
            f"overlap{minutes}.stm",
            lambda: (f"m 1 s{who} {start} {start + 4} {' '.join(words)}\n" for who, start, words in segments),
        ),
        made(f"overlap{minutes}.ctm", lambda: (f"m 1 {start:.2f} 0.3 {word}\n" for start, word in heard)),
    )


def utterances(count: int) -> tuple[Path, Path]:
    """NOTSOFAR-1's longer segments, with synthetic substitutions, deletions and insertions."""
    chance = random.Random(0)
    pool = [words for line in NOTSOFAR[0].read_text().splitlines() if len(words := line.split()[5:]) > 3]
    said = chance.choices(pool, k=count)

    def heard(words: list[str]) -> str:
        changed = (chance.choices([word, "thing", "", f"{word} well"], [85, 9, 3, 3])[0] for word in words[1:])
        return " ".join([words[0], *filter(None, changed), "end"])

    return made("said.txt", lambda: (" ".join(each) + "\n" for each in said)), made(
        "heard.txt", lambda: (heard(each) + "\n" for each in said)
    )


def trials(segments: int, languages: int) -> tuple[Path, Path]:
    chance = random.Random(0)

    def lines() -> Iterator[str]:
        for segment in range(segments):
            for target in range(languages):
                score = chance.gauss(3 * (target == segment % languages), 1)
                yield f"l{target} s{segment} {'FT'[score > 1.5]} {score:.4f}\n"

    key = made("key.txt", lambda: (f"s{n} l{n % languages} {(30, 10, 3)[n % 3]}\n" for n in range(segments)))
    return key, made("trials.txt", lines)


def menu(words: int) -> tuple[Path, Path, Path]:
    chance, phones = random.Random(0), [f"P{n}" for n in range(30)]
    return (
        made("menu.txt", lambda: (f"s{n // 2}: w{n}\n" for n in range(words))),
        made(
            "lexicon.txt",
            lambda: (f"w{n} {' '.join(chance.choices(phones, k=chance.randint(3, 12)))}\n" for n in range(words)),
        ),
        made("costs.txt", lambda: (f"P{n} P{n + 1} 0.5\n" for n in range(0, 30, 2))),
    )
