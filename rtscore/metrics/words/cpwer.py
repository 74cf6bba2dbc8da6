"""Concatenated minimum-permutation word error rate.

Each speaker's words, in order, are one stream on both sides. Speakers are mapped one to one for the least total
edit cost, and mapped streams are aligned. An unmapped speaker's words are all deleted or all inserted.

    cpWER = min over mappings of Σ edit distance(reference speaker, mapped speaker) / reference words
"""

from dataclasses import replace
from functools import cache, partial

from rtscore.align.graph import Graphs, Task
from rtscore.align.paths import all_deleted, all_inserted
from rtscore.metrics.words.aligning.mapping import best_mapping, nearness, sole_mappings
from rtscore.metrics.words.aligning.savings import savings_of
from rtscore.metrics.words.aligning.selection import Selection, selected_words
from rtscore.metrics.words.aligning.streams import align
from rtscore.metrics.words.alignments.assembly import conclude
from rtscore.metrics.words.blocks import Block, Scored
from rtscore.metrics.words.declaration import is_free_of_time, word_metric
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.short_speakers import count_speakers, score_short_speakers
from rtscore.model.facts import Fact


def _mappings(
    selection: Selection, references: Graphs, hypotheses: Graphs, options: WordOptions
) -> list[dict[int, int]]:
    """For each recording, from its speakers to the hypothesis's, by their numbers in the block."""
    block, ours, theirs = selection.block, selection.reference.speakers, selection.hypothesis.speakers
    recordings = list(zip(ours.of_recordings, theirs.of_recordings, strict=True))
    said, heard = ((each.sizes - 1).tolist() for each in (references, hypotheses))
    is_timed = "times" in block.reference.facts & block.hypothesis.facts
    savings = savings_of(references, hypotheses, recordings, options)
    mappings = sole_mappings(savings, ours, theirs)
    # Equal mappings are rare, so the lag is measured on use.
    lag = cache(selection.lag)

    def tie_break(recording: int, row: int, column: int) -> int:
        return nearness(selection, lag(), ours.of_recordings[recording][row], theirs.of_recordings[recording][column])

    for recording in sorted(set(range(len(recordings))) - mappings.keys()):
        rows, columns = (slice(each.start, each.stop) for each in recordings[recording])
        by_time = partial(tie_break, recording) if is_timed else None
        best = best_mapping(savings[recording], said[rows], heard[columns], options, by_time)
        mappings[recording] = {rows.start + row: columns.start + column for row, column in sorted(best.items())}
    return [mappings[recording] for recording in range(len(recordings))]


def by_speaker(selection: Selection, options: WordOptions) -> Scored:
    ours, theirs = (side.speakers for side in selection.sides)
    references, hypotheses = selection.reference.graphs(ours.streams), selection.hypothesis.graphs(theirs.streams)
    recordings = list(zip(ours.of_recordings, theirs.of_recordings, strict=True))
    mappings = _mappings(selection, references, hypotheses, options)
    tasks = [Task(column, (row,)) for mapping in mappings for row, column in mapping.items()]
    aligned, paths = iter(align(references, hypotheses, tasks, options)), []
    for (rows, columns), mapping in zip(recordings, mappings, strict=True):
        mapped = [path for _ in mapping for path in next(aligned)]
        missed = [all_deleted(references[row]) for row in rows if row not in mapping]
        extra = [all_inserted(hypotheses[column]) for column in sorted(set(columns) - set(mapping.values()))]
        paths.append(mapped + missed + extra)
    named = [{ours.names[row]: theirs.names[column] for row, column in each.items()} for each in mappings]
    speakers = [(len(rows), len(columns)) for rows, columns in recordings]
    return conclude(selection, paths, options, mappings=named, speakers=speakers)


def score(block: Block, options: WordOptions) -> Scored:
    return by_speaker(selected_words(block, options), options)


CPWER = replace(
    word_metric(
        "cpwer",
        "cpWER",
        "Word error rate speaker by speaker, under the best speaker mapping.",
        needs=(Fact.SPEAKERS,),
        only_orders_by_time=is_free_of_time,
        options=WordOptions,
        score=score,
    ),
    score_all=partial(score_short_speakers, score),
    count_speakers=count_speakers,
)
