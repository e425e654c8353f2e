"""One file of captions, in any of the known layouts, as pictures that are not yet looked for on the disk."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

from seesay.datasets.fields import Row, json_rows, listed_rows, split_named
from seesay.datasets.records import CaptionedPicture
from seesay.datasets.tables import table_rows, without_caption_number
from seesay.datasets.text import holds_json, parse_json, read_text, some_of
from seesay.errors import UsageError


def read_caption_file(path: Path) -> list[CaptionedPicture]:
    text = read_text(path)
    if not holds_json(path, text):
        return _grouped(table_rows(path, text))
    values = parse_json(path, text)
    document = values[0][1] if len(values) == 1 else None
    if isinstance(document, dict) and "annotations" in document:
        return _coco(path, document)
    if isinstance(document, dict) and "images" in document:
        return _karpathy(path, document)
    return _grouped(json_rows(path, values))


def coco_images(path: Path, document: dict[str, Any]) -> dict[str, str]:
    """The file name for each id in a COCO file, including the ids that only its annotations name."""
    listed = [(row.text("id"), row.text("file_name")) for row in listed_rows(path, document, "images")]
    _refuse_doubled(path, (identifier for identifier, _ in listed))
    names = dict(listed)
    for row in listed_rows(path, document, "annotations"):
        if not (identifier := row.text("image_id")):
            raise row.error("has no 'image_id'")
        names.setdefault(identifier, "")
    if "" in names:
        raise UsageError(f"{path}: an item of 'images' has no 'id'")
    return names


def _coco(path: Path, document: dict[str, Any]) -> list[CaptionedPicture]:
    names = coco_images(path, document)
    captions: dict[str, list[str]] = {identifier: [] for identifier in names}
    for row in listed_rows(path, document, "annotations"):
        captions[row.text("image_id")] += row.captions()
    return [CaptionedPicture(key, name, captions=tuple(captions[key])) for key, name in names.items()]


def _karpathy(path: Path, document: dict[str, Any]) -> list[CaptionedPicture]:
    pictures = []
    for row in listed_rows(path, document, "images"):
        picture = _picture(row, row.captions())
        if folder := row.text("filepath"):
            picture = replace(picture, file_name=f"{folder}/{picture.file_name}")
        pictures.append(picture)
    _refuse_doubled(path, (picture.id for picture in pictures))
    return pictures


def _grouped(rows: list[Row]) -> list[CaptionedPicture]:
    """Rows that name the same picture hold more captions for it."""
    pictures: dict[str, CaptionedPicture] = {}
    captions: dict[str, list[str]] = {}
    for row in rows:
        picture = _picture(row, [])
        first = pictures.setdefault(picture.id, picture)
        for now, before in ((picture.file_name, first.file_name), (picture.split, first.split)):
            if now and now != before:
                raise row.error(f"{some_of([picture.id])} has {now!r} here, but {before or ''!r} on its first row")
        captions.setdefault(picture.id, []).extend(row.captions())
    return [replace(picture, captions=tuple(captions[key])) for key, picture in pictures.items()]


def _picture(row: Row, captions: list[str]) -> CaptionedPicture:
    identifier, file_name = map(without_caption_number, row.picture())
    split = split_named(row.text(row.columns.split)) or None
    return CaptionedPicture(identifier or file_name, file_name, None, tuple(captions), split)


def _refuse_doubled(path: Path, identifiers: Iterable[str]) -> None:
    if doubled := [identifier for identifier, times in Counter(identifiers).items() if identifier and times > 1]:
        raise UsageError(f"{path}: these picture ids are listed more than once: {some_of(doubled)}")
