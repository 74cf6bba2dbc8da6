"""Where each speech service keeps its words, times and speakers. `vendors.py` reads them all.

A path has dots between its steps, and `*` for every item of a list. Bars part paths that are tried in turn.
"""

from dataclasses import dataclass, replace


@dataclass(frozen=True)
class Entries:
    """A list of words or of segments, and the paths within each entry."""

    path: str
    text: str = ""
    start: str = "start"
    end: str = "end"
    duration: str = ""
    # A speaker or a channel may also stand in an object around the entry.
    speaker: str = "speaker"
    channel: str = "channel"
    confidence: str = "confidence"
    log_probability: str = ""
    # A segment's own words.
    words: "Entries | None" = None


@dataclass(frozen=True)
class Layout:
    name: str
    # Paths that all lead somewhere in this layout, and in none that is listed later. A path after ! must not.
    signs: tuple[str, ...]
    words: Entries | None = None
    # Beside a list of words, they only say who speaks when.
    segments: Entries | None = None
    # The whole text, for results without times.
    whole: Entries | None = None
    seconds_per_unit: float = 1.0
    # What the first channel is called. It becomes 1, as in NIST's formats.
    first_channel: int = 1
    # What stands for an unknown speaker.
    nobody: str = ""
    recording: str = ""


# The key under which an entry finds the number of the outermost list item that holds it.
POSITION = "#"

_AMAZON = Layout(
    "amazon",
    ("results.transcripts",),
    words=Entries(
        "results.channel_labels.channels.*.items.*|results.items.*",
        text="alternatives.0.content",
        start="start_time",
        end="end_time",
        speaker="speaker_label",
        channel="channel_label",
        confidence="alternatives.0.confidence",
    ),
    segments=Entries("results.speaker_labels.segments.*", start="start_time", end="end_time", speaker="speaker_label"),
    whole=Entries("results.transcripts.*", text="transcript"),
    first_channel=0,
)
_DEEPGRAM_UTTERANCES = Layout(
    "deepgram",
    ("results.channels", "results.utterances.0.words"),
    segments=Entries("results.utterances.*", text="transcript", words=Entries("words.*", text="punctuated_word|word")),
    first_channel=0,
)
_DEEPGRAM = Layout(
    "deepgram",
    ("results.channels",),
    words=Entries("results.channels.*.alternatives.0.words.*", text="punctuated_word|word", channel=POSITION),
    whole=Entries("results.channels.*.alternatives.0", text="transcript", channel=POSITION),
    first_channel=0,
)
_SPEECHMATICS = Layout(
    "speechmatics",
    ("results", "format|results.0.alternatives.0.content", "!results.0.alternatives.0.transcript"),
    words=Entries(
        "results.*",
        text="alternatives.0.content",
        start="start_time",
        end="end_time",
        speaker="alternatives.0.speaker",
        confidence="alternatives.0.confidence",
    ),
    nobody="UU",
)
_SPEECHMATICS_1 = Layout(
    "speechmatics",
    ("job", "words", "format"),
    words=Entries("words.*", text="name", start="time", duration="duration"),
    segments=Entries("speakers.*", start="time", duration="duration", speaker="name"),
    nobody="UU",
)
_GOOGLE = Layout(
    "google",
    # IBM's results look much the same, but keep their times and speakers elsewhere.
    (
        "results.0.alternatives|response.results.0.alternatives|totalBilledTime|metadata.totalBilledDuration",
        "!result_index|results.0.final",
    ),
    segments=Entries(
        "results.*|response.results.*",
        text="alternatives.0.transcript",
        channel="channelTag|channel_tag",
        confidence="alternatives.0.confidence",
        words=Entries(
            "alternatives.0.words.*",
            text="word",
            start="startTime|startOffset|start_time|start_offset",
            end="endTime|endOffset|end_time|end_offset",
            speaker="speakerLabel|speaker_label|speakerTag|speaker_tag",
        ),
    ),
)
_AZURE_BATCH = Layout(
    "azure",
    ("recognizedPhrases",),
    segments=Entries(
        "recognizedPhrases.*",
        text="nBest.0.display|nBest.0.lexical",
        start="offsetInTicks",
        duration="durationInTicks",
        confidence="nBest.0.confidence",
        words=Entries(
            "nBest.0.displayWords.*|nBest.0.words.*",
            text="displayText|word",
            start="offsetInTicks",
            duration="durationInTicks",
        ),
    ),
    seconds_per_unit=1e-7,
    first_channel=0,
)
_AZURE_FAST = Layout(
    "azure",
    ("phrases", "combinedPhrases|durationMilliseconds"),
    segments=Entries(
        "phrases.*",
        text="text",
        start="offsetMilliseconds|offset",
        duration="durationMilliseconds|duration",
        words=Entries(
            "words.*", text="text", start="offsetMilliseconds|offset", duration="durationMilliseconds|duration"
        ),
    ),
    seconds_per_unit=0.001,
    first_channel=0,
)
_AZURE_PHRASE = Entries(
    "",
    text="DisplayText|NBest.0.Display",
    start="Offset",
    duration="Duration",
    confidence="NBest.0.Confidence",
    words=Entries("NBest.0.Words.*", text="Word", start="Offset", duration="Duration", confidence="Confidence"),
)
_AZURE_SHORT = Layout(
    "azure", ("RecognitionStatus", "DisplayText|NBest"), segments=_AZURE_PHRASE, seconds_per_unit=1e-7
)
_AZURE_CONTINUOUS = replace(_AZURE_SHORT, segments=replace(_AZURE_PHRASE, path="recognizedPhrases.*"))
# By the keys of a phrase: how a list of them is read, as `recognizedPhrases`.
LISTS_OF_PHRASES = {
    ("DisplayText", "Offset"): _AZURE_CONTINUOUS,
    ("NBest", "Offset"): _AZURE_CONTINUOUS,
    ("nBest", "offsetInTicks"): _AZURE_BATCH,
}
_ASSEMBLYAI = Layout(
    "assemblyai",
    ("id", "audio_url|audio_duration", "audio_url|confidence", "!segments|chunks|words.0.word"),
    words=Entries("words.*|utterances.*.words.*|sentences.*.words.*|paragraphs.*.words.*", text="text"),
    segments=Entries("utterances.*", text="text"),
    whole=Entries("", text="text"),
    seconds_per_unit=0.001,
)
_ELEVENLABS = Layout(
    "elevenlabs",
    ("language_code|transcripts.0.language_code", "words.0.type|language_probability|transcripts.0.words"),
    words=Entries(
        "words.*|transcripts.*.words.*",
        text="text",
        speaker="speaker_id",
        channel="channel_index",
        log_probability="logprob",
    ),
    whole=Entries("", text="text"),
    first_channel=0,
)
_NEMO = Layout(
    "nemo-diarizer",
    ("session_id", "transcription", "words"),
    words=Entries("words.*", text="word", start="start_time", end="end_time", speaker="speaker|speaker_label"),
    segments=Entries("sentences.*", text="text", start="start_time", end="end_time", speaker="speaker|speaker_label"),
    recording="session_id",
)
LAYOUTS = (
    _AMAZON,
    _DEEPGRAM_UTTERANCES,
    _DEEPGRAM,
    _SPEECHMATICS,
    _SPEECHMATICS_1,
    _GOOGLE,
    _AZURE_BATCH,
    _AZURE_FAST,
    _AZURE_SHORT,
    _ASSEMBLYAI,
    _ELEVENLABS,
    _NEMO,
)
