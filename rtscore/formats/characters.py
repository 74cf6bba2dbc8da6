"""One spelling for text that looks the same."""

import re
import unicodedata

NO_BREAK_SPACE = re.compile("[\u00a0\u2007\u202f]")
# Byte-order marks, which files joined with cat carry at each seam, lone surrogates and non-characters.
_NOT_CHARACTERS = re.compile("[\ufeff\ud800-\udfff\ufdd0-\ufdef]")
# Colours, as whisper.cpp and NeMo print them, and the padding of fixed-width exports.
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*m|\x00")


def composed(text: str) -> str:
    """Text with accents composed, so that equal names and words compare equal however they were typed."""
    if "\x1b" in text or "\0" in text:
        text = _TERMINAL_CODES.sub("", text)
    return text if text.isascii() else unicodedata.normalize("NFC", _NOT_CHARACTERS.sub("", text))


def with_plain_spaces(text: str) -> str:
    return text if text.isascii() else NO_BREAK_SPACE.sub(" ", text)
