"""SubStation Alpha subtitles, .ass and .ssa: a `Dialogue:` line for each cue."""

import re
from collections.abc import Iterator

from rtscore.formats.captions.captions import Cue, Line
from rtscore.formats.captions.subtitles import from_cues
from rtscore.formats.format import Format
from rtscore.formats.source import Source
from rtscore.model.transcript import Transcript

_USUAL_FIELDS = ("layer", "start", "end", "style", "name", "marginl", "marginr", "marginv", "effect", "text")
# Braces hold styles and remarks. From {\p1} to {\p0}, the text is a drawing's coordinates.
_OVERRIDE = re.compile(r"\{[^{}]*\}")
_DRAWING = re.compile(r"\{[^{}]*\\p[1-9][^{}]*\}.*?(?:\{[^{}]*\\p0[^{}]*\}|$)")
_MARGINS = re.compile(r"(?:[^,]*,)?(?:\d+,){3},|\d+,,")
_LINE_BREAK = re.compile(r"\\[Nn]")


def recognises(source: Source) -> bool:
    return source.head.lstrip().lower().startswith("[script info]")


def _cue(source: Source, number: int, event: dict[str, str]) -> Cue:
    marked, drawings = _DRAWING.subn("", event["text"])
    source.left_out("drawings", drawings)
    parts = _OVERRIDE.split(marked.replace("\\h", " "))
    voice = event.get("name", event.get("actor", ""))
    lines = tuple(Line(voice, text.strip()) for text in _LINE_BREAK.split("".join(parts)))
    # A highlight ends where the style last changes.
    return Cue(number, event["start"], event["end"], lines, len("".join(parts[:-1])) or None)


def _is_shifted(event: dict[str, str]) -> bool:
    """Text may hold commas, so only the margins, which are numbers, show that a field has been added."""
    return not re.fullmatch(r"-?[\d.]*", event.get("marginl", "")) or _MARGINS.match(event["text"]) is not None


def _cues(source: Source) -> Iterator[Cue]:
    fields: tuple[str, ...] = _USUAL_FIELDS
    seen, section = set(), ""
    for number, line in source.lines():
        kind, _, rest = line.strip().partition(":")
        kind = kind.lower()
        if kind.startswith("[") and kind.endswith("]"):
            section = kind
        elif kind == "format":
            named = tuple(name.strip() for name in rest.lower().split(","))
            # Styles have a Format line too.
            fields = named if {"start", "end", "text"} <= set(named) else fields
        elif kind == "comment" or kind.startswith(";"):
            source.left_out("comments")
        elif kind == "dialogue" and len(values := rest.split(",", len(fields) - 1)) < len(fields):
            source.problem(number, f"this line has too few fields. Give {', '.join(fields)}")
        elif kind == "dialogue":
            event = dict(zip(fields, map(str.strip, values), strict=True))
            if _is_shifted(event):
                source.problem(
                    number, f"this line has too many fields. Give {', '.join(fields)}, and commas only in text"
                )
            cue = _cue(source, number, event)
            if (shown := (cue.start, cue.end, cue.lines)) in seen:
                source.left_out("cues drawn again in another layer")
            else:
                seen.add(shown)
                yield cue
        elif kind and (section in ("", "[events]") or ":" not in line):
            source.left_out("lines that are neither dialogue nor settings")


def read(source: Source) -> Transcript:
    cues = list(_cues(source))
    if not cues and not recognises(source):
        raise source.error(1, "this has neither [Script Info] nor any Dialogue line. Name the file's real format")
    return from_cues(source, cues)


FORMATS = (Format("ass", read, ("times", "speakers", "words"), (".ass", ".ssa"), recognises),)
