"""GLM rules and the normalisers that work on whole phrases, applied so that words keep their times."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import groupby, pairwise

import numpy as np

from rtscore.align.loading import are_enough_for_kernels
from rtscore.metrics.words.conventions import Grouping
from rtscore.metrics.words.options import WordOptions
from rtscore.metrics.words.tokens import phrasing
from rtscore.metrics.words.tokens.phrases import Phrases, phrases_of
from rtscore.metrics.words.tokens.phrasing import Written
from rtscore.model.arrays import changes
from rtscore.model.errors import InputError
from rtscore.model.times import Flags
from rtscore.model.transcript import OPTIONAL, Kind, Transcript
from rtscore.text import english
from rtscore.text.english import Rewrite
from rtscore.text.glm import IN_CONTEXT, Glm, Scanner, split_at_hyphens
from rtscore.text.joining import joined
from rtscore.text.markup import all_optional, has_marks

# From a phrase's words and its first row.
Rewriter = Callable[[list[str], int], Iterable[Rewrite]]
# The same, as one text, which is quicker where there are no times to follow. None if it cannot tell.
QuickRewriter = Callable[[str, int], str | None]


def _spans(begins: Flags) -> Iterable[tuple[int, int]]:
    return pairwise([*np.flatnonzero(begins).tolist(), len(begins)])


def _rewritten(side: Written, begins: Flags, rewrite: Rewriter, quickly: QuickRewriter | None = None) -> Phrases:
    """Output takes the row of the first word that it replaces, and the whole span of words that have their own times.

    Longer segments are never joined, since that would move all their other words.
    """
    phrases, piece = side.phrases, side.piece.tolist()
    is_one_word = (np.bincount(side.piece) == 1).tolist()
    first_pieces: list[int] = []
    last_pieces: list[int] = []
    texts: list[list[str]] = []
    for start, stop in _spans(begins):
        words, row = side.words[start:stop], int(phrases.row[piece[start]])
        is_in_one_segment = piece[start] == piece[stop - 1] and not is_one_word[piece[start]]
        whole = quickly(" ".join(words), row) if quickly and is_in_one_segment else None
        for begin, end, text in [(0, 1, whole)] if whole else rewrite(words, row):
            first, last = piece[start + begin], piece[start + end - 1]
            if not last_pieces or first > last_pieces[-1]:
                first_pieces.append(first)
                last_pieces.append(first)
                texts.append([])
            texts[-1] += text.split()
            if is_one_word[first] and is_one_word[last]:
                last_pieces[-1] = max(last_pieces[-1], last)
    ends = np.maximum(phrases.end[last_pieces], phrases.end[first_pieces])
    return Phrases(phrases.row[first_pieces], list(map(" ".join, texts)), phrases.start[first_pieces], ends)


def _goes_by_time(rows: Transcript, reference: Transcript, options: WordOptions) -> bool:
    has_segments = Kind.SEGMENT in reference.kinds and "times" in rows.facts & reference.facts
    return has_segments and options.groups is not Grouping.NONE


def _scanner(glm: Glm, rows: Transcript, row: int, options: WordOptions, role: str) -> Scanner:
    layout = "ctm" if rows.kind[row] == Kind.WORD else "stm" if "times" in rows.facts else "trn"
    return glm.scanner(layout, role, options.normalize)


def _ruled(words: list[str], scanner: Scanner, options: WordOptions) -> Iterator[Rewrite]:
    for is_optional, run in groupby(enumerate(words), lambda numbered: numbered[1][0] == OPTIONAL):
        pieces = [(index, piece) for index, word in run for piece in scanner.pieces[word.removeprefix(OPTIONAL)]]
        for first, last, text in scanner.rewrite([piece for _, piece in pieces]) if pieces else ():
            text = split_at_hyphens(text) if options.csrfilt else text
            yield pieces[first][0], pieces[last - 1][0] + 1, all_optional(text) if is_optional else text


def _ruled_for_english(words: list[str], scanner: Scanner, options: WordOptions) -> Iterator[Rewrite]:
    """The English normaliser reads punctuation, so a word that no rule changed reaches it as it was written."""
    for (first, last), outputs in groupby(_ruled(words, scanner, options), lambda output: output[:2]):
        text = " ".join(output[2] for output in outputs)
        is_unchanged = last == first + 1 and text.split() == scanner.pieces[words[first]]
        yield first, last, words[first] if is_unchanged else text


def _rules(words: list[str], scanner: Scanner, options: WordOptions) -> Iterator[Rewrite]:
    return (_ruled_for_english if options.normalize == "english" else _ruled)(words, scanner, options)


def _ruled_phrase(text: str, scanner: Scanner, options: WordOptions) -> str:
    """One phrase, whose words have no times of their own to keep."""
    if OPTIONAL in text or options.normalize == "english":
        return " ".join(word for _, _, output in _rules(text.split(), scanner, options) for word in output.split())
    return split_at_hyphens(scanner.applied(text)) if options.csrfilt else scanner.applied(text)


def _ruled_phrases(texts: list[str], scanner: Scanner, options: WordOptions) -> list[str]:
    """`_ruled_phrase` of each. Among many, most are put together from what their words become alone."""
    if options.normalize == "english" or not are_enough_for_kernels(len(texts)):
        return [_ruled_phrase(text, scanner, options) for text in texts]
    from rtscore.align.numbering import numbered

    numbers, edges, words = numbered(texts)
    alone = [
        IN_CONTEXT
        # What is not printable may be an optional word, or white space of another kind.
        if not word.isprintable() or scanner.output_of[word] == IN_CONTEXT
        else _ruled_phrase(word, scanner, options)
        for word in words
    ]
    return [
        _ruled_phrase(text, scanner, options) if IN_CONTEXT in output else output
        for text, output in zip(texts, joined(alone, numbers, edges, " "), strict=True)
    ]


def _by_rules(side: Written, reference: Transcript, options: WordOptions, role: str) -> Phrases:
    if (glm := options.glm) is None or not side.words:
        return side.phrases
    if options.csrfilt:
        begins = changes(side.piece)
    elif _goes_by_time(side.rows, reference, options):
        begins = phrasing.at_gaps(side, reference)
    elif role == "reference":
        begins = phrasing.at_segments(side)
    else:
        guide = _reference_words(reference, options)
        begins = phrasing.as_in_reference(side, guide, phrasing.at_segments(guide))
    return _rewritten(
        side,
        begins,
        lambda words, row: _rules(words, _scanner(glm, side.rows, row, options, role), options),
        lambda text, row: _ruled_phrase(text, _scanner(glm, side.rows, row, options, role), options),
    )


def _reference_words(reference: Transcript, options: WordOptions) -> Written:
    return Written.of(phrases_of(reference, options, "reference", by_speaker=True), reference)


def _brackets(side: Written) -> tuple[Flags, Flags]:
    """The words that follow a row with an unclosed bracket, and those that continue a bracket from an earlier row."""
    rows, row = side.rows, side.phrases.row
    # Timed words may come in segments, as Whisper's do. A CTM's are in none.
    in_segment = rows.follows | np.roll(rows.follows, -1)
    segment = np.where(in_segment, rows.unit_of_row(), -1)[row]
    is_word = rows.kind[row] == Kind.WORD
    runs_on = is_word & np.roll(is_word, 1) & ~changes(segment)
    runs_on &= ~changes(rows.speaker.codes[row]) & ~changes(rows.recording.codes[row])
    after_unclosed, inside = np.zeros((2, len(side.words)), bool)
    piece_ends = side.piece.searchsorted(np.arange(len(row)), side="right")
    for first, closer in english.open_brackets(side.phrases.text, runs_on.tolist()):
        if closer is None:
            after_unclosed[piece_ends[first] : piece_ends[first] + 1] = True
        else:
            inside[piece_ends[first] : piece_ends[closer]] = True
    return after_unclosed, inside


def _english_phrases(reference: Written, options: WordOptions) -> Flags:
    """Where the reference's segments, unclosed brackets and markup interrupt the normaliser."""
    after_unclosed, inside = _brackets(reference)
    begins = (phrasing.at_segments(reference) & ~inside) | phrasing.at_speakers(reference) | after_unclosed
    has_markup = reference.rows.markup[reference.row] & options.markup
    for start, stop in _spans(begins):
        for run in english.markup_runs(reference.words[start:stop], has_markup[start]):
            begins[start + run.start] = True
    return begins


