"""Columns that say whether, or how surely, each turn is speech. Left unread, they would make all of it speech."""

from collections.abc import Mapping, Sequence

import numpy as np

from rtscore.formats.numbers import parse_number
from rtscore.formats.silence import are_answers, is_no, is_silence, is_yes, tile
from rtscore.formats.source import Origin
from rtscore.model.errors import InputError, quoted
from rtscore.model.reading import SPEECH
from rtscore.model.transcript import Kind, Transcript


def are_decisions(cells: Sequence[str]) -> bool:
    return all(is_yes(cell) or is_no(cell) for cell in set(cells))


def are_scores(cells: Sequence[str]) -> bool:
    return any(not np.isnan(parse_number(cell.replace(",", "."))) for cell in set(cells))


def with_decisions(turns: Transcript, cells: Sequence[str]) -> Transcript:
    said_no = {cell for cell in set(cells) if is_no(cell)}
    return turns.changed(kind=np.where([cell in said_no for cell in cells], Kind.GAP, turns.kind).astype(np.int8))


def _may_decide(cells: Sequence[str]) -> bool:
    """Whether cells vary as a detector's answers or scores would. Row numbers and times only grow."""
    values = set(cells) - {""}
    if len(values) < 2:
        return False
    if are_answers(values) or any(map(is_silence, values)):
        return True
    numbers = np.array([parse_number(cell.replace(",", ".").rstrip("%")) for cell in cells if cell])
    return not np.isnan(numbers).any() and bool((np.diff(numbers) < 0).any() or numbers.max() <= 1)


def defer_unread(origin: Origin, turns: Transcript, unread: Mapping[str, Sequence[str]]) -> None:
    """Refuse turns that leave no pause, if nothing that was read tells them apart and an unread column may."""
    if Kind.GAP in turns.kinds or len(set(turns.confidence[~np.isnan(turns.confidence)].tolist())) > 1:
        return
    deciding = next((name for name, cells in unread.items() if _may_decide(cells)), None)
    if deciding and not any(map(is_silence, turns.speaker.names)) and tile(turns, by_label=True):
        origin.faults[SPEECH] = fault = InputError(
            f"these turns fill the time, so the unread column {quoted(deciding)} may say which are speech. Head it "
            "'is_speech' if it holds 1 for speech and 0 for none, or 'confidence' if it holds scores of speech. "
            "Otherwise remove it",
            origin.name,
        )
        # Where every speaker has a row for every frame, their names would mislead the other metrics too.
        moments = set(zip(turns.recording.tolist(), turns.channel.tolist(), turns.start.tolist(), strict=True))
        if 2 * len(moments) <= len(turns):
            raise fault
