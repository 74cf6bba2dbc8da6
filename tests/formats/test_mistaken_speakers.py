"""What was said is never taken for a speaker, nor a speaker for what was said."""

import itertools
import json
import random

import numpy as np
import pytest

import rtscore

TURNS = [
    ("Ann", 0.5, 2.0, "shall we start now"),
    ("Bo", 2.5, 4.0, "yes if you like"),
    ("Ann", 5.0, 7.5, "the budget comes first"),
    ("Bo", 8.0, 9.0, "good"),
]
NUMBERS = {"Ann": 0, "Bo": 1}


def written(layout):
    return "".join(layout.format(who=who, n=NUMBERS[who], a=a, b=b, words=words) for who, a, b, words in TURNS)


@pytest.mark.parametrize("label", ["[[SPEAKER_0{n}]]{words}", "[SPEAKER_0{n}]: {words}", "Speaker {n}: {words}"])
def test_a_label_of_a_speaker_and_words_gives_both(label, write):
    path = write("a.lab", written("{a}\t{b}\t" + label + "\n"))
    assert rtscore.der(TURNS, path).error_rate == 0
    assert rtscore.cpwer(TURNS, path).errors == 0


@pytest.mark.parametrize("layout", ["{a}\t{b}\t{who}: {words}\n", "{a} {b} {who}: {words}\n"])
def test_bare_names_in_labels_are_refused_and_the_remedy_works(layout, write):
    path = write("a.lab", written(layout))
    with pytest.raises(rtscore.InputError, match=r"look like what was said.*--hyp-format lab-words"):
        rtscore.der(TURNS, path)
    assert rtscore.der(TURNS, path, hyp_format="lab-words").error_rate == 0


def test_sentences_are_no_speakers_through_any_door_but_are_speech(write):
    rows = [(words, start, end) for _, start, end, words in TURNS]
    chinese = [("好的我们现在就开始开会吧" + "啊" * n, start, end) for n, (_, start, end, _) in enumerate(TURNS)]
    lab = write("a.lab", written("{a}\t{b}\t{words}\n"))
    table = write("a.csv", "start,end,label\n" + written("{a},{b},{words}\n"))
    for hypothesis in (rows, chinese, lab, table, rtscore.load(lab)):
        with pytest.raises(rtscore.InputError, match="look like what was said"):
            rtscore.der(TURNS, hypothesis)
        assert rtscore.sad(TURNS, hypothesis).error_rate == 0
    with pytest.raises(rtscore.InputError, match="look like what was said"):
        rtscore.scorer("der")([turn[:3] for turn in TURNS], rows)


def test_an_aligners_words_are_no_speakers():
    words = " ".join(words for *_, words in TURNS).split()
    with pytest.raises(rtscore.InputError, match="look like what was said"):
        rtscore.der(TURNS, [(word, n / 3, n / 3 + 0.3) for n, word in enumerate(words)])


@pytest.mark.parametrize(
    "names",
    [
        ("Ann Lee", "Bo van der Berg"),
        ("ann lee", "bo chan"),
        ("man in red", "woman at the back"),
        ("A: host", "B: guest"),
    ],
)
def test_long_names_are_speakers(names):
    assert rtscore.der(TURNS, [(names[NUMBERS[who]], start, end) for who, start, end, _ in TURNS]).error_rate == 0


@pytest.mark.parametrize("numbered", [False, True])
@pytest.mark.parametrize("metric", [rtscore.wer, rtscore.cpwer, rtscore.der])
def test_tuples_in_any_other_order_are_refused(metric, numbered):
    rows = [(NUMBERS[who] if numbered else who, *rest) for who, *rest in TURNS]
    assert metric(TURNS, rows).error_rate == 0
    # A start and an end always stay in their order, and side by side.
    for order in itertools.permutations([(0,), (1, 2), (3,)]):
        if (places := sum(order, ())) != (0, 1, 2, 3):
            other = [tuple(row[place] for place in places) for row in rows]
            for sides in ((TURNS, other), ({"a": TURNS}, {"a": other})):
                with pytest.raises(rtscore.InputError, match=r"read as \(speaker, start, end, text\)"):
                    metric(*sides)


def test_whole_seconds_before_a_numbered_speaker_are_refused():
    with pytest.raises(rtscore.InputError, match="first two values"):
        rtscore.cpwer(TURNS, [(int(start), int(end), NUMBERS[who], words) for who, start, end, words in TURNS])


