import csv

import pytest

import rtscore
from tests.support import CASES, FIXTURES

NASTY = {"=1+1|<b>_&%$\\x\x1b[2J": [("A", 0, 4)]}


def test_exported_tables_keep_users_text_as_text(tmp_path):
    result = rtscore.der(NASTY, dict.fromkeys(NASTY, (("x", 0, 3),)))
    for ending in ("csv", "md", "tex"):
        rtscore.write_report(result, tmp_path / f"table.{ending}")
    with (tmp_path / "table.csv").open() as file:
        first = next(csv.DictReader(file))
    assert (first["name"][:5], first["DER"]) == ("'=1+1", "0.25")
    assert r"| =1+1\|\<b\>\_\&%\$\\x\\x1b\[2J | 25.00% |" in (tmp_path / "table.md").read_text()
    assert r"=1+1\textbar{}\textless{}b\textgreater{}\_\&\%\$\textbackslash{}x" in (tmp_path / "table.tex").read_text()
    assert "&lt;b&gt;" in result._repr_html_()


@pytest.mark.parametrize(("ending", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF"), ("svg", b"<?xml")])
def test_figure_formats(ending, start, tmp_path):
    rtscore.write_report(rtscore.der(FIXTURES / "ref.rttm", FIXTURES / "v1.rttm"), tmp_path / f"figure.{ending}")
    assert (tmp_path / f"figure.{ending}").read_bytes().startswith(start)


@pytest.mark.parametrize(
    ("outcome", "text"),
    [
        (lambda: rtscore.der({"$a^$": [("A", 0, 1)], "b": [("A", 0, 1)]}, []), "$a^$"),
        (lambda: rtscore.wer(FIXTURES / "ref.rttm", FIXTURES / "v1.rttm", by="speaker"), "WER by speaker"),
        (lambda: rtscore.score(FIXTURES / "ref.rttm", FIXTURES / "v1.rttm"), "tcpwer"),
        (lambda: rtscore.sloc(FIXTURES / "ref.csv", FIXTURES / "v1.csv"), "RMSE (mm)"),
        (lambda: rtscore.compare("der", *(FIXTURES / f"{name}.rttm" for name in ("ref", "v1", "v2"))), "v1 − v2"),
        (lambda: rtscore.evaluate(FIXTURES / "plan.toml"), "sloc: RMSE"),
        (lambda: rtscore.cavg(CASES / "language-trials/key.txt", CASES / "language-trials/trials.txt"), "urdu"),
    ],
)
def test_every_outcome_has_a_figure(outcome, text, tmp_path):
    rtscore.write_report(outcome(), tmp_path / "figure.svg")
    assert text in (tmp_path / "figure.svg").read_text()
