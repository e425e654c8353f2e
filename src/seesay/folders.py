"""Finds the pictures among files and folders."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from seesay.errors import PictureError


def find_pictures(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Path | PictureError]:
    for path in map(Path, paths):
        if path.is_dir():
            yield from (file for file in sorted(path.rglob("*")) if file.is_file())
        else:
            yield path
