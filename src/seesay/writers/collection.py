"""A run over a whole collection, which can be killed at any moment and started again."""

import os
from collections.abc import Generator, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from seesay.errors import PictureError, UsageError
from seesay.folders import find_names
from seesay.lanes import Lanes
from seesay.options import Options
from seesay.writers import Writing
from seesay.writers.describing import Describer
from seesay.writers.ledger import open_ledger, settings_of
from seesay.writers.outcomes import Outcome
from seesay.writers.sidecars import Sidecars
from seesay.writers.tables import Table

if TYPE_CHECKING:
    from seesay.captioner import Captioner


def write_captions(
    paths: Iterable[str | os.PathLike[str]] | str | os.PathLike[str],
    writing: Writing,
    captioner: "Captioner | Options | None" = None,
) -> Generator[Outcome]:
    """Describe the pictures that need it and write their captions, yielding what became of each.

    Given options, it loads the models only if a picture needs them. A table is written after the last outcome.
    """
    named = [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]
    captioner = captioner or Options()
    options = captioner if isinstance(captioner, Options) else captioner.options
    table = writing.table(named)
    found = list(find_names(named, hidden=False))
    if not found:
        raise UsageError(f"{', '.join(named)}: no pictures there")
    first = table or Path(named[0])
    home = first if os.path.isdir(first) else first.parent  # noqa: PTH112  (Path raises where permission is lacking.)
    with open_ledger(settings_of(options), writing.include_text, home) as ledger, Lanes(captioner) as lanes:
        pictures = [item for item in found if isinstance(item, str)]
        if len(named) > 1:  # One may lie within another.
            pictures = list({ledger.key(picture): picture for picture in pictures}.values())
        job = Table(table, writing, pictures, ledger) if table else Sidecars(writing, pictures, ledger)
        yield from (Outcome(item.name, "failed", item.cause) for item in found if isinstance(item, PictureError))
        yield from job.run(Describer(lanes, ledger))
