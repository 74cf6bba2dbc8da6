"""The files that a path, a folder or a glob names, and those that it passes over."""

import glob
import os
import re
from collections import Counter
from dataclasses import dataclass, field
from itertools import compress
from operator import attrgetter
from pathlib import Path

from rtscore.formats.detection import is_known_ending
from rtscore.model.errors import InputError, first_few

_NOT_DATA = re.compile(r"\..*|~\$.*|__MACOSX|(readme|licen[cs]e)(\.(md|txt|rst))?", re.IGNORECASE)
LOCATA_TIMES, LOCATA_TRACK = "required_time.txt", re.compile(r"source_\d+\.txt")
_KALDI_FILES = ("segments", "text", "utt2spk")


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    left_out: Counter[str] = field(default_factory=Counter)
    unreadable: list[str] = field(default_factory=list)
    # The files of a Kaldi data folder are read together.
    is_kaldi_folder: bool = False

    def add_folder(self, folder: Path) -> None:
        """Links are followed, but to no folder twice."""
        visited = set()
        walk = os.walk(folder, onerror=lambda error: self.unreadable.append(error.filename), followlinks=True)
        for parent, folders, names in walk:
            visited.add(os.path.realpath(parent))
            folders[:] = [
                name for name in self.data_among(folders) if os.path.realpath(Path(parent, name)) not in visited
            ]
            for path in map(Path(parent).joinpath, self.data_among(names)):
                if os.path.isfile(path):
                    self.files.append(path)
                else:
                    self.unreadable.append(str(path))
        self.files.sort(key=attrgetter("parts"))

    def data_among(self, paths: list[str]) -> list[str]:
        data = sorted(path for path in paths if not _NOT_DATA.fullmatch(os.path.basename(path)))
        self.left_out["hidden files, READMEs and licences"] += len(paths) - len(data)
        return data

    def keep(self, files: list[Path]) -> None:
        self.left_out["files of other kinds"] += len(self.files) - len(files)
        self.files = files


def _ending(path: Path) -> str:
    stem, _, ending = path.name.lower().removesuffix(".gz").rpartition(".")
    return f".{ending}" if stem and ending else ""


def _choice_of(folder: Path, files: list[Path]) -> str:
    """A glob that takes every file of the first kind, in subfolders too, if there is one."""
    kind = min(map(_ending, files))
    spellings = {path.name[path.name.lower().rindex(kind) :] for path in files if _ending(path) == kind}
    if not kind or len(spellings) > 1:
        return "Move all but one kind out of it"
    depth = "**/" if any(path.parent != folder for path in files) else ""
    return f"Choose one with a quoted glob, as in '{glob.escape(str(folder))}/{depth}*{spellings.pop()}'"


def _of_folders(folders: list[Path], role: str) -> Listing:
    listing = Listing()
    for folder in folders:
        listing.add_folder(folder)
    top = Path(os.path.commonpath(folders)) if len(folders) > 1 else folders[0]
    names = {path.name for path in listing.files if path.name in (*_KALDI_FILES, "wav.scp") and path.parent == top}
    if role != "UEM" and names & {"text", "segments"} and names & {"segments", "utt2spk", "wav.scp"}:
        listing.keep([top / name for name in _KALDI_FILES if name in names])
        listing.is_kaldi_folder = True
        return listing
    # LOCATA's folders hold audio and figures too. A reference's other files are read with its times.
    if times := [path for path in listing.files if path.name == LOCATA_TIMES]:
        tracks = [path for path in listing.files if role == "hypothesis" and LOCATA_TRACK.fullmatch(path.name)]
        listing.files = tracks or times
    elif any(path.name == "telapsed.txt" for path in listing.files):
        listing.keep([path for path in listing.files if LOCATA_TRACK.fullmatch(path.name)])
    ending_of_each = list(map(_ending, listing.files))
    endings = set(ending_of_each)
    if role == "UEM":
        wanted = endings & {".uem"}
    else:
        wanted = {each for each in endings - {".uem"} if each in (".txt", ".text") or is_known_ending(each)}
    listing.keep(list(compress(listing.files, map((wanted or endings).__contains__, ending_of_each))))
    if len(kinds := sorted(wanted or endings)) > 1:
        message = f"holds files of several kinds ({first_few(kinds)}). {_choice_of(top, listing.files)}"
        raise InputError(message, str(top))
    if not listing.files:
        fault = "cannot be read. Check its permissions" if listing.unreadable else "holds no files. Check the path"
        raise InputError(f"this folder {fault}", str(top))
    return listing


def listing_of(path: str | os.PathLike[str], role: str = "") -> Listing:
    name = os.path.expanduser(path)
    if os.path.isdir(name):
        return _of_folders([Path(name)], role)
    if name == "-" or os.path.exists(name):
        return Listing([Path(name)])
    if "\0" not in name and (found := sorted(glob.glob(name, recursive=True))):
        if not (files := [each for each in found if not os.path.isdir(each)]):
            # With **, a folder's subfolders are found too.
            folders = set(map(Path, found))
            return _of_folders(sorted(each for each in folders if folders.isdisjoint(each.parents)), role)
        listing = Listing()
        listing.files = list(map(Path, listing.data_among(files) or files))
        parents = {parent for file in listing.files for parent in file.parents}
        listing.left_out["folders beside the files"] = len(set(map(Path, found)) - set(map(Path, files)) - parents)
        return listing
    hint = '. A string is always a path; utterances go in a list, as in ["see you soon"]' if " " in name else ""
    raise InputError(f"no such file. Check the path{hint}", name[:200] or "''")


def endings_of(path: str) -> set[str]:
    """Those of a hypothesis's files. Unknown ones are all "". Empty if it has none, which reading it will report."""
    try:
        endings = set(map(_ending, listing_of(path, "hypothesis").files))
        return {each if is_known_ending(each) else "" for each in endings}
    except InputError:
        return set()


def expand(path: str | os.PathLike[str]) -> list[Path]:
    return listing_of(path).files
