"""What the writers of one file for each picture share, and the one for plain text."""

# Path objects would take most of a rerun's time.
# ruff: noqa: PTH108, PTH110, PTH113, PTH116, PTH118, PTH119, PTH122, PTH123, PTH202, PTH208

import os
import stat
import sys
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from seesay.errors import UsageError
from seesay.files import DRAFT, save_text
from seesay.folders import is_picture
from seesay.pictures.formats import SUFFIX
from seesay.pictures.raw import is_named_raw
from seesay.writers import Writing
from seesay.writers.ledger import Author, Ledger, digest_of
from seesay.writers.wording import Record, for_training, one_line

_LARGEST_TEXT = 10_000_000


class Obstacle(Exception):
    """One picture's caption cannot be written. The arguments are the reason, and any detail."""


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


def clear_drafts(folder: str, ledger: Ledger) -> list[str]:
    """Remove what a killed run left in the folder, and give the other names there."""
    names = []
    with suppress(OSError):  # Whatever is wrong with the folder will be told when a file there is needed.
        names = os.listdir(folder or os.curdir)
        for name in filter(DRAFT.fullmatch, names):
            with ledger.lock:
                Path(folder, name).unlink(missing_ok=True)
    return [name for name in names if not name.startswith(".")]


def namesakes(folder: str, names: list[str]) -> dict[str, list[str]]:
    """For each picture in the folder whose name differs from others' only in its suffix, those others."""
    groups = defaultdict(list)
    for name in names:
        stem, suffix = os.path.splitext(name)
        if suffix not in (".txt", ".xmp"):
            groups[stem.casefold() if sys.platform in ("darwin", "win32") else stem].append(name)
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


class TextWriter:
    """A text file has no room for a mark, so the ledger knows which texts are Seesay's."""

    def __init__(self, writing: Writing, ledger: Ledger) -> None:
        if SUFFIX.fullmatch(writing.extension) or writing.extension.lower() == ".xmp":
            raise UsageError(f"--extension {writing.extension} belongs to another kind of file")
        self.name = self._suffix = writing.extension
        self._prefix = writing.prefix
        self._ledger = ledger

    def files(self, picture: str) -> list[str]:
        return [sidecar(os.path.splitext(picture)[0], self._suffix)]

    def wins(self, picture: str, rival: str) -> bool:
        """Training tools read the JPEG that a camera saves beside its RAW."""
        return is_named_raw(rival) and not is_named_raw(picture)

    def read_ahead(self, pictures: Sequence[str]) -> None:
        pass

    def author(self, picture: str) -> Author:
        [file] = self.files(picture)
        if not (size := size_of(file)):
            return "nobody"
        with open(file, "rb") as opened:
            content = opened.read(_LARGEST_TEXT)
        if size > _LARGEST_TEXT or (b"\0" in content and not content.startswith((b"\xff\xfe", b"\xfe\xff"))):
            raise Obstacle("its sidecar's name is taken by a file that is not text", os.path.basename(file))
        text = content.decode("utf-8-sig", "replace").strip()
        return "nobody" if not text else "seesay" if self._ledger.wrote(file, digest_of(text)) else "person"

    def write(self, picture: str, record: Record) -> None:
        [file] = self.files(picture)
        if record["caption"] is None:
            os.unlink(file)
            return
        text = one_line(f"{self._prefix} {for_training(record)}")
        self._ledger.claim(file, digest_of(text))
        save_text(Path(file), f"{text}\n")
