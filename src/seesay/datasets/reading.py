"""The one reader of captioned datasets, for evaluation and for training."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from seesay.datasets import folders
from seesay.datasets.fields import split_named
from seesay.datasets.formats import read_caption_file
from seesay.datasets.records import CaptionedPicture
from seesay.datasets.text import some_of
from seesay.errors import UsageError


def read_dataset(path: Path | str, *, images: Path | None = None, split: str | None = None) -> list[CaptionedPicture]:
    """The pictures of a file of captions or of a dataset's folder, in its order.

    `images` is the folder of pictures, where it is not beside the captions. `split` keeps one split, or several
    with commas between them. Nothing else is left out: a picture that is not found has no `path`, and one that
    nobody described has no `captions`.
    """
    path = Path(path)
    if images is not None and not images.is_dir():
        raise UsageError(f"{images}: is not a folder")
    sources = folders.caption_files(path) if path.is_dir() else [path]
    if sources:
        parts = {source: _with_splits(read_caption_file(source), source) for source in sources}
    else:
        parts = {path: folders.read_sidecars(path)}
    everything = [picture for part in parts.values() for picture in part]
    if not any(picture.captions for picture in everything):
        remedy = "" if sources else ": no metadata.jsonl, and no .txt files beside pictures. Name the file of captions."
        raise UsageError(f"{path}: holds no captions{remedy}")

    wanted = _wanted_splits(path, everything, split)
    pictures = []
    for source, part in parts.items():
        kept = [picture for picture in part if picture.split in wanted]
        pictures += folders.with_paths(kept, source, images) if sources else kept
    return _told_apart(path, pictures) if len(sources) > 1 else pictures


def _with_splits(pictures: list[CaptionedPicture], source: Path) -> list[CaptionedPicture]:
    if any(picture.split for picture in pictures):
        return pictures
    if split := folders.split_of_file(source):
        return [replace(picture, split=split) for picture in pictures]
    listed = folders.listed_splits(source.parent)
    return [
        replace(picture, split=listed.get(picture.name) or listed.get(picture.name.rpartition(".")[0]))
        for picture in pictures
    ]


def _wanted_splits(path: Path, pictures: list[CaptionedPicture], split: str | None) -> set[str | None]:
    present = {picture.split for picture in pictures}
    if split is None:
        return present
    wanted: set[str | None] = set(map(split_named, split.split(",")))
    if not wanted <= present:
        names = sorted(filter(None, present))
        known = f"its splits are {some_of(names)}" if names else "it has no splits, and no split lists lie beside it"
        raise UsageError(f"{path}: has no split {split!r}: {known}")
    return wanted


def _told_apart(folder: Path, pictures: list[CaptionedPicture]) -> list[CaptionedPicture]:
    """Each split's folder may have its own 0001.jpg, but two files must not describe the same picture."""
    times = Counter(picture.id for picture in pictures)
    if len(times) == len(pictures):
        return pictures
    places = Counter((picture.id, picture.path or picture.split) for picture in pictures)
    if doubled := [identifier for (identifier, _), count in places.items() if count > 1]:
        raise UsageError(f"{folder}: several files here describe {some_of(doubled)}. Name the one file to read.")
    return [
        replace(picture, id=f"{picture.split}/{picture.id}", file_name=f"{picture.split}/{picture.name}")
        if times[picture.id] > 1
        else picture
        for picture in pictures
    ]
