"""The diarization metrics, from one ten-second chunk to 900 hours."""

import random
import re
import time
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any

import rtscore
from benchmarks import inputs
from benchmarks.inputs import CORPORA, DATA, DOVERLAP
from benchmarks.measuring import CLOSE_RUNS, Run, against, call, process, total

Turns = list[tuple[str, float, float]]


def chunks(count: int) -> tuple[dict[str, Turns], dict[str, Turns]]:
    """Ten synthetic seconds of three speakers. The system blurs boundaries, and guesses one label in four."""
    chance, references, hypotheses = random.Random(0), {}, {}
    for name in (f"chunk{number}" for number in range(count)):
        said, start = [], chance.uniform(0.2, 1)
        while start < 9.5:
            end = min(10.0, start + chance.uniform(0.5, 4))
            said.append((chance.choice("ABC"), round(start, 2), round(end, 2)))
            start = max(start + 0.1, end + chance.uniform(-0.5, 0.8))
        references[name] = said
        hypotheses[name] = [
            (
                f"s{who if chance.random() < 0.75 else chance.choice('ABCD')}",
                *(round(each + chance.uniform(-0.2, 0.2), 2) for each in times),
            )
            for who, *times in said
        ]
    return references, hypotheses


def _rttm(name: str, turns: Turns, offset: float = 0) -> str:
    return "".join(
        f"SPEAKER {name} 1 {start + offset:.2f} {end - start:.2f} <NA> <NA> {who} <NA> <NA>\n"
        for who, start, end in turns
    )


def _cpu(function: Callable[[], Any]) -> Run:
    return call(function, 9, time.process_time)


def _in_a_loop() -> None:
    import spyder

    sides = chunks(1000)
    lists, scorer = [list(side.values()) for side in sides], rtscore.scorer("der")
    ours, theirs = _cpu(lambda: list(map(scorer, *lists))), _cpu(lambda: list(map(spyder.DER, *lists)))
    assert all(abs(a.error_rate - b.der) < 1e-6 for a, b in zip(ours.output, theirs.output, strict=True))
    against("A `der` scorer, called on each of 1,000 ten-second chunks", ours, "spyder", theirs, 1)
    ours, theirs = _cpu(lambda: rtscore.der(*sides)), _cpu(lambda: spyder.DER(*sides))
    assert abs(ours.output.error_rate - theirs.output["Overall"].der) < 1e-6
    against("`der` on those chunks in one call", ours, "spyder", theirs, 2)


def _each_chunk(measures: list[Any], runs: Iterator[Any]) -> list[Any]:
    sides = next(runs)
    return [list(map(each, *sides)) for each in measures]


def _other_scorers() -> None:
    """Each side gets its own kind of input, and pyannote's nearest measures, which are fewer than ours."""
    from pyannote.core import Annotation, Segment
    from pyannote.metrics import detection, diarization, segmentation

    lists = [list(side.values()) for side in chunks(200)]
    sides = [
        [Annotation.from_records((Segment(a, b), n, who) for n, (who, a, b) in enumerate(each)) for each in side]
        for side in lists
    ]
    found = detection.DetectionPrecisionRecallFMeasure()
    peers = {
        "jer": [diarization.JaccardErrorRate()],
        "sad": [detection.DetectionErrorRate()],
        "overlap": [lambda *pair: found(*(each.get_overlap().to_annotation() for each in pair))],
        "changes": [segmentation.SegmentationPrecision(0.5), segmentation.SegmentationRecall(0.5)],
        "clustering": [diarization.DiarizationPurity(), diarization.DiarizationCoverage()],
    }
    for name, measures in peers.items():
        # An annotation keeps what it has worked out, so each run gets copies, as it would get new chunks.
        copies = ([[each.copy() for each in side] for side in sides] for _ in range(10))
        ours = _cpu(partial(_each_chunk, [rtscore.scorer(name)], repeat(lists)))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            theirs = _cpu(partial(_each_chunk, measures, iter(list(copies))))
        against(f"A `{name}` scorer, called on each of 200 ten-second chunks", ours, "pyannote.metrics", theirs, 2)


