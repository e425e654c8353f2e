"""Finds the pictures among files and folders."""

# Path objects would take most of a rerun's time, and Path.is_dir raises where permission is lacking.
# ruff: noqa: PTH110, PTH112, PTH118, PTH122

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from seesay.errors import PictureError
from seesay.files import OWN_FOLDER
from seesay.pictures import cause_of
from seesay.pictures.formats import SUFFIX, begins_like_picture

_NEVER = ("._", OWN_FOLDER)  # macOS's side files; Seesay's drafts and thumbnails.
_CLUTTER_STARTS = (
    *(".", "lost+found", "system volume information"),
    *("@eadir", "#recycle", "#snapshot", "@recycle", "@recently-snapshot", "$recycle.bin"),  # Synology, QNAP, Windows.
)
_CLUTTER_ENDS = (
    *(".txt", ".xmp", ".thm"),  # Sidecars.
    *("~", ".bak", ".part", ".crdownload"),  # Copies, which would clash with their picture.
    *(".photoslibrary", ".aplibrary", ".lrdata", ".lrlibrary"),  # Apple's and Adobe's, which only they may change.
)


def find_pictures(paths: Iterable[str | os.PathLike[str]]) -> Iterator[Path | PictureError]:
    """Each named file, and the pictures under each named folder, sorted by name.

    A named file is yielded unread, so that reading it gives any error. A folder that cannot be listed is an error item.
    """
    return (item if isinstance(item, PictureError) else Path(item) for item in find_names(paths))


def find_names(paths: Iterable[str | os.PathLike[str]], *, hidden: bool = True) -> Iterator[str | PictureError]:
    """`find_pictures`, as text. Without `hidden`, it leaves out what `is_clutter`."""
    for path in (os.fspath(named) for named in paths):
        if os.path.isdir(path):
            root = str(Path(path))
            yield from _search("" if root == os.curdir else root, _is_never_taken if hidden else is_clutter)
        else:
            yield path


def is_clutter(name: str) -> bool:
    """Whether a file or folder of this name is no part of a collection, though it may be a picture or hold some."""
    name = name.lower()
    is_exiftools_copy = name.endswith("_original") and SUFFIX.search(name) is not None
    return name.startswith(_CLUTTER_STARTS) or name.endswith(_CLUTTER_ENDS) or is_exiftools_copy


def _is_never_taken(name: str) -> bool:
    return name.startswith(_NEVER)


def _search(root: str, is_passed_over: Callable[[str], bool]) -> Iterator[str | PictureError]:
    searched: set[str] = set()
    waiting = [(root, False)]
    while waiting:
        path, is_plain_file = waiting.pop()
        try:
            if is_plain_file or not os.path.isdir(path or os.curdir):
                if is_picture(path, is_plain_file):
                    yield path
            elif (real := os.path.realpath(path)) not in searched:  # A link may lead back up.
                searched.add(real)
                prefix = os.path.join(path, "")
                with os.scandir(path or os.curdir) as entries:
                    inside = [
                        (prefix + entry.name, entry.is_file(follow_symlinks=False))
                        for entry in entries
                        if not is_passed_over(entry.name)
                    ]
                waiting += sorted(inside, reverse=True)
        except OSError as error:
            yield PictureError(path or os.curdir, cause_of(error))


def is_picture(path: str, is_plain_file: bool = False) -> bool:
    named_as_one = SUFFIX.fullmatch(os.path.splitext(path)[1]) is not None
    if is_plain_file or Path(path).is_file():
        return named_as_one or begins_like_picture(path)
    return named_as_one and not os.path.exists(path)  # A broken link gets its error; pipes and devices are passed over.
