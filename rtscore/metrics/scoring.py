"""What a metric gives for all its pairs, and scoring them one by one for a metric that works so."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Protocol, TypeVar

from rtscore.model.causes import Explanation
from rtscore.model.counts import Counts
from rtscore.model.errors import LimitError
from rtscore.model.pairing import Pair, Pairing, TableType
from rtscore.model.result import Score, Slice

Chosen = TypeVar("Chosen")
Batch = TypeVar("Batch")
Done = TypeVar("Done")


class Progress(Protocol):
    """Wraps work as it is done, given the metric's name and how much there is."""

    def __call__(self, done: Iterable[Done], name: str, count: int, /) -> Iterable[Done]: ...


# The command line puts its bar here.
progress: ContextVar[Progress] = ContextVar("progress", default=lambda done, name, count: done)
_WARNINGS_KEPT = 10
# NumPy holds the interpreter between its operations, so further threads would only wait.
_THREADS_FOR_BATCHES = 2


@dataclass(frozen=True)
class Scoring:
    total: Counts
    # One for each of the pairing's matches. They may be made on demand.
    scores: Sequence[Score]
    warnings: tuple[str, ...] = ()
    # What is found over all recordings together: JSON values, or functions that give them.
    overall: Mapping[str, object] = field(default_factory=dict)
    # Slices that the metric always has.
    slices: Mapping[str, Mapping[str, Slice]] = field(default_factory=dict)
    # What decides the test, besides the options and the reference.
    signed: Mapping[str, object] = field(default_factory=dict)
    # Where scores are made on demand: the counts behind their headline, with an array of all matches in each field.
    stacked: Counts | None = None
    # How many threads the user allows, for work that is done later.
    jobs: int | None = None
    # If it was worked out along the way, as `Workers.will_explain` allows.
    explanation: Explanation | None = None

    def in_order(self, work: Callable[[Batch], Done], batches: Iterable[Batch]) -> Iterator[Done]:
        """`map` for work that mostly releases the interpreter. Other threads keep a few batches ahead."""
        threads, rest = min(self.jobs or os.cpu_count() or 1, _THREADS_FOR_BATCHES), iter(batches)
        first = list(islice(rest, 2 * threads))
        if threads == 1 or len(first) < 2 * threads:
            yield from map(work, chain(first, rest))
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(threads) as pool:
            ahead = deque(pool.submit(work, each) for each in first)
            while ahead:
                done = ahead.popleft().result()
                ahead.extend(pool.submit(work, each) for each in islice(rest, 1))
                yield done


def few_warnings(warnings: Iterable[str]) -> tuple[str, ...]:
    distinct = tuple(dict.fromkeys(warnings))
    if len(distinct) <= _WARNINGS_KEPT:
        return distinct
    return (*distinct[:_WARNINGS_KEPT], f"and {len(distinct) - _WARNINGS_KEPT:,} more such warnings")


@dataclass(frozen=True)
class Workers:
    """How many pairs may be scored at once."""

    metric: str
    jobs: int | None = None
    # False in a scorer, where starting a thread would cost more than the work.
    may_start_threads: bool = True
    # Whether the causes will be asked for, so that a metric may find them in the same pass.
    will_explain: bool = False

    def each(self, work: Callable[[Batch], Done], batches: Sequence[Batch], *, in_kernels: bool = False) -> list[Done]:
        """Work that is done `in_kernels` releases the interpreter, so by default it gets every core."""
        if not (self.may_start_threads and (in_kernels or (self.jobs or 1) > 1)):
            return list(progress.get()(map(work, batches), self.metric, len(batches)))
        from multiprocessing.pool import ThreadPool

        # Even one job gets a thread, so that Ctrl-C is heard while a kernel runs.
        with ThreadPool(min(self.jobs or os.cpu_count() or 1, len(batches))) as pool:
            return list(progress.get()(pool.imap(work, batches), self.metric, len(batches)))

    def score_each(
        self, score: Callable[[Pair[TableType], Chosen], Counts | Score], pairing: Pairing[TableType], options: Chosen
    ) -> Scoring:
        def score_pair(index: int) -> Score:
            try:
                scored = score(pair := pairing.pair(index), options)
            except LimitError as error:
                raise LimitError(f"recording {pair.recording}: {error.message}", error.file, error.line) from None
            return scored if isinstance(scored, Score) else Score(scored.with_plain_numbers())

        scores = self.each(score_pair, range(len(pairing.matches)))
        total = type(scores[0].counts).pool(each.counts for each in scores)
        return Scoring(total, scores, few_warnings(warning for each in scores for warning in each.warnings))
