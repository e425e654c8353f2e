"""The folder of results: parts that each appear whole, and a note of the options that made them."""

import hashlib
import json
import os
import re
import tempfile
import time
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

import pyarrow as pa
from filelock import FileLock, Timeout
from pyarrow import parquet

from seesay.cluster import stores
from seesay.errors import SetupError, UsageError
from seesay.files import cache_folder, unwritable
from seesay.progress import note
from seesay.types import Failure
from seesay.writers.wording import Record

FOLDER_FORMAT = 1
_SECONDS_A_PART = 60
_NOTE = "_seesay.json"  # Readers of datasets pass over names that begin with _ or a dot.
_PART = re.compile(r"(part|failed)-[0-9a-f]{32}\.(parquet|jsonl)")

_TEXT, _NUMBER = pa.string(), pa.float64()
_MENTIONS = pa.list_(pa.struct({"word": _TEXT, "label": _TEXT, "verdict": _TEXT}))
_CANDIDATE = pa.struct(
    {"caption": _TEXT, "score": _NUMBER, "parts": pa.map_(_TEXT, _NUMBER), "mentions": _MENTIONS, "likelihood": _NUMBER}
)
SCHEMA = pa.schema(
    {
        **dict.fromkeys(("path", "kind", "caption", "description"), _TEXT),
        "confidence": _NUMBER,
        "objects": pa.list_(pa.struct({"label": _TEXT, "confidence": _NUMBER, "box": pa.list_(pa.int32())})),
        "mentions": _MENTIONS,
        "candidates": pa.list_(_CANDIDATE),
        "text": _TEXT,
        "signature": _TEXT,
        "seconds": _NUMBER,
        "error": _TEXT,
    }
)


def spelled(name: str) -> str:
    """A file's name may hold bytes that are not UTF-8, which Parquet cannot."""
    return name.encode(errors="backslashreplace").decode()


def _lies_in(path: PurePath, named: set[PurePath]) -> bool:
    return path in named or not named.isdisjoint(path.parents)


@contextmanager
def alone_in(folder: str) -> Iterator[None]:
    """Two runs into one folder would each describe what it lacks."""
    key = hashlib.sha256(os.fsencode(folder if "://" in folder else os.path.realpath(folder))).hexdigest()[:16]
    is_read_only = os.access(cache_folder(), os.F_OK) and not os.access(cache_folder(), os.W_OK)  # As in a container.
    home = Path(tempfile.gettempdir()) if is_read_only else cache_folder()
    lock = FileLock(home / f"cluster-{key}.lock", timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise UsageError(f"{folder}: another run is writing there") from None
    except OSError as error:
        raise unwritable(home, error) from error
    try:
        yield
    finally:
        lock.release()


class Results:
    def __init__(self, folder: str, kind: str, settings: Mapping[str, Any]) -> None:
        """Checks that `folder` is new, or was begun with the same settings, and that it can be written."""
        self._folder, self._kind = folder, kind
        names = [name[len(folder) + 1 :] for name in stores.files_in(folder)]
        self._parts = list(filter(_PART.fullmatch, names))
        begun = json.dumps({"format": FOLDER_FORMAT, "files": kind, **settings}).encode()
        if _NOTE not in names and not all(name.startswith(".") for name in names):
            raise UsageError(f"{folder}: is a file, or holds other files. Name a new folder for the results.")
        if self._parts and stores.read(f"{folder}/{_NOTE}") != begun:
            raise UsageError(f"{folder}: was begun with other options (see its {_NOTE}). Use those, or a new folder.")
        stores.write(f"{folder}/{_NOTE}", begun)

    def resume(self, inputs: Sequence[str]) -> set[str]:
        """The pictures that are described. Failures under `inputs` are forgotten, since this run tries them again."""
        described: set[str] = set()
        named = {PurePath(spelled(name)) for name in inputs}
        for part in self._parts:
            file = f"{self._folder}/{part}"
            if part.startswith("part"):
                described.update(row["path"] for row in self._rows(file, "path"))
                continue
            rows = self._rows(file, "path", "error")
            kept = [row for row in rows if not _lies_in(PurePath(row["path"]), named)]
            if not kept:
                stores.delete(file)
            elif kept != rows:
                stores.write(file, self._encoded(kept))
        return described

    def store(self, records: Iterable[Record], total: int) -> tuple[Failure, ...]:
        """A part each minute, and a last one however the run ends."""
        held: list[Record] = []
        failures, last = [], time.monotonic()
        try:
            for count, record in enumerate(records, 1):
                held.append(record)
                if "error" in record:
                    failures.append(Failure(**record))
                if time.monotonic() - last > _SECONDS_A_PART:
                    part, held, last = held, [], time.monotonic()
                    self.add(part)
                    note(f"Describing: {count:,} of {total:,}.")
        finally:
            self.add(held)
        return tuple(failures)

    def add(self, records: Sequence[Record]) -> None:
        for prefix in ("part", "failed"):
            if chosen := [record for record in records if ("error" in record) == (prefix == "failed")]:
                stores.write(f"{self._folder}/{prefix}-{uuid.uuid4().hex}.{self._kind}", self._encoded(chosen))

    def _encoded(self, records: Sequence[Record]) -> bytes:
        rows = [record | {"path": spelled(record["path"])} for record in records]
        if self._kind == "jsonl":
            return "".join(f"{json.dumps(row)}\n" for row in rows).encode()
        rows = [row | {"signature": json.dumps(row["signature"])} if "signature" in row else row for row in rows]
        sink = pa.BufferOutputStream()
        parquet.write_table(pa.Table.from_pylist(rows, SCHEMA), sink, compression="zstd")
        return bytes(sink.getvalue())

    def _rows(self, part: str, *columns: str) -> list[Record]:
        try:
            if self._kind == "jsonl":
                records = map(json.loads, filter(bytes.strip, stores.read(part).splitlines()))
                return [{column: record[column] for column in columns} for record in records]
            # An Arrow thread that still holds Python's bytes at exit aborts the process (apache/arrow#33975).
            file = parquet.ParquetFile(pa.BufferReader(stores.read(part)), pre_buffer=False)
            return list(file.read(list(columns), use_threads=False).to_pylist())
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise SetupError(f"{part}: cannot be read. Delete it to have its pictures described again.") from error
