"""What the headers of a table name, and in which units."""

import math
import re
from collections.abc import Collection, Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from rtscore.formats.spans import COUNTED, SECONDS_IN
from rtscore.model.positions import ANGLES, QUATERNION

# Headers for each column, the likeliest first, compared without case, spaces or punctuation.
_HEADERS = {
    "recording": "recording recordingid sessionid session meeting meetingid file fileid filename uri reco recid "
    "audio audiofile audiofilepath wav conversation call",
    "utterance_id": "utteranceid uttid utt",
    "channel": "channel chan",
    "speaker": "speaker speakerid speakername speakerlabel spk spkr spkid talker participant tier label name",
    "start": "start starttime begin begintime onset tbeg tmin from",
    "end": "end endtime stop stoptime offset tend tmax to",
    "duration": "duration dur tdur length",
    "text": "text words transcript transcription utterance sentence content",
    "word": "word token",
    "confidence": "confidence conf score probability prob posterior logit",
    "emitted": "emitted emission emissiontime emittime",
    "kind": "kind",
    "word_type": "wordtype",
    "labels": "labels",
    "entities": "entities",
    "time": "time timestamp t",
    "x": "x tx",
    "y": "y ty",
    "z": "z tz",
    "azimuth": "azimuth az azi azim doa",
    "elevation": "elevation el ele elev",
    "colatitude": "colatitude inclination zenith",
    "activity": "activity",
    **{name: f"{name} quat{name[1]} quaternion{name[1]} orientation{name[1]}" for name in QUATERNION},
    "talkers": "talkers",
    "noises": "noises",
}
_MEANINGS = {
    header: (meaning, rank) for meaning, headers in _HEADERS.items() for rank, header in enumerate(headers.split())
}
# An offset is an end beside an onset, and a start beside a duration.
OFFSET_RANK = _MEANINGS["offset"][1]
MILLIMETRES = {"mm": 1, "cm": 10, "m": 1000}
MILLIMETRES_IN = MILLIMETRES | {
    f"{prefix}{metre}": size
    for prefix, size in (("milli", 1), ("centi", 10), ("", 1000))
    for metre in ("metre", "metres", "meter", "meters")
}
DEGREES_IN = dict.fromkeys(("deg", "degs", "degree", "degrees"), 1.0) | dict.fromkeys(
    ("rad", "rads", "radian", "radians"), math.degrees(1)
)
# The measurements in a table of positions or directions.
POINT_NUMBERS = (*"xyz", *ANGLES, "activity", *QUATERNION)
_TIME_UNITS = SECONDS_IN | dict.fromkeys(("sample", "samples", "frame", "frames"), COUNTED)
_UNITS: dict[str, Mapping[str, float]] = {
    **dict.fromkeys(("start", "end", "duration", "emitted", "time"), _TIME_UNITS),
    **dict.fromkeys("xyz", MILLIMETRES_IN),
    **dict.fromkeys(ANGLES, DEGREES_IN),
}
# A header such as is_speech, vad or p_speech: a word for speech, alone or among words for a decision or a score.
_ACTIVITY = re.compile(
    r"(is|has|p|prob|probability|score|pred|predicted)?(of)?"
    r"(speech|speaking|vad|sad|voice|voiced|active|activity)(activity|detected|present)?"
    r"(p|probs?|probability|scores?|conf|confidence|posterior|logits?|flag|label|decision|pred|prediction)?"
)
# Words that may stand beside the name of an angle, as in elevation_pred.
_OF_AN_ANGLE = ("angle", "est", "estimate", "estimated", "pred", "predicted", "true", "gt", "ref")
# What a table of positions or directions may call its talkers. Elsewhere these words mean other things.
TRACK_HEADERS = ("track", "trackid", "sourceid", "srcid", "talkerid", "targetid", "objectid", "personid", "rigidbody")
_OF_A_QUATERNION = re.compile(r"(q|quat\w*|qrs|[eor]|\w*(rot|ori)\w*)[0-4a-dijkrsw-z]|[w-z]")
_CLOCK_NOTATION = re.compile(r"\b(h?h:)?(m?m:)?ss(\.(s+|m+s(ec)?))?(?=\W*$)")


class Header(NamedTuple):
    meaning: str
    # How likely the header is to mean that. 0 is best.
    rank: int
    # In seconds, millimetres or degrees. 0 if it names none.
    unit: float


@lru_cache(maxsize=1024)
def words_of(header: str) -> list[str]:
    """In lower case, parted at punctuation and where a capital follows a small letter. The list must not be changed."""
    return re.findall(r"[^\W_]+", _CLOCK_NOTATION.sub("", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", header).lower()))


@lru_cache(maxsize=1024)
def meaning_of(header: str) -> Header | None:
    words = words_of(header)
    if found := _MEANINGS.get("".join(words)):
        return Header(*found, 0)
    if _ACTIVITY.fullmatch("".join(words)):
        return Header("activity", 0, 0)
    plain = [word for word in words if word not in _OF_AN_ANGLE]
    if plain != words and (angle := meaning_of(" ".join(plain))) and angle.meaning in ANGLES:
        return angle
    found = _MEANINGS.get("".join(word for word in words[:-1] if word != "in"))
    unit = _UNITS.get(found[0], {}).get(words[-1]) if found else None
    return Header(*found, unit) if found and unit else None


def may_be_of_quaternion(header: str) -> bool:
    """As q0, quat_1, rot.w or w may, in an order that only some of them show."""
    return bool(_OF_A_QUATERNION.fullmatch("".join(words_of(header))))


def are_all_headers(cells: Iterable[str]) -> bool:
    """An id or a track is a header only among those of positions or directions."""
    found = {cell: meaning_of(cell) for cell in cells}
    has_points = any(each and each.meaning in ("x", "azimuth") for each in found.values())
    return all(
        each or (has_points and "".join(words_of(cell)) in ("id", *TRACK_HEADERS)) for cell, each in found.items()
    )


def known_headers(cells: Iterable[str]) -> int:
    """How many things these headers name, or 0 if together they make no turns, words or positions."""
    cells = list(cells)
    if len(cells) < 2:
        return 0
    meanings = {found.meaning for found in map(meaning_of, cells) if found}
    timed = len(meanings & {"start", "end", "duration"}) > 1
    placed = meanings & {"recording", "utterance_id", "speaker", "start", "time"}
    points = {"x", "y"} <= meanings or {"time", "azimuth"} <= meanings
    return len(meanings) if timed or points or (meanings & {"text", "word"} and placed) else 0


def are_columns(keys: Collection[str], wants_words: bool) -> bool:
    """Whether a dictionary's keys are headers. Where words are scored, x and y name speakers or recordings."""
    meanings = {found.meaning for found in map(meaning_of, keys) if found}
    return known_headers(keys) > 0 and not (wants_words and meanings <= set(POINT_NUMBERS))


def names_in(line: str) -> list[str]:
    """Of a header row that spaces or commas part, and that may be a comment. A unit in brackets stays with its name."""
    return re.split(r"[,;\s]+(?![(\[\s])", line.lstrip("#% ").strip())
