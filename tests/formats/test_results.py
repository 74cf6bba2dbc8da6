"""JSON from recognisers and speech services."""

import json
import random
import re

import pytest

import rtscore
from rtscore import InputError
from rtscore.formats.recognisers.json_formats import from_parsed
from rtscore.formats.source import Origin
from tests.formats.results import RESULTS, TIMED, UNTIMED, cpp, deepgram_word, item, plain
from tests.formats.samples import HYPOTHESIS, SEGMENTS, WORDS
from tests.support import CORPORA


@pytest.fixture
def load(write):
    return lambda value, **options: rtscore.load(write("a.json", json.dumps(value)), **options)


def said(table):
    return " ".join(table.text).split()


def timed_words(table):
    return [
        (text, start / 1e6, end / 1e6)
        for text, start, end in zip(table.text, table.start, table.end, strict=True)
        if text
    ]


@pytest.mark.parametrize("name", TIMED | UNTIMED)
def test_the_same_meeting_scores_the_same_in_every_layout(name, write):
    path = write(name, (TIMED | UNTIMED)[name])
    metrics = [
        rtscore.wer,
        rtscore.cpwer,
        rtscore.orcwer,
        *([rtscore.der, rtscore.sad, rtscore.tcpwer] if name in TIMED else []),
    ]
    for metric in metrics:
        assert metric(path, HYPOTHESIS).value == pytest.approx(metric(SEGMENTS, HYPOTHESIS).value, abs=1e-3)
        assert metric(SEGMENTS, path).value == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_in_memory_is_read_as_its_file_is(name, load):
    origin, from_file = Origin("the result"), load(RESULTS[name])
    origin.stem = "a"
    assert from_parsed(RESULTS[name], origin).as_columns() == from_file.as_columns()
    assert from_file.remarks.formats == (origin.format,) == (name.partition("/")[0],)
    assert load(RESULTS[name], format=origin.format).digest == from_file.digest


@pytest.mark.parametrize(
    "value", [{"m": [("A", 0, 1)]}, {"m": "see you"}, ["see you"], [{"start": 0, "end": 1}], [], 3]
)
def test_other_values_in_memory_are_not_results(value):
    assert from_parsed(value, Origin("the value")) is None


@pytest.mark.parametrize("name", RESULTS)
def test_a_result_with_a_wrong_value_anywhere_gives_a_table_or_a_clear_error(name, load):
    chance, clean = random.Random(name), json.dumps(RESULTS[name])
    values = list(re.finditer(r'(?<=: )(?:"[^"]*"|[\d.]+|\[[^][]*\]|\{[^{}]*\})', clean))
    for found in chance.choices(values, k=40):
        wrong = chance.choice(["null", "[]", "{}", "[1]", "[{}]", '""', '"x"', "true", "-1", "1e300"])
        try:
            table = load(json.loads(clean[: found.start()] + wrong + clean[found.end() :]))
        except InputError as error:
            assert error.file.endswith("a.json")
        else:
            assert len(said(table)) <= 3 * len(WORDS)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        ({"text": "hi there", "utterances": [{"begin": 0, "who": "A"}]}, "no known layout.*'utterances'"),
        ({"result_index": 0, "results": [{"final": True, "alternatives": [{"transcript": "hi"}]}]}, "no known layout"),
        ({"RecognitionStatus": "Error", "Offset": 5, "Duration": 9}, "no known layout"),
        ({"error": {"message": "too large"}}, "no known layout.*'error'"),
        ({"segments": [{"text": "hi", "words": [{"word": "hi", "startMs": 5, "endMs": 9}]}]}, "'startMs'"),
        (
            {"id": "a", "status": "processing", "audio_url": "a.wav", "text": None, "words": None},
            "no transcript.*processing",
        ),
        ([{"text": "a", "segments": [{"start": 0, "end": 1, "text": "a"}]}] * 2, "its own file"),
        ([{"words": "a", "start_time": {"U01": 1, "U02": 2}, "end_time": {"U01": 3, "U02": 4}}], "U01, U02"),
    ],
)
def test_what_would_be_half_read_is_refused(value, message, load):
    with pytest.raises(InputError, match=message):
        load(value)


