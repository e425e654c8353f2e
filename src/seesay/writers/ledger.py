"""What earlier runs found and wrote, in the user's cache. Losing it costs time, and never a person's words."""

# Path objects would take most of a rerun's time.
# ruff: noqa: PTH112, PTH118, PTH208

import hashlib
import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from dataclasses import asdict
from functools import lru_cache
from importlib.metadata import version
from pathlib import Path
from typing import Any, Literal, NamedTuple

from filelock import FileLock

from seesay.errors import SetupError
from seesay.files import DRAFT, OWN_FOLDER, READ_ONLY, cache_folder, check_folder, stamp_of
from seesay.options import Options

Author = Literal["nobody", "seesay", "person"]

_FORMAT = 1
_BULKY = ("candidates", "mentions", "objects", "signature")
_TABLES = """
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS results
    (picture, settings, stamp, kind, error, brief, whole, PRIMARY KEY (picture, settings));
CREATE TABLE IF NOT EXISTS places (picture, writer, stamp, stamps, author, recipe, PRIMARY KEY (picture, writer));
CREATE TABLE IF NOT EXISTS marks (digest PRIMARY KEY) WITHOUT ROWID;
"""
# SQLite takes the other columns from the row that holds the maximum. With the plus, it builds no table for the pair.
_LAST_RESULT = "SELECT max(rowid), {} FROM results WHERE picture = ? AND +settings IN (?, ?)"
_KNOWN, _BRIEF, _WHOLE = map(_LAST_RESULT.format, ("stamp, kind, error", "brief", "whole"))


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


def digest_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:20]


def settings_of(options: Options) -> str:
    """Stands for all that a result depends on, and is found without loading a model."""
    own = [Path(name).absolute() for name in (options.model, options.detector, options.vectors) if name]
    files = [str(file) for path in own for file in (sorted(path.glob("*")) if os.path.isdir(path) else [path])]
    shipped = (Path(__file__).parents[1] / "adapter" / "seesay.json").read_text(encoding="utf-8")
    stamps = [(file, stamp) for file in files if (stamp := stamp_of(file))]
    return digest_of(version("seesay"), shipped, asdict(options), stamps)


class Ledger:
    """Each change is its own transaction, so a kill loses none that was made."""

    def __init__(self, database: sqlite3.Connection, folder: Path, settings: str, include_text: bool) -> None:
        self._run, self._folder = database.execute, folder
        self._real_folder = lru_cache(256)(lambda folder: os.path.join(os.path.realpath(folder), ""))
        self.settings, self.include_text = settings, include_text
        self._views = settings, f"{settings} {include_text}"  # Only a picture with writing has two results.
        with self.drafting():  # SQLite does not wait its turn to change the journal's mode.
            database.executescript(_TABLES)

    def key(self, path: str) -> bytes:
        """The same however the file's folder is named."""
        folder, name = os.path.split(path)
        return os.fsencode(self._real_folder(folder) + name)

    def known(self, key: bytes, stamp: str) -> Known | None:
        _, its_stamp, kind, error = self._run(_KNOWN, (key, *self._views)).fetchone()
        return Known(kind, error) if stamp and its_stamp == stamp else None

    def record(self, key: bytes, *, whole: bool = False) -> str:
        """The last result as JSON, without its `path`. The bulky fields, slow to parse, come only on request."""
        _, record = self._run(_WHOLE if whole else _BRIEF, (key, *self._views)).fetchone()
        return zlib.decompress(record).decode() if whole else str(record)

    def remember(self, key: bytes, stamp: str, record: dict[str, Any], has_writing: bool = False) -> Known:
        known = Known(record.get("kind"), record.get("error"))
        whole = {name: value for name, value in record.items() if name != "path"} | {"caption": record.get("caption")}
        brief = json.dumps({name: whole[name] for name in whole if name not in _BULKY})
        row = (key, self._views[has_writing], stamp, *known, brief, zlib.compress(json.dumps(whole).encode()))
        self._run("REPLACE INTO results VALUES (?, ?, ?, ?, ?, ?, ?)", row)
        return known

    def restamp(self, key: bytes, old: str, new: str) -> None:
        """The picture's file changed, and what it shows did not."""
        for table in ("results", "places"):
            self._run(f"UPDATE {table} SET stamp = ? WHERE picture = ? AND stamp = ?", (new, key, old))

    def place(self, key: bytes, writer: str) -> Place | None:
        query = "SELECT stamp, stamps, author, recipe FROM places WHERE picture = ? AND writer = ?"
        row = self._run(query, (key, writer)).fetchone()
        return Place(*row) if row else None

    def note_place(self, key: bytes, writer: str, place: Place) -> None:
        self._run("REPLACE INTO places VALUES (?, ?, ?, ?, ?, ?)", (key, writer, *place))

    def wrote(self, digest: str) -> bool:
        return self._run("SELECT 1 FROM marks WHERE digest = ?", (digest,)).fetchone() is not None

    def claim(self, digest: str) -> None:
        """Called before the file takes its place, so that Seesay knows its own text whenever it is killed."""
        self._run("REPLACE INTO marks VALUES (?)", (digest,))

    @contextmanager
    def at_once(self) -> Iterator[None]:
        """One transaction: it sees no other run's changes, and spares each query its locking."""
        self._run("BEGIN")
        try:
            yield
        finally:
            self._run("COMMIT")

    @contextmanager
    def turn(self, key: bytes) -> Iterator[None]:
        """Held while a picture is worked on, so that a second run waits for its result instead of making it again."""
        name = f"{digest_of(key.hex())}.lock"
        try:
            with self._holding(name):
                yield
        finally:
            with suppress(OSError):
                (self._folder / name).unlink()

    def drafting(self) -> AbstractContextManager[None]:
        """Held while a file is written, so that a second run does not clear its draft away."""
        return self._holding("lock")

    def clear_drafts(self, folder: str) -> None:
        """Remove what a killed run left there."""
        with suppress(OSError):  # Whatever is wrong with the folder will be told when a file there is needed.
            for name in filter(DRAFT.fullmatch, os.listdir(folder or os.curdir)):
                with self.drafting(), suppress(OSError):
                    Path(folder, name).unlink()

    @contextmanager
    def _holding(self, name: str) -> Iterator[None]:
        try:
            held = FileLock(self._folder / name).acquire()
        except OSError as error:
            raise _trouble(self._folder, error.strerror or error) from error
        with held:
            yield


@contextmanager
def open_ledger(settings: str, include_text: bool, home: Path) -> Iterator[Ledger]:
    """In the cache, or under `home` where the cache is read-only, as in a container that comes with its models."""
    folder = cache_folder() / f"collections-{_FORMAT}"
    try:
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            check_folder(folder)
        except OSError as error:
            if error.errno not in READ_ONLY:
                raise
            folder = home / OWN_FOLDER / folder.name
            folder.parent.mkdir(exist_ok=True)
            folder.mkdir(0o700, exist_ok=True)
    except OSError as error:
        raise _trouble(folder, error.strerror) from error
    try:
        with closing(sqlite3.connect(folder / "ledger.sqlite", timeout=60, isolation_level=None)) as database:
            yield Ledger(database, folder, settings, include_text)
    except sqlite3.Error as error:
        raise _trouble(folder, error) from error


def _trouble(folder: Path, cause: object) -> SetupError:
    remedy = "Make room there, delete that folder if it is damaged, or name another cache in SEESAY_CACHE."
    return SetupError(f"{folder}: cannot keep the record of this run: {cause}. {remedy}")
