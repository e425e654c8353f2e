"""Progress and messages, on standard error."""

import sys
import time
from collections.abc import Collection, Iterator
from typing import TypeVar

T = TypeVar("T")
_SECONDS_BETWEEN_LINES = 60


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def progress(items: Collection[T], what: str) -> Iterator[T]:
    """A bar on a terminal; in a log, a line each minute."""
    if sys.stderr.isatty():
        from rich.console import Console
        from rich.progress import MofNCompleteColumn, Progress

        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True, soft_wrap=True)
        # Results pass through the bar's console only if they were bound for the terminal anyway.
        with Progress(*columns, console=console, transient=True, redirect_stdout=sys.stdout.isatty()) as bar:
            yield from bar.track(items, description=what)
        return
    last = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last > _SECONDS_BETWEEN_LINES:
            note(f"{what}: {done} of {len(items)}.")
            last = time.monotonic()
        yield item
