"""What earlier runs found and wrote, in the user's cache. Losing it costs time, and never a person's words."""

# Path objects would take most of a rerun's time.
# ruff: noqa: PTH112, PTH116, PTH118

import hashlib
import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, NamedTuple

from filelock import FileLock

from seesay.errors import SetupError
from seesay.files import cache_folder
from seesay.options import Options

Author = Literal["nobody", "seesay", "person"]

_FORMAT = 1
_BULKY = ("candidates", "mentions", "signature")
_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS results
    (picture, settings, stamp, kind, error, brief, whole, PRIMARY KEY (picture, settings));
CREATE TABLE IF NOT EXISTS places (picture, writer, stamp, stamps, author, recipe, PRIMARY KEY (picture, writer));
CREATE TABLE IF NOT EXISTS written (file, digest, PRIMARY KEY (file, digest)) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS thumbnails (picture PRIMARY KEY, stamp, jpeg);
"""


class Known(NamedTuple):
    """A picture's result in short. A failure has an `error` and no `kind`."""

    kind: str | None
    error: str | None


class Place(NamedTuple):
    """Whose words were in a picture's sidecar or metadata, when the picture and those files had these stamps."""

    stamp: str
    stamps: str
    author: Author
    recipe: str = ""
    """The settings and options that Seesay's text was written with, where that is known."""


def stamp_of(path: str) -> str:
    """Changes when the file does. Empty for one that is not there."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_size}:{status.st_mtime_ns}"


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def settings_of(options: Options, include_text: bool) -> str:
    """Stands for all that a result depends on, and is found without loading a model."""
    own = [Path(name).absolute() for name in (options.model, options.detector, options.vectors) if name]
    files = [str(file) for path in own for file in (sorted(path.glob("*")) if os.path.isdir(path) else [path])]
    shipped = (Path(__file__).parents[1] / "adapter" / "seesay.json").read_text(encoding="utf-8")
    stamps = [(file, stamp) for file in files if (stamp := stamp_of(file))]
    return digest_of(version("seesay"), shipped, asdict(options), stamps, include_text)


class Ledger:
    """Each change is its own transaction, so a kill loses none that was made."""

    def __init__(self, database: sqlite3.Connection, lock: FileLock, settings: str) -> None:
        self._run = database.execute
        self._real_folder = lru_cache(256)(lambda folder: os.path.join(os.path.realpath(folder), ""))
        self.lock = lock
        """Held while a file is written, so that a second run does not clear its draft away."""
        self.settings = settings

    def key(self, path: str) -> bytes:
        """The same however the file's folder is named."""
        folder, name = os.path.split(path)
        return os.fsencode(self._real_folder(folder) + name)

    def known(self, key: bytes, stamp: str) -> Known | None:
        query = "SELECT kind, error FROM results WHERE picture = ? AND settings = ? AND stamp = ?"
        row = self._run(query, (key, self.settings, stamp)).fetchone()
        return Known(*row) if row and stamp else None

    def record(self, key: bytes, *, whole: bool = False) -> str:
        """The last result as JSON, without its `path`. The bulky fields, slow to parse, come only on request."""
        query = f"SELECT {'whole' if whole else 'brief'} FROM results WHERE picture = ? AND settings = ?"
        return str(self._run(query, (key, self.settings)).fetchone()[0])

    def remember(self, key: bytes, stamp: str, record: dict[str, Any]) -> Known:
        known = Known(record.get("kind"), record.get("error"))
        whole = {name: value for name, value in record.items() if name != "path"} | {"caption": record.get("caption")}
        texts = json.dumps({name: whole[name] for name in whole if name not in _BULKY}), json.dumps(whole)
        self._run("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", (key, self.settings, stamp, *known, *texts))
        return known

    def restamp(self, key: bytes, old: str, new: str) -> None:
        """The picture's file changed, and what it shows did not."""
        for table in ("results", "places", "thumbnails"):
            self._run(f"UPDATE {table} SET stamp = ? WHERE picture = ? AND stamp = ?", (new, key, old))

    def place(self, key: bytes, writer: str) -> Place | None:
        query = "SELECT stamp, stamps, author, recipe FROM places WHERE picture = ? AND writer = ?"
        row = self._run(query, (key, writer)).fetchone()
        return Place(*row) if row else None

    def note_place(self, key: bytes, writer: str, place: Place) -> None:
        self._run("REPLACE INTO places VALUES (?, ?, ?, ?, ?, ?)", (key, writer, *place))

    def wrote(self, file: str, digest: str) -> bool:
        query = "SELECT 1 FROM written WHERE file = ? AND digest = ?"
        return self._run(query, (self.key(file), digest)).fetchone() is not None

    def claim(self, file: str, digest: str) -> None:
        """Called before the file takes its place, so that Seesay knows its own text whenever it is killed."""
        self._run("REPLACE INTO written VALUES (?, ?)", (self.key(file), digest))

    def thumbnail(self, key: bytes, stamp: str) -> bytes | None:
        row = self._run("SELECT jpeg FROM thumbnails WHERE picture = ? AND stamp = ?", (key, stamp)).fetchone()
        return bytes(row[0]) if row else None

    def keep_thumbnail(self, key: bytes, stamp: str, jpeg: bytes) -> None:
        self._run("REPLACE INTO thumbnails VALUES (?, ?, ?)", (key, stamp, jpeg))


@contextmanager
def open_ledger(settings: str) -> Iterator[Ledger]:
    folder = cache_folder() / f"collections-{_FORMAT}"
    remedy = "Make room there, delete that folder if it is damaged, or name another cache in SEESAY_CACHE."
    try:
        folder.mkdir(0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"{folder}: cannot keep the record of this run: {error.strerror}. {remedy}") from error
    try:
        with closing(sqlite3.connect(folder / "ledger.sqlite", timeout=60, isolation_level=None)) as database:
            lock = FileLock(folder / "lock")
            with lock:  # SQLite does not wait its turn to change the journal's mode.
                database.executescript(_TABLES)
            yield Ledger(database, lock, settings)
    except sqlite3.Error as error:
        raise SetupError(f"{folder}: cannot keep the record of this run: {error}. {remedy}") from error
