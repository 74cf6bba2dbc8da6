"""Synthetic files of LOCATA, ODAS and motion capture."""

import math

import numpy as np
import pytest

import rtscore
from rtscore import InputError
from tests.support import rttm

CLOCK = "year\tmonth\tday\thour\tminute\tsecond"
ROTATION = "\t".join(f"rotation_{row}{column}" for row in "123" for column in "123")


def locata_table(header, row):
    """120 rows at 120 Hz, which cross midnight."""
    stamps = (("25\t23\t59", 59.5 + n / 120) if n < 60 else ("26\t0\t0", n / 120 - 0.5) for n in range(120))
    return f"{CLOCK}\t{header}\n" + "".join(
        f"2017\t1\t{day}\t{second:.6f}\t{row(n)}\n" for n, (day, second) in enumerate(stamps)
    )


OURS, THEIRS = "dev/task1/recording2/dicit/", "out/task1/recording2/dicit/MUSIC/"


def write_locata_reference(write, ours=OURS):
    write(ours + "required_time.txt", locata_table("valid_flag", lambda n: int(n >= 6)))
    # The array is turned left by 90°, so the talker, along the room's +y, is along its +x: azimuth -90°.
    write(
        ours + "position_array_dicit.txt",
        locata_table(f"x\ty\tz\t{ROTATION}", lambda n: "1 1 1 0 -1 0 1 0 0 0 0 1".replace(" ", "\t")),
    )
    write(ours + "position_source_talker1.txt", locata_table("x\ty\tz", lambda n: "1\t3\t3"))
    write(ours + "VAD_dicit_talker1.txt", "VAD\n" + "0\n" * 24_000 + "1\n" * 24_000)
    write(ours + "audio_array_dicit.wav", "RIFF")


@pytest.mark.parametrize("protocol", [None, "locata"])
@pytest.mark.parametrize("printed", [lambda t: round(t, 2), lambda t: round(t, 1), lambda t: int(t * 100) / 100])
def test_locata_s_timestamps_may_be_rounded(printed, protocol, write, tmp_path):
    def scored(stamp):
        write(
            THEIRS + "source_1.txt", locata_table("timestamps\tazimuth", lambda n: f"{stamp(n / 120)}\t{n / 500 - 1.7}")
        )
        found = rtscore.doa(tmp_path / "dev", tmp_path / "out", protocol=protocol)
        return found.azimuth_error, found.miss_rate, found.extra_rate

    write_locata_reference(write)
    assert scored(printed) == pytest.approx(scored(float), abs=1e-3)
    with pytest.raises(InputError, match="columns year to second"):
        scored(lambda time: printed(time + 0.1))


@pytest.mark.parametrize("stamp", [lambda n: n - 6, lambda n: n + 1, lambda n: n * 1.2])
def test_locata_s_timestamps_must_agree_with_its_dates(stamp, write, tmp_path):
    write_locata_reference(write)
    write(THEIRS + "source_1.txt", locata_table("timestamps\tazimuth", lambda n: f"{stamp(n) / 120}\t-1.5"))
    with pytest.raises(InputError, match="columns year to second"):
        rtscore.doa(tmp_path / "dev", tmp_path / "out", protocol="locata")


@pytest.mark.parametrize(
    ("convention", "angles"),
    [("locata,deg", (-80, 48)), ("deg", (-80, 48)), ("dcase", (10, 42)), ("cross3d", np.radians([10, 48]))],
)
def test_locata_s_output_may_name_another_convention(convention, angles, write, tmp_path):
    write_locata_reference(write)
    cells = "\t".join(map(str, angles))
    write(THEIRS + "source_1.txt", locata_table("timestamps\tazimuth\televation", lambda n: f"{n / 120}\t{cells}"))
    found = rtscore.doa(tmp_path / "dev", tmp_path / "out", protocol="locata", hyp_convention=convention)
    assert (found.azimuth_error, found.elevation_error) == pytest.approx((10, 3))
    if convention != "cross3d":
        with pytest.raises(InputError, match="are radians"):
            rtscore.doa(tmp_path / "dev", tmp_path / "out")
        with pytest.raises(InputError, match="are radians"):
            rtscore.load(tmp_path / "out").as_columns()


