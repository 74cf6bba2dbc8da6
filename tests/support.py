"""Paths, makers of small synthetic inputs, and a runner for the command."""

import io
import json
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from rtscore import cli
from rtscore.metrics.registry import every_metric

ROOT = Path(__file__).parent.parent
FIXTURES = ROOT / "fixtures"
CASES = FIXTURES / "cases"
CORPORA = ROOT.parent / "shared" / "corpora"

METRICS = {metric.name: metric for metric in every_metric()}
PROTOCOLS = list(dict.fromkeys(name for metric in METRICS.values() for name in metric.protocols))
DIARIZATION = [name for name, metric in METRICS.items() if metric.scores_silence]


def run(*arguments, cwd=None, stdin=None):
    command = [sys.executable, "-m", "rtscore", *map(str, arguments)]
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, text=True, timeout=200)
    assert "Traceback" not in done.stderr and "error: unexpected" not in done.stderr, done.stderr
    return done


def run_here(*arguments):
    """As `run`, but in this process, which has loaded its libraries already."""
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        status = cli.status_of(list(map(str, arguments)))
    assert "error: unexpected" not in stderr.getvalue(), stderr.getvalue()
    return subprocess.CompletedProcess(arguments, status, stdout.getvalue(), stderr.getvalue())


def run_json(*arguments, **more):
    done = run(*arguments, "--json", **more)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def sctk(*arguments, stdin=None):
    done = subprocess.run(["sctk", *map(str, arguments)], input=stdin, capture_output=True, text=True, timeout=100)
    assert done.returncode == 0, done.stderr
    return done.stdout


def written(folder, name, content):
    """Write text or bytes under a name, and give the path."""
    path = folder / name
    if path.parent != folder:
        path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def rttm(turns, recording="m"):
    """From (speaker, start, end)."""
    return "".join(f"SPEAKER {recording} 1 {a:.3f} {b - a:.3f} <NA> <NA> {who} <NA> <NA>\n" for who, a, b in turns)


def stm(segments, recording="m"):
    """From (speaker, start, end, text)."""
    return "".join(f"{recording} 1 {who} {a:.3f} {b:.3f} {text}\n" for who, a, b, text in segments)


def ctm(words, recording="m"):
    """From (start, word), each 0.2 s long, perhaps with a confidence after."""
    return "".join(f"{recording} 1 {start:.3f} 0.200 {' '.join(map(str, rest))}\n" for start, *rest in words)


def random_turns(chance, names, count, length=30, step=0.001):
    """Turns that may overlap, even for one speaker."""
    spans = (
        (chance.randrange(int(length / step)) * step, chance.randint(1, int(6 / step)) * step) for _ in range(count)
    )
    return sorted({(chance.choice(names), round(start, 3), round(start + size, 3)) for start, size in spans})


def separate_turns(chance, names, count):
    """Turns in which nobody overlaps or touches themselves."""
    turns = []
    for name in names:
        edges = sorted(chance.sample(range(30_000), 2 * count))
        turns += [(name, start / 1000, end / 1000) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    return turns


def random_text(chance, fewest, most, vocabulary="abcde"):
    return " ".join(chance.choices(vocabulary, k=chance.randint(fewest, most)))


def random_segments(chance, names, count, words=4, vocabulary="abcde"):
    return [(*turn, random_text(chance, 1, words, vocabulary)) for turn in separate_turns(chance, names, count)]


def edits(counts):
    return counts.reference_words, counts.substitutions, counts.deletions, counts.insertions
