"""Short utterances: one pair at a time, lists, whole processes, and what each option and format costs."""

import csv
import io
import json
import logging
import re
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import rtscore
from benchmarks import inputs
from benchmarks.measuring import RUNS, Run, against, once

GLM = inputs.CORPORA / "callhome/en20030506.glm"
MANY, SOME, PAIRS, FEW = 100_000, 10_000, 2000, 1000
# The most that an option or a format may cost, in times the plain path.
MOST_TIMES = 3


def cpu_of_call(function: Callable[[], Any]) -> Run:
    """The least CPU time of a few calls, after one that warms the caches."""
    output, times = function(), []
    for _ in range(2 * RUNS):
        began = time.process_time()
        function()
        times.append(time.process_time() - began)
    return Run(min(times), 0, output)


def cpu_of_process(*command: Any) -> Run:
    run = min((once(*command) for _ in range(RUNS)), key=lambda each: each.cpu_seconds)
    return run._replace(seconds=run.cpu_seconds)


def words_and_edits(run: Run) -> list[int]:
    """The reference words, errors, substitutions, deletions and insertions in a table's total."""
    row = next(line for line in run.output.splitlines() if line.startswith("total"))
    return [int(each.replace(",", "")) for each in row.split()[2:]]


def as_csv(rows: list[tuple[str, str]]) -> list[str]:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows([("utt_id", "text"), *rows])
    return [text.getvalue()]


LAYOUTS: dict[str, Callable[[list[tuple[str, str]]], list[str]]] = {
    "txt": lambda rows: [f"{text}\n" for _, text in rows],
    "trn": lambda rows: [f"{text} ({key})\n" for key, text in rows],
    "text": lambda rows: [f"{key} {text}\n" for key, text in rows],
    "jsonl": lambda rows: [json.dumps({"utt_id": key, "text": text}) + "\n" for key, text in rows],
    "nemo.jsonl": lambda rows: [
        json.dumps({"audio_filepath": f"{key}.wav", "duration": 4.5, "text": text}) + "\n" for key, text in rows
    ],
    "json": lambda rows: [json.dumps([{"utt_id": key, "text": text} for key, text in rows], indent=1)],
    "csv": as_csv,
    # Every two utterances are a mixture of two speakers.
    "stm": lambda rows: [f"m{n // 2} 1 s{n % 2} {n % 2} {4 + n % 2} {text}\n" for n, (_, text) in enumerate(rows)],
}


def texts(count: int) -> list[list[str]]:
    return [path.read_text().splitlines()[:count] for path in inputs.utterances(MANY)]


def files(ending: str, count: int) -> list[Path]:
    keys = [f"s{n // 500:03}-{n:06}" for n in range(count)]
    return [
        inputs.made(f"{name}{count}.{ending}", partial(LAYOUTS[ending], list(zip(keys, side, strict=True))))
        for name, side in zip(("said", "heard"), texts(count), strict=True)
    ]


def scorers() -> None:
    import jiwer
    from meeteval.wer import cp_word_error_rate

    def each_pair(score: Callable[[Any, Any], Any], *sides: list[Any]) -> Run:
        return cpu_of_call(lambda: list(map(score, *sides)))

    sides = texts(PAIRS)
    plain, theirs = each_pair(rtscore.scorer("wer", normalize="none"), *sides), each_pair(jiwer.wer, *sides)
    assert [each.error_rate for each in plain.output] == theirs.output
    against(f"A `wer` scorer, {PAIRS:,} pairs (CPU)", plain, "jiwer", theirs, 2)
    for name, options in (
        ("`basic`", {}),
        ("NIST's costs", {"costs": "nist"}),
        ("`sclite`", {"protocol": "sclite"}),
        ("NIST's English GLM", {"glm": GLM, "normalize": "none"}),
    ):
        ours = each_pair(rtscore.scorer("wer", **options), *sides)
        assert sum(ours.output) == rtscore.wer(*sides, **options).total
        against(f"The same with {name}", ours, "plain", plain, 1 / MOST_TIMES)

    said = [{"A": one, "B": other} for one, other in zip(sides[0][::2], sides[0][1::2], strict=True)]
    heard = [{"x": other, "y": one} for one, other in zip(sides[1][::2], sides[1][1::2], strict=True)]
    # meeteval would otherwise spend its time on saying that there are no times.
    logging.disable(logging.WARNING)
    ours = each_pair(rtscore.scorer("cpwer", normalize="none"), said, heard)
    theirs = each_pair(cp_word_error_rate, said, heard)
    logging.disable(logging.NOTSET)
    assert [each.errors for each in ours.output] == [each.errors for each in theirs.output]
    against(f"A `cpwer` scorer, {len(said):,} times two speakers (CPU)", ours, "meeteval", theirs, 2)


def lists() -> None:
    import werx

    sides = texts(MANY)
    ours = cpu_of_call(lambda: rtscore.wer(*sides, normalize="none").error_rate)
    theirs = cpu_of_call(lambda: werx.wer(*sides))
    assert ours.output == theirs.output
    against(f"`wer` on lists of {MANY:,} sentences (CPU)", ours, "werx", theirs, 2)


