"""A user's own normaliser: a function from text to text."""

import random
import re
import runpy
import sys
import threading
import unicodedata
from collections.abc import Callable, Iterator
from functools import cached_property, reduce
from importlib import import_module
from itertools import groupby
from pathlib import Path
from string import ascii_lowercase
from typing import cast

from rapidfuzz.distance import LCSseq

from rtscore.model.digests import digest_of
from rtscore.model.errors import InputError, quoted
from rtscore.model.options import UserCode
from rtscore.model.transcript import OPTIONAL, STRUCTURE
from rtscore.text.makeup import FIRST_TEXT, makeup_digest
from rtscore.text.markup import all_optional

_NAME = re.compile(r"(.+\.py|\w+(?:\.\w+)*):(\w+(?:\.\w+)*)")
# Markup is held as these, which no text may bring in.
_PRIVATE = re.compile("[\ufdd0-\ufdef]")
# What it makes of these is part of its signature.
_PROBES = (
    "Well, uh, I'm gonna say it's Mr. O'Neil's colour; hmm, OK? Um... yeah, okay - we don't, won't and can't!",
    'The e-mail [noise] <unk> (laughs) said "th- that" A.I. & R&D at www.example.com / U.S.',
    "In 2020 twenty-one of 1,000 paid $5.50, 3.5% or €7 on the 3rd at 4:05, one hundred and two, oh one.",
    "Ähm, Straße één œuvre año İstanbul IŞIK ёлка مُدَرِّس أحمد ज़रूर हूँ 我们用Python。 ２０ ｶﾅ",
)


class UserNormalizer(UserCode):
    """One that is given by name is imported when it is first used, and never merely by being given."""

    def __init__(self, given: str | Callable[[str], str], folder: str = ".") -> None:
        if isinstance(given, str) and not _NAME.fullmatch(given):
            raise ValueError(given)
        self._given, self._folder = given, folder
        # A user's function need not be safe to call from several threads.
        self._lock = threading.RLock()

    def __reduce__(self) -> tuple[type["UserNormalizer"], tuple[object, ...]]:
        return UserNormalizer, (self._given, self._folder)

    def within(self, folder: str) -> "UserNormalizer":
        return UserNormalizer(self._given, folder)

    def _imported(self, name: str) -> object:
        module, _, path = name.rpartition(":")
        first, *others = path.split(".")
        sys.path.insert(0, self._folder)
        try:
            if module.endswith(".py"):
                found = runpy.run_path(str(Path(self._folder, module)), run_name=Path(module).stem)[first]
            else:
                found = getattr(import_module(module), first)
        finally:
            sys.path.remove(self._folder)
        return reduce(getattr, others, found)

    @cached_property
    def _function(self) -> Callable[[str], object]:
        try:
            found = self._imported(self._given) if isinstance(self._given, str) else self._given
            function = found() if isinstance(found, type) else found
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            raise InputError(f"the normaliser {self._given} cannot be loaded ({cause}). Check its name") from None
        if not callable(function):
            raise InputError(f"the normaliser {self._given} is no function. Give one from text to text")
        return cast(Callable[[str], object], function)

    def __call__(self, text: str) -> str:
        with self._lock:
            # It is signed first, since the texts that are scored may fill its caches and counts.
            _ = self.digest
            return self._applied(text)

    def _applied(self, text: str) -> str:
        with self._lock:
            function = self._function
            try:
                result = function(text)
            except Exception as error:
                cause = f"{type(error).__name__}: {error}"
                raise InputError(f"the normaliser failed on {quoted(text)} ({cause}). Correct it") from error
        if not isinstance(result, str):
            raise InputError(f"the normaliser gave a {type(result).__name__} for {quoted(text)}. Make it give text")
        return unicodedata.normalize("NFC", _PRIVATE.sub("", result))

    def words_of(self, text: str) -> list[str] | None:
        """For signing. None if it fails, since it may be meant for one script, or for whole sentences."""
        try:
            return self._applied(text).split()
        except InputError:
            return None

    @cached_property
    def digest(self) -> str:
        """A fingerprint of what it does to some awkward sentences, and of what it is made of."""
        with self._lock:
            # One that cannot be loaded is refused, not signed.
            function = self._function
            # These come first, since it may load its rules when it is first called.
            self.words_of(FIRST_TEXT)
            probed = list(map(self.words_of, _PROBES))
            return f"own {digest_of([probed, makeup_digest(function, self._use)])}"

    def _use(self) -> None:
        """The probes move its counts of what it changes. No cache can have the new word, number or character yet."""
        chance = random.Random()
        word = "".join(chance.choices(ascii_lowercase, k=12))
        for text in (*_PROBES, f"{word} {chance.randrange(10**9)} {chr(chance.randrange(0x4E00, 0xA000))}"):
            self.words_of(text)
        # A cache that is kept in the order of use moves this to its end, and so changes.
        self.words_of(FIRST_TEXT)

    def _with_origins(self, words: list[str]) -> Iterator[tuple[int, int, str]]:
        """Words that it left alike keep their own places. What it made of those between takes theirs."""
        output = self(" ".join(words)).split()
        before, after = ([re.sub(r"\W", "", word.casefold()) for word in each] for each in (words, output))
        said = heard = 0
        for block in LCSseq.editops(before, after).as_matching_blocks():
            if block.b > heard:
                first = min(said, len(words) - 1)
                yield first, max(block.a, first + 1), " ".join(output[heard : block.b])
            yield from ((block.a + each, block.a + each + 1, output[block.b + each]) for each in range(block.size))
            said, heard = block.a + block.size, block.b + block.size

    def rewrite(self, words: list[str]) -> Iterator[tuple[int, int, str]]:
        """Words [first, last) and the text that they became. It never sees markup."""
        done = 0
        for (is_mark, is_optional), run in groupby(words, lambda word: (word in STRUCTURE, word[0] == OPTIONAL)):
            plain = [word.removeprefix(OPTIONAL) for word in run]
            marks = ((index, index + 1, mark) for index, mark in enumerate(plain))
            for first, last, text in marks if is_mark else self._with_origins(plain):
                yield done + first, done + last, all_optional(text) if is_optional else text
            done += len(plain)
