import os
import pty
import random
import re
import signal
import subprocess
import sys

import pytest
from typer.core import TyperArgument
from typer.main import get_command
from typer.testing import CliRunner

import rtscore
from rtscore.cli.commands import application
from rtscore.cli.metric_commands import plain_call
from rtscore.cli.tools import TOOLS
from tests.support import CASES, FIXTURES, random_text, run, run_json, stm

FILES = FIXTURES / "ref.rttm", FIXTURES / "v1.rttm"


def test_json_is_the_apis_result():
    printed = run_json("der", *FILES, "--protocol", "rt05s", "--no-skip-overlap", "--collar", "0.1", "--by", "speaker")
    assert printed == rtscore.der(*FILES, protocol="rt05s", skip_overlap=False, collar=0.1, by="speaker").as_dict()


def test_standard_input():
    assert run_json("der", FILES[0], "-", stdin=FILES[1].read_text())["total"] == rtscore.der(*FILES).as_dict()["total"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["der", FILES[0], "absent.rttm"], "absent.rttm: no such file"),
        (["der", FILES[0], CASES / "negative-duration/hyp.rttm"], "hyp.rttm:2: the duration -7"),
        (["der", *FILES, "--colar", "1"], "--collar"),
        (["der", *FILES, "--html", FILES[0]], "never overwritten"),
        (["der", *FILES, "--plot", "figure.doc"], ".png"),
        (["sloc", *FILES], "has no positions"),
        (["score", *FILES, "--unit", "m"], "--unit applies to none"),
        (["compare", "der", *FILES], "at least two hypotheses"),
        (["validate", CASES / "negative-duration/hyp.rttm", "--json"], "hyp.rttm:2"),
    ],
)
def test_bad_input_exits_2(arguments, message):
    done = run(*arguments)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr


def test_the_terminal_gets_no_control_characters(write):
    path = write("a.stm", stm([("\x1b]0;x\x07", 0, 1, "[red]\x1b[2J")], "m\x1b[1m"))
    done = run(
        "wer",
        path,
        write("empty.ctm", ""),
        "--alignments",
        "--common-errors",
        "3",
        "--by",
        "speaker",
        "--normalize",
        "case",
    )
    assert "[red]\\x1b[2j" in done.stdout
    assert "\x1b" not in done.stdout + done.stderr


def test_errors_export_as_rttm(tmp_path):
    total = run_json("der", *FILES, "--errors", tmp_path / "errors.rttm")["total"]
    rows = [line.split() for line in (tmp_path / "errors.rttm").read_text().splitlines()]
    for kind in ("missed", "false_alarm", "confusion"):
        assert sum(float(row[4]) for row in rows if row[7].startswith(kind)) == pytest.approx(total[kind])


@pytest.mark.parametrize("name", TOOLS)
def test_every_stand_in_has_help(name):
    assert f"rtscore {name}" in run(name, "--help").stdout


@pytest.mark.parametrize("name", [each.name for each in application([]).registered_commands if each.name not in TOOLS])
def test_help_says_what_each_argument_and_option_takes(name):
    app = application([name, "--help"])
    shown = CliRunner().invoke(app, [name, "--help"], prog_name="rtscore").output
    assert re.match(rf"Usage: rtscore {name} [A-Z]", shown) and "--help" in shown
    assert not re.search(r"<\w+>|\{\w+\}|\b(TEXT|NUMBER|INTEGER|FLOAT|BOOLEAN|None)\b|--[\w-]+ X\s", shown)
    for each in get_command(app).commands[name].params:
        if isinstance(each, TyperArgument):
            assert f"\n  {each.metavar}  " in shown
        elif not (each.hidden or each.is_flag):
            assert f"\n  {each.opts[0]} {each.metavar}" in shown


def test_version_and_completion():
    assert run("--version").stdout == f"rtscore {rtscore.__version__}\n"
    asking = {"_RTSCORE_COMPLETE": "complete_bash", "COMP_WORDS": "rtscore der --protocol rt", "COMP_CWORD": "3"}
    done = subprocess.run([sys.executable, "-m", "rtscore"], env=os.environ | asking, capture_output=True, text=True)
    assert done.stdout.split() == ["rt05s", "rt06s"]


@pytest.mark.parametrize(
    "arguments", [("der", *FILES), ("wer", *(CASES / "blank-lines-shift-utterances").glob("*.txt"))]
)
def test_a_command_imports_only_what_it_uses(arguments):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rtscore", *arguments], capture_output=True, text=True
    )
    imported = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numpy" in imported
    assert imported.isdisjoint({"scipy", "numba", "pandas", "matplotlib", "jinja2", "rich", "pyannote"})


def test_a_long_run_shows_progress_and_stops_on_ctrl_c(write):
    """Eight people say noise at once, at length. Without the signal this would run for minutes."""
    chance = random.Random(0)
    reference = write(
        "ref.stm",
        "".join(
            stm([(k, 0, 99, random_text(chance, 400, 400, "abcdefghijklmnop")) for k in range(8)], f"m{n}")
            for n in range(20)
        ),
    )
    hypothesis = write(
        "hyp.stm",
        "".join(stm([("x", 0, 99, random_text(chance, 3000, 3000, "abcdefghijklmnop"))], f"m{n}") for n in range(20)),
    )
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "rtscore", "wer", reference, hypothesis],
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        os.close(terminal)
        shown = b""
        while b"0%" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
        assert process.wait() == -signal.SIGINT
    os.close(screen)


def test_an_option_with_two_values_is_refused():
    done = run("der", FIXTURES / "ref.rttm", FIXTURES / "v1.rttm", "--collar", 0, "--collar=0.25")
    assert (done.returncode, "--collar is given as both '0' and '0.25'" in done.stderr) == (2, True)
    done = run("der", FIXTURES / "ref.rttm", FIXTURES / "v1.rttm", "--skip-overlap", "--no-skip-overlap")
    assert (done.returncode, "both --skip-overlap and --no-skip-overlap" in done.stderr) == (2, True)


def test_a_plain_call_loads_no_heavy_library():
    arguments = [sys.executable, "-X", "importtime", "-m", "rtscore", "der", *FILES, "--collar", "0.25", "--json"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert "numpy" in loaded
    assert not loaded & {"typer", "pydantic", "numba", "pandas", "scipy"}


@pytest.mark.parametrize(
    "flags", ["", "--collar 0.25 --skip-overlap", "--by speaker --jobs 2", "--hyp-format rttm --table t.md --json"]
)
def test_a_plain_call_is_read_as_typer_reads_it(flags, monkeypatch):
    arguments, calls = ["der", "a", *flags.split(), "b"], []
    monkeypatch.setattr("rtscore.cli.commands.run_metric", lambda *call: calls.append(call))
    application(arguments)(arguments, standalone_mode=False)
    assert calls == [plain_call(arguments)]


@pytest.mark.parametrize("rest", ["a", "a b c", "a b --collar", "a b --collar x", "a b --json --json", "a b -h"])
def test_other_calls_go_to_typer(rest):
    assert plain_call(["der", *rest.split()]) is None


def test_a_flag_is_never_taken_for_a_forgotten_value(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    done = run("der", *FILES, "--html", "--json")
    assert (done.returncode, "--html needs a value before --json" in done.stderr) == (2, True)
