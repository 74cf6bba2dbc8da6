"""Rev's .norm.json: for each entity that a reference's .nlp file tags, the ways in which it may have been said."""

import unicodedata
from dataclasses import dataclass
from pathlib import Path

from rtscore.formats.recognisers.json_text import as_list, at, read_json_records
from rtscore.formats.source import Source
from rtscore.model.digests import digest_of
from rtscore.model.errors import InputError

ENDING = ".norm.json"


@dataclass(frozen=True)
class Alternatives:
    folder: str
    # By recording and then by the entity's id.
    spoken: dict[str, dict[str, list[str]]]
    digest: str


def _entities(source: Source) -> dict[str, list[str]]:
    found = {}
    for record in read_json_records(source)[1]:
        for entity, described in record.items():
            candidates = at(described, "candidates")
            spoken = [at(each, "verbalization") for each in as_list(candidates)]
            are_words = all(isinstance(each, list) and all(isinstance(word, str) for word in each) for each in spoken)
            if not isinstance(candidates, list) or not are_words:
                message = f"entity {entity} needs candidates, each with a verbalization that is a list of words"
                raise InputError(f"{message}. Correct it", source.name)
            texts = (" ".join(map(str, as_list(each))) for each in spoken)
            found[entity] = list(dict.fromkeys(unicodedata.normalize("NFC", each) for each in texts))
    return found


def read_alternatives(folder: str, encoding: str) -> Alternatives:
    """A single file will do too."""
    path = Path(folder)
    files = [path] if path.is_file() and path.name.endswith(ENDING) else sorted(path.glob(f"*{ENDING}"))
    if not files:
        raise InputError(f"holds no files that end in {ENDING}. Give the folder of Rev's normalizations", folder)
    spoken = {file.name.removesuffix(ENDING): _entities(Source(file, encoding)) for file in files}
    return Alternatives(folder, spoken, digest_of(spoken))
