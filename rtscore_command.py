"""Starts the rtscore command. It stands outside the package because importing that loads NumPy, which can fail."""

import ctypes
import gc
import os
import sys


def _exit_with_2_if_a_library_gives_up() -> None:
    """OpenBLAS calls C's exit(1) when it finds no memory, and 1 means that a gate failed.

    The command's own ending, by `os._exit`, runs no such handler.
    """
    if sys.platform == "linux":
        libc = ctypes.CDLL(None)
        libc["__cxa_atexit"](libc["_exit"], ctypes.c_void_p(2), None)


def main() -> None:
    _exit_with_2_if_a_library_gives_up()
    # Scoring has threads of its own. OpenBLAS's would reserve memory for each core, and end the process without it.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing makes no garbage. `cli.main` turns the collector on again.
    gc.disable()
    try:
        from rtscore import cli
    except Exception as error:
        cause = "".join(str(error).strip().splitlines()[-1:]) or type(error).__name__
        print(f"error: rtscore could not be loaded ({cause}). Free some memory, or install it again", file=sys.stderr)
        sys.exit(2)
    cli.main()