def test_locata_folders(write, tmp_path):
    ours, theirs = OURS, THEIRS
    write_locata_reference(write)
    write(theirs + "telapsed.txt", "1.5")
    estimate = f"{math.radians(-80)}\t{math.radians(48)}"
    write(
        theirs + "source_1.txt",
        locata_table(
            "timestamps\tazimuth\televation", lambda n: f"{n / 120}\t" + (estimate if n >= 73 else "NaN\tNaN")
        ),
    )
    found = rtscore.doa(tmp_path / "dev", tmp_path / "out", protocol="locata")
    assert list(found.recordings) == ["task1/recording2/dicit"]
    # The time 0.5 s takes the sample before it, so speech begins at row 61.
    assert (found.azimuth_error, found.elevation_error, found.detection_probability, found.latency) == pytest.approx(
        (10, 3, 47 / 59, 0.1)
    )
    assert found.overall["reading"]["reference"]["left_out"]["times that are not flagged as valid"] == 6
    assert rtscore.doa(tmp_path / "dev", tmp_path / "out").azimuth_error == pytest.approx(10)

    talker = ours + "position_source_talker1.txt"
    write(talker, locata_table("X\tY\tZ", lambda n: "NaN\tNaN\tNaN" if 30 <= n < 90 else "1\t3\t3"))
    for protocol in ("locata", None):
        assert rtscore.doa(tmp_path / "dev", tmp_path / "out", protocol=protocol).lost_seconds == pytest.approx(
            29 / 120, abs=1e-4
        )
    header, *rows = locata_table("x\ty\tz", lambda n: "1\t3\t3").splitlines()
    for name, text, cause in (
        (talker, locata_table("x\ty\tz", lambda n: "1\t3\t"), "a coordinate is missing"),
        (talker, "\n".join([header, *reversed(rows)]), "earlier than the one above"),
        (ours + "required_time.txt", locata_table("flag", lambda n: 1), "no column valid_flag"),
    ):
        write(name, text)
        with pytest.raises(InputError, match=cause):
            rtscore.load(tmp_path / "dev")
    write(ours + "required_time.txt", locata_table("Valid Flag", lambda n: 1))
    write(talker, "\n".join([header, *rows]))
    (tmp_path / ours / "VAD_dicit_talker1.txt").unlink()
    with pytest.raises(InputError, match="no VAD_dicit_talker1"):
        rtscore.load(tmp_path / "dev")


def test_odas(write):
    slot = '        {{ "id": {}, "tag": "", "x": {:.3f}, "y": {:.3f}, "z": 0.000, "activity": {:.3f} }}'.format
    slots = (f"{slot(7, 0.6, 0.8, 0.9 if n < 125 else 0.2)},\n{slot(0, 0, 0, 0)}" for n in range(250))
    hops = (f'{{\n    "timeStamp": {n},\n    "src": [\n{each}\n    ]\n}}\n' for n, each in enumerate(slots, 1))
    path = write("tracks.json", "".join(hops))
    reference = {"time": [0.25, 0.75, 1.25, 1.75], "azimuth": [45, 45, None, None]}
    found = rtscore.doa(reference, path, hyp_time_unit="125Hz")
    assert (found.angle_error, found.false_alarms, found.extra) == pytest.approx(
        (math.degrees(math.atan(4 / 3)) - 45, 0, 0)
    )
    assert rtscore.doa(reference, path, hyp_time_unit="125Hz", min_activity=0.1).false_alarm_rate > 0.9
    with pytest.raises(InputError, match=r"hops.*--hyp-time-unit"):
        rtscore.doa(reference, path)


def poses(x, lost=()):
    rows = (f"{n / 10} {'nan nan nan' if n in lost else f'{x} 2.000 1.500'} 0 0 0 1\n" for n in range(40))
    return "# timestamp tx ty tz qx qy qz qw\n" + "".join(rows)


@pytest.mark.parametrize("name", ["a.tum", "a.txt"])
def test_tum_is_in_metres_and_lost_poses_are_not_silence(name, write):
    hypothesis = np.array([[n / 10, 1100, 2000, 1500] for n in range(40)])
    found = rtscore.sloc(write(name, poses(1, range(10, 20))), hypothesis)
    assert (found.rmse, found.false_alarms, found.unscored_seconds) == pytest.approx((100, 0, 1))
    assert found.lost_seconds == pytest.approx(1)


def test_a_tum_file_for_each_talker(write):
    write("m/ann.tum", poses(1))
    folder, speech = write("m/bo.tum", poses(4)).parent, write("a.rttm", rttm([("ann", 0, 2), ("bo", 2, 4)]))
    hypothesis = np.array([[n / 10, 1000 if n < 20 else 4000, 2000, 1500] for n in range(40)])
    assert rtscore.sloc(folder, hypothesis, ref_format="tum-talkers", speech=speech).rmse == 0