def _commands() -> None:
    ours, md_eval = (
        process("rtscore", "der", *DOVERLAP),
        process("sctk", "md-eval", "-r", DOVERLAP[0], "-s", DOVERLAP[1]),
    )
    assert total(ours)[0] == float(re.search(r"DIARIZATION ERROR = ([\d.]+)", md_eval.output)[1])
    against("`der`, AMI (9 h)", ours, "md-eval", md_eval, 2)
    for work, files, target in (
        ("AMI (9 h)", DOVERLAP, 1),
        ("AMI 100 times", [inputs.repeated(each, 100) for each in DOVERLAP], 5),
    ):
        ours, theirs = (process(*each, *files, times=CLOSE_RUNS) for each in (["rtscore", "der"], ["spyder"]))
        assert total(ours)[0] == float(re.findall(r"([\d.]+)%", theirs.output)[-1])
        against(f"`der`, {work}", ours, "spyder", theirs, target)


def _many_small() -> None:
    many: list[Path] = []
    one: list[Path] = []
    folders: list[Path] = []
    joined: list[Path] = []
    for role, side in zip(("ref", "hyp"), chunks(100_000), strict=True):
        many.append(inputs.made(f"chunks-{role}.rttm", lambda side=side: map(_rttm, side, side.values())))
        in_a_row = (_rttm("long", turns, 11 * place) for place, turns in enumerate(side.values()))
        one.append(inputs.made(f"chunks-in-a-row-{role}.rttm", lambda lines=in_a_row: lines))
        texts = {name: _rttm(name, side[name]) for name in list(side)[:3000]}
        joined.append(inputs.made(f"files-{role}.rttm", texts.values))
        folders.append(DATA / f"files-{role}")
        folders[-1].mkdir(exist_ok=True)
        for name, text in texts.items():
            (folders[-1] / f"{name}.rttm").write_text(text)
    for metric in ("der", "sad", "jer", "clustering", "changes", "overlap"):
        ours, whole = process("rtscore", metric, *many), process("rtscore", metric, *one)
        against(f"`{metric}`, 100,000 ten-second recordings", ours, "their turns as one recording", whole)
    ours, whole = process("rtscore", "der", *folders), process("rtscore", "der", *joined)
    assert total(ours) == total(whole)
    against("`der`, 3,000 small files on each side", ours, "the same in one file", whole)


def _loaded() -> None:
    import spyder
    from pyannote.core import Segment, Timeline
    from pyannote.metrics.diarization import JaccardErrorRate

    loaded = list(map(rtscore.load, DOVERLAP))
    turns: list[dict[str, list[Any]]] = [{}, {}]
    for side, path in zip(turns, DOVERLAP, strict=True):
        for row in map(str.split, path.read_text().splitlines()):
            side.setdefault(row[1], []).append((row[7], float(row[3]), float(row[3]) + float(row[4])))
    ours, theirs = call(lambda: rtscore.der(*loaded), 50), call(lambda: spyder.DER(*turns), 50)
    assert abs(ours.output.error_rate - theirs.output["Overall"].der) < 1e-6
    against("`der` in-process, AMI loaded", ours, "spyder", theirs, 10)

    loaded = [rtscore.load(CORPORA / f"ami/{name}.rttm") for name in ("ref", "vbx")]
    references, hypotheses = (each.to_annotations() for each in loaded)

    def pyannote_jer() -> float:
        metric = JaccardErrorRate()
        for name, reference in references.items():
            metric(reference, hypotheses[name], uem=Timeline([Segment(0, 1e5)]))
        return abs(metric)

    theirs, ours = call(pyannote_jer, 2), call(lambda: rtscore.jer(*loaded, protocol="pyannote"), 20)
    assert abs(ours.output.error_rate - theirs.output) < 1e-6
    against("`jer` in-process, AMI loaded", ours, "pyannote.metrics", theirs, 10)
    against(
        "`clustering` in-process", call(lambda: rtscore.clustering(*loaded), 20), "pyannote.metrics' JER", theirs, 10
    )


def der() -> None:
    _in_a_loop()
    _other_scorers()
    _commands()
    _many_small()
    _loaded()
