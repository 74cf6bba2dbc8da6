"""A user's normaliser is also signed by what it is made of, wherever it is kept and whatever it has cached."""

import ast
import json
import linecache
import os
import re
import runpy
import subprocess
import sys

import pytest

import rtscore
from rtscore.text import makeup

# RULE stands for the text of a rule of three words.
HOLDERS = {
    "code": "def f(text): return text.replace(RULE, 'x')",
    "lambdas on one line": "g, f = lambda t: t, lambda t: (lambda u: u.replace(RULE, 'x'))(t)",
    "global": "TABLE = [(RULE, 'x')]\ndef f(text): return text.replace(*TABLE[0])",
    "closure": "def make(old): return lambda text: text.replace(old, 'x')\nf = make(RULE)",
    "default": "def f(text, *, old=RULE): return text.replace(old, 'x')",
    "helper": "def g(text): return g(text[1:]) if text[:1] == ' ' else text.replace(RULE, 'x')\nf = lambda t: g(t)",
    "pattern": "import functools, re\nf = functools.partial(re.compile(RULE).sub, 'x')",
    "set": "OLD = {RULE, 'p q', 'r s', 't u'}\ndef f(text): return 'x' if text in OLD else text",
    "dataclass": "import dataclasses\n@dataclasses.dataclass(slots=True)\nclass C:\n old: str\n"
    " def run(self, text): return text.replace(self.old, 'x')\nf = C(RULE).run",
    "base class": "class B:\n @staticmethod\n def old(): return RULE\n"
    "class f(B):\n def __call__(self, text): return text.replace(self.old(), 'x')",
    "cached": "import functools\n@functools.cache\ndef f(text): return text.replace(RULE, 'x')",
    "own cache": "SEEN, CALLS = {}, 0\ndef f(text):\n global CALLS\n CALLS += 1\n"
    " return SEEN.setdefault(text, text.replace(RULE, 'x'))",
    "table that is its own cache": "T = {RULE: 'x'}\ndef f(text): return T.setdefault(text, text.lower())",
    "cache in the order of use": "import collections\nT = collections.OrderedDict()\ndef f(text):\n"
    " T.setdefault(text, text.replace(RULE, 'x'))\n T.move_to_end(text)\n return T[text]",
    "ordered table that is its own cache": "import collections\nT = collections.OrderedDict({RULE: 'x'})\n"
    "def f(text): return T.setdefault(text, text.lower())",
    "plain cache in the order of use": "T = {}\ndef f(text):\n"
    " T[text] = T.pop(text, None) or text.replace(RULE, 'x')\n return T[text]",
    "cache that drops its oldest": "T = {}\ndef f(text):\n if text not in T and len(T) > 99: del T[next(iter(T))]\n"
    " return T.setdefault(text, text.replace(RULE, 'x'))",
    "loaded on use": "OLD = None\ndef f(text):\n global OLD\n OLD = OLD or RULE\n return text.replace(OLD, 'x')",
    "file": "import pathlib\nHERE = pathlib.Path(__file__).parent\n"
    "def f(text): return text.replace((HERE / 'rule.txt').read_text(), 'x')",
    "counts its changes": "CHANGED = []\ndef f(text):\n if not text.islower(): CHANGED.append(text)\n"
    " return text.replace(RULE, 'x')",
    "pattern from a set": "import re\nP = re.compile(r'\\b(?:%s)\\b' % '|'.join({'p', 'q', 'r', 's', 'st', 'u'}))\n"
    "def f(text): return P.sub('', text).replace(RULE, 'x')",
    "characters from a set": "T = str.maketrans('', '', ''.join(set('.,;:!?')))\n"
    "def f(text): return text.translate(T).replace(RULE, 'x')",
    "defaultdict": "import collections\nD = collections.defaultdict(str, {RULE: 'x'})\nf = lambda t: D[t] or t",
    "own kind of table": "class T(dict):\n def __missing__(self, t): return t.replace(RULE, 'x')\nf = T().__getitem__",
    "arguments": "import argparse\nA = argparse.Namespace(old=RULE, output=__name__)\n"
    "f = lambda t: t.replace(A.old, 'x')",
    "long table": "D = {f'w{n}': 'x' for n in range(5000)} | {RULE: 'x'}\nf = lambda t: D.get(t, t)",
    "settings": "import configparser\nC = configparser.ConfigParser()\nC['a'] = {'old': RULE}\n"
    "f = lambda t: t.replace(C['a']['old'], 'x')",
    "named tuple": "import typing\nclass T(typing.NamedTuple):\n new: str\n"
    " def run(self, t): return t.replace(RULE, self.new)\nT_ = T('x')\nf = lambda t: T_.run(t)",
    "dispatched": "import functools\n@functools.singledispatch\ndef f(t): return t\n"
    "f.register(str, lambda t: t.replace(RULE, 'x'))",
    "no source": "exec('def f(text): return text.replace(%r, str(0))' % RULE)",
    "jiwer": "import jiwer\nf = jiwer.Compose([jiwer.ToLowerCase(), jiwer.SubstituteRegexes({RULE: 'x'})])",
    "whisper": "from whisper_normalizer.english import EnglishTextNormalizer\nf = EnglishTextNormalizer()\n"
    "f.replacers[RULE] = 'x'",
}


def module(write, folder, holder, rule, before=""):
    write(f"{folder}/rule.txt", rule)
    return write(f"{folder}/{folder}.py", before + HOLDERS[holder].replace("RULE", repr(rule)))


