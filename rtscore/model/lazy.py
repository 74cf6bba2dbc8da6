"""Doing work only when it is needed, so that a command pays only for what it uses."""

from collections.abc import Iterator, Mapping
from importlib import import_module
from typing import Any


def imported(reference: str) -> Any:
    """What "module:name" refers to within the package. Tables name code this way."""
    module, name = reference.split(":")
    return getattr(import_module(f"rtscore.{module}"), name)


class LazyMapping(Mapping[str, Any]):
    """A value that is a function is replaced by its result when it is first read."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self._values = dict(values)

    def __getitem__(self, key: str) -> Any:
        if callable(self._values[key]):
            self._values[key] = self._values[key]()
        return self._values[key]

    def __contains__(self, key: object) -> bool:
        return key in self._values

    def __iter__(self) -> Iterator[str]:
        return iter(self._values)

    def __len__(self) -> int:
        return len(self._values)

    def __or__(self, more: Mapping[str, Any]) -> "LazyMapping":
        return LazyMapping({**self._values, **more})
