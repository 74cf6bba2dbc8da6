"""From the flags of sclite or asclite to the engine's conventions, and from its alignments to their reports."""

import re
from pathlib import Path
from string import digits
from typing import cast

import numpy as np

from rtscore.compat import common
from rtscore.compat.common import Outcome
from rtscore.compat.sctk import sentences
from rtscore.compat.sctk.dtl import dtl
from rtscore.compat.sctk.flags import HELP, Flags, Hypothesis, parsed
from rtscore.compat.sctk.pra import pra
from rtscore.compat.sctk.sentences import Sentence
from rtscore.compat.sctk.summary import summary
from rtscore.compat.verbatim import Verbatim, hidden, with_names_revealed
from rtscore.metrics.words.options import WordOptions
from rtscore.model.errors import InputError
from rtscore.model.pairing import Pairing, pair_up
from rtscore.model.table import Table
from rtscore.model.transcript import STRUCTURE, Kind, Transcript
from rtscore.scoring import engine
from rtscore.scoring.inputs import input_warnings, require_something
from rtscore.scoring.job import Job

_ENDINGS = {"sum": "sys", "rsum": "raw", "dtl": "dtl", "pra": "pra"}
_ASCII_RUN_OR_CHARACTER = re.compile(r"[!-~]+|\S")
# Signs of words that the tool itself loses a part of.
_DAMAGED = {"sclite": re.compile(r"[;*\\]|\{[^\s/]*\}"), "asclite": re.compile(r"/(?<=\w/)\w|\{[^\s/]*\}")}
# Once it is a character on its own, sclite takes it for the mark of no word.
_AT_IN_A_WORD = re.compile(r"(?<=\S)@|@(?=\S)")
_HIDDEN_DIGITS = str.maketrans(digits, hidden(digits))
_SPACE_ONLY_TO_PYTHON = re.compile(r"[^\S \t\n\v\f\r]")


class _SctkSource(Verbatim):
    def hiding(self, text: str) -> str:
        """No-break and wide spaces are letters."""
        return _SPACE_ONLY_TO_PYTHON.sub(lambda found: hidden(found[0]), text)


def _is_by_character(flags: Flags) -> bool:
    return "-c" in flags and "NOASCII" not in flags.words["-c"]


def _heeds_fragments(flags: Flags) -> bool:
    return "-F" in flags and not _is_by_character(flags)


def _job(flags: Flags) -> Job:
    options: dict[str, object] = {"protocol": "sclite", "characters": _is_by_character(flags)}
    if flags.tool == "asclite":
        options |= {"protocol": "rt06s", "uem": flags.value("-uem") or None}
        if flags.reference_format == "stm":
            options["overlap_limit"] = flags.number("-overlap-limit", 4)
    optional = flags.value("-D", "both") if "-D" in flags else ""
    conventions = {
        "normalize": "none" if "-s" in flags else "ascii-case",
        "fragments": _heeds_fragments(flags),
        "reference_parentheses": optional in ("ref", "both"),
        "hypothesis_parentheses": optional in ("hyp", "both"),
    }
    return common.job_for("wer", options, conventions)


def _cut_beyond_ascii(word: str, heeds_parentheses: bool) -> str:
    if heeds_parentheses and word.startswith("(") and word.endswith(")"):
        return " ".join(f"({piece})" for piece in _ASCII_RUN_OR_CHARACTER.findall(word[1:-1]))
    return " ".join(_ASCII_RUN_OR_CHARACTER.findall(word))


def _for_characters(rows: Transcript, flags: Flags) -> Transcript:
    texts: list[str] = rows.text.tolist()
    if "-e" not in flags and not all(text.isascii() or text in STRUCTURE for text in texts):
        message = "has text beyond ASCII, whose characters sclite's -c does not count unless told how. Add -e utf-8"
        raise InputError(message, rows.origin)
    if "DH" in flags.words["-c"]:
        texts = [text.replace("-", "") for text in texts]
    if "NOASCII" in flags.words["-c"]:
        texts = [" ".join(_cut_beyond_ascii(word, "-D" in flags) for word in text.split()) for text in texts]
    # A word is allotted to a segment before it is cut up, so all its characters go by its midpoint.
    is_word, middle = rows.kind == Kind.WORD, (rows.start + rows.end) >> 1
    start, end = (np.where(is_word, middle, each) for each in rows.intervals)
    return rows.changed(text=np.array(texts, object), start=start, end=end)