def _meaning(word: str) -> Hashable:
    """Half of a tag is not the word that it holds."""
    return word if word[0] in "[<(" or word[-1] in "]>)" else english.tokens_alone(word.removeprefix(OPTIONAL))


def _in_english(side: Written, reference: Transcript, options: WordOptions, role: str) -> Phrases:
    if not side.words:
        return side.phrases
    if _goes_by_time(side.rows, reference, options):
        begins = phrasing.at_gaps(side, reference) | _brackets(side)[0]
    elif role == "reference":
        begins = _english_phrases(side, options)
    else:
        ruled = _by_rules(_reference_words(reference, options), reference, options, "reference")
        guide = Written.of(ruled, reference)
        begins = phrasing.as_in_reference(side, guide, _english_phrases(guide, options), _meaning) | _brackets(side)[0]
    markup = side.rows.markup & (options.markup and (role == "reference" or options.hypothesis_markup))

    def unparted(text: str, row: int) -> str | None:
        return None if has_marks(text) or (markup[row] and "-" in text) else _normalized_phrase(text, options)

    return _rewritten(side, begins, lambda words, row: english.rewrite_english(words, markup[row]), unparted)


def _by_user(side: Written, reference: Transcript, options: WordOptions, role: str) -> Phrases:
    """It sees each segment as it was written, as in a challenge's own scripts. Single words are gathered in phrases."""
    if isinstance(normalizer := options.normalize, str) or not side.words:
        return side.phrases
    begins = phrasing.at_segments(side)
    if role == "hypothesis" and Kind.SEGMENT not in side.rows.kinds:
        guide = _reference_words(reference, options)
        has_guide = np.isin(side.recording, guide.recording)
        begins = np.where(has_guide, phrasing.as_in_reference(side, guide, phrasing.at_segments(guide)), begins)
    return _rewritten(side, begins, lambda words, row: normalizer.rewrite(words))


