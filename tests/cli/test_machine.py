"""Faults of the machine end in one line and exit 2."""

import subprocess
import sys

import pytest

from tests.support import FIXTURES

DER = f"{sys.executable} -m rtscore der {FIXTURES / 'ref.rttm'} {FIXTURES / 'v1.rttm'}"
GATE = f"{sys.executable} -m rtscore evaluate {FIXTURES / 'plan.toml'}"


def shell(command):
    return subprocess.run(["bash", "-c", command], capture_output=True, text=True)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (f"{DER} > /dev/full", "No space left"),
        (f"{GATE} --json > /dev/full", "No space left"),
        (f"{sys.executable} -m rtscore --help > /dev/full", "No space left"),
        (f"{DER} >&-", "standard output is closed"),
        (f"{sys.executable} -m rtscore der {FIXTURES / 'ref.rttm'} - <&-", "standard input"),
    ],
)
def test_a_stream_that_fails(command, cause):
    done = shell(command)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1), done.stderr
    assert cause in done.stderr


@pytest.mark.parametrize("redirection", ["2>&-", "2> /dev/full"])
def test_warnings_that_cannot_be_written_leave_the_result_alone(redirection, write):
    done = shell(f"{sys.executable} -m rtscore der {FIXTURES / 'ref.rttm'} {write('empty.rttm', '')} {redirection}")
    assert (done.returncode, "100.00%" in done.stdout, "warning" in done.stdout) == (0, True, False)


def test_no_memory(write):
    plugin = write("greedy.py", "import rtscore\nrtscore.run = lambda *sides: bytearray(1 << 60)\n")
    done = shell(DER.replace(" der ", f" --plugin {plugin} der "))
    assert (done.returncode, done.stderr.count("\n"), "not enough memory" in done.stderr) == (2, 1, True)


@pytest.mark.parametrize("kilobytes", [60_000, 80_000, 150_000])
def test_too_little_memory_to_load_a_library(kilobytes):
    start = f"{sys.executable} -c 'import rtscore_command; rtscore_command.main()'"
    done = shell(f"ulimit -v {kilobytes}; {start} evaluate {FIXTURES / 'plan.toml'}")
    assert (done.returncode, done.stderr.count("\n"), "memory" in done.stderr.lower()) == (2, 1, True), done.stderr
