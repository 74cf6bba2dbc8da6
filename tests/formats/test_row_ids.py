"""A column of ids under a name that says no more than that."""

import json
import random
from pathlib import Path

import pandas as pd
import pytest

import rtscore

SAVED = {
    "a.jsonl": lambda rows: "".join(json.dumps(row) + "\n" for row in rows),
    "a.json": json.dumps,
    "a.csv": lambda rows: pd.DataFrame(rows).to_csv(index=False),
}


@pytest.fixture(params=[*SAVED, "frame", "records"])
def saved(request, write):
    if request.param in SAVED:
        return lambda rows, side: write(f"{side}/{request.param}", SAVED[request.param](rows))
    return lambda rows, side: pd.DataFrame(rows) if request.param == "frame" else rows


@pytest.mark.parametrize("ids", [("u1", "u2"), (0, 1)])
@pytest.mark.parametrize("header", ["id", "ID", "key", "path", "segment_id"])
def test_untimed_rows_pair_by_their_ids(header, ids, saved):
    def rows(*texts):
        return [{header: each, "text": text} for each, text in zip(ids, texts, strict=True)]

    reference = saved(rows("a b", "c d e"), "ref")
    assert rtscore.wer(reference, saved(rows("a b", "c d e")[::-1], "hyp")).errors == 0
    assert rtscore.wer(reference, saved(rows("a b c", "d e"), "hyp")).errors == 2


def test_numbered_turns_are_one_conversation(saved):
    def rows(speakers):
        return [{"id": n, "speaker": who, "text": f"w{n}"} for n, who in enumerate(speakers)]

    assert rtscore.cpwer(saved(rows("ABA"), "ref"), saved(rows("xyy"), "hyp")).errors == 2


def test_recordings_under_a_bare_id_are_never_merged(saved):
    rows = [{"id": name, "start": at, "end": at + 4, "speaker": "A"} for name in ("m1", "m2") for at in (0, 5, 10)]
    with pytest.raises(rtscore.InputError, match=r"times begin again .* 'recording'"):
        rtscore.load(saved(rows, "ref"))
    in_segments = [row | {"start": 5 * n, "end": 5 * n + 4} for n, row in enumerate(rows)]
    assert len(rtscore.load(saved(in_segments, "ref"))) == 6


@pytest.mark.parametrize("ids", [("u1", "u2", "u3"), (1, 2, 4)])
def test_ids_of_turns_never_make_every_label_right(ids, saved):
    def side(speakers, name, **more):
        return saved(
            [{"id": n, "speaker": who, "text": f"w{n}", **more} for n, who in zip(ids, speakers, strict=True)], name
        )

    for metric in (rtscore.cpwer, rtscore.wder):
        with pytest.raises(rtscore.InputError, match="any speaker's label would be right"):
            metric(side("ABA", "ref"), side("xyy", "hyp"))
    scores = rtscore.score(side("ABA", "ref"), side("xyy", "hyp"))
    assert (scores["wer"].errors, "cpwer" in scores) == (0, False)
    assert rtscore.cpwer(side("ABA", "ref", recording="m"), side("xyy", "hyp", recording="m")).errors == 2


def test_a_path_pairs_rows_before_their_numbers_do(saved):
    def rows(*names):
        return [{"id": n, "path": f"{name}.wav", "text": name} for n, name in enumerate(names)]

    assert rtscore.wer(saved(rows("a", "b"), "ref"), saved(rows("b", "a"), "hyp")).errors == 0


def test_one_repeated_id_does_not_make_a_test_set_one_recording(saved):
    rows = [{"id": f"u{min(n, 8)}", "text": f"w{n}"} for n in range(10)]
    assert rtscore.wer(saved(rows, "ref"), saved(rows[4:] + rows[:4], "hyp")).errors == 0