def _normalized_phrase(text: str, options: WordOptions) -> str:
    """One phrase that has no markup and no times to keep."""
    normalizer = options.normalize
    if (isinstance(normalizer, str) and normalizer != "english") or not (phrase := " ".join(text.split())):
        return text
    return " ".join(english.normalized(phrase)) if isinstance(normalizer, str) else normalizer(phrase)


def rewritten_text(text: str, options: WordOptions, role: str) -> str | None:
    """What `rewrite` makes of one untimed text that has no markup. None if rules give it some, which would part it."""
    if options.glm is not None:
        text = _ruled_phrase(text, options.glm.scanner("trn", role, options.normalize), options)
    return None if has_marks(text) else _normalized_phrase(text, options)


def _has_one_segment_each(rows: Transcript) -> bool:
    return rows.kinds == {Kind.SEGMENT} and bool(changes(rows.recording.codes).all())


def _is_unparted(phrases: Phrases, rows: Transcript, reference: Transcript, options: WordOptions) -> bool:
    """Whether no markup parts a segment. The English normaliser also heeds fragments, and the reference's markup."""
    if options.normalize == "english" and (options.glm is not None or rows.markup.any() or reference.markup.any()):
        return False
    return not any(map(has_marks, phrases.text))


def rewrite(phrases: Phrases, rows: Transcript, reference: Transcript, options: WordOptions, role: str) -> Phrases:
    # Where each row is one phrase, there is no need to follow where each word goes.
    are_whole = _has_one_segment_each(rows) and _has_one_segment_each(reference)
    if (glm := options.glm) is not None and are_whole:
        phrases = phrases._replace(text=_ruled_phrases(phrases.text, _scanner(glm, rows, 0, options, role), options))
    elif glm is not None:
        phrases = _by_rules(Written.of(phrases, rows), reference, options, role)
    if options.normalize != "english" and isinstance(options.normalize, str):
        return phrases
    try:
        if are_whole and _is_unparted(phrases, rows, reference, options):
            return phrases._replace(text=[_normalized_phrase(text, options) for text in phrases.text])
        by_normalizer = _in_english if options.normalize == "english" else _by_user
        return by_normalizer(Written.of(phrases, rows), reference, options, role)
    except InputError as error:
        raise InputError(error.message, rows.origin) from None