def test_what_is_no_word_is_counted_and_punctuation_stays_attached(load):
    marks = [("¿", "next"), ("qué", ""), ("?", "previous"), ("e", ""), ("-", "both"), ("mail", "")]
    results = [
        item("punctuation" if side else "word", text, speaker="UU")
        | {"start_time": n, "end_time": n + 1, "attaches_to": side}
        for n, (text, side) in enumerate(marks)
    ]
    table = load({"format": "2.9", "results": results})
    assert timed_words(table) == [("¿qué?", 1, 2), ("e-mail", 3, 6)]
    assert ("speakers" in table.facts, [count for _, count in table.remarks.left_out]) == (False, [3])
    table = load(RESULTS["elevenlabs/scribe"])
    assert dict(table.remarks.left_out) == {"spaces between words": len(WORDS), "audio events": len(WORDS)}
    assert table.confidence.tolist() == pytest.approx([0.5] * len(WORDS))


def test_channels_count_from_one_and_keep_their_speakers_apart(load):
    channels = [{"alternatives": [{"words": [deepgram_word("Bo", 0, 1, word)]}]} for word in ("yes", "no")]
    table = load({"results": {"channels": channels}})
    assert table.channel.tolist() == ["1", "2"]
    assert rtscore.cpwer([("A", 0, 1, "yes"), ("B", 0, 1, "no")], table, merge_channels=True).value == 0


def test_azures_short_audio_counts_ticks(load):
    result = {"RecognitionStatus": "Success", "Offset": 5_000_000, "Duration": 20_000_000}
    assert timed_words(load(result | {"DisplayText": "Hi there."})) == [("Hi there.", 0.5, 2.5)]
    best = {"Display": "Hi.", "Words": [{"Word": "hi", "Offset": 10_000_000, "Duration": 5_000_000}]}
    assert timed_words(load(result | {"NBest": [best, {"Display": "High."}]})) == [("Hi.", 1, 1.5)]


def test_googles_times_of_zero_and_readings(load):
    words = [
        {"word": "雨|アメ", "endOffset": "1s", "confidence": 0},
        {"word": "です|デス", "startOffset": "1s", "endOffset": {"seconds": "1", "nanos": 500000000}},
    ]
    table = load({"results": [{"alternatives": [{"transcript": "雨です", "words": words}]}]})
    assert timed_words(table) == [("雨", 0, 1), ("です", 1, 1.5)]
    assert table.reading.left_out == {"readings of Japanese words": 2}
    assert "confidence" not in table.as_columns()


def test_a_result_without_times_gives_its_text(load):
    for result in (
        {"text": "see you", "usage": {"type": "duration"}, "logprobs": [{"token": "see"}]},
        {"text": "see you", "segments": [], "language": "en"},
        {"results": [{"alternatives": [{"transcript": "see"}]}, {"alternatives": [{"transcript": " you"}]}]},
    ):
        assert (said(table := load(result)), table.facts) == (["see", "you"], {"words"})


def test_chunks_that_the_diarizer_never_reached_are_kept(load):
    result = RESULTS["whisper/insanely-fast-whisper"]
    assert said(load(result | {"speakers": result["speakers"][:1]})) == [word for *_, word in WORDS]


def test_an_open_end_is_the_next_start_or_follows_the_pace(load):
    chunks = [((0, 2), " abc"), ((2, None), " de"), ((5, 7), " fgh"), ((8, None), " ijklm")]
    table = load({"chunks": [{"timestamp": times, "text": text} for times, text in chunks]})
    # Eight characters took four seconds.
    assert timed_words(table) == [("abc", 0, 2), ("de", 2, 5), ("fgh", 5, 7), ("ijklm", 8, 11)]
    assert "open end" in table.remarks.notes[0]
    assert load({"chunks": [{"timestamp": [4, None], "text": "bye"}]}).facts == {"words"}


def test_a_word_without_times_lies_between_its_neighbours(load):
    words = [plain("", 1, 2, "in"), {"word": "20"}, {"word": "24"}, plain("", 4, 5, "we"), {"word": "7"}]
    table = load({"segments": [{"start": 0, "end": 6, "text": "in 20 24 we 7", "words": words}]})
    assert timed_words(table) == [("in", 1, 2), ("20", 2, 3), ("24", 3, 4), ("we", 4, 5), ("7", 5, 6)]


