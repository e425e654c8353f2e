"""Looking at a dataset's pictures, which any training does first."""

import hashlib
from collections.abc import Callable, Sequence
from pathlib import Path

from seesay.datasets import CaptionedPicture
from seesay.errors import PictureError, UsageError
from seesay.pictures import cause_of
from seesay.progress import progress
from seesay.runtime import pick_device


def engine_for(device: str) -> str:
    """Where the graphs run. PyTorch may train on a GPU that the engine cannot use."""
    return pick_device("cpu" if device == "cpu" else "auto")


def content_key(picture: Path) -> str:
    """Names a picture's entry in a cache, so that a changed file is looked at again and a moved one is not."""
    with picture.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]


def paths_of(pictures: Sequence[CaptionedPicture]) -> list[Path]:
    _refuse([f"{picture.name}: not found" for picture in pictures if not picture.path])
    return [picture.path for picture in pictures if picture.path]


def look_at(pictures: Sequence[CaptionedPicture], add: Callable[[Path], Path]) -> list[Path]:
    """Each picture's entry in a cache. Missing pictures are named at once, and broken ones before any training."""
    entries, faults = [], []
    for path in progress(paths_of(pictures), "Looking at pictures"):
        try:
            entries.append(add(path))
        except PictureError as error:
            faults.append(str(error))
        except OSError as error:
            faults.append(f"{path}: {cause_of(error)}")
    _refuse(faults)
    return entries


def _refuse(faults: Sequence[str]) -> None:
    if faults:
        more = f"; and {len(faults) - 10} more" if len(faults) > 10 else ""
        raise UsageError(
            f"{len(faults)} of the dataset's pictures cannot be used ({'; '.join(faults[:10])}{more}). "
            "Mend or remove them, or name their folder with --images."
        )
