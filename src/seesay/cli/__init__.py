"""The `seesay` command. Each command has a thin file here and imports what is heavy only when it runs."""

import io
import os
import sys
from contextlib import suppress

import typer

from seesay.cli import alt, attention, caption, check, cluster, compare, evaluate, serve, study, train, tune
from seesay.cli.shared import warn
from seesay.errors import SeesayError

_COMMANDS = (
    caption.caption,
    check.check,
    alt.alt,
    serve.serve,
    cluster.cluster,
    evaluate.evaluate,
    compare.compare,
    tune.tune,
    train.train,
    attention.attention,
    study.study,
)

# Plain help reads better in a screen reader than boxes do, and is quicker to print.
app = typer.Typer(
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    no_args_is_help=True,
    context_settings={"help_option_names": ["-h", "--help"]},
)
for _command in _COMMANDS:
    app.command()(_command)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"seesay {version('seesay')}")
        raise typer.Exit


@app.callback()
def _commands(
    version: bool = typer.Option(False, "--version", callback=_print_version, help="Print the version and exit."),
) -> None:
    """Describe pictures on your own computer. `seesay PICTURE` is short for `seesay caption PICTURE`."""


def main() -> None:
    if sys.argv[1:] and sys.argv[1] not in {"-h", "--help", "--version", *(command.__name__ for command in _COMMANDS)}:
        sys.argv.insert(1, "caption")
    _prepare_streams()
    try:
        app(prog_name="seesay")
    except SeesayError as error:
        warn(f"seesay: {error}")
        sys.exit(error.exit_code)
    except OSError as error:  # Such as a full disk behind standard output. Typer ends quietly at a closed pipe.
        with suppress(OSError), sys.stdout, sys.stderr:  # Closed, or Python would try to write what they hold again.
            warn(f"seesay: {error.filename or 'Input or output failed'}: {error.strerror or error}")
        sys.exit(SeesayError.exit_code)


def _prepare_streams() -> None:
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:  # It was closed, and the next file to be opened would take its place.
            setattr(sys, name, open(os.devnull, mode, errors="replace"))  # noqa: PTH123, SIM115
    if isinstance(sys.stdout, io.TextIOWrapper):  # File names and read writing may hold what the terminal lacks.
        sys.stdout.reconfigure(errors="backslashreplace", line_buffering=True)
