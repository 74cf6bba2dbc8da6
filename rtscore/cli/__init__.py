"""The rtscore command: parse, call the API, print."""

import errno
import gc
import io
import os
import signal
import sys
from contextlib import suppress


def _run(arguments: list[str]) -> int:
    from rtscore.cli.metric_commands import plain_call, run_metric
    from rtscore.cli.plugins import without_plugins
    from rtscore.cli.tools import TOOLS, run_tool

    arguments = without_plugins(arguments)
    try:
        if arguments and arguments[0] in TOOLS:
            run_tool(arguments[0], arguments[1:])
        elif call := plain_call(arguments):
            run_metric(*call)
        else:
            from rtscore.cli.commands import application

            application(arguments)(arguments, prog_name="rtscore")
    except SystemExit as ending:
        return int(ending.code or 0)
    return 0


def _complain(message: str) -> int:
    from rtscore.cli.output import say

    say(f"error: {message}")
    return 2


def _fault(error: Exception) -> str:
    """Uncaught, an exception would exit 1, which means that a gate failed."""
    if isinstance(error, OSError) and error.errno not in (None, errno.ENOMEM):
        return f"{error.filename or 'the output'}: {error.strerror}. Free some space, or write elsewhere"
    import traceback

    place = traceback.extract_tb(error.__traceback__)[-1]
    cause = "".join(str(error).strip().splitlines()[-1:])
    return (
        f"unexpected {type(error).__name__} at {place.filename}:{place.lineno}: {cause}. The machine may be short of "
        "memory. If not, this is a fault in a plugin or in rtscore"
    )


def status_of(arguments: list[str]) -> int:
    """Runs the command, and gives its exit code."""
    from rtscore.model.errors import InputError

    try:
        if sys.stdout is None:
            raise InputError("standard output is closed, so the result would be lost. Send it to a file instead")
        status = _run(arguments)
        sys.stdout.flush()
    except InputError as error:
        status = _complain(str(error))
    except MemoryError:
        status = _complain("there is not enough memory. Free some, score fewer recordings at once, or pass --jobs 1")
    except Exception as error:
        status = _complain(_fault(error))
    return status


def main() -> None:
    # The default action ends the process at once, even inside a kernel. Files are written whole or not at all.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if sys.platform != "win32":
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Inputs become millions of objects with no cycles among them, which the collector would search again and again.
    gc.set_threshold(200_000, 50, 100)
    gc.enable()
    if sys.stderr is None:
        sys.stderr = io.StringIO()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    status = status_of(sys.argv[1:])
    with suppress(OSError):
        sys.stderr.flush()
    # Everything is written. Taking the interpreter apart object by object would be a tenth of a short run.
    os._exit(status)