def processes() -> None:
    said, heard = files("txt", MANY)
    ours, jiwer = cpu_of_process("rtscore", "wer", said, heard), cpu_of_process("jiwer", "-r", said, "-h", heard)
    words, errors, *_ = words_and_edits(ours)
    assert errors / words == float(jiwer.output)
    against(f"`wer`, {MANY:,} utterances (CPU)", ours, "jiwer", jiwer, 2)

    said, heard = files("trn", MANY)
    flags = "-r", said, "trn", "-h", heard, "trn", "-i", "rm", "-o", "rsum", "stdout"
    sclite, stand_in = cpu_of_process("sctk", "sclite", *flags), cpu_of_process("rtscore", "sclite", *flags)
    ours = cpu_of_process("rtscore", "wer", said, heard, "--protocol", "sclite")
    sums, our_sums = (re.findall(r"\d+", re.search(r"\|\s*Sum .*", each.output)[0]) for each in (sclite, stand_in))
    _, words, _, *edits, errors, _ = map(int, sums)
    assert sums == our_sums and words_and_edits(ours) == [words, errors, *edits]
    against(f"`wer --protocol sclite`, {MANY:,} utterances (CPU)", ours, "sclite", sclite, 2)
    against("`rtscore sclite` on the same (CPU)", stand_in, "sclite", sclite, 2)


def options_and_formats() -> None:
    lines = files("txt", SOME)
    plain = cpu_of_process("rtscore", "wer", *lines)

    def beside_plain(work: str, *command: Any, same_errors: bool = True) -> None:
        ours = cpu_of_process("rtscore", *command)
        assert not same_errors or words_and_edits(ours)[:2] == words_and_edits(plain)[:2]
        against(f"{work}, {SOME:,} utterances (CPU)", ours, "plain `wer`", plain, 1 / MOST_TIMES)

    for flags in (["--glm", GLM], ["--characters"], ["--language", "en"], ["--compounds"]):
        beside_plain(f"`wer {flags[0]}`", "wer", *lines, *flags, same_errors=False)
    beside_plain("`wer --beyond`", "wer", *lines, "--beyond")
    for protocol in ("sclite", "rt05s", "nbest", "meeteval", "fstalign"):
        beside_plain(f"`wer --protocol {protocol}`", "wer", *lines, "--protocol", protocol)
    for ending in ("trn", "text", "jsonl", "nemo.jsonl", "json", "csv"):
        beside_plain(f"`wer` on .{ending} files", "wer", *files(ending, SOME))
    beside_plain("`cpwer` on mixtures of two", "cpwer", *files("stm", SOME), same_errors=False)


def objects() -> None:
    import pandas as pd

    from rtscore.text.english import normalized

    sides = texts(SOME)
    keys = [f"u{n}" for n in range(SOME)]
    plain = cpu_of_call(lambda: rtscore.wer(*sides).total)
    for name, given in (
        ("dictionaries", [dict(zip(keys, side, strict=True)) for side in sides]),
        ("DataFrames", [pd.DataFrame({"utt_id": keys, "text": side}) for side in sides]),
    ):
        ours = cpu_of_call(lambda given=given: rtscore.wer(*given).total)
        assert ours.output == plain.output
        against(f"`wer` on {name}, {SOME:,} utterances (CPU)", ours, "lists", plain, 1 / MOST_TIMES)

    sides = texts(FEW)
    own = cpu_of_call(lambda: [[" ".join(normalized(text)) for text in side] for side in sides])
    ours = cpu_of_call(lambda: rtscore.wer(*sides, normalize="english").total)
    assert ours.output == rtscore.wer(*own.output, normalize="none").total
    against(f"`wer --normalize english`, {FEW:,} utterances (CPU)", ours, "the normaliser alone", own)


def one_at_a_time() -> None:
    """Each file still has its cost, so there are fewer."""
    plain, folders = cpu_of_process("rtscore", "wer", *files("txt", FEW)), []
    for name, side in zip(("said", "heard"), texts(FEW), strict=True):
        folders.append(folder := inputs.DATA / name)
        folder.mkdir(exist_ok=True)
        for number, text in enumerate(side):
            (folder / f"u{number}.txt").write_text(f"{text}\n")
    ours = cpu_of_process("rtscore", "wer", *folders)
    assert words_and_edits(ours) == words_and_edits(plain)
    against(f"`wer`, {FEW:,} files on each side (CPU)", ours, "plain `wer`", plain, 1 / MOST_TIMES)


def mixtures() -> None:
    for count in (FEW, 40 * FEW):
        plain = cpu_of_process("rtscore", "wer", *files("txt", count))
        for metric in ("wer", "tcpwer", "orcwer", "tcorcwer", "dicpwer", "ditcpwer", "sawer", "wder"):
            ours, work = cpu_of_process("rtscore", metric, *files("stm", count)), f"`{metric}` on mixtures of two"
            against(f"{work}, {count:,} utterances (CPU)", ours, "plain `wer`", plain, 1 / MOST_TIMES)


def short_recordings() -> None:
    """What is worked out by each recording's own segments or utterances."""
    plain, (said, heard) = cpu_of_process("rtscore", "wer", *files("txt", SOME)), files("stm", SOME)
    words = inputs.made(
        f"heard{SOME}.ctm",
        lambda: (
            f"m{n // 2} 1 {n % 2 + 4 * place / len(text.split()):.2f} 0.1 {word}\n"
            for n, text in enumerate(texts(SOME)[1])
            for place, word in enumerate(text.split())
        ),
    )
    for metric, hypothesis, flags in (("wer", words, "--protocol sclite"), ("orcwer", heard, "--language en")):
        ours = cpu_of_process("rtscore", metric, said, hypothesis, *flags.split())
        work = f"`{metric} {flags}` on mixtures of two, {SOME:,} utterances (CPU)"
        against(work, ours, "plain `wer`", plain, 1 / MOST_TIMES)
    ours = cpu_of_process("rtscore", "sclite", "-r", said, "stm", "-h", words, "ctm", "-o", "sum", "stdout")
    against(
        f"`rtscore sclite` on mixtures of two, {SOME:,} utterances (CPU)", ours, "plain `wer`", plain, 1 / MOST_TIMES
    )


def utterances() -> None:
    scorers()
    lists()
    processes()
    options_and_formats()
    objects()
    one_at_a_time()
    mixtures()
    short_recordings()