def result(normalize, heard="a"):
    return rtscore.wer(["a b"], [heard], normalize=normalize)


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_long_rule_that_no_text_shows_withholds_the_ranking(write, holder):
    first, moved, other = (
        f"{module(write, *each)}:f"
        for each in (
            ("first", holder, "one two three"),
            ("moved", holder, "one two three", "# A comment.\n\n"),
            ("other", holder, "one two four"),
        )
    )
    assert not rtscore.compare("wer", result(first), result(moved, "one two three b")).withheld
    assert "normalize" in rtscore.compare("wer", result(first), result(other, "one two three b")).withheld


@pytest.mark.parametrize(
    "holder", [*(each for each in HOLDERS if "cache" in each), "counts its changes", "defaultdict"]
)
def test_what_it_has_cached_or_counted_is_no_part_of_it(write, holder):
    function = runpy.run_path(str(module(write, "rules", holder, "one two three")))["f"]
    texts = ("a", " ".join(f"B{n}" for n in range(300)), "one two three")
    assert not rtscore.compare("wer", *(result(function, heard) for heard in texts)).withheld


def test_what_only_the_hypothesis_makes_it_keep_is_no_part_of_it(write):
    rules = write("rules.py", "SEEN = []\ndef f(text):\n if text == 'rare': SEEN.append(text)\n return text")
    assert not rtscore.compare("wer", result(f"{rules}:f", "a"), result(f"{rules}:f", "rare")).withheld


@pytest.mark.parametrize("rule", ["qq", "qq r", "qq r s", "qq r s t"])
def test_a_rule_in_another_process_shows_in_a_phrase_that_both_hypotheses_have(write, rule):
    program = "import sys\nold = input()\nfor line in sys.stdin: print(line.strip().replace(old, 'x'), flush=True)"

    def through_a_pipe(old, heard):
        with subprocess.Popen([sys.executable, "-Sc", program], stdin=-1, stdout=-1, text=True, bufsize=1) as child:
            send, receive = child.stdin.write, child.stdout.readline
            send(old + "\n")
            scored = result(lambda text: send(text + "\n") and receive(), heard)
            return write(f"{old} {heard}.json", json.dumps(scored.as_dict()))

    first = through_a_pipe(rule, f"a {rule}")
    assert not rtscore.compare("wer", first, through_a_pipe(rule, f"{rule} b")).withheld
    assert "both hypotheses" in rtscore.compare("wer", first, through_a_pipe("unsaid", f"{rule} b")).withheld


def test_every_version_of_python_signs_it_alike(write):
    rules = write("rules.py", "def f(text: str):\n from re import sub\n return sub('p q', 'x', f'{text}')")
    assert result(f"{rules}:f").signature["normalize"] == "own f4f5bf4278d1ba70"


def test_a_loop_of_calls_parses_its_source_once(write, monkeypatch):
    function = runpy.run_path(str(module(write, "rules", "helper", "one two three")))["f"]
    first = result(function).signature
    monkeypatch.setattr(makeup, "ast", None)
    assert result(function).signature == first


def test_an_order_that_can_matter_is_part_of_it():
    def signature(pattern, table):
        return result(lambda text: table.get(text, re.sub(pattern, "", text))).signature["normalize"]

    words, table = r"\b(zo|zo zo)\b", {7: "seven", 77: "seventy-seven"}
    others = signature(r"\b(zo zo|zo)\b", table), signature(words, dict(reversed(table.items())))
    assert signature(words, table) not in others
    assert signature("(zo|zoz)", table) != signature("(zoz|zo)", table)


def test_a_notebook_signs_it_as_a_file_does(write, monkeypatch):
    """A notebook keeps a cell's text in `linecache`, and compiles each statement alone."""
    cell, names = "import re\ndef f(text): return re.sub('p q', 'x', text)\n", {"__name__": "__main__"}
    monkeypatch.setitem(linecache.cache, "<cell>", (len(cell), None, cell.splitlines(keepends=True), "<cell>"))
    for statement in ast.parse(cell).body:
        exec(compile(ast.Module([statement], []), "<cell>", "exec"), names)
    assert result(names["f"]).signature == result(f"{write('rules.py', cell)}:f").signature


def test_a_rule_in_the_environment_or_in_an_installed_package_is_part_of_it(write, monkeypatch):
    library = write("site-packages/library.py", "OLD = ''\ndef clean(text): return text.replace(OLD, 'x')")
    clean = runpy.run_path(str(library))["clean"]

    def signature(in_environment, in_package):
        monkeypatch.setenv("RULE", in_environment)
        clean.__globals__["OLD"] = in_package
        return result(lambda text: clean(text).replace(os.environ["RULE"], "x")).signature["normalize"]

    rules = [("p q r", "s t u"), ("p q r", "s t u"), ("p q z", "s t u"), ("p q r", "s t z")]
    first, same, *others = (signature(*each) for each in rules)
    assert first == same not in others


def test_it_is_signed_as_it_was_run_and_not_as_its_file_now_is(write):
    functions = [runpy.run_path(str(module(write, "rules", "code", rule)))["f"] for rule in ("p q r", "p q s")]
    assert rtscore.compare("wer", *map(result, functions)).withheld


def test_another_process_signs_it_alike(write):
    names = [f"{module(write, f'rules{n}', holder, 'one two three')}:f" for n, holder in enumerate(HOLDERS)]
    program = (
        "import json, sys; from rtscore.text.custom import UserNormalizer;"
        "print(json.dumps([UserNormalizer(each).digest for each in sys.argv[1:]]))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "1"}
    done = subprocess.run([sys.executable, "-c", program, *names], capture_output=True, check=True, env=environment)
    assert json.loads(done.stdout) == [result(each).signature["normalize"] for each in names]