def test_arrays_with_talkers_and_poses(write):
    pose = np.loadtxt(write("a.tum", poses(1)))
    two = np.vstack([np.column_stack([pose[:, 0], np.full(40, who), pose[:, 1:4] * 1000 * who]) for who in (1, 2)])
    assert rtscore.track(two, pose).mota == 0.5
    with pytest.raises(InputError, match="shape"):
        rtscore.sloc(pose, pose[:, :3])


@pytest.mark.parametrize("last", ["", "\n\n", "Total,,,,\n", "900,A,1,x,3\n"])
def test_a_long_table_reads_as_a_short_one_does(last, write):
    rows = "".join(
        f"{n / 100},{'AB'[n % 2]},{n % 977}.25,2000,1500\n" if n % 7 else f"{n / 100},,,,\n" for n in range(7000)
    )
    quick, usual = (
        write(f"{n}/a.csv", f"{title}time,speaker,x,y,z\n{rows}{last}") for n, title in enumerate(["", "Pilot\n"])
    )
    if "x" in last:
        with pytest.raises(InputError, match=r"a\.csv:7002: the y"):
            rtscore.load(quick)
    else:
        assert (len(rtscore.load(quick)), rtscore.load(quick).digest) == (7000, rtscore.load(usual).digest)


def test_headers_keep_their_units_through_a_frame(write):
    for text in ("time,azimuth (rad),colatitude (rad)\n0,0.01,0.02\n", "time,x (m),y,z\n0,1,2,1.5\n"):
        table = rtscore.load(write("a.csv", text))
        again = rtscore.load(table.to_dataframe())
        assert again.as_columns() == table.as_columns() | {"recording": ["a"]}
        assert (again.in_degrees | (again.header_unit > 0)).all()


@pytest.mark.parametrize("rows", [8, 9001])
@pytest.mark.parametrize(("columns", "cells"), [("azimuth", "40.5"), ("x,y,z", "1.5,2.5,1.25")])
@pytest.mark.parametrize(("every", "among", "talkers"), [(1, 2, ["0", "1"]), (1, 10**6, [""]), (2, 10**6, [""])])
def test_a_bare_id_is_the_talker_unless_it_counts_rows_or_frames(every, among, talkers, columns, cells, rows, write):
    text = f"time,ID,{columns}\n" + "".join(f"{n // 2 / 10},{n // every % among},{cells}\n" for n in range(rows))
    assert rtscore.load(write("a.csv", text)).speaker.used() == talkers


@pytest.mark.parametrize(
    ("name", "title", "row", "cause"),
    [
        ("a.txt", "", "{} 40.5", "no header row says what these 2 columns are.*time,azimuth"),
        ("a.txt", "", "{}\t40.5\t10", "no header row"),
        ("a.txt", "", "{}, 40.5, 10", "no header row"),
        ("a.txt", "", "{},1,40,10", "no header row"),
        ("a.csv", "", "{},1,40,10", "no header row"),
        ("a.txt", "", "{} 1 40.5 10", "angles with an id"),
        ("a.txt", "# time azimuth elevation range\n", "{} 20 10 2", "Remove the #"),
    ],
)
def test_angles_without_a_header_are_refused_as_that(name, title, row, cause, write):
    path = write(name, title + "".join(row.format(n / 10) + "\n" for n in range(20)))
    with pytest.raises(InputError, match=cause):
        rtscore.doa({"time": [0, 1], "x (m)": [1, 1], "y": [2, 2], "z": [1, 1]}, path, array="0,0,0")


@pytest.mark.parametrize(("separator", "rows"), [(" ", 5), (",", 5), (",", 30_000)])
def test_ids_that_follow_one_another_may_be_recordings(separator, rows, write):
    text = "time,id,azimuth\n" + "".join(f"{n / 10},{who},40.25\n" for who in "ab" for n in range(rows))
    table = rtscore.load(write("a.txt", text.replace(",", separator)), format="csv")
    assert table.speaker.used() == ["a", "b"]
    with pytest.raises(InputError, match="Head it 'recording' or 'speaker'"):
        rtscore.doa(table, table)
    assert rtscore.doa({"time": [0, 0.1], "azimuth": [40.25] * 2}, table).angle_error == 0


def test_decimal_commas_are_not_taken_for_separators(write):
    path = write("a.txt", "0 1000,5 2000,5 1500,5\n0,5 1000,5 2000,5 1500,5\n1,5 1000,5 2000,5 1500,5\n")
    assert rtscore.sloc(path, path).rmse == 0
