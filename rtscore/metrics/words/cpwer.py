"""Concatenated minimum-permutation word error rate.

Each speaker's words, in order, are one stream on both sides. Speakers are mapped one to one for the least total
edit cost, and mapped streams are aligned. An unmapped speaker's words are all deleted or all inserted.

    cpWER = min over mappings of Σ edit distance(reference speaker, mapped speaker) / reference words
"""

from dataclasses import replace
from functools import partial

from rtscore.align.graph import Task
from rtscore.align.paths import all_deleted, all_inserted
from rtscore.metrics.words.aligning.mapping import best_mapping
from rtscore.metrics.words.aligning.savings import savings_of
from rtscore.metrics.words.aligning.selection import Selection, selected_words
from rtscore.metrics.words.aligning.streams import align
from rtscore.metrics.words.alignments.assembly import conclude
from rtscore.metrics.words.blocks import Block, Scored
from rtscore.metrics.words.declaration import is_free_of_time, word_metric
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.short_speakers import count_speakers, score_short_speakers
from rtscore.model.facts import Fact


def by_speaker(selection: Selection, options: WordOptions) -> Scored:
    ours, theirs = (side.speakers for side in selection.sides)
    references, hypotheses = selection.reference.graphs(ours.streams), selection.hypothesis.graphs(theirs.streams)
    recordings = list(zip(ours.of_recordings, theirs.of_recordings, strict=True))
    said, heard = ((each.sizes - 1).tolist() for each in (references, hypotheses))
    mappings = []
    for (rows, columns), savings in zip(
        recordings, savings_of(references, hypotheses, recordings, options), strict=True
    ):
        mapping = best_mapping(savings, said[rows.start : rows.stop], heard[columns.start : columns.stop], options)
        mappings.append({rows[row]: columns[column] for row, column in sorted(mapping.items())})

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
