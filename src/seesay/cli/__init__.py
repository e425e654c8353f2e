"""The `seesay` command. Each command has a thin file here and imports what is heavy only when it runs."""

import io
import os
import sys
from contextlib import suppress

from seesay.errors import SeesayError

_INTERRUPTED = 130


def main() -> None:
    try:
        _run()
    except KeyboardInterrupt:  # Typer answers it only once it has been imported and has built the commands.
        sys.exit(_INTERRUPTED)


def _run() -> None:
    _prepare_streams()
    from seesay.cli.commands import run
    from seesay.cli.shared import warn

    try:
        run()
    except SeesayError as error:
        warn(f"seesay: {error}")
        sys.exit(error.exit_code)
    except MemoryError:
        warn("seesay: There is not enough free memory. Close other programs, or give Seesay a smaller input.")
        sys.exit(SeesayError.exit_code)
    except OSError as error:  # Such as a full disk behind standard output. Typer ends quietly at a closed pipe.
        with suppress(OSError), sys.stdout, sys.stderr:  # Closed, or Python would try to write what they hold again.
            warn(f"seesay: {error.filename or 'Input or output failed'}: {error.strerror or error}")
        sys.exit(SeesayError.exit_code)


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed, and the next file to be opened would take its place.
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: PTH123, SIM115
    # Reading a TIFF shuts off descriptor 2 for a moment, in which another thread may have something to say.
    if (first := sys.__stderr__) and first is sys.stderr:
        sys.stderr = os.fdopen(os.dup(2), "w", 1, first.encoding, first.errors)
    if isinstance(sys.stdout, io.TextIOWrapper):  # File names and read writing may hold what the terminal lacks.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
