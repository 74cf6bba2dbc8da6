"""Frame scores, from `Frames` and from NumPy's .npy and .npz files. Nothing is ever unpickled."""

import re
import zipfile
import zlib
from collections.abc import Sequence
from tokenize import TokenError
from typing import Any

import numpy as np

from rtscore.formats.characters import composed
from rtscore.formats.format import Format
from rtscore.formats.silence import is_silence
from rtscore.formats.source import Origin, Source
from rtscore.model import limits
from rtscore.model.arrays import Array
from rtscore.model.errors import InputError, LimitError, first_few, quoted
from rtscore.model.frame_doubts import refuse_classes_alone, remarks_on_targets
from rtscore.model.frame_padding import CUT_IT_OFF
from rtscore.model.frame_table import FrameTable
from rtscore.model.frames import Frames
from rtscore.model.transcript import Kind, Transcript

# Any other array of a .npz file is a recording's scores.
_ABOUT = ("step", "start", "lengths", "speakers", "columns", "threshold", "median", "min_on", "min_off")
_UNNAMED = ("scores", "arr_0")


def _refuse_classes(frames: Frames, origin: Origin) -> None:
    """Names that show columns to be other than speakers."""
    names = frames.speakers
    if len(names) < 2:
        return
    others = [name for name in names if not is_silence(name)]
    if len(others) > 1 and "speech" in map(str.casefold, others):
        raise origin.error(
            None, f"the columns {first_few(others)} are not speakers. Give only that for speech, or call one nonspeech"
        )
    for name in names:
        if len(parts := re.split(r" *[+&,|] *", name)) > 1 and set(parts) <= set(names):
            raise origin.error(
                None,
                f"the column {name} is a class of a powerset. Put the classes in pyannote's order (nobody, each "
                "speaker, each pair), and say columns='powerset' in place of their names",
            )
    chunks = [frames] if frames.lengths is None else [each for each in frames.chunks() if each.shape[0]]
    # Among logarithms, padding with 0 would be certain speech.
    if len(others) < len(names) and not (
        all(each.are_probabilities for each in chunks)
        or all(each.is_softmax and each.unfiltered[..., -1:].any() for each in chunks)
    ):
        as_one_hot = "give 1 for each frame's likeliest class and 0 for the others, with no padding and no threshold"
        as_classes = "put non-speech first and say columns='classes' in place of the names; or to identify speakers, "
        remedy = as_classes + as_one_hot if len(names) - len(others) == 1 else as_one_hot
        raise origin.error(
            None,
            f"a class's logit means nothing without the others. So {remedy}. Only if each column has a sigmoid of "
            "its own, leave out the silence column instead",
        )


def from_frames(frames: Frames, origin: Origin, recording: str) -> FrameTable:
    _refuse_classes(frames, origin)
    arrays = frames.chunks()
    if silent := list(filter(is_silence, frames.speakers)):
        origin.note(f"the column {silent[0]} is not speech")
        arrays = [each.without(silent) for each in arrays]
    names = list(map(str, range(len(arrays)))) if frames.is_batch else [recording] * len(arrays)
    return FrameTable.of(arrays, names, are_chunks=bool(frames.start.ndim), has_ids=frames.is_batch)


def _cut_as_saved(table: FrameTable) -> FrameTable:
    """For any input but a hypothesis, which alone has options such as --step."""
    for each in table.arrays:
        if each.options.step is None:
            raise InputError(
                "does not say the step from one frame to the next, and --step is only for a hypothesis. Save a .npz "
                "file that has it, as in numpy.savez(path, step=0.01, scores=array)",
                table.origin,
            )
        if each.options.threshold is None and not each.are_probabilities:
            raise InputError(
                "holds frame scores that are not probabilities. Give its Frames or its .npz file a threshold",
                table.origin,
            )
    return table.cut({})


def as_input(table: FrameTable) -> FrameTable:
    """For one that may be either side."""
    refuse_classes_alone(table)
    return _cut_as_saved(table)


def as_reference(table: FrameTable) -> Transcript:
    """Training targets. Their frames say how long each recording is."""
    if table.is_chunk.any():
        raise InputError(
            "a reference cannot be the chunks of one recording. Give it whole, or give both sides as plain batches "
            "with no starts",
            table.origin,
        )
    for each in table.arrays:
        if each.had_padded_classes:
            raise InputError(f"these targets end in frames of no class, as padding does. {CUT_IT_OFF}", table.origin)
        if each.limits[0] < 0 and (core := each.unpadded()).are_probabilities and not core.unfiltered.all():
            raise InputError(f"these targets end in {each.limits[0]:g}, as padding does. {CUT_IT_OFF}", table.origin)
        if each.options.threshold is None and not np.isin(each.lanes, (0, 1)).all():
            raise InputError(
                "holds frame scores, but a reference holds only 0 and 1. Check that the reference comes first, or "
                "give its Frames a threshold",
                table.origin,
            )
    if not all(each.are_probabilities for each in table.undeclared):
        refuse_classes_alone(table)
    turns = _cut_as_saved(table).as_turns(Kind.EXTENT)
    return turns.changed(line=np.ones(len(turns), np.int32), remarks=remarks_on_targets(table))