def test_a_supervision_without_text_is_still_a_turn(write):
    rows = [
        {"recording_id": "m", "start": n, "duration": 1, "speaker": "A", **more}
        for n, more in enumerate(({"text": "hi"}, {}))
    ]
    assert rtscore.der(write("a.jsonl", "\n".join(map(json.dumps, rows))), [("x", 0, 2)]).value == 0


def test_json_lines_keep_their_numbers_with_or_without_gaps(write):
    record = json.dumps({"session_id": "m", "words": "hi"})
    assert rtscore.load(write("a.jsonl", f"{record}\n{record}\n")).line.tolist() == [1, 2]
    assert rtscore.load(write("a.jsonl", f"{record}\n{record}\n\n{record}")).line.tolist() == [1, 2, 4]
    with pytest.raises(InputError, match=r"a\.jsonl:3: this is not valid JSON"):
        rtscore.load(write("a.jsonl", f"{record}\n{record}\n{record[:-1]}"))


def test_a_language_models_fence_is_not_part_of_the_json(write):
    assert said(rtscore.load(write("a.txt", '```json\n[{"speaker": "A", "text": "hi"}]\n```\n'))) == ["hi"]


def test_an_edited_text_beside_its_old_words_is_pointed_out(load):
    table = load({"segments": [{"start": 0, "end": 1, "text": "high", "words": [plain("", 0, 1, "hi")]}]})
    assert (said(table), "differs" in table.remarks.notes[0]) == (["hi"], True)


def test_a_list_of_one_segment_is_read_as_a_longer_one_is(load):
    table = load([{"session_id": "m", "speaker": "A", "start": 0, "end": 3, "words": [plain("", 1, 2, "hi")]}])
    assert (table.recording.used(), table.speaker.used(), table.turns.end.tolist()) == (["m"], ["A"], [3_000_000])


def test_nested_words_keep_their_recordings_apart(load):
    table = load([{"session_id": name, "start": 0, "end": 1, "words": [plain("", 0, 1, "hi")]} for name in "ab"])
    assert table.recording.used() == ["a", "b"]


VOCABULARY = [
    "gazpacho",
    "follow-up",
    "3.30",
    "it's",
    "l'avion",
    "50%",
    "today,",
    "привет",
    "안녕하세요",
    "नमस्ते",
    "iPhone",
    "中文字",
    "สวัสดี",
]
IN_PIECES = {
    "words": lambda text, rows: {
        "segments": [{"start": 0, "end": 99, "text": text, "words": [plain(*row) for row in rows]}]
    },
    "words alone": lambda text, rows: [{"start": 0, "end": 99, "words": [plain(*row) for row in rows]}],
    "trimmed words": lambda text, rows: {
        "segments": [
            {"start": 0, "end": 99, "text": text.strip(), "words": [plain(*row[:3], row[3].strip()) for row in rows]}
        ]
    },
    "words without punctuation": lambda text, rows: {
        "text": text.strip(),
        "words": [plain(*row[:3], row[3].strip(" .,%-'")) for row in rows],
    },
    "chunks": lambda text, rows: {"text": text, "chunks": [{"timestamp": row[1:3], "text": row[3]} for row in rows]},
    "tokens": lambda text, rows: {"transcription": [cpp("", 0, 99, text) | {"tokens": [cpp(*row) for row in rows]}]},
    "one token a segment": lambda text, rows: {"transcription": [cpp(*row) for row in rows]},
    "regrouped segments": lambda text, rows: {
        "text": text,
        "segments": [
            {
                "start": run[0][1],
                "end": run[-1][2],
                "text": "".join(row[3] for row in run),
                "words": [plain(*row) for row in run],
            }
            for run in (rows[first : first + 2] for first in range(0, len(rows), 2))
        ],
    },
}


@pytest.mark.parametrize("layout", IN_PIECES)
def test_however_words_are_cut_into_pieces_they_score_as_words(layout, load):
    chance = random.Random(layout)
    for _ in range(30):
        text = "".join(f" {word}" for word in chance.choices(VOCABULARY, k=5))
        cuts = [at for at in range(len(text)) if text[at] == " " or (text[at - 1] != " " and chance.random() < 0.3)]
        rows = [("", n, n + 1, text[a:b]) for n, (a, b) in enumerate(zip(cuts, [*cuts[1:], None], strict=True))]
        assert rtscore.wer([("A", 0, 99, text)], load(IN_PIECES[layout](text, rows))).errors == 0, rows