@pytest.mark.parametrize("name", ["rec1_{n}", "SPEAKER_0{n}", "{who}", "the{who}", "{n}"])
def test_rows_of_recording_times_and_speaker_are_refused(name):
    rows = [["rec1", start, end, name.format(n=NUMBERS[who], who=who)] for who, start, end, _ in TURNS]
    for sides in ((TURNS, rows), ({"rec1": TURNS}, {"rec1": rows})):
        with pytest.raises(rtscore.InputError, match="last value looks like a speaker"):
            rtscore.der(*sides)


def test_durations_for_ends_still_serve_where_times_do_not_matter():
    rows = [(NUMBERS[who], start, end - start, words) for who, start, end, words in TURNS]
    assert rtscore.wer([" ".join(words for *_, words in TURNS)], rows).errors == 0


@pytest.mark.parametrize("name", ["({who})", "[{who} Lee]", "(Speaker {n})"])
def test_a_name_in_brackets_may_be_a_cues_first_line(name, write):
    cues = written("00:00:0{a}00 --> 00:00:0{b}00\n" + name + "\n{words}\n\n")
    assert rtscore.cpwer(TURNS, write("a.vtt", "WEBVTT\n\n" + cues)).errors == 0


def google_result(turns, transcript):
    words = [{"word": word, "speakerLabel": who} for who, text in turns for word in text.split()]
    return {"alternatives": [{"transcript": transcript, "words": words}]}


@pytest.mark.parametrize("seed", range(20))
def test_googles_results_without_times_count_each_word_once(seed, write):
    rng = random.Random(seed)
    turns = [(str(rng.randrange(2)), " ".join(rng.choices(["yes", "no"], k=rng.randint(1, 3)))) for _ in range(3)]
    turns.append(("1", "that is all"))
    separate = [google_result([turn], turn[1]) for turn in turns]
    repeated = [google_result([("", text)], text) for _, text in turns]
    repeated.append(google_result([(str(int(who) + 1), text) for who, text in turns], ""))
    for results in (separate, repeated):
        rows = rtscore.load(write("a.json", json.dumps({"results": results})))
        assert rows.reading.words == sum(len(text.split()) for _, text in turns)


@pytest.mark.parametrize("first", [{}, {"words": [{"word": "hello"}, {"word": "there"}]}])
def test_googles_only_result_is_repeated_too(first, write):
    results = [{"alternatives": [{"transcript": "hello there", **first}]}]
    results.append(google_result([("1", "hello"), ("2", "there")], "hello there"))
    assert rtscore.load(write("a.json", json.dumps({"results": results}))).reading.words == 2


def test_googles_streaming_results_repeat_the_words_so_far(write):
    results = [google_result([("1", "hello")], "hello"), google_result([("1", "hello there")], "there")]
    assert rtscore.load(write("a.json", json.dumps({"results": results}))).reading.words == 2


def test_one_label_with_a_remark_leaves_the_others_speakers(write):
    path = write("a.lab", "0\t2\tAnn\n2\t4\tBo\n4\t6\tSpeaker 3: unknown\n6\t8\tAnn\n")
    assert rtscore.der([("a", 0, 2), ("b", 2, 4), ("c", 4, 6), ("a", 6, 8)], path).error_rate == 0


@pytest.mark.parametrize("gap", [" ", "\n"])
@pytest.mark.parametrize("sounds", [("[Music]", "[Applause]"), ("(LAUGHS)", "(SIGHS)")])
def test_sounds_that_begin_every_cue_are_no_speakers(sounds, gap, write):
    cues = "".join(f"00:0{n}.000 --> 00:0{n + 1}.000\n{sounds[n % 2]}{gap}thank you\n\n" for n in range(3))
    assert "speakers" not in rtscore.load(write("a.vtt", "WEBVTT\n\n" + cues)).facts


def test_a_clusterers_labels_in_last_place_are_refused():
    rows = [("rec1", start, end, np.int64(NUMBERS[who])) for who, start, end, _ in TURNS[:2]]
    with pytest.raises(rtscore.InputError, match="last value looks like a speaker"):
        rtscore.der(TURNS, rows)


@pytest.mark.parametrize(
    "rows",
    [
        [("MEE1", 0, 1, "No"), ("MEE2", 1, 2, "No"), ("MEE3", 2, 3, "Okay")],
        [("A", 0, 1, "yes"), ("A", 1, 2, "no"), ("A", 2, 3, "yes")],
        [("ann", 0, 1, "1234"), ("bo", 2, 3, "567")],
        [(True, 0, 1), (True, 1, 2)],
        [("Ann B.", 0, 1, "speech"), ("John Smith Jr.", 1, 2, "speech")],
        [("マイケル・ジョンソン", 0, 1), ("สมชายใจดี", 1, 2), ("محمد بن سلمان", 2, 3), ("राम कुमार शर्मा", 3, 4)],
        [("Martin Luther King Jr.", 0, 1), ("Audience member one", 1, 2), ("Audience member two", 2, 3)],
    ],
)
def test_short_chunks_in_the_right_order_are_scored(rows):
    assert rtscore.der(rows, rows).error_rate == 0


def test_one_speakers_words_are_no_speakers_however_often_they_recur():
    rng = random.Random(0)
    vocabulary = ["".join(rng.choices("abcdefg", k=4)) for _ in range(40)]
    rows = [("Ann", n / 2, n / 2 + 0.4, rng.choice(vocabulary)) for n in range(300)]
    assert rtscore.load(rows).reading.words == 300
    with pytest.raises(rtscore.InputError, match="last value looks like a speaker"):
        rtscore.load([("rec1", start, end, word.title()) for _, start, end, word in rows])


def test_short_texts_first_and_a_recording_of_one_letter_are_refused():
    turns = [("A", 0, 2, "good morning all"), ("B", 2, 4, "hello there"), ("A", 4, 6, "yes")]
    with pytest.raises(rtscore.InputError, match="first value looks like what was said"):
        rtscore.wer(turns, [(words, start, end, who) for who, start, end, words in turns])
    with pytest.raises(rtscore.InputError, match="last value looks like a speaker"):
        rtscore.der(turns, [("m", start, end, who) for who, start, end, _ in turns])


def test_short_phrases_that_never_recur_are_no_speakers():
    texts = ["good morning all", "hello there", "okay", "let us start now", "yes", "we can cut that", "I agree"]
    rows = [(text, n, n + 1) for n, text in enumerate(texts)]
    with pytest.raises(rtscore.InputError, match="look like what was said"):
        rtscore.der(TURNS, rows)
    assert rtscore.der(rows * 2, rows * 2).error_rate == 0


def test_roles_that_each_speak_once_are_speakers():
    roles = ["Chair", "Council member", "City attorney", "Public commenter", "Deputy mayor", "caller 1"]
    rows = [(role, n, n + 1, "okay") for n, role in enumerate(roles)]
    assert rtscore.cpwer(rows, rows).errors == 0
    assert rtscore.der(rows, [row[:3] for row in rows]).error_rate == 0


@pytest.mark.parametrize("names", [("SPEAKER_00", "SPEAKER_01"), ("Ann", "Bo"), (0, 1)])
def test_words_first_and_speakers_last_are_refused(names):
    words = ["I", "think", "a", "plan", "is", "what", "we", "need", "I", "agree"]
    with pytest.raises(rtscore.InputError, match="these rows are read as"):
        rtscore.wer(TURNS, [(word, n, n + 1, names[n // 5]) for n, word in enumerate(words)])


def test_a_turn_without_a_speaker_does_not_hide_the_order():
    with pytest.raises(rtscore.InputError, match="last value looks like a speaker"):
        rtscore.der(TURNS, [("rec", n, n + 1, name) for n, name in enumerate(["SPEAKER_00", "SPEAKER_01", ""])])


@pytest.mark.parametrize("stop", [".", ""])
def test_short_texts_before_speakers_in_lower_case_are_refused(stop):
    texts = ["Good morning", "I need help", "Of course", "Thank you", "See you", "Bye now"]
    for names in (("agent", "customer"), ("Ann", "Ann"))[: 1 + len(stop)]:
        with pytest.raises(rtscore.InputError, match="first value looks like what was said"):
            rtscore.wer(TURNS, [(text + stop, n, n + 1, names[n % 2]) for n, text in enumerate(texts)])


@pytest.mark.parametrize("parts", [1, 2, 4])
def test_googles_last_result_may_repeat_speakers_and_transcript_alike(parts, write):
    turns = [(str(NUMBERS[who] + 1), words) for who, _, _, words in TURNS]
    groups = [turns[at : at + 4 // parts] for at in range(0, 4, 4 // parts)]
    results = [google_result(each, " ".join(words for _, words in each)) for each in (*groups, turns)]
    assert rtscore.cpwer(TURNS, write("a.json", json.dumps({"results": results}))).errors == 0


def test_one_speakers_result_twice_without_times_is_in_doubt(write):
    results = [google_result([("1", "thank you very much")], "thank you very much")] * 2
    with pytest.raises(rtscore.InputError, match="the words of the one before"):
        rtscore.load(write("a.json", json.dumps({"results": results})))


def test_another_speaker_may_echo_a_result(write):
    results = [google_result([(who, "thank you very much")], "thank you very much") for who in "12"]
    assert rtscore.load(write("a.json", json.dumps({"results": results}))).reading.words == 8
