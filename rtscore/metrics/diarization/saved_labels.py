"""Whether a result that 0.1.0 saved took a label such as `nonspeech` for a speaker, by what the result itself shows."""

from collections.abc import Iterator

from rtscore.formats.silence import is_silence
from rtscore.model.facets import NOBODY
from rtscore.model.lazy import Document


def _saved_channels(saved: Document) -> Iterator[Document]:
    for scored in saved["recordings"].values():
        yield from scored.get("channels", {"": scored}).values()


def _named(channel: Document) -> set[str]:
    """The hypothesis's labels that were mapped to a reference speaker, or confused with one."""
    return set(channel.get("mapping", {}).values()).union(*channel.get("confusions", {}).values())


def names_silence(saved: Document) -> bool:
    return any(any(map(is_silence, _named(channel))) for channel in _saved_channels(saved))


def may_hide_silence(saved: Document) -> bool:
    """A label that never met the reference's speech is not named, and its time is nobody's false alarm."""
    return any(
        channel["speakers"].get(NOBODY, {}).get("false_alarm", 0)
        for channel in _saved_channels(saved)
        if "speakers" in channel and channel["hypothesis_speakers"] > len(_named(channel))
    )


def names_no_labels(saved: Document) -> bool:
    """For a metric whose results hold no labels, so that none of them can be cleared."""
    return True
