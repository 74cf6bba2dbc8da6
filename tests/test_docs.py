"""Every example in the manual is run, in a copy of the fixtures.

A block with title="NAME" is a file. `console` and `pycon` blocks must print what they show. needs=MARKER marks blocks
that cannot run everywhere.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs import generate
from tests.support import CORPORA, FIXTURES, ROOT, run_here

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r'^```(\w+)(?: title="(.+?)")?(?: needs=(\w+))?\n(.*?)^```', re.MULTILINE | re.DOTALL)
# A call whose arguments mean nothing to the shell, perhaps with its output piped or saved, and its exit code unused.
PLAIN = re.compile(r"rtscore (?P<name>\w[\w-]*) (?P<arguments>[\w ./,:-]+)(?P<output> [|>] (?!.*\$\?).*)?")
CALLS = [PLAIN.fullmatch(line[2:]) for page in PAGES for line in page.read_text().splitlines() if line[:2] == "$ "]
FIRST_EXAMPLES = {call["name"]: call[0] for call in reversed(CALLS) if call}


def examples():
    for page in PAGES:
        needs = {need for kind, _, need, _ in BLOCK.findall(page.read_text()) if kind in ("console", "pycon")}
        for need in sorted(needs):
            yield pytest.param(
                page, need, id=f"{page.name} {need}".strip(), marks=[getattr(pytest.mark, need)] if need else []
            )


def in_a_shell(command, stdin=None):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    streams = {"input": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return subprocess.run(command, shell=True, env=environment, text=True, **streams).stdout


def printed_by(command):
    """Each command's first example starts a process. Later ones, if plain, spare loading the libraries again."""
    plain = PLAIN.fullmatch(command)
    if plain and command != FIRST_EXAMPLES[plain["name"]]:
        done = run_here(plain["name"], *plain["arguments"].split())
        printed = done.stderr + in_a_shell(f"cat {plain['output'] or ''}", done.stdout)
    else:
        printed = in_a_shell(command)
    return re.sub(r"Compiling the kernels.*\n", "", printed).rstrip()


@pytest.mark.parametrize(("page", "need"), list(examples()))
def test_examples(page, need, tmp_path, monkeypatch):
    shutil.copytree(FIXTURES, tmp_path / "fixtures")
    (tmp_path / "corpora").symlink_to(CORPORA)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "100")
    names = {"rtscore": __import__("rtscore")}
    for kind, title, needed, body in BLOCK.findall(page.read_text()):
        if title:
            Path(title).write_text(body)
        elif kind == "console" and needed == need:
            for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", body, re.MULTILINE):
                assert printed_by(command) == shown.rstrip(), command
        elif kind == "pycon" and needed == need:
            example = doctest.DocTestParser().get_doctest(body, names, page.name, None, 0)
            assert doctest.DocTestRunner().run(example, clear_globs=False).failed == 0
            names = example.globs


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target in re.findall(r"\]\(([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_the_reference_pages_are_those_of_the_declarations():
    for path, text in generate.pages().items():
        assert path.read_text() == text, "run make reference"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []
