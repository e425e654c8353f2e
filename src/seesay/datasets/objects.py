"""The objects truly present in each picture, and the words that name them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from seesay.datasets.fields import listed_rows
from seesay.datasets.formats import coco_images
from seesay.datasets.matching import PictureIndex
from seesay.datasets.records import CaptionedPicture
from seesay.datasets.text import counted, parse_json, read_text, some_of
from seesay.errors import UsageError

_Listed = dict[tuple[str, str], set[str]]
"""Labels by a picture's id and file name."""


@dataclass(frozen=True)
class Objects:
    present: list[frozenset[str]]
    """The labels of each picture asked for, in order."""
    labels: frozenset[str]
    """Every label that the files know, present or not."""


def read_objects(paths: Path | Sequence[Path], pictures: Sequence[CaptionedPicture]) -> Objects:
    """Read COCO instance files, or JSON that maps each id or file name to a list of labels."""
    paths = [paths] if isinstance(paths, Path) else paths
    index = PictureIndex(pictures)
    present: dict[int, set[str]] = {}
    labels: set[str] = set()
    for path in paths:
        values = parse_json(path, read_text(path))
        if len(values) != 1 or not isinstance(document := values[0][1], dict):
            raise UsageError(f'{path}: must be a COCO instances file, or one JSON object like {{"42": ["dog"]}}')
        listed = _instances(path, document, labels) if "annotations" in document else _labels_by_id(path, document)
        for (identifier, file_name), found in listed.items():
            labels |= found
            if (position := index.find(path, identifier, file_name)) is not None:
                present.setdefault(position, set()).update(found)
    if missing := [picture.name for position, picture in enumerate(pictures) if position not in present]:
        raise UsageError(
            f"{some_of(map(str, paths))}: no entry for {counted(len(missing), 'picture')} ({some_of(missing)}). "
            "A picture without objects needs an empty list."
        )
    return Objects([frozenset(present[position]) for position in range(len(pictures))], frozenset(labels))


def _instances(path: Path, document: dict[str, Any], labels: set[str]) -> _Listed:
    categories = {row.text("id"): row.text("name") for row in listed_rows(path, document, "categories")}
    if not categories:
        raise UsageError(f"{path}: has no 'categories'. Objects are in COCO's instances file, not its captions file.")
    labels.update(categories.values())
    names = coco_images(path, document)
    listed: _Listed = {picture: set() for picture in names.items()}
    for row in listed_rows(path, document, "annotations"):
        identifier, category = row.text("image_id"), row.text("category_id")
        if category not in categories:
            raise row.error(f"its 'category_id', {category!r}, is not in 'categories'")
        listed[identifier, names[identifier]].add(categories[category])
    return listed


def _labels_by_id(path: Path, document: dict[str, Any]) -> _Listed:
    for name, labels in document.items():
        if not isinstance(labels, list) or not all(isinstance(label, str) for label in labels):
            raise UsageError(f"{path}: the objects of {some_of([name])} must be a list of labels, in quotes")
    return {(name.strip(), ""): set(labels) for name, labels in document.items()}


def read_synonyms(path: Path) -> dict[str, str]:
    """The label for each word, from CHAIR's list: a line for each label, with the words for it after it."""
    synonyms = {}
    for line in read_text(path).lower().splitlines():
        words = [word for cell in re.split(r"[,;\t|]", line) if (word := " ".join(cell.replace('"', " ").split()))]
        if words and not words[0].startswith("#"):
            synonyms.update(dict.fromkeys(words, words[0]))
    if not synonyms or any(word[0] in "{[" for word in synonyms):
        raise UsageError(f"{path}: is not a list of synonyms, with lines like 'dog, puppy, beagle'")
    return synonyms
