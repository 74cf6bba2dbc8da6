"""What a language model may have written around a transcript. Only the layout, in any language, can hint at it."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from rtscore.formats.evidence import is_most
from rtscore.formats.source import Origin
from rtscore.formats.transcripts.header_lines import Line
from rtscore.formats.transcripts.turn_headers import SOUND
from rtscore.model.errors import quoted
from rtscore.model.facts import Fact

_MOST_WORDS_OF_A_SOUND = 2


def _layout(line: Line) -> tuple[bool, bool]:
    """Whether more than a colon marks the header, and whether words follow on its line."""
    return not line.is_bare or line.start is not None, bool(line.words.strip())


def _odd_turn_at_an_edge(lines: Sequence[Line]) -> Line | None:
    """A bare name that comes once, before or after all the others, and is laid out unlike them: "Disclaimer: ..."."""
    turns = [line for line in lines if line.has_header]
    uses = Counter(line.name for line in turns)
    usual = [index for index, line in enumerate(turns) if _layout(line)[0] or uses[line.name] > 1]
    first, last = (usual[0], usual[-1]) if usual else (1, len(turns) - 2)
    layouts = {_layout(line) for line in turns[first : last + 1]}
    for line in (*turns[:first], *turns[last + 1 :]):
        if layouts and _layout(line) not in layouts:
            return line
    breaks = [index for index, line in enumerate(turns) if index and line.begins_paragraph]
    if 0 < len(breaks) < len(turns) - 1 and not any(first < index <= last for index in breaks):
        return turns[0] if breaks[0] <= first else turns[breaks[0]]
    return None


def _text_after_the_turns(lines: Sequence[Line]) -> Line | None:
    """Text below the last turn that is set off from it, or is a second line where no other turn has one."""
    more: list[Line] = []
    is_wrapped, has_begun, has_words = False, False, False
    for line in lines:
        is_sound = SOUND.fullmatch(line.text) and len(line.text.split()) <= _MOST_WORDS_OF_A_SOUND
        if line.has_header:
            # A remark may mention a label within its line.
            if not more or more[-1].number != line.number:
                is_wrapped |= bool(more)
                more, has_begun, has_words = [], True, bool(line.words.strip())
        elif has_begun and not is_sound:
            if has_words:
                more.append(line)
            has_words = True
    # Below the only header, nothing shows how many lines a turn takes.
    is_wrapped |= [not line.words.strip() for line in lines if line.has_header] == [True]
    return next((line for line in more if line.begins_paragraph or not is_wrapped), None)


def _start_of_another_section(lines: Sequence[Line]) -> Line | None:
    """A summary, or a list of who is who, has names before colons too. Times that go on show that speech does."""
    uses = Counter(line.name for line in lines)

    def is_heading(line: Line) -> bool:
        is_alone = not line.has_header or (line.is_bare and uses[line.name] == 1 and not line.words.strip())
        return is_alone and line.begins_paragraph and line.text.endswith((":", "："))

    turns = [index for index, line in enumerate(lines) if line.has_header]
    starts = [
        line
        for before, line in pairwise(lines[turns[0] :] if turns else ())
        if line.has_header and not line.start and (line.begins_section or is_heading(before))
    ]
    # A rule may also stand between all turns.
    return starts[0] if starts and (len(starts) == 1 or not is_most(len(starts), len(turns))) else None


def doubt_remarks(origin: Origin, lines: Sequence[Line]) -> None:
    if line := _odd_turn_at_an_edge(lines):
        remedy = f"Delete it if it is, or else write its speaker as [{line.name}]:"
    elif line := _text_after_the_turns(lines):
        remedy = "Delete it if it is, or else join it to the line above"
    elif line := _start_of_another_section(lines):
        remedy = "A heading or a rule parts it from the turns above. Delete that, and whichever part is not speech"
    else:
        return
    message = f"{quoted(line.text)} may be a remark, and not speech. {remedy}"
    origin.doubt(line.number, message, Fact.WORDS, Fact.SPEAKERS)
