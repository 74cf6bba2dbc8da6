"""What `--explain` adds to a whole run. The target is at most twice the time."""

import math
from collections.abc import Iterator
from pathlib import Path

from benchmarks import inputs
from benchmarks.inputs import CORPORA, DOVERLAP, NOTSOFAR
from benchmarks.measuring import RUNS, once


def walk(lag: float, noise: float) -> Iterator[str]:
    """An hour of one synthetic talker at 50 Hz."""
    yield "time,x,y,z\n"
    for step in range(180_000):
        time = step / 50 - lag
        yield f"{step / 50},{3 + math.sin(time / 2) + noise * math.sin(step**2):.3f},{2 * math.sin(time / 3):.3f},1.6\n"


def cases() -> Iterator[tuple[str, str, list[Path], list[str]]]:
    earnings = CORPORA / "earnings21-eval10"
    walks = [inputs.made("walk-ref.csv", lambda: walk(0, 0)), inputs.made("walk-hyp.csv", lambda: walk(0.3, 0.1))]
    yield "der", "AMI (9 h)", list(DOVERLAP), []
    yield "der", "AMI 100 times", [inputs.repeated(each, 100) for each in DOVERLAP], []
    yield "sad", "AMI (9 h)", list(DOVERLAP), []
    yield "wer", "NOTSOFAR-1", list(NOTSOFAR), []
    yield "tcpwer", "NOTSOFAR-1", list(NOTSOFAR), []
    yield "wer", "Earnings-21 Eval-10", [earnings / "ref", earnings / "microsoft"], []
    yield "wer", "100,000 utterances", list(inputs.utterances(100_000)), []
    yield "sloc", "an hour at 50 Hz", walks, ["--unit", "m"]
    yield "doa", "an hour at 50 Hz", walks, ["--unit", "m", "--array", "0,0,0"]


def explaining() -> None:
    """Runs take turns and the least CPU time counts, so that other work on the machine disturbs both alike."""
    for metric, work, files, options in cases():
        command = "rtscore", metric, *files, *options
        pairs = [(once(*command), once(*command, "--explain")) for _ in range(RUNS)]
        assert all(line in pairs[0][1].output for line in pairs[0][0].output.splitlines())
        plain, explained = (min(each.cpu_seconds for each in runs) for runs in zip(*pairs, strict=True))
        verdict = "0.5" if explained <= 2 * plain else "0.5: **missed**"
        times = f"{explained:.2f} s | without `--explain` | {plain:.2f} s | {plain / explained:.2f}"
        print(f"| `{metric} --explain`, {work} | {times} | {verdict} |", flush=True)
