"""Compiling with Numba: cached on disk where possible, with the interpreter lock released."""

import logging
import threading
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """A function that Python calls."""
    options = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:
        # Neither the package's folder nor the user's cache can be written, so every run compiles.
        return cast(Function, numba.njit(**options)(function))


def helper(function: Function) -> Function:
    """A function that only kernels call. It allocates nothing, so it can do without reference counting."""
    options = {"error_model": "numpy", "no_cfunc_wrapper": True, "no_cpython_wrapper": True, "_nrt": False}
    return cast(Function, numba.njit(forceinline=True, **options)(function))


class _Notice(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow."""

    unsaid = threading.Lock()

    def on_start(self, compiling: Any) -> None:
        if compiling.data["dispatcher"].__module__.startswith(__package__) and self.unsaid.acquire(blocking=False):
            logging.getLogger("rtscore").warning("Compiling the alignment kernels. This takes a few seconds, once.")

    def on_end(self, compiling: Any) -> None:
        pass


event.register("numba:compile", _Notice())