@pytest.mark.parametrize("header", ["id", "utt_id", "wav_filename", "clip"])
def test_clips_that_all_begin_at_0_pair_by_their_ids(header, saved):
    rows = [{header: name, "start": 0, "end": 2.5, "text": name} for name in "abc"]
    result = rtscore.wer(saved(rows, "ref"), saved(rows[::-1], "hyp"))
    assert (result.errors, len(result.recordings)) == (0, 3)
    spoken = saved([row | {"speaker": who} for row, who in zip(rows, "ABA", strict=True)], "spoken")
    with pytest.raises(rtscore.InputError, match="any speaker's label would be right"):
        rtscore.der(spoken, spoken)


@pytest.mark.parametrize(
    ("header", "more"), [("wav_filename", {}), ("uid", {}), ("id", {"file": "a.sph"}), ("utt_id", {"session": "m"})]
)
def test_rows_in_another_order_are_refused_and_both_remedies_work(header, more, saved):
    def sides(header, step, **more):
        rows = [{header: f"u{n}", "text": f"w{n}", **more} for n in range(4)]
        return saved(rows, "ref"), saved(rows[1:][::step], "hyp")

    with pytest.raises(
        rtscore.InputError, match=f"by the column '{header}', its rows are not in the reference's order"
    ):
        rtscore.wer(*sides(header, -1, **more))
    assert rtscore.wer(*sides(header, 1, **more)).errors == rtscore.wer(*sides("recording", -1)).errors == 1


@pytest.mark.parametrize("headers", [("uid", "UID"), ("uid", "wav_filename"), ("clip", "clip"), ("nr", "nr")])
def test_another_order_shows_whatever_the_ids_are_headed(headers, saved):
    ours, theirs = ([{header: f"u{n}", "text": f"w{n}"} for n in range(4)] for header in headers)
    with pytest.raises(rtscore.InputError, match="not in the reference's order"):
        rtscore.wer(saved(ours, "ref"), saved(theirs[::-1], "hyp"))
    assert rtscore.wer(saved(ours, "ref"), saved(theirs, "hyp")).errors == 0


def test_measurements_in_another_order_say_nothing_of_the_rows(saved):
    ours, theirs = ([{"snr": each, "text": "a"} for each in order] for order in ([0.5, 1.5], [1.5, 0.5]))
    assert rtscore.wer(saved(ours, "ref"), saved(theirs, "hyp")).errors == 0


def test_rows_may_be_grouped_by_speaker_where_speakers_are_scored(saved):
    rows = [{"session": "m", "utt_id": n, "speaker": "AB"[n % 2], "text": f"w{n}"} for n in range(4)]
    assert rtscore.cpwer(saved(rows, "ref"), saved(rows[::2] + rows[1::2], "hyp")).errors == 0


def test_numbered_rows_that_are_cut_differently_are_refused_and_both_remedies_work(saved):
    def sides(header):
        for side, texts in (("ref", ["a", "b", "c"]), ("hyp", ["a b", "c"])):
            yield saved([{"text": text, header: n} for n, text in enumerate(texts)], side)

    with pytest.raises(rtscore.InputError, match="has 2 numbered rows and the reference 3"):
        rtscore.wer(*sides("id"))
    assert rtscore.wer(*sides("utt_id")).errors == 3
    assert rtscore.wer(*sides("note")).errors == 0


@pytest.mark.parametrize("ids", [("u1", "u2", "u3"), (0, 1, 2)])
def test_ids_never_make_every_label_in_the_text_right(ids, saved):
    def side(speakers, name, **more):
        turns = zip(ids, speakers, strict=True)
        return saved([{"id": n, "text": f"[SPEAKER_0{who}]: w{n}", **more} for n, who in turns], name)

    with pytest.raises(rtscore.InputError, match="any speaker's label would be right"):
        rtscore.cpwer(side("010", "ref"), side("011", "hyp"))
    assert rtscore.wer(side("010", "ref"), side("011", "hyp")).errors == 0
    assert rtscore.cpwer(side("010", "ref", recording="m"), side("011", "hyp", recording="m")).errors == 2


