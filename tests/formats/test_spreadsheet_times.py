"""Times as spreadsheets store them: in days, and with minutes that may have been meant as seconds."""

import random

import pandas as pd
import pytest

import rtscore
from rtscore import InputError
from tests.formats.samples import Clock, workbook

DAY = 86400


def turns(seed):
    chance = random.Random(seed)
    edges = sorted(chance.sample(range(chance.choice([20_000, 600_000, 3_600_000])), 2 * chance.randint(1, 9)))
    return [(chance.choice("AB"), a / 1000, b / 1000) for a, b in zip(edges[::2], edges[1::2], strict=True)]


def saved(write, name, rows):
    return write(name, workbook(rows) if name.endswith("xlsx") else "".join(f"{a},{b},{c}\n" for a, b, c in rows))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("name", ["a.xlsx", "a.csv"])
def test_fractions_of_a_day_are_refused_and_the_remedy_reads_them(name, seed, write):
    path = saved(write, name, [("speaker", "start", "end"), *((who, a / DAY, b / DAY) for who, a, b in turns(seed))])
    for reference in (turns(seed), path):
        with pytest.raises(InputError, match=r":2: .*-time-unit days"):
            rtscore.der(reference, path)
    assert rtscore.der(turns(seed), path, hyp_time_unit="days").value == 0


@pytest.mark.parametrize(("start_unit", "duration_unit"), [(DAY, 1), (1, DAY)])
def test_no_unit_is_offered_where_one_column_has_days(start_unit, duration_unit, write):
    rows = [("A", start / start_unit, 2.5 / duration_unit) for start in (1, 5, 9)]
    with pytest.raises(InputError, match=r"total_seconds\(\) gives$"):
        rtscore.der(turns(0), saved(write, "a.csv", [("speaker", "start", "duration"), *rows]))


def test_a_track_may_count_days_too(write):
    path = saved(write, "a.xlsx", [("time", "x", "y"), *((at / DAY, 1000, 2000) for at in range(5))])
    with pytest.raises(InputError, match="fractions of a day"):
        rtscore.load(path)
    assert rtscore.load(path, time_unit="days").time.tolist() == [at * 1_000_000 for at in range(5)]


def test_days_that_were_saved_as_shown_are_refused(write):
    with pytest.raises(InputError, match="every time is 0"):
        rtscore.der(turns(0), write("a.csv", "speaker,start,end\nA,0,0\nB,0,0\n"))


def test_timedeltas_that_pandas_saves_as_csv_are_read(write):
    rows = [*turns(1), ("A", DAY + 1, DAY + 2.5)]
    timed = [(who, *pd.to_timedelta(times, unit="s")) for who, *times in rows]
    text = pd.DataFrame(timed, columns=["speaker", "start", "end"]).to_csv(index=False)
    assert rtscore.der(rows, write("a.csv", text)).value == 0


def test_an_agenda_of_whole_minutes_is_read_once_its_unit_is_named(write):
    agenda = [("A", 0, 300), ("B", 300, 5400)]
    path = saved(write, "a.xlsx", [("speaker", "start", "end"), *((who, Clock(a), Clock(b)) for who, a, b in agenda)])
    with pytest.raises(InputError, match="--hyp-time-unit min"):
        rtscore.der(agenda, path)
    assert rtscore.der(agenda, path, hyp_time_unit="min").value == 0
