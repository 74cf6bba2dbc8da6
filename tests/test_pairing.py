import pytest

import rtscore
from rtscore import InputError
from tests.support import rttm, run_here

TURN = [("A", 0, 10)]


def on_channels(*channels):
    return [
        {"recording": "m", "channel": name, "speaker": name, "start": start, "end": end}
        for name, start, end in channels
    ]


def test_ids_match_by_letter_case_only_where_that_is_unambiguous():
    assert rtscore.der({"Meeting": TURN}, {"MEETING": TURN}).error_rate == 0
    with pytest.raises(InputError, match="recording AB is not in the reference"):
        rtscore.der({"ab": TURN, "Ab": TURN}, {"AB": TURN})


def test_a_suffix_is_refused_with_the_near_match_and_can_be_stripped():
    sides = {"ES2004a": TURN, "IS1009b": TURN}, {"ES2004a.Mix-Headset": TURN}
    with pytest.raises(InputError, match=r"nearest id is ES2004a\..*--strip-id"):
        rtscore.der(*sides)
    result = rtscore.der(*sides, strip_id=r"\..*")
    assert (result.missed, result.coverage.without_hypothesis) == (10, ["IS1009b"])
    with pytest.raises(InputError, match="one recording"):
        rtscore.der(*sides, strip_id=r"^[EI]|\d+[ab]")


def test_a_missing_hypothesis_is_raised_as_a_warning_too():
    with pytest.warns(rtscore.ScoringWarning, match="n: no hypothesis"):
        rtscore.der({"m": TURN, "n": TURN}, {"m": TURN})


def test_a_uem_names_what_it_leaves_out():
    result = rtscore.der({"m": TURN, "n": TURN}, {"m": TURN, "n": TURN}, uem={"m": [(0, 4), (2, 6)]})
    assert (result.scored, result.coverage.outside_uem) == (6, ["n"])


def test_channels():
    assert rtscore.der(on_channels(("1", 0, 5)), on_channels(("0", 0, 5))).error_rate == 0
    headsets = on_channels(("a", 0, 5), ("b", 5, 10))
    result = rtscore.sad(headsets, on_channels(("A", 0, 10), ("B", 5, 10)))
    assert {name: each.false_alarm for name, each in result.recordings["m"].channels.items()} == {"a": 5, "b": 0}
    assert rtscore.sad(headsets, on_channels(("a", 0, 5))).coverage.without_hypothesis == ["m:b"]
    with pytest.raises(InputError, match="--merge-channels"):
        rtscore.sad(headsets, on_channels(("1", 0, 10)))
    assert rtscore.sad(headsets, on_channels(("1", 0, 10)), merge_channels=True).error_rate == 0


def test_milliseconds_against_seconds_are_named():
    assert "different clocks" in rtscore.der([("A", 0, 60)], [("x", 0, 60_000.5)]).warnings[0]


def test_the_signature_changes_with_what_changes_the_number(write):
    def signature(turns=TURN, **options):
        return rtscore.der(write("ref.rttm", rttm(turns)), TURN, **options).signature

    others = [
        signature(collar=0.1),
        signature(skip_overlap=True),
        signature(uem=[(0, 5)]),
        signature(uem=[(0, 6)]),
        signature([("A", 0, 9)]),
    ]
    assert len({str(each) for each in [signature(), *others]}) == 6
    assert signature(jobs=2, encoding="cp1252") == signature()
    assert rtscore.wer(["a", "b"], ["a", "b"]).signature != rtscore.wer(["b", "a"], ["a", "b"]).signature


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"colar": 1}, "The nearest is 'collar'"),
        ({"collar": -1}, "--collar takes a number"),
        ({"collar": float("nan")}, "--collar takes a number"),
        ({"skip_overlap": "no"}, "true or false"),
        ({"protocol": "sclite"}, "does not define der"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        rtscore.der(TURN, TURN, **options)


def test_validate_lists_every_problem(write):
    reference = write("ref.rttm", rttm(TURN, "m") + rttm(TURN, "n"))
    lines = [
        rttm(TURN),
        rttm(TURN),
        "SPEAKER m 1 x 1 <NA> <NA> A\n",
        "SPEAKER m 1 1 -1 <NA> <NA> A\n",
        "SPEAKER m\n",
        rttm(TURN, "p"),
        rttm(TURN, "q"),
    ]
    report = rtscore.validate(reference, write("hyp.rttm", "".join(lines)))
    assert not report.valid
    assert [(each.severity, each.line) for each in report.problems] == [
        ("warning", 2),
        *(("error", line) for line in range(3, 8)),
        ("warning", None),
    ]
    assert rtscore.validate(reference, reference).problems == []


@pytest.mark.parametrize(("unit", "rate"), [("cs", 100), ("ms", 1000), ("8000Hz", 8000)])
@pytest.mark.parametrize("role", ["ref", "hyp"])
@pytest.mark.parametrize("uem", [None, {"m": [(0, 12)]}])
def test_a_few_turns_in_a_smaller_unit_are_refused_beside_seconds(unit, rate, role, uem, write):
    turns = [(0, 2.5, "A"), (3, 4.25, "B"), (5, 8, "A")]
    seconds = write("a/m.lab", "".join(f"{start} {end} {who}\n" for start, end, who in turns))
    counted = write("b/m.lab", "".join(f"{start * rate:.0f} {end * rate:.0f} {who}\n" for start, end, who in turns))
    sides = (counted, seconds) if role == "ref" else (seconds, counted)
    with pytest.raises(rtscore.InputError, match=f"--{role}-time-unit"):
        rtscore.der(*sides, uem=uem)
    assert rtscore.der(*sides, uem=uem, **{f"{role}_time_unit": unit}).error_rate == 0
    assert rtscore.der(*sides, **{f"{role}_time_unit": "s"}).error_rate > 0.9


def test_an_rttm_of_whole_seconds_may_be_scored_against_an_excerpt(write):
    rows = "".join(f"SPEAKER m 1 {start} 30 <NA> <NA> A <NA> <NA>\n" for start in range(0, 1800, 30))
    found = rtscore.der(write("m.rttm", rows), {"m": [("x", 0, 3), ("x", 4, 7)]}, uem={"m": [(0, 8)]})
    assert found.error_rate == 0.25
    heard = "".join(f"SPEAKER m 1 {at} 3 <NA> <NA> x <NA> <NA>\n" for at in (0, 4))
    for tool in ("md-eval", "dscore"):
        assert run_here(tool, "-r", write("m.rttm", rows), "-s", write("h.rttm", heard)).returncode == 0
    with pytest.raises(rtscore.InputError, match="--ref-time-unit"):
        rtscore.der(write("m.rttm", rows), {"m": [("x", 0, 3), ("x", 4, 7)]})