def test_a_timed_table_of_results_is_never_perfect_against_itself(saved):
    rows = saved([{"start": n, "end": n + 1, "ref": "a b", "text": "a c"} for n in range(3)], "both")
    with pytest.raises(rtscore.InputError, match="'ref'"):
        rtscore.wer(rows, rows)


def test_an_id_that_several_untimed_rows_share_is_refused_and_its_remedy_works(saved):
    def sides(header):
        rows = [{header: each, "text": f"w{n}"} for n, each in enumerate("ppqq")]
        return saved(rows, "ref"), saved(rows[2:] + rows[:2], "hyp")

    with pytest.raises(rtscore.InputError, match="'recording' or 'speaker'"):
        rtscore.wer(*sides("id"))
    assert rtscore.wer(*sides("recording")).errors == 0


@pytest.mark.parametrize("ids", [("u1", "u2", "u3"), (0, 1, 2)])
@pytest.mark.parametrize(("ours", "theirs", "errors"), [("ABA", "xyy", 2), ("AAA", "xyx", 2)])
def test_utt_id_never_makes_every_label_right_and_both_remedies_work(ids, ours, theirs, errors, saved):
    def sides(header, **more):
        for name, speakers in (("ref", ours), ("hyp", theirs)):
            turns = zip(ids, speakers, strict=True)
            yield saved([{header: n, "speaker": who, "text": f"w{n}", **more} for n, who in turns], name)

    with pytest.raises(rtscore.InputError, match="any speaker's label would be right"):
        rtscore.cpwer(*sides("utt_id"))
    assert rtscore.cpwer(*sides("utt_id", recording="m")).errors == errors
    assert rtscore.cpwer(*sides("recording")).errors == 0


