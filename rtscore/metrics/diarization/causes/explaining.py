"""From judged errors to an explanation: the ledger, its sentences, and what stands beside them."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace

import numpy as np

from rtscore.metrics.diarization.causes.clocks import Clock, likely_clocks
from rtscore.metrics.diarization.causes.runs import Cells
from rtscore.metrics.diarization.causes.speakers import judge_speakers
from rtscore.metrics.diarization.causes.speech import judge_speech
from rtscore.metrics.diarization.causes.why import BOUNDARY, SHORT_TURN, Judged, Why
from rtscore.metrics.diarization.cells import sorting_order, sums_by
from rtscore.metrics.diarization.end_to_end import EndToEnd, laid_end_to_end
from rtscore.metrics.diarization.options import TurnRules
from rtscore.metrics.diarization.regions import ONE_RECORDING
from rtscore.metrics.diarization.sweep import Speech, Sweep
from rtscore.metrics.ledger import Ledger, quantity
from rtscore.model.arrays import changes
from rtscore.model.causes import Explanation, Faults
from rtscore.model.lazy import Document
from rtscore.model.pairing import Pair, Pairing
from rtscore.model.times import SECOND, UNTIMED
from rtscore.model.transcript import Transcript

# Moving the hypothesis must take this much off a recording's error, or its clock is not to blame.
_LEAST_GAIN = 0.2


def _note(cause: int, seconds: float, ours: str, theirs: str) -> str:
    if ours and theirs:
        return f"{seconds:.1f} s of {ours} given to {theirs}"
    if theirs:
        return f"{seconds:.1f} s of {theirs} that the reference does not have"
    return f"{seconds:.1f} s of {ours} missed" + (" in overlap" if cause == Why.OVERLAP else "")


def _enter(ledger: Ledger, laid: EndToEnd, sweep: Sweep, judged: Judged, names_speakers: bool) -> None:
    """An error goes on for as long as its cause and its speakers stay the same."""
    sides, amount = (sweep.reference, sweep.hypothesis), sweep.scored[judged.cell] * judged.part
    key = (judged.cause * (len(sides[0].names) + 1) + judged.reference) * (len(sides[1].names) + 1)
    key += judged.hypothesis
    rows = np.flatnonzero(amount > 0)
    rows = rows[sorting_order((key * len(sweep.times) + judged.cell)[rows])]
    cell = judged.cell[rows]
    start, end = sweep.times[cell], sweep.times[1:][cell]
    opens = changes(key[rows])
    opens[1:] |= start[1:] > end[:-1]
    first = np.flatnonzero(opens)
    start, end, place = start[first], np.append(end[first[1:] - 1], end[-1:]), sweep.recording_of_boundary[cell[first]]
    # Whole microseconds are added, so that equal errors tie exactly.
    seconds = sums_by(opens.cumsum() - 1, amount[rows], len(first)) / SECOND
    cause, speakers = judged.cause[opening := rows[first]], (judged.reference, judged.hypothesis)

    def name(side: Speech, speaker: int) -> str:
        if speaker < 0:
            return ""
        return (side.names[speaker] if names_speakers else "") or "speech"

    def describe(row: int) -> str:
        said, heard = (name(side, each[opening[row]]) for side, each in zip(sides, speakers, strict=True))
        return _note(cause[row], (end[row] - start[row]) / SECOND, said, heard)

    shift = laid.shift[place]
    ledger.add(Faults(laid.matches[place], start - shift, end - shift, seconds, cause), describe)


def _people(sweep: Sweep, judged: Judged, why: Why) -> int:
    """How many a cause affects."""
    own = np.flatnonzero((judged.cause == int(why)) & ~judged.is_bystander)
    return int(np.count_nonzero(np.bincount(judged.reference[own], sweep.scored[judged.cell[own]])))


def _put_right(pair: Pair[Transcript], clock: Clock) -> Pair[Transcript]:
    wrong = pair.hypothesis
    start, end = (np.where(wrong.start == UNTIMED, each, clock.put_right(each)) for each in (wrong.start, wrong.end))
    return replace(pair, hypothesis=replace(wrong, start=start, end=end))


class _Account:
    def __init__(
        self, pairing: Pairing[Transcript], judge: Callable[[Sweep, Cells], Judged], names_speakers: bool
    ) -> None:
        self.pairing, self.judge, self.names_speakers = pairing, judge, names_speakers
        self.ledger = Ledger([each.name.lower() for each in Why], pairing.matches)
        self.people = Counter[Why]()
        # Each that was confirmed, with its match.
        self.clocks: list[tuple[int, Clock]] = []

    def add(self, laid: EndToEnd, sweep: Sweep, cells: Cells) -> None:
        """Where putting a clock right takes enough away, that is its part, and the rest is judged anew."""
        as_given = laid, sweep, self.judge(sweep, cells)
        stages = [as_given]
        for index, likely in likely_clocks(sweep).items():
            (_, before, judged), match = as_given, int(laid.matches[index])
            for clock in likely:
                own = before.recording_of_boundary[judged.cell] == (index if before is sweep else 0)
                error = float(before.scored[judged.cell[own]] @ judged.part[own])
                moved = EndToEnd(np.array([match]), ONE_RECORDING, _put_right(self.pairing.pair(match), clock))
                rest = self.judge(in_step := moved.sweep(sweep.options), Cells.of(in_step))
                left = float(in_step.scored[rest.cell] @ rest.part)
                if left < (1 - _LEAST_GAIN) * error:
                    judged.cause[own] = clock.why
                    judged.part[own] *= 1 - left / error
                    stages.append((moved, in_step, rest))
                    self.clocks.append((match, clock))
                    before, judged = in_step, rest
        for each_laid, each_sweep, judged in stages:
            _enter(self.ledger, each_laid, each_sweep, judged, self.names_speakers)
            for why in (Why.MERGED_SPEAKERS, Why.SPLIT_SPEAKERS):
                self.people[why] += _people(each_sweep, judged, why)

    def explanation(self, notes: Sequence[str], measures: Document) -> Explanation:
        merged, split = (quantity(self.people[each], "speaker") for each in (Why.MERGED_SPEAKERS, Why.SPLIT_SPEAKERS))
        said = {
            Why.CLOCK_SHIFT: f"The two sides' clocks differ by over {BOUNDARY / SECOND:g} s",
            Why.CLOCK_DRIFT: "The two sides' clocks run at different rates",
            Why.MERGED_SPEAKERS: f"One label covers two people, for {merged}",
            Why.SPLIT_SPEAKERS: f"One person has two or more labels, for {split}",
            Why.OVERLAP: "People talk at once, and the system reports too few of them",
            Why.SHORT_TURNS: f"Turns of under {SHORT_TURN / SECOND:g} s are lost",
            Why.BOUNDARIES: f"Turns are found, but begin or end up to {BOUNDARY / SECOND:g} s early or late",
            Why.CONFUSED_SPEAKERS: "Speech goes to the wrong one of the speakers",
            Why.MISSED_SPEECH: "Speech is not detected",
            Why.FALSE_SPEECH: "Speech is reported that the reference does not have",
        }
        sentences = {int(cause): f"{text} ({self.ledger.amount(cause):,.1f} s)." for cause, text in said.items()}
        clocks = [(self.ledger.label(match), clock) for match, clock in sorted(self.clocks)]
        of_clocks, measured = _about_clocks(clocks, len(self.pairing.matches))
        return self.ledger.explanation(sentences, [*of_clocks, *notes], {**measures, **measured})


def _about_clocks(clocks: Sequence[tuple[str, Clock]], recordings: int) -> tuple[list[str], Document]:
    def span(values: Collection[float], in_words: Callable[[float], str]) -> str:
        least, most = in_words(min(values)), in_words(max(values))
        return least if least == most else f"between {least} and {most}"

    def where(values: Collection[float]) -> str:
        return f" in {len(values):,} of {recordings:,} recordings" if recordings > 1 else ""

    rates = {name: round(each.rate, 5) for name, each in clocks if each.rate != 1}
    shifts = {name: round(each.shift / SECOND, 2) for name, each in clocks if each.rate == 1}
    notes = []
    if rates:
        amount, remedy = span(rates.values(), "{:g}".format), "Check the sample rate and the frame step."
        notes.append(f"The hypothesis's times are {amount} times the reference's{where(rates.values())}. {remedy}")
    if shifts:
        amount = span(shifts.values(), lambda each: f"{abs(each):g} s {'late' if each > 0 else 'early'}")
        notes.append(f"The whole hypothesis is {amount}{where(shifts.values())}.")
    return notes, {name: each for name, each in (("clock_rates", rates), ("clock_shifts", shifts)) if each}


def _remedied(sweep: Sweep, cells: Cells) -> list[int]:
    """The scored speaker time, and the error that perfect speech detection would leave, and perfect labels."""
    ours, theirs, right = sweep.scored * cells.talkers, sweep.scored * cells.claimed, sweep.mapped_meetings
    correct = (sweep.elapsed_scored[right.last] - sweep.elapsed_scored[right.first]).sum()
    # Speech that was not detected at all is taken to get one right speaker.
    after_detection = ((np.maximum(ours, theirs) - sweep.scored * (theirs == 0)) * (ours > 0)).sum() - correct
    return [int(ours.sum()), int(after_detection), int(np.abs(ours - theirs).sum())]


class SpeakerAccount:
    """The causes of DER, a sweep at a time."""

    def __init__(self, pairing: Pairing[Transcript]) -> None:
        self._account, self._times = _Account(pairing, judge_speakers, names_speakers=True), np.zeros(3, object)

    def add(self, laid: EndToEnd, sweep: Sweep) -> None:
        self._account.add(laid, sweep, cells := Cells.of(sweep))
        self._times += _remedied(sweep, cells)

    def explanation(self) -> Explanation:
        scored, after_detection, after_labels = self._times.tolist()
        if not scored:
            return self._account.explanation([], {})
        detection, labels = after_detection / scored, after_labels / scored
        notes = [
            f"With perfect speech detection, the error rate would be {detection:.2%}.",
            f"With perfect speaker labels, it would be {labels:.2%}.",
        ]
        measures = {"with_perfect_speech_detection": detection, "with_perfect_labels": labels}
        return self._account.explanation(notes, measures)


def explain_speech(pairing: Pairing[Transcript], options: TurnRules) -> Explanation:
    account = _Account(pairing, judge_speech, names_speakers=False)
    for laid in laid_end_to_end(pairing, options.collar, to_explain=True):
        account.add(laid, sweep := laid.sweep(options), Cells.of(sweep))
    return account.explanation([], {})
