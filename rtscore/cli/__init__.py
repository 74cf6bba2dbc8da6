"""The rtscore command: parse, call the API, print."""

import gc
import os
import signal
import sys


def main() -> None:
    # The default action ends the process at once, even inside a kernel. Files are written whole or not at all.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    if hasattr(signal, "SIGPIPE"):
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    # Inputs become millions of objects with no cycles among them, which the collector would search again and again.
    gc.set_threshold(200_000, 50, 100)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]

    from rtscore.cli.commands import application
    from rtscore.cli.output import say
    from rtscore.model.errors import InputError

    status = 0
    try:
        application(sys.argv[1:])(prog_name="rtscore")
    except InputError as error:
        say(f"error: {error}")
        status = 2
    except SystemExit as ending:
        status = int(ending.code or 0)
    # Everything is written. Taking the interpreter apart object by object would be a tenth of a short run.
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)
