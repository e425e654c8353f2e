"""What any training checks before its slow work."""

from collections.abc import Callable, Sequence
from pathlib import Path

from seesay.datasets import CaptionedPicture
from seesay.errors import PictureError, SetupError, UsageError
from seesay.files import check_destination
from seesay.models.smolvlm.adapter import MANIFEST
from seesay.pictures import cause_of
from seesay.progress import progress

CHECKPOINT = "checkpoint.safetensors"


def prepare_folder(out: Path) -> None:
    if (out / MANIFEST).exists():
        raise UsageError(f"{out}: holds a finished model. Name another folder.")
    try:
        out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise SetupError(f"{out}: cannot be made: {error.strerror}") from error
    check_destination(out / CHECKPOINT, (), ".safetensors")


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
