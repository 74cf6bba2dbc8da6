"""One synthetic meeting, saved by hand in every format."""

import json

SEGMENTS = [("Ann", 0.5, 2.25, "shall we start"), ("Zoë", 2.0, 3.5, "café first"), ("Ann", 64.0, 66.125, "fine")]
HYPOTHESIS = [("x", 0.4, 2.3, "shall we art"), ("y", 2.1, 3.0, "café"), ("y", 64.0, 66.0, "fine then")]
WORDS = [
    (who, a + (b - a) * n / len(words), a + (b - a) * (n + 1) / len(words), word)
    for who, a, b, text in SEGMENTS
    for words in [text.split()]
    for n, word in enumerate(words)
]


def clock(seconds, mark="."):
    return f"00:{int(seconds // 60):02d}:{seconds % 60:06.3f}".replace(".", mark)


def lines(form, rows=SEGMENTS):
    return "".join(form(*row) + "\n" for row in rows)


def textgrid():
    tiers = ""
    for number, name in enumerate(("Ann", "Zoë"), 1):
        mine = [each for each in SEGMENTS if each[0] == name]
        tiers += f'item [{number}]:\nclass = "IntervalTier"\nname = "{name}"\nxmin = 0\nxmax = 70\n'
        tiers += f"intervals: size = {len(mine)}\n"
        tiers += lines(lambda who, a, b, text: f'intervals [1]:\nxmin = {a:e}\nxmax = {b}\ntext = "{text}"', mine)
    head = 'File type = "ooTextFile"\nObject class = "TextGrid"'
    return f"{head}\n\nxmin = 0\nxmax = 70\ntiers? <exists>\nsize = 2\nitem []:\n{tiers}"


def records(*keys, times=float):
    return [dict(zip(keys, ("m", who, times(a), times(b), text), strict=True)) for who, a, b, text in SEGMENTS]


TURNS = lines(lambda who, a, b, text: f"SPEAKER m 1 {a} {b - a} <NA> <NA> {who} <NA> <NA>")
# These hold speakers, times and words.
FULL = {
    "m.stm": lines(lambda who, a, b, text: f"m 1 {who} {a} {b} {text}"),
    "m.rttm": TURNS + lines(lambda who, a, b, word: f"LEXEME m 1 {a} {b - a} {word} lex {who} <NA> <NA>", WORDS),
    "seglst.json": json.dumps(records("session_id", "speaker", "start_time", "end_time", "words"), indent=1),
    "chime.json": json.dumps(records("session_id", "speaker", "start_time", "end_time", "words", times=clock)),
    "whisper.json": json.dumps({"text": "", "segments": records("id", "speaker", "start", "end", "text")}),
    "lhotse.jsonl": lines(
        lambda who, a, b, text: json.dumps(
            {
                "id": text,
                "recording_id": "m",
                "start": a,
                "duration": b - a,
                "channel": [0],
                "text": text,
                "speaker": who,
            }
        )
    ),
    "nemo.json": lines(
        lambda who, a, b, text: json.dumps(
            {"audio_filepath": "audio/m.wav", "offset": a, "duration": b - a, "text": text, "label": who}
        )
    ),
    "m.TextGrid": textgrid(),
    "teams.vtt": "WEBVTT\n\nNOTE synthetic\n\n"
    + lines(lambda who, a, b, text: f"{clock(a)} --> {clock(b)} align:start\n<v {who}>{text}</v>\n"),
    "zoom.vtt": "WEBVTT\n\n" + lines(lambda who, a, b, text: f"1\n{clock(a)} --> {clock(b)}\n{who}: {text}\n"),
    "m.srt": lines(lambda who, a, b, text: f"1\n{clock(a, ',')} --> {clock(b, ',')}\n[{who}]: <i>{text}</i>\n"),
    "m.csv": "recording,speaker,start,end,text\n" + lines(lambda who, a, b, text: f"m,{who},{a},{b},{text}"),
    "excel.csv": "Minutes of the meeting;;;\n;;;\nSPEAKER;Start Time;End time (s);Text\n"
    + lines(lambda who, a, b, text: f'{who};{clock(a, ",")};{str(b).replace(".", ",")};"{text}"\n;;;'),
    "m.tsv": "speaker\tstart_ms\tduration_ms\ttext\n"
    + lines(lambda who, a, b, text: f"{who}\t{a * 1000:.0f}\t{(b - a) * 1000:.0f}\t{text}"),
}
ONLY_TURNS = {
    "turns.rttm": TURNS,
    "m.lab": lines(lambda who, a, b, text: f"{a} {b} {who}"),
    "audacity.txt": lines(lambda who, a, b, text: f"{a}\t{b}\t{who}\n\\\t100.0\t900.0"),
}
ONLY_WORDS = {
    "m.ctm": lines(lambda who, a, b, word: f"m 1 {a} {b - a} {word}", WORDS),
    "m.nlp": "token|speaker|ts|endTs|punctuation|case|tags\n"
    + lines(lambda who, a, b, word: f"{word}|{who}|{a}|{b}|||[]", WORDS),
    "m.trn": "shall we start café first fine (m_1)\n",
}
EVERY = FULL | ONLY_TURNS | ONLY_WORDS
