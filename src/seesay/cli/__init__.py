"""The `seesay` command. Each command has a thin file here and imports what is heavy only when it runs."""

import sys

import typer

from seesay.cli import compare, evaluate
from seesay.errors import SeesayError

# Plain help reads better in a screen reader than boxes do, and is quicker to print.
app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False, no_args_is_help=True)
app.command()(evaluate.evaluate)
app.command()(compare.compare)


@app.callback()
def _commands() -> None:
    """Describe pictures on your own computer. `seesay PICTURE` is short for `seesay caption PICTURE`."""


def main() -> None:
    try:
        app()
    except SeesayError as error:
        print(f"seesay: {error}", file=sys.stderr)
        sys.exit(error.exit_code)
