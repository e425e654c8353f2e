"""The list of commands, and which of them the arguments name."""

import sys

import typer

from seesay.cli import alt, attention, caption, check, cluster, compare, evaluate, serve, study, train, tune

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


def run() -> None:
    if sys.argv[1:] and sys.argv[1] not in {"-h", "--help", "--version", *(command.__name__ for command in _COMMANDS)}:
        sys.argv.insert(1, "caption")  # Typer expands wildcards on Windows only where it reads `sys.argv` itself.
    app(prog_name="seesay")
