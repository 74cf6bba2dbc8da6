"""A gate on the gap between slices."""

import rtscore

PLAN = """
metadata = "rooms.csv"
task = [{name = "der", metric = "der", reference = "ref.rttm"}]
system = [{name = "ours", hypothesis = "ref.rttm"}]
gate = [{task = "der", by = "room", max_gap = 0.1}]
"""


def test_slices_that_tie_are_both_named(write):
    write("ref.rttm", "".join(f"SPEAKER {name} 1 0 1 <NA> <NA> A <NA> <NA>\n" for name in "mn"))
    write("rooms.csv", "recording,room\nm,hall\nn,office\n")
    assert "from hall to office" in str(rtscore.evaluate(write("plan.toml", PLAN)).as_dict()["gates"])