def _arrays_in(source: Source) -> dict[str, Array]:
    try:
        with source.path.open("rb") as file:
            if not zipfile.is_zipfile(file):
                file.seek(0)
                return {_UNNAMED[0]: np.lib.format.read_array(file, allow_pickle=False)}
            with zipfile.ZipFile(file) as archive:
                if sum(each.file_size for each in archive.infolist()) > limits.DECOMPRESSED_BYTES:
                    message = f"unpacks past the limit of {limits.DECOMPRESSED_BYTES >> 30} GB. Save several files"
                    raise LimitError(message, source.name)
                return {
                    composed(name.removesuffix(".npy")): np.lib.format.read_array(
                        archive.open(name), allow_pickle=False
                    )
                    for name in archive.namelist()
                }
    except LimitError:
        raise
    except OSError as error:
        raise source.error(None, f"cannot be read: {error.strerror}. Check the path") from None
    except (ValueError, EOFError, MemoryError, RuntimeError, TokenError, zipfile.BadZipFile, zlib.error) as error:
        fault = (
            "holds Python objects, which are never unpickled since that can run code"
            if "allow_pickle" in str(error)
            else "is not a NumPy file, or is damaged"
        )
        raise source.error(None, f"{fault}. Save arrays of numbers with numpy.save or numpy.savez") from None


def saved_array(source: Source) -> Array:
    """What `numpy.save` wrote."""
    if (array := _arrays_in(source).get(_UNNAMED[0])) is None:
        raise source.error(None, "is an archive of arrays. End its name in .npz")
    return array


def look_like_turns(array: Array) -> bool:
    """Rows of (start, end) or (speaker, start, end). No column of scores is above another in every frame."""
    if array.ndim != 2 or array.shape[1] not in (2, 3) or not len(array) or array.dtype.kind not in "iuf":
        return False
    start, end = array[:, -2:].T
    return bool((start >= 0).all() and (start <= end).all() and end.max() > 1 and not (array[:, :-2] % 1).any())


def _single(value: Array) -> object:
    """float32's 0.01 is meant as 0.01."""
    if value.size != 1:
        return value.tolist()
    return float(str(value.flat[0])) if value.dtype.kind == "f" else value.item()


def _chunks_in(array: Array) -> int:
    return len(array) if array.ndim == 3 else 1


def _shared_out(values: Array | None, arrays: dict[str, Array]) -> Sequence[Array | None]:
    """Each array's part of them, if there is one for every recording or chunk. Otherwise each has them all."""
    ends = np.cumsum(list(map(_chunks_in, arrays.values())))
    if values is None or len(arrays) == 1 or values.size != ends[-1]:
        return [values] * len(arrays)
    parts = zip(np.split(values.ravel(), ends[:-1]), arrays.values(), strict=True)
    return [part if array.ndim == 3 else part[0] for part, array in parts]


def read(source: Source) -> FrameTable:
    arrays = _arrays_in(source)
    about = {name: arrays.pop(name) for name in _ABOUT if name in arrays}
    start, lengths, speakers = (about.pop(name, None) for name in ("start", "lengths", "speakers"))
    settings: dict[str, Any] = {name: _single(value) for name, value in about.items()}
    given: dict[str, Any] = {"step": 1} | settings
    if not arrays:
        raise source.error(None, "holds no scores. Save them as scores, or under each recording's id")
    if lengths is not None and lengths.size != (chunks := sum(map(_chunks_in, arrays.values()))):
        raise source.error(None, f"lengths must be {chunks:,} number(s): one for each recording or chunk, in order")
    parts = []
    for name, scores, own_start, own_lengths in zip(
        arrays, arrays.values(), _shared_out(start, arrays), _shared_out(lengths, arrays), strict=True
    ):
        if "step" not in settings and look_like_turns(scores):
            raise source.error(
                None,
                f"{quoted(name)} looks like turns, and not frame scores. Save each recording's turns as a .npy file "
                "named after it, or if these are frames, save their step beside them",
            )
        try:
            names = None if speakers is None else speakers.astype(str).ravel().tolist()
            frames = Frames(scores, **given, start=own_start, lengths=own_lengths, speakers=names)
        except InputError as error:
            raise source.error(None, error.message if len(arrays) == 1 else f"{name}: {error.message}") from None
        if "step" not in settings:
            # It may yet come as an option.
            frames = frames.with_options({"step": None})
        part = from_frames(frames, source, source.stem if name in _UNNAMED else name)
        parts.append(part.within(name) if frames.is_batch and len(arrays) > 1 else part)
    table = FrameTable.join(parts)
    return table.changed(has_ids=table.has_ids or len(arrays) > 1)


FORMATS = (Format("numpy", read, ("ids", "times", "speakers"), (".npy", ".npz"), is_text=False),)
