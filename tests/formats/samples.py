"""One synthetic meeting, saved by hand in every format."""

import io
import json
import zipfile
from xml.sax.saxutils import escape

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
    "m.sbv": lines(lambda who, a, b, text: f"{clock(a)[1:]},{clock(b)[1:]}\n>> {who}: {text}\n"),
    "m.ass": "[Script Info]\n\n[Events]\nFormat: Layer, Start, End, Style, Name, Text\n"
    + lines(lambda who, a, b, text: f"Dialogue: 0,{clock(a)[1:]},{clock(b)[1:]},Default,{who},{{\\i1}}{text}"),
    "m.md": "| Speaker | Start | End | Text |\n|:--|---|---|---|\n"
    + lines(lambda who, a, b, text: f"| **{who}** | {a} | {b} | {text} |"),
    "m.csv": "recording,speaker,start,end,text\n" + lines(lambda who, a, b, text: f"m,{who},{a},{b},{text}"),
    "excel.csv": "Minutes of the meeting;;;\n;;;\nSPEAKER;Start Time;End time (s);Text\n"
    + lines(lambda who, a, b, text: f'{who};{clock(a, ",")};{str(b).replace(".", ",")};"{text}"\n;;;'),
    "m.tsv": "speaker\tstart_ms\tduration_ms\ttext\n"
    + lines(lambda who, a, b, text: f"{who}\t{a * 1000:.0f}\t{(b - a) * 1000:.0f}\t{text}"),
}
ONLY_TURNS = {
    "turns.rttm": TURNS,
    "m.mdtm": lines(lambda who, a, b, text: f"m 1 {a} {b - a} speaker NA unknown {who}"),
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

KALDI_FOLDER = {
    "text": lines(lambda who, a, b, text: f"{who}-{a} {text}", sorted(SEGMENTS)),
    "segments": lines(lambda who, a, b, text: f"{who}-{a} m {a} {b}", sorted(SEGMENTS)),
    "utt2spk": lines(lambda who, a, b, text: f"{who}-{a} {who}", sorted(SEGMENTS)),
    "wav.scp": "m m.wav\n",
}


class Clock(float):
    """Seconds, in a workbook's cell that is shown as h:mm:ss."""


def zipped(members):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def workbook(*sheets, hidden=(), merged=(), settings=""):
    """The least of an .xlsx file. Each sheet is a list of rows."""

    def cell(place, value):
        if isinstance(value, str) and value.startswith("="):
            formula, _, saved = value[1:].partition("=")
            return f'<c r="{place}"><f>{escape(formula)}</f><v>{saved}</v></c>'
        if isinstance(value, str):
            return f'<c r="{place}" t="inlineStr"><is><t>{escape(value)}</t></is></c>' if value else ""
        number, style = (value / 86400, 1) if isinstance(value, Clock) else (value, 0)
        return f'<c r="{place}" s="{style}"><v>{number!r}</v></c>'

    office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    members, names, links = {}, "", ""
    for number, rows in enumerate(sheets, 1):
        data = "".join(
            f'<row r="{line}">{"".join(cell(f"{chr(65 + n)}{line}", each) for n, each in enumerate(row))}</row>'
            for line, row in enumerate(rows, 1)
        )
        merges = "".join(f'<mergeCell ref="{each}"/>' for each in merged)
        sheet = f"<sheetData>{data}</sheetData><mergeCells>{merges}</mergeCells>"
        members[f"xl/worksheets/s{number}.xml"] = f"<worksheet>{sheet}</worksheet>"
        state = "hidden" if number in hidden else "visible"
        names += f'<sheet name="Sheet{number}" sheetId="{number}" state="{state}" r:id="r{number}"/>'
        links += f'<Relationship Id="r{number}" Type="{office}/worksheet" Target="worksheets/s{number}.xml"/>'
    top = f'<Relationship Id="r" Type="{office}/officeDocument" Target="xl/workbook.xml"/>'
    return zipped(
        members
        | {
            "_rels/.rels": f"<Relationships>{top}</Relationships>",
            "xl/workbook.xml": f'<workbook xmlns:r="{office}"><sheets>{names}</sheets>{settings}</workbook>',
            "xl/_rels/workbook.xml.rels": f"<Relationships>{links}</Relationships>",
            "xl/styles.xml": '<styleSheet><cellXfs><xf numFmtId="0"/><xf numFmtId="21"/></cellXfs></styleSheet>',
        }
    )
