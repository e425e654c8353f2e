"""Text sidecars, for training tools."""

# Path objects would take most of a rerun's time.
# ruff: noqa: PTH119, PTH122

import os
from collections.abc import Sequence
from pathlib import Path

from seesay.errors import UsageError
from seesay.files import replacing, stamp_of
from seesay.pictures.formats import SUFFIX
from seesay.pictures.raw import is_named_raw
from seesay.writers import Writing
from seesay.writers.ledger import Author, Ledger, digest_of
from seesay.writers.outcomes import Obstacle
from seesay.writers.places import sidecar, size_of
from seesay.writers.wording import Record, for_training, one_line

_LARGEST_TEXT = 10_000_000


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
        content = Path(file).read_bytes() if size <= _LARGEST_TEXT else b"\0"
        if b"\0" in content and not content.startswith((b"\xff\xfe", b"\xfe\xff")):
            raise Obstacle("its sidecar's name is taken by a file that is not text", os.path.basename(file))
        if not (text := content.decode("utf-8-sig", "replace").strip()):
            return "nobody"
        return "seesay" if any(map(self._ledger.wrote, self._marks(text, file, stamp_of(file)))) else "person"

    def write(self, picture: str, record: Record) -> None:
        [file] = self.files(picture)
        if record["caption"] is None:
            Path(file).unlink(missing_ok=True)
            return
        text = one_line(f"{self._prefix} {for_training(record)}")
        with replacing(Path(file)) as draft:
            draft.write_bytes(f"{text}\n".encode())
            for mark in self._marks(text, file, stamp_of(str(draft))):
                self._ledger.claim(mark)

    def _marks(self, text: str, file: str, stamp: str) -> tuple[str, str]:
        """A person may type the same words elsewhere. One mark outlasts saving the file again, the other moving it."""
        return digest_of(text, self._ledger.key(file).hex()), digest_of(text, stamp)
