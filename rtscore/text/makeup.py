"""What a user's function is made of: its code, and the functions and data that it refers to.

Comments, docstrings, the function's own name and the places of files play no part. Code is taken from its source, which
is the same in every version of Python. Only code that has none, as at a prompt, is taken as it was compiled.
"""

import ast
import dis
import hashlib
import linecache
import os
import re
import sys
import warnings
from argparse import Namespace
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from decimal import Decimal
from enum import Enum
from functools import cache, lru_cache, partial
from itertools import chain, takewhile
from operator import attrgetter, itemgetter, methodcaller
from pathlib import PurePath
from string import Template
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MethodDescriptorType,
    MethodType,
    ModuleType,
    NoneType,
    SimpleNamespace,
)

import numpy as np
import regex

from rtscore.model.digests import digest_of

# Text for what has no parts, and otherwise a list of them.
Makeup = str | list["Makeup"]
_Definition = ast.FunctionDef | ast.Lambda

# The first text that a function is given. A table that is also a cache has its rules before this, and its cache after.
FIRST_TEXT = "qzxfirstqzx"
_DEEPEST = 60
# One with more plain values than this is taken whole, and is not searched for the names of files.
_LONG_TABLE = 200
# Hints, and what Python 3.15 says of every import.
_NOT_SIGNED = ("annotation", "returns", "is_lazy")
_SHOWN_BY_REPR = (bytes, int, float, complex, Decimal, range, Enum, attrgetter, itemgetter, methodcaller)
# At most one of these can match, so their order plays no part.
_CHOICE_OF_WORDS = re.compile(r"(?:(?<=\(\?:)|(?<=\())\w+(?:\|\w+)+(?=\)\\b)")
_FILE_NAME = re.compile(r"[^\0\n]{0,250}\w\.\w{1,8}")


def _codes(code: CodeType) -> Iterator[CodeType]:
    """With those that are defined within it."""
    yield code
    for each in code.co_consts:
        if isinstance(each, CodeType):
            yield from _codes(each)


def _syntax(node: object) -> object:
    """Without empty fields, since each version of Python adds some."""
    if isinstance(node, list):
        return [
            _syntax(each) for each in node if not (isinstance(each, ast.Expr) and isinstance(each.value, ast.Constant))
        ]
    if not isinstance(node, ast.AST):
        return node
    fields = ((name, each) for name, each in ast.iter_fields(node) if name not in _NOT_SIGNED)
    return type(node).__name__, sorted((name, _syntax(each)) for name, each in fields if each not in (None, []))


def _compiled(value: object) -> object:
    if isinstance(value, CodeType):
        return value.co_code, value.co_names, list(map(_compiled, value.co_consts))
    return sorted(map(repr, value)) if isinstance(value, frozenset) else value


def _defines(node: _Definition, code: CodeType) -> bool:
    if isinstance(node, ast.FunctionDef):
        first_line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
        return (node.name, first_line) == (code.co_name, code.co_firstlineno)
    parts = (each for each in ast.walk(node.body) if isinstance(each, ast.expr))
    spans = ((each.lineno, each.end_lineno, each.col_offset, each.end_col_offset) for each in parts)
    is_there = (code.co_name, code.co_firstlineno) == ("<lambda>", node.lineno)
    return is_there and not set(code.co_positions()).isdisjoint(spans)


def _package(value: object) -> str:
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return str(name).partition(".")[0]


def _is_pythons_own(value: object) -> bool:
    """A user's file may have the name of one of its modules, but is not loaded under it."""
    if isinstance(value, FunctionType):
        module = sys.modules.get(value.__globals__.get("__name__", ""))
        return module is not None and vars(module) is value.__globals__ and _is_pythons_own(module)
    if isinstance(value, type) and getattr(sys.modules.get(value.__module__), value.__name__, None) is not value:
        return value.__module__ in ("builtins", "_thread")
    return _package(value) in sys.stdlib_module_names


def _file_digest(path: str) -> str | None:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return None
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@lru_cache(maxsize=1 << 8)
def _parsed(source: str) -> tuple[list[_Definition], set[CodeType]]:
    """A file's definitions, and the code that they compile to."""
    with suppress(SyntaxError, ValueError), warnings.catch_warnings(action="ignore"):
        tree = ast.parse(source)
        definitions = [each for each in ast.walk(tree) if isinstance(each, _Definition)]
        # A notebook compiles each statement alone, which gives other code.
        modules = [tree, *(ast.Module([each], []) for each in tree.body)]
        compiled = (compile(each, "", "exec", dont_inherit=True) for each in modules)
        return definitions, {code for each in compiled for code in _codes(each)}
    return [], set()


