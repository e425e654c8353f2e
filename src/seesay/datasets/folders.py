"""What lies around a file of captions: its pictures and its split lists; and what a dataset's folder holds."""

import os
import re
from dataclasses import replace
from functools import cache
from pathlib import Path

from seesay.datasets.fields import Row, split_named
from seesay.datasets.records import CaptionedPicture
from seesay.datasets.text import read_text
from seesay.errors import unreadable
from seesay.pictures.formats import SUFFIX

_SPLIT = r"(train(?:ing)?|val(?:id|idation)?|dev|test(?:ing)?)"
_SPLIT_IN_NAME = re.compile(rf"(?<![a-z]){_SPLIT}(?![a-z])", re.IGNORECASE)
_SPLIT_LIST = re.compile(rf"(?:flickr_?\d+k[._])?{_SPLIT}(?:_?images)?\.(?:txt|lst)", re.IGNORECASE)
_CAPTION_FILE = re.compile(
    r"metadata\.(jsonl|csv)|captions(_\w+)?\.(json|jsonl|csv|tsv)|captions\.txt|dataset_(coco|flickr\w+)\.json"
    r"|flickr\w+\.token\.txt|.*\.token",
    re.IGNORECASE,
)
_PICTURE_FOLDER = re.compile(r"images?|imgs?|pictures|photos|flicke?r\d+k[-_](images|dataset)", re.IGNORECASE)


def _children(folder: Path) -> list[Path]:
    try:
        return sorted(child for child in folder.iterdir() if not child.name.startswith("."))
    except OSError as error:
        raise unreadable(folder, error) from error


def _subfolders(folder: Path) -> list[Path]:
    return [child for child in _children(folder) if child.is_dir()]


def split_in_name(name: str) -> str | None:
    found = _SPLIT_IN_NAME.findall(name)
    return split_named(found[0]) if len(found) == 1 else None


def split_of_file(path: Path) -> str | None:
    """The split that `captions_val2014.json` or `val/metadata.jsonl` holds."""
    return split_in_name(path.name) or _split_of_folder(path.absolute().parent.name)


def _split_of_folder(name: str) -> str | None:
    """`train` and `val2014` are splits; `train station` is not."""
    found = re.fullmatch(rf"{_SPLIT}\d*", name, re.IGNORECASE)
    return split_named(found[1]) if found else None


def listed_splits(folder: Path) -> dict[str, str]:
    """The split of each picture named in lists such as `Flickr_8k.testImages.txt` or `test.txt`."""
    return {
        name.strip(): split_named(found[1])
        for child in _children(folder)
        if (found := _SPLIT_LIST.fullmatch(child.name))
        for name in read_text(child).splitlines()
    }


def caption_files(folder: Path) -> list[Path]:
    """The files of captions in a dataset's folder, or else those one level down."""
    for places in ([folder], _subfolders(folder)):
        found = [child for place in places for child in _children(place) if _CAPTION_FILE.fullmatch(child.name)]
        if found:
            return found
    return []


def read_sidecars(folder: Path) -> list[CaptionedPicture]:
    """Every picture under the folder, with the lines of `photo.txt` or `photo.jpg.txt` as its captions."""
    pictures = []
    for place, subfolders, names in os.walk(folder):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
        sidecars = {name[:-4]: Path(place, name) for name in names if name.lower().endswith(".txt")}
        for name in sorted(names):
            path = Path(place, name)
            if name.startswith(".") or not SUFFIX.fullmatch(path.suffix):
                continue
            captions = []
            if sidecar := sidecars.get(name) or sidecars.get(path.stem):
                captions = Row(sidecar, "text", {"caption": read_text(sidecar).split("\n")}).captions()
            relative = path.relative_to(folder)
            split = _split_of_folder(relative.parts[0]) if len(relative.parts) > 1 else None
            pictures.append(CaptionedPicture(relative.as_posix(), relative.as_posix(), path, tuple(captions), split))
    return pictures


def with_paths(pictures: list[CaptionedPicture], source: Path, images: Path | None) -> list[CaptionedPicture]:
    """Look for each picture under `images`, or else in the usual folders around the file of captions."""
    roots = [images or source.parent]
    # COCO's and Flickr8k's archives unpack to a folder of text beside the folders of pictures.
    if images is None and re.fullmatch(r"annotations?|captions|flickr\w+_text", source.absolute().parent.name.lower()):
        roots.append(source.absolute().parent.parent)
    bases = list(roots)
    for base in bases:  # Grows as it goes: Kaggle's Flickr30k has flickr30k_images/flickr30k_images.
        if len(bases) < 20:
            bases += [child for child in _subfolders(base) if _PICTURE_FOLDER.fullmatch(child.name)]
    by_split = [child for base in bases for child in _subfolders(base) if split_in_name(child.name)]

    @cache
    def folders(split: str | None) -> list[Path]:
        own = [folder for folder in by_split if split_in_name(folder.name) == split]
        return own + bases + [folder for folder in by_split if folder not in own]

    def find(picture: CaptionedPicture) -> Path | None:
        name = picture.name.replace("\\", "/")
        spellings = [name] if Path(name).suffix else [f"{name}.jpg", f"{name}.png"]
        if images and "/" in name:
            spellings.append(name.rpartition("/")[2])
        candidates = (folder / spelling for spelling in spellings for folder in folders(picture.split))
        # Unlike Path.is_file, this one answers False for a name that is too long.
        return next(filter(os.path.isfile, candidates), None)

    return [replace(picture, path=find(picture)) for picture in pictures]