def test_pieces_in_a_script_without_spaces_keep_their_times(load):
    words = [plain("", n, n + 1, piece) for n, piece in enumerate(["新しい", "i", "P", "ad", "です", "。"])]
    table = load({"segments": [{"start": 0, "end": 6, "text": "新しいiPadです。", "words": words}]})
    assert timed_words(table) == [("新しい", 0, 1), ("iPad", 1, 4), ("です。", 4, 5)]


@pytest.mark.parametrize(
    "texts", [[" It rained.", "We left."], [" it rained", "We left"], [" it rained", "we left", "so"], ["3", "2", "1"]]
)
def test_a_trimmed_segment_begins_a_word(texts, load):
    segments = [{"start": n, "end": n + 1, "text": text} for n, text in enumerate(texts)]
    assert said(load({"segments": segments})) == " ".join(texts).split()


@pytest.mark.corpora
@pytest.mark.parametrize(
    ("name", "speakers", "words_of"),
    [
        ("amazon-transcribe", 2, lambda result: result["results"]["transcripts"][0]["transcript"]),
        (
            "google-speech",
            2,
            lambda result: " ".join(each["alternatives"][0]["transcript"] for each in result["results"]),
        ),
        ("speechmatics", 3, lambda result: " ".join(each["name"] for each in result["words"]).replace(" .", ".")),
    ],
)
def test_real_results_give_their_own_text(name, speakers, words_of):
    table = rtscore.load(path := CORPORA / "formats" / f"{name}.json")
    assert said(table) == words_of(json.loads(path.read_text())).split()
    assert (len(table.speaker.used()), 300 < table.end.max() / 1e6 < 712) == (speakers, True)


def test_interim_results_are_not_scored_twice(load):
    segments = [
        {"start": 0, "end": 1, "text": "hi th", "is_final": False},
        {"start": 0, "end": 2, "text": "hi there", "is_final": True},
    ]
    results = [
        {"alternatives": [{"transcript": "hi th"}]},
        {"alternatives": [{"transcript": "hi there"}], "isFinal": True},
    ]
    for given in (segments, {"segments": segments}, {"results": results}):
        with pytest.raises(InputError, match="interim results"):
            load(given)
    assert said(load(segments[1:])) == said(load({"results": results[1:]})) == ["hi", "there"]


@pytest.mark.parametrize("column", ["pred_text", "Prediction", "hypothesis", "transcription", "predicted speaker"])
def test_the_truth_beside_a_systems_output_is_not_scored_as_that(column, write):
    path = write("a.csv", f"recording,speaker,text,{column}\nm,A,yes,no\n")
    with pytest.raises(InputError, match="may be the system's output"):
        rtscore.cpwer(path, path)
    assert rtscore.wer(path, {"m": "no"}).errors == 1


@pytest.mark.parametrize("column", ["preds", "model_output", "asr_result", "decoded", "whisper_transcript"])
@pytest.mark.parametrize("id_key", ["utt_id", "audio_filepath"])
def test_a_systems_output_is_known_under_its_usual_names(column, id_key):
    with pytest.raises(InputError, match="may be the system's output"):
        rtscore.wer({"m": "yes"}, [{id_key: "m", "text": "yes", column: "no"}])


@pytest.mark.parametrize("column", ["reference", "ground_truth", "ref_text", "ref", "refs"])
def test_a_systems_output_beside_the_truth_is_not_scored_as_that(column):
    results = [{"utt_id": "m", "text": "no", column: "yes"}]
    with pytest.raises(InputError, match="may be the truth"):
        rtscore.wer(results, results)
    assert rtscore.wer({"m": "yes"}, results).errors == 1


def test_columns_about_a_system_or_an_array_are_neither_side():
    results = [{"utt_id": "m", "text": "yes", "ref": "U01", "model": "tiny", "asr_model": "tiny", "output_file": "a"}]
    results[0] |= {"start_time": 0, "end_time": 1}
    assert rtscore.wer(results, results).errors == 0
