"""Finds the pictures among files and folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from seesay.errors import PictureError
from seesay.pictures import cause_of
from seesay.pictures.formats import SUFFIX, format_of


def find_pictures(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Path | PictureError]:
    """Each named file, and the pictures under each named folder, sorted by name.

    A named file is yielded unread, so that reading it gives any error. A folder that cannot be listed is an error item.
    """
    for path in map(Path, paths):
        if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises where permission is lacking)
            yield from _search(path)
        else:
            yield path


def _search(root: Path) -> Iterator[Path | PictureError]:
    searched: set[str] = set()
    waiting = [root]
    while waiting:
        path = waiting.pop()
        try:
            if not path.is_dir():
                if _is_picture(path):
                    yield path
            elif (real := os.path.realpath(path)) not in searched:  # A link may lead back up.
                searched.add(real)
                names = sorted((entry.name for entry in path.iterdir()), reverse=True)
                waiting += [path / name for name in names if not name.startswith("._")]  # macOS's side files.
        except OSError as error:
            yield PictureError(str(path), cause_of(error))


def _is_picture(path: Path) -> bool:
    named_as_one = SUFFIX.fullmatch(path.suffix) is not None
    if not path.is_file():
        return named_as_one and not path.exists()  # A broken link gets its error; pipes and devices are passed over.
    if named_as_one:
        return True
    with path.open("rb") as file:
        return format_of(file) is not None