def test_mixtures_under_utt_id_are_scored(saved):
    def side(speakers, name):
        return saved([{"utt_id": n // 2, "speaker": who, "text": f"w{n}"} for n, who in enumerate(speakers)], name)

    assert rtscore.cpwer(side("ABCD", "ref"), side("xxyy", "hyp")).errors == 4


def test_plain_lines_against_ids_are_refused_and_both_remedies_work(saved, write):
    table = saved([{"id": "u1", "text": "a b"}, {"id": "u2", "text": "c"}], "ref")
    plain, keyed = write("plain.txt", "a b\nd\n"), write("keyed.txt", "u2 d\nu1 a b\n")
    for sides, remedy in (((table, plain), "--hyp-format kaldi"), ((plain, table), "--ref-format kaldi")):
        with pytest.raises(rtscore.InputError, match=f"plain.txt: has no ids.*{remedy}"):
            rtscore.wer(*sides)
    with pytest.raises(rtscore.InputError, match="dictionary by id"):
        rtscore.wer(table, ["a b", "d"])
    assert rtscore.wer(table, keyed, hyp_format="kaldi").errors == rtscore.wer(["a b", "c"], plain).errors == 1
    assert rtscore.wer(table, write("u1.txt", "a b\n")).errors == 1


@pytest.mark.parametrize(
    "rows",
    [
        [{"id": name, "word": f"w{n}"} for n, name in enumerate("ppqq")],
        [{"id": name, "start": n % 2, "text": f"w{n}"} for n, name in enumerate("ppqq")],
        [{"id": name, "start": n, "end": n + 1, "speaker": "AB"[n % 2]} for n, name in enumerate("ppqq")],
    ],
)
def test_no_layout_merges_the_recordings_under_an_id(rows, saved):
    with pytest.raises(rtscore.InputError, match="'recording' or 'speaker'"):
        rtscore.load(saved(rows, "ref"))


SAID = ["shall we start now", "yes please do", "the budget comes first"]


@pytest.mark.parametrize("key", ["id", "audio_filepath"])
@pytest.mark.parametrize(
    ("truth", "heard"),
    [
        (SAID, ["shall we start", "yes please do", "the budget came first"]),
        (SAID, ["thanks for watching", "", "subtitles by nobody"]),
        (["yes", "no", "up"], ["yes", "go", "up"]),
        (["我们开始吧", "好的请讲", "先谈预算"], ["我们开始把", "好的请讲", "先谈预算"]),
    ],
)
def test_a_second_transcript_under_any_name_is_refused_and_the_remedy_works(key, truth, heard, saved):
    def table(name, **columns):
        return saved([{key: f"u{n}"} | {each: texts[n] for each, texts in columns.items()} for n in range(3)], name)

    reference, both = table("ref", text=truth), table("both", text=truth, whisper_large_v3=heard)
    for hypothesis in (both, rtscore.load(both), table("other", text=truth, run_7=heard)):
        with pytest.raises(rtscore.InputError, match="is not read, but may be the system's output"):
            rtscore.wer(reference, hypothesis)
    with pytest.raises(rtscore.InputError, match="'human' is not read, but may be the truth"):
        rtscore.wer(table("other", text=heard, human=truth), reference)
    assert rtscore.wer(both, table("hyp", text=heard)).errors == rtscore.wer(truth, heard).errors > 0


# The columns of Common Voice, FLEURS, LibriSpeech, LJ Speech and Hi-Fi TTS, with synthetic values.
CORPORA = [
    lambda n, text: {
        **{"client_id": f"{n}f" * 32, "path": f"common_voice_en_{n}.mp3", "sentence_id": f"{n}a" * 32},
        **{"sentence": text, "sentence_domain": "general", "up_votes": 2, "down_votes": 0, "age": "twenties"},
        **{"gender": "male_masculine", "accents": ["United States English", "", "United States English"][n]},
        **{"variant": "", "locale": "en", "segment": ""},
    },
    lambda n, text: {
        **{"id": n // 2, "num_samples": 9000, "path": f"{n}.wav", "transcription": text},
        **{"raw_transcription": f"{text.capitalize()}.", "gender": 1, "lang_id": 19, "language": "Mandarin Chinese"},
    },
    lambda n, text: {"file": f"/my data/{n}.flac", "text": text, "speaker_id": 7, "chapter_id": 9, "id": f"7-9-{n}"},
    lambda n, text: {"id": f"LJ002-{n}", "text": f"{text} 2", "normalized_text": f"{text} two"},
    lambda n, text: {"audio_filepath": f"{n}.flac", "duration": 2, "text": text, "text_no_preprocessing": text.title()},
]


@pytest.mark.parametrize("row", CORPORA)
def test_the_other_columns_of_corpora_raise_no_doubt(row, saved):
    table = saved([row(*each) for each in enumerate(SAID)], "ref")
    result = rtscore.wer(table, table)
    assert (result.errors, len(result.recordings)) == (0, 3)


@pytest.mark.parametrize("more", [{"ref": "w1", "text": "w2"}, {"ref": 7, "text": "8"}, {"ref": "s1", "speaker": "s2"}])
def test_only_chimes_arrays_under_ref_raise_no_doubt(more, saved):
    rows, metric = (
        [{"start": n, "end": n + 1, **more} for n in range(3)],
        rtscore.wer if "text" in more else rtscore.der,
    )
    with pytest.raises(rtscore.InputError, match="'ref'"):
        metric(saved(rows, "ref"), saved(rows, "hyp"))
    arrays = saved([row | {"ref": "U02"} for row in rows], "ref")
    assert metric(arrays, arrays).value == 0


HEARD = ["shall we start now", "yes please go", "the budget came first"]
ASIDES = ["fangen wir jetzt an", "ja bitte gern", "das Geld kommt zuerst"]


def with_column(header, texts, cells):
    return [
        {"id": f"u{n}", "text": text, header: cell} for n, (text, cell) in enumerate(zip(texts, cells, strict=True))
    ]


@pytest.mark.parametrize(
    ("header", "cell"),
    [
        ("char", lambda n, text: " ".join(text.replace(" ", "_"))),
        ("lower", lambda n, text: f"{text.upper()}!"),
        ("sentence_annotation", lambda n, text: text.replace("budget", "[topic : budget]")),
        ("processed_text", lambda n, text: text.replace("yes", "yeah")),
        ("nbest", lambda n, text: [text, f"{text} uh"]),
        *((header, lambda n, text: ASIDES[n]) for header in ("tgt_text", "english_transcription", "question")),
    ],
)
def test_what_corpora_keep_beside_the_text_does_not_stop_a_score(header, cell, saved):
    def side(texts, name):
        return saved(with_column(header, texts, [cell(*each) for each in enumerate(texts)]), name)

    assert rtscore.wer(side(SAID, "ref"), side(HEARD, "hyp")).errors == 2


@pytest.mark.parametrize("header", ["normalized_text", "notes", "translation", "raw"])
@pytest.mark.parametrize("heard", [HEARD, ASIDES, ["shall we start", *SAID[1:]]])
def test_no_header_lets_a_table_of_results_be_perfect_against_the_truth(header, heard, saved):
    truth, both = {f"u{n}": f"{text.title()}." for n, text in enumerate(SAID)}, with_column(header, SAID, heard)
    for hypothesis in (saved(both, "all"), rtscore.load(saved(both, "all"))):
        for reference in (truth, truth | {"u9": "one more"}):
            with pytest.raises(rtscore.InputError, match=f"'{header}' is not read, but may be the system's output"):
                rtscore.wer(reference, hypothesis)
    renamed = saved([{"id": row["id"], "text": row[header]} for row in both], "hyp")
    assert rtscore.wer(truth, renamed).errors == rtscore.wer(SAID, heard).errors > 0


def test_a_reference_whose_text_is_the_hypothesis_is_refused_only_beside_another_version(saved):
    hypothesis = {f"u{n}": text for n, text in enumerate(HEARD)}
    with pytest.raises(rtscore.InputError, match="'original' is not read, but may be the truth"):
        rtscore.wer(saved(with_column("original", HEARD, SAID), "ref"), hypothesis)
    assert rtscore.wer(saved(with_column("translation", HEARD, ASIDES), "ref"), hypothesis).errors == 0


def test_a_sentence_is_read_beside_its_tokens_and_a_word_beside_its_sentence(saved):
    tokens = [text.replace("budget", "bud get") for text in SAID]
    assert rtscore.load(saved(with_column("token", SAID, tokens), "a")).text.tolist() == SAID
    words = rtscore.load(saved([{"transcript": "yes please", "word": word} for word in ("yes", "please")], "b"))
    assert words.text.tolist() == ["yes", "please"]
    assert "the column word was read, and not transcript" in words.remarks.notes


@pytest.mark.parametrize("texts", [[" shall we start", "yes please", " so be it"], [" yes", "no", "up"]])
def test_a_space_before_some_utterances_makes_no_pieces_of_the_others(texts):
    rows = [{"id": f"u{n}", "text": text} for n, text in enumerate(texts)]
    assert rtscore.load(rows).text.tolist() == [text.strip() for text in texts]


@pytest.mark.parametrize(
    ("words", "texts"),
    [
        (["start", "yes", "budget"], SAID),
        (["会", "好", "算"], ["我们开会吧", "好的请讲", "先谈预算"]),
        (["yes", "no", "up"], ["yes", "go", "up"]),
        (["up"] * 3, ["up we go"] * 3),
        (["yes", "no", ""], ["yes", "no", "up"]),
    ],
)
def test_a_keyword_beside_its_sentence_is_refused_and_both_remedies_work(words, texts, saved):
    rows = with_column("word", texts, words)
    with pytest.raises(rtscore.InputError, match=r"the words under 'word' do not make up .* Remove the other"):
        rtscore.wer(saved(rows, "ref"), saved(rows, "hyp"))
    for kept, cells in (("word", words), ("text", texts)):
        assert rtscore.load(saved([{"id": row["id"], kept: row[kept]} for row in rows], kept)).text.tolist() == cells


@pytest.mark.parametrize("texts", [["Go on!"] * 4, ["Go on!", "", "Go on!", ""], ["Go", "on!"] * 2, [""] * 4])
def test_words_that_make_up_their_sentences_are_read(texts, saved):
    rows = [{"word": word, "sentence": text} for word, text in zip(["go", "on"] * 2, texts, strict=True)]
    assert rtscore.load(saved(rows, "a")).text.tolist() == ["go", "on"] * 2


def test_an_empty_column_of_words_hides_no_text(saved):
    assert rtscore.load(saved(with_column("word", SAID, [""] * 3), "a")).text.tolist() == SAID


@pytest.mark.parametrize("heard", [["", "", ""], ["", "you", ""], ["you"] * 3, ["."] * 3, ["you", "you", "1"]])
def test_a_system_that_said_next_to_nothing_is_not_perfect_by_the_truth_beside_it(heard, saved):
    both = saved(with_column("whisper_large_v3", SAID, heard), "all")
    with pytest.raises(rtscore.InputError, match="'whisper_large_v3' is not read, but may be the system's output"):
        rtscore.wer(both, both)
    assert rtscore.wer(both, saved(with_column("asr_model", HEARD, ["large"] * 3), "hyp")).errors == 2
    measured = saved(with_column("whisper_logprob", SAID, [-0.5, -1e-7, 3]), "hyp")
    assert rtscore.wer(measured, measured).errors == 0


def outcome(metric, reference, hypothesis):
    try:
        result = metric(reference, hypothesis)
    except rtscore.InputError:
        return None
    return result.errors


@pytest.mark.parametrize("seed", range(40))
def test_a_folder_of_tables_gives_the_sum_of_its_files_or_is_refused(seed, write):
    chance = random.Random(seed)
    metric, header = chance.choice([rtscore.wer, rtscore.cpwer]), chance.choice(["uid", "nr", "clip", "id", "utt_id"])
    named = chance.choice([{}, {"session": "m"}])
    pairs = []
    for name in "abc":
        size = chance.choice([1, 4, 4])
        rows = [{header: f"{name}{n}", "speaker": "AB"[n % 2], "text": f"{name}{n} x"} for n in range(size)]
        rows = [row | dict.fromkeys(named, name) | ({"note": ""} if name == "b" else {}) for row in rows]
        heard = [row | {"speaker": chance.choice("xy")} for row in rows][:: chance.choice([1, 1, -1])]
        pairs.append(
            [write(f"{side}/{name}.csv", SAVED["a.csv"](each)) for side, each in (("ref", rows), ("hyp", heard))]
        )
    alone = [outcome(metric, *pair) for pair in pairs]
    together = outcome(metric, *(Path(each).parent for each in pairs[0]))
    # Only several utterances can show that each is a speaker's own.
    may_be_refused = metric is rtscore.cpwer and header == "utt_id" and together is None
    assert may_be_refused or together == (None if None in alone else sum(alone))


def test_another_order_shows_in_ids_that_begin_again_in_each_recording_or_once_repeat(saved):
    rows = [{"session": name, "nr": f"u{min(n, 8)}", "text": f"w{n}"} for name in "ab" for n in range(10)]
    with pytest.raises(rtscore.InputError, match="not in the reference's order"):
        rtscore.wer(saved(rows, "ref"), saved(rows[::-1], "hyp"))


def test_another_order_shows_in_tables_by_recording():
    rows = pd.DataFrame([{"uid": f"u{n}", "text": f"w{n}"} for n in range(4)])
    with pytest.raises(rtscore.InputError, match="not in the reference's order"):
        rtscore.wer({"a": rows, "b": rows}, {"a": rows, "b": rows[::-1]})


def test_another_order_shows_among_rows_whose_pieces_were_joined(saved):
    rows = [{"uid": f"u{n}", "word": word} for n, word in enumerate([" some", " gaz", "pacho", " for", " me"])]
    assert rtscore.wer(saved(rows, "ref"), saved(rows, "hyp")).reference_words == 4
    with pytest.raises(rtscore.InputError, match="not in the reference's order"):
        rtscore.wer(saved(rows, "ref"), saved(rows[3:] + rows[:3], "hyp"))


def named_rows(order, header="uid", **more):
    return [{**more, header: f"{each}.wav", "text": each * 3} for each in order]


@pytest.mark.parametrize(
    "sides",
    [
        lambda order: (named_rows("abc", session="m"), named_rows(order)),
        lambda order: (named_rows("abc", session="M"), named_rows(order, session="m")),
        lambda order: (named_rows("abc", "file", session="m"), named_rows(order, "file", session="m")),
        lambda order: (named_rows("abc", "name"), named_rows(order, "name")),
        lambda order: (named_rows("abc", ""), named_rows(order, "")),
        lambda order: (
            [row | {"start": 2 - n, "end": 3 - n} for n, row in enumerate(named_rows("cba", "utt_id", session="m"))],
            named_rows(order, "utt_id", session="m"),
        ),
    ],
)
def test_another_order_shows_however_the_sides_pair(sides, saved):
    assert rtscore.wer(*map(saved, sides("abc"), ("ref", "hyp"))).errors == 0
    with pytest.raises(rtscore.InputError, match="not in the reference's order"):
        rtscore.wer(*map(saved, sides("cba"), ("ref", "hyp")))


def test_lengths_and_interleaved_channels_say_nothing_of_the_order(saved):
    ours, theirs = ([{"n_chars": n, "text": "a"} for n in lengths] for lengths in ([5, 7, 9], [7, 5, 8]))
    assert rtscore.wer(saved(ours, "ref"), saved(theirs, "hyp")).errors == 0
    rows = [{"session": "m", "channel": "AB"[n % 2], "uid": f"u{n}", "text": f"w{n}"} for n in range(4)]
    assert rtscore.wer(saved(rows, "ref"), saved(rows[::2] + rows[1::2], "hyp")).errors == 0


def test_an_aligners_words_need_not_spell_every_sentence(saved):
    sentences = {"It costs $25.": "it costs twenty five dollars", "Mr.": "mister", "Go on": "go on"}
    rows = [{"word": word, "text": text} for text, words in sentences.items() for word in words.split()]
    assert rtscore.load(saved(rows, "a")).text.tolist() == " ".join(sentences.values()).split()


def test_a_number_may_be_spelt_out_beside_a_text_of_single_words(write):
    assert rtscore.load(write("a.csv", "text,word\nRoom,room\n5.,five\n")).text.tolist() == ["room", "five"]


def test_a_text_is_read_beside_its_words_as_json(write):
    assert rtscore.load(write("a.tsv", 'text\tword\ngo on\t["go","on"]\n')).text.tolist() == ["go on"]


def test_a_word_is_read_beside_the_list_of_its_pieces(saved):
    assert rtscore.load(saved(with_column("token", ["up", "go"], [["u"], ["g"]]), "a")).text.tolist() == ["up", "go"]


@pytest.mark.parametrize(
    ("header", "cell"), [("human_verified", True), ("asr_ok", False), ("asr_engine", "kaldi"), ("output_dir", "out")]
)
def test_columns_about_the_rows_leave_a_table_perfect_against_itself(header, cell, saved):
    table = saved(with_column(header, SAID, [cell] * 3), "a")
    assert rtscore.wer(table, table).errors == 0


def test_each_file_of_a_folder_may_number_its_own_rows(write):
    for side, last in (("ref", "c"), ("hyp", "x")):
        paths = [write(f"{side}/{name}.csv", f"id,text\n0,a {name}\n1,{last}\n") for name in "mn"]
    result = rtscore.wer(Path(paths[0]).parent.with_name("ref"), Path(paths[0]).parent)
    assert (result.errors, result.reference_words, list(result.recordings)) == (2, 6, ["m:0", "m:1", "n:0", "n:1"])