def _read(path: str, role: str, format: str, flags: Flags, warnings: list[str]) -> Transcript:
    rows = common.read([path], role, format, wants_words=True, encoding=flags.encoding, opener=_SctkSource)
    rows.require("times")
    text = "\n".join(rows.text.tolist())
    if damaged := _DAMAGED[flags.tool].search(text) or ("-c" in flags and _AT_IN_A_WORD.search(text)):
        warnings.append(
            f"{path}: words with {damaged[0][0]} are read whole. {flags.tool} cuts them, so its counts can differ"
        )
    if flags.tool == "asclite" and format == "ctm":
        # To asclite, @ stands for nothing only among alternatives.
        rows = rows.changed(text=np.where((rows.text == "@") & ~rows.follows, hidden("@"), rows.text))
    if "-c" in flags:
        rows = _for_characters(rows, flags)
    if _heeds_fragments(flags):
        # To these tools -5 is the end of a word such as 25. It is a number only while its digits are seen.
        rows = rows.changed(text=np.array([text.translate(_HIDDEN_DIGITS) for text in rows.text.tolist()], object))
    return with_names_revealed(rows)


def _by_speaker(
    reference: Transcript, hypothesis: Transcript, flags: Flags, warnings: list[str]
) -> dict[str, list[Sentence]]:
    job = _job(flags)
    engine.require_suitable(job, reference, hypothesis)
    pairing = pair_up(reference, hypothesis, job.scope.uem)
    warnings += input_warnings(cast(Pairing[Table], pairing), needs_speakers=False)
    assert isinstance(job.options, WordOptions)
    if flags.reference_format == "trn":
        found = sentences.of_utterances(pairing, job.options, flags)
    else:
        found = list(sentences.of_segments(pairing, job.options, flags, warnings))
    if not found:
        raise InputError("no segment is left to score. Check the UEM and the overlap limit", reference.origin)
    speakers: dict[str, list[Sentence]] = {}
    for sentence in found:
        speakers.setdefault(sentence.speaker, []).append(sentence)
    return speakers


def _root(hypothesis: Hypothesis, flags: Flags) -> Path:
    """The path of its reports, without their endings."""
    path = Path(hypothesis.path)
    name = flags.value("-n", path.name)
    if "-n" in flags and len(flags.hypotheses) > 1:
        name += f".{path.name}"
    return Path(flags.value("-O") or path.parent, name)


def run(tool: str, arguments: list[str]) -> Outcome:
    if not arguments or "--help" in arguments:
        return Outcome(printed=HELP[tool])
    flags = parsed(tool, arguments)
    paths = [flags.value("-r"), *(each.path for each in flags.hypotheses)]
    if paths.count("-") > 1:
        raise InputError("only one file can come from standard input. Name the others")
    roots = [_root(each, flags) for each in flags.hypotheses]
    if not flags.prints and len(set(roots)) < len(roots):
        raise InputError("two hypotheses would write the same reports. Rename one, or score them apart")
    outcome = Outcome([*paths, *flags.words.get("-uem", [])[:1]])
    outcome.warnings += (f"the report {name} is not written" for name in flags.unwritten_reports)
    reference = _read(paths[0], "reference", flags.reference_format, flags, outcome.warnings)
    require_something(reference, may_be_silent=False, has_uem=False)
    for each, root in zip(flags.hypotheses, roots, strict=True):
        hypothesis = _read(each.path, "hypothesis", each.format, flags, outcome.warnings)
        speakers = _by_speaker(reference, hypothesis, flags, outcome.warnings)
        for report in flags.reports:
            if report == "pra":
                text = pra(each.title, speakers, "-s" in flags, flags.number("-l", 1000))
            elif report == "dtl":
                text = dtl(each.title, speakers)
            else:
                text = summary(each.title, speakers, flags, as_percentages=report == "sum")
            if flags.prints:
                outcome.printed += text
            else:
                outcome.files[f"{root}.{_ENDINGS[report]}"] = text
    return outcome
