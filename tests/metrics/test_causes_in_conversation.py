"""Faults in synthetic talk that is quick and crowded, where turns are short, close together and overlapped."""

import pytest

import rtscore
from rtscore.metrics.diarization.causes import clocks
from tests.metrics.sweeps import clear_of, of, without
from tests.metrics.test_causes import share


def repeated(turns, times=4, every=20):
    return [(who, a + every * n, b + every * n) for n in range(times) for who, a, b in turns]


def moved(turns, who, start, end):
    return without(turns, of(turns, who)) + [
        (w, a + start, b + end) for w, a, b in of(turns, who) if b + end > a + start
    ]


@pytest.mark.parametrize("collar", [0, 0.25])
def test_overlap_that_is_cut_out_for_everybody_is_overlap(collar):
    turns = repeated([("A", 0, 6), ("B", 5.2, 15), ("C", 7, 10), ("A", 12, 12.8)])
    heard = [part for each in turns for part in clear_of(each, turns)]
    assert share(rtscore.der(turns, heard, collar=collar), "overlap") == pytest.approx(1)


def test_overlap_within_an_outage_is_missed_speech():
    turns = repeated([("A", 0, 6), ("B", 5.2, 15), ("C", 7, 10)])
    assert share(rtscore.der(turns, turns[3:]), "missed_speech") == pytest.approx(1)


def test_a_late_handover_is_a_boundary_of_speech():
    turns = [("A", 0, 5), ("B", 4.8, 10)]
    assert share(rtscore.sad(turns, [("A", 0, 4.9), ("B", 5.3, 10)]), "boundaries") == pytest.approx(1)


@pytest.mark.parametrize("metric", [rtscore.der, rtscore.sad])
def test_a_pause_in_the_wrong_place_is_a_boundary_but_a_dropout_is_not(metric):
    turns = [("A", 0, 5), ("A", 5.3, 10)]
    assert share(metric(turns, [("A", 0, 5.5), ("A", 5.8, 10)]), "boundaries") == pytest.approx(1)
    assert share(metric(turns, [("A", 0, 5), ("A", 5.3, 5.5), ("A", 5.8, 10)]), "missed_speech") == pytest.approx(1)


def test_a_brief_turn_that_turns_up_close_by_is_a_boundary():
    turns = [("A", 0, 5), ("B", 6, 6.4), ("B", 10, 15)]
    assert share(rtscore.der(turns, [turns[0], ("B", 6.7, 7.1), turns[2]]), "boundaries") == pytest.approx(1)
    assert share(rtscore.der(turns, [turns[0], ("B", 7.7, 8.1), turns[2]]), "boundaries") == 0


def test_somebody_who_only_speaks_in_overlap_has_a_usual_delay_too():
    turns = repeated([("A", 0, 15), ("B", 2, 5), ("B", 7, 7.5), ("B", 9, 9.6), ("B", 12, 12.4)])
    assert share(rtscore.der(turns, moved(turns, "B", 0.7, 0)), "boundaries") == pytest.approx(1)


@pytest.mark.parametrize("metric", [rtscore.der, rtscore.sad])
def test_short_turns_that_are_dropped_no_more_often_than_long_ones_are_missed_speech(metric):
    turns = repeated([("A", 0, 3), ("B", 4, 5.5), ("A", 6, 9), ("B", 10, 11.5), ("B", 13, 16)], times=5)
    heard = without(turns, {turns[0], turns[6], turns[12], turns[18]})
    assert share(metric(turns, heard), "missed_speech") == pytest.approx(1)


def test_a_person_who_is_lost_does_not_excuse_the_overlap_of_the_others():
    turns = repeated([("A", 0, 4), ("B", 3.5, 7), ("C", 8, 15)])
    heard = moved(without(turns, of(turns, "C")), "B", 0.5, 0)
    assert share(rtscore.der(turns, heard), "overlap") == pytest.approx(0.5 / 7.5)


def test_clips_that_are_too_short_to_show_a_shift_do_not_vote(monkeypatch):
    monkeypatch.setattr(clocks, "_clocks", lambda *edges: pytest.fail("a clip voted"))
    turns = repeated([("A", 0, 1), ("B", 2.5, 4)], times=2, every=5)
    assert share(rtscore.der(turns, moved(turns, "A", 0.3, 0.3)), "boundaries") == pytest.approx(1)
