"""A reference without an id is one recording for all the systems, whatever they call it."""

import pytest

import rtscore


@pytest.mark.parametrize("how", ["files", "results", "plan"])
def test_systems_meet_on_one_recording_though_only_one_of_them_names_it(how, write):
    def table(name, text):
        return write(name, "word,start,end\n" + "".join(f"{w},{at},{at + 1}\n" for at, w in enumerate(text.split())))

    reference, new = table("ref.csv", "we shall start now"), table("new.csv", "he shall stop now")
    old = write(
        "old.ctm", "".join(f"call 1 {at} 1 {word}\n" for at, word in enumerate(["he", "shall", "start", "now"]))
    )
    if how == "plan":
        plan = '[[task]]\nname = "t"\nmetric = "wer"\nreference = "ref.csv"\n' + "".join(
            f'[[system]]\nname = "{each.stem}"\nhypothesis = "{each.name}"\n' for each in (old, new)
        )
        comparison = rtscore.evaluate(write("plan.toml", plan)).contests[0].comparison
    elif how == "results":
        comparison = rtscore.compare("wer", rtscore.wer(reference, old), rtscore.wer(reference, new))
    else:
        comparison = rtscore.compare("wer", reference, old, new)
    (pair,) = comparison.pairs
    assert [(each["recording"], each["difference"]) for each in pair.worse_recordings] == [("call", -0.25)]
    assert [each.amount for each in pair.regressions] == [1]
    assert how == "results" or [list(each.recordings) for each in comparison.systems.values()] == [["call"]] * 2


def test_a_uem_of_several_recordings_gives_every_system_the_same_one(write):
    reference, uem = write("ref.csv", "speaker,start,end\nA,0,8\n"), write("a.uem", "m1 1 0 8\nm2 1 0 4\n")
    systems = [write(f"{name}.rttm", f"SPEAKER {name} 1 0 4 <NA> <NA> A <NA> <NA>\n") for name in ("m1", "m2")]
    with pytest.warns(rtscore.ScoringWarning):
        assert rtscore.compare("der", reference, *systems, uem=uem).pairs[0].difference == 0
