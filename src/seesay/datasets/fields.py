"""The names that datasets give to their columns and JSON fields, and the reading of one row by them."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from seesay.errors import UsageError

LONGEST_CAPTION = 20_000

# In order of preference, and without case, spaces, hyphens or underscores.
_ID_NAMES = ("imageid", "cocoid", "imgid", "pictureid", "photoid")
_FILE_NAMES = (
    *("filename", "imagefilename", "imagefile", "imagename", "imagepath", "imgpath", "imgname", "path", "filepath"),
    *("file", "image", "img", "picture", "photo", "name"),
)
_CAPTION_NAMES = ("caption", "sentence", "reference", "text", "comment", "raw", "alttext", "alt", "description")
_SPLIT_SPELLINGS = {"dev": "val", "valid": "val", "validation": "val", "training": "train", "testing": "test"}


class Columns(NamedTuple):
    id: str | None
    file_name: str | None
    captions: tuple[str, ...]
    split: str | None
    seconds: str | None


@lru_cache(maxsize=256)
def find_columns(names: tuple[str, ...]) -> Columns:
    plain = {name: re.sub(r"[\s_-]", "", name).lower() for name in names}

    def first(*wanted: str) -> str | None:
        return next((name for word in wanted for name in names if plain[name] == word), None)

    numbered = (tuple(name for name in names if re.fullmatch(rf"{word}s?\d*", plain[name])) for word in _CAPTION_NAMES)
    file_name = first(*_FILE_NAMES)
    # Beside a file name, a bare "id" often numbers the rows, not the pictures.
    identifier = first(*_ID_NAMES) or (None if file_name else first("id"))
    return Columns(identifier, file_name, next(filter(None, numbered), ()), first("split"), first("seconds"))


def split_named(name: str) -> str:
    name = unicodedata.normalize("NFKC", name).strip().lower()
    return _SPLIT_SPELLINGS.get(name, name)


def as_id(value: Any) -> str:
    """An id as text, so that 42, 42.0 and "42" are one picture."""
    text = str(value).strip()
    return text[:-2] if text.endswith(".0") and text[:-2].isdigit() else text


@dataclass(frozen=True, slots=True)
class Row:
    """A line of a table or an object in a JSON file."""

    source: Path
    place: str
    cells: Mapping[str, Any]

    def error(self, cause: str) -> UsageError:
        return UsageError(f"{self.source}: {self.place}: {cause}")

    @property
    def columns(self) -> Columns:
        return find_columns(tuple(self.cells))

    def text(self, column: str | None) -> str:
        value = None if column is None else self.cells.get(column)
        if isinstance(value, dict | list | bool):
            raise self.error(f"{column!r} must be text or a number")
        return "" if value is None else as_id(value)

    def picture(self) -> tuple[str, str]:
        """The id and the file name. One of them may be empty."""
        columns = self.columns
        identifier, file_name = self.text(columns.id), self.text(columns.file_name)
        if not identifier and not file_name:
            raise self.error("names no picture: it needs 'image_id', 'file_name' or 'path'")
        return identifier, file_name

    def captions(self) -> list[str]:
        """The captions that are not blank, each on one line."""
        columns = self.columns.captions
        if not columns:
            raise self.error("has no 'caption' or 'text'")
        found = []
        for column in columns:
            value = self.cells[column]
            for caption in value if isinstance(value, list) else [value]:
                if isinstance(caption, dict):  # Karpathy's sentences
                    if "raw" not in caption:
                        raise self.error(f"an item of {column!r} has no 'raw' text")
                    caption = caption["raw"]
                if not isinstance(caption, str | None):
                    raise self.error(f"{column!r} must be text, not {type(caption).__name__}")
                if caption and len(caption) > LONGEST_CAPTION:
                    raise self.error(f"the caption is longer than the limit of {LONGEST_CAPTION:,} characters")
                if caption and (caption := " ".join(caption.split())):
                    found.append(caption)
        return found


def as_rows(source: Path, noun: str, numbered: Iterable[tuple[int, Any]]) -> list[Row]:
    rows = [Row(source, f"{noun} {number}", cells) for number, cells in numbered]
    for row in rows:
        if not isinstance(row.cells, dict):
            raise row.error("must be a JSON object, in { }")
    return rows


def listed_rows(source: Path, document: Mapping[str, Any], key: str) -> list[Row]:
    """The objects in one of a JSON document's lists."""
    listed = document.get(key, [])
    if not isinstance(listed, list):
        raise UsageError(f"{source}: {key!r} must be a list")
    return as_rows(source, f"{key!r}, item", enumerate(listed, 1))


def json_rows(source: Path, values: list[tuple[int, Any]]) -> list[Row]:
    """The objects of one JSON list, or of JSON lines."""
    if len(values) == 1 and isinstance(values[0][1], list):
        return as_rows(source, "item", enumerate(values[0][1], 1))
    return as_rows(source, "line", values)
