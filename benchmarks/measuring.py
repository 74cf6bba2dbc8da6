"""Timing whole processes and calls."""

import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

BIN = Path(sys.executable).parent
RUNS = 3
# A run this long is not repeated: its noise is small beside it.
LONG_SECONDS = 20
# Both sides may cache their bytecode, as they would for a user.
ENVIRONMENT = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

# For both sides, where a ratio is so near its target that three runs could not tell.
CLOSE_RUNS = 7


class Run(NamedTuple):
    seconds: float
    megabytes: float
    output: Any
    # User and system time, which other work on the machine disturbs less.
    cpu_seconds: float = 0

    def __str__(self) -> str:
        time = f"{self.seconds:.2f} s" if self.seconds >= 0.1 else f"{self.seconds * 1000:.1f} ms"
        return f"{time}, {self.megabytes:,.0f} MB" if self.megabytes else time


def once(*command: Any, **variables: str) -> Run:
    program = str(BIN / command[0]) if (BIN / command[0]).exists() else command[0]
    with tempfile.NamedTemporaryFile("r") as usage:
        began = time.perf_counter()
        # GNU time, because a child of this process would inherit its peak memory.
        arguments = ["/usr/bin/time", "-f", "%M %U %S", "-o", usage.name, program, *map(str, command[1:])]
        done = subprocess.run(arguments, capture_output=True, text=True, env=ENVIRONMENT | variables)
        seconds = time.perf_counter() - began
        assert done.returncode == 0, done.stderr
        kilobytes, *cpu = map(float, usage.read().split())
        return Run(seconds, kilobytes / 1024, done.stdout, sum(cpu))


def process(*command: Any, times: int = RUNS) -> Run:
    """The median of a few runs, after one that warms the caches."""
    first = once(*command)
    runs = [first] if first.seconds > LONG_SECONDS else [once(*command) for _ in range(times)]
    return Run(statistics.median(each.seconds for each in runs), max(each.megabytes for each in runs), first.output)


def call(function: Callable[[], Any], runs: int, clock: Callable[[], float] = time.perf_counter) -> Run:
    output, times = function(), []
    for _ in range(runs):
        began = clock()
        function()
        times.append(clock() - began)
    return Run(statistics.median(times), 0, output)


def total(run: Run) -> list[float]:
    """The numbers in the total row of a table."""
    row = next(line for line in run.output.splitlines() if line.startswith("total"))
    return [float(each.replace(",", "")) for each in re.findall(r"\d[\d,.]*", row)]


def against(work: str, ours: Run, peer: str, theirs: Run, target: float | None = None) -> None:
    ratio = theirs.seconds / ours.seconds
    verdict = "" if target is None else f"{target:.2g}" + ("" if ratio >= target else ": **missed**")
    print(f"| {work} | {ours} | {peer} | {theirs} | {ratio:.2f} | {verdict} |", flush=True)


def alone(work: str, ours: Run, note: str = "") -> None:
    print(f"| {work} | {ours} | {note} | | | |", flush=True)
