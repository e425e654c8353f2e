"""One file for all pictures: JSON lines, CSV, COCO results, Hugging Face's metadata, or a gallery."""

import csv
import hashlib
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, partial
from pathlib import Path, PurePath
from typing import IO, NamedTuple

from seesay.datasets.tables import FORMULA, kept_as_text
from seesay.errors import SetupError, UsageError
from seesay.files import check_destination, replacing, stamp_of, unwritable
from seesay.progress import progress
from seesay.writers import TABLES, Writing
from seesay.writers.describing import Describer
from seesay.writers.gallery import Gallery
from seesay.writers.ledger import Ledger
from seesay.writers.outcomes import Obstacle, Outcome
from seesay.writers.places import check_unlocked
from seesay.writers.wording import Record, for_training, one_line

_MARK = {"written_by": "seesay"}
_COLUMNS = ("file_name", "caption", "description", "kind", "confidence", "seconds", "error", *_MARK)
_COCO_NAME = re.compile(r"(?:.*/)?(?:coco_[a-z]+\d{4}_)?(\d{12})\.\w+", re.IGNORECASE)


class Row(NamedTuple):
    name: str
    """The way from the table to the picture, so that a folder can move with its table."""
    json: str
    """The record without its `path`."""


class Table:
    """Made from the ledger once every picture has its result, so it is never half written."""

    def __init__(self, target: Path, writing: Writing, pictures: Sequence[str], ledger: Ledger) -> None:
        self.target = target
        self._writing, self._ledger = writing, ledger
        self._way_to = cache(partial(_way, target.parent))
        self._entries = [(picture, self._name_of(picture), ledger.key(picture)) for picture in pictures]
        self._gallery = Gallery(target, ledger) if writing.format == "html" else None
        ledger.clear_drafts(str(target.parent))
        check_destination(self.target, (), Path(TABLES[writing.format]).suffix)
        try:
            check_unlocked(str(target))
            self._check_author()
        except Obstacle as obstacle:
            raise SetupError(f"{target}: {obstacle.args[0]}") from obstacle
        except OSError as error:
            raise unwritable(target, error) from error
        if writing.format == "hf":
            for picture, name, _ in self._entries:
                if name.startswith("../") or os.path.isabs(name):  # noqa: PTH117  (Quicker.)
                    raise UsageError(f"{self.target}: Hugging Face reads only the pictures under it, not {picture}")

    def run(self, describer: Describer) -> Iterator[Outcome]:
        describer.expect(picture for picture, _, key in self._entries if not self._ledger.known(key, stamp_of(picture)))
        for picture, name, key in progress(self._entries, "Describing"):
            stamp = stamp_of(picture)
            if not (outcome := describer.recall(picture, key, stamp)):
                with self._ledger.turn(key):
                    outcome = describer.recall(picture, key, stamp) or describer.describe(picture, key, stamp)
            if self._gallery:
                self._gallery.prepare(picture, name, key, stamp)
            yield outcome
        self._write()

    def _write(self) -> None:
        ledger, whole = self._ledger, self._writing.format == "jsonl"
        rows = (Row(name, ledger.record(key, whole=whole)) for _, name, key in self._entries)
        with ledger.drafting(), replacing(self.target) as draft:
            with ledger.at_once(), draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
                if self._gallery:
                    self._gallery.write(file, _records(rows), len(self._entries))
                else:
                    _WRITERS[self._writing.format](file, rows)
            ledger.claim(_digest(draft))
            self._check_author()

    def _check_author(self) -> None:
        if self._writing.overwrite or not self.target.exists() or not self.target.stat().st_size:
            return
        if not self._ledger.wrote(_digest(self.target)):
            raise UsageError(f"{self.target}: may hold a person's words. Name another with --out, or add --overwrite.")

    def _name_of(self, picture: str) -> str:
        folder, name = os.path.split(picture)
        return self._way_to(folder) + name


def _way(start: Path, folder: str) -> str:
    try:
        way = os.path.relpath(folder or os.curdir, start)
        if os.path.realpath(start / way) != os.path.realpath(folder):  # Going up from a link leads elsewhere.
            way = os.path.relpath(os.path.realpath(folder), os.path.realpath(start))
    except ValueError:  # Another drive.
        way = os.path.realpath(folder)
    return "" if way == os.curdir else f"{PurePath(way).as_posix()}/"


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _records(rows: Iterable[Row]) -> Iterator[Record]:
    return (json.loads(row.json) | {"path": row.name} for row in rows)


def _json_lines(file: IO[str], rows: Iterable[Row]) -> None:
    file.writelines(f'{{"path": {json.dumps(row.name)}, {row.json[1:]}\n' for row in rows)


def _csv(file: IO[str], rows: Iterable[Row]) -> None:
    file.write("\ufeff")  # Excel takes a file for UTF-8 only with this mark.
    writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(_COLUMNS)
    for record in _records(rows):
        name = record["path"]
        record |= _MARK | {"file_name": f"./{name}" if FORMULA.match(name) else name}
        writer.writerow([record["file_name"], *(_as_cell(record.get(column)) for column in _COLUMNS[1:])])


def _as_cell(value: object) -> object:
    return kept_as_text(one_line(value)) if isinstance(value, str) else value


def _coco(file: IO[str], rows: Iterable[Row]) -> None:
    file.write("[")
    used: set[int | str] = set()
    for record in _records(rows):
        if record["caption"]:
            name = record["path"]
            found = _COCO_NAME.fullmatch(name)
            identifier = int(found[1]) if found and int(found[1]) not in used else name
            item = {"image_id": identifier, "file_name": name, "caption": for_training(record)} | _MARK
            file.write(f"{',' if used else ''}\n{json.dumps(item)}")
            used.add(identifier)
    file.write("\n]\n")


def _hugging_face(file: IO[str], rows: Iterable[Row]) -> None:
    for record in _records(rows):
        if record["caption"]:
            file.write(json.dumps({"file_name": record["path"], "text": for_training(record)} | _MARK) + "\n")


_WRITERS: dict[str, Callable[[IO[str], Iterable[Row]], None]] = {
    "jsonl": _json_lines,
    "csv": _csv,
    "coco": _coco,
    "hf": _hugging_face,
}
