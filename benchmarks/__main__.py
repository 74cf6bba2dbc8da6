"""Each benchmark asserts that both sides agree, and prints a row for docs/performance.md, with its target."""

import json
import re
import shutil
import sys
import tempfile
import time
import warnings
from pathlib import Path
from typing import Any

from benchmarks import inputs
from benchmarks.cliffs import cliffs
from benchmarks.diarization import der
from benchmarks.explaining import explaining
from benchmarks.frames import frames
from benchmarks.inputs import CORPORA, DATA, DOVERLAP, NOTSOFAR
from benchmarks.languages import equivalences
from benchmarks.measuring import CLOSE_RUNS, Run, against, alone, once, process, total
from benchmarks.pilot import pilot
from benchmarks.utterances import utterances

RT04S = CORPORA / "rt04s/ref.stm", CORPORA / "rt04s/hyp.ctm"
ASCLITE = "-noisg -F -D -overlap-limit 10 -adaptive-cost -time-prune 100 -word-time-align 100 -memory-compression 256"


def proof(run: Run) -> str:
    gap = re.search(r"cost gap\s+([\d,]+)", run.output)
    return f"cost gap {gap[1] if gap else 0}"


def meeteval(metric: str, reference: Path, hypothesis: Path) -> tuple[Run, int]:
    files = "--average-out", DATA / "total.json", "--per-reco-out", DATA / "each.json"
    collar = ["--collar", 5] if "tc" in metric else []
    run = process("meeteval-wer", metric, "-r", reference, "-h", hypothesis, *files, *collar, times=CLOSE_RUNS)
    return run, json.loads((DATA / "total.json").read_text())["errors"]


def words() -> None:
    asclite = process(
        "sctk", "asclite", *ASCLITE.split(), "-r", RT04S[0], "stm", "-h", RT04S[1], "ctm", "-o", "rsum", "stdout"
    )
    sums = re.search(r"\|\s*Sum\s*\|(.*)", asclite.output)[1].replace("|", " ").split()
    nist = process("rtscore", "wer", *RT04S, "--protocol", "rt05s", "--ignore-gaps")
    # asclite's time pruning gives up optimality, so its alignment can only cost more.
    (_, reference_words, _, substituted, *skipped), theirs = total(nist), list(map(int, sums[3:6]))
    assert reference_words == int(sums[1])
    assert 4 * substituted + 3 * sum(skipped) <= 4 * theirs[0] + 3 * sum(theirs[1:])
    against("`wer --protocol rt05s`, RT-04S", nist, "asclite", asclite, 30)
    against("`wer`, RT-04S", process("rtscore", "wer", *RT04S), "asclite", asclite, 60)

    peers = {}
    for metric, target in (("cpwer", 5), ("tcpwer", 8)):
        ours, (peers[metric], errors) = (
            process("rtscore", metric, *NOTSOFAR, "--protocol", "meeteval", times=CLOSE_RUNS),
            meeteval(metric, *NOTSOFAR),
        )
        assert total(ours)[2] == errors
        against(f"`{metric}`, NOTSOFAR-1", ours, "meeteval", peers[metric], target)
    for options, target in (("", 2), (" --jobs 1", None)):
        ours = process("rtscore", "wer", *NOTSOFAR, *options.split(), times=CLOSE_RUNS)
        against(f"`wer{options}`, NOTSOFAR-1 ({proof(ours)})", ours, "meeteval `tcpwer`", peers["tcpwer"], target)


def orc() -> None:
    kept = {line.split()[0] for line in (CORPORA / "notsofar1/up-to-4-speakers.uem").read_text().splitlines()}
    small = [
        inputs.made(f"small-{path.name}", lambda path=path: (line for line in path.open() if line.split()[0] in kept))
        for path in NOTSOFAR
    ]
    ours, (theirs, errors) = (
        process("rtscore", "tcorcwer", *small, "--protocol", "meeteval"),
        meeteval("tcorcwer", *small),
    )
    assert total(ours)[2] == errors
    against("`tcorcwer`, its 70 recordings of up to 4 speakers", ours, "meeteval", theirs, 50)
    ours = process("rtscore", "tcorcwer", *NOTSOFAR, "--protocol", "meeteval")
    alone("`tcorcwer`, all 160", ours, proof(ours))


def scale() -> None:
    def grows(work: str, metric: str, small: Any, large: Any) -> None:
        first, second = (once("rtscore", metric, *files) for files in (small, large))
        note = (
            f"{second.seconds / first.seconds:.1f} times the time and {second.megabytes / first.megabytes:.1f} "
            "times the memory of a tenth"
        )
        alone(f"`{metric}`, {work}", second, f"{note}; {proof(second)}" if metric in ("wer", "tcorcwer") else note)

    once("rtscore", "wer", *RT04S), once("rtscore", "tcpwer", *NOTSOFAR)
    grows("10,000 h of AMI repeated", "der", *([inputs.repeated(each, n) for each in DOVERLAP] for n in (111, 1110)))
    grows(
        "1,000 h of NOTSOFAR-1 repeated", "tcpwer", *([inputs.repeated(each, n) for each in NOTSOFAR] for n in (6, 63))
    )
    for metric in ("der", "cpwer", "tcpwer", "tcorcwer", "wer"):
        grows(
            "one recording of 11.7 h and 100,000 words",
            metric,
            *([inputs.lengthened(each, n) for each in NOTSOFAR] for n in (7, 70)),
        )
    grows("an hour of three people at once", "wer", inputs.unbroken_overlap(6), inputs.unbroken_overlap(60))


def evidence() -> None:
    plain = process("rtscore", "cpwer", *NOTSOFAR)
    sliced = process("rtscore", "cpwer", *NOTSOFAR, "--metadata", CORPORA / "notsofar1/sessions.csv", "--by", "device")
    against("`cpwer --by device`, 10,000 resamples", sliced, "plain `cpwer`", plain, 0.5)


def page() -> None:
    from playwright.sync_api import sync_playwright

    path = DATA / "report.html"
    once("rtscore", "tcpwer", *NOTSOFAR, "--html", path)
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        ).new_page()
        began = time.perf_counter()
        tab.goto(path.as_uri())
        tab.click("nav [data-view=words]")
        tab.wait_for_selector(".stave .word")
        opened = Run(time.perf_counter() - began, 0, None)
    alone("Opening NOTSOFAR-1's page and its Words view", opened, f"{path.stat().st_size / 1e6:.1f} MB on disk")


def language() -> None:
    alone("`cavg`, a million trials", process("rtscore", "cavg", *inputs.trials(50_000, 20)))
    menu, lexicon, costs = inputs.menu(2000)
    alone("`confusability`, 2,000 words", process("rtscore", "confusability", menu, "--lexicon", lexicon))
    alone("`confusability --costs`", process("rtscore", "confusability", menu, "--lexicon", lexicon, "--costs", costs))


def first_run() -> None:
    with tempfile.TemporaryDirectory() as cache:
        alone(
            "First `wer --protocol rt05s`, compiling every kernel",
            once("rtscore", "wer", *RT04S, "--protocol", "rt05s", NUMBA_CACHE_DIR=cache),
        )


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    DATA.mkdir(exist_ok=True)
    parts = words, cliffs, orc, der, frames, scale, evidence, explaining, page, language, equivalences, pilot, first_run
    every = {each.__name__: each for each in (*parts, utterances)}
    print("| Work | rtscore | Peer, or note | Its time | Times faster | Target |\n|---|---|---|---|--:|--:|")
    for name in sys.argv[1:] or every:
        every[name]()
