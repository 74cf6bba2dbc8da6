"""A line of a written transcript, with what may head it."""

import re
from dataclasses import dataclass

IN_BRACKETS = re.compile(r"^\[(.*)\]$")
BULLET = re.compile(r"\s*(?:(?:[-*•>]|#{1,6}|\d{1,4}[.)])\s+|>>+\s*)?")
TITLE = re.compile(r"#{1,6}\s+\**([^*]+)\**|(?:\*\*|__)([^*]+)(?:\*\*|__)")
COLUMN_GAP = re.compile(r"\s*\t|\s\s")
DASH = re.compile(r"\s+[-–—|]\s+")


@dataclass(frozen=True)
class Line:
    number: int
    # All of it, and what follows its header.
    text: str
    words: str
    begins_paragraph: bool
    name: str | None = None
    start: str | None = None
    end: str | None = None
    after_time: str = ""
    # Whether prose could not begin so.
    is_certain: bool = False
    # Whether only a dash, brackets or its place mark the name, as they do much in prose.
    is_faint: bool = False
    # Whether only a colon marks the name, and the words follow it.
    is_bare: bool = False
    # Whether a heading, a rule or a fence stands just above it.
    begins_section: bool = False
    # Whether the name is spelt as none is, and only its place hints at one.
    is_doubtful: bool = False

    @property
    def has_header(self) -> bool:
        return self.name is not None or self.start is not None

    @property
    def has_name_in_brackets(self) -> bool:
        return f"[{self.name}]" in self.text

    def as_speech(self) -> "Line":
        return Line(self.number, self.text, self.text, self.begins_paragraph)
