"""Concatenated minimum-permutation word error rate.

Each speaker's words, in order, are one stream on both sides. Speakers are mapped one to one for the least total
edit cost, and mapped streams are aligned. An unmapped speaker's words are all deleted or all inserted.

    cpWER = min over mappings of Σ edit distance(reference speaker, mapped speaker) / reference words
"""

from dataclasses import replace
from functools import partial

from rtscore.align.paths import all_deleted, all_inserted
from rtscore.metrics.mapping import Weights
from rtscore.metrics.words.aligning.mapping import best_mapping
from rtscore.metrics.words.aligning.savings import savings_of
from rtscore.metrics.words.aligning.selection import Selection, selected_words
from rtscore.metrics.words.aligning.streams import align
from rtscore.metrics.words.alignments.assembly import conclude
from rtscore.metrics.words.counts import SpeakerCounts
from rtscore.metrics.words.declaration import is_free_of_time, word_metric
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.short_speakers import count_speakers, score_short_speakers
from rtscore.model.facts import Fact
from rtscore.model.pairing import Pair
from rtscore.model.result import Score
from rtscore.model.transcript import Transcript


def _shared_time(pair: Pair[Transcript], our_names: list[str], their_names: list[str]) -> Weights:
    """How long each two speakers talk together, by their places in the lists."""
    # Equal mappings are rare, so these load on use.
    from rtscore.metrics.diarization.options import TurnRules
    from rtscore.metrics.diarization.sweep import Sweep

    sweep = Sweep(pair, TurnRules())
    rows, columns = ({name: index for index, name in enumerate(names)} for names in (our_names, their_names))
    ours, theirs = sweep.reference.names, sweep.hypothesis.names
    return {
        (rows[ours[row]], columns[theirs[column]]): time
        for (row, column), time in sweep.shared_time(sweep.elapsed_evaluated).items()
        if ours[row] in rows and theirs[column] in columns
    }


def by_speaker(pair: Pair[Transcript], selection: Selection, options: WordOptions) -> Score:
    our_streams, their_streams = selection.reference.speakers(), selection.hypothesis.speakers()
    our_names, their_names = list(our_streams), list(their_streams)
    ours, theirs = (
        list(map(selection.reference.graph, our_streams.values())),
        list(map(selection.hypothesis.graph, their_streams.values())),
    )
    said, heard = ([len(each) - 1 for each in side] for side in (ours, theirs))
    is_timed = "times" in pair.reference.facts & pair.hypothesis.facts
    shared_time = partial(_shared_time, pair, our_names, their_names) if is_timed else None
    mapping = best_mapping(savings_of(ours, theirs, options), said, heard, options, shared_time)

    paths = [path for row, column in sorted(mapping.items()) for path in align([ours[row]], theirs[column], options)]
    paths += [all_deleted(each) for row, each in enumerate(ours) if row not in mapping]
    paths += [all_inserted(theirs[column]) for column in sorted(set(range(len(theirs))) - set(mapping.values()))]
    named = {our_names[row]: their_names[column] for row, column in sorted(mapping.items())}
    speakers = SpeakerCounts.among(len(ours), len(theirs))
    return conclude(selection, paths, options, mapping=named, speaker_counts=speakers)


def score(pair: Pair[Transcript], options: WordOptions) -> Score:
    return by_speaker(pair, selected_words(pair, options), options)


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