@lru_cache(maxsize=1 << 12)
def _code_digest(code: CodeType, source: str) -> str:
    definitions, codes = _parsed(source)
    # The file may have changed since it was run. Of lambdas within lambdas, the last found is the innermost.
    if code in codes and (found := [each for each in definitions if _defines(each, code)]):
        return digest_of([_syntax(found[-1].args), _syntax(found[-1].body)])
    return digest_of(_compiled(code))


def _source(file: str) -> str:
    linecache.checkcache(file)
    return "".join(linecache.getlines(file))


@lru_cache(maxsize=1 << 12)
def _named_by(code: CodeType) -> tuple[set[str], set[str], set[str]]:
    """Its globals, the modules that it imports, and all its names and texts."""
    steps = [step for each in _codes(code) for step in dis.get_instructions(each) if isinstance(step.argval, str)]
    return (
        {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")},
        {step.argval for step in steps if step.opname == "IMPORT_NAME"},
        {step.argval for step in steps},
    )


class _Reader:
    """One pass over a function and all that it refers to."""

    def __init__(self, function: object) -> None:
        self.own_package, self.source = _package(function), cache(_source)
        # Where each object was first met. It is kept, so that its id stays its own.
        self.places: dict[int, tuple[str, object]] = {}

    def _each(self, values: list[object], place: str) -> Makeup:
        if len(values) > _LONG_TABLE and set(map(type, values)) <= {str, int, float, NoneType}:
            return digest_of(values)
        return [self.read(each, f"{place}.{index}") for index, each in enumerate(values)]

    def _named(self, values: Mapping[str, object], place: str) -> list[Makeup]:
        return [[name, self.read(values[name], f"{place}.{name}")] for name in sorted(values)]

    def _function(self, function: FunctionType, place: str) -> Makeup:
        code, known = function.__code__, function.__globals__
        used: dict[str, object] = {"defaults=": (function.__defaults__, function.__kwdefaults__)}
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with suppress(ValueError):
                used[name] = cell.cell_contents
        loaded, imported, texts = _named_by(code)
        names = loaded & known.keys()
        attributes = {name for each in _codes(code) for name in each.co_names if not name.startswith("__")}
        is_installed = not {"site-packages", "dist-packages"}.isdisjoint(PurePath(code.co_filename).parts)
        if is_installed and _package(function) != self.own_package:
            # Only another package's constants, since it also keeps caches that anyone fills.
            used |= {name: known[name] for name in names if name.isupper()}
        else:
            used |= _public({name: known[name] for name in names})
            used |= {name: sys.modules[name] for name in imported & sys.modules.keys()}
        # It may read a file or the environment each time that it is called.
        values = [*texts, *used.values()]
        if attributes & {"environ", "getenv"}:
            used |= {f"${each}": os.environ[each] for each in values if isinstance(each, str) and each in os.environ}
        beside, paths = os.path.dirname(code.co_filename), {str(each) for each in values if _is_path(each)}
        found = (_file_digest(os.path.join(beside, path)) or _file_digest(path) for path in paths)
        files: list[Makeup] = [*sorted(filter(None, found))]
        used = {name: _used_of(each, attributes) for name, each in used.items()} | _public(vars(function))
        return [_code_digest(code, self.source(code.co_filename)), files, self._named(used, place)]

    def _class(self, kind: type, place: str) -> Makeup:
        members: dict[str, object] = {}
        for base in reversed([each for each in kind.__mro__ if not _is_pythons_own(each)]):
            for name, each in vars(base).items():
                # Python adds special members of its own, which differ from version to version.
                is_written = (
                    isinstance(each, FunctionType) and each.__code__.co_qualname == f"{base.__qualname__}.{name}"
                )
                if is_written or name == "__call__" or not (name.startswith("_") and name.endswith("_")):
                    members[f"{name} {kind.__mro__.index(base)}"] = each
        return self._named(members, place)

    def _with_class(self, value: object, members: list[object], place: str) -> Makeup:
        """A user's own kind of list or table has code too."""
        own = [] if _is_pythons_own(type(value)) else [type(value), getattr(value, "__dict__", None)]
        return [self._each(members, place), self._each(own, f"{place}.class")]

    def _parts(self, value: object, place: str) -> Makeup:
        # Hints are different objects in each version of Python.
        if _package(value) == "typing":
            return "hint"
        if isinstance(value, FunctionType | type) and _is_pythons_own(value):
            # One that `singledispatch` made stands for the user's.
            return [value.__name__, self._each([*getattr(value, "registry", {}).values()], place)]
        if isinstance(value, FunctionType):
            return self._function(value, place)
        if isinstance(value, type):
            return self._class(value, place)
        if isinstance(value, Mapping) and value is not os.environ:
            return self._with_class(value, list(chain.from_iterable(_entries(value))), place)
        if isinstance(value, list | tuple | deque):
            return self._with_class(value, list(value), place)
        if isinstance(value, partial):
            return self._each([value.func, value.args, value.keywords], place)
        if isinstance(value, property):
            return self.read(value.fget, place)
        # Such as a cached function, a static method or a cached property.
        if _is_pythons_own(type(value)) and not isinstance(value, SimpleNamespace | Template):
            return self._each([getattr(value, "__wrapped__", getattr(value, "func", None))], place)
        return self._each([type(value), _state(value)], place)

    def read(self, value: object, place: str = "") -> Makeup:
        if _is_path(value):
            return _of_path(str(value))
        if value is None or isinstance(value, (str, *_SHOWN_BY_REPR)):
            return repr(_with_choices_sorted(value))
        if isinstance(value, re.Pattern | regex.Pattern):
            return repr((_with_choices_sorted(value.pattern), value.flags))
        if isinstance(value, ModuleType):
            return _package(value) if _is_pythons_own(value) else "module"
        if isinstance(value, MethodDescriptorType):
            return value.__qualname__
        if place.count(".") > _DEEPEST:
            return "deep"
        if isinstance(value, MethodType):
            return self._each([value.__func__, value.__self__], place)
        if isinstance(value, BuiltinMethodType):
            return [value.__name__, "" if isinstance(value.__self__, ModuleType) else self.read(value.__self__, place)]
        if type(value) is tuple:
            return self._each(list(value), place)
        if isinstance(value, set | frozenset):
            return self._each(sorted(value, key=repr), place)
        if isinstance(value, np.ndarray):
            return digest_of(value.tolist() if value.dtype == object else value.tobytes())
        if id(value) in self.places:
            return f"as at {self.places[id(value)][0]}"
        self.places[id(value)] = place, value
        return self._parts(value, place)


def _entries(table: Mapping[object, object]) -> list[tuple[object, object]]:
    """A table for `str.translate` is often made from a set, and its order plays no part."""
    entries = list(takewhile(lambda entry: entry[0] != FIRST_TEXT, list(table.items())))
    if isinstance(table, defaultdict):
        # Each word that was looked up has left an empty one.
        entries = [(key, each) for key, each in entries if not isinstance(each, str | list | None) or each]
    if all(isinstance(key, int) and _is_character(each) for key, each in entries):
        entries.sort(key=repr)
    return entries


def _is_character(value: object) -> bool:
    return len(value) <= 1 if isinstance(value, str) else isinstance(value, int | None)


def _with_choices_sorted(value: object) -> object:
    """A pattern that is joined from a set has another order in each process."""
    if not (isinstance(value, str) and "|" in value):
        return value
    return _CHOICE_OF_WORDS.sub(lambda found: "|".join(sorted(found[0].split("|"))), value)


def _is_path(value: object) -> bool:
    if not isinstance(value, str):
        return isinstance(value, PurePath)
    if value.isalnum():
        return False
    return _FILE_NAME.fullmatch(value) is not None or (os.path.isabs(value) and len(PurePath(value).parts) > 1)


def _of_path(path: str) -> str:
    """A file counts by what is in it, and a folder not at all."""
    return _file_digest(path) or ("folder" if os.path.isdir(path) else repr(path))


def _public(members: Mapping[str, object]) -> dict[str, object]:
    return {name: each for name, each in members.items() if not name.startswith("__")}


def _used_of(value: object, attributes: set[str], depth: int = 3) -> object:
    """Of a module or a script's arguments, the members that code names."""
    is_users_module = isinstance(value, ModuleType) and not _is_pythons_own(value)
    if not (depth and (is_users_module or isinstance(value, Namespace))):
        return value
    members = vars(value)
    return {name: _used_of(members[name], attributes, depth - 1) for name in sorted(attributes & members.keys())}


def _state(value: object) -> object:
    """Its attributes. One that is written in C shows only what it would pickle, if anything."""
    with suppress(TypeError):
        if (state := object.__getstate__(value)) is not None:
            return state
    with suppress(Exception):
        return value.__reduce_ex__(4)[1:3]
    return None


def _steady(before: Makeup, after: Makeup) -> Makeup:
    """What changes is left empty, so a cache that is full and drops entries is as one that has none."""
    if before == after:
        return before
    if isinstance(before, str) or isinstance(after, str) or len(before) != len(after):
        return []
    return list(map(_steady, before, after))


def makeup_digest(function: object, use: Callable[[], object]) -> str:
    """`use` calls it. What that changes is a cache or a count, and is left out."""
    before = _Reader(function).read(function)
    use()
    return digest_of(_steady(before, _Reader(function).read(function)))
