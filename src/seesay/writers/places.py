"""The files that hold one picture's caption, and what the writers of such files have in common."""

# Path objects would take most of a rerun's time.
# ruff: noqa: PTH110, PTH113, PTH116, PTH118, PTH119, PTH122, PTH202, PTH208

import os
import stat
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from seesay.folders import is_clutter, is_picture
from seesay.writers.ledger import Author
from seesay.writers.outcomes import Obstacle
from seesay.writers.wording import Record


class Writer(Protocol):
    name: str
    """Differs between writers whose files differ."""

    def files(self, picture: str) -> list[str]:
        """The file to write, and then any others that may hold the picture's description."""

    def wins(self, picture: str, rival: str) -> bool:
        """Whether a sidecar that two pictures would share is plainly the first one's."""

    def read_ahead(self, pictures: Sequence[str]) -> None:
        """`author` is about to be asked about these."""

    def author(self, picture: str) -> Author:
        """Whose words are there now. Seesay's, once edited, are a person's."""

    def write(self, picture: str, record: Record) -> None:
        """Put the caption there, or take Seesay's own away if the record has none."""


def sidecar(base: str, suffix: str) -> str:
    """`a.txt`, or `a.TXT` if only that exists."""
    usual, capitals = base + suffix, base + suffix.upper()
    return capitals if not os.access(usual, os.F_OK) and os.access(capitals, os.F_OK) else usual


def size_of(file: str) -> int:
    """0 for a file that is not there. A broken link would lead the writing elsewhere, and a pipe would block."""
    if not os.path.lexists(file):
        return 0
    if not os.path.isfile(file):
        raise Obstacle("its sidecar is not a plain file", os.path.basename(file))
    return os.path.getsize(file)


def check_unlocked(file: str) -> None:
    """Renaming would get past a file's own protection."""
    if os.path.exists(file) and not (os.access(file, os.W_OK) and os.stat(file).st_mode & stat.S_IWUSR):
        raise Obstacle("the file to write is read-only", os.path.basename(file))


def as_disk_sees(name: str) -> str:
    return name.casefold() if sys.platform in ("darwin", "win32") else name


def namesakes(folder: str) -> dict[str, list[str]]:
    """For each picture in the folder whose name differs from others' only in its suffix, those others."""
    groups = defaultdict(list)
    with suppress(OSError):  # Whatever is wrong with the folder will be told when a file there is needed.
        for name in os.listdir(folder or os.curdir):
            if not is_clutter(name):
                groups[as_disk_sees(os.path.splitext(name)[0])].append(name)
    found: dict[str, list[str]] = {}
    for group in groups.values():
        if len(group) > 1:
            pictures = []
            for name in sorted(group):
                with suppress(OSError):
                    pictures += [name] * is_picture(os.path.join(folder, name))
            if len(pictures) > 1:
                found |= {name: [other for other in pictures if other != name] for name in pictures}
    return found
